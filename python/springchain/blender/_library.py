"""Blender with each of an armature's actions as a clip."""

from __future__ import annotations

import contextlib
import dataclasses
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

from ..errors import HostError, UnkeyableError
from ..host import Node, Span, Target
from ..host._library import ClipHost
from ..scene import Scene
from ..setup import Setup
from . import _actions, _baked_action, _clips, _properties, _stage
from ._baked_action import BakedAction
from ._clips import Clip, Pose
from ._host import BlenderHost
from ._scene import handle_of


class _Change(NamedTuple):
    """A transaction that has succeeded, and waits for the rest of its batch."""

    #: None for the scene as it plays.
    clip: Clip | None
    actions: Sequence[BakedAction]
    undo: contextlib.ExitStack


class ActionsHost(BlenderHost, ClipHost):
    """Its transactions take effect together, at the end of a `batch`."""

    def __init__(self, armature: Any = None) -> None:
        super().__init__(armature)
        owner = self.armature
        if owner is None:
            raise HostError("the scene has no armature, and only an armature's actions are clips")
        if owner.animation_data and owner.animation_data.use_tweak_mode:
            raise HostError(f'an NLA strip of "{owner.name}" is in Tweak Mode', [owner.name])
        self._clips = _clips.find(owner)
        self._pose = Pose(owner, self._clips.values())
        self._span: Span | None = None
        self._waiting: list[_Change] = []

    def clip_names(self) -> Sequence[str]:
        return list(self._clips)

    def chosen(self, actions: Any) -> list[str]:
        """The clips that actions, names or wildcards stand for. None is all that move."""
        found = _clips.choose(self._clips, actions)
        if not found:
            raise HostError(f'"{self.armature.name}" has no actions', [self.armature.name])
        return found

    def all_that_play(self) -> list[str | None]:
        """The clips of the strips that play, and then None for the active action."""
        strips = {Clip(s.action, s.action_slot_handle) for s in _actions.covering(self.armature)}
        return [*(name for name, clip in self._clips.items() if clip in strips), None]

    def active_if_listed(self, setup: Mapping[str, Any]) -> list[str]:
        """The active action, if it plays alone and the setup's `clips` have anything for it."""
        name, entries = self.current_clip(), setup.get("clips") or ()
        if name is None or _actions.blends(self.armature):
            return []
        own = Setup(setup).for_clip(name).to_dict()
        plain = {key: value for key, value in Setup(setup).to_dict().items() if key != "clips"}
        # It may have to yield to a loop that names it.
        is_met = any(name in (entry.get("from"), entry.get("to")) for entry in entries)
        return [name] if (own != plain or is_met) and own.get("chains") else []

    def scene(self) -> Scene:
        scene, span = super().scene(), self._span
        if span is None:
            return scene
        return dataclasses.replace(scene, first_frame=span.first, last_frame=span.last)

    def _is_range_meant(self, nodes: Sequence[Node]) -> bool:
        return self._span is not None or super()._is_range_meant(nodes)

    def keyed_values(self, node: Node, frames: Sequence[float]) -> Mapping[str, Sequence[float]]:
        """Where only other clips key a setting, their last value shows, and the setup's holds."""
        found, handle = super().keyed_values(node, frames), handle_of(node)
        if not found or self._span is None or handle.object != self.armature:
            return found
        own = {curve.data_path for curve in _actions.curves_of(self.armature)}
        own.update(driver.data_path for driver in self.armature.animation_data.drivers)
        paths = {setting: _properties.path_of(handle, setting) for setting in found}
        return {
            setting: found[setting]
            for setting, path in paths.items()
            if path in own or not self._pose.is_keyed(path)
        }

    def why_unkeyable(self, target: Target) -> str | None:
        if handle_of(target.node).object != self.armature:
            return "it is an object, whose keys are not in the armature's actions"
        return super().why_unkeyable(target)

    @contextlib.contextmanager
    def playing(self, clip: str | None) -> Iterator[None]:
        if clip is None:
            yield
            return
        with self._alone(self._clips[clip]):
            self._pose.write(self._pose.neutral)
            ends = BakedAction(self.armature).source_ends()
            if not ends:
                raise UnkeyableError("the action has no keys")
            self._span = _actions.whole_frames(ends)
            try:
                with _clips.over(self._span):
                    yield
            finally:
                self._span = None

    @contextlib.contextmanager
    def transaction(self, label: str) -> Iterator[None]:
        with self._changes():
            self._is_in_transaction = True
            try:
                yield
            finally:
                self._is_in_transaction = False
            clip = self._span and Clip.active(self.armature)
            actions = [action for action in self._baked_actions.values() if action.is_open]
            self._waiting.append(_Change(clip, actions, self._undo.pop_all()))

    @contextlib.contextmanager
    def batch(self, label: str) -> Iterator[None]:
        self._open_undo_step()
        self._waiting = []
        try:
            yield
        except BaseException:
            for change in reversed(self._waiting):
                with self._alone(change.clip):
                    change.undo.close()
            _stage.refresh([self.armature])
            raise
        if not self._waiting:
            return
        freed: dict[str, Any] = {}
        for change in self._waiting:
            before = self._unkeyed_sources(change.clip)
            with self._alone(change.clip):
                for action in change.actions:
                    action.commit()
                after = self._unkeyed_sources(change.clip and Clip.active(self.armature))
            freed.update({path: before[path] for path in before.keys() - after.keys()})
        self._pose.write(freed)  # No key moves these any more, so they would keep a baked pose.
        _stage.refresh([self.armature])
        self._close_undo_step(label, [a for change in self._waiting for a in change.actions])

    def _unkeyed_sources(self, clip: Clip | None) -> dict[str, Any]:
        return _baked_action.unkeyed_sources(*clip, self.armature) if clip and clip.action else {}

    @contextlib.contextmanager
    def _alone(self, clip: Clip | None) -> Iterator[None]:
        """Plays a clip, and then leaves nothing of its pose."""
        with contextlib.ExitStack() as restore:
            if clip is not None:
                restore.callback(self._pose.write, self._pose.read())
                restore.enter_context(_clips.alone(self.armature, clip))
            yield


def for_bake(host: BlenderHost, setup: Mapping[str, Any]) -> tuple[ActionsHost, list[str]] | None:
    """A host and the active action's name, if a plain Bake is to take that as one of the clips."""
    library = ActionsHost(host.armature) if setup.get("clips") and host.armature else None
    listed = library.active_if_listed(setup) if library else []
    return (library, listed) if library and listed else None


def for_unbake(host: BlenderHost) -> tuple[ActionsHost, list[str | None]] | None:
    """A host and all that plays, if a plain Unbake must reach into the NLA."""
    owner = host.armature
    strips = _actions.covering(owner) if owner else ()
    if not any(_baked_action.swap_in(s.action, s.action_slot_handle, owner) for s in strips):
        return None
    library = ActionsHost(owner)
    return library, library.all_that_play()
