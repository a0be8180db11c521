"""Public names, and a scene that 1.1 saved, with the fin on a layer and the tail on its curves."""

import json
import math
from types import SimpleNamespace

import frozen_scene as frozen
import maya_rigs as rigs
import public_names
import pytest
from fake_maya import graph
from maya_person import dress, person

from springchain.maya import MayaHost


def build(scene):
    """The scene before springchain touched it."""
    paths = person(scene)
    dress()
    for name, parent, step in frozen.STRANDS:
        paths[name] = rigs.node(
            "joint", name, paths[parent], translate=tuple(100 * v for v in step)
        )
    rigs.key("hips.translateY", {frame: 100 * y for frame, y in frozen.SWAY.items()})
    for name in ("tail1", "fin1"):
        rigs.key(f"{name}.rotateX", {frame: math.degrees(a) for frame, a in frozen.CURL.items()})
    scene.range = 0, frozen.LAST


def load(scene):
    """The file has the nodes that were added, and what changed in each node and connection."""
    saved = json.loads((frozen.FOLDER / "maya.json").read_text(encoding="ascii"))
    nodes = {node.path: node for node in scene.nodes}
    nodes.update({path: scene.create(kind, path) for path, kind in saved["added"].items()})

    def value(data):
        if isinstance(data, dict):
            ((kind, own),) = data.items()
            make = {"node": nodes.get, "key": lambda parts: graph.Key(*parts), "dict": dict}[kind]
            return make(value(own))
        return tuple(map(value, data)) if isinstance(data, list) else data

    for path, units in saved["attributes"].items():
        nodes[path].attributes.update({name: graph.Attribute(unit) for name, unit in units.items()})
    for path, state in saved["states"].items():
        nodes[path].state.update(value(state))
    for target, source in value(saved["connections"]):
        scene.put(scene.sources, target, source)


def points(names, frames):
    return [[v / 100 for v in rigs.world(name, frame)[12:15]] for frame in frames for name in names]


@pytest.fixture
def opened(scene):
    def keys():
        nodes = [scene.find(name) for name, _, _ in frozen.STRANDS]
        plugs = [(node, f"rotate{axis}") for node in nodes for axis in "XYZ"]
        fed = {
            plug: scene.sources[plug][0].state["_keys"] for plug in plugs if plug in scene.sources
        }
        return (
            fed,
            [node.state[name] for node, name in plugs if (node, name) not in fed],
            rigs.layers(),
        )

    build(scene)
    source, source_points = keys(), frozen.remember(points)
    load(scene)
    assert len(rigs.layers()) == 1
    return SimpleNamespace(
        host=MayaHost(layer=False),
        metre=100,
        points=points,
        keys=keys,
        source=source,
        source_points=source_points,
    )


class TestScene(frozen.Checks):
    pass


@pytest.mark.parametrize("module", ["springchain.maya", "springchain.maya.selftest"])
def test_no_public_name_is_gone_or_changed(module):
    public_names.assert_kept(module)
