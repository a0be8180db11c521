"""World matrices over many frames, in as few reads as the scene allows.

A node that nothing moves follows from the nearest ancestor that does move, its *anchor*. Anchors
are read in a time context, which leaves the time slider alone. Both short cuts fail on some rigs,
IK above all, so both are first tried against the time slider on two frames.
"""

from __future__ import annotations

import contextlib
import math
from array import array
from typing import Callable, ContextManager, Iterator, Mapping, Sequence

from maya import cmds
from maya.api import OpenMaya

from ..channels import IDENTITY, carry
from ..host import Tick
from . import _graph, _undo
from ._rig import Rig, matrices_at, matrices_now, to_working_unit

#: Where in a range the short cuts are tried: not at the ends or the middle, where cycles repeat.
_PROBES = (0.37, 0.81)
#: With no more frames than this, trying the short cuts costs more than they save.
_FEW_FRAMES = 8

_Reader = Callable[[Sequence[OpenMaya.MPlug], float], "array[float]"]


def sample(
    rig: Rig, nodes: Sequence[str], frames: Sequence[float], tick: Tick, *, step_time: bool
) -> tuple[array[float], bool]:
    """The nodes' poses, centred on their pivots, and whether the scene needs time to be stepped."""
    plan = _Plan(rig, nodes, derive=False)
    if len(frames) <= _FEW_FRAMES:
        with _stepping() as step:
            return plan.poses(plan.read(step, frames, tick), len(frames)), step_time

    now = cmds.currentTime(query=True)
    probes = [frames[int(share * len(frames))] for share in _PROBES]
    probes.sort(key=lambda frame: -abs(frame - now))  # On the current frame nothing is stale.
    short = _Plan(rig, nodes, derive=True)
    both = _Plan(rig, list(dict.fromkeys([*nodes, *short.anchors])), derive=False)
    with _stepping() as step:
        every = both.read(step, probes[:1])
        if _agree(*(each.poses(both.pick(every, each.anchors), 1) for each in (short, plan))):
            plan = short
        stepped = both.pick(every, plan.anchors) + plan.read(step, probes[1:])
    tried = {} if step_time else {frame: plan.read(matrices_at, [frame]) for frame in probes}
    step_time = step_time or not _agree([v for run in tried.values() for v in run], stepped)
    with _reader(step_time) as reader:
        runs = plan.read(reader, frames, tick, known={} if step_time else tried)
    return plan.poses(runs, len(frames)), step_time


def read_back(
    rig: Rig, nodes: Sequence[str], frames: Sequence[float], tick: Tick, *, step_time: bool
) -> array[float]:
    """Like `sample`, with every node really read, in the way that `sample` found to work."""
    plan = _Plan(rig, nodes, derive=False)
    with _reader(step_time) as reader:
        return plan.poses(plan.read(reader, frames, tick), len(frames))


class _Plan:
    """Which nodes are read, and how the wanted ones follow from them."""

    def __init__(self, rig: Rig, nodes: Sequence[str], *, derive: bool) -> None:
        self._rig = rig
        self._mounts: dict[str, tuple[str, Sequence[float]]] = {"": ("", IDENTITY)}
        mounts = [self._mount(node) if derive else (node, IDENTITY) for node in nodes]
        self.anchors = list(dict.fromkeys(anchor for anchor, _ in mounts if anchor))
        self._places = {anchor: place for place, anchor in enumerate(self.anchors)}
        self._sources = [self._places.get(anchor) for anchor, _ in mounts]
        pivots = [(*IDENTITY[:12], *rig.pivot(node), 1.0) for node in nodes]
        self._locals = [_times(local, pivot) for (_, local), pivot in zip(mounts, pivots)]

    def read(
        self,
        reader: _Reader,
        frames: Sequence[float],
        tick: Tick = lambda done: None,
        known: Mapping[float, array[float]] | None = None,
    ) -> array[float]:
        """The anchors' matrices, frame after frame. Frames that are `known` are not read again."""
        plugs = [_graph.select_list(f"{node}.worldMatrix[0]").getPlug(0) for node in self.anchors]
        runs = array("d")
        for done, frame in enumerate(frames, 1):
            runs.extend((known or {}).get(frame) or reader(plugs, frame))
            tick(done / len(frames))
        return runs

    def poses(self, runs: array[float], frames: int) -> array[float]:
        return carry(to_working_unit(runs), frames, self._sources, self._locals)

    def pick(self, run: array[float], anchors: Sequence[str]) -> array[float]:
        """The part of one frame from `read` that belongs to some of the anchors."""
        starts = [16 * self._places[anchor] for anchor in anchors]
        return array("d", [value for start in starts for value in run[start : start + 16]])

    def _mount(self, node: str) -> tuple[str, Sequence[float]]:
        """A node's anchor, which is "" for the world, and its matrix in the anchor's space."""
        still = []
        while node not in self._mounts and self._rig.is_still(node):
            still.append(node)
            node = node.rpartition("|")[0]
        anchor, local = self._mounts.setdefault(node, (node, IDENTITY))
        for node in reversed(still):
            offset, matrix, inherits = self._rig.local_factors(node)
            if not inherits:
                anchor, local = "", IDENTITY
            local = _times(_times(local, offset), matrix)
            self._mounts[node] = anchor, local
        return anchor, local


def _times(parent: Sequence[float], local: Sequence[float]) -> Sequence[float]:
    return parent if tuple(local) == IDENTITY else carry(parent, 1, [0], local)


def _agree(first: Sequence[float], second: Sequence[float]) -> bool:
    return all(math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-6) for a, b in zip(first, second))


def _reader(step_time: bool) -> ContextManager[_Reader]:
    return _stepping() if step_time else contextlib.nullcontext(matrices_at)


@contextlib.contextmanager
def _stepping() -> Iterator[_Reader]:
    """Reads by moving the time slider, unseen, and then puts everything back."""
    start = now = cmds.currentTime(query=True)

    def read(plugs: Sequence[OpenMaya.MPlug], frame: float) -> array[float]:
        nonlocal now
        if frame != now:
            now = frame
            cmds.currentTime(frame)
        return matrices_now(plugs)

    with moving_time(), contextlib.ExitStack() as restore:
        cmds.refresh(suspend=True)
        restore.callback(cmds.refresh, suspend=False)
        restore.callback(read, [], start)
        yield read


@contextlib.contextmanager
def moving_time() -> Iterator[None]:
    """Moving the time slider in this makes no key and no undo step."""
    with _undo.unrecorded(), contextlib.ExitStack() as restore:
        if cmds.autoKeyframe(query=True, state=True):
            cmds.autoKeyframe(state=False)
            restore.callback(cmds.autoKeyframe, state=True)
        yield
