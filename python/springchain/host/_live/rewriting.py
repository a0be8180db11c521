"""Writing a solution over the last one, for only the chains that it changes."""

from __future__ import annotations

import contextlib
import dataclasses
from typing import AbstractSet, Callable, Sequence

from ...errors import VerificationError
from ...report import Report
from .. import _sparse, _traces
from .._consent import Edits, confirm
from .._keying import Keying
from .._records import Record
from .._request import Request
from .._traces import Trace
from .._writing import erase_for, record_keys, refuse_unkeyable
from ..keys import Keys
from ..protocol import Node, Tick
from ..shot import Shot, Solution


def rewrite(shot: Shot, solution: Solution, save: Callable[[], None] | None, tick: Tick) -> Report:
    """The ordinary bake's writing, read back and recorded alike. Edited keys are never replaced.

    Makes one undo step, with `save` in it, or none if nothing changes.
    """
    request = shot._request
    every, changed = set(range(len(request.chains))), _changed_chains(request, solution.keys)
    if not changed:
        if save:
            with request.host.transaction("springchain Save Setup"):
                save()
        return solution.report
    if changed != every:
        # Keys that need correcting may move other chains too, so those are written together.
        with contextlib.suppress(VerificationError):
            return _write(shot, solution, changed, save, tick)
    return _write(shot, solution, every, save, tick)


def _write(
    shot: Shot,
    solution: Solution,
    chains: AbstractSet[int],
    save: Callable[[], None] | None,
    tick: Tick,
) -> Report:
    request = shot._request
    host, joints = request.host, _joints(request, chains)
    others = set(range(len(request.chains))) - chains
    refuse_unkeyable(request)
    earlier, covered = _records(request, chains), [c for c in request.covered if c.node in joints]
    edits = Edits(host, earlier, request.replaced, covered)
    confirm(host, edits.inside, "Replace", lambda names: False)

    # All chains are read back, but for those that play their edits.
    unedited = {c for c in others if not Edits(host, _records(request, {c}), shot.span).inside}
    written = _of_chains(solution.keys, chains)
    solution = dataclasses.replace(solution, keys=_of_chains(solution.keys, chains | unedited))
    with host.transaction("springchain Live Bake"):
        planned = erase_for(request, earlier, written)
        if planned:
            keying = Keying(request, shot, planned, tick)
            solution = keying.key(solution, only=written if others else None)
        record_keys(request, earlier, written if others else solution.keys, planned, edits, {})
        _sparse.warn(solution.report)
        if save:
            save()
    return solution.report


def _changed_chains(request: Request, keys: Keys) -> set[int]:
    """Those whose records hold anything but these very keys."""
    spaces = _traces.spaces(request)

    def is_baked_so(chain: int) -> bool:
        records = {record.baked.node: record for record in _records(request, {chain})}
        tracks = _of_chains(keys, {chain}).tracks
        touched = {node for node, record in records.items() if record.touches(request.replaced)}
        return touched == {track.node for track in tracks} and all(
            record.baked.outside(request.replaced) == record.baked.outside(keys.span)
            and Trace.of(keys, track, spaces[track.place]).runs[0] in record.trace.runs
            for track in tracks
            for record in [records[track.node]]
        )

    return {chain for chain in range(len(request.chains)) if not is_baked_so(chain)}


def _of_chains(keys: Keys, chains: AbstractSet[int]) -> Keys:
    return dataclasses.replace(keys, tracks=[each for each in keys.tracks if each.chain in chains])


def _joints(request: Request, chains: AbstractSet[int]) -> set[Node]:
    return set(request.nodes([joint.node for chain in chains for joint in request.chains[chain]]))


def _records(request: Request, chains: AbstractSet[int]) -> Sequence[Record]:
    joints = _joints(request, chains)
    return [record for record in request.earlier if record.baked.node in joints]
