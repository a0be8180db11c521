"""Colliders and forces as wireframe curves, which never render."""

from __future__ import annotations

import math
from typing import Any, Mapping, Sequence, Tuple

from maya import cmds

from ..host import _points, _stored
from . import _attributes, _graph

_FIELDS = "springchainObject"
#: The setup keys that each kind of object holds itself. All have a "size" too, which is a setup key
#: for a box, and for the others a length to draw them at.
_OWN_KEYS = {
    "capsule": ("radius", "end_radius", "start", "offset"),
    "sphere": ("radius",),
    "box": ("offset",),
    "plane": ("normal", "offset"),
    "wind": ("direction",),
    "explosion": (),
}
_LENGTHS = ("radius", "end_radius", "start", "offset", "size")
_SHAPES = ("capsule", "sphere", "box", "plane")

_Point = Tuple[float, float, float]


def create(kind: str, name: str, parent: str | None, fields: Mapping[str, Any]) -> str:
    selection = cmds.ls(selection=True, long=True) or []
    node = cmds.curve(name=_graph.legal_name(name), degree=1, point=_wire(kind, fields))
    node = f"|{node.rpartition('|')[2]}"
    _save(node, kind, fields)
    if kind not in _SHAPES:
        _attributes.add(node, "strength", 1.0)
    if parent is not None:
        (child,) = cmds.parent(node, parent, relative=True)
        node = f"{parent}|{child.rpartition('|')[2]}"
    if "position" in fields:
        cmds.setAttr(f"{node}.translate", *fields["position"])
        cmds.setAttr(f"{node}.rotate", *(angle / _graph.radians() for angle in fields["rotation"]))
    # The new curve took the selection, and the next object would be made on it.
    cmds.select(clear=True)
    if selection:
        cmds.select(selection, replace=True, noExpand=True)
    return node


def every() -> list[str]:
    """The objects in the scene, by long name."""
    return _graph.having(_FIELDS)


def delete(node: str) -> bool:
    if _graph.is_referenced(node) or any(cmds.lockNode(node, query=True, lock=True) or []):
        return False
    cmds.delete(node)
    return True


def describe(node: str) -> dict[str, Any] | None:
    kind, fields = _load(node)
    if kind is None:
        return None
    if kind != "box":
        fields.pop("size", None)
    return {"shape": kind, **fields} if kind in _SHAPES else fields


def update(node: str, changes: Mapping[str, Any]) -> None:
    kind, fields = _load(node)
    if kind is not None:
        fields.update(changes)
        fields = {key: value for key, value in fields.items() if value is not None}
        _save(node, kind, fields)
        cmds.curve(node, replace=True, degree=1, point=_wire(kind, fields))


def _save(node: str, kind: str, fields: Mapping[str, Any]) -> None:
    """Lengths are stored in centimetres, so that a change of working unit resizes nothing."""
    own = {key: fields[key] for key in (*_OWN_KEYS[kind], "size") if key in fields}
    stored = {"kind": kind, "fields": _scaled(own, _graph.centimetres())}
    _graph.write_text(node, _FIELDS, _stored.encode(stored))


def _load(node: str) -> tuple[str | None, dict[str, Any]]:
    text = _graph.read_text(node, _FIELDS)
    if text is None:
        return None, {}
    return _stored.decode(
        text,
        f'the object "{node}"',
        lambda stored: (stored["kind"], _scaled(stored["fields"], 1 / _graph.centimetres())),
    )


def _scaled(fields: Mapping[str, Any], factor: float) -> dict[str, Any]:
    def scale(value: Any) -> Any:
        if isinstance(value, dict):  # A keyed value.
            return {"keys": [[time, scale(key)] for time, key in value["keys"]]}
        return [scale(part) for part in value] if isinstance(value, list) else value * factor

    return {key: scale(value) if key in _LENGTHS else value for key, value in fields.items()}


def _wire(kind: str, fields: Mapping[str, Any]) -> list[_Point]:
    """One line that draws the object. It is laid out along Z, and then turned onto its axis."""
    size, (origin, axis) = fields["size"], _placing(kind, fields)
    if kind == "box":
        return _points.box_wire(origin, size)
    if kind in ("capsule", "sphere"):
        radius = _first(fields.get("radius", 0.0))
        length = math.sqrt(sum(part * part for part in axis))
        line = _capsule(length, radius, _first(fields.get("end_radius", radius)))
    elif kind == "plane":
        square = [(1, 0, 0), (1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 0, 0)]
        line = [(x * size, y * size, z * size) for x, y, z in [*square, (0, 0, 0), (0, 0, 0.5)]]
    elif kind == "wind":
        barbs = [(0.15, 0), (-0.15, 0), (0, 0.15), (0, -0.15)]
        head = [point for x, y in barbs for point in ((0, 0, 1), (x, y, 0.7))]
        line = [(x * size, y * size, z * size) for x, y, z in [(0, 0, 0), *head]]
    else:
        rays = [(x, y, z) for x in (-0.3, 0.3) for y in (-0.3, 0.3) for z in (-0.3, 0.3)]
        line = [(x * size, y * size, z * size) for ray in rays for x, y, z in ((0, 0, 0), ray)]
    return [(x + origin[0], y + origin[1], z + origin[2]) for x, y, z in _along(axis, line)]


def _placing(kind: str, fields: Mapping[str, Any]) -> tuple[Sequence[float], Sequence[float]]:
    """Where an object's line starts, and its axis."""
    zero, offset = (0.0, 0.0, 0.0), fields.get("offset")
    if kind == "capsule":
        start = fields.get("start", zero)
        return start, [end - begin for begin, end in zip(start, offset or zero)]
    axis = fields.get("normal") or fields.get("direction") or zero
    if isinstance(offset, (int, float)):  # A plane's distance along its normal.
        return [offset * part / _points.length(axis) for part in axis], axis
    return offset or zero, axis


def _first(value: Any) -> float:
    return value["keys"][0][1] if isinstance(value, dict) else value


def _capsule(length: float, radius: float, end_radius: float) -> list[_Point]:
    """Two outlines at right angles, and a ring at each end."""
    steps = [step * math.pi / 12 for step in range(25)]
    outline = [(radius * math.cos(a), -radius * math.sin(a)) for a in steps[:13]]
    outline += [(end_radius * math.cos(a), length - end_radius * math.sin(a)) for a in steps[12:]]

    def ring(size: float, z: float) -> list[_Point]:
        return [(size * math.cos(a), size * math.sin(a), z) for a in steps]

    near = ring(radius, 0.0)
    line = [(x, 0.0, z) for x, z in outline] + ring(end_radius, length) + near + near[1:6]
    return line + [(0.0, y, z) for y, z in [*outline, outline[0]]]


def _along(axis: Sequence[float], line: Sequence[_Point]) -> list[_Point]:
    tilt, heading = math.atan2(math.hypot(axis[0], axis[1]), axis[2]), math.atan2(axis[1], axis[0])
    turned = []
    for x, y, z in line:
        x, z = x * math.cos(tilt) + z * math.sin(tilt), z * math.cos(tilt) - x * math.sin(tilt)
        cos, sin = math.cos(heading), math.sin(heading)
        turned.append((x * cos - y * sin, x * sin + y * cos, z))
    return turned
