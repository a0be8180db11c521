"""What choosing Skirt, Dress or Cape gives a chain beside the preset's values: link and radius."""

from __future__ import annotations

import contextlib
import dataclasses
import statistics
from typing import Any, Dict, Hashable, Mapping

from ..errors import HostError, SetupError
from ..table import setting
from . import _points, _rest, _timing, poses
from ._character import Character
from ._hierarchy import Hierarchy, Names, listed
from .protocol import Host

PRESETS = ("skirt", "dress", "cape")
#: The settings that those set up, and that a panel shows for them.
KEYS = ("link", "radius")
#: By the handle of a chain's first joint, those of `KEYS` that the user has not touched since.
Offers = Dict[Hashable, Dict[str, Any]]

#: With no skin to go by, the radius as a share of the skeleton's longest side: 1 cm on a person.
_BARE_RADIUS = 0.006


def is_cloth(chain: Mapping[str, Any]) -> bool:
    """Whether an entry has one of `PRESETS`."""
    return chain.get("preset") in PRESETS


def follow_preset(
    names: Names, host: Host, setup: Mapping[str, Any], chain: Mapping[str, Any], offers: Offers
) -> dict[str, Any]:
    """An entry with what its newly chosen preset sets up, in place of what the last one did.

    A saved chain spells out its defaults, so a key counts as the user's only if it has another
    value, or if they changed it after it was set up. `offers` is brought up to date.
    """
    heads = _heads(names, chain)
    earlier = next((offers[head] for head in heads if head in offers), None)
    for head in heads:
        offers.pop(head, None)
    if earlier is None:
        free = [key for key in KEYS if chain.get(key) in (None, setting(key).default)]
    else:
        free = [key for key in earlier if chain.get(key, setting(key).default) == earlier[key]]
    if not is_cloth(chain):
        return {key: value for key, value in chain.items() if key not in free}

    changed = dict(chain)
    with contextlib.suppress(SetupError, HostError):  # Bake will say what is wrong with the entry.
        fitted = _fitted(host, setup, chain) if free else {}
        offered = {key: fitted[key] for key in free}
        changed.update(offered)
        if offered.get("link", "none") != "none":
            changed["root"] = fitted["root"]
        offers.update(dict.fromkeys(heads, offered))
    return changed


def note_typed(names: Names, chain: Mapping[str, Any], key: str, offers: Offers) -> None:
    """Hears that the user has set one of `KEYS`, which no preset changes from then on."""
    for head in offers.keys() & _heads(names, chain):
        offers[head] = {own: value for own, value in offers[head].items() if own != key}


def _heads(names: Names, chain: Mapping[str, Any]) -> list[Hashable]:
    return [names.hierarchy.nodes[head].handle for head in names.heads(chain)]


def _fitted(host: Host, setup: Mapping[str, Any], chain: Mapping[str, Any]) -> dict[str, Any]:
    """Fit's link and order of roots for the entry at rest, and one radius for all of its bones."""
    lookup = poses.look_up(host, {**setup, "chains": [chain]})
    joints = {joint.node for strand in lookup.chains for joint in strand}
    # Fit measures only joints, and a chain may be of controls.
    hierarchy = Hierarchy(
        dataclasses.replace(node, is_joint=node.is_joint or index in joints)
        for index, node in enumerate(lookup.hierarchy.nodes)
    )
    character = Character(host, hierarchy, joints)
    fitter = character.fitter(_timing.scene_of(host))
    rest = _rest.Resting(host, hierarchy, fitter.nodes, joints).matrices
    fitter.add_poses([value for node in fitter.nodes for value in rest[node]])
    entry = {**lookup.setup["chains"][0], "preset": chain["preset"]}
    (fitted,) = fitter.fit({**lookup.setup, "chains": [entry]}).setup.to_dict()["chains"]

    ramp = fitted.get("radius", [])
    radii = [radius for radius in (ramp if isinstance(ramp, list) else [ramp]) if radius]
    size = _points.extent([rest[joint] for joint in character.joints])
    bare = _BARE_RADIUS * size / _points.largest_scale(rest[lookup.chains[0][0].node])
    names = Names(hierarchy, setup)
    tied = (text for link in setup.get("links", ()) for text in listed(link.get("joints")))
    is_tied = any(joints.intersection(names.find(text)) for text in tied)
    return {
        "root": fitted.get("root"),
        "link": "none" if is_tied else fitted.get("link", "none"),
        "radius": float(f"{statistics.median(radii or [bare]):.2g}"),
    }
