"""The last bake's conflicts, as buttons that go to the frame and the bone."""

from __future__ import annotations

import contextlib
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

    def __init__(self, setup: Mapping[str, Any], report: Report) -> None:
        self._setup, self._report = setup, report
        self._rows: Sequence[_conflicts.Row] = ()
        #: The names of the armature and the action that the rows are about.
        self._subject: object = None
        self.chosen: int | None = None
        #: What the scene keys on the chosen row's chain.
        self.keyed: Mapping[str, Any] = {}

    def rows(self) -> Sequence[_conflicts.Row]:
        """None show while another armature or action is active."""
        host = BlenderHost()
        data = host.armature and host.armature.animation_data
        subject = [each and each.name_full for each in (host.armature, data and data.action)]
        if self._subject is None:
            self._subject = subject
            with contextlib.suppress(Error):  # The rig has changed since the bake.
                setup = _current_clip.shown(host, self._setup)
                lookup = Lookup(host, setup)
                if len(lookup.chains) == len(self._report.chains):
                    self._rows = _conflicts.rows(self._report, setup, lookup)
        return self._rows if subject == self._subject else ()


_list: _List | None = None


def remember(setup: Mapping[str, Any], report: Report) -> None:
    """Lists what a bake of the active action found. Any thread may call it."""
    global _list
    _list = _List(setup, report) if any(chain.conflicts for chain in report.chains) else None


def forget() -> None:
    """Empties the list."""
    global _list
    _list = None


def go_to(operator: Any) -> None:
    """The action of a row's button."""
    row = _row(operator.index)
    if _list and row:
        _list.keyed = _conflicts.go_to(BlenderHost(), row, row.conflict.worst_frame)
        _list.chosen = operator.index


def describe(index: int) -> str:
    """A row's tooltip."""
    row = _row(index)
    words = [row.words(session.language())] if row else []
    return "\n".join([*words, session.say("blender.go_to_conflict")])


def draw(layout: Any, button: Callable[..., None], paragraphs: Callable[..., None]) -> None:
    """Draws the rows, and what to try under the one that was clicked."""
    rows = _list.rows() if _list else ()
    if not (_list and rows):
        return
    language, column = session.language(), layout.box().column(align=True)
    column.label(text=session.say("conflicts").format(len(rows)), translate=False)
    for index, row in enumerate(rows[:_MOST_ROWS]):
        is_chosen = index == _list.chosen
        button(column, "go_to_conflict", row.title(), "ERROR", depress=is_chosen, index=index)
        if is_chosen:
            paragraphs(column.box(), f"{row.words(language)}\n{row.advice(language, _list.keyed)}")


def _row(index: int) -> _conflicts.Row | None:
    rows = _list.rows() if _list else ()
    return rows[index] if index in range(len(rows)) else None
