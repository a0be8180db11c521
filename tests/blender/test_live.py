"""Live bake in the sidebar. The module has no event loop, so the tests call its timer."""

import sys
from pathlib import Path

import bpy
import pytest
import rigs
from layout import draw, enter, press, shown

from springchain import blender
from springchain.blender import _events
from springchain.blender._host import BlenderHost
from springchain.blender._sidebar import live

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))
from live_clock import Clock

pytestmark = pytest.mark.usefixtures("sidebar")
SETUP = {"chains": [{"root": "Tail0", "end": "Tail1"}, {"root": "Tail2"}]}


@pytest.fixture
def rest(monkeypatch):
    clock = Clock(monkeypatch)

    def rest(polls=10**9, of=None):
        bpy.context.view_layer.update()
        left, answers = iter(range(polls, -1, -1)), [0]
        clock.run(
            lambda: answers.append((of or live._current)._timer()),
            lambda: answers[-1] is None or not (live.is_on() and next(left)),
        )

    return rest


@pytest.fixture
def calls(monkeypatch):
    """Each sampling of a shot, and the bones of each write."""
    calls, channels, write = [], BlenderHost.channels, BlenderHost.write

    def note_channels(*arguments):
        calls.append("sample")
        return channels(*arguments)

    def note_write(host, keys, tick):
        calls.append([track.node.name for track in keys.tracks])
        write(host, keys, tick)

    monkeypatch.setattr(BlenderHost, "channels", note_channels)
    monkeypatch.setattr(BlenderHost, "write", note_write)
    return calls


@pytest.fixture
def rig(rest):
    rig = rigs.armature()
    blender.save_setup("Tail", SETUP)
    assert not shown("Live bake")
    enter("Live bake", True)
    rest()
    assert "Baked 4 bones over 30 frames." in " ".join(draw().texts)
    return rig


def assert_as_an_ordinary_bake():
    rig = bpy.data.objects["Rig"]
    live_keys = rigs.keys(rig.animation_data.action)
    blender.bake(blender.load_setup("Tail"))
    assert rigs.keys(rig.animation_data.action) == live_keys


def test_a_slider_rewrites_its_own_chain_from_the_same_samples(rig, rest, calls):
    press("Tail2")
    for spring in (0.5, 0.2):
        enter("Spring", spring)
        rest()
    assert calls == [["Tail2", "Tail3"]] * 2
    assert_as_an_ordinary_bake()


def test_undo_takes_back_a_burst_with_its_values_and_redo_stays(rig, rest):
    first = rigs.matrices(rig)
    assert isinstance(draw().fields["Spring"][0][0].id_data, bpy.types.WindowManager)
    enter("Spring", 0.5)
    enter("Twist", 0.1)
    rest()
    second = rigs.matrices(rig)
    bpy.ops.ed.undo()
    rest()
    assert rigs.distance(rigs.matrices(bpy.data.objects["Rig"]), first) == 0
    assert shown("Spring") == pytest.approx(0.7) and shown("Live bake")
    bpy.ops.ed.redo()
    assert rigs.distance(rigs.matrices(bpy.data.objects["Rig"]), second) == 0
    enter("Spring", 0.9)
    rest()
    assert_as_an_ordinary_bake()


def test_new_keys_on_the_body_are_sampled_at_the_next_change(rig, rest, calls):
    rig.pose.bones["Hips"].location = (0.3, 0, 0)
    rig.pose.bones["Hips"].keyframe_insert("location", frame=7)
    rest()
    assert not calls
    enter("Spring", 0.2)
    rest()
    assert calls[0] == "sample"
    assert_as_an_ordinary_bake()


def test_a_pose_that_is_yet_to_be_keyed_stays(rig, rest):
    blender.make_keyable("Tail0", "blend")
    enter("Spring", 0.2)
    rest()
    bpy.ops.object.mode_set(mode="POSE")
    rigs.select(rig, ["Hips", "Tail0"])
    rig.pose.bones["Hips"].rotation_quaternion = (0, 1, 0, 0)
    rest()
    assert tuple(rig.pose.bones["Hips"].rotation_quaternion) == (0, 1, 0, 0)


def test_a_setting_that_stops_being_keyed_bakes_again(rig, rest):
    first = rigs.matrices(rig)
    blender.make_keyable("Tail0", "inertia", 0.9)
    press("Bake")
    assert rigs.distance(rigs.matrices(rig), first) > 0.001
    press("DECORATE_KEYFRAME")
    rest()
    assert rigs.distance(rigs.matrices(rig), first) < 1e-6


def test_moving_a_collider_bakes_again(rig, rest):
    ball = rigs.empty("Ball", (5, 5, 5))
    ball.empty_display_type, ball.empty_display_size = "SPHERE", 0.2
    blender.save_setup("Tail", {**SETUP, "colliders": [{"node": "Ball"}]})
    enter("Spring", 0.6)
    rest()
    free = rigs.matrices(rig)
    ball.select_set(True)
    ball.location = (rig.matrix_world @ rig.pose.bones["Tail3"].matrix).translation
    rest()
    assert rigs.distance(rigs.matrices(rig), free) > 0.01
    assert_as_an_ordinary_bake()


def test_it_waits_for_playback(rig, rest, calls, monkeypatch):
    assert not _events.is_busy()
    with monkeypatch.context() as playing:
        playing.setattr(_events, "is_busy", lambda: True)
        enter("Spring", 0.2)
        rest(polls=30)
    assert not calls
    rest()
    assert calls


