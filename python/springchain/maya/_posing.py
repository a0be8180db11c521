"""Posing nodes by their channels, and keying that as Auto Key would."""

from __future__ import annotations

import contextlib
from typing import Callable, Iterator, Sequence

from maya import cmds

from ..channels import ROTATIONS
from ..errors import HostError
from ..host import _points
from ..host._angles import channel_turn, turned_angles
from . import _drivers, _graph
from ._rig import _read

#: In working units, a channel that changes by less is left alone, and gets no key.
_UNCHANGED = 1e-9


@contextlib.contextmanager
def posing() -> Iterator[Callable[[str, Sequence[float], Sequence[float]], None]]:
    """Gives the function of `Host.posing`, by long name. This needs a transaction.

    Auto Key is held off while the pose is found. It keys only channels that are animated already.
    """
    changed: dict[str, float] = {}

    def move(node: str, turn: Sequence[float], shift: Sequence[float]) -> None:
        wanted = {**(_turned(node, turn) if any(turn) else {}), **_shifted(node, shift)}
        for plug in sorted(wanted.keys() - _drivers.locked(node)):
            if abs(wanted[plug] - cmds.getAttr(plug)) > _UNCHANGED:
                _graph.set_value(plug, wanted[plug])
                changed[plug] = wanted[plug]

    is_keying = cmds.autoKeyframe(query=True, state=True)
    with contextlib.ExitStack() as restore:
        if is_keying:
            cmds.autoKeyframe(state=False)
            restore.callback(cmds.autoKeyframe, state=True)
        yield move
        for plug, value in changed.items() if is_keying else ():
            driver = _drivers.driver(plug)
            if driver.node or driver.blends:
                cmds.setKeyframe(plug, time=cmds.currentTime(query=True), value=value)


def hidden_by_bake(name: str) -> HostError:
    """A bake's layer is locked, and overrides what the animator keys under it."""
    return HostError(
        f'"{name}" plays a baked layer on this frame, which would hide a pose: unbake it first',
        [name],
    )


def _turned(node: str, turn: Sequence[float]) -> dict[str, float]:
    order, angles, scale, axis = (
        _read(f"{node}.{name}", None) for name in ("rotateOrder", "rotate", "scale", "rotateAxis")
    )
    locked = _drivers.locks(node).rotation
    turned = turned_angles(ROTATIONS[order], angles, channel_turn(turn, scale, axis), locked)
    return {plug: own / _graph.radians() for plug, own in zip(_graph.plugs(node, "rotate"), turned)}


def _shifted(node: str, shift: Sequence[float]) -> dict[str, float]:
    if not any(shift):
        return {}
    inverse = cmds.getAttr(f"{node}.parentInverseMatrix[0]")
    steps = _points.placed(shift, [*inverse[:12], 0.0, 0.0, 0.0, 1.0])
    return {p: cmds.getAttr(p) + step for p, step in zip(_graph.plugs(node, "translate"), steps)}
