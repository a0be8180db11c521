"""A ramp of many points, such as the radius that Fit gives each joint, as one slider."""

from __future__ import annotations

from typing import Sequence

from ..table import Setting

#: Too thin to matter. A radius stops here, so that it has its shape still when it is raised again.
_LEAST_LENGTH = 1e-7


def peak(points: Sequence[float]) -> float:
    """The point that the slider shows."""
    return max(points, key=abs)


def with_peak(row: Setting, points: Sequence[float], value: float) -> list[float] | float:
    """The same shape at another height. A ramp that is 0 all along has none, and becomes flat."""
    if row.unit == "length" and not value:
        value = _LEAST_LENGTH
    if not (value and peak(points)):
        return value
    low, high = row.range or (-float("inf"), float("inf"))
    return [min(max(float(f"{each * value / peak(points):.6g}"), low), high) for each in points]
