"""Values that the animator has changed and not keyed yet. Playing the scene drops them."""

from __future__ import annotations

import contextlib
from typing import Any, Iterable, Iterator

from . import _actions
from ._bpy import bpy
from ._clips import get_value, resolve, set_value


@contextlib.contextmanager
def kept(owners: Iterable[Any]) -> Iterator[None]:
    """Puts back each animated value of these objects, unless its keys have changed meanwhile."""
    with contextlib.ExitStack() as restore:
        for owner in owners:
            keyed = _keyed(owner)
            places = {path: resolve(owner, path) for path in keyed}
            shown = {path: get_value(*at) for path, at in places.items() if at[0] is not None}
            restore.callback(_put_back, owner, shown, keyed)
        yield


def _put_back(owner: Any, shown: dict[str, Any], keyed: dict[str, list[float]]) -> None:
    bpy.context.view_layer.update()  # A change of frame that is still to be evaluated.
    keyed_now = _keyed(owner)
    for path in (path for path in shown if keyed_now.get(path) == keyed[path]):
        set_value(*resolve(owner, path), shown[path])


def _keyed(owner: Any) -> dict[str, list[float]]:
    """By each animated data path, what the active action's curves give on the present frame."""
    scene = bpy.context.scene
    played = (_actions.curves_in(s.action, s.action_slot_handle) for s in _actions.strips(owner))
    values: dict[str, list[float]] = {c.data_path: [] for curves in played for c in curves}
    frame = scene.frame_current + scene.frame_subframe
    for curve in _actions.curves_of(owner):
        values.setdefault(curve.data_path, []).append(curve.evaluate(frame))
    return values
