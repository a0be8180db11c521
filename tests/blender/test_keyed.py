"""Settings as custom properties, keyed in the Graph Editor."""

import bpy
import pytest
import rigs
from layout import draw, press, shown
from mathutils import Vector
from rigs import SETUP

import springchain
from springchain import blender

KEYED = [row for row in springchain.settings() if row.keys]
BONES = ["Tail0", "Tail1", "Tail2", "Fin0", "Fin1", "Fin2"]
#: Which bone or object holds each scope's properties.
HOLDERS = {
    "chain": "Tail0",
    "link": "Tail2",
    "collider": "Ball",
    "wind": "Fan",
    "explosion": "Gun",
}


@pytest.fixture
def rig():
    """Two strands side by side."""
    rig = rigs.armature(tail=BONES[:3])
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    parent = bones["Hips"]
    for twin, name in zip(BONES, BONES[3:]):
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = bones[twin].head, bones[twin].tail, parent
        bone.translate(Vector((0.2, 0, 0)))
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def setup_with(row, value):
    """One in which every setting matters."""
    chain = {"root": ["Tail0", "Fin0"], "link": "row", "jiggle": 0.5, "spring_bones": 0}
    setup = {
        "chains": [{**chain, "solver": row.solver or "spring"}],
        "links": [{"joints": ["Tail2", "Fin1"]}],
        "colliders": [{"node": "Ball", "start": [-1, 0, 0], "offset": [1, 0, 0], "radius": 0.1}],
        "winds": [{"node": "Fan", "min": 0.05, "max": 0.1}],
        "explosions": [{"node": "Gun", "min": 0.05, "max": 0.1}],
    }
    setup[f"{row.scope}s"][0][row.name] = value
    return setup


def baked(rig, setup):
    blender.bake(setup)
    return rigs.matrices(rig, BONES)


@pytest.mark.parametrize("row", KEYED, ids=lambda row: f"{row.scope}.{row.name}")
def test_a_curve_bakes_as_the_same_keys_in_the_setup_do(scene, rig, row):
    scene.frame_end = 16
    rigs.curl(rig, ["Tail1"])
    in_the_way = rigs.matrices(rig, ["Tail2"], [8])[0, 0, :3, 3] - (0, 0, 0.05)
    for name, place in [("Ball", in_the_way), ("Fan", (0, 0, 0)), ("Gun", (1, 0, 0))]:
        rigs.empty(name, place)
    least, most = (0, 32) if row.name == "limit" else row.slider or (0, 0.125)
    first, last = (least + (most - least) * share for share in (0.125, 0.75))
    expected = baked(rig, setup_with(row, {"keys": [["3f", first], ["11f", last]]}))
    assert rigs.distance(baked(rig, setup_with(row, first)), expected) > 1e-4

    name = HOLDERS[row.scope]
    blender.make_keyable(name, row.curve, first)
    holder = rig.pose.bones.get(name) or bpy.data.objects[name]
    rigs.key(holder, f'["springchain_{row.curve}"]', {3: first, 11: last})
    for curve in rigs.curves(holder.id_data.animation_data.action):
        for point in curve.keyframe_points if "springchain" in curve.data_path else ():
            point.interpolation = "LINEAR"
    assert rigs.distance(baked(rig, setup_with(row, first)), expected) < 1e-5

    own = holder.id_properties_ui(f"springchain_{row.curve}").as_dict()
    assert [own["min"], own["max"], own["default"]] == [*row.range, row.default or 0]


def offer(setting):
    return next(b for b in draw().buttons["DECORATE_ANIMATE"] if b._values["setting"] == setting)


@pytest.mark.usefixtures("sidebar")
def test_the_sidebar_shows_the_property_until_keying_stops(scene, rig):
    blender.save_setup("mine", SETUP)
    expected, bone = baked(rig, SETUP), rig.pose.bones["Tail0"]
    offer("spring").press()
    assert "Spring is an attribute of Tail0." in " ".join(draw().texts)
    rigs.key(bone, '["springchain_spring"]', {1: 0.125, 9: 0.25})
    scene.frame_set(9)
    assert shown("Spring") == 0.25
    press("Bake")
    assert rigs.distance(rigs.matrices(rig, BONES), expected) > 0.01

    press("DECORATE_KEYFRAME")
    assert "springchain_spring" not in bone
    assert not [c for a in bpy.data.actions for c in rigs.curves(a) if "springchain" in c.data_path]
    assert shown("Spring") == pytest.approx(0.7)
    press("Bake")
    assert rigs.distance(rigs.matrices(rig, BONES), expected) < 1e-6


def test_an_action_with_no_keys_on_a_setting_takes_the_setups_value(scene, rig):
    keys = {"keys": [["10f", 0.125], ["11f", 0.25]]}
    chains = [{**SETUP["chains"][0], "spring": keys}]
    expected = {"Plain": baked(rig, SETUP), "Keyed": baked(rig, {"chains": chains})}
    blender.unbake()
    plain = rig.animation_data.action
    plain.name, plain.use_fake_user = "Plain", True
    rig.animation_data.action = plain.copy()
    rig.animation_data.action.name = "Keyed"
    blender.make_keyable("Tail0", "spring")
    rigs.key(rig.pose.bones["Tail0"], '["springchain_spring"]', {10: 0.125, 11: 0.25})
    blender.bake_actions(SETUP)
    for name, matrices in expected.items():
        rig.animation_data.action = bpy.data.actions[name]
        assert rigs.distance(rigs.matrices(rig, BONES), matrices) < 1e-6, name


@pytest.mark.usefixtures("sidebar")
def test_a_jiggle_that_is_keyed_from_0_shows_its_settings(scene, rig):
    blender.save_setup("mine", SETUP)
    scene.springchain.more = True
    assert "Jiggle frequency" not in draw().fields
    offer("jiggle").press()
    assert shown("Jiggle frequency") == 3
