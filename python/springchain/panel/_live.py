"""Live bake in the panel: a timer for the shared one, and what to do with its results."""

from __future__ import annotations

import contextlib
import copy
from typing import TYPE_CHECKING, Iterator

from ..host import _failure
from ..host._hierarchy import Hierarchy
from ..host._live import POLL, LiveBake, Wanted, why_stopped
from . import _widgets as w
from .qt import QtWidgets

if TYPE_CHECKING:
    from ._session import Session


class Live:
    """While it is off, it ignores all that it hears."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._bake: LiveBake | None = None
        self._polling = w.timer(session, round(1000 * POLL), self._poll)

    @property
    def is_on(self) -> bool:
        return self._bake is not None

    @property
    def is_due(self) -> bool:
        """Whether a bake is to come, which will also save the edits."""
        return self._bake is not None and self._bake.is_due

    def switch(self, on: bool) -> None:
        """Switching it on bakes the present values."""
        self.close()
        if on:
            self._bake = LiveBake(self._session.document.host, self._wanted)
            self.value_changed()

    def close(self) -> None:
        """This calls no Qt, which may be gone by now."""
        if self._bake:
            self._bake.close()
        self._bake = None

    def value_changed(self) -> None:
        if self._bake:
            self._bake.value_changed()
            self._polling.start()

    def scene_changed(self) -> None:
        if self._bake:
            self._bake.scene_changed()
            self._polling.start()

    def settle(self) -> None:
        if self._bake:
            self._bake.settle()
            self._polling.start()

    @contextlib.contextmanager
    def following(self) -> Iterator[None]:
        """Around an edit, which may change the open setup, or may open another."""
        if not self.is_on:
            yield
            return
        document = self._session.document
        name, chosen = document.name, copy.deepcopy(document.chosen())
        yield
        if name != document.name:
            self.settle()
        elif chosen != document.chosen():
            self.value_changed()

    def _poll(self) -> None:
        # In Maya this is also a drag in the viewport, and Qt alone knows of that.
        if QtWidgets.QApplication.mouseButtons() == w.Qt.MouseButton.NoButton:
            self._session.guarded(self._advance)
        if self._bake and self._bake.is_waiting:
            self._polling.start()
        else:
            self._session.redraw()

    def _advance(self) -> None:
        session, bake = self._session, self._bake
        try:
            report = bake and bake.advance()
            if bake and report:
                session.message, session.is_error = bake.describe(report, session.language), False
        except Exception as error:
            self.close()
            session.message = why_stopped(error, session.explained(error), session.language)
            session.is_error = not _failure.is_refusal(error)

    def _wanted(self) -> Wanted | None:
        session, document = self._session, self._session.document

        def save(hierarchy: Hierarchy) -> bool:
            has_changed_an_object = document.is_dirty and document.store(hierarchy)
            if has_changed_an_object:
                session.forget_preview()
            return has_changed_an_object

        if document.sync():  # The animator has undone an edit.
            session.forget_preview()
        chosen = document.chosen()
        if not chosen.get("chains"):
            return None
        return Wanted(document.setup, chosen, save if document.is_dirty else None)
