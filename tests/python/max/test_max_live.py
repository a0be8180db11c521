"""Live bake, from the rollout's own controls and timer."""

import max_rigs as rigs
import pytest
from live_clock import Clock
from max_rigs import Keys, gap, motion, solved, tail_setup

from springchain import host
from springchain.max import MaxHost, _form


@pytest.fixture
def rest(window, monkeypatch):
    clock, form = Clock(monkeypatch), _form.shared_form()

    def rest(polls=None):
        left = iter(range(polls or 10**9, -1, -1))
        clock.run(
            lambda: window.fire("liveTimer"),
            lambda: not (next(left) and form._live and form._live.bake.is_waiting),
        )

    return rest


@pytest.fixture
def nodes(scene):
    scene.select(rigs.tail(scene))
    return list(scene.selection)


def test_each_burst_is_one_undo_step_and_is_saved(scene, window, nodes, rest):
    wanted = solved(scene, tail_setup(spring=0.2, twist=0.1, tip=rigs.OWN_TIP), nodes)
    assert not window["liveBox"].checked and not window["liveTimer"].active
    window.tick("liveBox")
    rest()
    first = Keys(scene)
    for name, value in (("springSpinner", 0.4), ("springSpinner", 0.2), ("twistSpinner", 0.1)):
        window.enter(name, value)
        window.fire("liveTimer")
    scene.select([])
    rest()
    assert gap(motion(scene, nodes), wanted) < 4e-4 and len(scene.undo_steps) == 2
    assert window["statusLabel"].text == "Baked 4 bones over 21 frames."
    assert host.load_setup(MaxHost(), "Setup 1")["chains"][0]["twist"] == 0.1
    scene.undo()
    scene.events.deliver()
    rest()
    assert Keys(scene) == first


@pytest.mark.parametrize("doing", ["playing", "dragging", "moving"])
def test_it_waits_for_the_user(scene, window, nodes, rest, doing):
    source = Keys(scene)
    window.tick("liveBox")
    scene.is_playing, scene.mouse_buttons.numberset = doing == "playing", doing == "dragging"
    if doing == "moving":
        scene.begin()
    rest(polls=30)
    assert Keys(scene) == source
    scene.is_playing, scene.mouse_buttons.numberset, scene.holds = False, 0, []
    rest()
    assert Keys(scene) != source


def test_a_new_collider_is_baked_against_though_the_chain_is_not_selected(
    scene, window, nodes, rest
):
    window.tick("liveBox")
    rest()
    free = motion(scene, nodes)
    scene.select([])
    window.press("windButton")
    rest()
    assert gap(motion(scene, nodes), free) > 0.1 and window["liveBox"].checked


def test_edited_keys_turn_it_off_and_it_says_why(scene, window, nodes, rest):
    window.tick("liveBox")
    rest()
    rigs.nudge(scene, nodes[1], 8)
    edited = Keys(scene)
    window.enter("springSpinner", 0.2)
    rest()
    assert Keys(scene) == edited and not (window["liveBox"].checked or window["liveTimer"].active)
    assert "Live bake is off" in window["statusLabel"].text and "Tail1" in str(scene.dialogs)
    assert window["springSpinner"].value == pytest.approx(0.2)


def test_closing_the_rollout_turns_it_off(scene, window, nodes):
    window.tick("liveBox")
    window.close()
    assert not _form.shared_form().is_live()
    assert not any(listener.enabled for listener in scene.events.listeners)


def test_each_chain_that_is_tuned_during_playback_gets_its_bake(scene, window, rest):
    body = rigs.body(scene)
    chains = rigs.chain(scene, body, bones=3), rigs.chain(scene, body, "Ear", 3, at=(2, 5, 0))
    setup = {"chains": [{"root": "Tail0"}, {"root": "Ear0"}]}
    host.save_setup(MaxHost(), "mine", setup)
    window.tick("liveBox")
    scene.is_playing = True
    for chain, entry, spring in zip(chains, setup["chains"], (0.2, 0.4)):
        scene.select(chain[:1])
        window.enter("springSpinner", spring)
        entry["spring"] = spring
        rest(polls=3)
    scene.is_playing = False
    rest()
    saved = host.load_setup(MaxHost(), "mine")["chains"]
    assert [chain["spring"] for chain in saved] == [0.2, 0.4]
    live = motion(scene, chains[0] + chains[1])
    host.bake(MaxHost(), setup)
    assert gap(motion(scene, chains[0] + chains[1]), live) < 4e-4
