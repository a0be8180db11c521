"""Posing bones and objects by their channels, and keying that as Auto Keying would."""

from __future__ import annotations

import contextlib
import math
from typing import Any, Sequence

from ..host._angles import channel_turn, turned_angles
from . import _locks
from ._bpy import bpy, mathutils
from ._scene import Handle


class Poser:
    """The changes of one press of a button. `undo` gets what takes them back."""

    def __init__(self, undo: contextlib.ExitStack) -> None:
        self._undo = undo
        self._changed: dict[tuple[Handle, str], None] = {}

    def move(self, handle: Handle, turn: Sequence[float], shift: Sequence[float]) -> None:
        """The function of `Host.posing`."""
        transform = handle.transform
        if any(shift):
            locked = _locks.read(handle).translation
            steps = zip(transform.location, _in_location(handle, shift), locked)
            moved = [old if held else old + step for old, step, held in steps]
            self._set(handle, "location", moved)
        if any(turn):
            self._set(handle, handle.rotation, _turned(handle, channel_turn(turn, transform.scale)))

    def auto_key(self) -> None:
        """Blender does this only after its own tools."""
        tools, options = bpy.context.scene.tool_settings, set()
        if not tools.use_keyframe_insert_auto:
            return
        if tools.auto_keying_mode == "REPLACE_KEYS":
            options.add("INSERTKEY_REPLACE")
        if bpy.context.preferences.edit.use_keyframe_insert_available:
            options.add("INSERTKEY_AVAILABLE")
        for handle, name in self._changed:
            group = handle.bone or "Object Transforms"
            for index, is_locked in enumerate(_locks.locked_channels(handle, name)):
                # Blender reports an error where the options leave it nothing to key.
                with contextlib.suppress(RuntimeError) if options else contextlib.nullcontext():
                    if not is_locked:
                        handle.transform.keyframe_insert(
                            name, index=index, group=group, options=options
                        )

    def _set(self, handle: Handle, name: str, values: Sequence[float]) -> None:
        self._undo.callback(setattr, handle.transform, name, tuple(getattr(handle.transform, name)))
        self._changed[handle, name] = None
        setattr(handle.transform, name, values)


def _in_location(handle: Handle, shift: Sequence[float]) -> Any:
    """A shift in the world, along the axes that `location` acts on."""
    owner, vector = handle.object, mathutils.Vector(shift)
    if handle.bone is None:
        return (owner.matrix_basis @ owner.matrix_world.inverted_safe()).to_3x3() @ vector

    def local(way: Any) -> Any:
        world = mathutils.Matrix.Translation(way) @ owner.matrix_world @ handle.transform.matrix
        spaces = {"from_space": "WORLD", "to_space": "LOCAL"}
        return owner.convert_space(pose_bone=handle.transform, matrix=world, **spaces).translation

    return local(vector) - local(0 * vector)


def _turned(handle: Handle, turn: Sequence[float]) -> Sequence[float]:
    """The values of the node's rotation property after a turn."""
    transform, locked = handle.transform, _locks.read(handle).rotation
    if handle.rotation == "rotation_euler":
        order = transform.rotation_mode.lower()
        return turned_angles(order, transform.rotation_euler, turn, locked)
    if handle.rotation == "rotation_quaternion":
        held = _locks.locked_channels(handle, handle.rotation)
        return _turned_quaternion(transform.rotation_quaternion, turn, held)
    angle, *axis = transform.rotation_axis_angle
    turned = _turned_quaternion(mathutils.Quaternion(axis, angle), turn, [False, *locked])
    axis, angle = mathutils.Quaternion(turned).normalized().to_axis_angle()
    return [angle, *axis]


def _turned_quaternion(old: Any, turn: Sequence[float], locked: Sequence[bool]) -> list[float]:
    """The locked components stay, and the others keep the length that they had together."""
    new = old @ mathutils.Quaternion(mathutils.Vector(turn))
    was, now = (math.hypot(*(v for v, held in zip(q, locked) if not held)) for q in (old, new))
    return [a if held or not now else b * was / now for a, b, held in zip(old, new, locked)]
