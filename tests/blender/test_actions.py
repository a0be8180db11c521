"""A bake never costs the animator any animation."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
import rigs
from rigs import SETUP, TAIL, assert_bakes

from springchain import Cancelled, EditedKeysError, VerificationError, blender

PART = {**SETUP, "range": ["10f", "20f"]}
BESIDE_PART = [*range(1, 10), *range(21, 31)]


@pytest.fixture
def rig():
    rig = rigs.armature()
    rigs.curl(rig, TAIL[:2])
    return rig


def test_the_bake_is_in_the_clips_own_action_and_a_second_bake_gives_the_same_keys(rig):
    source = rig.animation_data.action
    before = rigs.keys(source)
    blender.bake(SETUP)
    baked = rig.animation_data.action
    first = rigs.keys(baked)
    blender.bake(SETUP)
    assert list(bpy.data.actions) == [source] == [baked]
    assert rigs.keys(baked) == first
    assert blender.unbake() == TAIL
    assert (rig.animation_data.action, rigs.keys(source)) == (source, before)


def test_a_bake_has_a_key_on_each_frame_and_no_other(rig):
    blender.bake(SETUP)
    frames = [key.co.x for key in rigs.curve(rig, "Tail3").keyframe_points]
    assert [frame for frame in frames if 1 <= frame <= 30] == list(rigs.frames())


def test_a_new_setup_replaces_the_last_bake(rig):
    blender.bake({"chains": [{"root": "Tail0", "spring": 0.9, "flex": 0.5}]})
    blender.bake(SETUP)
    again = rigs.keys(rig.animation_data.action)
    blender.unbake()
    blender.bake(SETUP)
    assert rigs.keys(rig.animation_data.action) == again


def test_an_unkeyed_pose_is_the_source_and_comes_back(scene):
    rig = rigs.armature()
    rig.pose.bones["Tail1"].rotation_quaternion = (0.9, 0.3, 0, 0.3)
    scene.frame_set(12)
    assert_bakes(rig)


def test_bake_and_unbake_are_one_undo_step_each(rig):
    source = rigs.state()
    blender.bake(SETUP, name="Tail")
    baked = rigs.state()
    blender.bake({"chains": [{"root": "Tail0", "spring": 0.2}]})
    again = rigs.state()
    blender.unbake()
    for expected in (again, baked, source):
        bpy.ops.ed.undo()
        assert rigs.state() == expected
    bpy.ops.ed.redo()
    assert rigs.state() == baked


def test_a_reopened_file_bakes_again_and_unbakes(rig, tmp_path):
    source = rigs.state()
    blender.bake(SETUP)
    baked = rigs.state()
    for _ in range(2):  # Blender drops unused data one link per save.
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    blender.bake(SETUP)
    assert rigs.state() == baked
    blender.unbake()
    assert rigs.state() == source


def test_other_objects_keep_the_action_that_they_share(rig):
    action = rig.animation_data.action
    prop = rigs.empty("Prop")
    prop.animation_data_create().action = action
    prop.animation_data.action_slot = action.slots.new("OBJECT", "Prop")
    rigs.sway(prop)
    twin = rigs.armature("Twin", animated=False)
    twin.animation_data_create().action = action
    twin.animation_data.action_slot = action.slots.new("OBJECT", "Twin")
    rigs.sway(twin.pose.bones["Hips"], 2)
    others = rigs.matrices(rig, [*TAIL, "Prop"])
    assert_bakes(twin)
    blender.bake(SETUP)
    assert np.array_equal(rigs.matrices(rig, [*TAIL, "Prop"]), others)
    assert prop.animation_data.action == rig.animation_data.action == action


def test_a_duplicate_keeps_its_bake_when_the_original_changes(rig):
    source = rigs.matrices(rig)
    blender.bake(SETUP)
    twin = rigs.link(rig.copy())
    baked = rigs.matrices(twin)
    blender.bake({"chains": [{"root": "Tail0", "spring": 0.2}]})
    blender.unbake()
    assert np.array_equal(rigs.matrices(rig), source)
    assert np.array_equal(rigs.matrices(twin), baked)


def test_an_action_with_no_slot_assigned(rig):
    rig.animation_data.action_slot = None
    assert_bakes(rig, {**SETUP, "winds": [{"min": 0.1, "max": 0.3}]})


def test_each_clip_keeps_its_own_bake_and_bends_no_other(scene):
    rig = rigs.armature()
    walk, rig.animation_data.action = rig.animation_data.action, None
    rigs.sway(rig.pose.bones["Hips"], 2)
    run = rig.animation_data.action
    expected = rigs.solve(rig)

    rig.animation_data.action = walk
    blender.bake(SETUP)
    baked_walk, walked = rig.animation_data.action, rigs.matrices(rig)
    scene.frame_set(12)
    rig.animation_data.action = run
    blender.bake(SETUP)
    assert rigs.distance(rigs.matrices(rig), expected) < rigs.TOLERANCE
    rig.animation_data.action = baked_walk
    assert np.array_equal(rigs.matrices(rig), walked)
    blender.unbake()
    assert rig.animation_data.action == walk


def layer(rig, case):
    """Puts the rig's animation in the NLA, in one of the ways that Blender offers."""
    data, track = rig.animation_data, rigs.push_down(rig)
    if case == "scaled":
        track.strips[0].scale = 0.6
    elif case != "strip":
        rigs.turn(rig.pose.bones["Hips"], {5: (0, 0, 0.5), 15: (0.4, 0, -0.5), 24: (0, 0, 0)})
        rigs.turn(rig.pose.bones["Tail1"], {5: (0, 0, 0.3), 24: (0.2, 0, 0)})
    if case in ("COMBINE", "ADD", "SUBTRACT"):
        data.action_blend_type = case
    elif case in ("partly", "barely"):
        data.action_blend_type = "COMBINE"
    elif case in ("NOTHING", "HOLD_FORWARD"):
        data.action_extrapolation = case
    data.action_influence = {"influence": 0.6, "partly": 0.6, "barely": 0.2}.get(case, 1)
    data.use_nla, track.mute, track.is_solo = case != "off", case == "muted", case == "solo"


