"""Objects as colliders and forces, and setups that follow them."""

from pathlib import Path

import bpy
import numpy as np
import pytest
import rigs
from rigs import SETUP, TAIL, assert_bakes

from springchain import HostError, Setup, blender

SPHERE = {"shape": "sphere", "node": "Ball", "radius": 0.15}
HITS_BALL = {**SETUP, "colliders": [SPHERE]}


@pytest.fixture
def rig():
    return rigs.armature()


@pytest.fixture
def ball(rig):
    """It rises through the tail."""
    ball = rigs.empty("Ball")
    middle = rigs.solve(rig)[14, 3, :3, 3]
    rigs.key(ball, "location", {1: (0.1, 0.6, 0.5), 15: middle - (0, 0, 0.05), 30: (0.1, 0.6, 0.5)})
    return ball


def baked(rig, setup):
    blender.bake(setup)
    return rigs.matrices(rig)


def test_an_animated_object_is_a_collider(rig, ball):
    def clearance(setup):
        joints = baked(rig, setup)[:, :, :3, 3]
        return np.linalg.norm(joints - rigs.matrices(rig, ["Ball"])[:, :, :3, 3], axis=2).min()

    assert_bakes(rig, HITS_BALL, props=["Ball"])
    assert clearance(SETUP) < 0.8 * 0.15
    assert clearance(HITS_BALL) > 0.99 * 0.15


@pytest.mark.parametrize("how", ["eye", "viewport", "collection", "excluded"])
def test_a_hidden_collider_still_moves(scene, rig, ball, how):
    expected = baked(rig, HITS_BALL)
    blender.unbake()
    group = bpy.data.collections.new("Colliders")
    scene.collection.children.link(group)
    scene.collection.objects.unlink(ball)
    group.objects.link(ball)
    bpy.context.view_layer.update()
    ball.hide_set(how == "eye")
    ball.hide_viewport, group.hide_viewport = how == "viewport", how == "collection"
    bpy.context.view_layer.layer_collection.children[0].exclude = how == "excluded"
    before = rigs.state()
    assert np.array_equal(baked(rig, HITS_BALL), expected)
    blender.unbake()
    assert rigs.state() == before
    assert not ball.visible_get()


def test_a_sphere_empty_gives_its_radius_but_only_to_a_collider(rig, ball):
    expected = baked(rig, HITS_BALL)
    ball.empty_display_type, ball.empty_display_size, ball.scale = "SPHERE", 0.3, (0.5,) * 3
    assert rigs.distance(baked(rig, {**SETUP, "colliders": [{"node": "Ball"}]}), expected) < 1e-5
    blender.unbake()
    assert_bakes(rig, {**SETUP, "explosions": [{"node": "Ball", "max": 0.2}]}, props=["Ball"])


def test_another_armatures_bone_and_an_object_with_a_bones_name_are_colliders(rig, ball):
    other = rigs.armature("Other", animated=False)
    bpy.context.view_layer.objects.active = rig
    expected = baked(rig, HITS_BALL)
    other.parent, other.location = ball, (0, 0.2, -1)
    ball.name = "Tail2"
    for node in ("Other:Hips", "Tail2 (object)"):
        found = baked(rig, {**SETUP, "colliders": [{**SPHERE, "node": node}]})
        assert rigs.distance(found, expected) < 1e-4


def test_a_wind_turns_with_its_object_and_a_force_field_blows_along_z(rig):
    expected = baked(rig, {**SETUP, "winds": [{"direction": [0, 0, -1], "max": 0.3}]})
    rigs.empty("Fan").rotation_euler = (0, np.pi / 2, 0)
    bpy.ops.object.effector_add(type="WIND", rotation=(np.pi, 0, 0))
    for node in ("Fan", "Wind"):
        found = baked(rig, {**SETUP, "winds": [{"node": node, "max": 0.3}]})
        assert rigs.distance(found, expected) < 1e-5


