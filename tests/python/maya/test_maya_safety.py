"""Undo, cancelling and refusals: no key is ever lost."""

import importlib
import sys

import pytest
from fake_maya import graph, ui
from maya import cmds
from maya.api import OpenMayaAnim
from maya_rigs import TAIL, body, curve_of, joints, key, node, snapshot

import springchain
from springchain.maya import MayaHost, bake, unbake

either_mode = pytest.mark.parametrize("layer", [True, False])


@pytest.fixture(autouse=True)
def tail():
    paths = joints(body())
    key(f"{paths[1]}.rotateZ", {1: 0, 24: 20, 48: 0})
    cmds.select([paths[2]], replace=True)
    cmds.currentTime(7)
    cmds.autoKeyframe(state=True)
    return paths


@either_mode
def test_each_bake_and_unbake_is_one_undo_step(scene, layer):
    states, start = [snapshot()], len(scene.undos)
    partial = {"chains": [{"root": "tail2", "spring": 0.3}], "range": ["10f", "30f"]}
    for step in (lambda: bake(TAIL, layer=layer), lambda: bake(partial, layer=layer), unbake):
        step()
        states.append(snapshot())
        assert states[-1][2] == states[0][2]  # The time, the selection and auto-key.
    assert len(scene.undos) == start + 3
    for state in reversed(states[:-1]):
        cmds.undo()
        assert snapshot() == state
    for state in states[1:]:
        cmds.redo()
        assert snapshot() == state


@either_mode
@pytest.mark.parametrize("share", [0, 20, 45, 60, 85, 90, 100])
def test_esc_leaves_the_scene_as_it_was(scene, share, layer):
    bake(TAIL, layer=layer)
    before, steps = snapshot(), len(scene.undos)
    scene.batch, scene.ui["cancel_at"] = False, share
    with pytest.raises(springchain.Cancelled):
        bake({"chains": [{"root": "tail0", "spring": 0.3}]}, layer=layer, step_time=True)
    assert snapshot() == before and len(scene.undos) == steps


@pytest.mark.parametrize("lingers", [True, False])
def test_an_esc_from_before_the_bake_does_not_cancel_it(scene, lingers):
    scene.does["esc_lingers"] = lingers
    scene.batch, scene.ui["earlier Esc"] = False, True
    assert bake(TAIL).frames == 48


@pytest.mark.parametrize("action", [springchain.host.bake, springchain.host.prepare])
def test_our_own_key_edits_are_not_reported_later_as_the_animators(action):
    bake(TAIL, layer=False)
    host, heard = MayaHost(), []
    action(host, TAIL)
    stop = host.watch(lambda: heard.append("edit"))
    OpenMayaAnim.MAnimMessage.flushAnimKeyframeEditedCallbacks()
    stop()
    assert not heard


@pytest.mark.parametrize("late", [True, False])
@pytest.mark.parametrize("selecting_drags", [True, False])
def test_the_preview_goes_stale_by_edits_and_not_by_selecting(scene, late, selecting_drags):
    scene.does.update(events_wait_for_idle=late, selecting_ends_a_drag=selecting_drags)
    heard, host = [], MayaHost()

    def is_heard(action):
        heard.clear()
        action()
        ui.idle()
        return bool(heard)

    def cancel():
        cancel_a_bake()
        heard.clear()  # The panel ignores what it hears while it is busy.

    stop = host.watch(lambda: heard.append(True))
    assert not any(map(is_heard, (lambda: ui.pick("body"), cmds.undo, cmds.redo, cancel)))
    (joint,) = [node for node in host.nodes() if node.name == "tail2"]
    assert not is_heard(lambda: (host.go_to(7, joint), scene.emit("DragRelease")))
    assert (host.current_frame(), host.selection()) == (7, [joint.handle])
    ui.pick("tail3")
    assert all(map(is_heard, (lambda: ui.drag("tail3.rotateX", 20), cmds.undo, cmds.redo)))
    cmds.undo()
    stop()
    assert not is_heard(lambda: None)


def test_an_error_rolls_back_with_undo_switched_off(scene):
    def fail(done):
        if done > 0.8:
            raise KeyboardInterrupt

    cmds.undoInfo(stateWithoutFlush=False)
    before = snapshot()
    with pytest.raises(KeyboardInterrupt):
        bake(TAIL, progress=fail)
    assert snapshot() == before and not scene.undo_on


def test_an_error_before_any_change_does_not_undo_the_users_last_step(scene):
    before = snapshot()
    with pytest.raises(ZeroDivisionError), MayaHost().transaction("nothing"):
        raise ZeroDivisionError
    assert snapshot() == before


def cancel_a_bake(**options):
    with pytest.raises(springchain.Cancelled):
        bake(TAIL, progress=lambda done: done < 0.8, **options)


@either_mode
def test_redo_does_not_bring_back_half_of_a_cancelled_bake(layer):
    before = snapshot()
    cancel_a_bake(layer=layer)
    cmds.redo()
    assert snapshot() == before


@either_mode
def test_cancelling_inside_a_scripts_own_chunk_takes_back_the_bake_alone(layer):
    cmds.undoInfo(openChunk=True)
    node("transform", "theirs")
    before = snapshot()
    cancel_a_bake(layer=layer)
    cmds.undoInfo(closeChunk=True)
    assert snapshot() == before


