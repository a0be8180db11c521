"""Rigify's own animals, as it generates them. Their deforming bones follow a parented chain."""

import addon_utils
import bpy
import numpy as np
import pytest
import rigs
from mathutils import Matrix, Vector

from springchain import UnkeyableError, blender
from springchain.host._document import Document

TAILS = {
    "cat": [f"tail.00{number}" for number in range(1, 5)],
    "wolf": ["spine.003", "spine.002", "spine.001", "spine"],
    "horse": [f"tail.00{number}" for number in range(1, 6)],
}
EARS = {"cat": ["ear.{}"], "wolf": ["ear.{}"], "horse": ["ear.{}", "ear.{}.001"]}
#: Of a chain's length.
PROMISED = 0.003


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Generates each animal once."""
    folder = tmp_path_factory.mktemp("rigify")

    def generated(animal):
        path = folder / f"{animal}.blend"
        if not path.exists():
            addon_utils.enable("rigify", default_set=True)
            getattr(bpy.ops.object, f"armature_{animal}_metarig_add")()
            bpy.ops.pose.rigify_generate()
            bpy.ops.wm.save_as_mainfile(filepath=str(path))
            addon_utils.disable("rigify", default_set=True)
        return str(path)

    return generated


def open_animal(files, animal):
    bpy.ops.wm.open_mainfile(filepath=files(animal))
    bpy.context.scene.frame_end = 20
    rig = bpy.context.view_layer.objects.active = bpy.data.objects["rig"]
    torso, master = rig.pose.bones["torso"], next(b for b in rig.pose.bones if is_master(b, animal))
    rigs.turn(torso, {1: (0, 0, 0), 7: (0.2, 0.2, 0.6), 14: (-0.2, 0, -0.5), 20: (0, 0, 0)})
    rigs.key(torso, "location", {1: (0, 0, 0), 10: (0.1, 0, 0.05), 20: (0, 0, 0)})
    rigs.turn(master, {1: (0, 0, 0), 10: (0.15, 0.1, -0.1), 20: (0, 0, 0)})
    return rig


def is_master(bone, animal):
    return bone.name == TAILS[animal][0].replace(".", "_master.")


def parented_twin(rig, controls):
    """Plain bones that are keyed to move as the controls and their parent do."""
    names = [rig.pose.bones[controls[0]].parent.name, *controls]
    poses = rigs.matrices(rig, names)
    twin = rigs.link(bpy.data.objects.new("Twin", bpy.data.armatures.new("Twin")))
    rig.select_set(False)
    bpy.context.view_layer.objects.active = twin
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for name in names:
        bone, like = twin.data.edit_bones.new(name), rig.data.bones[name]
        bone.tail = (0, like.length, 0)
        bone.matrix, bone.parent, parent = like.matrix_local, parent, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame, pose in zip(rigs.frames(), poses):
        above = rest_above = Matrix()
        for name, world in zip(names, map(Matrix, pose)):
            bone, rest = twin.pose.bones[name], twin.data.bones[name].matrix_local
            bone.matrix_basis = (above @ rest_above.inverted() @ rest).inverted() @ world
            for channel in ("location", "rotation_quaternion", "scale"):
                bone.keyframe_insert(channel, frame=frame)
            above, rest_above = world, rest
    bpy.context.view_layer.objects.active = rig
    return twin


def gap(rig, twin, controls):
    """How far the ends of the deforming bones are from where the twin would carry them."""
    deforming = [f"DEF-{name}" for name in controls]
    played, wanted = rigs.matrices(rig, deforming), rigs.matrices(twin, controls)
    gaps = []
    for index, (name, control) in enumerate(zip(deforming, controls)):
        bone, rest = rig.data.bones[name], np.array(rig.data.bones[control].matrix_local)
        ends = np.array([[0, 0, 0, 1], [0, bone.length, 0, 1]]).T
        carried = wanted[:, index] @ np.linalg.inv(rest) @ np.array(bone.matrix_local) @ ends
        gaps.append(np.linalg.norm(played[:, index] @ ends - carried, axis=1).max())
    return max(gaps) / sum(rig.data.bones[name].length for name in controls)


def chains_of(rig, *selected):
    bpy.ops.object.mode_set(mode="POSE")
    rigs.select(rig, selected)
    chains = blender.chains_from_selection()
    bpy.ops.object.mode_set(mode="OBJECT")
    return chains


@pytest.mark.parametrize("animal", TAILS)
def test_the_tail_and_both_ears_bake_from_their_first_controls(files, animal):
    rig = open_animal(files, animal)
    strands = [TAILS[animal], *([name.format(side) for name in EARS[animal]] for side in "LR")]
    chains = chains_of(rig, *(strand[0] for strand in strands))
    assert sorted(chain["joints"] for chain in chains) == sorted(strands)
    twins = [parented_twin(rig, strand) for strand in strands]
    for twin, strand in zip(twins, strands):
        blender.bake({"chains": [{"root": strand[0], "tip": "own"}]}, armature=twin)
        assert gap(rig, twin, strand) > 10 * PROMISED

    before = rigs.state()
    blender.bake({"chains": chains})
    gaps = [gap(rig, twin, strand) for twin, strand in zip(twins, strands)]
    print(animal, gaps)
    assert max(gaps) < PROMISED
    assert sorted(blender.unbake()) == sorted(name for strand in strands for name in strand)
    assert rigs.state() == before


def wrap(rig):
    """Skins a tube round each deforming bone."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    ring = [(np.cos(angle), np.sin(angle)) for angle in np.arange(6) * np.pi / 3]
    points = [
        bone.matrix_local @ (bone.length * Vector((0.15 * x, along, 0.15 * z)))
        for bone in bones
        for along in (0.05, 0.5, 0.95)
        for x, z in ring
    ]
    starts = (18 * bone + 6 * band for bone in range(len(bones)) for band in (0, 1))
    sides = [(at + side, at + (side + 1) % 6) for at in starts for side in range(6)]
    mesh = rigs.link(bpy.data.objects.new("Skin", bpy.data.meshes.new("Skin")))
    mesh.data.from_pydata(points, [], [(a, b, b + 6, a + 6) for a, b in sides])
    for index, bone in enumerate(bones):
        mesh.vertex_groups.new(name=bone.name).add(range(18 * index, 18 * index + 18), 1, "REPLACE")
    mesh.modifiers.new("Skin", "ARMATURE").object = rig


