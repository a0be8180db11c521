"""Bake and Unbake. A click runs them as modal operators, which show progress and hear Esc."""

from __future__ import annotations

import time
from typing import Any, Callable, Mapping

from ... import labels
from ..._progress import Progress
from ...errors import EditedKeysError, HostError
from ...host import _current_clip, unbake
from ...host._consent import Choice
from ...host._library import bake_clips, unbake_clips
from ...host.baking import _press_bake
from ...report import Report
from .. import _library
from .._bpy import bpy
from .._events import listen
from .._host import BlenderHost
from . import conflicts, live, session, wrapping
from .job import Job
from .session import say

#: Takes the host and a progress callback, and returns what to tell the user. It may run on any
#: thread, so it reads nothing from Blender but through the host.
Work = Callable[[Any, Progress], str]

#: In seconds: the least work between two redraws, and the pause that lets events through.
_TURN, _PAUSE = 0.05, 0.001
#: The question about edits: its width in pixels, and the most letters that are sure to fit a line.
_DIALOG_WIDTH, _DIALOG_LETTERS = 460, 60
#: How many actions' reports the sidebar has room for.
_MOST_DESCRIBED = 3
#: What another window could do meanwhile, and must not do to a half-written bake.
_INTERRUPTIONS = ("undo_pre", "redo_pre", "load_pre", "save_pre")


class Run:
    """A job that shows in a window, from its first step until `close`."""

    #: The one that is under way. It takes the window's events, so there is never a second.
    current: Run | None = None

    def __init__(self, job: Job[str], title: str, context: Any) -> None:
        self.job, self._title = job, title
        self._manager, self._workspace = context.window_manager, context.workspace
        self._timer = self._manager.event_timer_add(_PAUSE, window=context.window)
        self._paused = time.monotonic()
        self._stop_listening = listen(**dict.fromkeys(_INTERRUPTIONS, lambda *_: job.cancel()))
        Run.current = self

    @property
    def status(self) -> str:
        """The words on the progress bar."""
        return say("blender.working").format(self._title, self.job.done)

    def advance(self) -> bool:
        """Works for a turn, which is longer if redrawing is slow. Returns whether the job ended."""
        is_over = self.job.advance(max(_TURN, min(3 * (time.monotonic() - self._paused), 1.0)))
        self._workspace.status_text_set(self.status)
        self._paused = time.monotonic()
        return is_over

    def close(self) -> None:
        """Cancels the job if it is still going, and takes it off the screen."""
        Run.current = None
        self.job.cancel()
        self._stop_listening()
        self._manager.event_timer_remove(self._timer)
        self._workspace.status_text_set(None)


def members(identifier: str) -> dict[str, Any]:
    """The methods of the operator "bake", "unbake", "bake_actions" or "unbake_actions"."""
    plan, may_keep = _PLANS[identifier], identifier.startswith("bake")

    def prepare(self: Any) -> tuple[BlenderHost, Work]:
        live.settle()
        conflicts.forget()
        return plan(Choice.KEEP if may_keep and self.keep_edits else self.replace_edits)

    def execute(self: Any, context: Any) -> set[str]:
        def work() -> set[str] | None:
            if getattr(self, "has_asked", False):  # A dialog's Yes comes here, and cannot be modal.
                answer = "keep_edits" if may_keep and self.keep_edits else "replace_edits"
                getattr(bpy.ops.springchain, identifier)("INVOKE_DEFAULT", **{answer: True})
                return None
            host, run = prepare(self)
            with host.progress(say(identifier)) as progress:
                session.tell(run(host, progress))

        return session.attempt(self, context, work)

    def invoke(self: Any, context: Any, event: Any) -> set[str]:
        def start() -> set[str] | None:
            job = Job(*prepare(self))
            if job.begin():
                try:
                    return session.tell(job.result())
                except EditedKeysError as error:
                    return _ask(self, context, event, error, may_keep=may_keep)
            try:
                Run(job, say(identifier), context)
                context.window_manager.modal_handler_add(self)
            except BaseException:
                job.cancel()
                stop()
                raise
            return {"RUNNING_MODAL"}

        return session.attempt(self, context, start)

    def modal(self: Any, context: Any, event: Any) -> set[str]:
        # Every other event is swallowed, because the scene is half changed.
        if event.type not in ("TIMER", "ESC"):
            return {"RUNNING_MODAL"}
        return session.attempt(self, context, lambda: _go_on(is_cancelled=event.type == "ESC"))

    def cancel(self: Any, context: Any) -> None:
        session.attempt(self, context, stop)

    def draw(self: Any, context: Any) -> None:
        for line in wrapping.lines(getattr(self, "question", ""), _DIALOG_LETTERS):
            self.layout.label(text=line, translate=False)
        self.layout.prop(self, "keep_edits", text=say("keep_edits"), translate=False)

    methods = {"execute": execute, "invoke": invoke, "modal": modal, "cancel": cancel}
    return {**methods, "draw": draw} if may_keep else methods


