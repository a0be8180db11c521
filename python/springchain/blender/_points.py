"""The keyframes of one F-curve, read, cut, joined and written in bulk."""

from __future__ import annotations

import base64
import bisect
import itertools
import zlib
from array import array
from typing import Any, Iterable, Sequence

from ..host import KeyCurve
from ..host._spans import NEAR, Span
from . import _bezier

#: A keyframe's properties, with the type and count of their numbers. Stored data has this order.
_COLUMNS = {
    "co": ("f", 2),
    "handle_left": ("f", 2),
    "handle_right": ("f", 2),
    "handle_left_type": ("i", 1),
    "handle_right_type": ("i", 1),
    "interpolation": ("i", 1),
    "easing": ("i", 1),
    "type": ("i", 1),
    "back": ("f", 1),
    "amplitude": ("f", 1),
    "period": ("f", 1),
}
_KEY_BYTES = sum(4 * size for _, size in _COLUMNS.values())
#: Blender's numbers for these choices, which files store and so never change.
_FREE, _ALIGNED, _AUTO_CLAMPED = 0, 3, 4
_CONSTANT, _LINEAR, _BEZIER = 0, 1, 2


class Points:
    """Keys in ascending time, as one array per property."""

    def __init__(self, count: int = 0) -> None:
        self._columns: dict[str, Any] = {
            name: array(kind, bytes(4 * size * count)) for name, (kind, size) in _COLUMNS.items()
        }

    def __len__(self) -> int:
        return len(self._columns["type"])

    @property
    def frames(self) -> Sequence[float]:
        """Each key's time."""
        return self._columns["co"][0::2]

    @property
    def values(self) -> Sequence[float]:
        """Each key's value."""
        return self._columns["co"][1::2]

    @staticmethod
    def linear(frames: Sequence[float], values: Sequence[float]) -> Points:
        """New keys, joined by lines."""
        points, count = Points(len(frames)), len(frames)
        columns = points._columns
        columns["co"][0::2], columns["co"][1::2] = array("f", frames), array("f", values)
        columns["interpolation"] = array("i", [_LINEAR]) * count
        for side in ("handle_left", "handle_right"):
            columns[side] = columns["co"][:]
            columns[f"{side}_type"] = array("i", [_AUTO_CLAMPED]) * count
        return points

    @staticmethod
    def of(curve: KeyCurve) -> Points:
        """New keys. A spline's are Bezier keys with aligned handles."""
        points, count = Points.linear(curve.frames, curve.values), len(curve.frames)
        if curve.slopes is None:
            return points
        columns, frames = points._columns, points.frames
        columns["interpolation"] = array("i", [_BEZIER]) * count
        beside = [frames[0] - 1, *frames, frames[-1] + 1]
        for side, neighbours in (("handle_left", beside), ("handle_right", beside[2:])):
            # Heights come from the times as they are stored, so that the slopes are kept.
            times = array("f", (at + (other - at) / 3 for at, other in zip(frames, neighbours)))
            keys = zip(times, frames, points.values, curve.slopes)
            heights = array("f", (value + (time - at) * slope for time, at, value, slope in keys))
            columns[side][0::2], columns[side][1::2] = times, heights
            columns[f"{side}_type"] = array("i", [_ALIGNED]) * count
        return points

    @staticmethod
    def read(curve: Any) -> Points:
        """An F-curve's keys."""
        points = Points(len(curve.keyframe_points))
        for name, column in points._columns.items() if points else ():
            curve.keyframe_points.foreach_get(name, column)
        return points

    @staticmethod
    def joined(parts: Iterable[Points]) -> Points:
        """The parts, which must be in order, as one."""
        points = Points()
        for part in parts:
            for name, column in points._columns.items():
                column += part._columns[name]
        return points

    @staticmethod
    def from_text(text: str) -> Points:
        """The keys that `to_text` stored."""
        try:
            data = zlib.decompress(base64.b64decode(text))
        except zlib.error as error:
            raise ValueError(error) from None
        points, start = Points(len(data) // _KEY_BYTES), 0
        for column in points._columns.values():
            end = start + 4 * len(column)
            column[:], start = array(column.typecode, data[start:end]), end
        return points

    def to_text(self) -> str:
        """The keys as ASCII, exactly. Blender runs only on little-endian machines."""
        return base64.b64encode(zlib.compress(self._bytes(), 1)).decode("ascii")

    def numbers(self) -> Iterable[float]:
        """All that the keys hold."""
        return itertools.chain.from_iterable(self._columns.values())

    def crc(self) -> int:
        """Tells a copy from the keys that it was made of, quickly enough for a whole action."""
        return zlib.crc32(self._bytes())

    def write(self, curve: Any) -> None:
        """Makes these the F-curve's keys. Automatic handles stay as they are given."""
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(self))
        for name, column in self._columns.items() if self else ():
            curve.keyframe_points.foreach_set(name, column)

    def within(self, span: Span) -> Points:
        """The keys that the span covers."""
        frames = self.frames
        start = bisect.bisect_left(frames, span.first - NEAR)
        return self._slice(start, bisect.bisect_right(frames, span.last + NEAR))

    def cut(self, span: Span) -> Points:
        """Those too, and one on each of its ends, so that by themselves they play the same."""
        return self._split(span.first)._split(span.last).within(span)

    def terms(self) -> list[tuple[float, float]]:
        """Each key's frame and value, and then the frames and shapes of those that curve."""
        frames, values, columns = self.frames, self.values, self._columns
        terms = list(zip(frames, values))
        for index, interpolation in enumerate(columns["interpolation"]):
            if interpolation != _LINEAR:
                terms.append((frames[index], interpolation))
                for side in ("handle_left", "handle_right"):
                    terms.append((frames[index], columns[side][2 * index + 1] - values[index]))
        return terms

    def frozen(self) -> Points:
        """The same keys with free handles, which new neighbours cannot bend."""
        points = Points.joined([self])
        for name in ("handle_left_type", "handle_right_type"):
            points._columns[name] = array("i", [_FREE]) * len(self)
        return points

    def _slice(self, start: int, end: int) -> Points:
        points = Points()
        for name, (_, size) in _COLUMNS.items():
            points._columns[name] = self._columns[name][size * start : size * end]
        return points

    def _split(self, frame: float) -> Points:
        """With a key on a frame that lies between two others. An easing counts as a line."""
        frames = self.frames
        new = bisect.bisect_left(frames, frame - NEAR)
        if new in (0, len(self)) or frames[new] <= frame + NEAR:
            return self
        points = Points.joined([self._slice(0, new), self._slice(new - 1, len(self))])
        columns, before, after = points._columns, new - 1, new + 1

        def get(name: str, key: int) -> _bezier.Point:
            return columns[name][2 * key], columns[name][2 * key + 1]

        (start, low), (end, high) = get("co", before), get("co", after)
        if columns["interpolation"][new] == _BEZIER:
            handles = get("handle_right", before), get("handle_left", after)
            found = _bezier.split([(start, low), *handles, (end, high)], frame)
        else:
            rise = 0.0 if columns["interpolation"][new] == _CONSTANT else high - low
            found = [(frame, low + rise * (frame - start) / (end - start))] * 5
        places = [("handle_right", before), ("handle_left", new), ("co", new)]
        places += [("handle_right", new), ("handle_left", after)]
        for (name, key), point in zip(places, found):
            columns[name][2 * key : 2 * key + 2] = array("f", point)
        if columns["interpolation"][new] == _BEZIER:
            for types in (columns["handle_left_type"], columns["handle_right_type"]):
                for key in (before, after):  # Blender would move an automatic handle back.
                    types[key] = _ALIGNED if types[key] == _ALIGNED else _FREE
                types[new] = _ALIGNED
        return points

    def _bytes(self) -> bytes:
        return b"".join(column.tobytes() for column in self._columns.values())
