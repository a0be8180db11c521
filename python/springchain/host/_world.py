"""The library's calls for a host: names, facts about the scene, and a bake that gives keys."""

from __future__ import annotations

import json
from ctypes import POINTER, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_void_p, py_object
from dataclasses import dataclass
from typing import Any, Mapping, NamedTuple, Sequence

from .. import _buffers, _json, _native, _progress, channels
from .._native import TEXT_OUT, encode, function
from .._progress import Progress
from ..errors import ArgumentError
from ..report import Report
from ..scene import Scene
from ..setup import _to_json
from ..skeleton import Skeleton
from ..skin import Skin, _hand_over
from ..table import _LISTS
from ..world import (
    _COUNT,
    _HANDLE,
    _INTS,
    _MATRICES,
    PoseNode,
    World,
    _in_and_out,
    _pack_scene,
    _Scene,
    _set_rest,
)
from .keys import KeyCurve
from .protocol import Span

#: By their numbers in the C API.
_SCOPES = ("top", "chain", "collider", "link", "wind", "explosion")
_MATCH_ALL, _MATCH_ROOTS = 0, 1


class _NamedNode(_native.Sized):
    _fields_ = (
        ("size", c_uint32),
        *((name, c_int32) for name in ("node", "scope", "entry", "chain")),
    )


class _Range(_native.Sized):
    _fields_ = (
        ("size", c_uint32),
        *((n, c_int32) for n in ("frames", "lead_in", "keyed", "joined_before", "joined_after")),
        ("first_frame", c_double),
    )


class _Key(_native.Sized):
    _fields_ = (
        ("size", c_uint32),
        ("is_spline", c_int32),
        ("frame", c_double),
        *((name, c_double * channels._CURVES) for name in ("values", "slopes")),
    )


_ARRAY = (c_void_p, c_size_t)
_find = function("spc_world_find_nodes", _HANDLE, c_char_p, c_char_p, c_int32, _INTS, *_COUNT)
_get_path = function("spc_world_get_node_path", _HANDLE, c_char_p, c_int32, *TEXT_OUT)
_set_scene = function("spc_world_set_scene", _HANDLE, POINTER(_Scene))
_request = function("spc_world_request", _HANDLE, c_char_p, c_size_t)
_get_named = function("spc_world_get_named_nodes", _HANDLE, POINTER(_NamedNode), *_COUNT)
_set_tip = function("spc_world_set_tip", _HANDLE, c_int32, c_void_p)
_set_locks = function("spc_world_set_locks", _HANDLE, c_int32, c_int32, c_void_p, *_ARRAY)
_set_object = function("spc_world_set_object", _HANDLE, c_int32, c_char_p)
_set_curve = function("spc_world_set_curve", _HANDLE, c_int32, c_char_p, c_double, *_ARRAY)
_add_baked = function("spc_world_add_baked", _HANDLE, c_double, c_double)
_get_range = function("spc_world_get_range", _HANDLE, POINTER(_Range))
_set_neighbours = function("spc_world_set_neighbours", _HANDLE, *_MATRICES)
_bake_keys = function(
    "spc_world_bake_keys",
    *(_HANDLE, *_ARRAY * 2, *_MATRICES * 2, *_ARRAY, _progress.CALLBACK, py_object),
)
_get_sparse = function("spc_world_get_sparse_keys", _HANDLE, c_int32, POINTER(_Key), *_COUNT)
_draw = function("spc_world_draw_skins", _HANDLE, *_MATRICES, c_void_p, c_size_t, c_size_t, *_ARRAY)
_fill = function(
    "spc_setup_fill_from_object", c_char_p, c_size_t, c_int32, c_int32, c_char_p, *TEXT_OUT
)


class NamedNode(NamedTuple):
    """A chain's joint, or the node of a collider, wind or explosion."""

    node: int
    #: The index of the entry that names it, in its own list.
    entry: int
    #: The chain that it is a joint of, as an index into `Report.chains`.
    chain: int | None


@dataclass(frozen=True)
class Frames:
    """The frames of one bake."""

    #: Every frame that is sampled and solved.
    solved: Span
    keyed: Span
    #: The frames beside `keyed` whose animation the keys are joined to.
    joined: tuple[float, ...]


