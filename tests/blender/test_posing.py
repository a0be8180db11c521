"""Straighten, Bind pose, the preview range and cloth presets, by what Blender then shows."""

import bpy
import numpy as np
import person
import pytest
import rigs
from layout import draw, enter, press, shown
from mathutils import Euler, Matrix
from rigs import SETUP, TAIL

from springchain import EditedKeysError, blender

pytestmark = pytest.mark.usefixtures("sidebar")


@pytest.fixture
def rig(scene):
    """Its tail is bent, with another rotation mode in each bone."""
    rig = rigs.armature()
    rig.matrix_basis = Matrix.LocRotScale((3, 1, 2), Euler((0.3, 0.2, 1)), (2, -2, 2))
    for place, (name, mode) in enumerate(zip(TAIL, ("XYZ", "QUATERNION", "ZXY", "AXIS_ANGLE"))):
        rig.pose.bones[name].rotation_mode = mode
        rig.pose.bones[name].matrix_basis = Euler((0.5, 0.3 * place, -0.7)).to_matrix().to_4x4()
    blender.save_setup("Tail", SETUP)
    scene.frame_set(7)
    return rig


def bend(rig, names=TAIL):
    """The most by which a bone's unit direction differs from the first one's, as it shows."""
    bpy.context.view_layer.update()
    ways = np.array([rig.pose.bones[name].vector.normalized() for name in names])
    return np.linalg.norm(ways - ways[0], axis=1).max()


def said():
    return " ".join(draw().texts)


def stored():
    return blender.load_setup(blender.setup_names()[0])


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, 1.4, 0.8)])
def test_straighten_lines_the_bones_up_with_the_first_and_makes_no_key(rig, scale):
    rig.pose.bones["Tail1"].scale = scale
    first, keys = rig.pose.bones["Tail0"].matrix_basis.copy(), rigs.keys(rig.animation_data.action)
    assert bend(rig) > 1
    press("Straighten")
    assert bend(rig) < 2e-4 and "Straightened on frame 7." in said()
    assert rig.pose.bones["Tail0"].matrix_basis == first
    assert all(rig.pose.bones[name].location.length == 0 for name in TAIL)
    assert rigs.keys(rig.animation_data.action) == keys


@pytest.mark.parametrize("scaled", ["object", "bones"])
def test_uneven_scale_above_a_bone_holds_neither_pose_back(rig, scaled):
    for each in [rig] if scaled == "object" else rig.pose.bones:
        each.scale = (0.5, 1.6, 1)
    press("Straighten")
    assert bend(rig) < 1e-3 and "hold these back" not in said()
    press("Bind pose")
    for name in TAIL:
        assert np.allclose(rig.pose.bones[name].matrix_basis.normalized(), np.eye(4), atol=1e-3)


@pytest.mark.parametrize("root", ["Tail0", "Hips"])
def test_bind_pose_clears_turns_and_shifts(rig, root):
    blender.save_setup("Tail", {"chains": [{"root": root}]})
    rig.pose.bones["Tail2"].location = (0.1, -0.2, 0.05)
    rig.pose.bones["Tail2"].bone.use_local_location = False
    hips = rig.pose.bones["Hips"].matrix_basis.copy()
    press("Bind pose")
    for name in {root, *TAIL}:
        assert np.allclose(rig.pose.bones[name].matrix_basis, np.eye(4), atol=1e-4)
    assert root == "Hips" or rig.pose.bones["Hips"].matrix_basis == hips


def test_locked_channels_keep_their_values_and_are_named_if_they_matter(rig):
    twistless, held = rig.pose.bones["Tail1"], rig.pose.bones["Tail2"]
    twistless.rotation_mode, twistless.lock_rotation = "XYZ", (False, True, False)
    held.lock_rotation = (True, True, True)
    twist, angles = twistless.rotation_euler.y, tuple(held.rotation_euler)
    press("Straighten")
    assert (twistless.rotation_euler.y, tuple(held.rotation_euler)) == (twist, angles)
    assert bend(rig, ["Tail0", "Tail1", "Tail3"]) < 2e-3
    assert 'hold these back: "Tail2".' in said()


def test_a_constraint_that_adds_to_a_bone_is_made_up_for_and_one_that_owns_it_is_refused(rig):
    copy = rig.pose.bones["Tail2"].constraints.new("COPY_ROTATION")
    copy.target, copy.subtarget, copy.mix_mode = rig, "Tail1", "BEFORE"
    copy.target_space = copy.owner_space = "LOCAL"
    press("Straighten")
    assert bend(rig) < 2e-4
    copy.mix_mode = "REPLACE"
    before = rigs.state()
    with pytest.raises(RuntimeError, match=r'"Tail2" cannot be posed: the constraint'):
        draw().buttons["Bind pose"][0].press()
    assert rigs.state() == before


