"""Live bake, from the panel's own controls."""

import pytest
from live_clock import Clock
from memory_rig import TAIL, animal, gap, node, path, state
from panel_driver import LEFT, QTest

from springchain.host import bake, load_setup, save_setup


@pytest.fixture
def host():
    host = animal()
    save_setup(host, "Tail", TAIL)
    return host


@pytest.fixture
def rest(monkeypatch):
    clock = Clock(monkeypatch)

    def rest(driver):
        driver.wait_until(lambda: clock.rest() or not driver.session.live_bake._polling.isActive())
        driver.settle()

    return rest


def baked(setup):
    host = animal()
    bake(host, setup)
    return path(host)


def test_it_is_off_at_first_and_then_each_burst_is_one_undo_step(host, open_panel, rest):
    panel = open_panel(host)
    assert not panel.find("live_bake").isChecked()
    panel.click("live_bake")
    rest(panel)
    assert gap(path(host), baked(TAIL)) < 1e-9 and panel.report.startswith("Baked 5 bones")
    before, steps = state(host), len(host._history)
    panel.slide("chain.spring", 0.5, 0.4)
    panel.slide("chain.twist", 0.2)
    rest(panel)
    assert gap(path(host), baked(panel.setup)) < 1e-9 < gap(path(host), baked(TAIL))
    assert load_setup(host, "Tail")["chains"][0]["spring"] == panel.setup["chains"][0]["spring"]
    assert len(host._history) == steps + 1 and not panel.session.document.is_dirty
    host.undo()
    assert state(host) == before


def test_it_waits_until_the_mouse_is_released(host, open_panel, rest):
    panel = open_panel(host)
    source = path(host)
    panel.click("live_bake")
    QTest.mousePress(panel.panel.windowHandle(), LEFT)
    polls = iter(range(40, -1, -1))
    panel.wait_until(lambda: panel.session.live_bake._poll() or not next(polls))
    assert panel.session.live_bake._bake._samples is None and path(host) == source
    QTest.mouseRelease(panel.panel.windowHandle(), LEFT)
    rest(panel)
    assert path(host) != source


def test_edited_keys_turn_it_off_and_the_edit_to_the_setup_is_saved(host, open_panel, rest):
    panel = open_panel(host)
    panel.click("live_bake")
    rest(panel)
    node(host, "tail1").keys["rotation"][9] = (0.3, 0.2, 0.1)
    fixed = path(host)
    panel.type("chain.spring", "0.2")
    rest(panel)
    assert not panel.find("live_bake").isChecked() and path(host) == fixed
    assert panel.report.startswith("Live bake is off.") and "tail1" in panel.report
    panel.wait_until(lambda: load_setup(host, "Tail")["chains"][0]["spring"] == 0.2)


def test_unbake_stays_and_so_does_opening_another_setup(host, open_panel, rest):
    source = path(host)
    save_setup(host, "Tail 2", {"chains": [{"root": "tail0", "spring": 0.1}]})
    panel = open_panel(host)
    panel.click("live_bake")
    rest(panel)
    panel.click("unbake")
    panel.choose("setups", "Tail 2")
    rest(panel)
    assert path(host) == source and panel.find("live_bake").isChecked()


def test_mirror_bakes_when_it_only_moves_a_twin(host, open_panel, rest):
    ball = {"fields": {"shape": "sphere", "radius": 0.1}, "translation": (0.7, 3.0, 0.1)}
    host.add("ball", host.handle("hip"), is_joint=False, **ball)
    save_setup(host, "Tail", {**TAIL, "colliders": [{"node": "ball"}]})
    panel = open_panel(host)
    panel.tab("collider")
    panel.session.mirror(0)
    panel.click("live_bake")
    rest(panel)
    node(host, "ball").translation = (0.7, 0.12, 0.1)
    panel.session.mirror(0)
    rest(panel)
    live = path(host)
    bake(host, panel.setup)
    assert gap(path(host), live) < 1e-9 < gap(live, baked(TAIL))
