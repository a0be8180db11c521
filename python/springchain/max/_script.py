"""The functions of MAXScript's `springchain` struct. As anywhere there, times are frames."""

from __future__ import annotations

import importlib
from typing import Any, ContextManager, Mapping

from .. import host
from ..errors import ArgumentError
from ..host import _failure
from ..report import Report
from ..setup import Setup
from ..table import settings
from . import _commands, _install, _labels, _menu
from ._command_host import CommandHost
from ._commands import show_panel
from ._form import shared_form
from ._host import MaxHost
from ._runtime import class_of, from_point, handle_of, rt, short

__all__ = [
    "add_menu",
    "bake",
    "bake_file",
    "bake_setup",
    "fit",
    "is_ready",
    "press",
    "run_selftest",
    "show_panel",
    "unbake",
    "uninstall",
]

_OBJECT_LISTS = ("colliders", "winds", "explosions")
_TIME_KINDS = ("time", "times", "range")


def fit(nodes: Any = None, **keywords: Any) -> dict[str, Any]:
    """Fits the character of `nodes`, or the selected one. `name` saves the setup in the scene."""
    values = _plain_keywords(keywords)
    name = values.pop("name", None)
    if values:
        raise ArgumentError(f'fit takes only "name", and not "{next(iter(values))}"')
    scene = CommandHost()
    if nodes is not None:
        scene.pick(map(handle_of, _nodes(nodes)))
    return host.fit(scene, name=name)


def bake(nodes: Any, **keywords: Any) -> Report:
    """Bakes the chains that start at `nodes`. The keywords are a setup's and a chain's keys.

    `colliders`, `winds` and `explosions` take objects. `name` saves the setup in the scene.
    """
    values = _plain_keywords(keywords)
    options = {
        key: values.pop(key) for key in ("name", "replace_edits", "keep_edits") if key in values
    }
    return _commands.bake(_setup(nodes, values), **options)


def unbake(nodes: Any = None, **keywords: Any) -> int:
    """Unbakes the chains that start at `nodes`, or all. Returns how many bones had a bake."""
    values = _plain_keywords(keywords)
    replace_edits = values.pop("replace_edits", False)
    if nodes is None and values:
        raise ArgumentError(f'"{next(iter(values))}" needs the nodes to unbake')
    setup = None if nodes is None else _setup(nodes, values)
    return len(_commands.unbake(setup, replace_edits=replace_edits))


def bake_setup(name: str, replace_edits: bool = False, keep_edits: bool = False) -> Report:
    """Bakes a setup that is saved in the scene."""
    setup = host.load_setup(CommandHost(), name)
    return _commands.bake(setup, replace_edits=replace_edits, keep_edits=keep_edits)


def bake_file(path: str, replace_edits: bool = False, keep_edits: bool = False) -> Report:
    """Bakes a setup file."""
    return _commands.bake(Setup.load(path), replace_edits=replace_edits, keep_edits=keep_edits)


def press(button: str) -> str:
    """Does what a button of the rollout does, and returns what it would say."""
    return shared_form().perform(button)


def is_ready() -> bool:
    """Whether the library loads, which the rollout needs for its words. If not, says why."""
    with _guard():
        return bool(settings("chain"))
    return False


def add_menu() -> None:
    """Puts the springchain menu in the main bar."""
    with _guard():
        _menu.add()


def run_selftest() -> bool:
    """Checks springchain against this 3ds Max, and returns whether all is well."""
    return importlib.import_module(".selftest", __package__).run()


def uninstall() -> None:
    """Removes springchain from this release of 3ds Max, after asking."""
    with _guard():
        if rt.GetQuietMode() or MaxHost().confirm(_labels.text("uninstall.ask")):
            rt.destroyDialog(rt.springchainRollout)
            _menu.remove()
            folders = _install.Folders.of_user(rt)
            _install.uninstall(folders)
            MaxHost().alert(_labels.text("uninstalled", folders.releases))


def _guard() -> ContextManager[None]:
    return _failure.guard(MaxHost(), _labels.language())


def _setup(nodes: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    setup: dict[str, Any] = {}
    chain = {}  # It takes unknown keys too, so that the library suggests the nearest.
    top = {row.name: row for row in settings("top")}
    for key, value in values.items():
        if key in _OBJECT_LISTS:
            setup[key] = [{"node": name} for name in _listed(value)]
        elif key in top:
            setup[key] = _in_frames(value) if top[key].kind in _TIME_KINDS else value
        else:
            chain[key] = _in_frames(value) if key == "poses" else value
    entries = host.chains_from_selection(MaxHost(selection=_nodes(nodes)))
    return {**setup, "chains": [{**entry, **chain} for entry in entries]}


def _nodes(value: Any) -> list[Any]:
    nodes = _items(value) if _is_collection(value) else [value]
    if not nodes or not all(rt.isValidNode(node) for node in nodes):
        raise ArgumentError(f"expected a node or a collection of nodes, and got {value}")
    return nodes


def _is_collection(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or class_of(value) in ("array", "objectset", "pathname")


def _items(collection: Any) -> list[Any]:
    """pymxs may not iterate a path name, such as `$Skirt_*`, but any collection joins an array."""
    is_python = isinstance(collection, (list, tuple))
    return list(collection if is_python else rt.join(rt.Array(), collection))


def _plain_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """MAXScript ignores case, and may pass a keyword as some other script first spelt it."""
    return {key.lower(): _plain(value) for key, value in keywords.items() if value is not None}


def _plain(value: Any) -> Any:
    """A MAXScript value as JSON data. A node becomes its name, and a time its frame."""
    if isinstance(value, float):
        return short(value)
    if isinstance(value, (bool, int, str, dict)):
        return value
    if _is_collection(value):
        return [_plain(item) for item in _items(value)]
    kind = class_of(value)
    if kind == "name":
        return str(value).lower()
    if kind == "time":
        return value.frame
    if kind == "interval":
        return [value.start.frame, value.end.frame]
    if kind == "point3":
        return [short(number) for number in from_point(value)]
    return host.selected_names(MaxHost(selection=_nodes(value)))[0]


def _in_frames(value: Any) -> Any:
    if isinstance(value, list):
        return [_in_frames(item) for item in value]
    return f"{value}f" if isinstance(value, (int, float)) else value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
