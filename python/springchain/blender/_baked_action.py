"""What a baked action remembers: which channels are baked, and their source animation.

Each baked slot has a custom property on the action, so Undo and saving carry it.
"""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import dataclass, field
from typing import Any, Iterable, Iterator, NamedTuple, Sequence

from ..host import _records, _stored
from ..host._ledger import Ledger, Reader, checksum
from ..host._spans import Span, cut, gaps, merged, widened
from . import _actions, _modes, _scene
from ._bpy import bpy
from ._curves import Channel, CurveState, Piece, Values
from ._modes import Rotation
from ._nla import Stack
from ._points import Points
from ._scene import Handle

_KEY = "springchain"


@dataclass
class _Layer:
    """The bake of one property, such as a bone's rotation. Lists have an item per channel."""

    spans: tuple[Span, ...]
    source: list[CurveState]
    #: The mark of each gap between the spans, all of whose keys are stand-ins: even the source's
    #: own have had their handles freed. Release 1.0 stored one CRC of them all.
    beside: list[Any]

    def edited(self, index: int, points: Points) -> list[Piece]:
        """Those of a channel's keys beside the bake that are the animator's by now."""
        runs, then = gaps(self.spans), self.beside[index]
        if isinstance(then, list):
            ledger = Ledger(self.spans, {run: {run.first: mark} for run, mark in zip(runs, then)})
            runs = ledger.edited(_reader(points), tolerance=0)  # Blender saves keys exactly.
        elif then == Points.joined(points.within(widened(run)) for run in runs).crc():
            runs = []
        return [Piece(run, points.within(widened(run))) for run in runs]


@dataclass
class _Entry:
    """One bone, or the object itself."""

    #: The shared bake's text.
    record: str | None = None
    #: By property name.
    layers: dict[str, _Layer] = field(default_factory=dict)
    #: Set once a rotation is baked.
    rotation: Rotation | None = None


class _Stored(NamedTuple):
    """One slot's bakes."""

    slot: int
    swap: dict[str, Any]
    entries: dict[Handle, _Entry]


