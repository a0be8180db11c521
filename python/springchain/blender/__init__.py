"""springchain in Blender 4.4 and later.

    import springchain.blender
    springchain.blender.bake({"chains": [{"root": "Tail0", "preset": "tail"}]})

Each function works on the active armature, unless it is given another. One that changes the scene
is one undo step, and changes nothing if it raises.
"""

from __future__ import annotations

from typing import Any, Mapping

from .. import host as _shared
from .._progress import Progress
from ..host._consent import Choice
from ..host._library import bake_clips, unbake_clips
from ..report import Report
from ..setup import Setup
from . import _library
from ._host import BlenderHost, _WholeArmature

__all__ = [
    "BlenderHost",
    "add_object",
    "bake",
    "bake_actions",
    "chains_from_selection",
    "delete_setup",
    "fit",
    "load_setup",
    "make_keyable",
    "register",
    "save_setup",
    "setup_names",
    "unbake",
    "unbake_actions",
    "unregister",
]


def fit(
    setup: Setup | Mapping[str, Any] | None = None, *, armature: Any = None, name: str | None = None
) -> dict[str, Any]:
    """Returns a setup for the armature's character, and makes its colliders as objects.

    It fills in what `setup` leaves out, and replaces the objects of an earlier Fit. With a `name`,
    the result is also saved on the armature.
    """
    return _shared.fit(_WholeArmature(armature), setup, name=name)


def bake(
    setup: Setup | Mapping[str, Any],
    *,
    armature: Any = None,
    name: str | None = None,
    replace_edits: bool = False,
    keep_edits: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Keys the setup's chains over its range, or the scene's, replacing their last bake there.

    The keys go to the active action. With a `name`, the setup is also saved on the armature.
    `replace_edits` lets baked keys that were edited go, and `keep_edits` carries the edits onto
    the new bake. An action that the setup's `clips` name is baked as `bake_actions` would.
    """
    host, answer = BlenderHost(armature), Choice.KEEP if keep_edits else replace_edits
    listed = _library.for_bake(host, Setup(setup).to_dict())
    with host._without_leftovers():
        if listed:
            library, names = listed
            reports = bake_clips(library, setup, names, name=name, answer=answer, progress=progress)
            return reports[names[0]]
        return _shared.bake(
            host,
            setup,
            name=name,
            replace_edits=replace_edits,
            keep_edits=keep_edits,
            progress=progress,
        )


def bake_actions(
    setup: Setup | Mapping[str, Any],
    actions: Any = None,
    *,
    armature: Any = None,
    name: str | None = None,
    replace_edits: bool = False,
    keep_edits: bool = False,
    progress: Progress | None = None,
) -> dict[str, Report]:
    """Bakes each of the armature's actions alone, over its own frames. Returns the reports by name.

    `actions` chooses some: an action, a name, a wildcard, or a list of those. The setup's `clips`
    go by the actions' names. An error names its action, and no action is changed.
    """
    host, answer = _library.ActionsHost(armature), Choice.KEEP if keep_edits else replace_edits
    return bake_clips(
        host, setup, host.chosen(actions), name=name, answer=answer, progress=progress
    )


def unbake(
    setup: Setup | Mapping[str, Any] | None = None,
    *,
    armature: Any = None,
    replace_edits: bool = False,
    progress: Progress | None = None,
) -> list[str]:
    """Removes the bakes of the setup's chains over its range, or with no setup every bake.

    That includes the bakes in NLA strips that play. Other armatures and other clips keep theirs.
    Returns the names of the nodes that had one.
    """
    host = BlenderHost(armature)
    whole = None if setup is None else Setup(setup).to_dict()
    playing = _library.for_unbake(host) if whole is None else _library.for_bake(host, whole)
    if playing:
        restored = unbake_clips(*playing, whole, replace_edits=replace_edits, progress=progress)
        return list(dict.fromkeys(node for nodes in restored.values() for node in nodes))
    return _shared.unbake(host, setup, replace_edits=replace_edits, progress=progress)


def unbake_actions(
    actions: Any = None,
    *,
    armature: Any = None,
    replace_edits: bool = False,
    progress: Progress | None = None,
) -> list[str]:
    """Removes every bake from the armature's actions, or from some. Returns those that had one."""
    host = _library.ActionsHost(armature)
    names = host.chosen(actions)
    restored = unbake_clips(host, names, replace_edits=replace_edits, progress=progress)
    return [name for name in names if name in restored]


def setup_names(*, armature: Any = None) -> list[str]:
    """The names of the armature's setups, sorted."""
    return _shared.setup_names(BlenderHost(armature))


def save_setup(name: str, setup: Setup | Mapping[str, Any], *, armature: Any = None) -> None:
    """Saves a setup on the armature."""
    _shared.save_setup(BlenderHost(armature), name, setup)


def load_setup(name: str, *, armature: Any = None) -> dict[str, Any]:
    """A saved setup, with its nodes under the names that they have now."""
    return _shared.load_setup(BlenderHost(armature), name)


def delete_setup(name: str, *, armature: Any = None) -> None:
    """Removes a saved setup. Its bakes and objects stay."""
    _shared.delete_setup(BlenderHost(armature), name)


def chains_from_selection() -> list[dict[str, Any]]:
    """Entries for a setup's `chains`, from the selected bones in Pose Mode, or else objects."""
    return _shared.chains_from_selection(BlenderHost())


def add_object(kind: str) -> dict[str, Any]:
    """Makes a "capsule", "sphere", "box", "plane", "wind" or "explosion" on the selection.

    Returns its entry for the setup's `colliders`, `winds` or `explosions`.
    """
    return _shared.add_object(BlenderHost(), kind)


def make_keyable(node: str, setting: str = "blend", value: float | None = None) -> None:
    """Adds a setting to a node as a custom property. See `springchain.host.make_keyable`."""
    _shared.make_keyable(BlenderHost(), node, setting, value)


def register() -> None:
    """Adds the springchain tab to the 3D Viewport's sidebar. The extension calls this."""
    from . import _sidebar  # Here, so that a script that only bakes registers nothing.

    _sidebar.register()


def unregister() -> None:
    """Removes the tab. Setups and bakes stay in the file."""
    from . import _sidebar

    _sidebar.unregister()
