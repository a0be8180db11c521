"""The preview's conflicts: marks under the time slider, and a list with what to try."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

from ..host import _conflicts
from ..host._conflicts import Row
from . import _widgets as w
from ._session import Session
from .qt import QtCore, QtGui, QtWidgets

_MARK, _FIXED_MARK, _CHOSEN_MARK = "#ff4040", "#c9a227", "#ffffff"
#: In pixels: the height of the marks, the least width of one, and how far a click may miss it.
_HEIGHT, _WIDTH, _SLACK = 8, 3, 4
#: How many rows show without scrolling.
_LINES = 3


class Marks(QtWidgets.QWidget):
    """A strip to put under a slider, with a mark for each frame that has a conflict."""

    #: The place of a row, and one of its frames.
    clicked = QtCore.Signal(int, int)

    def __init__(self, slider: QtWidgets.QSlider) -> None:
        super().__init__()
        self.setObjectName("marks")
        self.setFixedHeight(_HEIGHT)
        self._slider, self._first = slider, 0.0
        #: By frame: the place of its worst row, or of the chosen one, and its colour.
        self._marks: dict[int, tuple[int, str]] = {}

    def present(self, rows: Sequence[Row], chosen: int, first_frame: float) -> None:
        """`chosen` is a place among the rows, or -1."""
        self._first, self._marks = first_frame, {}
        for place in sorted(range(len(rows)), key=lambda place: (place == chosen, -place)):
            conflict = rows[place].conflict
            colour = _CHOSEN_MARK if place == chosen else _FIXED_MARK if conflict.fixed else _MARK
            self._marks.update(dict.fromkeys(conflict.frames, (place, colour)))
        self.setCursor(getattr(w.Qt.CursorShape, "PointingHandCursor" if rows else "ArrowCursor"))
        self.update()

    def centre_of(self, frame: float) -> float:
        """Where the middle of the slider's handle is on that frame."""
        margin, step = self._layout()
        return margin + step * (frame - self._first)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        (margin, step), painter = self._layout(), QtGui.QPainter(self)
        half = min(max(step, _WIDTH) / 2, margin)
        for frame, (_, colour) in self._marks.items():
            centre = margin + step * (frame - self._first)
            left, right = round(centre - half), round(centre + half)
            painter.fillRect(left, 0, right - left, _HEIGHT - 2, QtGui.QColor(colour))
        painter.end()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        (margin, step), x = self._layout(), w.position(event).x()
        gaps = {frame: abs(margin + step * (frame - self._first) - x) for frame in self._marks}
        frame = min(gaps, key=gaps.__getitem__, default=None)
        if frame is not None and gaps[frame] <= step / 2 + _SLACK:
            self.clicked.emit(self._marks[frame][0], frame)

    def _layout(self) -> tuple[float, float]:
        """In pixels: where the first frame is, and how far apart two are."""
        handle = self._slider.style().pixelMetric(QtWidgets.QStyle.PixelMetric.PM_SliderLength)
        return handle / 2, (self.width() - handle) / max(self._slider.maximum(), 1)


class ConflictList(QtWidgets.QWidget):
    """Shows while there are conflicts. `visit` hears of each click, with its row and frame."""

    #: `chosen` has changed.
    changed = QtCore.Signal()

    def __init__(self, session: Session, marks: Marks, visit: Callable[[Row, int], None]) -> None:
        super().__init__()
        self._session, self._marks, self._visit = session, marks, visit
        self._rows: Sequence[Row] = ()
        #: The row that was clicked, for as long as its cause lasts.
        self.chosen: Row | None = None
        #: What the scene keys on its chain.
        self._keyed: Mapping[str, Any] = {}
        self._list = QtWidgets.QListWidget()
        self._list.setObjectName("conflicts")
        self._list.setHorizontalScrollBarPolicy(w.Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentRowChanged.connect(self._choose)
        self._list.itemClicked.connect(lambda item: self._choose(self._list.row(item)))
        marks.clicked.connect(self._choose)
        self._advice = w.label(wrap=True)
        self._advice.setObjectName("advice")
        w.column(self, self._list, self._advice)
        self.hide()

    def present(self) -> None:
        """Keeps the last rows, greyed, while the skin is being cleared."""
        playback = self._session.playback
        is_rough = playback is not None and playback.is_rough
        for widget in (self._list, self._marks):
            widget.setEnabled(not is_rough)
        rows = playback.conflicts if playback else ()
        if not is_rough and rows is not self._rows:
            self._rows, cause = rows, self.chosen and self.chosen.cause
            self.chosen = next((row for row in rows if row.cause == cause), None)
            self._fill()
            self._show_choice()

    def _fill(self) -> None:
        self._list.blockSignals(True)
        self._list.clear()
        for row in self._rows:
            item = QtWidgets.QListWidgetItem(row.words(self._session.language))
            item.setToolTip(w.tooltip(item.text()))
            self._list.addItem(item)
        self._list.blockSignals(False)
        lines = min(len(self._rows), _LINES) * self._list.sizeHintForRow(0)
        self._list.setFixedHeight(lines + 2 * self._list.frameWidth())
        self.setVisible(bool(self._rows))

    def _choose(self, place: int, frame: int | None = None) -> None:
        if place < 0:
            return
        session, row = self._session, self._rows[place]
        shown = row.conflict.worst_frame if frame is None else frame
        self.chosen, self._keyed = row, {}

        def go() -> None:
            self._keyed = _conflicts.go_to(session.document.host, row, shown)

        self._visit(row, shown)
        session.guarded(go)
        session.redraw()
        self._show_choice()

    def _show_choice(self) -> None:
        session, row = self._session, self.chosen
        place = next((place for place, each in enumerate(self._rows) if each is row), -1)
        self._list.blockSignals(True)
        self._list.setCurrentRow(place)
        self._list.blockSignals(False)
        advice = row.advice(session.language, self._keyed) if row else session.say("conflicts.help")
        self._advice.setText(advice)
        self._advice.setEnabled(row is not None)
        self._marks.present(
            self._rows, place, session.playback.frames[0] if session.playback else 0
        )
        self.changed.emit()