def test_controls_that_are_not_parented_move_onto_the_line(rig):
    bpy.ops.object.mode_set(mode="EDIT")
    for name in TAIL:
        rig.data.edit_bones[name].parent = rig.data.edit_bones["Hips"]
    bpy.ops.object.mode_set(mode="POSE")
    blender.save_setup("Tail", {"chains": [{"joints": TAIL}]})

    def steps():
        return np.diff(rigs.matrices(rig, at=[7])[0, :, :3, 3], axis=0)

    before = steps()
    press("Straighten")
    lengths = np.linalg.norm(before, axis=1)
    assert np.allclose(steps(), np.outer(lengths / lengths[0], before[0]), atol=1e-4)


@pytest.mark.parametrize("auto_key", [False, True])
def test_keyed_bones_get_a_key_on_this_frame_only_with_auto_keying(scene, rig, auto_key):
    rigs.curl(rig)
    scene.frame_set(7)
    scene.tool_settings.use_keyframe_insert_auto = auto_key
    on_keys = rigs.matrices(rig, at=[-5, 12, 40])
    rig.pose.bones["Hips"].location.x = 9  # The animator has not keyed this yet.
    press("Straighten")
    assert bend(rig) < 2e-4 and rig.pose.bones["Hips"].location.x == 9
    assert rigs.distance(rigs.matrices(rig, at=[-5, 12, 40]), on_keys) < 1e-6
    assert (bend(rig) < 2e-4) == auto_key


def test_a_key_on_a_bake_is_an_edit_of_it_and_the_source_is_safe(scene, rig):
    source = rigs.matrices(rig)
    press("Bake")
    scene.tool_settings.use_keyframe_insert_auto = True
    press("Straighten")
    scene.frame_set(7)
    assert bend(rig) < 2e-4 and "This frame is baked" in said()
    with pytest.raises(EditedKeysError):
        blender.bake(SETUP)
    blender.unbake(replace_edits=True)
    assert rigs.distance(rigs.matrices(rig), source) < 1e-6


def test_the_preview_range_becomes_the_setups(scene, rig):
    with pytest.raises(RuntimeError, match="set a preview range"):
        draw().buttons["PREVIEW_RANGE"][0].press()
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = 5, 14
    press("PREVIEW_RANGE")
    assert stored()["range"] == ["5f", "14f"]


@pytest.mark.parametrize("scale", [1, 0.01])
def test_skirt_sets_up_a_ring_and_a_radius_that_show_and_tail_takes_them_away(scale):
    person.build(Matrix.Scale(scale, 4))
    roots = [f"skirt{strand}_0" for strand in (0, 4, 2, 6, 1, 5, 3, 7)]
    blender.save_setup("Skirt", {"chains": [{"root": roots}]})
    assert "Radius" not in draw().fields
    enter("Preset", "skirt")
    assert shown("Link") == "ring" and 0.002 < shown("Radius") < 0.02
    order = [int(name[5]) for name in stored()["chains"][0]["root"]]
    assert set(np.diff(order) % 8) in ({1}, {7})
    enter("Preset", "tail")
    assert [stored()["chains"][0][key] for key in ("link", "radius")] == ["none", 0]


def test_only_insert_available_keys_no_bone_that_has_no_keys(scene, rig):
    rigs.curl(rig, ["Tail1"])
    scene.tool_settings.use_keyframe_insert_auto = True
    preferences, count = bpy.context.preferences.edit, len(rigs.curves(rig.animation_data.action))
    before, preferences.use_keyframe_insert_available = (
        preferences.use_keyframe_insert_available,
        True,
    )
    try:
        press("Straighten")
    finally:
        preferences.use_keyframe_insert_available = before
    scene.frame_set(7)
    assert bend(rig) < 2e-4 and len(rigs.curves(rig.animation_data.action)) == count


def test_a_chain_of_objects_straightens_and_has_no_bind_pose():
    links = [rigs.empty("Link0")]
    for place in (1, 2, 3):
        links.append(rigs.empty(f"Link{place}", (0.1, 0.3, 0.2), links[-1]))
        links[-1].rotation_euler = (0.4, -0.3, 0.2 * place)
    blender.save_setup("Links", {"chains": [{"root": "Link0"}]})
    press("Straighten")
    places = rigs.matrices(None, [link.name for link in links], [1])[0, :, :3, 3]
    assert np.allclose(np.diff(places, axis=0), (0.1, 0.3, 0.2), atol=1e-4)
    with pytest.raises(RuntimeError, match='No bind pose is known for "Link0"'):
        draw().buttons["Bind pose"][0].press()
