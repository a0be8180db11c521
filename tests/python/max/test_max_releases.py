"""Each release's MAXScript, and a scene that 1.1 saved, which also has a baked Biped tail."""

import json
import re
from types import SimpleNamespace

import frozen_scene as frozen
import max_rigs as rigs
import public_names
import pytest
from fake_max import values as v
from fake_max.nodes import BaseObject, Node
from max_person import dress, person
from test_max_frozen import tracks

from springchain.max import MaxHost
from springchain.max._attributes import definition


@pytest.mark.filterwarnings("ignore::springchain.FitWarning")
@pytest.mark.parametrize("release", public_names.RELEASES, ids=lambda path: path.name)
def test_a_releases_script_still_runs(scene, player, tmp_path, release):
    def check(truth):
        assert truth is True

    root = rigs.tail(scene)[0]
    scene.select([root])
    (tmp_path / "tail.json").write_text(json.dumps(rigs.TAIL))
    scene.rt._declare(tailroot=root, setupfile=str(tmp_path / "tail.json"), **{"assert": check})
    player.globals["interval"] = scene.rt.interval
    player.file_in(release / "program.ms")
    assert not scene.dialogs
    assert {f"Springchain{name}" for name in ("Show", "Panel", "Bake", "Unbake", "Uninstall")} <= {
        *player.macros
    }


@pytest.mark.parametrize(
    "button", ["link_chains", "mirror", "highlighted", "straighten", "bind_pose"]
)
def test_the_released_buttons_that_no_script_presses_are_known(scene, player, button):
    scene.rt.springchain.press(button)
    assert not any("not one of the buttons" in text for text in scene.dialogs)
    scene.rt.springchain.press(button + "s")
    assert "not one of the buttons" in scene.dialogs[-1]


def test_no_public_name_of_the_selftest_is_gone_or_changed(scene):
    public_names.assert_kept("springchain.max.selftest")


def test_scenes_know_each_attribute_by_the_same_id_and_type():
    for name, own in frozen.curves().items():
        found = re.search(r"attribID:#\((.*?)\).*? type:#(\w+)", definition(name), re.DOTALL)
        assert list(found.groups()) == own["max"], name


def build(scene):
    """The scene before springchain touched it."""
    nodes = person(scene)
    dress(scene, nodes)
    for name, parent, step in frozen.STRANDS:
        nodes[name] = rigs.add(scene, name, nodes[parent], step)
    for frame, y in frozen.SWAY.items():
        rigs.key(scene, nodes["hips"].controller._children[0], frame, (0, y, 1))
    for name in ("tail1", "fin1"):
        for frame, angle in frozen.CURL.items():
            rigs.key(scene, rigs.rotation_of(nodes[name]), frame, v.turn("x", angle))
    rigs.biped_limb(scene)
    scene.range = 0, frozen.LAST


def fill(track, saved):
    """A key is its ticks, its numbers, and what it has of another shape than a new key's."""
    track._rest, track._keys = tuple(saved["rest"]), {}
    for ticks, numbers, shape in saved["keys"]:
        shape = {name: v.Name(x) if isinstance(x, str) else x for name, x in shape.items()}
        track._keys[ticks] = tuple(numbers), {**track._shape, **shape}


def load(scene):
    """The file has the nodes that were added, and what changed in each node."""
    nodes = {node.name: node for node in scene.nodes}
    for saved in json.loads((frozen.FOLDER / "max.json").read_text(encoding="ascii")):
        name = saved["name"]
        if name not in nodes:
            shape = BaseObject(scene, saved["class"], **saved["parameters"])
            nodes[name] = Node(scene, name, shape, parent=nodes.get(saved["parent"]))
            nodes[name].inode._declare(handle=saved["handle"])
        node = nodes[name]
        node._app_data = {int(slot): text for slot, text in saved["app_data"].items()}
        node._user_properties = saved["user_properties"]
        for index, track in saved["tracks"].items():
            fill(tracks(node.controller)[int(index)], track)
        for attribute, track in saved["attributes"].items():
            node.baseobject._add(attribute, 0.0)
            fill(node.baseobject._tracks[attribute], track)
    scene.handles = iter(range(1000, 2000))


@pytest.fixture
def opened(scene):
    def points(names, frames):
        nodes = {node.name: node for node in scene.nodes}
        return [nodes[name]._world(scene.ticks(frame))[3] for frame in frames for name in names]

    def keys():
        return rigs.Keys(SimpleNamespace(tracks=own_tracks, rt=scene.rt))

    build(scene)
    own_tracks = list(scene.tracks)
    source, source_points = keys(), frozen.remember(points)
    load(scene)
    return SimpleNamespace(
        host=MaxHost(),
        metre=1,
        points=points,
        keys=keys,
        source=source,
        source_points=source_points,
    )


class TestScene(frozen.Checks):
    pass
