"""Draws the manual's charts from bakes of one strand, with no window. scripts/pictures.py runs it.

Usage: chart_pictures.py FOLDER

It needs Qt, python/ on its path, and a font that has Chinese.
"""

import dataclasses
import math
import os
import sys
from pathlib import Path
from typing import Any, Callable, Dict, List, Mapping, Sequence, Tuple

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from springchain import Scene, setting
from springchain.host import Keys, Tick, bake
from springchain.host.memory import MemoryHost
from springchain.panel.qt import QtCore, QtGui

Point = Tuple[float, float]
#: The places of a strand's joints on each frame, seen from the side.
Motion = List[List[Point]]
Cell = Tuple[str, Callable[[Any], None]]

BONES, LENGTH, LAST = 6, 0.1, 40
PAPER, INK, FAINT, CHAIN, ALARM = "#e9ecf1", "#30343f", "#b4bac6", "#c8501e", "#d01848"
#: In pixels: a strobe's cell, a curve's cell, and a metre in a strobe.
STROBE, CURVE, METRE = (220, 220), (440, 190), 200


class Strand(MemoryHost):
    """It hangs from hips that move, and takes few keys as the real hosts do."""

    def __init__(self, moves: Callable[[float], Point], tilt: float = 0.0) -> None:
        super().__init__(Scene(fps=30, first_frame=0, last_frame=LAST))
        self.key_frames: Sequence[float] = ()
        joint = self.add("Hips", translation=lambda frame: (*moves(frame), 0))
        joint = self.add("S0", joint, rotation=(0, 0, tilt))
        for bone in range(1, BONES + 1):
            joint = self.add(f"S{bone}", joint, translation=(0, -LENGTH, 0))

    def sparse_channels(self, targets: Any, channels: Any, frames: Any) -> Any:
        return [dataclasses.replace(own, takes="spline") for own in channels]

    def write(self, keys: Keys, tick: Tick) -> None:
        self.key_frames = keys.rotation(keys.tracks[0])[0].frames
        super().write(keys, tick)

    def baked(self, chain: Mapping[str, Any], **top: Any) -> Motion:
        bake(self, {**top, "chains": [{"root": "S0", **chain}]})
        joints = list(self.nodes())[1:]
        values = self.sample(joints, range(LAST + 1), lambda _: None)
        places = list(zip(values[12::16], values[13::16]))
        return [places[first : first + len(joints)] for first in range(0, len(places), len(joints))]


def dash(frame: float) -> Point:
    share = min(frame / 10, 1)
    return 0.5 * share * share * (3 - 2 * share), 0.0


def sway(frame: float) -> Point:
    return 0.2 * math.sin(2 * math.tau * frame / LAST), 0.0


def line(painter: Any, points: Sequence[Point], colour: str, width: float) -> None:
    painter.setPen(QtGui.QPen(QtGui.QColor(colour), width))
    painter.drawPolyline(QtGui.QPolygonF([QtCore.QPointF(*point) for point in points]))


def strobe(motion: Motion, left: float, top: float = 60) -> Callable[[Any], None]:
    """Each frame over the last, with the later ones stronger."""

    def draw(painter: Any) -> None:
        for age, joints in enumerate(motion):
            painter.setOpacity(0.2 + 0.8 * (age / (len(motion) - 1)) ** 3)
            line(painter, [(left + METRE * x, top - METRE * y) for x, y in joints], CHAIN, 2)

    return draw


def swing_curve(motion: Motion, first: float, step: float) -> List[Point]:
    """How far the tip is beside the root, over time."""
    swings = (joints[-1][0] - joints[0][0] for joints in motion)
    return [(first + step * frame, 110 - 200 * swing) for frame, swing in enumerate(swings)]


def sheet(path: Path, size: Tuple[int, int], columns: int, cells: Sequence[Cell]) -> None:
    (width, height), rows = size, len(cells) // columns
    image = QtGui.QImage(columns * width, rows * height, QtGui.QImage.Format.Format_RGB32)
    image.fill(QtGui.QColor(PAPER))
    painter = QtGui.QPainter(image)
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    for place, (title, draw) in enumerate(cells):
        painter.save()
        painter.translate(place // rows * width, place % rows * height)
        painter.setPen(QtGui.QColor(INK))
        painter.drawText(14, 24, title)
        draw(painter)
        painter.restore()
    painter.end()
    if not image.save(str(path)):
        raise OSError(f"cannot write {path}")


def draw_sliders(path: Path, language: str) -> None:
    def cell(preset: str, key: str, value: float, **others: Any) -> Cell:
        chain: Dict[str, Any] = {"preset": preset, key: value, **others}
        title = f"{setting(key).label[language]} {value:g}"
        if key == "hold":  # It is posed level, and only falls.
            return title, strobe(Strand(lambda _: (0, 0), math.pi / 2).baked(chain), 55)
        return title, strobe(Strand(dash).baked(chain)[:19], 40)

    cells = [cell("tail", "spring", value, spring_bones=3) for value in (0.2, 0.7)]
    cells += [cell("tail", "inertia", value) for value in (0, 0.9)]
    cells += [cell("hair", "stiffness", value) for value in (0.3, 4)]
    cells += [cell("hair", "hold", value) for value in (0.2, 0.9)]
    sheet(path, STROBE, 4, cells)


def draw_loops(path: Path) -> None:
    def cell(title: str, loop: bool) -> Cell:
        motion = Strand(sway).baked({"preset": "tail"}, loop=loop)
        plays = [swing_curve(motion, 20 + 200 * play, 200 / LAST) for play in (0, 1)]

        def draw(painter: Any) -> None:
            line(painter, [(220, 36), (220, 182)], FAINT, 1)
            for points in plays:
                line(painter, points, CHAIN, 2)
            line(painter, [plays[0][-1], plays[1][0]], ALARM, 4)

        return title, draw

    sheet(path, CURVE, 2, [cell("Loop off: it pops at the seam", False), cell("Loop on", True)])


def draw_keys(path: Path) -> None:
    def cell(share: float) -> Cell:
        strand = Strand(dash)
        motion = strand.baked({"preset": "hair"}, reduce=share, interpolation="spline")
        points = swing_curve(motion, 20, 400 / LAST)

        def draw(painter: Any) -> None:
            line(painter, points, CHAIN, 2)
            painter.setPen(QtGui.QPen(QtGui.QColor(INK), 6))
            for frame in strand.key_frames:
                painter.drawPoint(QtCore.QPointF(*points[round(frame)]))

        return f"Reduce keys {share:g}", draw

    sheet(path, CURVE, 2, [cell(0), cell(0.01)])


def draw_hinges(path: Path) -> None:
    def cell(title: str, **hinge: Any) -> Cell:
        motion = Strand(sway).baked({"preset": "tail", **hinge}, loop=True)
        return title, strobe([[(x - own[0][0], y) for x, y in own] for own in motion], 110)

    ranges = ([-3, 3], [0, 70])
    stopped = [
        cell(f"Hinge range {a} to {b}", hinge=[0, 0, 1], hinge_range=[a, b]) for a, b in ranges
    ]
    sheet(path, STROBE, 3, [cell("No hinge"), *stopped])


def main(folder: str) -> None:
    application = QtGui.QGuiApplication([])
    draw_sliders(Path(folder, "sliders.png"), "en")
    draw_sliders(Path(folder, "sliders-zh.png"), "zh")
    draw_loops(Path(folder, "loops.png"))
    draw_keys(Path(folder, "keys.png"))
    draw_hinges(Path(folder, "hinges.png"))
    application.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
