"""Mirror, judged by where Blender shows the collider and its twin in the world."""

import bpy
import numpy as np
import pytest
import rigs
from layout import draw, press
from mathutils import Euler, Matrix, Vector

from springchain import blender
from springchain.blender import BlenderHost
from springchain.host._document import Document

pytestmark = pytest.mark.usefixtures("sidebar")

#: Heads and tails on the side of +X, in the armature's space.
LEG = {
    "thigh": ((0.1, 0, 1), (0.14, -0.03, 0.55)),
    "shin": ((0.14, -0.03, 0.55), (0.16, 0.02, 0.1)),
}
SUFFIXED = ("{}.L", "{}.R")


def character(forms=SUFFIXED):
    """The rolls of its two sides have nothing in common. It is posed, turned and far away."""
    rig = rigs.armature(animated=False)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for name in rigs.TAIL:
        bones[name].head.x = bones[name].tail.x = 0
    for side, form in zip((1, -1), forms):
        parent = bones["Hips"]
        for name, ends in LEG.items():
            bone = bones.new(form.format(name))
            bone.head, bone.tail = (np.multiply(end, (side, 1, 1)) for end in ends)
            bone.parent, bone.roll, parent = parent, 0.3 + 1.1 * side, bone
    bpy.ops.object.mode_set(mode="POSE")
    rig.matrix_basis = Matrix.LocRotScale((5, -3, 1), Euler((0.3, 0.2, 1)), (2, 2, 2))
    for place, bone in enumerate(rig.pose.bones):
        bone.rotation_quaternion = Euler((0.2 * place, -0.4, 0.1 * place)).to_quaternion()
    return rig


def add(rig, kind, bone):
    """A collider that the user has then moved, turned and scaled."""
    rigs.select(rig, [bone])
    press(f"Add {kind}")
    made = bpy.data.objects[stored()["colliders"][-1]["node"]]
    if kind == "plane":
        made.parent, made.parent_type, made.parent_bone = rig, "BONE", bone
    made.location, made.rotation_euler = (0.2, 0.1, -0.03), (0.4, -0.2, 0.9)
    made.scale = (1.5, 0.7, 1.1) if kind == "box" else (1.3,) * 3
    return made


def stored():
    return blender.load_setup(blender.setup_names()[0])


def drawn(rig, owner):
    """At rest, in the armature's space: points of the shape that the viewport draws, and a size."""
    rig.data.pose_position = "REST"
    bpy.context.view_layer.update()
    matrix = rig.matrix_world.inverted() @ owner.matrix_world
    rig.data.pose_position = "POSE"
    own = owner.get("springchain_shape", {})
    if own.get("shape") == "box":
        points, size = [vertex.co for vertex in owner.data.vertices], 0
    elif own.get("shape") == "capsule":
        points, size = [own.get("start", (0, 0, 0)), own["offset"]], own["radius"]
    elif own.get("shape") == "plane":
        points, size = [(0, 0, 0), (0, 1 / matrix.median_scale, 0)], 0
    else:
        points, size = [(0, 0, 0)], owner.empty_display_size
    return np.array([matrix @ Vector(point) for point in points]), size * matrix.median_scale


def assert_twins(rig, source, twin):
    (points, size), (others, other_size) = drawn(rig, source), drawn(rig, twin)
    gaps = np.linalg.norm((points * (-1, 1, 1))[:, None] - others, axis=-1)
    assert gaps.min(axis=1).max() < 1e-4 and other_size == pytest.approx(size, abs=1e-5)
    assert np.linalg.det(np.array(twin.matrix_basis)) > 0


def twin():
    return bpy.data.objects[stored()["colliders"][-1]["node"]]


@pytest.mark.parametrize("kind", ["capsule", "sphere", "box", "plane"])
@pytest.mark.parametrize(("bone", "opposite"), [("thigh.L", "thigh.R"), ("Hips", "Hips")])
def test_a_twin_is_the_reflection_and_a_second_press_updates_it(kind, bone, opposite):
    rig = character()
    source = add(rig, kind, bone)
    press("Mirror")
    assert twin().parent_bone == opposite and twin() != source
    assert_twins(rig, source, twin())
    # The object holds all that places it, so a bake sees what is drawn.
    assert stored()["colliders"][-1].keys() == {"node", "name"}

    names = set(bpy.data.objects.keys())
    source.location.y += 0.1
    press("Mirror")
    assert set(bpy.data.objects.keys()) == names and len(stored()["colliders"]) == 2
    assert_twins(rig, source, twin())


def test_the_twin_mirrors_back_and_a_renamed_object_keeps_its_twin(scene):
    rig = character()
    source = add(rig, "capsule", "thigh.L")
    press("Mirror")
    source.name = "Renamed"
    press("Mirror")
    twin().location.x += 0.05
    scene.springchain.collider = 1
    press("Mirror")
    assert [each["node"] for each in stored()["colliders"]] == ["Renamed", "thigh.R_capsule"]
    assert_twins(rig, twin(), bpy.data.objects["Renamed"])


