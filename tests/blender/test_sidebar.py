"""The sidebar, used as an animator would: by the words on its controls."""

import bpy
import numpy as np
import pytest
import rigs
from layout import draw, enter, press, shown
from rigs import SETUP

import springchain
from springchain import blender, labels

EVERYTHING = {
    "range": [0.1, "20f"],
    "resets": [0.5, "18f"],
    "chains": [
        {"root": "Tail0", "end": "Tail1", "hinge": [0, 0, 1], "jiggle": 0.5},
        {"joints": ["Tail2", "Tail3"], "preset": "hair"},
    ],
    "colliders": [
        {"node": "Hips", "radius": 0.1},
        {"shape": "sphere", "radius": 0.1},
        {"shape": "plane", "offset": 0.2},
        {"shape": "box", "size": [0.1, 0.1, 0.1]},
    ],
    "links": [{"joints": ["Tail1", "Tail3"]}],
    "winds": [{"seed": 2**32 - 1}],
    "explosions": [{"start": 0.5}],
}


pytestmark = pytest.mark.usefixtures("sidebar")


@pytest.fixture
def rig():
    rig = rigs.armature()
    bpy.ops.object.mode_set(mode="POSE")
    rigs.select(rig, ["Tail0"])
    return rig


def stored():
    return blender.load_setup(blender.setup_names()[0])


def test_select_add_choose_a_preset_loop_bake_and_unbake(rig):
    source = rigs.matrices(rig)
    chain = {"root": "Tail0", "preset": "ribbon", "tip": [0, rig.data.bones["Tail3"].length, 0]}
    expected = rigs.solve(rig, {"loop": True, "chains": [chain]})
    press("Add selected")
    enter("Preset", "ribbon")
    enter("Loop", "on")
    press("Bake")
    assert rigs.distance(rigs.matrices(rig), expected) < rigs.TOLERANCE
    assert "Baked 4 bones over 30 frames. The loop closes." in " ".join(draw().texts)
    press("Unbake")
    assert rigs.distance(rigs.matrices(rig), source) == 0


@pytest.mark.parametrize("language", labels.LANGUAGES)
def test_every_setting_has_a_control_with_the_tables_words(scene, rig, language):
    blender.save_setup("All", EVERYTHING)
    scene.springchain.language, scene.springchain.more = language, True
    found, texts = set(), set()
    for scene.springchain.chain, scene.springchain.collider in ((0, 0), (1, 1), (1, 2), (1, 3)):
        drawn = draw()
        texts.update(drawn.texts)
        found |= {
            (
                group.path_from_id(),
                name,
                text.split(" (")[0],
                group.bl_rna.properties[name].description,
            )
            for text, fields in drawn.fields.items()
            for group, name, _ in fields
        }
    names = {"range": "has_range", "name": "own_name", "tip": "tip_kind"}
    names.update(lead_in="lead_in_automatic", fade="fade_automatic")
    names.update(jiggle_limit="has_jiggle_limit")
    for row in springchain.settings():
        name = names.get(row.name, row.name)
        words = row.label[language], row.help[language].rstrip(".。")
        assert (f"springchain.{row.scope}_{language}", name, *words) in found
    assert {labels.text(key, language) for key in ("bake", "unbake", "chain", "collider")} <= texts
    for row in (row for row in springchain.settings() if row.choices):
        group = getattr(scene.springchain, f"{row.scope}_{language}")
        names = [item.name for item in group.bl_rna.properties[row.name].enum_items]
        assert not any(name.startswith("choice.") for name in names)
    for name in dir(bpy.ops.springchain):
        assert any(labels.text(key, language) != key for key in (f"blender.{name}", f"{name}.help"))


def test_entering_what_each_control_shows_changes_no_motion(scene, rig):
    blender.save_setup("All", EVERYTHING)
    scene.springchain.more = True
    blender.bake(stored())
    expected = rigs.matrices(rig)
    for text, fields in draw().fields.items():
        for group, name, value in fields:
            if name not in ("preset", "has_range"):
                setattr(group, name, value)
                assert getattr(group, name) == value or text == " ", text
    press("Bake")
    assert rigs.distance(rigs.matrices(rig), expected) < 1e-5


