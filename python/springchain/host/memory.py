"""A host with no application behind it, for the self-test, the sample panel and tests.

It keeps bakes on a layer over the source animation, and evaluates transforms by itself.
"""

from __future__ import annotations

import contextlib
import copy
import math
from array import array
from dataclasses import dataclass, field
from typing import Any, Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Union

from ..channels import IDENTITY, Channels, Locks
from ..scene import Scene
from ..skin import Skin
from ._angles import channel_turn, turned_angles
from ._local import carried
from ._spans import covers
from .keys import Keys
from .protocol import Baked, Host, Node, Span, Target, Tick

__all__ = ["MemoryHost", "MemoryNode"]

#: Three numbers, or a function from the frame to them.
Animated = Union[Sequence[float], Callable[[float], Sequence[float]]]


@dataclass
class MemoryNode:
    """A transform: its parent times a translation, an XYZ rotation in radians and a scale."""

    name: str
    parent: int | None = None
    is_joint: bool = True
    translation: Animated = (0.0, 0.0, 0.0)
    rotation: Animated = (0.0, 0.0, 0.0)
    scale: Animated = (1.0, 1.0, 1.0)
    #: Whether it refuses all keys.
    locked: bool = False
    #: The bake: for "translation" and "rotation", the values by frame.
    keys: dict[str, dict[float, Sequence[float]]] = field(default_factory=dict)
    record: str | None = None
    #: Keyed settings, as functions of the frame.
    attributes: dict[str, Callable[[float], float]] = field(default_factory=dict)
    #: The setup keys that it holds as a collider or force.
    fields: dict[str, Any] = field(default_factory=dict)
    #: Its world matrix in the rest pose.
    rest: Sequence[float] | None = None
    #: The mesh that it holds, whose joints are handles.
    skin: Skin | None = None
    hidden: bool = False
    locks: Locks = field(default_factory=Locks)


