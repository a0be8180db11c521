"""The frames over which a node is animated."""

from __future__ import annotations

from typing import Any, Iterator, Sequence, Tuple

from ._bone import _CAT_OBJECTS, _THREE_AXES, Unkeyable, _is_keyframed, _transform_controller
from ._runtime import biped, class_of, fn, rt

#: A controller that holds a bake, and the frames of its source's keys.
Source = Tuple[Any, Sequence[float]]


def key_span(node: Any, sources: Sequence[Source]) -> list[float]:
    """Frames from the first source key to the last. `Unkeyable` if more than keys move it."""

    def ends(controller: Any) -> list[float]:
        kind = class_of(controller)
        if kind == "vertical_horizontal_turn":
            return _body_ends(controller)
        if kind.startswith("bip") or _is_keyframed(kind):
            for baked, frames in sources:
                if baked == controller:
                    return list(frames) if len(frames) > 1 else []
            return _ends(controller, biped if kind.startswith("bip") else fn)
        parts = _parts(controller, kind)
        if not parts:
            raise Unkeyable(f"it is driven by {rt.classOf(controller)}")
        return [frame for part in parts for frame in ends(part)]

    is_cat = class_of(node.baseObject) in _CAT_OBJECTS
    return ends(_transform_controller(node)[0] if is_cat else node.controller)


def selected_key_frames(node: Any) -> list[float]:
    """The frames of the keys of a node's transform that are selected, as on the track bar."""
    try:
        is_cat = class_of(node.baseObject) in _CAT_OBJECTS
        controller = _transform_controller(node)[0] if is_cat else node.controller
    except Unkeyable:  # It shows no keys.
        return []
    return [
        functions.getKey(track, index).time.frame
        for track, functions in _keyed_tracks(controller)
        for index in range(1, fn.numKeys(track) + 1)
        if fn.isKeySelected(track, index)
    ]


def _keyed_tracks(controller: Any) -> Iterator[tuple[Any, Any]]:
    """Each track in a controller that takes keys, and where its `getKey` is."""
    kind = class_of(controller)
    if kind == "vertical_horizontal_turn":
        yield from ((track, biped) for track in _three_tracks(controller))
    elif kind.startswith("bip") or _is_keyframed(kind):
        yield controller, biped if kind.startswith("bip") else fn
    for part in _parts(controller, kind):
        yield from _keyed_tracks(part)


def _parts(controller: Any, kind: str) -> list[Any]:
    """The controllers that a list, a layer or a compound controller is made of."""
    if kind.endswith(("list", "layer")):
        return [controller.getSubCtrl(index + 1) for index in range(controller.count)]
    return _three_tracks(controller) if kind in ("prs", *_THREE_AXES) else []


def _body_ends(controller: Any) -> list[float]:
    """A Biped's centre of mass. Its tracks' names differ by language, so they go by number."""
    tracks = _three_tracks(controller)
    if controller.motionMode or controller.mixerMode or min(map(fn.numKeys, tracks)) < 0:
        raise Unkeyable("its keys do not say how long it moves")
    return [frame for track in tracks for frame in _ends(track, biped)]


def _three_tracks(controller: Any) -> list[Any]:
    return [rt.getSubAnim(controller, index).controller for index in (1, 2, 3)]


def _ends(track: Any, functions: Any) -> list[float]:
    """A lone key only holds a pose."""
    count = fn.numKeys(track)
    return [functions.getKey(track, index).time.frame for index in (1, count) if count > 1]
