"""A setup looked up in a scene: all that is known about a bake before anything is sampled."""

from __future__ import annotations

import contextlib
import itertools
from typing import Any, Hashable, Mapping, Sequence

from ..errors import PoseError
from ..setup import Setup
from ..table import _node_keys
from . import _cycle, _keyable, _locks, _records, _rest
from ._character import Character, needs_skins
from ._hierarchy import Hierarchy, Names, listed
from ._records import Record
from ._world import NamedNode
from .protocol import Host, Node, Target


class Lookup:
    """The joints and frames that a setup keys. Nothing else in it need make sense."""

    def __init__(self, host: Host, setup: Setup | Mapping[str, Any]) -> None:
        self.host = host
        self.setup = Setup(setup).to_dict()
        self.hierarchy = Hierarchy(host.nodes())
        #: The frames that stand in for the playback range, if any.
        self.own_frames = _cycle.own_frames(host, self.setup, self.hierarchy)
        self.scene = _cycle.scene_over(host, self.own_frames)
        self.world = self.hierarchy.world
        self._named = self.world.request(self.setup, self.scene)
        #: The joints of each chain, root first, in the order of `Report.chains`.
        self.chains: list[list[NamedNode]] = []
        for named in (named for named in self._named if named.chain is not None):
            if named.chain == len(self.chains):
                self.chains.append([])
            self.chains[-1].append(named)

        #: The nodes of the colliders, winds and explosions.
        self.objects = [named.node for named in self._named if named.chain is None]
        #: The earlier bakes of the chains' own joints, parents first.
        self.earlier: Sequence[Record] = _records.read(host, self.joints(), self.scene.fps)
        for span in {span for record in self.earlier for span in record.baked.spans}:
            self.world.add_baked(span)
        self.frames = self.world.frames()
        #: The frames where the earlier bakes go.
        self.replaced = self.frames.keyed

    def tied(self) -> list[int]:
        """The first joint of each link, which may hold its strength."""
        names, links = Names(self.hierarchy, self.setup), self.setup.get("links", ())
        return [node for link in links for node in _keyable.carriers(names, "link", link)]

    def nodes(self, indices: Sequence[int]) -> list[Node]:
        """The host's node for each of the library's."""
        return [self.hierarchy.nodes[index] for index in indices]

    def joints(self) -> list[Node]:
        """Those of all chains, parents first."""
        return self.nodes(sorted(joint.node for chain in self.chains for joint in chain))


class Request(Lookup):
    """Hands the library what the scene adds. Changes nothing."""

    def __init__(self, host: Host, setup: Setup | Mapping[str, Any]) -> None:
        super().__init__(host, setup)
        nodes, solved = self.hierarchy.nodes, self.frames.solved
        roots = [chain[0].node for chain in self.chains]

        self.covered = list(host.covered(self.joints()))
        #: The handles of joints that get translation keys to carry their edits, even at flex 0.
        self.shifted: set[Hashable] = set()

        body = Character(host, self.hierarchy, roots if needs_skins(self.setup) else ())
        #: It is empty unless a chain clears its skin.
        self.character = body
        if body.skins:
            body.hand_over()
        elif _rest.is_needed(self.setup):
            self._give_rest_pose()
        for joint in itertools.chain.from_iterable(filter(self._takes_tips, self.chains)):
            tip = host.tip(nodes[joint.node])
            if tip is not None and any(tip):
                self.world.set_tip(joint.node, tip)
        for node in dict.fromkeys(self.objects):
            self.world.set_object(node, host.describe_object(nodes[node]) or {})
        for node in dict.fromkeys([*roots, *self.objects, *self.tied()]):
            for curve, values in _keyable.sampled(host, nodes[node], solved.frames()):
                self.world.set_curve(node, curve, solved.first, values)

        self.has_locks = _locks.give(self)

        #: The host's node for each matrix of a pose. Asking for them compiles the setup.
        self.pose_nodes = self.nodes([node.node for node in self.world.nodes])

    def renew(self, setup: Mapping[str, Any]) -> None:
        """Readies another bake of the same nodes and frames, with these values."""
        self.setup = dict(setup)
        self.earlier = _records.read(self.host, self.joints(), self.scene.fps)
        self.covered = list(self.host.covered(self.joints()))

    def _give_rest_pose(self) -> None:
        """Of the chains' joints, the colliders' nodes, and all that is above them."""
        hierarchy, names = self.hierarchy, Names(self.hierarchy, self.setup)
        keys = _node_keys()["colliders"]
        values = [collider.get(key) for collider in self.setup["colliders"] for key in keys]
        used = [node for value in values for text in listed(value) for node in names.find(text)]
        used += [joint.node for chain in self.chains for joint in chain]
        wanted = sorted({above for node in used for above in hierarchy.lineage(node)})
        nodes = self.nodes(wanted)
        anchors = {hierarchy.nodes[chain[0].node].parent for chain in self.chains}
        rest = _rest.merged(self.host.rest_poses(nodes), anchors)
        for index, node in zip(wanted, nodes):
            if node.handle in rest:
                with contextlib.suppress(PoseError):  # It is too large, and a node can do without.
                    self.world.set_rest(index, rest[node.handle])

    def _takes_tips(self, chain: Sequence[NamedNode]) -> bool:
        """Asking a host for a tip may evaluate its scene, so other chains are spared that."""
        return len(chain) == 1 or self.setup["chains"][chain[0].entry].get("tip") == "own"

    def targets(self) -> dict[int, Target]:
        """What gets keys, by its place in the pose."""
        # A bake that stretched its bones, and stays, calls for translation keys even at flex 0:
        # to join it, and because a curve carries its keys' values on beyond them.
        stretched = self.shifted | {
            record.baked.node.handle
            for record in self.earlier
            if record.translates and record.baked.outside(self.replaced)
        }
        targets = {}
        for place, (node, pose_node) in enumerate(zip(self.pose_nodes, self.world.nodes)):
            translates = pose_node.translates or node.handle in stretched
            if pose_node.rotates or translates:
                targets[place] = Target(node, pose_node.rotates, translates)
        return targets
