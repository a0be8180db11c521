"""The fake's user interface: the progress bar, dialogs, workspace controls and shelves."""

import re

from . import api, cmds, layers
from .graph import command, scene

_GLOBALS = {
    "$gMainProgressBar": "mainProgressBar",
    "$gShelfTopLevel": "ShelfLayout",
    "$gPlayBackSlider": "timeControl1",
}


def mel_eval(script):
    """Only the idiom that reads a global, and the one flag that needs MEL."""
    asked = re.fullmatch(r'animLayer -query -layeredPlug "(.+)" "(.+)"', script)
    if asked:
        return layers.layered_plug(*asked.groups())
    assert not scene.batch
    return _GLOBALS[script.partition("=")[2].strip()]


def execute_deferred(function, *args):
    scene.deferred.append(lambda: function(*args))


def idle():
    """What Maya does between the user's actions."""
    api.MAnimMessage.flushAnimKeyframeEditedCallbacks()
    while scene.deferred:
        scene.deferred.pop(0)()


def pick(*names):
    """The user selects nodes in the viewport."""
    if scene.does["selecting_ends_a_drag"]:
        scene.emit("DragRelease")
    cmds.select(names, replace=True)
    scene.emit("SelectionChanged")
    idle()


def drag(plug, value):
    """The user drags a manipulator."""
    scene.emit("DragRelease")
    cmds.setAttr(plug, value)
    idle()


@command
def warning(message):
    scene.ui["warning"] = message


@command
def about(*, batch=False, uiLanguage=False, installedVersion=False):
    if installedVersion:
        return "Autodesk Maya 2025"
    return scene.batch if batch else scene.ui.get("language", "en_US")


@command
def progressBar(
    name,
    *,
    edit=False,
    query=False,
    beginProgress=False,
    endProgress=False,
    isInterruptable=False,
    isCancelled=False,
    status=None,
    maxValue=None,
    progress=None,
):
    assert name == "mainProgressBar" and edit != query
    assert beginProgress == (scene.ui["bar"] is None)
    if isCancelled:
        reached = scene.ui["cancel_at"] is not None and scene.ui["bar"] >= scene.ui["cancel_at"]
        return reached or ("earlier Esc" in scene.ui and scene.does["esc_lingers"])
    if endProgress:
        scene.ui.pop("earlier Esc", None)
    scene.ui["bar"] = None if endProgress else progress or 0
    return None


@command
def timeControl(name, *, query, rangeVisible=False, rangeArray=False):
    """`scene.ui["highlighted"]` has the first and last frames that the user dragged over."""
    assert name == "timeControl1" and query and rangeVisible != rangeArray
    first, last = scene.ui.get("highlighted") or [scene.state["time"]] * 2
    return "highlighted" in scene.ui if rangeVisible else [float(first), last + 1.0]


@command
def confirmDialog(
    *, title, message, button, defaultButton=None, cancelButton=None, dismissString=None
):
    scene.ui["asked"] = message
    return scene.ui["answer"]


@command
def workspaceControl(
    name,
    *,
    exists=False,
    edit=False,
    restore=False,
    label=None,
    uiScript=None,
    retain=True,
    initialWidth=None,
):
    controls = scene.ui["controls"]
    if exists or edit:
        return name in controls
    from springchain.panel.qt import QtWidgets

    assert name not in controls
    controls[name] = QtWidgets.QWidget()
    QtWidgets.QVBoxLayout(controls[name])
    exec(uiScript, {})
    return name


class MQtUtil:
    @staticmethod
    def findControl(name):
        control = scene.ui["controls"][name]
        binding = type(control).__module__.partition(".")[0]
        return __import__(binding.replace("PySide", "shiboken")).getCppPointer(control)[0]


@command
def internalVar(*, userAppDir):
    return scene.ui["user_folder"].replace("\\", "/") + "/"


@command
def tabLayout(name, *, query, selectTab):
    assert name == "ShelfLayout"
    return "Custom"


@command
def shelfLayout(name, *, query, childArray):
    assert name == "Custom"
    return ["separator1", *scene.ui.setdefault("buttons", {})]


@command
def objectTypeUI(name):
    return "separator" if name.startswith("separator") else "shelfButton"


@command
def shelfButton(name=None, *, query=False, edit=False, parent=None, **flags):
    assert set(flags) <= {"label", "annotation", "image", "sourceType", "command"}
    buttons = scene.ui.setdefault("buttons", {})
    if query:
        return buttons[name][next(iter(flags))]
    assert (parent == "Custom") != edit
    name = name if edit else f"shelfButton{len(buttons) + 1}"
    buttons.setdefault(name, {}).update(flags)
    return name
