"""The sidebar's buttons."""

from __future__ import annotations

import functools
from typing import Any, Callable

from ...errors import HostError
from ...host import (
    _posing,
    _ramps,
    add_capsules,
    add_object,
    chains_from_selection,
    poses,
    selected_names,
)
from ...host._document import Document
from ...host.authoring import _SHAPES
from ...setup import Setup
from .. import _objects
from .._bpy import bpy
from .._host import _WholeArmature
from . import baking, conflicts, live, session
from .session import say

#: In metres, the radius that an object gets when it is taken as a collider and has none.
_RADIUS = 0.1
#: The buttons that may change a bake through an object or a bone alone.
_BEYOND_THE_SETUP = ("fit", "mirror", "make_keyable", "stop_keying")


def classes() -> list[Any]:
    """Every operator."""
    props, hidden = bpy.props, {"HIDDEN", "SKIP_SAVE"}
    text, consent = props.StringProperty(options=hidden), props.BoolProperty(options=hidden)
    agree = {"replace_edits": consent}
    answers = {**agree, "keep_edits": props.BoolProperty(options={"SKIP_SAVE"})}
    file = {
        "filepath": props.StringProperty(subtype="FILE_PATH"),
        "filter_glob": props.StringProperty(default="*.json", options=hidden),
    }
    return [
        # These push their own undo step, also when a script calls them.
        *(_class(name, baking.members(name), set(), answers) for name in ("bake", "bake_actions")),
        *(
            _class(name, baking.members(name), set(), agree)
            for name in ("unbake", "unbake_actions")
        ),
        _operator("fit", _fit),
        _operator("use_range", _use_range),
        _operator("add_selected", _add_selected, scope=text),
        _operator("add_object", _add_object, kind=text),
        _operator("activate", _activate, scope=text, index=props.IntProperty(options=hidden)),
        _operator("go_to_conflict", conflicts.go_to, index=props.IntProperty(options=hidden)),
        _operator("remove", _remove, scope=text),
        _operator("toggle_ramp", _toggle_ramp, setting=text),
        _operator("make_keyable", _make_keyable, scope=text, setting=text),
        _operator("stop_keying", _stop_keying, scope=text, setting=text),
        _operator("pose", _pose, button=text),
        *(_operator(name, functools.partial(_pose_chain, name)) for name in _posing.BUTTONS),
        _operator("mirror", _mirror),
        _operator("highlighted", _highlighted),
        _operator("open_setup", _open_setup, name=text),
        _operator("new_setup", _new_setup),
        _operator("delete_setup", _delete_setup),
        _operator("load_setup", _load_setup, invoke=_browse, **file),
        _operator("save_setup", _save_setup, invoke=_browse, undo=False, **file),
    ]


def _operator(
    identifier: str,
    action: Callable[[Any], None],
    *,
    invoke: Callable[[Any, Any, Any], set[str]] | None = None,
    undo: bool = True,
    **properties: Any,
) -> Any:
    def execute(self: Any, context: Any) -> set[str]:
        def act() -> None:
            with live.following():
                action(self)
            if identifier in _BEYOND_THE_SETUP:
                live.value_changed(has_undo_step=True)

        return session.attempt(self, context, act)

    methods = {"execute": execute, **({"invoke": invoke} if invoke else {})}
    return _class(identifier, methods, {"UNDO", "INTERNAL"} if undo else set(), properties)


def _class(
    identifier: str, methods: dict[str, Any], options: set[str], properties: dict[str, Any]
) -> Any:
    members = {
        "bl_idname": f"springchain.{identifier}",
        "bl_label": identifier.replace("_", " ").title(),
        "bl_options": options,
        "description": classmethod(lambda cls, context, values: _describe(identifier, values)),
        "poll": classmethod(lambda cls, context: baking.Run.current is None),
        "__annotations__": properties,
        **methods,
    }
    return type(f"SPRINGCHAIN_OT_{identifier}", (bpy.types.Operator,), members)


def _describe(identifier: str, values: Any) -> str:
    if identifier == "go_to_conflict":
        return conflicts.describe(values.index)
    is_shared = identifier in (*_posing.BUTTONS, "mirror", "highlighted")
    button = identifier if is_shared else getattr(values, "button", "")
    return say(f"{button}.help" if button else f"blender.{identifier}")


def _browse(self: Any, context: Any, event: Any) -> set[str]:
    self.filepath = self.filepath or "springchain.json"
    context.window_manager.fileselect_add(self)
    return {"RUNNING_MODAL"}


