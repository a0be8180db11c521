"""Where Straighten and Bind pose want each joint, once the joints before it are in place."""

from __future__ import annotations

import abc
import itertools
from collections import defaultdict
from typing import Mapping, NamedTuple, Optional, Sequence

from ..channels import IDENTITY
from . import _drivers, _points, _rest
from ._local import carried
from ._points import Matrix, length
from ._request import Lookup
from ._rigid import Motion, Placement, Vector, dot, swing

#: Matrices in one space, by index into the hierarchy. None has that of the world.
Pose = Mapping[Optional[int], Matrix]

_ZERO = (0.0, 0.0, 0.0)
#: As shares of the chains' size: two places that are the same, and how far a control may be from
#: the joint that it drives.
_SAME, _BESIDE = 1e-3, 0.1
#: A bone runs along one of its joint's axes if the cosine between them is over this.
_ALONG = 0.999
#: Two axes are at right angles if the cosine between them is under this.
_SQUARE = 1e-4


class Joint(NamedTuple):
    """One of a chain. It moves after all that have a lesser `depth`."""

    node: int
    #: The joint before it in its chain.
    parent: int | None
    depth: int


class Goal(abc.ABC):
    """A pose for some of the chains' joints."""

    def __init__(self, lookup: Lookup, joints: Sequence[Joint]) -> None:
        self._host, self._hierarchy = lookup.host, lookup.hierarchy
        own = [joint.node for joint in joints]
        self._rest = _rest.Resting(self._host, self._hierarchy, own, own)
        #: The longest side of the box round the joints.
        self.size = _points.extent([self._rest.now[node] for node in own]) or 1.0
        #: The joints that have a goal, and those that should have one, and cannot.
        self.joints: Sequence[Joint] = ()
        self.unknown: list[int] = []
        #: The nodes that `step` needs, beside those above them.
        self._needed = own

    def read(self) -> Pose:
        """What the scene shows, in the world."""
        hierarchy = self._hierarchy
        wanted = list({above for node in self._needed for above in hierarchy.lineage(node)})
        matrices = _points.matrices_now(self._host, [hierarchy.nodes[each] for each in wanted])
        return {None: IDENTITY, **dict(zip(wanted, matrices))}

    def step(self, joint: Joint, now: Pose) -> tuple[Vector, Vector]:
        """What leads to its goal: a rotation vector about its axes, and a shift in the world.

        Uneven scale shears it, and its channels then turn it rigidly only in some node's space: its
        parent's, or where that one's scale is not inherited, a further one's.
        """
        (turn, shift), own = self._way(joint, now), now[joint.node]
        if _shear(own) > _SQUARE:
            above = [*self._hierarchy.lineage(self._hierarchy.parents[joint.node]), None]
            spaces = (now[node] for node in above)
            space = min(spaces, key=lambda each: max(_shear(carried(own, each, IDENTITY)), _SQUARE))
            turn, _ = self._way(joint, {n: carried(m, space, IDENTITY) for n, m in now.items()})
        return turn, shift

    @abc.abstractmethod
    def _way(self, joint: Joint, now: Pose) -> tuple[Vector, Vector]:
        """The same, if it turned rigidly in the space of `now`."""


class Straight(Goal):
    """Each bone swings into line with the first of its chain, or of its branch."""

    def __init__(self, lookup: Lookup, joints: Sequence[Joint]) -> None:
        super().__init__(lookup, joints)
        start, children = self._rest.now, defaultdict(list)
        for joint in joints:
            children[joint.parent].append(joint.node)
        leaders = set(_drivers.connected(lookup).values())
        #: By joint: its bone in its own space, and the joint whose bone gives the line.
        self._bones: dict[int, Vector] = {}
        self._firsts: dict[int, int] = {}
        #: For a control that the one before it does not carry, the distance between the two.
        self._gaps: dict[int, float] = {}
        for node, parent, _ in joints:
            ends = [carried(start[end], start[node], IDENTITY)[12:15] for end in children[node]]
            bone = [sum(parts) / len(ends) for parts in zip(*ends)] or self._last_bone(node, parent)
            is_long = length(_along(start[node], bone)) > _SAME * self.size
            self._bones[node] = bone if is_long else _ZERO
            if parent is not None and parent in self._firsts and len(children[parent]) == 1:
                self._firsts[node] = self._firsts[parent]
                if parent not in leaders and parent not in self._hierarchy.lineage(node):
                    self._gaps[node] = length(_points.between(start[parent], start[node]))
            elif is_long:
                self._firsts[node] = node
        self.joints = [j for j in joints if self._firsts.get(j.node) not in (None, j.node)]

    def _way(self, joint: Joint, now: Pose) -> tuple[Vector, Vector]:
        first, own = self._firsts[joint.node], Placement.of(now[joint.node])
        line = _along(now[first], self._bones[first])
        if own is None or not any(line):
            return _ZERO, _ZERO
        shift = _ZERO
        if joint.parent is not None and joint.node in self._gaps:
            share = self._gaps[joint.node] / length(line)
            back = _points.between(now[joint.node], now[joint.parent])
            shift = [part + share * along for part, along in zip(back, line)]
        return swing(own, _along(now[joint.node], self._bones[joint.node]), line), shift

    def _last_bone(self, node: int, parent: int | None) -> Vector:
        """The host's, or the one that carries straight on at rest, or else the axis of the last."""
        tip, rest = self._host.tip(self._hierarchy.nodes[node]), self._rest
        if parent is None or (tip and any(tip)):
            return tip or _ZERO
        if rest.bound.issuperset((node, parent)):
            behind = carried(rest.matrices[parent], rest.matrices[node], IDENTITY)[12:15]
            return [-part for part in behind]
        before = self._bones[parent]
        return before if max(map(abs, before)) > _ALONG * length(before) else _ZERO


