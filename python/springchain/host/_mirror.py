"""A collider's twin on the other side of its character.

Nothing is stored about the pair. A twin is known by its name, which is the collider's with the
sides swapped, and by the joint that it is on.
"""

from __future__ import annotations

import copy
import itertools
from typing import Any, Iterable, Iterator, Mapping, NamedTuple, Sequence

from .. import labels
from ..channels import IDENTITY
from ..errors import HostError
from ..setup import Setup
from . import _points
from ._angles import euler_angles
from ._fitted_objects import entries_of
from ._hierarchy import Hierarchy, Names, listed
from ._local import carried
from ._points import Matrix, distance, length
from ._rigid import Placement, Vector, cross, dot
from ._sides import Sides, flipped
from ._world import filled_from_object
from .protocol import Host, Node

LABEL = "springchain Mirror Collider"

#: The ending of a twin's name where the collider's own has no side.
_ENDING = "_mirror"
_ZERO = (0.0, 0.0, 0.0)
#: The keys that say where a collider is and how large. A twin shares all others but its name.
_PLACING = ("node", "to", "start", "offset", "normal", "size", "radius", "end_radius")
#: In metres, the size that a plane is drawn at.
_PLANE_SIZE = 0.5
#: A collider is its own image if that is within this share of its size.
_SAME = 0.02


class Mirrored(NamedTuple):
    """What `mirror` gives."""

    setup: dict[str, Any]
    message: str


def mirror(host: Host, setup: Mapping[str, Any], index: int, language: str) -> Mirrored:
    """Makes the twin of one of a setup's colliders, or makes it again. This needs a transaction."""
    return _Mirror(host, copy.deepcopy(Setup(setup).to_dict()), index, language).run()


class _Side(NamedTuple):
    """A node that a collider follows, as seen from the other side."""

    carrier: int
    opposite: int
    #: The node at rest, and its reflection, in the space of the rest pose.
    resting: Matrix
    reflected: Matrix
    #: That reflection in the space of `opposite`, and what radii are multiplied by there.
    image: Matrix
    scale: float


class _Shape(NamedTuple):
    """A collider's keys, with those that its object holds."""

    values: Mapping[str, Any]
    up: str

    @property
    def kind(self) -> str:
        return self.values.get("shape", "capsule")

    @property
    def has_size(self) -> bool:
        return self.kind == "plane" or ("size" if self.kind == "box" else "radius") in self.values

    @property
    def normal(self) -> Vector:
        return self.values.get("normal") or [float(axis == self.up) for axis in "xyz"]

    @property
    def centre(self) -> Vector:
        """Its `offset` as a point, which for a capsule is the far end."""
        offset = self.values.get("offset", _ZERO)
        if isinstance(offset, (int, float)):  # A plane's distance along its normal.
            return [offset * part / length(self.normal) for part in self.normal]
        return offset

    def outline(self, node: Matrix, far: Matrix) -> list[Vector]:
        """Points that pin it down, given the matrices of its node and of a capsule's far end."""
        if self.kind == "capsule":
            return [_at(node, self.values.get("start", _ZERO)), _at(far, self.centre)]
        steps: Iterable[Vector] = [_ZERO, self.normal] if self.kind == "plane" else [_ZERO]
        if self.kind == "box":
            steps = itertools.product(*((-side / 2, side / 2) for side in self.values["size"]))
        return [_at(node, [a + b for a, b in zip(self.centre, step)]) for step in steps]


