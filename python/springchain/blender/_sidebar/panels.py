"""The layout of the tab."""

from __future__ import annotations

import functools
from typing import Any, Callable

from ...host import _cloth, _posing, poses
from ...host._document import AUTOMATIC_TIMES, nodes_of, tip_kind, title_of
from ...table import _LISTS, Setting, settings
from .._bpy import bpy
from .._host import BlenderHost
from . import conflicts, controls, live, session, wrapping
from .baking import Run
from .session import View, say

_MAIN = "SPRINGCHAIN_PT_main"
#: The pages, in order.
_ICONS = {
    "chain": "BONE_DATA",
    "posing": "POSE_HLT",
    "collider": "MESH_CAPSULE",
    "wind": "FORCE_WIND",
    "explosion": "FORCE_FORCE",
    "link": "LINKED",
    "top": "TIME",
}
#: The objects that each page can make.
_KINDS = {
    "collider": ("capsule", "sphere", "box", "plane"),
    "wind": ("wind",),
    "explosion": ("explosion",),
}
#: About how many pixels a Latin letter takes, and those that the panel's margins take.
_LETTER, _MARGINS = 6, 55


def classes() -> list[Any]:
    """The main panel, its pages, Live bake's report, and the menu of setups."""
    place = {"bl_space_type": "VIEW_3D", "bl_region_type": "UI", "bl_category": "springchain"}
    main = {**place, "bl_label": "springchain", "draw": _drawing(_draw_main)}
    made = [type(_MAIN, (bpy.types.Panel,), main)]
    for scope in _ICONS:
        members = {
            **place,
            "bl_label": "",  # `draw_header` gives it, in the language of the moment.
            "bl_parent_id": _MAIN,
            "bl_options": set() if scope == "chain" else {"DEFAULT_CLOSED"},
            "draw_header": _drawing(functools.partial(_draw_header, scope=scope)),
            "draw": _drawing(functools.partial(_draw_page, scope=scope)),
        }
        made.append(type(f"SPRINGCHAIN_PT_{scope}", (bpy.types.Panel,), members))
    last = {**place, "bl_label": "", "bl_parent_id": _MAIN, "bl_options": {"HIDE_HEADER"}}
    last["draw"] = _drawing(_draw_live_report)
    made.append(type("SPRINGCHAIN_PT_report", (bpy.types.Panel,), last))
    menu = {"bl_label": "Setups", "draw": _drawing(_draw_setups)}
    return [*made, type("SPRINGCHAIN_MT_setups", (bpy.types.Menu,), menu)]


def _drawing(draw: Callable[[Any], None]) -> Callable[[Any, Any], None]:
    def guarded(self: Any, context: Any) -> None:
        try:
            draw(self.layout)
        except Exception as error:
            _paragraphs(self.layout, session.explain(error), is_error=True)

    return guarded


def _draw_main(layout: Any) -> None:
    if Run.current:
        layout.progress(text=Run.current.status, factor=Run.current.job.done, translate=False)
        return
    view, armature = session.view(), BlenderHost().armature
    row = layout.row()
    if armature:
        row.label(text=armature.name, icon="ARMATURE_DATA", translate=False)
    row.menu("SPRINGCHAIN_MT_setups", text=view.name, translate=False)
    _draw_settings(layout, view, "top", [each for each in settings("top") if each.main])

    row = layout.row(align=True)
    row.scale_y = 1.5
    _button(row, "fit", say("fit"), "MOD_CLOTH")
    _button(row, "bake", say("bake"), "ACTION")
    _button(row, "unbake", say("unbake"), "LOOP_BACK")
    _draw_loop_frames(layout)  # Fit may bring these up, and Bake must stay under the mouse.
    manager = bpy.context.window_manager
    layout.prop(manager.springchain, "live_bake", text=say("live_bake"), translate=False)
    if armature:
        column = layout.column(align=True)
        words = {"text": say("blender.actions"), "placeholder": say("blender.all_actions")}
        column.prop(session.state(), "actions", translate=False, **words)
        row = column.row(align=True)
        _button(row, "bake_actions", say("bake_actions"), "NLA")
        _button(row, "unbake_actions", say("unbake_actions"), "LOOP_BACK")
    if not live.is_on():
        _draw_report(layout)
    layout.prop(session.state(), "more", text=say("more"), translate=False)


