import html

import pytest
from memory_rig import EARS, TAIL, animal, node, select
from panel_driver import TABS, Driver, QtWidgets

import springchain as sc
from springchain.host import load_setup, save_setup, setup_names
from springchain.panel.__main__ import sample_panel


def with_setup(setup=TAIL, **options):
    host = animal(**options)
    save_setup(host, "mine", setup)
    return host


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_setting_has_a_control_with_the_tables_help(open_panel, language):
    ui = open_panel(with_setup(), language)
    for setting in sc.settings():
        if setting.name != "shape":
            control = ui.panel.findChild(QtWidgets.QWidget, f"{setting.scope}.{setting.name}")
            assert setting.help[language] in html.unescape(control.toolTip())


def test_the_first_view_is_simple_and_follows_the_solver(open_panel):
    ui = open_panel(with_setup())
    names = ["chain.spring", "chain.stiffness", "chain.radius"]
    assert list(map(ui.is_showing, names)) == [True, False, False]
    ui.choose("chain.solver", "Physics")
    ui.click("chain.more")
    assert list(map(ui.is_showing, names)) == [False, True, True]


def test_a_preset_replaces_the_values_of_a_saved_chain(open_panel):
    ui = open_panel(with_setup())
    for preset in sc.presets():
        ui.choose("chain.preset", preset.label["en"])
        values = ui.session.document.values("chain", 0)
        assert {key: values[key] for key in preset.values} == preset.values
        assert ui.session.playback


def test_nudging_a_presets_spring_keeps_its_scaling_by_bone_count(open_panel):
    ui = open_panel(with_setup())
    ui.choose("chain.preset", "Tail")
    bones = ui.session.document.values("chain", 0)["spring_bones"]
    ui.type("chain.spring", "0.6")
    assert ui.session.document.values("chain", 0)["spring_bones"] == bones > 0


def test_a_ramp_is_one_step_away(open_panel):
    ui = open_panel(with_setup())
    ui.menu("chain.spring", "ramp")
    ui.type("chain.spring", "0.3", place=1)
    ui.menu("chain.spring", "ramp.add")
    assert ui.setup["chains"][0]["spring"] == pytest.approx([0.7, 0.5, 0.3])
    ui.menu("chain.spring", "constant")
    assert ui.setup["chains"][0]["spring"] == 0.7


def test_a_ramp_of_many_points_is_one_dial_that_keeps_its_shape(open_panel):
    ui = open_panel(with_setup({"chains": [{"root": "tail0", "spring": [0.1, 0.4, 0.2, 0.3]}]}))
    assert ui.shown("chain.spring") == "0.4"
    ui.type("chain.spring", "0.8")
    assert ui.setup["chains"][0]["spring"] == [0.2, 0.8, 0.4, 0.6]
    ui.menu("chain.spring", "ramp.unfold")
    assert [ui.shown("chain.spring", place) for place in (0, 3)] == ["0.2", "0.6"]


def test_times_are_shown_in_frames(open_panel):
    ui = open_panel(with_setup({**TAIL, "range": [0.5, 2], "preroll": 0.4, "resets": [1]}))
    ui.tab("top")
    shown = map(ui.shown, ["top.start", "top.end", "top.preroll", "top.resets"])
    assert list(shown) == ["15", "60", "12 f", "30"]
    ui.type("top.resets", "20, 40")
    ui.click("top.fade", QtWidgets.QCheckBox)
    ui.type("top.fade", "5")
    ui.click("top.range")
    assert (ui.setup["resets"], ui.setup["fade"]) == (["20f", "40f"], "5f")
    assert "range" not in ui.setup


def test_a_collider_takes_one_click_and_its_radius_is_in_world_units(open_panel):
    host = with_setup(scale=4.0)
    ui = open_panel(host)
    ui.tab("collider")
    select(host, "head")
    ui.click("collider.add_capsule")
    ui.type("collider.radius", "0.2")
    assert list(ui.session.playback.solved[0])[-1].radius == pytest.approx(0.2)
    ui.wait_until(lambda: not ui.session.document.is_dirty)
    ui.settle()
    assert node(host, "head_capsule").fields["radius"] == pytest.approx(0.05)
    assert "radius" not in load_setup(host, "mine")["colliders"][0]
    assert ui.shown("collider.radius") == "0.2 m"
    assert list(ui.session.playback.solved[0])[-1].radius == pytest.approx(0.2)


