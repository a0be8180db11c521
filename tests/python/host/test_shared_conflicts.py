"""The list of conflicts. Advice is tested by following it."""

import itertools

import pytest
import skirt_rig
from memory_person import person
from memory_rig import animal, node, path

from springchain import Conflict, Setup, _advice, labels, setting
from springchain.errors import HostError
from springchain.host import _conflicts, bake, prepare

FLOOR = {"shape": "plane", "name": "floor", "normal": [0, 0, 1], "offset": -0.2}
WALL = {"shape": "plane", "name": "wall", "normal": [-1, 0, 0], "offset": -0.9}
BALL = {"node": "hip", "shape": "sphere", "name": "ball", "radius": 0.3}


def rows_of(host, chain=(), colliders=(FLOOR,), **top):
    setup = {"chains": [{"root": "tail0", **dict(chain)}], "colliders": list(colliders), **top}
    shot = prepare(host, setup)
    return _conflicts.rows(shot.solve().report, setup, shot._request)


def still_hip():
    """Only its turning takes the tail through the floor."""
    host = animal()
    node(host, "hip").translation = (0.0, 0.0, 0.0)
    return host


def test_a_row_has_all_the_runs_of_a_cause_and_goes_to_its_deepest_frame():
    host, chain = still_hip(), {"blend": 0.001, "tip": 0}
    (row,) = rows_of(host, chain)
    bake(host, {"chains": [{"root": "tail0", **chain}], "colliders": [FLOOR]})
    heights = {frame: point[2] for frame, point in path(host).items()}
    assert row.conflict.worst_frame == min(heights, key=heights.get)
    assert list(row.conflict.frames) == [f for f, z in heights.items() if z < -0.201]
    assert row.title().startswith("tail3 / floor  3–") and row.title().count("–") == 3
    assert _conflicts.go_to(host, row, 9) == {} and host.selected == [host.handle("tail3")]
    node(host, "tail3").name = "other"
    with pytest.raises(HostError, match='"tail3"'):
        _conflicts.go_to(host, row, 9)


def test_rows_come_worst_first():
    rows = rows_of(still_hip(), {"blend": 0.001}, (WALL, FLOOR, BALL))
    severities = [row.conflict.severity for row in rows]
    assert len(rows) >= 3 and severities == sorted(severities, reverse=True)


@pytest.mark.parametrize(
    ("chain", "colliders", "top", "start", "mend"),
    [
        ({"blend": 0.3}, [FLOOR], {}, "Raise Blend to 1", {"blend": 1}),
        ({"limit": 1}, [FLOOR], {}, "Raise Limit", {"limit": 180}),
        ({"hinge": [0, 0, 1]}, [FLOOR], {}, "Widen Hinge range", {"hinge_play": 90}),
        ({}, [BALL], {}, "Shrink or move", {"colliders": []}),
        ({}, [FLOOR], {"range": ["9f", "30f"]}, "The bake eases", {"fade": 0}),
    ],
)
def test_following_the_first_advice_ends_the_conflict(chain, colliders, top, start, mend):
    host = still_hip()
    row = rows_of(host, chain, colliders, **top)[0]
    assert row.advice("en", {}).startswith(start)
    chain, top = (chain, {**top, **mend}) if top else ({**chain, **mend}, top)
    assert row.cause not in [each.cause for each in rows_of(host, chain, colliders, **top)]


def walls(gap):
    """A floor and a ceiling, with the tail's root between them."""
    return [
        {"shape": "plane", "name": f"wall{side}", "normal": [0, 0, side], "offset": -gap}
        for side in (1, -1)
    ]


def with_post(distance):
    host = still_hip()
    host.add("post", translation=(distance, 0.0, 0.0))
    return host


def at_rest():
    host = still_hip()
    node(host, "hip").rotation = (0.0, 0.0, 0.0)
    return host


def tail(colliders=(), **chain):
    return {"chains": [{"root": "tail0", **chain}], "colliders": list(colliders), "preroll": 1}


def skirt(colliders=skirt_rig.THIN["colliders"], **chain):
    return {"chains": [{**skirt_rig.THIN["chains"][0], **chain}], "colliders": colliders}