def test_values_show_in_frames_and_world_units(scene, rig):
    rig.scale = (0.01,) * 3
    blender.save_setup("Tail", {**EVERYTHING, "preroll": 0.5})
    assert shown("Pre-roll (f)") == 15
    assert shown("Radius", 1) == pytest.approx(0.001)
    enter("Radius", 0.007, 1)
    assert stored()["colliders"][0]["radius"] == 0.7


def test_a_ramp_has_a_value_at_each_end(rig):
    press("Add selected")
    press("IPO_LINEAR")
    enter("Spring", (0.5, 0.9))
    assert stored()["chains"][0]["spring"] == [0.5, 0.9]
    press("IPO_LINEAR")
    assert shown("Spring") == 0.5


def test_a_ramp_of_many_points_is_one_slider_that_keeps_its_shape(rig):
    blender.save_setup("Tail", {"chains": [{"root": "Tail0", "spring": [0.1, 0.4, 0.2]}]})
    assert shown("Spring") == pytest.approx(0.4)
    enter("Spring", 0.8)
    assert stored()["chains"][0]["spring"] == [0.2, 0.8, 0.4]
    press("IPO_LINEAR")
    assert stored()["chains"][0]["spring"] == 0.8


def test_a_radius_that_is_dragged_through_zero_keeps_its_shape(rig):
    chain = {"root": "Tail0", "radius": [0.01, 0.04, 0.02]}
    blender.save_setup("Tail", {"chains": [chain], "colliders": [{"shape": "plane"}]})
    enter("Radius", 0)
    enter("Radius", 0.08)
    assert stored()["chains"][0]["radius"] == [0.02, 0.08, 0.04]


def test_a_colliders_radius_is_its_objects(rig):
    rigs.select(rig, ["Hips"])
    press("Add capsule")
    enter("Radius", 0.3)
    wire = bpy.data.objects["Hips_capsule"].data
    assert max(vertex.co.x for vertex in wire.vertices) == pytest.approx(0.3)
    press("Add sphere")
    bpy.data.objects["Hips_sphere"].empty_display_size = 0.25
    assert shown("Radius") == 0.25
    press("X")
    assert stored()["colliders"] == [{"node": "Hips_capsule"}]


def test_objects_that_exist_become_colliders_and_forces(rig):
    press("Add selected")
    bpy.ops.object.mode_set(mode="OBJECT")
    rigs.empty("Rock", (3, 0, 0)).select_set(True)
    for which in range(3):
        press("Use selected", which)
    for kind in ("plane", "wind", "explosion"):
        press(f"Add {kind}")
    assert [len(stored()[key]) for key in ("colliders", "winds", "explosions")] == [2, 2, 2]
    offers = draw().buttons["DECORATE_ANIMATE"]
    next(each for each in offers if each._values["setting"] == "blend").press()
    assert rig.pose.bones["Tail0"]["springchain_blend"] == 1
    press("Bake")


def test_a_wind_stands_in_the_world_though_a_bone_is_selected(rig):
    press("Add wind")
    assert bpy.data.objects["wind"].parent is None


def test_a_refused_value_is_explained_and_changes_nothing(scene, rig):
    press("Add selected")
    before = stored()
    enter("Resets", "soon")
    assert stored() == before
    assert "soon" in " ".join(draw().texts)


def test_a_failed_bake_names_the_bone(rig):
    press("Add selected")
    rig.pose.bones["Tail2"].constraints.new("COPY_ROTATION").target = rigs.empty("Target")
    with pytest.raises(RuntimeError, match="Tail2"):
        press("Bake")
    assert "Tail2" in " ".join(draw().texts)


def test_setups_are_made_switched_saved_loaded_and_deleted(rig, tmp_path):
    path = str(tmp_path / "尾巴.json")
    press("Add selected")
    enter("Spring", 0.25)
    bpy.ops.springchain.save_setup(filepath=path)
    press("New")
    assert "Spring" not in draw().fields
    bpy.ops.springchain.load_setup(filepath=path)
    assert shown("Spring") == 0.25
    press("Setup 2")
    press("Delete")
    assert blender.setup_names() == ["Setup 1", "尾巴"]


def test_the_setup_shows_after_undo_renaming_and_reopening(rig, tmp_path):
    blender.save_setup("Tail", SETUP)
    enter("Spring", 0.25)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert shown("Spring") == pytest.approx(0.7)
    bpy.context.object.data.bones["Tail0"].name = "Base"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    press("Base")
    press("Bake")


