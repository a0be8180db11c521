"""A control for each kind of setting. It shows times in frames and lengths in world units."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any, Callable, Sequence

from .. import labels
from ..host import _ramps
from ..host._document import TIPS, tip_kind
from ..host._hierarchy import listed
from ..host._timing import to_frames
from ..table import Setting, presets
from . import _widgets as w
from .qt import QtCore, QtWidgets

_STEPS = 1000
_UNBOUNDED = (-1e9, 1e9)
_UNITS = {1.0: "m", 0.01: "cm", 0.001: "mm", 0.0254: "in", 0.3048: "ft"}
#: In metres, the end of a slider for a length, unless its value is larger.
_LONG = 0.25
#: A ramp of more points gets one dial, until the user asks for each.
_MOST_DIALS = 3


@dataclass(frozen=True)
class Units:
    """How to show an entry's values."""

    fps: float
    #: Metres per scene unit.
    unit: float
    #: Scene units per unit of the entry's node.
    scale: float


@dataclass(frozen=True)
class Keying:
    """Makes a setting an attribute in the scene, and if the host can, deletes that again."""

    start: Callable[[], None]
    stop: Callable[[], None] | None


@dataclass(frozen=True)
class KeyedOn:
    """Stands for a value that an attribute of this node overrides."""

    node: str


@dataclass(frozen=True)
class Binding:
    """What a control edits, and what it may ask of the panel."""

    setting: Setting
    language: str
    #: Takes a new value, or None to clear the key.
    changed: Callable[[Any], None]
    #: Sets the key to the selected nodes.
    pick: Callable[[], None]
    #: Set if the setting can be an attribute in the scene.
    keying: Keying | None

    def say(self, key: str) -> str:
        """A label in the panel's language."""
        return labels.text(key, self.language)


class Field(QtWidgets.QWidget):
    """The control of one setting."""

    def __init__(self, binding: Binding) -> None:
        super().__init__()
        self.binding = binding

    def present(self, value: Any, units: Units) -> None:
        """Shows a value, without reporting it as a change."""
        raise NotImplementedError


def make_field(binding: Binding) -> Field:
    """The control that suits a setting."""
    kinds = {
        **dict.fromkeys(("number", "integer", "time"), NumberField),
        **dict.fromkeys(("vector", "direction", "offset"), VectorField),
        "interval": IntervalField,
        "flag": FlagField,
        "choice": ChoiceField,
        "tip": TipField,
    }
    return kinds.get(binding.setting.kind, TextField)(binding)


class SpinBox(QtWidgets.QDoubleSpinBox):
    """Reports a number once it is typed, and shows no trailing zeros."""

    def __init__(self, changed: Callable[[float], None], decimals: int = 4) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(*_UNBOUNDED)
        self.setKeyboardTracking(False)
        self.setLocale(QtCore.QLocale.c())
        self.setButtonSymbols(QtWidgets.QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9))
        w.guard_wheel(self)
        self.valueChanged.connect(lambda *_: changed(self.value()))

    def present(self, value: float, bounds: Sequence[float] = _UNBOUNDED, suffix: str = "") -> None:
        """Shows a value, without reporting it as a change."""
        self.blockSignals(True)
        self.setRange(*bounds)
        self.setSuffix(suffix)
        self.setValue(value)
        self.blockSignals(False)

    def textFromValue(self, val: float) -> str:
        text = f"{val:.{self.decimals()}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text


