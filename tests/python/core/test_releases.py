"""What each release offered to Python, from its folder in tests/frozen."""

import runpy

import frozen_scene
import public_names
import pytest

from springchain.host._keyable import curves


@pytest.mark.parametrize("release", public_names.RELEASES, ids=lambda path: path.name)
def test_a_releases_program_and_its_own_adapter_still_run(release):
    runpy.run_path(str(release / "program.py"), run_name="__main__")


@pytest.mark.parametrize(
    "module", ["", ".channels", ".host", ".host.memory", ".max", ".panel", ".selftest"]
)
def test_no_public_name_is_gone_or_changed(module):
    public_names.assert_kept("springchain" + module)


def test_each_attribute_that_scenes_hold_means_the_same_setting():
    for name, own in frozen_scene.curves().items():
        assert (curves()[name].scope, curves()[name].name) == (own["scope"], own["setting"])


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        ("def a, b=1, *, c=2", True),
        ("def a=0, b=None, d=3, *, e=4, c=2, **more", True),
        ("def a, b=1, c=2", True),
        ("def b=1, a=0, *, c=2", False),
        ("def a, b, *, c=2", False),
        ("def a, b=2, *, c=2", False),
        ("def a, *, b=1, c=2", False),
        ("def a, b=1", False),
        ("def a, b=1, *, c=2, d", False),
        ("abstract a, b=1, *, c=2", False),
        ("value", False),
    ],
)
def test_only_additions_pass_for_the_same_signature(new, is_kept):
    assert public_names.keeps(new, "def a, b=1, *, c=2") == is_kept


def test_a_lost_name_and_a_new_abstract_method_are_named():
    new, old = {"A": "class", "A.f": "abstract self", "B": "value"}, {"A": "class", "C": "value"}
    assert [line.partition(":")[0] for line in public_names.broken(new, old)] == ["C", "A.f"]