LAYERS = ["strip", "scaled", "over", "COMBINE", "ADD", "influence", "NOTHING", "HOLD_FORWARD"]


@pytest.mark.parametrize("case", [*LAYERS, "SUBTRACT", "partly", "barely", "solo", "muted", "off"])
def test_the_nla(rig, case):
    layer(rig, case)
    hips = rigs.matrices(rig, ["Hips"])
    assert_bakes(rig)
    source = rigs.matrices(rig, at=BESIDE_PART)
    blender.bake(PART)
    assert rigs.distance(rigs.matrices(rig, ["Hips"]), hips) < 1e-5
    assert rigs.distance(rigs.matrices(rig, at=BESIDE_PART), source) < 1e-5


@pytest.mark.parametrize("case", ["keys", "CYCLES", "NOISE", "linear", "muted", "samples"])
def test_frames_beside_the_range_keep_their_source(rig, case):
    rigs.turn(rig.pose.bones["Tail2"], {3: (0, 0, 0), 7: (0.4, 0, 0), 8.5: (0, 0.1, 0)})
    rigs.turn(rig.pose.bones["Tail1"], {2: (0, 0, 0), 5: (0.4, 0, 0), 26: (0, 0.1, 0)})
    curve = rigs.curve(rig, "Tail2", index=1)
    curve.extrapolation, curve.mute = "LINEAR" if case == "linear" else "CONSTANT", case == "muted"
    if case.isupper():
        curve.modifiers.new(case)
    elif case == "samples":
        curve.convert_to_samples(1, 31)
    before, source = rigs.state(), rigs.matrices(rig)
    blender.bake(PART)
    baked, beside = rigs.matrices(rig), np.subtract(BESIDE_PART, 1)
    assert rigs.distance(baked[beside], source[beside]) < 1e-5
    assert rigs.distance(baked, source) > 0.01
    blender.unbake()
    assert rigs.state() == before


def test_baking_part_of_a_bake_again_keeps_the_rest(rig):
    before = rigs.state()
    blender.bake(SETUP)
    whole = rigs.matrices(rig, at=BESIDE_PART)
    part = {**PART, "chains": [{"root": "Tail0", "spring": 0.3}]}
    blender.bake(part)
    first = rigs.keys(rig.animation_data.action)
    blender.bake(part)
    assert rigs.keys(rig.animation_data.action) == first
    assert np.array_equal(rigs.matrices(rig, at=BESIDE_PART), whole)
    blender.unbake()
    assert rigs.state() == before


