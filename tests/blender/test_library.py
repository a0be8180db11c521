"""Baking all of an armature's actions, and what an export then holds."""

from pathlib import Path

import bpy
import exported
import numpy as np
import pytest
import rigs
from layout import draw, enter, press
from rigs import SETUP, TAIL, TOLERANCE
from test_command_line import load
from test_edits import FROZEN, edit, reopen
from window import Click

from springchain import ArgumentError, Cancelled, EditedKeysError, SetupError, blender

SKIRT = Path(__file__).resolve().parents[3] / "shared" / "data" / "characters" / "skirt.glb"
FRAMES = {"Idle": (1, 30), "Kick": (0, 12), "Run": (5, 45)}
#: In metres. The FBX exporter drops keys that it finds too small.
EXPORTED = {"gltf": 1e-4, "fbx": 2e-3}


@pytest.fixture
def rig(scene):
    """Only Run has keys on the tail, and Kick is also stashed, as an import leaves it."""
    rig = rigs.armature(animated=False)
    for size, (name, (first, last)) in enumerate(FRAMES.items(), 1):
        rig.animation_data_create().action = None
        middle = (first + last) // 2
        turns = {first: (0, 0, 0), middle: (0.2, 0, 0.4 * size), last: (0, 0, 0.5 * (size == 2))}
        rigs.turn(rig.pose.bones["Hips"], turns)
        if name == "Run":
            rigs.turn(rig.pose.bones["Tail1"], {first: (0.3, 0, 0), last: (0.3, 0, 0)})
        rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
        if name == "Kick":
            rigs.push_down(rig).mute = True
    rig.pose.bones["Tail1"].rotation_quaternion = (1, 0, 0, 0)
    rig.animation_data.action = bpy.data.actions["Idle"]
    scene.frame_set(7)
    return rig


def solved(rig, setup=SETUP):
    """By action, the positions that the library alone gives."""
    scene, found = bpy.context.scene, {}
    for name in ("Kick", "Run", "Idle"):
        rig.pose.bones["Tail1"].rotation_quaternion = (1, 0, 0, 0)
        rig.animation_data.action = bpy.data.actions[name]
        scene.frame_start, scene.frame_end = FRAMES[name]
        found[name] = rigs.solve(rig, setup)[..., :3, 3]
    return found


def assert_exports(kind, tmp_path, expected):
    path = tmp_path / {"gltf": "out.glb", "fbx": "out.fbx"}[kind]
    found = getattr(exported, kind)(path, TAIL)
    assert sorted(found) == sorted(expected)
    for name, points in expected.items():
        assert np.linalg.norm(found[name] - points, axis=-1).max() < EXPORTED[kind], name


@pytest.mark.parametrize("kind", EXPORTED)
@pytest.mark.parametrize("is_reopened", [False, True])
def test_an_export_has_each_baked_clip_under_its_own_name(rig, tmp_path, kind, is_reopened):
    expected = solved(rig)
    for _ in range(2):
        reports = blender.bake_actions(SETUP)
    assert {name: each.frames for name, each in reports.items()} == {
        "Idle": 30,
        "Kick": 13,
        "Run": 41,
    }
    if is_reopened:
        reopen(tmp_path)
    assert_exports(kind, tmp_path, expected)


@pytest.mark.parametrize("kind", EXPORTED)
@pytest.mark.parametrize("bake", [blender.bake, blender.bake_actions])
@pytest.mark.parametrize("file", ["baked-v1.blend", "passes-v1.blend"])
def test_a_copy_of_the_first_release_takes_its_sources_place(tmp_path, file, bake, kind):
    bpy.ops.wm.open_mainfile(filepath=str(FROZEN / file))
    rig = bpy.data.objects["Rig"]
    bpy.context.window.scene = rig.users_scene[0]
    assert len(bpy.data.actions) == 2
    bake(SETUP)
    rig = reopen(tmp_path)
    assert_exports(
        kind, tmp_path, {"RigAction": exported.played(rig, rig.animation_data.action, TAIL)}
    )


def test_a_clip_that_is_baked_over_its_own_range_keeps_its_length(rig):
    kick = rig.animation_data.action = bpy.data.actions["Kick"]
    for ends in (["0f", "12f"], ["4f", "8f"]):
        blender.bake({**SETUP, "range": ends})
        assert tuple(kick.frame_range) == FRAMES["Kick"]