class Dial(QtWidgets.QWidget):
    """One number, as a slider beside a box. The box reaches values that the slider does not."""

    def __init__(self, binding: Binding, changed: Callable[[Any], None]) -> None:
        super().__init__()
        self._binding, self._changed = binding, changed
        self._factor, self._span = 1.0, (0.0, 1.0)
        setting = binding.setting
        self.caption = w.label()
        self._slider = QtWidgets.QSlider(w.Qt.Orientation.Horizontal)
        self._slider.setRange(0, _STEPS)
        self._slider.setSingleStep(_STEPS // 100)
        self._slider.setPageStep(_STEPS // 10)
        self._slider.valueChanged.connect(self._slid)
        w.guard_wheel(self._slider)
        decimals = 0 if setting.kind == "integer" else 6 if setting.unit == "m" else 4
        self._box = SpinBox(self._report, decimals)
        has_slider = setting.slider is not None or setting.unit == "length"
        parts = (self._slider, self._box) if has_slider else (self._box, None)
        w.row(self.caption, *parts, stretch=1 if has_slider else None, parent=self)
        self.caption.hide()

    def present(self, value: Any, units: Units) -> None:
        """Shows a value in the setup's own unit."""
        setting = self._binding.setting
        self._factor, suffix = _unit_of(self._binding, units)
        shown = to_frames(value, units.fps) if setting.kind == "time" else value * self._factor
        bounds = [bound * self._factor for bound in setting.range or _UNBOUNDED]
        self._box.present(shown, bounds, suffix)
        if self._slider.isSliderDown():
            return
        low, high = [end * self._factor for end in setting.slider or (0.0, 0.0)]
        if setting.slider is None:
            high = _LONG / units.unit
            high *= 2 ** math.ceil(math.log2(max(1.0, 1.25 * shown / high)))
        self._span = (low, high)
        self._box.setSingleStep(1 if setting.kind != "number" else (high - low) / 100)
        self._slider.blockSignals(True)
        self._slider.setValue(round(_STEPS * min(max((shown - low) / (high - low), 0), 1)))
        self._slider.blockSignals(False)

    def _slid(self, step: int) -> None:
        low, high = self._span
        digits = 2 - math.floor(math.log10(high - low))
        is_whole = self._binding.setting.kind in ("integer", "time")
        self._report(round(low + (high - low) * step / _STEPS, 0 if is_whole else digits))

    def _report(self, shown: float) -> None:
        kind = self._binding.setting.kind
        if kind == "time":
            self._changed(f"{shown:.10g}f")
        else:
            self._changed(round(shown) if kind == "integer" else shown / self._factor)


class NumberField(Field):
    """A number, a ramp with a dial for each of its points, or a note that it is keyed."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._value: Any = 0.0
        self._dials: list[Dial] = []
        self._is_unfolded = False
        self._note = w.label()
        stack = QtWidgets.QWidget()
        self._stack = w.column(stack, self._note)
        self._stack.setSpacing(2)

        items: list[tuple[str, Callable[[], object]]] = [("constant", self._flatten)]
        if binding.setting.ramp:
            items += [("ramp", lambda: self._resample(2)), ("ramp.add", self._add_point)]
            items.append(("ramp.unfold", self._unfold))
        if binding.keying:
            items.append(("make_keyable", binding.keying.start))
        self._has_choices = len(items) > 1
        if binding.keying and binding.keying.stop:
            items.append(("stop_keying", binding.keying.stop))
        self._menu = w.menu_button("menu", [(key, binding.say(key), act) for key, act in items])
        policy = self._menu.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._menu.setSizePolicy(policy)
        w.row(stack, self._menu, stretch=0, parent=self).setSpacing(2)

    def present(self, value: Any, units: Units) -> None:
        self._value = value
        is_keyed = isinstance(value, (dict, KeyedOn))
        points = [] if is_keyed else self._points()
        points = [_ramps.peak(points)] if self._is_folded() else points
        while len(self._dials) < len(points):
            place = len(self._dials)
            self._dials.append(Dial(self.binding, lambda new, at=place: self._set_point(at, new)))
            self._stack.addWidget(self._dials[-1])
        captions = {len(points) - 1: "ramp.tip", 0: "ramp.root"}
        for place, dial in enumerate(self._dials):
            dial.setVisible(place < len(points))
            if place < len(points):
                dial.present(points[place], units)
                dial.caption.setText(self.binding.say(captions.get(place, "")))
                dial.caption.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 5))
                dial.caption.setVisible(len(points) > 1)
        say, is_attribute = self.binding.say, isinstance(value, KeyedOn)
        self._note.setText(say("keyed.scene").format(value.node) if is_attribute else say("keyed"))
        self._note.setVisible(is_keyed)
        actions = self._menu.menu().actions()
        for action in actions:
            name = action.objectName()
            applies = name != "ramp.unfold" or self._is_folded()
            action.setVisible(applies and (name == "stop_keying") == is_attribute)
        has_actions = any(action.isVisible() for action in actions)
        self._menu.setVisible(has_actions if is_keyed else self._has_choices)

    def _points(self) -> list[Any]:
        if isinstance(self._value, dict):
            return [self._value["keys"][0][1]]
        return list(self._value) if isinstance(self._value, list) else [self._value]

    def _is_folded(self) -> bool:
        return len(self._points()) > _MOST_DIALS and not self._is_unfolded

    def _unfold(self) -> None:
        self._is_unfolded = True
        self.binding.changed(self._value)

    def _set_point(self, place: int, value: Any) -> None:
        points = self._points()
        if self._is_folded():
            self.binding.changed(_ramps.with_peak(self.binding.setting, points, value))
            return
        points[place] = value
        self.binding.changed(points if len(points) > 1 else value)

    def _flatten(self) -> None:
        points = self._points()
        self.binding.changed(_ramps.peak(points) if self._is_folded() else points[0])

    def _add_point(self) -> None:
        self._is_unfolded = True
        self._resample(len(self._points()) + 1)

    def _resample(self, count: int) -> None:
        """The same slope, through `count` evenly spaced points."""
        points = self._points()
        places = [divmod(index * (len(points) - 1) / (count - 1), 1) for index in range(count)]
        points.append(points[-1])
        self.binding.changed([points[int(i)] * (1 - t) + points[int(i) + 1] * t for i, t in places])


class VectorField(Field):
    """X, Y and Z, or the one distance that a plane's offset may be."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._values: list[float] = []
        self._factor = 1.0
        self._boxes = [SpinBox(lambda new, axis=axis: self._set(axis, new)) for axis in range(3)]
        w.row(*self._boxes, None, parent=self)

    def present(self, value: Any, units: Units) -> None:
        self._values = list(value) if isinstance(value, list) else [value]
        self._factor = 1.0 if self.binding.setting.kind == "direction" else units.scale
        for axis, box in enumerate(self._boxes):
            box.setVisible(axis < len(self._values))
        for box, number in zip(self._boxes, self._values):
            box.present(number * self._factor)

    def _set(self, axis: int, shown: float) -> None:
        values = list(self._values)
        values[axis] = shown / self._factor
        self.binding.changed(values if len(values) > 1 else values[0])


class IntervalField(Field):
    """The least and the most. Either one pushes the other along."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._ends = [0.0, 0.0]
        self._boxes = [SpinBox(lambda new, end=end: self._set(end, new)) for end in range(2)]
        w.row(*self._boxes, None, parent=self)

    def present(self, value: Any, units: Units) -> None:
        self._ends = list(value)
        setting = self.binding.setting
        for box, end in zip(self._boxes, self._ends):
            box.present(end, setting.range or _UNBOUNDED, setting.unit)

    def _set(self, end: int, value: float) -> None:
        least, most = self._ends
        self.binding.changed([min(least, value), value] if end else [value, max(most, value)])


class TipField(Field):
    """The bone that the host knows, a multiple of the bone before, or an offset."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        changed = binding.changed
        self._dial = Dial(binding, changed)
        as_offset = Binding(**{**vars(binding), "changed": lambda new: changed({"offset": new})})
        self._offset = VectorField(as_offset)
        self._shown = ""
        self._kind = QtWidgets.QComboBox()
        self._kind.addItems([binding.say(f"tip.{kind}") for kind in TIPS])
        self._kind.activated.connect(lambda *_: self._chosen())
        w.guard_wheel(self._kind)
        w.column(self, self._kind, self._dial, self._offset).setSpacing(2)

    def present(self, value: Any, units: Units) -> None:
        kind = self._shown = tip_kind(value)
        self._kind.setCurrentIndex(list(TIPS).index(kind))
        self._offset.setVisible(kind == "offset")
        self._dial.setVisible(kind == "multiple")
        if kind == "offset":
            self._offset.present(value["offset"], units)
        elif kind == "multiple":
            self._dial.present(value, units)

    def _chosen(self) -> None:
        kind = list(TIPS)[self._kind.currentIndex()]
        if kind != self._shown:
            self.binding.changed(TIPS[kind])


class FlagField(Field):
    """On or off."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._box = w.check_box("flag", "", binding.changed)
        w.row(self._box, parent=self)

    def present(self, value: Any, units: Units) -> None:
        self._box.setChecked(bool(value))


class ChoiceField(Field):
    """One of a few words, or none if the setting has no default."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        setting, language = binding.setting, binding.language
        self._choices = [None] * (setting.default is None) + list(setting.choices)
        self._box = QtWidgets.QComboBox()
        w.guard_wheel(self._box)
        named = {preset.name: preset for preset in presets() if setting.name == "preset"}
        for place, choice in enumerate(self._choices):
            if choice in named:
                preset = named[choice]
                self._box.addItem(preset.label[language])
                self._box.setItemData(place, preset.help[language], w.Qt.ItemDataRole.ToolTipRole)
            elif choice is None:
                self._box.addItem(binding.say("choice.none" if named else "automatic"))
            else:
                self._box.addItem(binding.say(f"choice.{choice}").replace("choice.", ""))
        self._box.activated.connect(lambda *_: self._chosen())
        w.row(self._box, stretch=0, parent=self)

    def present(self, value: Any, units: Units) -> None:
        self._box.setCurrentIndex(self._choices.index(value))

    def _chosen(self) -> None:
        self.binding.changed(self._choices[self._box.currentIndex()])


class TextField(Field):
    """A name, or names or frames between commas. Names that hold commas are shown as JSON."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._shown = ""
        self._line = QtWidgets.QLineEdit()
        self._line.setMaxLength(2**30)  # Stored poses are long, and Qt would cut them short.
        self._line.editingFinished.connect(self._typed)
        layout = w.row(self._line, stretch=0, parent=self)
        if binding.setting.kind in ("node", "nodes"):
            pick = QtWidgets.QToolButton()
            pick.setObjectName("pick")
            pick.setArrowType(w.Qt.ArrowType.LeftArrow)
            pick.clicked.connect(lambda *_: binding.pick())
            w.explain(pick, binding.say("pick"))
            layout.addWidget(pick)

    def present(self, value: Any, units: Units) -> None:
        names = listed(value)
        if self.binding.setting.kind == "times":
            names = [f"{to_frames(time, units.fps):g}" for time in value or ()]
        is_awkward = value == [] or any("," in n or n != n.strip() or n[:1] == "[" for n in names)
        is_json = is_awkward and self._is_list()
        shown = json.dumps(names, ensure_ascii=False) if is_json else ", ".join(names)
        if value and self.binding.setting.kind in ("clips", "poses"):
            shown = json.dumps(value, ensure_ascii=False)
        if shown != self._shown or not self._line.hasFocus():
            self._shown = shown
            self._line.setText(shown)
            self._line.setCursorPosition(0)

    def _is_list(self) -> bool:
        return self.binding.setting.kind in ("nodes", "colliders", "times", "clips", "poses")

    def _typed(self) -> None:
        text = self._line.text()
        if text == self._shown:
            return
        if not self._is_list():
            self.binding.changed(text or None)
            return
        try:
            items = list(json.loads(text)) if text.lstrip().startswith("[") else None
        except ValueError:
            items = None
        if items is None:
            items = [item.strip() for item in text.replace("，", ",").split(",") if item.strip()]
            items = items or None
        if items and self.binding.setting.kind in ("times", "poses"):
            items = [f"{item}f" if str(item)[-1:].isdigit() else item for item in items]
        self.binding.changed(items)


def _unit_of(binding: Binding, units: Units) -> tuple[float, str]:
    """What multiplies a setup's number for showing, and what follows it."""
    setting = binding.setting
    if setting.kind == "time":
        return units.fps, binding.say("frames")
    if setting.unit == "length":
        names = [
            name for size, name in _UNITS.items() if math.isclose(size, units.unit, rel_tol=1e-6)
        ]
        return units.scale, "".join(f" {name}" for name in names)
    return 1.0, setting.unit if setting.unit in ("", "°") else f" {setting.unit}"
