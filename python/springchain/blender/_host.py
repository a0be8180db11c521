"""Blender behind the host protocol."""

from __future__ import annotations

import contextlib
import dataclasses
from array import array
from collections import defaultdict
from typing import Any, Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence

from ..channels import IDENTITY, Channels, Locks
from ..errors import ArgumentError, HostError
from ..host import Baked, Covered, Host, Keys, Node, Span, Target, Tick
from ..host._cycle import keyed_frames
from ..host._spans import EVERY_FRAME
from ..scene import Scene
from ..skin import Skin
from . import (
    _actions,
    _clip,
    _clips,
    _constraints,
    _events,
    _locks,
    _objects,
    _posing,
    _properties,
    _rig,
    _sampling,
    _scene,
    _setups,
    _skins,
    _stage,
)
from ._baked_action import BakedAction, BakedStrip, clear_leftovers
from ._bpy import bpy
from ._points import Points
from ._scene import Handle, handle_of

#: The playback range of a new scene, which importing a clip leaves as it is.
_NEW_RANGE = Span(1, 250)
_UNDECIDED = (
    "The rotation mode of {} was changed under the bake, and the pose was edited.\n"
    "That pose was kept, and may hold some of the bake's."
)


class BlenderHost(Host):
    """The present scene, with the bones of one armature as its joints.

    Make one for each task: Undo and loading a file invalidate the objects that it holds.
    `armature` defaults to the active one. Inside an operator, which Blender makes one undo step
    by itself, pass `push_undo=False`.
    """

    verify_every = 4
    keys_keep_time = False
    keys_any_setting = True

    def __init__(self, armature: Any = None, *, push_undo: bool = True) -> None:
        if bpy.app.version < (4, 4):
            raise HostError(f"springchain needs Blender 4.4 or later, not {bpy.app.version_string}")
        if armature is not None and getattr(armature, "type", None) != "ARMATURE":
            raise ArgumentError(f"{armature!r} is not an armature object")
        self.armature = armature or _scene.active_armature(bpy.context)
        self._push_undo = push_undo
        self._baked_actions: dict[Any, BakedAction] = {}
        self._states: dict[Any, _sampling.State] = {}
        self._placements: dict[Any, Sequence[float]] = {}
        #: What undoes the changes so far. Blender's own Undo would invalidate every reference.
        self._undo = contextlib.ExitStack()
        #: What cannot be undone, and so waits until the transaction has succeeded.
        self._removals: list[Callable[[], None]] = []
        self._is_in_transaction = False

    def scene(self) -> Scene:
        scene = bpy.context.scene
        units, fps = scene.unit_settings, scene.render.fps / scene.render.fps_base
        unit = 1.0 if units.system == "NONE" else units.scale_length
        return Scene(fps, scene.frame_start, scene.frame_end, unit, "z")

    def current_clip(self) -> str | None:
        owner = self.armature
        clips = _clips.find(owner) if owner else {}
        return next((name for name in clips if clips[name] == _clips.Clip.active(owner)), None)

    def nodes(self) -> Iterable[Node]:
        if self.armature and self.armature.mode == "EDIT":
            name = self.armature.name
            raise HostError(f'the armature "{name}" is in Edit Mode, where it has no pose', [name])
        if not self._is_in_transaction:
            self._baked_actions.clear()
        return _scene.nodes(bpy.context.scene, self.armature)

    def sample(self, nodes: Sequence[Node], frames: Sequence[float], tick: Tick) -> Sequence[float]:
        values = array("d")
        with contextlib.closing(self._poses(nodes, frames)) as poses:
            for index, pose in enumerate(poses):
                tick(index / len(frames))
                values.extend(pose)
        return values

    def channels(
        self, nodes: Sequence[Node], keyed: Sequence[bool], frames: Sequence[float]
    ) -> Sequence[Channels]:
        handles = list(map(handle_of, nodes))
        wanted = [(handle.object, handle.path(handle.rotation)) for handle in handles]
        beside = _sampling.read_properties(wanted, [frames[0] - 1, frames[-1] + 1])
        objects = {handle.object for handle in handles}
        states = {each: [self._states[each, frame] for frame in frames] for each in objects}
        goes_on = {each: frames[-1] < _actions.extent(each).last for each in objects}
        return [
            dataclasses.replace(
                _rig.channels(handle, states[handle.object]),
                before=before,
                after=after if goes_on[handle.object] else None,
            )
            for handle, (before, after) in zip(handles, beside)
        ]

    def sparse_channels(
        self, targets: Sequence[Target], channels: Sequence[Channels], frames: Sequence[float]
    ) -> Sequence[Channels]:
        # What is mixed with strips shows through another rule on each frame.
        owners = [handle_of(target.node).object for target in targets]
        takes = {owner: None if _actions.blends(owner) else "spline" for owner in set(owners)}
        return [
            own
            if _locks.scales(handle_of(target.node))
            else dataclasses.replace(own, takes=takes[at])
            for target, own, at in zip(targets, channels, owners)
        ]

    def tip(self, node: Node) -> Sequence[float] | None:
        handle = handle_of(node)
        return None if handle.bone is None else (0.0, handle.transform.bone.length, 0.0)

    def locks(self, node: Node) -> Locks:
        return _locks.read(handle_of(node))

    def rest_poses(self, nodes: Sequence[Node]) -> Iterable[Mapping[Hashable, Sequence[float]]]:
        bones = [handle_of(node) for node in nodes if node.is_joint]
        pose = {each: _sampling.flat(each.transform.bone.matrix_local) for each in bones}
        return [{**{Handle(each.object): IDENTITY for each in bones}, **pose}]

    def meshes(self, nodes: Sequence[Node]) -> Mapping[Hashable, bool]:
        self._placements.clear()
        return {each: each.visible_get() for each in _skins.meshes(map(handle_of, nodes))}

    def skin(self, mesh: Hashable) -> Skin | None:
        return _skins.read(mesh, self._placement)

    def controls(self, nodes: Sequence[Node]) -> Iterable[Node]:
        return [node for node in nodes if _constraints.is_control(handle_of(node))]

    def drivers(self, node: Node) -> Iterable[Hashable]:
        return list(_constraints.sources(handle_of(node)))

    def constraints(self, node: Node) -> Sequence[str]:
        return _constraints.described(handle_of(node))

    def why_unkeyable(self, target: Target) -> str | None:
        is_baked = self.read_record(target.node) is not None
        return _rig.why_unkeyable(target, self.armature, is_baked=is_baked)

    @contextlib.contextmanager
    def transaction(self, label: str) -> Iterator[None]:
        if self._is_in_transaction:  # The sidebar makes one change of several.
            yield
            return
        self._open_undo_step()
        with self._changes():
            self._is_in_transaction, self._removals = True, []
            try:
                yield
            finally:
                self._is_in_transaction = False
            for action in self._baked_actions.values():
                action.commit()
            self._undo.pop_all()
            for remove in self._removals:
                remove()
            actions = list(self._baked_actions.values())
        self._close_undo_step(label, actions)

    @contextlib.contextmanager
    def source(self, baked: Sequence[Baked]) -> Iterator[None]:
        with self._changes():
            self.erase(baked, EVERY_FRAME)
            yield

    def erase(self, baked: Sequence[Baked], span: Span) -> None:
        handles = [handle_of(each.node) for each in baked]
        for owner in dict.fromkeys(handle.object for handle in handles):
            own = [handle for handle in handles if handle.object == owner]
            self._baked_action(owner).erase(own, span, self._undo)

    def write(self, keys: Keys, tick: Tick) -> None:
        by_object: dict[Any, dict[tuple[Handle, str], Sequence[Points]]] = defaultdict(dict)
        for track in keys.tracks:
            handle = handle_of(track.node)
            for name, wanted, curves in (
                ("location", track.translates, keys.translation),
                (handle.rotation, track.rotates, keys.rotation),
            ):
                if wanted:
                    points = list(map(Points.of, curves(track)))
                    by_object[handle.object][handle, name] = _locks.spared(handle, name, points)
        for done, (owner, properties) in enumerate(by_object.items()):
            tick(done / len(by_object))
            self._baked_action(owner).write(properties, keys.span, self._undo)

    def baked_keys(self, node: Node) -> Iterable[tuple[float, float]]:
        handle = handle_of(node)
        return self._baked_action(handle.object).baked_keys(handle)

    @contextlib.contextmanager
    def keys_alone(self, nodes: Sequence[Node]) -> Iterator[None]:
        handles = list(map(handle_of, nodes))
        with contextlib.ExitStack() as restore:
            for owner in dict.fromkeys(handle.object for handle in handles):
                own = [handle for handle in handles if handle.object == owner]
                restore.callback(_stage.refresh, [owner])
                is_active = any(map(self._baked_action(owner).record, own))
                under = [] if is_active else _baked_strips(owner)
                for strip in [each.strip for each in under if any(map(each.record, own))][-1:]:
                    clip = _clips.Clip(strip.action, strip.action_slot_handle)
                    restore.enter_context(_clips.alone(owner, clip))
                action = BakedAction(owner)
                for handle in own:
                    action.show(handle, restore)
            yield

    def covered(self, nodes: Sequence[Node]) -> Iterable[Covered]:
        strips = {owner: _baked_strips(owner) for owner in {handle_of(n).object for n in nodes}}
        found = []
        for node, handle in zip(nodes, map(handle_of, nodes)):
            held = [(each, each.record(handle)) for each in strips[handle.object]]
            held = [(each, record) for each, record in held if record]
            found += [
                Covered(node, record, each.baked_keys(handle), each.plays_alone and len(held) == 1)
                for each, record in held
            ]
        return found

    @contextlib.contextmanager
    def uncovered(self, nodes: Sequence[Node]) -> Iterator[None]:
        handles = list(map(handle_of, nodes))
        with contextlib.ExitStack() as restore:
            for owner in dict.fromkeys(handle.object for handle in handles):
                restore.callback(_stage.refresh, [owner])
                strips = {
                    (s.strip.action, s.strip.action_slot_handle): s for s in _baked_strips(owner)
                }
                for strip in strips.values():
                    for handle in handles:
                        strip.switch_off(handle, restore)
            yield

    def read_record(self, node: Node) -> str | None:
        handle = handle_of(node)
        if handle.bone is not None and handle.object != self.armature:
            return None  # Unbake leaves other characters alone.
        return self._baked_action(handle.object).record(handle)

    def write_record(self, node: Node, text: str | None) -> None:
        handle = handle_of(node)
        self._baked_action(handle.object).set_record(handle, text, self._undo)

    def setup_names(self) -> Iterable[str]:
        return _setups.names(self.armature)

    def read_setup(self, name: str) -> tuple[str, Sequence[Hashable | None]]:
        return _setups.read(self.armature, name)

    def write_setup(self, name: str, text: str | None, links: Sequence[Node]) -> None:
        _setups.write(self.armature, name, text, list(map(handle_of, links)), self._undo)

    def create_object(
        self, kind: str, name: str, parent: Node | None, fields: Mapping[str, Any]
    ) -> Hashable:
        return _objects.create(kind, name, parent and handle_of(parent), fields, self._undo)

    def delete_object(self, node: Node) -> bool:
        handle = handle_of(node)
        if handle.object.library or handle.object.override_library:
            return False
        self._removals.append(_objects.delete(handle, self._undo))
        return True

    def _has_keys(self, node: Node) -> bool:
        data = handle_of(node).object.animation_data
        return bool(data and (data.action or data.nla_tracks or data.drivers))

    def describe_object(self, node: Node) -> Mapping[str, Any] | None:
        return _objects.describe(handle_of(node))

    def update_object(self, node: Node, fields: Mapping[str, Any]) -> None:
        _objects.update(handle_of(node), fields, self._undo)

    def keyed_values(self, node: Node, frames: Sequence[float]) -> Mapping[str, Sequence[float]]:
        return _properties.read(handle_of(node), frames)

    def make_keyable(self, node: Node, setting: str, value: float) -> None:
        _properties.add(handle_of(node), setting, value, self._undo)

    def remove_keyable(self, node: Node, setting: str) -> None:
        self._removals.append(_properties.removal(handle_of(node), setting))

    def animation_range(self, nodes: Sequence[Node]) -> Span | None:
        owners = _clip.movers(handle_of(node).object for node in nodes) or ()
        ends = [end for owner in owners for end in BakedAction(owner).source_ends()]
        return Span(min(ends), max(ends)) if ends else None

    def _is_range_meant(self, nodes: Sequence[Node]) -> bool:
        scene = bpy.context.scene
        if scene.frame_start != _NEW_RANGE.first:
            return True
        if scene.frame_end != _NEW_RANGE.last:
            # Setting only the end to the clip's leaves out frame 0, where glTF's clips start.
            keys = keyed_frames(self, nodes)
            if not (keys and keys.first == 0 and keys.last - scene.frame_end in (0, 1)):
                return True
        return _clip.plays_on({handle_of(node).object for node in nodes})

    def selection(self) -> Sequence[Hashable]:
        return _scene.selection(bpy.context, self.armature)

    def current_frame(self) -> float:
        return bpy.context.scene.frame_current + bpy.context.scene.frame_subframe

    def is_busy(self) -> bool:
        return _events.is_busy()

    def watch(self, changed: Callable[[], None]) -> Callable[[], None]:
        return _events.watch(changed)

    def highlighted_range(self) -> Span | None:
        scene = bpy.context.scene
        preview = Span(scene.frame_preview_start, scene.frame_preview_end)
        return preview if scene.use_preview_range else None

    @contextlib.contextmanager
    def posing(self, label: str) -> Iterator[Callable[..., None]]:
        with self.transaction(label):
            poser = _posing.Poser(self._undo)
            yield lambda node, turn, shift: poser.move(handle_of(node), turn, shift)
            poser.auto_key()

    def go_to(self, frame: float, node: Node) -> None:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        _scene.select_alone(bpy.context, handle_of(node))

    @contextlib.contextmanager
    def progress(self, title: str) -> Iterator[Callable[[float], bool]]:
        manager = bpy.context.window_manager

        def show(done: float) -> bool:
            manager.progress_update(done)
            return True

        manager.progress_begin(0.0, 1.0)
        try:
            yield show
        finally:
            manager.progress_end()

    def alert(self, message: str) -> None:
        def draw(menu: Any, context: Any) -> None:
            for line in message.splitlines():
                menu.layout.label(text=line, translate=False)

        if bpy.app.background:
            super().alert(message)
        else:
            bpy.context.window_manager.popup_menu(draw, title="springchain", icon="ERROR")

    def application(self) -> str:
        return f"Blender {bpy.app.version_string}"

    @contextlib.contextmanager
    def _without_leftovers(self) -> Iterator[None]:
        """Surrounds a bake: see `clear_leftovers`."""
        with contextlib.ExitStack() as undo:
            if self.armature:
                clear_leftovers(self.armature, undo)
            yield
            undo.pop_all()

    def _open_undo_step(self) -> None:
        """Without a window, Blender has no undo step to go back to until one is pushed."""
        if self._push_undo and bpy.app.background and not bpy.ops.ed.undo.poll():
            bpy.ops.ed.undo_push(message="Original")

    def _close_undo_step(self, label: str, actions: Iterable[BakedAction]) -> None:
        if self._push_undo and bpy.ops.ed.undo_push.poll():
            bpy.ops.ed.undo_push(message=label)
        undecided = dict.fromkeys(name for each in actions for name in each.undecided)
        if undecided:
            self.alert(_UNDECIDED.format(", ".join(f'"{name}"' for name in undecided)))

    def _poses(
        self, nodes: Sequence[Node], frames: Sequence[float]
    ) -> Generator[Sequence[float], None, None]:
        return _sampling.poses(list(map(handle_of, nodes)), frames, self._states)

    def _placement(self, armature: Any) -> Sequence[float]:
        """An armature's matrix on the scene's first frame, wherever the time slider is."""
        if armature not in self._placements:
            first = [bpy.context.scene.frame_start]
            (self._placements[armature],) = _sampling.poses([Handle(armature)], first, {})
        return self._placements[armature]

    def _baked_action(self, owner: Any) -> BakedAction:
        if owner not in self._baked_actions:
            self._baked_actions[owner] = BakedAction(owner)
        return self._baked_actions[owner]

    @contextlib.contextmanager
    def _changes(self) -> Iterator[None]:
        """Undoes whatever is still registered with `_undo` at its end."""
        try:
            with self._undo:
                yield
        finally:
            owners = [owner for owner, action in self._baked_actions.items() if action.is_open]
            self._baked_actions.clear()
            if owners:
                _stage.refresh(owners)


def _baked_strips(owner: Any) -> list[BakedStrip]:
    return [BakedStrip(owner, strip) for strip in _actions.covering(owner)]


class _WholeArmature(BlenderHost):
    """For what acts on no bone or object, whatever is selected."""

    def selection(self) -> Sequence[Hashable]:
        return []
