"""A host for one press of a button, or one call of a script."""

from __future__ import annotations

from typing import Any, Hashable, Iterable, Mapping, Sequence

from ..host import Node
from ._app_data import SETUPS
from ._host import MaxHost
from ._nodes import Listing


class CommandHost(MaxHost):
    """The scene for the length of one command, while only that can change it. It is listed once."""

    def __init__(self) -> None:
        super().__init__()
        self.listing = self._listed = Listing()
        self._nodes = self.listing.max_nodes
        self._holders: dict[Hashable, Any] | None = None

    def nodes(self) -> Iterable[Node]:
        return list(self.listing.nodes)

    def pick(self, handles: Iterable[Hashable]) -> None:
        """Has these nodes stand in for those that the user has selected."""
        self._selection = [self.listing.max_nodes[handle] for handle in handles]

    def create_object(
        self, kind: str, name: str, parent: Node | None, fields: Mapping[str, Any]
    ) -> Hashable:
        handle = super().create_object(kind, name, parent, fields)
        return self.listing.add(self._nodes[handle], parent and parent.handle)

    def delete_object(self, node: Node) -> bool:
        self._known_holders().pop(node.handle, None)
        self.listing.nodes.remove(node)
        del self.listing.kinds[node.handle]
        self.listing.colliders.discard(node.handle)
        return super().delete_object(node)

    def write_setup(self, name: str, text: str | None, links: Sequence[Node]) -> None:
        super().write_setup(name, text, links)
        self._known_holders().update((link.handle, self._nodes[link.handle]) for link in links)

    def _list(self) -> Listing:
        return self.listing

    def _setup_holders(self) -> Iterable[Any]:
        return self._known_holders().values()

    def _known_holders(self) -> dict[Hashable, Any]:
        if self._holders is None:
            nodes = self.listing.max_nodes.items()
            self._holders = {
                handle: node for handle, node in nodes if self._data.read(node, SETUPS)
            }
        return self._holders
