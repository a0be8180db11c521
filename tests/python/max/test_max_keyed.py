"""Settings as custom attributes."""

import re

import max_rigs as rigs
import pytest
from keyed_setup import everything
from max_rigs import TAIL, gap, motion

from springchain import HostError, host
from springchain.host._document import Document
from springchain.host._keyable import curves
from springchain.max import MaxHost, bake
from springchain.max._attributes import definition


@pytest.mark.parametrize("solver", ["spring", "physics"])
def test_every_attribute_bakes_as_keys_in_the_setup_do(scene, solver):
    body = rigs.body(scene)
    nodes = rigs.chain(scene, body, bones=3) + rigs.chain(scene, body, "Ear", 3, at=(2, 5, 0))
    objects = [rigs.add(scene, name, at=(15, 0, 35)).name for name in ("Ball", "Fan", "Bomb")]
    plain, keyed, found = everything(solver, ["Tail0", "Ear0"], ["Tail2", "Fan"], *objects, bone=8)
    bake(keyed)
    expected, tracks = motion(scene, nodes), {n.name: n.baseObject._tracks for n in scene.nodes}
    for name, curve, values in found:
        host.make_keyable(MaxHost(), name, curve, values[0])
        for frame, value in zip((10, 11), values):
            rigs.key(scene, tracks[name][f"springchain_{curve}"], frame, (value,))
    bake(plain)
    assert gap(motion(scene, nodes), expected) < 4e-4


def test_each_definition_has_its_own_id_and_those_of_release_1_stay():
    ids = {name: re.search(r"attribID:#\((.*?)\)", definition(name))[1] for name in curves()}
    assert len(set(ids.values())) == len(ids)
    assert [ids["blend"], ids["strength"]] == ["0x53504301, 0x626c6e64", "0x53504301, 0x73747267"]
    assert 'spinner amount "Strength" range:[-1000, 1000, 1] scale:0.01\n' in definition("strength")


def test_the_rollout_shows_that_a_setting_is_keyed_until_that_stops(scene, window):
    root = rigs.tail(scene)[0]
    document = Document(MaxHost(), "{}")
    document.create("mine", TAIL)
    document.save()

    def shown():
        scene.select([])
        scene.select([root])
        return window["springLabel"].text, window["springSpinner"].enabled

    document.make_keyable("chain", 0, "spring", "en")
    assert shown() == ("Spring (keyed)", False)
    document.stop_keying("chain", 0, "spring")
    assert shown() == ("Spring", True)


def test_a_wind_keeps_its_own_strength_and_takes_other_attributes(scene):
    document = Document(MaxHost(), "{}")
    document.add("wind", [host.add_object(document.host, "wind")])
    document.make_keyable("wind", 0, "max", "en")
    assert sorted(document.scene_keyed("wind", 0)) == ["max", "strength"]
    with pytest.raises(HostError, match="the Wind's own"):
        document.stop_keying("wind", 0, "strength")


def test_the_rollout_keeps_together_the_roots_that_share_an_attribute(scene, window):
    body = rigs.body(scene)
    rigs.chain(scene, body, bones=3)
    ear = rigs.chain(scene, body, "Ear", 3, at=(2, 5, 0))
    host.save_setup(MaxHost(), "mine", {"chains": [{"root": ["Tail0", "Ear0"]}]})
    host.make_keyable(MaxHost(), "Tail0", "spring", 0.1)
    bake(host.load_setup(MaxHost(), "mine"))
    expected = motion(scene, ear)
    scene.select(ear[:1])
    window.press("bakeButton")
    assert gap(motion(scene, ear), expected) < 4e-4
    assert len(host.load_setup(MaxHost(), "mine")["chains"]) == 1
