"""What the scene that release 1.1 saved in each host must still mean. Never edit their files.

Each is the person of `skirt_rig`, with the `STRANDS` and these setups:

Skirt   Fit's, with its capsules and floor, a box, and a mirrored capsule's twin. It is not baked.
Cloth   The skirt preset, which set up a link and a radius. The radius was then typed over.
Tail    Baked to splines, with a pasted pose. Attributes override `TAIL_CURVES`.
(none)  The fin was baked, edited on `EDITED`, and baked as `FIN_SETUP` with the edit kept.

The wrist has every attribute, at the values of `curves.json`.
"""

import itertools
import json
import math
from pathlib import Path

import pytest
from skirt_rig import LEG

import springchain
from springchain import host as shared
from springchain.host._document import Document

FOLDER = Path(__file__).parents[1] / "frozen" / "1.1"
LAST, POSED, EDITED = 12, 9, 6
FRAMES = range(LAST + 1)
TAIL, FIN = [f"tail{n}" for n in range(4)], [f"fin{n}" for n in range(3)]
#: Each joint's name, parent and translation, in metres.
STRANDS = [
    *zip(TAIL, ["hips", *TAIL], [(-0.3, 0, 0), *[(-0.1, 0, -0.3)] * 3]),
    *zip(FIN, ["hips", *FIN], [(0, 0, 0.3), *[(-0.1, 0, 0.2)] * 2]),
]
#: By frame, the hips' Y, and the turn of each strand's second joint about X.
SWAY, CURL = {0: 0, 4: 0.2, 10: 0}, {-3: 0.5, 5.5: -0.2, 15: 0.1}
FIN_SETUP = {"chains": [{"root": "fin0", "spring": 0.4}]}
#: A node, its attribute, the entry and key that this overrides, and its values on frames 3 and 4.
TAIL_CURVES = [
    ("tail0", "chain_radius", "chains", "radius", (0.2, 0.25)),
    ("tail0", "chain_blend", "chains", "blend", (0.75, 1.0)),
    ("tail2", "tie_strength", "links", "strength", (0.25, 0.5)),
]


def curves():
    return json.loads((FOLDER / "curves.json").read_text(encoding="ascii"))


def apart(a, b):
    return math.sqrt(sum((p - q) ** 2 for p, q in zip(a, b)))


def gap(a, b):
    assert len(a) == len(b) > 0
    return max(map(apart, a, b))


def remember(points):
    """A function like `points` that goes on giving the strands' present motion."""
    names = TAIL + FIN
    known = dict(zip(itertools.product(FRAMES, names), points(names, FRAMES)))
    return lambda names, frames: [known[each] for each in itertools.product(frames, names)]


def colliders(host, setup):
    shot = shared.prepare(host, {**setup, "range": ["0f", "0f"], "loop": False})
    shot.solve()
    parts = [part for part in shot.outline(0) if part.collider is not None]
    return {setup["colliders"][part.collider]["node"]: part for part in parts}


