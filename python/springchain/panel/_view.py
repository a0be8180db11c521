"""Draws one frame of a playback, through a camera that the mouse orbits."""

from __future__ import annotations

import time
from typing import Sequence

from ..errors import Error
from ..host._conflicts import Row
from ..host._figure import Figure
from ..outline import Part
from . import _skin_picture
from . import _widgets as w
from ._camera import Camera, Point, Projection, minus, size
from ._shapes import COLLIDER, corners_of, draw_box, draw_capsule, draw_grid, faded, pen_of
from ._solver import Playback
from .qt import QtCore, QtGui, QtWidgets

#: What the animator may hide.
LAYERS = ("mesh", "bones", "colliders")

_CHAINS = ("#ffb340", "#56c8f5", "#f58bc8", "#8fdc6a", "#b79cff", "#4fe0c0")
_BACKGROUND, _GRID, _SOURCE, _TEXT = "#1d2026", "#2f343d", "#596070", "#aab2c0"
_LINK, _INSIDE = "#c9d1de", "#ff4040"
_HINGE, _BODY, _SKELETON, _CHOSEN = "#e8e2ff", "#aab2c0", "#8a93a5", "#ffffff"
#: The width and the opacity of a hinge's pin, and of the fan between its stops.
_HINGE_PENS = {"hinge": (2.0, 0.9), "hinge_range": (1.0, 0.45)}
#: The colour of a dot where skin shows.
_MARKS = {"skin": _INSIDE, "fixed_skin": "#f0f0f0"}
#: A penetration below this share of the collider's radius is contact.
_TOUCHING = 0.01
#: The opacity of a collider by itself, and over a mesh.
_FILLED, _SHEER = 0.25, 0.0
#: In seconds.
_TRAIL = 0.4
_FRAMING_SAMPLES = 16
_BONES = ("bone", "leaf")


def chain_colour(entry: int) -> QtGui.QColor:
    """The colour of a chain entry, in the list and in the preview."""
    return QtGui.QColor(_CHAINS[entry % len(_CHAINS)])


