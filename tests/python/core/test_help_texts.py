"""What help texts say of higher and lower, by baking. test_symptoms.py has the other settings."""

import pytest
from test_symptoms import (
    CAPE,
    DASH,
    HAIR,
    HOP,
    LAST,
    LEVEL,
    RUN,
    SWAY,
    TAIL,
    Motion,
    distance,
)


def turns_back(values):
    """How often a curve changes its direction."""
    steps = [b - a for a, b in zip(values, values[1:]) if abs(b - a) > 1e-5]
    return sum(a * b < 0 for a, b in zip(steps, steps[1:]))


def swings(motion, bone=6):
    return turns_back([motion.at(frame, bone)[0] for frame in range(LAST)])


def late_jiggle(motion):
    return max(distance(motion.at(frame, 0), motion.at(LAST, 0)) for frame in range(20, LAST))


JIGGLY = {**TAIL, "jiggle": 1}
GUSTS = {"min": 0, "max": 0.1}
BLAST = {"offset": (-0.5, -0.3, 0), "max": 0.1, "start": 0}

#: The scene, the setup for a value, a lower and a higher one, and what the text says grows.
GROWS = {
    "spring_bones": (DASH, lambda v: {"spring": 0.7, "spring_bones": v}, 2, 6, Motion.lag),
    "unit": (LEVEL, lambda v: {**CAPE, "unit": v}, 1, 4, Motion.fall_time),
    "lead_in": (
        RUN,
        lambda v: {**CAPE, "range": ["60f", "90f"], "fade": 0, "lead_in": v},
        0,
        2,
        lambda m: m.lag(60, 60),
    ),
    "hinge_play": (
        SWAY,
        lambda v: {**TAIL, "hinge": [0, 0, 1], "hinge_play": v},
        0,
        10,
        lambda m: max(m.offset(frame)[2] for frame in range(LAST)),
    ),
    "hinge_range": (
        DASH,
        lambda v: {**TAIL, "hinge": [0, 0, 1], "hinge_range": [-v, v]},
        1,
        30,
        Motion.lag,
    ),
    "jiggle_frequency": (
        DASH,
        lambda v: {**JIGGLY, "jiggle_damping": 0, "jiggle_frequency": v},
        1,
        4,
        lambda m: swings(m, 0),
    ),
    "jiggle_damping": (
        DASH,
        lambda v: {**JIGGLY, "jiggle_damping": v},
        0.05,
        0.5,
        lambda m: -late_jiggle(m),
    ),
    "jiggle_limit": (HOP, lambda v: {**JIGGLY, "jiggle_limit": v}, 0.01, 0.1, Motion.root_lag),
    "wind min": (
        {},
        lambda v: {**HAIR, "winds": [{"min": v, "max": 0.3}]},
        0,
        0.3,
        lambda m: min(m.offset(f)[0] for f in range(45, LAST)),
    ),
    "wind max": ({}, lambda v: {**HAIR, "winds": [{"min": 0, "max": v}]}, 0.1, 0.3, Motion.lag),
    "wind strength": ({}, lambda v: {"winds": [{**GUSTS, "strength": v}]}, 0.5, 1, Motion.lag),
    "wind frequency": ({}, lambda v: {"winds": [{**GUSTS, "frequency": v}]}, 1, 3, swings),
    "wind turbulence": (
        {},
        lambda v: {"winds": [{"max": 0.1, "turbulence": v}]},
        0,
        1,
        lambda m: m.jolt(range(45, LAST)),
    ),
    "wind wavelength": (
        {},
        lambda v: {"spring": 0.1, "winds": [{**GUSTS, "direction": [0.3, -1, 0], "wavelength": v}]},
        0.4,
        4,
        lambda m: -max(m.bend(bone, range(45, LAST)) for bone in range(2, 6)),
    ),
    "explosion radius": (
        {},
        lambda v: {"explosions": [{**BLAST, "radius": v}]},
        0.7,
        3,
        Motion.lag,
    ),
    "explosion decay": (
        {},
        lambda v: {"explosions": [{**BLAST, "decay": v}]},
        0.2,
        2,
        lambda m: m.lag(45),
    ),
}


@pytest.mark.parametrize("name", GROWS)
def test_higher_does_what_the_text_says(name):
    scene, settings, lower, higher, measure = GROWS[name]
    less, more = (measure(Motion(scene, settings(value))) for value in (lower, higher))
    assert more - less > max(0.1 * abs(less), 1e-4)
