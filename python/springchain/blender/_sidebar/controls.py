"""A Blender property for each row of the settings table, in each language."""

from __future__ import annotations

import json
from typing import Any, Callable, Iterator, Sequence

from ... import labels
from ...host import _ramps
from ...host._document import AUTOMATIC_TIMES, FIRST_JIGGLE_LIMIT, TIPS, tip_kind
from ...host._hierarchy import Hierarchy, listed
from ...host._timing import to_frames
from ...table import _LISTS, Setting, presets, settings
from .._bpy import bpy
from .._host import BlenderHost
from . import live, session

_LOOPS = {"off": False, "on": True, "open": "open", "auto": "auto"}
_VECTORS = ("vector", "direction", "offset")
_LISTED = ("nodes", "colliders", "times", "clips", "poses")
_MOST_INT = 2**31 - 1


def classes() -> list[Any]:
    """A group for each scope and language, and last the sidebar's state, which holds them."""
    groups = {
        f"{scope}_{language}": _group(f"{scope}_{language}", dict(_properties(scope, language)))
        for scope in session.SCOPES
        for language in labels.LANGUAGES
    }
    languages = [("auto", "Blender", "Follow Blender's language")]
    languages += [(each, labels.text("language", each), "") for each in labels.LANGUAGES]
    own = {
        "setup": bpy.props.StringProperty(options={"HIDDEN"}),
        "language": bpy.props.EnumProperty(name="Language", items=languages, options=set()),
        "actions": bpy.props.StringProperty(
            name="Actions",
            description="Names or wildcards, with commas between them. Empty for all actions",
            options=set(),
        ),
        "live_bake": bpy.props.BoolProperty(
            name=labels.text("live_bake"),
            description=labels.text("live_bake.help").rstrip("."),
            options=set(),
            get=lambda state: live.is_on(),
            set=_switch_live_bake,
        ),
        "more": bpy.props.BoolProperty(name="More settings", options=set()),
        **{scope: bpy.props.IntProperty(min=0, options={"HIDDEN"}) for scope in _LISTS},
        **{name: bpy.props.PointerProperty(type=group) for name, group in groups.items()},
    }
    return [*groups.values(), _group("state", own)]


def group(scope: str) -> Any:
    """The properties of a scope's active entry, in the sidebar's language."""
    state = bpy.context.window_manager.springchain if live.is_on() else session.state()
    return getattr(state, f"{scope}_{session.language()}")


def name_of(row: Setting) -> str:
    """A setting's property. Every group has a `name` already."""
    return "own_name" if row.name == "name" else row.name


def _switch_live_bake(state: Any, on: bool) -> None:
    with session.guard():
        live.switch(on)


def _group(name: str, properties: dict[str, Any]) -> Any:
    base = (bpy.types.PropertyGroup,)
    return type(f"SPRINGCHAIN_PG_{name}", base, {"__annotations__": properties})


def _properties(scope: str, language: str) -> Iterator[tuple[str, Any]]:
    for row in settings(scope):
        control = _Control(row, language)
        yield name_of(row), control.main()
        if row.ramp:
            yield (
                f"{name_of(row)}_ramp",
                control.numbers(2, lambda value: value, lambda value: value),
            )
            yield f"{name_of(row)}_peak", control.peak()
        if row.kind == "tip":
            yield "tip_offset", control.numbers(3, _offset, lambda value: {"offset": value})
            yield "tip_kind", control.tip_kind()
        if row.name in AUTOMATIC_TIMES:
            yield f"{row.name}_automatic", control.is_automatic()
        if row.name == "jiggle_limit":
            yield "has_jiggle_limit", control.has_limit()
        if row.kind == "range":
            yield "has_range", control.has_range()


