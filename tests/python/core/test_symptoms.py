"""Each cure in the manual's table of symptoms, by a bake without it and a bake with it."""

import math

import pytest

import springchain as sc
from springchain import host as shared
from springchain.host.memory import MemoryHost

BONES, LENGTH, LAST = 6, 0.1, 90
STILL = (0.0, 0.0, 0.0)


def ease(frame, first, last):
    share = min(max((frame - first) / (last - first), 0), 1)
    return share * share * (3 - 2 * share)


def wave(frame, period=30):
    return math.sin(math.tau * frame / period)


def rig(moves=STILL, turns=STILL, strands=1, own_keys=STILL, leg=STILL):
    """Strands that hang from hips. More than one stand in a ring, around a leg."""
    host = MemoryHost(sc.Scene(fps=30, first_frame=0, last_frame=LAST))
    hips = host.add("Hips", translation=moves, rotation=turns)
    host.add("Knee", host.add("Thigh", hips, rotation=leg), translation=(0, -0.45, 0))
    for strand in range(strands):
        angle = math.tau * (strand + 0.5) / strands
        start = (0.2 * math.cos(angle), 0, 0.2 * math.sin(angle)) if strands > 1 else STILL
        joint = host.add(f"S{strand}_0", hips, translation=start, rotation=own_keys)
        for bone in range(1, BONES + 1):
            joint = host.add(f"S{strand}_{bone}", joint, translation=(0, -LENGTH, 0))
    return host


def play(host):
    """Each node's world matrices, by name."""
    nodes = list(host.nodes())
    values = host.sample(nodes, range(LAST + 1), lambda _: None)
    matrices = [values[start : start + 16] for start in range(0, len(values), 16)]
    return {node.name: matrices[index :: len(nodes)] for index, node in enumerate(nodes)}


def bake(host, setup):
    shared.bake(host, setup)
    return play(host)


def distance(a, b):
    return math.sqrt(sum((x - y) ** 2 for x, y in zip(a, b)))


class Motion:
    """A bake beside its source. The measures are of the first strand, unless they say otherwise."""

    def __init__(self, scene, settings):
        top = {row.name for row in sc.settings("top")} | {"colliders", "winds", "explosions"}
        chain = {key: value for key, value in settings.items() if key not in top}
        setup = {key: value for key, value in settings.items() if key in top}
        host = rig(**scene)
        self.source = play(host)
        self.baked = bake(host, {**setup, "chains": [{"root": "S*_0", **chain}]})

    def at(self, frame, bone=BONES, strand=0):
        return self.baked[f"S{strand}_{bone}"][frame][12:15]

    def offset(self, frame):
        return [a - b for a, b in zip(self.at(frame), self.source[f"S0_{BONES}"][frame][12:15])]

    def lag(self, first=0, last=LAST):
        return max(distance(self.offset(frame), STILL) for frame in range(first, last + 1))

    def overshoot(self):
        return max(self.offset(frame)[0] for frame in range(LAST))

    def fall_time(self):
        return next(frame for frame in range(LAST) if self.at(frame)[1] < -0.3)

    def roll(self):
        pairs = zip(self.baked["S0_3"], self.source["S0_3"])
        return max(distance(baked[:3], source[:3]) for baked, source in pairs)

    def bend(self, bone, frames=range(LAST)):
        own, above = self.baked[f"S0_{bone}"], self.baked[f"S0_{bone - 1}"]
        return max(distance(own[frame][4:7], above[frame][4:7]) for frame in frames)

    def stretch(self):
        return max(abs(distance(self.at(f, 1), self.at(f, 0)) - LENGTH) for f in range(LAST))

    def root_lag(self):
        return max(distance(self.at(f, 0), self.source["S0_0"][f][12:15]) for f in range(LAST))

    def jolt(self, frames):
        places = ([self.at(frame + step) for step in (-1, 0, 1)] for frame in frames)
        return max(distance([a - 2 * b + c for a, b, c in zip(*each)], STILL) for each in places)

    def gap(self):
        """The widest between two strands of a ring of eight."""
        pairs = [(strand, (strand + 1) % 8) for strand in range(8)]
        return max(distance(*(self.at(LAST, strand=each) for each in pair)) for pair in pairs)

    def clearance(self, centre):
        return min(distance(self.at(LAST, bone), centre) for bone in range(BONES + 1))


DASH = {"moves": lambda f: (0.5 * ease(f, 2, 12), 0, 0)}
SWAY = {"moves": lambda f: (0.15 * wave(f), 0, 0.1 * wave(f, 18))}
RUN = {"moves": lambda f: (0.1 * f, 0, 0)}
LEVEL = {"own_keys": (0, 0, math.pi / 2)}
SPIN = {"turns": lambda f: (0, 6 * ease(f, 5, 35), 0)}
WAG = {"own_keys": lambda f: (0, 0, 0.5 * wave(f, 90))}
KICK = {"strands": 8, "leg": lambda f: (0, 0, 1.3 * ease(f, 5, 25))}
CUT = {"moves": lambda f: (0.5 * (f >= 40), 0, 0)}
HOP = {"moves": lambda f: (0, 0.1 * wave(f, 15), 0)}
OPEN = {"moves": lambda f: (0.15 * wave(f, (LAST + 1) / 4), 0, 0)}

TAIL, HAIR, CAPE, DRESS = ({"preset": name} for name in ("tail", "hair", "cape", "dress"))
LEG = {"colliders": [{"node": "Thigh", "to": "Knee", "radius": 0.07}]}
CENTRE = (0.03, -0.3, 0)
BALL = {"colliders": [{"shape": "sphere", "offset": CENTRE, "radius": 0.1}]}
SHOULDER = {"colliders": [{"shape": "sphere", "offset": (0.3, -0.22, 0.04), "radius": 0.2}]}


