"""The fake's commands for nodes, attributes, time and undo. Only long flags exist."""

import importlib.util
import os
import re

from . import graph, matrix
from .graph import Attribute, command, scene

_LEGAL_NAME = re.compile(r"([A-Za-z_]\w*:)*[A-Za-z_]\w*", re.ASCII)
#: What may feed a channel that can still be set.
_POSABLE = ("animCurveT", "animBlendNode")


def _asks(query, *flags):
    if not query or sum(map(bool, flags)) != 1:
        raise TypeError("a query takes exactly one flag")


# Nodes


@command
def createNode(kind, *, name, parent=None, skipSelect=False):
    if not _LEGAL_NAME.fullmatch(name):
        raise RuntimeError(f"New name has no legal characters: {name}")
    node = scene.create(kind, name, parent and scene.find(parent))
    if not skipSelect:
        scene.put(scene.state, "selection", (node,))
    return scene.shortest(node)


@command
def curve(existing=None, *, degree, point, name=None, replace=False):
    assert degree == 1 and len(point) > 1 and all(len(place) == 3 for place in point)
    node = scene.find(existing if replace else createNode("transform", name=name))
    scene.put(node.state, "_points", [[v * graph.LINEAR[scene.linear] for v in p] for p in point])
    return scene.shortest(node)


@command
def camera(*, name):
    node = scene.create("transform", name)
    return [scene.shortest(node), scene.shortest(scene.create("camera", f"{name}Shape", node))]


@command
def imagePlane(*, camera):
    return [scene.shortest(scene.create("transform", "imagePlane1", scene.find(camera)))]


@command
def parent(child, above, *, relative):
    assert relative
    node, above = scene.find(child), scene.find(above)
    taken = {n.state["_name"] for n in scene.nodes if n.state["_parent"] is above}
    scene.put(node.state, "_parent", above)
    scene.put(node.state, "_name", graph.unique(node.state["_name"], taken))
    return [scene.shortest(node)]


@command
def rename(node, name):
    scene.put(scene.find(node).state, "_name", name)


@command
def delete(name):
    node = scene.find(name)
    if node.state["_referenced"]:
        raise RuntimeError(f"Cannot delete '{name}' as it has locked or read-only children.")
    for plug in node.state.get("_members", ()):
        graph.COMMANDS["animLayer"](name, edit=True, removeAttribute=scene.plug_name(plug))
    scene.remove(node)


@command
def ls(name=None, *, type=None, long=False, selection=False, recursive=False, objectsOnly=False):
    nodes = scene.state["selection"] if selection else scene.nodes
    if name is not None and name.startswith("*."):
        assert objectsOnly
        nodes = [node for node in nodes if recursive or ":" not in node.state["_name"]]
        nodes = [node for node in nodes if name[2:] in node.attributes]
    elif name is not None:
        nodes = scene.matches(name)
    kinds = graph.DAG_TYPES if type == "transform" else [type] if type else graph.SCHEMAS
    found = [node for node in nodes if node.kind in kinds and node in scene.nodes]
    return [node.path if long else scene.shortest(node) for node in found]


@command
def select(names=(), *, replace=False, clear=False, noExpand=False):
    assert replace != clear and bool(names) != clear
    scene.put(scene.state, "selection", tuple(map(scene.find, names)))


@command
def objExists(name):
    return bool(scene.matches(name))


@command
def nodeType(name):
    return scene.find(name).kind


@command
def referenceQuery(name, *, isNodeReferenced):
    return scene.find(name).state["_referenced"]


@command
def lockNode(name, *, lock, query=False):
    state = scene.find(name).state
    return [bool(state.get("_node_locked"))] if query else scene.put(state, "_node_locked", lock)


@command
def ikHandle(name, *, query, jointList):
    return [scene.shortest(joint) for joint in scene.find(name).state["_joints"]]


# Attributes


@command
def attributeQuery(name, *, node, exists):
    return name in scene.find(node).attributes


