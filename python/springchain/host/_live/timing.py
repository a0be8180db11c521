"""When a live bake samples, solves and writes.

The solve starts while a value is coming to rest, so mostly only the writing is left by then.
"""

from __future__ import annotations

import contextlib
import copy
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Callable, ContextManager, Mapping, NamedTuple

from ... import labels
from ...errors import EditedKeysError, Error, StaleShotError
from ...report import Report
from .. import _current_clip
from .._hierarchy import Hierarchy
from .._request import Lookup, Request
from .._writing import refuse_unkeyable
from ..baking import _pressed_request, _ticking
from ..protocol import Host
from ..shot import Shot, Solution
from .rewriting import rewrite
from .witness import Holders, Witness

#: In seconds, how often a front end calls `LiveBake.advance` while that is waiting.
POLL = 0.02
#: In seconds since the last change: when the solve starts, and when the value has come to rest.
PAUSE, REST = 0.04, 0.4


class Wanted(NamedTuple):
    """What a front end's Bake button would bake."""

    setup: Mapping[str, Any]
    #: The setup with only the chains to bake.
    chosen: Mapping[str, Any]
    #: Saves the edits that have no undo step yet, if there are any, within the bake's. Returns
    #: whether that changed an object.
    save: Callable[[Hierarchy], bool] | None = None
    #: Takes the place of all else, for a bake that needs more than one shot.
    whole: Callable[[], Report] | None = None


class Samples(NamedTuple):
    """What is kept until the scene changes."""

    request: Request
    shot: Shot
    witness: Witness


class _Attempt(NamedTuple):
    wanted: Wanted
    #: The settings that are being solved.
    setup: Mapping[str, Any]
    solution: Future[Solution]


