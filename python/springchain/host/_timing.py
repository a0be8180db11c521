"""A host's frames, and a setup's times as a panel shows them."""

from __future__ import annotations

import dataclasses

from .. import labels
from ..errors import HostError
from ..scene import Scene
from .protocol import Host


def scene_of(host: Host) -> Scene:
    """The host's scene, with each end of its range on the nearest whole frame.

    A range may end between frames, as after a change of frame rate, and the library counts frames
    from its start.
    """
    scene = host.scene()
    first, last = map(_nearest, (scene.first_frame, scene.last_frame))
    return dataclasses.replace(scene, first_frame=first, last_frame=last)


def highlighted(host: Host, language: str) -> list[str]:
    """A setup's `range` for the frames that the user has marked on the time slider."""
    first, last = map(_nearest, host.highlighted_range() or (0, 0))
    if first >= last:
        raise HostError(labels.text("highlighted.none", language))
    return [f"{first:.10g}f", f"{last:.10g}f"]


def to_frames(time: float | str, fps: float) -> float:
    """A setup's time, which is seconds or text like "12f", in frames."""
    text = str(time).strip().lower()
    return float(text[:-1]) if text.endswith("f") else float(text.rstrip("s")) * fps


def _nearest(frame: float) -> float:
    return (frame + 0.5) // 1
