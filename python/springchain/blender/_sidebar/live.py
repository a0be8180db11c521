"""Live bake in the sidebar.

Blender makes an undo step of each edit to a scene's property, and the bake would be a second. So
while this is on the controls are the window manager's, which get none, and the bake's step holds
the edits too.
"""

from __future__ import annotations

import contextlib
from typing import Any, ContextManager, Iterator, Mapping

from ...errors import HostError
from ...host import Shot, _failure
from ...host._hierarchy import Hierarchy
from ...host._library import bake_clips
from ...host._live import POLL, LiveBake, Samples, Wanted, why_stopped
from ...host._request import Request
from ...report import Report
from .. import _events, _library, _unkeyed
from .._bpy import bpy
from .._host import BlenderHost
from . import conflicts, session


class _BlenderLiveBake(LiveBake):
    def __init__(self, host: BlenderHost, live: _Live) -> None:
        super().__init__(host, live.wanted)
        self.host = host

    def _sample(self, wanted: Wanted) -> Samples:
        with self.host._without_leftovers():
            return super()._sample(wanted)

    def _witnessed(self, request: Request, shot: Shot) -> Samples:
        """The witness must see objects where their keys put them, as the shot has."""
        for each in bpy.context.view_layer.objects.selected:
            if each.animation_data and each != self.host.armature:
                each.update_tag(refresh={"TIME"})
        return super()._witnessed(request, shot)

    def _playing(self) -> ContextManager[object]:
        owners = {self.host.armature, *bpy.context.view_layer.objects.selected}
        return _unkeyed.kept(owners - {None})


class _Live:
    """The live bake of one armature, or of a scene that has none."""

    def __init__(self, host: BlenderHost) -> None:
        self.bake = _BlenderLiveBake(host, self)
        #: Whether a control has changed the setup since the last undo step.
        self.has_loose_edits = False
        #: This outlasts Undo and renaming.
        self._armature_uid = host.armature and host.armature.session_uid
        self._window = bpy.context.window
        self._is_deaf = False
        #: What was last wanted.
        self._setup: Mapping[str, Any] = {}
        #: The open setup's name at the last change. Another armature's may be open by its bake.
        self._name = ""
        self._timer = self._poll  # Blender knows a timer by the very object.
        self._stops = contextlib.ExitStack()
        self._stops.callback(host.watch(self._scene_changed))
        self._stops.callback(
            _events.listen(
                undo_pre=lambda *_: self._push_loose_edits(),
                undo_post=self._start_afresh,
                redo_post=self._start_afresh,
                load_pre=lambda *_: stop(),
            )
        )

    def close(self) -> None:
        self._stops.close()
        self.bake.close()
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)
        self._push_loose_edits()

    def value_changed(self) -> None:
        self._window, self._name = bpy.context.window, session.view().name
        self.bake.value_changed()
        self._wake()

    def wanted(self) -> Wanted | None:
        host = self.bake.host
        opened = session.document(host)
        if self is not _current and self._name in opened.names():
            opened.open(self._name)
        self._setup = setup = opened.setup
        listed = _library.for_bake(host, setup)

        def save(hierarchy: Hierarchy) -> bool:
            self.has_loose_edits = False
            return False

        def bake_as_a_clip() -> Report:
            assert listed
            with listed[0]._without_leftovers():
                (report,) = bake_clips(listed[0], setup, listed[1], answer=False).values()
            self.has_loose_edits = False
            return report

        if listed:
            return Wanted(setup, setup, whole=bake_as_a_clip)
        has_chains = setup.get("chains") or setup.get("clips")
        return Wanted(setup, setup, save if self.has_loose_edits else None) if has_chains else None

    def _wake(self) -> None:
        if not bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.register(self._timer, first_interval=POLL)

    def _scene_changed(self) -> None:
        if not self._is_deaf:
            self.bake.scene_changed()
            self._wake()

    def _start_afresh(self, *_: object) -> None:
        """Undo has invalidated every reference, and must not be answered with a bake."""
        self.bake.close()
        try:
            self.bake = _BlenderLiveBake(BlenderHost(self._armature()), self)
        except HostError as error:
            _stop_for(error)
            return
        self._scene_changed()

    def _armature(self) -> Any:
        if self._armature_uid is None:
            return None
        for each in bpy.context.scene.objects:
            if each.session_uid == self._armature_uid:
                return each
        self.has_loose_edits = False
        raise HostError(session.say("live_bake.no_armature"))

    def _poll(self) -> float | None:
        if not bpy.ops.springchain.bake.poll():  # A bake is half done.
            return POLL
        with self._in_window():
            try:
                report = self._advance()
            except Exception as error:
                _stop_for(error)
                return None
            if report:
                conflicts.remember(self._setup, report)
                _show(self.bake.describe(report, session.language()))
            if not self.bake.is_due:
                self._push_loose_edits()
        if self in _left and not self.bake.is_due:
            _left.remove(self)
            self.close()
        return POLL if self.bake.is_waiting else None

    def _advance(self) -> Report | None:
        """Blender tells of changes as it evaluates: first the user's, and then our own."""
        self._armature()
        bpy.context.view_layer.update()
        self._is_deaf = True
        try:
            return self.bake.advance()
        finally:
            bpy.context.view_layer.update()
            self._is_deaf = False

    def _push_loose_edits(self) -> None:
        if self.has_loose_edits:
            self.has_loose_edits = False
            with self._in_window(), BlenderHost(self.bake.host.armature).transaction(_EDIT):
                pass

    def _in_window(self) -> Any:
        """A timer has no window, and Blender makes no undo step without one."""
        windows = list(bpy.context.window_manager.windows)
        window = self._window if self._window in windows else next(iter(windows), None)
        return bpy.context.temp_override(window=window) if window else contextlib.nullcontext()


