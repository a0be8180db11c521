"""The locks on a bone's or an object's transform, and the keys that leave them alone."""

from __future__ import annotations

from typing import Sequence

from ..channels import Locks
from . import _actions, _sampling
from ._points import Points
from ._scene import Handle

#: A quaternion's locked components count as 0 below this length, where they are rounding.
_NOTHING = 1e-4


def read(handle: Handle) -> Locks:
    """A connected bone cannot move, so it never stands in for a locked rotation."""
    transform = handle.transform
    turns = tuple(transform.lock_rotation)
    is_held = any(turns) and handle.bone is not None and transform.bone.use_connect
    return Locks(tuple(is_held or each for each in transform.lock_location), turns)


def spared(handle: Handle, name: str, keys: Sequence[Points]) -> Sequence[Points]:
    """The keys of a property, with none on its locked channels, whose source must be showing.

    Keys that are mixed with strips are found from all channels together, so those all stay.
    """
    locked = locked_channels(handle, name)
    if name == "rotation_quaternion" and any(locked):
        keys = _scaled(handle, keys, locked)
    if _actions.blends(handle.object):
        return keys
    return [Points() if is_locked else own for own, is_locked in zip(keys, locked)]


def scales(handle: Handle) -> bool:
    """Whether a quaternion may need another length on each frame, and so a key."""
    if handle.rotation != "rotation_quaternion":
        return False
    path, locked = handle.path(handle.rotation), locked_channels(handle, handle.rotation)
    curves = [each for each in _actions.curves_of(handle.object) if each.data_path == path]
    values = list(enumerate(handle.transform.rotation_quaternion))
    values += [
        (c.array_index, key.co.y) for c in curves for key in c.keyframe_points if any(locked)
    ]
    return any(locked[index] and abs(value) >= _NOTHING for index, value in values)


def locked_channels(handle: Handle, name: str) -> Sequence[bool]:
    """An axis and an angle have no channel that stays by itself, so they hold a lock together."""
    locks, transform = read(handle), handle.transform
    return {
        "location": locks.translation,
        "rotation_euler": locks.rotation,
        "rotation_quaternion": [
            transform.lock_rotations_4d and transform.lock_rotation_w,
            *locks.rotation,
        ],
        "rotation_axis_angle": [False] * 4,
    }[name]


def _scaled(handle: Handle, keys: Sequence[Points], locked: Sequence[bool]) -> Sequence[Points]:
    """The same turns, at the length that gives the locked components their values.

    Blender takes a quaternion of any length but 0, so none is scaled to a value of 0.
    """

    def dot(one: Sequence[float], other: Sequence[float]) -> float:
        return sum(a * b for a, b, is_locked in zip(one, other, locked) if is_locked)

    frames, rows = keys[0].frames, list(zip(*(each.values for each in keys)))
    if all(dot(row, row) < _NOTHING**2 for row in rows):
        return keys
    path = handle.path("rotation_quaternion")
    (sources,) = _sampling.read_properties([(handle.object, path)], frames)
    scales = [
        dot(row, source) / dot(row, row) if abs(dot(row, source)) >= _NOTHING**2 else 1.0
        for row, source in zip(rows, sources)
    ]
    return [Points.linear(frames, [v * s for v, s in zip(each.values, scales)]) for each in keys]
