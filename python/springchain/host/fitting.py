"""Fit, the same in every host: from a character to a setup and its collider objects."""

from __future__ import annotations

import contextlib
import warnings
from typing import Any, Callable, Collection, Iterator, Mapping, NamedTuple, Sequence

from .. import labels
from ..errors import FitWarning, HostError, SetupError
from ..setup import Setup
from . import _cycle, _records, _timing
from ._character import Character
from ._fitted_controls import move_to_controls
from ._fitted_objects import FittedObjects, heads, is_ours
from ._hierarchy import Hierarchy, Names, listed
from .baking import _ticking
from .protocol import Host, Node, Span, Tick
from .setups import _write_setup, load_setup, setup_names
from .shot import sample

__all__ = ["fit"]

#: How many frames of the scene's range are looked at. They only tell what moves, and how far.
_MOST_POSES = 48


def fit(
    host: Host, setup: Setup | Mapping[str, Any] | None = None, *, name: str | None = None
) -> dict[str, Any]:
    """Returns a setup for a character, and makes its colliders as objects, in one undo step.

    The character is that of the setup's chains, or else the selected one, or else all the joints
    of the scene. No value of `setup` changes, but the objects of an earlier Fit are replaced. With
    a `name`, the result is also saved. A `FitWarning` says what could not be fitted.
    """
    given, hierarchy = Setup(setup).to_dict(), Hierarchy(host.nodes())
    parts = heads(hierarchy, given)
    character = Character(host, hierarchy, parts) if parts else _selected(host, hierarchy)
    fitted, notes = _fit(host, hierarchy, character, given, name)
    for note in notes:
        warnings.warn(note, FitWarning, stacklevel=3)
    return fitted


class _Pressed(NamedTuple):
    name: str
    setup: dict[str, Any]
    message: str


def _press_fit(
    host: Host, name: str, setup: Mapping[str, Any], new_name: Callable[[], str], language: str
) -> _Pressed:
    """A Fit button, in a window that has this setup open. The result is saved.

    If the selected character is not that of the setup's chains, it gets its own setup.
    """
    hierarchy = Hierarchy(host.nodes())
    own = heads(hierarchy, setup)
    character = _selected(host, hierarchy, otherwise=own)
    if own and own.isdisjoint(character.members):
        saved = _saved_for(host, hierarchy, character)
        name, setup = next(saved, None) or (new_name(), {})
    given = {**setup, "chains": [_as_chosen(chain) for chain in setup.get("chains", ())]}
    fitted, notes = _fit(host, hierarchy, character, Setup(given).to_dict(), name)
    chains = len(heads(Hierarchy(host.nodes()), fitted))
    words = labels._describe_fit(chains, len(fitted.get("colliders", ())), notes, language)
    return _Pressed(name, fitted, words)


def _selected(host: Host, hierarchy: Hierarchy, otherwise: Collection[int] = ()) -> Character:
    """The character of the selection, or of the nearest group above it, or else of `otherwise`."""
    parts = {hierarchy.index_of[each] for each in host.selection() if each in hierarchy.index_of}
    while parts:
        character = Character(host, hierarchy, parts)
        if character.joints:
            return character
        parts = {up for up in map(hierarchy.parents.__getitem__, parts) if up is not None}
    joints = [index for index, node in enumerate(hierarchy.nodes) if node.is_joint]
    if not (otherwise or joints):
        raise HostError("the scene has no joints to fit")
    return Character(host, hierarchy, otherwise or joints)


def _saved_for(
    host: Host, hierarchy: Hierarchy, character: Character
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name in setup_names(host):
        with contextlib.suppress(HostError):  # One that cannot be read is not overwritten.
            setup = load_setup(host, name)
            if not heads(hierarchy, setup).isdisjoint(character.members):
                yield name, setup


def _as_chosen(chain: Mapping[str, Any]) -> dict[str, Any]:
    """A saved chain has every default spelt out, which would leave Fit nothing to fill in."""

    def resolved(entry: Mapping[str, Any]) -> Setup:
        return Setup({"chains": [entry]}).resolved()

    chosen, whole = dict(chain), resolved(chain)
    for key in chain:
        without = {own: value for own, value in chosen.items() if own != key}
        with contextlib.suppress(SetupError):
            chosen = without if resolved(without) == whole else chosen
    return chosen


def _fit(
    host: Host, hierarchy: Hierarchy, character: Character, given: dict[str, Any], name: str | None
) -> tuple[dict[str, Any], Sequence[str]]:
    objects, names = FittedObjects(host, hierarchy), Names(hierarchy, given)
    kept, dropped, old_names = [], set(), set()
    for entry in given.get("colliders", ()):
        node = names.one(entry.get("node"))
        if node in objects.earlier:
            dropped.add(node)
            old_names.add(entry.get("name", entry["node"]))
        elif not (is_ours(entry.get("node")) and node is None):  # Undo has taken that one.
            kept.append(entry)

    with _ticking(host, "Fitting", None) as tick:
        fitter = character.fitter(_timing.scene_of(host))
        fitter.add_poses(_poses(host, [hierarchy.nodes[i] for i in fitter.nodes], tick))
        result = fitter.fit({**given, "colliders": kept})
    setup, notes = result.setup.to_dict(), list(result.notes)
    if not given.get("chains"):
        notes += move_to_controls(host, hierarchy, setup)
    new = setup.get("colliders", [])[len(kept) :]
    _rechoose(setup, old_names, [collider["name"] for collider in new])

    with host.transaction("springchain Fit"):
        setup["colliders"] = kept + objects.replace(setup, new, dropped)
        setup = Setup(setup).to_dict()
        if name is not None and (setup.get("chains") or name in setup_names(host)):
            _write_setup(host, name, setup, Hierarchy(host.nodes()))
    return setup, notes


def _rechoose(setup: dict[str, Any], old: set[str], new: Sequence[str]) -> None:
    """A chain that chose among an earlier Fit's colliders keeps its choice, and gains new ones."""
    for chain in setup.get("chains", ()):
        chosen = listed(chain.get("colliders"))
        if not old.isdisjoint(chosen):
            left = [name for name in chosen if name in new or name not in old]
            chain["colliders"] = left + [name for name in new if name not in {*old, *chosen}]


def _poses(host: Host, nodes: Sequence[Node], tick: Tick) -> Any:
    """An even share of the scene's frames, with no bake showing: that would look like keys."""
    scene = _cycle.scene_over(host, _cycle.imported_clip(host, nodes))
    frames = Span(scene.first_frame, scene.last_frame).frames()
    baked = [record.baked for record in _records.read(host, nodes, scene.fps)]
    with host.source(baked) if baked else contextlib.nullcontext():
        return sample(host, nodes, frames[:: -(-len(frames) // _MOST_POSES)], tick)
