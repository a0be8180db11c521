"""What an attribute in the scene overrides, and making one from a panel."""

import math

import pytest
from memory_rig import EARS, TAIL, animal, node, path, tail_over

import springchain as sc
from springchain.host import bake, make_keyable
from springchain.host._document import Document
from springchain.host.memory import MemoryHost

RISE = {"keys": [["20f", 0.25], ["36f", 0.75]]}


def rise(frame):
    return 0.25 + min(max(frame - 20, 0), 16) / 32


def baked(setup, tips=("tail4",), **attributes):
    """The path of each tip, as a row of numbers. Each keyword is a node, with its attributes."""
    host = animal()
    for name, curves in attributes.items():
        node(host, name).attributes.update(curves)
    bake(host, setup)
    return [row(host, tip) for tip in tips]


def row(host, tip):
    return [value for point in path(host, tip).values() for value in point]


def near(rows):
    return [pytest.approx(each, abs=1e-9, rel=0) for each in rows]


def opened(setup, host=None):
    document = Document(host or animal(), "{}")
    document.create("mine", setup)
    return document


def test_the_names_that_scenes_store_stay():
    renamed = {(each.scope, each.name): each.curve for each in sc.settings() if each.keys}
    assert {place: curve for place, curve in renamed.items() if curve != place[1]} == {
        ("chain", "radius"): "chain_radius",
        ("chain", "blend"): "chain_blend",
        ("link", "strength"): "tie_strength",
    }


@pytest.mark.parametrize(("key", "curve"), [("spring", "spring"), ("blend", "chain_blend")])
def test_any_root_drives_its_entry_but_for_those_with_a_curve_of_their_own(key, curve):
    def ears(value=None, **attributes):
        chain = {**EARS["chains"][0], **({} if value is None else {key: value})}
        return baked({"chains": [chain]}, ("ear_L1", "ear_R1"), **attributes)

    keyed, still = ears(RISE), ears(0.125)
    assert ears(ear_R0={curve: rise}) == near(keyed) != ears()
    both = ears(ear_L0={curve: rise}, ear_R0={curve: lambda _: 0.125})
    assert both == near([keyed[0], still[1]])


@pytest.mark.parametrize(
    "timing", [{"loop": True}, {"range": ["30f", "60f"]}, {"preroll": 0.5, "substeps": 3}]
)
def test_a_curve_holds_through_loops_and_lead_ins(timing):
    def setup(spring):
        return {**timing, "chains": [{"root": "tail0", "spring": spring}]}

    assert baked(setup(0.5), tail0={"spring": rise}) == near(baked(setup(RISE)))


def test_a_root_that_is_a_collider_too_has_two_radii():
    def setup(chain, collider):
        ball = {"shape": "sphere", "node": "ear_L0", "offset": [1.2, 0, 0], "radius": collider}
        return {"chains": [{"root": ["ear_L0", "tail0"], "radius": chain}], "colliders": [ball]}

    chain, collider = (baked(setup(0, 0.2), ear_L0={c: rise}) for c in ("chain_radius", "radius"))
    assert chain == near(baked(setup(RISE, 0.2))) != collider == near(baked(setup(0, RISE)))


def test_an_overshoot_is_held_in_range_and_no_number_is_named():
    found = baked(TAIL, tail0={"inertia": lambda frame: 1.25 if frame > 30 else -0.5})
    expected = baked(tail_over(1, 80, spring=0.7, inertia={"keys": [["30f", 0], ["31f", 1]]}))
    assert found == near(expected)
    with pytest.raises(sc.HostError, match='"twist" of "tail0" is nan on frame 7'):
        baked(TAIL, tail0={"twist": lambda frame: math.nan if frame == 7 else 0.5})


def test_making_settings_keyable_changes_no_motion_and_no_other_value():
    setup = {
        "chains": [{"root": "tail0", "preset": "tail"}],
        "winds": [{"node": "head", "max": 0.25}],
    }
    document = opened(setup)
    for scope, key in [("chain", "spring"), ("chain", "jiggle"), ("wind", "max")]:
        document.make_keyable(scope, 0, key, "en")
    bake(document.host, document.setup)
    assert [row(document.host, "tail4")] == baked(setup)
    assert document.setup["winds"][0]["min"] == 0.25


def test_blend_is_keyed_once_for_many_roots():
    document = opened(EARS)
    node(document.host, "ear_R0").attributes["blend"] = rise
    assert not document.scene_keyed("chain", 0)  # The other ear still has the setup's.
    document.make_keyable("chain", 0, "blend", "en")
    assert list(node(document.host, "ear_L0").attributes) == ["chain_blend"]
    assert document.scene_keyed("chain", 0)["blend"].node.name == "ear_L0"


def test_a_ramp_gives_its_mean_and_comes_back():
    document = opened(tail_over(1, 80, spring=[0.25, 0.75]))
    assert "ramp comes back" in document.make_keyable("chain", 0, "spring", "en")
    assert node(document.host, "tail0").attributes["spring"](1) == 0.5
    document.stop_keying("chain", 0, "spring")
    assert not document.scene_keyed("chain", 0)
    assert document.values("chain", 0)["spring"] == [0.25, 0.75]


@pytest.mark.parametrize(
    ("setup", "scope", "key", "message"),
    [
        (tail_over(1, 80, spring=RISE), "chain", "spring", "Spring has keys in the setup"),
        ({"winds": [{}]}, "wind", "max", "a node to hold its keys"),
        (
            {"colliders": [{"node": "hip", "radius": radius} for radius in (0.1, 0.2)]},
            "collider",
            "radius",
            "Radius on hip would change another entry",
        ),
    ],
)
def test_an_attribute_that_would_lose_something_is_refused(setup, scope, key, message):
    document = opened(setup)
    with pytest.raises(sc.HostError, match=message):
        document.make_keyable(scope, 0, key, "en")
    assert not any(each.attributes for each in document.host.objects.values())


def test_a_script_gets_the_default_or_is_told_what_is_wrong():
    host = animal()
    make_keyable(host, "tail0", "stiffness")
    assert node(host, "tail0").attributes["stiffness"](1) == 2
    for arguments, message in [
        (("hinge",), "these can: blend, spring, "),
        (("jiggle_limit",), "needs a value from 0"),
        (("spring", 1.5), "from 0 to 1, not 1.5"),
    ]:
        with pytest.raises(sc.ArgumentError, match=message):
            make_keyable(host, "tail0", *arguments)


def test_an_adapter_for_release_1_is_asked_only_for_what_it_knows():
    class Older(MemoryHost):
        keys_any_setting = False

    document = opened(EARS, animal(Older))
    document.make_keyable("chain", 0, "blend", "en")
    assert list(node(document.host, "ear_L0").attributes) == ["blend"]
    with pytest.raises(sc.ArgumentError, match=r"these can: blend, strength$"):
        make_keyable(document.host, "ear_L0", "spring")
