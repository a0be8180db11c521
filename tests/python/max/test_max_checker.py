"""Our MAXScript passes the checker, and the checker catches deliberate mistakes in it."""

from pathlib import Path

import pytest
from maxscript_checker import Checker, Mistake

from springchain.host._keyable import curves
from springchain.max._attributes import definition

FOLDER = Path(__file__).parents[3] / "maxscript"
IN_LOAD_ORDER = ["install.ms", "springchain.ms", "rollout.ms", "springchain.mcr"]

# What is right, what it is changed to, and what the checker must say.
MISTAKES = [
    ("destroyDialog springchainRollout\n        if", "(\n        if", "expected"),
    ('press "bake"\n', 'press "bake\n', "cannot read"),
    ("    unbake,\n", "    unbake\n", "expected ,"),
    ("index do\n", "index\n", "expected do"),
    ('"springchain" width', '"弹簧" width', "not ASCII"),
    ("local folder", "local max", "reserved word"),
    ("global springchain\nglobal", "local springchain\nglobal", "top level"),
    (
        "local folder = getFilenamePath",
        "local folder = getFilenamePth",
        "getFilenamePth is unknown",
    ),
    ("fileIn (folder", "execute (folder", "execute is unknown"),
    ("fileIn (folder", "fileIn folder (folder", "wanted 1 arguments, got 2"),
    ("    local form\n", "", "form is unknown"),
    ("#style_sysmenu", "#style_sysmen", "#style_sysmen is unknown"),
    ("springchainRollout style:", "springchainRollout stile:", "unknown keyword stile:"),
    ("fieldWidth:44", "fieldWidht:44", "unknown keyword fieldWidht:"),
    ("checkbox loopBox", "checkbx loopBox", "not a kind of control"),
    ("button windButton", "button linkButton", "defined twice"),
    ("on bakeButton pressed", "on bakeBtn pressed", "no control bakebtn"),
    ("on bakeButton pressed", "on bakeButton clicked", "no event clicked"),
    ("on flexSpinner changed amount", "on flexSpinner changed", "no event changed"),
    ("on windButton pressed", "on linkButton pressed", "handled twice"),
    ('    on windButton pressed do press "add_wind"\n', "", "windButton has no pressed handler"),
    ("presetList.items", "presetList.checked", "unknown property checked"),
    ("control.text = form.caption key", "refresh()", "refresh is unknown, or defined only later"),
    ('showButton loopBox "loop"', "showButton loopBox", "wanted 2 arguments"),
    ("    searchPath.insert 0", '    try ok catch throw "no"\n    searchPath.insert 0', "in catch"),
    ("springchain.max._script", "springchain.max._scripts", "No module named"),
    ("bridge.bake_setup", "bridge.bake_setups", "unknown property bake_setups"),
    ("springchain.bakeFile =", "springchain.bakeFiles =", "unknown property bakeFiles"),
    ('form.put_number "flex" amount', "form.put_number amount", "missing a required argument"),
    ("form.perform action", "form.perform action quiet:true", "unexpected keyword"),
    ("form.applies key", "form.apply key", "unknown property apply"),
    ("run_name:", "runName:", "unexpected keyword"),
    ('(springchain.press "bake")', "(springchain.press())", "missing a required argument"),
    ("    global springchain\n    on execute", "    on execute", "springchain is unknown"),
    ("on execute do springchain.show", "on run do springchain.show", "no such event"),
    ("ui:amount", "ui:amout", "amount has no changed handler"),
    ("[0, 1, 1] scale:0.01", "[0, 1, 1]\n on amount entered do ok", "must hold no code"),
]


def sources(names=("blend",)):
    files = [(FOLDER / name).read_text(encoding="utf-8") for name in IN_LOAD_ORDER]
    return [*files, *map(definition, names)]


def check(texts):
    checker = Checker()
    for text in texts:
        checker.check(text)


def test_all_of_our_maxscript_passes():
    assert sorted(path.name for path in FOLDER.iterdir()) == sorted(IN_LOAD_ORDER)
    check(sources(curves()))


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_a_mistake_is_caught(right, wrong, message):
    with pytest.raises(Mistake, match=rf"line \d+: .*{message}"):
        check(text.replace(right, wrong, 1) for text in sources())