class _Control:
    """Makes the properties of one setting. They show frames and world units."""

    def __init__(self, row: Setting, language: str) -> None:
        self._row, self._language = row, language

    def main(self) -> Any:
        """The property that edits a plain value."""
        row, props = self._row, bpy.props
        if row.kind == "flag":
            return self._bound(props.BoolProperty, bool, bool)
        if row.kind in ("choice", "loop"):
            return self._choice()
        if row.kind == "integer":
            return self._bound(props.IntProperty, _whole, int, **self._limits(_whole))
        if row.kind == "range":
            return self._bound(props.IntVectorProperty, _range, _to_times, size=2)
        if row.kind == "time":
            return self._bound(props.FloatProperty, _frames, _to_time, precision=1, step=100)
        if row.name == "hinge":
            return self.numbers(3, self._vector, lambda axis: axis if any(axis) else None)
        if row.kind == "interval":
            return self.numbers(2, list, sorted)
        if row.kind in _VECTORS:
            return self.numbers(3, self._vector, lambda value: value)
        if row.kind in ("number", "tip"):
            return self.numbers(1, lambda value: [self._number(value)], lambda value: value[0])
        show, parse = (_to_text, _from_text) if row.kind in _LISTED else (_text, _or_none)
        searches = {"search": _node_names} if row.kind in ("node", "nodes") else {}
        return self._bound(props.StringProperty, show, parse, **searches)

    def numbers(self, size: int, show: Callable[[Any], Any], parse: Callable[[Any], Any]) -> Any:
        """A property of `size` numbers. `show` and `parse` go between a value and their list."""
        row = self._row

        def scale() -> float:
            return session.view().scale.get(row.scope, 1.0) if row.unit == "length" else 1.0

        def shown(value: Any) -> Any:
            found = show(value)
            found = found if isinstance(found, list) and len(found) == size else [0.0] * size
            return [each * scale() for each in found] if size > 1 else found[0] * scale()

        def parsed(value: Any) -> Any:
            # Blender's numbers are single precision, so 0.7 would be saved as 0.699999988.
            values = value if size > 1 else [value]
            return parse([float(f"{each / scale():.6g}") for each in values])

        options = {**self._limits(float), "unit": "LENGTH" if row.unit == "length" else "NONE"}
        if size == 1:
            return self._bound(bpy.props.FloatProperty, shown, parsed, precision=3, **options)
        return self._bound(bpy.props.FloatVectorProperty, shown, parsed, size=size, **options)

    def peak(self) -> Any:
        """A ramp of many points, which keeps its shape."""

        def parse(value: list[float]) -> Any:
            points = session.view().values[self._row.scope][self._row.name]
            return _ramps.with_peak(self._row, _points(points), value[0])

        return self.numbers(1, lambda points: [_ramps.peak(_points(points))], parse)

    def has_range(self) -> Any:
        """Whether the setup has a range of its own. It starts as the scene's."""
        return self._bound(
            bpy.props.BoolProperty, bool, lambda on: _to_times(_range(None)) if on else None
        )

    def has_limit(self) -> Any:
        """Whether a jiggle has a limit."""

        def start() -> float:
            metres = BlenderHost().scene().unit * (session.view().scale.get("chain") or 1.0)
            return FIRST_JIGGLE_LIMIT / metres

        return self._bound(
            bpy.props.BoolProperty,
            lambda limit: limit is not None,
            lambda on: start() if on else None,
        )

    def is_automatic(self) -> Any:
        """Whether a time is left for the bake to choose."""
        start = AUTOMATIC_TIMES[self._row.name]
        return self._bound(
            bpy.props.BoolProperty, lambda time: time is None, lambda on: None if on else start
        )

    def tip_kind(self) -> Any:
        """Which of `TIPS` the chain has. A bone of Blender's runs along Y."""
        kinds, starts = list(TIPS), {**TIPS, "offset": {"offset": [0, 0.1, 0]}}
        items = [(kind, labels.text(f"tip.{kind}", self._language), "") for kind in kinds]

        def parse(place: int) -> Any:
            tip = session.view().values["chain"]["tip"]
            return tip if tip_kind(tip) == kinds[place] else starts[kinds[place]]

        def show(tip: Any) -> int:
            return kinds.index(tip_kind(tip))

        return self._bound(bpy.props.EnumProperty, show, parse, items=items)

    def _choice(self) -> Any:
        row, language = self._row, self._language
        if row.kind == "loop":
            values = list(_LOOPS.values())
            items = [(name, labels.text(f"choice.loop.{name}", language), "") for name in _LOOPS]
        elif row.name == "preset":
            values = [None, *(each.name for each in presets())]
            items = [("none", labels.text("choice.", language), "")]
            items += [(each.name, each.label[language], each.help[language]) for each in presets()]
        else:
            values = [None] * (row.default is None) + list(row.choices)
            keys = ["automatic" if each is None else f"choice.{each}" for each in values]
            items = [
                (each or "automatic", labels.text(key, language), "")
                for each, key in zip(values, keys)
            ]

        def show(value: Any) -> int:
            return values.index(value) if value in values else 0

        return self._bound(bpy.props.EnumProperty, show, values.__getitem__, items=items)

    def _bound(
        self, kind: Any, show: Callable[[Any], Any], parse: Callable[[Any], Any], **options: Any
    ) -> Any:
        """A property whose value is that of the scope's active entry."""
        row = self._row
        blank = {bpy.props.StringProperty: "", bpy.props.BoolProperty: False}.get(kind, 0)
        fallback = [blank] * options["size"] if "size" in options else blank

        def get(group: Any) -> Any:
            try:
                return show(session.view().values.get(row.scope, {}).get(row.name))
            except Exception as error:
                session.tell(session.explain(error), is_error=True)
                return fallback

        def set_(group: Any, value: Any) -> None:
            with session.guard():
                with session.editing() as opened:
                    index = session.active(opened, row.scope)
                    if index >= 0:
                        opened.set(row.scope, index, row.name, parse(value))
                live.value_changed(has_undo_step=isinstance(group.id_data, bpy.types.Scene))

        name, description = row.label[self._language], row.help[self._language].rstrip(".。")
        return kind(name=name, description=description, options=set(), get=get, set=set_, **options)

    def _limits(self, number: Callable[[float], Any]) -> dict[str, Any]:
        hard, soft = self._row.range or (), self._row.slider or ()
        limits = {**dict(zip(("min", "max"), hard)), **dict(zip(("soft_min", "soft_max"), soft))}
        return {name: number(value) for name, value in limits.items()}

    def _number(self, value: Any) -> float:
        """A value that is left out shows what stands in for it."""
        if value is None and self._row.name == "unit":
            return BlenderHost().scene().unit
        if value is None and self._row.name == "end_radius":
            value = session.view().values.get("collider", {}).get("radius")
        return value if isinstance(value, (int, float)) else 0.0

    def _vector(self, value: Any) -> Any:
        return [0.0, 0.0, 1.0] if value is None and self._row.name == "normal" else value


