"""Builds rigs, and reads them back through Blender's own evaluation and none of the adapter."""

import math

import bpy
import numpy as np
from mathutils import Euler, Matrix

import springchain
import springchain.blender

TAIL = ["Tail0", "Tail1", "Tail2", "Tail3"]
SETUP = {"chains": [{"root": "Tail0", "spring": 0.7, "twist": 0.5, "inertia": 0.2}]}
#: Of the tail's length.
TOLERANCE = 1e-4
LENGTH = 1.0


def link(owner):
    bpy.context.scene.collection.objects.link(owner)
    return owner


def empty(name, location=(0, 0, 0), parent=None):
    made = link(bpy.data.objects.new(name, None))
    made.location, made.parent = location, parent
    return made


def armature(name="Rig", tail=TAIL, connected=False, animated=True):
    """Hips that sway and travel, with a curled tail whose bones each have another roll."""
    rig = link(bpy.data.objects.new(name, bpy.data.armatures.new(name)))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = rig.data.edit_bones.new("Hips")
    parent.head, parent.tail = (0, -0.2, 1), (0, 0, 1.1)
    for index, bone_name in enumerate(tail):
        bone = rig.data.edit_bones.new(bone_name)
        bone.head = parent.tail
        bone.tail = np.add(parent.tail, (0.03 * index, 0.24, 0.04 - 0.05 * index))
        bone.parent, bone.use_connect, bone.roll = parent, connected, 0.9 * index
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    if animated:
        sway(rig.pose.bones["Hips"])
    return rig


def key(transform, name, values):
    for frame, value in values.items():
        if name.startswith("["):
            transform[name[2:-2]] = value
        else:
            setattr(transform, name, value)
        transform.keyframe_insert(name, frame=frame)


def turn(transform, angles):
    """Keys XYZ angles by frame, in whatever rotation mode the bone or object has."""
    mode = transform.rotation_mode
    turns = {frame: Euler(each).to_quaternion() for frame, each in angles.items()}
    if mode == "QUATERNION":
        key(transform, "rotation_quaternion", turns)
    elif mode == "AXIS_ANGLE":
        key(transform, "rotation_axis_angle", {f: (q.angle, *q.axis) for f, q in turns.items()})
    else:
        key(transform, "rotation_euler", {f: q.to_euler(mode) for f, q in turns.items()})


def sway(transform, size=1.0):
    turn(transform, {1: (0, 0, 0), 9: (0.3, 0.4, 0.7 * size), 19: (-0.2, 0, -0.6), 30: (0, 0, 0)})
    key(transform, "location", {1: (0, 0, 0), 14: (0.4 * size, 0, 0.2), 30: (0, 0, 0)})


def curl(rig, names=TAIL):
    """Gives the tail keys of its own, some of them outside the scene's range."""
    for name in names:
        turn(rig.pose.bones[name], {-5: (0.1, 0, 0), 12: (0.3, 0.2, 0.1), 40: (-0.1, 0, 0.3)})


def frames():
    return range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)


def matrices(rig, names=TAIL, at=None):
    """World matrices by frame and name. A name that is no bone's is an object's."""
    scene, found = bpy.context.scene, []
    now = scene.frame_current
    for frame in frames() if at is None else at:
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        found.append([_world(rig, name) for name in names])
    scene.frame_set(now)
    return np.array(found)


def _world(rig, name):
    graph = bpy.context.evaluated_depsgraph_get()
    if rig is None or name not in rig.pose.bones:
        return np.array(bpy.data.objects[name].evaluated_get(graph).matrix_world)
    rig = rig.evaluated_get(graph)
    return np.array(rig.matrix_world, float) @ np.array(rig.pose.bones[name].matrix, float)