def test_every_kind_of_entry_is_added_shown_and_removed(open_panel):
    host = with_setup({"chains": TAIL["chains"] + EARS["chains"]})
    ui = open_panel(host)
    select(host, "ear_L1", "ear_R1")
    for action in ("sphere", "box", "plane", "wind", "explosion", "link"):
        scope = action if action in TABS else "collider"
        ui.tab(scope)
        ui.click(f"{scope}.add_{action}")
        if ui.is_showing(f"{scope}.more"):
            ui.click(f"{scope}.more")
        assert (ui.session.document.count(scope), ui.session.message) == (1, "")
        assert ui.session.playback, ui.session.notice
        ui.click(f"{scope}.remove")
        assert ui.session.document.count(scope) == 0


def test_a_winds_strength_moves_to_the_curve_editor(open_panel):
    host = with_setup()
    ui = open_panel(host)
    ui.tab("wind")
    ui.click("wind.add_wind")
    ui.type("wind.strength", "0.5")
    ui.menu("wind.strength", "make_keyable")
    assert node(host, "wind").attributes["strength"](1) == 0.5
    assert ui.find("wind.strength", QtWidgets.QLabel).text() == "Keyed on wind"


def test_a_slider_moves_to_the_curve_editor_and_back(open_panel):
    host = with_setup({"chains": [{"root": "tail0", "spring": 0.4}]})
    ui = open_panel(host)

    def offered():
        actions = ui.find("chain.spring", QtWidgets.QToolButton).menu().actions()
        return [action.objectName() for action in actions if action.isVisible()]

    ui.menu("chain.spring", "make_keyable")
    assert node(host, "tail0").attributes["spring"](1) == 0.4
    assert ui.find("chain.spring", QtWidgets.QLabel).text() == "Keyed on tail0"
    assert offered() == ["stop_keying"]
    ui.menu("chain.spring", "stop_keying")
    assert not node(host, "tail0").attributes
    assert offered() == ["constant", "ramp", "ramp.add", "make_keyable"]
    assert ui.shown("chain.spring") == "0.4"


def test_a_bake_says_that_its_clip_is_not_joined(open_panel):
    ui = open_panel(with_setup({**TAIL, "clips": [{"name": "*", "from": "Jump"}]}))
    with pytest.warns(sc.UnjoinedClipWarning):
        ui.click("bake")
    assert 'not joined to "Jump"' in ui.session.message


def test_nodes_are_typed_or_picked(open_panel):
    host = with_setup()
    ui = open_panel(host)
    ui.click("chain.more")
    select(host, "tail2")
    ui.click("chain.end", QtWidgets.QToolButton)
    assert (ui.shown("chain.end"), ui.session.playback.report.chains[0].bones) == ("tail2", 3)
    ui.type("chain.root", "tail0, ear_L0")
    assert len(ui.session.playback.report.chains) == 2


def test_a_drag_is_saved_as_one_step_that_the_host_can_undo(open_panel):
    host = with_setup()
    ui = open_panel(host)
    ui.slide("chain.spring", 0.5, 0.4, 0.0)
    ui.wait_until(lambda: load_setup(host, "mine")["chains"][0]["spring"] == 0)
    host.undo()
    ui.click("refresh")
    assert ui.shown("chain.spring") == "0.7"


def test_an_edit_after_a_rename_keeps_the_chain_and_closing_saves_it(open_panel):
    host = with_setup()
    ui = open_panel(host)
    node(host, "tail0").name = "renamed"
    ui.type("chain.twist", "0.25")
    ui.panel.close()
    (chain,) = load_setup(host, "mine")["chains"]
    assert (chain["root"], chain["twist"]) == ("renamed", 0.25)


def test_setups_are_made_chosen_renamed_and_deleted(open_panel, monkeypatch):
    host = with_setup()
    ui = open_panel(host)
    ui.menu("setup.menu", "setup.new")
    select(host, "ear_L0")
    ui.click("chain.add_chain")
    monkeypatch.setattr(QtWidgets.QInputDialog, "getText", lambda *_, **__: ("耳朵", True))
    ui.menu("setup.menu", "setup.rename")
    assert setup_names(host) == ["mine", "耳朵"]
    ui.choose("setups", "mine")
    assert ui.session.playback.report.chains[0].root == "tail0"
    ui.menu("setup.menu", "setup.delete")
    assert setup_names(host) == ["耳朵"]
    assert ui.session.playback.report.chains[0].root == "ear_L0"


def test_setups_are_saved_and_loaded_as_files(open_panel, monkeypatch, tmp_path):
    file = tmp_path / "尾 巴.json"
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QtWidgets.QFileDialog, dialog, lambda *_: (str(file), ""))
    first = open_panel(with_setup())
    first.menu("setup.menu", "setup.save")
    second = open_panel(animal())
    second.menu("setup.menu", "setup.load")
    assert (second.session.document.name, second.setup) == ("尾 巴", first.setup)

    file.write_text('{"chains": [{"sprung": 1}]}')
    second.menu("setup.menu", "setup.load")
    assert "尾 巴.json" in second.report
    assert second.setup == first.setup


