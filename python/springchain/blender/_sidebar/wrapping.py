"""Breaking text into lines, which Blender's labels do not do."""

from __future__ import annotations

import re
import unicodedata
from typing import Iterator

_CHINESE = "\u3000-\u9fff\uff00-\uffef"
#: A Chinese character or another script's word, with the spaces before it and the stops after it.
_WORD = re.compile(f" *（?(?:[{_CHINESE}]|[^ {_CHINESE}]+)[，。、：；？）]*")


def lines(text: str, letters: int) -> Iterator[str]:
    """Each is as wide as that many Latin letters at most, or else is one word."""
    for paragraph in text.splitlines():
        line = ""
        for word in _WORD.findall(paragraph):
            if line and _width(line + word) > letters:
                yield line
                line, word = "", word.lstrip()
            line += word
        if line:
            yield line


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)
