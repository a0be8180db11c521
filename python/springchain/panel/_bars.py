"""The bars around the tabs: which setup is open, and the range, Bake and the report."""

from __future__ import annotations

import functools
import os
from typing import Callable, Sequence

from .. import labels
from ..errors import HostError
from ..host._consent import Choice
from ..host._timing import to_frames
from ..setup import Setup
from ..table import setting
from . import _widgets as w
from ._fields import SpinBox
from ._session import Session
from .qt import QtWidgets

_FILES = "JSON (*.json)"
_REPORT_LINES = 5


class SetupBar(QtWidgets.QWidget):
    """Chooses among the scene's setups, and has the menu for them and for the language."""

    def __init__(self, session: Session, set_language: Callable[[str], None]) -> None:
        super().__init__()
        self._session, document = session, session.document
        self._names = QtWidgets.QComboBox()
        self._names.setObjectName("setups")
        self._names.setMinimumContentsLength(8)
        policy = QtWidgets.QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        self._names.setSizeAdjustPolicy(policy)
        self._names.activated.connect(lambda *_: self._open(self._names.currentText()))
        w.guard_wheel(self._names)

        actions = {
            "setup.new": lambda: session.edit(document.create),
            "setup.rename": self._rename,
            "setup.delete": lambda: session.edit(document.delete),
            "setup.load": self._load,
            "setup.save": self._save,
            "": lambda: None,
        }
        items = [(key, session.say(key), action) for key, action in actions.items()]
        items += [
            (f"language.{code}", labels.text("language", code), lambda c=code: set_language(c))
            for code in labels.LANGUAGES
        ]
        menu = w.menu_button("setup.menu", items)
        w.row(w.label(session.say("setup")), self._names, menu, stretch=1, parent=self)

    def present(self) -> None:
        """Shows the document as it is now."""
        document = self._session.document
        names = document.names()
        if names != [self._names.itemText(index) for index in range(self._names.count())]:
            self._names.clear()
            self._names.addItems(names)
        self._names.setCurrentIndex(names.index(document.name))

    def _open(self, name: str) -> None:
        document = self._session.document
        if name != document.name:
            self._session.edit(lambda: document.open(name))

    def _rename(self) -> None:
        session, document = self._session, self._session.document
        title = session.say("setup")
        name, is_done = QtWidgets.QInputDialog.getText(self, title, title, text=document.name)

        def rename() -> None:
            if name in document.names():
                raise HostError(session.say("setup.taken").format(name))
            document.rename(name)

        if is_done and name != document.name:
            session.edit(rename)

    def _load(self) -> None:
        session = self._session
        path, _ = QtWidgets.QFileDialog.getOpenFileName(self, session.say("setup.load"), "", _FILES)
        if path:
            name = os.path.splitext(os.path.basename(path))[0]
            session.edit(lambda: session.document.create(name, Setup.load(path).to_dict()))

    def _save(self) -> None:
        session, document = self._session, self._session.document
        title, proposal = session.say("setup.save"), f"{document.name}.json"
        path, _ = QtWidgets.QFileDialog.getSaveFileName(self, title, proposal, _FILES)

        def save() -> None:
            Setup(document.setup).save(path)
            session.message, session.is_error = session.say("setup.saved").format(path), False

        if path:
            session.edit(save)


