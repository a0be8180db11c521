"""A joint's bake as it was solved, before any edit. Its record keeps that to measure edits by."""

from __future__ import annotations

import base64
import struct
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Sequence

from ..channels import IDENTITY
from . import _stored
from ._local import Local, local
from ._spans import Span, covers

if TYPE_CHECKING:
    from ._request import Request
    from .keys import Keys, Track


class Space(NamedTuple):
    """What a joint is seen from: the joint before it in its chain, or the root's parent.

    A bake reads those back, whereas a group between two controls may move by rules of its own.
    """

    #: In the pose, or None for the world.
    place: int | None
    #: How many parents up it is, or 0 if it is not above the joint.
    depth: int


class Run(NamedTuple):
    """Consecutive frames. The field names are saved in scenes."""

    first: float
    #: Of the `Space`.
    depth: int
    #: How many numbers a frame has: 4, or 7 with a translation.
    width: int
    #: Little-endian 32-bit floats.
    data: bytes
    #: A CRC of which frames had keys, and of whether as splines. 0 for a linear key on each.
    sparse: int = 0

    @property
    def span(self) -> Span:
        return Span(self.first, self.first + len(self.data) // (4 * self.width) - 1)

    def start_of(self, frame: float) -> int:
        return round(frame - self.first) * 4 * self.width


@dataclass(frozen=True)
class Trace:
    """It may lack any frames, and release 1.0 kept none."""

    runs: tuple[Run, ...] = ()

    @staticmethod
    def of(keys: Keys, track: Track, space: Space) -> Trace:
        """What a solution does to one of its tracks."""
        width, numbers = 7 if track.translates else 4, []
        for row in range(len(keys.frames)):
            above = IDENTITY if space.place is None else keys.solved_matrix(space.place, row)
            numbers += local(above, keys.solved_matrix(track.place, row))[:width]
        data = struct.pack(f"<{len(numbers)}f", *numbers)
        return Trace((Run(keys.frames[0], space.depth, width, data, _sparseness(track)),))

    def at(self, frame: float, space: Space) -> Local | None:
        """The joint on a frame, if that is known in this space."""
        for run in self.runs:
            if run.depth == space.depth and covers([run.span], frame):
                return struct.unpack_from(f"<{run.width}f", run.data, run.start_of(frame))
        return None

    def outside(self, span: Span) -> Trace:
        """Without these frames."""
        return Trace(
            tuple(
                run._replace(first=first, data=run.data[start : run.start_of(last + 1)])
                for run in self.runs
                for first, last in span.cut_from([run.span])
                for start in [run.start_of(first)]
            )
        )

    def over(self, other: Trace) -> Trace:
        """With the frames of another that this one lacks."""
        for run in self.runs:
            other = other.outside(run.span)
        return Trace(tuple(sorted((*self.runs, *other.runs))))

    def to_json(self) -> dict[str, Any]:
        """The stored form."""
        runs = [{**r._asdict(), "data": base64.b64encode(r.data).decode()} for r in self.runs]
        runs = [{key: own for key, own in run.items() if own or key != "sparse"} for run in runs]
        return {"version": _stored.VERSION, "runs": runs}

    @staticmethod
    def from_json(fields: dict[str, Any], what: str) -> Trace:
        """Reads the stored form. `what` names it in an error."""
        _stored.check_version(fields["version"], what)
        runs = tuple(
            Run(float(run["first"]), run["depth"], run["width"], data, run.get("sparse", 0))
            for run in fields["runs"]
            for data in [base64.b64decode(run["data"])]
        )
        if any(run.width not in (4, 7) or len(run.data) % (4 * run.width) for run in runs):
            raise ValueError("its poses are cut short")
        return Trace(runs)


def _sparseness(track: Track) -> int:
    if track.sparse is None:
        return 0
    frames, is_spline = track.sparse[0].frames, track.sparse[0].slopes is not None
    return zlib.crc32(struct.pack(f"<?{len(frames)}d", is_spline, *frames))


def spaces(request: Request) -> dict[int, Space]:
    """By place in the pose, for each joint of the chains."""
    pose, parents = request.world.nodes, request.hierarchy.parents
    places = {node.node: place for place, node in enumerate(pose)}
    aiming = {node.aim: place for place, node in enumerate(pose) if node.chain is not None}

    def space(place: int, members: Sequence[int]) -> Space:
        depth, above = 1, parents[pose[place].node]
        while above is not None and above not in members:
            depth, above = depth + 1, parents[above]
        if above is not None:
            return Space(places[above], depth)
        if place in aiming and pose[place].node != members[0]:
            return Space(aiming[place], 0)
        return Space(pose[place].parent, 1)

    chains = ([joint.node for joint in chain if joint.node in places] for chain in request.chains)
    return {places[node]: space(places[node], members) for members in chains for node in members}