def _draw_report(layout: Any) -> None:
    conflicts.draw(layout, _button, _paragraphs)
    if session.message.text:
        _paragraphs(layout.box(), session.message.text, session.message.is_error)


def _draw_live_report(layout: Any) -> None:
    """It comes and goes as a slider moves, so above the sliders it would shift them."""
    if live.is_on() and not Run.current:
        _draw_report(layout)


def _draw_loop_frames(layout: Any) -> None:
    own, short = session.loop_frames()
    if own:
        _paragraphs(layout, say("blender.own_frames").format(*own))
    if short:
        box = layout.box()
        _paragraphs(box, short.warning(session.language()))
        _button(box, "use_range", short.offer(session.language()), "ERROR")


def _draw_setups(layout: Any) -> None:
    for name in sorted(BlenderHost().setup_names()):
        icon = "CHECKMARK" if name == session.view().name else "BLANK1"
        _button(layout, "open_setup", name, icon, name=name)
    layout.separator()
    for verb, icon in (("new", "ADD"), ("delete", "X"), ("load", "IMPORT"), ("save", "EXPORT")):
        _button(layout, f"{verb}_setup", say(f"setup.{verb}"), icon)
    layout.separator()
    layout.prop_menu_enum(session.state(), "language", text="Language / 语言", translate=False)


def _draw_header(layout: Any, scope: str) -> None:
    layout.label(text=say(scope), icon=_ICONS[scope], translate=False)


def _draw_page(layout: Any, scope: str) -> None:
    if Run.current:
        return
    try:
        view = session.view()
    except Exception:  # The main panel says why.
        return
    if scope == "top":
        _draw_settings(layout, view, scope, [each for each in settings(scope) if not each.main])
        return
    if scope == "posing":
        _draw_posing(layout, view)
        return

    column = layout.column(align=True)
    for index, entry in enumerate(view.setup.get(_LISTS[scope], ())):
        row, is_active = column.row(align=True), index == view.index[scope]
        title = title_of(entry, session.language()) or f"{say(scope)} {index + 1}"
        _button(row, "activate", title, depress=is_active, scope=scope, index=index)
        if is_active:
            _button(row, "remove", "", "X", scope=scope)
    buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for kind in _KINDS.get(scope, ()):
        _button(buttons, "add_object", say(f"add_{kind}"), kind=kind)
    label = say("use_selected" if scope in _KINDS else f"add_{scope}")
    _button(buttons if scope in _KINDS else layout, "add_selected", label, scope=scope)
    if scope == "collider" and scope in view.values:
        _button(buttons, "mirror", say("mirror"), "MOD_MIRROR")

    if scope not in view.values:
        _paragraphs(layout, say(f"{scope}.hint"))
        return
    values, more = view.values[scope], session.state().more
    jiggles = values.get("jiggle") != 0 or "jiggle" in view.keyed[scope]
    rows = [
        row
        for row in settings(scope)
        if (row.main or more or row.name in view.keyed[scope] or _is_needed(row, view))
        and row.solver in (None, values.get("solver"))
        and ("hinge" in values or not row.name.startswith("hinge_"))
        and (jiggles or not row.name.startswith("jiggle_"))
        and (not row.shapes or values.get("shape") in row.shapes)
    ]
    _draw_settings(layout, view, scope, rows)


def _draw_posing(layout: Any, view: View) -> None:
    """The buttons that act on the chosen chain, on the current frame."""
    if "chain" not in view.values:
        _paragraphs(layout, say("blender.no_chains"))
        return
    layout.label(text=title_of(view.values["chain"], session.language()), translate=False)
    buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for button in poses.BUTTONS:
        _button(buttons, "pose", say(button), button=button)
    for button in _posing.BUTTONS:
        _button(buttons, button, say(button))


