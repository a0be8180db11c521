"""Handing the library a rig's locked channels. A rig with none pays one question for each joint."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Sequence

from ..channels import Channels, Locks
from ._points import between, length, to_local

if TYPE_CHECKING:
    from ._request import Lookup
    from .keys import Keys
    from .protocol import Host

#: A locked axis is a bone's twist if it is within this cosine of the bone, which is 45°.
_TWIST_COS = 0.7071


def give(lookup: Lookup) -> bool:
    """Returns whether any joint has a lock. All other facts come first."""
    joints = [joint.node for chain in lookup.chains for joint in chain]
    asked = zip(joints, map(lookup.host.locks, lookup.nodes(joints)))
    locked = {joint: locks for joint, locks in asked if locks != Locks()}
    is_partial = any(locks._is_partial for locks in locked.values())
    described = _describe(lookup, locked) if is_partial else {}
    for joint, locks in locked.items():
        lookup.world.set_locks(joint, locks, described.get(joint, Channels()))
    return bool(locked)


def untwisting(host: Host, keys: Keys) -> dict[int, Sequence[float]]:
    """By place, the unit direction in its own space of each bone that has only its twist locked."""
    found = {}
    for track in keys.tracks:
        locked = list(host.locks(track.node).rotation)
        if sum(locked) != 1:
            continue
        own, bone = keys.input_matrix(track.place, 0), host.tip(track.node) or (0.0, 0.0, 0.0)
        before = [each.place for each in keys.tracks if each.aim == track.place]
        others = [track.aim] if track.aim is not None else [] if any(bone) else before
        if others:
            bone = to_local(own, between(own, keys.input_matrix(others[0], 0)))
        bone = [part * length(own[4 * axis : 4 * axis + 3]) for axis, part in enumerate(bone)]
        if abs(bone[locked.index(True)]) > _TWIST_COS * length(bone):
            found[track.place] = [part / length(bone) for part in bone]
    return found


def _describe(lookup: Lookup, locked: dict[int, Locks]) -> dict[int, Channels]:
    """Each node's channels on the first keyed frame, which say what its free axes turn it about.

    A joint with one free axis gets a tip too, as that axis may be its twist.
    """
    host, pose, frames = lookup.host, lookup.world.nodes, [lookup.frames.keyed.first]
    nodes, earlier = lookup.nodes([node.node for node in pose]), [r.baked for r in lookup.earlier]
    with host.source(earlier) if earlier else contextlib.nullcontext():
        values = host.sample(nodes, frames, lambda done: None)
    matrices = [values[16 * place : 16 * place + 16] for place in range(len(pose))]
    for node, matrix in zip(pose, matrices):
        if node.aim is not None and sum(locked.get(node.node, Locks()).rotation) == 2:
            lookup.world.set_tip(node.node, to_local(matrix, between(matrix, matrices[node.aim])))
    channels = host.channels(nodes, [node.chain is not None for node in pose], frames)
    return {node.node: own for node, own in zip(pose, channels)}
