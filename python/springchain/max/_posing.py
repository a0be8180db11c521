"""Posing nodes by assigning their transforms, with keys if Auto Key is on."""

from __future__ import annotations

from typing import Any, Sequence

from ..channels import Locks
from ..errors import HostError
from ..host import Span
from ..host._rigid import Motion, Placement
from ..host._spans import EVERY_FRAME
from ._biped import Appendage
from ._bone import Bone
from ._labels import text
from ._parts import Bystander, Part
from ._runtime import animating, at, from_matrix, handle_of, rt, to_matrix, to_ticks
from ._sparse_channels import ORDERS
from ._tracks import Track, key_by_assigning


class Poser:
    """Make it before the transaction, which switches off the modes that it reads."""

    def __init__(self) -> None:
        options = rt.maxOps
        self._frame = rt.currentTime.frame
        self._is_keying = bool(rt.animButtonState) and not options.setKeyMode
        #: The time of the key that keeps the old pose, which Auto Key adds to a track's first.
        self._default_key = options.autoKeyDefaultKeyTime if options.autoKeyDefaultKeyOn else None

    def move(
        self,
        keyable: Bone | Appendage,
        node: Any,
        locks: Locks,
        turn: Sequence[float],
        shift: Sequence[float],
    ) -> None:
        """The function of `Host.posing`."""
        with at(self._frame):
            now = from_matrix(node.transform)
        start = Placement.of(now)
        if start is None:
            return
        origin = [a + b for a, b in zip(start.origin, shift)]
        goal = Motion(start, start.after(turn, (0, 0, 0))._replace(origin=origin)).move(now)
        if isinstance(keyable, Bone):
            wanted = zip(keyable.parts, (turn, shift), (locks.rotation, locks.translation))
            self._move_bone(keyable, goal, [(part, own) for part, way, own in wanted if any(way)])
        elif not any(locks.rotation):  # A link has no channels to hold.
            place = [handle_of(link) for link in keyable.links].index(handle_of(node))
            self._prepare(node, keyable.rotation.tracks)
            keyable.pose(place, self._frame, goal, set_key=self._is_keying)

    def _move_bone(
        self, bone: Bone, goal: Sequence[float], parts: Sequence[tuple[Part, Sequence[bool]]]
    ) -> None:
        """An assignment reaches every controller, so those that should not change are put back."""
        free = [track for part, locked in parts for track in _unlocked(part, locked)]
        if not free:
            return
        self._prepare(bone.node, free)
        every = [bone.scale, *bone.parts, *bone.parent_rotation({})]
        others = Part("", [track for part in every for track in part.tracks if track not in free])
        bystanders = Bystander(others)
        touched = Span(*to_ticks([self._frame] * 2)) if self._is_keying else EVERY_FRAME

        def assign(matrix: Sequence[float]) -> None:
            def put(value: Any) -> None:
                bone.node.transform = value

            if self._is_keying:
                key_by_assigning(free, [(self._frame, to_matrix(matrix))], put)
            else:
                with at(self._frame), animating(False):
                    put(to_matrix(matrix))
            bystanders.restore(touched)

        assign(goal)
        signs = bone.axis_signs(self._frame, goal)
        if min(signs) < 0 and set(bone.rotation.tracks) <= set(free):
            assign([value * signs[place // 4] for place, value in enumerate(goal)])

    def _prepare(self, node: Any, tracks: Sequence[Track]) -> None:
        """With Auto Key off, 3ds Max would move every key of a track along with the pose."""
        bare = [track for track in tracks if not track.count()]
        if not self._is_keying and len(bare) < len(tracks):
            raise HostError(text("needs_auto_key", node.name), [node.name])
        if self._is_keying and self._default_key is not None:
            for track in bare:
                track.new_key(self._default_key)


def _unlocked(part: Part, locked: Sequence[bool]) -> Sequence[Track]:
    """A controller with one track for all axes cannot hold only some of them."""
    if not any(locked):
        return part.tracks
    if len(part.tracks) != 3 or (part.order or 1) > len(ORDERS):
        return ()
    axes = map("xyz".index, ORDERS[(part.order or 1) - 1])
    return [track for track, axis in zip(part.tracks, axes) if not locked[axis]]
