"""A character's skins as an image, which the library draws."""

from __future__ import annotations

import math
from typing import Sequence

from ..channels import carry
from ..host._world import HostWorld
from .qt import QtCore, QtGui

#: A larger view is drawn with this many pixels and stretched, which bounds a frame's time.
_MOVING_PIXELS, _STILL_PIXELS = 300_000, 1_000_000
_LONGEST_SIDE = 4096


def draw(
    painter: QtGui.QPainter,
    area: QtCore.QRect,
    world: HostWorld,
    pose: Sequence[float],
    view: Sequence[float],
    colours: Sequence[int],
    *,
    is_moving: bool,
) -> None:
    """`view` is a matrix from the scene to the painter's pixels, with Z away from the viewer."""
    width, height = max(area.width(), 1), max(area.height(), 1)
    scale = min(
        painter.device().devicePixelRatioF(),
        math.sqrt((_MOVING_PIXELS if is_moving else _STILL_PIXELS) / (width * height)),
        _LONGEST_SIDE / max(width, height),
    )
    columns, rows = max(int(scale * width), 1), max(int(scale * height), 1)
    scaled = [value * (1 if index == 15 else scale) for index, value in enumerate(view)]
    placed = carry(scaled, 1, [0] * len(colours), pose[: 16 * len(colours)])
    pixels = world.draw_skins(placed, colours, columns, rows)
    image = QtGui.QImage(pixels, columns, rows, QtGui.QImage.Format.Format_ARGB32_Premultiplied)
    painter.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(QtCore.QRectF(0, 0, columns / scale, rows / scale), image)
