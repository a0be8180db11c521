"""Live bake on Maya's layers and base curves."""

import copy

import maya_rigs as rigs
import pytest
from live_clock import Clock
from maya import cmds

from springchain.host import bake
from springchain.host._live import LiveBake, Wanted
from springchain.maya import MayaHost


@pytest.fixture
def start(scene, monkeypatch):
    clock, started = Clock(monkeypatch), []

    def start(setup, **options):
        live = LiveBake(MayaHost(**options), lambda: Wanted(setup, setup))
        started.append(live)

        def change(polls=10**9, **values):
            setup["chains"][0].update(values)
            live.value_changed()
            left = iter(range(polls, -1, -1))
            clock.run(live.advance, lambda: not (next(left) and live.is_waiting))

        return change

    yield start
    for live in started:
        live.close()


@pytest.mark.parametrize("layer", [True, False])
@pytest.mark.parametrize("shared_entry", [True, False])
def test_it_plays_an_ordinary_bake_and_undo_takes_one_change_back(start, layer, shared_entry):
    body = rigs.body()
    paths = [*rigs.joints(body, count=3), *rigs.joints(body, "ear", count=2)]
    setup = {"chains": [{"root": "tail0"}, {"root": "ear0"}]}
    if shared_entry:
        setup = {"chains": [{"root": ["tail0", "ear0"]}]}
    change = start(setup, layer=layer)
    change()
    first = rigs.snapshot()
    change(**{"end": "tail1"} if shared_entry else {"spring": 0.2})
    live = rigs.motion(paths)
    cmds.undo()
    assert rigs.snapshot() == first
    bake(MayaHost(layer=layer), copy.deepcopy(setup))
    assert rigs.motion(paths) == rigs.near(live)


@pytest.mark.parametrize("doing", ["playing", "scrubbing"])
def test_it_waits_while_time_moves(scene, start, doing):
    rigs.joints(rigs.body(), count=3)
    source, change = rigs.snapshot(), start(copy.deepcopy(rigs.TAIL))
    scene.ui[doing] = True
    change(polls=30)
    assert rigs.snapshot() == source
    del scene.ui[doing]
    change()
    assert rigs.layers()


def test_a_chain_below_ik_is_read_back_by_stepping_time(scene, start):
    (arm,) = rigs.joints(None, "arm", 1)
    scene.find(arm).state["_ik"] = lambda frame: 0.05 * frame
    scene.find(rigs.node("ikHandle", "handle")).state["_joints"] = [scene.find(arm)]
    tail, setup = rigs.joints(arm, count=3), copy.deepcopy(rigs.TAIL)
    change = start(setup)
    change()
    change(spring=0.3)
    live = rigs.motion(tail)
    bake(MayaHost(), setup)
    assert rigs.motion(tail) == rigs.near(live)