def spring(value):
    """As a slider sets it, which leaves the preset's `spring_bones`."""
    return {"spring": value, "spring_bones": 3}


def knee_gap(motion):
    """How far the knee is above the cloth in front of it."""
    return motion.baked["Knee"][LAST][13] - motion.at(LAST, 3)[1]


#: The scene, the settings that show the symptom, the cure, and a measure of the symptom.
CURES = {
    "spring up": (DASH, TAIL, spring(0.7), lambda m: -m.lag()),
    "stiffness down": (DASH, HAIR, {"stiffness": 0.4}, lambda m: -m.lag()),
    "spring down": (DASH, TAIL, spring(0.3), Motion.lag),
    "stiffness up": (DASH, HAIR, {"stiffness": 3}, Motion.lag),
    "spring ramp": (SWAY, TAIL, spring([0.2, 0.8]), lambda m: m.bend(1) / m.bend(5)),
    "inertia up": (DASH, TAIL, {"inertia": 0.8}, lambda m: -m.overshoot()),
    "damping down": (DASH, HAIR, {"damping": 0.05}, lambda m: -m.overshoot()),
    "inertia down": (DASH, {**TAIL, "inertia": 0.9}, {"inertia": 0.1}, lambda m: m.lag(18)),
    "damping up": (DASH, HAIR, {"damping": 0.9}, lambda m: m.lag(30)),
    "solver physics": (LEVEL, TAIL, {"solver": "physics"}, lambda m: m.at(LAST)[1]),
    "hold up": (LEVEL, HAIR, {"hold": 1}, Motion.lag),
    "drag down": (LEVEL, {**CAPE, "drag": 10}, {"drag": 1}, Motion.fall_time),
    "gravity up": (LEVEL, CAPE, {"gravity": 3}, Motion.fall_time),
    "root_motion down": (RUN, CAPE, {"root_motion": 0.3}, lambda m: m.lag(60)),
    "root_motion down, spring": (RUN, TAIL, {"root_motion": 0.3}, lambda m: m.lag(60)),
    "root_turn down": ({**SPIN, "strands": 2}, DRESS, {"root_turn": 0.3}, Motion.lag),
    "wind": (HOP, CAPE, {"winds": [{"max": 0.5}]}, lambda m: -m.lag()),
    "twist down": (SPIN, TAIL, {"twist": 0.1}, Motion.roll),
    "limit down": (DASH, CAPE, {"limit": 5}, lambda m: m.bend(3)),
    "hinge": (SWAY, TAIL, {"hinge": [0, 0, 1]}, lambda m: max(m.offset(f)[2] for f in range(LAST))),
    "pose_match up": (WAG, {**TAIL, "pose_match": 0}, {"pose_match": 1}, Motion.lag),
    "tip up": (DASH, {**TAIL, "tip": 0}, {"tip": 1}, lambda m: -m.bend(BONES)),
    "flex down": (HOP, {**TAIL, "flex": 0.5}, {"flex": 0}, Motion.stretch),
    "blend down": (DASH, HAIR, {"blend": 0.5}, Motion.lag),
    "jiggle up": (HOP, TAIL, {"jiggle": 1}, lambda m: -m.root_lag()),
    "collider": ({}, TAIL, BALL, lambda m: -m.clearance(CENTRE)),
    "link ring": (KICK, {**DRESS, **LEG, "radius": 0.01}, {"link": "ring"}, knee_gap),
    "radius down": (
        {},
        {**HAIR, **BALL, "radius": 0.05},
        {"radius": 0.01},
        lambda m: m.clearance(CENTRE),
    ),
    "link_strength up": (
        KICK,
        {**DRESS, **LEG, "link": "ring", "link_strength": 0.2},
        {"link_strength": 0.9},
        Motion.gap,
    ),
    "tension up": (
        {},
        {**TAIL, **BALL, "tension": 0},
        {"tension": 1},
        lambda m: max(m.bend(bone, [LAST]) for bone in range(1, BONES)),
    ),
    "friction down": (
        LEVEL,
        {**CAPE, **SHOULDER, "friction": 1},
        {"friction": 0},
        lambda m: m.at(LAST)[1],
    ),
    "preroll up": (LEVEL, HAIR, {"preroll": 2}, lambda m: distance(m.at(0), m.at(10))),
    "loop": (SWAY, HAIR, {"loop": "auto"}, lambda m: distance(m.at(0), m.at(LAST))),
    "loop open": (
        OPEN,
        {**TAIL, "loop": True},
        {"loop": "open"},
        lambda m: -distance(m.offset(0), m.offset(LAST)),
    ),
    "resets": (CUT, TAIL, {"resets": ["40f"]}, Motion.lag),
    "fade up": (
        RUN,
        {**CAPE, "range": ["30f", "70f"], "fade": "2f"},
        {"fade": "15f"},
        lambda m: m.jolt(range(28, 36)),
    ),
    "poses": (SWAY, HAIR, {"poses": ["40f"]}, lambda m: m.lag(40, 40)),
}


@pytest.mark.parametrize("name", CURES)
def test_the_cure_lessens_the_symptom(name):
    scene, settings, cure, symptom = CURES[name]
    before, after = (symptom(Motion(scene, each)) for each in (settings, {**settings, **cure}))
    # A tenth, and over a millimetre, is a change that an animator would see.
    assert before - after > max(0.1 * abs(before), 0.001)
