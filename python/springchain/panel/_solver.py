"""Solving the preview off the UI thread. Nothing here calls Qt or the host."""

from __future__ import annotations

import dataclasses
import threading
import time
from typing import Any, Callable, Hashable, Iterator, Mapping, Sequence

from ..errors import Cancelled
from ..host import Shot, _conflicts
from ..host._character import needs_skins
from ..host._figure import Figure, Poses
from ..outline import Outline
from ..report import Report

#: In seconds. A solve that is quicker finishes even if it is outdated, so a drag shows motion.
_PATIENCE = 0.15
#: The slider is at rest once it has not moved for this many times as long as a quick solve takes.
_REST = 4


@dataclasses.dataclass(frozen=True)
class Playback:
    """A solved preview: an outline of the bake and of its input on each keyed frame."""

    frames: Sequence[float]
    fps: float
    up: str
    loops: bool
    solved: Sequence[Outline]
    source: Sequence[Outline]
    report: Report
    #: The handle of each chain's first joint.
    roots: Sequence[Hashable]
    #: The whole character, unless it could not be sampled.
    poses: Poses | None
    #: Worst first.
    conflicts: Sequence[_conflicts.Row]
    #: The skin is yet to be cleared, which takes seconds.
    is_rough: bool = False


class Solver:
    """Runs one solve at a time. Of the requests made meanwhile, only the latest is kept."""

    def __init__(self) -> None:
        self._lock = threading.Condition()
        self._waiting: tuple[Shot, Mapping[str, Any], Figure | None] | None = None
        self._result: Playback | Exception | None = None
        self._is_running = False
        self._is_dropped = False
        #: The last outlines of an input, and the shot and the bones that they are of.
        self._source: tuple[object, Sequence[Outline]] = (None, ())

    def request(self, shot: Shot, setup: Mapping[str, Any], figure: Figure | None) -> None:
        """Asks for a solve. The caller must not change `setup` afterwards."""
        with self._lock:
            self._waiting = (shot, setup, figure)
            self._lock.notify()
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._work, name="springchain preview").start()

    def drop(self) -> None:
        """Cancels every request so far."""
        with self._lock:
            self._waiting, self._result, self._is_dropped = None, None, True
            self._source = (None, ())
            self._lock.notify()

    def poll(self) -> tuple[Playback | Exception | None, bool]:
        """The newest result since the last poll, if any, and whether another is to come."""
        with self._lock:
            result, self._result = self._result, None
            return result, self._is_running

    def _work(self) -> None:
        while True:
            with self._lock:
                request, self._waiting, self._is_dropped = self._waiting, None, False
                if request is None:
                    self._is_running = False
                    return
            try:
                for playback in self._solve(*request):
                    self._publish(playback)
            except Cancelled:
                continue
            except Exception as error:
                self._publish(error)

    def _publish(self, result: Playback | Exception) -> None:
        with self._lock:
            is_outdated_error = isinstance(result, Exception) and self._waiting is not None
            if not (self._is_dropped or is_outdated_error):
                self._result = result

    def _solve(
        self, shot: Shot, setup: Mapping[str, Any], figure: Figure | None
    ) -> Iterator[Playback]:
        """The solved poses at once, and when the slider rests, what their keys will show."""
        if figure:
            figure.body.thin()
        began = time.monotonic()

        def check(done: float = 0.0) -> None:
            is_late = time.monotonic() > began + _PATIENCE
            if self._is_dropped or (self._waiting is not None and is_late):
                raise Cancelled()

        def outcome(report: Report) -> dict[str, Any]:
            return {
                "report": report,
                "solved": _outlines(shot, check, solved=True),
                "poses": figure and Poses(figure, shot),
                "conflicts": _conflicts.rows(report, setup, shot._request),
            }

        report = shot._solve_poses(setup, check)
        playback = Playback(
            **outcome(report),
            frames=shot.span.frames(),
            fps=shot.scene.fps,
            up=setup.get("up", shot.scene.up),
            loops=bool(report.loop),
            source=self._source_outlines(shot, check),
            roots=[root.handle for root in shot.roots],
            is_rough=needs_skins(setup),
        )
        yield playback

        # Fitting keys takes several solves' time, and seldom shows. Clearing skin takes far more.
        with self._lock:
            rest = _REST * min(time.monotonic() - began, _PATIENCE)
            if self._lock.wait_for(lambda: self._is_dropped or self._waiting is not None, rest):
                return
        yield dataclasses.replace(
            playback, **outcome(shot.solve(setup, check).report), is_rough=False
        )

    def _source_outlines(self, shot: Shot, check: Callable[[], None]) -> Sequence[Outline]:
        """Of all the values of a setup, only `tip` moves a bone of the input."""
        first = shot.outline(shot.span.first, solved=False)
        key = (shot, [part.end for part in first if part.kind == "leaf"])
        known, outlines = self._source
        if key != known:
            outlines = _outlines(shot, check, solved=False)
            with self._lock:
                if not self._is_dropped:
                    self._source = (key, outlines)
        return outlines


def _outlines(shot: Shot, check: Callable[[], None], *, solved: bool) -> list[Outline]:
    outlines = []
    for frame in shot.span.frames():
        check()
        outlines.append(shot.outline(frame, solved=solved))
    return outlines
