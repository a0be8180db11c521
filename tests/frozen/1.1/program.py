"""A program of release 1.1, with an adapter that has all that 1.1 adds to `Host`. Never edit it."""

import contextlib
import dataclasses
import math
import runpy
import warnings
from pathlib import Path
from types import SimpleNamespace

import springchain as sc
from springchain import host as shared
from springchain.channels import Locks

old = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "1.0" / "program.py")))


def tube(joint):
    """Of radius 0.25, round Tail0's bone."""
    angles = [math.pi * own / 6 for own in range(60)]
    points = [(math.cos(a) / 4, own // 12 / -4, math.sin(a) / 4) for own, a in enumerate(angles)]
    pairs = [(own, own // 12 * 12 + (own + 1) % 12) for own in range(48)]
    triangles = [each for a, b in pairs for each in ((a, b, a + 12), (b, b + 12, a + 12))]
    return sc.Skin("Tube", points, triangles, [joint], [old.matrix(0, 0)], [1] * 60, [0] * 60, range(60))


class FullHost(old.FlatHost):
    """It also has a mesh, locks, and linear keys that are frames apart."""

    keys_any_setting = True

    def turn(self, name, frame):
        keys = [] if name in self.muted else sorted(self.data["keys"].get(name, {}).items())
        for (first, a), (last, b) in zip(keys, keys[1:]):
            if first <= frame <= last:
                return a + (b - a) * (frame - first) / (last - first)
        return 0.0

    def sparse_channels(self, targets, channels, frames):
        return [dataclasses.replace(own, takes="linear", slerps=False) for own in channels]

    def write(self, keys, tick):
        for track in keys.tracks:
            curve = keys.rotation(track)[2]
            assert isinstance(curve, shared.KeyCurve) and curve.slopes is None and track.entry == 0
            assert len(keys.translation(track)) == 3 and (track.sparse or curve.frames == keys.frames)
            self.data["keys"].setdefault(track.node.handle, {}).update(zip(curve.frames, curve.values))

    def current_clip(self):
        return "Walk"

    def locks(self, node):
        return Locks(translation=(True, True, True), rotation=(False, False, False))

    def rest_poses(self, nodes):
        return [{"Hips": old.matrix(0, 0), "Tail0": old.matrix(0, 0), "Tail1": old.matrix(0, -1)}]

    def meshes(self, nodes):
        return {"Tube": True}

    def skin(self, mesh):
        return tube("Tail0")

    def animation_range(self, nodes):
        return shared.Span(0, 10)

    def controls(self, nodes):
        return []

    def drivers(self, node):
        return []

    def constraints(self, node):
        return []

    def loses_keys(self, nodes, span):
        return []

    def keys_alone(self, nodes):
        return contextlib.nullcontext()

    def covered(self, nodes):
        return []

    def uncovered(self, nodes):
        return contextlib.nullcontext()

    def delete_object(self, node):
        del self.data["nodes"][node.handle]
        return True

    def make_keyable(self, node, setting, value):
        self.data["values"].setdefault(node.handle, {}).setdefault(setting, value)

    def remove_keyable(self, node, setting):
        del self.data["values"][node.handle][setting]

    def current_frame(self):
        return 1

    def is_busy(self):
        return False

    def highlighted_range(self):
        return shared.Span(3, 9)

    @contextlib.contextmanager
    def posing(self, label):
        with self.transaction(label):
            yield lambda node, turn, shift: None

    def go_to(self, frame, node):
        pass

    def alert(self, message):
        raise AssertionError(message)

    def application(self):
        return "Flatland 1"


def warned(kind, call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call()
    return result, next(each.message for each in caught if each.category is kind)


def fit_a_tube():
    skeleton = old.skeleton()
    skeleton.set_rest(2, old.matrix(0, -1))
    skeleton.add_skin(tube(1))
    fitter = sc.Fitter(skeleton, scene=sc.Scene())
    assert skeleton.rest(2)[13] == -1 and list(fitter.nodes) == [0, 1, 2]
    fitter.add_poses(old.poses())
    fitted = fitter.fit({"chains": [{"root": "Tail0"}]})
    assert "preset" in fitted.setup.to_dict()["chains"][0] and all(fitted.notes)
    bare, own = fitter.capsules([0, 1])
    assert bare is None and abs(own.start[1] - own.end[1]) > 0.3
    assert abs(own.radius - 0.25) < 0.06 and abs(own.end_radius - 0.25) < 0.06


def join_clips():
    setup = sc.Setup(clips=[{"name": "Run", "from": "Idle", "to": "Idle"}])
    setup.add_chain("Tail0", spring=0.99).add_box("Hips", size=(20, 40, 60), inside=True)
    steps = sc.order_clips(setup, ["Run", "Idle"], wanted=[0], is_cycle=lambda clip, own: False)
    order = [(step.clip, step.from_clip, step.to_clip, step.is_wanted) for step in steps]
    assert order == [(1, None, None, False), (0, 1, 1, True)]

    scene = sc.Scene(30, 0, old.FRAMES - 1)
    idle, run = (sc.World(own, old.skeleton(), scene) for own in (setup.for_clip("Idle"), steps[1].setup))
    last = idle.bake(old.poses()).solved[-48:]
    run.set_from(idle.baked_ends())
    run.set_to(idle.baked_ends())
    result = run.bake(old.poses())
    assert idle.rotations(last)[0] is None and idle.rotations(last)[1][2] < -0.05
    assert abs(run.rotations(result.solved[:48])[1][2] - idle.rotations(last)[1][2]) < 1e-4
    assert idle.suggested_loop(old.poses()[:1] * old.FRAMES) is True
    assert (result.report.loop, result.report.suggested_loop) == (False, None)
    (box,) = [part for part in idle.outline(0, last, input=old.poses()[-1]) if part.kind == "box"]
    assert box.inside and box.half_axes[2][2] == 30


def bake_a_scene():
    host = FullHost()
    setup = {**old.SETUP, "clips": [{"name": "Walk", "reduce": 0.01, "interpolation": "spline"}]}
    report, warning = warned(sc.PlainerKeysWarning, lambda: shared.bake(host, setup))
    (chain,) = report.chains
    assert warning.nodes == ("Tail0",) and chain.is_limited and chain.interpolation == "linear"
    assert chain.keys == len(host.data["keys"]["Tail0"]) < old.FRAMES / 2 and chain.skin_depth is None
    assert abs(host.turn("Tail0", 1) - old.FIRST_TURN) < 0.03

    shared.bake(host, old.SETUP)
    pose = shared.copy_pose(host, old.SETUP)
    assert pose["joints"][0] == "Tail0" and abs(2 * math.asin(pose["rotations"][0][2]) - old.FIRST_TURN) < 1e-4
    host.data["keys"]["Tail0"][5] += 0.5
    shared.make_keyable(host, "Tail0", sc.setting("blend").curve, 0.0)
    shared.bake(host, old.SETUP, keep_edits=True)
    assert abs(host.turn("Tail0", 5) - 0.5) < 1e-3 and abs(host.turn("Tail0", 1)) < 1e-3
    shared.unbake(host, replace_edits=True)

    _, warning = warned(sc.LoopRangeWarning, lambda: shared.bake(host, {**old.SETUP, "loop": True}))
    assert warning.range == ["0f", "10f"]
    warned(sc.UnjoinedClipWarning, lambda: shared.bake(host, {**old.SETUP, "from": "Idle"}))
    shared.unbake(host)

    (capsule,) = shared.add_capsules(host)
    assert abs(capsule["end_radius"] - 0.25) < 0.06
    assert shared.bake(host, shared.fit(host, {"loop": False}, name="Tail")).chains[0].skin_depth is not None
    assert shared.setup_names(host) == ["Tail"]


def use_an_adapter_of_release_1_0():
    host = old.FlatHost()
    setup, _ = warned(sc.FitWarning, lambda: shared.fit(host))
    assert shared.bake(host, setup).chains[0].keys == old.FRAMES


if __name__ == "__main__":
    fit_a_tube()
    join_clips()
    bake_a_scene()
    use_an_adapter_of_release_1_0()