class Checks:
    """A host's tests subclass this, and have the fixture `opened` give an object with:

    `host`; `metre`, in the scene's unit; `points(names, frames)`, in metres; `keys()`, which is
    all of the joints' animation; and from before any bake, `source` keys and `source_points`.
    """

    def test_it_unbakes_to_its_source_and_asks_only_about_the_edit(self, opened):
        assert opened.keys() != opened.source
        assert shared.unbake(opened.host, shared.load_setup(opened.host, "Tail")) == TAIL[:3]
        with pytest.raises(springchain.EditedKeysError) as refusal:
            shared.unbake(opened.host)
        assert list(refusal.value.nodes) == ["fin1"]
        shared.unbake(opened.host, replace_edits=True)
        assert opened.keys() == opened.source

    def test_its_edit_is_carried_onto_another_bake(self, opened):
        edited = opened.points(FIN, FRAMES)
        shared.bake(opened.host, {"chains": [{"root": "fin0", "blend": 0}]}, keep_edits=True)
        tips = zip(opened.points(FIN[2:], FRAMES), opened.source_points(FIN[2:], FRAMES))
        assert [frame for frame, pair in enumerate(tips) if apart(*pair) > 1e-4] == [EDITED]
        shared.bake(opened.host, FIN_SETUP, keep_edits=True)
        assert gap(opened.points(FIN, FRAMES), edited) < 1e-3

    def test_its_splines_bake_again_alike_from_the_pose_and_the_attributes(self, opened):
        host, played = opened.host, opened.points(TAIL, FRAMES)
        setup = shared.load_setup(host, "Tail")
        (chain,) = shared.bake(host, setup).chains
        again = opened.points(TAIL, FRAMES)
        assert chain.interpolation == "spline" and chain.keys < len(FRAMES)
        assert gap(again, played) < 0.03 < gap(again, opened.source_points(TAIL, FRAMES))

        # The pose is that of the source on frame 0.
        now, then = opened.points(TAIL, [POSED]), opened.source_points(TAIL, [0])
        moved = [[p - q for p, q in zip(*pair)] for pair in zip(now, then)]
        assert gap(moved, moved[:1] * len(TAIL)) < 1e-3

        nodes = {node.name: node for node in host.nodes()}
        for name, curve, entries, key, values in TAIL_CURVES:
            with host.transaction("Stop keying"):
                host.remove_keyable(nodes[name], curve)
            values = [value * (opened.metre if key == "radius" else 1) for value in values]
            setup[entries][0][key] = {"keys": list(zip(("3f", "4f"), values))}
        shared.bake(host, setup)
        assert gap(opened.points(TAIL, FRAMES), again) < 1e-4

    def test_every_attribute_is_read(self, opened):
        (wrist,) = [node for node in opened.host.nodes() if node.name == "wrist"]
        found = {name: value for name, (value,) in opened.host.keyed_values(wrist, [0]).items()}
        assert found == pytest.approx({name: own["value"] for name, own in curves().items()})

    def test_its_objects_collide_where_they_were_put(self, opened):
        setup = shared.load_setup(opened.host, "Skirt")
        parts = colliders(opened.host, setup)

        def metres(*values):
            return pytest.approx([value * opened.metre for value in values], abs=opened.metre / 50)

        thigh, floor, box = parts["thighR_fit"], parts["floor_fit"], parts["hips_box"]
        assert [thigh.radius, thigh.end_radius] == metres(LEG, LEG)
        assert [*thigh.start[:2], *thigh.end[:2]] == metres(0, -0.07, 0, -0.07)
        # The thigh's mesh is from 0.95 down to 0.51, and a cap's centre may be a radius inside.
        heights = [point[2] / opened.metre for point in (thigh.start, thigh.end)]
        assert heights == pytest.approx([0.95, 0.51], abs=1.2 * LEG)
        assert [floor.start[2]] == metres(0) and floor.end == pytest.approx((0, 0, 1), abs=1e-6)
        assert [*box.start, *(apart(axis, (0, 0, 0)) for axis in box.half_axes)] == metres(
            0, 0, 1, 0.05, 0.1, 0.15
        )
        left, right = parts["kneeL_capsule"], parts["kneeR_capsule"]
        assert [right.radius, right.end_radius] == [pytest.approx(own) for own in left[5:7]]
        assert [right.radius, right.end_radius] == metres(0.09, 0.03)
        for own, twin in ((left.start, right.start), (left.end, right.end)):
            assert twin == pytest.approx((own[0], -own[1], own[2]), abs=opened.metre / 1e4)
            assert [own[1]] == metres(0.07)

    def test_fit_and_mirror_know_their_own_objects(self, opened):
        document = Document(opened.host, "{}")
        document.open("Skirt")
        entries = [entry["node"] for entry in document.setup["colliders"]]
        document.mirror(entries.index("kneeL_capsule"), "en")
        assert document.count("collider") == len(entries)
        shared.fit(opened.host, {"chains": document.setup["chains"]}, name="Skirt")
        renewed = [node.name for node in opened.host.nodes() if node.name.startswith("thighR_fit")]
        assert renewed == ["thighR_fit"]

    def test_another_preset_takes_back_what_was_offered_and_leaves_what_was_typed(self, opened):
        document = Document(opened.host, "{}")
        document.open("Cloth")
        assert document.values("chain", 0)["link"] == "ring"
        document.set("chain", 0, "preset", "hair")
        values = document.values("chain", 0)
        assert (values["link"], values["radius"]) == ("none", 0.03 * opened.metre)
