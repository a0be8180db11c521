"""Live bake gives the keys of an ordinary bake, with less work, and only when it may."""

import copy
import math
import threading

import pytest
from live_clock import Clock
from memory_rig import FIRST, LAST, animal, node, path, select, state

from springchain import EditedKeysError, UnkeyableError
from springchain.host import Shot, bake, load_setup
from springchain.host._live import LiveBake, Wanted, why_stopped
from springchain.host.memory import MemoryHost
from springchain.host.setups import _write_setup

SETUP = {
    "chains": [{"root": "tail0", "spring": 0.7}, {"root": ["ear_L0", "ear_R0"], "spring": 0.5}],
    "colliders": [{"node": "ball"}],
}
TAIL, EARS = {f"tail{index}" for index in range(5)}, {"ear_L0", "ear_L1", "ear_R0", "ear_R1"}


class Watched(MemoryHost):
    busy = False

    def __init__(self, scene):
        super().__init__(scene)
        self.written, self.samplings, self.threads = [], 0, set()

    def is_busy(self):
        return self.busy

    def sample(self, nodes, frames, tick):
        self.threads.add(threading.current_thread())
        return super().sample(nodes, frames, tick)

    def channels(self, nodes, keyed, frames):
        self.samplings += 1
        return super().channels(nodes, keyed, frames)

    def write(self, keys, tick):
        self.threads.add(threading.current_thread())
        self.written.append({track.node.name for track in keys.tracks})
        super().write(keys, tick)


class Editor:
    """Stands for a panel."""

    def __init__(self, clock, kind=Watched):
        self.clock, self.setup, self.is_dirty = clock, copy.deepcopy(SETUP), False
        self.host = host = animal(kind)
        ball = {"fields": {"shape": "sphere", "radius": 0.1}, "translation": (0.7, 0.0, 0.25)}
        host.add("ball", host.handle("hip"), is_joint=False, **ball)
        self.live = LiveBake(host, self.read)

    def read(self):
        return Wanted(self.setup, self.setup, self.save if self.is_dirty else None)

    def save(self, hierarchy):
        _write_setup(self.host, "Setup", self.setup, hierarchy)
        self.is_dirty = False
        return False

    def set(self, chain=None, **values):
        (self.setup if chain is None else self.setup["chains"][chain]).update(values)
        self.is_dirty = True
        self.live.value_changed()

    def rest(self):
        return self.clock.run(self.live.advance, lambda: not self.live.is_waiting)

    def assert_as_an_ordinary_bake(self):
        other = type(self.host)(self.host.settings)
        other.objects = copy.deepcopy(self.host.objects)
        bake(other, self.setup)
        assert other.objects == self.host.objects


@pytest.fixture
def editor(monkeypatch):
    """Live bake has been switched on, and has baked."""
    editor = Editor(Clock(monkeypatch))
    editor.live.value_changed()
    assert editor.rest().chains and editor.host.written == [TAIL | EARS]
    editor.host.written.clear()
    yield editor
    editor.live.close()


@pytest.mark.parametrize(
    "values", [{"spring": 0.2}, {"flex": 0.5}, {"solver": "physics"}, {"tip": 0}, {"jiggle": 1}]
)
def test_only_the_changed_chain_is_written_from_the_same_samples(editor, values):
    editor.set(0, **values)
    editor.rest()
    (written,) = editor.host.written
    assert written <= TAIL and editor.host.samplings == 1
    editor.assert_as_an_ordinary_bake()


@pytest.mark.parametrize("values", [{"loop": True}, {"range": ["20f", "50f"]}])
def test_other_frames_are_sampled_again(editor, values):
    editor.set(**values)
    editor.set(0, spring=0.3)
    editor.rest()
    assert editor.host.samplings == 2
    editor.assert_as_an_ordinary_bake()


