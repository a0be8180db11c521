"""The package's public functions."""

from __future__ import annotations

import importlib
from typing import Any, Mapping

from .. import host
from .._progress import Progress
from ..host._hierarchy import Hierarchy, Names
from ..report import Report
from ..setup import Setup
from ..table import settings
from ._command_host import CommandHost
from ._host import MaxHost
from ._labels import language

_DOCK_NAME = "springchainDock"


def fit(
    setup: Setup | Mapping[str, Any] | None = None, *, name: str | None = None
) -> dict[str, Any]:
    """Returns a setup for the selected character, and makes its colliders, as one undo step.

    It fills in what `setup` leaves out, and replaces the objects of an earlier Fit. A setup's
    chains stand in for the selection. With a `name`, the result is also saved in the scene.
    """
    return host.fit(CommandHost(), setup, name=name)


def bake(
    setup: Setup | Mapping[str, Any],
    *,
    name: str | None = None,
    replace_edits: bool = False,
    keep_edits: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Keys the setup's chains over its range, as one undo step. An exception changes nothing.

    With a `name`, the setup is also saved in the scene. If baked keys were edited since, the
    user is asked, unless `replace_edits` lets the edits go or `keep_edits` carries them onto the
    new bake. `progress` stands in for the progress bar.
    """
    scene = CommandHost()
    setup = with_round_winds_as_explosions(scene, Setup(setup).to_dict())
    return host.bake(
        scene,
        setup,
        name=name,
        replace_edits=replace_edits,
        keep_edits=keep_edits,
        progress=progress,
    )


def unbake(
    setup: Setup | Mapping[str, Any] | None = None,
    *,
    replace_edits: bool = False,
    progress: Progress | None = None,
) -> list[str]:
    """Brings back the source animation of the setup's chains over its range, as one undo step.

    With no setup, every bake in the scene goes. Returns the names of the nodes that had one.
    """
    return host.unbake(CommandHost(), setup, replace_edits=replace_edits, progress=progress)


def show_panel() -> Any:
    """Opens the full panel as a floating window that can be docked, and returns the panel."""
    # 3ds Max's Qt binding is loaded by the first of these, and the panel then takes the same.
    window = importlib.import_module("qtmax").GetQMaxMainWindow()
    from ..panel import Panel
    from ..panel.qt import QtCore, QtWidgets

    for old in window.findChildren(QtWidgets.QDockWidget, _DOCK_NAME):
        old.close()
    dock = QtWidgets.QDockWidget("springchain", window)
    dock.setObjectName(_DOCK_NAME)
    dock.setAttribute(QtCore.Qt.WidgetAttribute.WA_DeleteOnClose)
    panel = Panel(MaxHost(), dock, language())
    dock.setWidget(panel)
    window.addDockWidget(QtCore.Qt.DockWidgetArea.RightDockWidgetArea, dock)
    dock.setFloating(True)
    dock.show()
    return panel


def with_round_winds_as_explosions(scene: MaxHost, setup: dict[str, Any]) -> dict[str, Any]:
    """A spherical Wind blows away from its centre, which is what a setup calls an explosion."""
    winds = [wind for wind in setup.get("winds", ()) if "node" in wind and "direction" not in wind]
    if not winds:
        return setup
    names = Names(Hierarchy(scene.nodes()), setup)
    keys = {row.name for row in settings("explosion")}
    for wind in winds:
        index = names.one(wind["node"])
        described = None if index is None else scene.describe_object(names.hierarchy.nodes[index])
        if described and "direction" not in described and "shape" not in described:
            setup["winds"].remove(wind)
            setup.setdefault("explosions", []).append({k: wind[k] for k in keys & wind.keys()})
    return setup
