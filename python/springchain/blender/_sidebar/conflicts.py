"""The last bake's conflicts in the active action, as buttons that go to the frame and the bone."""

from __future__ import annotations

import contextlib
import functools
from dataclasses import replace
from typing import Any, Callable, Mapping, Sequence

from ...errors import Error
from ...host import _conflicts, _current_clip
from ...host._request import Lookup
from ...report import Report
from .._host import BlenderHost
from . import session

#: The sidebar has no list that scrolls, and mending the worst often mends the rest.
_MOST_ROWS = 8


class _List:
    """Its rows are made when they are first drawn, so that no bake waits for them."""

    def __init__(self, setup: Mapping[str, Any], report: Report, *, is_whole: bool) -> None:
        """`is_whole` says that a clip was baked over its own frames, and not the scene's."""
        self._setup, self._report, self._is_whole = setup, report, is_whole
        self.chosen: int | None = None
        #: What the scene keys on the chosen row's chain.
        self.keyed: Mapping[str, Any] = {}

    @functools.cached_property
    def rows(self) -> Sequence[_conflicts.Row]:
        if not any(chain.conflicts for chain in self._report.chains):
            return ()
        host, rows = BlenderHost(), ()
        with contextlib.suppress(Error):  # The rig has changed since the bake.
            setup = _current_clip.shown(host, self._setup)
            lookup = Lookup(host, setup)
            if len(lookup.chains) == len(self._report.chains):
                rows = _conflicts.rows(self._report, setup, lookup)
        return [replace(row, is_eased=False) for row in rows] if self._is_whole else rows


#: By the names of an armature and of its action, what shows while those are active.
_shown: dict[tuple[str | None, ...], _List | None] = {}
#: Those that have not been drawn, by an armature's name and a clip's. None has the active action's.
_unseen: dict[tuple[str | None, str | None] | None, _List] = {}


def remember(setup: Mapping[str, Any], report: Report) -> None:
    """Lists what a bake of the active action found. Any thread may call it."""
    _unseen[None] = _List(setup, report, is_whole=False)


def remember_clips(setup: Mapping[str, Any], armature: str, reports: Mapping[str, Report]) -> None:
    """The same for each of an armature's clips."""
    _shown.clear()
    for clip, report in reports.items():
        _unseen[armature, clip] = _List(setup, report, is_whole=True)


def forget() -> None:
    """Empties the lists."""
    _shown.clear()
    _unseen.clear()


def _active() -> _List | None:
    """The list of the armature and the action that are active."""
    if not (_shown or _unseen):
        return None
    host = BlenderHost()
    data = host.armature and host.armature.animation_data
    subject = tuple(each and each.name_full for each in (host.armature, data and data.action))
    if None in _unseen:
        _shown[subject] = _unseen.pop(None)
    elif subject not in _shown:
        _shown[subject] = _unseen.pop((subject[0], host.current_clip()), None)
    return _shown[subject]


def go_to(operator: Any) -> None:
    """The action of a row's button."""
    active, row = _active(), _row(operator.index)
    if active and row:
        active.keyed = _conflicts.go_to(BlenderHost(), row, row.conflict.worst_frame)
        active.chosen = operator.index


def describe(index: int) -> str:
    """A row's tooltip."""
    row = _row(index)
    words = [row.words(session.language())] if row else []
    return "\n".join([*words, session.say("blender.go_to_conflict")])


def draw(layout: Any, button: Callable[..., None], paragraphs: Callable[..., None]) -> None:
    """Draws the rows, and what to try under the one that was clicked."""
    active = _active()
    if not (active and active.rows):
        return
    rows = active.rows
    language, column = session.language(), layout.box().column(align=True)
    column.label(text=session.say("conflicts").format(len(rows)), translate=False)
    for index, row in enumerate(rows[:_MOST_ROWS]):
        is_chosen = index == active.chosen
        button(column, "go_to_conflict", row.title(), "ERROR", depress=is_chosen, index=index)
        if is_chosen:
            advice = row.advice(language, active.keyed)
            paragraphs(column.box(), f"{row.words(language)}\n{advice}")


def _row(index: int) -> _conflicts.Row | None:
    active = _active()
    rows = active.rows if active else ()
    return rows[index] if index in range(len(rows)) else None
