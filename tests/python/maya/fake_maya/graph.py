"""The fake's scene: nodes, connections, evaluation and the undo journal."""

import collections
import functools
import math
from typing import NamedTuple

from . import matrix
from .doubts import DOUBTS

LINEAR = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54, "ft": 30.48}
ANGULAR = {"deg": math.pi / 180, "rad": 1.0}
TICKS = 141_120_000
FIXED, STRAIGHT, FLAT, STEP, AUTO = 1, 2, 3, 5, 18

_PIVOTS = ("rotatePivot", "rotatePivotTranslate", "scalePivot", "scalePivotTranslate")
_TRANSFORM = {
    **dict.fromkeys(("translate", *_PIVOTS), ("linear", 0.0, "XYZ")),
    **dict.fromkeys(("rotate", "rotateAxis"), ("angle", 0.0, "XYZ")),
    "scale": ("plain", 1.0, "XYZ"),
    "shear": ("plain", 0.0, ("XY", "XZ", "YZ")),
    "rotateOrder": ("plain", 0, ()),
    "inheritsTransform": ("plain", True, ()),
    "visibility": ("plain", True, ()),
    "offsetParentMatrix": ("matrix", matrix.IDENTITY, ()),
    "matrix": ("matrix", None, ()),
    "worldMatrix[0]": ("matrix", None, ()),
    "parentInverseMatrix[0]": ("matrix", None, ()),
}
_WEIGHTS = dict.fromkeys(("weightA", "weightB"), ("plain", 1.0, ()))
_BLENDED = ("inputA", "inputB", "output")
#: By node type: each attribute's unit, default and children.
SCHEMAS = {
    "transform": _TRANSFORM,
    "joint": {
        **_TRANSFORM,
        "jointOrient": ("angle", 0.0, "XYZ"),
        "inverseScale": ("plain", 1.0, "XYZ"),
        "segmentScaleCompensate": ("plain", True, ()),
    },
    "ikHandle": {**_TRANSFORM, "ikBlend": ("plain", 1.0, ())},
    "orientConstraint": {**_TRANSFORM, "constraintRotate": ("angle", 0.0, "XYZ")},
    "pairBlend": {
        "weight": ("plain", 1.0, ()),
        "outRotate": ("angle", 0.0, "XYZ"),
        **{f"inRotate{n}": ("angle", 0.0, [axis + n for axis in "XYZ"]) for n in "12"},
    },
    "multMatrix": {
        **{f"matrixIn[{index}]": ("matrix", matrix.IDENTITY, ()) for index in range(2)},
        "matrixSum": ("matrix", None, ()),
    },
    "decomposeMatrix": {
        "inputMatrix": ("matrix", matrix.IDENTITY, ()),
        "outputTranslate": ("linear", 0.0, "XYZ"),
        "outputRotate": ("angle", 0.0, "XYZ"),
    },
    "nurbsCurve": {},
    "skinCluster": {
        **{
            f"{name}[{index}]": ("matrix", None, ())
            for name in ("matrix", "bindPreMatrix")
            for index in range(64)
        },
        "geomMatrix": ("matrix", matrix.IDENTITY, ()),
        "input[0].inputGeometry": ("mesh", None, ()),
    },
    "network": {},
    "character": {},
    "camera": {},
    "animCurveTA": {"output": ("angle", 0.0, ())},
    "animCurveTL": {"output": ("linear", 0.0, ())},
    "animCurveTU": {"output": ("plain", 0.0, ())},
    "animCurveUA": {"output": ("angle", 0.0, ())},
    "animLayer": dict.fromkeys(
        ("weight", "foregroundWeight", "backgroundWeight", "siblingSolo"), ("plain", 1.0, ())
    ),
    "animBlendNodeAdditiveDL": {**_WEIGHTS, **dict.fromkeys(_BLENDED, ("linear", 0.0, ()))},
    "animBlendNodeAdditiveRotation": {**_WEIGHTS, **dict.fromkeys(_BLENDED, ("angle", 0.0, "XYZ"))},
}
DAG_TYPES = ("transform", "joint", "ikHandle", "orientConstraint")
_GONE = object()


