"""Settings as attributes in the Channel Box, so that they can be keyed in the Graph Editor."""

from __future__ import annotations

import functools
from typing import Any, Mapping, Sequence

from maya import cmds

from ..errors import HostError
from ..host import _keyable
from . import _graph


def add(node: str, setting: str, value: float) -> None:
    """Gives the node the setting's attribute, unless it has it."""
    attribute = _names()[setting]
    if not _graph.has(node, attribute):
        title = f"Springchain {_keyable.title(setting).title()}"
        cmds.addAttr(node, longName=attribute, niceName=title, keyable=True, **_form(setting))
        _graph.set_value(f"{node}.{attribute}", value)


def remove(node: str, setting: str) -> None:
    """Deletes the attribute, and with it the curve that it alone had."""
    plug = f"{node}.{_names()[setting]}"
    source = _graph.source(plug)
    try:
        cmds.deleteAttr(plug)
    except RuntimeError as error:  # It is locked, or was made in a referenced file.
        raise HostError(f"cannot delete {plug}: {error}", [node]) from error
    if source and cmds.objExists(_graph.node_of(source)):
        curve = _graph.node_of(source)
        is_used = cmds.listConnections(source, source=False, destination=True, plugs=True)
        if _graph.is_time_curve(curve) and not (is_used or _graph.is_referenced(curve)):
            cmds.delete(curve)


def read(node: str, frames: Sequence[float]) -> dict[str, list[float]]:
    """The value at each frame of each attribute that `add` gave the node."""
    present, values = cmds.listAttr(node, userDefined=True) or [], {}
    for setting, attribute in _names().items():
        if attribute not in present:
            continue
        plug = f"{node}.{attribute}"
        if _graph.source(plug):
            values[setting] = [cmds.getAttr(plug, time=frame) for frame in frames]
        else:
            values[setting] = [cmds.getAttr(plug)] * len(frames)
    return values


@functools.lru_cache(maxsize=None)
def _names() -> Mapping[str, str]:
    return {name: "springchain" + name.title().replace("_", "") for name in _keyable.curves()}


def _form(setting: str) -> dict[str, Any]:
    """A length is a distance to Maya, so that a change of working unit resizes nothing."""
    row, (least, most) = _keyable.curves()[setting], _keyable.limits(setting)
    form = {"minValue": least, "defaultValue": _keyable.default(setting)}
    if row.unit == "length":
        return {"attributeType": "doubleLinear", **form}
    soft = dict(zip(("softMinValue", "softMaxValue"), row.slider or ()))
    return {"attributeType": "double", "maxValue": most, **form, **soft}
