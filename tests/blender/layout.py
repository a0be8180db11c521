"""Draws panels with no window, into a layout that checks each call against Blender's own."""

import types

import bpy

_FUNCTIONS = bpy.types.UILayout.bl_rna.functions
_CONTAINERS = ("row", "column", "box", "grid_flow")


def _check(definition, value):
    kinds = {"STRING": str, "BOOLEAN": bool, "INT": int, "FLOAT": (int, float), "ENUM": str}
    assert isinstance(value, kinds.get(definition.type, object)), (definition.identifier, value)
    if definition.type == "ENUM":
        assert value in definition.enum_items, (definition.identifier, value)


class Button:
    def __init__(self, operator):
        category, name = operator.split(".")
        vars(self).update(_operator=getattr(getattr(bpy.ops, category), name), _values={})
        self._operator.get_rna_type()

    def __setattr__(self, name, value):
        _check(self._operator.get_rna_type().properties[name], value)
        self._values[name] = value

    def press(self):
        return self._operator(**self._values)


class Layout:
    """`texts` lists all that shows, and `fields` and `buttons` list what has each text."""

    def __init__(self, drawn):
        vars(self)["_drawn"] = drawn

    def __setattr__(self, name, value):
        _check(bpy.types.UILayout.bl_rna.properties[name], value)

    def __getattr__(self, name):
        parameters = _FUNCTIONS[name].parameters

        def call(*required, **named):
            assert len(required) == sum(p.is_required and not p.is_output for p in parameters), name
            for key, value in named.items():
                _check(parameters[key], value)
            drawn, text = self._drawn, named.get("text")
            drawn.texts += [text] if text else []
            if name == "prop" and required[1].startswith("["):
                value = required[0].path_resolve(required[1])
                drawn.fields.setdefault(text, []).append((*required, value))
            elif name in ("prop", "prop_menu_enum"):
                assert required[1] in required[0].bl_rna.properties
                drawn.fields.setdefault(text, []).append((*required, getattr(*required)))
            elif name == "menu":
                getattr(bpy.types, required[0]).draw(
                    types.SimpleNamespace(layout=self), bpy.context
                )
            elif name == "operator":
                drawn.buttons.setdefault(text or named["icon"], []).append(Button(*required))
                return drawn.buttons[text or named["icon"]][-1]
            return self if name in _CONTAINERS else None

        return call


def draw():
    """Draws the whole tab, with its menus."""
    drawn = types.SimpleNamespace(texts=[], fields={}, buttons={})
    panel = types.SimpleNamespace(layout=Layout(drawn))
    for name in dir(bpy.types):
        if name.startswith("SPRINGCHAIN_PT_"):
            kind = getattr(bpy.types, name)
            for method in ("draw_header", "draw"):
                if hasattr(kind, method):
                    getattr(kind, method)(panel, bpy.context)
    return drawn


def press(text, which=0):
    assert draw().buttons[text][which].press() == {"FINISHED"}


def shown(text, which=0):
    return draw().fields[text][which][2]


def enter(text, value, which=0):
    group, name, _ = draw().fields[text][which]
    setattr(group, name, value)