def _fit(self: Any) -> None:
    opened = session.document(_WholeArmature(push_undo=False))
    session.show(opened, opened.fit(session.language()))


def _use_range(self: Any) -> None:
    with session.editing() as opened:
        opened.loop_own_range()


def _add_selected(self: Any) -> None:
    with session.editing() as opened:
        names = selected_names(opened.host, opened.setup)
        if not names:
            raise HostError(say("blender.select_first"))
        if self.scope == "chain":
            entries = chains_from_selection(opened.host, opened.setup)
        elif self.scope == "link":
            entries = [{"joints": names}]
        elif self.scope == "collider":
            sphere = {"shape": "sphere", "radius": _RADIUS / opened.host.scene().unit}
            selected: list[Any] = list(dict.fromkeys(opened.host.selection()))
            shapes = [_objects.cube(handle) or sphere for handle in selected]
            entries = [
                {"node": name, **({} if opened.describes(name) else shape)}
                for name, shape in zip(names, shapes)
            ]
        else:
            entries = [{"node": name, "min": 0.05, "max": 0.15} for name in names]
        _add(opened, self.scope, entries)


def _add_object(self: Any) -> None:
    # In Pose Mode a bone is nearly always selected, and a floor or a wind must not ride on it.
    host = None if self.kind in ("capsule", "sphere", "box") else _WholeArmature(push_undo=False)
    with session.editing(host) as opened:
        if self.kind == "capsule":
            entries = add_capsules(opened.host, opened.setup)
        else:
            entries = [add_object(opened.host, self.kind, opened.setup)]
        _add(opened, "collider" if self.kind in _SHAPES else self.kind, entries)


def _add(opened: Document, scope: str, entries: Any) -> None:
    opened.add(scope, entries)
    setattr(session.state(), scope, opened.count(scope) - 1)


def _activate(self: Any) -> None:
    setattr(session.state(), self.scope, self.index)


def _remove(self: Any) -> None:
    with session.editing() as opened:
        if opened.count(self.scope):
            opened.remove(self.scope, session.active(opened, self.scope))


def _toggle_ramp(self: Any) -> None:
    with session.editing() as opened:
        index = session.active(opened, "chain")
        value = opened.values("chain", index)[self.setting]
        if not isinstance(value, list):
            value = [value] * 2
        else:
            value = value[0] if len(value) == 2 else _ramps.peak(value)
        opened.set("chain", index, self.setting, value)


def _make_keyable(self: Any) -> None:
    with session.editing() as opened:
        index = session.active(opened, self.scope)
        words = opened.make_keyable(self.scope, index, self.setting, session.language())
    session.tell(words)


def _stop_keying(self: Any) -> None:
    with session.editing() as opened:
        opened.stop_keying(self.scope, session.active(opened, self.scope), self.setting)


def _pose(self: Any) -> None:
    with session.editing() as opened:
        if not opened.count("chain"):
            raise HostError(say("blender.no_chains"))
        opened.press_pose(self.button, session.active(opened, "chain"))
    session.tell(poses.describe(self.button, opened.host, session.language()))


def _pose_chain(button: str, self: Any) -> None:
    opened = session.document()
    if not opened.count("chain"):
        raise HostError(say("blender.no_chains"))
    session.tell(opened.pose(button, session.active(opened, "chain"), session.language()))


def _mirror(self: Any) -> None:
    opened = session.document()
    if not opened.count("collider"):
        raise HostError(say("collider.hint"))
    session.show(opened, opened.mirror(session.active(opened, "collider"), session.language()))


def _highlighted(self: Any) -> None:
    with session.editing() as opened:
        opened.use_highlighted_range(session.language())


def _open_setup(self: Any) -> None:
    session.state().setup = self.name


def _new_setup(self: Any) -> None:
    with session.editing() as opened:
        opened.create(setup={})


def _delete_setup(self: Any) -> None:
    with session.editing() as opened:
        opened.delete()


def _load_setup(self: Any) -> None:
    setup = Setup.load(bpy.path.abspath(self.filepath)).to_dict()
    with session.editing() as opened:
        opened.create(bpy.path.display_name_from_filepath(self.filepath), setup)


def _save_setup(self: Any) -> None:
    Setup(session.document().setup).save(bpy.path.abspath(self.filepath))
    session.tell(say("setup.saved").format(self.filepath))