def test_a_burst_is_one_undo_step_which_holds_the_setup_too(editor):
    before, steps = state(editor.host), len(editor.host._history)
    for spring in (0.6, 0.5, 0.4):
        editor.set(0, spring=spring)
        editor.clock.pause()
        editor.live.advance()
    assert state(editor.host) == before
    editor.rest()
    assert len(editor.host._history) == steps + 1
    assert load_setup(editor.host, "Setup")["chains"][0]["spring"] == 0.4
    editor.assert_as_an_ordinary_bake()
    editor.host.undo()
    assert state(editor.host) == before


def test_a_value_that_moves_nothing_is_saved_and_writes_no_keys(editor):
    editor.set(0, damping=0.9)
    editor.rest()
    assert not editor.host.written and load_setup(editor.host, "Setup")["chains"][0]["damping"]


def test_only_the_solve_leaves_the_thread_and_it_starts_before_the_rest(editor, monkeypatch):
    solvers, solve, has_solved = [], Shot.solve, threading.Event()

    def noted(*arguments):
        solvers.append(threading.current_thread())
        has_solved.set()
        return solve(*arguments)

    monkeypatch.setattr(Shot, "solve", noted)
    editor.set(0, spring=0.2)
    editor.clock.pause()
    editor.live.advance()
    assert has_solved.wait(60) and not editor.host.written
    editor.rest()
    assert len(solvers) == 1 and editor.host.threads == {threading.current_thread()} != {*solvers}


@pytest.mark.parametrize("has_samples", [True, False])
def test_the_scene_is_not_touched_while_it_plays(editor, has_samples):
    editor.host.busy = True
    editor.host.threads.clear()
    editor.set(0, spring=0.2)
    if not has_samples:
        editor.live.scene_changed()
    polls = iter(range(50, -1, -1))
    editor.clock.run(editor.live.advance, lambda: not next(polls))
    assert not editor.host.threads
    editor.host.busy = False
    editor.rest()
    assert editor.host.written == [TAIL]


def test_a_changed_scene_bakes_nothing_until_a_value_changes(editor):
    node(editor.host, "hip").rotation = lambda frame: (0.0, math.sin(0.3 * frame), 0.0)
    select(editor.host, "hip", "tail0", "ball")
    editor.live.scene_changed()
    editor.rest()
    assert not editor.host.written
    editor.set(0, spring=0.2)
    editor.rest()
    editor.assert_as_an_ordinary_bake()


@pytest.mark.parametrize(
    "change",
    [
        lambda host: setattr(node(host, "hip"), "scale", (2.0, 2.0, 2.0)),
        lambda host: node(host, "ball").fields.update(radius=0.2),
        lambda host: node(host, "tail0").attributes.update(blend=lambda frame: frame / LAST),
        lambda host: host.add("tail5", host.handle("tail4"), translation=(0.2, 0.0, 0.0)),
    ],
)
def test_a_change_that_the_host_did_not_report_is_noticed(editor, change):
    change(editor.host)
    editor.set(0, spring=0.2)
    editor.rest()
    editor.assert_as_an_ordinary_bake()


def test_moving_a_collider_bakes_and_undoing_that_bake_does_not(editor):
    before = path(editor.host)
    node(editor.host, "ball").translation = (0.7, 0.0, 0.12)
    select(editor.host, "ball")
    editor.live.scene_changed()
    editor.rest()
    assert editor.host.written == [TAIL] and path(editor.host) != before
    editor.assert_as_an_ordinary_bake()
    editor.host.undo()
    editor.live.scene_changed()
    editor.rest()
    assert path(editor.host) == before


def test_a_chain_that_hangs_from_the_changed_one_follows(editor):
    host = editor.host
    tuft = host.add("tuft0", host.handle("tail4"), translation=(0.0, 0.1, 0.0))
    host.add("tuft1", tuft, translation=(0.0, 0.1, 0.0))
    editor.setup["chains"][0]["exclude"] = "tuft0"
    editor.setup["chains"].append({"root": "tuft0"})
    for spring in (0.6, 0.2):
        editor.set(0, spring=spring)
        editor.rest()
    assert host.written[-1] == TAIL | {"tuft0", "tuft1"}
    editor.assert_as_an_ordinary_bake()


