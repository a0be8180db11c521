"""Mirror, Straighten, Bind pose and the highlighted range, on Maya's kinds of joint and control."""

import math

import maya_rigs as rigs
import pytest
from fake_maya import matrix
from maya import cmds
from maya_person import skin
from test_maya_controls import chain_01

from springchain import HostError
from springchain.host._document import Document
from springchain.maya import MayaHost, add_object, bake

ASKEW = {"jointOrient": (20, -35, 50), "rotateAxis": (10, 40, -25), "rotateOrder": 4}


def document(setup):
    opened = Document(MayaHost(), "Setup {}")
    opened.create("mine", setup)
    opened.save()
    return opened


def pose(button, setup=rigs.TAIL):
    return document(setup).pose(button, 0, "en")


def world(path):
    return rigs.world(path, cmds.currentTime(query=True))


def bend(paths):
    places = [world(path)[12:15] for path in paths]
    ways = [[b - a for a, b in zip(*pair)] for pair in zip(places, places[1:])]
    ways = [[part / math.sqrt(sum(own**2 for own in way)) for part in way] for way in ways]
    return max(abs(a - b) for way in ways for a, b in zip(way, ways[0]))


def turn(paths):
    for place, path in enumerate(paths):
        cmds.setAttr(f"{path}.rotate", 25, -30 * place, 40)


def test_straighten_changes_only_rotate_whatever_the_axes_and_is_one_step(scene):
    tail = rigs.joints(rigs.body(), translate=(3, 8, -4), scale=(1, -1, 1), **ASKEW)
    turn(tail)
    opened = document(rigs.TAIL)
    before = rigs.snapshot()
    opened.pose("straighten", 0, "en")
    assert bend(tail) < 1e-6
    for node, state in rigs.snapshot()[0].items():
        changed = {name for name in state if state[name] != before[0][node][name]}
        assert changed <= {"rotateX", "rotateY", "rotateZ"}
    cmds.undo()
    assert rigs.snapshot() == before


@pytest.mark.parametrize("compensates", [False, True])
def test_straighten_under_uneven_scale(compensates):
    hips = rigs.node("joint", "hips", rigs.body(), scale=(0.5, 1.6, 1))
    tail = rigs.joints(hips, scale=(1.5, 1, 0.6), segmentScaleCompensate=compensates, **ASKEW)
    turn(tail)
    assert "hold these back" not in pose("straighten") and bend(tail) < 1e-3


def test_bind_pose_is_relative_to_the_parent_and_an_error_with_no_skin(scene):
    scene.linear = "m"
    hips = rigs.node("joint", "hips", rigs.body())
    tail = rigs.joints(hips, rotate=(5, 10, 15), **ASKEW)
    with pytest.raises(HostError, match='No bind pose is known for "tail0"'):
        pose("bind_pose")
    cmds.currentTime(20)
    bound = [value for path in tail for value in world(path)]
    skin([hips, *tail], frame=0)
    turn(tail)
    cmds.setAttr("tail2.translateY", 0.3)
    pose("bind_pose")
    assert [value for path in tail for value in world(path)] == rigs.near(bound, 1e-6)


def test_a_root_whose_parent_no_skin_knows_stays_once_the_character_has_moved():
    tail = rigs.joints(rigs.body())
    skin(tail, frame=1)
    for frame, root_angles in ((1, (0, 0, 0)), (9, (25, 0, 40))):
        cmds.currentTime(frame)
        turn(tail)
        assert ('they are: "tail0"' in pose("bind_pose")) == any(root_angles)
        assert cmds.getAttr("tail0.rotate")[0] == rigs.near(root_angles)
        assert cmds.getAttr("tail3.rotate")[0] == rigs.near((0, 0, 0))


def test_connected_controls_straighten_and_take_their_joints_to_the_bind_pose():
    hips = rigs.node("joint", "hips", rigs.body())
    controls = chain_01(hips, "tail")
    skin([hips, *(rigs.node("joint", f"bone{n}", each) for n, each in enumerate(controls))], 1)
    setup = {"chains": [{"joints": controls}]}
    turn(controls)
    pose("straighten", setup)
    assert bend([*controls, "tail_fk4_ref"]) < 1e-6
    pose("bind_pose", setup)
    for control in controls:
        assert cmds.getAttr(f"{control}.rotate")[0] == rigs.near((0, 0, 0), 1e-5)
        assert cmds.getAttr(f"{control}.translate")[0] == rigs.near((0, 0, 0), 1e-5)


@pytest.mark.parametrize("auto_key", [False, True])
def test_auto_key_keys_only_the_animated_channels_that_are_free(scene, auto_key):
    tail = rigs.joints(rigs.body())
    turn(tail)
    rigs.key("tail1.rotateZ", {1: 40, 20: 60})
    cmds.setAttr("tail2.rotateX", lock=True)
    cmds.currentTime(8)
    cmds.autoKeyframe(state=auto_key)
    curves = set(scene.sources)
    pose("straighten")
    assert bend(tail) < 1e-6 and cmds.getAttr("tail2.rotateX") == pytest.approx(25)
    assert {plug for plug in scene.sources if plug[0].kind == "joint"} <= curves
    times = cmds.keyframe("tail1_rotateZ", query=True, timeChange=True)
    assert times == ([1, 8, 20] if auto_key else [1, 20])
    assert cmds.autoKeyframe(query=True, state=True) == auto_key


