"""The open Maya scene behind the `Host` protocol. A node's handle is its long name."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections import Counter
from typing import Any, Callable, ContextManager, Hashable, Iterable, Iterator, Mapping, Sequence

from maya import cmds

from ..channels import Channels, Locks
from ..host import Baked, Host, Keys, Node, Span, Switch, Target, Tick, _records
from ..host._timing import scene_of
from ..scene import Scene
from ..skin import Skin
from . import (
    _attributes,
    _base,
    _controls,
    _drivers,
    _graph,
    _objects,
    _posing,
    _sampling,
    _setups,
    _skins,
    _stack,
    _ui,
    _undo,
)
from ._curves import Curve, Keyed
from ._layer import is_ours
from ._layers import Layers
from ._rig import Rig

_RECORD = "springchainBake"
#: In a path, this follows a shape that has nodes of its own, as a camera has its image planes.
_UNDER_SHAPE = "->"


class MayaHost(Host):
    """The scene that is open in Maya, for `springchain.host` and the panel.

    With `layer` off, bakes go onto the channels' own curves. `step_time` samples by moving the
    time slider, also where time contexts seem to work.
    """

    verify_every = 40
    keys_any_setting = True

    def __init__(self, *, layer: bool = True, step_time: bool = False) -> None:
        self._on_base = Switch({"en": "Key the base curves", "zh": "写入基础动画曲线"}, not layer)
        self._step_time = Switch({"en": "Step through time", "zh": "逐帧推进时间"}, step_time)
        self.switches = (self._on_base, self._step_time)
        #: Live bake reads back long after it sampled, so this outlasts `_forget`.
        self._has_needed_stepping = False
        self._forget()

    def _forget(self) -> None:
        self._rig = Rig()
        self._found_layers: Layers | None = None
        #: The short names of the nodes that have a record.
        self._recorded: set[str] | None = None
        #: The plugs whose earlier bake is being replaced.
        self._rebaked: set[str] = set()
        #: The nodes that this bake has found to have no lock.
        self._unlocked: set[Hashable] = set()
        self._is_in_source = False
        self._needs_stepping = False
        self._wrote = False

    @property
    def _layers(self) -> Layers:
        if self._found_layers is None:
            self._found_layers = Layers()
        return self._found_layers

    # Reading the scene

    def scene(self) -> Scene:
        return Scene(
            fps=_graph.fps(),
            first_frame=cmds.playbackOptions(query=True, minTime=True),
            last_frame=cmds.playbackOptions(query=True, maxTime=True),
            unit=_graph.centimetres() / 100,
            up=cmds.upAxis(query=True, axis=True),
        )

    def current_clip(self) -> str | None:
        path = cmds.file(query=True, sceneName=True)
        return os.path.splitext(os.path.basename(path))[0] or None

    def nodes(self) -> Iterable[Node]:
        self._forget()
        joints = set(cmds.ls(type="joint", long=True) or [])
        found: dict[str, Node] = {}
        for path in [*(cmds.ls(type="transform", long=True) or []), *sorted(joints)]:
            if _UNDER_SHAPE in path:
                continue
            while path and path not in found:  # An instanced parent is listed under one path only.
                parent, _, name = path.rpartition("|")
                found[path] = Node(path, name, parent or None, path in joints)
                path = parent
        return found.values()

    def sample(self, nodes: Sequence[Node], frames: Sequence[float], tick: Tick) -> Sequence[float]:
        paths, steps = _paths(nodes), self._step_time.on or self._needs_stepping
        if self._wrote:
            steps = steps or self._has_needed_stepping
            return _sampling.read_back(self._rig, paths, frames, tick, step_time=steps)
        with self._earlier_bakes_showing():
            poses, self._needs_stepping = _sampling.sample(
                self._rig, paths, frames, tick, step_time=steps
            )
        self._has_needed_stepping |= self._needs_stepping and not self._step_time.on
        return poses

    def channels(
        self, nodes: Sequence[Node], keyed: Sequence[bool], frames: Sequence[float]
    ) -> Sequence[Channels]:
        chained = {node.handle for node, is_keyed in zip(nodes, keyed) if is_keyed}
        goes_on = frames[-1] < scene_of(self).last_frame
        with self._earlier_bakes_showing():
            return [
                self._rig.channels(path, frames, node.parent in chained, goes_on=goes_on)
                if path in chained
                else Channels(pivot=self._rig.pivot(path))
                for node, path in zip(nodes, _paths(nodes))
            ]

    def sparse_channels(
        self, targets: Sequence[Target], channels: Sequence[Channels], frames: Sequence[float]
    ) -> Sequence[Channels]:
        return [dataclasses.replace(own, takes="spline") for own in channels]

    def _earlier_bakes_showing(self) -> ContextManager[object]:
        """A bake unmutes its layer, so it must join the keys there and not the source."""
        if self._is_in_source or not self._rebaked:
            return contextlib.nullcontext()
        return self._layers.showing(self._rebaked, off=set())

    def locks(self, node: Node) -> Locks:
        locks = _drivers.locks(str(node.handle))
        (self._unlocked.add if locks == Locks() else self._unlocked.discard)(node.handle)
        return locks

    def rest_poses(self, nodes: Sequence[Node]) -> Iterable[Mapping[Hashable, Sequence[float]]]:
        return _skins.bind_poses(_paths(node for node in nodes if node.is_joint))

    def meshes(self, nodes: Sequence[Node]) -> Mapping[Hashable, bool]:
        return _skins.clusters(_paths(nodes))

    def skin(self, mesh: Hashable) -> Skin | None:
        return _skins.read(str(mesh))

    def animation_range(self, nodes: Sequence[Node]) -> Span | None:
        plugs = _bakeable(nodes)
        ours = Counter(plug for _, held in self._layers.holding(plugs) for plug in held)
        sources = {p: keyed for path in _paths(nodes) for p, keyed in _base.source_frames(path)}
        times: list[float] = []
        for plug in plugs:
            curve, _, blends, pair = _drivers.driver(plug)
            if pair or len(blends) > ours[plug] or (curve and not _graph.is_time_curve(curve)):
                return None  # The animator's layer, or a constraint, may move it at any time.
            if curve:
                times += sources[plug] if plug in sources else Curve(curve).frames()
        return Span(min(times), max(times)) if times else None

    # Rigs

    def controls(self, nodes: Sequence[Node]) -> Iterable[Node]:
        shaped = _controls.having_curves()
        return [node for node in nodes if node.handle in shaped]

    def drivers(self, node: Node) -> Iterable[Hashable]:
        return _controls.sources(str(node.handle), self._rig)

    def constraints(self, node: Node) -> Sequence[str]:
        return _controls.constraints(str(node.handle))

    # Keys

    def why_unkeyable(self, target: Target) -> str | None:
        path = str(target.node.handle)
        if any(cmds.lockNode(path, query=True, lock=True) or []):
            return "the node is locked, and cannot hold the record of a bake"
        handle = self._rig.ik_handle(path)
        if handle is not None:
            return f'rotate is driven by the IK handle "{handle}"'
        for layer, _ in self._layers.holding(_bakeable([target.node])):
            reason = layer.why_fixed()
            if reason is not None:
                return reason
        for compound in ["rotate"] * target.rotates + ["translate"] * target.translates:
            reason = _drivers.why_unkeyable(path, compound)
            if reason is None and self._on_base.on:
                reason = _base.why_unkeyable(path, compound)
            if reason is not None:
                return reason
        return None

    @contextlib.contextmanager
    def transaction(self, label: str) -> Iterator[None]:
        try:
            with _undo.transaction(label):
                yield
        finally:
            self._forget()
            _ui.report_key_edits()

    @contextlib.contextmanager
    def source(self, baked: Sequence[Baked]) -> Iterator[None]:
        nodes = [bake.node for bake in baked]
        plugs = set(_bakeable(nodes))
        self._rebaked |= plugs
        try:
            with self._layers.showing(self._rebaked, plugs), _base.switched_off(_paths(nodes)):
                self._rig.muted, self._is_in_source = self._layers.only_baked(plugs), True
                yield
        finally:
            self._rig.muted, self._is_in_source = set(), False
            _ui.report_key_edits()

    def erase(self, baked: Sequence[Baked], span: Span) -> None:
        nodes = [bake.node for bake in baked]
        with _stack.editing(is_ours):
            self._layers.erase(_bakeable(nodes), span)
            for path in _paths(nodes):
                _base.erase(path, span)

    def write(self, keys: Keys, tick: Tick) -> None:
        self._wrote = True
        unit = _graph.centimetres()
        # A layer takes a chain entry at a time, and base curves a node.
        batches: dict[Hashable, dict[str, Keyed]] = {}
        for track in keys.tracks:
            path = str(track.node.handle)
            batch = batches.setdefault(path if self._on_base.on else track.entry, {})
            if track.rotates:
                batch.update(zip(_graph.plugs(path, "rotate"), map(Keyed.of, keys.rotation(track))))
            if track.translates:
                moves = [Keyed.of(axis, unit) for axis in keys.translation(track)]
                batch.update(zip(_graph.plugs(path, "translate"), moves))
            for plug in () if path in self._unlocked else _drivers.locked(path):
                batch.pop(plug, None)
        scene = scene_of(self)
        playback = Span(scene.first_frame, scene.last_frame)
        with _stack.editing(is_ours):
            for done, (owner, batch) in enumerate(batches.items(), 1):
                if self._on_base.on:
                    _base.write(str(owner), batch, keys.span, playback)
                else:
                    self._layers.write(batch, keys.span)
                tick(done / len(batches))

    def baked_keys(self, node: Node) -> Iterable[tuple[float, float]]:
        curves = [curve.keyed() for curve in _base.baked_curves(str(node.handle))]
        for layer, plugs in self._layers.holding(_bakeable([node])):
            curves += map(layer.keys, plugs)
        return [term for curve in curves for term in curve.terms()]

    def loses_keys(self, nodes: Sequence[Node], span: Span) -> Iterable[Node]:
        held = self._layers.holding(_bakeable(nodes))
        lost = {_graph.node_of(p) for layer, plugs in held for p in layer.losing(plugs, span)}
        return [node for node in nodes if node.handle in lost]

    @contextlib.contextmanager
    def keys_alone(self, nodes: Sequence[Node]) -> Iterator[None]:
        on_base = [node for node in nodes if _base.baked_curves(str(node.handle))]
        try:
            with self._layers.alone(_bakeable(nodes), set(_bakeable(on_base))):
                self._is_in_source = True
                yield
        finally:
            self._is_in_source = False
            _ui.report_key_edits()

    # Plain data that is saved with the scene

    def read_record(self, node: Node) -> str | None:
        if self._recorded is None:
            self._recorded = {path.rpartition("|")[2] for path in _graph.having(_RECORD)}
        if node.name not in self._recorded:
            return None
        # Deleting or merging a layer by hand ends its bake, and a duplicated node never had one.
        path = str(node.handle)
        if self._layers.holding(_bakeable([node])) or _base.baked_curves(path):
            return _graph.read_text(path, _RECORD)
        return None

    def write_record(self, node: Node, text: str | None) -> None:
        self._recorded = None
        _graph.write_text(str(node.handle), _RECORD, text)

    def setup_names(self) -> Iterable[str]:
        return _setups.names()

    def read_setup(self, name: str) -> tuple[str, Sequence[Hashable | None]]:
        return _setups.read(name)

    def write_setup(self, name: str, text: str | None, links: Sequence[Node]) -> None:
        _setups.write(name, text, _paths(links))

    # Objects and keyed values

    def create_object(
        self, kind: str, name: str, parent: Node | None, fields: Mapping[str, Any]
    ) -> Hashable:
        return _objects.create(kind, name, None if parent is None else str(parent.handle), fields)

    def delete_object(self, node: Node) -> bool:
        return _objects.delete(str(node.handle))

    def _has_keys(self, node: Node) -> bool:
        """Any input counts, since keys may come by way of a layer or a character set."""
        driven = _graph.inputs(str(node.handle))
        return any(attribute.startswith(("translate", "rotate", "scale")) for attribute in driven)

    def describe_object(self, node: Node) -> Mapping[str, Any] | None:
        return _objects.describe(str(node.handle))

    def update_object(self, node: Node, fields: Mapping[str, Any]) -> None:
        _objects.update(str(node.handle), fields)

    def keyed_values(self, node: Node, frames: Sequence[float]) -> Mapping[str, Sequence[float]]:
        return _attributes.read(str(node.handle), frames)

    def make_keyable(self, node: Node, setting: str, value: float) -> None:
        _attributes.add(str(node.handle), setting, value)

    def remove_keyable(self, node: Node, setting: str) -> None:
        _attributes.remove(str(node.handle), setting)

    # The user

    def selection(self) -> Sequence[Hashable]:
        return cmds.ls(selection=True, long=True) or []

    def current_frame(self) -> float:
        return cmds.currentTime(query=True)

    def is_busy(self) -> bool:
        return _ui.is_playing()

    def highlighted_range(self) -> Span | None:
        return None if _ui.is_batch() else _ui.highlighted_range()

    @contextlib.contextmanager
    def posing(self, label: str) -> Iterator[Callable[..., None]]:
        def move(node: Node, turn: Sequence[float], shift: Sequence[float]) -> None:
            layered = [node] if self._layers.holding(_bakeable([node])) else []
            if any(r.covers(self.current_frame()) for r in _records.read(self, layered, fps)):
                raise _posing.hidden_by_bake(node.name)
            move_path(str(node.handle), turn, shift)

        fps = _graph.fps()
        with self.transaction(label), _posing.posing() as move_path:
            yield move

    def go_to(self, frame: float, node: Node) -> None:
        with _sampling.moving_time():
            cmds.currentTime(frame)
        cmds.select(_paths([node]), replace=True)

    def progress(self, title: str) -> ContextManager[Callable[[float], bool]]:
        return super().progress(title) if _ui.is_batch() else _ui.progress_bar(title)

    def confirm(self, question: str) -> bool:
        return not _ui.is_batch() and _ui.confirm(question)

    def alert(self, message: str) -> None:
        (super().alert if _ui.is_batch() else _ui.alert)(message)

    def application(self) -> str:
        return str(cmds.about(installedVersion=True))

    def watch(self, changed: Callable[[], None]) -> Callable[[], None]:
        return _ui.watch(changed)


def _paths(nodes: Iterable[Node]) -> list[str]:
    return [str(node.handle) for node in nodes]


def _bakeable(nodes: Iterable[Node]) -> list[str]:
    """Every plug that a bake may key on these nodes."""
    compounds = ("rotate", "translate")
    return [plug for path in _paths(nodes) for c in compounds for plug in _graph.plugs(path, c)]