def snapping(frames):
    """A chain that hangs, blended in over so many frames."""
    blend = {"keys": [["50f", 0], [f"{50 + frames}f", 1]]}
    return tail(solver="physics", stiffness=0, damping=2, drag=5, blend=blend)


def ring_of(strands, radius):
    leg = {"node": "thighL", "to": "kneeL", "radius": radius}
    return skirt([leg], root=skirt_rig.SKIRT[:: 32 // strands], collision="bone")


PINNED = {"solver": "physics", "pin": "post"}
PEBBLE = {"shape": "sphere", "name": "pebble", "offset": [0.7, 0, 0.02], "radius": 0.05}
UNTOUCHED = {"root": "finger", "collision": "skin"}
#: A sentence of `_advice`, a scene and a setup that get it, and the two once it is followed.
FOLLOWED = [
    ("whole_bone", still_hip, tail([FLOOR], collision="none"), still_hip, tail([FLOOR])),
    ("whole_bone", still_hip, tail([PEBBLE], collision="tip"), still_hip, tail([PEBBLE])),
    ("thinner", still_hip, tail(walls(0.15), radius=[0, 0.3]), still_hip, tail(walls(0.15))),
    (
        "room",
        still_hip,
        tail(walls(0.15), radius=[0, 0.3]),
        still_hip,
        tail(walls(0.4), radius=[0, 0.3]),
    ),
    ("pin", lambda: with_post(1.15), tail(**PINNED), lambda: with_post(0.8), tail(**PINNED)),
    (
        "flex",
        lambda: with_post(1.05),
        tail(**PINNED),
        lambda: with_post(1.05),
        tail(**PINNED, flex=1),
    ),
    ("blend.slowly", at_rest, snapping(1), at_rest, snapping(20)),
    ("between", person, ring_of(4, 0.15), person, ring_of(4, 0.05)),
    (
        "skin",
        person,
        {**skirt(), "chains": [*skirt(collision="bone")["chains"], UNTOUCHED]},
        person,
        skirt(),
    ),
    ("cover", person, skirt([]), person, skirt()),
]


@pytest.mark.parametrize(("step", "scene", "setup", "new_scene", "new_setup"), FOLLOWED)
def test_following_a_sentence_ends_its_conflict(step, scene, setup, new_scene, new_setup):
    def found(host, setup):
        shot = prepare(host, setup)
        return _conflicts.rows(shot.solve().report, setup, shot._request)

    def says(row):
        return _advice._say(step, row.conflict, "en") in row.advice("en", {})

    advised = {row.cause for row in found(scene(), setup) if says(row)}
    assert advised and not advised & {row.cause for row in found(new_scene(), new_setup)}


@pytest.mark.parametrize("is_own", [True, False])
def test_a_blend_that_the_scene_keys_is_found_out(is_own):
    host = still_hip()
    node(host, "tail0").attributes["blend" if is_own else setting("blend").curve] = lambda frame: (
        0.3
    )
    row = rows_of(host)[0]
    assert row.advice("en", _conflicts.go_to(host, row, 9)).startswith("Raise Blend")


@pytest.mark.parametrize("language", labels.LANGUAGES)
def test_every_kind_has_advice_and_every_sentence_is_used(language, monkeypatch):
    kinds = {key.split(".")[1] for key in labels.WORDS if key.startswith("conflict.")}
    odd = {"collision": "tip", "snap": True, "radius": 0.1, "blend": {"keys": [[0, 0], [1, 1]]}}
    used, say = set(), _advice._say
    monkeypatch.setattr(_advice, "_say", lambda step, *rest: used.add(step) or say(step, *rest))
    for kind, own, flag in itertools.product(kinds, ({}, odd, {"hinge": [0, 0, 1]}), (False, True)):
        chain = Setup({"chains": [{"root": "a", **own}]}).resolved().to_dict()["chains"][0]
        is_fixed = kind == "root_inside" or (kind == "skin" and flag)
        conflict = Conflict(kind, "a", "b", (1,), 0.1, fixed=is_fixed)
        words = _advice.for_conflict(conflict, chain, language, is_eased=flag, is_collider=flag)
        assert words and words.isascii() == (language == "en")
    assert used == set(_advice._WORDS)