def test_edited_keys_stay_and_stop_only_a_bake_of_their_own_chain(editor):
    node(editor.host, "tail1").keys["rotation"][FIRST + 9] = (0.3, 0.2, 0.1)
    fixed = path(editor.host)
    editor.set(1, spring=0.9)
    editor.rest()
    assert editor.host.written == [EARS] and path(editor.host) == fixed
    before = state(editor.host)
    editor.set(0, spring=0.2)
    with pytest.raises(EditedKeysError) as caught:
        editor.rest()
    assert state(editor.host) == before and editor.is_dirty
    words = why_stopped(caught.value, "", "en")
    assert words.startswith("Live bake is off.") and "tail1" in words and "Press Bake" in words


def test_a_refusal_names_the_bone_and_changes_nothing(editor):
    node(editor.host, "tail2").locked = True
    before = state(editor.host)
    editor.set(0, spring=0.2)
    with pytest.raises(UnkeyableError, match="tail2"):
        editor.rest()
    assert state(editor.host) == before


def test_a_scene_that_never_plays_twice_alike_is_still_baked(monkeypatch):
    class Restless(Watched):
        def sample(self, nodes, frames, tick):
            x, y, z = node(self, "head").translation
            node(self, "head").translation = (x + 1e-9, y, z)
            return super().sample(nodes, frames, tick)

    editor = Editor(Clock(monkeypatch), Restless)
    editor.live.value_changed()
    editor.rest()
    editor.live.close()
    assert editor.host.written == [TAIL | EARS] and editor.host.samplings == 2


@pytest.mark.parametrize("place", [("tail0", "inertia"), ("tail3", "tie_strength")])
def test_a_keyed_setting_bakes_though_its_node_is_not_selected(editor, place):
    attributes, curve = node(editor.host, place[0]).attributes, place[1]
    attributes[curve] = lambda frame: 0.1
    editor.set(links=[{"joints": ["tail3", "ear_L1"]}])
    editor.rest()
    before = path(editor.host)
    attributes[curve] = lambda frame: 0.9
    select(editor.host)
    editor.live.scene_changed()
    editor.rest()
    assert path(editor.host) != before
    editor.assert_as_an_ordinary_bake()


def test_a_collider_is_still_followed_once_it_is_renamed(editor):
    node(editor.host, "ball").name = "globe"
    editor.setup["colliders"] = [{"node": "globe"}]
    editor.live.scene_changed()
    editor.rest()
    node(editor.host, "globe").translation = (0.7, 0.0, 0.12)
    select(editor.host, "globe")
    editor.live.scene_changed()
    editor.rest()
    assert editor.host.written == [TAIL]


def test_a_range_inside_an_earlier_bake_stops_stretching_as_an_ordinary_bake_does(editor):
    editor.set(range=["20f", "40f"])
    editor.set(0, spring=0.3)
    editor.rest()
    editor.set(0, flex=0.5)
    editor.rest()
    editor.set(0, flex=0)
    editor.rest()
    editor.assert_as_an_ordinary_bake()


def test_a_whole_bake_waits_for_playback_too(editor):
    bakes, editor.host.busy = [], True
    editor.live._read = lambda: Wanted(SETUP, SETUP, whole=lambda: bakes.append(True))
    editor.live.value_changed()
    editor.clock.rest()
    editor.live.advance()
    assert not bakes
    editor.host.busy = False
    editor.rest()
    assert bakes == [True]


@pytest.mark.filterwarnings("ignore::springchain.UnjoinedClipWarning")
def test_its_message_warns_of_a_clip_that_was_not_joined(editor):
    editor.host.current_clip = lambda: "Stop"
    editor.set(clips=[{"name": "Stop", "from": "Run"}])
    assert '"Run"' in editor.live.describe(editor.rest(), "en")