def test_a_baked_layer_refuses_a_pose_on_its_frames_alone(scene):
    scene.range = 1, 16
    tail = rigs.joints(rigs.body())
    turn(tail)
    setup = {**rigs.TAIL, "range": ["1f", "10f"]}
    bake(setup)
    opened = document(setup)
    before = rigs.snapshot()
    with pytest.raises(HostError, match="unbake it first"):
        opened.pose("straighten", 0, "en")
    assert rigs.snapshot() == before
    cmds.currentTime(14)
    opened.pose("straighten", 0, "en")
    assert bend(tail) < 1e-6


def test_the_highlighted_range_ends_on_its_last_frame(scene):
    scene.batch, opened = False, document({})
    with pytest.raises(HostError, match="Shift-drag"):
        opened.use_highlighted_range("en")
    scene.ui["highlighted"] = 5, 12
    opened.use_highlighted_range("en")
    assert opened.setup["range"] == ["5f", "12f"]


RIGHT_LEGS = {
    "behaviour": ({"jointOrient": (180, 0, 0)}, (-5, 40, -3)),
    "orientation": ({}, (-5, -40, 3)),
    "negative scale": ({"scale": (-1, 1, 1)}, (5, -40, 3)),
    "all negative": ({"jointOrient": (180, 0, 0), "scale": (-2, -2, -2)}, (2.5, -20, 1.5)),
}


@pytest.mark.parametrize("kind", ["capsule", "box"])
@pytest.mark.parametrize("style", RIGHT_LEGS)
def test_a_twin_is_the_reflection_however_the_joints_were_mirrored(scene, style, kind):
    scene.linear = "m"
    hips, (attributes, knee) = rigs.node("joint", "a:hips"), RIGHT_LEGS[style]
    left = rigs.node("joint", "a:L_thigh", hips, translate=(10, 0, 0))
    right = rigs.node("joint", "a:R_thigh", hips, translate=(-10, 0, 0), **attributes)
    knees = [rigs.node("joint", "a:L_knee", left, translate=(5, -40, 3))]
    knees += [rigs.node("joint", "a:R_knee", right, translate=knee)]
    skin([hips, left, right, *knees])
    cmds.select([left], replace=True)
    entry = add_object(kind)
    cmds.setAttr(f"{entry['node']}.translate", 0.02, -0.1, 0.04)
    cmds.setAttr(f"{entry['node']}.rotate", 20, 30, -10)
    opened = document({"colliders": [entry]})

    turn([hips, left])
    steps = len(scene.undos)
    opened.mirror(0, "en")
    assert len(scene.undos) == steps + 1
    for joint in (hips, left):
        cmds.setAttr(f"{joint}.rotate", 0, 0, 0)

    def bounds(name, side):
        """Of the wire in the world, along a few directions."""
        rows = [world(name)[start : start + 4] for start in (0, 4, 8, 12)]
        points = matrix.product([[*p, 1] for p in scene.find(name).state["_points"]], rows)
        ways = [(1, 0, 0), (-1, 1, 0), (0, -1, 1), (1, 1, -1)]
        return [max(side * x * a + y * b + z * c for x, y, z, _ in points) for a, b, c in ways]

    twin = opened.setup["colliders"][1]["node"]
    assert cmds.ls(twin, long=True) == [f"{right}|R_thigh_{kind}"]
    # A capsule's wire touches its surface only along two outlines.
    assert bounds(twin, -1) == rigs.near(bounds(entry["node"], 1), 1e-3 if kind == "box" else 2)
    if kind == "capsule":
        ends = []
        for name in (entry["node"], twin):
            own = MayaHost().describe_object(next(n for n in MayaHost().nodes() if n.name == name))
            rows = [world(name)[start : start + 4] for start in (0, 4, 8, 12)]
            ends += matrix.product([[*(100 * v for v in own["offset"]), 1]], rows)
        assert [-ends[1][0], *ends[1][1:]] == rigs.near(ends[0], 1e-3)


@pytest.mark.parametrize(
    ("channel", "layer"), [("translateY", None), ("translateY", "polish"), ("scaleX", None)]
)
def test_a_twin_that_has_keys_is_not_replaced(channel, layer):
    hips = rigs.node("joint", "hips", rigs.body())
    left = rigs.node("joint", "L_thigh", hips, translate=(10, 0, 0))
    rigs.node("joint", "R_thigh", hips, translate=(-10, 0, 0))
    cmds.select([left], replace=True)
    opened = document({"colliders": [add_object("sphere")]})
    for _ in range(2):
        opened.mirror(0, "en")
    plug = f"R_thigh_sphere.{channel}"
    if layer:
        cmds.animLayer(cmds.animLayer(layer), edit=True, attribute=plug)
        cmds.setKeyframe(plug, animLayer=layer, time=20, value=5)
    else:
        rigs.key(plug, {1: 1, 20: 5})
    before = rigs.snapshot()
    with pytest.raises(HostError, match="cannot be replaced"):
        opened.mirror(0, "en")
    assert rigs.snapshot() == before