class BindPose(Goal):
    """Each joint stands to the one above it as it did at rest. A control takes its joint there."""

    def __init__(self, lookup: Lookup, joints: Sequence[Joint]) -> None:
        super().__init__(lookup, joints)
        nodes, own = self._hierarchy.nodes, [joint.node for joint in joints]
        #: By chain node, the joint whose rest matrix counts for it.
        self._bound = {node: node for node in own if node in self._rest.bound}
        # A last joint that no skin has bound only marks where a bone ends.
        marks = {n for n in own if nodes[n].is_joint} - {j.parent for j in joints} - {*self._bound}
        if {*own} - marks - {*self._bound}:
            self._find_driven(own)
        #: By chain node: what its joint is placed by, or None for the world, and that at rest.
        self._anchors: dict[int, tuple[int | None, Matrix]] = {}
        for node, bound in self._bound.items():
            anchor = self._anchor(bound)
            self._anchors.update({node: anchor} if anchor else {})
        self.joints = [joint for joint in joints if joint.node in self._anchors]
        self.unknown = [node for node in own if node not in self._anchors and node not in marks]
        above = [anchor for anchor, _ in self._anchors.values() if anchor is not None]
        self._needed = [*own, *self._bound.values(), *above]

    def _way(self, joint: Joint, now: Pose) -> tuple[Vector, Vector]:
        bound, (anchor, resting) = self._bound[joint.node], self._anchors[joint.node]
        goal = carried(self._rest.matrices[bound], resting, now[anchor])
        start, end, own = map(Placement.of, (now[bound], goal, now[joint.node]))
        if not (start and end and own):
            return _ZERO, _ZERO
        hierarchy = self._hierarchy
        above = hierarchy.lineage(hierarchy.parents[bound])
        between = itertools.takewhile(lambda up: up != anchor, above)
        if any(hierarchy.nodes[up].is_joint for up in between):  # It stays on that one, if posed.
            end = end._replace(origin=start.origin)
        moved = Motion(start, end).move(now[joint.node])
        return own.way_to(Placement.of(moved) or own)[0], _points.between(now[joint.node], moved)

    def _find_driven(self, own: Sequence[int]) -> None:
        """Gives each control the nearest joint that follows it, and has a rest matrix."""
        host, hierarchy = self._host, self._hierarchy
        joints = [index for index, node in enumerate(hierarchy.nodes) if node.is_joint]
        leaders = {joint: self._leader(joint, own) for joint in joints if joint not in own}
        driven = {j: c for j, c in leaders.items() if c is not None and c not in self._bound}
        if not driven:
            return
        self._rest = rest = _rest.Resting(host, hierarchy, [*own, *driven], [*own, *driven])
        self._bound = {node: node for node in own if node in rest.bound}
        gaps = sorted(
            (length(_points.between(rest.now[control], rest.now[joint])), joint, control)
            for joint, control in driven.items()
            if joint in rest.bound
        )
        for gap, joint, control in gaps:
            if gap <= _BESIDE * self.size:
                self._bound.setdefault(control, joint)

    def _leader(self, joint: int, own: Sequence[int]) -> int | None:
        """Follows a joint's drivers, or its parent if it has none, to the first chain node."""
        seen = [joint]
        for node in seen:
            if node in own:
                return node
            sources = _drivers.drivers_of(self._host, self._hierarchy, node)
            sources = sources or [self._hierarchy.parents[node]]
            seen += [each for each in sources if each is not None and each not in seen]
        return None

    def _anchor(self, joint: int) -> tuple[int | None, Matrix] | None:
        """The nearest node above that rests in the joint's own pose.

        Another skin's pose serves too, and so does the world, if it puts the joint where it is.
        """
        rest, nodes = self._rest, self._hierarchy.nodes
        above = list(self._hierarchy.lineage(self._hierarchy.parents[joint]))
        for node in above:
            if node in rest.bound:
                return node, rest.matrices[node]
        found = ((up, pose.get(nodes[up].handle)) for up in above for pose in rest.poses)
        others = [(up, matrix) for up, matrix in found if matrix]
        for node, resting in [*others, (None, IDENTITY)]:
            space = IDENTITY if node is None else rest.now[node]
            goal = carried(rest.matrices[joint], resting, space)
            if not above or length(_points.between(goal, rest.now[joint])) <= _SAME * self.size:
                return node, resting
        return None


def _along(matrix: Matrix, vector: Vector) -> Vector:
    """A vector of the matrix's space, in the world."""
    return list(_points.placed(vector, [*matrix[:12], *_ZERO, 1.0]))


def _shear(matrix: Matrix) -> float:
    """The greatest cosine between two of its axes."""
    pairs = itertools.combinations((matrix[start : start + 3] for start in (0, 4, 8)), 2)
    return max(abs(dot(a, b)) / (length(a) * length(b) or 1.0) for a, b in pairs)
