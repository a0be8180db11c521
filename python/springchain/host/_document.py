"""The setup that a panel edits, and its copy in the scene."""

from __future__ import annotations

import itertools
import statistics
from typing import Any, Hashable, Iterable, Mapping

from .. import labels
from ..errors import HostError
from ..setup import Setup
from ..table import _LISTS, Setting, presets, setting, settings
from . import _cloth, _cycle, _keyable, _mirror, _points, _posing, _timing, poses
from ._hierarchy import Hierarchy, Names, listed
from ._world import filled_from_object
from .fitting import _press_fit
from .protocol import Host, Node
from .setups import _read_offers, _write_setup, delete_setup, load_setup, setup_names

#: The scopes whose entries may stand on an object, which holds some of their keys.
_OBJECT_SCOPES = ("collider", "wind", "explosion")
#: Giving one of these changes the default of the other.
_PARTNERS = {"min": "max", "max": "min"}
#: The kinds of `tip`, each with the value that choosing it starts from.
TIPS: Mapping[str, Any] = {"own": "own", "multiple": 1, "offset": {"offset": [1, 0, 0]}}
#: Where the times that a bake chooses by itself start from, once the user takes them over.
AUTOMATIC_TIMES = {"lead_in": "30f", "fade": "8f"}
#: Likewise a jiggle's limit, in metres.
FIRST_JIGGLE_LIMIT = 0.05


