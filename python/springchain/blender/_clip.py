"""Which objects' animation moves some others."""

from __future__ import annotations

from typing import Any, Iterable, Iterator

from . import _actions
from ._bpy import bpy
from ._scene import bones_of


def movers(objects: Iterable[Any]) -> list[Any] | None:
    """The objects, with their parents and the targets of their constraints and drivers, and so on.

    None if something other than keys moves any of them, such as a simulation or the clock.
    """
    found: dict[Any, None] = {}
    pending = list(objects)
    while pending:
        owner = pending.pop()
        if owner is None or owner in found:
            continue
        found[owner] = None
        read = [owner.parent, *_targets(owner)]
        if owner.rigid_body or _reads_the_clock(owner) or any(map(_moves_unseen, read)):
            return None
        pending += [each for each in read if isinstance(each, bpy.types.Object)]
    return list(found)


def plays_on(objects: Iterable[Any]) -> bool:
    """Whether a curve that moves the objects may go on changing beyond its keys."""
    curves = (curve for owner in movers(objects) or () for curve in _actions.curves_of(owner))
    return any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves)


def outline(objects: Iterable[Any]) -> object:
    """Plain data that changes with the keys' extent, and is quick enough for every redraw."""
    return [
        (
            owner.name,
            action and (action.name, tuple(action.frame_range)),
            [(*curve.range(), len(curve.modifiers)) for curve in _actions.curves_of(owner)],
            [(strip.frame_start, strip.frame_end) for strip in _actions.live_strips(owner)],
        )
        for owner in movers(objects) or ()
        for action in [owner.animation_data and owner.animation_data.action]
    ]


def _targets(owner: Any) -> Iterator[Any]:
    """What the constraints and drivers of an object and its bones read."""
    for transform in (owner, *bones_of(owner)):
        for constraint in (each for each in transform.constraints if each.enabled):
            for holder in (constraint, *getattr(constraint, "targets", ())):
                yield from (getattr(holder, name, None) for name in ("target", "pole_target"))
            if constraint.type == "FOLLOW_PATH" and not constraint.use_fixed_location:
                yield constraint.target and constraint.target.data
    for driver in _drivers(owner):
        yield from (target.id for variable in driver.variables for target in variable.targets)


def _drivers(owner: Any) -> list[Any]:
    curves = owner.animation_data.drivers if owner.animation_data else ()
    return [curve.driver for curve in curves if not curve.mute]


def _reads_the_clock(owner: Any) -> bool:
    return any(each.type == "SCRIPTED" and "frame" in each.expression for each in _drivers(owner))


def _moves_unseen(data: Any) -> bool:
    """Whether it may change with time, and has no keys on an object to say for how long."""
    if isinstance(data, (bpy.types.Scene, bpy.types.Curve)):
        return True
    animation = getattr(data, "animation_data", None)
    return bool(animation and animation.action) and not isinstance(data, bpy.types.Object)
