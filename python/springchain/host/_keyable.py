"""Settings as attributes of nodes, which an animator keys in the host's curve editor.

An attribute goes by its setting's `curve` in the table, and the library says what it overrides.
"""

from __future__ import annotations

import functools
import math
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

from ..errors import HostError
from ..table import Setting, setting, settings
from ._hierarchy import Names, listed
from .protocol import Host, Node

#: The `blend` of one root's chain alone. The table's curve is for all chains of an entry.
OWN_BLEND = "blend"
#: What a host makes keyable even if it does not say that it `keys_any_setting`.
_OF_EVERY_HOST = (OWN_BLEND, "strength")


class Keyed(NamedTuple):
    """Where the attribute is that overrides a setting."""

    node: Node
    curve: str


@functools.lru_cache(maxsize=None)
def curves() -> Mapping[str, Setting]:
    """The setting behind each name that an attribute may have."""
    return {OWN_BLEND: setting("blend"), **{row.curve: row for row in settings() if row.curve}}


def title(curve: str) -> str:
    """A readable name, which tells apart the settings that share a label."""
    row = curves()[curve]
    return row.label["en"] if curve == row.name else curve.replace("_", " ").capitalize()


def limits(curve: str) -> tuple[float, float]:
    """The least and the most that the setting takes."""
    least, most = curves()[curve].range or (-math.inf, math.inf)
    return float(least), float(most)


def default(curve: str) -> float:
    """What resetting the attribute gives. A size with no default has its least."""
    value = curves()[curve].default
    return limits(curve)[0] if value is None else float(value)


def is_known(host: Host, curve: str | None) -> bool:
    """Whether the host can make an attribute of that name."""
    return curve in (curves() if host.keys_any_setting else _OF_EVERY_HOST)


def curve_for(host: Host, row: Setting, roots: int = 1) -> str | None:
    """The attribute that keys a setting for the whole of an entry, if the host can make it."""
    if row is curves()[OWN_BLEND] and (roots == 1 or not host.keys_any_setting):
        return OWN_BLEND
    return row.curve if is_known(host, row.curve) else None


def carriers(names: Names, scope: str, entry: Mapping[str, Any]) -> list[int]:
    """The nodes whose attributes an entry takes. A new one goes on the first."""
    if scope == "chain":
        return names.heads(entry)
    if scope == "link":
        return [node for text in listed(entry.get("joints"))[:1] for node in names.find(text)[:1]]
    node = names.one(entry.get("node"))
    return [] if node is None else [node]


def held(host: Host, nodes: Sequence[Node], scope: str) -> dict[str, list[Keyed]]:
    """By setting, the attributes that override it on all of an entry with these carriers."""
    frames = [host.current_frame()]
    found = [Keyed(node, curve) for node in nodes for curve in host.keyed_values(node, frames)]
    rows = {row.curve: row.name for row in settings(scope) if row.curve}
    if scope == "chain" and sum(each.curve == OWN_BLEND for each in found) == len(nodes):
        rows[OWN_BLEND] = "blend"
    by_setting: dict[str, list[Keyed]] = {}
    for each in (each for each in found if each.curve in rows):
        by_setting.setdefault(rows[each.curve], []).append(each)
    return by_setting


def are_shared(host: Host, roots: Sequence[Node]) -> bool:
    """Whether any of an entry's chains takes a setting from another's root."""
    holders = (
        {each.node for each in found if each.curve != OWN_BLEND}
        for found in held(host, roots, "chain").values()
    )
    return any(0 < len(nodes) < len(roots) for nodes in holders)


def sampled(host: Host, node: Node, frames: Sequence[float]) -> Iterator[tuple[str, list[float]]]:
    """A node's curves, held within their settings' ranges, which smooth tangents overshoot."""
    for curve, values in host.keyed_values(node, frames).items():
        if curve not in curves():
            continue
        for frame, value in zip(frames, values):
            if not math.isfinite(value):
                message = f'the keyed "{curve}" of "{node.name}" is {value} on frame {frame:g}'
                raise HostError(message, [node.name])
        least, most = limits(curve)
        yield curve, [min(max(value, least), most) for value in values]
