"""Meshes for the sample character, so that the sample panel has a skin to draw.

Each is a stack of rings, and each vertex is given in the space of the one joint that moves it.
"""

from __future__ import annotations

import math
from typing import Sequence

from .. import _sample
from ..channels import IDENTITY
from ..host._points import matrices_now, placed, to_local
from ..host.memory import MemoryHost
from ..skin import Skin

_SIDES = 16


def dress(host: MemoryHost) -> None:
    """Adds them to `_sample.character`."""
    torso = [("Hips", -0.13, 0.0), ("Hips", -0.1, 0.1), ("Hips", 0.0, 0.125), ("Hips", 0.12, 0.095)]
    torso += [("Chest", 0.0, 0.125), ("Chest", 0.08, 0.11), ("Chest", 0.12, 0.04)]
    head = [("Head", -0.11 * math.cos(a / 3), 0.11 * math.sin(a / 3)) for a in range(1, 10)]
    _lathe(host, "Body", [*torso, *head, ("Head", 0.11, 0.0)], axis=1)
    for side in "LR":
        thigh, knee, foot = (f"{joint}_{side}" for joint in ("Thigh", "Knee", "Foot"))
        leg = [(foot, -0.04, 0.0), (foot, -0.03, 0.04), (foot, 0.04, 0.033), (knee, -0.14, 0.052)]
        leg += [(knee, -0.03, 0.048), (thigh, -0.38, 0.052), (thigh, -0.05, 0.064)]
        _lathe(host, f"Leg_{side}", [*leg, (thigh, 0.04, 0.0)], axis=1)
    for name, radii in (("Tail", (3, 4, 5, 5.5, 5, 4, 2.5)), ("Ponytail", (2, 4, 4.5, 3.5, 2))):
        rings = [(f"{name}{index}", 0.0, radius / 100) for index, radius in enumerate(radii)]
        ends = (rings[0][0], 0.04, 0.0), (rings[-1][0], -0.08, 0.0)
        _lathe(host, f"{name}Mesh", [ends[1], *rings[::-1], ends[0]], axis=2)
    _skirt(host)


def _lathe(
    host: MemoryHost, name: str, rings: Sequence[tuple[str, float, float]], axis: int
) -> None:
    """Each ring is a joint, a place along its axis, and a radius."""
    vertices = []
    for joint, along, radius in rings:
        for angle in (math.tau * side / _SIDES for side in range(_SIDES)):
            point = (along, radius * math.cos(angle), radius * math.sin(angle))
            vertices.append((joint, [point[(index - axis) % 3] for index in range(3)]))
    _add(host, name, vertices, _SIDES)


def _skirt(host: MemoryHost) -> None:
    angles = [math.tau * pleat / _sample._PLEATS for pleat in range(_sample._PLEATS)]
    vertices = []
    for row, beyond in ((3, 1), (3, 0), (2, 0), (1, 0), (0, 0)):
        for pleat, angle in enumerate(angles):
            step = (0.025 * math.sin(angle), -0.1, 0.025 * math.cos(angle))
            vertices.append((f"Skirt{pleat}_{row}", [beyond * value for value in step]))
    vertices += [("Hips", [0.1 * math.sin(a), 0.11, 0.1 * math.cos(a)]) for a in angles]
    _add(host, "Skirt", vertices, _sample._PLEATS)


def _add(
    host: MemoryHost, name: str, vertices: Sequence[tuple[str, Sequence[float]]], sides: int
) -> None:
    triangles = []
    for own in range(sides, len(vertices)):
        beside = own - own % sides + (own + 1) % sides
        triangles += [(own - sides, beside, own), (own - sides, beside - sides, beside)]
    joints = list(dict.fromkeys(joint for joint, _ in vertices))
    nodes = {node.name: node for node in host.nodes()}
    rest = dict(zip(joints, matrices_now(host, [nodes[joint] for joint in joints])))
    points = [placed(point, rest[joint]) for joint, point in vertices]
    handles, binds = [nodes[joint].handle for joint in joints], list(map(_inverse, rest.values()))
    weights = [1.0] * len(points), [joints.index(joint) for joint, _ in vertices]
    host.add(name, is_joint=False, skin=Skin(name, points, triangles, handles, binds, *weights))


def _inverse(matrix: Sequence[float]) -> list[float]:
    """Of a matrix with no scale."""
    columns = [*IDENTITY[0:3], *IDENTITY[4:7], *IDENTITY[8:11], *(-v for v in matrix[12:15])]
    turned = [to_local(matrix, columns[first : first + 3]) for first in (0, 3, 6, 9)]
    return [value for column, last in zip(turned, (0, 0, 0, 1)) for value in (*column, last)]
