"""A strict stand-in for 3ds Max's pymxs.

It evaluates controllers, keys, parents and undo itself, and refuses any name that it does not
know. BEHAVIOURS.md lists what it imitates, and on what evidence. This tests our logic, not 3ds Max.
"""

import contextlib
import itertools
import types

from .controllers import BipedTrack
from .doubts import Doubts
from .interface import Events, Menus
from .nodes import Children
from .runtime import Runtime
from .values import Time, struct, unknown_names


class Scene:
    """The state behind `module`, which stands in for pymxs. Tests may reach into it."""

    def __init__(self):
        self.nodes, self.tracks, self.eulers, self.selection = [], [], [], []
        self.skins, self.layer = [], struct(_class="Base_Layer")
        self.mesh_copies = []
        self.handles = itertools.count(1)
        self.root = struct(name="Scene Root")
        self.root._app_data = {}
        self.root._declare(children=Children(self, None))
        self.frame_rate, self.range, self.now = 30, (0, 20), 0
        self.file_name = ""
        self.animate, self.redraws = False, True
        self.is_undo_off, self.repaints = False, 0
        self.doubts = Doubts()
        self.release, self.events, self.menus = 2024, Events(), Menus(self)
        self.max_ops = struct(autokeydefaultkeyon=True, autokeydefaultkeytime=0, setkeymode=False)
        self.max_ops._declare(geticuimenumgr=self.menus.new_manager)

        self.is_playing, self.mouse_buttons = False, struct(numberset=0)
        self.progress, self.cancel_at = None, 101
        self.language, self.is_quiet, self.answer, self.home = "ENU", False, False, None
        self.log, self.dialogs, self.executed = [], [], []
        self.holds, self.undo_steps, self._is_touched = [], [], False

        self.rt = Runtime(self)
        self.module = types.SimpleNamespace(
            runtime=self.rt,
            attime=lambda time: self._setting("now", self.ticks(time)),
            animate=lambda on: self._setting("animate", on),
            redraw=lambda on: self._setting("redraws", on),
            undo=lambda on, label="": contextlib.suppress(Exception),
            run_undo=self.undo,
        )
        unknown_names.clear()

    def ticks(self, time):
        """A plain number is a frame."""
        return time.ticks if isinstance(time, Time) else round(time * self.rt.ticksperframe)

    def time(self, ticks):
        return Time(ticks, self.rt.ticksperframe)

    def touch(self):
        self._is_touched = True
        self.events.post("controllerOtherEvent")

    def select(self, nodes):
        """Clicks on nodes, and lets the events come."""
        self.selection = list(nodes)
        self.events.post("selectionChanged")
        self.events.deliver()

    def takes_keys(self):
        """Whether an assignment under `animate on` reaches the keys."""
        return not (self.max_ops.setkeymode and self.doubts.set_key_mode_buffers_assignments)

    def begin(self):
        self._is_touched = self._is_touched and bool(self.holds)
        self.holds.append(self._snapshot())

    def accept(self, label):
        snapshot = self.holds.pop()
        if self._is_touched and not self.holds:
            self.undo_steps.append((label, snapshot))

    def cancel(self):
        snapshot = self.holds.pop()
        if self.holds and self.doubts.cancel_reaches_an_outer_hold:
            snapshot = self.holds[0]
        if not self.is_undo_off:
            self._restore(snapshot, self.doubts.biped_obeys_cancel)

    def undo(self):
        assert not self.holds
        self._restore(self.undo_steps.pop()[1], with_biped=True)

    def assert_at_rest(self):
        """Nothing was left open or changed, and no unknown name was tried."""
        assert not unknown_names
        assert not self.holds and self.progress is None
        assert self.redraws and self.max_ops.autokeydefaultkeyon

    def _snapshot(self):
        texts = [dict(node._app_data) for node in self.nodes]
        orders = [(euler, euler.axisorder) for euler in self.eulers]
        return list(self.nodes), texts, orders, [(t, dict(t._keys), t._rest) for t in self.tracks]

    def _restore(self, snapshot, with_biped):
        nodes, texts, orders, tracks = snapshot
        self.nodes = list(nodes)
        for node, text in zip(nodes, texts) if self.doubts.app_data_obeys_undo else ():
            node._app_data = dict(text)
        for euler, order in orders:
            euler.axisorder = order
        for track, keys, rest in tracks:
            if with_biped or not isinstance(track, BipedTrack):
                track._keys, track._rest = dict(keys), rest
        self.events.post("controllerOtherEvent")

    @contextlib.contextmanager
    def _setting(self, name, value):
        before = getattr(self, name)
        setattr(self, name, value)
        try:
            yield
        except Exception:
            if not self.doubts.contexts_swallow_exceptions:
                raise
        finally:
            setattr(self, name, before)
