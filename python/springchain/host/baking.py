"""Bake and Unbake, the same in every host."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator, Mapping, Sequence

from .._progress import Progress, says_stop
from ..errors import Cancelled
from ..report import Report
from ..setup import Setup
from . import _current_clip, _cycle, _records, _sparse
from ._carrying import Carrying
from ._consent import Ask, Choice, Edits, confirm
from ._hierarchy import Hierarchy
from ._keying import Keying
from ._measuring import measure
from ._records import Record
from ._request import Lookup, Request
from ._spans import EVERY_FRAME
from ._writing import erase_for, record_keys, record_remainder, refuse_unkeyable
from .protocol import Host, Span, Tick
from .setups import _write_setup
from .shot import Shot

__all__ = ["bake", "prepare", "unbake"]


def prepare(
    host: Host, setup: Setup | Mapping[str, Any], *, progress: Progress | None = None
) -> Shot:
    """Samples what a bake of `setup` would, and changes nothing."""
    clip = _current_clip.name_for(host, setup)
    request = Request(host, _current_clip.settings(setup, clip))
    with _ticking(host, "Sampling chains", progress) as tick:
        return Shot(request, tick, clip)


def bake(
    host: Host,
    setup: Setup | Mapping[str, Any],
    *,
    name: str | None = None,
    replace_edits: bool | Ask = False,
    keep_edits: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Keys the setup's chains over its range, as one undo step. An exception changes nothing.

    The chains start from their source animation, so baking again replaces the last bake. With a
    `name`, the setup is also saved in the scene. If baked keys in the range were edited since,
    the user is asked, unless `replace_edits` is True or is a function that asks in its place.
    `keep_edits` carries them onto the new bake instead. `progress` stands in for the host's
    progress bar. The setup's `clips` go by `Host.current_clip`.
    """
    request = Request(host, _current_clip.to_bake(host, setup))
    _cycle.warn(host, request.setup, request.hierarchy)
    answer = Choice.KEEP if keep_edits else replace_edits
    saved = None if name is None else (name, Setup(setup).to_dict())
    with request.world:
        return _bake(request, saved=saved, replace_edits=answer, progress=progress)


def unbake(
    host: Host,
    setup: Setup | Mapping[str, Any] | None = None,
    *,
    replace_edits: bool | Ask = False,
    progress: Progress | None = None,
) -> list[str]:
    """Brings back the source animation of the setup's chains over its range, as one undo step.

    With no setup, every bake in the scene goes. Returns the names of the nodes that had one.
    """
    return _unbake(host, *_to_unbake(host, setup), replace_edits, progress)


def _to_unbake(
    host: Host, setup: Setup | Mapping[str, Any] | None
) -> tuple[Sequence[Record], Span]:
    if setup is None:
        return _records.read(host, Hierarchy(host.nodes()).nodes, host.scene().fps), EVERY_FRAME
    lookup = Lookup(host, _current_clip.shown(host, setup))
    return lookup.earlier, lookup.replaced


def _press_bake(
    host: Host,
    setup: Mapping[str, Any],
    chosen: Mapping[str, Any],
    *,
    replace_edits: bool | Choice | Ask = False,
    progress: Progress | None = None,
) -> Report:
    """A Bake button, for the `chosen` chains of a setup. Its window warns of a loop's range."""
    request = _pressed_request(host, setup, chosen)
    with request.world:
        return _bake(request, replace_edits=replace_edits, progress=progress)


def _pressed_request(host: Host, setup: Mapping[str, Any], chosen: Mapping[str, Any]) -> Request:
    request = Request(host, _current_clip.to_bake(host, chosen))
    _widen_for_a_cycle(request, _current_clip.shown(host, setup))
    return request


def _press_unbake(
    host: Host,
    setup: Mapping[str, Any],
    chosen: Mapping[str, Any],
    *,
    replace_edits: bool | Ask = False,
) -> list[str]:
    """An Unbake button, for the `chosen` chains of a setup."""
    lookup = Lookup(host, _current_clip.shown(host, chosen))
    _widen_for_a_cycle(lookup, _current_clip.shown(host, setup))
    return _unbake(host, lookup.earlier, lookup.replaced, replace_edits, None)


def _widen_for_a_cycle(lookup: Lookup, setup: Mapping[str, Any]) -> None:
    """A loop over the whole of its animation also replaces the bakes that would outlast it."""
    span = lookup.frames.keyed
    is_outlasted = any(record.baked.outside(span) for record in lookup.earlier)
    if not (setup.get("loop") and (setup.get("range") or lookup.own_frames) and is_outlasted):
        return
    if _cycle.animation(lookup.host, setup, lookup.hierarchy) == span:
        lookup.replaced = _reach([span, *(s for each in lookup.earlier for s in each.baked.spans)])


def _bake(
    request: Request,
    *,
    replace_edits: bool | Choice | Ask,
    progress: Progress | None,
    saved: tuple[str, dict[str, Any]] | None = None,
) -> Report:
    """Leaves the request's world open, with the ends of this bake in it.

    `saved` is a name and a setup to save in the same undo step.
    """
    host = request.host
    refuse_unkeyable(request)
    edits = Edits(host, request.earlier, request.replaced, request.covered)
    keeps_edits = confirm(host, edits.inside, "Replace", replace_edits)

    with _ticking(host, "Baking chains", progress) as tick:
        kept = measure(request, tick) if keeps_edits else {}
        request.shifted = {request.pose_nodes[at].handle for at in kept if kept[at].is_shifted}
        shot = Shot(request, _part(tick, 0.0, 0.4))
        carrying = Carrying(request, shot, kept) if kept else None
        if carrying:
            carrying.clear_joins()
        solution = shot.solve(progress=_part(tick, 0.4, 0.5))
        with host.transaction("springchain Bake"):
            planned = erase_for(request, request.earlier, solution.keys)
            keying = Keying(request, shot, planned, _part(tick, 0.5, 0.975))
            solution = shown = keying.key(solution) if planned else solution
            if carrying and carrying.has_edits:
                shown = keying.carry(solution, carrying)
            record_keys(request, request.earlier, solution.keys, planned, edits, kept)
            _sparse.warn(shown.report)
            if saved:
                _write_setup(host, *saved, request.hierarchy)
            tick(1.0)
    return shown.report


def _unbake(
    host: Host,
    records: Sequence[Record],
    span: Span,
    replace_edits: bool | Ask,
    progress: Progress | None,
) -> list[str]:
    fps, records = host.scene().fps, [record for record in records if record.touches(span)]
    if not records:
        return []
    if span is EVERY_FRAME:
        span = _reach([each for record in records for each in record.baked.spans])
    edits = Edits(host, records, span)
    confirm(host, edits.inside, "Remove", replace_edits)

    with _ticking(host, "Unbaking", progress) as tick, host.transaction("springchain Unbake"):
        host.erase([record.baked for record in records], span)
        for done, record in enumerate(records, 1):
            record_remainder(host, record, span, fps, edits)
            tick(done / len(records))
    return [record.baked.node.name for record in records]


def _reach(spans: Sequence[Span]) -> Span:
    return Span(min(span.first for span in spans), max(span.last for span in spans))


@contextlib.contextmanager
def _ticking(host: Host, title: str, progress: Progress | None) -> Iterator[Tick]:
    with host.progress(title) if progress is None else contextlib.nullcontext(progress) as listen:

        def tick(done: float) -> None:
            if says_stop(listen(done)):
                raise Cancelled()

        yield tick


def _part(tick: Tick, start: float, end: float) -> Tick:
    return lambda done: tick(start + (end - start) * done)
