"""The character that the preview draws, against what a bake leaves in the scene."""

import dataclasses
import math

import pytest
import skirt_rig
from memory_person import Counting, person
from memory_rig import TAIL, animal, node, strand

from springchain import Scene, Skin
from springchain.channels import IDENTITY
from springchain.host import bake, prepare
from springchain.host._figure import Figures, Poses, _probes
from springchain.host._hierarchy import Hierarchy
from springchain.host.memory import MemoryHost


def previewed(host, setup):
    shot = prepare(host, setup)
    figure = Figures().of(shot)
    shot.solve()
    return Poses(figure, shot)


def played(host, poses, index):
    take, hierarchy = poses.figure.take, Hierarchy(host.nodes())
    nodes = [hierarchy.node(handle) for handle in take.handles]
    return list(host.sample(nodes, [take.frames[index]], lambda done: None))


@pytest.mark.parametrize("chain", [{}, {"end": "tail2"}, {"exclude": "tail4", "flex": 0}])
def test_every_joint_is_where_the_bake_puts_it_also_over_an_earlier_bake(chain):
    host, setup = animal(), {"chains": [{"root": "tail0", "spring": 0.4, **chain}]}
    bake(host, {"chains": [{"root": "tail0", "spring": 0.9, **chain}]})
    poses = previewed(host, setup)
    bake(host, setup)
    assert len(poses.figure.take.handles) == len(host.objects) == len(poses.figure.bones) + 1
    for index in (0, 17, 79):
        assert list(poses.at(index)) == pytest.approx(played(host, poses, index), abs=1e-6)


def test_joints_that_controls_drive_follow_those():
    class Rigged(MemoryHost):
        def drivers(self, node):
            return [self.handle(node.name.replace("bone", "tail"))] * ("bone" in node.name)

    host = animal(Rigged)
    for index in range(5):
        node(host, f"tail{index}").is_joint = False
    hip = node(host, "hip")
    top = host.add("pelvis", translation=hip.translation, rotation=hip.rotation)
    strand(host, "bone", top, (0.2, 0.0, 0.0), 5)
    poses = previewed(host, {"chains": [{"joints": [f"tail{index}" for index in range(5)]}]})
    pose, handles = poses.at(30), poses.figure.take.handles
    bone, control = (16 * handles.index(host.handle(name)) for name in ("bone4", "tail4"))
    assert pose[bone : bone + 16] == pytest.approx(pose[control : control + 16])
    assert list(pose[bone : bone + 16]) != pytest.approx(played(host, poses, 30)[bone : bone + 16])


def test_the_scene_is_read_again_only_where_it_has_changed():
    host, figures = person(), Figures()
    take = figures.of(prepare(host, skirt_rig.SETUP)).take
    assert figures.of(prepare(host, {**skirt_rig.SETUP, "colliders": []})).take is take

    figures.forget_motion()
    again = figures.of(prepare(host, skirt_rig.SETUP)).take
    assert again is not take and sorted(host.read) == ["Body", "Skirt"]

    node(host, "hips").translation = (0.0, 0.5, 1.0)  # With no word from the host.
    assert figures.of(prepare(host, skirt_rig.SETUP)).take is not again
    node(host, "Body").hidden = True
    figures.forget_motion()
    figures.of(prepare(host, skirt_rig.SETUP))
    assert host.read[2:] == ["Skirt"]


def test_a_bake_reads_no_mesh_for_it():
    host = person()
    bake(host, skirt_rig.SETUP)
    assert host.read == []


@pytest.mark.parametrize("fault", [{"triangles": [(0, 1, 9999)]}, {"joints": [1, "gone"]}])
def test_a_broken_mesh_leaves_the_skeleton(fault):
    host, figures = person(), Figures()
    node(host, "Body").skin = dataclasses.replace(node(host, "Body").skin, **fault)
    figure = figures.of(prepare(host, skirt_rig.SETUP))
    assert figure.body.world is None and '"Body"' in str(figures.fault)
    assert len(figure.bones) == len(list(skirt_rig.joints())) - 1


def test_a_joint_that_is_not_a_number_spoils_no_other():
    host = animal()
    node(host, "ear_L1").translation = (math.nan, 0.0, 0.0)
    poses = previewed(host, TAIL)
    place = 16 * poses.figure.take.handles.index(host.handle("ear_R1"))
    assert all(map(math.isfinite, poses.at(5)))
    assert list(poses.at(5)[place : place + 16]) == played(host, poses, 5)[place : place + 16]


def sheet(host, joint, left, right, depth, side=1):
    """A square grid in X and Y, with `side` cells each way."""
    steps, row = [left + (right - left) * i / side for i in range(side + 1)], side + 1
    points = [(x, y, depth) for y in steps for x in steps]
    cells = [y * row + x for y in range(side) for x in range(side)]
    triangles = [t for c in cells for t in ((c, c + 1, c + row), (c + 1, c + row + 1, c + row))]
    weights = [1.0] * len(points), [0] * len(points)
    skin = Skin("sheet", points, triangles, [joint], [IDENTITY], *weights)
    host.add(f"sheet {joint}", is_joint=False, skin=skin)


@pytest.mark.parametrize(("depth", "cells"), [(-5, 1), (5, 1), (-5, 170)])
def test_the_nearer_surface_hides_the_other_however_dense_it_is(depth, cells):
    host = Counting(Scene(30.0, 0, 1))
    top = host.add("top")
    strand(host, "tail", top, (0.0, 0.0, 0.0), 1)
    strand(host, "end", host.handle("tail0"), (1.0, 0.0, 0.0), 1)
    sheet(host, top, 4, 36, 0)
    sheet(host, host.handle("tail0"), 14, 26, depth, cells)
    world = Figures().of(prepare(host, TAIL)).body.world
    pixels = memoryview(world.draw_skins(IDENTITY * 3, [0xFF0000, 0x00FF00, 0], 40, 50)).cast("I")
    green = [pixel for pixel in pixels if pixel & 0xFF00]
    assert sum(pixel >> 24 for pixel in pixels) == 255 * 32 * 32
    assert len(green) == (12 * 12 if depth < 0 else 0)
    assert bool(pixels[20 * 40 + 20] & 0xFF0000) == (depth > 0)


@pytest.mark.parametrize("whole", [1, 255])
def test_a_faint_weight_tells_nothing_of_the_meshes_size_at_any_scale_of_weights(whole):
    corners, weights = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [0.98 * whole, 0.02 * whole] * 3
    skin = Skin("Sole", corners, [(0, 1, 2)], [0, 1], [IDENTITY] * 2, weights, [0, 1] * 3)
    assert {joint for joint, _ in _probes([skin._flat()])} == {0}
