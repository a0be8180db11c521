"""What the native rollout shows and does. MAXScript only lays it out."""

from __future__ import annotations

import functools
from typing import Any, Callable, Collection, Mapping, Sequence

from .. import labels
from ..errors import HostError
from ..host import _current_clip, _cycle, _failure, _mirror, _posing, _timing, poses
from ..host._consent import Choice
from ..host.baking import _press_bake, _press_unbake
from ..table import Setting, presets, settings
from . import _commands
from ._host import MaxHost
from ._labels import language, text
from ._live import Live
from ._runtime import handle_of, rt, short
from ._scene_setup import Chain, SceneSetup, Survey
from ._tuning import Tuning


class Form:
    """The rollout's values, and its buttons. Keys are those of a setup, or name a button."""

    def __init__(self) -> None:
        self._tuning = Tuning()
        #: By key. It is filled in where errors are caught, so that reading a control never fails.
        self._shown: dict[str, Any] = {}
        #: The selected chain's settings that attributes in the scene override.
        self._keyed: Collection[str] = ()
        #: The handles that were selected when the scene was last read, and at the last edit.
        self._followed: frozenset[int] | None = None
        self._edited: frozenset[int] | None = None
        #: The last error that reading the scene gave, and its words.
        self._failure = ("", "")
        self._survey: Survey | None = None
        #: The offers of a loop's range that the user turned down, each with its setup's name.
        self._declined: set[tuple[str, _cycle.ShortCycle]] = set()
        self._live: Live | None = None
        self._news = ""

    def caption(self, key: str) -> str:
        """A control's words."""
        row = _row(key)
        words = row.label[language()] if row else text(key)
        return text("keyed.caption", words) if key in self._keyed else words

    def hint(self, key: str) -> str:
        """A control's tooltip."""
        row = _row(key)
        return row.help[language()] if row and key != "collision" else text(key + ".help")

    def follow(self) -> str:
        """Takes up the selected chain's saved values. Returns what to say about the selection.

        Each click in the scene comes here, so an error gets its dialog and its file only once.
        """
        try:
            if self._survey is None or not self._survey.is_current():
                self._survey = Survey()
            selection = [handle_of(node) for node in rt.selection]
            _, setup = self._survey.setup_for(selection)
            chain = self._survey.entry_for(selection, setup)
            self._show(chain, setup)
            self._keyed = self._survey.keyed(chain, setup)
        except Exception as error:
            if repr(error) != self._failure[0]:
                self._failure = repr(error), _failure.explain(error, MaxHost(), language())
                if _failure.is_unexpected(error):
                    MaxHost().alert(self._failure[1])
            return self._failure[1]
        return text("bake.help")

    def preset_captions(self) -> Any:
        """The items of the list of presets."""
        return rt.Array(text("choice.none"), *(preset.label[language()] for preset in presets()))

    def preset_index(self) -> int:
        """Which of them is chosen, from 1."""
        return _preset_names().index(self._shown.get("preset")) + 1

    def put_preset(self, index: int) -> None:
        """Chooses one, whose values take the place of the user's."""
        self._edit("preset", _preset_names()[index - 1])

    def applies(self, key: str) -> bool:
        """Whether the chain's solver reads a setting, and no attribute overrides it."""
        row, solver = _row(key), self._shown.get("solver")
        return row is None or (row.solver in (None, solver) and key not in self._keyed)

    def number(self, key: str) -> float:
        """A setting, or the "first" or "last" frame."""
        return self._shown.get(key, 0)

    def put_number(self, key: str, value: float) -> None:
        """Changes one."""
        self._edit(key, short(value))

    def flag(self, key: str) -> bool:
        """Whether "collision" or "loop" is on, or "range", without which the scene's is baked."""
        return self._shown.get(key, False)

    def put_flag(self, key: str, value: bool) -> None:
        """Changes one."""
        if key == "loop":
            self._declined.clear()
        self._edit(key, value)

    def is_live(self) -> bool:
        """Whether Live bake is on."""
        return self._live is not None

    def put_live(self, on: bool) -> None:
        """Switching it on bakes the selected chains."""
        with _failure.guard(MaxHost(), language()):
            was, self._live = self._live, None
            if was:
                was.close()
            if on:
                self._live = Live(self._tuning.drop_edits)
                self._live.retune(self._tuning)

    def advance_live(self) -> bool:
        """The rollout's timer calls this. Returns whether there is `news`."""
        live = self._live
        news = live.advance() if live else ""
        if live and news:
            self._news, self._live = news, live if live.is_on else None
            self.follow()
        return bool(news)

    def news(self) -> str:
        """What Live bake last had to say."""
        return self._news

    def perform(self, button: str) -> str:
        """Does what a button says. Returns a report for the user; an error gets a dialog too."""
        actions: dict[str, Callable[[SceneSetup], str]] = {
            "fit": self._fit,
            "bake": self._bake,
            "unbake": self._unbake,
            "add_capsule": _add_capsules,
            "add_box": _add_boxes,
            "add_floor": lambda saved: _add_in_world(saved, "plane"),
            "add_wind": lambda saved: _add_in_world(saved, "wind"),
            "add_explosion": lambda saved: _add_in_world(saved, "explosion"),
            "link_chains": self._link_chains,
            "mirror": _mirror_colliders,
            "highlighted": self._use_highlighted_range,
            **{key: functools.partial(_pose, key) for key in _posing.BUTTONS},
            **{key: functools.partial(self._press_pose, key) for key in poses.BUTTONS},
        }
        with _failure.guard(MaxHost(), language()):
            if button == "show_panel":
                _commands.show_panel()
                return ""
            if button not in actions:
                raise HostError(f'"{button}" is not one of the buttons {", ".join(actions)}')
            saved = SceneSetup()
            self._show(saved.selected_entry(), saved.setup)
            message = actions[button](saved)
            self._tell_live_bake(button)
            return message
        return text("unchanged")

    def _tell_live_bake(self, button: str) -> None:
        """3ds Max's events of our own changes are dropped."""
        if self._live is None:
            return
        self._live.bake.scene_changed()
        if button in ("bake", "unbake"):
            self._live.settle()
        elif button in ("fit", "link_chains", *poses.BUTTONS):
            self._live.retune(self._tuning)
        elif button.startswith("add_") or button in ("mirror", "highlighted"):
            self._live.bake.value_changed()  # The selection is not a chain.

    def _show(self, chain: Chain | None, setup: Mapping[str, Any]) -> None:
        """Edits that were made for another selection give way to a saved chain's own values."""
        self._followed = _selected_handles()
        if chain is not None and self._followed != self._edited:
            self._tuning.drop_edits()
        self._tuning.show(chain, setup)
        self._shown = self._tuning.shown()

    def _edit(self, key: str, value: Any) -> None:
        with _failure.guard(MaxHost(), language()):
            if _selected_handles() != self._followed:  # Its event is yet to come.
                self.follow()
            self._edited = self._followed
            self._tuning.edit(key, value)
            self._shown = self._tuning.shown()
            if self._live:
                self._live.retune(self._tuning)

    def _fit(self, saved: SceneSetup) -> str:
        saved.setup.update(self._tuning.timing())
        message = saved.fit()
        self._tuning.drop_edits()
        self.follow()
        print(message)
        return message

    def _bake(self, saved: SceneSetup) -> str:
        chains = saved.take_tuned_selection(self._tuning)
        self._offer_own_range(saved)
        setup = saved.to_bake(chains)
        report = _press_bake(saved.host, saved.setup, setup, replace_edits=_ask_about_edits)
        saved.save()
        self._tuning.drop_edits()
        self._show(saved.selected_entry(), saved.setup)
        summary = labels.describe(report, language())
        summary = _current_clip.with_warning(summary, saved.host, setup, language())
        print(summary)  # The rollout has room for three lines, and the Listener for all.
        return summary

    def _offer_own_range(self, saved: SceneSetup) -> None:
        """Asks whether a loop should have its animation's range, if the scene's is longer."""
        short = _cycle.find(saved.host, saved.setup)
        if short is None or (saved.name, short) in self._declined:
            return
        if saved.host.confirm(f"{short.warning(language())}\n{short.offer(language())}?"):
            saved.setup["range"] = short.range
        else:
            self._declined.add((saved.name, short))

    def _unbake(self, saved: SceneSetup) -> str:
        saved.setup.update(self._tuning.timing())
        setup = saved.with_only(saved.take_selection({}))
        return text("unbaked", len(_press_unbake(saved.host, saved.setup, setup)))

    def _press_pose(self, button: str, saved: SceneSetup) -> str:
        chains = saved.take_selection(self._tuning.carried())
        for chain, changed in zip(chains, poses.press(button, saved.host, saved.setup, chains)):
            chain["poses"] = changed
        if button != "copy_pose":
            saved.save()
        return poses.describe(button, saved.host, language())

    def _use_highlighted_range(self, saved: SceneSetup) -> str:
        """The keys may be any node's, and selecting a chain next would drop a mere edit."""
        ends = saved.setup["range"] = _timing.highlighted(saved.host, language())
        if saved.setup["chains"]:
            saved.save()
        self._tuning.edit("range", True)
        for key, time in zip(("first", "last"), ends):
            self._tuning.edit(key, round(_timing.to_frames(time, saved.host.scene().fps)))
        self._shown = self._tuning.shown()
        return text("bake.help")

    def _link_chains(self, saved: SceneSetup) -> str:
        chain = saved.link_selection(self._tuning.carried())
        self._tuning.retune(chain)
        saved.save()
        return text("linked." + chain["link"], len(chain["root"]))