@pytest.mark.parametrize(
    "forms",
    [("Left{}", "Right{}"), ("L_{}", "R_{}"), ("Bip01 L {}", "Bip01 R {}"), ("{}_1", "other{}")],
)
def test_sides_are_known_by_name_or_else_by_place(forms):
    rig = character(forms)
    source = add(rig, "capsule", forms[1].format("shin"))
    for _ in range(2):
        press("Mirror")
    assert twin().parent_bone == forms[0].format("shin") and len(stored()["colliders"]) == 2
    assert_twins(rig, source, twin())


def test_a_capsule_between_two_joints_and_the_chains_that_list_it():
    rig = character()
    ends = {"start": [0.02, 0.1, 0.03], "offset": [0.01, 0.0, -0.04]}
    collider = {"node": "thigh.L", "to": "shin.L", "radius": 0.05, "inside": True, **ends}
    chains = [{"root": "Tail0", "end": "Tail1", "colliders": ["thigh.L"]}]
    chains += [{"root": "Tail2", "colliders": []}]
    blender.save_setup("Legs", {"chains": chains, "colliders": [collider]})
    press("Mirror")
    made = stored()["colliders"][1]
    assert [made[key] for key in ("node", "to", "radius")] == ["thigh.R", "shin.R", 0.05]
    assert made["inside"] and len(bpy.data.objects) == 1
    for node, key in (("node", "start"), ("to", "offset")):
        one, other = (
            rig.data.bones[e[node]].matrix_local @ Vector(e[key]) for e in (collider, made)
        )
        assert list(other) == pytest.approx([-one.x, one.y, one.z], abs=1e-5)
    assert [chain["colliders"] for chain in stored()["chains"]] == [["thigh.L", "thigh.R"], []]
    press("Bake")


def test_of_two_colliders_side_by_side_on_a_middle_joint_one_becomes_the_others_twin():
    rig = character()
    source, other = add(rig, "sphere", "Hips"), add(rig, "sphere", "Hips")
    other.location.x = -0.17
    chains = [{"root": "Tail0", "colliders": [other.name]}]
    blender.save_setup(blender.setup_names()[0], {**stored(), "chains": chains})
    bpy.context.scene.springchain.collider = 0
    for source.location.z in (0.0, 0.5):
        press("Mirror")
        assert_twins(rig, source, twin())
    assert stored()["chains"][0]["colliders"] == [c["name"] for c in stored()["colliders"][1:]]


def test_a_twin_that_carries_something_is_not_replaced():
    add(character(), "sphere", "thigh.L")
    press("Mirror")
    child = rigs.empty("Buckle", parent=twin())
    with pytest.raises(RuntimeError, match="cannot be replaced"):
        draw().buttons["Mirror"][0].press()
    assert child.parent == twin()


@pytest.mark.parametrize("tie", ["keys", "constraint", "target"])
def test_a_twin_that_is_animated_or_followed_is_not_replaced(tie):
    rig = character()
    rig.keyframe_insert("location", frame=1)  # The character's keys are no obstacle.
    rig.keyframe_insert("location", frame=9)
    add(rig, "sphere", "thigh.L")
    press("Mirror")
    press("Mirror")
    made, other = twin(), rigs.empty("Other")
    if tie == "keys":
        made.keyframe_insert("location", frame=1)
    else:
        owner, target = (made, other) if tie == "constraint" else (other, made)
        owner.constraints.new("COPY_LOCATION").target = target
    with pytest.raises(RuntimeError, match="cannot be replaced"):
        draw().buttons["Mirror"][0].press()
    assert twin() == made


def test_it_is_one_undo_step():
    add(character(), "sphere", "thigh.L")
    bpy.ops.ed.undo_push(message="Before")
    document = Document(BlenderHost(), "Setup {}")
    document.open()
    document.mirror(0, "en")
    assert len(bpy.data.objects) == 3
    bpy.ops.ed.undo()
    assert len(bpy.data.objects) == 2 and len(stored()["colliders"]) == 1


@pytest.mark.parametrize(
    ("collider", "words"),
    [
        ({"shape": "plane"}, '"plane" is on no joint'),
        ({"node": "Hips", "radius": 0.1, "offset": [0, 0.1, 0]}, '"Hips" lies in the middle'),
        ({"node": "horn.L", "radius": 0.1}, '"horn.L" has no other side'),
    ],
)
def test_no_other_side_is_an_error_that_changes_nothing(collider, words):
    rig = character()
    bpy.ops.object.mode_set(mode="EDIT")
    horn = rig.data.edit_bones.new("horn.L")
    horn.head, horn.tail, horn.parent = (0.3, 0, 1.5), (0.3, 0, 1.7), rig.data.edit_bones["Hips"]
    bpy.ops.object.mode_set(mode="POSE")
    blender.save_setup("One", {"colliders": [collider]})
    before = stored()
    with pytest.raises(RuntimeError, match=words):
        draw().buttons["Mirror"][0].press()
    assert stored() == before and len(bpy.data.objects) == 1
