"""The saved setup that the rollout edits, and which of its chains the selection means."""

from __future__ import annotations

import itertools
from typing import Any, Collection, Dict, Hashable, Mapping, Sequence

from .. import host
from ..errors import HostError
from ..host import _cloth, _keyable, _mirror, _points
from ..host._document import Document
from ..host._hierarchy import Hierarchy, Names, listed
from ..host.fitting import _press_fit
from ..host.setups import _read_offers, _write_setup
from ..setup import Setup
from . import _objects
from ._command_host import CommandHost
from ._commands import with_round_winds_as_explosions
from ._labels import language, text
from ._runtime import rt
from ._setups import Setups
from ._tuning import Tuning

Chain = Dict[str, Any]

#: The keys that say which bones a chain has.
_EXTENT = ("root", "joints", "end")
#: Chains make a ring if the gap from last to first is under this many times the widest other.
_RING_GAP = 1.5


class Survey:
    """The scene's setups. Finding them walks every node, so clicks in the viewport share one."""

    def __init__(self) -> None:
        self.host = CommandHost()
        self.hierarchy = Hierarchy(self.host.nodes())
        self._setups = {
            name: host.load_setup(self.host, name) for name in host.setup_names(self.host)
        }
        self._stamp = _stamp()

    def is_current(self) -> bool:
        """Whether no node has come or gone, no setup was saved, and the same file is open."""
        witnesses = itertools.islice(self.host.listing.max_nodes.values(), 1)
        return self._stamp == _stamp() and all(map(rt.isValidNode, witnesses))

    def setup_for(self, selection: Sequence[Hashable]) -> tuple[str, dict[str, Any]]:
        """The setup that has a selected chain, or else the first, or else a new one. By name."""

        def has_selection(name: str) -> bool:
            return self.entry_for(selection, self._setups[name]) is not None

        name = max(self._setups, key=has_selection, default=text("setup.default", 1))
        return name, self._setups.get(name, {})

    def entry_for(self, selection: Sequence[Hashable], setup: Mapping[str, Any]) -> Chain | None:
        """The entry of the first selected chain that has one in the setup."""
        names, chains = Names(self.hierarchy, setup), setup.get("chains", [])
        entries = {head: chain for chain in reversed(chains) for head in names.heads(chain)}
        selected = map(self.hierarchy.index_of.get, selection)
        return next((entries[index] for index in selected if index in entries), None)

    def keyed(self, chain: Chain | None, setup: Mapping[str, Any]) -> Collection[str]:
        """The settings of an entry that attributes in the scene override."""
        roots = Names(self.hierarchy, setup).heads(chain or {})
        nodes = [self.hierarchy.nodes[root] for root in roots]
        return _keyable.held(self.host, nodes, "chain").keys()


