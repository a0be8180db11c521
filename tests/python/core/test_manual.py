"""The animators' pages set the interface's labels in bold, and nothing else."""

import re

import manual
import pytest

import springchain as sc
from springchain import labels
from springchain.max import _labels as rollout

PAGES = manual.ROOT / "docs" / "animators"
#: Maya's adapter holds these, and its own tests look them up.
MAYAS_SWITCHES = [("Key the base curves", ""), ("Step through time", "")]


def pairs():
    """Each label, in English and in Chinese."""
    rows = [(row.label["en"], row.label["zh"]) for row in (*sc.settings(), *sc.presets())]
    return {*rows, *labels.WORDS.values(), *rollout._WORDS.values(), *MAYAS_SWITCHES}


def bold(text):
    return [" ".join(words.split()) for words in re.findall(r"\*\*(.+?)\*\*", text, re.S)]


def table_rows(page):
    lines = page.read_text(encoding="utf-8").splitlines()
    return [bold(line) for line in lines if line.startswith("|")]


@pytest.mark.parametrize("folder, language", [(".", 0), ("zh-CN", 1)])
def test_every_label_exists(folder, language):
    pages = (PAGES / folder).glob("*.md")
    named = {label for page in pages for label in bold(page.read_text(encoding="utf-8"))}
    assert len(named) > 20 and named - {pair[language] for pair in pairs()} == set()


@pytest.mark.parametrize("page", ["first-bake.md", "symptoms.md"])
def test_a_chinese_table_names_the_same_controls_in_each_row(page):
    english, chinese = table_rows(PAGES / page), table_rows(PAGES / "zh-CN" / page)
    assert [len(row) for row in english] == [len(row) for row in chinese]
    assert {pair for rows in zip(english, chinese) for pair in zip(*rows)} - pairs() == set()