def stop() -> None:
    """Cancels the run that is under way, if any."""
    if Run.current:
        Run.current.close()


def _go_on(*, is_cancelled: bool) -> set[str] | None:
    run = Run.current
    if run is None:
        return {"CANCELLED"}
    is_over = True
    try:
        is_over = is_cancelled or run.advance()
    finally:
        if is_over:
            run.close()
    return session.tell(run.job.result()) if is_over else {"RUNNING_MODAL"}


def _ask(
    self: Any, context: Any, event: Any, error: EditedKeysError, *, may_keep: bool
) -> set[str]:
    first, *others = error.nodes
    names = say("and_more").format(first, len(others)) if others else first
    self.has_asked, manager = True, context.window_manager
    if not may_keep:
        question = say("edited").format(names)
        return manager.invoke_confirm(self, event, message=question, translate=False)
    self.question, self.keep_edits = say("blender.edited").format(names), True
    return manager.invoke_props_dialog(
        self, width=_DIALOG_WIDTH, confirm_text=say("bake"), translate=False
    )


def _setup() -> Mapping[str, Any]:
    setup = session.document().setup
    if not (setup.get("chains") or setup.get("clips")):
        raise HostError(say("blender.no_chains"))
    return setup


def _chosen(host: _library.ActionsHost) -> list[str]:
    """The actions that the sidebar's field names, with commas between them, or else all."""
    text = session.state().actions.strip()
    names = [text] if text in host.clip_names() else [each.strip() for each in text.split(",")]
    return host.chosen([name for name in names if name] or None)


def _bake(answer: bool | Choice) -> tuple[BlenderHost, Work]:
    setup, language, plain = _setup(), session.language(), BlenderHost()
    listed = _library.for_bake(plain, setup)

    def work(host: Any, progress: Progress) -> str:
        with host._without_leftovers():
            if listed:
                (report,) = bake_clips(
                    host, setup, listed[1], answer=answer, progress=progress
                ).values()
            else:
                report = _press_bake(host, setup, setup, replace_edits=answer, progress=progress)
        conflicts.remember(setup, report)
        summary = labels.describe(report, language)
        return summary if listed else _current_clip.with_warning(summary, host, setup, language)

    return listed[0] if listed else plain, work


def _bake_actions(answer: bool | Choice) -> tuple[BlenderHost, Work]:
    # The sidebar's range is that of one clip.
    setup = {key: value for key, value in _setup().items() if key != "range"}
    library, language = _library.ActionsHost(), session.language()
    names, armature = _chosen(library), library.armature.name_full

    def work(host: Any, progress: Progress) -> str:
        reports = bake_clips(host, setup, names, answer=answer, progress=progress)
        conflicts.remember_clips(setup, armature, reports)
        return _summary(reports, language)

    return library, work


def _summary(reports: Mapping[str, Report], language: str) -> str:
    """The count, and the words for the first few clips that have conflicts."""
    lines = [labels.text("blender.baked_actions", language).format(len(reports))]
    found = {name: [c for own in r.chains for c in own.conflicts] for name, r in reports.items()}
    troubled = [name for name in found if not all(map(labels._is_fixed_skin, found[name]))]
    # What only the model can mend is much the same in each clip, so one tells of it.
    noted = [name for name in found if found[name] and name not in troubled][:1]
    described = (troubled + noted)[:_MOST_DESCRIBED]
    lines += [f"{name}: {labels.describe(reports[name], language)}" for name in described]
    if troubled[_MOST_DESCRIBED:]:
        others = ", ".join(troubled[_MOST_DESCRIBED:])
        lines.append(labels.text("blender.more_conflicts", language).format(others))
    return "\n".join(lines)


def _unbake(answer: bool | Choice) -> tuple[BlenderHost, Work]:
    some, nothing, plain = say("unbaked"), say("unbaked.nothing"), BlenderHost()
    playing, agrees = _library.for_unbake(plain), answer is True

    def work(host: Any, progress: Progress) -> str:
        if playing:
            found = unbake_clips(host, playing[1], replace_edits=agrees, progress=progress)
            restored = {node for nodes in found.values() for node in nodes}
        else:
            restored = unbake(host, replace_edits=agrees, progress=progress)
        return some.format(len(restored)) if restored else nothing

    return playing[0] if playing else plain, work


def _unbake_actions(answer: bool | Choice) -> tuple[BlenderHost, Work]:
    library, words = _library.ActionsHost(), say("blender.unbaked_actions")
    names = _chosen(library)

    def work(host: Any, progress: Progress) -> str:
        return words.format(
            len(unbake_clips(host, names, replace_edits=answer is True, progress=progress))
        )

    return library, work


_PLANS = {
    "bake": _bake,
    "unbake": _unbake,
    "bake_actions": _bake_actions,
    "unbake_actions": _unbake_actions,
}
