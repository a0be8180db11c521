"""The settings that `clips` has for the one clip that a scene shows."""

from __future__ import annotations

import warnings
from typing import Any, Mapping

from .. import labels
from ..errors import HostError, UnjoinedClipWarning
from ..setup import Setup
from .protocol import Host

_JOINS = ("from", "to")


def name_for(host: Host, setup: Setup | Mapping[str, Any]) -> str | None:
    """The host's current clip. It is asked only if the setup has `clips`."""
    return host.current_clip() if Setup(setup).to_dict().get("clips") else None


def settings(setup: Setup | Mapping[str, Any], clip: str | None) -> dict[str, Any]:
    """A clip's own setup, less its joins, since the other clips are not at hand."""
    return {key: value for key, value in _joined(setup, clip).items() if key not in _JOINS}


def shown(host: Host, setup: Setup | Mapping[str, Any]) -> dict[str, Any]:
    """The `settings` of the clip that the host shows."""
    return settings(setup, name_for(host, setup))


def to_bake(host: Host, setup: Setup | Mapping[str, Any]) -> dict[str, Any]:
    """The same, and says what a bake will lack."""
    clip = name_for(host, setup)
    own = _joined(setup, clip)
    if clip is not None and not own.get("chains"):
        raise HostError(f'the setup has no chains for the clip "{clip}"; see its "clips"')
    words = _unjoined(own, "en")
    if words:
        warnings.warn(UnjoinedClipWarning(words), stacklevel=3)
    return settings(own, None)


def with_warning(summary: str, host: Host, setup: Mapping[str, Any], language: str) -> str:
    """What a Bake button says, and then what `to_bake` warns of, since no window shows that."""
    words = _unjoined(_joined(setup, name_for(host, setup)), language)
    return f"{summary}\n{words}" if words else summary


def _unjoined(own: Mapping[str, Any], language: str) -> str:
    others = labels.text("and", language).join(f'"{own[key]}"' for key in _JOINS if own.get(key))
    return others and labels.text("unjoined", language).format(others)


def _joined(setup: Setup | Mapping[str, Any], clip: str | None) -> dict[str, Any]:
    """A clip with no name is fitted only by `*`."""
    return Setup(setup).for_clip(clip or "").to_dict()