class SceneSetup:
    """The saved setup that the selection means. It lasts for one press of a button."""

    def __init__(self, selection: Sequence[Hashable] | None = None) -> None:
        self._survey = Survey()
        self.host, self._hierarchy = self._survey.host, self._survey.hierarchy
        self._select(selection)
        self.name, self.setup = self._survey.setup_for(self._selection)
        self._names = Names(self._hierarchy, self.setup)
        self._chains: list[Chain] = self.setup.setdefault("chains", [])
        for key in ("colliders", "winds", "explosions"):  # Deleting an object removes it.
            self.setup[key] = [entry for entry in self.setup.get(key, ()) if self._exists(entry)]
        self._take_clones()
        #: None while they are as the scene's copy has them.
        self._offers: _cloth.Offers | None = None

    @property
    def has_selection(self) -> bool:
        """Whether anything is selected."""
        return bool(self._selection)

    def save(self) -> None:
        """Stores it in the scene, and marks its colliders, so that their clones will join it."""
        setup, hierarchy = Setup(self.setup).to_dict(), Hierarchy(self.host.nodes())
        with self.host.transaction("springchain Save Setup"):
            _write_setup(self.host, self.name, setup, hierarchy, self._offers)
        for handle in self._colliders():
            _objects.mark(self.host.listing.max_nodes[handle])

    def selected_entry(self) -> Chain | None:
        """The entry of the first selected chain that has one."""
        return self._survey.entry_for(self._selection, self.setup)

    def take_selection(self, values: Mapping[str, Any]) -> list[Chain]:
        """The setup's entries for the selected chains. New ones are added, with these values.

        A chain brings along those that it is linked to, or shares a keyed setting with. Colliders
        beside them join the setup.
        """
        taken: list[Chain] = []
        for chain in self._selected_chains():
            head = self._names.heads(chain)[0]
            old = self._entry_with(head)
            if old is None:
                taken.append(self._put({**values, **chain}))
            elif old.get("link", "none") != "none" or self._shares_keys(old):
                taken += [] if old in taken else [old]
            else:
                own = next(part for part in self._by_root(old) if head in self._names.heads(part))
                taken.append(self._put(_with_extent(own, chain)))
        return taken

    def take_tuned_selection(self, tuning: Tuning) -> list[Chain]:
        """`take_selection`, and gives those chains and the setup what the rollout shows."""
        is_new = self.selected_entry() is None
        chains = self.take_selection(tuning.carried())
        for chain in chains:
            tuning.retune(chain)
        if tuning.has_new_preset or (is_new and any(map(_cloth.is_cloth, chains))):
            chains = self._follow_preset(chains)
        self.setup.update(tuning.timing())
        return chains

    def take_each_tuned(self, edits: Sequence[tuple[Sequence[Hashable], Tuning]]) -> list[Chain]:
        """`take_tuned_selection` for each selection in turn, but for those of other setups."""
        taken: list[Chain] = []
        for selection, tuning in edits:
            self._select(selection)
            if self._selection and self._survey.setup_for(self._selection)[0] == self.name:
                taken += self.take_tuned_selection(tuning)
        return [chain for chain in self._chains if chain in taken]

    def link_selection(self, values: Mapping[str, Any]) -> Chain:
        """Makes the selected chains one entry, in a ring if they stand in one."""
        chain = self._join_selection(values)
        roots = [self._hierarchy.nodes[root] for root in self._names.heads(chain)]
        places = _points.matrices_now(self.host, roots)
        neighbours = zip(places, [*places[1:], places[0]])
        *gaps, closing = (_points.length(_points.between(*pair)) for pair in neighbours)
        is_ring = len(roots) > 2 and closing < _RING_GAP * max(gaps)
        chain["link"] = "ring" if is_ring else "row"
        _cloth.note_typed(self._names, chain, "link", self._edited_offers())
        return chain

    def _follow_preset(self, chains: Sequence[Chain]) -> list[Chain]:
        """Sets up selected chains that have a new preset. Strands of cloth become one entry."""
        are_loose = all("root" in own and own.get("link") in (None, "none") for own in chains)
        if len(chains) > 1 and are_loose and all(map(_cloth.is_cloth, chains)):
            chains = [self._join_selection({})]
        offers, setup = self._edited_offers(), Setup(self.setup).to_dict()
        for chain in chains:
            changed = _cloth.follow_preset(self._names, self.host, setup, chain, offers)
            chain.clear()
            chain.update(changed)
        return list(chains)

    def mirror_selection(self) -> str:
        """Gives a twin to each selected collider, and to those that name a selected bone."""
        for handle in self._selection:
            self.take_collider(handle)
        selected = {self._hierarchy.index_of[handle] for handle in self._selection}
        nodes = [self._names.one(entry.get("node")) for entry in self.setup["colliders"]]
        messages = []
        for index in (index for index, node in enumerate(nodes) if node in selected):
            self.setup, message = _mirror.mirror(self.host, self.setup, index, language())
            messages.append(message)
        if not messages:
            raise HostError(text("select_colliders"))
        self._relist()
        return "\n".join(messages)

    def fit(self) -> str:
        """Fits the selected character, and saves that. Returns what to tell the user.

        Bake acts on the selection, so the chains take it.
        """
        new_name = Document(self.host, text("setup.default", "{}")).free_name
        self.name, self.setup, message = _press_fit(
            self.host, self.name, self.setup, new_name, language()
        )
        self._relist()
        roots = [self._hierarchy.nodes[head] for head in sorted(self._names.all_heads(self.setup))]
        if roots:
            rt.select(rt.Array(*(self.host.listing.max_nodes[root.handle] for root in roots)))
        return message

    def add_object(self, kind: str, parent: Hashable | None) -> str:
        """Makes a collider, a wind or an explosion, and returns its name."""
        self.host.pick([] if parent is None else [parent])
        entry = host.add_object(self.host, kind, self.setup)
        self.setup["colliders" if kind in _objects.COLLIDERS else kind + "s"].append(entry)
        self._relist()
        return entry["node"]

    def add_capsules(self, bones: Sequence[Hashable]) -> list[str]:
        """Makes a capsule on each, and returns their names."""
        self.host.pick(bones)
        entries = host.add_capsules(self.host, self.setup) if bones else []
        self.setup["colliders"] += entries
        self._relist()
        return [entry["node"] for entry in entries]

    def take_collider(self, handle: Hashable) -> str | None:
        """Lists an object of a collider's shape as one, and returns its name. None for others."""
        if handle not in self.host.listing.colliders:
            return None
        name = self._names.path(self._hierarchy.index_of[handle])
        if handle not in self._colliders():
            self.setup["colliders"].append({"node": name})
        return name

    def take_box(self, handle: Hashable) -> str | None:
        """Like `take_collider` for a Box, which counts as a bone until it is taken."""
        if self.host.listing.kinds[handle] != "box":
            return None
        self.host.listing.colliders.add(handle)
        return self.take_collider(handle)

    def with_only(self, chains: Sequence[Chain]) -> dict[str, Any]:
        """The setup for one pass: these chains, and the links among them."""
        heads = {head for chain in chains for head in self._names.heads(chain)}

        def is_among(link: Mapping[str, Any]) -> bool:
            joints = [joint for name in listed(link["joints"]) for joint in self._names.find(name)]
            return all(heads.intersection(self._hierarchy.lineage(joint)) for joint in joints)

        links = [link for link in self.setup.get("links", ()) if is_among(link)]
        return Setup({**self.setup, "chains": chains, "links": links}).to_dict()

    def to_bake(self, chains: Sequence[Chain]) -> dict[str, Any]:
        """`with_only`, as a bake takes it."""
        return with_round_winds_as_explosions(self.host, self.with_only(chains))

    def _join_selection(self, values: Mapping[str, Any]) -> Chain:
        """One entry for the selected chains.

        It is tuned as the first of them that is saved, or else with these values. Where their
        tips differ, each ends at its own bone's.
        """
        chain = host.chains_from_selection(self.host, self.setup)[0]
        tuning = {k: v for k, v in (self.selected_entry() or values).items() if k not in _EXTENT}
        if len(self._names.heads(chain)) < 2 or "root" not in chain:
            raise HostError(text("select_chains"))
        tips = [(self._entry_with(head) or chain).get("tip") for head in self._names.heads(chain)]
        tuning["tip"] = tips[0] if all(tip == tips[0] for tip in tips) else chain["tip"]
        return self._put({**chain, **tuning})

    def _select(self, handles: Sequence[Hashable] | None) -> None:
        if handles is not None:
            self.host.pick(handle for handle in handles if handle in self._hierarchy.index_of)
        self._selection = list(self.host.selection())

    def _shares_keys(self, chain: Chain) -> bool:
        roots = [self._hierarchy.nodes[root] for root in self._names.heads(chain)]
        return len(roots) > 1 and _keyable.are_shared(self.host, roots)

    def _edited_offers(self) -> _cloth.Offers:
        if self._offers is None:
            self._offers = _read_offers(self.host, self.name)
        return self._offers

    def _relist(self) -> None:
        self._hierarchy = Hierarchy(self.host.nodes())
        self._names = Names(self._hierarchy, self.setup)

    def _selected_chains(self) -> list[Chain]:
        """An entry per root, so that each can be tuned in a pass of its own."""
        if not self._selection:
            raise HostError(text("select_first"))
        chains = host.chains_from_selection(self.host, self.setup)
        if any(self._hierarchy.node(handle).is_joint for handle in self._selection):
            for handle in self._selection:
                self.take_collider(handle)
        return [own for chain in chains for own in self._by_root(chain)]

    def _by_root(self, chain: Chain) -> list[Chain]:
        if "root" not in chain or len(self._names.heads(chain)) == 1:
            return [chain]
        names, lineage = self._names, self._hierarchy.lineage
        ends = [end for name in listed(chain.get("end")) for end in names.find(name)]
        return [
            {**chain, "root": names.path(root), "end": own_ends or None}
            for root in names.heads(chain)
            for own_ends in [[names.path(end) for end in ends if root in lineage(end)]]
        ]

    def _entry_with(self, head: int) -> Chain | None:
        return next((chain for chain in self._chains if head in self._names.heads(chain)), None)

    def _put(self, chain: Chain) -> Chain:
        """Adds an entry, and takes its roots out of the others."""
        heads = set(self._names.heads(chain))
        for old in [old for old in self._chains if heads.intersection(self._names.heads(old))]:
            self._chains.remove(old)
            others = [p for p in self._by_root(old) if heads.isdisjoint(self._names.heads(p))]
            self._chains += [{**other, "link": None} for other in others]
        self._chains.append(chain)
        return chain

    def _colliders(self) -> dict[Hashable, dict[str, Any]]:
        """The entry of each object that is a collider, by its handle."""
        return {
            handle: entry
            for entry in self.setup["colliders"]
            for name in listed(entry.get("node"))
            for handle in (self._hierarchy.nodes[index].handle for index in self._names.find(name))
            if handle in self.host.listing.colliders
        }

    def _take_clones(self) -> None:
        """Lists each new clone of a collider, with its original's values and chains."""
        listing, known = self.host.listing, self._colliders()
        for handle in listing.kinds if known else ():
            if handle not in listing.colliders or handle in known:
                continue
            original = known.get(_objects.marked_handle(listing.max_nodes[handle]))
            if original is None:
                continue
            name = self._names.path(self._hierarchy.index_of[handle])
            self.setup["colliders"].append({**original, "node": name, "name": None})
            for chain in self._chains:
                if original.get("name", original["node"]) in listed(chain.get("colliders")):
                    chain["colliders"] = [*listed(chain["colliders"]), name]

    def _exists(self, entry: Mapping[str, Any]) -> bool:
        return "node" not in entry or bool(self._names.find(entry["node"]))


def _stamp() -> tuple[int, int]:
    return len(rt.objects), Setups.writes


def _with_extent(saved: Chain, selected: Chain) -> Chain:
    """A saved chain, with other bones if the selection says where it ends, or lists them."""
    if not (selected.get("end") or selected.get("joints")):
        return saved
    if all(listed(saved.get(key)) == listed(selected.get(key)) for key in _EXTENT):
        return saved
    extent = {key: selected[key] for key in _EXTENT if key in selected}
    return {**{key: value for key, value in saved.items() if key not in _EXTENT}, **extent}