def test_drawing_changes_nothing_and_copes_with_any_scene():
    assert "Bake" in draw().buttons
    rigs.armature(), rigs.armature("Other")
    blender.save_setup("Tail", {**EVERYTHING, "chains": [{"root": "Gone"}]})
    before = rigs.state()
    assert "Gone" in draw().buttons
    assert rigs.state() == before
    bpy.context.view_layer.objects.active = None
    assert "several armatures" in " ".join(draw().texts)


def stretch(rig, bone, factor):
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones[bone].length *= factor
    bpy.ops.object.mode_set(mode="POSE")


def lowest_tail(rig, bone):
    return (rigs.matrices(rig, [bone]) @ (0, rig.data.bones[bone].length, 0, 1))[..., 2].min()


@pytest.mark.parametrize("factor", [0.4, 2.5])
@pytest.mark.parametrize("last", ["Tail3", "Tail2"])
def test_a_new_chain_lies_on_the_floor_with_its_last_bones_real_tail(rig, factor, last):
    stretch(rig, last, factor)
    rigs.select(rig, ["Tail0"] + [last] * (last != "Tail3"))
    press("Add selected")
    enter("Preset", "rope")
    press("Add plane")
    bpy.data.objects["plane"].location.z = 0.8
    press("Bake")
    assert lowest_tail(rig, last) == pytest.approx(0.8, abs=2e-3)


def test_a_stored_chain_still_ends_as_it_did(rig):
    stretch(rig, "Tail3", 2.5)
    blender.save_setup("Tail", SETUP)
    expected = rigs.solve(rig)
    press("Bake")
    assert rigs.distance(rigs.matrices(rig), expected) < rigs.TOLERANCE


def test_saved_tuning_shows_and_only_what_is_touched_changes(rig):
    blender.save_setup("Tail", {"chains": [{"root": "Tail0", "spring": 0.2, "limit": 33}]})
    before = stored()["chains"][0]
    press("Add selected")
    press("Bake")
    assert shown("Spring") == pytest.approx(0.2)
    enter("Twist", 0.25)
    assert stored()["chains"] == [{**before, "twist": 0.25}]


OFFER = "Loop frames 1–30"


@pytest.mark.filterwarnings("error::springchain.LoopRangeWarning")
@pytest.mark.parametrize("case", ["keys", "strip", "cycles", "baked"])
def test_a_loop_in_a_longer_scene_warns_and_offers_the_actions_range(scene, rig, case):
    press("Add selected")
    scene.frame_end = 250
    assert OFFER not in draw().buttons
    enter("Loop", "on")
    if case == "strip":
        rigs.push_down(rig)
    elif case == "cycles":
        rigs.curve(rig, "Hips").modifiers.new("CYCLES")
    elif case == "baked":
        with pytest.warns(springchain.LoopRangeWarning, match="1–250.*1–30") as heard:
            blender.bake(stored())
        assert heard[0].message.range == ["1f", "30f"]
        press("Bake")
    assert "only frames 1–30" in " ".join(draw().texts)
    press(OFFER)
    assert OFFER not in draw().buttons
    press("Bake")
    assert "over 30 frames. The loop closes." in " ".join(draw().texts)
    assert np.ptp(rigs.matrices(rig, at=[40, 250]), axis=0).max() < 1e-6 or case == "cycles"
    assert len(rigs.curve(rig, "Tail1").keyframe_points) < 35


def test_the_offer_follows_the_action_and_its_manual_range(scene, rig):
    press("Add selected")
    enter("Loop", "on")
    assert not [text for text in draw().buttons if text.startswith("Loop frames")]
    action = rig.animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, 5, 20
    assert "Loop frames 5–20" in draw().buttons


def offers():
    return [text for text in draw().buttons if text.startswith("Loop frames")]


@pytest.mark.parametrize("is_pushed_down", [False, True])
def test_the_offer_counts_the_chains_own_keys_before_and_after_a_bake(scene, rig, is_pushed_down):
    scene.frame_end = 100
    if is_pushed_down:  # A bake cannot go into an action that adds so little.
        rigs.push_down(rig)
        rig.animation_data.action_influence = 0.01
    rigs.turn(rig.pose.bones["Tail0"], {1: (0, 0, 0), 30: (1, 0, 0), 60: (0, 0, 0)})
    blender.save_setup("Tail", {**rigs.SETUP, "loop": True})
    assert offers() == ["Loop frames 1–60"]
    press("Bake")
    assert offers() == ["Loop frames 1–60"]


