"""The whole character around a shot's chains, for the preview. A bake reads none of this.

A `Body` is its joints and meshes, which are slow to read. A `Take` is those joints as the scene
plays them. A `Figure` joins a take to a shot, and `Poses` to one of that shot's solutions.
"""

from __future__ import annotations

import dataclasses
import math
from array import array
from typing import Any, Hashable, Mapping, Sequence

from ..channels import IDENTITY
from ..errors import Cancelled, Error
from ..skeleton import Skeleton
from ..skin import Skin
from ._character import Character
from ._drivers import drivers_of
from ._hierarchy import Hierarchy
from ._points import between, length, placed
from ._request import Request
from ._rigid import Motion, Placement
from ._world import HostWorld
from .baking import _ticking
from .protocol import Host
from .shot import Shot, sample

#: How many weights are tried for vertices that tell the meshes' size, and the least that serves,
#: as a share of the greatest.
_PROBES, _PROBE_WEIGHT = 400, 0.3


class Body:
    """A character's joints, and a world that has just those and their skins."""

    def __init__(self, request: Request) -> None:
        host, hierarchy = request.host, request.hierarchy
        #: None if there is no skin to draw.
        self.world: HostWorld | None = None
        #: Why the meshes cannot be drawn, if that is so.
        self.fault: Exception | None = None
        self._is_thinned = False
        parts, character = _parts(request), request.character
        try:
            if not (character.skins and character.members.issuperset(parts)):
                character = Character(host, hierarchy, parts)
        except Exception as error:
            character, self.fault = Character(host, hierarchy, parts, with_skins=False), error
        bound = {joint for skin in character.skins for joint in skin.joints}
        indices = sorted({*character.joints, *bound})
        #: Parents first. The world's nodes are in this order.
        self.handles = [hierarchy.nodes[index].handle for index in indices]
        #: The meshes that were found, and whether each showed.
        self._meshes = character.meshes
        #: Some of the vertices, each as a joint's place and a point in its space.
        self.probes: list[tuple[int, Sequence[float]]] = []
        places = {index: place for place, index in enumerate(indices)}
        try:
            skins = [_flat(skin, places) for skin in character.skins]
            if skins:
                self.world = _skinned([hierarchy.names[index] for index in indices], skins)
                self.probes = _probes(skins)
        except Error as error:
            self.fault = error

    def thin(self) -> None:
        """Does now, on any thread, what a large mesh would make the first picture wait for."""
        if self.world and not self._is_thinned:
            self.world.draw_skins(IDENTITY * len(self.handles), [0] * len(self.handles), 1, 1)
            self._is_thinned = True

    def serves(self, request: Request) -> bool:
        """Whether the chains belong to these joints, and the scene has those and their meshes."""
        hierarchy = request.hierarchy
        indices = [hierarchy.index_of.get(handle, -1) for handle in self.handles]
        if -1 in indices:
            return False
        character = Character(
            request.host, hierarchy, [*_parts(request), *indices], with_skins=False
        )
        if not set(character.joints).issubset(indices):
            return False
        members = request.nodes(sorted(character.members))
        return self.fault is not None or dict(request.host.meshes(members)) == self._meshes


class Take:
    """The world matrices of a body's joints and a shot's chains, with earlier bakes showing."""

    def __init__(self, body: Body, shot: Shot) -> None:
        request = shot._request
        self.body, self.frames = body, shot.span.frames()
        self._chains = _chain_handles(request)
        self.handles = list(dict.fromkeys([*body.handles, *self._chains]))
        nodes = [request.hierarchy.node(handle) for handle in self.handles]
        with _ticking(request.host, "Sampling the character", None) as tick:
            self.matrices = sample(request.host, nodes, self.frames, tick)

    def serves(self, shot: Shot) -> bool:
        """A chain that has left the setup may have been baked since, and so shows otherwise."""
        request = shot._request
        chains = set(_chain_handles(request))
        if not (
            self.frames == shot.span.frames()
            and chains.issubset(self.handles)
            and chains.issuperset(self._chains)
            and all(handle in request.hierarchy.index_of for handle in self.handles)
        ):
            return False
        self._chains = list(chains)
        return self._agrees_with(shot)

    def _agrees_with(self, shot: Shot) -> bool:
        """A host may miss a change, and chains must never be drawn adrift from their body."""
        request, poses = shot._request, shot._poses(shot._input, self.frames)
        moved = request.hierarchy.below(j.node for chain in request.chains for j in chain)
        own = {handle: place for place, handle in enumerate(self.handles)}
        for place, node in enumerate(request.pose_nodes):
            if node.handle in own and request.hierarchy.index_of[node.handle] not in moved:
                for value in (0, 5, 12, 13, 14):
                    theirs = poses[16 * place + value :: 16 * len(request.pose_nodes)]
                    ours = self.matrices[16 * own[node.handle] + value :: 16 * len(own)]
                    if any(abs(a - b) > 1e-4 * (1 + abs(a)) for a, b in zip(ours, theirs)):
                        return False
        return True


