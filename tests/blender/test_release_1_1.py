"""A file that release 1.1 saved, with its bakes in the clip's own action, and its public names."""

from types import SimpleNamespace

import bpy
import person  # It puts tests/python on the path.
import pytest
import rigs
from mathutils import Vector

from springchain import blender

# isort: split
import frozen_scene as frozen
import public_names


def build():
    """The scene before springchain touched it."""
    rig = person.build()
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for name, parent, step in frozen.STRANDS:
        bone = bones.new(name)
        bone.parent, bone.head = bones[parent], bones[parent].head + Vector(step)
        bone.tail = bone.head + Vector((0, 0, -0.1))
    bpy.ops.object.mode_set(mode="OBJECT")
    # A bone that points down has its Z along the world's Y.
    rigs.key(rig.pose.bones["hips"], "location", {f: (0, 0, y) for f, y in frozen.SWAY.items()})
    for name in ("tail1", "fin1"):
        rigs.turn(rig.pose.bones[name], {f: (angle, 0, 0) for f, angle in frozen.CURL.items()})
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, frozen.LAST


def points(names, frames):
    return rigs.matrices(bpy.data.objects["Rig"], names, frames)[..., :3, 3].reshape(-1, 3).tolist()


def keys():
    """The file's actions, but for the curves of our attributes."""
    found = {action.name: rigs.keys(action) for action in bpy.data.actions}
    return {name: [c for c in own if "springchain" not in c[0][0]] for name, own in found.items()}


@pytest.fixture
def opened():
    build()
    source, source_points = keys(), frozen.remember(points)
    bpy.ops.wm.open_mainfile(filepath=str(frozen.FOLDER / "blender.blend"))
    assert keys().keys() == source.keys()
    return SimpleNamespace(
        host=blender.BlenderHost(),
        metre=1,
        points=points,
        keys=keys,
        source=source,
        source_points=source_points,
    )


class TestScene(frozen.Checks):
    pass


def test_no_public_name_is_gone_or_changed():
    public_names.assert_kept("springchain.blender")


@pytest.mark.usefixtures("sidebar")
def test_the_operators_that_scripts_and_shortcuts_call_keep_their_properties():
    baking, unbaking = {"replace_edits", "keep_edits"}, {"replace_edits"}
    released = {"fit": set(), "bake": baking, "bake_actions": baking}
    for name, own in {**released, "unbake": unbaking, "unbake_actions": unbaking}.items():
        assert own <= {*getattr(bpy.ops.springchain, name).get_rna_type().properties.keys()}
