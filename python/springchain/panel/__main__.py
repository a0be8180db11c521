"""Opens the panel on a sample character, with no host."""

from __future__ import annotations

import argparse
import sys

from .. import _sample
from ..host import save_setup
from ..labels import LANGUAGES
from . import Panel, _sample_skin, _widgets
from .qt import QtGui, QtWidgets

_DARK = {
    "#3a3d43": ("Window", "Button"),
    "#26292e": ("Base", "ToolTipBase"),
    "#e2e5ea": ("WindowText", "ButtonText", "Text", "ToolTipText", "HighlightedText"),
    "#2f7fd0": ("Highlight",),
}


def sample_panel(language: str | None = None) -> Panel:
    """The panel on the sample character, in the dark colours that hosts have."""
    palette = QtGui.QPalette(QtGui.QColor("#3a3d43"))
    for colour, names in _DARK.items():
        for role in (getattr(QtGui.QPalette.ColorRole, name) for name in names):
            palette.setColor(role, QtGui.QColor(colour))
            if role != QtGui.QPalette.ColorRole.Window and colour == "#e2e5ea":
                palette.setColor(QtGui.QPalette.ColorGroup.Disabled, role, QtGui.QColor("#82868e"))
    QtWidgets.QApplication.setStyle("Fusion")
    QtWidgets.QApplication.setPalette(palette)

    host = _sample.character()
    _sample_skin.dress(host)
    save_setup(host, "Dancer", _sample.setup())
    panel = Panel(host, language=language)
    panel.resize(960, 640)
    return panel


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m springchain.panel", description=__doc__)
    parser.add_argument("--language", choices=LANGUAGES, help="default: the system's")
    language = parser.parse_args().language
    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication(sys.argv[:1])
    panel = sample_panel(language)
    panel.show()
    return _widgets.run(application)


if __name__ == "__main__":
    sys.exit(main())