class Document:
    """A named setup. An entry is addressed by its scope and index; the top level's index is 0."""

    def __init__(self, host: Host, default_name: str) -> None:
        self.host = host
        self._default_name = default_name
        self._start(self.free_name())

    # The scene's copy

    def names(self) -> list[str]:
        """The scene's setups, and this one even if it was never saved."""
        return sorted({self.name, *setup_names(self.host)})

    def free_name(self, wanted: str = "") -> str:
        """A name that no setup in the scene has."""
        taken = setup_names(self.host)
        numbered = (
            f"{wanted} {n + 1}" if wanted else self._default_name.format(n) for n in range(1, 10**6)
        )
        return next(
            name for name in itertools.chain([wanted], numbered) if name not in ("", *taken)
        )

    def open(self, name: str | None = None) -> None:
        """Switches to a setup of the scene: by default its first, or else a blank one."""
        self.save()
        name = name or next(iter(setup_names(self.host)), None)
        if name is None:
            self._start(self.free_name())
            self._is_stand_in = True
        else:
            self._start(name, load_setup(self.host, name))
            self._is_stored = True

    def create(self, name: str = "", setup: Mapping[str, Any] | None = None) -> None:
        """Switches to a new setup."""
        self.save()
        self._start(self.free_name(name), setup)
        self.is_dirty = setup is not None

    def rename(self, name: str) -> None:
        """Saves the setup under another name, and drops the old one."""
        self.sync()
        with self.host.transaction("springchain Rename Setup"):
            _write_setup(self.host, name, self.setup, self._names().hierarchy, self._offers())
            if self._is_stored:
                self.host.write_setup(self.name, None, ())
        self.name, self._is_stored = name, True

    def delete(self) -> None:
        """Removes the setup from the scene, and opens another."""
        if self.name in setup_names(self.host):
            delete_setup(self.host, self.name)
        self.is_dirty = False
        self.open()

    def save(self) -> bool:
        """Writes edits to the scene. Returns whether any went to an object, and left the setup."""
        if not self.is_dirty:
            return False
        self.is_dirty = False  # A save that fails is not tried again and again.
        with self.host.transaction("springchain Save Setup"):
            return self.store(Hierarchy(self.host.nodes()))

    def store(self, hierarchy: Hierarchy) -> bool:
        """`save`, as a part of the caller's undo step."""
        self.is_dirty, self._cached_names, self._scales = False, Names(hierarchy, self.setup), {}
        edits, self._object_edits = self._object_edits, {}
        moved = [self._edit_object(*place, keys) for place, keys in edits.items()]
        offers, self._edited_offers = self._edited_offers, None
        _write_setup(self.host, self.name, self.setup, hierarchy, offers)
        self._is_stored = True
        return any(moved)

    def sync(self) -> bool:
        """Catches up with renaming, undo or another scene. Returns whether the setup changed."""
        if self.is_dirty:
            return False
        self._cached_names = None
        names = setup_names(self.host)
        if self.name not in names:
            is_over = self._is_stored or (self._is_stand_in and bool(names))
            if is_over:
                self._start(self.free_name())
                self.open()
            return is_over
        try:
            stored = load_setup(self.host, self.name)
        except HostError:
            self._start(self.free_name())  # What cannot be read must not be overwritten.
            raise
        if Setup(stored).resolved() == Setup(self.setup).resolved():
            return False
        if self.count("chain") != len(stored.get("chains", ())):
            self.skipped = set()
        self.setup, self._is_stored = stored, True
        return True

    # Entries

    def count(self, scope: str) -> int:
        """How many entries a scope has."""
        return 1 if scope == "top" else len(self.setup.get(_LISTS[scope], ()))

    def entry(self, scope: str, index: int) -> dict[str, Any]:
        """The keys that an entry sets itself."""
        return self.setup if scope == "top" else self.setup[_LISTS[scope]][index]

    def values(self, scope: str, index: int) -> dict[str, Any]:
        """The values in force: the entry's own, then its object's, preset's and the defaults.

        A time that the bake chooses by itself has none.
        """
        if scope == "top":
            unset = AUTOMATIC_TIMES.keys() - self.setup.keys()
            resolved = Setup(self.setup).resolved().to_dict()
            return {key: value for key, value in resolved.items() if key not in unset}
        entry = self._with_object(scope, index, self.entry(scope, index))
        return Setup({_LISTS[scope]: [entry]}).resolved().to_dict()[_LISTS[scope]][0]

    def set(self, scope: str, index: int, key: str, value: Any) -> None:
        """Changes one key, or with None clears it. A value that the library refuses raises."""
        changed = {**self.entry(scope, index), **self._side_effects(scope, index, key, value)}
        changed = {k: v for k, v in {**changed, key: value}.items() if v is not None}
        if scope == "top":
            self.setup = Setup(changed).to_dict()
        else:
            entries = list(self.setup[_LISTS[scope]])
            entries[index] = changed
            self.setup = Setup({**self.setup, _LISTS[scope]: entries}).to_dict()
        if scope == "chain":
            self._follow_cloth(index, key)
        if scope in _OBJECT_SCOPES and key != "node":
            self._object_edits.setdefault((scope, index), set()).add(key)
        self.is_dirty = True

    def add(self, scope: str, entries: Iterable[Mapping[str, Any]]) -> None:
        """Appends entries, but none whose nodes are in the list already."""
        present = list(self.setup.get(_LISTS[scope], ()))
        for entry in entries:
            if not any(nodes_of(entry) == nodes_of(other) for other in present):
                present.append(entry)
        self.setup = Setup({**self.setup, _LISTS[scope]: present}).to_dict()
        self._cached_names, self.is_dirty = None, True

    def remove(self, scope: str, index: int) -> None:
        """Takes an entry out of the setup. Its object and its bake stay in the scene."""
        self.save()
        gone = self.setup[_LISTS[scope]].pop(index)
        if scope == "chain":
            self.skipped = {i - (i > index) for i in self.skipped if i != index}
        elif scope == "collider":
            name = gone.get("name", gone.get("node"))
            for chain in (c for c in self.setup.get("chains", ()) if "colliders" in c):
                chain["colliders"] = [n for n in listed(chain["colliders"]) if n != name]
        self.is_dirty = True

    def fit(self, language: str) -> str:
        """Fits the selected character, saves the result, and returns what to tell the user."""
        self.save()
        name, setup, message = _press_fit(
            self.host, self.name, self.setup, self.free_name, language
        )
        self._start(name, setup)
        self._is_stored = name in setup_names(self.host)
        return message

    def loop_own_range(self) -> None:
        """Gives a loop its animation's range, if the scene's is longer."""
        short = _cycle.find(self.host, self.setup)
        if short:
            self.set("top", 0, "range", short.range)

    def use_highlighted_range(self, language: str) -> None:
        """Gives the setup the range that is marked on the time slider."""
        self.set("top", 0, "range", _timing.highlighted(self.host, language))

    def mirror(self, index: int, language: str) -> str:
        """Makes or updates a collider's twin, and saves. Returns what to say."""
        self.save()
        self._cached_names = None
        with self.host.transaction(_mirror.LABEL):
            setup, message = _mirror.mirror(self.host, self.setup, index, language)
            _write_setup(self.host, self.name, setup, Hierarchy(self.host.nodes()))
        self.setup, self._is_stored = setup, True
        return message

    def pose(self, button: str, index: int, language: str) -> str:
        """Does one of `_posing.BUTTONS` to a chain entry in the scene. Returns what to say."""
        return _posing.press(button, self.host, self.setup, [self.entry("chain", index)], language)

    def press_pose(self, button: str, index: int) -> None:
        """Does one of `poses.BUTTONS` to a chain entry, on the current frame."""
        chain = self.entry("chain", index)
        (changed,) = poses.press(button, self.host, self.setup, [chain])
        if changed != chain.get("poses"):
            self.set("chain", index, "poses", changed)

    def make_keyable(self, scope: str, index: int, key: str, language: str) -> str:
        """Makes a setting an attribute, at its present value. Returns what to tell the user."""
        row, nodes = setting(key, scope), self._carriers(scope, index)
        curve, values = _keyable.curve_for(self.host, row, len(nodes)), self.values(scope, index)
        value = values.get(key, values.get("radius") if key == "end_radius" else None)

        def say(words: str) -> str:
            node = nodes[0].name if nodes else ""
            return labels.text(words, language).format(setting=row.label[language], node=node)

        if not (nodes and curve) or value is None:
            raise HostError(say("keyable.no_node"))
        if isinstance(value, dict):
            raise HostError(say("keyable.has_keys"))
        if any(other != value for other in self._sharing(row, nodes[0])):
            raise HostError(say("keyable.shared"), [nodes[0].name])
        is_ramp = isinstance(value, list)
        with self.host.transaction("springchain Make Keyable"):
            self.host.make_keyable(nodes[0], curve, statistics.mean(value) if is_ramp else value)
        if key in _PARTNERS:
            self.set(scope, index, key, value)
        return say("keyable.ramp" if is_ramp else "keyable.done")

    def stop_keying(self, scope: str, index: int, key: str) -> None:
        """Deletes the attributes that override a setting, so that the setup's value holds."""
        held = _keyable.held(self.host, self._carriers(scope, index), scope)
        with self.host.transaction("springchain Stop Keying"):
            for node, curve in held.get(key, ()):
                self.host.remove_keyable(node, curve)

    def chosen(self) -> dict[str, Any]:
        """The setup with only its ticked chains, which stop where unticked ones hang from them."""
        if not self.skipped:
            return self.setup
        names, chains = self._names(), self.setup["chains"]
        hierarchy = names.hierarchy
        is_ticked = {h: i not in self.skipped for i, c in enumerate(chains) for h in names.heads(c)}

        def is_solved(node: int | None) -> bool:
            return next((is_ticked[up] for up in hierarchy.lineage(node) if up in is_ticked), False)

        cuts = [h for h, on in is_ticked.items() if not on and is_solved(hierarchy.parents[h])]
        ticked = [dict(chain) for i, chain in enumerate(chains) if i not in self.skipped]
        for chain in (chain for chain in ticked if cuts and "root" in chain):
            chain["exclude"] = [*listed(chain.get("exclude")), *map(names.path, cuts)]
        links = [
            link
            for link in self.setup.get("links", ())
            if any(is_solved(n) for text in listed(link.get("joints")) for n in names.find(text))
        ]
        return {**self.setup, "chains": ticked, "links": links}

    # What the scene says about an entry

    def scale(self, scope: str, index: int) -> float:
        """World units per unit of the entry's radii and offsets, on the current frame."""
        node = self._node(scope, index)
        if node is None or scope == "wind":  # A wavelength is in scene units.
            return 1.0
        if node not in self._scales:
            (matrix,) = _points.matrices_now(self.host, [self._names().hierarchy.nodes[node]])
            self._scales[node] = _points.largest_scale(matrix)
        return self._scales[node]

    def scene_keyed(self, scope: str, index: int) -> dict[str, _keyable.Keyed]:
        """The settings that attributes in the scene override, each with the first of those."""
        held = _keyable.held(self.host, self._carriers(scope, index), scope)
        return {key: attributes[0] for key, attributes in held.items()}

    def entries_of(self, joints: Iterable[Hashable]) -> list[int]:
        """For each joint's handle, the index of the chain entry that it is in."""
        names, chains = self._names(), self.setup.get("chains", ())
        entries = {head: i for i, chain in enumerate(chains) for head in names.heads(chain)}
        lineages = (names.hierarchy.lineage(names.hierarchy.index_of.get(h)) for h in joints)
        return [next((entries[up] for up in each if up in entries), 0) for each in lineages]

    def describes(self, name: str) -> bool:
        """Whether the named node is an object that holds a collider's shape."""
        node = self._names().one(name)
        nodes = self._names().hierarchy.nodes
        return node is not None and "shape" in (self.host.describe_object(nodes[node]) or {})

    def _start(self, name: str, setup: Mapping[str, Any] | None = None) -> None:
        self.name = name
        self.setup = Setup(setup).to_dict()
        #: The chain entries that Bake and Unbake leave alone.
        self.skipped: set[int] = set()
        self.is_dirty = False
        self._is_stored = False
        #: It is blank only because the scene had no setup, and gives way to one.
        self._is_stand_in = False
        self._object_edits: dict[tuple[str, int], set[str]] = {}
        self._cached_names: Names | None = None
        self._scales: dict[int, float] = {}
        #: None while they are as the scene's copy has them.
        self._edited_offers: _cloth.Offers | None = None

    def _offers(self) -> _cloth.Offers:
        edited = self._edited_offers
        return _read_offers(self.host, self.name) if edited is None else edited

    def _follow_cloth(self, index: int, key: str) -> None:
        """Keeps track of what a cloth preset sets up, after a change of one of a chain's keys."""
        chain = self.entry("chain", index)
        if key == "preset":
            self._edited_offers = offers = self._offers()
            changed = _cloth.follow_preset(self._names(), self.host, self.setup, chain, offers)
            self.setup["chains"][index] = changed
        elif key in _cloth.KEYS and _cloth.is_cloth(chain):
            self._edited_offers = self._offers()
            _cloth.note_typed(self._names(), chain, key, self._edited_offers)

    def _edit_object(self, scope: str, index: int, keys: Iterable[str]) -> bool:
        """Hands edited keys to an entry's object. Returns whether it took any over."""
        entry, node = self.entry(scope, index), self._node(scope, index)
        if node is None:
            return False
        fields = {key: entry[key] for key in keys if key in entry}
        self.host.update_object(self._names().hierarchy.nodes[node], fields)
        taken = fields.keys() & self._with_object(scope, index, {}).keys()
        for key in taken:
            del entry[key]
        return bool(taken)

    def _names(self) -> Names:
        if self._cached_names is None:
            self._cached_names, self._scales = Names(Hierarchy(self.host.nodes()), self.setup), {}
        return self._cached_names

    def _node(self, scope: str, index: int) -> int | None:
        entry = self.entry(scope, index)
        if scope == "chain":
            return next(iter(self._names().heads(entry)), None)
        return self._names().one(entry["node"]) if "node" in entry else None

    def _carriers(self, scope: str, index: int) -> list[Node]:
        if scope == "top":
            return []
        found = _keyable.carriers(self._names(), scope, self.entry(scope, index))
        return [self._names().hierarchy.nodes[node] for node in found]

    def _sharing(self, row: Setting, node: Node) -> list[Any]:
        """The values of all entries that the setting's attribute on that node would override."""
        scopes = [each.scope for each in settings() if each.curve == row.curve]
        places = [(scope, index) for scope in scopes for index in range(self.count(scope))]
        values = [self.values(*place) for place in places if node in self._carriers(*place)]
        return [own[row.name] for own in values if row.name in own]

    def _with_object(self, scope: str, index: int, keys: dict[str, Any]) -> dict[str, Any]:
        """`keys`, and those that the object of an entry would fill in beside them."""
        node = self._node(scope, index) if scope in _OBJECT_SCOPES else None
        own = (
            None if node is None else self.host.describe_object(self._names().hierarchy.nodes[node])
        )
        return filled_from_object(scope, keys, own) if own else keys

    def _side_effects(self, scope: str, index: int, key: str, value: Any) -> dict[str, Any]:
        """The other keys that must change for one control to do only what it says."""
        if key == "namespace":
            self._cached_names = None
        if scope == "chain":
            return _chain_side_effects(self.entry(scope, index), key, value)
        partner = _PARTNERS.get(key)
        return {partner: self.values(scope, index)[partner]} if partner else {}