class BakedAction:
    """The bakes in one object's active action. Changes register their undoing with `undo`."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self._entries: dict[Handle, _Entry] = {}
        #: What `_actions.give_back` needs. None until the object has a baked action.
        self._swap: dict[str, Any] | None = None
        #: Whether anything was changed.
        self.is_open = False
        #: The names of the nodes that keep a pose which may be the bake's.
        self.undecided: list[str] = []
        #: The F-curves that were opened. Those that end with no keys are removed.
        self._opened: dict[tuple[str, int], Any] = {}
        animation = owner.animation_data
        stored = animation and _find(animation.action, animation.action_slot_handle, owner)
        if stored:
            self._swap, self._entries = stored.swap, stored.entries

    def record(self, handle: Handle) -> str | None:
        """The text that `set_record` left."""
        return self._entries.get(handle, _Entry()).record

    def set_record(self, handle: Handle, text: str | None, undo: contextlib.ExitStack) -> None:
        """Keeps the shared bake's text with a node."""
        self._open(undo)
        self._entries.setdefault(handle, _Entry()).record = text

    def baked_keys(self, handle: Handle) -> Iterator[tuple[float, float]]:
        """The frame and value of each key on the node's baked channels."""
        curves, layers = _actions.curves_of(self._owner), self._entries.get(handle, _Entry()).layers
        return _keys(lambda at: curves and curves.find(at[0], index=at[1]), handle, layers)

    def show(self, handle: Handle, undo: contextlib.ExitStack) -> None:
        """Has a node play its baked channels, also if they were muted or its mode was changed."""
        entry = self._entries.get(handle, _Entry())
        paths = set(map(handle.path, entry.layers))
        for curve in (each for each in _actions.curves_of(self._owner) if each.data_path in paths):
            for switch in (each for each in (curve, curve.group) if each and each.mute):
                undo.callback(setattr, switch, "mute", True)
                switch.mute = False
        transform, mode = handle.transform, entry.rotation and entry.rotation.mode
        if mode and mode != transform.rotation_mode:
            for name in _modes.MODES:
                undo.callback(setattr, transform, name, tuple(getattr(transform, name)))
            undo.callback(setattr, transform, "rotation_mode", transform.rotation_mode)
            transform.rotation_mode = mode

    def source_ends(self) -> list[float]:
        """The frames where the object's strips and curves start and end, were nothing baked."""
        owner, pushed_down = self._owner, (self._swap or {}).get("track")
        tracks = owner.animation_data.nla_tracks if pushed_down else ()
        ours = [strip for track in tracks if track.name == pushed_down for strip in track.strips]
        found = [
            end
            for strip in _actions.live_strips(owner)
            for end in (
                strip.action.frame_range if strip in ours else (strip.frame_start, strip.frame_end)
            )
        ]
        layers = {h.path(n): e.layers[n] for h, e in self._entries.items() for n in e.layers}
        keyed: list[float] = []
        for curve in _actions.curves_of(owner):
            layer, index = layers.get(curve.data_path), curve.array_index
            if layer:
                edited = [piece.points for piece in layer.edited(index, Points.read(curve))]
                keyed.extend(Points.joined([layer.source[index].points, *edited]).frames)
            elif curve.keyframe_points or curve.sampled_points:
                keyed.extend(curve.range())
        action = owner.animation_data.action if keyed else None
        return [*found, *(action.frame_range if action and action.use_frame_range else keyed)]

    def erase(self, handles: Iterable[Handle], span: Span, undo: contextlib.ExitStack) -> None:
        """Brings back the nodes' source over the span."""
        baked = [(h, name) for h in handles for name in self._entries.get(h, _Entry()).layers]
        self._replace(dict.fromkeys(baked, ()), span, undo)

    def write(
        self,
        keys: dict[tuple[Handle, str], Sequence[Points]],
        span: Span,
        undo: contextlib.ExitStack,
    ) -> None:
        """Keys properties of nodes over the span."""
        self._replace(keys, span, undo)

    def commit(self) -> None:
        """Stores the changes. With no bake left, the action is as it was before the first."""
        if not self.is_open or self._swap is None:
            return
        self._remove_empty_curves()
        animation = self._owner.animation_data
        entries = {handle: entry for handle, entry in self._entries.items() if entry.layers}
        action, slot = animation.action, animation.action_slot_handle
        key = _key_for(action, slot)
        if entries:
            action[key] = _encode(slot, _actions.adopt(self._owner, self._swap), entries)
            return
        if "in_place" in self._swap:
            action.pop(key, None)
        _actions.pass_on_renaming(self._owner, self._swap)
        if _actions.can_give_back(self._owner, self._swap):
            _actions.give_back(self._owner, self._swap)
        else:  # The animator has worked in the copy, and that work stays.
            action.pop(key, None)
            _actions.keep(self._owner)

    def _open(self, undo: contextlib.ExitStack) -> None:
        """Makes sure that the active action is one that may be changed."""
        if self.is_open:
            return
        owner = self._owner
        if self._swap is None:
            self._swap = _actions.substitute(owner)
            undo.callback(_actions.give_back, owner, self._swap)
        elif _actions.is_shared(owner) or not owner.animation_data.action.is_editable:
            shared, slot = owner.animation_data.action, owner.animation_data.action_slot_handle
            own = shared.copy()
            own.use_fake_user = True
            undo.callback(bpy.data.actions.remove, own)
            undo.callback(_actions.assign, owner, shared, slot)
            _actions.assign(owner, own, slot)
        undo.callback(self._remove_empty_curves)
        self.is_open = True

    def _replace(
        self,
        keys: dict[tuple[Handle, str], Sequence[Points]],
        span: Span,
        undo: contextlib.ExitStack,
    ) -> None:
        """Takes the span out of each property's bake, and puts its `keys` there, if any."""
        self._open(undo)
        extent = _actions.extent(self._owner)
        baked = (self._entries[handle].layers[name].spans for handle, name in keys)
        is_any_left = any(keys.values()) or any(cut(spans, span) for spans in baked)
        clip = self._clip() if is_any_left else None
        turned = dict.fromkeys(handle for handle, name in keys if name in _modes.MODES)
        changes = {handle: self._mode_change(handle) for handle in turned}
        channels = {key: self._channels(*key, undo) for key in keys}
        layers = {key: self._entries.setdefault(key[0], _Entry()).layers for key in keys}
        earlier = {key: layers[key].pop(key[1], None) for key in keys}
        shown = {key: [Points.read(each.curve) for each in channels[key]] for key in keys}
        for key, layer in earlier.items():
            for channel, state in zip(channels[key], layer.source if layer else ()):
                channel.restore(state)
        for handle, change in changes.items():
            then = self._entries[handle].rotation
            if then:
                _modes.settle(handle, then, change, channels.get((handle, then.name), ()), undo)
            self._entries[handle].rotation = Rotation.of(handle)

        reach = Span(min(extent.first, span.first), max(extent.last, span.last))
        properties = {key[0].path(key[1]): each for key, each in channels.items()}
        stack = Stack(self._owner, properties, reach if any(keys.values()) else extent)
        keys = {key: _blended(stack, key[0].path(key[1]), each) for key, each in keys.items()}
        for key, layer in earlier.items():
            kept = cut(layer.spans, span) if layer else ()
            spans = merged([*kept, span]) if keys[key] else kept
            fresh = _Layer(spans, [], [])
            # Keys beyond a clip that is baked from end to end would lengthen its export.
            is_whole = bool(spans) and clip == (spans[0].first, spans[-1].last)
            filled = clip if clip and is_whole else extent
            for index, (channel, points) in enumerate(zip(channels[key], shown[key])):
                values = _underneath(stack, channel.curve)
                edited = layer.edited(index, points) if layer else []
                if edited:
                    channel.lay(edited, extent, values)
                if spans:
                    fresh.source.append(channel.state())
                    new = [Piece(span, each) for each in keys[key][index : index + 1]]
                    old = [Piece(each, points.cut(each)) for each in kept]
                    # A locked channel gets no keys, and keeps the very curve that it had.
                    is_source = points.crc() == fresh.source[-1].points.crc()
                    if any(each.points for each in new) or not is_source:
                        channel.lay([*old, *new], filled, values)
                    read = _reader(Points.read(channel.curve))
                    fresh.beside.append([read(run)[run.first] for run in gaps(spans)])
            if spans:
                layers[key][key[1]] = fresh

    def _clip(self) -> Span | None:
        """The source's frames, if nothing of the object moves beyond them."""
        curves = _actions.curves_of(self._owner)
        goes_on = any(each.modifiers or each.extrapolation != "CONSTANT" for each in curves)
        ends = [] if goes_on or _actions.live_strips(self._owner) else self.source_ends()
        return _actions.whole_frames(ends) if ends else None

    def _mode_change(self, handle: Handle) -> _modes.Change | None:
        entry = self._entries.get(handle, _Entry())
        try:
            return entry.rotation and _modes.find_change(handle, entry.rotation, entry.layers)
        except _modes.Undecided:
            self.undecided.append(handle.bone or handle.object.name)
            return None

    def _channels(self, handle: Handle, name: str, undo: contextlib.ExitStack) -> list[Channel]:
        bag, path, channels = _actions.channelbag(self._owner), handle.path(name), []
        for index in range(len(getattr(handle.transform, name))):
            curve = bag.fcurves.find(path, index=index)
            if curve is None:
                curve, group = (
                    bag.fcurves.new(path, index=index),
                    handle.bone or "Object Transforms",
                )
                curve.group = bag.groups.get(group) or bag.groups.new(group)
            if curve.group and curve.group.mute:
                undo.callback(setattr, curve.group, "mute", True)
                curve.group.mute = False
            channels.append(Channel(curve, handle.transform, name))
            if (path, index) not in self._opened:
                self._opened[path, index] = curve
                undo.callback(channels[-1].restore, channels[-1].state())
        return channels

    def _remove_empty_curves(self) -> None:
        bag = _actions.channelbag(self._owner)
        for curve in self._opened.values():
            if not (curve.keyframe_points or curve.modifiers):
                bag.fcurves.remove(curve)
        self._opened.clear()


