"""Colliders and the ground, as the preview paints them."""

from __future__ import annotations

import math
from typing import Sequence

from ..outline import Part
from . import _widgets as w
from ._camera import Point, Projection, dot
from .qt import QtCore, QtGui

COLLIDER = "#7fa8f0"


def draw_capsule(
    painter: QtGui.QPainter,
    start: QtCore.QPointF,
    end: QtCore.QPointF,
    part: Part,
    scale: float,
    opacity: float,
) -> None:
    """The outline of two circles and the tangents between them."""
    (a, big), (b, small) = sorted(
        [(start, part.radius * scale), (end, part.end_radius * scale)], key=lambda each: -each[1]
    )
    apart = math.hypot(b.x() - a.x(), b.y() - a.y())
    heading = math.atan2(b.y() - a.y(), b.x() - a.x())
    opening = math.acos((big - small) / apart) if apart > big - small else 0.0
    arcs = [(a, big, heading + opening, 2 * (math.pi - opening))]
    arcs += [(b, small, heading - opening, 2 * opening)] if opening else []
    points = [
        centre + QtCore.QPointF(math.cos(angle), math.sin(angle)) * radius
        for centre, radius, first, sweep in arcs
        for angle in (first + sweep * step / 20 for step in range(21))
    ]
    _draw_surface(painter, points, part, opacity)


def draw_box(
    painter: QtGui.QPainter, corners: Sequence[QtCore.QPointF], part: Part, opacity: float
) -> None:
    """Six faces, two of which cover each point, so each is half as strong as a capsule."""
    for across, a, b in ((1, 2, 4), (2, 4, 1), (4, 1, 2)):
        for first in (0, across):
            _draw_surface(
                painter, [corners[first + i] for i in (0, a, a + b, b)], part, opacity / 2
            )


def corners_of(box: Part) -> list[Point]:
    """Each bit of a corner's index is its side along one axis."""
    corners: list[Point] = [box.start]
    for axis in box.half_axes:
        corners = [[c + side * a for c, a in zip(at, axis)] for side in (-1, 1) for at in corners]
    return corners


def _draw_surface(
    painter: QtGui.QPainter, points: Sequence[QtCore.QPointF], part: Part, opacity: float
) -> None:
    """A collider that keeps chains in is dashed and empty."""
    pen = pen_of(faded(QtGui.QColor(COLLIDER), 0.8 if opacity else 0.55), 1.0)
    if part.inside:
        pen.setStyle(w.Qt.PenStyle.DashLine)
    painter.setPen(pen)
    painter.setBrush(faded(QtGui.QColor(COLLIDER), 0.0 if part.inside else opacity))
    painter.drawPolygon(QtGui.QPolygonF(list(points)))


def draw_grid(
    painter: QtGui.QPainter,
    project: Projection,
    point: Point,
    normal: Point,
    near: Point,
    reach: float,
    colour: QtGui.QColor,
) -> None:
    """A patch of a plane under `near`. Its lines keep still in the world, and so show travel."""
    least = min(range(3), key=lambda axis: abs(normal[axis]))
    u = _cross(normal, [float(axis == least) for axis in range(3)])
    u = [value / math.sqrt(dot(u, u)) for value in u]
    v, height, cell = _cross(normal, u), dot(point, normal), reach / 4

    def at(first: float, second: float) -> QtCore.QPointF:
        return project(
            [n * height + cell * (a * first + b * second) for n, a, b in zip(normal, u, v)]
        )

    painter.setPen(pen_of(colour, 1.0))
    s, t = round(dot(near, u) / cell), round(dot(near, v) / cell)
    for line in range(-4, 5):
        painter.drawLine(at(s + line, t - 4), at(s + line, t + 4))
        painter.drawLine(at(s - 4, t + line), at(s + 4, t + line))


def pen_of(colour: QtGui.QColor, width: float) -> QtGui.QPen:
    """A pen with round ends."""
    pen = QtGui.QPen(colour)
    pen.setWidthF(width)
    pen.setCapStyle(w.Qt.PenCapStyle.RoundCap)
    return pen


def faded(colour: QtGui.QColor, opacity: float) -> QtGui.QColor:
    """The colour at that opacity."""
    return QtGui.QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def _cross(a: Point, b: Point) -> Point:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])
