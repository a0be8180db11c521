"""Draws the panel on the demo's character, with no window. scripts/pictures.py runs it.

Usage: panel_picture.py CHARACTER.glb FOLDER

It needs numpy and Qt, python/ and benches/ on its path, and a font that has Chinese.
"""

import sys
from pathlib import Path
from typing import Any

from panel_preview import Glb, settle

from springchain.host import fit
from springchain.panel import Panel
from springchain.panel.__main__ import sample_panel
from springchain.panel.qt import QtWidgets

FRAME = 13
#: Places in the list of chains.
TAIL, SKIRT = 3, 4


def find(panel: Any, name: str) -> Any:
    return panel.findChild(QtWidgets.QWidget, name)


def paused_panel(character: str, language: str) -> Any:
    host = Glb(character).host("Run")
    fit(host, name="Fox")
    panel = Panel(host, language=language)
    panel.resize(960, 640)
    panel.show()
    settle(panel)
    find(panel, "play").click()
    find(panel, "scrub").setValue(FRAME)
    find(panel, "chain.list").setCurrentRow(TAIL)
    return panel


def save(panel: Any, path: Path) -> None:
    settle(panel)
    QtWidgets.QApplication.processEvents()  # Wrapped text takes a second pass of the layout.
    if not panel.grab().save(str(path)):
        raise OSError(f"cannot write {path}")
    panel.close()


def main(character: str, folder: str) -> None:
    application = QtWidgets.QApplication([])
    sample_panel().close()  # It gives the application the hosts' dark colours.
    save(paused_panel(character, "en"), Path(folder, "panel.png"))
    save(paused_panel(character, "zh"), Path(folder, "panel-zh.png"))

    panel = paused_panel(character, "en")
    find(panel, "chain.list").setCurrentRow(SKIRT)
    panel._session.set("chain", SKIRT, "blend", 0.4)
    settle(panel)
    find(panel, "conflicts").setCurrentRow(0)
    save(panel, Path(folder, "conflicts.png"))
    application.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
