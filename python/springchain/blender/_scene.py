"""Blender's objects and bones as the nodes of a setup."""

from __future__ import annotations

import math
from typing import Any, Iterator, NamedTuple, Sequence

from ..errors import HostError
from ..host import Node
from ._bpy import bpy


class Handle(NamedTuple):
    """An object, or one bone of an armature object."""

    object: Any
    bone: str | None = None

    @property
    def transform(self) -> Any:
        """The object or pose bone. Both name their channels alike."""
        return self.object if self.bone is None else self.object.pose.bones[self.bone]

    @property
    def rotation(self) -> str:
        """The property that turns it."""
        others = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
        return others.get(self.transform.rotation_mode, "rotation_euler")

    def path(self, name: str) -> str:
        """The data path of one of its properties."""
        return self.transform.path_from_id(name)


def handle_of(node: Node) -> Handle:
    """The handle of a node that `nodes` gave."""
    assert isinstance(node.handle, Handle)
    return node.handle


def active_armature(context: Any) -> Any:
    """The active armature, that of the active mesh or prop, or the only one that could be meant.

    A scene with no armature gives None, and may still have chains of objects.
    """
    active = context.view_layer.objects.active
    nearest = [*lineage(active), active and active.find_armature()]
    for candidate in nearest:
        if candidate and candidate.type == "ARMATURE":
            return candidate
    armatures = [each for each in context.scene.objects if each.type == "ARMATURE"]
    selected = [each for each in context.view_layer.objects.selected if each.type == "ARMATURE"]
    if len(selected) != 1 and len(armatures) > 1:
        raise HostError("the scene has several armatures, so make one the active object")
    return next(iter(selected + armatures), None)


def lineage(child: Any) -> Iterator[Any]:
    """An object, then its parent, and so on."""
    while child is not None:
        yield child
        child = child.parent


def bones_of(owner: Any) -> Any:
    """An object's pose bones, if it has any."""
    return owner.pose.bones if owner.pose else ()


def parent_of(handle: Handle) -> Handle | None:
    """The bone or object above."""
    parent = handle.transform.parent
    if handle.bone is not None:
        return Handle(handle.object, parent.name if parent else None)
    if parent is None:
        return None
    bone = handle.object.parent_bone
    is_on_bone = handle.object.parent_type == "BONE" and bone in bones_of(parent)
    return Handle(parent, bone if is_on_bone else None)


def nodes(scene: Any, armature: Any) -> list[Node]:
    """Every object and bone. Only the bones of `armature` are joints, and their names win."""
    if any(each.type == "ARMATURE" and not each.pose for each in scene.objects):
        bpy.context.view_layer.update()  # A script has only just made it.
    taken = {bone.name for bone in bones_of(armature)} if armature else set()
    found = []
    for owner in dict.fromkeys(above for each in scene.objects for above in lineage(each)):
        names = {Handle(owner): owner.name_full}
        for bone in bones_of(owner):
            prefix = "" if owner == armature else f"{owner.name_full}:"
            names[Handle(owner, bone.name)] = prefix + bone.name
        for handle, name in names.items():
            is_joint = owner == armature and handle.bone is not None
            name += " (object)" if name in taken and not is_joint else ""
            found.append(Node(handle, name, parent_of(handle), is_joint))
    return found


def selection(context: Any, armature: Any) -> list[Handle]:
    """The selected bones in Pose Mode, or else the selected objects but the armature."""
    if armature is None or armature.mode != "POSE":
        return [Handle(each) for each in context.view_layer.objects.selected if each != armature]
    return [Handle(armature, bone.name) for bone in armature.pose.bones if _selectable(bone).select]


def select_alone(context: Any, handle: Handle) -> None:
    """Makes an object active, or a bone in Pose Mode. A hidden armature cannot enter that."""
    owner, objects = handle.object, context.view_layer.objects
    mode = "OBJECT" if handle.bone is None else "POSE"
    if owner.visible_get():
        if objects.active and objects.active != owner and objects.active.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for each in list(objects.selected):
            each.select_set(False)
        owner.select_set(True)
        objects.active = owner
        if owner.mode != mode:
            bpy.ops.object.mode_set(mode=mode)
    if handle.bone is not None:
        owner.data.bones.active = owner.data.bones[handle.bone]
        for bone in owner.pose.bones:
            _selectable(bone).select = bone.name == handle.bone


def _selectable(bone: Any) -> Any:
    """Blender 5 moved the selection from the bone to the pose bone."""
    return bone if hasattr(bone, "select") else bone.bone


def mark_bone(handle: Handle) -> list[Any] | None:
    """JSON data by which `find_bones` knows a bone again, also under another name."""
    if handle.bone is None:
        return None
    return [handle.bone, handle.object.data.bones.find(handle.bone), _rest(handle.transform.bone)]


def find_bones(owner: Any, marks: Sequence[Sequence[Any] | None]) -> list[Handle | None]:
    """The bone that each mark was made of, or None if it is gone.

    A name alone does not say: Flip Names and renumbering hand it to another bone. So a bone is
    known by most of its name, its place in the armature and where it rests.
    """
    bones = [(bone.name, _rest(bone)) for bone in (owner.data.bones if owner.pose else ())]
    rests = [mark[2] for mark in marks if mark]
    claims = []
    for which, (name, index, rest) in ((i, mark) for i, mark in enumerate(marks) if mark):
        is_unchanged = index < len(bones) and bones[index] == (name, rest)
        for place in [index] if is_unchanged else range(len(bones)):
            own_name, own_rest = bones[place]
            is_named, is_there = own_name == name, _is_near(own_rest, rest)
            if is_there or is_named:
                is_another = not is_there and any(_is_near(own_rest, each) for each in rests)
                likeness = 0 if is_another else is_named + is_there + (place == index)
                claims.append((-likeness, not is_there, abs(place - index), which, own_name))

    found: list[Handle | None] = [None if mark else Handle(owner) for mark in marks]
    taken = set()
    for *_, which, name in sorted(claims):
        if found[which] is None and name not in taken:
            found[which] = Handle(owner, name)
            taken.add(name)
    return found


def _is_near(one: Sequence[float], other: Sequence[float]) -> bool:
    return all(math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-6) for a, b in zip(one, other))


def _rest(bone: Any) -> list[float]:
    return [*bone.head_local, *bone.tail_local]
