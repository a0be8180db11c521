"""The little geometry that authoring needs: where to put things, and how big to draw them."""

from __future__ import annotations

import math
from array import array
from typing import Sequence

from .protocol import Host, Node

Matrix = Sequence[float]


def matrices_now(host: Host, nodes: Sequence[Node]) -> list[Matrix]:
    """The world matrices that the viewport shows."""
    values = host.sample(nodes, [host.current_frame()], lambda done: None)
    return [list(values[16 * place : 16 * place + 16]) for place in range(len(nodes))]


def length(vector: Sequence[float]) -> float:
    """A vector's length."""
    return math.sqrt(sum(value * value for value in vector))


def distance(one: Sequence[float], other: Sequence[float]) -> float:
    """From one point to another."""
    return length([b - a for a, b in zip(one, other)])


def between(start: Matrix, end: Matrix) -> list[float]:
    """From one matrix's origin to another's, in the world."""
    return [end[12 + axis] - start[12 + axis] for axis in range(3)]


def largest_scale(matrix: Matrix) -> float:
    """World units per unit of a radius in the matrix's space. It is 1 if the node is hidden."""
    return max(length(matrix[start : start + 3]) for start in (0, 4, 8)) or 1.0


def extent(matrices: Sequence[Matrix]) -> float:
    """The longest side of the box round the matrices' origins."""
    columns = zip(*(matrix[12:15] for matrix in matrices))
    return max((max(values) - min(values) for values in columns), default=0.0)


def to_local(matrix: Matrix, vector: Sequence[float]) -> list[float]:
    """A world vector along the matrix's axes, which are taken as square to each other."""
    axes = [matrix[start : start + 3] for start in (0, 4, 8)]
    return [sum(a * v for a, v in zip(axis, vector)) / (length(axis) ** 2 or 1.0) for axis in axes]


def placed(points: Sequence[float], matrix: Matrix) -> array[float]:
    """Points, flat, taken through a matrix."""
    moved, columns = array("d", points), [points[axis::3] for axis in range(3)]
    for axis in range(3):
        a, b, c, shift = matrix[axis::4]
        moved[axis::3] = array("d", [a * x + b * y + c * z + shift for x, y, z in zip(*columns)])
    return moved


def side_by_side(matrices: Sequence[Matrix]) -> list[int]:
    """An order in which each origin is beside the last, as along a row or around a ring."""

    def distance(a: int, b: int) -> float:
        return length(between(matrices[a], matrices[b]))

    left = list(range(len(matrices)))
    order: list[int] = []
    while left:
        if order:
            order.append(min(left, key=lambda other: distance(order[-1], other)))
        else:
            order.append(max(left, key=lambda other: distance(left[-1], other)))
        left.remove(order[-1])
    return order


def box_wire(centre: Sequence[float], size: Sequence[float]) -> list[tuple[float, float, float]]:
    """One line along all the edges of a box. It takes three of them twice."""
    # Each bit of a corner's number is its side along one axis.
    corners = (0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4)

    def along(axis: int, corner: int) -> float:
        return centre[axis] + size[axis] * ((corner >> axis & 1) - 0.5)

    return [(along(0, corner), along(1, corner), along(2, corner)) for corner in corners]