_EDIT = "springchain Edit Setup"
_current: _Live | None = None
#: Those of armatures that were left with a bake due, as during playback. Each ends with that.
_left: list[_Live] = []


def is_on() -> bool:
    """It is never saved, so it is off in any file that is opened."""
    return _current is not None


def switch(on: bool) -> None:
    """Switching it on bakes the present values."""
    stop()
    if on:
        _follow_active_armature().value_changed()


def stop() -> None:
    """Switches it off."""
    global _current
    ending, _current, _left[:] = [*_left, _current], None, []
    for each in filter(None, ending):
        each.close()


def value_changed(*, has_undo_step: bool) -> None:
    """Hears that the open setup was edited."""
    if _current:
        live = _follow_active_armature()
        live.has_loose_edits = not has_undo_step
        live.value_changed()


def settle() -> None:
    """Hears that Bake or Unbake was pressed, or that another setup was opened."""
    if _current:
        _follow_active_armature().bake.settle()
        _current._push_loose_edits()
        _current._wake()


@contextlib.contextmanager
def following() -> Iterator[None]:
    """Around a button's work, which may edit the open setup, or may open another."""
    before = session.view() if _current else None
    yield
    after = before and session.view()
    if not (_current and before and after):
        return
    if after.name != before.name and before.setup.get("chains"):
        _current.has_loose_edits = False  # The button's own undo step holds them.
        settle()
    elif after.setup != before.setup:
        value_changed(has_undo_step=True)


def _follow_active_armature() -> _Live:
    global _current
    host = BlenderHost()
    if _current is None or _current.bake.host.armature != host.armature:
        again = [each for each in _left if each.bake.host.armature == host.armature]
        was, _current = _current, _left.pop(_left.index(again[0])) if again else _Live(host)
        if was and was.bake.is_due:
            _left.append(was)
        elif was:
            was.close()
    return _current


def _stop_for(error: Exception) -> None:
    stop()
    words = why_stopped(error, session.explain(error), session.language())
    _show(words, is_error=not _failure.is_refusal(error))


def _show(text: str, *, is_error: bool = False) -> None:
    session.tell(text, is_error=is_error)
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