def test_a_roll_back_that_maya_ignores_is_reported(scene):
    scene.does["undo_works_in_open_chunks"] = False
    cmds.undoInfo(openChunk=True)
    with pytest.raises(springchain.HostError, match="use Undo"):
        cancel_a_bake()
    cmds.undoInfo(closeChunk=True)


def test_a_denied_plug_in_is_named_and_nothing_changes(monkeypatch):
    monkeypatch.setitem(graph.COMMANDS, "loadPlugin", lambda path, quiet: None)
    before = snapshot()
    with pytest.raises(springchain.HostError, match=r"springchain_undo\.py, so allow it"):
        bake(TAIL)
    assert snapshot() == before


def test_keys_stay_undoable_after_the_package_is_imported_afresh(monkeypatch):
    bake(TAIL, layer=False)
    before = snapshot()
    monkeypatch.setattr(springchain, "maya", springchain.maya)
    for name in [name for name in sys.modules if name.startswith("springchain.maya")]:
        monkeypatch.delitem(sys.modules, name)
    importlib.import_module("springchain.maya").unbake()
    cmds.undo()
    assert snapshot() == before


@either_mode
def test_the_preview_changes_nothing_and_keeps_redo(scene, layer):
    bake(TAIL, layer=layer)
    cmds.select(clear=True)
    cmds.undo()
    before, steps = snapshot(), len(scene.undos)
    for root in ("tail0", "tail2"):
        springchain.host.prepare(MayaHost(), {"chains": [{"root": root}]})
    assert snapshot() == before
    assert (len(scene.undos), len(scene.redos)) == (steps, 1)


def lock_node(scene):
    cmds.lockNode("tail2", lock=True)


def constrain(scene):
    cmds.connectAttr(f"{node('orientConstraint', 'aim', 'tail2')}.constraintRotate", "tail2.rotate")


def constrain_under_a_layer(scene):
    cmds.connectAttr(f"{node('orientConstraint', 'aim')}.constraintRotateX", "tail2.rotateX")
    cmds.animLayer(cmds.animLayer("polish"), edit=True, attribute="tail2.rotateX")


def blend(scene):
    cmds.connectAttr(f"{node('pairBlend', 'pair')}.outRotateZ", "tail2.rotateZ")


def drive(scene):
    cmds.connectAttr(f"{node('animCurveUA', 'curl')}.output", "tail2.rotateZ")


def wire(scene):
    cmds.connectAttr(f"{node('animBlendNodeAdditiveRotation', 'sum')}.output", "tail2.rotate")


def solve_by_ik(scene):
    scene.find(node("ikHandle", "spline")).state["_joints"] = [scene.find("tail2")]


def lock_translation(scene):
    cmds.setAttr("tail2.translateX", lock=True)


@either_mode
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lock_node, "the node is locked"),
        (constrain, 'rotateX is constrained by "aim"'),
        (constrain_under_a_layer, 'rotateX is constrained by "aim"'),
        (blend, 'rotateZ is constrained or blended through "pair"'),
        (drive, 'rotateZ is driven by the driven keys of "curl"'),
        (wire, 'rotateX is driven by "sum"'),
        (solve_by_ik, 'rotate is driven by the IK handle "spline"'),
    ],
)
def test_a_channel_that_cannot_take_keys_is_refused_by_name(scene, spoil, reason, layer):
    spoil(scene)
    before = snapshot()
    with pytest.raises(springchain.UnkeyableError, match=f'"tail2": {reason}'):
        bake({"chains": [{"root": "tail0", "flex": 0.1}]}, layer=layer)
    assert snapshot() == before and not scene.redos


def test_a_locked_channel_that_needs_no_keys_is_no_obstacle(scene):
    lock_translation(scene)
    solve_by_ik(scene)
    cmds.setAttr("spline.ikBlend", 0)
    assert bake(TAIL).frames == 48


@pytest.mark.parametrize("fault", ["_referenced", "_quaternion"])
def test_a_curve_that_cannot_be_edited_takes_only_a_layer(fault):
    curve_of("tail1.rotateZ").state[fault] = True
    with pytest.raises(springchain.UnkeyableError, match=r"tail1.*bake to a layer"):
        bake(TAIL, layer=False)
    bake(TAIL)


def test_base_curves_under_a_layer_are_refused():
    bake(TAIL)
    before = snapshot()
    with pytest.raises(springchain.UnkeyableError, match="is on an animation layer"):
        bake({**TAIL, "range": ["10f", "20f"]}, layer=False)
    assert snapshot() == before


@pytest.mark.parametrize("reason", ["is in a referenced file", "holds the layer"])
def test_a_layer_that_must_stay_as_it_is_is_neither_baked_to_nor_unbaked(scene, reason):
    bake(TAIL)
    scene.find("springchain_tail0").state["_referenced"] = reason == "is in a referenced file"
    if reason == "holds the layer":
        cmds.animLayer(cmds.animLayer("polish"), edit=True, parent="springchain_tail0")
    for change in (bake, unbake):
        with pytest.raises(springchain.UnkeyableError, match=f'"springchain_tail0" {reason}'):
            change(TAIL)


def test_a_rig_that_feeds_on_its_own_keys_is_rolled_back():
    cmds.connectAttr("tail0.matrix", "tail3.offsetParentMatrix")
    before = snapshot()
    with pytest.raises(springchain.VerificationError, match="tail3"):
        bake(TAIL)
    assert snapshot() == before
