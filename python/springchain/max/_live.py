"""Live bake in the rollout, which bakes the chains that were selected at an edit."""

from __future__ import annotations

import copy
from typing import Callable, Hashable, Sequence

from ..errors import Cancelled
from ..host import _failure
from ..host._hierarchy import Hierarchy
from ..host._live import LiveBake, Wanted, why_stopped
from ._host import MaxHost
from ._labels import language
from ._scene_setup import SceneSetup
from ._tuning import Tuning


class Live:
    """It is on until `close`. `saved` hears that a bake has saved the last edits."""

    def __init__(self, saved: Callable[[], None]) -> None:
        self._host, self._saved = MaxHost(), saved
        self.bake = LiveBake(self._host, self._wanted)
        self._unwatch = self._host.watch(self.bake.scene_changed)
        self._selection: Sequence[Hashable] = ()
        #: The edits that are yet to be saved, by selection. Playback lets them pile up.
        self._edits: dict[Sequence[Hashable], Tuning] = {}
        self.is_on = True

    def close(self) -> None:
        """Lets go of the scene."""
        self.is_on = False
        self._unwatch()
        self.bake.close()

    def retune(self, tuning: Tuning) -> None:
        """Bakes the selected chains, with these edits."""
        self._selection = tuple(self._host.selection())
        self._edits.pop(self._selection, None)
        self._edits[self._selection] = copy.deepcopy(tuning)
        self.bake.value_changed()

    def settle(self) -> None:
        """Bake or Unbake was pressed."""
        self._edits = {}
        self.bake.settle()

    def advance(self) -> str:
        """Returns what to tell the user, if anything. A failure closes it, and gets a dialog."""
        try:
            report = self.bake.advance()
            return self.bake.describe(report, language()) if report else ""
        except Exception as error:
            self.close()
            words = why_stopped(error, _failure.explain(error, self._host, language()), language())
            if not isinstance(error, Cancelled):
                self._host.alert(words)
            return words

    def _wanted(self) -> Wanted | None:
        saved, edits = SceneSetup(self._selection), list(self._edits.items())
        if not saved.has_selection:
            return None

        def save(hierarchy: Hierarchy) -> bool:
            saved.save()
            self._edits = {}
            self._saved()
            return False

        chains = saved.take_each_tuned(edits) if edits else saved.take_selection({})
        return Wanted(saved.setup, saved.to_bake(chains), save if edits else None)