def test_unbake_takes_a_range_or_a_chain(rig):
    source = rigs.matrices(rig)
    blender.bake(SETUP)
    baked = rigs.matrices(rig)
    blender.unbake(PART)
    assert rigs.distance(rigs.matrices(rig)[9:20], source[9:20]) < 1e-5
    assert np.array_equal(rigs.matrices(rig)[20:], baked[20:])
    assert blender.unbake({"chains": [{"root": "Tail2"}]}) == TAIL[2:]
    assert blender.unbake() == TAIL[:2]


def test_work_on_the_body_after_a_bake_is_followed_and_kept(rig):
    source = rig.animation_data.action
    blender.bake(SETUP)
    rigs.key(rig.pose.bones["Hips"], "location", {22: (-0.5, 0, 0)})
    hips = rigs.matrices(rig, ["Hips"])
    blender.bake(SETUP)
    baked = rigs.matrices(rig)
    blender.unbake()
    assert np.array_equal(rigs.matrices(rig, ["Hips"]), hips)
    assert rigs.distance(rigs.solve(rig), baked) < rigs.TOLERANCE
    assert source.users, "saving would drop it"


def test_keys_set_beside_a_bake_become_source(rig):
    source = rigs.matrices(rig, at=range(10, 21))
    blender.bake(PART)
    rigs.turn(rig.pose.bones["Tail1"], {27: (0.9, 0, 0)})
    beside = rigs.matrices(rig, at=BESIDE_PART)
    for step in (lambda: blender.bake(PART), blender.unbake):
        step()
        assert rigs.distance(rigs.matrices(rig, at=BESIDE_PART), beside) < 1e-5
    assert rigs.distance(rigs.matrices(rig, at=range(10, 21)), source) < 1e-5


@pytest.mark.parametrize("edit", ["value", "handle", "interpolation"])
def test_an_edit_on_one_side_of_a_bake_leaves_no_key_of_ours_on_the_other(rig, edit):
    rigs.turn(rig.pose.bones["Tail1"], {26: (0, 0.2, 0)})

    def curve():
        return rigs.curve(rig, "Tail1", index=1)

    blender.bake(PART)
    key = next(key for key in curve().keyframe_points if key.co.x == 26)
    if edit == "value":
        key.co.y += 1e-5
    elif edit == "handle":
        key.handle_right.y += 0.1
    else:
        key.interpolation = "CONSTANT"
    edited = [curve().evaluate(frame) for frame in range(21, 41)]
    blender.unbake()
    assert [curve().evaluate(frame) for frame in range(21, 41)] == edited
    assert [key.co.x for key in curve().keyframe_points if key.co.x <= 12] == [-5, 12]


@pytest.mark.parametrize("task", [lambda **how: blender.bake(SETUP, **how), blender.unbake])
def test_edited_keys_go_only_by_consent(rig, task):
    blender.bake(SETUP)
    rigs.curve(rig, "Tail2").keyframe_points[14].co.y += 0.1
    edited = rigs.state()
    with pytest.raises(EditedKeysError, match="Tail2"):
        task()
    assert rigs.state() == edited
    task(replace_edits=True)
    assert rigs.state() != edited


def test_a_bake_follows_renamed_bones(rig):
    source = rigs.matrices(rig)
    blender.bake(SETUP)
    baked = rigs.matrices(rig)
    rig.data.bones["Tail1"].name, rig.name = "Middle", "Hero"
    names = ["Tail0", "Middle", "Tail2", "Tail3"]
    blender.bake(SETUP)
    assert np.array_equal(rigs.matrices(rig, names), baked)
    blender.unbake()
    assert np.array_equal(rigs.matrices(rig, names), source)


def test_a_new_frame_rate_or_rotation_mode_is_no_edit(scene, rig):
    blender.bake(SETUP)
    scene.render.fps = 12
    rig.pose.bones["Tail3"].rotation_mode = "XYZ"
    blender.bake(SETUP)
    baked = rigs.matrices(rig)
    blender.unbake()
    assert len(bpy.data.actions) == 1
    assert rigs.distance(rigs.solve(rig), baked) < rigs.TOLERANCE


