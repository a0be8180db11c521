"""A program of release 1.0, with an adapter that has only what a `Host` must. Never edit it."""

import contextlib
import copy
import math

import springchain as sc
from springchain import host as shared

FRAMES = 40
SETUP = {"chains": [{"root": "Tail0", "spring": 0.5}]}
#: At spring 0.5 the bone aims halfway between its old tip and its new one.
FIRST_TURN = -math.atan(0.5)


def matrix(x, y, turn=0.0):
    cos, sin = math.cos(turn), math.sin(turn)
    return [cos, sin, 0, 0, -sin, cos, 0, 0, 0, 0, 1, 0, x, y, 0, 1]


class FlatHost(shared.Host):
    """Hips that jump by 1 along X after frame 0, and a tail that hangs and turns only about Z."""

    def __init__(self):
        nodes = {"Hips": None, "Tail0": "Hips", "Tail1": "Tail0"}
        self.data = {"nodes": nodes, "keys": {}, "records": {}, "setups": {}, "values": {}}
        self.muted = set()

    def turn(self, name, frame):
        return 0.0 if name in self.muted else self.data["keys"].get(name, {}).get(frame, 0.0)

    def place(self, name, frame):
        parent = self.data["nodes"][name]
        x, y, turn = self.place(parent, frame) if parent else (float(frame > 0), 0.0, 0.0)
        drop = float(name == "Tail1")
        return x + drop * math.sin(turn), y - drop * math.cos(turn), turn + self.turn(name, frame)

    def scene(self):
        return sc.Scene(30, 0, FRAMES - 1, 1.0, "y")

    def nodes(self):
        return [shared.Node(n, n, p, n[:4] in "Hips Tail") for n, p in self.data["nodes"].items()]

    def sample(self, nodes, frames, tick):
        tick(0.0)
        return [v for frame in frames for node in nodes for v in matrix(*self.place(node.handle, frame))]

    def why_unkeyable(self, target):
        return "it cannot move" if target.translates else None

    @contextlib.contextmanager
    def transaction(self, label):
        before = copy.deepcopy(self.data)
        try:
            yield
        except BaseException:
            self.data = before
            raise

    @contextlib.contextmanager
    def source(self, baked):
        self.muted = {each.node.handle for each in baked}
        try:
            yield
        finally:
            self.muted = set()

    def erase(self, baked, span):
        for each in baked:
            keys = self.data["keys"].pop(each.node.handle, {})
            if each.outside(span):
                kept = {frame: v for frame, v in keys.items() if not span.first <= frame <= span.last}
                self.data["keys"][each.node.handle] = kept

    def write(self, keys, tick):
        for track in keys.tracks:
            turns = keys.curves.rotation(track.place)[2]
            self.data["keys"].setdefault(track.node.handle, {}).update(zip(keys.frames, turns))

    def baked_keys(self, node):
        return sorted(self.data["keys"].get(node.handle, {}).items())

    def read_record(self, node):
        return self.data["records"].get(node.handle)

    def write_record(self, node, text):
        self.data["records"][node.handle] = text

    def setup_names(self):
        return [name for name, (text, _) in self.data["setups"].items() if text]

    def read_setup(self, name):
        return self.data["setups"][name]

    def write_setup(self, name, text, links):
        self.data["setups"][name] = text, [node.handle for node in links]

    def create_object(self, kind, name, parent, fields):
        self.data["nodes"]["the " + name] = parent and parent.handle
        return "the " + name

    def keyed_values(self, node, frames):
        return {key: [v] * len(frames) for key, v in self.data["values"].get(node.handle, {}).items()}

    def make_keyable(self, node, setting, value):
        assert setting in ("blend", "strength")
        self.data["values"].setdefault(node.handle, {}).setdefault(setting, value)

    def selection(self):
        return ["Tail0"]


def skeleton():
    made, parent = sc.Skeleton(), None
    for name in ("Hips", "Tail0", "Tail1"):
        parent = made.add_joint(name, parent)
    return made


def poses():
    return [[matrix(float(frame > 0), y) for y in (0, 0, -1)] for frame in range(FRAMES)]


def solve_matrices():
    setup = sc.Setup().add_chain("Tail0", spring=0.5)
    assert sc.Setup.from_json(setup.to_json()) == setup
    with sc.World(setup, skeleton(), sc.Scene(fps=30, first_frame=0, last_frame=FRAMES - 1)) as world:
        result = world.bake(poses(), progress=lambda done: done <= 1)
        assert abs(result.solved[16 * 5 + 12] - 1 - math.sin(FIRST_TURN)) < 1e-4
        assert result.report.chains[0].bones == 2 and world.timeline.frames == FRAMES
        kind, chain, _, start, _, _, _, _ = next(iter(world.outline(0, poses()[0])))
        assert (kind, chain, start) == ("bone", 0, (0, 0, 0))

        world.start(0, poses()[0])
        saved = world.snapshot()
        first = world.step(poses()[1])
        world.restore(saved)
        assert world.step(poses()[1]) == first == result.solved[48:96]


def bake_a_scene():
    host = FlatHost()
    assert shared.chains_from_selection(host)[0]["root"] == "Tail0"
    shared.bake(host, SETUP, name="Tail")
    shared.bake(host, {**SETUP, "range": ["20f", "30f"]})
    assert abs(host.turn("Tail0", 1) - FIRST_TURN) < 1e-4
    host.data["keys"]["Tail0"][5] += 0.5
    try:
        shared.unbake(host)
    except sc.EditedKeysError as error:
        assert list(error.nodes) == ["Tail0"]
    assert shared.unbake(host, shared.load_setup(host, "Tail"), replace_edits=True)
    assert not host.data["keys"]

    for setting in ("blend", "strength"):
        shared.make_keyable(host, "Hips", setting)
    assert host.data["values"] == {"Hips": {"blend": 1, "strength": 1}}
    shared.make_keyable(host, "Tail0", "blend", 0.0)
    setup = {**SETUP, "winds": [shared.add_object(host, "wind")]}
    keys = shared.prepare(host, setup).solve().keys
    assert max(map(abs, keys.curves.rotation(keys.tracks[0].place)[2])) < 1e-6
    assert shared.add_object(host, "capsule")["radius"] > 0
    shared.delete_setup(host, "Tail")
    assert shared.setup_names(host) == []


if __name__ == "__main__":
    solve_matrices()
    bake_a_scene()
