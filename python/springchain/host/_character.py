"""A character's nodes and skins, found from any part of it."""

from __future__ import annotations

import dataclasses
from typing import Any, Hashable, Iterable, Mapping

from ..errors import HostError
from ..fitting import Fitter
from ..scene import Scene
from ..skeleton import Skeleton
from ..skin import Skin
from ._hierarchy import Hierarchy
from .protocol import Host


def needs_skins(setup: Mapping[str, Any]) -> bool:
    """Whether a bake of the setup reads meshes."""
    return any(chain.get("collision") == "skin" for chain in setup.get("chains") or ())


class Character:
    """The joints around some nodes, the meshes that those deform, and all joints of those meshes.

    So a skirt's first joint leads to the body, and a mesh to its skeleton. Each mesh is read once.
    """

    def __init__(
        self, host: Host, hierarchy: Hierarchy, parts: Iterable[int], *, with_skins: bool = True
    ) -> None:
        self._host, self._hierarchy, self._with_skins = host, hierarchy, with_skins
        #: Indices into the hierarchy. Whatever is below a member is one too.
        self.members: set[int] = set()
        #: Their joints are indices into the hierarchy.
        self.skins: list[Skin] = []
        #: Whether each mesh that was found shows.
        self.meshes: dict[Hashable, bool] = {}
        self._takes_hidden = False
        self._grow(parts)
        if not self.skins:  # An animator may hide every mesh, to play the rig faster.
            self._takes_hidden = True
            self._read([mesh for mesh, shows in self.meshes.items() if not shows])
        # A joint rests where its first skin bound it, so the fullest skin leads.
        self.skins.sort(key=lambda skin: -len(skin.joints))

    @property
    def joints(self) -> list[int]:
        """The members that are joints, parents first."""
        return [index for index in sorted(self.members) if self._hierarchy.nodes[index].is_joint]

    def hand_over(self) -> None:
        """Gives the skins to the hierarchy's world."""
        for skin in self.skins:
            self._hierarchy.world.add_skin(skin)

    def fitter(self, scene: Scene) -> Fitter:
        """For this character alone: the scene's other joints are only there for their names."""
        hierarchy, skeleton = self._hierarchy, Skeleton()
        for index, (node, name) in enumerate(zip(hierarchy.nodes, hierarchy.names)):
            is_joint = node.is_joint and index in self.members
            (skeleton.add_joint if is_joint else skeleton.add_prop)(name, hierarchy.parents[index])
        for skin in self.skins:
            skeleton.add_skin(skin)
        return Fitter(skeleton, scene)

    def _grow(self, parts: Iterable[int]) -> None:
        hierarchy = self._hierarchy
        added = sorted(hierarchy.below(map(self._top, parts)) - self.members)
        self.members.update(added)
        if added and self._with_skins:
            found = self._host.meshes([hierarchy.nodes[index] for index in added])
            new = {mesh: found[mesh] for mesh in found if mesh not in self.meshes}
            self.meshes.update(new)
            self._read([mesh for mesh, shows in new.items() if shows or self._takes_hidden])

    def _read(self, meshes: Iterable[Hashable]) -> None:
        skins = [self._indexed(skin) for skin in map(self._host.skin, meshes) if skin]
        self.skins += skins
        self._grow({joint for skin in skins for joint in skin.joints})

    def _top(self, index: int) -> int:
        """The highest joint above a node, or else the node."""
        nodes, lineage = self._hierarchy.nodes, self._hierarchy.lineage(index)
        return [index, *(above for above in lineage if nodes[above].is_joint)][-1]

    def _indexed(self, skin: Skin) -> Skin:
        joints = [self._hierarchy.index_of.get(handle) for handle in skin.joints]
        if None in joints:
            message = f'a joint of the mesh "{skin.name}" is not among the scene\'s nodes'
            raise HostError(message, [skin.name])
        return dataclasses.replace(skin, joints=joints)
