"""Solved world matrices to the values that a host keys. The maths is in the library."""

from __future__ import annotations

import ctypes
from array import array
from ctypes import c_double, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Sequence

from . import _buffers, _native
from .errors import ArgumentError

if TYPE_CHECKING:
    from .world import PoseNode

__all__ = [
    "IDENTITY",
    "ROTATIONS",
    "Channels",
    "Curves",
    "Locks",
    "Transform",
    "carry",
    "convert",
    "unwrap",
]

IDENTITY = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0)
#: The forms of rotation keys. Euler orders name the axis that acts first, first, and are listed
#: by Maya's numbers.
ROTATIONS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx", "quaternion", "axis_angle")

_ORDERS = ROTATIONS[:6]
_INHERIT_SCALES = ("full", "fix_shear", "aligned", "average", "none", "none_legacy")
_INTERPOLATIONS = ("linear", "spline")
_CURVES = 7
_ZERO = (0.0, 0.0, 0.0)
_ONE = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Transform:
    """The attributes of a node that a bake leaves alone.

    Each is Maya's attribute of that name, unless it says otherwise. Angles are radians in XYZ
    order, and matrices are 16 numbers with the translation in the last four.
    """

    #: Maya's `offsetParentMatrix`, or a Blender bone's `matrix_local`.
    offset: Sequence[float] = IDENTITY
    #: The `matrix_local` of a Blender bone's parent.
    parent_rest: Sequence[float] = IDENTITY
    #: The world matrix of a Blender bone's armature, if the bone does not inherit everything.
    space: Sequence[float] = IDENTITY
    #: Maya's `jointOrient`, or a frozen rotation in 3ds Max.
    orient: Sequence[float] = _ZERO
    rotate_axis: Sequence[float] = _ZERO
    #: One value serves for all frames on which the signs hold.
    scale: Sequence[float] = _ONE
    shear: Sequence[float] = _ZERO
    #: Ones, unless `segmentScaleCompensate` is on.
    inverse_scale: Sequence[float] = _ONE
    rotate_pivot: Sequence[float] = _ZERO
    rotate_pivot_translate: Sequence[float] = _ZERO
    scale_pivot: Sequence[float] = _ZERO
    scale_pivot_translate: Sequence[float] = _ZERO

    def pivot(self) -> Sequence[float]:
        """The point of the node's own space that it turns about.

        The node's matrix in a pose must be centred there, which `carry` does.
        """
        point = (c_double * 3)()
        _get_pivot(ctypes.byref(_pack_transform(self)), point)
        return tuple(point)


@dataclass(frozen=True)
class Channels:
    """How a host builds a node's matrix. The default is plain translation, rotation and scale."""

    #: One of `ROTATIONS`.
    rotation: str = "xyz"
    #: The rotation values that the first key should be near: those of the frame before.
    before: Sequence[float] | None = None
    #: The rotation values of the frame after the range, if the curves go on there.
    after: Sequence[float] | None = None
    #: Maya's `inheritsTransform`.
    inherit_transform: bool = True
    #: Blender's `use_inherit_rotation`.
    inherit_rotation: bool = True
    #: Blender's `inherit_scale`, in either case.
    inherit_scale: str = "full"
    #: Blender's `use_local_location`.
    local_location: bool = True
    #: Whether `inverse_scale` is the scale of the parent, which is keyed too, on every frame.
    compensate_parent_scale: bool = False
    #: None for the defaults, one for all frames, or one per frame.
    transforms: Sequence[Transform] = ()
    #: The point of the node's own space that its matrix in a pose is centred on.
    pivot: Sequence[float] = _ZERO
    #: The most that its curves can do between keys: "linear" or "spline". With None, its chain
    #: gets a key on every frame, whatever the setup's `reduce` and `interpolation` say.
    takes: str | None = None
    #: Whether linear keys of a quaternion are played along the shortest arc, at an even pace.
    slerps: bool = False


