"""The names of 3ds Max's that our MAXScript may use, from the MAXScript reference.

`execute` is left out on purpose: nothing of ours may run text as script.
"""

from typing import NamedTuple


class Function(NamedTuple):
    arguments: int
    keywords: tuple = ()


class Control(NamedTuple):
    keywords: tuple
    properties: tuple
    #: Each event's count of arguments. The first is one that the control is useless without.
    events: dict


CONSTANTS = ("true", "false", "undefined", "ok")
FUNCTIONS = {
    "createdialog": Function(1, ("style",)),
    "destroydialog": Function(1),
    "displaytempprompt": Function(2),
    "filein": Function(1),
    "getdir": Function(1),
    "getfilenamepath": Function(1),
    "getsourcefilename": Function(0),
    "nodeeventcallback": Function(0, ("mouseup", "selectionchanged")),
}
SYMBOLS = (
    *("left", "right", "integer", "float", "worldunits"),
    *("style_toolwindow", "style_sysmenu", "userscripts"),
)

LAYOUT = ("across", "align", "offset", "width", "height")
CONTROLS = {
    "label": Control(LAYOUT, ("text",), {}),
    "button": Control(LAYOUT, ("text", "tooltip", "enabled"), {"pressed": 0}),
    "checkbox": Control(LAYOUT, ("text", "tooltip", "enabled", "checked"), {"changed": 1}),
    "dropdownlist": Control(LAYOUT, ("items", "selection", "enabled"), {"selected": 1}),
    "timer": Control(("interval", "active"), ("active",), {"tick": 0}),
    "spinner": Control(
        (*LAYOUT, "range", "scale", "type", "fieldwidth"),
        ("value", "tooltip", "enabled"),
        {"changed": 1, "entered": 0},
    ),
}
ROLLOUT_EVENTS = {"open": 0, "close": 0}
KEYWORDS = {
    "rollout": ("width",),
    "macroscript": ("category", "buttontext", "tooltip", "autoundoenabled"),
    "attributes": ("attribid", "version"),
    "parameters": ("rollout",),
    "parameter": ("type", "default", "ui"),
}
