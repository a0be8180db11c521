"""The springchain tab of the 3D Viewport's sidebar, generated from the settings table.

Its controls hold no values. They read and write the setup that is saved on the armature, so
scripts, files and the sidebar all see one setup.
"""

from __future__ import annotations

import contextlib
from typing import Any

from .._bpy import bpy
from .._events import REPLACEMENTS, listen
from . import baking, conflicts, controls, live, operators, panels, session

_registered: list[Any] = []
_listening = contextlib.ExitStack()


def register() -> None:
    """Registers the classes, and `springchain` on scenes and on the window manager."""
    groups = controls.classes()
    _registered[:] = [*groups, *operators.classes(), *panels.classes()]
    for each in _registered:
        bpy.utils.register_class(each)
    for owner in (bpy.types.Scene, bpy.types.WindowManager):
        owner.springchain = bpy.props.PointerProperty(type=groups[-1])
    bpy.app.handlers.persistent(_drop_report)  # Marks it to outlive the loading of a file.
    _listening.callback(listen(**dict.fromkeys(REPLACEMENTS, _drop_report)))


def _drop_report(*_: object) -> None:
    """After Undo, or in another file, it would tell of keys that are not there."""
    conflicts.forget()
    session.tell("")


def unregister() -> None:
    """Undoes `register`."""
    _listening.close()
    baking.stop()
    live.stop()
    conflicts.forget()
    session.reset()
    del bpy.types.Scene.springchain, bpy.types.WindowManager.springchain
    while _registered:
        bpy.utils.unregister_class(_registered.pop())
