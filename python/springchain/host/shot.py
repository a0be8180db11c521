"""A scene that is sampled once and solved many times. The preview and Bake share it."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
from array import array
from dataclasses import dataclass
from typing import Any, ContextManager, Mapping, Sequence

from .. import _buffers, channels
from .._progress import Progress
from ..errors import HostError, StaleShotError
from ..outline import Outline
from ..report import Report
from ..setup import Setup
from ..table import _node_keys
from ..world import PoseNode
from . import _current_clip, _drivers, _rest, _sparse
from ._character import needs_skins
from ._points import Matrix
from ._records import Record
from ._request import Request
from ._rigid import Motion, Placement
from .keys import Keys, Track
from .protocol import Host, Node, Target, Tick

__all__ = ["Shot", "Solution"]

_TIMING_KEYS = ("range", "loop", "lead_in", "fade", "namespace")


@dataclass(frozen=True)
class Solution:
    """What Bake would write. Its buffers are reused by the shot's next `solve`."""

    keys: Keys
    report: Report


class Shot:
    """The sampled input of one setup, from `springchain.host.prepare`.

    Solving never calls the host, so any one thread at a time may do it.
    """

    def __init__(self, request: Request, tick: Tick, clip: str | None = None) -> None:
        self._request, self._clip = request, clip
        self.scene = request.scene
        #: The frames that get keys.
        self.span = request.frames.keyed
        #: Each chain's first joint, in the order of `Report.chains`.
        self.roots = request.nodes([chain[0].node for chain in request.chains])
        self._structure = _structure(request.setup)
        self._layout = _layout(request)
        #: The setup that the world holds.
        self._loaded: Mapping[str, Any] = request.setup
        self._nodes = request.pose_nodes
        self._width = 16 * len(self._nodes)
        #: What the last solution does to each node.
        self._pose: Sequence[PoseNode] = ()
        self._connected = _drivers.connected(request)

        with self._source(request.earlier), self._uncovered():
            self._input = self._sample(request.frames.solved.frames(), tick)
        self._solved = memoryview(_buffers.zeros(len(self._input)))
        self._neighbours = self._shown(request.frames.joined)
        keyed = [node.chain is not None for node in request.world.nodes]
        self._channels = request.host.channels(self._nodes, keyed, self.span.frames())
        #: By place: the nodes that the host was asked about sparse keys for.
        self._sparse_targets = request.targets() if _sparse.is_wanted(request.setup) else {}
        if self._sparse_targets:
            self._channels = self._sparse_channels(self._sparse_targets)
        self._as_sampled = self._input, self._channels

    def solve(
        self, setup: Setup | Mapping[str, Any] | None = None, progress: Progress | None = None
    ) -> Solution:
        """Solves the shot's own setup, or one that differs from it only in its values.

        One that needs other nodes or frames raises `StaleShotError`: prepare it instead. So does
        one that asks for sparse keys, if the shot's own does not.
        """
        request, frames = self._request, self.span.frames()
        self._load(request.setup if setup is None else _current_clip.settings(setup, self._clip))
        pose, targets = self._carried(request.world.nodes), request.targets()
        is_sparse = _sparse.is_wanted(self._loaded)
        if is_sparse and targets != self._sparse_targets:
            raise StaleShotError()
        for place, target in targets.items():
            pose[place] = dataclasses.replace(pose[place], translates=target.translates)

        self._pose, buffers = pose, (self._input, self._solved)
        curves, report = request.world.bake_keys(pose, self._channels, *buffers, progress)
        tracks = []
        for place, target in targets.items():
            node, keyed = pose[place], (target.rotates, target.translates)
            chain = node.chain or 0
            placed = (place, node.parent, node.aim, chain, request.chains[chain][0].entry)
            sparse = request.world.sparse_keys(place, self.scene.fps) if is_sparse else None
            tracks.append(Track(target.node, *keyed, *placed, sparse))
        source, solved = (self._poses(buffer, frames) for buffer in buffers)
        keys = Keys(frames, self._nodes, tracks, source, solved, curves)
        return Solution(keys, _sparse.with_limits(report, self._loaded, tracks))

    def outline(self, frame: float, *, solved: bool = True) -> Outline:
        """What to draw at a keyed frame of the last solution, or of its input."""
        world, source = self._request.world, self._poses(self._input, [frame])
        if not solved:
            return world.outline(frame, source)
        return world.outline(frame, self._poses(self._solved, [frame]), input=source)

    def _solve_poses(self, setup: Mapping[str, Any], progress: Progress | None) -> Report:
        """A quicker `solve`, with no keys and no clearing of skin."""
        self._load(setup, _without_clearing(setup))
        return self._request.world.bake(self._input, self._solved, progress).report

    def _carried(self, nodes: Sequence[PoseNode]) -> list[PoseNode]:
        """The pose with its connections taken for parenting, so that keys and locks suit the rig.

        A pose has its parents first, and a node that moves by its own keys keeps its own parent.
        """
        pose, places = list(nodes), {node.node: place for place, node in enumerate(nodes)}
        for driven, leader in ((places[a], places[b]) for a, b in self._connected.items()):
            own = nodes[driven]
            if leader < driven and not own.translates:
                pose[driven] = dataclasses.replace(own, parent=leader)
        return pose

    def _forget_corrections(self) -> None:
        """Takes back `_key_every_frame` and `_move_anchor`, for the next bake of the same shot."""
        self._input, self._channels = self._as_sampled

    def _key_every_frame(self) -> None:
        """Makes later solutions do without sparse keys."""
        self._channels = [dataclasses.replace(own, takes=None) for own in self._channels]

    def _keys_toward(self, keys: Keys, model: array[float]) -> Keys:
        """The keys with which a plain hierarchy would play other poses. `model` is fitted too."""
        curves = channels.convert(self._pose, self._channels, keys.input, model)
        return dataclasses.replace(keys, solved=memoryview(model), curves=curves)

    def _anchors(self) -> dict[int, int]:
        """By place, each root's parent that is no joint itself, with a chain that hangs from it."""
        pose, roots = self._pose, {chain[0].node for chain in self._request.chains}
        hanging = {node.parent: node.chain or 0 for node in pose if node.node in roots}
        return {
            at: chain for at, chain in hanging.items() if at is not None and pose[at].chain is None
        }

    def _move_anchor(self, anchor: int, solved: Sequence[Matrix], found: Sequence[Matrix]) -> None:
        """Moves the input of an anchor and its chains, so that it is solved where it was found.

        Frames beside the keyed ones move as the nearest of those does.
        """
        pose, carried = self._pose, {anchor}
        for place, node in enumerate(pose):
            if node.parent in carried:
                carried.add(place)
        chains = {pose[place].chain for place in carried} - {None}
        for place, node in enumerate(pose):  # Controls under groups of their own.
            if node.chain in chains:
                carried.update(at for at in (place, node.parent) if at is not None)

        self._input = poses = memoryview(array("d", self._input))
        for frame in self._request.frames.solved.frames():
            row = round(min(max(frame, self.span.first), self.span.last) - self.span.first)
            matrices = self._poses(poses, [frame])
            own = matrices[16 * anchor : 16 * anchor + 16]
            now, start, end = map(Placement.of, (own, solved[row], found[row]))
            if now and start and end:
                motion = Motion(now, now.after(*start.way_to(end)))
                for at in (16 * place for place in carried):
                    matrices[at : at + 16] = array("d", motion.move(matrices[at : at + 16]))

    def _load(self, setup: Mapping[str, Any], stand_in: Mapping[str, Any] | None = None) -> None:
        world = self._request.world
        if _structure(setup) != self._structure:
            raise StaleShotError()
        setup = stand_in or setup
        if setup != self._loaded:
            world.update(setup)
            self._loaded = copy.deepcopy(setup)
        if _layout(self._request) != self._layout:
            raise StaleShotError()
        world.set_neighbours(self._neighbours)

    def _sparse_channels(self, targets: Mapping[int, Target]) -> list[channels.Channels]:
        every, host = list(self._channels), self._request.host
        own = [every[place] for place in targets]
        found = host.sparse_channels(list(targets.values()), own, self.span.frames())
        for place, described in zip(targets, found):
            every[place] = described
        return every

    def _source(self, records: Sequence[Record]) -> ContextManager[object]:
        baked = [record.baked for record in records]
        return self._request.host.source(baked) if baked else contextlib.nullcontext()

    def _uncovered(self) -> ContextManager[object]:
        nodes = list(dict.fromkeys(each.node for each in self._request.covered))
        return self._request.host.uncovered(nodes) if nodes else contextlib.nullcontext()

    def _sample(self, frames: Sequence[float], tick: Tick) -> Any:
        return sample(self._request.host, self._nodes, frames, tick)

    def _shown(self, frames: Sequence[float]) -> list[float]:
        """The poses beside the range: earlier bakes where they reach, and else the source.

        The source is asked for by name, because keying a range in place bends the curves beside it.
        """
        earlier, poses = self._request.earlier, []
        for frame in frames:
            unbaked = [record for record in earlier if not record.covers(frame)]
            if len(unbaked) == len(earlier) and not self._request.covered:
                poses += self._poses(self._input, [frame])
            else:
                with self._source(unbaked):
                    poses += self._sample([frame], lambda done: None)
        return poses

    def _poses(self, buffer: Any, frames: Sequence[float]) -> Any:
        """The part of a buffer that holds these consecutive frames."""
        start = round(frames[0] - self._request.frames.solved.first) * self._width
        return buffer[start : start + len(frames) * self._width]