def test_a_setup_from_a_newer_release_is_reported_and_never_overwritten(open_panel):
    host = animal()
    host.setups["Setup 1"] = stored = ('{"version":9}', [])
    ui = open_panel(host)
    assert "version 9" in ui.report
    select(host, "tail0")
    ui.click("chain.add_chain")
    ui.click("bake")
    assert host.setups["Setup 1"] == stored
    assert node(host, "tail0").keys


def test_the_panel_follows_into_another_scene(open_panel):
    host = animal()
    ui = open_panel(host)
    save_setup(host, "theirs", EARS)
    ui.click("refresh")
    assert ui.find("setups").currentText() == "theirs"
    host.setups.clear()
    ui.click("refresh")
    assert (ui.session.document.count("chain"), ui.session.playback) == (0, None)


def test_the_language_switches_in_place(open_panel):
    ui = open_panel(with_setup())
    ui.menu("setup.menu", "language.zh")
    assert ui.find("bake").text() == "烘焙"
    ui.click("bake")
    assert ui.report == "已烘焙 5 根骨骼，共 80 帧。"


def test_the_sample_opens_and_bakes_with_no_host(open_panel):
    ui = Driver(sample_panel("en"))
    assert len(ui.session.playback.report.chains) == 10
    ui.click("bake")
    assert ui.report.splitlines()[0] == "Baked 44 bones over 49 frames. The loop closes."
    ui.close()


def test_each_kind_of_tip_shows_and_can_be_chosen(open_panel):
    host = animal()
    host.tip = lambda node: (0.1, 0.0, 0.0)
    select(host, "tail0")
    ui = open_panel(host)
    ui.click("chain.add_chain")
    ui.click("chain.more")
    assert ui.find("chain.tip", QtWidgets.QComboBox).currentText() == "Its own bone"
    ui.choose("chain.tip", "Multiple of the bone before")
    ui.type("chain.tip", "0.5")
    ui.choose("chain.tip", "Multiple of the bone before")
    assert ui.setup["chains"][0]["tip"] == 0.5
    ui.choose("chain.tip", "Offset")
    ui.type("chain.tip", "0.25", place=1)
    assert ui.setup["chains"][0]["tip"] == {"offset": [1, 0.25, 0]}
    ui.choose("chain.tip", "Its own bone")
    assert ui.setup["chains"][0]["tip"] == "own" and ui.session.playback


@pytest.mark.parametrize("key", ["lead_in", "fade"])
def test_an_automatic_time_can_be_set_to_zero_and_back(open_panel, key):
    ui = open_panel(with_setup())
    ui.tab("top")
    assert ui.find(f"top.{key}", QtWidgets.QCheckBox).isChecked()
    ui.click(f"top.{key}", QtWidgets.QCheckBox)
    ui.type(f"top.{key}", "0")
    assert ui.setup[key] == "0f" and not ui.find(f"top.{key}", QtWidgets.QCheckBox).isChecked()
    ui.click(f"top.{key}", QtWidgets.QCheckBox)
    assert key not in ui.setup


def test_the_pose_buttons_and_an_automatic_loop_reach_the_setup(open_panel):
    ui = open_panel(with_setup())
    assert not ui.is_showing("chain.hit_pose")
    ui.click("chain.more")
    ui.click("chain.hit_pose")
    assert ui.setup["chains"][0]["poses"] == [{"time": "1f"}] and "frame 1" in ui.report
    ui.click("chain.copy_pose")
    ui.click("chain.paste_pose")
    assert [len(pose["rotations"]) for pose in ui.setup["chains"][0]["poses"]] == [5]
    ui.click("chain.clear_pose")
    ui.click("top.loop")
    ui.click("top.auto")
    assert "poses" not in ui.setup["chains"][0] and ui.setup["loop"] == "auto"


def test_a_hinge_shows_its_range_once_it_has_an_axis(open_panel):
    ui = open_panel(with_setup())
    assert not ui.is_showing("chain.hinge")
    ui.click("chain.more")
    assert not ui.is_showing("chain.hinge_range")
    ui.click("chain.hinge", QtWidgets.QCheckBox)
    ui.type("chain.hinge_range", "-20")
    ui.type("chain.hinge_range", "45", place=1)
    values = ui.session.document.values("chain", 0)
    assert (values["hinge"], values["hinge_range"]) == ([0, 0, 1], [-20, 45])
    assert {"hinge", "hinge_range"} <= {part.kind for part in ui.session.playback.solved[3]}
