"""Runs our MAXScript on the fake 3ds Max, so that tests can press the rollout's real buttons."""

import importlib
import os
from collections import ChainMap
from pathlib import Path

from fake_max.values import Name, Value, single

from . import vocabulary
from .parser import parse

STARTING_VALUES = {"enabled": True, "checked": False, "value": 0, "selection": 1}


class Variables(ChainMap):
    def assign(self, name, value):
        next(names for names in self.maps if name in names)[name] = value


class Globals(dict):
    """The fake's own functions, by name."""

    def __init__(self, runtime):
        super().__init__()
        self._runtime = runtime

    def __missing__(self, name):
        return getattr(self._runtime, name)


def define(runtime, text):
    """The function that `execute` makes of its text."""
    (tree,) = parse(text)
    return Interpreter().function(Variables(Globals(runtime)), *tree.parts[1:])


class Dialog:
    """An open rollout. Its methods do what a user's mouse would."""

    def __init__(self, player, name, clauses):
        self._scope, self._handlers = player.globals.new_child(), {}
        for clause in clauses:
            if clause.kind == "on":
                (control, event, *parameters), body = clause.parts
                self._handlers[control, event] = player.function(self._scope, parameters, body)
            else:
                player.run(clause, self._scope)
        self._name = name
        self._handlers[name, "open"]()

    def close(self):
        self._handlers[self._name, "close"]()

    def __getitem__(self, name):
        return self._scope[name.lower()]

    def press(self, name):
        self._handlers[name, "pressed"]()

    def enter(self, name, value):
        assert self[name].enabled
        self[name].value = single(value) if isinstance(value, float) else value
        self._handlers[name, "changed"](self[name].value)

    def tick(self, name):
        self[name].checked = not self[name].checked
        self._handlers[name, "changed"](self[name].checked)

    def fire(self, timer):
        if self[timer].active:
            self._handlers[timer, "tick"]()

    def choose(self, name, item):
        self[name].selection = self[name].items.index(item) + 1
        self._handlers[name, "selected"](self[name].selection)


class Interpreter:
    """Runs the trees of the parser."""

    def function(self, scope, parameters, body):
        names = [name.lower() for name in parameters]
        return lambda *values: self.run(body, scope.new_child(dict(zip(names, values))))

    def run(self, tree, scope):
        return getattr(self, "run_" + tree.kind)(scope, *tree.parts)

    def run_literal(self, scope, value):
        return value

    def run_symbol(self, scope, name):
        return Name(name)

    def run_array(self, scope, *items):
        return [self.run(item, scope) for item in items]

    run_point = run_array

    def run_binary(self, scope, operator, left, right):
        a, b = self.run(left, scope), self.run(right, scope)
        return a + b if operator == "+" else (a == b) == (operator == "==")

    def run_name(self, scope, name):
        return scope[name.lower()]

    def run_property(self, scope, owner, name):
        return getattr(self.run(owner, scope), name)

    def run_call(self, scope, function, arguments, keywords):
        keywords = {key: self.run(value, scope) for key, value in keywords.items()}
        return self.run(function, scope)(*self.run_array(scope, *arguments), **keywords)

    def run_block(self, scope, *trees):
        return self.run_array(scope.new_child(), *trees)[-1]

    def run_local(self, scope, name, tree):
        scope[name.lower()] = tree and self.run(tree, scope)

    def run_global(self, scope, name):
        self.globals.setdefault(name.lower(), None)

    def run_assign(self, scope, target, tree):
        if target.kind == "name":
            scope.assign(target.parts[0].lower(), self.run(tree, scope))
        else:
            setattr(self.run(target.parts[0], scope), target.parts[1], self.run(tree, scope))

    def run_if(self, scope, condition, body):
        return self.run(body, scope) if self.run(condition, scope) else None

    def run_for(self, scope, name, first, last, body):
        for index in range(self.run(first, scope), self.run(last, scope) + 1):
            self.run(body, scope.new_child({name.lower(): index}))

    def run_as(self, scope, tree, kind):
        return {"integer": int, "string": str}[kind](self.run(tree, scope))

    def run_fn(self, scope, name, parameters, body):
        scope[name.lower()] = self.function(scope, parameters, body)

    def run_field(self, scope, name):
        scope[name.lower()] = None

    def run_struct(self, scope, name, members):
        def create():
            instance = Value()
            self.run_array(scope.new_child(vars(instance)), *members)
            return instance

        scope[name.lower()] = create

    def run_control(self, scope, kind, name, caption, keywords):
        control = scope[name.lower()] = Value()
        control._declare(**{p: STARTING_VALUES.get(p, "") for p in vocabulary.CONTROLS[kind][1]})
        control._options = {key: self.run(value, scope) for key, value in keywords.items()}

    def run_rollout(self, scope, name, title, keywords, clauses):
        scope[name.lower()] = name, clauses

    def run_macroscript(self, scope, name, keywords, clauses):
        self.macros[name] = self.function(scope, [], clauses[-1].parts[1])


class Player(Interpreter):
    """MAXScript's globals are shared with `scene.rt`, as they are with pymxs."""

    def __init__(self, scene):
        self.dialog, self.macros, self.prompt, self._file = None, scene.menus.macros, None, None
        python = Value()
        python._declare(**{"import": importlib.import_module})
        scene.rt._declare(
            python=python,
            filein=self.file_in,
            createdialog=self._create_dialog,
            destroydialog=self._destroy_dialog,
            displaytempprompt=lambda text, milliseconds: setattr(self, "prompt", text),
            getsourcefilename=lambda: self._file,
            getfilenamepath=lambda path: os.path.dirname(path) + os.sep,
        )
        constants = {"true": True, "false": False, "undefined": None, "ok": None}
        functions = {name: getattr(scene.rt, name) for name in ("getdir", "nodeeventcallback")}
        self.globals = Variables(vars(scene.rt), constants, functions)

    def file_in(self, path):
        outer, self._file = self._file, str(path)
        for tree in parse(Path(path).read_text(encoding="ascii")):
            self.run(tree, self.globals)
        self._file = outer

    def _create_dialog(self, rollout, style):
        self.dialog = Dialog(self, *rollout)

    def _destroy_dialog(self, rollout):
        if self.dialog:
            self.dialog.close()
        self.dialog = None
