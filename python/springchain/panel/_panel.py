"""The panel's frame: where its parts go, and when it follows the scene."""

from __future__ import annotations

from typing import Any

from ..errors import ArgumentError
from ..host import Host
from ..labels import LANGUAGES
from . import _widgets as w
from ._bars import BakeBar, SetupBar
from ._pages import SCOPES, Page
from ._preview import Preview
from ._session import Session
from .qt import QtCore, QtGui, QtWidgets


class Panel(QtWidgets.QWidget):
    """Edits the setups of a host's scene, previews them and bakes them.

    `language` is "en" or "zh", and by default the system's. The panel reads the scene only while
    it is showing, and saves its edits there when they rest and when it is hidden.
    """

    def __init__(
        self, host: Host, parent: QtWidgets.QWidget | None = None, language: str | None = None
    ) -> None:
        super().__init__(parent)
        if language is None:
            language = "zh" if QtCore.QLocale.system().name().startswith("zh") else "en"
        _check(language)
        self.setWindowTitle("springchain")
        self._session = session = Session(host, language, self)
        session.failed.connect(self._alert)
        session.guarded(session.document.open)
        # A host may delete a docked panel without hiding it first.
        self.destroyed.connect(lambda *_: session.release())
        self._starting = w.timer(self, 0, session.start)
        self._body = _Body(session, self)
        self._layout = w.column(self, self._body, margin=6)

    def set_language(self, language: str) -> None:
        """Switches every label to "en" or "zh"."""
        _check(language)
        self._session.language = language
        old, self._body = self._body, _Body(self._session, self)
        self._layout.replaceWidget(old, self._body)
        old.hide()
        old.deleteLater()
        self._session.edit(lambda: None)

    def _alert(self, text: str) -> None:
        """The dialog runs no event loop of its own, because the failed action is yet to return."""
        box = w.message_box(self, text)
        box.setIcon(QtWidgets.QMessageBox.Icon.Critical)
        box.setTextInteractionFlags(w.Qt.TextInteractionFlag.TextSelectableByMouse)
        box.setAttribute(w.Qt.WidgetAttribute.WA_DeleteOnClose)
        box.show()

    def sizeHint(self) -> QtCore.QSize:
        line = self.fontMetrics().height()
        return QtCore.QSize(28 * line, 52 * line)

    def showEvent(self, event: QtGui.QShowEvent) -> None:
        self._starting.start()  # Sampling waits until the window has been drawn.

    def hideEvent(self, event: QtGui.QHideEvent) -> None:
        self._starting.stop()
        self._session.stop()

    def enterEvent(self, event: Any) -> None:
        # The animator has come back from the scene, so this is the time to read it again.
        if self._session.is_stale:
            self._session.refresh()


class _Body(QtWidgets.QSplitter):
    """All that holds a label. The preview is above the controls, or beside them if it fits."""

    def __init__(self, session: Session, panel: Panel) -> None:
        super().__init__(w.Qt.Orientation.Vertical)
        self._session = session
        self._setups, self._baking = SetupBar(session, panel.set_language), BakeBar(session)
        self._pages = [Page(session, scope) for scope in SCOPES]
        self._tabs = QtWidgets.QTabWidget()
        self._tabs.setObjectName("tabs")
        for scope, page in zip(SCOPES, self._pages):
            self._tabs.addTab(page, session.say(scope))
        self._tabs.currentChanged.connect(lambda *_: session.redraw())

        self._controls = controls = QtWidgets.QWidget()
        w.column(controls, self._setups, self._tabs, self._baking).setStretch(1, 1)
        self.addWidget(Preview(session))
        self.addWidget(controls)
        self.setCollapsible(1, False)
        self._share_room()
        session.changed.connect(self.present)
        self.present()

    def present(self) -> None:
        """Shows the document. The message comes last, in case reading the scene fails."""
        self._session.guarded(self._setups.present)
        self._session.guarded(self._pages[self._tabs.currentIndex()].present)
        self._baking.present()

    def minimumSizeHint(self) -> QtCore.QSize:
        # Side by side it needs more, which would keep a dock from ever becoming narrow again.
        return QtCore.QSize(
            self._controls.minimumSizeHint().width(), super().minimumSizeHint().height()
        )

    def resizeEvent(self, arg__1: QtGui.QResizeEvent) -> None:
        is_wide = self.width() > max(self.height(), 52 * self.fontMetrics().height())
        orientation = w.Qt.Orientation.Horizontal if is_wide else w.Qt.Orientation.Vertical
        super().resizeEvent(arg__1)
        if orientation != self.orientation():
            self.setOrientation(orientation)
            self._share_room()

    def _share_room(self) -> None:
        is_wide = self.orientation() == w.Qt.Orientation.Horizontal
        self.setSizes([5400, 4600] if is_wide else [4400, 5600])


def _check(language: str) -> None:
    if language not in LANGUAGES:
        raise ArgumentError(f'the language is {language!r}, and must be "en" or "zh"')