@command
def addAttr(
    name,
    *,
    longName,
    dataType=None,
    attributeType=None,
    multi=False,
    keyable=False,
    defaultValue=0.0,
    minValue=None,
    maxValue=None,
    softMinValue=None,
    softMaxValue=None,
    niceName=None,
):
    node = scene.find(name)
    kind = {("string", None): "string", (None, "message"): "message", (None, "double"): "plain"}
    kind[None, "doubleLinear"] = "linear"
    ascending = (minValue, softMinValue, defaultValue, softMaxValue, maxValue)
    given = [each for each in ascending if each is not None]
    assert given == sorted(given)
    if longName in node.attributes:
        raise RuntimeError(f"Found a duplicate attribute: {longName}")
    scene.put(node.attributes, longName, Attribute(kind[dataType, attributeType]))
    scene.put(node.state, longName, None if dataType else defaultValue)
    scene.put(node.state, ("_added", longName), True)


@command
def deleteAttr(plug):
    node, name = scene.plug(plug)
    if is_locked(node, name):
        raise RuntimeError(f"Cannot delete locked attribute '{plug}'")
    if (node, name) in scene.sources:
        scene.disconnect((node, name))
    scene.put(node.attributes, name)
    scene.put(node.state, name)
    scene.put(node.state, ("_added", name))


def is_locked(node, name):
    return bool(node.state.get(("_locked", name)))


def is_added(node, name):
    return ("_added", name) in node.state


def is_keyable(node, name):
    return not node.state.get(("_hidden", name))


@command
def listAttr(name, *, locked=False, keyable=False, userDefined=False):
    assert locked + keyable + userDefined == 1
    node, fits = scene.find(name), is_locked if locked else is_keyable if keyable else is_added
    return [attribute for attribute in node.attributes if fits(node, attribute)] or None


@command
def getAttr(plug, *, time=None, channelBox=False):
    node, name = scene.plug(plug)
    if channelBox:
        return bool(node.state.get(("_shown", name)))
    value = scene.value(node, name, scene.now if time is None else scene.seconds(time))
    unit = scene.unit(node, name)
    if node.attributes[name].unit == "matrix":
        return value and matrix.flat(value)
    if node.attributes[name].children:
        return [tuple(part / unit for part in value)]
    return value if unit == 1 else value / unit


@command
def setAttr(plug, *values, type=None, lock=None, keyable=None, channelBox=None):
    node, name = scene.plug(plug)
    unit, children, _ = node.attributes[name]
    if lock is not None:
        return scene.put(node.state, ("_locked", name), lock)
    if keyable is not None:
        scene.put(node.state, ("_shown", name), False)
        return scene.put(node.state, ("_hidden", name), not keyable)
    if channelBox is not None:
        return scene.put(node.state, ("_shown", name), channelBox)
    source = scene.sources.get((node, name))
    if is_locked(node, name) or (source and not source[0].kind.startswith(_POSABLE)):
        raise RuntimeError(f"The attribute '{plug}' is locked or connected and cannot be modified.")
    if unit in ("string", "matrix"):
        if type != unit:
            raise RuntimeError("Error reading data element number 1")
        (value,) = values
        value = value if unit == "string" else [list(value[i : i + 4]) for i in (0, 4, 8, 12)]
        return scene.put(node.state, name, value)
    assert len(values) == len(children or [name])
    for child, value in zip(children or [name], values):
        scene.put(node.state, child, value * scene.unit(node, child))
        if node.kind in graph.DAG_TYPES and (node, child) in scene.sources:
            scene.put(scene.posed, (node, child), scene.now)
    return None


@command
def connectAttr(source, target):
    if scene.plug(target) in scene.sources:
        raise RuntimeError(f"'{target}' already has an incoming connection")
    scene.put(scene.sources, scene.plug(target), scene.plug(source))


@command
def disconnectAttr(source, target):
    if scene.sources.get(scene.plug(target)) != scene.plug(source):
        raise RuntimeError(f"There is no connection from '{source}' to '{target}' to disconnect")
    scene.disconnect(scene.plug(target))


@command
def connectionInfo(plug, *, isDestination):
    return scene.plug(plug) in scene.sources


