"""The fake's Python API 2.0, in centimetres and radians, outside the undo queue."""

import functools
import weakref

from . import graph, layers, matrix
from .graph import Key, scene

OPEN_MAYA = (
    *("MDGContext", "MDoubleArray", "MEventMessage", "MFnMatrixData", "MFnPlugin", "MMessage"),
    *("MObject", "MObjectHandle", "MPlug", "MPxCommand", "MSelectionList", "MTime", "MTimeArray"),
    "MMatrix",
)
ANIM = ("MAnimControl", "MAnimCurveChange", "MAnimMessage", "MFnAnimCurve")


class MTime:
    kSeconds, kFilm, _UI = 3, 6, 99

    def __init__(self, value, unit=kFilm):
        self._seconds = round(value / self._rate(unit) * graph.TICKS) / graph.TICKS

    @classmethod
    def _rate(cls, unit):
        return {cls.kSeconds: 1.0, cls.kFilm: 24.0, cls._UI: scene.fps}[unit]

    @classmethod
    def uiUnit(cls):
        return cls._UI

    def asUnits(self, unit):
        return self._seconds * self._rate(unit)


class MTimeArray(list):
    pass


class MDoubleArray(list):
    pass


class MObject:
    def __init__(self, held):
        self._held = held


class MObjectHandle:
    def __init__(self, node):
        self._node, self._generation = node._held, node._held.generation

    def isValid(self):
        return self._node in scene.nodes and self._node.generation == self._generation


class MPlug:
    def __init__(self, plug):
        self._plug = plug

    def asMObject(self):
        scene.calls["asMObject"] += 1
        assert scene.context is None or scene.context(), "the current context was freed"
        time = scene.now if scene.context is None else scene.context()._time._seconds
        return MObject(scene.value(*self._plug, time))


class MMatrix:
    def __init__(self, values):
        assert len(values) == 16
        self._rows = [list(values[start : start + 4]) for start in (0, 4, 8, 12)]

    def __iter__(self):
        return iter(matrix.flat(self._rows))

    def isSingular(self):
        return matrix.determinant(self._rows) == 0

    def inverse(self):
        return MMatrix(matrix.flat(matrix.inverse(self._rows)))


class MFnMatrixData:
    def __init__(self, data):
        self._rows = data._held

    def matrix(self):
        return iter(matrix.flat(self._rows))


class MSelectionList:
    def __init__(self):
        self._names = []

    def add(self, name):
        (scene.plug if "." in name else scene.find)(name)
        self._names.append(name)
        return self

    def getPlug(self, index):
        return MPlug(scene.plug(self._names[index]))

    def getDependNode(self, index):
        return MObject(scene.find(self._names[index]))


class MDGContext:
    def __init__(self, time=None):
        assert time is None or isinstance(time, MTime)
        self._time = time

    def makeCurrent(self):
        previous, scene.context = scene.context, weakref.ref(self) if self._time else None
        return previous() if previous else MDGContext()


class MAnimCurveChange:
    def __init__(self):
        self._edits = []

    def _replay(self, method, order):
        for curve, generation, entry in order(self._edits):
            if curve.generation == generation:
                getattr(entry, method)()

    def undoIt(self):
        self._replay("undoIt", reversed)

    def redoIt(self):
        self._replay("redoIt", list)