class Key(NamedTuple):
    time: float  # Seconds.
    value: float
    types: tuple = (AUTO, AUTO)
    slopes: tuple = (0.0, 0.0)  # Per second, for fixed tangents.
    locks: tuple = (True, False)
    breakdown: bool = False
    reaches: tuple = (0.5, 0.5)  # The tangents' lengths in seconds, which weighted curves keep.


class Attribute(NamedTuple):
    unit: str
    children: tuple = ()
    parent: str = ""


class Node:
    """`state` holds attribute values, and under names with a "_" whatever else the node has."""

    def __init__(self, kind, name, parent):
        self.kind = kind
        #: How often redo has replaced the node. The API's hold on an earlier one is dead.
        self.generation = 0
        self.state = {"_name": name, "_parent": parent, "_keys": (), "_referenced": False}
        self.attributes = {"message": Attribute("message")}
        for long, (unit, default, ends) in SCHEMAS[kind].items():
            children = tuple(long.rstrip("12") + end for end in ends)  # inRotate1 has inRotateX1.
            self.attributes[long] = Attribute(unit, children)
            self.attributes.update(dict.fromkeys(children, Attribute(unit, (), long)))
            self.state.update(dict.fromkeys(children or [long], default))

    @property
    def path(self):
        if self.kind not in (*DAG_TYPES, "camera", "nurbsCurve"):
            return self.state["_name"]
        parent = self.state["_parent"]
        above = parent.path + "->" * (parent.kind == "camera") if parent else ""
        return f"{above}|{self.state['_name']}"


class Step(list):
    """The changes that one undo takes back."""

    def __init__(self, name, journal=()):
        super().__init__(journal)
        self.name = name

    def undoIt(self):
        for entry in reversed(self):
            entry.undoIt()

    def redoIt(self):
        for entry in self:
            entry.redoIt()


