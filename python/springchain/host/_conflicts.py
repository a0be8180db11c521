"""A report's conflicts as a list to click in. The panel and Blender's sidebar both show it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from .. import _advice, labels
from ..errors import HostError
from ..report import Conflict, Report
from ..setup import Setup
from . import _keyable
from ._hierarchy import Hierarchy
from ._request import Lookup
from ._timing import to_frames
from .protocol import Host, Node

#: In seconds: how long a bake eases into the keys beside it, unless the setup says.
_FADE = 0.5


@dataclass(frozen=True)
class Row:
    """One cause, with all of its runs of frames. It is plain data, and so outlasts an undo."""

    #: The worst of the bones that fail together, with the frames of them all.
    conflict: Conflict
    #: What stays the same from one solve to the next.
    cause: object
    #: The bone's chain, as an index into `Report.chains`.
    chain: int
    #: The `Hierarchy.address` of the bone's joint, of its chain's root, and of its entry's roots.
    joint: Sequence[str]
    root: Sequence[str]
    roots: Sequence[Sequence[str]]
    #: The chain's settings, with its preset and the defaults filled in.
    values: Mapping[str, Any]
    #: Whether it is worst where the bake eases into the keys beside its range.
    is_eased: bool
    #: Whether the conflict's `collider` is one, and no joint whose skin shows.
    is_collider: bool

    def title(self) -> str:
        """A few words, in no language."""
        names = filter(None, (self.conflict.bone, self.conflict.collider))
        return f"{' / '.join(names)}  {labels._runs(self.conflict.frames)}"

    def words(self, language: str) -> str:
        """What is wrong, in a sentence."""
        return labels._conflict(self.conflict, language)

    def advice(self, language: str, keyed: Mapping[str, Any]) -> str:
        """What to try. `keyed` is what `go_to` returned."""
        facts = {"is_eased": self.is_eased, "is_collider": self.is_collider}
        return _advice.for_conflict(self.conflict, {**self.values, **keyed}, language, **facts)


def rows(report: Report, setup: Mapping[str, Any], lookup: Lookup) -> list[Row]:
    """Worst first. `lookup` is of the setup or one with other values. The host is not called."""
    causes = labels._by_cause(report.chains)
    if not causes:
        return []
    hierarchy, resolved = lookup.hierarchy, Setup(setup).resolved().to_dict()
    body = {name for name, node in zip(hierarchy.names, hierarchy.nodes) if node.is_joint}
    roots: dict[int, list[Sequence[str]]] = {}
    for first, *_ in lookup.chains:
        roots.setdefault(first.entry, []).append(hierarchy.address(first.node))
    found = []
    for cause, chain, conflict in causes:
        joints = lookup.chains[chain]
        named = (each for each in joints if hierarchy.names[each.node] == conflict.bone)
        found.append(
            Row(
                conflict,
                cause,
                chain,
                joint=hierarchy.address(next(named, joints[0]).node),
                root=hierarchy.address(joints[0].node),
                roots=roots[joints[0].entry],
                values=resolved["chains"][joints[0].entry],
                is_eased=_is_eased(conflict.worst_frame, setup.get("fade", _FADE), lookup),
                is_collider=conflict.kind != "skin" or conflict.collider not in body,
            )
        )
    return found


def go_to(host: Host, row: Row, frame: float) -> dict[str, Any]:
    """Shows the frame and selects the bone. Returns the chain's settings that the scene keys.

    Each is a number if it rests around the frame, and otherwise keys, as a setup writes them.
    """
    hierarchy = Hierarchy(host.nodes())
    host.go_to(frame, _node_at(hierarchy, row.joint))
    frames, keyed = [frame - 1, frame, frame + 1], {}
    for root in sorted(row.roots, key=lambda root: root == row.root):  # Its own has the last word.
        for curve, values in _keyable.sampled(host, _node_at(hierarchy, root), frames):
            setting = _keyable.curves()[curve]
            if setting.scope == "chain" and (curve != _keyable.OWN_BLEND or root == row.root):
                rests = len(set(values)) == 1
                keyed[setting.name] = values[0] if rests else {"keys": list(zip(frames, values))}
    return keyed


def _node_at(hierarchy: Hierarchy, address: Sequence[str]) -> Node:
    for index, name in enumerate(hierarchy.names):
        if name == address[0] and hierarchy.address(index) == address:
            return hierarchy.nodes[index]
    raise HostError(f'"{address[0]}" has been renamed, moved or deleted', [address[0]])


def _is_eased(frame: float, fade: Any, lookup: Lookup) -> bool:
    reach = to_frames(fade, lookup.scene.fps)
    return any(abs(frame - beside) <= reach for beside in lookup.frames.joined)