def _points(value: Any) -> list[float]:
    return value if isinstance(value, list) else [value if isinstance(value, (int, float)) else 0.0]


def _offset(tip: Any) -> Any:
    return tip["offset"] if isinstance(tip, dict) else None


def _whole(value: Any) -> int:
    return min(int(value or 0), _MOST_INT)


def _frames(time: Any) -> float:
    render = bpy.context.scene.render
    return to_frames(time or 0, render.fps / render.fps_base)


def _range(times: Sequence[Any] | None) -> list[int]:
    scene = bpy.context.scene
    return (
        [round(_frames(each)) for each in times] if times else [scene.frame_start, scene.frame_end]
    )


def _to_time(frame: float) -> str:
    return f"{frame:.7g}f"


def _to_times(frames: Sequence[float]) -> list[str]:
    return [_to_time(frame) for frame in frames]


def _text(value: Any) -> str:
    return value or ""


def _or_none(text: str) -> str | None:
    return text or None


def _to_text(value: Any) -> str:
    """A list with commas between its items, or in JSON if that would not read back."""
    items = value if isinstance(value, list) else listed(value)
    text = ", ".join(map(str, items))
    return text if (_from_text(text) or []) == items else json.dumps(items, ensure_ascii=False)


def _from_text(text: str) -> list[Any] | None:
    try:
        items = json.loads(text)
    except ValueError:
        items = None
    if not isinstance(items, list):
        items = [item.strip() for item in text.split(",") if item.strip()]
    return items or None


def _node_names(group: Any, context: Any, typed: str) -> list[str]:
    try:
        return Hierarchy(BlenderHost().nodes()).names
    except Exception as error:
        session.tell(session.explain(error), is_error=True)
        return []
