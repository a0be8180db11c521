import doctest
import os
import re
import subprocess
import sys
import types
from pathlib import Path

import manual
import pytest

import springchain as sc
from springchain import _native, labels

ROOT = Path(__file__).resolve().parents[3]


def selftest(folder, **variables):
    command = [sys.executable, "-m", "springchain.selftest"]
    return subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def test_the_selftest_bakes_with_no_host(tmp_path):
    result = selftest(tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("ok: ") == 5


def test_a_missing_library_is_named(tmp_path):
    result = selftest(tmp_path, SPRINGCHAIN_LIBRARY=str(tmp_path / "gone.bin"))
    assert result.returncode == 1
    assert "gone.bin" in result.stderr
    assert "Traceback" not in result.stderr


def test_submodules_need_no_import_of_their_own():
    code = "import springchain as sc; assert sc.host.bake and not hasattr(sc, 'houdini')"
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True}
    subprocess.run([sys.executable, "-c", code], check=True, **streams)


def test_an_older_library_is_refused(monkeypatch):
    monkeypatch.setattr(_native, "ABI_VERSION", 1000)
    with pytest.raises(sc.LibraryError, match="needs 1000"):
        _native.library.__wrapped__()


def test_the_package_has_the_librarys_version():
    version = _native.function("spc_library_version", *_native.TEXT_OUT)
    assert sc.__version__ == _native.read_text(version)


def test_every_status_of_the_header_has_an_exception():
    header = (ROOT / "include" / "springchain.h").read_text(encoding="utf-8")
    assert {int(code) for code in re.findall(r"SPC_ERROR_\w+ = (\d+)", header)} == set(
        _native._ERRORS
    )


def test_the_keywords_types_are_those_of_the_table(monkeypatch):
    monkeypatch.syspath_prepend(str(ROOT / "scripts"))
    import python_keywords

    stub = python_keywords.STUB.read_text(encoding="utf-8")
    assert stub == python_keywords.stub(), "run scripts/python_keywords.py"


@pytest.mark.parametrize("module", [sc.setup, sc.skeleton])
def test_the_docstrings_examples_run(module):
    failed, tried = doctest.testmod(module)
    assert (failed, tried > 0) == (0, True)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = manual.examples("docs/programmers/python.md", "python")
    scope = types.ModuleType("example")
    assert len(examples) >= 4
    for example in examples:
        exec(example, vars(scope))


def test_both_languages_fill_in_the_same_values():
    for key, (english, chinese) in labels.WORDS.items():
        fields = [sorted(re.findall(r"{.*?}", words)) for words in (english, chinese)]
        assert fields[0] == fields[1], key


def test_a_report_reads_as_plain_words():
    conflicts = (
        sc.Conflict("penetration", "skirt1", "thigh", (3, 4, 5), 0.1),
        sc.Conflict("penetration", "skirt2", "thigh", (5, 6, 9), 0.3),
    )
    chain = sc.ChainReport("skirt0", 3, 1.0, 0.3, conflicts, loop_seam=0.0, suggest_open_loop=True)
    assert labels.describe(sc.Report(0.1, 20, (chain,))).splitlines() == [
        "Baked 3 bones over 20 frames. The loop closes.",
        "The animation stops a frame short of its first pose: try an open loop.",
        "skirt2 is inside thigh by 30% of its radius, on frames 3–6, 9.",
    ]


def test_a_remark_on_many_strands_is_one_line_about_the_worst():
    strands = [
        sc.ChainReport(root, 1, 1.0, depth, (), loop_seam=0.0, loop_spread=spread)
        for root, depth, spread in (("a", 0, 0.002), ("b", 0, 0.03), ("c", 0.2, 0.02), ("d", 0, 0))
    ]
    strands.append(sc.ChainReport("skinned", 1, 1.0, 0.5, (), skin_depth=0.0))
    assert labels.describe(sc.Report(0.1, 20, tuple(strands))).splitlines()[1:] == [
        "b never repeats exactly, so 3.0% of its length was spread over the cycle. "
        "Other chains like it: 1.",
        "c sinks into a collider by 20% of its radius.",
    ]


def test_skin_gets_one_line_for_each_joint_and_tells_apart_what_no_bone_can_move():
    def chain(root, *conflicts):
        return sc.ChainReport(root, 2, 1.0, 0.0, conflicts, skin_depth=0.02)

    front = chain("a0", sc.Conflict("skin", "a1", "thigh", (3, 4), 0.01, 0.05))
    side = chain(
        "b0",
        sc.Conflict("skin", "b1", "thigh", (5,), 0.02, 0.1),
        sc.Conflict("skin", "b0", "thigh", (9,), 0.006, 0.03, fixed=True),
        sc.Conflict("skin", "b0", "belly", (10,), 0.07, 0.4, fixed=True),
    )
    assert labels.describe(sc.Report(0.1, 20, (front, side))).splitlines() == [
        "Baked 4 bones over 20 frames.",
        "thigh shows through the mesh at b1 by 0.02 units, on frames 3–5.",
        "Note: on frames 9–10 the body overlaps the mesh where no bone can help, as at a "
        "waistband; most at belly, by 0.07 units. If that shows, change the skin weights there, "
        "or hide the skin under the mesh.",
    ]
    assert labels.describe(sc.Report(0.1, 20, (chain("a0"),))).endswith("No skin shows.")
