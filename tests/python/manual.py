"""The code blocks of the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def examples(page, language, containing=""):
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"```{language}\n(.*?)```", text, re.S)
    found = [block for block in blocks if containing in block]
    assert found, f"{page} has no such example"
    return found