class Scene:
    def __init__(self):
        self.reset()

    def reset(self):
        self.does = dict(DOUBTS)
        self.keying = "hybrid"
        self.deferred = []
        self.nodes = {}
        self.sources = {}
        self.state = {"time": 1.0, "selection": (), "autokey": False}
        self.fps, self.linear, self.angular, self.up = 24.0, "cm", "deg", "y"
        self.path = ""
        self.range = (1.0, 48.0)
        self.batch, self.suspended, self.quaternion_curves = True, False, False
        self.context, self.keys_edited = None, False
        self.undo_on, self.undos, self.redos, self.chunks, self.journal = True, [], [], [], None
        self.plugins, self.plugin_commands, self.callbacks = {}, {}, {}
        self.calls = collections.Counter()
        self.ui = {"bar": None, "cancel_at": None, "answer": "No", "controls": {}}
        #: The animated channels that show a value which was set, each with the time of that.
        self.posed = {}
        self._cache = {}

    # Changes

    def put(self, store, key, value=_GONE):
        """The one way to change the scene. It is journalled if something is listening."""
        old = store.get(key, _GONE)
        if self.journal is not None:
            self.journal.append(_Put(store, key, old, value))
        if value is _GONE:
            store.pop(key, None)
        else:
            store[key] = value
        self._cache.clear()

    def push(self, journal, name):
        if self.undo_on and self.chunks:
            self.chunks[-1].append(Step(name, journal))
        elif self.undo_on:
            self.undos.append(Step(name, journal))
        if self.undo_on:
            self.redos.clear()

    def emit(self, event):
        for function in [function for e, function in self.callbacks.values() if e == event]:
            if self.does["events_wait_for_idle"]:
                self.deferred.append(functools.partial(function, None))
            else:
                function(None)

    def create(self, kind, name, parent=None):
        rivals = [n for n in self.nodes if n.kind not in DAG_TYPES or n.state["_parent"] is parent]
        taken = {n.state["_name"] for n in (rivals if kind in DAG_TYPES else self.nodes)}
        node = Node(kind, unique(name, taken), parent)
        self.put(self.nodes, node, True)
        return node

    def remove(self, node):
        for child in [n for n in self.nodes if n.state["_parent"] is node]:
            self.remove(child)
        for target, source in list(self.sources.items()):
            if node in (target[0], source[0]):
                self.disconnect(target)
        self.put(self.nodes, node)

    def disconnect(self, target):
        node, name = target
        if name in node.state:  # A plug keeps the last value that it was fed.
            self.put(node.state, name, self.value(node, name, self.now))
        self.put(self.sources, target)

    # Names

    def matches(self, name):
        last = name.rpartition("|")[2]
        named = [node for node in self.nodes if node.state["_name"] == last]
        if name.startswith("|"):
            return [node for node in named if node.path == name]
        return [node for node in named if ("|" + node.path).endswith("|" + name)]

    def find(self, name):
        found = self.matches(name)
        if len(found) != 1:
            raise ValueError(f"{'More than one' if found else 'No'} object matches name: {name}")
        return found[0]

    def plug(self, name):
        node, _, attribute = name.partition(".")
        node = self.find(node)
        if attribute not in node.attributes and attribute.partition("[")[0] not in node.attributes:
            raise ValueError(f"No object matches name: {name}")
        return node, attribute

    def shortest(self, node):
        steps = node.path.split("|")
        names = ("|".join(steps[-count:]) for count in range(1, len(steps) + 1))
        return next(name for name in names if len(self.matches(name)) == 1)

    def plug_name(self, plug):
        return f"{self.shortest(plug[0])}.{plug[1]}"

    def unit(self, node, name):
        """Internal units per working unit."""
        units = {"linear": LINEAR[self.linear], "angle": ANGULAR[self.angular]}
        return units.get(node.attributes[name].unit, 1)

    # Evaluation, in seconds, centimetres and radians

    @property
    def now(self):
        return self.seconds(self.state["time"])

    def seconds(self, frame):
        return round(frame / self.fps * TICKS) / TICKS

    def value(self, node, name, time):
        if node.kind in DAG_TYPES and not self._is_fed(node) and not name.endswith("Matrix[0]"):
            time = 0.0  # All frames share one evaluation.
        key = node, name, time
        if key not in self._cache:
            self._cache[key] = self._compute(node, name, time)
        return self._cache[key]

    def is_soloed(self, parent):
        return any(node.state["_parent"] is parent and node.state["_solo"] for node in self.nodes)

    def is_silent(self, layer):
        if layer.state["_solo"]:
            return layer.state["_mute"] and not self.does["solo_beats_mute"]
        return layer.state["_mute"] or self.value(layer, "siblingSolo", 0.0)

    def _is_fed(self, node):
        if node not in self._cache:
            self._cache[node] = "_ik" in node.state or any(fed is node for fed, _ in self.sources)
        return self._cache[node]

    def _compute(self, node, name, time):
        _, children, parent = node.attributes[name]
        get = functools.partial(self.value, node, time=time)
        if (node, name) in self.sources and self.posed.get((node, name)) != time:
            return self.value(*self.sources[node, name], time)
        if children:
            return tuple(map(get, children))
        if (node, parent) in self.sources:
            return get(parent)[node.attributes[parent].children.index(name)]
        if name == "rotateZ" and "_ik" in node.state:
            return node.state["_ik"](self.state["time"])  # Solvers know only the current time.
        if name == "matrix":
            return _local(node, get)
        if name == "worldMatrix[0]":
            above = node.state["_parent"] if get("inheritsTransform") else None
            world = self.value(above, name, time) if above else matrix.IDENTITY
            return matrix.product(get("matrix"), get("offsetParentMatrix"), world)
        if name == "parentInverseMatrix[0]":
            above = node.state["_parent"]
            world = self.value(above, "worldMatrix[0]", time) if above else matrix.IDENTITY
            return matrix.inverse(matrix.product(get("offsetParentMatrix"), world))
        if name == "matrixSum":
            return matrix.product(get("matrixIn[0]"), get("matrixIn[1]"))
        if node.kind == "decomposeMatrix" and parent:
            rows = get("inputMatrix")
            return (matrix.angles(rows) if "Rotate" in name else rows[3])["XYZ".index(name[-1])]
        if node.kind == "pairBlend" and parent == "outRotate":
            keyed, constrained = (get(f"inRotate{name[-1]}{n}") for n in "12")
            return keyed + (constrained - keyed) * get("weight")
        if node.kind.startswith("animCurve"):
            return evaluate(node.state["_keys"], time)
        if node.kind.startswith("animBlend") and name.startswith("output"):
            return sum(get(f"input{side}{name[6:]}") * get(f"weight{side}") for side in "AB")
        if name == "siblingSolo":
            return not node.state["_deaf"] and self.is_soloed(node.state["_parent"])
        if name == "foregroundWeight":
            return 0.0 if self.is_silent(node) else get("weight")
        if name == "backgroundWeight":
            if self.is_silent(node) or not node.state["_override"]:
                return 1.0
            return 1.0 - get("foregroundWeight") if node.state["_passthrough"] else 0.0
        return node.state[name]


