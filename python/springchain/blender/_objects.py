"""Colliders, winds and explosions as objects in the scene."""

from __future__ import annotations

import contextlib
import math
from typing import Any, Callable, Mapping, Sequence

from ..host import _points, _stored
from ._bpy import bpy, mathutils
from ._scene import Handle

#: The custom property that holds the setup keys of a capsule, box, plane or wind that we made.
_FIELDS = "springchain_shape"
#: The keys that each kind of wire holds.
_WIRES = {"capsule": ("start", "offset", "radius", "end_radius"), "box": ("offset", "size")}
_EMPTIES = {
    "sphere": "SPHERE",
    "plane": "CIRCLE",
    "wind": "SINGLE_ARROW",
    "explosion": "PLAIN_AXES",
}
#: A circle faces along its Y axis, and an arrow and a Wind force field point along Z.
_NORMAL, _DIRECTION = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
#: The edges of a quarter circle of a capsule's wire.
_ARC = 6


def create(
    kind: str,
    name: str,
    parent: Handle | None,
    fields: Mapping[str, Any],
    undo: contextlib.ExitStack,
) -> Handle:
    """Makes an empty, or for a capsule or a box a wire with no faces, at the head of `parent`."""
    mesh = bpy.data.meshes.new(name) if kind in ("capsule", "box") else None
    if mesh:
        undo.callback(bpy.data.meshes.remove, mesh)
    made = bpy.data.objects.new(name, mesh)
    undo.callback(bpy.data.objects.remove, made)
    bpy.context.scene.collection.objects.link(made)
    made.hide_render, made.show_in_front = True, True
    if parent is not None:
        made.parent = parent.object
        if parent.bone is not None:
            made.parent_type, made.parent_bone = "BONE", parent.bone
            made.matrix_parent_inverse = bone_mount(parent.transform.bone).inverted()

    if mesh:
        own = {key: fields[key] for key in _WIRES[kind] if key in fields}
        _keep(made, {"shape": kind, "offset": [0.0, 0.0, 0.0], **own})
        _draw(made)
    else:
        _shape_empty(made, kind, fields)
    if "position" in fields:
        turn = mathutils.Euler(fields["rotation"])
        placing = mathutils.Matrix.LocRotScale(fields["position"], turn, None)
        made.matrix_basis = placing @ made.matrix_basis
    return Handle(made)


def _shape_empty(made: Any, kind: str, fields: Mapping[str, Any]) -> None:
    made.empty_display_type = _EMPTIES[kind]
    made.empty_display_size = fields.get("radius", fields["size"])
    for key, axis in (("normal", _NORMAL), ("direction", _DIRECTION)):
        if key in fields:
            made.rotation_euler = mathutils.Vector(axis).rotation_difference(fields[key]).to_euler()
            _keep(made, {key: axis, "shape": kind} if kind == "plane" else {key: axis})
    if kind == "plane" and "offset" in fields:
        made.location = fields["offset"]
        _keep(made, {**describe(Handle(made)), "offset": [0.0, 0.0, 0.0]})


def delete(handle: Handle, undo: contextlib.ExitStack) -> Callable[[], None]:
    """Takes an object out of the scene, and frees its name. Returns what removes it for good."""
    owner, mesh = handle.object, handle.object.data
    for collection in owner.users_collection:
        collection.objects.unlink(owner)
        undo.callback(collection.objects.link, owner)
    undo.callback(setattr, owner, "name", owner.name)
    owner.name = "springchain deleted"

    def remove() -> None:
        bpy.data.objects.remove(owner)
        if isinstance(mesh, bpy.types.Mesh) and not mesh.users:
            bpy.data.meshes.remove(mesh)

    return remove


def describe(handle: Handle) -> dict[str, Any]:
    """The setup keys of one of our objects, a sphere empty, or a Wind force field."""
    owner = handle.object
    if handle.bone is not None:
        return {}
    if _FIELDS in owner:
        fields = owner[_FIELDS].to_dict()
        _stored.check_version(fields.pop("version", 1), f'the object "{owner.name}"')
        return fields
    if owner.field and owner.field.type == "WIND":
        return {"direction": list(_DIRECTION)}
    if owner.type == "EMPTY" and owner.empty_display_type == "SPHERE":
        return {"shape": "sphere", "radius": owner.empty_display_size}
    return {}


def cube(handle: Handle) -> dict[str, Any]:
    """The setup keys of the box that a cube empty draws. Anything else has none."""
    owner = handle.object
    if handle.bone is None and owner.type == "EMPTY" and owner.empty_display_type == "CUBE":
        return {"shape": "box", "size": [2 * owner.empty_display_size] * 3}
    return {}


def update(handle: Handle, fields: Mapping[str, Any], undo: contextlib.ExitStack) -> None:
    """Changes those of an object's keys that it holds itself."""
    before = describe(handle)
    undo.callback(_store, handle.object, before)
    _store(handle.object, {key: fields.get(key, value) for key, value in before.items()})


def bone_mount(bone: Any) -> Any:
    """The space that a bone gives its child objects, in its own."""
    if bone.use_relative_parent:
        return bone.matrix_local.inverted()
    return mathutils.Matrix.Translation((0.0, bone.length, 0.0))


def _keep(owner: Any, fields: Mapping[str, Any]) -> None:
    owner[_FIELDS] = {"version": _stored.VERSION, **fields}


def _store(owner: Any, fields: dict[str, Any]) -> None:
    if _FIELDS in owner and fields:
        _keep(owner, fields)
        if owner.type == "MESH":
            _draw(owner)
    elif "radius" in fields:
        owner.empty_display_size = fields["radius"]


def _draw(owner: Any) -> None:
    (_draw_box if owner[_FIELDS]["shape"] == "box" else _draw_capsule)(owner)


def _draw_box(owner: Any) -> None:
    line = _points.box_wire(owner[_FIELDS]["offset"], owner[_FIELDS]["size"])
    corners = sorted(set(line))
    edges = {tuple(sorted(map(corners.index, pair))) for pair in zip(line, line[1:])}
    owner.data.clear_geometry()
    owner.data.from_pydata(corners, [(a, b) for a, b in sorted(edges) if a != b], [])


def _draw_capsule(owner: Any) -> None:
    """A ring at each end, and two outlines that cross."""
    fields = owner[_FIELDS]
    start = mathutils.Vector(fields.get("start", (0.0, 0.0, 0.0)))
    end = mathutils.Vector(fields["offset"]) - start
    angles = [step * math.pi / 2 / _ARC for step in range(4 * _ARC + 1)]
    near, far = (
        [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]
        for radius in (fields["radius"], fields.get("end_radius", fields["radius"]))
    )
    half = 2 * _ARC
    outline = [(x, y + end.length) for x, y in far[: half + 1]] + near[half:]
    loops: list[Sequence[Any]] = [
        [(x, y, 0.0) for x, y in near[1:]],
        [(x, y, end.length) for x, y in far[1:]],
        [(across, 0.0, along) for across, along in outline],
        [(0.0, across, along) for across, along in outline],
    ]
    turn = end.to_track_quat("Z", "Y")
    points, edges = [], []
    for loop in loops:
        edges += [(len(points) + i, len(points) + (i + 1) % len(loop)) for i in range(len(loop))]
        points += [start + turn @ mathutils.Vector(point) for point in loop]
    owner.data.clear_geometry()
    owner.data.from_pydata(points, edges, [])
