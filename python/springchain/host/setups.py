"""Named setups that are saved with the scene, and follow their nodes through renaming."""

from __future__ import annotations

from typing import Any, Hashable, Mapping, Sequence

from ..errors import ArgumentError, HostError
from ..setup import Setup
from . import _cloth, _points, _stored
from ._hierarchy import Hierarchy, Names, entries_in, listed, naming_fields
from .protocol import Host

__all__ = ["delete_setup", "load_setup", "save_setup", "setup_names"]


def setup_names(host: Host) -> list[str]:
    """The names of the scene's setups, sorted."""
    return sorted(host.setup_names())


def save_setup(host: Host, name: str, setup: Setup | Mapping[str, Any]) -> None:
    """Saves a setup in the scene, as one undo step. It need not be ready to bake.

    Chains are saved with their presets and defaults spelt out, so that no later release changes
    how they move.
    """
    hierarchy = Hierarchy(host.nodes())
    with host.transaction("springchain Save Setup"):
        _write_setup(host, name, Setup(setup).to_dict(), hierarchy)


def load_setup(host: Host, name: str) -> dict[str, Any]:
    """A saved setup, with its nodes under the names that they have now."""
    _require(host, name)
    text, handles = host.read_setup(name)

    def build(fields: dict[str, Any]) -> dict[str, Any]:
        setup = Setup(fields["setup"]).to_dict()
        _Renamer(host, setup, handles, fields["links"]).rename()
        return setup

    return _stored.decode(text, f'the setup "{name}"', build)


def delete_setup(host: Host, name: str) -> None:
    """Removes a saved setup, as one undo step. Its bakes and objects stay."""
    _require(host, name)
    with host.transaction("springchain Delete Setup"):
        host.write_setup(name, None, ())


def _require(host: Host, name: str) -> None:
    names = setup_names(host)
    if name not in names:
        known = ", ".join(f'"{known}"' for known in names) or "none"
        raise HostError(f'the scene has no setup named "{name}"; it has {known}')


def _read_offers(host: Host, name: str) -> _cloth.Offers:
    """What presets have set up in a saved setup. One that is missing or unreadable has nothing."""
    if name not in host.setup_names():
        return {}
    text, handles = host.read_setup(name)

    def build(fields: dict[str, Any]) -> _cloth.Offers:
        offered = fields.get("offered", ())
        return {handles[at]: {k: own[k] for k in _cloth.KEYS if k in own} for at, own in offered}

    try:
        return _stored.decode(text, name, build)
    except HostError:
        return {}


def _write_setup(
    host: Host,
    name: str,
    setup: dict[str, Any],
    hierarchy: Hierarchy,
    offers: _cloth.Offers | None = None,
) -> None:
    """Without `offers`, those that were saved stay."""
    if not isinstance(name, str) or not name.strip():
        raise ArgumentError(f"a setup needs a name, and {name!r} is none")
    # Only chains have tuned values. Elsewhere, a key that is left out is the scene's to give.
    resolved = Setup(setup).resolved().to_dict()
    setup = {**setup, "chains": resolved.get("chains", [])}
    if setup.get("clips"):
        setup["clips"] = [
            {**own, "chains": full["chains"]} if own.get("chains") else own
            for own, full in zip(setup["clips"], resolved["clips"])
        ]
    names = Names(hierarchy, setup)
    places: dict[int, int] = {}
    links: dict[str, dict[str, list[int]]] = {}
    for entry, key in naming_fields(setup):
        for text in listed(entry[key]):
            found = [places.setdefault(node, len(places)) for node in _meant(names, key, text)]
            links.setdefault(key, {})[text] = found
    nodes = [hierarchy.nodes[index] for index in places]
    fields: dict[str, Any] = {"setup": setup, "links": links}
    cloth = names.all_heads({"chains": list(filter(_cloth.is_cloth, setup["chains"]))})
    if cloth:
        offers = _read_offers(host, name) if offers is None else offers
        heads = {hierarchy.nodes[head].handle: places[head] for head in sorted(cloth & {*places})}
        offered = [[place, offers[head]] for head, place in heads.items() if head in offers]
        fields.update({"offered": offered} if offered else {})
    host.write_setup(name, _stored.encode(fields), nodes)


def _meant(names: Names, key: str, text: str) -> list[int]:
    return names.roots(text) if key == "root" else names.find(text)


class _Renamer:
    """Rewrites the names that no longer mean the nodes that they were saved with."""

    def __init__(
        self,
        host: Host,
        setup: dict[str, Any],
        handles: Sequence[Hashable | None],
        links: Mapping[str, Mapping[str, Sequence[int]]],
    ) -> None:
        self._host, self._setup, self._links = host, setup, links
        self._names = Names(Hierarchy(host.nodes()), setup)
        self._indices = dict(enumerate(map(self._names.hierarchy.index_of.get, handles)))

    def rename(self) -> None:
        """Changes the setup in place."""
        chosen = [n for c in entries_in(self._setup, "chains") for n in listed(c.get("colliders"))]
        for collider in entries_in(self._setup, "colliders"):
            if collider.get("node") in chosen:  # Chains go on choosing it by its old name.
                collider.setdefault("name", collider["node"])
        for entry, key in naming_fields(self._setup):
            texts = listed(entry[key])
            renamed = [new for text in texts for new in self._present(entry, key, text)]
            if renamed != texts:
                entry[key] = renamed[0] if len(renamed) == 1 else renamed

    def _present(self, entry: Mapping[str, Any], key: str, text: str) -> list[str]:
        saved = (self._indices.get(place) for place in self._links.get(key, {}).get(text, ()))
        alive = [index for index in saved if index is not None]
        found = _meant(self._names, key, text)
        # A wildcard may take in new nodes. A plain name that does has become ambiguous.
        is_wildcard = "*" in text or "?" in text
        if not alive or found == alive or (is_wildcard and set(found) >= set(alive)):
            return [text]
        if len(alive) > 2 and entry.get("link") in ("row", "ring"):
            nodes = [self._names.hierarchy.nodes[index] for index in alive]
            alive = [
                alive[i] for i in _points.side_by_side(_points.matrices_now(self._host, nodes))
            ]
        return [self._names.path(index) for index in alive]
