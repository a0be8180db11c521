"""Euler angles, for the adapters that pose a node by its channels. Angles are radians."""

from __future__ import annotations

from array import array
from typing import Sequence

from ..channels import IDENTITY, Channels, convert
from ..world import PoseNode
from ._rigid import Axes, Placement, Vector, _to_world

_ZERO = (0.0, 0.0, 0.0)
_WORLD = Placement([IDENTITY[start : start + 3] for start in (0, 4, 8)], _ZERO)


def euler_axes(order: str, angles: Vector) -> Axes:
    """The axes that angles about X, Y and Z give. `order` names the one that acts first, first."""
    placement = _WORLD
    for axis in map("xyz".index, reversed(order)):
        placement = placement.after([angles[axis] * own for own in _WORLD.axes[axis]], _ZERO)
    return placement.axes


def euler_angles(order: str, axes: Axes, near: Vector = _ZERO) -> list[float]:
    """Of the angles that give right-handed axes, those that are nearest to `near`."""
    matrix = array("d", [*axes[0], 0.0, *axes[1], 0.0, *axes[2], 0.0, *_ZERO, 1.0])
    alone = PoseNode(0, None, 0, None, rotates=True, translates=False)
    curves = convert([alone], [Channels(order, before=near)], array("d", IDENTITY), matrix)
    return [curve[0] for curve in curves.rotation(0)]


def channel_turn(turn: Vector, scale: Vector, rotate_axis: Vector = _ZERO) -> Vector:
    """A turn about a node's own axes, about those that its rotation channel leaves it with.

    A negative scale and Maya's `rotateAxis` lie between the two.
    """
    signs = [-1.0 if size < 0 else 1.0 for size in scale]
    hand = signs[0] * signs[1] * signs[2]
    mirrored = [hand * sign * part for sign, part in zip(signs, turn)]
    return _to_world(euler_axes("xyz", rotate_axis), mirrored)


def turned_angles(order: str, angles: Vector, turn: Vector, locked: Sequence[bool]) -> list[float]:
    """The angles after a `channel_turn`. The locked ones stay, as under a host's own gizmo."""
    axes = Placement(euler_axes(order, angles), _ZERO).after(turn, _ZERO).axes
    turned = euler_angles(order, axes, angles)
    return [old if is_locked else new for old, new, is_locked in zip(angles, turned, locked)]