def test_unbake_works_after_the_source_of_a_copy_is_deleted(rig):
    source, action = rigs.matrices(rig), rig.animation_data.action
    rigs.link(rig.copy())  # It shares the action, so the bake goes to a copy.
    blender.bake(SETUP)
    bpy.data.actions.remove(action)
    blender.unbake()
    assert np.array_equal(rigs.matrices(rig), source)


@pytest.mark.parametrize("at", [0.1, 0.45, 0.6, 0.9, 1.0])
@pytest.mark.parametrize("earlier", [False, True])
def test_cancelling_changes_nothing(scene, rig, at, earlier):
    layer(rig, "COMBINE")
    if earlier:
        blender.bake(PART)
    scene.frame_set(15)
    before = rigs.state()
    with pytest.raises(Cancelled):
        blender.bake(SETUP, name="Tail", progress=lambda done: done < at)
    assert rigs.state() == before


def test_keys_that_do_not_play_are_rolled_back(rig):
    def overrule(scene, graph):
        rig.pose.bones["Tail2"].rotation_quaternion = (1, 0, 0, 0)
        graph.update()

    before = rigs.state()
    bpy.app.handlers.frame_change_post.append(overrule)
    with pytest.raises(VerificationError, match="Tail2"):
        blender.bake(SETUP)
    bpy.app.handlers.frame_change_post.remove(overrule)
    assert rigs.state() == before


def test_the_manuals_example_runs(rig):
    manual = (Path(__file__).parents[2] / "docs/programmers/scripting.md").read_text(
        encoding="utf-8"
    )
    (example,) = re.findall(r"```python\n(import springchain.blender.*?)```", manual, re.DOTALL)
    *bake, unbake = example.splitlines()
    source, names = rigs.matrices(rig), {}
    exec("\n".join(bake), names)
    assert names["report"].chains[0].loop_seam < 1e-3
    assert rigs.distance(rigs.matrices(rig), source) > 0.01
    exec(unbake, names)
    assert rigs.distance(rigs.matrices(rig), source) < 1e-6


@pytest.mark.parametrize("switch", ["mute", "lock"])
@pytest.mark.parametrize("of", ["curves", "groups"])
def test_a_bake_that_was_muted_or_locked_bakes_again_and_unbakes(rig, of, switch):
    source = rigs.matrices(rig)
    blender.bake(SETUP)
    baked = rigs.matrices(rig)
    for task, expected in ((lambda: blender.bake(SETUP), baked), (blender.unbake, source)):
        for curve in rigs.curves(rig.animation_data.action):
            if "Tail" in curve.data_path:
                setattr(curve if of == "curves" else curve.group, switch, True)
        task()
        assert rigs.distance(rigs.matrices(rig), expected) < 1e-6


@pytest.mark.parametrize("switch", ["mute", "lock"])
def test_the_track_that_a_bake_made_may_be_muted_or_locked(rig, switch):
    layer(rig, "NOTHING")
    before = rigs.state()
    blender.bake(SETUP)
    setattr(rig.animation_data.nla_tracks[-1], switch, True)
    blender.bake(SETUP)
    blender.unbake()
    assert rigs.state() == before


@pytest.mark.parametrize("case", ["over", "COMBINE", "ADD", "influence", "partly"])
def test_the_animators_next_key_acts_as_it_would_have_without_the_bake(rig, case):
    layer(rig, case)
    twin = rigs.link(rig.copy())
    twin.animation_data.action = rig.animation_data.action.copy()
    blender.bake(SETUP, armature=rig)
    for each in (rig, twin):
        rigs.turn(each.pose.bones["Hips"], {20: (0.5, 0, 0.2)})
    assert rigs.distance(rigs.matrices(rig, ["Hips"]), rigs.matrices(twin, ["Hips"])) < 1e-5
    blender.bake(SETUP, armature=rig)
    blender.unbake(armature=rig)
    assert rigs.distance(rigs.matrices(rig), rigs.matrices(twin)) < 1e-5
