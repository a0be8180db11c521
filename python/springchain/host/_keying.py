"""Writing a solution's keys until the scene plays it. A plain rig is written and read back once."""

from __future__ import annotations

from typing import Any, Mapping, Sequence

from ..errors import HostError, VerificationError
from . import _drivers, _locks
from ._carrying import Carrying
from ._points import Matrix
from ._request import Request
from ._steering import Steering
from ._verify import Fault, checked, first_fault, symptom
from .keys import Keys
from .protocol import Baked, Node, Tick
from .shot import Shot, Solution, sample

#: The shares of the progress bar at which the keys are first written, and read back.
_WRITTEN, _READ = 0.7, 0.9


class Keying:
    """One bake's writes, in its transaction. `baked` are its nodes as they will be recorded."""

    def __init__(self, request: Request, shot: Shot, baked: Sequence[Baked], tick: Tick) -> None:
        self._request, self._host, self._shot = request, request.host, shot
        self._baked, self._tick, self._done = baked, tick, _READ

    def key(self, solution: Solution, only: Keys | None = None) -> Solution:
        """Returns the solution that the scene then plays, or raises.

        With `only`, the other tracks have their keys already, and nothing is corrected.
        """
        host, keys, tick = self._host, solution.keys, self._tick
        nodes, every = [track.node for track in keys.tracks], range(len(keys.frames))
        # A limit or a space switch may act on a few frames only.
        is_sparse = host.verify_every > 1 and not _drivers.is_constrained(self._request)
        rows = checked(keys, host.verify_every) if is_sparse else every

        host.write(only or keys, lambda done: tick(_WRITTEN * done))
        frames = [keys.frames[row] for row in rows]
        played = sample(
            host, nodes, frames, lambda done: tick(_WRITTEN + (_READ - _WRITTEN) * done)
        )
        fault = first_fault(solution, rows, played, host.tolerance)
        if not fault:
            return solution
        if only:
            raise VerificationError(self._explained(fault), [fault.node.name])
        try:
            solution, played = self._correct(solution, played if len(rows) == len(every) else None)
        except HostError as refusal:  # What hides the keys may refuse their corrections too.
            raise VerificationError(self._explained(fault), [fault.node.name]) from refusal
        self._require(solution, played)
        return solution

    def _correct(self, solution: Solution, played: Any | None) -> tuple[Solution, Any]:
        """Keys a rig that strays. `played` is None unless it was read on every frame."""
        keys = solution.keys
        if any(track.sparse for track in keys.tracks):
            # The rig plays them by rules of its own, so only a key on each frame can be corrected.
            self._shot._key_every_frame()
            solution = self._shot.solve(progress=self._wait)
            played = self._rewrite(solution.keys)
        elif played is None:
            played = self._read([track.node for track in keys.tracks])
        played = self._steer(solution, played)
        for _ in self._request.chains[1:]:  # Each may hang from the one before.
            if not self._follow_anchors(solution):
                break
            solution = self._shot.solve(progress=self._wait)
            played = self._steer(solution, self._rewrite(solution.keys))
        return solution, played

    def carry(self, solution: Solution, carrying: Carrying) -> Solution:
        """Keys the solution that `key` returned again, with the edits. Returns that, or raises."""
        anchors: dict[int, Sequence[Matrix]] = {}
        edited, played = self._key_edited(carrying.onto(solution, anchors), carrying)
        for _ in self._request.chains[1:]:
            strayed = self._strayed_anchors(edited)
            if not strayed:
                break
            anchors.update(strayed)
            edited, played = self._key_edited(carrying.onto(solution, anchors), carrying)
        if not self._yields_to_locks():
            self._require(edited, played)
        return edited

    def _key_edited(self, edited: Solution, carrying: Carrying) -> tuple[Solution, Any]:
        played = self._rewrite(edited.keys)
        if self._yields_to_locks() or not self._fault(edited, played):
            return edited, played
        if any(track.sparse for track in edited.keys.tracks):
            edited = carrying.on_every_frame(edited)
            played = self._rewrite(edited.keys)
        return edited, self._steer(edited, played)

    def _yields_to_locks(self) -> bool:
        """An edit that is carried to another pose may turn about a locked axis. That part goes."""
        return self._request.has_locks and not _drivers.is_constrained(self._request)

    def _fault(self, solution: Solution, played: Any) -> Fault | None:
        every = range(len(solution.keys.frames))
        return first_fault(solution, every, played, self._host.tolerance)

    def _require(self, solution: Solution, played: Any) -> None:
        fault = self._fault(solution, played)
        if fault:
            raise VerificationError(self._explained(fault), [fault.node.name])

    def _steer(self, solution: Solution, played: Any) -> Any:
        """Corrects the keys for as long as that helps. Returns what the last of them play."""
        untwisting = _locks.untwisting(self._host, solution.keys) if self._request.has_locks else {}
        steering = Steering(solution, self._shot._pose, self._host.tolerance, untwisting)
        while steering.step(played):
            self._done = max(self._done, _READ + (1 - _READ) * steering.done)
            played = self._rewrite(self._shot._keys_toward(solution.keys, steering.model))
        return played

    def _follow_anchors(self, solution: Solution) -> bool:
        """Tells the shot of each root's parent that another chain has moved. Returns if any has."""
        keys, strayed = solution.keys, self._strayed_anchors(solution)
        for anchor, found in strayed.items():
            solved = [keys.solved_matrix(anchor, row) for row in range(len(found))]
            self._shot._move_anchor(anchor, solved, found)
        return bool(strayed)

    def _strayed_anchors(self, solution: Solution) -> Mapping[int, Sequence[Matrix]]:
        """By place, the matrices of each root's parent that is not where it was solved."""
        keys, anchors, strayed = solution.keys, self._shot._anchors(), {}
        played = self._read([keys.nodes[anchor] for anchor in anchors]) if anchors else ()
        for column, (anchor, chain) in enumerate(anchors.items()):
            starts = range(16 * column, len(played), 16 * len(anchors))
            found = [played[start : start + 16] for start in starts]
            solved = [keys.solved_matrix(anchor, row) for row in range(len(found))]
            turn = self._host.tolerance
            reach = turn * solution.report.chains[chain].length
            if any(symptom(*pair, turn, reach) for pair in zip(solved, found)):
                strayed[anchor] = found
        return strayed

    def _rewrite(self, keys: Keys) -> Any:
        """Writes all tracks afresh, so that the scene ends as one write would leave it."""
        self._host.erase(self._baked, keys.span)
        self._host.write(keys, self._wait)
        return self._read([track.node for track in keys.tracks])

    def _read(self, nodes: Sequence[Node]) -> Any:
        return sample(self._host, nodes, self._shot.span.frames(), self._wait)

    def _wait(self, done: float) -> None:
        """How many writes are left is not known, so each holds the bar still, and hears Esc."""
        self._tick(self._done)

    def _explained(self, fault: Fault) -> str:
        name, found = fault.node.name, f"on frame {fault.frame:g} {fault.symptom}"
        constraints = " or ".join(self._host.constraints(fault.node))
        if constraints:
            text = f'"{name}": {constraints} overrides its keys: {found}. The bake was undone'
        else:
            text = f'"{name}" did not take its keys: {found}. '
            text += "Something else controls it, so the bake was undone"
        return text + _drivers.advice(self._request, [fault.node])
