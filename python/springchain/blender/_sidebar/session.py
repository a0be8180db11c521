"""The setup that the sidebar shows, and what it last had to say."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, NamedTuple

from ... import labels
from ...errors import EditedKeysError
from ...host import Span, _current_clip, _cycle, _failure
from ...host._document import Document
from ...host._hierarchy import Hierarchy
from ...host._keyable import Keyed
from ...table import _LISTS
from .. import _clip, _objects, _properties, _setups
from .._bpy import bpy
from .._host import BlenderHost
from .._scene import Handle, handle_of

SCOPES = ("top", *_LISTS)


class Property(NamedTuple):
    """A custom property, by names that Undo cannot invalidate."""

    #: The object's name, and its library's file.
    owner: tuple[str, str | None]
    bone: str | None
    key: str

    @staticmethod
    def of(keyed: Keyed) -> Property:
        owner, bone = handle_of(keyed.node)
        library = owner.library.filepath if owner.library else None
        return Property((owner.name, library), bone, _properties.key_of(keyed.curve))

    def holder(self) -> Any:
        """The object or pose bone that has it."""
        return Handle(bpy.data.objects[self.owner], self.bone).transform


@dataclass(frozen=True)
class View:
    """What the sidebar draws, as plain data that Undo cannot invalidate."""

    name: str = ""
    setup: dict[str, Any] = field(default_factory=dict)
    #: By scope, for its active entry: the index, the values in force, and world units per unit.
    index: dict[str, int] = field(default_factory=dict)
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    scale: dict[str, float] = field(default_factory=dict)
    #: By scope and setting, the custom property that overrides it.
    keyed: dict[str, dict[str, Property]] = field(default_factory=dict)


class LoopFrames(NamedTuple):
    """What there is to say about the frames of a loop that has no range."""

    #: The animation's frames, if they stand in for the playback range.
    own: Span | None = None
    #: Set if the loop would outlast the animation.
    short: _cycle.ShortCycle | None = None


@dataclass
class Message:
    """The report of the last bake, or why the last edit was refused."""

    text: str = ""
    is_error: bool = False


class _Application(BlenderHost):
    """For explaining a failure, which may be that no armature could be chosen."""

    def __init__(self) -> None:
        pass


message = Message()
_cache: dict[str, Any] = {}
#: The words for each unexpected failure since the last press of a button.
_explained: dict[str, str] = {}


def state() -> Any:
    """The sidebar's own properties: the open setup, the active entries and the language."""
    return bpy.context.scene.springchain


def reset() -> None:
    """Forgets what was shown and said."""
    tell("")
    _cache.clear()
    _explained.clear()


def language() -> str:
    """The chosen language, or else Blender's."""
    if state().language != "auto":
        return state().language
    return "zh" if (bpy.app.translations.locale or "").startswith("zh") else "en"


def say(key: str) -> str:
    """One of the panels' labels, in that language."""
    return labels.text(key, language())


def tell(text: str, *, is_error: bool = False) -> None:
    """Shows a message under the Bake button."""
    message.text, message.is_error = text, is_error


def explain(error: Exception) -> str:
    """A failure in plain words. Drawing meets one again and again, and saves it only once."""
    words = _explained.get(repr(error)) or _failure.explain(error, _Application(), language())
    if _failure.is_unexpected(error):
        _explained[repr(error)] = words
    return words


def attempt(operator: Any, context: Any, action: Callable[[], set[str] | None]) -> set[str]:
    """Runs an operator's action, and returns its status. Blender shows a report in a dialog."""
    try:
        return action() or {"FINISHED"}
    except Exception as error:
        _explained.clear()
        tell(explain(error), is_error=not _failure.is_refusal(error))
        if isinstance(error, EditedKeysError):  # Only a script gets here: a click asks.
            tell(str(error), is_error=True)
        operator.report({"ERROR" if message.is_error else "INFO"}, message.text)
        return {"CANCELLED"}
    finally:
        if context.area:
            context.area.tag_redraw()


@contextlib.contextmanager
def guard() -> Iterator[None]:
    """Around a control's edit. A refused value is explained in the tab, and a bug in a dialog."""
    try:
        yield
    except Exception as error:
        _explained.clear()
        tell(explain(error), is_error=True)
        if _failure.is_unexpected(error):
            _Application().alert(message.text)


def document(host: BlenderHost | None = None) -> Document:
    """The open setup. Blender makes an undo step of each edit by itself."""
    host = host or BlenderHost(push_undo=False)
    opened = Document(host, say("setup.default"))
    opened.open(_open_name(host))
    return opened


@contextlib.contextmanager
def editing(host: BlenderHost | None = None) -> Iterator[Document]:
    """The open setup, which is saved afterwards. An exception changes nothing."""
    opened = document(host)
    with opened.host.transaction("springchain Edit Setup"):
        yield opened
        opened.save()
    show(opened)


def show(opened: Document, text: str = "") -> None:
    """Has the sidebar draw a setup that was just saved, and a message."""
    state().setup = opened.name
    tell(text)
    _cache.clear()


def active(opened: Document, scope: str) -> int:
    """The index of a scope's active entry, or -1 if it has none."""
    return 0 if scope == "top" else min(getattr(state(), scope), opened.count(scope) - 1)


def view() -> View:
    """The present view. Each control asks at each redraw, so it is built only after a change."""
    key = _what_it_shows()
    if _cache.get("key") != key:
        _cache.update(view=_read(document()), key=key)
    return _cache["view"]


def loop_frames() -> LoopFrames:
    """They are looked for only after a change."""
    shown, host = view(), BlenderHost(push_undo=False)
    if not shown.setup.get("loop") or shown.setup.get("range"):
        return LoopFrames()
    links = _setups.read(host.armature, shown.name)[1]
    key = _cache["key"], _clip.outline(dict.fromkeys(link.object for link in links if link))
    if _cache.get("cycle key") != key:
        setup, hierarchy = _current_clip.shown(host, shown.setup), Hierarchy(host.nodes())
        own, short = _cycle.own_frames(host, setup, hierarchy), _cycle.find(host, setup, hierarchy)
        _cache.update({"cycle": LoopFrames(own, short), "cycle key": key})
    return _cache["cycle"]


def _open_name(host: BlenderHost) -> str | None:
    names = sorted(host.setup_names())
    return state().setup if state().setup in names else next(iter(names), None)


def _what_it_shows() -> object:
    host = BlenderHost(push_undo=False)
    name = _open_name(host)
    text, links = _setups.read(host.armature, name) if name else ("", [])
    nodes = [
        (
            (link.object.name, link.bone, list(link.transform.keys()), _objects.describe(link)),
            [round(scale, 4) for scale in link.object.matrix_world.to_scale()],
        )
        for link in links
        if link
    ]
    entries = [getattr(state(), scope) for scope in _LISTS]
    return name, text, nodes, language(), entries, host.scene()


def _read(opened: Document) -> View:
    shown = View(opened.name, opened.setup)
    for scope in SCOPES:
        index = active(opened, scope)
        if index >= 0:
            shown.index[scope], shown.values[scope] = index, opened.values(scope, index)
            shown.scale[scope] = 1.0 if scope == "top" else opened.scale(scope, index)
            keyed = opened.scene_keyed(scope, index)
            shown.keyed[scope] = {key: Property.of(each) for key, each in keyed.items()}
    return shown