def test_a_source_that_was_changed_beside_its_copy_stays():
    bpy.ops.wm.open_mainfile(filepath=str(FROZEN / "passes-v1.blend"))
    source = bpy.data.actions["RigAction"]
    rigs.curves(source)[0].keyframe_points[1].co.y += 0.1
    changed = rigs.keys(source)
    blender.bake(SETUP)
    assert rigs.keys(bpy.data.actions["RigAction"]) == changed


def test_baking_and_unbaking_are_one_undo_step_each(rig, scene):
    source = rigs.state()
    blender.bake_actions(SETUP, name="Tail")
    assert (rig.animation_data.action.name, scene.frame_start, scene.frame_end) == ("Idle", 1, 30)
    assert blender.setup_names() == ["Tail"]
    baked = rigs.state()
    assert blender.unbake_actions() == list(FRAMES)
    bpy.ops.ed.undo()
    assert rigs.state() == baked
    bpy.ops.ed.undo()
    assert rigs.state() == source


def test_unbaking_leaves_no_trace(rig):
    def groups():
        strips = [s for action in bpy.data.actions for each in action.layers for s in each.strips]
        return [bag.groups.keys() for strip in strips for bag in strip.channelbags]

    source, before = rigs.state(), groups()
    blender.bake_actions(SETUP)
    blender.unbake_actions()
    assert rigs.state() == source
    assert groups() == before


def test_actions_are_chosen_by_name_wildcard_or_themselves(rig):
    idle = rigs.keys(bpy.data.actions["Idle"])
    assert list(blender.bake_actions(SETUP, ["K*", bpy.data.actions["Run"]])) == ["Kick", "Run"]
    assert rigs.keys(bpy.data.actions["Idle"]) == idle
    assert blender.unbake_actions("Run") == ["Run"]
    with pytest.raises(ArgumentError, match=r'no action "Walk".*"Kick"'):
        blender.bake_actions(SETUP, "Walk")


def test_poses_and_other_characters_actions_are_left_alone(rig):
    rigs.armature("Other")
    rig.animation_data.action = None
    rigs.turn(rig.pose.bones["Hips"], {1: (0, 0, 1)})
    assert list(blender.bake_actions(SETUP, armature=rig)) == list(FRAMES)


def test_clips_and_loops_go_by_the_actions_names(rig):
    stiff = [{"root": "Tail0", "spring": 0.2}]
    expected = solved(rig, {"chains": stiff})["Kick"]
    clips = [{"name": "K*", "chains": stiff}, {"name": "Run", "chains": []}]
    reports = blender.bake_actions({**SETUP, "loop": "auto", "clips": clips})
    assert {name: each.loop for name, each in reports.items()} == {"Idle": True, "Kick": False}
    assert np.abs(exported.played(rig, bpy.data.actions["Kick"], TAIL) - expected).max() < TOLERANCE


def test_a_plain_bake_takes_its_actions_entry_and_solves_the_clip_that_it_meets(rig):
    setup = {**SETUP, "loop": "auto", "clips": [{"name": "Kick", "from": "Idle"}]}
    blender.bake_actions(setup)
    expected = exported.played(rig, bpy.data.actions["Kick"], TAIL)
    blender.unbake_actions()
    blender.bake(setup)
    assert np.abs(exported.played(rig, bpy.data.actions["Kick"], TAIL) - expected).max() < TOLERANCE
    assert blender.unbake_actions() == ["Kick"]


def test_a_plain_bake_yields_to_a_loop_that_names_its_action(rig):
    setup = {**SETUP, "loop": "auto", "clips": [{"name": "Idle", "from": "Kick"}]}
    kick = rig.animation_data.action = bpy.data.actions["Kick"]
    blender.bake_actions(setup)
    expected = exported.played(rig, kick, TAIL)
    blender.unbake_actions()
    blender.bake(setup)
    assert np.abs(exported.played(rig, kick, TAIL) - expected).max() < TOLERANCE


def test_unbaking_with_the_setup_takes_back_all_that_its_entry_baked(rig, scene):
    rig.animation_data.action = bpy.data.actions["Run"]
    scene.frame_set(7)
    setup, source = {"clips": [{"name": "Run", **SETUP}]}, rigs.state()
    assert blender.bake(setup).frames == 41
    assert blender.unbake(setup) == TAIL
    assert rigs.state() == source


def test_an_action_that_is_blended_with_a_strip_takes_its_entry_too(rig):
    rig.animation_data.nla_tracks[0].mute = False
    rig.animation_data.action_blend_type = "COMBINE"
    assert blender.bake({**SETUP, "clips": [{"name": "Idle", "range": ["3f", "9f"]}]}).frames == 7


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("fault", ["setup", "cancel"])
def test_one_bad_action_changes_none(rig, earlier, fault):
    if earlier:
        blender.bake_actions({"chains": [{"root": "Tail0", "spring": 0.2}]})
    before = rigs.state()
    if fault == "setup":
        with pytest.raises(SetupError, match=r'in "Run".*Tale0'):
            blender.bake_actions(
                {**SETUP, "clips": [{"name": "Run", "chains": [{"root": "Tale0"}]}]}
            )
    else:
        with pytest.raises(Cancelled):
            blender.bake_actions(SETUP, progress=lambda done: done < 0.95)
    assert rigs.state() == before


def test_edits_in_any_action_are_asked_about_once_and_kept(rig):
    blender.bake_actions(SETUP)
    rig.animation_data.action = bpy.data.actions["Run"]
    edit(rig)
    edited = exported.played(rig, bpy.data.actions["Run"], TAIL)
    rig.animation_data.action = bpy.data.actions["Idle"]
    for task in (lambda: blender.bake_actions(SETUP), blender.unbake_actions):
        with pytest.raises(EditedKeysError, match=r"Tail1 \(Run\)"):
            task()
    blender.bake_actions(SETUP, keep_edits=True)
    assert np.abs(exported.played(rig, bpy.data.actions["Run"], TAIL) - edited).max() < TOLERANCE


def test_two_characters_in_one_action_each_keep_their_bake(rig):
    action, twin = rig.animation_data.action, rigs.armature("Twin", animated=False)
    twin.animation_data_create().action = action
    twin.animation_data.action_slot = action.slots.new("OBJECT", "Twin")
    rigs.sway(twin.pose.bones["Hips"])
    source = rigs.state()
    for each in (rig, twin, rig):
        blender.bake(SETUP, armature=each)
    assert len(bpy.data.actions) == 3
    assert [blender.unbake(armature=each) for each in (rig, twin)] == [TAIL, TAIL]
    assert rigs.state() == source


@pytest.mark.usefixtures("sidebar")
def test_the_sidebar_bakes_all_actions_or_those_that_its_field_names(rig):
    blender.bake_actions(SETUP, name="Tail")
    expected = rigs.state()
    press("Unbake actions")
    click = Click("bake_actions")
    click.wait()
    assert (click.status, rigs.state()) == ({"FINISHED"}, expected)
    assert "Actions baked: 3." in draw().texts
    enter("Actions", "Kick, R*")
    press("Unbake actions")
    assert blender.unbake_actions() == ["Idle"]


@pytest.mark.skipif(not SKIRT.is_file(), reason="../shared/data is absent")
@pytest.mark.parametrize("preset", ["skirt", "dress"])
def test_a_skirt_sits_down_and_gets_up_with_no_gap(preset):
    rig, names = load(SKIRT, 30), ["Idle_Loop", "Sit_Enter", "Sit_Loop", "Sit_Exit"]
    setup = blender.fit()
    for chain in setup["chains"]:
        chain.update(preset=preset, collision="bone")
    setup["clips"] = [
        {"name": "Sit_Enter", "from": "Idle_Loop", "to": "Sit_Loop"},
        {"name": "Sit_Exit", "from": "Sit_Loop", "to": "Idle_Loop"},
    ]
    reports = blender.bake_actions(setup, names)
    assert reports["Idle_Loop"].loop and not reports["Sit_Enter"].loop
    skirt = [bone.name for bone in rig.pose.bones if bone.name.startswith("Skirt")]
    clips = [exported.played(rig, bpy.data.actions[name], skirt) for name in names]
    gaps = [np.linalg.norm(a[-1] - b[0], axis=-1).max() for a, b in zip(clips, clips[1:])]
    assert max(gaps) < 0.005
