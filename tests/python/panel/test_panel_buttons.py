"""Cloth presets, Mirror, Straighten, Bind pose and the highlighted range, by their widgets."""

import pytest
from memory_person import person
from memory_rig import matrices, node

from springchain.host import Span, load_setup, save_setup

SETUP = {
    "chains": [{"root": "skirt?_0"}],
    "colliders": [{"node": "thighL", "offset": [0, 0.01, -0.4], "radius": 0.05}],
}


@pytest.fixture
def host():
    host = person()
    save_setup(host, "mine", SETUP)
    return host


def test_link_and_radius_show_in_the_first_view_for_cloth_alone(open_panel, host):
    ui = open_panel(host)
    for preset, link in (("Skirt", "ring"), ("Cape", "row"), ("Tail", "none")):
        ui.choose("chain.preset", preset)
        assert ui.setup["chains"][0].get("link", "none") == link
        assert ui.is_showing("chain.link") == ui.is_showing("chain.radius") == (link != "none")
    ui.choose("chain.preset", "Dress")
    ui.click("chain.more")
    assert ui.shown("chain.radius") == f"{ui.setup['chains'][0]['radius']} m"


def test_mirror_is_saved_as_one_step(open_panel, host):
    ui = open_panel(host, "zh")
    ui.tab("collider")
    ui.click("collider.mirror")
    assert "镜像" in ui.report and ui.find("collider.list").count() == 2
    twin = load_setup(host, "mine")["colliders"][1]
    assert node(host, twin["node"]).parent == host.handle("thighR")
    assert twin["offset"] == [0, -0.01, -0.4]
    host.undo()
    assert len(load_setup(host, "mine")["colliders"]) == 1
    assert twin["node"] not in [each.name for each in host.nodes()]


def test_straighten_and_bind_pose_are_under_more_settings(open_panel, host):
    rest = matrices(host, "skirt2_3", [0])[0]
    ui = open_panel(host)
    assert not ui.is_showing("chain.straighten")
    ui.click("chain.more")
    for button in ("straighten", "bind_pose"):  # Its strands are straight at rest.
        node(host, "skirt2_1").rotation = (0.5, 0.0, 0.0)
        ui.click(f"chain.{button}")
        assert matrices(host, "skirt2_3", [0])[0] == pytest.approx(rest, abs=1e-6)
        assert "on frame 0." in ui.report and ui.session.is_stale


def test_the_highlighted_range(open_panel, host):
    ui = open_panel(host)
    ui.click("top.highlighted")
    assert "Mark two or more frames" in ui.report and "range" not in ui.setup
    host.highlighted_range = lambda: Span(3, 11)
    ui.click("top.highlighted")
    assert (ui.find("top.start").value(), ui.find("top.end").value()) == (3, 11)