def _underneath(stack: Stack, curve: Any) -> Values | None:
    """The keys that let the NLA show through a channel, or None if no strip plays."""

    def values(frames: Sequence[float]) -> list[float]:
        return [row[curve.array_index] for row in stack.source(curve.data_path, frames)]

    return values if stack.is_live else None


def _blended(stack: Stack, path: str, keys: Sequence[Points]) -> Sequence[Points]:
    if not (keys and stack.blends):
        return keys
    frames = keys[0].frames
    rows = stack.keys_for(path, frames, list(zip(*(each.values for each in keys))))
    return [Points.linear(frames, values) for values in zip(*rows)]


def clear_leftovers(owner: Any, undo: contextlib.ExitStack) -> None:
    """Puts back the unkeyed poses that the bake of another clip overwrote as it played.

    Blender leaves a channel as the last action set it. Without this, a tail with no keys would
    start each clip's bake bent by the clip before.
    """
    active = owner.animation_data.action if owner.animation_data else None
    keyed = {curve.data_path for curve in _actions.curves_of(owner)}
    others = [(a, key) for a in bpy.data.actions if a != active for key in _keys_of(a)]
    for action, key in others:
        stored = _decode(action, key, owner)
        curves = {(c.data_path, c.array_index): c for c in _actions.curves_in(action, stored.slot)}
        for handle, entry in stored.entries.items():
            for name, layer in entry.layers.items():
                path, now = handle.path(name), tuple(getattr(handle.transform, name))
                baked = [curves.get((path, index)) for index in range(len(now))]
                if path in keyed or not any(baked) or any(each.points for each in layer.source):
                    continue
                poses = (
                    tuple(c.evaluate(f) if c else own for c, own in zip(baked, now))
                    for s in layer.spans
                    for f in s.frames()
                )
                if now in poses:
                    undo.callback(setattr, handle.transform, name, now)
                    setattr(handle.transform, name, [each.value for each in layer.source])