def sample(host: Host, nodes: Sequence[Node], frames: Sequence[float], tick: Tick) -> Any:
    """`Host.sample` as a flat view of doubles, whose slices share its memory."""
    doubles = _buffers.readable(host.sample(nodes, frames, tick), "the host's sample")
    if len(doubles) != 16 * len(nodes) * len(frames):
        raise HostError(
            f"the host gave {len(doubles)} numbers for {len(nodes)} nodes on {len(frames)} frames"
        )
    return memoryview(doubles).cast("B").cast("d")


def _structure(setup: Mapping[str, Any]) -> object:
    """All of a setup that decides what is read from the host."""
    timing = [setup.get(key) for key in _TIMING_KEYS]
    own_tips = [chain.get("tip") == "own" for chain in setup.get("chains") or ()]
    return [*timing, *own_tips, _rest.is_needed(setup), needs_skins(setup)], [
        [[entry.get(key) for key in keys] for entry in setup.get(name) or ()]
        for name, keys in _node_keys().items()
    ]


def _without_clearing(setup: Mapping[str, Any]) -> Mapping[str, Any]:
    chains = [
        {**chain, "collision": "bone"} if chain.get("collision") == "skin" else chain
        for chain in setup.get("chains", ())
    ]
    return {**setup, "chains": chains}


def _layout(request: Request) -> object:
    return [(node.node, node.chain is None) for node in request.world.nodes]
