"""A few readings of a scene, to compare with later ones. `Host.watch` may miss a change."""

from __future__ import annotations

from typing import Any, Hashable, Iterable, Mapping, NamedTuple, Sequence

from .. import _local, _points
from .._points import Matrix
from .._request import Lookup, Request
from .._timing import scene_of
from .._verify import symptom
from ..protocol import Node
from ..shot import sample

#: A smaller change to an object is rounding: in radians, and in metres.
_LEAST_TURN, _LEAST_SHIFT = 1e-4, 1e-4


class _Reading(NamedTuple):
    fields: Mapping[str, Any] | None
    curves: Mapping[str, Sequence[float]]
    #: The world matrices of its parent, if any, and its own.
    placement: Sequence[Matrix]


class Holders:
    """The nodes that hold some of a setup's values: objects, roots, and links' first joints."""

    def __init__(self, lookup: Lookup) -> None:
        nodes, parents = lookup.hierarchy.nodes, lookup.hierarchy.parents
        self._host, self._frames = lookup.host, lookup.frames.solved.frames()
        self._reach = _LEAST_SHIFT / lookup.scene.unit
        #: An object's parent and itself. A joint has neither, as its pose is not a value.
        self._placed: dict[Node, Sequence[Node]] = {nodes[c[0].node]: () for c in lookup.chains}
        for index in lookup.objects:
            lineage = lookup.nodes([each for each in (parents[index], index) if each is not None])
            self._placed.setdefault(nodes[index], () if nodes[index].is_joint else lineage)
        for node in lookup.nodes(lookup.tied()):
            self._placed.setdefault(node, ())
        self._then = {node: self._read(node) for node in self._placed}

    def have_changed(self, selection: Iterable[Hashable] | None = None) -> bool:
        """Whether any that is still in the scene has.

        An object's shape and place count only if it is in the `selection`, if there is one: the
        others change by their own keys, or by Undo. A keyed setting is known on every frame.
        """
        handles = None if selection is None else set(selection)
        return any(
            self._has_changed(node, with_object=handles is None or node.handle in handles)
            for node in self._present()
        )

    def are_all_there(self) -> bool:
        """Whether none has been deleted, renamed or given another parent."""
        return len(self._present()) == len(self._placed)

    def _present(self) -> list[Node]:
        return [node for node in self._host.nodes() if node in self._placed]

    def _has_changed(self, node: Node, *, with_object: bool) -> bool:
        then = self._then[node]
        if not with_object:
            return then.curves != self._curves(node)
        now = self._read(node)
        if (then.fields, then.curves) != (now.fields, now.curves):
            return True
        if not now.placement:
            return False
        carried = then.placement[-1]
        if len(now.placement) == 2:
            carried = _local.moved(carried, then.placement[0], now.placement[0], None)
        return bool(symptom(carried, now.placement[-1], _LEAST_TURN, self._reach))

    def _read(self, node: Node) -> _Reading:
        host, placed, curves = self._host, self._placed[node], self._curves(node)
        if not placed:
            return _Reading(None, curves, ())
        return _Reading(host.describe_object(node), curves, _points.matrices_now(host, placed))

    def _curves(self, node: Node) -> dict[str, list[float]]:
        keyed = self._host.keyed_values(node, self._frames)
        return {key: list(values) for key, values in keyed.items()}


class Witness:
    """What a request's scene is like, with its poses on the first and the middle frame."""

    def __init__(self, request: Request) -> None:
        keyed = request.frames.keyed.frames()
        self._host, self._nodes = request.host, request.pose_nodes
        self._joints = request.joints()
        self._frames = sorted({keyed[0], keyed[len(keyed) // 2]})
        self._outline, self._poses = self._read_outline(), self._read_poses()
        self._locks = self._read_locks()
        self.holders = Holders(request)

    def holds(self) -> bool:
        """Whether the scene is still like that."""
        if self._read_outline() != self._outline:  # Its nodes may be gone.
            return False
        is_rig_alike = self._read_locks() == self._locks and self._read_poses() == self._poses
        return is_rig_alike and not self.holders.have_changed()

    def _read_outline(self) -> object:
        host = self._host
        return scene_of(host), list(host.nodes()), [switch.on for switch in host.switches]

    def _read_locks(self) -> object:
        return list(map(self._host.locks, self._joints))

    def _read_poses(self) -> bytes:
        return sample(self._host, self._nodes, self._frames, lambda done: None).tobytes()
