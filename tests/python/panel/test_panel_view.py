"""The character in the preview, and the conflicts under it."""

import dataclasses

import pytest
import skirt_rig
from memory_person import person
from memory_rig import TAIL, animal, distance, node, path
from panel_driver import QtCore, QtGui

from springchain.host import save_setup
from springchain.host.memory import MemoryHost

KICKED = 10
FLOOR = {"shape": "plane", "name": "floor", "normal": [0, 0, 1], "offset": -0.25}
SUNK = {"chains": [{"root": "tail0", "blend": 0.3}], "colliders": [FLOOR]}


def paused(open_panel, host, setup, *hidden):
    save_setup(host, "mine", setup)
    ui = open_panel(host)
    for name in ("play", *(f"show.{layer}" for layer in hidden)):
        ui.click(name)
    return ui


def colour_at(ui, point):
    view = ui.find("view")
    anchor = view._anchor(ui.session.playback, view.index)
    pixel = view.camera.view(anchor, view.width(), view.height())(point).toPoint()
    return QtGui.QColor(ui.picture().pixel(pixel))


def is_cloth(colour):
    return colour.red() > 1.5 * colour.blue()


def is_body(colour):
    return colour.blue() >= colour.red() > 60


def test_a_leg_is_hidden_by_the_skirt_until_it_comes_through(open_panel):
    host, setup = person(), {"chains": [{"root": skirt_rig.SKIRT[::4], "tip": 0}]}
    ui = paused(open_panel, host, setup, "bones")
    ui.find("view").camera.yaw, ui.find("view").camera.pitch = 0.0, 0.0  # From the front.
    for frame, shows in ((0, is_cloth), (KICKED, is_body)):
        ui.find("scrub").setValue(frame)
        hip, knee = (path(host, name)[frame or 20] for name in ("thighL", "kneeL"))
        assert shows(colour_at(ui, [0.35 * a + 0.65 * b for a, b in zip(hip, knee)]))
    chest = (0.0, 0.0, 1.15)
    assert is_body(colour_at(ui, chest))
    ui.click("show.mesh")
    assert not is_body(colour_at(ui, chest))


@pytest.mark.parametrize("is_broken", [False, True])
def test_with_no_sound_skin_the_whole_skeleton_shows(open_panel, is_broken):
    host = person()
    body = node(host, "Body")
    body.skin = dataclasses.replace(body.skin, triangles=[(0, 1, 9999)]) if is_broken else None
    node(host, "Skirt").skin = None
    ui = paused(open_panel, host, {"chains": [{"root": "skirt0_0"}]})
    ui.find("scrub").setValue(0)
    thigh = (0.0, -0.07, 0.7)
    assert is_body(colour_at(ui, thigh))
    assert ('"Body"' in ui.find("view")._notice) == is_broken
    ui.click("show.bones")
    assert not is_body(colour_at(ui, thigh))


def test_the_mesh_is_framed_where_it_reaches_beyond_the_joints(open_panel):
    ui = paused(open_panel, person(), skirt_rig.SETUP, "bones", "colliders")
    ui.find("scrub").setValue(0)
    assert is_body(colour_at(ui, (0.0, 0.0, 1.2))) and is_body(colour_at(ui, (0.0, -0.07, 0.05)))


def test_a_leap_is_followed_and_a_root_that_stays_on_the_floor_is_not_framed(open_panel):
    def scale(height):
        host = person()
        root = host.add("root")
        host.objects = {root: host.objects.pop(root), **host.objects}
        node(host, "hips").parent = root
        node(host, "hips").translation = lambda frame: (0, 0, 1 + height * frame / 20)
        view = paused(open_panel, host, {"chains": [{"root": "skirt0_0", "blend": 0}]}).find("view")
        return view.camera.view((0, 0, 0), 400, 300).scale

    assert scale(3) > 0.9 * scale(0)


def test_only_refresh_reads_the_meshes_again(open_panel):
    host = person()
    ui = paused(open_panel, host, skirt_rig.SETUP)
    take = ui.session.playback.poses.figure.take
    ui.slide("chain.spring", 0.2)
    ui.click("bake")
    assert ui.session.playback.poses.figure.take is take and len(host.read) == 2
    ui.click("refresh")
    assert len(host.read) == 4


def test_the_preview_shows_what_reduced_keys_play(open_panel):
    class Sparse(MemoryHost):
        def sparse_channels(self, targets, channels, frames):
            return [dataclasses.replace(own, takes="linear") for own in channels]

    ui = paused(open_panel, animal(Sparse), TAIL)

    def tips():
        playback = ui.session.playback
        first = (
            16 * playback.poses.figure.places["tail4", "tail3", "tail2", "tail1", "tail0", "hip"]
        )
        drawn = [playback.poses.at(index)[first + 12 : first + 15] for index in range(80)]
        assert list(map(tuple, drawn)) == [list(outline)[4].start for outline in playback.solved]
        return drawn

    dense = tips()
    ui.session.set("top", 0, "reduce", 0.05)
    ui.settle()
    assert 0.005 < max(map(distance, dense, tips())) <= 0.05


@pytest.mark.parametrize(("language", "advice"), [("en", "Raise Blend"), ("zh", "将“混合”")])
def test_a_click_goes_to_the_frame_and_the_bone_and_says_what_to_try(open_panel, language, advice):
    host, visits = animal(), []
    host.go_to = lambda frame, joint: visits.append((frame, joint.name))
    save_setup(host, "mine", SUNK)
    ui = open_panel(host, language)
    conflict, rows = ui.session.playback.conflicts[0].conflict, ui.find("conflicts")
    ui.click_at(rows.viewport(), rows.visualItemRect(rows.item(0)).center())
    assert (
        visits[-1] == (conflict.worst_frame, conflict.bone) and conflict.bone in rows.item(0).text()
    )
    assert ui.find("scrub").value() == conflict.worst_frame - 1
    assert ui.find("advice").text().startswith(advice)
    bones = list(ui.session.playback.solved[conflict.worst_frame - 1])
    bone = bones[int(conflict.bone[-1])]
    assert colour_at(ui, [(a + b) / 2 for a, b in zip(bone.start, bone.end)]).name() == "#ffffff"

    marks, clear = ui.find("marks"), conflict.frames[0] - 4
    for frame in (conflict.frames[0], clear):
        ui.click_at(marks, QtCore.QPoint(round(marks.centre_of(frame)), 2))
        assert visits[-1][0] == conflict.frames[0] == ui.find("scrub").value() + 1
    picture = marks.grab().toImage()
    white = [f for f in range(1, 81) if picture.pixel(int(marks.centre_of(f)), 2) == 0xFFFFFFFF]
    assert white == list(conflict.frames)

    ui.type("chain.blend", "0.4")
    assert rows.currentRow() >= 0 and len(set(visits)) == 2
    ui.session.set("collider", 0, "offset", -5)
    ui.settle()
    assert not ui.is_showing("conflicts")
