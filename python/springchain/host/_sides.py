"""A character's left and right: which joint is opposite which, and the mirror between them."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from typing import Iterable, Iterator, NamedTuple, Sequence

from . import _points
from ._hierarchy import Hierarchy
from ._points import Matrix, distance, length
from ._rest import Resting
from ._rigid import Motion, Placement, Vector, dot, swing
from .protocol import Host

_WORDS = ("Left Right", "left right", "LEFT RIGHT", "Lf Rt", "L R", "l r", "左 右")
_OTHER_WORD = {a: b for pair in _WORDS for a, b in itertools.permutations(pair.split())}
_SIDE = re.compile(
    r"Left|Right|LEFT|RIGHT|左|右|(?<![a-z])(?:left|right)|(?:Lf|Rt)(?![a-z])"
    r"|(?<![A-Z])[LR](?:(?![A-Za-z])|(?=[A-Z][a-z]))|(?<![A-Za-z])[lr](?![a-z])"
)
#: Two joints are each other's image to this share of the skeleton's longest side.
_NEAR = 0.015
#: How many pairs of joints are tried for the plane between the sides, from the trunk outward.
_MOST_PLANES = 48
#: Two planes are the same if the cosine between their normals is over this, which is 1°.
_PARALLEL = 0.99985


def flipped(name: str) -> list[str]:
    """What a name may be on the other side, likeliest first. Its namespace stays."""
    space, colon, short = name.rpartition(":")
    found = list(_SIDE.finditer(short))
    each = [short[: m.start()] + _OTHER_WORD[m.group()] + short[m.end() :] for m in found]
    every = [_SIDE.sub(lambda m: _OTHER_WORD[m.group()], short)] if found else []
    return [space + colon + own for own in dict.fromkeys(every + each)]


class Plane(NamedTuple):
    """The points whose product with the unit `normal` is `offset`."""

    normal: Vector
    offset: float

    @staticmethod
    def between(one: Vector, other: Vector) -> Plane:
        """The mirror that swaps two points, which must be apart."""
        way = [b - a for a, b in zip(one, other)]
        normal = [part / length(way) for part in way]
        return Plane(normal, (dot(normal, one) + dot(normal, other)) / 2)

    def image(self, point: Vector, weight: float = 1.0) -> list[float]:
        """A point's reflection, or with a `weight` of 0 a vector's."""
        height = dot(self.normal, point) - weight * self.offset
        return [part - 2 * height * normal for part, normal in zip(point, self.normal)]

    def reflect(self, matrix: Matrix) -> list[float]:
        """A matrix's reflection, which is of the other hand."""
        rows = (matrix[start : start + 4] for start in (0, 4, 8, 12))
        return [part for *row, weight in rows for part in (*self.image(row, weight), weight)]