def with_chain_value(chain: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A chain's entry after one control has changed, or with None has been cleared."""
    changed = {**chain, **_chain_side_effects(chain, key, value), key: value}
    return {name: given for name, given in changed.items() if given is not None}


def _chain_side_effects(chain: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    def resolved(entry: Mapping[str, Any]) -> dict[str, Any]:
        return Setup({"chains": [entry]}).resolved().to_dict()["chains"][0]

    if key == "spring":  # Giving it changes the other's default.
        return {"spring_bones": resolved(chain)["spring_bones"]}
    changes: dict[str, Any] = {}
    if key == "preset":
        changes = dict.fromkeys(name for preset in presets() for name in preset.values)
    if key in ("preset", "solver"):
        if resolved({**chain, **changes, key: value})["solver"] == "spring":
            changes["pin"] = None
        elif chain.get("collision") == "tip":
            changes["collision"] = None
    return changes


def tip_kind(tip: Any) -> str:
    """Which of `TIPS` a value is."""
    return "own" if tip == "own" else "offset" if isinstance(tip, dict) else "multiple"


def title_of(entry: Mapping[str, Any], language: str) -> str:
    """What a list calls an entry. It is empty for one with no name and no node."""
    names = [entry["name"]] if entry.get("name") else nodes_of(entry)
    if len(names) > 2:
        return labels.text("and_more", language).format(names[0], len(names) - 1)
    return ", ".join(names)


def nodes_of(entry: Mapping[str, Any]) -> list[str]:
    """The names that say what an entry is on."""
    return [name for key in ("root", "joints", "node", "to") for name in listed(entry.get(key))]
