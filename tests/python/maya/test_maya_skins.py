"""Skin clusters as the library gets them."""

import maya_rigs as rigs
import pytest
import skirt_rig
from fake_maya.skins import MFn
from maya import cmds
from maya_person import dress, person, skin

from springchain import HostError
from springchain.host import prepare
from springchain.host._figure import Figures
from springchain.maya import MayaHost, _skins, bake

INPUT = "input[0].inputGeometry"


def meshes(*names):
    host = MayaHost()
    return host.meshes([node for node in host.nodes() if node.name in names])


def change(scene, cluster, **fields):
    scene.put(cluster.state, INPUT, cluster.state[INPUT]._replace(**fields))


@pytest.mark.parametrize(("unit", "scale"), [("cm", 100), ("m", 1)])
def test_a_mesh_that_is_read_in_any_pose_follows_its_joints(scene, unit, scale, monkeypatch):
    monkeypatch.setattr(_skins, "_WEIGHTS_AT_ONCE", 1000)
    scene.linear = unit
    paths, clusters = person(scene), dress()
    rigs.key("thighL.rotateY", {0: 40})
    rigs.key("skirt2_1.rotateX", {0: -25})

    def world(name, factor):
        matrix = rigs.world(name, 1)
        return [*matrix[:12], *(value * factor / 100 for value in matrix[12:15]), 1]

    for name, mesh in skirt_rig.meshes().items():
        read = MayaHost().skin(clusters[name].path)
        wanted = skirt_rig.skinned(mesh, {joint: world(joint, 1) for joint in paths})
        found = skirt_rig.played(read, [world(joint, scale) for joint in read.joints])
        assert found == rigs.near([scale * value for value in wanted])
        assert list(read.vertices) == rigs.near([scale * v for point in mesh[0] for v in point])
        assert (read.name, list(read.triangles)) == (name, [c for t in mesh[1] for c in t])
    assert scene.calls["getWeights"] == 2 + 3  # Of 240 × 5 weights, and of 112 × 24.


def test_a_mesh_is_found_from_a_joint_or_from_itself_without_reading_it(scene):
    person(scene)
    body, skirt = (cluster.path for cluster in dress().values())
    cmds.setAttr("Skirt.visibility", False)
    assert meshes("kneeL") == meshes("Body") == {body: True}
    assert meshes("skirt0_0", "hips") == {body: True, skirt: False}
    assert meshes("finger") == {} and not scene.calls["getPoints"]


def test_only_the_fullest_cluster_of_a_polygon_mesh_counts(scene):
    person(scene)
    body, skirt = dress().values()
    change(scene, skirt, kind=MFn.kNurbsSurface)
    scene.put(scene.find(skin(["hips"])).state, INPUT, body.state[INPUT])
    skin(["hips"])  # It deforms nothing.
    assert list(meshes("hips", "skirt0_0")) == [body.path]


def test_a_mesh_that_loses_vertices_after_skinning_is_named(scene):
    person(scene)
    body = dress()["Body"]
    change(scene, body, weights=body.state[INPUT].weights[:-1])
    with pytest.raises(HostError, match='"\\|Body" loses vertices'):
        MayaHost().skin(body.path)


def test_a_plain_bake_reads_no_mesh(scene):
    scene.linear = "m"
    person(scene)
    dress()
    bake(skirt_rig.SETUP)
    assert not scene.calls["getPoints"] and not scene.calls["getWeights"]


def test_the_preview_gets_the_whole_character(scene):
    paths, figures = person(scene), Figures()
    dress()
    figure = figures.of(prepare(MayaHost(), {"chains": [{"root": "skirt0_0"}]}))
    assert figure.body.world and figures.fault is None
    assert sorted(figure.body.handles) == sorted(paths.values())
