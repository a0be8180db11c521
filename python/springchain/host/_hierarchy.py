"""A host's nodes, parents first, and the names that setups know them by."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Hashable, Iterable, Iterator, Mapping, Sequence

from ..errors import HostError
from ..skeleton import Skeleton
from ..table import _node_keys
from ._world import HostWorld
from .protocol import Node


class Hierarchy:
    """The scene's nodes at one moment. A node's index here is its index in `world`."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = _parents_first(list(nodes))
        self.index_of: dict[Hashable, int] = {n.handle: i for i, n in enumerate(self.nodes)}
        self.parents = [None if n.parent is None else self.index_of[n.parent] for n in self.nodes]
        self.names = _told_apart(self.nodes)
        self._world: HostWorld | None = None

    @property
    def world(self) -> HostWorld:
        """The same nodes in the library, which are handed over at first use."""
        if self._world is None:
            skeleton = Skeleton()
            for node, name, parent in zip(self.nodes, self.names, self.parents):
                (skeleton.add_joint if node.is_joint else skeleton.add_prop)(name, parent)
            self._world = HostWorld(skeleton)
        return self._world

    def lineage(self, index: int | None) -> Iterator[int]:
        """A node, then its parent, and so on."""
        while index is not None:
            yield index
            index = self.parents[index]

    def address(self, index: int) -> tuple[str, ...]:
        """The names of a node's lineage, which find it again in a later hierarchy."""
        return tuple(self.names[each] for each in self.lineage(index))

    def below(self, tops: Iterable[int]) -> set[int]:
        """These nodes, and all that are below them."""
        inside = set(tops)
        for index, parent in enumerate(self.parents):
            if parent in inside:
                inside.add(index)
        return inside

    def topmost(self, indices: Sequence[int]) -> list[int]:
        """Those of the nodes that are below none of the others."""
        among = set(indices)
        return [index for index in indices if among.isdisjoint(self.lineage(self.parents[index]))]

    def node(self, handle: Hashable) -> Node:
        """The node that the host knows by `handle`."""
        return self.nodes[self.index_of[handle]]


class Names:
    """Nodes as a setup in one namespace writes them. The rules are the library's."""

    def __init__(self, hierarchy: Hierarchy, setup: Mapping[str, Any]) -> None:
        self.hierarchy = hierarchy
        self._namespace = str(setup.get("namespace") or "")

    def find(self, text: str) -> list[int]:
        """Every node that a name, a path or a wildcard fits."""
        return self.hierarchy.world.find(self._namespace, text)

    def one(self, text: Any) -> int | None:
        """The node that a value names, if it names exactly one."""
        found = self.find(text) if isinstance(text, str) else []
        return found[0] if len(found) == 1 else None

    def roots(self, text: str) -> list[int]:
        """The nodes that start chains when `text` is a `root`: joints first, none below another."""
        return self.hierarchy.world.find_roots(self._namespace, text)

    def heads(self, chain: Mapping[str, Any]) -> list[int]:
        """The first joint of each chain that an entry gives."""
        texts = listed(chain.get("joints"))[:1] or listed(chain.get("root"))
        return list(dict.fromkeys(root for text in texts for root in self.roots(text)))

    def all_heads(self, setup: Mapping[str, Any]) -> set[int]:
        """The first joint of every chain of a setup."""
        return {head for chain in setup.get("chains") or () for head in self.heads(chain)}

    def path(self, index: int) -> str:
        """The shortest name or `a|b` path that means this node alone."""
        return self.hierarchy.world.path(self._namespace, index)


def listed(value: Any) -> list[str]:
    """The names in a value that may be one name or a list of them."""
    values = value if isinstance(value, (list, tuple)) else [value]
    return [name for name in values if isinstance(name, str)]


def naming_fields(setup: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each entry and key of a setup that names nodes."""
    for name, keys in _node_keys().items():
        for entry in entries_in(setup, name):
            yield from ((entry, key) for key in keys if key in entry)
            yield from ((pose, "joints") for pose in entry.get("poses") or () if "joints" in pose)


def entries_in(setup: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    """Those of one of the setup's lists, and of the same list in each of its `clips`."""
    return [entry for own in (setup, *(setup.get("clips") or ())) for entry in own.get(name) or ()]


def _parents_first(nodes: list[Node]) -> list[Node]:
    children: dict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        children[node.parent].append(node)
    ordered: list[Node] = []
    pending = children.pop(None, [])[::-1]
    while pending:
        ordered.append(pending.pop())
        pending += children.pop(ordered[-1].handle, [])[::-1]
    if children:
        name = next(iter(children.values()))[0].name
        raise HostError(f'the parent of "{name}" is not among the scene\'s nodes', [name])
    return ordered


def _told_apart(nodes: list[Node]) -> list[str]:
    """Names, numbered where siblings share one, because no path could tell those apart."""
    total = Counter((node.parent, node.name) for node in nodes)
    seen: Counter[tuple[Hashable, str]] = Counter()
    names = []
    for node in nodes:
        key = (node.parent, node.name)
        seen[key] += 1
        names.append(node.name if total[key] == 1 else f"{node.name}#{seen[key]}")
    return names