@pytest.mark.filterwarnings("ignore::springchain.FitWarning")
@pytest.mark.parametrize(("animal", "skinned"), [("horse", True), ("horse", False), ("cat", True)])
def test_fit_gives_the_controls_and_they_bake(files, animal, skinned):
    rig = open_animal(files, animal)
    if skinned:
        wrap(rig)
    end = [f"DEF-{TAILS[animal][-1]}"]
    setup, source = blender.fit(), rigs.matrices(rig, end)
    blender.bake(setup)
    assert rigs.distance(rigs.matrices(rig, end), source) > 0.01
    keyed = blender.unbake()
    assert set(keyed) >= {*TAILS[animal], "ear.L", "ear.R"}
    assert not [
        name for name in keyed if name.startswith(("DEF-", "ORG-", "MCH-", "tweak", "tail_m"))
    ]


def test_a_loop_and_then_a_part_of_the_range(files):
    rig, tail = open_animal(files, "horse"), TAILS["horse"]
    twin, before = parented_twin(rig, tail), rigs.matrices(rig, tail)
    for top, spring in (({"loop": True}, 0.7), ({"range": ["6f", "15f"]}, 0.3)):
        for armature in (twin, rig):
            blender.bake({"chains": [{"joints": tail, "spring": spring}], **top}, armature=armature)
        assert gap(rig, twin, tail) < PROMISED
    blender.unbake()
    assert (rigs.matrices(rig, tail) == before).all()


def test_selecting_more_controls_ends_the_chain_and_takes_no_tweak(files):
    rig, tail = open_animal(files, "horse"), TAILS["horse"]
    chains = chains_of(rig, tail[0], tail[2], "tweak_tail.001")
    assert chains == [{"joints": tail[:3], "tip": "own"}]


def test_the_deforming_bones_are_refused_with_the_names_of_their_controls(files):
    open_animal(files, "horse")
    controls = ", ".join(f'"{name}"' for name in TAILS["horse"])
    with pytest.raises(UnkeyableError, match=f"controls that drive them instead: {controls}$"):
        blender.bake({"chains": [{"root": "DEF-tail.001"}]})


def test_a_root_that_takes_in_the_mechanism_is_refused_with_the_controls_to_list(files):
    open_animal(files, "wolf")
    controls = '"spine.003", "spine.002", "spine.001", "spine"'
    with pytest.raises(UnkeyableError, match=f'as "joints": {controls}$'):
        blender.bake({"chains": [{"root": "spine.003"}]})


def test_a_tails_controls_straighten_and_go_back_to_rest(files):
    rig, controls = open_animal(files, "cat"), TAILS["cat"]
    bones = [rig.pose.bones[name] for name in controls]
    for bone in bones:
        bone.matrix_basis = Matrix.Rotation(0.6, 4, Vector((1, 0.3, 1)))
    opened = Document(blender.BlenderHost(), "Setup {}")
    opened.create("Tail", {"chains": [{"joints": controls}]})
    opened.pose("straighten", 0, "en")
    ways = rigs.matrices(rig, controls, [1])[0, :, :3, 1]
    assert np.allclose(ways, ways[0], atol=1e-3)
    opened.pose("bind_pose", 0, "en")
    assert np.allclose([bone.matrix_basis for bone in bones], np.eye(4), atol=1e-3)