def test_a_new_capsule_lies_along_its_bone(rig):
    bpy.ops.object.mode_set(mode="POSE")
    rigs.select(rig, ["Hips"])
    entry = blender.add_object("capsule")
    assert entry == {"node": "Hips_capsule"}
    assert np.allclose(
        rigs.matrices(rig, ["Hips_capsule"]), rigs.matrices(rig, ["Hips"]), atol=1e-6
    )
    along = [vertex.co.y for vertex in bpy.data.objects["Hips_capsule"].data.vertices]
    length = rig.data.bones["Hips"].length
    assert np.allclose([min(along), max(along)], [-0.2 * length, 1.2 * length])


def test_a_shape_from_a_later_release_is_refused_by_name(rig):
    floor = blender.add_object("plane")
    stored = bpy.data.objects["plane"]["springchain_shape"]
    assert stored["version"] == 1
    stored["version"] = 2
    with pytest.raises(HostError, match='"plane" has version 2'):
        blender.bake({**SETUP, "colliders": [floor]})


def test_a_new_plane_faces_up_and_a_new_wind_blows_along_x(rig):
    rope = {"chains": [{"root": "Tail0", "preset": "rope"}]}
    floor, wind = {"shape": "plane", "offset": 0.8}, {"min": 0.05, "max": 0.15}
    expected = baked(rig, {**rope, "colliders": [floor], "winds": [wind]})
    made = {"colliders": [blender.add_object("plane")], "winds": [blender.add_object("wind")]}
    bpy.data.objects["plane"].location.z = 0.8
    assert rigs.distance(baked(rig, {**rope, **made}), expected) < 1e-3


def test_keyed_custom_properties_override_the_setup(rig):
    keys = {"keys": [["15f", 1], ["16f", 0]]}
    chains = [{**SETUP["chains"][0], "blend": keys}]
    expected = baked(rig, {"chains": chains, "winds": [{"max": 0.3, "strength": keys}]})
    fan = rigs.empty("Fan")
    blender.make_keyable("Tail0")
    blender.make_keyable("Fan", "strength")
    rigs.key(rig.pose.bones["Tail0"], '["springchain_blend"]', {15: 1.0, 16: 0.0})
    rigs.key(fan, '["springchain_strength"]', {15: 1.0, 16: 0.0})
    found = baked(rig, {**SETUP, "winds": [{"node": "Fan", "max": 0.3}]})
    assert rigs.distance(found, expected) < 1e-6


def test_a_setup_survives_reopening_and_renaming(rig, ball, tmp_path):
    name = '尾巴 "long" ' + "x" * 80
    blender.bake(HITS_BALL, name=name)
    expected = rigs.matrices(rig)
    rig.name, rig.data.bones["Tail0"].name, ball.name = "Hero", "Base", "Rock"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    setup = blender.load_setup(name)
    assert (setup["chains"][0]["root"], setup["colliders"][0]["node"]) == ("Base", "Rock")
    blender.bake(setup)
    assert np.array_equal(rigs.matrices(bpy.context.object, ["Base", *TAIL[1:]]), expected)
    blender.delete_setup(name)
    assert blender.setup_names() == []


def test_each_armature_has_its_own_setups_and_a_copy_takes_them_along(rig):
    blender.save_setup("Tail", SETUP)
    twin = rigs.link(rig.copy())
    assert blender.setup_names(armature=rigs.armature("Other")) == []
    assert blender.load_setup("Tail", armature=twin)["chains"][0]["root"] == "Tail0"


def test_a_file_of_the_first_release_unbakes_and_keeps_its_setup():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "frozen" / "baked-v1.blend"))
    bpy.context.window.scene = bpy.data.objects["Rig"].users_scene[0]
    rig, setup = bpy.data.objects["Rig"], blender.load_setup("Tail")
    assert setup["chains"][0]["inertia"] == 0.2
    assert setup["colliders"] == Setup(HITS_BALL).to_dict()["colliders"]
    assert blender.unbake() == TAIL
    assert [action.name for action in bpy.data.actions] == ["RigAction"]
    assert rig.animation_data.action.name == "RigAction"
