"""What a bake leaves on each node: which frames it keyed, and how to tell if they were edited."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from typing import Any, Iterable, Mapping

from . import _stored
from ._ledger import changed, checksum
from ._spans import Span, covers, merged
from ._traces import Trace
from .protocol import Baked, Host, Node

#: Far more than a bake can key.
_MOST_FRAMES = 10**7
#: The mark of a frame that an edit was carried onto. No keys have it, so it counts as edited.
CARRIED = -1e6


@dataclass(frozen=True)
class Record:
    """A node's earlier bake."""

    baked: Baked
    #: Whether any of it has translation keys.
    translates: bool
    #: One checksum of the keys for each baked frame, span after span.
    marks: tuple[float, ...]
    trace: Trace

    def covers(self, frame: float) -> bool:
        """Whether the frame is baked."""
        return covers(self.baked.spans, frame)

    def touches(self, span: Span) -> bool:
        """Whether any frame of the span is baked."""
        return self.baked.outside(span) != self.baked.spans

    def edits(self, keys: Iterable[tuple[float, float]]) -> dict[float, float]:
        """The frames where these keys are not as the bake left them, with the marks they had."""
        now = _marks(keys, self.baked.spans)
        then = dict(zip(now, self.marks if len(self.marks) == len(now) else [0.0] * len(now)))
        return {frame: then[frame] for frame in changed(then, now)}


def read(host: Host, nodes: Iterable[Node], fps: float) -> list[Record]:
    """The records of those nodes that hold a bake."""
    texts = ((node, host.read_record(node)) for node in nodes)
    return [
        decode(node, text, fps if host.keys_keep_time else None) for node, text in texts if text
    ]


def write(
    host: Host,
    baked: Baked,
    *,
    translates: bool,
    fps: float,
    edits: Mapping[float, float],
    trace: Trace,
) -> None:
    """Records the node's keys as they are now. Frames in `edits` go on counting as edited."""
    if not baked.spans:
        host.write_record(baked.node, None)
        return
    marks = _marks(host.baked_keys(baked.node), baked.spans)
    fields = {
        "fps": fps,
        "spans": baked.spans,
        "translates": translates,
        "marks": [round(edits.get(frame, mark), 6) for frame, mark in marks.items()],
        "source": baked.source,
        "trace": trace.to_json(),
    }
    host.write_record(baked.node, _stored.encode(fields))


def without_trace(text: str) -> str:
    """A record that holds for any node that shares its keys."""
    return _stored.encode({key: v for key, v in json.loads(text).items() if key != "trace"})


def unedited(text: str, keys: Iterable[tuple[float, float]]) -> int:
    """On how many frames these keys are the ones that a record was made of."""
    record = decode(Node(None, "a bone"), text)
    return len(record.marks) - len(record.edits(keys))


def decode(node: Node, text: str, fps: float | None = None) -> Record:
    """Reads a record. Give the scene's `fps` if keys keep their times when that changes."""
    what = f'the record of the bake on "{node.name}"'

    def build(fields: dict[str, Any]) -> Record:
        spans = tuple(Span(float(first), float(last)) for first, last in fields["spans"])
        is_sound = spans == merged(spans) and all(0 <= b - a < _MOST_FRAMES for a, b in spans)
        if not (spans and is_sound):
            raise ValueError("its frames are not in order")
        trace = Trace.from_json(fields["trace"], what) if "trace" in fields else Trace()
        stretch = 1.0 if fps is None else fps / fields["fps"]
        if not math.isclose(stretch, 1.0):  # The scene's rate changed, and keys kept their times.
            spans = merged(Span(math.floor(a * stretch), math.ceil(b * stretch)) for a, b in spans)
            trace = Trace()
        marks = tuple(float(mark) for mark in fields["marks"])
        return Record(
            Baked(node, spans, fields["source"]), bool(fields["translates"]), marks, trace
        )

    return _stored.decode(text, what, build)


def _marks(keys: Iterable[tuple[float, float]], spans: tuple[Span, ...]) -> dict[float, float]:
    """The checksum of the keys nearest each frame. It counts a key of 0, and a shift in time."""
    values: dict[float, list[float]] = {frame: [] for span in spans for frame in span.frames()}
    shifts = dict.fromkeys(values, 0.0)
    offset = spans[0].first % 1
    for time, value in keys:
        if time in values:  # Nearly all are.
            values[time].append(1 + value)
            continue
        frame = round(time - offset) + offset
        if frame in values:
            values[frame].append(1 + value)
            shifts[frame] += time - frame
    return {frame: checksum(values[frame]) + shifts[frame] for frame in values}
