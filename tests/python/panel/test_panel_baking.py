import tempfile
import threading

import pytest
from memory_rig import EARS, TAIL, animal, distance, gap, node, path, select, state
from panel_driver import QtCore, QtGui, QtWidgets

from springchain.host import Shot, Span, Switch, bake, load_setup, save_setup
from springchain.host.memory import MemoryHost


def with_setup(setup=TAIL, kind=MemoryHost):
    host = animal(kind)
    save_setup(host, "mine", setup)
    return host


def test_select_add_choose_and_bake(open_panel):
    host, expected = animal(), animal()
    ui = open_panel(host)
    select(host, "tail0")
    ui.click("chain.add_chain")
    ui.choose("chain.preset", "Tail")
    ui.type("chain.inertia", "0.1")
    ui.click("top.loop")
    ui.click("bake")
    bake(expected, {"loop": True, "chains": [{"root": "tail0", "preset": "tail", "inertia": 0.1}]})
    assert path(host) == path(expected)
    assert ui.report.startswith("Baked 5 bones over 80 frames.")
    assert load_setup(host, "Setup 1")["chains"][0]["inertia"] == 0.1

    host.undo()
    assert path(host) == path(animal())


def test_the_preview_shows_what_a_partial_bake_will_write(open_panel):
    host = with_setup()
    node(host, "hip").scale = (1.0, 2.0, 0.5)
    ui = open_panel(host)
    ui.click("bake")
    ui.type("top.start", "31")
    ui.type("top.end", "50")
    ui.slide("chain.spring", 0.3)
    ui.settle()
    playback = ui.session.playback
    assert list(playback.frames) == list(range(31, 51))
    ui.click("bake")
    played = path(host)
    for frame, outline in zip(playback.frames, playback.solved):
        assert distance(list(outline)[4].start, played[frame]) < 1e-9


def test_the_preview_shows_a_solve_before_its_keys_are_fitted(open_panel, monkeypatch):
    ui, gate, fit = open_panel(with_setup()), threading.Event(), Shot.solve
    monkeypatch.setattr(Shot, "solve", lambda *arguments: gate.wait(60) and fit(*arguments))
    first = ui.session.playback
    ui.slide("chain.spring", 0.2)
    ui.wait_until(lambda: ui.session.playback is not first)
    assert ui.session.is_solving
    assert list(ui.session.playback.solved[39]) != list(first.solved[39])
    assert ui.session.playback.source is first.source
    gate.set()
    ui.settle()


def test_a_longer_tip_shows_in_the_source_too(open_panel):
    ui = open_panel(with_setup())

    def leaf_length():
        leaf = next(part for part in ui.session.playback.source[20] if part.kind == "leaf")
        return distance(leaf.start, leaf.end)

    before = leaf_length()
    ui.session.set("chain", 0, "tip", 3)
    ui.settle()
    assert leaf_length() == pytest.approx(3 * before)


def test_a_slider_solves_off_the_ui_thread_and_the_latest_value_wins(open_panel, monkeypatch):
    host, solved, gate, solve = with_setup(), [], threading.Event(), Shot._solve_poses
    ui = open_panel(host)

    def held(shot, setup, progress):
        solved.append((setup["chains"][0]["spring"], threading.current_thread()))
        assert gate.wait(60)
        return solve(shot, setup, progress)

    def sample(nodes, frames, tick):
        assert len(frames) == 1, "the range was sampled again"
        return MemoryHost.sample(host, nodes, frames, tick)

    monkeypatch.setattr(Shot, "_solve_poses", held)
    monkeypatch.setattr(host, "sample", sample)
    first = ui.session.playback
    ui.slide("chain.spring", 0.6)
    ui.wait_until(lambda: solved)
    ui.slide("chain.spring", 0.5, 0.4, 0.3, 0.0)
    assert ui.shown("chain.spring") == "0"
    assert ui.session.playback is first

    gate.set()
    ui.settle()
    assert [spring for spring, _ in solved] == [pytest.approx(0.6, abs=0.03), 0]
    assert threading.main_thread() not in [thread for _, thread in solved]
    rigid = list(ui.session.playback.solved[39])[4].start
    monkeypatch.undo()
    assert distance(rigid, path(host)[40]) < 1e-5


def test_the_preview_plays_scrubs_and_orbits(open_panel):
    ui = open_panel(with_setup({**TAIL, "colliders": [{"shape": "plane"}, {"radius": 0.3}]}))
    scrub = ui.find("scrub")
    start = scrub.value()
    ui.wait_until(lambda: scrub.value() != start)
    ui.click("play")
    still = ui.picture()
    assert ui.picture() == still
    ui.drag(ui.find("view"), QtCore.QPoint(50, 50), [QtCore.QPoint(120, 70)])
    turned = ui.picture()
    assert turned != still
    ui.click_at(scrub, QtCore.QPoint(scrub.width() - 2 if scrub.value() < 40 else 2, 5))
    assert ui.picture() != turned


def test_only_ticked_chains_are_baked_and_unbaked(open_panel):
    chains = [*TAIL["chains"], {"root": "tail3"}, *EARS["chains"]]
    host = with_setup({"chains": chains, "links": [{"joints": ["ear_L1", "ear_R1"]}]})
    ui = open_panel(host)
    ui.click_row("chain", 1, on_tick=True)
    ui.click_row("chain", 2, on_tick=True)
    ui.click("bake")
    assert [n.name for n in host.objects.values() if n.keys] == ["tail0", "tail1", "tail2"]
    ui.click_row("chain", 2, on_tick=True)
    ui.click("bake")
    ui.click_row("chain", 0, on_tick=True)
    ui.click("unbake")
    assert ui.report == "Joints restored: 4."
    assert [n.name for n in host.objects.values() if n.keys] == ["tail0", "tail1", "tail2"]


