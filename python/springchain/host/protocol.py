"""What an application must offer for the shared bake and the panel to work in it.

An adapter subclasses `Host` and only reads and writes the scene. A bake calls it in this order,
always on the thread that asked for the bake::

    scene(), nodes()
    meshes(nodes), skin(mesh)                            only with "collision": "skin"
    rest_poses(nodes)                                    only with links and colliders, and no skin
    describe_object(node), keyed_values(node, frames)    what the scene adds to the setup
    locks(joint)                                         and for some axes alone, sample, channels
    why_unkeyable(target)                                refusals, before anything is written
    read_record(node), baked_keys(node), covered(nodes)  earlier bakes
    loses_keys(nodes, span), confirm(text)               edits to them
    with progress(title):
        with keys_alone(nodes): sample                   only to keep edits
        with source(earlier), uncovered(nodes):          only if there are such bakes
            sample(nodes, frames, tick)                  each node once a frame
        sample(nodes, a few frames beside the range)     only to join an earlier bake
        channels(nodes, keyed, frames)
        sparse_channels(targets, channels, frames)       only for `reduce`, or for splines
        with transaction(label):                         one undo step
            save_source(node, earlier)
            erase(earlier, span)                         only if there are earlier bakes
            write(keys, tick)
            sample(keyed nodes, frames, tick)            read back; a mismatch that stays rolls back
            erase, write and sample again                only while the rig does not play the keys,
                                                         and to keep edits
            baked_keys(node), write_record(node, text)
            write_setup(name, text, links)               only if the bake was given a name

Unbake is `erase` and `write_record` in a transaction. The panel's preview stops after sampling.

A matrix is 16 doubles in world space: the X, Y and Z axes, then the translation, each as a run
of four. Lengths are in the scene unit that `scene()` states. `springchain.host.memory` is a
complete adapter to learn from.
"""

from __future__ import annotations

import abc
import contextlib
import sys
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Any,
    Callable,
    ContextManager,
    Hashable,
    Iterable,
    Mapping,
    Sequence,
)

from ..channels import Channels, Locks
from ..errors import HostError
from ._spans import Span

if TYPE_CHECKING:
    from ..scene import Scene
    from ..skin import Skin
    from .keys import Keys

__all__ = ["Baked", "Covered", "Host", "Node", "Span", "Switch", "Target", "Tick"]

#: Call it often in long work, with the share that is done. It raises `Cancelled` when the user
#: cancels: let that pass, and clean up in `finally`.
Tick = Callable[[float], None]


@dataclass(frozen=True)
class Node:
    """One transform in the scene."""

    #: The adapter's own identity for the node. It must last until the node is renamed or moved.
    handle: Hashable
    #: The name that setups use: no path, but with its namespace. Names may repeat.
    name: str
    #: The parent's handle, or None.
    parent: Hashable | None = None
    #: A chain given by `root` turns only joints. It carries groups, meshes and colliders along.
    is_joint: bool = True


@dataclass(frozen=True)
class Target:
    """A node that a bake will key, and which of its channels."""

    node: Node
    rotates: bool
    translates: bool


@dataclass(frozen=True)
class Baked:
    """A node that holds an earlier bake."""

    node: Node
    #: The frames that are baked, ascending and disjoint.
    spans: tuple[Span, ...]
    #: What `Host.save_source` returned at the node's last bake.
    source: Any

    def outside(self, span: Span) -> tuple[Span, ...]:
        """The baked frames that remain once `span` is erased."""
        return span.cut_from(self.spans)


@dataclass(frozen=True)
class Covered:
    """A bake that plays on a node from another layer than the one that a bake now keys."""

    node: Node
    #: What `Host.read_record` and `Host.baked_keys` would give on its own layer.
    record: str
    keys: Sequence[tuple[float, float]]
    #: Whether `Host.keys_alone` plays it on the frames that it was baked on.
    plays_alone: bool = False


@dataclass
class Switch:
    """A choice that only this host has. The panel shows a check box, and sets `on`."""

    #: By language: "en" and "zh".
    labels: Mapping[str, str]
    on: bool = False