class BakeBar(QtWidgets.QWidget):
    """The range, Loop, the host's own choices, Fit, Bake and Unbake, and what they reported."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, say, language = session, session.say, session.language
        self._ends = [SpinBox(lambda _: self._set_range(False), decimals=2) for _ in range(2)]
        self._whole = w.check_box("top.range", say("scene_range"), self._set_range)
        loop, span = setting("loop", "top"), setting("range", "top")
        self._loop = w.check_box("top.loop", loop.label[language], lambda on: self._set("loop", on))
        self._open = w.check_box(
            "top.open", say("open_loop"), lambda on: self._set("loop", "open" if on else True)
        )
        self._auto = w.check_box(
            "top.auto", say("auto_loop"), lambda on: self._set("loop", "auto" if on else True)
        )
        title = w.label(span.label[language])
        for name, box in zip(("top.start", "top.end"), self._ends):
            box.setObjectName(name)
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        for widget in (title, self._whole, *self._ends):
            w.explain(widget, span.help[language])
        for widget in (self._loop, self._open, self._auto):
            w.explain(widget, loop.help[language])

        switches = []
        for place, switch in enumerate(session.document.host.switches):
            text = switch.labels.get(language) or switch.labels["en"]
            switches.append(
                w.check_box(f"switch.{place}", text, lambda on, s=switch: setattr(s, "on", on))
            )
            switches[-1].setChecked(switch.on)

        fit = w.button("fit", say("fit"), session.fit)
        ask = functools.partial(self._ask, may_keep=True)
        bake = w.button("bake", say("bake"), lambda: session.bake(ask))
        unbake = w.button("unbake", say("unbake"), lambda: session.unbake(self._ask))
        bake.setStyleSheet("QPushButton { background: #2f7fd0; color: white; font-weight: bold; }")
        for widget in (fit, bake, unbake):
            w.explain(widget, say(f"{widget.objectName()}.help"))
            widget.setMinimumHeight(2 * self.fontMetrics().height())
        self._live = w.check_box("live_bake", say("live_bake"), session.live_bake.switch)
        w.explain(self._live, say("live_bake.help"))
        self._report = QtWidgets.QPlainTextEdit()
        self._report.setObjectName("report")
        self._report.setReadOnly(True)
        self._report.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)

        marked = w.button("top.highlighted", say("highlighted"), session.use_highlighted_range)
        w.explain(marked, say("highlighted.help"))
        timing = QtWidgets.QVBoxLayout()
        timing.addLayout(w.row(title, *self._ends, self._whole, marked, None))
        timing.addLayout(w.row(self._loop, self._open, self._auto, None))
        self._short = w.label("")
        self._short.setObjectName("short_cycle")
        self._short.setWordWrap(True)
        self._use_range = w.button("use_range", "", session.loop_own_range)
        advice = w.row(self._short, self._use_range, stretch=0)
        buttons = w.row(fit, bake, unbake, self._live, stretch=1)
        w.column(self, timing, advice, *switches, buttons, self._report)

    def present(self) -> None:
        """Shows the document and the message as they are now."""
        session, setup = self._session, self._session.document.setup
        scene = session.scene
        given = [to_frames(time, scene.fps) for time in setup.get("range", ())]
        for box, frame in zip(self._ends, given or (scene.first_frame, scene.last_frame)):
            box.present(frame)
        self._whole.setChecked(not given)
        self._loop.setChecked(bool(setup.get("loop")))
        self._open.setChecked(setup.get("loop") == "open")
        self._auto.setChecked(setup.get("loop") == "auto")
        for box in (self._open, self._auto):
            box.setEnabled(bool(setup.get("loop")))

        self._live.setChecked(session.live_bake.is_on)

        short = session.short_cycle
        for widget in (self._short, self._use_range):
            widget.setVisible(short is not None)
        if short:
            self._short.setText(short.warning(session.language))
            self._use_range.setText(short.offer(session.language))

        self._report.setVisible(bool(session.message))
        if session.message != self._report.toPlainText():
            self._report.setPlainText(session.message)
            colour = "color: #ff7060;" if session.is_error else ""
            self._report.setStyleSheet(f"QPlainTextEdit {{ background: transparent; {colour} }}")
            metrics, room = self.fontMetrics(), max(self.width() - 30, 1)
            lines = sum(
                metrics.horizontalAdvance(s) // room + 1 for s in session.message.split("\n")
            )
            self._report.setFixedHeight(min(lines, _REPORT_LINES) * metrics.lineSpacing() + 14)

    def _set(self, key: str, value: object) -> None:
        self._session.set("top", 0, key, value)

    def _set_range(self, is_whole: bool) -> None:
        first, last = (box.value() for box in self._ends)
        # Typing a start beyond the end takes the end along, and the other way round.
        if first > last:
            first = last = last if self._ends[1].hasFocus() else first
        self._set("range", None if is_whole else [f"{first:.10g}f", f"{last:.10g}f"])

    def _ask(self, names: Sequence[str], *, may_keep: bool = False) -> bool | Choice:
        session, kind = self._session, QtWidgets.QMessageBox
        buttons = kind.StandardButton
        box = w.message_box(self, labels._edited(names, session.language))
        agree = box.addButton(buttons.Yes)
        keep = may_keep and box.addButton(session.say("keep_edits"), kind.ButtonRole.AcceptRole)
        box.setDefaultButton(box.addButton(buttons.No))
        w.run(box)
        box.deleteLater()
        return Choice.KEEP if box.clickedButton() is keep else box.clickedButton() is agree
