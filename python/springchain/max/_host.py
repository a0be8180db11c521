"""The open 3ds Max scene, as the shared bake and the panel see it."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import os
from array import array
from typing import Any, Callable, Hashable, Iterable, Iterator, Mapping, Sequence

from ..channels import Channels, Locks
from ..errors import HostError, UnkeyableError
from ..host import Baked, Covered, Host, Keys, Node, Span, Target, Tick
from ..scene import Scene
from ..skin import Skin
from . import (
    _attributes,
    _constraints,
    _covered,
    _events,
    _nodes,
    _objects,
    _skins,
    _sparse_channels,
    _sparse_keys,
)
from ._app_data import LEDGER, AppData
from ._baked_bone import BakedBone, Keyable, newest_record
from ._biped import Appendage, is_biped
from ._bone import Bone, Unkeyable
from ._clip import key_span, selected_key_frames
from ._nodes import Listing
from ._posing import Poser
from ._runtime import animating, at, from_matrix, handle_of, not_redrawing, pymxs, rt, to_ticks
from ._setups import Setups
from ._undo import holding, plain_keying

_METRES = {
    "inches": 0.0254,
    "feet": 0.3048,
    "miles": 1609.344,
    "millimeters": 0.001,
    "centimeters": 0.01,
    "meters": 1.0,
    "kilometers": 1000.0,
}


class MaxHost(Host):
    """3ds Max behind the host protocol. A node's handle is its `inode.handle`.

    The nodes of `selection`, if it is given, stand in for those that the user has selected.
    """

    keys_any_setting = True

    def __init__(self, *, selection: Sequence[Any] | None = None) -> None:
        self._selection = selection
        self._data = AppData()
        self._setups = Setups(self._data, self._setup_holders)
        self._nodes: dict[Hashable, Any] = {}
        self._listed: Listing | None = None
        # These hold copies of keys, so they last for one bake at most.
        self._keyables: dict[Hashable, Keyable] = {}
        self._baked_bones: dict[Keyable, BakedBone] = {}
        self._recorded: set[BakedBone] = set()
        # What the open transaction has done.
        self._is_changing = self._has_changed_nodes = False
        self._made: list[Any] = []

    def scene(self) -> Scene:
        frames = rt.animationRange
        unit = _METRES[str(rt.units.SystemType).lower()] * rt.units.SystemScale
        return Scene(float(rt.frameRate), frames.start.frame, frames.end.frame, unit=unit, up="z")

    def current_clip(self) -> str | None:
        return os.path.splitext(rt.maxFileName)[0] or None

    def nodes(self) -> Iterable[Node]:
        self._forget_keys()
        self._listed = listing = self._list()
        self._nodes = listing.max_nodes
        return list(listing.nodes)

    def sample(self, nodes: Sequence[Node], frames: Sequence[float], tick: Tick) -> Sequence[float]:
        max_nodes = [self._nodes[node.handle] for node in nodes]
        matrices = array("d")
        for index, frame in enumerate(frames):  # In order, because Spring controllers have memory.
            with at(frame):
                for node in max_nodes:
                    matrices.extend(from_matrix(node.transform))
            tick((index + 1) / len(frames))
        return matrices

    def sparse_channels(
        self, targets: Sequence[Target], channels: Sequence[Channels], frames: Sequence[float]
    ) -> Sequence[Channels]:
        def describe(target: Target) -> Channels | None:
            with contextlib.suppress(Unkeyable):  # The bake refuses it by name.
                keyable = self._keyable(target.node)
                if isinstance(keyable, Bone):
                    return _sparse_channels.describe(keyable, target.translates, frames)
            return None

        return [describe(target) or own for target, own in zip(targets, channels)]

    def locks(self, node: Node) -> Locks:
        max_node = self._nodes[node.handle]
        flags = rt.getTransformLockFlags(max_node)
        moves, turns = ([flags[first + axis] for axis in range(3)] for first in (0, 3))
        # With Bone On, a move turns the parent, so it cannot stand in for a locked rotation.
        return Locks([True] * 3 if any(turns) and max_node.boneEnable else moves, turns)

    def channels(
        self, nodes: Sequence[Node], keyed: Sequence[bool], frames: Sequence[float]
    ) -> Sequence[Channels]:
        """Keys are assigned as matrices, so only a lock on some axes needs to know their form."""

        def describe(node: Node) -> Channels | None:
            locks = self.locks(node)
            with contextlib.suppress(Unkeyable):  # The bake refuses it by name.
                keyable = self._keyable(node) if locks._is_partial else None
                if isinstance(keyable, Bone):
                    found = _sparse_channels.describe(keyable, not all(locks.translation), frames)
                    return found and dataclasses.replace(found, takes=None)
            return None

        return [
            (describe(n) if is_keyed else None) or Channels() for n, is_keyed in zip(nodes, keyed)
        ]

    def tip(self, node: Node) -> Sequence[float] | None:
        return _nodes.tip(self._nodes[node.handle])

    def rest_poses(self, nodes: Sequence[Node]) -> Iterable[Mapping[Hashable, Sequence[float]]]:
        return _skins.bind_poses({node.handle: self._nodes[node.handle] for node in nodes})

    def meshes(self, nodes: Sequence[Node]) -> Mapping[Hashable, bool]:
        return _skins.meshes(self._nodes, {node.handle for node in nodes})

    def skin(self, mesh: Hashable) -> Skin | None:
        try:
            with not_redrawing(), animating(False), at(rt.animationRange.start.frame):
                return _skins.read(self._nodes[mesh])
        finally:
            _events.skip_pending()

    def animation_range(self, nodes: Sequence[Node]) -> Span | None:
        frames: list[float] = []
        try:
            for node in nodes:
                sources = self._baked_bone(node).source_frames() if self.read_record(node) else ()
                frames += key_span(self._nodes[node.handle], sources)
        except Unkeyable:
            return None
        return Span(min(frames), max(frames)) if frames else None

    def controls(self, nodes: Sequence[Node]) -> Iterable[Node]:
        listing = self._listed or self._list()
        return [node for node in nodes if listing.kinds.get(node.handle) in listing.shapes]

    def drivers(self, node: Node) -> Iterable[Hashable]:
        return list(map(handle_of, _constraints.targets(self._nodes[node.handle])))

    def constraints(self, node: Node) -> Sequence[str]:
        return _constraints.described(self._nodes[node.handle])

    def why_unkeyable(self, target: Target) -> str | None:
        try:
            self._keyable(target.node).parts_to_key(target.translates)
        except Unkeyable as reason:
            return str(reason)
        return None

    @contextlib.contextmanager
    def transaction(self, label: str) -> Iterator[None]:
        if self._is_changing:  # A button may make one undo step of several.
            yield
            return
        with self._changing(label):
            yield
            for bone in self._recorded:
                self._data.write(bone.keyable.node, LEDGER, bone.to_text())
            self._data.commit()
        self._forget_keys()
        rt.redrawViews()  # After a click in a Qt window, nothing else does.

    @contextlib.contextmanager
    def source(self, baked: Sequence[Baked]) -> Iterator[None]:
        with self._changing(None):
            for bone in self._bones_to_change(entry.node for entry in baked):
                bone.show_source()
            yield

    def erase(self, baked: Sequence[Baked], span: Span) -> None:
        for bone in self._bones_to_change(b.node for b in baked if not b.outside(span)):
            bone.erase_all()
        for bone in self._bones_to_change(b.node for b in baked if b.outside(span)):
            bone.erase(to_ticks(span.frames()))

    def write(self, keys: Keys, tick: Tick) -> None:
        indices = range(len(keys.frames))
        poses = {
            track.node.handle: [keys.solved_matrix(track.place, index) for index in indices]
            for track in keys.tracks
            if not track.sparse
        }
        sparse = {self._keyable(track.node): track for track in keys.tracks if track.sparse}
        moved = {self._keyable(track.node) for track in keys.tracks if track.translates}
        interval = Span(*to_ticks(keys.span))
        counts = (len(t.sparse[0].frames if t.sparse else keys.frames) for t in keys.tracks)
        done, total = itertools.count(1), sum(counts)

        def step() -> None:
            tick(next(done) / total)

        bones, checks = self._bones_to_change(track.node for track in keys.tracks), []
        for bone in bones:
            keyable = bone.keyable
            for part in keyable.parts_to_key(keyable in moved):
                bone.save(part, interval)
            checks.append(bone.guard_outside(interval))
            if isinstance(keyable, Bone) and keyable in sparse:
                _sparse_keys.write(keyable, keys, sparse[keyable], step)
            else:
                keyable.write(keys.frames, poses, keyable in moved, step)
        for bone, check in zip(bones, checks):
            bone.keyable.finish()
            check()

    def baked_keys(self, node: Node) -> Iterable[tuple[float, float]]:
        return list(self._baked_bone(node).baked_keys())

    def covered(self, nodes: Sequence[Node]) -> Iterable[Covered]:
        found = {bone: _covered.find(bone, text) for bone, text in self._ledgers(nodes).items()}
        return [
            Covered(node, each.record, each.keys)
            for bone, bakes in found.items()
            for node in nodes
            if self._keyables.get(node.handle) is bone.keyable
            for each in bakes
        ]

    @contextlib.contextmanager
    def uncovered(self, nodes: Sequence[Node]) -> Iterator[None]:
        ledgers = self._ledgers(nodes).items()
        bakes = [each for bone, text in ledgers for each in _covered.find(bone, text)]
        with contextlib.ExitStack() as repairs:
            try:
                with self._changing(None):
                    for each in bakes:
                        repairs.callback(each.repair)
                        each.show_source()
                    yield
            finally:
                with plain_keying():
                    repairs.close()
                _events.skip_pending()

    def read_record(self, node: Node) -> str | None:
        text = self._ledger(node)
        if text is None:
            return None
        try:
            self._keyable(node)
        except Unkeyable:
            return newest_record(text, node.name)
        return self._baked_bone(node).record_of(self._link(node))

    def write_record(self, node: Node, text: str | None) -> None:
        bone = self._baked_bone(node)
        bone.set_record(self._link(node), text)
        self._recorded.add(bone)

    def setup_names(self) -> Iterable[str]:
        return self._setups.names()

    def read_setup(self, name: str) -> tuple[str, Sequence[Hashable | None]]:
        return self._setups.read(name)

    def write_setup(self, name: str, text: str | None, links: Sequence[Node]) -> None:
        self._setups.write(name, text, [self._nodes[link.handle] for link in links])
        rt.setSaveRequired(True)

    def create_object(
        self, kind: str, name: str, parent: Node | None, fields: Mapping[str, Any]
    ) -> Hashable:
        node = _objects.create(kind, name, parent and self._nodes[parent.handle], fields)
        self._nodes[handle_of(node)] = node
        self._made.append(node)
        self._has_changed_nodes = True
        return handle_of(node)

    def delete_object(self, node: Node) -> bool:
        rt.delete(self._nodes.pop(node.handle))
        self._has_changed_nodes = True
        return True

    def _has_keys(self, node: Node) -> bool:
        try:
            return bool(key_span(self._nodes[node.handle], ()))
        except Unkeyable:  # A procedural controller would be lost too.
            return True

    def describe_object(self, node: Node) -> Mapping[str, Any] | None:
        # Not at the slider's frame, so that a bake does not depend on where that is.
        return _objects.describe(self._nodes[node.handle], rt.animationRange.start.frame)

    def update_object(self, node: Node, fields: Mapping[str, Any]) -> None:
        _objects.update(self._nodes[node.handle], fields)
        self._has_changed_nodes = True

    def keyed_values(self, node: Node, frames: Sequence[float]) -> Mapping[str, Sequence[float]]:
        max_node = self._nodes[node.handle]
        attributes = _attributes.read(self._data, max_node, frames)
        return {**_objects.keyed_values(max_node, frames), **attributes}

    def make_keyable(self, node: Node, setting: str, value: float) -> None:
        max_node = self._nodes[node.handle]
        if not _objects.is_own_parameter(max_node, setting):
            _attributes.add(self._data, max_node, setting, value)
            self._has_changed_nodes = True

    def remove_keyable(self, node: Node, setting: str) -> None:
        max_node = self._nodes[node.handle]
        if _objects.is_own_parameter(max_node, setting):
            message = f'the {setting} of "{node.name}" is the Wind\'s own; delete its keys there'
            raise HostError(message, [node.name])
        _attributes.remove(max_node, setting)
        self._has_changed_nodes = True

    def selection(self) -> Sequence[Hashable]:
        nodes = rt.selection if self._selection is None else self._selection
        handles = [handle_of(node) for node in nodes]
        return self._list().picked(handles) if len(handles) > 1 else handles

    def current_frame(self) -> float:
        return rt.currentTime.frame

    def is_busy(self) -> bool:
        # A move that was begun with a click holds its undo step open, with no button down.
        return bool(rt.isAnimPlaying() or rt.theHold.Holding() or rt.mouse.buttonStates.numberSet)

    def highlighted_range(self) -> Span | None:
        """No call gives the track bar's selection range, which spans the selected keys."""
        frames = [frame for node in rt.selection for frame in selected_key_frames(node)]
        return Span(min(frames), max(frames)) if frames else None

    @contextlib.contextmanager
    def posing(self, label: str) -> Iterator[Callable[..., None]]:
        def move(node: Node, turn: Sequence[float], shift: Sequence[float]) -> None:
            self._has_changed_nodes = True
            poser.move(self._keyable(node), self._nodes[node.handle], self.locks(node), turn, shift)

        poser = Poser()
        with self.transaction(label):
            yield move

    def go_to(self, frame: float, node: Node) -> None:
        pymxs().runtime.sliderTime = frame  # `rt` only reads.
        rt.select([self._nodes[node.handle]])
        rt.redrawViews()

    @contextlib.contextmanager
    def progress(self, title: str) -> Iterator[Callable[[float], bool]]:
        shown = -1

        def update(done: float) -> bool:
            nonlocal shown
            before, shown = shown, int(100 * done)
            return shown == before or bool(rt.progressUpdate(shown))  # Each update repaints.

        rt.progressStart(title)
        try:
            yield update
        finally:
            rt.progressEnd()

    def confirm(self, question: str) -> bool:
        # A batch run is in quiet mode, where a dialog would wait for ever or answer itself.
        return not rt.GetQuietMode() and rt.queryBox(question, title="springchain") is True

    def alert(self, message: str) -> None:
        if rt.GetQuietMode():
            super().alert(message)
        else:
            rt.messageBox(message, title="springchain")

    def application(self) -> str:
        return "3ds Max " + " ".join(str(part) for part in rt.maxVersion())

    def watch(self, changed: Callable[[], None]) -> Callable[[], None]:
        return _events.Watcher(changed).stop

    def _list(self) -> Listing:
        return Listing()

    def _setup_holders(self) -> Iterable[Any]:
        return rt.objects

    def _keyable(self, node: Node) -> Keyable:
        if node.handle not in self._keyables:
            max_node = self._nodes[node.handle]
            keyable = Appendage(max_node) if is_biped(max_node) else Bone(max_node)
            self._keyables.update({handle_of(link): keyable for link in keyable.links})
        return self._keyables[node.handle]

    def _link(self, node: Node) -> int:
        """The node's index in its Biped tail, and 0 for any other."""
        links = self._keyable(node).links
        handles: list[Hashable] = [*map(handle_of, links)] if links[1:] else [node.handle]
        return handles.index(node.handle)

    def _baked_bone(self, node: Node) -> BakedBone:
        try:
            keyable = self._keyable(node)
        except Unkeyable as reason:
            raise UnkeyableError(f'"{node.name}" cannot be keyed: {reason}', [node.name]) from None
        if keyable not in self._baked_bones:
            self._baked_bones[keyable] = BakedBone(keyable, self._data.read(keyable.node, LEDGER))
        return self._baked_bones[keyable]

    def _ledger(self, node: Node) -> str | None:
        holder = self._nodes[node.handle]
        text = self._data.read(holder, LEDGER)
        while text is None and is_biped(holder) and is_biped(holder.parent):
            holder = holder.parent  # A tail's links share the first one's.
            text = self._data.read(holder, LEDGER)
        return text

    def _ledgers(self, nodes: Iterable[Node]) -> dict[BakedBone, str]:
        """The saved text of those that were ever baked on another layer than the active one."""
        found = {}
        for node in nodes:
            text = self._ledger(node)
            with contextlib.suppress(UnkeyableError):  # The bake refuses it by name.
                if text and self._baked_bone(node).was_baked_elsewhere:
                    found[self._baked_bone(node)] = text
        return found

    def _bones_to_change(self, nodes: Iterable[Node]) -> list[BakedBone]:
        """One for each of the nodes, or for each Biped tail among them, in order."""
        self._has_changed_nodes = True
        return list(dict.fromkeys(map(self._baked_bone, nodes)))

    @contextlib.contextmanager
    def _changing(self, label: str | None) -> Iterator[None]:
        """An undo step. It is taken back after an exception, and always if it has no label."""
        self._is_changing, self._has_changed_nodes, self._made = True, False, []
        try:
            with plain_keying():
                try:
                    with holding(label):
                        yield
                except BaseException:
                    self._roll_back()
                    raise
                if label is None:
                    self._repair()
        finally:
            self._is_changing = False
            if self._has_changed_nodes:
                _events.skip_pending()

    def _roll_back(self) -> None:
        try:
            self._repair()
        finally:
            self._data.discard()
            self._forget_keys()

    def _repair(self) -> None:
        """Undo does nothing for us inside a script's own step or `undo off`, and may skip Biped."""
        for keyable in self._baked_bones:
            for part in keyable.parts:
                part.repair()
        for node in filter(rt.isValidNode, self._made):
            rt.delete(node)

    def _forget_keys(self) -> None:
        self._keyables, self._baked_bones, self._recorded = {}, {}, set()
