"""Turning and moving world matrices with no change to their scale, shear or mirror."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

from ._points import Matrix, length

Vector = Sequence[float]
#: Three unit axes at right angles, in the world. They may be left-handed.
Axes = Sequence[Vector]

#: An axis is lost if less than this share of it stands clear of those before it.
_FLAT = 1e-9


class Motion(NamedTuple):
    """What takes one place and set of axes to another of the same hand."""

    start: Placement
    end: Placement

    def move(self, matrix: Matrix) -> list[float]:
        """A matrix that is carried along."""
        start, end = self
        offset = [matrix[12 + axis] - start.origin[axis] for axis in range(3)]
        x, y, z, arm = (
            _to_world(end.axes, _to_local(start.axes, vector))
            for vector in (matrix[0:3], matrix[4:7], matrix[8:11], offset)
        )
        return [*x, 0.0, *y, 0.0, *z, 0.0, *(a + b for a, b in zip(end.origin, arm)), 1.0]


class Placement(NamedTuple):
    """A matrix without its scale and shear."""

    axes: Axes
    origin: Vector

    @staticmethod
    def of(matrix: Matrix) -> Placement | None:
        """None if zero scale hides the node, or the matrix is not finite."""
        axes: list[Vector] = []
        for start in (0, 4, 8):
            axis = whole = matrix[start : start + 3]
            for earlier in axes:
                along = dot(axis, earlier)
                axis = [a - along * e for a, e in zip(axis, earlier)]
            size = length(axis)
            if not size > _FLAT * length(whole):
                return None
            axes.append([part / size for part in axis])
        origin = list(matrix[12:15])
        return Placement(axes, origin) if math.isfinite(sum(origin)) else None

    def way_to(self, goal: Placement) -> tuple[Vector, Vector]:
        """The rotation vector and the shift that lead to `goal`, along these axes."""
        shift = _to_local(self.axes, [b - a for a, b in zip(self.origin, goal.origin)])
        return _rotation_vector([_to_local(self.axes, axis) for axis in goal.axes]), shift

    def roll_to(self, goal: Placement, axis: Vector) -> Vector:
        """The rotation vector about a unit `axis` of its own that comes nearest to `goal`."""
        turn = self.way_to(goal)[0]
        angle = length(turn)
        along = math.sin(angle / 2) * dot(turn, axis) / (angle or 1.0)
        return [2 * math.atan2(along, math.cos(angle / 2)) * part for part in axis]

    def after(self, turn: Vector, shift: Vector) -> Placement:
        """Where a rotation vector and a shift along these axes lead."""
        origin = [a + b for a, b in zip(self.origin, _to_world(self.axes, shift))]
        return Placement([_to_world(self.axes, axis) for axis in _turned_axes(turn)], origin)


def dot(one: Vector, other: Vector) -> float:
    """The scalar product."""
    return sum(a * b for a, b in zip(one, other))


def cross(one: Vector, other: Vector) -> Vector:
    """The vector product."""
    return [one[axis - 2] * other[axis - 1] - one[axis - 1] * other[axis - 2] for axis in range(3)]


def swing(placement: Placement, start: Vector, end: Vector) -> Vector:
    """The least rotation vector, about a placement's axes, from one world direction to another."""
    start, end = (_to_local(placement.axes, way) for way in (start, end))
    axis = cross(start, end)
    angle = math.atan2(length(axis), dot(start, end))
    if length(axis) <= _FLAT * length(start) * length(end):  # Any axis across them will do.
        least = min(range(3), key=lambda own: abs(start[own]))
        axis = cross(start, [float(own == least) for own in range(3)])
    return [angle * part / (length(axis) or 1.0) for part in axis]


def _to_local(axes: Axes, vector: Vector) -> Vector:
    x, y, z = vector
    return [a * x + b * y + c * z for a, b, c in axes]


def _to_world(axes: Axes, vector: Vector) -> Vector:
    x, y, z = vector
    return [a * x + b * y + c * z for a, b, c in zip(*axes)]


def _turned_axes(turn: Vector) -> Axes:
    """Rodrigues' formula."""
    angle = length(turn)
    x, y, z = (part / (angle or 1.0) for part in turn)
    c, s = math.cos(angle), math.sin(angle)
    t = 1 - c
    return (
        (c + t * x * x, t * x * y + s * z, t * x * z - s * y),
        (t * x * y - s * z, c + t * y * y, t * y * z + s * x),
        (t * x * z + s * y, t * y * z - s * x, c + t * z * z),
    )


def _rotation_vector(axes: Axes) -> Vector:
    """By way of the quaternion's largest part, which is sound up to half a turn (Shepperd 1978)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes
    multiples = (
        (1 + xx + yy + zz, yz - zy, zx - xz, xy - yx),
        (yz - zy, 1 + xx - yy - zz, xy + yx, zx + xz),
        (zx - xz, xy + yx, 1 - xx + yy - zz, yz + zy),
        (xy - yx, zx + xz, yz + zy, 1 - xx - yy + zz),
    )
    w, *axis = multiples[max(range(4), key=lambda part: multiples[part][part])]
    size = length(axis)
    angle = math.copysign(2 * math.atan2(size, abs(w)), w)
    return [angle * part / (size or 1.0) for part in axis]