def test_edited_keys_turn_it_off_and_it_says_why(rig, rest):
    rigs.curve(rig, "Tail1", index=1).keyframe_points[8].co.y += 0.2
    edited = rigs.keys(rig.animation_data.action)
    enter("Spring", 0.2)
    rest()
    assert rigs.keys(rig.animation_data.action) == edited and not shown("Live bake")
    assert "Live bake is off. The baked keys of Tail1" in " ".join(draw().texts)
    assert shown("Spring") == pytest.approx(0.2)


def test_an_action_that_the_clips_name_is_baked_as_a_clip(rig, rest):
    clips = [{"name": rig.animation_data.action.name, "loop": True}]
    blender.save_setup("Tail", {**SETUP, "clips": clips})
    enter("Spring", 0.2)
    rest()
    assert "The loop" in " ".join(draw().texts)
    assert_as_an_ordinary_bake()


def test_opening_a_file_turns_it_off_and_leaves_no_handler(rig):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert not live.is_on() and not bpy.app.handlers.depsgraph_update_post


def test_its_conflicts_are_listed(rig, rest):
    ball = {"node": "Hips", "shape": "sphere", "name": "Ball", "radius": 5}
    blender.save_setup("Tail", {**SETUP, "colliders": [ball]})
    enter("Spring", 0.3)
    rest()
    assert any(" / Ball" in text for text in draw().buttons)


def test_an_animated_collider_stays_where_it_is_put_until_it_is_keyed(rig, rest):
    ball = rigs.empty("Ball")
    ball.empty_display_type, ball.empty_display_size = "SPHERE", 0.2
    rigs.key(ball, "location", {-9: (5, 5, 5)})
    blender.save_setup("Tail", {**SETUP, "colliders": [{"node": "Ball"}]})
    enter("Spring", 0.6)
    rest()
    free = rigs.matrices(rig)
    ball.select_set(True)
    ball.location = place = (rig.matrix_world @ rig.pose.bones["Tail3"].matrix).translation
    rest()
    assert ball.location == place
    ball.keyframe_insert("location")
    rest()
    assert rigs.distance(rigs.matrices(rig), free) > 0.01
    assert_as_an_ordinary_bake()


def test_a_bake_keeps_a_pose_that_is_yet_to_be_keyed_and_shows_its_own(rig, rest):
    bpy.context.scene.frame_set(12)
    rig.pose.bones["Hips"].rotation_quaternion = (0, 1, 0, 0)
    enter("Spring", 0.2)
    rest()
    assert tuple(rig.pose.bones["Hips"].rotation_quaternion) == (0, 1, 0, 0)
    assert rig.pose.bones["Tail0"].rotation_quaternion[0] == rigs.curve(rig, "Tail0").evaluate(12)
    assert_as_an_ordinary_bake()


def test_a_keyed_settings_own_slider_bakes_with_nothing_selected(rig, rest):
    blender.make_keyable("Tail0", "inertia", 0.1)
    press("Bake")
    rest()
    first = rigs.matrices(rig)
    rig.select_set(False)
    rig.pose.bones["Tail0"]["springchain_inertia"] = 0.9
    rig.update_tag()  # As the slider does.
    rest()
    assert rigs.distance(rigs.matrices(rig), first) > 0.001
    assert_as_an_ordinary_bake()


def test_splines_are_written_though_they_play_the_same_poses(rig, rest):
    enter("Spring", 0.5)
    rest()
    bpy.ops.ed.undo()
    blender.save_setup("Tail", {**SETUP, "interpolation": "spline"})
    live.value_changed(has_undo_step=True)
    rest()
    assert_as_an_ordinary_bake()


def test_it_follows_a_renamed_armature_through_undo_and_stops_for_a_deleted_one(rig, rest):
    rig.name = "Hero"
    enter("Spring", 0.5)
    rest()
    bpy.ops.ed.undo()
    assert live.is_on()
    enter("Spring", 0.2)
    bpy.data.objects.remove(bpy.data.objects["Rig"])
    rest()
    assert "Live bake is off. Its armature has left the scene" in " ".join(draw().texts)


def test_mirror_bakes_when_it_only_moves_a_twin(rig, rest):
    bpy.ops.object.mode_set(mode="EDIT")
    for name, side in (("Wing.L", 1), ("Wing.R", -1)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (0.1 * side, 0, 1), (0.1 * side, 0.7, 1)
        bone.parent = rig.data.edit_bones["Hips"]
    bpy.ops.object.mode_set(mode="OBJECT")
    ball = rigs.empty("Ball", (5, 0, 0), rig)
    ball.empty_display_type, ball.empty_display_size = "SPHERE", 0.2
    ball.parent_type, ball.parent_bone = "BONE", "Wing.L"
    blender.save_setup("Tail", {**SETUP, "colliders": [{"node": "Ball"}]})
    press("Mirror")
    rest()
    ball.location = (0.1, 0, 0)
    press("Bake")
    rest()
    before = rigs.matrices(rig)
    bpy.ops.springchain.activate(scope="collider", index=0)
    press("Mirror")
    rest()
    assert rigs.distance(rigs.matrices(rig), before) > 0.001
    assert_as_an_ordinary_bake()


def test_an_armature_that_is_left_during_playback_gets_its_bake(rig, rest, monkeypatch):
    first = rigs.matrices(rig)
    with monkeypatch.context() as playing:
        playing.setattr(_events, "is_busy", lambda: True)
        enter("Spring", 0.2)
        left, other = live._current, rigs.armature("Other")
        source = rigs.matrices(other)
        blender.save_setup("Other's", SETUP)
        enter("Spring", 0.4)
    rest()
    rest(of=left)
    assert rigs.distance(rigs.matrices(other), source) > 0.01 and not live._left
    assert rigs.distance(rigs.matrices(rig), first) > 0.01
    bpy.context.view_layer.objects.active = rig
    assert_as_an_ordinary_bake()