class _Mirror:
    def __init__(self, host: Host, setup: dict[str, Any], index: int, language: str) -> None:
        self._host, self._setup, self._index, self._language = host, setup, index, language
        self._hierarchy = Hierarchy(host.nodes())
        self._names = Names(self._hierarchy, setup)
        self._colliders: list[dict[str, Any]] = setup["colliders"]
        self._entry = self._colliders[index]
        if "node" not in self._entry:
            raise self._error("mirror.no_joint", _label(self._entry) or self._entry.get("shape"))
        self._node = self._find(self._entry["node"])
        self._shape = self._shape_of(self._entry, self._node)
        self._values = self._shape.values
        if not self._shape.has_size:
            raise self._error("mirror.no_size", _label(self._entry))
        holder = self._holder(self._node)
        self._sides = Sides(host, self._hierarchy, self._node if holder is None else holder)

    def run(self) -> Mirrored:
        side = self._side(self._node)
        far = self._side(self._find(self._entry["to"])) if "to" in self._entry else side
        if self._is_own_image(side, far):
            raise self._error("mirror.middle", _label(self._entry))
        self._name_alone()
        name, names = self._entry["name"], self._twin_names(self._entry["name"], side)
        old = next((i for i in range(len(self._colliders)) if self._is_twin(i, names, side)), None)
        twin_name = self._unused(names[0]) if old is None else _label(self._colliders[old])
        if old is None:
            old = self._in_its_place(side)
            if old is not None:
                self._rename(_label(self._colliders[old]), twin_name)
        index = len(self._colliders) if old is None else old
        freed = None if old is None else self._delete_object(self._colliders[old])

        shared = {key: value for key, value in self._entry.items() if key not in _PLACING}
        if "to" in self._entry:
            twin = self._between_joints(side, far)
        else:
            twin = self._new_object(side, freed or self._object_name(side, twin_name))
        self._colliders[index : index + 1] = [{**shared, **twin, "name": twin_name}]
        self._list_beside(name, twin_name)
        for entry in (self._entry, self._colliders[index]):
            if "to" in entry and entry["name"] == entry["node"]:  # A list then shows both joints.
                del entry["name"]

        words = [self._say("mirror.made" if old is None else "mirror.updated", twin_name, name)]
        if not self._sides.rest.bound.issuperset((side.carrier, side.opposite)):
            words.append(self._say("mirror.no_rest"))
        return Mirrored(Setup(self._setup).to_dict(), "\n".join(words))

    # Where the twin goes

    def _holder(self, node: int) -> int | None:
        """What a collider that names this node rides on: the parent of an object, or the node."""
        return self._hierarchy.parents[node] if self._is_object(node) else node

    def _carrier(self, node: int) -> int | None:
        return self._sides.carrier(self._holder(node))

    def _is_object(self, node: int) -> bool:
        own = self._hierarchy.nodes[node]
        return not own.is_joint and "shape" in (self._host.describe_object(own) or {})

    def _side(self, node: int) -> _Side:
        sides, nodes = self._sides, self._hierarchy.nodes
        carrier = self._carrier(node)
        if carrier is None:
            raise self._error("mirror.no_joint", _label(self._entry))
        opposite = sides.opposite(carrier)
        if opposite is None:
            raise self._error("mirror.no_side", nodes[carrier].name)
        own, above = _points.matrices_now(self._host, [nodes[node], nodes[carrier]])
        rest, image = sides.rest.matrices[opposite], sides.image(carrier, opposite)
        if not all(map(Placement.of, (own, above, rest, image))):
            raise self._error("scaled_away", nodes[node].name)
        resting = carried(own, above, sides.rest.matrices[carrier])
        reflected = carried(own, above, image)
        scale = _points.largest_scale(reflected) / _points.largest_scale(rest)
        image = carried(reflected, rest, IDENTITY)
        return _Side(carrier, opposite, resting, reflected, image, scale)

    def _is_own_image(self, side: _Side, far: _Side) -> bool:
        """Whether the collider lies across the middle, so that a twin would only double it."""
        if {side.opposite, far.opposite} != {side.carrier, far.carrier}:
            return False
        own = self._shape.outline(side.resting, far.resting)
        radius = _first(self._values.get("radius", 0.0)) * _points.largest_scale(side.resting)
        size = max(radius, *(distance(own[0], point) for point in own))
        return _gap(self._shape.outline(side.reflected, far.reflected), own) <= _SAME * size

    def _in_its_place(self, side: _Side) -> int | None:
        """On a middle joint, a collider of its shape that is about where its twin goes.

        Fit gives a flat trunk two capsules side by side, with names that do not say so.
        """
        if side.carrier != side.opposite or "to" in self._entry:
            return None
        image = self._shape.outline(side.reflected, side.reflected)
        reach = _gap(image, self._shape.outline(side.resting, side.resting)) / 2
        for index, entry in enumerate(self._colliders):
            node = self._names.one(entry.get("node"))
            if node is None or "to" in entry or self._carrier(node) != side.carrier:
                continue
            other, resting = self._shape_of(entry, node), self._side(node).resting
            is_alike = other.kind == self._shape.kind and other.has_size
            if is_alike and _gap(image, other.outline(resting, resting)) < reach:
                return index
        return None

    def _shape_of(self, entry: Mapping[str, Any], node: int) -> _Shape:
        own = self._host.describe_object(self._hierarchy.nodes[node])
        values = filled_from_object("collider", entry, own) if own else entry
        return _Shape(values, self._setup.get("up", self._host.scene().up))

    # The twin

    def _between_joints(self, side: _Side, far: _Side) -> dict[str, Any]:
        """An object follows one joint, so a capsule between two has none."""
        ends = {"start": side, "offset": far}
        points = {key: _at(own.image, self._values.get(key, _ZERO)) for key, own in ends.items()}
        return {
            "node": self._names.path(side.opposite),
            "to": self._names.path(far.opposite),
            **{key: _rounded(point) for key, point in points.items() if any(_rounded(point))},
            **self._radii(side),
        }

    def _new_object(self, side: _Side, name: str) -> dict[str, Any]:
        """It stands where the collider's reflection does, with no scale of its own."""
        values, shape = self._values, self._shape.kind
        pivot = _at(side.image, _ZERO if shape == "capsule" else self._shape.centre)
        axes = _right_handed(side.image)
        placing = [*axes[0], 0.0, *axes[1], 0.0, *axes[2], 0.0, *pivot, 1.0]
        inside = carried(side.image, placing, IDENTITY)
        stretch = [inside[5 * axis] for axis in range(3)]

        keys: dict[str, Any] = self._radii(side)
        if shape == "capsule":
            for key in ("start", "offset"):
                keys[key] = _rounded(_at(inside, values.get(key, _ZERO)))
        elif shape == "box":
            keys["size"] = _rounded([abs(s) * own for s, own in zip(stretch, values["size"])])
        elif shape == "plane":
            keys["normal"] = _rounded([own / s for s, own in zip(stretch, self._shape.normal)])
        keyed = {key: value for key, value in keys.items() if isinstance(value, dict)}
        world_scale = _points.largest_scale(self._sides.rest.now[side.opposite])
        fields = {
            "size": _PLANE_SIZE / self._host.scene().unit / world_scale,
            **{key: _first(value) for key, value in keys.items()},
            "position": pivot,
            "rotation": euler_angles("xyz", axes),
        }
        made = self._host.create_object(shape, name, self._hierarchy.nodes[side.opposite], fields)
        (entry,) = entries_of(self._host, self._setup, [(made, {"shape": shape, **keys})])
        return {**entry, **keyed}

    def _radii(self, side: _Side) -> dict[str, Any]:
        def scaled(radius: Any) -> Any:
            if isinstance(radius, dict):
                return {"keys": [[time, scaled(value)] for time, value in radius["keys"]]}
            return float(f"{radius * side.scale:.6g}")

        values = self._values
        return {key: scaled(values[key]) for key in ("radius", "end_radius") if key in values}

    def _delete_object(self, twin: Mapping[str, Any]) -> str | None:
        """Removes an earlier twin's object, if it has one, and returns the name that this frees."""
        node = self._names.one(twin.get("node"))
        if node is None or not self._is_object(node):
            return None
        own = self._hierarchy.nodes[node]
        lists = (self._setup.get(key, ()) for key in ("colliders", "winds", "explosions"))
        users = [e for entries in lists for e in entries if self._names.one(e.get("node")) == node]
        is_held = len(users) > 1 or self._is_animated(own) or self._carries(node)
        if is_held or not self._host.delete_object(own):
            raise self._error("mirror.held", own.name)
        return own.name

    def _is_animated(self, node: Node) -> bool:
        """Whether it has keys or a constraint, which would go with it."""
        host = self._host
        settings = host.keyed_values(node, [host.current_frame()])
        return bool(settings or list(host.drivers(node)) or host._has_keys(node))

    def _carries(self, node: int) -> bool:
        """Whether another node is its child, or follows it by a constraint."""
        nodes = self._hierarchy.nodes
        followed = (self._host.drivers(other) for other in nodes)
        return node in self._hierarchy.parents or any(nodes[node].handle in f for f in followed)

    # Names

    def _name_alone(self) -> None:
        """Gives the collider a name that no other has, and that outlasts renaming its node."""
        old = name = _label(self._entry)
        if any(_label(other) == old for other in self._colliders[: self._index]):
            name = self._unused(old)
            self._list_beside(old, name)
        self._entry["name"] = name

    def _twin_names(self, name: str, side: _Side) -> list[str]:
        """What the twin of something of this name may be called, likeliest first."""
        nodes = self._hierarchy.nodes
        own, other = (nodes[n].name.rpartition(":")[2] for n in (side.carrier, side.opposite))
        found = [name[: -len(_ENDING)]] if name.endswith(_ENDING) else []
        found += [name.replace(own, other)] if own != other and own in name else []
        return [*found, *flipped(name), name + _ENDING]

    def _is_twin(self, index: int, names: Sequence[str], side: _Side) -> bool:
        entry = self._colliders[index]
        stem, _, number = _label(entry).rpartition(" #")
        if index == self._index or "node" not in entry:
            return False
        if not (_label(entry) in names or (number.isdecimal() and stem in names)):
            return False
        node = self._names.one(entry["node"])  # None if the user has deleted its object.
        return node is None or self._carrier(node) == side.opposite

    def _object_name(self, side: _Side, otherwise: str) -> str:
        own = self._hierarchy.nodes[self._node].name
        name = self._twin_names(own, side)[0] if self._is_object(self._node) else None
        short = (name or f"{otherwise}_{self._shape.kind}").rpartition("|")[2]
        return short.rpartition(":")[2]

    def _unused(self, name: str) -> str:
        taken = set(map(_label, self._colliders))
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        return next(each for each in itertools.chain([name], numbered) if each not in taken)

    def _list_beside(self, name: str, other: str) -> None:
        """Each chain that chose one collider gains another."""
        for chain in self._chains():
            chosen = listed(chain.get("colliders"))
            if name in chosen and other not in chosen:
                chain["colliders"] = [*chosen, other]

    def _rename(self, old: str, new: str) -> None:
        """In the chains' lists, where `old` stays only if another collider has that name too."""
        self._list_beside(old, new)
        if [_label(each) for each in self._colliders].count(old) == 1:
            for chain in (chain for chain in self._chains() if "colliders" in chain):
                chain["colliders"] = [name for name in listed(chain["colliders"]) if name != old]

    def _chains(self) -> Iterator[dict[str, Any]]:
        """Those that see the setup's own colliders."""
        clips = [clip for clip in self._setup.get("clips", ()) if "colliders" not in clip]
        return (chain for own in (self._setup, *clips) for chain in own.get("chains", ()))

    def _find(self, text: str) -> int:
        node = self._names.one(text)
        if node is None:
            raise self._error("mirror.no_node", text)
        return node

    def _say(self, key: str, *names: object) -> str:
        return labels.text(key, self._language).format(*names)

    def _error(self, key: str, name: Any) -> HostError:
        return HostError(self._say(key, name), [str(name)])


def _label(collider: Mapping[str, Any]) -> str:
    """What chains call it."""
    return collider.get("name", collider.get("node", ""))


def _right_handed(matrix: Matrix) -> list[Vector]:
    """Its unit axes. If they are left-handed, the one that is farthest from home turns round."""
    placement = Placement.of(matrix)
    assert placement is not None
    axes = list(placement.axes)
    if dot(cross(axes[0], axes[1]), axes[2]) < 0:
        turned = min(range(3), key=lambda axis: axes[axis][axis])
        axes[turned] = [-part for part in axes[turned]]
    return axes


def _at(matrix: Matrix, point: Vector) -> Vector:
    return list(_points.placed(point, matrix))


def _gap(points: Sequence[Vector], others: Sequence[Vector]) -> float:
    """The farthest that one of the points is from all the others."""
    return max(min(distance(point, other) for other in others) for point in points)


def _rounded(vector: Vector) -> list[float]:
    """Without the noise of a host's single precision."""
    return [round(part, 6) + 0.0 for part in vector]


def _first(value: Any) -> Any:
    """A value, or the first of its keys."""
    return value["keys"][0][1] if isinstance(value, dict) else value
