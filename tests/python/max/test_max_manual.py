"""The manual's examples, on the fake."""

import fnmatch
import json
import re
import sys

import manual
import max_rigs as rigs
import pytest
from maxscript_checker.player import Player

PAGE = "docs/programmers/scripting.md"


@pytest.fixture
def tail(scene):
    """The tail of a character with every node that the examples name."""
    body = rigs.body(scene)
    for index, side in enumerate("ABC"):
        rigs.chain(scene, body, f"Skirt_{side}_0", at=(0, 9 * index, 0))
    scene.rt.Capsule(radius=2.0, height=10.0).name = "Thigh_L_capsule"
    scene.selection = rigs.chain(scene, body, "Tail0")[1:2]
    return scene.selection[0]


def play(scene, example, folder, monkeypatch):
    def find(pattern):
        nodes = [node for node in scene.nodes if fnmatch.fnmatchcase(node.name, pattern)]
        return scene.rt.Array(*nodes) if "*" in pattern else nodes[0]

    monkeypatch.setattr(sys, "path", list(sys.path))
    player = Player(scene)
    player.file_in(manual.ROOT / "maxscript" / "springchain.ms")
    # The player knows only what our own scripts use, which leaves out path names.
    player.globals.update(find=find, selection=scene.rt.selection, interval=scene.rt.interval)
    script = re.sub(r"\$([\w*]+)", r'(find "\1")', example).replace("C:/setups", folder.as_posix())
    (folder / "fox.json").write_text(json.dumps(rigs.tail_setup(root="Tail01")))
    (folder / "example.ms").write_text(script)
    player.file_in(folder / "example.ms")


def test_the_maxscript_bakes(scene, tail, tmp_path, monkeypatch):
    for example in manual.examples(PAGE, "maxscript", "springchain.bake"):
        play(scene, example, tmp_path, monkeypatch)
    assert rigs.key_frames(scene, tail.controller) and not scene.dialogs


def test_the_python_bakes_and_unbakes(scene, tail):
    source, scope = rigs.Keys(scene), {}
    for example in manual.examples(PAGE, "python", "springchain.max"):
        exec(example, scope)
    assert scope["report"].chains[0].root == tail.name and rigs.Keys(scene) == source