def test_edited_keys_are_asked_about(open_panel):
    host = with_setup()
    ui = open_panel(host)
    ui.click("bake")
    baked = path(host)
    node(host, "tail1").keys["rotation"][20] = (0.0, 1.0, 0.0)
    edited = state(host)
    asked = ui.answer("No")
    ui.click("bake")
    assert "tail1" in asked[0]
    assert state(host) == edited
    ui.answer("Yes")
    ui.click("bake")
    assert path(host) == baked


def test_the_question_offers_to_keep_the_edits(open_panel):
    host = with_setup()
    ui = open_panel(host)
    ui.click("bake")
    node(host, "tail1").keys["rotation"][20] = (0.0, 1.0, 0.0)
    edited = path(host)
    ui.answer("Keep my edits")
    ui.click("bake")
    assert ui.report.startswith("Baked") and gap(path(host), edited) < 1e-5


def test_errors_are_shown_and_names_are_never_markup(open_panel):
    host, name = animal(), "<b>尾</b> &amp;"
    node(host, "tail0").name = name
    ui = open_panel(host)
    ui.click("bake")
    assert ui.report == "Add or tick a chain first."
    ui.click("chain.add_chain")
    assert ui.report == "Select something in the scene first."
    select(host, name)
    ui.click("chain.add_chain")
    node(host, name).locked = True
    ui.click("bake")
    assert ui.find("chain.list").item(0).text() == name
    assert ui.report == f'cannot key "{name}": it is locked'
    formats = {label.textFormat() for label in ui.panel.findChildren(QtWidgets.QLabel)}
    assert formats == {QtCore.Qt.TextFormat.PlainText}


def test_a_deleted_node_is_named_in_the_preview(open_panel):
    ui = open_panel(with_setup({"chains": [{"root": "gone"}]}))
    assert ui.session.playback is None
    assert '"gone"' in ui.session.notice


def test_the_preview_catches_up_when_the_mouse_returns(open_panel):
    class Watched(MemoryHost):
        listeners = ()

        def watch(self, changed):
            self.listeners = [changed]
            return self.listeners.clear

    host = with_setup(kind=Watched)
    ui = open_panel(host)
    node(host, "hip").translation = node(host, "hip").rotation = (0.0, 0.0, 0.0)
    node(host, "tail0").name = "renamed"
    host.listeners[0]()
    point = QtCore.QPointF()
    QtWidgets.QApplication.sendEvent(ui.panel, QtGui.QEnterEvent(point, point, point))
    ui.settle()
    assert list(ui.session.playback.solved[40])[4].start == pytest.approx((1, 0, 0), abs=1e-5)
    assert ui.find("chain.list").item(0).text() == "renamed"
    ui.panel.close()
    assert host.listeners == []


def test_a_progress_bar_that_runs_the_event_loop_starts_no_second_bake(open_panel):
    host = with_setup()
    ui = open_panel(host)
    button, write, writes = ui.find("bake"), host.write, []

    def impatient(keys, tick):
        writes.append(keys)
        button.click()
        QtWidgets.QApplication.processEvents()
        write(keys, tick)

    host.write = impatient
    ui.click("bake")
    assert len(writes) == 1
    assert gap(path(host), path(animal())) > 0.05


def test_the_preview_can_be_turned_off_and_a_hosts_switch_set(open_panel):
    host = with_setup()
    host.switches = [Switch({"en": "On the base curves", "zh": "基础曲线"})]
    ui = open_panel(host)
    ui.click("preview")
    ui.click("switch.0")
    assert (ui.session.playback, host.switches[0].on) == (None, True)


def test_an_unexpected_error_is_undone_explained_and_saved(open_panel, monkeypatch, tmp_path):
    class Broken(MemoryHost):
        def write_record(self, node, text):
            raise KeyError("<b>lost</b>")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    host = with_setup(kind=Broken)
    ui = open_panel(host)
    before = state(host)
    ui.click("bake")
    (saved,) = tmp_path.iterdir()
    (box,) = ui.panel.findChildren(QtWidgets.QMessageBox)
    assert box.isVisible() and str(saved) in box.text() and "<b>lost</b>" in box.text()
    assert "write_record" in saved.read_text(encoding="utf-8")
    assert state(host) == before


@pytest.mark.filterwarnings("error::springchain.LoopRangeWarning")
def test_a_loop_that_outlasts_its_animation_is_offered_the_animations_range(open_panel):
    class Short(MemoryHost):
        def animation_range(self, nodes):
            assert {"hip", "tail0", "tail4"} <= {each.name for each in nodes}
            return Span(1, 40)

    ui = open_panel(with_setup(kind=Short))
    assert not ui.is_showing("use_range")
    ui.click("top.loop")
    assert "only frames 1–40" in ui.find("short_cycle").text()
    ui.click("bake")
    ui.click("use_range")
    assert max(node(ui.session.document.host, "tail0").keys["rotation"]) == 80
    assert not ui.is_showing("use_range")
    ui.click("bake")
    assert max(node(ui.session.document.host, "tail0").keys["rotation"]) == 40
