"""The preview's orthographic camera: what it frames, and where the mouse has taken it."""

from __future__ import annotations

import math
from typing import Sequence

from .qt import QtCore

Point = Sequence[float]

#: The camera travels along an axis on which the character goes this many times its own size.
_TRAVEL = 0.3
#: The share of the view that is framed. The rest is for what lies between the framed points.
_FILL = 0.95


class Camera:
    """Orbits a centre, which travels with an anchor along the axes on which that goes far."""

    def __init__(self) -> None:
        #: In radians, about the up axis and above the horizon.
        self.yaw, self.pitch = 1.1, 0.2
        self.zoom, self.pan = 1.0, QtCore.QPointF()
        #: The index of the axis that points up.
        self.up = 1
        #: Half of the framed height, and the framed radius about the up axis.
        self._height = self._radius = 1.0
        #: The height of the lowest point.
        self.ground = 0.0
        self._centre: Point = (0.0, 0.0, 0.0)
        self._follows = [False] * 3

    @property
    def reach(self) -> float:
        """The size of what is framed, from its centre."""
        return math.hypot(self._height, self._radius)

    def frame(self, anchors: Sequence[Point], clouds: Sequence[Sequence[Point]]) -> None:
        """Frames some moments, each with its anchor and its points."""
        far = _TRAVEL * size(clouds[0])
        self._follows = [max(axis) - min(axis) > far for axis in zip(*anchors)]
        shifts = map(self._shift, anchors)
        points = [minus(point, shift) for cloud, shift in zip(clouds, shifts) for point in cloud]
        self._centre = [(min(axis) + max(axis)) / 2 for axis in zip(*points)]
        arms, up = [minus(point, self._centre) for point in points], self.up
        height = max(abs(arm[up]) for arm in arms)
        radius = max(math.hypot(arm[up - 1], arm[up - 2]) for arm in arms)
        self._height, self._radius = height, max(radius, 0.25 * height) or 1.0
        self.ground = min(point[up] for cloud in clouds for point in cloud)
        self.zoom, self.pan = 1.0, QtCore.QPointF()

    def turn(self, yaw: float, pitch: float) -> None:
        """Orbits by these angles, but never over a pole."""
        self.yaw += yaw
        self.pitch = min(max(self.pitch + pitch, -math.pi / 2), math.pi / 2)

    def face(self, outward: Point) -> None:
        """Goes round to the side that a vector points to, if that is hidden."""
        x, z = outward[(self.up + 2) % 3], outward[(self.up + 1) % 3]
        if math.cos(math.atan2(x, z) - self.yaw) < 0.3 and math.hypot(x, z) > 0.02 * self.reach:
            self.yaw = math.atan2(x, z)

    def view(self, anchor: Point, width: int, height: int) -> Projection:
        """For a widget of this size. The scale suits a low pitch, and stays in an orbit."""
        tall = self._height + 0.25 * self._radius
        scale = 0.5 * _FILL * self.zoom * min(width / self._radius, height / tall)
        centre = [a + b for a, b in zip(self._centre, self._shift(anchor))]
        middle = (width / 2 + self.pan.x(), height / 2 + self.pan.y())
        return Projection(self._axes(), centre, scale, middle)

    def _shift(self, anchor: Point) -> Point:
        return [value * follows for value, follows in zip(anchor, self._follows)]

    def _axes(self) -> list[Point]:
        """The screen's right, its down and the way into it, in the world."""
        angles = (self.yaw, self.pitch)
        (cy, cp), (sy, sp) = map(math.cos, angles), map(math.sin, angles)
        y_up = [(cy, 0.0, -sy), (sy * sp, -cp, cy * sp), (-sy * cp, -sp, -cy * cp)]
        return [[axis[(index + 1 - self.up) % 3] for index in range(3)] for axis in y_up]


class Projection:
    """Takes a point of the world to the screen, when it is called."""

    def __init__(self, axes: Sequence[Point], centre: Point, scale: float, middle: Point) -> None:
        #: The point of the world that the camera orbits, and the pixels in a scene unit.
        self.centre, self.scale = centre, scale
        scaled = [[scale * value for value in axis] for axis in axes]
        self._rows = [(*row, at - dot(row, centre)) for row, at in zip(scaled, (*middle, 0.0))]

    def __call__(self, point: Point) -> QtCore.QPointF:
        (x, y, z), (a, b, c, d), (e, f, g, h) = point, self._rows[0], self._rows[1]
        return QtCore.QPointF(a * x + b * y + c * z + d, e * x + f * y + g * z + h)

    def depth(self, point: Point) -> float:
        """It grows away from the viewer."""
        return dot(point, self._rows[2])

    def matrix(self) -> list[float]:
        """The same, with the depth in pixels too."""
        return [value for column in zip(*self._rows, (0.0, 0.0, 0.0, 1.0)) for value in column]


def size(points: Sequence[Point]) -> float:
    """The diagonal of the box around some points."""
    return math.sqrt(sum((max(axis) - min(axis)) ** 2 for axis in zip(*points)))


def dot(a: Point, b: Point) -> float:
    """The scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def minus(a: Point, b: Point) -> Point:
    """The vector from `b` to `a`."""
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])
