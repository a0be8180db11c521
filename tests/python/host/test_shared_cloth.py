"""What choosing a cloth preset sets up, and what another preset takes away again."""

import math

import pytest
from memory_person import person

from springchain import Scene
from springchain.host import fit, load_setup, save_setup
from springchain.host._document import Document
from springchain.host.memory import MemoryHost


def hanging(degrees, size=1.0, is_joint=True):
    """Strands round a waist at these angles, with no skin and names that say nothing."""
    host = MemoryHost(Scene(30.0, 0, 10, up="z"))
    hips = host.add("hips", translation=(0, 0, size))
    host.add("head", hips, translation=(0, 0, 0.7 * size))
    host.add("foot", hips, translation=(0, 0, -size))
    for angle in degrees:
        x, y = (size * f(math.radians(angle)) for f in (math.cos, math.sin))
        parent = host.add(f"s{angle}", hips, translation=(0.15 * x, 0.15 * y, 0), is_joint=is_joint)
        for row in range(3):
            step = (0.03 * x, 0.03 * y, -0.15 * size)
            parent = host.add(f"b{angle}_{row}", parent, translation=step, is_joint=is_joint)
    save_setup(host, "mine", {"chains": [{"root": [f"s{angle}" for angle in degrees]}]})
    return host


def choose(host, **values):
    """Each edit opens the setup afresh, as after saving the scene. Returns the saved chain."""
    for key, value in values.items():
        document = Document(host, "Setup {}")
        document.open("mine")
        document.set("chain", 0, key, value)
        document.save()
    return load_setup(host, "mine")["chains"][0]


def steps(chain):
    angles = [int(name[1:]) for name in chain["root"]]
    return {abs((b - a + 180) % 360 - 180) for a, b in zip(angles, angles[1:])}


RING = (0, 180, 60, 240, 300, 120)


@pytest.mark.parametrize(
    ("preset", "degrees", "link"),
    [
        ("skirt", RING, "ring"),
        ("dress", RING, "ring"),
        ("skirt", (180, 60, 240, 300, 120), "row"),
        ("cape", (180, 120, 240), "row"),
        ("cape", RING, "row"),
        ("skirt", (0, 60), "row"),
    ],
)
@pytest.mark.parametrize("is_joint", [True, False])
def test_strands_are_linked_side_by_side_as_their_layout_allows(preset, degrees, link, is_joint):
    chain = choose(hanging(degrees, is_joint=is_joint), preset=preset)
    assert chain["link"] == link and steps(chain) == {60}


@pytest.mark.parametrize("size", [1, 100])
def test_one_strand_gets_a_radius_by_the_size_of_the_rig_and_no_link(size):
    chain = choose(hanging([0], size), preset="cape")
    assert (chain["link"], chain["radius"]) == ("none", 0.01 * size)


def test_a_skin_gives_the_radius_that_fit_measures():
    host, chain = person(), {"root": "skirt?_0"}
    save_setup(host, "mine", {"chains": [chain]})
    chosen, (fitted,) = choose(host, preset="skirt"), fit(host, {"chains": [chain]})["chains"]
    ramp = fitted["radius"] if isinstance(fitted["radius"], list) else [fitted["radius"]]
    assert chosen["link"] == "ring" and chosen["root"] == "skirt?_0"
    assert 0.95 * min(ramp) <= chosen["radius"] <= 1.05 * max(ramp)


@pytest.mark.parametrize("typed", [{}, {"link": "ring"}, {"link": "row"}, {"radius": 0.01}])
@pytest.mark.parametrize("is_typed_first", [True, False])
def test_another_preset_takes_away_only_what_the_user_did_not_type(typed, is_typed_first):
    host = hanging(RING)
    for edit in (typed, {"preset": "skirt"})[:: 1 if is_typed_first else -1]:
        choose(host, **edit)
    for preset, link, radius in (("cape", "row", 0.01), ("tail", "none", 0)):
        chain, wanted = choose(host, preset=preset), {"link": link, "radius": radius, **typed}
        assert {key: chain[key] for key in wanted} == wanted


def test_what_was_set_up_is_known_after_a_script_saves_the_setup_and_a_joint_is_renamed():
    host = hanging(RING)
    choose(host, preset="skirt")
    host.objects[host.handle("s0")].name = "front"
    save_setup(host, "mine", load_setup(host, "mine"))
    assert choose(host, preset="hair")["link"] == "none"


def test_a_written_setup_keeps_its_meaning():
    host = hanging(RING)
    save_setup(host, "mine", {"chains": [{"root": "s*", "preset": "skirt"}]})
    chain = choose(host, twist=0.1)
    assert (chain["link"], chain["radius"]) == ("none", 0)
    written = {"root": "s*", "preset": "skirt", "link": "ring", "radius": 0.01}
    save_setup(host, "mine", {"chains": [written]})
    chain = choose(host, preset="tail")
    assert (chain["link"], chain["radius"]) == ("ring", 0.01)


def test_strands_that_the_user_has_tied_get_no_second_link_and_a_lost_root_stops_nothing():
    host = hanging(RING)
    save_setup(host, "mine", {"chains": [{"root": "s*"}], "links": [{"joints": ["b0_1", "b60_1"]}]})
    assert choose(host, preset="skirt")["link"] == "none"
    save_setup(host, "mine", {"chains": [{"root": "gone"}]})
    assert choose(host, preset="skirt")["preset"] == "skirt"