class _Put(NamedTuple):
    store: dict
    key: object
    old: object
    new: object

    def undoIt(self):
        scene.put(self.store, self.key, self.old)

    def redoIt(self):
        is_made = self.store is scene.nodes and self.old is _GONE
        if is_made and self.key.kind.startswith("animCurve"):
            self.key.generation += scene.does["redo_makes_new_curves"]
        scene.put(self.store, self.key, self.new)


def unique(name, taken):
    names = (f"{name}{number or ''}" for number in range(len(taken) + 1))
    return next(candidate for candidate in names if candidate not in taken)


def _local(node, get):
    stretch = [matrix.scale(get("scale")), matrix.shear(*get("shear"))]
    turn = [matrix.turn(get("rotateAxis")), matrix.turn(get("rotate"), get("rotateOrder"))]
    if node.kind == "joint":
        stretch = stretch if scene.does["joints_shear"] else stretch[:1]
        undone = get("inverseScale") if get("segmentScaleCompensate") else (1, 1, 1)
        after = matrix.turn(get("jointOrient")), matrix.scale([1 / (s or 1e-12) for s in undone])
        return matrix.product(*stretch, *turn, *after, matrix.move(get("translate")))
    rp, rt, sp, st = map(get, _PIVOTS)
    return matrix.product(
        *(matrix.move(sp, -1), *stretch, matrix.move(sp), matrix.move(st)),
        *(matrix.move(rp, -1), *turn, matrix.move(rp), matrix.move(rt)),
        matrix.move(get("translate")),
    )


def slope(keys, index, side):
    """The slope on side 0, which is in, or side 1, which is out."""
    key = keys[index]
    if key.types[side] == FIXED:
        return key.slopes[side]
    if key.types[side] == FLAT:
        return 0.0
    low, high = (
        (index - 1 + side, index + side) if key.types[side] == STRAIGHT else (index - 1, index + 1)
    )
    if low < 0 or high >= len(keys):
        return 0.0
    return (keys[high].value - keys[low].value) / (keys[high].time - keys[low].time)


def evaluate(keys, time):
    if not keys:
        return 0.0
    index = sum(key.time <= time for key in keys) - 1
    if index < 0 or index == len(keys) - 1 or keys[index].types[1] == STEP:
        return keys[max(index, 0)].value
    left, right = keys[index : index + 2]
    width = right.time - left.time
    t = (time - left.time) / width
    ends = (1 - t) * slope(keys, index, 1) - t * slope(keys, index + 1, 0)
    return (
        left.value + (right.value - left.value) * t * t * (3 - 2 * t) + ends * width * t * (1 - t)
    )


def with_key(keys, key):
    return tuple(sorted([*(old for old in keys if old.time != key.time), key]))


scene = Scene()
COMMANDS = {}


def command(function):
    """Registers a command, whose changes are one entry on the undo queue."""

    @functools.wraps(function)
    def run(*args, **flags):
        scene.calls[function.__name__] += 1
        if scene.journal is not None:
            return function(*args, **flags)
        scene.journal = journal = []
        try:
            return function(*args, **flags)
        finally:
            scene.journal = None
            if journal:
                is_named = function.__name__ != "select" or scene.does["selecting_is_a_named_step"]
                scene.push(journal, function.__name__ if is_named else "")

    COMMANDS[function.__name__] = run
    return run


def find_command(name):
    found = COMMANDS.get(name) or scene.plugin_commands.get(name)
    if found is None:
        raise AttributeError(f"module 'maya.cmds' has no attribute {name!r}")
    return found
