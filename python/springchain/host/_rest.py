"""One rest pose out of those that a host knows, which may have been bound in different places."""

from __future__ import annotations

import math
from typing import Any, Collection, Dict, Hashable, Iterable, Mapping, Sequence

from .. import _buffers
from ..errors import ArgumentError
from . import _points
from ._hierarchy import Hierarchy
from ._local import carried
from .protocol import Host

RestPose = Dict[Hashable, Sequence[float]]

#: Two matrices are the same to this share of an axis's length, or of the pose's size.
_SAME = 1e-3
#: Axes are flat if they span less than this share of the volume that they would at right angles.
_FLAT = 1e-6


class Resting:
    """Some nodes and all above them, at rest and on the current frame. Keys are their indices.

    The rest pose is the one that has most of `anchors`. A node that is not in it stands to its
    parent as it does now, and if none is, the present pose stands in.
    """

    def __init__(
        self, host: Host, hierarchy: Hierarchy, indices: Iterable[int], anchors: Iterable[int]
    ) -> None:
        wanted = sorted({above for index in indices for above in hierarchy.lineage(index)})
        nodes = [hierarchy.nodes[index] for index in wanted]
        #: All that the host knows, by handle.
        self.poses = [_sound_part(pose) for pose in host.rest_poses(nodes)]
        known = merged(self.poses, {hierarchy.nodes[index].handle for index in anchors})
        self.now = now = dict(zip(wanted, _points.matrices_now(host, nodes)))
        rest = {i: known[node.handle] for i, node in zip(wanted, nodes) if node.handle in known}
        #: The nodes that are in the rest pose.
        self.bound = set(rest)
        first = min(rest, default=None)
        for index in (index for index in wanted if index not in self.bound):
            parent = hierarchy.parents[index]
            held = first if parent is None else parent
            rest[index] = now[index] if held is None else carried(now[index], now[held], rest[held])
        self.matrices = rest


def is_needed(setup: Mapping[str, Any]) -> bool:
    """Whether the setup may have a ring, and colliders to tell the sides of."""
    is_linked = any(chain.get("link") in ("row", "ring") for chain in setup.get("chains") or ())
    return bool((is_linked or setup.get("links")) and setup.get("colliders"))


def merged(poses: Iterable[Mapping[Hashable, Any]], anchors: Collection[Hashable]) -> RestPose:
    """The fullest pose, and all that are shown to be the same by the nodes that they share with it.

    A pose counts only relative to the chains' parents, the `anchors`, so those come first.
    """
    others = sorted(
        map(_sound_part, poses), key=lambda pose: (-len(pose.keys() & anchors), -len(pose))
    )
    rest = others.pop(0) if others else {}
    while True:
        fitting = next((pose for pose in others if _agree(rest, pose)), None)
        if fitting is None:
            return rest
        others.remove(fitting)
        rest = {**fitting, **rest}


def _sound_part(pose: Mapping[Hashable, Any]) -> RestPose:
    matrices = {handle: _sound(matrix) for handle, matrix in pose.items()}
    return {handle: matrix for handle, matrix in matrices.items() if matrix}


def _sound(matrix: Any) -> Sequence[float] | None:
    """The matrix's numbers, if it is one and has three axes."""
    try:
        doubles = _buffers.readable(matrix, "a rest matrix")
        _buffers.refuse_transposed(doubles, "a rest matrix")
    except ArgumentError:
        return None
    values = tuple(doubles)
    if len(values) != 16 or not all(map(math.isfinite, values)):
        return None
    x, y, z = _axes(values)
    volume = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3))
    return values if abs(volume) > _FLAT * _length(x) * _length(y) * _length(z) else None


def _agree(one: RestPose, other: RestPose) -> bool:
    """Whether two poses share a node, and have all that they share in the same place."""
    pairs = [(one[handle], other[handle]) for handle in one.keys() & other.keys()]
    if not pairs:
        return False
    size = _points.extent([*one.values(), *other.values()])
    return all(
        _distance(a[12:15], b[12:15]) <= _SAME * size
        and all(_distance(p, q) <= _SAME * _length(p) for p, q in zip(_axes(a), _axes(b)))
        for a, b in pairs
    )


def _axes(matrix: Sequence[float]) -> list[Sequence[float]]:
    return [matrix[start : start + 3] for start in (0, 4, 8)]


def _length(vector: Iterable[float]) -> float:
    return math.sqrt(sum(value * value for value in vector))


def _distance(one: Sequence[float], other: Sequence[float]) -> float:
    return _length(a - b for a, b in zip(one, other))