class LiveBake:
    """Only the solve leaves the thread that calls this. `read` gives None if there is no chain."""

    def __init__(self, host: Host, read: Callable[[], Wanted | None]) -> None:
        self._host, self._read = host, read
        self._worker = ThreadPoolExecutor(1, "springchain live bake")
        self._samples: Samples | None = None
        self._attempt: _Attempt | None = None
        #: Counts the solves that were given up. One goes on only while this stays the same.
        self._abandoned = 0
        self._holders: Holders | None = None
        #: What the last bake was of, unless that was a `whole` one.
        self._baked: Wanted | None = None
        self._changed_at = -REST
        #: Whether a bake is due.
        self.is_due = False
        self._may_have_moved = self._is_working = self._was_resampled = False

    @property
    def is_waiting(self) -> bool:
        """Whether `advance` has anything left to do."""
        return self.is_due or self._may_have_moved

    def value_changed(self) -> None:
        """Bakes once no other change has followed for a while."""
        self.is_due, self._changed_at = True, time.monotonic()
        self._abandon()

    def scene_changed(self) -> None:
        """Drops the samples. That bakes nothing, unless a value that it holds was changed."""
        if not self._is_working:
            self._may_have_moved, self._changed_at = True, time.monotonic()
            self._drop_samples()

    def settle(self) -> None:
        """Gives up the bake that is due, as after the user has pressed Bake or Unbake."""
        self.is_due, self._holders, self._may_have_moved = False, None, True
        self._drop_samples()

    def close(self) -> None:
        """Lets go of the scene."""
        self.settle()
        self._may_have_moved = False
        self._worker.shutdown(wait=False)

    def advance(self) -> Report | None:
        """Does the next step, and never waits. Returns the report if that was a bake.

        An exception has changed nothing, and the edits are still to be saved. Close it then.
        """
        if self._is_working or not self.is_waiting:  # A progress bar may run the event loop.
            return None
        self._is_working = True
        try:
            return self._advance(time.monotonic() - self._changed_at)
        finally:
            self._is_working = False

    def describe(self, report: Report, language: str) -> str:
        """What a Bake button would say, of the report that `advance` has just returned."""
        summary, baked = labels.describe(report, language), self._baked
        if baked is None:
            return summary
        return _current_clip.with_warning(summary, self._host, baked.chosen, language)

    def _advance(self, quiet: float) -> Report | None:
        has_rested = quiet >= REST and not self._host.is_busy()
        if has_rested and self._may_have_moved:
            self._may_have_moved = False
            with self._playing():
                self.is_due = self.is_due or self._has_a_holder_changed()
        if not self.is_due or quiet < PAUSE:
            return None
        if self._attempt is None and (self._samples or has_rested):
            wanted = self._read()
            if wanted is None:
                self.settle()
            elif wanted.whole is None:
                self._start(wanted)
            elif has_rested:
                self.settle()
                self._baked = None
                with self._playing():
                    return wanted.whole()
            else:
                self._drop_samples()
        attempt, samples = self._attempt, self._samples
        if attempt and samples and has_rested and attempt.solution.done():
            with self._playing():
                return self._finish(attempt, samples)
        return None

    def _playing(self) -> ContextManager[object]:
        """Surrounds all that may play the scene."""
        return contextlib.nullcontext()

    def _start(self, wanted: Wanted) -> None:
        setup = copy.deepcopy(_current_clip.to_bake(self._host, wanted.chosen))
        count = self._abandoned
        if self._samples is None:
            with self._playing():
                self._samples = self._sample(wanted)
        shot = self._samples.shot

        def solve() -> Solution:
            shot._forget_corrections()
            return shot.solve(setup, lambda done: self._abandoned == count)

        if self._abandoned == count:  # A progress bar may have let another edit through.
            self._attempt = _Attempt(wanted, setup, self._worker.submit(solve))

    def _sample(self, wanted: Wanted) -> Samples:
        request = _pressed_request(self._host, wanted.setup, wanted.chosen)
        refuse_unkeyable(request)
        with _ticking(self._host, "Sampling chains", None) as tick:
            return self._witnessed(request, Shot(request, tick))

    def _witnessed(self, request: Request, shot: Shot) -> Samples:
        witness = Witness(request)
        self._holders = witness.holders
        return Samples(request, shot, witness)

    def _finish(self, attempt: _Attempt, samples: Samples) -> Report | None:
        request, shot, witness = samples
        # A scene that never plays twice alike must still get its bake.
        is_changed = not self._was_resampled and not witness.holds()
        if is_changed or isinstance(attempt.solution.exception(), StaleShotError):
            self._was_resampled = is_changed
            self._drop_samples()
            return None
        solution = attempt.solution.result()
        self.is_due = self._was_resampled = False
        self._attempt, changed_an_object = None, False

        def save() -> None:
            nonlocal changed_an_object
            changed_an_object = bool(attempt.wanted.save and attempt.wanted.save(request.hierarchy))

        list(self._host.nodes())  # Each bake starts so, and an adapter then forgets the last.
        request.renew(attempt.setup)
        with _ticking(self._host, "Baking chains", None) as tick:
            report = rewrite(shot, solution, attempt.wanted.save and save, tick)
        self._samples, self._baked = self._witnessed(request, shot), attempt.wanted
        # Where an earlier bake stays, these keys may have changed which channels the next needs.
        if changed_an_object or _is_newly_stretched(request, solution):
            self._samples = None
        return report

    def _has_a_holder_changed(self) -> bool:
        # A scene that cannot be read just now is left for the next bake to report.
        with contextlib.suppress(Error):
            if self._holders and self._holders.have_changed(self._host.selection()):
                return True
            wanted = None if self._holders and self._holders.are_all_there() else self._read()
            if wanted:
                setup = _current_clip.shown(self._host, wanted.chosen)
                self._holders = Holders(Lookup(self._host, setup))
        return False

    def _abandon(self) -> None:
        self._attempt = None
        self._abandoned += 1

    def _drop_samples(self) -> None:
        self._samples = None
        self._abandon()


def _is_newly_stretched(request: Request, solution: Solution) -> bool:
    """Whether a joint whose earlier bake stays in part has got its first translation keys."""
    stretched = {track.node for track in solution.keys.tracks if track.translates}
    staying = (record for record in request.earlier if record.baked.outside(request.replaced))
    return any(record.baked.node in stretched and not record.translates for record in staying)


def why_stopped(error: Exception, explained: str, language: str) -> str:
    """What to tell the user about the error that turned Live bake off."""
    if isinstance(error, EditedKeysError):
        names = labels._some(error.nodes, language)
        explained = labels.text("live_bake.edited", language).format(names)
    return f"{labels.text('live_bake.stopped', language)} {explained}"