def swap_in(action: Any, slot: int, owner: Any) -> dict[str, Any] | None:
    """What `_actions.substitute` said of a slot, if that holds a bake."""
    stored = _find(action, slot, owner)
    return stored.swap if stored else None


def unkeyed_sources(action: Any, slot: int, owner: Any) -> dict[str, tuple[float, ...]]:
    """By data path, the values of the baked properties that had no keys of their own."""
    stored = _find(action, slot, owner)
    return {
        handle.path(name): tuple(each.value for each in layer.source)
        for handle, entry in (stored.entries.items() if stored else ())
        for name, layer in entry.layers.items()
        if not any(each.points for each in layer.source)
    }


class BakedStrip:
    """The bakes in the action of one of an object's NLA strips."""

    def __init__(self, owner: Any, strip: Any) -> None:
        self.strip = strip
        stored = _find(strip.action, strip.action_slot_handle, owner)
        self._entries = stored.entries if stored else {}
        self._curves = _actions.curves_in(strip.action, strip.action_slot_handle)

    @property
    def plays_alone(self) -> bool:
        """Whether its action gives the same as the active one, on the same frames."""
        strip = self.strip
        timing = (strip.frame_start, strip.scale, strip.repeat, strip.use_reverse)
        is_in_time = timing == (strip.action_frame_start, 1, 1, False)
        return is_in_time and not strip.use_animated_time and strip.blend_type == "REPLACE"

    def record(self, handle: Handle) -> str | None:
        """The shared bake's text."""
        return self._entries.get(handle, _Entry()).record

    def baked_keys(self, handle: Handle) -> list[tuple[float, float]]:
        """The frame and value of each key on the node's baked channels."""
        return list(_keys(self._curve, handle, self._entries[handle].layers))

    def switch_off(self, handle: Handle, undo: contextlib.ExitStack) -> None:
        """Has the strip play a node's source."""
        extent = Span(*map(round, self.strip.action.frame_range))
        for name, layer in self._entries.get(handle, _Entry()).layers.items():
            for index, state in enumerate(layer.source):
                curve = self._curve((handle.path(name), index))
                if curve:
                    channel = Channel(curve, handle.transform, name)
                    edited = layer.edited(index, Points.read(curve))
                    undo.callback(channel.restore, channel.state())
                    channel.restore(state)
                    if edited:
                        channel.lay(edited, extent, None)

    def _curve(self, at: tuple[str, int]) -> Any:
        return self._curves.find(at[0], index=at[1]) if self._curves else None


