"""A click on Bake shows progress, Esc cancels it, and no failure reaches a button raw."""

import itertools
import re
import sys
import tempfile
import threading
import types

import bpy
import pytest
import rigs
from layout import draw, enter, press, shown
from rigs import SETUP
from window import Click

from springchain import blender
from springchain.blender._sidebar import baking, job
from springchain.host._document import Document

pytestmark = pytest.mark.usefixtures("sidebar")


@pytest.fixture
def rig():
    rig = rigs.armature()
    rigs.curl(rig, rigs.TAIL[:2])
    blender.save_setup("Tail", SETUP)
    return rig


@pytest.fixture
def slowly(monkeypatch):
    """Each turn of the event loop has time for one call to the host."""
    ticks = itertools.count(step=6.0)
    monkeypatch.setattr(job, "time", types.SimpleNamespace(monotonic=lambda: next(ticks)))
    monkeypatch.setattr(baking, "_TURN", 11.0)
    monkeypatch.setattr(job.Job, "_serve", lambda self, _, serve=job.Job._serve: serve(self, None))


def share(click):
    return int(re.search(r"(\d+)%", click.statuses[-1])[1]) if click.statuses else -1


def test_a_click_shows_rising_progress_and_gives_a_scripts_keys(rig, slowly):
    blender.bake(SETUP)
    expected = rigs.state()
    blender.unbake()
    source, shares = rigs.state(), []
    click = Click("bake")
    click.wait(until=lambda: share(click) >= 0)
    while click.status == {"RUNNING_MODAL"}:
        assert [text for text in draw().texts if "Esc cancels" in text]
        shares.append(share(click))
        click.send("TIMER")
    assert click.status == {"FINISHED"}
    assert shares == sorted(shares) and len({each for each in shares if each < 40}) > 4
    assert rigs.state() == expected
    assert (click.timers, click.statuses[-1]) == ([], None)
    assert "Baked 4 bones" in " ".join(draw().texts)
    bpy.ops.ed.undo()
    assert rigs.state() == source


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("at", [-1, 20, 50, 90])
def test_esc_cancels_and_changes_nothing(rig, slowly, earlier, at):
    if earlier:
        blender.bake({**SETUP, "range": ["10f", "20f"]})
    before, threads = rigs.state(), threading.active_count()
    click = Click("bake")
    click.wait(until=lambda: share(click) >= at)
    click.send("ESC")
    assert (click.status, click.timers) == ({"CANCELLED"}, [])
    assert click.reports == [("INFO", "Cancelled. Nothing was changed.")]
    assert rigs.state() == before
    for thread in threading.enumerate()[threads:]:
        thread.join()
    press("Bake")


def test_only_blenders_own_thread_runs_the_adapter(rig):
    ran = set()

    def note(frame, event, argument):
        ran.add(frame.f_globals["__name__"])

    blender.bake(SETUP)
    threading.setprofile(note)
    try:
        for name in ("bake", "unbake"):
            click = Click(name)
            click.wait()
            assert click.status == {"FINISHED"}
    finally:
        threading.setprofile(None)
    assert "springchain.host.baking" in ran
    assert not [
        name for name in ran if name.startswith("springchain.blender._") and "_sidebar" not in name
    ]


def test_nothing_else_may_be_pressed_meanwhile(rig, slowly):
    click = Click("bake")
    for kind in ("Z", "LEFTMOUSE", "DEL"):
        click.send(kind)
        assert click.status == {"RUNNING_MODAL"}
    assert not bpy.ops.springchain.unbake.poll()
    click.wait()
    assert bpy.ops.springchain.unbake.poll()


@pytest.mark.parametrize("how", ["save", "close", "disable"])
def test_an_interruption_rolls_the_bake_back_first(rig, slowly, tmp_path, how):
    before, path = rigs.state(), str(tmp_path / "shot.blend")
    click = Click("bake")
    click.wait(until=lambda: share(click) >= 90)
    assert rigs.curve(rig, "Tail3").keyframe_points
    if how == "save":
        bpy.ops.wm.save_as_mainfile(filepath=path)
        click.wait()
        bpy.ops.wm.open_mainfile(filepath=path)
    elif how == "close":
        click.close_window()
    else:
        blender.unregister()
        blender.register()
    assert (rigs.state(), click.timers) == (before, [])
    assert not bpy.app.handlers.undo_pre


@pytest.mark.parametrize("name", ["bake", "unbake"])
def test_a_click_asks_before_edited_keys_go(rig, name):
    press("Bake")
    rigs.curve(rig, "Tail2").keyframe_points[14].co.y += 0.1
    edited, click = rigs.state(), Click(name)
    assert "Tail2" in click.questions[0]
    assert (rigs.state(), click.is_modal) == (edited, False)
    click.agree(keep_edits=False)
    assert click.status == {"FINISHED"}
    assert rigs.state() != edited


def test_a_refusal_answers_the_click_at_once(rig):
    rig.pose.bones["Tail2"].constraints.new("COPY_ROTATION").target = rigs.empty("Target")
    click = Click("bake")
    assert (click.status, click.is_modal) == ({"CANCELLED"}, False)
    assert click.reports[0][0] == "ERROR" and "Tail2" in click.reports[0][1]


@pytest.fixture
def break_(monkeypatch, tmp_path):
    """Makes a method fail as a bug would. Gives a function that reads the one saved file."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def saved():
        (file,) = tmp_path.glob("springchain-error-*")
        text = file.read_text(encoding="utf-8")
        assert f"Blender {bpy.app.version_string}" in text and sys.version in text
        assert "NotImplementedError: a bug" in text and "Traceback" in text
        return file.name

    def bug(*_, **__):
        raise NotImplementedError("a bug")

    def break_(owner, name):
        monkeypatch.setattr(owner, name, bug)
        return saved

    return break_


@pytest.mark.parametrize("method", ["nodes", "channels", "write_record"])
def test_a_bug_in_a_bake_is_rolled_back_explained_and_saved(rig, break_, method):
    before, saved = rigs.state(), break_(blender.BlenderHost, method)
    click = Click("bake")
    click.wait()
    assert (click.status, click.timers, rigs.state()) == ({"CANCELLED"}, [], before)
    assert click.reports[0][0] == "ERROR" and saved() in click.reports[0][1]


@pytest.mark.parametrize(
    "text", ["Add capsule", "Add wind", "DECORATE_ANIMATE", "X", "New", "Delete"]
)
def test_a_bug_in_any_other_button_is_too(rig, break_, text):
    before, button = (rigs.state(), blender.load_setup("Tail")), draw().buttons[text][0]
    save = Document.save
    saved = break_(Document, "save")
    fail, calls = Document.save, itertools.count()
    # The first save is that of opening the setup, so the edit has been made by the second.
    Document.save = lambda self: fail() if next(calls) else save(self)
    with pytest.raises(RuntimeError) as report:
        button.press()
    assert saved() in str(report.value) and "Traceback" not in str(report.value)
    assert (rigs.state(), blender.load_setup("Tail")) == before


def test_a_bug_in_a_control_is_too(rig, break_):
    saved = break_(Document, "set")
    enter("Spring", 0.1)
    assert saved() in "".join(draw().texts)
    assert shown("Spring") == pytest.approx(0.7)


def test_a_bug_in_drawing_shows_in_the_tab_and_is_saved_once(scene, rig, break_):
    scene.springchain.chain = 7  # So that the view is read again.
    saved = break_(Document, "scene_keyed")
    texts = ["".join(draw().texts) for _ in range(3)]
    assert scene.springchain.chain_en.spring == 0
    assert all(saved() in each for each in texts)
