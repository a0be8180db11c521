"""Biped's tails, ponytails and Xtras. The links of each share one track of keys."""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterable, Sequence

from ..host import Span
from ._bone import Poses, Unkeyable
from ._curves import Curve, Key
from ._parts import Part
from ._runtime import at, biped, class_of, fn, from_matrix, handle_of, names, to_matrix, to_ticks
from ._tracks import QuaternionTrack, key_by_assigning

_MOST_LINKS = 25
_APPENDAGES = ("tail", "pony1", "pony2")
_BODY = (
    *("pelvis", "spine", "neck", "head"),
    *("larm", "rarm", "lfingers", "rfingers", "lleg", "rleg", "ltoes", "rtoes"),
    *("prop1", "prop2", "prop3", "footprints"),
    *(
        side + limb + "Twist"
        for side in "lr"
        for limb in ("fArm", "Uparm", "Thigh", "Calf", "Horse")
    ),
)
_MODES = {"figureMode": "Figure", "motionMode": "Motion Flow", "mixerMode": "Mixer"}


def is_biped(node: Any) -> bool:
    """By the object, because the controller's name differs between releases."""
    return node is not None and class_of(node.baseObject) == "biped_object"


class _Link(QuaternionTrack):
    """One link's share of the track. Biped keys have no values, so ours are the link's axes.

    They are in its parent's space, and so stay true when the body's animation changes.
    """

    def __init__(self, node: Any, first_link: Any) -> None:
        self._has_keys = fn.numKeys(node.controller) > 0
        super().__init__((node if self._has_keys else first_link).controller, "tcb_biped")
        self.node, self._parent = node, node.parent

    def read(self, expected: Sequence[Key] | None = None, *, shapes: bool = True) -> Curve:
        curve = super().read(expected, shapes=shapes)
        # An Xtra on another has its own track, which looks like a shared one until it is keyed.
        return curve if self._has_keys else curve._replace(rest=self.value_at(0.0))

    def value_at(self, frame: float) -> tuple[float, ...]:
        with at(frame):
            local = from_matrix(self.node.transform * fn.inverse(self._parent.transform))
        return local[0:3] + local[4:7] + local[8:11]

    def key_poses(
        self, frames: Sequence[float], matrices: Sequence[Sequence[float]], step: Callable[[], None]
    ) -> None:
        """Keys the rotation of a world matrix on each frame."""

        def assign(matrix: Sequence[float]) -> None:
            self._turn(to_matrix(matrix), set_key=True)
            step()

        key_by_assigning([self], zip(frames, matrices), assign)

    def _set_value(self, value: Sequence[float]) -> None:
        self._turn(self._world(value), set_key=False)

    def _key_with(self, value: Sequence[float]) -> None:
        self._turn(self._world(value), set_key=True)

    def _turn(self, world: Any, *, set_key: bool) -> None:
        """Takes the rotation of a world matrix. Unlike `node.rotation`, it is not inverted."""
        biped.setTransform(self.node, names.rotation, world.rotationpart, set_key)

    def _world(self, axes: Sequence[float]) -> Any:
        local = to_matrix((*axes[0:3], 0.0, *axes[3:6], 0.0, *axes[6:9], 0.0, 0.0, 0.0, 0.0, 1.0))
        return local * self._parent.transform

    def _functions(self) -> Any:
        return biped


class Appendage:
    """A whole tail, ponytail or Xtra, found from any of its links. `node` is the first."""

    def __init__(self, link: Any) -> None:
        root = link.controller.rootNode
        for switch, mode in _MODES.items():
            if getattr(root.controller, switch):
                raise Unkeyable(f"its Biped is in {mode} mode")
        self.links = _links_with(link, root)
        self.node = self.links[0]
        self._tracks = [_Link(node, self.node) for node in self.links]
        # The same controllers show the keys of whichever layer is current.
        layer = biped.getCurrentLayer(root.controller)
        self.rotation = Part(f"layer {layer}/biped/{len(self.links)}", self._tracks)
        self.parts = [self.rotation]

    def parts_to_key(self, translates: bool) -> list[Part]:
        """What a bake leaves keys on."""
        if translates:
            raise Unkeyable("Biped links cannot stretch or move; set flex and jiggle to 0")
        return self.parts

    def write(
        self, frames: Sequence[float], poses: Poses, translates: bool, step: Callable[[], None]
    ) -> None:
        """Keys every link on each of the frames. Those with no pose keep their motion."""
        times = to_ticks(frames)
        kept = {
            handle_of(track.node): track.sampled(times)
            for track in self._tracks
            if handle_of(track.node) not in poses
        }
        self.rotation.clear_for(Span(times[0], times[-1]), times)
        for track in self._tracks:
            handle = handle_of(track.node)
            if handle in kept:
                track.add(kept[handle].keys)
            else:
                track.key_poses(frames, poses[handle], step)

    def pose(self, place: int, frame: float, matrix: Sequence[float], *, set_key: bool) -> None:
        """Gives one of the links the rotation of a world matrix."""
        if set_key:
            self._tracks[place].key_poses([frame], [matrix], lambda: None)
        else:
            with at(frame):
                self._tracks[place]._turn(to_matrix(matrix), set_key=False)

    def finish(self) -> None:
        """Biped's keys need no tidying."""


def _links_with(link: Any, root: Any) -> list[Any]:
    """The links of the appendage that has this one, parents first."""
    for limb in _APPENDAGES:
        links = _limb(root, limb)
        if handle_of(link) in map(handle_of, links):
            return links
    # Xtras have no name to look up. They are what is left of the Biped.
    named = {handle_of(node) for limb in _BODY + _APPENDAGES for node in _limb(root, limb)}
    named.add(handle_of(root))

    def xtras(nodes: Iterable[Any]) -> list[Any]:
        return [node for node in nodes if is_biped(node) and handle_of(node) not in named]

    if not xtras([link]):
        raise Unkeyable("of a Biped, only tails, ponytails and Xtras can be baked")
    while xtras([link.parent]):
        link = link.parent
    links = [link]
    for node in links:
        links.extend(xtras(node.children))
    return links


def _limb(root: Any, name: str) -> list[Any]:
    """A limb's nodes. Its link numbers may have gaps, as in a leg with no horse link."""
    nodes = []
    for link in range(1, _MOST_LINKS + 1):
        with contextlib.suppress(RuntimeError):  # A missing link is undefined, or an error.
            nodes.append(biped.getNode(root, getattr(names, name), link=link))
    return [node for node in nodes if is_biped(node)]