def _keys_of(action: Any) -> list[str]:
    """The properties that hold bakes. The first slot's has no number."""
    return [key for key in action.keys() if key.partition(".")[0] == _KEY]  # noqa: SIM118


def _key_for(action: Any, slot: int) -> str:
    own = f"{_KEY}.{slot}"
    if own in action or _KEY not in action:
        return own if own in action else _KEY
    holder = _stored.decode(action[_KEY], _described(action), lambda fields: fields["slot"])
    return _KEY if holder == slot else own


def _find(action: Any, slot: int, owner: Any) -> _Stored | None:
    key = action and _key_for(action, slot)
    return _decode(action, key, owner) if action and key in action else None


def _described(action: Any) -> str:
    return f'the record of the bake in "{action.name}"'


def _reader(points: Points) -> Reader:
    """One mark does for a whole gap, which may hold thousands of keys."""
    return lambda run: {run.first: checksum(points.within(widened(run)).numbers())}


def _encode(slot: int, swap: dict[str, Any], entries: dict[Handle, _Entry]) -> str:
    def stored(layer: _Layer) -> dict[str, Any]:
        return {**vars(layer), "source": [state.to_json() for state in layer.source]}

    nodes = [
        {
            "bone": _scene.mark_bone(handle),
            "record": entry.record,
            "rotation": entry.rotation and vars(entry.rotation),
            "layers": {name: stored(layer) for name, layer in entry.layers.items()},
        }
        for handle, entry in entries.items()
    ]
    return _stored.encode({"slot": slot, "swap": swap, "nodes": nodes})


def _holders(action: Any, owner: Any, nodes: Sequence[dict[str, Any]]) -> list[Handle | None]:
    """The bone whose channels hold each stored node's bake now.

    Blender renames a bone's curves only while their action is in use. If it was not, they stay
    with the name, and may now play on another bone. And bones that were both moved and renamed
    have only their places in the armature left. The keys tell which it was.
    """
    marks = [node["bone"] for node in nodes]
    same = _scene.find_bones(owner, marks)
    bones = _scene.bones_of(owner)
    named = [Handle(owner, m and m[0]) if not m or m[0] in bones else None for m in marks]
    names = [bone.name for bone in (owner.data.bones if bones else ())]
    placed = [
        Handle(owner, m and names[m[1]]) if not m or 0 <= m[1] < len(names) else None for m in marks
    ]
    if same == named == placed:
        return same
    curves = {(each.data_path, each.array_index): each for each in _actions.every_curve(action)}

    def likeness(handles: Sequence[Handle | None]) -> int:
        return sum(
            _records.unedited(node["record"], _keys(curves.get, handle, node["layers"]))
            for node, handle in zip(nodes, handles)
            if handle and node["record"]
        )

    return max(same, named, placed, key=likeness)


def _keys(find: Any, handle: Handle, names: Iterable[str]) -> Iterator[tuple[float, float]]:
    curves = [
        find((handle.path(name), index))
        for name in sorted(names)
        for index in range(len(getattr(handle.transform, name)))
    ]
    return itertools.chain.from_iterable(Points.read(each).terms() for each in curves if each)


def _decode(action: Any, key: str, owner: Any) -> _Stored:
    def layer(fields: dict[str, Any]) -> _Layer:
        spans = tuple(Span(*span) for span in fields["spans"])
        return _Layer(spans, list(map(CurveState.from_json, fields["source"])), fields["beside"])

    def rotation(node: dict[str, Any]) -> Rotation | None:
        if node.get("rotation"):
            return Rotation(**node["rotation"])
        baked = [name for name in node["layers"] if name in _modes.MODES]
        return Rotation(baked[-1], None, {}) if baked else None

    def build(fields: dict[str, Any]) -> _Stored:
        entries = {}
        for node, handle in zip(fields["nodes"], _holders(action, owner, fields["nodes"])):
            if handle is not None:
                layers = {name: layer(each) for name, each in node["layers"].items()}
                entries[handle] = _Entry(node["record"], layers, rotation(node))
        return _Stored(fields["slot"], fields["swap"], entries)

    return _stored.decode(action[key], _described(action), build)