class Figure:
    """How a shot's chains move a take's joints. A joint is known by its place in the take."""

    def __init__(self, take: Take, shot: Shot) -> None:
        request, hierarchy = shot._request, shot._request.hierarchy
        self.take, self.body = take, take.body
        places = {hierarchy.index_of[handle]: place for place, handle in enumerate(take.handles)}
        self.places = {hierarchy.address(index): place for index, place in places.items()}
        chain_of = {j.node: n for n, chain in enumerate(request.chains) for j in chain}
        slots = {hierarchy.index_of[n.handle]: slot for slot, n in enumerate(request.pose_nodes)}
        #: For each joint of a chain, its place in the shot's poses.
        self.slots = {places[index]: slots[index] for index in chain_of if index in slots}

        def first_matrix(index: int) -> Sequence[float]:
            return take.matrices[16 * places[index] : 16 * places[index] + 16]

        leaders = _Leaders(request.host, hierarchy, {i for i in chain_of if i in slots})
        #: For each joint of a chain, the others that go with it.
        self.followers: dict[int, list[int]] = {}
        #: For each joint, the chain that moves it, or None.
        self.chains: list[int | None] = []
        for index, place in places.items():
            own = first_matrix(index)
            apart = {each: length(between(own, first_matrix(each))) for each in leaders.of(index)}
            leader = min(apart, key=apart.__getitem__, default=None)
            self.chains.append(None if leader is None else chain_of[leader])
            if leader is not None and leader != index:
                self.followers.setdefault(places[leader], []).append(place)

        #: The skeleton, as the nearest joint above each one that has any.
        self.bones: dict[int, int] = {}
        joints = {hierarchy.index_of[handle] for handle in self.body.handles}
        for index in sorted(joints):
            above = (up for up in hierarchy.lineage(hierarchy.parents[index]) if up in joints)
            self.bones.update((places[index], places[up]) for up in list(above)[:1])
        #: The joints that tell where the character is. A top one is often left on the floor.
        self.telling = [*self.bones] or [*places.values()]

    def middle(self, index: int) -> Sequence[float]:
        """The mean of those joints on a frame, as the scene plays them. No slider moves it."""
        matrices, first = self.take.matrices, 16 * len(self.take.handles) * index + 12
        sums = (sum(matrices[first + 16 * j + axis] for j in self.telling) for axis in range(3))
        return [each / len(self.telling) if math.isfinite(each) else 0.0 for each in sums]


class Poses:
    """A figure in the shot's last solution. It keeps a copy, so the shot may be solved again."""

    def __init__(self, figure: Figure, shot: Shot) -> None:
        self.figure = figure
        self._solved = _copy(shot._poses(shot._solved, figure.take.frames))
        self._width = len(self._solved) // len(figure.take.frames)

    def at(self, index: int) -> array[float]:
        """A world matrix for each joint, on a frame that is counted from the first keyed one."""
        figure, width = self.figure, 16 * len(self.figure.take.handles)
        pose = _copy(figure.take.matrices[index * width : (index + 1) * width])
        for place, slot in figure.slots.items():
            first = index * self._width + 16 * slot
            solved, own = self._solved[first : first + 16], slice(16 * place, 16 * place + 16)
            if place in figure.followers:
                _carry(pose, figure.followers[place], pose[own], solved)
            pose[own] = solved
        # The library takes only finite matrices, and one bad finger must not hide the rest.
        if not math.isfinite(sum(pose)):
            sound = [i for i in range(0, width, 16) if math.isfinite(sum(pose[i : i + 16]))]
            for first in set(range(0, width, 16)).difference(sound):
                before = max((i for i in sound if i < first), default=sound[0])
                pose[first : first + 16] = pose[before : before + 16]
        return pose

    def points(self, index: int) -> list[Sequence[float]]:
        """The joints and some vertices on a frame, which tell how far the character reaches."""
        pose = self.at(index)
        skin = [placed(p, pose[16 * at : 16 * at + 16]) for at, p in self.figure.body.probes]
        return [*(pose[16 * at + 12 : 16 * at + 15] for at in self.figure.telling), *skin]


