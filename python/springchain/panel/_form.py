"""The controls of one entry, laid out from the settings table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Collection, Mapping, Sequence

from ..host import _keyable
from ..host._document import AUTOMATIC_TIMES, FIRST_JIGGLE_LIMIT
from ..table import Setting
from . import _widgets as w
from ._fields import Binding, KeyedOn, Keying, Units, make_field
from .qt import QtWidgets

if TYPE_CHECKING:
    from ._session import Session

#: Any other kind shows a missing value by itself, as an empty box or a choice of none.
_NEEDS_A_VALUE = ("number", "time", "direction")
#: With no value these are off, where others are left to the bake.
_OFF_WITHOUT = ("hinge", "jiggle_limit")
_JIGGLE_DETAILS = ("jiggle_frequency", "jiggle_damping", "jiggle_limit")


class Form(QtWidgets.QWidget):
    """A label and a control for each setting. Those that the entry has no use for are hidden."""

    def __init__(
        self, session: Session, settings: Sequence[Setting], index: Callable[[], int]
    ) -> None:
        super().__init__()
        self._grid = QtWidgets.QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("0" * 12))
        self._rows = [_Row(session, setting, index) for setting in settings]
        for place, row in enumerate(self._rows):
            self._grid.addWidget(row.label, place, 0)
            self._grid.addWidget(row.control, place, 1)

    def present(
        self,
        values: dict[str, Any],
        units: Units,
        keyed: Mapping[str, str],
        without: Collection[str],
    ) -> None:
        """Shows the values in force, `without` those that another form shows.

        `keyed` names the node of each that is an attribute.
        """
        for row in self._rows:
            is_used = row.setting.name not in without and _is_used(row.setting, values, keyed)
            row.label.setVisible(is_used)
            row.control.setVisible(is_used)
            if is_used:
                row.present(values, units, keyed.get(row.setting.name))


class _Row:
    def __init__(self, session: Session, setting: Setting, index: Callable[[], int]) -> None:
        self.setting, self._session, self._index = setting, session, index
        self._value: Any = None
        self._fallback: Any = None
        host, keying = session.document.host, None
        if _keyable.curve_for(host, setting):
            keying = Keying(
                self._make_keyable, self._stop_keying if host.keys_any_setting else None
            )
        self._field = make_field(Binding(setting, session.language, self._set, self._pick, keying))
        self.label = w.label(setting.label[session.language])
        self.control: QtWidgets.QWidget = self._field

        self._automatic = None
        may_lack = setting.default is None and setting.name != "radius"
        if may_lack and setting.kind in _NEEDS_A_VALUE:
            self._automatic = w.check_box(
                "automatic",
                session.say("choice.none" if setting.name in _OFF_WITHOUT else "automatic"),
                lambda on: self._set(None if on else self._fallback),
            )
            self.control = QtWidgets.QWidget()
            w.row(self._automatic, self._field, stretch=1, parent=self.control)
        self.control.setObjectName(f"{setting.scope}.{setting.name}")
        for widget in (self.label, self.control):
            w.explain(widget, setting.help[session.language])

    def present(self, values: dict[str, Any], units: Units, keyed_on: str | None) -> None:
        name = self.setting.name
        self._value = values.get(name)
        if self.setting.kind in _NEEDS_A_VALUE and self._value is None:
            # No host runs its bones along Z, so a hinge about it swings them.
            toward = "z" if name == "hinge" else self._session.scene.up
            up = [float(axis == toward) for axis in "xyz"]
            fallbacks = {**AUTOMATIC_TIMES, "end_radius": values.get("radius"), "unit": units.unit}
            fallbacks["jiggle_limit"] = FIRST_JIGGLE_LIMIT / units.unit / (units.scale or 1.0)
            self._fallback = up if self.setting.kind == "direction" else fallbacks.get(name) or 0
        if self._automatic:
            self._automatic.setChecked(self._value is None)
            self._automatic.setVisible(keyed_on is None)
            self._field.setVisible(self._value is not None or keyed_on is not None)
        if keyed_on is None:
            self._field.present(self._fallback if self._value is None else self._value, units)
        else:
            self._field.present(KeyedOn(keyed_on), units)

    def _set(self, value: Any) -> None:
        self._session.set(self.setting.scope, self._index(), self.setting.name, value)

    def _pick(self) -> None:
        def pick() -> None:
            names = self._session.selection()
            value = names if self.setting.kind == "nodes" else names[0]
            self._session.document.set(self.setting.scope, self._index(), self.setting.name, value)

        self._session.edit(pick)

    def _make_keyable(self) -> None:
        self._session.make_keyable(self.setting.scope, self._index(), self.setting.name)

    def _stop_keying(self) -> None:
        self._session.stop_keying(self.setting.scope, self._index(), self.setting.name)


def _is_used(setting: Setting, values: dict[str, Any], keyed: Mapping[str, str]) -> bool:
    if setting.scope == "chain":
        is_listed = "joints" in values
        conditions = {
            **dict.fromkeys(("root", "end", "exclude"), not is_listed),
            "joints": is_listed,
            "snap": values["collision"] == "tip",
            **dict.fromkeys(("hinge_range", "hinge_play"), "hinge" in values),
            **dict.fromkeys(_JIGGLE_DETAILS, values["jiggle"] != 0 or "jiggle" in keyed),
            "link_strength": values["link"] != "none",
        }
        return conditions.get(setting.name, True) and setting.solver in (None, values["solver"])
    return not setting.shapes or values["shape"] in setting.shapes
