"""What comes before and after a bake's keys are written: refusals, erasing, and the records."""

from __future__ import annotations

from typing import Mapping, Sequence

from ..errors import UnkeyableError
from . import _drivers, _records, _traces
from ._consent import Edits
from ._drivers import listing
from ._measuring import Measured
from ._records import Record
from ._request import Request
from ._spans import merged
from ._traces import Trace
from .keys import Keys
from .protocol import Baked, Host, Span, Target


def refuse_unkeyable(request: Request) -> None:
    """Raises if any joint cannot take its keys."""
    targets = list(request.targets().values())
    asked = [*targets, *_locked_mechanism(request, targets)]
    reasons = {each.node: request.host.why_unkeyable(each) for each in asked}
    if request.has_locks and not (targets or any(reasons.values())):
        roots = request.nodes([chain[0].node for chain in request.chains])
        reasons = dict.fromkeys(roots, "every joint of its chain is locked")
    refused = [node for node, reason in reasons.items() if reason]
    if refused:
        found = listing([f'"{node.name}": {reasons[node]}' for node in refused], "; ")
        message = f"cannot key {found}{_drivers.advice(request, refused)}"
        raise UnkeyableError(message, [node.name for node in refused])


def erase_for(request: Request, records: Sequence[Record], keys: Keys) -> list[Baked]:
    """Saves the source, and takes out those earlier bakes. Returns what each track will hold."""
    host, earlier = request.host, {record.baked.node: record for record in records}
    planned = []
    for track in keys.tracks:
        record = earlier.get(track.node)
        source = host.save_source(track.node, record.baked if record else None)
        kept = record.baked.outside(request.replaced) if record else ()
        planned.append(Baked(track.node, merged([*kept, keys.span]), source))
    replaced = [record.baked for record in records if record.touches(request.replaced)]
    if replaced:
        host.erase(replaced, request.replaced)
    return planned


def record_keys(
    request: Request,
    records: Sequence[Record],
    keys: Keys,
    planned: Sequence[Baked],
    edits: Edits,
    kept: Mapping[int, Measured],
) -> None:
    """Records the keys as they are. `keys` are the bake without the `kept` edits."""
    host, fps, spaces = request.host, request.scene.fps, _traces.spaces(request)
    earlier = {record.baked.node: record for record in records}
    for track, baked in zip(keys.tracks, planned):
        record, measured = earlier.pop(track.node, None), kept.get(track.place)
        trace = Trace.of(keys, track, spaces[track.place])
        marks, translates = edits.outside.get(track.node.handle, {}), track.translates
        if record and record.baked.outside(request.replaced):
            trace = trace.over((measured or record).trace.outside(request.replaced))
            translates = translates or record.translates
        if measured:
            marks = {**marks, **dict.fromkeys(measured.edits, _records.CARRIED)}
        _records.write(host, baked, translates=translates, fps=fps, edits=marks, trace=trace)
    for record in earlier.values():  # Joints that the last bake keyed, and this one does not.
        record_remainder(host, record, request.replaced, fps, edits)


def record_remainder(host: Host, record: Record, erased: Span, fps: float, edits: Edits) -> None:
    """Records what is left of a bake."""
    baked = Baked(record.baked.node, record.baked.outside(erased), record.baked.source)
    marks, trace = edits.outside[baked.node.handle], record.trace.outside(erased)
    _records.write(host, baked, translates=record.translates, fps=fps, edits=marks, trace=trace)


def _locked_mechanism(request: Request, targets: Sequence[Target]) -> list[Target]:
    """Riggers lock the bones that a constraint owns. No chain can carry those as locked ones."""
    if not request.has_locks:
        return []
    host, keyed = request.host, {each.node for each in targets}
    joints = request.nodes([joint.node for chain in request.chains for joint in chain])
    locked = (node for node in joints if node not in keyed and all(host.locks(node).rotation))
    return [
        Target(node, rotates=True, translates=False) for node in locked if host.constraints(node)
    ]
