"""The rollout's Mirror, Straighten, Bind pose and range of selected keys, and its cloth presets."""

import max_rigs as rigs
import pytest
from fake_max import values as v
from fake_max.controllers import Controller
from max_person import dress, person
from max_rigs import Keys, key_frames
from skirt_rig import SKIRT

from springchain import host
from springchain.max import MaxHost


def saved():
    (name,) = host.setup_names(MaxHost())
    return host.load_setup(MaxHost(), name)


def bend(scene, nodes):
    ways = [v.unit(node._world(scene.now)[0]) for node in nodes]
    return max(abs(a - b) for way in ways for a, b in zip(way, ways[0]))


@pytest.mark.parametrize("kind", ["xyz", "zxy", "TCB", "List", "biped"])
def test_a_keyed_chain_straightens_only_with_auto_key_and_keeps_its_keys(scene, window, kind):
    nodes = rigs.biped_limb(scene) if kind == "biped" else rigs.tail(scene, kind)
    scene.selection, scene.now = nodes[:1], scene.ticks(6)
    before, on_key = Keys(scene), rigs.motion(scene, nodes[:2], [9, 30])
    window.press("straightenButton")
    assert "Turn Auto Key on" in scene.dialogs.pop() and Keys(scene) == before

    scene.rt.animButtonState = True
    window.press("straightenButton")
    assert bend(scene, nodes) < 2e-4 and len(scene.undo_steps) == 1
    assert rigs.gap(rigs.motion(scene, nodes[:2], [9, 30]), on_key) < 1e-4
    if kind != "biped":
        # As by hand, a first key comes with one that keeps the old pose on frame 0.
        assert key_frames(scene, rigs.rotation_of(nodes[2])) == {0, 6}
        assert not key_frames(scene, nodes[2].controller._children[0])
    scene.undo()
    assert Keys(scene) == before


def test_unkeyed_bones_are_posed_with_no_keys_though_mirrored_or_locked(scene, window):
    nodes = rigs.chain(scene, rigs.body(scene))
    nodes[1].controller._children[2]._rest = (1.0, -1.0, 1.0)
    nodes[2]._locks[3] = True
    twist = rigs.rotation_of(nodes[2])._children[0]._rest
    scene.selection = nodes[:1]
    window.press("straightenButton")
    assert bend(scene, nodes) < 2e-4 and not any(key_frames(scene, n.controller) for n in nodes)
    assert rigs.rotation_of(nodes[2])._children[0]._rest == pytest.approx(twist)
    assert nodes[1].controller._children[2]._rest == (1.0, -1.0, 1.0)
    window.press("bindPoseButton")
    assert "No bind pose" in scene.dialogs.pop()


def test_bind_pose_is_the_skins(scene, window):
    bones = person(scene)
    dress(scene, bones)
    strand = [bones[name] for name in SKIRT[:4]]
    bound = rigs.motion(scene, strand, [0])
    for node in strand[:3]:
        rigs.rotation_of(node)._set(0, v.from_euler("xyz", (0.3, -0.5, 0.2)))
    scene.selection = strand[:1]
    window.press("bindPoseButton")
    assert rigs.gap(rigs.motion(scene, strand, [0]), bound) < 1e-5


def test_the_selected_keys_give_the_range(scene, window):
    nodes = scene.selection = rigs.tail(scene)
    window.press("highlightedButton")
    assert "select keys on the track bar" in scene.dialogs.pop()
    scene.rt.selectKeys(rigs.rotation_of(nodes[1])._children[2], scene.rt.interval(8, 20))
    window.press("highlightedButton")
    assert (window["firstSpinner"].value, window["lastSpinner"].value) == (9, 17)
    window.press("bakeButton")
    assert key_frames(scene, nodes[0].controller) == set(range(9, 18))

    scene.select([nodes[0]._parent])
    scene.rt.selectKeys(
        nodes[0]._parent.controller._children[0]._children[0], scene.rt.interval(3, 13)
    )
    window.press("highlightedButton")
    scene.select(nodes[:1])
    assert (window["firstSpinner"].value, window["lastSpinner"].value) == (4, 12)


@pytest.mark.parametrize("button", ["capsuleButton", "boxButton"])
def test_mirror_makes_one_twin_of_the_selected_collider(scene, window, button):
    bones = person(scene)
    dress(scene, bones)
    scene.selection = [bones["thighL"]]
    window.press(button)
    source = scene.nodes[-1]
    source.controller._set(0, v.compose((0.02, 0.03, -0.1), v.turn("x", 2.5), (1, 1, 1)))
    scene.selection, count, steps = [source], len(scene.nodes), len(scene.undo_steps)
    for _ in range(2):
        window.press("mirrorButton")
    twin = scene.nodes[-1]
    assert (len(scene.nodes), len(scene.undo_steps)) == (count + 1, steps + 2)
    assert twin._parent is bones["thighR"] and len(saved()["colliders"]) == 2

    def points(node):
        """Both objects stand on their origins, and run along Z."""
        top = node.height + (2 * node.radius if button == "capsuleButton" else 0)
        return [v.multiply((*v.IDENTITY[:3], (0, 0, z)), node._world(0))[3] for z in (0, top)]

    for (x, y, z), image in zip(*(sorted(points(n), key=lambda p: p[2]) for n in (source, twin))):
        assert image == pytest.approx((x, -y, z), abs=1e-5)

    for frame in (1, 9):
        scene.rt.addNewKey(twin.controller._children[0]._children[0], frame)
    window.press("mirrorButton")
    assert "cannot be replaced" in scene.dialogs.pop() and twin in scene.nodes
    twin.controller._children[1] = Controller(scene, "Noise_Rotation", v.IDENTITY)
    window.press("mirrorButton")
    assert "cannot be replaced" in scene.dialogs.pop() and twin in scene.nodes


def test_skirt_links_the_selected_strands_and_another_preset_frees_them(scene, window):
    bones = person(scene)
    scene.range, scene.selection = (0, 3), [bones[name] for name in SKIRT[::8] + SKIRT[4::8]]
    window.choose("presetList", "Skirt")
    window.press("bakeButton")
    (chain,) = saved()["chains"]
    assert chain["link"] == "ring" and len(chain["root"]) == 8 and chain["radius"] > 0
    window.choose("presetList", "Tail")
    window.press("bakeButton")
    assert {(chain["link"], chain["radius"]) for chain in saved()["chains"]} == {("none", 0)}
