"""Small Qt helpers that work alike on both bindings."""

from __future__ import annotations

import html
from typing import Any, Callable, Iterable

from .qt import QtCore, QtGui, QtWidgets

Qt = QtCore.Qt


def label(text: str = "", *, wrap: bool = False) -> QtWidgets.QLabel:
    """A label that never reads a node's name as markup."""
    widget = QtWidgets.QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setText(text)
    return widget


def explain(widget: QtWidgets.QWidget, text: str) -> None:
    """Sets a tooltip."""
    widget.setToolTip(tooltip(text))


def tooltip(text: str) -> str:
    """Only markup wraps, so the text is escaped into some."""
    return f"<p>{html.escape(text)}</p>"


def button(name: str, text: str, action: Callable[[], object]) -> QtWidgets.QPushButton:
    """A button that scripts and tests can find by `name`."""
    widget = QtWidgets.QPushButton(text)
    widget.setObjectName(name)
    widget.clicked.connect(lambda *_: action())
    return widget


def check_box(name: str, text: str, action: Callable[[bool], object]) -> QtWidgets.QCheckBox:
    """A check box whose `action` hears the user's clicks, but not `setChecked`."""
    widget = QtWidgets.QCheckBox(text)
    widget.setObjectName(name)
    widget.clicked.connect(lambda *_: action(widget.isChecked()))
    return widget


def menu_button(name: str, items: Iterable[tuple[str, str, Callable[[], object]]]) -> Any:
    """A small button with a menu of names, texts and actions. An empty name is a separator."""
    widget = QtWidgets.QToolButton()
    widget.setObjectName(name)
    widget.setText("…")
    widget.setAutoRaise(True)
    widget.setPopupMode(QtWidgets.QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    menu = QtWidgets.QMenu(widget)
    for key, text, action in items:
        item = menu.addAction(text) if key else menu.addSeparator()
        item.setObjectName(key)
        item.triggered.connect(lambda *_, action=action: action())
    widget.setMenu(menu)
    return widget


def message_box(parent: QtWidgets.QWidget, text: str) -> QtWidgets.QMessageBox:
    """A dialog that never reads a node's name as markup."""
    box = QtWidgets.QMessageBox(parent)
    box.setWindowTitle("springchain")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def row(*parts: Any, stretch: int | None = None, parent: Any = None) -> QtWidgets.QHBoxLayout:
    """Widgets side by side. The one at `stretch` takes the spare room, and so does a None."""
    layout = QtWidgets.QHBoxLayout() if parent is None else QtWidgets.QHBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    for index, part in enumerate(parts):
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(part, int(index == stretch))
    return layout


def column(parent: QtWidgets.QWidget, *parts: Any, margin: int = 0) -> QtWidgets.QVBoxLayout:
    """Widgets and layouts from top to bottom. A None takes the spare room."""
    layout = QtWidgets.QVBoxLayout(parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QtWidgets.QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def timer(parent: QtCore.QObject, milliseconds: int, action: Callable[[], object]) -> QtCore.QTimer:
    """A timer that fires once for each `start`, and dies with its parent."""
    result = QtCore.QTimer(parent)
    result.setSingleShot(True)
    result.setInterval(milliseconds)
    result.timeout.connect(lambda: action())
    return result


def run(loop: Any) -> int:
    """Runs an application's or a dialog's event loop."""
    return (loop.exec if hasattr(loop, "exec") else loop.exec_)()


def position(event: Any) -> QtCore.QPointF:
    """Where a mouse event happened in its widget."""
    return event.position() if hasattr(event, "position") else event.localPos()


class _WheelGuard(QtCore.QObject):
    def eventFilter(self, watched: Any, event: QtCore.QEvent) -> bool:
        if isinstance(event, QtGui.QWheelEvent) and not watched.hasFocus():
            event.ignore()
            return True
        return False


def guard_wheel(widget: QtWidgets.QWidget) -> None:
    """Lets the wheel scroll the page, and change the widget's value only once it has the focus."""
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_WheelGuard(widget))