@pytest.mark.parametrize("way", ["constraint", "driver", "clock"])
def test_the_offer_follows_what_moves_the_hips(scene, rig, way):
    scene.frame_end, hips, guide = 100, rig.pose.bones["Hips"], rigs.empty("Guide")
    rigs.key(guide, "location", {1: (0, 0, 0), 70: (3, 0, 0)})
    blender.save_setup("Tail", {**rigs.SETUP, "loop": True})
    assert offers() == [OFFER]
    if way == "constraint":
        hips.constraints.new("COPY_LOCATION").target = guide
    else:
        driver = hips.driver_add("scale", 0).driver
        driver.expression = "1 + frame / 100" if way == "clock" else "1 + var"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = guide, "location.x"
    assert offers() == ([] if way == "clock" else ["Loop frames 1–70"])


def test_each_leaf_ends_at_its_own_tail_also_once_the_end_has_moved(rig):
    bpy.ops.object.mode_set(mode="EDIT")
    parent = rig.data.edit_bones["Hips"]
    for name, start, end in (("Ear0", 0, 0.3), ("Ear1", 0.3, 0.9), ("Ear2", 0.9, 0.95)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent, parent = (1, start, 1), (1, end, 1), parent, bone
    bpy.ops.object.mode_set(mode="POSE")
    rigs.select(rig, ["Tail0", "Ear0"])
    press("Add selected")
    tail = sum(rig.data.bones[name].length for name in rigs.TAIL)
    for change, ear in (({}, 0.95), ({"end": "Ear1"}, 0.9), ({"exclude": "Ear2"}, 0.9)):
        report = blender.bake({"chains": [{**stored()["chains"][0], **change}]})
        lengths = {chain.root: chain.length for chain in report.chains}
        assert lengths == pytest.approx({"Tail0": tail, "Ear0": ear}, abs=1e-5)


def test_each_kind_of_tip_shows_and_can_be_chosen(scene, rig):
    press("Add selected")
    scene.springchain.more = True
    assert shown("Tip") == "own" and " " not in draw().fields
    enter("Tip", "multiple")
    enter(" ", 0.5)
    enter("Tip", "multiple")
    assert stored()["chains"][0]["tip"] == 0.5
    enter("Tip", "offset")
    enter(" ", (0, 0.25, 0))
    assert stored()["chains"][0]["tip"] == {"offset": [0, 0.25, 0]}
    enter("Tip", "own")
    assert stored()["chains"][0]["tip"] == "own"


@pytest.mark.parametrize(("label", "key"), [("Lead-in", "lead_in"), ("Fade", "fade")])
def test_an_automatic_time_can_be_set_to_zero_and_back(rig, label, key):
    press("Add selected")
    assert shown(f"{label} (automatic)") and f"{label} (f)" not in draw().fields
    enter(f"{label} (automatic)", False)
    enter(f"{label} (f)", 0)
    assert stored()[key] == "0f" and not shown(f"{label} (automatic)")
    enter(f"{label} (automatic)", True)
    assert key not in stored()


@pytest.mark.parametrize("kind", ["plane", "sphere", "wind", "explosion"])
def test_an_object_that_is_selected_with_a_chain_of_objects_is_no_link_of_it(rig, kind):
    bpy.ops.object.mode_set(mode="OBJECT")
    first = rigs.empty("Link0")
    second = rigs.empty("Link1", (0, 1, 0), first)
    press(f"Add {kind}")
    bpy.context.view_layer.update()
    for each in (first, second, bpy.data.objects[kind]):
        each.select_set(True)
    press("Add selected")
    assert [chain["joints"] for chain in stored()["chains"]] == [["Link0", "Link1"]]


def test_a_chain_hits_its_keyed_pose_and_a_copied_one(scene, rig):
    def local(frame):
        scene.frame_set(frame)
        bones = [rig.pose.bones[name] for name in ("Hips", "Tail3")]
        return np.array(bones[0].matrix.inverted() @ bones[1].matrix)

    keyed = local(12)
    press("Add selected")
    press("Bake")
    baked = local(12)
    assert np.abs(baked - keyed).max() > 0.02
    press("Copy pose")
    press("Hit pose here")
    scene.frame_set(20)
    press("Paste pose")
    press("Bake")
    assert np.abs(local(12) - keyed).max() < 1e-4 and np.abs(local(20) - baked).max() < 1e-4
