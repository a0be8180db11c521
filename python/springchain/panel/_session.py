"""What the panel does: edits, the preview's upkeep, Bake and Unbake. Widgets only show it."""

from __future__ import annotations

import copy
import traceback
from typing import Any, Callable, Mapping, Sequence

from .. import labels
from ..errors import HostError, StaleShotError
from ..host import Host, Shot, _current_clip, _cycle, _failure, poses, prepare, selected_names
from ..host._consent import Ask
from ..host._document import Document
from ..host._figure import Figures
from ..host._timing import scene_of
from ..host.baking import _press_bake, _press_unbake
from . import _widgets as w
from ._live import Live
from ._solver import Playback, Solver
from .qt import QtCore

#: In milliseconds, how long edits rest before they go to the scene as one undo step.
_SAVE_DELAY = 700
_POLL_DELAY = 10


class Session(QtCore.QObject):
    """Every call to the host goes through here, on the UI thread, and never within another."""

    #: The document or the message changed.
    changed = QtCore.Signal()
    #: The playback or the preview's notice changed.
    previewed = QtCore.Signal()
    #: Something unexpected failed, and these words are for a dialog.
    failed = QtCore.Signal(str)

    def __init__(self, host: Host, language: str, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.language = language
        self.scene = scene_of(host)
        self.document = Document(host, self.say("setup.default"))
        #: The last report or error, in plain words.
        self.message, self.is_error = "", False
        self.playback: Playback | None = None
        #: The chain entry of each of the playback's chains.
        self.entries: Sequence[int] = ()
        #: What the preview has to say, such as why it is empty.
        self.notice = ""
        #: Set if the loop would outlast the animation.
        self.short_cycle: _cycle.ShortCycle | None = None
        self._timing: object = None
        self.is_live = True
        self.is_stale = False
        self._shot: Shot | None = None
        self.figures = Figures()
        self._solver = Solver()
        self._is_busy = False
        self._saving = w.timer(self, _SAVE_DELAY, self._save_when_idle)
        self._polling = w.timer(self, _POLL_DELAY, self._poll)
        self._unwatch: Callable[[], None] | None = None
        self._failures: dict[str, str] = {}
        self.live_bake = Live(self)

    def say(self, key: str) -> str:
        """A label in the panel's language."""
        return labels.text(key, self.language)

    @property
    def is_solving(self) -> bool:
        """Whether the preview is yet to catch up with the setup."""
        return self._polling.isActive()

    def start(self) -> None:
        """Follows the scene, while the panel is showing."""
        if self._unwatch is None:
            self._unwatch = self.document.host.watch(self._scene_changed)
            self.refresh()

    def stop(self) -> None:
        """Saves any edits, and releases the scene."""
        self._saving.stop()
        self.guarded(self.document.save)
        self.release()

    def release(self) -> None:
        """Lets go of the scene and its samples. This calls no Qt, which may be gone by now."""
        if self._unwatch is not None:
            self._unwatch()
            self._unwatch = None
        self.live_bake.close()
        self._solver.drop()
        self._shot = None
        self.figures.forget()

    def guarded(self, action: Callable[[], object]) -> None:
        """Runs an action, and turns its error into the message.

        A host's progress bar may run the event loop, so an action within another is ignored.
        """
        if self._is_busy:
            return
        self._is_busy = True
        try:
            action()
        except Exception as error:
            self.message = self.explained(error)
            self.is_error = not _failure.is_refusal(error)
        finally:
            self._is_busy = False

    def redraw(self) -> None:
        """Has the widgets show the document again."""
        if not self._is_busy:
            self.changed.emit()

    def edit(self, change: Callable[[], object], *, resample: bool = False) -> None:
        """Changes the document, solves the preview again, and saves soon."""

        def apply() -> None:
            self.message = ""
            # Saving a name that is out of date would lose its node.
            if self.document.sync() or resample:
                self._forget_samples()
            with self.live_bake.following():
                change()

        self.guarded(apply)
        if self.document.is_dirty:
            self._saving.start()
        self._update()

    def set(self, scope: str, index: int, key: str, value: Any) -> None:
        """Changes one key, unless an undo in the host has taken its entry away."""
        document = self.document
        self.edit(lambda: index < document.count(scope) and document.set(scope, index, key, value))

    def selection(self) -> list[str]:
        """The names of the selected nodes, of which there must be one at least."""
        names = selected_names(self.document.host, self.document.setup)
        if not names:
            raise HostError(self.say("select_first"))
        return names

    def refresh(self) -> None:
        """Reads the scene again."""
        self.guarded(self._catch_up)
        self._update()

    def set_live(self, is_live: bool) -> None:
        """Turns the preview on or off."""
        self.is_live = is_live
        self.refresh()

    def forget_preview(self) -> None:
        """Has the preview sample the scene again, once the action that is under way is over."""
        self._shot = None
        self._saving.start()

    def loop_own_range(self) -> None:
        """Takes the range that `short_cycle` offers."""
        self.edit(self.document.loop_own_range, resample=True)

    def fit(self) -> None:
        """Fits the selected character."""

        def fit() -> None:
            self._failures.clear()
            self._catch_up()
            self.message, self.is_error = self.document.fit(self.language), False
            self.live_bake.value_changed()

        self.guarded(fit)
        self._update()

    def press_pose(self, button: str, index: int) -> None:
        """Does one of the pose buttons to a chain entry, unless an undo has taken that away."""

        def press() -> None:
            if index < self.document.count("chain"):
                self.document.press_pose(button, index)
                self.message = poses.describe(button, self.document.host, self.language)
                self.is_error = False

        self.edit(press)

    def make_keyable(self, scope: str, index: int, key: str) -> None:
        """Makes a setting an attribute in the scene, unless an undo has taken its entry away."""

        def make() -> None:
            if index < self.document.count(scope):
                self.message = self.document.make_keyable(scope, index, key, self.language)
                self.is_error = False
                self.live_bake.value_changed()

        self.edit(make, resample=True)

    def stop_keying(self, scope: str, index: int, key: str) -> None:
        """The reverse."""

        def stop() -> None:
            if index < self.document.count(scope):
                self.document.stop_keying(scope, index, key)
                self.live_bake.value_changed()

        self.edit(stop, resample=True)

    def pose(self, button: str, index: int) -> None:
        """Straightens a chain entry, or puts it in its bind pose.

        The preview is only marked stale, as sampling would take back a pose that has no keys yet.
        """

        def press() -> None:
            self.document.sync()
            if index < self.document.count("chain"):
                self.message = self.document.pose(button, index, self.language)
                self.is_error, self.is_stale = False, True
                self.live_bake.scene_changed()

        self.guarded(press)
        self.redraw()
        self.previewed.emit()

    def mirror(self, index: int) -> None:
        """Makes or updates a collider's twin, unless an undo has taken the collider away."""

        def press() -> None:
            if index < self.document.count("collider"):
                self.message, self.is_error = self.document.mirror(index, self.language), False
                self.live_bake.value_changed()

        self.edit(press, resample=True)

    def use_highlighted_range(self) -> None:
        """Takes the range that is marked on the time slider."""
        self.edit(lambda: self.document.use_highlighted_range(self.language))

    def bake(self, ask: Ask) -> None:
        """Bakes the ticked chains from the scene as it is now."""

        def run(host: Host, setup: Mapping[str, Any]) -> str:
            report = _press_bake(host, self.document.setup, setup, replace_edits=ask)
            summary = labels.describe(report, self.language)
            return _current_clip.with_warning(summary, host, setup, self.language)

        self._act(run)

    def unbake(self, ask: Ask) -> None:
        """Unbakes the ticked chains."""

        def run(host: Host, setup: Mapping[str, Any]) -> str:
            count = len(_press_unbake(host, self.document.setup, setup, replace_edits=ask))
            return self.say("unbaked" if count else "unbaked.nothing").format(count)

        self._act(run)

    def _act(self, run: Callable[[Host, Mapping[str, Any]], str]) -> None:
        def act() -> None:
            self._failures.clear()  # A press always gets its answer.
            self._catch_up()
            self.live_bake.settle()
            setup = self.document.chosen()
            if not setup.get("chains"):
                raise HostError(self.say("no_chains"))
            self.message, self.is_error = run(self.document.host, setup), False

        self.guarded(act)
        self._update()

    def _catch_up(self) -> None:
        self._solver.drop()  # It may be seconds from its end.
        self._forget_samples()
        self.is_stale = False
        self.document.save()
        self.scene = scene_of(self.document.host)
        self.document.sync()

    def _forget_samples(self) -> None:
        self._shot = None
        self.live_bake.scene_changed()

    def _save_when_idle(self) -> None:
        if self._is_busy or self.live_bake.is_due:
            self._saving.start()
            return

        def save() -> None:
            if self.document.save():
                self._forget_samples()

        self.guarded(save)
        if self._shot is None and self.playback is not None:
            self._update()
        self.redraw()

    def _scene_changed(self) -> None:
        if self._is_busy:
            return
        self.live_bake.scene_changed()
        self.figures.forget_motion()
        if not self.is_stale:
            self.is_stale = True
            self.previewed.emit()

    def _update(self) -> None:
        self.guarded(self._request_preview)
        self.redraw()
        self.previewed.emit()

    def _request_preview(self) -> None:
        try:
            host, setup = self.document.host, copy.deepcopy(self.document.chosen())
            if setup.get("clips"):
                setup = _current_clip.shown(host, setup)
            timing = setup.get("loop"), setup.get("range")
            if self._shot is None or timing != self._timing:  # Not at each move of a slider.
                self.short_cycle = _cycle.find(host, self.document.setup)
                self._timing = timing
            if not (self.is_live and setup.get("chains")):
                self._show(None, self.say("view.empty" if self.is_live else "view.off"))
                return
            if self._shot is None:
                self._solver.drop()
                self._shot, self.is_stale = prepare(host, setup), False
        except Exception as error:
            self._show(None, self.explained(error))
            return
        self._solver.request(self._shot, setup, self.figures.of(self._shot))
        if not self._polling.isActive():
            self._polling.start()

    def _poll(self) -> None:
        result, is_running = (None, True) if self._is_busy else self._solver.poll()
        if is_running:
            self._polling.start()
        if isinstance(result, StaleShotError):
            self._shot = None
            self.guarded(self._request_preview)
        elif isinstance(result, Exception):
            self._show(None, self.explained(result))
        elif result is not None:
            self.guarded(lambda: self._show(result, ""))
        if result is not None or not is_running:
            self.previewed.emit()

    def _show(self, playback: Playback | None, notice: str) -> None:
        if playback is None:
            self._solver.drop()
        else:
            self.entries = self.document.entries_of(playback.roots)
        self.playback, self.notice = playback, notice

    def explained(self, error: Exception) -> str:
        """The preview meets a fault again at each edit, so each gets one file and one dialog."""
        if not _failure.is_unexpected(error):
            return _failure.explain(error, self.document.host, self.language)
        origin = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        if origin not in self._failures:
            self._failures[origin] = _failure.explain(error, self.document.host, self.language)
            self.failed.emit(self._failures[origin])
        return self._failures[origin]
