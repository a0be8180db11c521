"""The sidebar's list of a bake's conflicts."""

import bpy
import pytest
import rigs
from layout import draw, press

from springchain import blender

pytestmark = pytest.mark.usefixtures("sidebar")

BALL = {"node": "Tail1", "shape": "sphere", "name": "Ball", "radius": 5}
SETUP = {"chains": [{"root": "Tail2"}], "colliders": [BALL]}


def rows():
    return [text for text in draw().buttons if " / Ball" in text]


@pytest.mark.parametrize("clips", [{}, {"clips": [{"name": "*", "preroll": 0.1}]}])
def test_a_click_goes_to_the_frame_selects_the_bone_and_says_what_to_try(scene, clips):
    rig = rigs.armature()
    blender.save_setup("Mine", {**SETUP, **clips})
    found = blender.bake(blender.load_setup("Mine")).chains[0].conflicts[0]
    assert not rows()
    press("Bake")
    scene.frame_set(found.worst_frame + 1)
    press(rows()[0])
    assert (scene.frame_current, rig.mode) == (found.worst_frame, "POSE")
    assert [bone.name for bone in bpy.context.selected_pose_bones] == [found.bone]
    assert bpy.context.active_pose_bone.name == found.bone
    assert " ".join(draw().texts).count("Shrink or move Ball") == 2  # The report says it too.

    baked, rig.animation_data.action = rig.animation_data.action, None
    assert not rows()
    rig.animation_data.action = baked
    assert rows()
    press("Unbake")
    assert not rows()


def test_after_bake_actions_each_action_lists_its_own(scene):
    rig = rigs.armature(animated=False)
    for name, first in (("Early", 1), ("Late", 101), ("Left out", 1)):
        rig.animation_data_create().action = None
        rigs.turn(rig.pose.bones["Hips"], {first: (0, 0, 0), first + 5: (0.2, 0, 0.4)})
        rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
    blender.save_setup("Mine", SETUP)
    scene.springchain.actions = "Early, Late"
    press("Bake actions")
    assert not rows()
    for name, frames in (("Late", range(101, 107)), ("Early", range(1, 7))):
        rig.animation_data.action = bpy.data.actions[name]
        assert rows()[0].endswith(f"{frames[0]}–{frames[-1]}")
        press(rows()[0])
        assert scene.frame_current in frames
    press("Unbake actions")
    assert not rows()