class Host(abc.ABC):
    """An application's scene. Later releases add only methods that have a default."""

    #: Every how many frames a bake is read back. Both ends always are, and so are the frames
    #: where each chain is farthest from its source.
    verify_every: int = 1
    #: How far what is read back may be from what was solved: in radians for an axis, and as a
    #: share of the chain's length for a position. Single precision is allowed for on top.
    tolerance: float = 2e-3
    #: Whether keys keep their times when the frame rate changes, and not their frames.
    keys_keep_time: bool = True
    #: Whether `make_keyable` takes every `Setting.curve`, and `remove_keyable` works. If not, it is
    #: asked only for "blend" and "strength".
    keys_any_setting: bool = False
    #: The choices that the panel offers beside Bake.
    switches: Sequence[Switch] = ()

    # Reading the scene

    @abc.abstractmethod
    def scene(self) -> Scene:
        """The frame rate, the playback range, metres per unit of the matrices, and the up axis.

        The range may end between frames. A bake rounds it, and keys whole frames.
        """

    @abc.abstractmethod
    def nodes(self) -> Iterable[Node]:
        """Every node that a setup may name, with all of its ancestors, in any order."""

    @abc.abstractmethod
    def sample(self, nodes: Sequence[Node], frames: Sequence[float], tick: Tick) -> Sequence[float]:
        """The world matrices of `nodes` at `frames`, flat, one frame after another.

        Frames ascend but may skip. An `array("d")` or a numpy array is used with no copy.
        Leave the time, the selection and auto-key as they were, also after an exception.
        """

    def channels(
        self, nodes: Sequence[Node], keyed: Sequence[bool], frames: Sequence[float]
    ) -> Sequence[Channels]:
        """How each node of the pose gets its world matrix from its channels, on the keyed frames.

        By default a node is its parent times a translation, a rotation and a scale. Earlier
        bakes are showing, so the keys beside the frames are the ones to join.
        """
        return [Channels()] * len(nodes)

    def sparse_channels(
        self, targets: Sequence[Target], channels: Sequence[Channels], frames: Sequence[float]
    ) -> Sequence[Channels]:
        """The targets' `channels`, with what each `takes` between keys. By default that is nothing.

        The error is a guarantee only if they describe the very curves that get the keys. Those
        that take any get `Track.sparse` keys, and `erase` must leave the rest of such a bake
        playing as it did.
        """
        return channels

    def current_clip(self) -> str | None:
        """The name that a setup's `clips` know the scene's animation by, such as its file's."""
        return None

    def tip(self, node: Node) -> Sequence[float] | None:
        """Where the node's own bone ends, in its space, if the host knows.

        A chain whose `tip` is "own" ends there, and so does a chain of one joint. With None, the
        bone carries on from the node's parent.
        """
        return None

    def locks(self, node: Node) -> Locks:
        """The joint's locked channels. The bake leaves them their values, and makes do without.

        `write` need not key them. Where only some axes are locked, `channels` must be exact.
        """
        return Locks()

    def rest_poses(self, nodes: Sequence[Node]) -> Iterable[Mapping[Hashable, Sequence[float]]]:
        """The matrices of some of the nodes, by handle, in each rest or bind pose that has any.

        They tell which colliders belong inside a ring of chains. Give each skin its own pose, in
        any one space: poses are joined only where they share nodes and agree on them. A node that
        is no joint and has no matrix rides on its parent, and an unsound matrix is passed over.
        """
        return ()

    def meshes(self, nodes: Sequence[Node]) -> Mapping[Hashable, bool]:
        """The meshes that any of these nodes deforms or holds, and whether each one shows.

        A mesh's key is whatever `skin` needs to find it. Read no vertices here. Hidden meshes are
        left out of a character, unless it has no others.
        """
        return {}

    def skin(self, mesh: Hashable) -> Skin | None:
        """One of `meshes` as it is before skinning, or None if it has no surface after all.

        Its `joints` are handles. Give the vertices where they are in the world when the joints
        are in the bind pose, which then serves as the rest pose. Leave the scene as it was.
        """
        return None

    def animation_range(self, nodes: Sequence[Node]) -> Span | None:
        """From the first key to the last of the clip that moves these nodes, if the host can tell.

        They are all that a setup reads, parents first. Leave a bake's keys out, and count those
        that it replaced. A loop over more frames than these gets a warning.
        """
        return None

    def _is_range_meant(self, nodes: Sequence[Node]) -> bool:
        """False if nobody chose the playback range, and these nodes stop at their last key."""
        return True

    # Rigs

    def controls(self, nodes: Sequence[Node]) -> Iterable[Node]:
        """Those of the nodes that the rigger made for animators to turn: no groups or mechanism."""
        return ()

    def drivers(self, node: Node) -> Iterable[Hashable]:
        """The handles of the nodes that move this one by a constraint, IK or a connection.

        They join controls into chains, and let a refusal say what to bake instead.
        """
        return ()

    def constraints(self, node: Node) -> Sequence[str]:
        """Words for what moves the node besides keys and parents, as in 'the constraint "Aim"'.

        A bake on a chain with any is read back on every frame.
        """
        return ()

    # Keys

    @abc.abstractmethod
    def why_unkeyable(self, target: Target) -> str | None:
        """Why the target's channels cannot take keys, such as "rotateX is driven", or None.

        Allow a constraint that may let keys through. The bake makes up for it, or is rolled back.
        """

    @abc.abstractmethod
    def transaction(self, label: str) -> ContextManager[object]:
        """One undo step. On any exception, `BaseException` too, undo it and let that pass."""

    def save_source(self, node: Node, earlier: Baked | None) -> Any:
        """Whatever `source` and `erase` will need to bring back the node's own animation.

        It is called before each bake changes the node, must be JSON data, and returns as
        `Baked.source`, so give it a version. With an `earlier` bake, the source is what that one
        saved inside its spans, and the present keys elsewhere. A host that keys a layer of its
        own needs nothing.
        """
        return None

    @abc.abstractmethod
    def source(self, baked: Sequence[Baked]) -> ContextManager[object]:
        """Switches off the bakes of these nodes, and of no others, at every frame.

        Afterwards the scene and its undo queue must be as they were. It is never entered inside
        a `transaction`, so it may be one that erases the bakes and is always rolled back.
        """

    @abc.abstractmethod
    def erase(self, baked: Sequence[Baked], span: Span) -> None:
        """Brings back the source animation of these nodes over `span`, on every baked channel.

        `Baked.outside(span)` stays baked. Where that is empty, leave no trace of the bake.
        """

    @abc.abstractmethod
    def write(self, keys: Keys, tick: Tick) -> None:
        """Keys each of `keys.tracks` on every frame of `keys.span`, and changes no other frame.

        No earlier bake is left in the span, but one may lie beside it, and must stay. Key the
        curves of `Keys.curves` in bulk, or assign `Keys.solved_matrix` frame by frame. An adapter
        that takes sparse keys writes those of `Keys.rotation` and `Keys.translation` instead.
        """

    @abc.abstractmethod
    def baked_keys(self, node: Node) -> Iterable[tuple[float, float]]:
        """The frame and value of each key on the channels that bakes write, channel by channel.

        Comparing them with what a bake left shows whether the animator edited it since. A
        sparse key's tangents count as further values on its frame.
        """

    def loses_keys(self, nodes: Sequence[Node], span: Span) -> Iterable[Node]:
        """Those baked nodes where replacing `span` also takes keys outside their baked frames.

        The animator set these on the bake's own layer, and is asked as about any other edit.
        """
        return ()

    def keys_alone(self, nodes: Sequence[Node]) -> ContextManager[object]:
        """Has one chain's baked keys play as they stand: unmuted, and with no layer over them.

        Edits are measured so. Afterwards the scene and its undo queue must be as they were.
        """
        return contextlib.nullcontext()

    def covered(self, nodes: Sequence[Node]) -> Iterable[Covered]:
        """The bakes on these nodes that `read_record` and `source` do not reach."""
        return ()

    def uncovered(self, nodes: Sequence[Node]) -> ContextManager[object]:
        """Switches off the `covered` bakes as `source` does others, so none is baked twice."""
        return contextlib.nullcontext()

    # Plain data that is saved with the scene

    @abc.abstractmethod
    def read_record(self, node: Node) -> str | None:
        """The text that `write_record` left on the node, or None."""

    @abc.abstractmethod
    def write_record(self, node: Node, text: str | None) -> None:
        """Keeps ASCII text with the node, or removes it. Undo must bring the old text back."""

    @abc.abstractmethod
    def setup_names(self) -> Iterable[str]:
        """The names of the setups in the scene."""

    @abc.abstractmethod
    def read_setup(self, name: str) -> tuple[str, Sequence[Hashable | None]]:
        """A setup's text, and the present handle of each of its links: None if it was deleted."""

    @abc.abstractmethod
    def write_setup(self, name: str, text: str | None, links: Sequence[Node]) -> None:
        """Keeps ASCII text under `name`, which may be any text, or removes it.

        Keep `links` in order, as references that survive renaming. Called in a transaction.
        """

    # Colliders, winds and explosions as objects, and values keyed in the curve editor

    @abc.abstractmethod
    def create_object(
        self, kind: str, name: str, parent: Node | None, fields: Mapping[str, Any]
    ) -> Hashable:
        """Makes a visible object at the origin and axes of `parent`, and returns its handle.

        `kind` is "capsule", "sphere", "box", "plane", "wind" or "explosion". `fields` are setup
        keys in the parent's space: a capsule runs from the origin to `offset` and has a `radius`,
        a sphere has a `radius`, a box its three extents as `size`, a plane a `normal` and a wind a
        `direction`. A fitted capsule also has a `start` and an `end_radius`, and a fitted plane an
        `offset`. For all but a box, "size" is a length to draw it at. `nodes()` must list it, as
        no joint. Called in a transaction.

        A mirrored collider has a `position` and a `rotation`, of XYZ angles in radians. They put
        the object elsewhere in the parent's space, and its other fields go along.

        The entry in the setup keeps the fields that `describe_object` does not give, so an
        adapter that turns or moves the object must describe it.
        """

    def delete_object(self, node: Node) -> bool:
        """Removes an object that an earlier Fit made, and frees its name. In a transaction.

        Returns False if it cannot. The object then serves again, by way of `update_object`.
        Fit knows its objects by their names, and by the `shape` that `describe_object` gives.
        """
        return False

    def _has_keys(self, node: Node) -> bool:
        """Whether keys of its own move an object, which are lost if it is deleted."""
        return self.animation_range([node]) is not None

    def describe_object(self, node: Node) -> Mapping[str, Any] | None:
        """The setup keys that an object holds itself, such as a capsule's `shape` and `radius`.

        They are in the node's space, and fill in what an entry that names the node leaves out.
        """
        return None

    def update_object(self, node: Node, fields: Mapping[str, Any]) -> None:  # noqa: B027
        """Hears that the panel changed an object's keys, such as `radius`. In a transaction.

        Store those that `describe_object` gives, and redraw the object. Ignore any other node.
        """

    def keyed_values(self, node: Node, frames: Sequence[float]) -> Mapping[str, Sequence[float]]:
        """The settings that the node has as attributes, with a value per frame.

        Each goes by its `Setting.curve`, or is "blend", which is for one root's chain alone. They
        override the setup, and are held within their settings' ranges.
        """
        return {}

    @abc.abstractmethod
    def make_keyable(self, node: Node, setting: str, value: float) -> None:
        """Gives the node that attribute, unless it has it. Called in a transaction."""

    def remove_keyable(self, node: Node, setting: str) -> None:
        """Deletes such an attribute, which the node has, and its keys. Called in a transaction."""
        raise HostError(f'delete the attribute "{setting}" of "{node.name}" by hand', [node.name])

    # The user

    @abc.abstractmethod
    def selection(self) -> Sequence[Hashable]:
        """The handles of the selected nodes, in the order in which they were picked."""

    def current_frame(self) -> float:
        """The frame that the viewport shows."""
        return self.scene().first_frame

    def is_busy(self) -> bool:
        """Whether the user is playing, scrubbing or dragging. Live bake waits until that ends."""
        return False

    def highlighted_range(self) -> Span | None:
        """The first and last of the frames that the user has marked on the time slider, if any."""
        return None

    def posing(
        self, label: str
    ) -> ContextManager[Callable[[Node, Sequence[float], Sequence[float]], None]]:
        """A `transaction` whose function moves a node on the current frame, as the user would.

        It takes a rotation vector about the node's own axes, and a shift in the world. It may be
        called again for what is left, and `sample` must show each move. Leave locked channels
        alone, key what the host's auto-key would, and raise rather than change other frames' keys.
        """
        raise HostError(f"{self.application()} cannot pose joints")

    def go_to(self, frame: float, node: Node) -> None:  # noqa: B027
        """Has the viewport show a frame, and selects the node alone. It was just listed."""

    def progress(self, title: str) -> ContextManager[Callable[[float], bool]]:
        """Shows a progress bar. Its function takes a share, and returns False to cancel."""
        return contextlib.nullcontext(lambda done: True)

    def confirm(self, question: str) -> bool:
        """Asks the user, in plain text. With nobody to ask, the answer is no."""
        return False

    def alert(self, message: str) -> None:
        """Tells the user why a button failed, in plain text: in a dialog, if anyone is there."""
        print(message, file=sys.stderr)

    def application(self) -> str:
        """The application's name and version, for the file that an unexpected error leaves."""
        return type(self).__name__

    def watch(self, changed: Callable[[], None]) -> Callable[[], None]:
        """Calls `changed` when animation or the scene may have changed; returns how to stop.

        It may be called often, as it only says that samples of the scene are out of date.
        """
        return lambda: None
