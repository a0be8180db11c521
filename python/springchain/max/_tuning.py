"""The values that the rollout shows: a saved chain's, under those that the user has touched."""

from __future__ import annotations

import statistics
from typing import Any, Mapping

from ..host._document import with_chain_value
from ..host._timing import scene_of, to_frames
from ..setup import Setup
from ._host import MaxHost

_DIALS = ("spring", "twist", "inertia", "flex", "pose_match")
_ENDS = ("first", "last")
#: What a chain that is not saved yet takes over from the last one that was shown.
_CARRIED = ("preset", *_DIALS, "spring_bones", "collision")


class Tuning:
    """Only the user's edits are ever written, so whatever else a chain has saved stays."""

    def __init__(self) -> None:
        self._chain: dict[str, Any] = {}
        self._timing: dict[str, Any] = {}
        self._edits: dict[str, Any] = {}

    def show(self, chain: Mapping[str, Any] | None, setup: Mapping[str, Any]) -> None:
        """Starts from a saved chain, or with None from the values that are showing already."""
        self._chain = self.carried() if chain is None else dict(chain)
        self._timing = {key: setup.get(key) for key in ("loop", "range")}

    def carried(self) -> dict[str, Any]:
        """The keys for a new chain, before the edits."""
        return {key: self._chain[key] for key in _CARRIED if key in self._chain}

    def edit(self, key: str, value: Any) -> None:
        """Hears that the user has touched a control."""
        if key == "preset":
            for replaced in ("preset", *_DIALS):
                self._edits.pop(replaced, None)
        elif key == "range" and value:  # What the spinners show must outlast the scene's range.
            self._edits.update(self._ends())
        self._edits[key] = value

    @property
    def has_new_preset(self) -> bool:
        """Whether the user has chosen a preset that is not saved yet."""
        return "preset" in self._edits

    def drop_edits(self) -> None:
        """Forgets them, once they are saved or another chain is selected."""
        self._edits = {}

    def retune(self, chain: dict[str, Any]) -> None:
        """Gives an entry the edits."""
        edits = {key: self._edits[key] for key in ("preset", *_DIALS) if key in self._edits}
        if self._edits.get("collision") not in (None, chain.get("collision") != "none"):
            edits["collision"] = "bone" if self._edits["collision"] else "none"
        for key, value in edits.items():
            changed = with_chain_value(chain, key, value)
            chain.clear()
            chain.update(changed)

    def shown(self) -> dict[str, Any]:
        """What each control shows, and the chain's "solver". A ramp or keys show as their mean."""
        chain = dict(self._chain)
        self.retune(chain)
        values = Setup({"chains": [chain]}).resolved().to_dict()["chains"][0]
        return {
            **{key: values.get(key) for key in ("preset", "solver")},
            **{key: _mean(values[key]) for key in _DIALS},
            **{key: self._is_ticked(key) for key in ("loop", "range")},
            **self._ends(),
            "collision": values["collision"] != "none",
        }

    def timing(self) -> dict[str, Any]:
        """The setup's `loop` and `range`."""
        timing = {**self._timing, "loop": self._edits.get("loop", self._timing.get("loop"))}
        if not self._edits.keys().isdisjoint(("range", *_ENDS)):
            span = [f"{frame}f" for frame in self._ends().values()]
            timing["range"] = span if self._is_ticked("range") else None
        return timing

    def _ends(self) -> dict[str, float]:
        scene = scene_of(MaxHost())
        saved = [to_frames(time, scene.fps) for time in self._timing.get("range") or ()]
        frames = zip(_ENDS, saved or (scene.first_frame, scene.last_frame))
        return {end: self._edits.get(end, round(frame)) for end, frame in frames}

    def _is_ticked(self, key: str) -> bool:
        return bool(self._edits.get(key, self._timing.get(key)))


def _mean(value: Any) -> float:
    if isinstance(value, dict):
        value = [key[1] for key in value["keys"]]
    return statistics.mean(map(_mean, value)) if isinstance(value, list) else float(value)
