"""Settings as custom properties, so that they can be keyed in the Graph Editor."""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Sequence

from ..errors import HostError
from ..host import _keyable
from . import _actions, _clips, _sampling
from ._scene import Handle


def key_of(setting: str) -> str:
    """The name of a setting's custom property."""
    return f"springchain_{setting}"


def path_of(handle: Handle, setting: str) -> str:
    """Its data path, from the object."""
    prefix = "" if handle.bone is None else handle.transform.path_from_id()
    return f'{prefix}["{key_of(setting)}"]'


def add(handle: Handle, setting: str, value: float, undo: contextlib.ExitStack) -> None:
    """Gives the bone or object the setting's property, unless it has it."""
    transform, key = handle.transform, key_of(setting)
    if key in transform:
        return
    row, (least, most) = _keyable.curves()[setting], _keyable.limits(setting)
    soft_min, soft_max = map(float, row.slider or (least, most))
    transform[key] = float(value)
    undo.callback(transform.pop, key)
    transform.id_properties_ui(key).update(
        min=least,
        max=most,
        soft_min=soft_min,
        soft_max=soft_max,
        default=_keyable.default(setting),
        subtype="DISTANCE" if row.unit == "length" else "NONE",
        description=row.help["en"].rstrip("."),
    )
    transform.id_data.update_tag()


def removal(handle: Handle, setting: str) -> Callable[[], None]:
    """What deletes the property for good, with its driver and its keys in each of its actions."""
    owner, path = handle.object, path_of(handle, setting)
    if owner.library:
        raise HostError(f'"{owner.name}" is linked from another file', [owner.name])

    def remove() -> None:
        for clip in _clips_of(owner):
            for curve in [each for each in clip.curves if each.data_path == path]:
                clip.curves.remove(curve)
        owner.driver_remove(path)
        del handle.transform[key_of(setting)]
        owner.update_tag()

    return remove


def read(handle: Handle, frames: Sequence[float]) -> dict[str, list[float]]:
    """The value at each frame of each property that `add` gave the bone or object."""
    keys = set(handle.transform.keys())
    present = [setting for setting in _keyable.curves() if key_of(setting) in keys]
    wanted = [(handle.object, path_of(handle, setting)) for setting in present]
    curves = _sampling.read_properties(wanted, frames) if wanted else []
    return {setting: [row[0] for row in curve] for setting, curve in zip(present, curves)}


def _clips_of(owner: Any) -> set[_clips.Clip]:
    """Those that can be edited, and that no other object plays."""
    clips = {_clips.Clip.active(owner), *_clips.find(owner).values()}
    sources = {(_actions.source_of(action), slot) for action, slot in clips if action}
    return {
        _clips.Clip(action, handle)
        for action, handle in (*clips, *sources)
        if action and not action.library
        for slot in action.slots
        if slot.handle == handle and all(user == owner for user in slot.users())
    }