@functools.lru_cache(maxsize=None)
def shared_form() -> Form:
    """The one form, which keeps its values while the rollout is closed, for the hotkeys."""
    return Form()


def _ask_about_edits(names: Sequence[str]) -> bool | Choice:
    """3ds Max's box has no buttons but Yes, No and Cancel, so its text says what each does."""
    if rt.GetQuietMode():
        return False
    question = labels._edited(names, language())
    choices = labels.text("edited.choices", language()).format(
        labels.text("keep_edits", language())
    )
    answer = str(rt.yesNoCancelBox(f"{question}\n\n{choices}", title="springchain")).lower()
    return Choice.KEEP if answer == "no" else answer == "yes"


def _add_capsules(saved: SceneSetup) -> str:
    selected = [handle_of(node) for node in rt.selection]
    if not selected:
        raise HostError(text("select_first"))
    with saved.host.transaction("springchain Add Capsule"):
        taken = {node: saved.take_collider(node) for node in selected}
        bones = [node for node, name in taken.items() if name is None]
        names = [*filter(None, taken.values()), *saved.add_capsules(bones)]
        saved.save()
    return text("added", ", ".join(names))


def _add_boxes(saved: SceneSetup) -> str:
    selected = [handle_of(node) for node in rt.selection]
    with saved.host.transaction("springchain Add Box"):
        names = [saved.take_box(node) or saved.add_object("box", node) for node in selected]
        names = names or [saved.add_object("box", None)]
        saved.save()
    return text("added", ", ".join(names))


def _mirror_colliders(saved: SceneSetup) -> str:
    with saved.host.transaction(_mirror.LABEL):
        message = saved.mirror_selection()
        saved.save()
    return message


def _pose(button: str, saved: SceneSetup) -> str:
    return _posing.press(button, saved.host, saved.setup, saved.take_selection({}), language())


def _add_in_world(saved: SceneSetup, kind: str) -> str:
    with saved.host.transaction(f"springchain Add {kind.title()}"):
        name = saved.add_object(kind, None)
        saved.save()
    return text("added", name)


def _selected_handles() -> frozenset[int]:
    return frozenset(map(handle_of, rt.selection))


def _preset_names() -> list[str | None]:
    return [None, *(preset.name for preset in presets())]


def _row(key: str) -> Setting | None:
    rows = (row for scope in ("chain", "top") for row in settings(scope))
    return next((row for row in rows if row.name == key), None)
