"""The manual's examples, on the fake."""

import manual
import maya_rigs as rigs

import springchain.maya


def test_the_manuals_example_bakes_in_passes_and_unbakes():
    joints = rigs.joints(rigs.body(), "Tail")
    source, scope = rigs.motion(joints), {}
    (example,) = manual.examples("docs/programmers/scripting.md", "python", "springchain.maya")
    *bakes, unbake = example.splitlines()
    exec("\n".join(bakes), scope)
    assert scope["report"].chains[0].bones == len(joints)
    assert rigs.motion(joints) != rigs.near(source)
    exec(unbake, scope)
    assert rigs.motion(joints) == rigs.near(source)


def test_the_manual_names_the_panels_switches():
    labels = [switch.labels["en"] for switch in springchain.maya.MayaHost().switches]
    page = (manual.ROOT / "docs/animators/maya.md").read_text(encoding="utf-8")
    assert labels and all(f"**{label}**" in page for label in labels)
