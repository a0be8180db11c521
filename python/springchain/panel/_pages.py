"""The panel's tabs: a list of entries over the controls of the current one."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from ..errors import HostError
from ..host import _cloth, _posing, add_capsules, add_object, chains_from_selection, poses
from ..host._document import title_of
from ..host.authoring import _FORCES
from ..table import setting, settings
from . import _widgets as w
from ._fields import Units
from ._form import Form
from ._session import Session
from ._view import chain_colour
from .qt import QtGui, QtWidgets

#: What each page can add. These are also the keys of the buttons' labels.
_ACTIONS = {
    "chain": ("add_chain",),
    "collider": ("add_capsule", "add_sphere", "add_box", "add_plane", "use_selected"),
    "wind": ("add_wind", "use_selected"),
    "explosion": ("add_explosion", "use_selected"),
    "link": ("add_link",),
    "top": (),
}
SCOPES = tuple(_ACTIONS)
#: The bar beside Bake has the first two, and the button that adds a collider chooses its shape.
_ELSEWHERE = ("range", "loop", "shape")
_LISTED_ROWS = 4


class Page(QtWidgets.QScrollArea):
    """The entries of one scope. The top level is a single entry, and has no list."""

    def __init__(self, session: Session, scope: str) -> None:
        super().__init__()
        self._session, self._scope = session, scope
        self.setWidgetResizable(True)
        self.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(w.Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self._list = QtWidgets.QListWidget()
        self._list.setObjectName(f"{scope}.list")
        self._list.setHorizontalScrollBarPolicy(w.Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentRowChanged.connect(lambda *_: session.redraw())
        self._list.itemChanged.connect(self._ticked)
        self._hint = w.label(session.say(f"{scope}.hint"), wrap=True)
        self._remove = w.button(f"{scope}.remove", session.say("remove"), self._remove_current)
        buttons = [
            w.button(f"{scope}.{key}", session.say(key), lambda key=key: self._add(key))
            for key in _ACTIONS[scope]
        ]
        self._mirror = self._button("mirror", lambda: session.mirror(self._index()))
        buttons += [self._mirror, self._remove] if scope == "collider" else [self._remove]

        rows = [row for row in settings(scope) if row.name not in _ELSEWHERE]
        main = [row for row in rows if row.main or scope == "top"]
        cloth = [setting(key) for key in _cloth.KEYS] if scope == "chain" else []
        self._main = Form(session, main + cloth, self._index)
        self._rest = Form(session, [row for row in rows if row not in main], self._index)
        self._more = w.check_box(f"{scope}.more", session.say("more"), lambda _: session.redraw())
        self._has_more = len(main) < len(rows)

        self._poses = QtWidgets.QWidget()
        if scope == "chain":
            pose_buttons = [self._pose_button(key) for key in poses.BUTTONS]
            pose_buttons += [self._posing_button(key) for key in _posing.BUTTONS]
            w.column(self._poses, *(w.row(*pose_buttons[at : at + 2]) for at in (0, 2, 4)))

        content = QtWidgets.QWidget()
        bars = [w.row(*buttons[start : start + 3]) for start in range(0, len(buttons), 3)]
        head = [] if scope == "top" else [*bars, self._hint, self._list]
        w.column(content, *head, self._main, self._more, self._poses, self._rest, None, margin=8)
        self.setWidget(content)

    def present(self) -> None:
        """Shows the document as it is now."""
        document, scope = self._session.document, self._scope
        count = document.count(scope)
        if scope != "top":
            self._present_list(count)
        self._main.setVisible(count > 0)
        self._poses.setVisible(count > 0 and scope == "chain" and self._more.isChecked())
        self._more.setVisible(count > 0 and self._has_more)
        self._rest.setVisible(count > 0 and self._more.isChecked())
        if count:
            index, scene = self._index(), self._session.scene
            values = document.values(scope, index)
            keyed = {key: own.node.name for key, own in document.scene_keyed(scope, index).items()}
            units = Units(scene.fps, scene.unit, document.scale(scope, index))
            is_cloth = _cloth.is_cloth(values)
            below = () if is_cloth or scope != "chain" else _cloth.KEYS
            self._main.present(values, units, keyed, without=below)
            if self._more.isChecked():
                self._rest.present(values, units, keyed, without=_cloth.KEYS if is_cloth else ())

    def _pose_button(self, key: str) -> QtWidgets.QPushButton:
        return self._button(key, lambda: self._session.press_pose(key, self._index()))

    def _posing_button(self, key: str) -> QtWidgets.QPushButton:
        return self._button(key, lambda: self._session.pose(key, self._index()))

    def _button(self, key: str, action: Callable[[], None]) -> QtWidgets.QPushButton:
        button = w.button(f"{self._scope}.{key}", self._session.say(key), action)
        w.explain(button, self._session.say(f"{key}.help"))
        return button

    def _present_list(self, count: int) -> None:
        document, view = self._session.document, self._list
        view.blockSignals(True)
        while view.count() > count:
            view.takeItem(view.count() - 1)
        while view.count() < count:
            view.addItem("")
        for index in range(count):
            item = view.item(index)
            item.setText(self._title(document.entry(self._scope, index)))
            if self._scope == "chain":
                states = w.Qt.CheckState
                item.setCheckState(
                    states.Unchecked if index in document.skipped else states.Checked
                )
                swatch = QtGui.QPixmap(10, 10)
                swatch.fill(chain_colour(index))
                item.setIcon(QtGui.QIcon(swatch))
        view.setCurrentRow(min(self._index(), count - 1))
        view.blockSignals(False)
        rows = min(max(count, 2), _LISTED_ROWS)
        view.setFixedHeight(rows * max(view.sizeHintForRow(0), 1) + 2 * view.frameWidth() + 2)
        view.setVisible(count > 0)
        self._hint.setVisible(count == 0)
        for button in (self._mirror, self._remove):
            button.setEnabled(count > 0)

    def _title(self, entry: Mapping[str, Any]) -> str:
        title = title_of(entry, self._session.language)
        return title or entry.get("shape") or self._session.say(self._scope)

    def _index(self) -> int:
        return max(self._list.currentRow(), 0)

    def _ticked(self, item: QtWidgets.QListWidgetItem) -> None:
        index, document = self._list.row(item), self._session.document
        is_ticked = item.checkState() == w.Qt.CheckState.Checked
        self._session.edit(
            lambda: (document.skipped.discard if is_ticked else document.skipped.add)(index)
        )

    def _add(self, action: str) -> None:
        session, scope = self._session, self._scope
        session.edit(lambda: session.document.add(scope, self._new_entries(action)))
        self._list.setCurrentRow(self._list.count() - 1)

    def _new_entries(self, action: str) -> list[dict[str, Any]]:
        session, document = self._session, self._session.document
        if action == "add_chain":
            session.selection()
            return chains_from_selection(document.host, document.setup)
        if action == "add_link":
            return [{"joints": session.selection()}]
        if action == "add_capsule":
            return add_capsules(document.host, document.setup)
        if action != "use_selected":
            return [add_object(document.host, action[len("add_") :], document.setup)]
        names = session.selection()
        for name in names:
            if self._scope == "collider" and not document.describes(name):
                raise HostError(session.say("not_a_collider").format(name))
        return [{"node": name, **_FORCES.get(self._scope, {})} for name in names]

    def _remove_current(self) -> None:
        self._session.edit(lambda: self._session.document.remove(self._scope, self._index()))
