"""The frames of a loop that has no range, where the scene's are not its animation's."""

from __future__ import annotations

import dataclasses
import math
import warnings
from typing import Any, Mapping, NamedTuple, Sequence

from .. import labels
from ..errors import LoopRangeWarning
from ..scene import Scene
from . import _current_clip, _timing
from ._hierarchy import Hierarchy, Names, listed, naming_fields
from .protocol import Host, Node, Span

#: In seconds. Keys that reach further are more likely strays than one clip.
_LONGEST_CLIP = 300


class ShortCycle(NamedTuple):
    """The frames that a loop would run over, and those that its animation has."""

    scene: Span
    keys: Span

    @property
    def range(self) -> list[str]:
        """The animation's frames, as a setup's `range`."""
        return [f"{frame:.0f}f" for frame in self.keys]

    def warning(self, language: str = "en") -> str:
        """What is wrong, in plain words."""
        return labels.text("loop.range", language).format(**self._asdict())

    def offer(self, language: str = "en") -> str:
        """The words on the button that takes the animation's range."""
        return labels.text("loop.use_range", language).format(**self._asdict())


def find(
    host: Host, setup: Mapping[str, Any], hierarchy: Hierarchy | None = None
) -> ShortCycle | None:
    """None unless the setup loops, has no range, and the scene's outlasts the chains' animation."""
    setup = _current_clip.shown(host, setup) if setup.get("clips") else setup
    if not setup.get("loop") or setup.get("range"):
        return None
    hierarchy = hierarchy or Hierarchy(host.nodes())
    keys = animation(host, setup, hierarchy)
    if keys is None:
        return None
    scene = scene_over(host, own_frames(host, setup, hierarchy))
    # One frame is no mistake: a clip's frames are counted from 0 or 1, and with or without its end.
    is_short = keys.first > scene.first_frame + 1 or keys.last < scene.last_frame - 1
    return ShortCycle(Span(scene.first_frame, scene.last_frame), keys) if is_short else None


def own_frames(host: Host, setup: Mapping[str, Any], hierarchy: Hierarchy) -> Span | None:
    """The `imported_clip`, which an automatic loop with no range takes for the scene's frames."""
    if setup.get("loop") != "auto" or setup.get("range"):
        return None
    return imported_clip(host, _read_by(setup, hierarchy))


def imported_clip(host: Host, nodes: Sequence[Node]) -> Span | None:
    """The frames of the nodes' keys, in a scene whose playback range says nothing about them."""
    keys = None if host._is_range_meant(nodes) else keyed_frames(host, nodes)
    return keys if keys and keys.last - keys.first <= _LONGEST_CLIP * host.scene().fps else None


def scene_over(host: Host, frames: Span | None) -> Scene:
    """The host's scene, over these frames or else its own."""
    scene = _timing.scene_of(host)
    if frames is None:
        return scene
    return dataclasses.replace(scene, first_frame=frames.first, last_frame=frames.last)


def animation(host: Host, setup: Mapping[str, Any], hierarchy: Hierarchy) -> Span | None:
    """The whole frames of the source keys of all that the setup reads, if the host can tell."""
    return keyed_frames(host, _read_by(setup, hierarchy))


def keyed_frames(host: Host, nodes: Sequence[Node]) -> Span | None:
    """The same, of these nodes."""
    try:
        found = host.animation_range(nodes) if nodes else None
    except Exception:  # This is only advice, so no oddity of a rig may stop a bake here.
        return None
    if found is None:
        return None
    # Imported keys are often a rounding error away from their frames.
    keys = Span(math.floor(round(found.first, 2)), math.ceil(round(found.last, 2)))
    return keys if keys.first < keys.last else None


def warn(host: Host, setup: Mapping[str, Any], hierarchy: Hierarchy) -> None:
    """Tells the script that called `bake`. Panels show `find` themselves, before the bake."""
    short = find(host, setup, hierarchy)
    if short:
        advice = f'Set "range": ["{short.range[0]}", "{short.range[1]}"] to loop those.'
        warnings.warn(LoopRangeWarning(f"{short.warning()} {advice}", short.range), stacklevel=3)


def _read_by(setup: Mapping[str, Any], hierarchy: Hierarchy) -> list[Node]:
    """The joints below the chains' roots, the nodes that the setup names, and all above them."""
    if not setup.get("chains"):
        return []
    names = Names(hierarchy, setup)
    below = {head for chain in setup["chains"] for head in names.heads(chain)}
    for index, parent in enumerate(hierarchy.parents):
        if parent in below:
            below.add(index)
    named = [index for index in below if hierarchy.nodes[index].is_joint]
    for entry, key in naming_fields(setup):
        named += [index for text in listed(entry[key]) for index in names.find(text)]
    above = {up for index in named for up in hierarchy.lineage(index)}
    return [hierarchy.nodes[index] for index in sorted(above)]