@dataclass(frozen=True)
class Locks:
    """Which of a node's channels are locked: X, Y and Z of each.

    A rotation's are Euler angles, or components of a quaternion or an axis. A quaternion's keys are
    of unit length, and hold the locked components only in proportion to each other.
    """

    translation: Sequence[bool] = (False, False, False)
    rotation: Sequence[bool] = (False, False, False)

    def __post_init__(self) -> None:
        for name in ("translation", "rotation"):
            axes = tuple(map(bool, getattr(self, name)))
            if len(axes) != 3:
                raise ArgumentError(f"the locks of a {name} are 3 flags, not {len(axes)}")
            object.__setattr__(self, name, axes)

    @property
    def _is_partial(self) -> bool:
        """Whether the translation or the rotation has both locked and free axes."""
        return any(len(set(axes)) > 1 for axes in (self.translation, self.rotation))


class Curves:
    """The keys of each keyed node, by its place in the pose. A curve has a value per frame."""

    def __init__(self, keys: array[float], channels: Sequence[Channels]) -> None:
        self._keys = keys
        self._channels = channels

    def translation(self, place: int) -> list[array[float]]:
        """X, Y and Z."""
        return [self._curve(place, curve) for curve in range(3)]

    def rotation(self, place: int) -> list[array[float]]:
        """Radians about X, Y and Z; or W, X, Y and Z; or the angle, then the axis."""
        count = 3 if self._channels[place].rotation in _ORDERS else 4
        return [self._curve(place, 3 + curve) for curve in range(count)]

    def _curve(self, place: int, curve: int) -> array[float]:
        frames = len(self._keys) // (_CURVES * len(self._channels))
        start = (place * _CURVES + curve) * frames
        return self._keys[start : start + frames]


