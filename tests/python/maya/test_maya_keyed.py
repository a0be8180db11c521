"""Settings as attributes in the Channel Box."""

import pytest
from keyed_setup import everything
from maya import cmds
from maya_rigs import body, frames, joints, key, motion, near, node, snapshot

from springchain import HostError, maya
from springchain.host._document import Document
from springchain.maya import MayaHost, bake


@pytest.mark.parametrize("solver", ["spring", "physics"])
def test_every_attribute_bakes_as_keys_in_the_setup_do(solver):
    parent = body()
    paths = joints(parent, count=3) + joints(parent, "ear", count=3, translateZ=5)
    objects = [node("transform", name)[1:] for name in ("ball", "fan", "bomb")]
    plain, keyed, curves = everything(solver, ["tail0", "ear0"], ["tail2", "fan"], *objects, bone=8)
    span = {"range": ["1f", "20f"]}
    bake({**keyed, **span})
    expected = motion(paths, frames(1, 20))
    for name, curve, values in curves:
        maya.make_keyable(name, curve, values[0])
        key(f"{name}.springchain{curve.title().replace('_', '')}", dict(zip((10, 11), values)))
    bake({**plain, **span})
    assert motion(paths, frames(1, 20)) == near(expected)


def test_a_length_keeps_its_size_in_another_working_unit(scene):
    joints(body())
    maya.make_keyable("tail0", "chain_radius", 2.0)
    maya.make_keyable("tail0", "limit", 30.0)
    scene.linear, scene.angular, host = "mm", "rad", MayaHost()
    root = next(each for each in host.nodes() if each.name == "tail0")
    assert host.keyed_values(root, [1]) == {"chain_radius": [pytest.approx(20)], "limit": [30]}


def test_stopping_leaves_no_attribute_and_no_curve_unless_it_is_locked():
    joints(body())
    document = Document(MayaHost(), "{}")
    document.add("chain", [{"root": "tail0"}])
    before = snapshot()
    document.make_keyable("chain", 0, "spring", "en")
    key("tail0.springchainSpring", {1: 0.2, 9: 0.8})
    document.stop_keying("chain", 0, "spring")
    assert snapshot() == before

    document.make_keyable("chain", 0, "spring", "en")
    cmds.setAttr("tail0.springchainSpring", lock=True)
    with pytest.raises(HostError, match=r"cannot delete .*tail0\.springchainSpring"):
        document.stop_keying("chain", 0, "spring")
