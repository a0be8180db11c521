"""springchain in Maya 2022 and later.

    import springchain.maya
    springchain.maya.bake({"chains": [{"root": "Tail0", "preset": "tail"}]})

Each function that changes the scene is one undo step, and changes nothing if it raises. Lengths
in a setup are in the scene's working unit.
"""

from __future__ import annotations

from typing import Any, Mapping

from .. import host as _shared
from .._progress import Progress
from ..report import Report
from ..setup import Setup
from ._host import MayaHost

__all__ = [
    "MayaHost",
    "add_object",
    "bake",
    "chains_from_selection",
    "delete_setup",
    "fit",
    "load_setup",
    "make_keyable",
    "save_setup",
    "setup_names",
    "show",
    "unbake",
]


def fit(
    setup: Setup | Mapping[str, Any] | None = None, *, name: str | None = None
) -> dict[str, Any]:
    """Returns a setup for the selected character, and makes its colliders as objects.

    It fills in what `setup` leaves out, and replaces the objects of an earlier Fit. A setup's
    chains stand in for the selection. With a `name`, the result is also saved.
    """
    return _shared.fit(MayaHost(), setup, name=name)


def bake(
    setup: Setup | Mapping[str, Any],
    *,
    layer: bool = True,
    step_time: bool = False,
    name: str | None = None,
    replace_edits: bool = False,
    keep_edits: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Keys the setup's chains over its range, replacing their last bake there.

    Each entry of `chains` goes to an override layer, or with `layer=False` onto its own curves.
    `step_time` samples by moving the time slider, which simulations need. With a `name`, the setup
    is also saved. `replace_edits` lets baked keys that were edited go without a question, and
    `keep_edits` carries the edits onto the new bake.
    """
    host = MayaHost(layer=layer, step_time=step_time)
    return _shared.bake(
        host,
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
    """Removes the bakes of the setup's chains over its range, or with no setup every bake.

    Returns the names of the nodes that had one.
    """
    return _shared.unbake(MayaHost(), setup, replace_edits=replace_edits, progress=progress)


def setup_names() -> list[str]:
    """The names of the scene's setups, sorted."""
    return _shared.setup_names(MayaHost())


def save_setup(name: str, setup: Setup | Mapping[str, Any]) -> None:
    """Saves a setup in the scene."""
    _shared.save_setup(MayaHost(), name, setup)


def load_setup(name: str) -> dict[str, Any]:
    """A saved setup, with its nodes under the names that they have now."""
    return _shared.load_setup(MayaHost(), name)


def delete_setup(name: str) -> None:
    """Removes a saved setup. Its bakes and objects stay."""
    _shared.delete_setup(MayaHost(), name)


def chains_from_selection() -> list[dict[str, Any]]:
    """Entries for a setup's `chains`, from the selected joints or controls."""
    return _shared.chains_from_selection(MayaHost())


def add_object(kind: str) -> dict[str, Any]:
    """Makes a "capsule", "sphere", "box", "plane", "wind" or "explosion" on the selected node.

    Returns its entry for the setup's `colliders`, `winds` or `explosions`.
    """
    return _shared.add_object(MayaHost(), kind)


def make_keyable(node: str, setting: str = "blend", value: float | None = None) -> None:
    """Adds a setting to a node as a keyable attribute. See `springchain.host.make_keyable`."""
    _shared.make_keyable(MayaHost(), node, setting, value)


def show() -> None:
    """Opens the dockable panel, or brings it to the front. A failure is explained in a dialog."""
    from . import _dock  # Here, so that batch jobs never import Maya's user interface.

    _dock.show()