class View(QtWidgets.QWidget):
    """The character with its solved chains, over their input, and the colliders."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(200, 160)
        self.setCursor(w.Qt.CursorShape.OpenHandCursor)
        self.camera = Camera()
        self.index, self.is_playing = 0, True
        #: How long the last paint held the GIL, which the library does not while it draws.
        self.held_seconds = 0.0
        self._grip = QtCore.QPointF()
        self._playback: Playback | None = None
        self._entries: Sequence[int] = ()
        self._notice = ""
        self._hidden: set[str] = set()
        self._chosen: Row | None = None
        self._parts: dict[int, list[Part]] = {}

    def present(self, playback: Playback | None, entries: Sequence[int], notice: str) -> None:
        """Shows a playback. The camera keeps still unless other chains or frames are in it."""
        old, self._playback = self._playback, playback
        self._entries, self._notice = entries, notice
        if playback is not old:
            self._parts = {}
            if playback and not (old and _subject(old) == _subject(playback)):
                self._frame_all(playback)
        self.update()

    def show_layer(self, layer: str, is_shown: bool) -> None:
        """Shows or hides one of `LAYERS`."""
        self._hidden = self._hidden - {layer} if is_shown else self._hidden | {layer}
        self.update()

    def highlight(self, row: Row | None) -> None:
        """Picks out the bone of a conflict."""
        self._chosen = row
        self.update()

    def turn_to(self, row: Row) -> None:
        """Goes round the character, if that hides the bone of a conflict."""
        playback = self._playback
        bone = playback and self._bone_of(row, playback, self.index)
        if playback and bone:
            points = _extent(playback, self.index) or [bone.end]
            middle = [sorted(axis)[len(points) // 2] for axis in zip(*points)]
            self.camera.face(minus(bone.end, middle))

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        self._grip = w.position(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        drag, self._grip = w.position(event) - self._grip, w.position(event)
        if event.buttons() & w.Qt.MouseButton.LeftButton:
            self.camera.turn(-0.01 * drag.x(), 0.01 * drag.y())
        else:
            self.camera.pan += drag
        self.update()

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        if self._playback:
            self._frame_all(self._playback)
            self.update()

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        self.camera.zoom = min(max(self.camera.zoom * 1.0015 ** event.angleDelta().y(), 0.05), 50.0)
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        started, painter = time.perf_counter(), QtGui.QPainter(self)
        self.held_seconds = 0.0
        try:
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QtGui.QColor(_BACKGROUND))
            if self._playback:
                self._draw(painter, self._playback)
            option = QtGui.QTextOption()
            if not self._playback:
                option.setAlignment(w.Qt.AlignmentFlag.AlignCenter)
            painter.setPen(QtGui.QColor(_TEXT))
            painter.drawText(
                QtCore.QRectF(self.rect().adjusted(10, 8, -10, -8)), self._notice, option
            )
        finally:
            painter.end()
        self.held_seconds += time.perf_counter() - started

    def _solved(self, playback: Playback, index: int) -> list[Part]:
        if index not in self._parts:
            if len(self._parts) > max(_TRAIL * playback.fps, _FRAMING_SAMPLES) + 2:
                del self._parts[next(iter(self._parts))]
            self._parts[index] = list(playback.solved[index])
        return self._parts[index]

    def _anchor(self, playback: Playback, index: int) -> Point:
        """What the camera may travel with: the character, or else the first root."""
        if playback.poses:
            return playback.poses.figure.middle(index)
        bones = self._solved(playback, index)
        return bones[0].start if bones else (0.0, 0.0, 0.0)

    def _frame_all(self, playback: Playback) -> None:
        indices = range(0, len(playback.frames), len(playback.frames) // _FRAMING_SAMPLES + 1)

        def ends(index: int, kinds: Sequence[str]) -> list[Point]:
            parts = [part for part in self._solved(playback, index) if part.kind in kinds]
            runs = (corners_of(p) if p.kind == "box" else (p.start, p.end) for p in parts)
            return [end for run in runs for end in run]

        def cloud(index: int) -> list[Point]:
            own = ends(index, _BONES) + _extent(playback, index) or [(0.0, 0.0, 0.0)]
            # Colliders are framed too, unless they are so far off that the rest would be lost.
            everything = own + ends(index, ("capsule", "box"))
            return everything if size(everything) < 3 * size(own) else own

        self.camera.up = "xyz".index(playback.up)
        self.camera.frame([self._anchor(playback, i) for i in indices], list(map(cloud, indices)))

    def _draw(self, painter: QtGui.QPainter, playback: Playback) -> None:
        index = min(self.index, len(playback.frames) - 1)
        project = self.camera.view(self._anchor(playback, index), self.width(), self.height())
        parts = self._solved(playback, index)
        self._draw_ground(painter, project, parts)
        if "bones" not in self._hidden:
            painter.setPen(pen_of(QtGui.QColor(_SOURCE), 1.5))
            for part in playback.source[index]:
                if part.kind in _BONES:
                    painter.drawLine(project(part.start), project(part.end))
            self._draw_trails(painter, project, playback, index)
        has_mesh = self._draw_character(painter, project, playback, index)

        for part in sorted(parts, key=lambda p: -project.depth(p.start) - project.depth(p.end)):
            self._draw_part(painter, project, part, has_mesh=has_mesh)
        for part in parts:  # On top, as they are what to look at.
            if part.kind in _MARKS:
                painter.setPen(pen_of(QtGui.QColor(_MARKS[part.kind]), 5.0))
                painter.drawPoint(project(part.start))
        bone = self._chosen and self._bone_of(self._chosen, playback, index)
        if bone:
            for colour, width in ((_BACKGROUND, 9.0), (_CHOSEN, 5.0)):
                painter.setPen(pen_of(QtGui.QColor(colour), width))
                painter.drawLine(project(bone.start), project(bone.end))

    def _draw_ground(
        self, painter: QtGui.QPainter, project: Projection, parts: Sequence[Part]
    ) -> None:
        """The plane colliders, or else a grid under the character."""
        camera, colour = self.camera, faded(QtGui.QColor(COLLIDER), 0.3)
        planes: list[tuple[Point, Point]]
        planes = [(part.start, part.end) for part in parts if part.kind == "plane"]
        if not planes or "colliders" in self._hidden:
            normal, colour = [float(axis == camera.up) for axis in range(3)], QtGui.QColor(_GRID)
            planes = [([camera.ground * value for value in normal], normal)]
        for point, normal in planes:
            draw_grid(painter, project, point, normal, project.centre, camera.reach, colour)

    def _draw_character(
        self, painter: QtGui.QPainter, project: Projection, playback: Playback, index: int
    ) -> bool:
        """The skeleton goes first, and so shows only where no mesh is. Returns whether one is."""
        if not playback.poses:
            return False
        figure, pose = playback.poses.figure, playback.poses.at(index)
        world = None if "mesh" in self._hidden else figure.body.world
        if "bones" not in self._hidden:
            points = list(map(project, zip(pose[12::16], pose[13::16], pose[14::16])))
            painter.setPen(pen_of(QtGui.QColor(_SKELETON), 1.0 if world else 2.0))
            for joint, above in figure.bones.items():
                if not world or above in figure.bones:  # A top joint is often left on the floor.
                    painter.drawLine(points[joint], points[above])
            painter.setPen(pen_of(QtGui.QColor(_SKELETON), 5.0))
            for point in () if world else points:
                painter.drawPoint(point)
        if world is None:
            return False
        colours, started = self._joint_colours(figure), time.perf_counter()
        try:
            scene = (world, pose, project.matrix(), colours)
            _skin_picture.draw(painter, self.rect(), *scene, is_moving=self.is_playing)
        except Error:  # Such as a lack of memory. The skeleton is there.
            return False
        self.held_seconds -= time.perf_counter() - started
        return True

    def _joint_colours(self, figure: Figure) -> list[int]:
        by_chain = {None: QtGui.QColor(_BODY), **dict(enumerate(map(chain_colour, self._entries)))}
        return [by_chain[chain].rgb() for chain in figure.chains[: len(figure.body.handles)]]

    def _bone_of(self, row: Row, playback: Playback, index: int) -> Part | None:
        """Outlines have no names, so it is the bone of the chain that starts at the joint."""
        place = playback.poses and playback.poses.figure.places.get(tuple(row.joint))
        if playback.poses is None or place is None:
            return None
        joint = playback.poses.at(index)[16 * place + 12 : 16 * place + 15]
        parts = self._solved(playback, index)
        bones = [part for part in parts if part.kind in _BONES and part.chain == row.chain]
        return min(bones, key=lambda p: size([p.start, joint]), default=None)

    def _draw_part(
        self, painter: QtGui.QPainter, project: Projection, part: Part, *, has_mesh: bool
    ) -> None:
        opacity = _SHEER if has_mesh else _FILLED
        if part.kind in (*_BONES, "link"):
            if "bones" not in self._hidden or part.penetration > _TOUCHING:
                self._draw_bone(painter, project, part, has_mesh=has_mesh)
        elif part.kind in _HINGE_PENS and "bones" not in self._hidden:
            width, opacity = _HINGE_PENS[part.kind]
            painter.setPen(pen_of(faded(QtGui.QColor(_HINGE), opacity), width))
            painter.drawLine(project(part.start), project(part.end))
        elif part.kind == "capsule" and "colliders" not in self._hidden:
            ends = project(part.start), project(part.end)
            draw_capsule(painter, *ends, part, project.scale, opacity)
        elif part.kind == "box" and "colliders" not in self._hidden:
            draw_box(painter, [project(corner) for corner in corners_of(part)], part, opacity)

    def _colour(self, part: Part) -> QtGui.QColor:
        if part.penetration > _TOUCHING:
            return QtGui.QColor(_INSIDE)
        if part.chain is None:
            return faded(QtGui.QColor(_LINK), 0.3)
        return chain_colour(self._entries[part.chain])

    def _draw_bone(
        self, painter: QtGui.QPainter, project: Projection, part: Part, *, has_mesh: bool
    ) -> None:
        """Over a mesh it is a thin line, unless it is in a collider."""
        colour, start, end = self._colour(part), project(part.start), project(part.end)
        if has_mesh and part.penetration <= _TOUCHING:
            if part.chain is not None:
                painter.setPen(pen_of(faded(colour.darker(220), 0.55), 1.0))
                painter.drawLine(start, end)
            return
        if part.chain is not None and part.radius * project.scale > 2 and not has_mesh:
            painter.setPen(pen_of(faded(colour, 0.2), 2 * part.radius * project.scale))
            painter.drawLine(start, end)
        painter.setPen(pen_of(colour, 1.0 if part.chain is None else 2.5))
        painter.drawLine(start, end)
        if part.chain is not None:
            painter.setPen(pen_of(colour.lighter(125), 5.5))
            painter.drawPoint(start)

    def _draw_trails(
        self, painter: QtGui.QPainter, project: Projection, playback: Playback, index: int
    ) -> None:
        """The path of each chain's tip over the last moments."""
        count = min(round(_TRAIL * playback.fps), len(playback.frames) - 1)
        ages = range(1 + (count if playback.loops else min(count, index)))
        indices = [(index - age) % len(playback.frames) for age in ages]
        tips = [[p for p in self._solved(playback, i) if p.kind == "leaf"] for i in indices]
        for path in zip(*tips):
            colour, points = self._colour(path[0]), [project(part.end) for part in path]
            for age, (newer, older) in enumerate(zip(points, points[1:])):
                painter.setPen(pen_of(faded(colour, 0.45 * (1 - age / count)), 1.0))
                painter.drawLine(newer, older)


def _extent(playback: Playback, index: int) -> list[Point]:
    return playback.poses.points(index) if playback.poses else []


def _subject(playback: Playback) -> object:
    return playback.roots, playback.frames, playback.up, playback.poses is None
