"""A chain's `poses`: hitting the keyed one, and taking a baked one to another shot."""

from __future__ import annotations

from typing import Any, Mapping, Sequence

from .. import labels
from ..errors import HostError
from ..setup import Setup
from . import _points
from ._hierarchy import Names
from ._request import Lookup
from ._timing import to_frames
from .protocol import Host

__all__ = ["copy_pose"]

#: The buttons, which are also the keys of their labels.
BUTTONS = ("hit_pose", "clear_pose", "copy_pose", "paste_pose")
#: The keys that say which joints a chain has.
_EXTENT = ("root", "joints", "end", "exclude")
#: Enough for a millionth of a chain's length.
_DIGITS = 7

#: The pose that was last copied. It lasts while the application runs, whatever scene is open.
_clipboard: dict[str, Any] = {}


def copy_pose(host: Host, setup: Setup | Mapping[str, Any]) -> dict[str, Any]:
    """The pose that the setup's chains show on the current frame, bake and all.

    With a `time`, it is an entry for a chain's `poses`, in this scene or in another.
    """
    lookup = look_up(host, Setup(setup).to_dict())
    names, nodes = Names(lookup.hierarchy, lookup.setup), [each.node for each in lookup.world.nodes]
    rotations = lookup.world.rotations(_points.matrices_now(host, lookup.nodes(nodes)))
    found = [(node, rotation) for node, rotation in zip(nodes, rotations) if rotation]
    if not found:
        raise HostError("the chains are scaled to nothing on this frame")
    return {
        "joints": [names.path(node) for node, _ in found],
        "rotations": [[round(part, _DIGITS) for part in rotation] for _, rotation in found],
    }


def press(
    button: str, host: Host, setup: Mapping[str, Any], chains: Sequence[Mapping[str, Any]]
) -> list[list[Any] | None]:
    """Does one of `BUTTONS` to some of a setup's chains, and returns the new `poses` of each."""
    if button == "copy_pose":
        _clipboard.update(copy_pose(host, {**setup, "chains": chains}))
        return [chain.get("poses") for chain in chains]
    frame, fps = round(host.current_frame()), host.scene().fps
    pasted = [_pasted(host, setup, chain) for chain in chains] if button == "paste_pose" else None
    if pasted is not None and not any(pasted):
        raise HostError("the copied pose has none of these joints; copy one of this chain first")

    def changed(place: int, poses: Sequence[Mapping[str, Any]]) -> list[Any] | None:
        if pasted and not pasted[place]:
            return list(poses) or None
        here = [pose for pose in poses if round(to_frames(pose["time"], fps)) == frame]
        kept = [pose for pose in poses if pose not in here]
        if button != "clear_pose":
            ease = {key: pose[key] for pose in here for key in pose.keys() & {"ease"}}
            kept.append({"time": f"{frame}f", **ease, **(pasted[place] if pasted else {})})
        return sorted(kept, key=lambda pose: to_frames(pose["time"], fps)) or None

    return [changed(place, chain.get("poses") or ()) for place, chain in enumerate(chains)]


def describe(button: str, host: Host, language: str) -> str:
    """What to say once a button has done its work."""
    return labels.text(f"{button}.done", language).format(round(host.current_frame()))


def _pasted(host: Host, setup: Mapping[str, Any], chain: Mapping[str, Any]) -> dict[str, Any]:
    """The part of the clipboard that is of a chain's joints."""
    lookup = look_up(host, {**setup, "chains": [chain]})
    names = Names(lookup.hierarchy, setup)
    own = {joint.node for joints in lookup.chains for joint in joints}
    copied = zip(_clipboard.get("joints", ()), _clipboard.get("rotations", ()))
    found = {name: rotation for name, rotation in copied if names.one(name) in own}
    return {"joints": list(found), "rotations": list(found.values())} if found else {}


def look_up(host: Host, setup: Mapping[str, Any]) -> Lookup:
    """Only the chains' joints, so that nothing else in the setup need be ready to bake."""
    chains = [{key: chain.get(key) for key in _EXTENT} for chain in setup.get("chains", ())]
    return Lookup(host, {"namespace": setup.get("namespace"), "chains": chains})