class MemoryHost(Host):
    """A scene in memory. A node's handle is its key in `objects`."""

    keys_any_setting = True

    def __init__(self, scene: Scene) -> None:
        self.settings = scene
        self.objects: dict[Hashable, MemoryNode] = {}
        self.setups: dict[str, tuple[str, list[Hashable]]] = {}
        self.selected: list[Hashable] = []
        self._made = 0
        self._muted: set[Hashable] = set()
        self._history: list[Any] = []

    def add(self, name: str, parent: int | None = None, **values: Any) -> int:
        """Adds a `MemoryNode` with these fields, and returns its handle."""
        self._made += 1
        self.objects[self._made] = MemoryNode(name, parent, **values)
        return self._made

    def handle(self, name: str) -> Hashable:
        """The first node of that name."""
        return next(handle for handle, node in self.objects.items() if node.name == name)

    def undo(self) -> None:
        """Takes back the last transaction."""
        self.objects, self.setups = self._history.pop()

    def channel(self, handle: Hashable, name: str, frame: float) -> Sequence[float]:
        """A node's "translation", "rotation" or "scale" as it shows."""
        node = self.objects[handle]
        if handle not in self._muted and frame in node.keys.get(name, ()):
            return node.keys[name][frame]
        source: Animated = getattr(node, name)
        return source(frame) if callable(source) else source

    def scene(self) -> Scene:
        return self.settings

    def nodes(self) -> Iterable[Node]:
        return [Node(handle, n.name, n.parent, n.is_joint) for handle, n in self.objects.items()]

    def sample(self, nodes: Sequence[Node], frames: Sequence[float], tick: Tick) -> Sequence[float]:
        values = array("d")
        for index, frame in enumerate(frames):
            tick(index / len(frames))
            worlds: dict[Hashable, Sequence[float]] = {None: IDENTITY}
            for node in nodes:
                values.extend(self._world(node.handle, frame, worlds))
        return values

    def channels(
        self, nodes: Sequence[Node], keyed: Sequence[bool], frames: Sequence[float]
    ) -> Sequence[Channels]:
        def describe(handle: Hashable) -> Channels:
            is_last = frames[-1] >= self.settings.last_frame
            return Channels(
                before=self.channel(handle, "rotation", frames[0] - 1),
                after=None if is_last else self.channel(handle, "rotation", frames[-1] + 1),
            )

        return [describe(node.handle) for node in nodes]

    def locks(self, node: Node) -> Locks:
        return self.objects[node.handle].locks

    def rest_poses(self, nodes: Sequence[Node]) -> Iterable[Mapping[Hashable, Sequence[float]]]:
        rests = {node.handle: self.objects[node.handle].rest for node in nodes}
        return [{handle: rest for handle, rest in rests.items() if rest is not None}]

    def meshes(self, nodes: Sequence[Node]) -> Mapping[Hashable, bool]:
        wanted = {node.handle for node in nodes}
        return {
            handle: not node.hidden
            for handle, node in self.objects.items()
            if node.skin and not wanted.isdisjoint([handle, *node.skin.joints])
        }

    def skin(self, mesh: Hashable) -> Skin | None:
        return self.objects[mesh].skin

    def why_unkeyable(self, target: Target) -> str | None:
        return "it is locked" if self.objects[target.node.handle].locked else None

    @contextlib.contextmanager
    def transaction(self, label: str) -> Iterator[None]:
        self._history.append(copy.deepcopy((self.objects, self.setups)))
        try:
            yield
        except BaseException:
            self.undo()
            raise

    @contextlib.contextmanager
    def source(self, baked: Sequence[Baked]) -> Iterator[None]:
        self._muted = {each.node.handle for each in baked}
        try:
            yield
        finally:
            self._muted = set()

    def erase(self, baked: Sequence[Baked], span: Span) -> None:
        for each in baked:
            node = self.objects[each.node.handle]
            kept = {
                name: {f: value for f, value in keys.items() if not covers([span], f)}
                for name, keys in node.keys.items()
            }
            node.keys = {name: keys for name, keys in kept.items() if keys}

    def write(self, keys: Keys, tick: Tick) -> None:
        for done, track in enumerate(keys.tracks):
            tick(done / len(keys.tracks))
            layer = self.objects[track.node.handle].keys
            for name, wanted, curves in (
                ("rotation", track.rotates, keys.curves.rotation),
                ("translation", track.translates, keys.curves.translation),
            ):
                if wanted:
                    layer.setdefault(name, {}).update(zip(keys.frames, zip(*curves(track.place))))

    def baked_keys(self, node: Node) -> Iterable[tuple[float, float]]:
        channels = sorted(self.objects[node.handle].keys.items())
        return [(frame, v) for _, keys in channels for frame, key in keys.items() for v in key]

    def read_record(self, node: Node) -> str | None:
        return self.objects[node.handle].record

    def write_record(self, node: Node, text: str | None) -> None:
        self.objects[node.handle].record = text

    def setup_names(self) -> Iterable[str]:
        return list(self.setups)

    def read_setup(self, name: str) -> tuple[str, Sequence[Hashable | None]]:
        text, handles = self.setups[name]
        return text, [handle if handle in self.objects else None for handle in handles]

    def write_setup(self, name: str, text: str | None, links: Sequence[Node]) -> None:
        if text is None:
            del self.setups[name]
        else:
            self.setups[name] = (text, [node.handle for node in links])

    def create_object(
        self, kind: str, name: str, parent: Node | None, fields: Mapping[str, Any]
    ) -> Hashable:
        extent = "size" if kind == "box" else "radius"
        own = {extent: fields[extent]} if extent in fields else {}
        own.update({"shape": kind} if own or kind == "plane" else {})
        handle: Any = parent and parent.handle
        placed = {"translation": fields.get("position"), "rotation": fields.get("rotation")}
        placed = {key: tuple(value) for key, value in placed.items() if value}
        return self.add(name, handle, is_joint=False, fields=own, **placed)

    def delete_object(self, node: Node) -> bool:
        del self.objects[node.handle]
        return True

    def describe_object(self, node: Node) -> Mapping[str, Any] | None:
        return dict(self.objects[node.handle].fields)

    def update_object(self, node: Node, fields: Mapping[str, Any]) -> None:
        own = self.objects[node.handle].fields
        own.update({key: value for key, value in fields.items() if key in own})

    def keyed_values(self, node: Node, frames: Sequence[float]) -> Mapping[str, Sequence[float]]:
        attributes = self.objects[node.handle].attributes
        return {name: list(map(curve, frames)) for name, curve in attributes.items()}

    def make_keyable(self, node: Node, setting: str, value: float) -> None:
        self.objects[node.handle].attributes.setdefault(setting, lambda frame: value)

    def remove_keyable(self, node: Node, setting: str) -> None:
        del self.objects[node.handle].attributes[setting]

    def selection(self) -> Sequence[Hashable]:
        return list(self.selected)

    @contextlib.contextmanager
    def posing(self, label: str) -> Iterator[Callable[..., None]]:
        with self.transaction(label):
            yield self._move

    def _move(self, node: Node, turn: Sequence[float], shift: Sequence[float]) -> None:
        own, frame = self.objects[node.handle], self.current_frame()
        place, angles, scale = (
            self.channel(node.handle, name, frame) for name in ("translation", "rotation", "scale")
        )
        above = self._world(own.parent, frame, {None: IDENTITY})
        steps = carried([*shift, 0.0, *IDENTITY[4:]], above, IDENTITY)
        locked = own.locks.translation
        moved = [old if held else old + step for old, step, held in zip(place, steps, locked)]
        turned = turned_angles("xyz", angles, channel_turn(turn, scale), own.locks.rotation)
        for name, way, values in (("translation", shift, moved), ("rotation", turn, turned)):
            if any(way) and frame in own.keys.get(name, ()):
                own.keys[name][frame] = values
            elif any(way):
                setattr(own, name, _posed(getattr(own, name), frame, values))

    def go_to(self, frame: float, node: Node) -> None:
        self.selected = [node.handle]

    def _world(
        self, handle: Hashable, frame: float, worlds: dict[Hashable, Sequence[float]]
    ) -> Sequence[float]:
        pending = []
        ancestor = handle
        while ancestor not in worlds:
            pending.append(ancestor)
            ancestor = self.objects[ancestor].parent
        for each in reversed(pending):
            values = (self.channel(each, c, frame) for c in ("translation", "rotation", "scale"))
            worlds[each] = _under(worlds[self.objects[each].parent], *values)
        return worlds[handle]


def _posed(source: Animated, frame: float, values: Sequence[float]) -> Animated:
    """A channel that is animated changes on that frame alone."""
    if not callable(source):
        return tuple(values)
    return lambda at: values if at == frame else source(at)


def _under(
    parent: Sequence[float],
    translation: Sequence[float],
    rotation: Sequence[float],
    scale: Sequence[float],
) -> list[float]:
    (cx, cy, cz), (sx, sy, sz) = map(math.cos, rotation), map(math.sin, rotation)
    axes = (
        (cy * cz, cy * sz, -sy),
        (sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy),
        (cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy),
    )
    rows = [(x * s, y * s, z * s, 0.0) for (x, y, z), s in zip(axes, scale)]
    return [
        x * parent[i] + y * parent[4 + i] + z * parent[8 + i] + w * parent[12 + i]
        for x, y, z, w in (*rows, (translation[0], translation[1], translation[2], 1.0))
        for i in range(4)
    ]
