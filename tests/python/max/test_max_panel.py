"""The real Qt panel, docked in a stand-in for 3ds Max's window, on the fake scene."""

import sys
import types

import max_rigs as rigs
import pytest
from max_person import dress, person
from max_rigs import Keys, gap, motion, solved

from springchain.max import MaxHost, show_panel
from springchain.panel.qt import QtCore, QtWidgets


@pytest.fixture
def main_window(scene, monkeypatch):
    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    window = QtWidgets.QMainWindow()
    window.show()
    qtmax = types.SimpleNamespace(GetQMaxMainWindow=lambda: window)
    monkeypatch.setitem(sys.modules, "qtmax", qtmax)
    yield window
    for dock in docks(window):
        dock.close()
    window.close()
    application.sendPostedEvents(None, QtCore.QEvent.Type.DeferredDelete)


def docks(window):
    return [dock for dock in window.findChildren(QtWidgets.QDockWidget) if dock.isVisible()]


def click(panel, name):
    panel.findChild(QtWidgets.QPushButton, name).click()
    QtWidgets.QApplication.processEvents()


def test_the_panel_bakes_and_unbakes_the_selected_chain(scene, main_window):
    nodes = scene.selection = rigs.tail(scene)
    source, wanted = Keys(scene), solved(scene, rigs.tail_setup(tip=rigs.OWN_TIP), nodes)
    panel = show_panel()
    click(panel, "chain.add_chain")
    click(panel, "bake")
    assert gap(motion(scene, nodes), wanted) < 4e-4
    baked = Keys(scene)
    click(panel, "refresh")  # The preview shows the source keys for a moment.
    assert Keys(scene) == baked and len(scene.undo_steps) == 1
    click(panel, "unbake")
    assert Keys(scene) == source


def test_opening_the_panel_again_replaces_it_in_3ds_maxs_language(scene, main_window):
    show_panel()
    scene.language = "CHS"
    panel = show_panel()
    assert [dock.widget() for dock in docks(main_window)] == [panel]
    assert panel.findChild(QtWidgets.QPushButton, "bake").text() == "烘焙"


def test_only_the_animators_edits_make_the_preview_stale(scene, main_window):
    nodes = scene.selection = rigs.tail(scene)
    panel = show_panel()
    QtWidgets.QApplication.processEvents()
    for button in ("chain.add_chain", "bake", "refresh", "collider.add_capsule", "unbake"):
        click(panel, button)
        scene.select(nodes[1:2])
        assert not panel._session.is_stale, button
    assert scene.nodes[-1]._class == "Capsule"
    rigs.shake(scene, nodes[0].parent.controller, size=3.0)
    scene.events.deliver()
    assert panel._session.is_stale


def test_the_rollouts_and_a_scripts_bakes_do_not_make_the_preview_stale(scene, main_window, window):
    nodes = scene.selection = rigs.tail(scene)
    panel = show_panel()
    click(panel, "chain.add_chain")
    click(panel, "refresh")
    for act in (lambda: window.press("bakeButton"), lambda: scene.rt.springchain.unbake()):
        act()
        scene.select(nodes[:1])
        assert not panel._session.is_stale


def test_going_to_a_conflict_moves_the_time_slider_and_selects_the_bone(scene):
    nodes, host = rigs.tail(scene), MaxHost()
    (bone,) = [node for node in host.nodes() if node.name == nodes[1].name]
    host.go_to(7, bone)
    assert (host.current_frame(), host.selection(), scene.undo_steps) == (7, [bone.handle], [])


def test_the_preview_reads_the_skins_and_changes_nothing(scene, main_window):
    bones = person(scene)
    dress(scene, bones)
    scene.selection, panel = [bones["skirt0_0"]], show_panel()
    QtWidgets.QApplication.processEvents()
    click(panel, "chain.add_chain")
    scene.events.deliver()
    figures = panel._session.figures
    assert figures.of(panel._session._shot).body.world and figures.fault is None
    assert not (panel._session.is_stale or scene.undo_steps)