class Sides:
    """The character that a node belongs to, at rest. Nodes are indices into the hierarchy."""

    def __init__(self, host: Host, hierarchy: Hierarchy, node: int) -> None:
        self._hierarchy = hierarchy
        members, nodes = sorted(_character(hierarchy, node)), hierarchy.nodes
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._children: dict[int | None, list[int]] = defaultdict(list)
        self._depths: dict[int | None, int] = {None: 0}
        for index in members:
            self._by_name[nodes[index].name].append(index)
            if nodes[index].is_joint:
                above = hierarchy.lineage(hierarchy.parents[index])
                parent = next((up for up in above if up in self._depths), None)
                self._children[parent].append(index)
                self._depths[index] = self._depths[parent] + 1
        self._joints = [index for index in members if nodes[index].is_joint]
        self._joints.sort(key=self._depths.__getitem__)
        self.rest = Resting(host, hierarchy, members, list(hierarchy.lineage(node)))
        #: Places that are less far apart than this are the same.
        self.near = _NEAR * _points.extent([self.rest.matrices[each] for each in self._joints])
        self._plane = self._plane_by_names(members) or self._plane_by_places()

    def carrier(self, node: int | None) -> int | None:
        """The nearest from a node upward that is a joint, or has a namesake on the other side."""
        nodes, lineage = self._hierarchy.nodes, self._hierarchy.lineage(node)
        return next((up for up in lineage if nodes[up].is_joint or self._namesakes(up)), None)

    def opposite(self, node: int) -> int | None:
        """The node on the other side. A joint in the middle is its own."""
        if self._plane is None or node not in self.rest.matrices:
            return None
        place, onward = (self._plane.image(own) for own in (self._place(node), self._onward(node)))

        def misfit(other: int) -> tuple[float, bool, bool]:
            # Joints may stand in one place, as clavicles and the layers of a rig do.
            gap = distance(place, self._place(other)) + distance(onward, self._onward(other))
            is_deeper = self._depths.get(other) != self._depths.get(node)
            return round(gap / (self.near or 1.0)), is_deeper, other != node

        there = [each for each in self._joints if distance(place, self._place(each)) <= self.near]
        return min(self._namesakes(node) or there, key=misfit, default=None)

    def image(self, node: int, opposite: int) -> Matrix:
        """The reflection of a node's rest matrix, laid on its opposite's bone wherever that is."""
        assert self._plane is not None
        image = self._plane.reflect(self.rest.matrices[node])
        start = Placement.of(image)
        if start is None or node == opposite:
            return image
        end, pair = start._replace(origin=self._place(opposite)), self._next_pair(node, opposite)
        if pair:
            own = self._plane.image(self._place(pair[0]))
            bones = _way(start.origin, own), _way(end.origin, self._place(pair[1]))
            if min(map(length, bones)) > self.near:
                end = end.after(swing(end, *bones), (0.0, 0.0, 0.0))
        return Motion(start, end).move(image)

    def _next_pair(self, node: int, opposite: int) -> tuple[int, int] | None:
        """The child of each that its bone leads to, if the two answer to each other."""
        own, others = self._children[node], self._children[opposite]
        pairs = [(a, b) for a in own for b in self._namesakes(a) if b in others]
        pairs = pairs or (list(zip(own, others)) if len(own) == len(others) == 1 else [])
        start = self._place(node)
        return max(pairs, key=lambda pair: distance(start, self._place(pair[0])), default=None)

    def _namesakes(self, node: int) -> list[int]:
        names = flipped(self._hierarchy.nodes[node].name)
        return next((self._by_name[name] for name in names if name in self._by_name), [])

    def _place(self, node: int) -> Vector:
        return self.rest.matrices[node][12:15]

    def _onward(self, node: int) -> Vector:
        """The middle of a joint's children."""
        places = [self._place(each) for each in self._children[node] or [node]]
        return [sum(values) / len(places) for values in zip(*places)]

    def _plane_by_names(self, members: Sequence[int]) -> Plane | None:
        """The one that most pairs of namesakes agree on. Only joints count, if any has a side."""
        for nodes in (self._joints, members):
            pairs = [(node, other) for node in nodes for other in self._namesakes(node)[:1]]
            places = [(self._place(a), self._place(b)) for a, b in pairs if a < b]
            planes = list(self._planes(places))
            if planes:
                misfits = [
                    sum(min(distance(plane.image(a), b), self.near) for a, b in places)
                    for plane in planes
                ]
                return planes[misfits.index(min(misfits))]
        return None

    def _plane_by_places(self) -> Plane | None:
        """Of those between siblings, the one in which most joints have an image."""
        by_depth = defaultdict(list)
        for joint in self._joints:
            by_depth[self._depths[joint]].append(self._place(joint))

        def matches(plane: Plane) -> tuple[int, int]:
            """Those that have one, and of them those that are not their own."""
            found = [
                distance(image, place) > self.near
                for places in by_depth.values()
                for place, image in zip(places, map(plane.image, places))
                if any(distance(image, other) <= self.near for other in places)
            ]
            return len(found), sum(found)

        siblings = (
            (one(a), one(b))
            for parent in self._joints
            for a, b in itertools.combinations(self._children[parent], 2)
            for one in (self._place, self._onward)
            for start in [self._place(parent)]
            if abs(distance(start, one(a)) - distance(start, one(b))) <= self.near
        )
        return max(self._planes(siblings), key=matches, default=None)

    def _planes(self, pairs: Iterable[tuple[Vector, Vector]]) -> Iterator[Plane]:
        """Those between pairs of points, each once."""
        found: list[Plane] = []
        for plane in (Plane.between(*pair) for pair in pairs if distance(*pair) > self.near):
            cosines = ((dot(plane.normal, each.normal), each.offset) for each in found)
            if not any(
                abs(cosine) > _PARALLEL and abs(cosine * offset - plane.offset) <= self.near
                for cosine, offset in cosines
            ):
                found.append(plane)
                yield plane
            if len(found) == _MOST_PLANES:
                return


def _character(hierarchy: Hierarchy, node: int) -> set[int]:
    """All below a node's top joint, or below a group above that if its namesake is only there."""
    nodes, lineage = hierarchy.nodes, list(hierarchy.lineage(node))
    joints = [place for place, up in enumerate(lineage) if nodes[up].is_joint] or [0]
    wanted = {name for up in lineage[: joints[0] + 1] for name in flipped(nodes[up].name)}
    scopes = [hierarchy.below([top]) for top in lineage[joints[-1] :]]
    return next((s for s in scopes if any(nodes[each].name in wanted for each in s)), scopes[0])


def _way(start: Vector, end: Vector) -> Vector:
    return [b - a for a, b in zip(start, end)]
