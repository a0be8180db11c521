"""What the user is doing in Blender: changing the scene, or playing and dragging in it."""

from __future__ import annotations

from typing import Any, Callable

from ._bpy import bpy

#: After each of these, the scene may be another.
REPLACEMENTS = ("undo_post", "redo_post", "load_post")


def watch(changed: Callable[[], None]) -> Callable[[], None]:
    """`Host.watch`. Blender tells of a change when it next evaluates the scene."""

    def hear_update(scene: Any, graph: Any) -> None:
        if any(map(_may_move_something, graph.updates)):
            changed()

    def hear_replacement(*_: object) -> None:
        changed()

    return listen(
        depsgraph_update_post=hear_update, **dict.fromkeys(REPLACEMENTS, hear_replacement)
    )


def listen(**handlers: Callable[..., object]) -> Callable[[], None]:
    """Adds a function to each of these lists of `bpy.app.handlers`, and returns how to stop."""
    for name, handler in handlers.items():
        getattr(bpy.app.handlers, name).append(handler)

    def stop() -> None:
        for name, handler in handlers.items():
            listed = getattr(bpy.app.handlers, name)
            listed[:] = [each for each in listed if each is not handler]

    return stop


def is_busy() -> bool:
    """`Host.is_busy`. An add-on's modal operator may run all day, so only Blender's own count."""
    return bpy.app.is_job_running("RENDER") or any(
        window.screen.is_animation_playing
        or window.screen.is_scrubbing
        or any(not hasattr(bpy.types, each.bl_idname) for each in window.modal_operators if each)
        for window in bpy.context.window_manager.windows
    )


def _may_move_something(update: Any) -> bool:
    """The scene itself is updated by each click that selects, and by each of our controls."""
    if isinstance(update.id, bpy.types.Scene):
        return False
    is_keys = isinstance(update.id, bpy.types.Action)
    return is_keys or update.is_updated_transform or update.is_updated_geometry
