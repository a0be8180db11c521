"""An armature's actions as clips: which it has, and playing one alone."""

from __future__ import annotations

import contextlib
import fnmatch
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from ..errors import ArgumentError
from ..host import Span
from . import _actions, _baked_action
from ._bpy import bpy
from ._scene import bones_of

_TRANSFORM = ("location", "rotation_quaternion", "rotation_axis_angle", "rotation_euler", "scale")


class Clip(NamedTuple):
    """An action, and the handle of the armature's slot in it."""

    action: Any
    slot: int

    @staticmethod
    def active(owner: Any) -> Clip:
        animation = owner.animation_data
        return Clip(animation.action, animation.action_slot_handle) if animation else Clip(None, 0)

    @property
    def curves(self) -> Any:
        return _actions.curves_in(*self)


def find(owner: Any) -> dict[str, Clip]:
    """By name, the actions that move the armature's bones. A baked copy stands for its source."""
    used = [
        Clip.active(owner),
        *(Clip(s.action, s.action_slot_handle) for s in _actions.strips(owner)),
    ]
    prefixes = tuple(bone.path_from_id() for bone in bones_of(owner))
    clips, copies = {}, {}
    for action in bpy.data.actions:
        slots = [slot.handle for slot in action.slots if Clip(action, slot.handle) in used]
        slots = slots or [
            slot.handle
            for slot in sorted(action.slots, key=lambda each: each.name_display != owner.name)
            if slot.target_id_type in ("OBJECT", "UNSPECIFIED") and not slot.users()
            if any(c.data_path.startswith(prefixes) for c in Clip(action, slot.handle).curves)
        ]
        if not slots:
            continue
        clip, source = Clip(action, slots[0]), _actions.source_of(action)
        swap = _baked_action.swap_in(*clip, owner)
        if swap and not _actions.is_whole_clip(swap):
            continue  # It only lies over the NLA.
        if not (swap and source):
            clips[action.name_full] = clip
        elif clip in used or source.name_full not in copies:
            copies[source.name_full] = clip
    for name, copy in copies.items():
        if name not in clips or not _is_baked(clips[name], owner):
            clips[name] = copy
    return dict(sorted(clips.items()))


def choose(clips: dict[str, Clip], wanted: Any) -> list[str]:
    """The clips that actions, names and wildcards stand for. None is all but single poses."""
    if wanted is None:
        return [name for name, clip in clips.items() if _lasts(clip)]
    found = []
    for each in [wanted] if isinstance(wanted, (str, bpy.types.Action)) else wanted:
        text = each if isinstance(each, str) else getattr(each, "name_full", repr(each))
        fits = [name for name, clip in clips.items() if text in (name, clip.action.name_full)]
        pattern = text.replace("[", "[[]")
        fits = fits or [n for n in clips if fnmatch.fnmatchcase(n, pattern) and _lasts(clips[n])]
        if not fits:
            known = ", ".join(f'"{name}"' for name in clips) or "none"
            raise ArgumentError(f'the armature has no action "{text}"; it has {known}')
        found += fits
    return list(dict.fromkeys(found))


class Pose:
    """The properties that an armature's clips set. Blender leaves each as the last clip had it."""

    def __init__(self, owner: Any, clips: Iterable[Clip]) -> None:
        self._places = {
            each.path_from_id(name): (each, name)
            for each in (owner, *bones_of(owner))
            for name in _TRANSFORM
        }
        #: By data path, where a clip with no keys there starts from, if not from the present pose.
        self.neutral: dict[str, Any] = {}
        for clip in clips:
            unkeyed = _baked_action.unkeyed_sources(*clip, owner)
            for path in {curve.data_path for curve in clip.curves}.difference(unkeyed):
                holder, name = self._places.get(path) or resolve(owner, path)
                if holder is not None:
                    self._places[path] = holder, name
                if holder and name in _TRANSFORM and isinstance(holder, bpy.types.PoseBone):
                    self.neutral[path] = tuple(holder.bl_rna.properties[name].default_array)
            self.neutral = {**unkeyed, **self.neutral}

    def is_keyed(self, path: str) -> bool:
        """Whether any clip has keys on a custom property."""
        return path in self._places

    def read(self) -> dict[str, Any]:
        """Each value by its data path."""
        return {path: get_value(*place) for path, place in self._places.items()}

    def write(self, values: dict[str, Any]) -> None:
        """Sets those that differ."""
        for path, value in values.items():
            set_value(*self._places[path], value)


@contextlib.contextmanager
def alone(owner: Any, clip: Clip) -> Iterator[None]:
    """Makes a clip the active one, with no NLA. If it was active, a copy that replaced it stays."""
    with contextlib.ExitStack() as restore:
        if owner.animation_data is None:
            owner.animation_data_create()
            restore.callback(owner.animation_data_clear)
        animation: Any = owner.animation_data
        if Clip.active(owner) != clip:
            restore.callback(
                setattr, animation, "last_slot_identifier", animation.last_slot_identifier
            )
            restore.callback(_way_back(owner))
            _actions.assign(owner, *clip)
        for name, value in {**_actions.REPLACE, "use_nla": False}.items():
            restore.callback(setattr, animation, name, getattr(animation, name))
            setattr(animation, name, value)
        yield


@contextlib.contextmanager
def over(span: Span) -> Iterator[None]:
    """Gives the scene a range, as far as Blender allows. No key then lands beyond a clip's ends."""
    scene = bpy.context.scene

    def put(first: float, last: float) -> None:
        scene.frame_start, scene.frame_end = max(int(first), 0), max(int(last), 0)

    with contextlib.ExitStack() as restore:
        restore.callback(put, scene.frame_start, scene.frame_end)
        put(*span)
        yield


def _way_back(owner: Any) -> Callable[[], None]:
    action, slot = Clip.active(owner)
    name = action and action.name

    def go_back() -> None:
        try:
            _actions.assign(owner, action, slot)
        except ReferenceError:  # Its baked copy has taken its place.
            _actions.assign(owner, bpy.data.actions[name], slot)

    return go_back


def _is_baked(clip: Clip, owner: Any) -> bool:
    return _baked_action.swap_in(clip.action, clip.slot, owner) is not None


def _lasts(clip: Clip) -> bool:
    ends = [end for c in clip.curves if c.keyframe_points or c.sampled_points for end in c.range()]
    return len(set(ends)) > 1


def resolve(owner: Any, path: str) -> tuple[Any, str]:
    """What holds a property, or None if it is gone, and its name there."""
    cut = path.rfind('["') if path.endswith('"]') else path.rfind(".")
    above, name = path[: max(cut, 0)], path[max(cut, 0) :].lstrip(".")
    try:
        owner.path_resolve(path)
        return owner.path_resolve(above) if above else owner, name
    except ValueError:
        return None, name


def get_value(holder: Any, name: str) -> Any:
    """A copy of the property that `resolve` found."""
    value = holder.path_resolve(name)
    return value if isinstance(value, str) or not hasattr(value, "__len__") else tuple(value)


def set_value(holder: Any, name: str, value: Any) -> None:
    """Sets it if it differs."""
    if get_value(holder, name) == value:
        return
    if name.startswith("["):
        holder[bpy.utils.unescape_identifier(name[2:-2])] = value
    else:
        setattr(holder, name, value)