class HostWorld(World):
    """A scene's nodes, and then perhaps a request to bake them. springchain.h has the details."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._open(skeleton, Scene())
        self._size = len(skeleton)

    # Names, in a setup's namespace

    def find(self, namespace: str, text: str) -> list[int]:
        """Every node that a name, a path or a wildcard fits."""
        return self._find(namespace, text, _MATCH_ALL)

    def find_roots(self, namespace: str, text: str) -> list[int]:
        """The nodes that start chains when `text` is a `root`."""
        return self._find(namespace, text, _MATCH_ROOTS)

    def path(self, namespace: str, node: int) -> str:
        """The shortest name or path that means this node alone."""
        return _native.read_text(_get_path, self._handle, encode(namespace), node)

    # A request, and the facts that go with it

    def request(self, setup: Mapping[str, Any], scene: Scene) -> list[NamedNode]:
        """Takes a setup, and returns the nodes that facts can be about, each chain root first."""
        text = _to_json(setup)
        _request(self._handle, text, len(text))
        _set_scene(self._handle, _pack_scene(scene))
        found = _native.read_array(_get_named, _NamedNode, self._handle)
        return [NamedNode(each.node, each.entry, _native.optional(each.chain)) for each in found]

    def add_baked(self, span: Span) -> None:
        """The chains hold an earlier bake on these frames."""
        _add_baked(self._handle, *span)

    def set_tip(self, node: int, tip: Sequence[float]) -> None:
        """Where the node's own bone ends, in its space."""
        if len(tip) != 3:
            raise ArgumentError(f"a tip is 3 numbers, and the host gave {len(tip)}")
        _set_tip(self._handle, node, (c_double * 3)(*tip))

    def set_rest(self, node: int, matrix: Sequence[float]) -> None:
        """The node's matrix in the rest pose."""
        _set_rest(self._handle, node, (c_double * 16)(*matrix))

    def add_skin(self, skin: Skin) -> None:
        """A mesh. Joints with no rest matrix take the one that it bound them in."""
        _hand_over(self._handle, skin._flat())

    def draw_skins(self, pose: Any, colours: Sequence[int], width: int, height: int) -> bytearray:
        """Premultiplied pixels. Every node has a matrix into the picture, and a colour."""
        if len(colours) != self._size:
            raise ArgumentError(f"{self._size} nodes need as many colours")
        matrices = _buffers.matrices(_buffers.readable(pose, "pose"), "pose")
        pixels, count = bytearray(4 * width * height), width * height
        own, out = (c_uint32 * self._size)(*colours), (c_uint32 * count).from_buffer(pixels)
        _draw(self._handle, *matrices, own, width, height, out, count)
        return pixels

    def set_locks(self, node: int, locks: channels.Locks, described: channels.Channels) -> None:
        """The node's locked channels, and how it is keyed."""
        bits = sum(flag << bit for bit, flag in enumerate((*locks.translation, *locks.rotation)))
        alone = PoseNode(node, None, None, None, rotates=False, translates=False)
        own, _, *transforms = channels._pack([alone], [described])
        _set_locks(self._handle, node, bits, own, *transforms)

    def set_object(self, node: int, fields: Mapping[str, Any]) -> None:
        """The setup keys that the node holds itself."""
        _set_object(self._handle, node, _json.dumps(fields))

    def set_curve(self, node: int, key: str, first_frame: float, values: Sequence[float]) -> None:
        """A setting that is animated on the node, with a value for each frame."""
        doubles = _buffers.readable(values, key)
        _set_curve(self._handle, node, encode(key), first_frame, doubles, len(doubles))

    def frames(self) -> Frames:
        """The frames that the request needs, given the earlier bakes so far."""
        found = _Range()
        _get_range(self._handle, found)
        first = found.first_frame + found.lead_in
        last = first + found.keyed - 1
        before = Span(first - found.joined_before, first - 1).frames()
        after = Span(last + 1, last + found.joined_after).frames()
        solved = Span(found.first_frame, found.first_frame + found.frames - 1)
        return Frames(solved, Span(first, last), (*before, *after))

    # Baking

    def set_neighbours(self, poses: Any) -> None:
        """What the scene plays on the joined frames."""
        doubles = _buffers.readable(poses, "poses")
        _set_neighbours(self._handle, *_buffers.matrices(doubles, "poses"))

    def bake_keys(
        self,
        nodes: Sequence[PoseNode],
        described: Sequence[channels.Channels],
        poses: Any,
        solved: Any,
        progress: Progress | None,
    ) -> tuple[channels.Curves, Report]:
        """Runs the whole pipeline. `solved` becomes what the keys will play."""
        buffers, _ = _in_and_out(poses, "poses", solved)
        keys = _buffers.zeros(len(nodes) * channels._CURVES * len(self.frames().keyed.frames()))
        arguments = (*channels._pack(nodes, described), *buffers)
        arguments += (_buffers.writable(keys, "keys"), len(keys))
        _progress.run(lambda *listener: _bake_keys(self._handle, *arguments, *listener), progress)
        return channels.Curves(keys, described), self._report()

    def sparse_keys(self, place: int, fps: float) -> list[KeyCurve] | None:
        """What the last bake kept of each of a node's curves, or None if it keys every frame."""
        keys = _native.read_array(_get_sparse, _Key, self._handle, place)
        if not len(keys):
            return None
        frames, is_spline = [key.frame for key in keys], keys[0].is_spline
        values, slopes = zip(*(key.values for key in keys)), zip(*(key.slopes for key in keys))
        return [
            KeyCurve(frames, own, [slope / fps for slope in rates] if is_spline else None)
            for own, rates in zip(values, slopes)
        ]

    def _find(self, namespace: str, text: str, wanted: int) -> list[int]:
        nodes, count = (c_int32 * self._size)(), c_size_t()
        _find(self._handle, encode(namespace), encode(text), wanted, nodes, len(nodes), count)
        return nodes[: count.value]


def filled_from_object(
    scope: str, entry: Mapping[str, Any], fields: Mapping[str, Any]
) -> dict[str, Any]:
    """An entry with what a bake would take from an object that holds these `fields`."""
    setup = _to_json({_LISTS[scope]: [entry]})
    text = _native.read_text(_fill, setup, len(setup), _SCOPES.index(scope), 0, _json.dumps(fields))
    return json.loads(text)[_LISTS[scope]][0]
