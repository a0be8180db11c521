"""Settings as custom attributes, so that they can be keyed in the Curve Editor."""

from __future__ import annotations

import zlib
from typing import Any, Sequence

from ..host import _keyable
from ._app_data import ATTRIBUTES, AppData
from ._objects import values_at
from ._runtime import rt

# This is saved in scenes. With no handlers, it passes Safe Scene Script Execution.
_DEFINITION = """
attributes springchain{name} attribID:#(0x53504301, {number:#x}) version:1
(
    parameters main rollout:controls
    (
        {attribute} type:#{kind} default:{default} ui:amount
    )
    rollout controls "springchain"
    (
        spinner amount "{title}" range:[{least:.10g}, {most:.10g}, {default:g}] scale:0.01{spinner}
    )
)
"""
#: The second half of an `attribID`, by which scenes know a definition. Others are their name's CRC.
_NUMBERS = {"blend": 0x626C6E64, "strength": 0x73747267}


def definition(setting: str) -> str:
    """The MAXScript of a setting's attribute."""
    least, most = _keyable.limits(setting)
    is_length = _keyable.curves()[setting].unit == "length"
    return _DEFINITION.format(
        name=setting.title().replace("_", ""),
        number=_NUMBERS.get(setting, zlib.crc32(setting.encode()) & 0x7FFFFFFF),
        attribute=_attribute(setting),
        kind="worldUnits" if is_length else "float",
        spinner=" type:#worldUnits" if is_length else "",
        title=_keyable.title(setting),
        default=_keyable.default(setting),
        least=least,
        most=most,
    )


def add(data: AppData, node: Any, setting: str, value: float) -> None:
    """Gives the node the setting's attribute, unless it has it."""
    if not rt.isProperty(node, _attribute(setting)):
        rt.custAttributes.add(node, rt.execute(definition(setting)))
        setattr(node, _attribute(setting), float(value))
    data.write(node, ATTRIBUTES, "1")


def remove(node: Any, setting: str) -> None:
    """Deletes it, with its keys. The node's mark stays, since undo would not bring that back."""
    rt.custAttributes.delete(node, rt.execute(definition(setting)))


def read(data: AppData, node: Any, frames: Sequence[float]) -> dict[str, Sequence[float]]:
    """The value at each frame of each attribute that `add` gave the node."""
    if data.read(node, ATTRIBUTES) is None:
        return {}
    present = [name for name in _keyable.curves() if rt.isProperty(node, _attribute(name))]
    return {setting: values_at(node, _attribute(setting), frames) for setting in present}


def _attribute(setting: str) -> str:
    return "springchain_" + setting
