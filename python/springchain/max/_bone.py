"""A node that is keyed through a Position/Rotation/Scale controller: a bone, a helper or CAT."""

from __future__ import annotations

import contextlib
import functools
import math
from typing import Any, Callable, Hashable, Mapping, Sequence

from .. import channels
from ..host import Span
from ._parts import Bystander, Part
from ._runtime import (
    at,
    class_of,
    fn,
    from_matrix,
    handle_of,
    rt,
    to_frames,
    to_matrix,
    to_ticks,
)
from ._tracks import QuaternionTrack, Track, key_by_assigning

#: A world matrix per frame, by node handle.
Poses = Mapping[Hashable, Sequence[Sequence[float]]]

_CAT_OBJECTS = ("catbone", "hubobject")
_THREE_AXES = ("euler_xyz", "position_xyz", "scalexyz")
_KEY_TYPES = ("bezier", "tcb", "linear")
_KEY_VALUES = ("float", "position", "rotation", "scale")


class Unkeyable(Exception):
    """Says why a node cannot take keys."""


class Bone:
    """Keys a node by assigning its transform, which suits every kind of rotation controller.

    `entry` stands in for the active entry of its lists or layers, from 1.
    """

    def __init__(self, node: Any, entry: int | None = None) -> None:
        self.node = node
        self.links = [node]
        self._controller, layer = _transform_controller(node)
        self.position = _position(self._controller, layer, entry)
        self.rotation = _channel(self._controller, "rotation", layer, entry)
        self.scale = _channel(self._controller, "scale", layer)
        self.parts = [self.rotation, self.position]
        self.is_cat = bool(layer)
        #: What `finish` needs of the last `write`.
        self._unwrapping: tuple[Span, list[float], list[float] | None] | None = None

    def parts_to_key(self, translates: bool) -> list[Part]:
        """What a bake leaves keys on."""
        layers = rt.getPropertyController(self._controller, "Rotation")
        if class_of(layers).endswith("layer") and layers.getLayerMute(layers.active):
            raise Unkeyable("its active animation layer is muted; unmute it")
        return self.parts if translates and self.position.tracks else [self.rotation]

    def write(
        self, frames: Sequence[float], poses: Poses, translates: bool, step: Callable[[], None]
    ) -> None:
        """Keys the node on each of the frames. Its ancestors must have their final keys."""
        matrices = poses[handle_of(self.node)]
        # Zero scale hides a node, and leaves 3ds Max no rotation to find.
        shown = [(f, matrix) for f, matrix in zip(frames, matrices) if _has_axes(matrix)]
        interval = Span(*to_ticks([frames[0], frames[-1]]))
        # Orders past 6 repeat an axis, and have other equivalent angles.
        if self.rotation.order in range(1, 7):
            self._unwrapping = (interval, *self.angles_beside(frames, interval))
        unbaked = [self.scale] if translates else [self.scale, self.position]
        parent = self.parent_rotation(poses)
        assign = functools.partial(
            self._assign,
            self.parts_to_key(translates),
            [Bystander(part) for part in (*unbaked, *parent)],
            interval,
            self.node.parent if parent else None,
        )
        assign(shown, step)
        signs = self.axis_signs(*shown[0]) if shown else [1.0]
        if min(signs) < 0:
            flipped = [(f, [v * signs[i // 4] for i, v in enumerate(m)]) for f, m in shown]
            assign(flipped, lambda: None)

    def finish(self) -> None:
        """Tidies the keys, once no child's assignment can touch them any more."""
        if self._unwrapping:
            self._unwrap(*self._unwrapping)

    def _assign(
        self,
        keyed: Sequence[Part],
        bystanders: Sequence[Bystander],
        interval: Span,
        parent: Any,
        poses: Sequence[tuple[float, Sequence[float]]],
        step: Callable[[], None],
    ) -> None:
        """An assignment keys all three controllers, so those that are not baked are put back.

        If it may key the `parent` too, that bends its curves meanwhile, so the poses go with it.
        """

        def relative(frame: float, world: Any) -> Any:
            with at(frame):
                return world * fn.inverse(parent.transform)

        def assign(matrix: Any) -> None:
            self.node.transform = matrix if parent is None else matrix * parent.transform
            step()

        matrices = [(frame, to_matrix(matrix)) for frame, matrix in poses]
        if parent is not None:
            matrices = [(frame, relative(frame, world)) for frame, world in matrices]
        for part in keyed:
            part.clear_for(interval, to_ticks(frame for frame, _ in poses))
        try:
            key_by_assigning((track for part in keyed for track in part.tracks), matrices, assign)
        finally:
            for bystander in bystanders:
                bystander.restore(interval)

    def parent_rotation(self, poses: Poses) -> list[Part]:
        """The rotation of a parent with Bone On that is not baked, which an assignment may key."""
        parent = self.node.parent
        if parent is not None and parent.boneEnable and handle_of(parent) not in poses:
            with contextlib.suppress(Unkeyable):
                controller, layer = _transform_controller(parent)
                return [_channel(controller, "rotation", layer)]
        return []

    def axis_signs(self, frame: float, wanted: Sequence[float]) -> list[float]:
        """What to multiply the rows of a matrix by, so that assigning it gives that matrix.

        3ds Max may move a mirror to other axes and make up for it with half a turn. Once the
        node's own scale is back, that turn shows as two reversed axes.
        """
        with at(frame):
            shown = from_matrix(self.node.transform)
        dots = (sum(shown[i] * wanted[i] for i in range(row, row + 3)) for row in (0, 4, 8))
        return [math.copysign(1.0, dot) for dot in dots] + [1.0]

    def angles_beside(
        self, frames: Sequence[float], interval: Span
    ) -> tuple[list[float], list[float] | None]:
        """The Euler angles that the new keys must join at the start, and at the end if any."""
        times = [key.ticks for curve in self.rotation.curves() for key in curve.keys]
        first = frames[0] - 1 if any(time < interval.first for time in times) else frames[0]

        def angles(frame: float) -> list[float]:
            return [track.value_at(frame)[0] for track in self.rotation.tracks]

        has_later_keys = any(time > interval.last for time in times)
        return angles(first), angles(frames[-1] + 1) if has_later_keys else None

    def _unwrap(self, interval: Span, before: list[float], after: list[float] | None) -> None:
        """Takes out the jumps that come of 3ds Max choosing each key's angles by itself."""
        keys = [curve.inside([interval]) for curve in self.rotation.curves()]
        if not keys[0] or len(set(map(len, keys))) > 1:
            return  # A locked track took no keys. Reading the bake back will name the bone.
        unit = self._radians_per_unit(*to_frames([keys[0][0].ticks]))
        old = [[key.value[0] * unit for key in track_keys] for track_keys in keys]
        # Tracks are in the controller's axis order, and every order unwraps alike.
        new = channels.unwrap(
            "xyz", old, [a * unit for a in before], after and [a * unit for a in after]
        )
        changed = [
            [key._replace(value=(b / unit,)) for key, a, b in zip(*track) if abs(b - a) > 1e-5]
            for track in zip(keys, old, new)
        ]
        if any(changed):
            self.rotation.revalue(changed)

    def _radians_per_unit(self, frame: float) -> float:
        """Keys show degrees or radians, by how they were reached. 360 degrees changes nothing."""
        key = self.rotation.tracks[0].new_key(frame)
        angle = key.value
        with at(frame):
            before = from_matrix(self.node.transform)[:12]
            key.value = angle + 360.0
            after = from_matrix(self.node.transform)[:12]
        key.value = angle
        change = max(abs(a - b) for a, b in zip(before, after))
        return math.pi / 180 if change < 1e-3 * max(map(abs, before)) else 1.0


def _has_axes(matrix: Sequence[float]) -> bool:
    return all(any(matrix[row : row + 3]) for row in (0, 4, 8))


def _transform_controller(node: Any) -> tuple[Any, str]:
    """The PRS controller that takes the node's keys, and the name of the CAT layer it is in."""
    controller, layer = node.controller, ""
    if class_of(node.baseObject) in _CAT_OBJECTS or class_of(controller).startswith("cat"):
        rig = controller.CATParent
        if rig.CATMode != 1:
            raise Unkeyable("its CAT rig is in setup mode; switch it to animation mode")
        if rig.NumLayers < 1 or rig.SelectedLayer < 1:
            raise Unkeyable("its CAT rig has no animation layer selected")
        layers = rt.getPropertyController(controller, "LayerTrans")
        layer = f"layer {rig.SelectedLayer}/"
        if layers is not None:
            controller = layers.SelectedLayerCtrl
        if rt.getPropertyController(controller, "Rotation") is None:
            raise Unkeyable("its selected CAT layer takes no keys; add an adjustment layer")
    elif class_of(controller) != "prs":
        raise Unkeyable(f"its transform is driven by {rt.classOf(controller)}")
    return controller, layer


def new_part(kind: str) -> Part | None:
    """A part with a new controller that is in no node, if `kind` is a class that takes keys."""
    if kind not in _THREE_AXES and not _is_keyframed(kind):
        return None
    return _part(getattr(rt, kind)(), "", "")


def _position(transform_controller: Any, layer: str, entry: int | None) -> Part:
    """A position that is constrained has no tracks. The node can still be turned."""
    controller = rt.getPropertyController(transform_controller, "Position")
    try:
        return _part(controller, "position", layer, entry)
    except Unkeyable:
        is_list = class_of(controller).endswith("list") and controller.active >= 1
        if not _is_constraint(controller.getSubCtrl(controller.active) if is_list else controller):
            raise
        return Part(f"{layer}position/constraint", [])


def _is_constraint(controller: Any) -> bool:
    return class_of(controller).endswith("constraint")


def _has_full_weight(entries: Any, index: int) -> bool:
    """At both ends of the shot. Otherwise, reading the bake back tells whether its keys show."""
    if not class_of(entries).endswith("list"):
        return True
    weights = []
    for end in (rt.animationRange.start, rt.animationRange.end):
        with at(end.frame):
            weights.append(entries.weight[index])
    return min(weights) >= 100


def _channel(transform_controller: Any, channel: str, layer: str, entry: int | None = None) -> Part:
    controller = rt.getPropertyController(transform_controller, channel.title())
    return _part(controller, channel, layer, entry)


def _part(controller: Any, channel: str, layer: str, chosen: int | None = None) -> Part:
    path, entries_after = layer + channel, None
    while class_of(controller).endswith(("list", "layer")):  # With an underscore or without.
        # Not by sub-anim: `filterActiveOnly` leaves a layer controller only its active one.
        entries = [controller.getSubCtrl(index + 1) for index in range(controller.count)]
        active = chosen if chosen and chosen <= len(entries) else controller.active
        if not 1 <= active <= len(entries):
            raise Unkeyable(f"its {channel} list has no active entry")
        # Entries add up, but a constraint takes the place of all before it, at full weight.
        for index, entry in list(enumerate(entries))[active:]:
            if _is_constraint(entry) and _has_full_weight(controller, index):
                raise Unkeyable(f"its {channel} is driven by {rt.classOf(entry)}")
        path += f"/{active}"
        entries_after = (entries_after or 0) + len(entries) - active
        controller, chosen = entries[active - 1], None
    kind = class_of(controller)
    axes = [controller]
    if kind in _THREE_AXES:
        axes = [rt.getSubAnim(controller, axis).controller for axis in (1, 2, 3)]
    tracks = [_track(axis, channel) for axis in axes]
    return Part(f"{path}/{kind}", tracks, controller, entries_after)


def _track(controller: Any, channel: str) -> Track:
    kind = class_of(controller)
    if not _is_keyframed(kind):
        raise Unkeyable(f"its {channel} is driven by {rt.classOf(controller)}")
    return (QuaternionTrack if kind.endswith("rotation") else Track)(controller, kind)


def _is_keyframed(kind: str) -> bool:
    key_type, _, key_value = kind.partition("_")
    return key_type in _KEY_TYPES and key_value in _KEY_VALUES
