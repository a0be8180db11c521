"""The live preview: the view, and the controls that play it."""

from __future__ import annotations

import time

from ..host._conflicts import Row
from . import _widgets as w
from ._conflict_list import ConflictList, Marks
from ._session import Session
from ._view import LAYERS, View
from .qt import QtCore, QtGui, QtWidgets

#: In milliseconds. Playback keeps to the clock, and skips frames that it has no time for.
_TICK = 15


class Preview(QtWidgets.QWidget):
    """Plays the session's playback at the scene's rate, while it is showing."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_playing = True
        #: The clock's time at which the first frame was, or would have been, shown.
        self._epoch = time.monotonic()
        self._clock = QtCore.QTimer(self)
        self._clock.setInterval(_TICK)
        self._clock.timeout.connect(self._tick)

        self._view = View()
        self._view.setObjectName("view")
        w.explain(self._view, session.say("view.help"))
        self._play = w.button("play", session.say("pause"), lambda: self._run(not self._is_playing))
        self._scrub = QtWidgets.QSlider(w.Qt.Orientation.Horizontal)
        self._scrub.setObjectName("scrub")
        self._scrub.valueChanged.connect(self._show_frame)
        self._scrub.actionTriggered.connect(lambda *_: self._run(False))
        self._frame = w.label()
        self._frame.setMinimumWidth(self.fontMetrics().horizontalAdvance("0000"))
        marks, timeline = Marks(self._scrub), QtWidgets.QWidget()
        stack = w.column(timeline, self._scrub, marks)
        stack.setSpacing(0)
        stack.insertSpacing(0, marks.height())  # The slider stays level with the buttons.
        self._conflicts = conflicts = ConflictList(session, marks, self._visit)
        conflicts.changed.connect(lambda: self._view.highlight(conflicts.chosen))

        switch = w.check_box("preview", session.say("preview"), session.set_live)
        switch.setChecked(session.is_live)
        w.explain(switch, session.say("preview.help"))
        refresh = w.button("refresh", session.say("refresh"), self._refresh)
        w.explain(refresh, session.say("refresh.help"))
        playing = w.row(self._play, timeline, self._frame, refresh, stretch=1)
        showing = w.row(switch, None, *map(self._layer_box, LAYERS))
        w.column(self, self._view, showing, playing, conflicts).setStretch(0, 1)
        session.previewed.connect(self.present)

    def present(self) -> None:
        """Shows the session's latest playback."""
        session, playback = self._session, self._session.playback
        notice = session.notice
        if session.is_stale and playback:
            notice = session.say("view.stale")
        elif session.is_solving and not playback:
            notice = session.say("view.solving")
        elif playback and playback.is_rough:
            notice = session.say("view.clearing")
        elif playback and session.figures.fault:
            notice = session.say("view.undrawn").format(session.figures.fault)
        self._view.present(playback, session.entries, notice)
        self._scrub.setRange(0, len(playback.frames) - 1 if playback else 0)
        for control in (self._play, self._scrub):
            control.setEnabled(playback is not None)
        self._conflicts.present()
        self._show_frame(self._scrub.value())
        self._keep_clock()

    def showEvent(self, event: QtGui.QShowEvent) -> None:
        self._keep_clock()

    def hideEvent(self, event: QtGui.QHideEvent) -> None:
        self._clock.stop()

    def _layer_box(self, layer: str) -> QtWidgets.QCheckBox:
        name = f"show.{layer}"
        box = w.check_box(
            name, self._session.say(name), lambda on: self._view.show_layer(layer, on)
        )
        box.setChecked(True)
        return box

    def _refresh(self) -> None:
        self._session.figures.forget()
        self._session.refresh()

    def _visit(self, row: Row, frame: int) -> None:
        playback = self._session.playback
        if playback:
            self._run(False)
            self._scrub.setValue(round(frame - playback.frames[0]))
            self._view.turn_to(row)

    def _run(self, is_playing: bool) -> None:
        self._is_playing = self._view.is_playing = is_playing
        self._view.update()
        self._play.setText(self._session.say("pause" if is_playing else "play"))
        self._keep_clock()

    def _keep_clock(self) -> None:
        playback = self._session.playback
        if not (playback and self._is_playing and self.isVisible()):
            self._clock.stop()
        elif not self._clock.isActive():
            self._epoch = time.monotonic() - self._scrub.value() / playback.fps
            self._clock.start()

    def _tick(self) -> None:
        playback = self._session.playback
        # Most painting holds the GIL, so a heavy scene must leave the solver and sliders time.
        self._clock.setInterval(max(_TICK, round(2500 * self._view.held_seconds)))
        if playback:
            # A closed loop's last frame is its first again.
            is_closed = playback.report.loop is True
            period = max(len(playback.frames) - is_closed, 1)
            self._scrub.setValue(int((time.monotonic() - self._epoch) * playback.fps) % period)

    def _show_frame(self, index: int) -> None:
        playback = self._session.playback
        self._frame.setText(f"{playback.frames[: index + 1][-1]:g}" if playback else "")
        self._view.index = index
        self._view.update()
