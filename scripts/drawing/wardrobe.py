"""Changes what the demo's character wears, so that each picture shows one kind of chain.

This edits only the file that `springchain demo` writes, which has one mesh and packed accessors.
"""

import json
import math
import struct
from pathlib import Path
from typing import Any, Dict, Iterable, List, Sequence, Tuple

Point = Tuple[float, float, float]

_FLOAT, _SHORT = 5126, 5123
_CODES = {_FLOAT: "f", _SHORT: "H"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}

_CAPE_CHAINS, _CAPE_BONES = 5, 6
#: Quads across, and down.
_CAPE_GRID = (16, 18)
#: Linear RGBA.
_CAPE_COLOUR = [0.07, 0.13, 0.5, 1]


class Character:
    """The demo's .glb. She is in metres, and faces +Z."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self._json: Dict[str, Any] = json.loads(data[20 : 20 + length])
        self._bytes = bytearray(data[28 + length :])
        self._skin, self._parts = self._json["skins"][0], self._json["meshes"][0]["primitives"]

    def save(self, path: Path) -> None:
        self._json["buffers"][0]["byteLength"] = len(self._bytes)
        text = json.dumps(self._json).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._bytes), b"BIN\0") + self._bytes
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

    def take_off(self, prefix: str) -> None:
        """Drops the triangles that any joint with this prefix moves."""
        gone = {index for index, name in enumerate(self._names()) if name.startswith(prefix)}
        for part in list(self._parts):
            stays = [gone.isdisjoint(each) for each in self._read(part["attributes"]["JOINTS_0"])]
            corners = [index for (index,) in self._read(part["indices"])]
            triangles = zip(*[iter(corners)] * 3)
            kept = [each for each in triangles if all(stays[corner] for corner in each)]
            if kept:
                self._keep(part, kept)
            else:
                self._parts.remove(part)

    def put_on_cape(self) -> None:
        """Hangs the chains `Cape_A` to `Cape_E` from the chest, and skins a sheet to them."""
        chains = [self._add_cape_chain(index) for index in range(_CAPE_CHAINS)]
        columns, rows = _CAPE_GRID
        grid = [(u / columns, v / rows) for v in range(rows + 1) for u in range(columns + 1)]
        joints, weights = zip(*(_cape_weights(chains, *place) for place in grid))
        quads = [v * (columns + 1) + u for v in range(rows) for u in range(columns)]
        halves = [(0, 1, columns + 2), (0, columns + 2, columns + 1)]
        triangles = [[quad + step for step in half] for quad in quads for half in halves]
        attributes = {
            "POSITION": self._add("VEC3", _FLOAT, [_cape_point(*place) for place in grid]),
            "JOINTS_0": self._add("VEC4", _SHORT, joints),
            "WEIGHTS_0": self._add("VEC4", _FLOAT, weights),
        }
        indices, materials = self._add("SCALAR", _SHORT, triangles), self._json["materials"]
        part = {"attributes": attributes, "indices": indices, "material": len(materials)}
        self._parts.append(part)
        paint = {"baseColorFactor": _CAPE_COLOUR}
        materials.append({"doubleSided": True, "pbrMetallicRoughness": paint})

    def _keep(self, part: Dict[str, Any], triangles: Sequence[Sequence[int]]) -> None:
        """Leaves a part with only these triangles and their vertices."""
        used = sorted({corner for each in triangles for corner in each})
        places = {corner: place for place, corner in enumerate(used)}
        part["indices"] = self._add("SCALAR", _SHORT, ([places[c] for c in t] for t in triangles))
        for name, index in part["attributes"].items():
            old, items = self._json["accessors"][index], self._read(index)
            kept = (items[corner] for corner in used)
            part["attributes"][name] = self._add(old["type"], old["componentType"], kept)

    def _add_cape_chain(self, index: int) -> List[int]:
        """Returns its places in the skin. At rest neither it nor the chest is turned."""
        nodes, joints = self._json["nodes"], self._skin["joints"]
        binds = self._read(self._skin["inverseBindMatrices"])
        parent = self._names().index("Chest")
        chain = list(range(len(joints), len(joints) + _CAPE_BONES))
        for bone, joint in enumerate(chain):
            point = _cape_point(index / (_CAPE_CHAINS - 1), bone / _CAPE_BONES)
            offset = [here + back for here, back in zip(point, binds[parent][12:15])]
            nodes[joints[parent]].setdefault("children", []).append(len(nodes))
            joints.append(len(nodes))
            nodes.append(
                {"name": f"Cape_{chr(ord('A') + index)}_{bone + 1}", "translation": offset}
            )
            binds.append((1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *(-each for each in point), 1))
            parent = joint
        self._skin["inverseBindMatrices"] = self._add("MAT4", _FLOAT, binds)
        return chain

    def _names(self) -> List[str]:
        return [self._json["nodes"][node]["name"] for node in self._skin["joints"]]

    def _read(self, index: int) -> List[Tuple[Any, ...]]:
        accessor = self._json["accessors"][index]
        view = self._json["bufferViews"][accessor["bufferView"]]
        form = f"<{_WIDTHS[accessor['type']]}{_CODES[accessor['componentType']]}"
        return list(
            struct.iter_unpack(form, self._bytes[view["byteOffset"] :][: view["byteLength"]])
        )

    def _add(self, kind: str, component: int, items: Iterable[Sequence[float]]) -> int:
        """Returns the new accessor's index."""
        numbers = [number for item in items for number in item]
        data = struct.pack(f"<{len(numbers)}{_CODES[component]}", *numbers)
        views, accessors = self._json["bufferViews"], self._json["accessors"]
        count = len(numbers) // _WIDTHS[kind]
        form = {"componentType": component, "count": count, "type": kind}
        accessors.append({"bufferView": len(views), **form})
        views.append({"buffer": 0, "byteOffset": len(self._bytes), "byteLength": len(data)})
        self._bytes += data + bytes(-len(data) % 4)
        return len(accessors) - 1


def _cape_point(across: float, down: float) -> Point:
    """The cape at rest, by shares of its width and of its length."""
    angle, flare = math.radians(110 * (across - 0.5)), math.sqrt(down + 0.02)
    width, depth = 0.06 + 0.24 * flare, 0.07 + 0.17 * flare
    return width * math.sin(angle), 0.985 - 0.58 * down, -depth * math.cos(angle)


def _cape_weights(
    chains: Sequence[Sequence[int]], across: float, down: float
) -> Tuple[List[int], List[float]]:
    """Four joints and their weights: bilinear between two chains and the middles of two bones."""

    def between(place: float, count: int) -> List[Tuple[int, float]]:
        place = min(max(place, 0), count - 1)
        first = min(int(place), count - 2)
        return [(first, first + 1 - place), (first + 1, place - first)]

    sides = between(across * (_CAPE_CHAINS - 1), _CAPE_CHAINS)
    levels = between(down * _CAPE_BONES - 0.5, _CAPE_BONES)
    joints = [chains[chain][bone] for chain, _ in sides for bone, _ in levels]
    return joints, [side * level for _, side in sides for _, level in levels]
