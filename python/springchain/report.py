"""What a bake found. The fields are those of the command line's JSON report."""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass
from typing import Any

from ._json import build

__all__ = ["ChainReport", "Conflict", "Report"]


@dataclass(frozen=True)
class Conflict:
    """A demand that could not be met."""

    #: "penetration", "root_inside", "link", "through", "pop", "limit", "hinge", "pin" or "skin".
    #: Later releases may add kinds.
    kind: str
    #: The joint at the start of the bone.
    bone: str
    #: For "skin" it may be the joint whose skin shows.
    collider: str | None
    frames: tuple[int, ...]
    #: The worst case: a share of the collider's radius, degrees past a limit, or for a pin a
    #: share of the chain's length. For skin it is in scene units.
    amount: float
    #: The amount on a scale that all kinds share, to sort by. A depth of one radius is 1.
    severity: float = 0.0
    #: No turn of a bone can mend it: it is at the root, or under something like a waistband.
    fixed: bool = False
    #: The first of `frames` on which it was worst.
    worst_frame: int = 0


@dataclass(frozen=True)
class ChainReport:
    """What a bake found for one chain. The loop's fields are None if there was no loop."""

    root: str
    #: How many bones swing.
    bones: int
    #: From the root to the farthest tip, in scene units.
    length: float
    #: The deepest of the final keys, as a share of the collider's radius.
    penetration: float
    #: Worst first.
    conflicts: tuple[Conflict, ...]
    #: What is left between the loop's ends. This and the next two are shares of `length`.
    loop_seam: float | None = None
    #: What was spread over the cycle, because the motion never repeated exactly.
    loop_spread: float | None = None
    #: How far the input's own last pose is from its first.
    input_gap: float | None = None
    loop_passes: int | None = None
    #: The input stops about a frame short of its first pose, so `"loop": "open"` fits better.
    suggest_open_loop: bool | None = None
    #: How far the body shows through the chain's mesh, in scene units. None if it carries none.
    skin_depth: float | None = None
    #: How many frames have keys, which all of its joints share.
    keys: int = 0
    #: What those are: "linear" or "spline".
    interpolation: str = "linear"
    #: Only in a host's report: its controllers cannot take the keys that the setup asks for.
    is_limited: bool = False


@dataclass(frozen=True)
class Report:
    """What a bake found."""

    #: The time from input poses to output poses.
    solve_seconds: float
    #: How many frames are keyed.
    frames: int
    #: One per root, in the setup's order.
    chains: tuple[ChainReport, ...]
    #: The loop that was baked: False, True or "open".
    loop: bool | str = False
    #: What the input's own ends suggest, likewise, if the setup asks for a loop or for "auto".
    suggested_loop: bool | str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The same, as JSON data."""
        return json.loads(json.dumps(dataclasses.asdict(self)))

    @staticmethod
    def _from_json(text: str) -> Report:
        def chain(fields: dict[str, Any]) -> ChainReport:
            conflicts = (build(Conflict, c, frames=tuple(c["frames"])) for c in fields["conflicts"])
            return build(ChainReport, fields, conflicts=tuple(conflicts))

        fields = json.loads(text)
        return build(Report, fields, chains=tuple(map(chain, fields["chains"])))
