import math

import pytest

import springchain as sc


def test_keywords_build_the_json_form():
    setup = sc.Setup(loop=True).add_chain("Tail0", spring=(0.5, 0.9), inertia=None)
    setup.add_capsule("Thigh", to="Knee", radius=0.08).add_sphere("Head", radius=0.1).add_plane()
    setup.add_link(["A", "B"], closed=True).add_wind(max=0.2).add_explosion("Bomb", start="12f")
    assert setup.to_dict() == {
        "version": 1,
        "loop": True,
        "chains": [{"root": "Tail0", "spring": [0.5, 0.9]}],
        "colliders": [
            {"shape": "capsule", "node": "Thigh", "to": "Knee", "radius": 0.08},
            {"shape": "sphere", "node": "Head", "radius": 0.1},
            {"shape": "plane"},
        ],
        "links": [{"joints": ["A", "B"], "closed": True}],
        "winds": [{"max": 0.2}],
        "explosions": [{"node": "Bomb", "start": "12f"}],
    }


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sprung": 0.5}, '"spring"'),
        ({"spring": 2}, "spring"),
        ({"spring": math.nan}, r"chains\[0\]\.spring"),
        ({"pin": object()}, r"chains\[0\]\.pin"),
    ],
)
def test_a_bad_keyword_is_named_and_changes_nothing(keys, message):
    setup = sc.Setup()
    with pytest.raises(sc.SetupError, match=message):
        setup.add_chain("Tail0", **keys)
    assert setup == sc.Setup()


def test_data_that_contains_itself_or_is_text_is_refused():
    data = {}
    data["chains"] = [data]
    for bad in (data, "setup.json"):
        with pytest.raises(sc.SetupError):
            sc.Setup(bad)


def test_numpy_values_are_numbers():
    numpy = pytest.importorskip("numpy")
    setup = sc.Setup().add_wind(direction=numpy.array([0, 0, 1]), max=numpy.float32(0.5))
    assert setup == sc.Setup().add_wind(direction=[0, 0, 1], max=0.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_loads_however_it_was_saved(tmp_path, encoding):
    setup, path = sc.Setup().add_chain("尾巴", preset="tail"), tmp_path / "设置 1.json"
    setup.save(path)
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert sc.Setup.load(path) == setup
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_loads_up_to_the_size_that_the_library_takes(tmp_path):
    path, text = tmp_path / "large.json", b'{"chains": [{"root": "a"}]}'
    path.write_bytes(text.rjust(64 << 20))
    assert sc.Setup.load(path) == sc.Setup().add_chain("a")
    path.write_bytes(text.ljust((64 << 20) + 1))
    with pytest.raises(sc.LimitError, match=r"large\.json.*exceeds"):
        sc.Setup.load(path)


@pytest.mark.parametrize("text", ["", '{"chains": [', '{"version": 99}'])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(sc.SetupError, match=r"bad\.json"):
        sc.Setup.load(tmp_path / "bad.json")


def test_resolving_spells_out_each_preset():
    for preset in sc.presets():
        (chain,) = sc.Setup().add_chain("a", preset=preset.name).resolved().to_dict()["chains"]
        assert {key: chain[key] for key in preset.values} == preset.values
        assert chain["blend"] == sc.setting("blend").default == 1