def _is_needed(row: Setting, view: View) -> bool:
    """Whether the rest of the setup makes a lesser setting matter."""
    if row.scope != "chain":
        return False
    if row.name in _cloth.KEYS and _cloth.is_cloth(view.values["chain"]):
        return True
    has_neighbours = len(nodes_of(view.values["chain"])) > 1
    return {"radius": "collider" in view.values, "link": has_neighbours}.get(row.name, False)


def _draw_settings(layout: Any, view: View, scope: str, rows: list[Setting]) -> None:
    column, group = layout.column(), controls.group(scope)
    column.use_property_split, column.use_property_decorate = True, False
    for row in rows:
        value, line = view.values[scope].get(row.name), column.row(align=True)
        label = row.label[session.language()]
        label += f" ({say('frames').strip()})" if row.kind == "time" else ""
        is_ramp = row.ramp and isinstance(value, list)
        if row.kind == "range":
            line.prop(group, "has_range", text=label, translate=False)
            _button(line, "highlighted", "", "PREVIEW_RANGE")
            if value:
                column.prop(group, "range", text=" ", translate=False)
        elif row.name in view.keyed[scope]:
            own = view.keyed[scope][row.name]  # Blender colours it, and keys it, like any other.
            is_slider = row.slider is not None
            line.prop(own.holder(), f'["{own.key}"]', text=label, slider=is_slider, translate=False)
            which = {"scope": scope, "setting": row.name}
            _button(line, "stop_keying", "", "DECORATE_KEYFRAME", depress=True, **which)
        elif row.kind == "tip":
            line.prop(group, "tip_kind", text=label, translate=False)
            name = {"multiple": "tip", "offset": "tip_offset"}.get(tip_kind(value))
            if name:
                column.prop(group, name, text=" ", translate=False)
        elif row.name in AUTOMATIC_TIMES:
            words = f"{row.label[session.language()]} ({say('automatic').lower()})"
            line.prop(group, f"{row.name}_automatic", text=words, translate=False)
            if value is not None:
                column.prop(group, row.name, text=label, translate=False)
        elif row.name == "jiggle_limit" and not _has_no_control(row, value):
            line.prop(group, "has_jiggle_limit", text=label, translate=False)
            if value is not None:
                line = column.row(align=True)
                line.prop(group, row.name, text=" ", translate=False)
                _offer_keys(line, row, view)
        elif _has_no_control(row, value):
            line.label(text=f"{label}: {say('blender.in_file')}", icon="FILE", translate=False)
        else:
            points = len(value) if row.ramp and isinstance(value, list) else 0
            form = {0: "", 2: "_ramp"}.get(points, "_peak")
            name = controls.name_of(row) + form
            is_slider = row.kind == "number" and row.slider is not None
            line.enabled = row.name != "shape"  # It is chosen as the collider is added.
            line.prop(group, name, text=label, slider=is_slider, translate=False)
            if row.ramp:
                _button(line, "toggle_ramp", "", "IPO_LINEAR", depress=is_ramp, setting=row.name)
            _offer_keys(line, row, view)


def _offer_keys(line: Any, row: Setting, view: View) -> None:
    if row.keys and nodes_of(view.values[row.scope]):
        _button(line, "make_keyable", "", "DECORATE_ANIMATE", scope=row.scope, setting=row.name)


def _has_no_control(row: Setting, value: Any) -> bool:
    """Keys, and a plane's offset as a distance."""
    return isinstance(value, dict) or (row.kind == "offset" and isinstance(value, (int, float)))


def _button(
    layout: Any, operator: str, text: str, icon: str = "NONE", depress: bool = False, **values: Any
) -> None:
    options = {"text": text, "icon": icon, "depress": depress, "translate": False}
    properties = layout.operator(f"springchain.{operator}", **options)
    for name, value in values.items():
        setattr(properties, name, value)


def _paragraphs(layout: Any, text: str, is_error: bool = False) -> None:
    context = bpy.context
    pixels = context.region.width / context.preferences.system.ui_scale if context.region else 280
    letters = max(16, int((pixels - _MARGINS) / _LETTER))
    column = layout.column(align=True)
    column.alert, column.scale_y = is_error, 0.8
    for line in wrapping.lines(text, letters):
        column.label(text=line, translate=False)