class MFnAnimCurve:
    kTangentFixed, kTangentLinear, kTangentFlat = graph.FIXED, graph.STRAIGHT, graph.FLAT

    def __init__(self, node):
        self._node = node._held
        assert self._node.kind.startswith("animCurveT")
        self._owner = functools.lru_cache(1)(lambda: layers.owner(self._node))

    @property
    def _keys(self):
        return self._node.state["_keys"]

    @property
    def numKeys(self):
        return len(self._keys)

    @property
    def isWeighted(self):
        return self._node.state.get("_weighted", False)

    def _set(self, keys, change):
        assert self._node in scene.nodes and not self._node.state.get("_quaternion")
        if self._node.state["_referenced"]:
            return
        if self._owner() and self._owner().state["_lock"] and scene.does["locks_stop_api_edits"]:
            raise RuntimeError("(kFailure): Unexpected Internal Failure")
        scene.journal = journal = []
        scene.put(self._node.state, "_keys", tuple(keys))
        scene.journal, scene.keys_edited = None, True
        if change is not None:
            change._edits += [(self._node, self._node.generation, entry) for entry in journal]

    def _edit(self, index, change, **fields):
        self._set(graph.with_key(self._keys, self._keys[index]._replace(**fields)), change)

    def evaluate(self, at):
        return graph.evaluate(self._keys, at._seconds)

    def value(self, index):
        return self._keys[index].value

    def remove(self, index, change=None):
        assert 0 <= index < len(self._keys)
        self._set(self._keys[:index] + self._keys[index + 1 :], change)

    def addKey(self, at, value, tangentInType, tangentOutType, change=None):
        key = Key(at._seconds, value, (tangentInType, tangentOutType))
        assert all(old.time != key.time for old in self._keys), "Maya may keep either key"
        self._set(graph.with_key(self._keys, key), change)
        return self._keys.index(key)

    def insertKey(self, at, breakdown=False, change=None):
        keys, time, nudge = self._keys, at._seconds, 1e-5
        assert keys[0].time < time < keys[-1].time and all(key.time != time for key in keys)
        before, value, after = (graph.evaluate(keys, time + n * nudge) for n in (-1, 0, 1))
        key = Key(time, value, (graph.FIXED,) * 2, ((after - before) / (2 * nudge),) * 2)
        self._set(graph.with_key(keys, key._replace(breakdown=breakdown)), change)
        return self._keys.index(key)

    def addKeys(
        self, times, values, tangentInType, tangentOutType, keepExistingKeys=False, change=None
    ):
        scene.calls["addKeys"] += 1
        assert isinstance(times, MTimeArray) and isinstance(values, MDoubleArray)
        assert len(times) == len(values) > 0
        new = [Key(t._seconds, v, (tangentInType, tangentOutType)) for t, v in zip(times, values)]
        keeps = keepExistingKeys or not scene.does["add_keys_clears"]
        keys = sorted([*(self._keys if keeps else ()), *new])
        assert new == sorted(new) and len({key.time for key in keys}) == len(keys)
        self._set(keys, change)

    def inTangentType(self, index):
        return self._keys[index].types[0]

    def outTangentType(self, index):
        return self._keys[index].types[1]

    def getTangentXY(self, index, isInTangent):
        reach = self._keys[index].reaches[not isInTangent]
        return reach, reach * graph.slope(self._keys, index, not isInTangent)

    def setTangent(self, index, x, y, isInTangent, change=None, convertUnits=True):
        key = self._keys[index]
        unit = scene.unit(self._node, "output") * scene.fps if convertUnits else 1
        sides = (0, 1) if key.locks[0] else (int(not isInTangent),)
        slopes = tuple(y / x * unit if side in sides else key.slopes[side] for side in (0, 1))
        types = tuple(graph.FIXED if side in sides else key.types[side] for side in (0, 1))
        types = types if scene.does["set_tangents_become_fixed"] else key.types
        reaches = tuple(x if side in sides else key.reaches[side] for side in (0, 1))
        self._edit(index, change, slopes=slopes, types=types, reaches=reaches)

    def setInTangentType(self, index, tangentType, change=None):
        self._edit(index, change, types=(tangentType, self.outTangentType(index)))

    def setOutTangentType(self, index, tangentType, change=None):
        self._edit(index, change, types=(self.inTangentType(index), tangentType))

    def tangentsLocked(self, index):
        return self._keys[index].locks[0]

    def weightsLocked(self, index):
        return self._keys[index].locks[1]

    def isBreakdown(self, index):
        return self._keys[index].breakdown

    def setTangentsLocked(self, index, locked, change=None):
        self._edit(index, change, locks=(locked, self.weightsLocked(index)))

    def setWeightsLocked(self, index, locked, change=None):
        self._edit(index, change, locks=(self.tangentsLocked(index), locked))

    def setIsBreakdown(self, index, isBreakdown, change=None):
        self._edit(index, change, breakdown=isBreakdown)


class MPxCommand:
    def isUndoable(self):
        return False


class MFnPlugin:
    def __init__(self, plugin):
        pass

    def registerCommand(self, name, create):
        def run():
            instance = create()
            instance.doIt(())
            if instance.isUndoable():
                scene.push([instance], name)

        scene.plugin_commands[name] = run


class MMessage:
    @staticmethod
    def removeCallback(callback):
        del scene.callbacks[callback]


class MEventMessage:
    @staticmethod
    def addEventCallback(event, function):
        callback = object()
        scene.callbacks[callback] = event, function
        return callback


class MAnimControl:
    @staticmethod
    def isPlaying():
        return "playing" in scene.ui

    @staticmethod
    def isScrubbing():
        return "scrubbing" in scene.ui


class MAnimMessage:
    @staticmethod
    def addAnimKeyframeEditedCallback(function):
        return MEventMessage.addEventCallback("keys edited", function)

    @staticmethod
    def flushAnimKeyframeEditedCallbacks():
        """Maya also does this whenever it is idle."""
        edited, scene.keys_edited = scene.keys_edited, False
        for event, function in scene.callbacks.values():
            if edited and event == "keys edited":
                function([], None)
