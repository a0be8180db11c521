"""Maya's dialogs, progress bar and events."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Callable, Iterator

from maya import cmds, mel, utils  # pyright: ignore[reportAttributeAccessIssue] (it has no stub)
from maya.api import OpenMaya, OpenMayaAnim

from ..host import Span
from . import _undo

_TITLE = "springchain"
_SELECTING = r"select(Key)?\b"
#: Each event that may follow a change, and the undo steps after which it means none.
_EVENTS = {
    **dict.fromkeys(("SceneOpened", "NewSceneOpened", "playbackRangeChanged")),
    **dict.fromkeys(("timeUnitChanged", "linearUnitChanged")),
    # Our own command is what rolling back leaves to redo.
    "Undo": f"{_SELECTING}|{_undo.COMMAND}",
    "Redo": _SELECTING,
    # A drag that moved anything is itself the newest step.
    "DragRelease": f"{_SELECTING}|springchain",
}


def is_batch() -> bool:
    return bool(cmds.about(batch=True))


def is_playing() -> bool:
    control = OpenMayaAnim.MAnimControl
    return bool(control.isPlaying() or control.isScrubbing())


def language() -> str | None:
    """Maya's own language, if we speak it and it is not English."""
    return "zh" if str(cmds.about(uiLanguage=True)).startswith("zh") else None


def highlighted_range() -> Span | None:
    """Maya gives the frame after the last, and with nothing highlighted, the current frame."""
    slider = mel.eval("$springchainSlider = $gPlayBackSlider")
    if not cmds.timeControl(slider, query=True, rangeVisible=True):
        return None
    first, beyond = cmds.timeControl(slider, query=True, rangeArray=True)
    return Span(first, beyond - 1)


def confirm(question: str) -> bool:
    answer = cmds.confirmDialog(
        title=_TITLE,
        message=question,
        button=["Yes", "No"],
        defaultButton="No",
        cancelButton="No",
        dismissString="No",
    )
    return answer == "Yes"


def alert(message: str) -> None:
    cmds.confirmDialog(title=_TITLE, message=message, button=["OK"])


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], bool]]:
    """Maya's main progress bar, which Esc cancels."""
    bar = mel.eval("$springchainBar = $gMainProgressBar")

    def update(done: float) -> bool:
        with _undo.unrecorded():
            cmds.progressBar(bar, edit=True, progress=round(100 * done))
        return not cmds.progressBar(bar, query=True, isCancelled=True)

    with _undo.unrecorded():
        # An earlier Esc would cancel this bar too, unless one has begun and ended since.
        cmds.progressBar(bar, edit=True, beginProgress=True, isInterruptable=True)
        cmds.progressBar(bar, edit=True, endProgress=True)
        cmds.progressBar(
            bar, edit=True, beginProgress=True, isInterruptable=True, status=title, maxValue=100
        )
    try:
        yield update
    finally:
        with _undo.unrecorded():
            cmds.progressBar(bar, edit=True, endProgress=True)


def watch(changed: Callable[[], None]) -> Callable[[], None]:
    """`Host.watch`. Neither a change of selection nor an edit of our own counts."""

    def judge(event: str, harmless: str) -> None:
        if event == "Undo":
            step = cmds.undoInfo(query=True, redoName=True)
        else:
            step = cmds.undoInfo(query=True, undoName=True)
        if ids and not re.match(harmless, str(step)):
            changed()

    def hear(event: str, *_: object) -> None:
        harmless = _EVENTS.get(event)
        if harmless is None:
            changed()
        else:  # The event may come before its step is on the queue.
            utils.executeDeferred(judge, event, harmless)

    add = OpenMaya.MEventMessage.addEventCallback
    ids = [add(event, functools.partial(hear, event)) for event in _EVENTS]
    ids.append(OpenMayaAnim.MAnimMessage.addAnimKeyframeEditedCallback(lambda *_: changed()))

    def stop() -> None:
        while ids:
            OpenMaya.MMessage.removeCallback(ids.pop())

    return stop


def report_key_edits() -> None:
    """Maya would wait until it is idle, when the panel takes our edits for the animator's."""
    OpenMayaAnim.MAnimMessage.flushAnimKeyframeEditedCallbacks()