def solve(rig, setup=SETUP, names=TAIL, above="Hips", props=(), unit=1.0):
    """What the library alone makes of the chain `names` as it plays now."""
    scene, everything = bpy.context.scene, [above, *names, *props]
    skeleton, parent = springchain.Skeleton(), None
    for name in [above, *names]:
        parent = skeleton.add_joint(name, parent)
    for name in props:
        skeleton.add_prop(name, None)
    fps = scene.render.fps / scene.render.fps_base
    settings = springchain.Scene(fps, scene.frame_start, scene.frame_end, unit, "z")
    with springchain.World(setup, skeleton, settings) as world:
        order = [everything[node.node] for node in world.nodes]
        solved = world.bake(matrices(rig, order).transpose(0, 1, 3, 2)).solved
    solved = np.reshape(solved, (-1, len(order), 4, 4)).transpose(0, 1, 3, 2)
    return solved[:, [order.index(name) for name in names]]


def distance(a, b):
    """The farthest that a joint, or a point beside it on one of its axes, is from its twin."""
    points = np.array(Matrix.Scale(0.2, 4))
    points[3] = 1
    return np.linalg.norm((a - b) @ points, axis=-2).max()


def curves(action):
    return [
        curve
        for layer in action.layers
        for strip in layer.strips
        for bag in strip.channelbags
        for curve in bag.fcurves
    ]


def curve(rig, bone, name="rotation_quaternion", index=0):
    path = rig.pose.bones[bone].path_from_id(name)
    found = curves(rig.animation_data.action)
    return next(each for each in found if (each.data_path, each.array_index) == (path, index))


def keys(action):
    """Everything about an action's curves, for comparing."""

    def point(key):
        handles = (*key.handle_left, *key.handle_right, key.handle_left_type, key.handle_right_type)
        return (*key.co, *handles, key.interpolation, key.easing, key.type)

    return sorted(
        (
            (each.data_path, each.array_index, each.extrapolation, each.mute),
            [(modifier.type, modifier.mute) for modifier in each.modifiers],
            [point(key) for key in each.keyframe_points],
        )
        for each in curves(action)
    )


def state():
    """All of the file that a bake could touch."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current)

    def animation(data):
        return data and (
            data.action and data.action.name,
            data.action_slot_handle,
            (data.action_blend_type, data.action_influence, data.action_extrapolation),
            [
                (track.name, track.mute, track.is_solo, len(track.strips))
                for track in data.nla_tracks
            ],
        )

    return (
        scene.frame_current,
        {a.name: (keys(a), a.users, a.use_fake_user, list(a.keys())) for a in bpy.data.actions},
        {
            each.name: (
                animation(each.animation_data),
                list(each.keys()),
                (each.hide_viewport, len(each.users_collection)),
                [bone.matrix_basis.copy() for bone in (each.pose.bones if each.pose else ())],
            )
            for each in bpy.data.objects
        },
    )


def push_down(rig):
    """Moves the active action to a new NLA track, and returns that."""
    data = rig.animation_data
    track = data.nla_tracks.new()
    track.strips.new("Strip", int(data.action.frame_range[0]), data.action)
    data.action = None
    return track


def assert_bakes(rig, setup=SETUP, names=TAIL, **scene):
    """Blender plays what the library solves, a second bake agrees, and Unbake leaves no trace."""
    before, source = state(), matrices(rig, names)
    expected = solve(rig, setup, names, **scene)
    size = np.abs(source[0, 0, :3, :3]).max() * LENGTH
    assert distance(expected, source) > 0.01 * size, "the scene must make the chain swing"

    springchain.blender.bake(setup)
    first = matrices(rig, names)
    assert distance(first, expected) < TOLERANCE * size
    springchain.blender.bake(setup)
    assert distance(matrices(rig, names), first) < 1e-6 * size
    springchain.blender.unbake()
    assert state() == before


def select(rig, names):
    for bone in rig.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name in names


def skin(rig, levels=1):
    """A ball that the hips carry, with a subdivision modifier."""
    bpy.ops.mesh.primitive_uv_sphere_add()
    mesh, bpy.context.view_layer.objects.active = bpy.context.object, rig
    mesh.vertex_groups.new(name="Hips").add(range(len(mesh.data.vertices)), 1, "REPLACE")
    # With no window to draw it, Blender puts off a subdivision that comes last.
    mesh.modifiers.new("Smooth", "SUBSURF").levels = levels
    mesh.modifiers.new("Skin", "ARMATURE").object = rig
    return mesh
