"""A joint's place in the space of another, and the difference that an edit makes to it."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

from ._points import Matrix, length

#: A quaternion w, x, y, z, and perhaps a translation. All 0 where zero scale hides the joint.
Local = Sequence[float]

_HIDDEN = (0.0,) * 7
#: Less than this is rounding: in radians, and as a share of the joint's offset.
_LEAST_EDIT = 1e-4


class Edit(NamedTuple):
    """A turn about a joint's own axes, and a shift in the space that it hangs in."""

    turn: Sequence[float]
    shift: Sequence[float]

    @staticmethod
    def between(baked: Local, edited: Local) -> Edit | None:
        """None if they are the same. Only a `baked` that has a translation gives a shift."""
        if not (any(baked[:4]) and any(edited[:4])):
            return None
        turn = _unit(_product(_conjugate(baked), edited))
        shift = [b - a for a, b in zip(baked[4:], edited[4:])]
        is_shifted = bool(shift) and length(shift) > _LEAST_EDIT * length(baked[4:])
        edit = Edit(turn, shift if is_shifted else (0.0, 0.0, 0.0))
        return edit if edit.angle > _LEAST_EDIT or is_shifted else None

    @property
    def angle(self) -> float:
        """In radians, the short way round."""
        return 2 * math.atan2(length(self.turn[1:]), abs(self.turn[0]))

    def reversed(self) -> Edit:
        """What takes it back."""
        return Edit(_conjugate(self.turn), [-part for part in self.shift])


def local(space: Matrix, world: Matrix) -> Local:
    """A world matrix as seen from another, without its scale, shear and mirror."""
    seen = _seen_from(space, world)
    return _HIDDEN if seen is None else (*_rotation(seen[0], seen[1]), *seen[3])


def moved(world: Matrix, space: Matrix, new_space: Matrix, edit: Edit | None) -> Matrix:
    """A world matrix that goes along with its space, and takes an edit there."""
    seen = _seen_from(space, world)
    if seen is None:
        return world
    *axes, origin = seen
    own = _rotation(axes[0], axes[1])
    if edit and any(own):
        turn = _product(_product(own, edit.turn), _conjugate(own))
        axes = [_product(_product(turn, (0.0, *axis)), _conjugate(turn))[1:] for axis in axes]
        origin = [a + b for a, b in zip(origin, edit.shift)]
    return [
        x * new_space[i] + y * new_space[4 + i] + z * new_space[8 + i] + w * new_space[12 + i]
        for (x, y, z), w in zip((*axes, origin), (0.0, 0.0, 0.0, 1.0))
        for i in range(4)
    ]


def carried(world: Matrix, space: Matrix, new_space: Matrix) -> Matrix:
    """The matrix that stands to `new_space` as `world` does to `space`."""
    return moved(world, space, new_space, None)


def _seen_from(space: Matrix, world: Matrix) -> list[Sequence[float]] | None:
    """Three axes and an origin, by Cramer's rule. Every bake runs this, so it is spelt out."""
    ax, ay, az, _, bx, by, bz, _, cx, cy, cz, _, ox, oy, oz, _ = space
    ux, uy, uz = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
    vx, vy, vz = cy * az - cz * ay, cz * ax - cx * az, cx * ay - cy * ax
    wx, wy, wz = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    volume = ax * ux + ay * uy + az * uz
    if not volume:
        return None
    offset = (world[12] - ox, world[13] - oy, world[14] - oz)
    return [
        (
            (ux * x + uy * y + uz * z) / volume,
            (vx * x + vy * y + vz * z) / volume,
            (wx * x + wy * y + wz * z) / volume,
        )
        for x, y, z in (world[0:3], world[4:7], world[8:11], offset)
    ]


def _rotation(first: Sequence[float], second: Sequence[float]) -> Sequence[float]:
    """The turn that takes X along one axis, and Y toward another (Shepperd 1978)."""
    (xx, xy, xz), (yx, yy, yz) = first, second
    zx, zy, zz = xy * yz - xz * yy, xz * yx - xx * yz, xx * yy - xy * yx
    x_size, z_size = math.sqrt(xx * xx + xy * xy + xz * xz), math.sqrt(zx * zx + zy * zy + zz * zz)
    if not (x_size and z_size):
        return _HIDDEN[:4]
    xx, xy, xz = xx / x_size, xy / x_size, xz / x_size
    zx, zy, zz = zx / z_size, zy / z_size, zz / z_size
    yx, yy, yz = zy * xz - zz * xy, zz * xx - zx * xz, zx * xy - zy * xx
    if xx + yy + zz > 0:
        return _unit((1 + xx + yy + zz, yz - zy, zx - xz, xy - yx))
    if xx >= yy and xx >= zz:
        return _unit((yz - zy, 1 + xx - yy - zz, xy + yx, zx + xz))
    if yy >= zz:
        return _unit((zx - xz, xy + yx, 1 - xx + yy - zz, yz + zy))
    return _unit((xy - yx, zx + xz, yz + zy, 1 - xx - yy + zz))


def _unit(turn: Sequence[float]) -> Sequence[float]:
    w, x, y, z = turn
    size = math.sqrt(w * w + x * x + y * y + z * z)
    return w / size, x / size, y / size, z / size


def _conjugate(turn: Sequence[float]) -> Sequence[float]:
    return turn[0], -turn[1], -turn[2], -turn[3]


def _product(one: Sequence[float], other: Sequence[float]) -> Sequence[float]:
    (a, b, c, d), (w, x, y, z) = one[:4], other[:4]
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )
