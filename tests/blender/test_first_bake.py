"""Select, Fit and Bake in a new scene, whose playback range is not the clip's."""

import bpy
import numpy as np
import pytest
import rigs
from layout import draw, enter, press
from test_fit import kicking

from springchain import blender
from springchain.blender import BlenderHost
from springchain.blender._sidebar import wrapping
from springchain.host import prepare

pytestmark = pytest.mark.filterwarnings("error::springchain.LoopRangeWarning")

AUTOMATIC = {**rigs.SETUP, "loop": "auto"}


@pytest.fixture(autouse=True)
def new_range(scene):
    scene.frame_start, scene.frame_end = 1, 250


def said():
    return " ".join(draw().texts)


def test_three_clicks_bake_a_clip_as_if_its_range_had_been_set(scene, sidebar):
    def poses():
        scene.frame_set(22)
        return np.array([bone.matrix for bone in rig.pose.bones])

    rig = kicking()
    press("Fit")
    assert "the clip's frames, 1–30" in said() and "Loop frames" not in said()
    press("Bake")
    assert "over 30 frames. The loop closes." in said()
    assert tuple(rig.animation_data.action.frame_range) == (1, 30)

    fitted, baked = blender.load_setup("Setup 1"), poses()
    press("Unbake")
    scene.frame_end = 30
    press("Fit")
    press("Bake")
    assert blender.load_setup("Setup 1") == fitted and "the clip's frames" not in said()
    assert poses() == pytest.approx(baked, abs=1e-5)


@pytest.mark.parametrize(
    ("frame", "expected"), [(0, (0, 30)), (300, (1, 300)), (-1_000_000, (1, 250))]
)
def test_the_clip_may_reach_beyond_the_range_but_not_to_a_stray_key(frame, expected):
    rigs.armature().pose.bones["Hips"].keyframe_insert("location", frame=frame)
    assert prepare(BlenderHost(), AUTOMATIC).span == expected


@pytest.mark.parametrize(("end", "expected"), [(30, (0, 30)), (29, (0, 30)), (20, (1, 20))])
def test_setting_only_the_end_leaves_out_no_frame_of_the_clip(scene, end, expected):
    rigs.armature().pose.bones["Hips"].keyframe_insert("location", frame=0)
    scene.frame_end = end
    assert prepare(BlenderHost(), AUTOMATIC).span == expected


@pytest.mark.parametrize("why", ["end", "off", "range", "cycles", "extrapolation"])
def test_frames_that_were_chosen_or_that_move_are_all_baked(scene, why):
    hips = rigs.curve(rigs.armature(), "Hips")
    changes = {"off": {"loop": False}, "range": {"range": ["1f", "250f"]}}.get(why, {})
    if why == "end":
        scene.frame_end = 251
    elif why == "cycles":
        hips.modifiers.new("CYCLES")
    elif why == "extrapolation":
        hips.extrapolation = "LINEAR"
    assert prepare(BlenderHost(), {**AUTOMATIC, **changes}).span == (1, scene.frame_end)


def test_it_replaces_a_bake_of_the_whole_range_and_follows_the_keys(sidebar):
    rig = rigs.armature()
    blender.bake(rigs.SETUP, name="Tail")
    enter("Loop", "auto")
    press("Bake")
    assert rigs.curve(rig, "Tail1").range()[1] == 30
    rig.pose.bones["Hips"].keyframe_insert("location", frame=40)
    assert "the clip's frames, 1–40" in said()
    press("Bake")
    assert rigs.curve(rig, "Tail1").range()[1] == 40


def test_a_script_takes_its_bake_back_over_the_same_frames():
    rig = rigs.armature()
    rig.pose.bones["Hips"].keyframe_insert("location", frame=0)
    before = rigs.matrices(rig)
    blender.bake(AUTOMATIC)
    blender.unbake(AUTOMATIC)
    assert blender.unbake() == [] and rigs.matrices(rig) == pytest.approx(before, abs=1e-6)


def test_a_skirt_has_a_short_title(sidebar):
    kicking()
    press("Fit")
    assert [text for text in draw().buttons if text.endswith(" and 7 more")]


@pytest.mark.parametrize(
    "expected",
    [
        ["Frames 1–20", "of 30 are", "LongerThanALine"],
        ["已烘焙 16 条", "骨骼链，共计", "Tail 一二三", "四。"],
        ["一二三四五", "六。七"],
    ],
)
def test_lines_are_filled_in_each_script_and_none_starts_with_a_stop(expected):
    text = " ".join(expected) if expected[0][0].isascii() else "".join(expected)
    assert list(wrapping.lines(text, 12)) == expected


def test_the_report_goes_with_the_bake_that_it_tells_of(sidebar):
    for leave in (lambda: bpy.ops.wm.read_homefile(use_empty=True), bpy.ops.ed.undo):
        rigs.armature()
        blender.save_setup("Tail", AUTOMATIC)
        press("Bake")
        assert "Baked" in said()
        leave()
        assert "Baked" not in said()