def convert(
    pose_nodes: Sequence[PoseNode], channels: Sequence[Channels], input: Any, solved: Any
) -> Curves:
    """Turns solved poses into keys. `input` and `solved` hold one pose per keyed frame.

    `solved` is changed in place to what the host will show once the keys are written, which
    under uneven scale keeps only each bone's aim.
    """
    described = _pack(pose_nodes, channels)
    poses = _buffers.readable(input, "input")
    keys = _buffers.zeros(len(poses) // 16 * _CURVES)
    _convert(
        *described,
        *_buffers.matrices(poses, "input"),
        *_buffers.matrices(_buffers.writable(solved, "solved"), "solved"),
        _buffers.writable(keys, "keys"),
        len(keys),
    )
    return Curves(keys, channels)


def carry(
    sampled: Any, frames: int, sources: Sequence[int | None], local_matrices: Any
) -> array[float]:
    """The poses of nodes that are fixed to sampled ones, so that a host need not read them.

    `sampled` holds a run of matrices for each of `frames`. Node `n` has `local_matrices[n]` in the
    space of matrix `sources[n]` of the run, or in world space where that is None.
    """
    matrices = _buffers.readable(local_matrices, "local_matrices")
    if len(matrices) != 16 * len(sources):
        raise ArgumentError(f"{len(sources)} sources need as many local matrices")
    runs = _buffers.readable(sampled, "sampled")
    poses = _buffers.zeros(frames * len(matrices))
    _carry(
        (c_int32 * len(sources))(*map(_index, sources)),
        matrices,
        len(sources),
        frames,
        len(runs) // (16 * frames) if frames else 0,
        *_buffers.matrices(runs, "sampled"),
        *_buffers.matrices(_buffers.writable(poses, "poses"), "poses"),
    )
    return poses


def unwrap(
    order: str,
    curves: Sequence[Sequence[float]],
    before: Sequence[float] | None = None,
    after: Sequence[float] | None = None,
) -> list[array[float]]:
    """Three Euler curves, in radians about X, Y and Z, as the same rotations with no jumps.

    This is for hosts that take matrices and choose their own angles. `before` and `after` are the
    keys beside the range.
    """
    if len(curves) != 3 or len({len(curve) for curve in curves}) != 1:
        raise ArgumentError("Euler keys are three curves of one length")
    keys = array("d", [angle for key in zip(*curves) for angle in key])
    beside = [None if key is None else (c_double * 3)(*key[:3]) for key in (before, after)]
    _unwrap(_choose(order, _ORDERS), _buffers.writable(keys, "keys"), len(keys) // 3, *beside)
    return [keys[axis::3] for axis in range(3)]


class _Node(_native.Sized):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("parent", c_int32),
        ("aim", c_int32),
        ("rotation", c_int32),
        ("inherit_scale", c_int32),
        ("transform_count", c_uint64),
        ("before", c_double * 4),
        ("after", c_double * 4),
        ("pivot", c_double * 3),
    )


_TRANSFORM_SIZES = {field.name: len(getattr(Transform, field.name)) for field in fields(Transform)}


class _Transform(_native.Sized):
    _fields_ = (
        ("size", c_uint32),
        *((name, c_double * size) for name, size in _TRANSFORM_SIZES.items()),
    )


_ARRAY = (c_void_p, c_size_t)
_MATRICES = (c_void_p, c_size_t, c_size_t)
_get_pivot = _native.function("spc_transform_get_pivot", c_void_p, c_void_p)
_convert = _native.function("spc_channels_convert", *_ARRAY * 2, *_MATRICES * 2, *_ARRAY)
_carry = _native.function("spc_channels_carry", c_void_p, *_MATRICES, c_size_t, *_MATRICES * 2)
_unwrap = _native.function("spc_channels_unwrap", c_int32, *_ARRAY, c_void_p, c_void_p)


def _index(place: int | None) -> int:
    return _native.NONE if place is None else place


def _choose(name: str, choices: Sequence[str]) -> int:
    if name not in choices:
        raise ArgumentError(f"{name!r} is not one of {', '.join(choices)}")
    return choices.index(name)


def _pack(pose_nodes: Sequence[PoseNode], channels: Sequence[Channels]) -> tuple[Any, ...]:
    """The four arguments that describe a pose's channels to the library."""
    if len(channels) != len(pose_nodes):
        raise ArgumentError(f"{len(pose_nodes)} nodes need as many channels, not {len(channels)}")
    nodes = [_pack_node(node, own) for node, own in zip(pose_nodes, channels)]
    transforms = [_pack_transform(transform) for own in channels for transform in own.transforms]
    return (
        (_Node * len(nodes))(*nodes),
        len(nodes),
        (_Transform * len(transforms))(*transforms),
        len(transforms),
    )


def _pack_node(node: PoseNode, channels: Channels) -> _Node:
    takes = channels.takes and _INTERPOLATIONS[_choose(channels.takes, _INTERPOLATIONS)]
    flags = (  # In the order of their bits.
        node.rotates,
        node.translates,
        channels.before is not None,
        channels.after is not None,
        not channels.inherit_transform,
        not channels.inherit_rotation,
        not channels.local_location,
        channels.compensate_parent_scale,
        takes == "linear",
        takes == "spline",
        channels.slerps,
    )
    return _Node(
        sum(bool(flag) << bit for bit, flag in enumerate(flags)),
        _index(node.parent),
        _index(node.aim),
        _choose(channels.rotation, ROTATIONS),
        _choose(channels.inherit_scale.lower(), _INHERIT_SCALES),
        len(channels.transforms),
        *(() if key is None else tuple(key) for key in (channels.before, channels.after)),
        tuple(channels.pivot),
    )


def _pack_transform(transform: Transform) -> _Transform:
    """Packs a transform once, as the preview converts again at each move of a slider."""
    packed = vars(transform).get("_packed")
    if packed is None:
        for name, size in _TRANSFORM_SIZES.items():
            if len(getattr(transform, name)) != size:
                raise ArgumentError(f"a transform's {name} must be {size} numbers")
        packed = _Transform(*(tuple(getattr(transform, name)) for name in _TRANSFORM_SIZES))
        vars(transform)["_packed"] = packed
    return packed