@command
def listConnections(name, *, source, destination, plugs, connections=False):
    """A plug gives its own connection and its children's, but not its parent's."""
    assert plugs and source != destination
    if destination:
        fed = [target for target, origin in scene.sources.items() if origin == scene.plug(name)]
        return list(map(scene.plug_name, fed)) or None
    if "." in name:
        node, own = scene.plug(name)
        family = [(node, each) for each in (own, *node.attributes[own].children)]
        targets = [plug for plug in family if plug in scene.sources]
    else:
        node = scene.find(name)
        targets = [plug for plug in scene.sources if plug[0] is node]
    pairs = [(plug, scene.sources[plug])[not connections :] for plug in targets]
    return [scene.plug_name(plug) for pair in pairs for plug in pair] or None


# The scene


@command
def currentUnit(*, query, linear=False, angle=False):
    _asks(query, linear, angle)
    return scene.linear if linear else scene.angular


@command
def upAxis(*, query, axis):
    return scene.up


@command
def playbackOptions(*, query=False, minTime=False, maxTime=False):
    if not query:
        scene.range = minTime, maxTime
        return None
    _asks(query, minTime, maxTime)
    return float(scene.range[maxTime])


@command
def currentTime(frame=None, *, query=False):
    if not query:
        scene.calls["time changed with auto-key on"] += scene.state["autokey"]
        scene.put(scene.state, "time", float(frame))
        for plug in list(scene.posed):
            scene.put(scene.posed, plug)
    return scene.state["time"]


@command
def autoKeyframe(*, state, query=False):
    return scene.state["autokey"] if query else scene.put(scene.state, "autokey", state)


@command
def refresh(*, suspend):
    scene.suspended = suspend


# Undo and plug-ins


@command
def undoInfo(
    *,
    query=False,
    state=False,
    undoQueueEmpty=False,
    undoName=False,
    redoName=False,
    stateWithoutFlush=None,
    openChunk=False,
    closeChunk=False,
    chunkName=None,
):
    if query:
        _asks(query, state, undoQueueEmpty, undoName, redoName)
        if undoName or redoName:
            steps = scene.undos if undoName else scene.redos
            return steps[-1].name if steps else ""
        return scene.undo_on if state else not (scene.undos or any(scene.chunks))
    if openChunk:
        scene.chunks.append(graph.Step(chunkName or ""))
    elif closeChunk:
        chunk = scene.chunks.pop()
        if chunk or not scene.does["empty_chunks_vanish"]:
            scene.push(chunk, chunk.name)
    else:
        scene.undo_on = {True: True, False: False}[stateWithoutFlush]
    return None


def _replay(origin, goal, method):
    if not (scene.undo_on and origin):
        raise RuntimeError("The undo queue is turned off, or has no more commands.")
    step = origin.pop()
    scene.journal = None
    getattr(step, method)()
    goal.append(step)


@command
def undo():
    # A chunk is one step only once it is closed.
    if scene.chunks and not scene.does["undo_works_in_open_chunks"]:
        return
    steps = [scene.chunks[-1].pop()] if scene.chunks else scene.undos
    _replay(steps, scene.redos, "undoIt")
    scene.emit("Undo")


@command
def redo():
    _replay(scene.redos, scene.undos, "redoIt")
    scene.emit("Redo")


@command
def pluginInfo(name, *, query, loaded):
    return name in scene.plugins


@command
def loadPlugin(path, *, quiet=False):
    name = os.path.splitext(os.path.basename(path))[0]
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.maya_useNewAPI and module.uninitializePlugin
    module.initializePlugin(name)
    scene.plugins[name] = module


@command
def file(*, query=False, modified=False, sceneName=False, newFile=False, force=False):
    if query:
        _asks(query, modified, sceneName)
        return scene.path if sceneName else bool(scene.undos)
    assert newFile and force
    for kept in (scene.nodes, scene.sources, scene.undos, scene.redos):
        kept.clear()
    scene.put(scene.state, "selection", ())
    scene.journal.clear()
    return "untitled"
