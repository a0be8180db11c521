"""The library's table of settings, and its presets."""

from __future__ import annotations

import functools
import json
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from . import _native
from ._json import build
from .errors import ArgumentError

__all__ = ["Preset", "Setting", "presets", "setting", "settings"]

#: The key of a setup that lists each scope's entries.
_LISTS = {
    "chain": "chains",
    "collider": "colliders",
    "link": "links",
    "wind": "winds",
    "explosion": "explosions",
}

_get_json = _native.function("spc_settings_get_json", *_native.TEXT_OUT)


@dataclass(frozen=True)
class Setting:
    """One key of a setup."""

    name: str
    #: "top", "chain", "collider", "link", "wind" or "explosion".
    scope: str
    #: The form of the value, such as "number", "flag", "choice", "node", "time" or "vector".
    kind: str
    #: The least and greatest value of each number. Times are in seconds.
    range: Sequence[float] | None
    #: The part of the range that suits a slider.
    slider: Sequence[float] | None
    default: Any
    #: "length" is the unit of the node's own space.
    unit: str
    #: The only solver that reads it, if the other does not.
    solver: str | None
    #: The only collider shapes that take it; empty if all do.
    shapes: Sequence[str]
    choices: Sequence[str]
    #: Whether it may be a ramp from root to tip, and whether it may be keyed.
    ramp: bool
    keys: bool
    #: Whether a simple panel shows it.
    main: bool
    #: Both are by language: "en" and "zh".
    label: Mapping[str, str]
    help: Mapping[str, str]
    #: If it may be keyed, its name for `make_keyable`. That is its own, unless a node could then
    #: mean two things by it.
    curve: str | None = None


@dataclass(frozen=True)
class Preset:
    """A named set of chain settings."""

    name: str
    label: Mapping[str, str]
    help: Mapping[str, str]
    values: Mapping[str, Any]


def settings(scope: str | None = None) -> list[Setting]:
    """Every setting, or those of one scope."""
    return [row for row in _table()[0] if scope in (None, row.scope)]


def setting(name: str, scope: str = "chain") -> Setting:
    """One setting."""
    for row in settings(scope):
        if row.name == name:
            return row
    raise ArgumentError(f'there is no setting "{name}" in the scope "{scope}"')


def presets() -> list[Preset]:
    """Every preset."""
    return list(_table()[1])


@functools.lru_cache(maxsize=None)
def _table() -> tuple[list[Setting], list[Preset]]:
    table = json.loads(_native.read_text(_get_json))
    rows = [build(Setting, row) for row in table["settings"]]
    return rows, [build(Preset, preset) for preset in table["presets"]]


@functools.lru_cache(maxsize=None)
def _node_keys() -> dict[str, list[str]]:
    """For each list of a setup, the keys whose values name nodes."""
    return {
        key: [row.name for row in settings(scope) if row.kind in ("node", "nodes")]
        for scope, key in _LISTS.items()
    }
