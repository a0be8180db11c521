"""Straighten and Bind pose: posing chains on the current frame, as the animator would by hand.

Joints move from root to tip, and the scene is read again after each step. So nothing here needs to
know a joint's axes, or how a rig makes one control follow another.
"""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

from .. import labels
from ..errors import HostError, UnkeyableError
from . import _drivers, poses
from ._points import length
from ._pose_goals import BindPose, Goal, Joint, Straight
from ._request import Lookup
from ._rigid import Vector
from .protocol import Host, Node, Target

#: The buttons, which are also the keys of their labels.
BUTTONS = ("straighten", "bind_pose")

#: In radians, and as a share of the chain's size, a step that is too small to take.
_THERE = 1e-4
#: One step does for a plain joint. Locks, uneven scale and constraints take more.
_MOST_STEPS = 12
#: A joint gets another step if its last left less than this share of the way.
_NEARER = 0.9
_ZERO = (0.0, 0.0, 0.0)


def press(
    button: str,
    host: Host,
    setup: Mapping[str, Any],
    chains: Sequence[Mapping[str, Any]],
    language: str,
) -> str:
    """Does one of `BUTTONS` to some of a setup's chains, as one undo step. Returns what to say."""

    def say(key: str, *values: object) -> str:
        return labels.text(key, language).format(*values)

    def quoted(indices: Sequence[int]) -> str:
        return _drivers.listing([f'"{node.name}"' for node in lookup.nodes(indices)], ", ")

    lookup, frame = poses.look_up(host, {**setup, "chains": chains}), host.current_frame()
    joints = _joints(lookup)
    goal = (Straight if button == "straighten" else BindPose)(lookup, joints)
    if button == "bind_pose" and not goal.joints:
        roots = [chain[0].node for chain in lookup.chains]
        raise HostError(say("bind_pose.none", quoted(roots)), [n.name for n in lookup.nodes(roots)])
    for node in lookup.nodes([joint.node for joint in goal.joints]):
        reason = host.why_unkeyable(Target(node, rotates=True, translates=False))
        if reason is not None:
            raise UnkeyableError(say("unposable", node.name, reason), [node.name])

    short: list[int] = []
    with host.posing(f"springchain {labels.text(button, 'en').title()}") as move:
        for depth in sorted({joint.depth for joint in goal.joints}):
            short += _reach(lookup, goal, [j for j in goal.joints if j.depth == depth], move)
    words = [say(f"{button}.done", round(frame))]
    words += [say("pose.short", quoted(short))] if short else []
    words += [say("bind_pose.partly", quoted(goal.unknown))] if goal.unknown else []
    words += [say("pose.baked")] if any(each.covers(frame) for each in lookup.earlier) else []
    return "\n".join(words)


def _joints(lookup: Lookup) -> list[Joint]:
    """Those of all chains, each after the ones that it follows."""
    found: dict[int, Joint] = {}
    for chain in sorted(lookup.chains, key=lambda chain: chain[0].node):
        nodes = [joint.node for joint in chain]
        is_listed = bool(lookup.setup["chains"][chain[0].entry].get("joints"))
        for place, node in enumerate(nodes):
            above = next((up for up in lookup.hierarchy.lineage(node) if up in found), None)
            parent = None if not place else nodes[place - 1] if is_listed else above
            before = above if parent is None else parent
            found[node] = Joint(node, parent, 0 if before is None else found[before].depth + 1)
    return list(found.values())


def _reach(
    lookup: Lookup,
    goal: Goal,
    joints: Sequence[Joint],
    move: Callable[[Node, Vector, Vector], None],
) -> list[int]:
    """Moves joints that do not follow each other. Returns those that stop short of their goals."""
    host, nodes = lookup.host, lookup.hierarchy.nodes
    left = dict.fromkeys(joints, float("inf"))
    pending, steps = list(joints), 0
    while pending:
        now, moving, steps = goal.read(), [], steps + 1
        for joint in pending:
            node, (turn, shift) = nodes[joint.node], goal.step(joint, now)
            before, left[joint] = left[joint], max(length(turn), length(shift) / goal.size)
            turn = turn if length(turn) > _THERE and not all(host.locks(node).rotation) else _ZERO
            shift = shift if length(shift) > _THERE * goal.size and _moves(host, node) else _ZERO
            if any((*turn, *shift)) and left[joint] < _NEARER * before and steps <= _MOST_STEPS:
                move(node, turn, shift)
                moving.append(joint)
        pending = moving
    return [joint.node for joint in joints if left[joint] > host.tolerance]


def _moves(host: Host, node: Node) -> bool:
    if all(host.locks(node).translation):
        return False
    return host.why_unkeyable(Target(node, rotates=False, translates=True)) is None
