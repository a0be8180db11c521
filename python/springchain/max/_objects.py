"""3ds Max's own objects as colliders, winds and explosions. An explosion is a spherical Wind."""

from __future__ import annotations

import math
from typing import Any, Mapping, Sequence

from ..host._angles import euler_axes
from ._runtime import at, class_of, fn, from_matrix, handle_of, rt, to_matrix

_ROUND = ("capsule", "sphere", "geosphere")
COLLIDERS = (*_ROUND, "box", "plane")
CLASSES = (*COLLIDERS, "wind")

#: A user property that holds a collider's own handle. A clone copies it, and so names its original.
_MARK = "springchain_collider"

#: A Box's parameters along its X, Y and Z. It stands on its origin.
_SIDES = ("width", "length", "height")

_BETWEEN_CAP_CENTRES = 1
_SPHERICAL = 1


def create(kind: str, name: str, parent: Any, fields: Mapping[str, Any]) -> Any:
    """Makes an object at `parent`, from setup keys in its space. Each one's own axis is Z."""
    size, setback = fields.get("size", 10.0), 0.0
    origin = fields.get("start" if kind == "capsule" else "offset", (0.0, 0.0, 0.0))
    axis = fields.get("normal") or fields.get("direction")
    if kind == "capsule":
        axis = [end - start for start, end in zip(origin, fields["offset"])]
        length, setback = _length(axis), fields["radius"]
        node = rt.Capsule(radius=fields["radius"], height=length, heighttype=_BETWEEN_CAP_CENTRES)
    elif kind == "sphere":
        node = rt.Sphere(radius=fields["radius"])
    elif kind == "box":
        node, setback = rt.Box(**dict(zip(_SIDES, size))), size[2] / 2
    elif kind == "plane":
        node = rt.Plane(length=size, width=size)
    else:
        wind_type = _SPHERICAL if kind == "explosion" else 0
        node = rt.Wind(strength=1.0, decay=0.0, turbulence=0.0, windtype=wind_type, iconsize=size)
    z = [value / _length(axis) for value in axis] if axis and any(axis) else [0.0, 0.0, 1.0]
    # A Capsule's origin is at its very tip, one radius before the first cap's centre.
    axes = from_matrix(rt.matrixFromNormal(rt.Point3(*z)))[:12]
    if kind == "box":  # Its sides are along its parent's axes.
        axes = [float(index % 5 == 0) for index in range(12)]
    local = to_matrix([*axes, *(own - setback * along for own, along in zip(origin, z)), 1.0])
    if "position" in fields:
        rows = (*euler_axes("xyz", fields["rotation"]), fields["position"])
        local = local * to_matrix([value for row in rows for value in (*row, 0.0)])
    node.name = name
    node.renderable = False
    node.xray = True
    node.transform = local if parent is None else local * parent.transform
    node.parent = parent
    if kind in COLLIDERS:
        mark(node)
    return node


def mark(node: Any) -> None:
    """Makes a collider's clones known as such."""
    rt.setUserProp(node, _MARK, handle_of(node))


def marked_handle(node: Any) -> int | None:
    """The handle of the collider that this node is, or was cloned from."""
    text = str(fn.getUserProp(node, _MARK))
    return int(text) if text.isdecimal() else None


