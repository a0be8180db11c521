"""The manual's examples, on the fake."""

import manual
import maya_rigs as rigs
import pytest


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md"])
def test_the_readmes_example_bakes(page):
    joints = rigs.joints(rigs.body(), "Tail")
    source = rigs.motion(joints)
    (example,) = manual.examples(page, "python", "springchain.maya")
    exec(example, {})
    assert rigs.motion(joints) != rigs.near(source)


def test_the_manuals_example_bakes_in_passes_and_unbakes():
    joints = rigs.joints(rigs.body(), "Tail")
    source, scope = rigs.motion(joints), {}
    for example in manual.examples("docs/animators/maya.md", "python", "springchain.maya.bake"):
        exec(example, scope)
    assert scope["report"].chains[0].bones == len(joints)
    assert rigs.motion(joints) == rigs.near(source)
