"""The list of conflicts. Advice is tested by following it."""

import itertools

import pytest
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
    kinds = {key.split(".")[1] for key in labels._WORDS if key.startswith("conflict.")}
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