def describe(node: Any, frame: float) -> dict[str, Any] | None:
    """The setup keys that an object holds, in its node's space."""
    shape = node.baseObject
    kind = class_of(shape)
    if kind not in CLASSES:
        return None
    with at(frame):
        offset = _object_offset(node)
        z, origin, scale = list(offset[8:11]), list(offset[12:15]), _largest_scale(offset)
        if kind == "plane":
            return {"shape": "plane", "offset": origin, "normal": z}
        if kind == "box":
            sides = [getattr(shape, name) for name in _SIDES]
            size = [
                sum(abs(offset[4 * own + axis] * sides[own]) for own in range(3))
                for axis in range(3)
            ]
            centre = [o + v * sides[2] / 2 for o, v in zip(origin, z)]
            return {"shape": "box", "offset": centre, "size": size}
        if kind == "wind":
            if shape.windtype == _SPHERICAL:
                return {"offset": origin}
            return {"direction": z, "turbulence": min(abs(shape.turbulence), 10.0)}
        radius = shape.radius
        if kind != "capsule":
            return {"shape": "sphere", "offset": origin, "radius": radius * scale}
        height = shape.height
        caps = 2 * radius if shape.heighttype == _BETWEEN_CAP_CENTRES else 0.0
    start, end = (
        [o + math.copysign(along, height) * v for o, v in zip(origin, z)]
        for along in (radius, max(abs(height) + caps - radius, radius))
    )
    return {"shape": "capsule", "start": start, "offset": end, "radius": radius * scale}


def update(node: Any, fields: Mapping[str, Any]) -> None:
    """Stores those keys that `describe` reads from an object's parameters."""
    shape = node.baseObject
    kind = class_of(shape)
    numbers = {key: float(v) for key, v in fields.items() if isinstance(v, (int, float))}
    if kind == "wind":
        for key in {"strength", "turbulence"} & numbers.keys():
            setattr(shape, key, numbers[key])
    elif kind == "box" and "size" in fields:
        offset = _object_offset(node)
        for own, name in enumerate(_SIDES):
            edge = offset[4 * own : 4 * own + 3]
            along = sum(abs(part) * extent for part, extent in zip(edge, fields["size"]))
            setattr(shape, name, math.copysign(along / _length(edge) ** 2, getattr(shape, name)))
    elif kind in _ROUND and "radius" in numbers:
        radius = numbers["radius"] / _largest_scale(_object_offset(node))
        if kind == "capsule":
            _keep_cap_centres(node, radius - shape.radius)
        shape.radius = radius


def is_own_parameter(node: Any, setting: str) -> bool:
    """Whether `keyed_values` always gives the setting, so that it needs no attribute."""
    return setting == "strength" and class_of(node.baseObject) == "wind"


def keyed_values(node: Any, frames: Sequence[float]) -> dict[str, Sequence[float]]:
    """A Wind's strength at each frame, or a collider's radius if that is animated."""
    shape = node.baseObject
    kind = class_of(shape)
    if kind == "wind":
        return {"strength": values_at(shape, "strength", frames)}
    radii = values_at(shape, "radius", frames) if kind in _ROUND else []
    if len(set(radii)) < 2:
        return {}
    with at(frames[0]):
        scale = _largest_scale(_object_offset(node))
    return {"radius": [scale * radius for radius in radii]}


def values_at(owner: Any, name: str, frames: Sequence[float]) -> list[float]:
    """An animatable number at each frame."""
    values = []
    for frame in frames:
        with at(frame):
            values.append(float(getattr(owner, name)))
    return values


def _keep_cap_centres(node: Any, growth: float) -> None:
    """Moves a Capsule back along its axis by as much as its radius is about to grow."""
    shape = node.baseObject
    direction = math.copysign(1.0, shape.height)
    if shape.heighttype != _BETWEEN_CAP_CENTRES:
        shape.height += 2 * growth * direction
    world, z = list(from_matrix(node.transform)), from_matrix(node.objectTransform)[8:11]
    world[12:15] = [o - growth * direction * v for o, v in zip(world[12:15], z)]
    node.transform = to_matrix(world)


def _object_offset(node: Any) -> Sequence[float]:
    """The object in its node's space, which differs once the pivot has been moved."""
    return from_matrix(node.objectTransform * rt.inverse(node.transform))


def _largest_scale(matrix: Sequence[float]) -> float:
    return max(_length(matrix[row : row + 3]) for row in (0, 4, 8))


def _length(vector: Sequence[float]) -> float:
    return math.sqrt(sum(value * value for value in vector))
