"""Building a setup's entries from what the animator has selected."""

from __future__ import annotations

import numbers
from typing import Any, Mapping, Sequence

from ..errors import ArgumentError, HostError
from . import _controls, _keyable, _points, _timing
from ._character import Character
from ._fitted_objects import entries_of
from ._hierarchy import Hierarchy, Names, listed
from .protocol import Host

__all__ = ["add_capsules", "add_object", "chains_from_selection", "make_keyable", "selected_names"]

#: With no skin to go by, a new collider's radius, as a share of the bone that it is made on.
_RADIUS = 0.2
#: In metres, the size of an object that has no bone to go by.
_SIZE = 0.5
_SHAPES = ("capsule", "sphere", "box", "plane")
_FORCES = {"wind": {"min": 0.05, "max": 0.15}, "explosion": {"min": 0.2, "max": 0.3, "decay": 0.5}}


def selected_names(host: Host, setup: Mapping[str, Any] | None = None) -> list[str]:
    """The selected nodes, named as `setup` would, which matters if it has a `namespace`."""
    names, selected = _selection(host, setup)
    return [names.path(index) for index in selected]


def chains_from_selection(
    host: Host, setup: Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    """Entries for a setup's `chains`.

    Selected joints are roots, and share one entry, ordered side by side so that they can be
    linked. One that is selected below another ends that chain. Rig controls become `joints`, with
    an entry per strand: the controls below a first one, or just those that are selected below it.
    Controls with none below them are one chain, in the order of picking. Each chain ends where its
    own last bone does, if the host knows. Colliders and forces are left out.
    """
    names, selected = _selection(host, setup)
    objects = _objects_among(host, names, setup or {}, selected)
    selected = [index for index in selected if index not in objects]
    if not selected:
        raise HostError("select the first joint of each chain, or a chain's controls")
    hierarchy = names.hierarchy
    roots = hierarchy.topmost(selected)
    tip = {"tip": "own"} if _knows_tips(host, hierarchy, roots) else {}
    strands = _controls.strands(host, hierarchy, selected)
    if strands:
        return [{"joints": [names.path(i) for i in strand], **tip} for strand in strands]

    if len(roots) > 2:
        matrices = _points.matrices_now(host, [hierarchy.nodes[root] for root in roots])
        roots = [roots[place] for place in _points.side_by_side(matrices)]
    paths = [names.path(root) for root in roots]
    chain: dict[str, Any] = {"root": paths if len(paths) > 1 else paths[0]}
    above = {up for index in selected for up in hierarchy.lineage(hierarchy.parents[index])}
    ends = [index for index in selected if index not in above and index not in roots]
    if ends:
        chain["end"] = [names.path(end) for end in ends]
    return [{**chain, **tip}]


def add_object(host: Host, kind: str, setup: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Makes a visible object on the first selected node, or in the world, as one undo step.

    `kind` is "capsule", "sphere", "box", "plane", "wind" or "explosion". A capsule hugs its joint's
    skin, or with none runs to the next joint. Returns the entry for the setup's `colliders`,
    `winds` or `explosions`.
    """
    if kind not in (*_SHAPES, *_FORCES):
        raise ArgumentError(f'"{kind}" is not capsule, sphere, box, plane, wind or explosion')
    names, selected = _selection(host, setup)
    return _add_objects(host, kind, names.hierarchy, selected[:1], setup or {})[0]


def add_capsules(host: Host, setup: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
    """`add_object` with a capsule, for every selected node that is no collider, in one step."""
    names, selected = _selection(host, setup)
    nodes = names.hierarchy.nodes
    bones = [i for i in selected if nodes[i].is_joint or not host.describe_object(nodes[i])]
    return _add_objects(host, "capsule", names.hierarchy, bones or selected[:1], setup or {})


def make_keyable(
    host: Host,
    node: str,
    setting: str,
    value: float | None = None,
    setup: Mapping[str, Any] | None = None,
) -> None:
    """Makes a setting an attribute of a chain's root, a link's first joint, or an object.

    The animator keys it in the host's curve editor, and it then overrides the setup's value.
    `setting` is a `Setting.curve`, such as "spring" or "chain_radius", which one root holds for all
    chains of its entry. "blend" is for that root's chain alone. `value` defaults to the setting's.
    """
    if not _keyable.is_known(host, setting):
        known = ", ".join(name for name in _keyable.curves() if _keyable.is_known(host, name))
        raise ArgumentError(f'"{setting}" cannot be keyed in the host; these can: {known}')
    value = _keyable.curves()[setting].default if value is None else value
    least, most = _keyable.limits(setting)
    if not (isinstance(value, numbers.Real) and least <= float(value) <= most):
        raise ArgumentError(f'"{setting}" needs a value from {least:g} to {most:g}, not {value}')
    names = Names(Hierarchy(host.nodes()), setup or {})
    found = names.roots(node)
    if not found:
        raise HostError(f'no node is named "{node}"', [node])
    with host.transaction("springchain Make Keyable"):
        host.make_keyable(names.hierarchy.nodes[found[0]], setting, float(value))


def _add_objects(
    host: Host, kind: str, hierarchy: Hierarchy, parents: Sequence[int], setup: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """One on each of `parents`, or with none one in the world."""
    fitted = _fitted_capsules(host, hierarchy, parents) if kind == "capsule" else {}
    planned = [(i, fitted.get(i) or _guessed(host, kind, hierarchy, i)) for i in parents or [None]]
    own = dict(_FORCES.get(kind, {"shape": kind}))
    if kind == "explosion":
        own["start"] = f"{host.current_frame():g}f"
    with host.transaction(f"springchain Add {kind.title()}"):
        made = []
        for index, fields in planned:
            parent = None if index is None else hierarchy.nodes[index]
            name = f"{parent.name.rpartition(':')[2]}_{kind}" if parent else kind
            keys = {key: value for key, value in fields.items() if key != "size" or kind == "box"}
            made.append((host.create_object(kind, name, parent, fields), {**keys, **own}))
        return entries_of(host, setup, made)


def _fitted_capsules(
    host: Host, hierarchy: Hierarchy, parents: Sequence[int]
) -> dict[int | None, dict[str, Any]]:
    """The fields of a capsule round the skin of each of those that is a joint and has any."""
    joints = [index for index in parents if hierarchy.nodes[index].is_joint]
    character = Character(host, hierarchy, joints)
    if not character.skins:
        return {}
    fitter = character.fitter(_timing.scene_of(host))
    # This places the joints that no skin has bound, such as the ends of limbs.
    fitter.add_poses(_points.matrices_now(host, [hierarchy.nodes[i] for i in fitter.nodes]))
    return {
        joint: {
            "start": list(own.start),
            "offset": list(own.end),
            "radius": own.radius,
            "end_radius": own.end_radius,
            "size": own.radius,
        }
        for joint, own in zip(joints, fitter.capsules(joints))
        if own
    }


def _guessed(host: Host, kind: str, hierarchy: Hierarchy, parent: int | None) -> dict[str, Any]:
    """An object's fields, by the bone that it is made on."""
    scene = host.scene()
    up = [float(axis == scene.up) for axis in "xyz"]
    bone = [value * _SIZE / scene.unit for value in up]
    if parent is not None:
        bone, up = _bone_and_up(host, hierarchy, parent, bone)
    size = _points.length(bone)
    fields: dict[str, Any] = {
        "capsule": {"offset": bone, "radius": _RADIUS * size},
        "sphere": {"radius": 2 * _RADIUS * size},
        "box": {"size": [size] * 3},
        "plane": {"normal": up},
        "wind": {"direction": [1.0, 0.0, 0.0]},
        "explosion": {},
    }[kind]
    return {"size": size, **fields}


def _objects_among(
    host: Host, names: Names, setup: Mapping[str, Any], selected: Sequence[int]
) -> set[int]:
    """The colliders and forces in a selection.

    A rig's control may be a sphere, a capsule or a box, or carry a collider. So with no joint
    selected, it takes both its shape and the setup to say that a node is a collider.
    """

    def named(*lists: str) -> set[int]:
        entries = [entry for key in lists for entry in setup.get(key) or ()]
        return {i for entry in entries for n in listed(entry.get("node")) for i in names.find(n)}

    nodes = names.hierarchy.nodes
    own = {i: host.describe_object(nodes[i]) for i in selected if not nodes[i].is_joint}
    shaped = {index for index, fields in own.items() if fields}
    colliders, forces = named("colliders"), named("winds", "explosions")
    if len(own) < len(selected):
        return own.keys() & (shaped | colliders | forces)
    unlike_controls = {
        i for i, keys in own.items() if keys and not {"radius", "size"} & keys.keys()
    }
    return own.keys() & (unlike_controls | (shaped & colliders) | forces)


def _knows_tips(host: Host, hierarchy: Hierarchy, roots: Sequence[int]) -> bool:
    """Whether the host has a bone of its own for any node from `roots` down."""
    return any(host.tip(hierarchy.nodes[index]) for index in sorted(hierarchy.below(roots)))


def _selection(host: Host, setup: Mapping[str, Any] | None) -> tuple[Names, list[int]]:
    hierarchy = Hierarchy(host.nodes())
    handles = [handle for handle in dict.fromkeys(host.selection()) if handle in hierarchy.index_of]
    return Names(hierarchy, setup or {}), [hierarchy.index_of[handle] for handle in handles]


def _bone_and_up(
    host: Host, hierarchy: Hierarchy, index: int, fallback: list[float]
) -> tuple[list[float], list[float]]:
    """In a node's space: the way to its farthest child joint, and the up axis of `fallback`."""
    node = hierarchy.nodes[index]
    children = [
        other for other in hierarchy.nodes if other.parent == node.handle and other.is_joint
    ]
    own, *ends = _points.matrices_now(host, [node, *children])
    upward = _points.to_local(own, fallback)
    bones = [_points.to_local(own, _points.between(own, end)) for end in ends]
    bone = max(bones, key=_points.length, default=list(host.tip(node) or ()))
    size = _points.length(upward)
    if not size:
        raise HostError(f'"{node.name}" is scaled to nothing on this frame', [node.name])
    return bone if any(bone) else upward, [value / size for value in upward]
