"""Reading what Blender evaluates, frame by frame."""

from __future__ import annotations

from array import array
from typing import Any, Generator, NamedTuple, Sequence

from ..channels import carry
from ._actions import curves_in, curves_of, live_strips, strips
from ._bpy import bpy
from ._scene import Handle, bones_of
from ._stage import playing


class State(NamedTuple):
    """What `Channels` need to know of an object on one frame, beyond its nodes' matrices."""

    world: Sequence[float]
    scale: Sequence[float]
    #: Three numbers for each pose bone.
    bone_scales: Sequence[float]


def flat(matrix: Any) -> list[float]:
    """A `mathutils.Matrix` in the library's layout."""
    return [value for column in matrix.col for value in column]


def poses(
    handles: Sequence[Handle], frames: Sequence[float], states: dict[Any, State]
) -> Generator[Sequence[float], None, None]:
    """World matrices, a frame at a time. Fills in `states` by object and frame.

    The scene is put back when the generator ends or is closed.
    """
    objects = list(dict.fromkeys(handle.object for handle in handles))
    places = [(objects.index(each.object), _bone_index(each)) for each in handles]
    sources = [source for source, _ in places]
    with playing(objects, frames) as graphs:
        for frame, graph in zip(frames, graphs):
            worlds, matrices = array("d"), []
            for each in objects:
                evaluated = each.evaluated_get(graph)
                scales = _of_bones(evaluated, "scale", 3)
                state = State(flat(evaluated.matrix_world), tuple(evaluated.scale), scales)
                states[each, frame] = state
                worlds.extend(state.world)
                matrices.append(_of_bones(evaluated, "matrix", 16) + _IDENTITY)
            inside = array("f")
            for source, bone in places:
                inside += matrices[source][16 * bone : 16 * bone + 16]
            # In doubles, so that a rig far from the origin keeps the precision of its pose.
            yield carry(worlds, 1, sources, array("d", inside))


def read_properties(
    wanted: Sequence[tuple[Any, str]], frames: Sequence[float]
) -> list[list[Sequence[float]]]:
    """For each object and data path, its numbers on each frame."""
    plain = [_plain_values(owner, path, frames) for owner, path in wanted]
    if None not in plain:
        return [each for each in plain if each is not None]
    values: list[list[Sequence[float]]] = [[] for _ in wanted]
    custom = [(owner, path) for owner, path in wanted if _is_custom(path)]
    with playing({owner for owner, _ in wanted}, frames, custom) as graphs:
        for _ in graphs:  # Blender writes animated values back to the original.
            for (owner, path), found in zip(wanted, values):
                value = owner.path_resolve(path)
                found.append((value,) if isinstance(value, (int, float)) else tuple(value))
    return values


def _is_custom(path: str) -> bool:
    return path.endswith('"]')


def _is_still(owner: Any, path: str) -> bool:
    """Whether no keys, driver or script may animate a property."""
    played = [curves_in(strip.action, strip.action_slot_handle) for strip in strips(owner)]
    played += [curves_of(owner), owner.animation_data.drivers if owner.animation_data else ()]
    is_scripted = bpy.app.handlers.frame_change_pre or bpy.app.handlers.frame_change_post
    return not (is_scripted or any(curves.find(path) for curves in played if curves))


def _plain_values(owner: Any, path: str, frames: Sequence[float]) -> list[Sequence[float]] | None:
    """A custom property with one F-curve or none. To play it, Blender would evaluate the mesh."""
    animation = owner.animation_data
    if _is_custom(path) and _is_still(owner, path):
        return [(owner.path_resolve(path),) for _ in frames]
    if not (_is_custom(path) and animation) or animation.drivers.find(path) or live_strips(owner):
        return None
    curve = next((each for each in curves_of(owner) if each.data_path == path), None)
    is_replacing = (animation.action_blend_type, animation.action_influence) == ("REPLACE", 1)
    if not (curve and curve.keyframe_points and is_replacing):
        return None
    is_muted = curve.mute or (curve.group and curve.group.mute)
    return None if is_muted else [(curve.evaluate(frame),) for frame in frames]


_IDENTITY = array("f", [float(index % 5 == 0) for index in range(16)])


def _bone_index(handle: Handle) -> int:
    """An object counts as one more bone of its own, at its origin."""
    bones = bones_of(handle.object)
    return len(bones) if handle.bone is None else bones.find(handle.bone)


def _of_bones(owner: Any, name: str, size: int) -> array[float]:
    bones = bones_of(owner)
    values = array("f", bytes(4 * size * len(bones)))
    if values:
        bones.foreach_get(name, values)
    return values