class Figures:
    """Gives each shot its figure, and reads no more of the scene for that than has changed."""

    def __init__(self) -> None:
        self._body: Body | None = None
        self._take: Take | None = None
        self._last: tuple[Shot, Figure | None] | None = None
        self._is_refused = False
        #: Why the last figure has no skin, or why there was none.
        self.fault: Exception | None = None

    def forget(self) -> None:
        """The meshes may have changed too."""
        self._body = self._take = self._last = None
        self._is_refused = False

    def forget_motion(self) -> None:
        """The scene's animation may have changed."""
        self._take = None

    def of(self, shot: Shot) -> Figure | None:
        """None if the host fails, or if the user cancels, which holds until `forget`."""
        if self._last is None or self._last[0] is not shot:
            self._last = (shot, None if self._is_refused else self._attempt(shot))
        return self._last[1]

    def _attempt(self, shot: Shot) -> Figure | None:
        try:
            if not (self._take and self._take.serves(shot)):
                if not (self._body and self._body.serves(shot._request)):
                    self._body = Body(shot._request)
                self._take = Take(self._body, shot)
            self.fault = self._take.body.fault
            return Figure(self._take, shot)
        except Exception as error:  # The chains are worth seeing by themselves.
            self._take, self._is_refused = None, isinstance(error, Cancelled)
            self.fault = None if self._is_refused else error
            return None


class _Leaders:
    """Finds the joints of chains that move a node, by parenting or through a rig.

    No host says what a constraint does. So a joint that controls drive is drawn as if the nearest
    of them carried it.
    """

    def __init__(self, host: Host, hierarchy: Hierarchy, joints: set[int]) -> None:
        self._host, self._hierarchy, self._joints = host, hierarchy, joints
        self._sources: dict[int, list[int]] = {}

    def of(self, index: int) -> list[int]:
        """Those that no other joint of a chain stands before."""
        found, seen, pending = [], {index}, [index]
        while pending:
            node = pending.pop()
            if node in self._joints:
                found.append(node)
            else:
                pending += [each for each in self._moved_by(node) if each not in seen]
                seen.update(pending)
        return found

    def _moved_by(self, node: int) -> list[int]:
        if node not in self._sources:
            parent = self._hierarchy.parents[node]
            drivers = drivers_of(self._host, self._hierarchy, node)
            self._sources[node] = list({*drivers, *([] if parent is None else [parent])})
        return self._sources[node]


def _parts(request: Request) -> list[int]:
    """The chains' roots, and if those are controls, the joints that they drive."""
    nodes, roots = request.hierarchy.nodes, [chain[0].node for chain in request.chains]
    if all(nodes[root].is_joint for root in roots):
        return roots
    controls = {joint.node for chain in request.chains for joint in chain}
    leaders = _Leaders(request.host, request.hierarchy, controls)
    return roots + [i for i, node in enumerate(nodes) if node.is_joint and leaders.of(i)]


def _flat(skin: Skin, places: Mapping[int, int]) -> Skin:
    return dataclasses.replace(skin, joints=[places[joint] for joint in skin.joints])._flat()


def _skinned(names: Sequence[str], skins: Sequence[Skin]) -> HostWorld:
    skeleton = Skeleton()
    for name in names:
        skeleton.add_joint(name, None)
    world = HostWorld(skeleton)
    for skin in skins:
        world.add_skin(skin)
    return world


def _probes(skins: Sequence[Skin]) -> list[tuple[int, Sequence[float]]]:
    """The skins are flat, and the library has checked their indices."""
    total, probes = sum(len(skin.weights) for skin in skins), []
    for skin in skins:
        count, least = len(skin.weights), _PROBE_WEIGHT * max(skin.weights, default=0.0)
        # Stepping by the golden ratio falls in with no pattern of weights or of vertices.
        for turn in range(_PROBES * count // max(total, 1)):
            at = int(count * (0.618034 * turn % 1))
            listed, joint = skin.weight_vertices, skin.weight_joints[at]
            first = 3 * (listed[at] if listed else at * (len(skin.vertices) // 3) // count)
            if skin.weights[at] > least:
                bind = skin.inverse_binds[16 * joint : 16 * joint + 16]
                probes.append((skin.joints[joint], placed(skin.vertices[first : first + 3], bind)))
    return probes


def _chain_handles(request: Request) -> list[Hashable]:
    return [request.hierarchy.nodes[each.node].handle for chain in request.chains for each in chain]


def _carry(
    pose: array[float], places: Sequence[int], start: Sequence[float], end: Sequence[float]
) -> None:
    """Moves some matrices of a pose as one that goes from `start` to `end` would carry them."""
    before, after = Placement.of(start), Placement.of(end)
    if before and after:
        for own in (slice(16 * place, 16 * place + 16) for place in places):
            pose[own] = array("d", Motion(before, after).move(pose[own]))


def _copy(doubles: Any) -> array[float]:
    return array("d", doubles.tobytes())
