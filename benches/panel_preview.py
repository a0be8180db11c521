"""Times a frame of the panel's preview on a skinned character, in CPU time.

Usage: panel_preview.py FILE.glb CLIP

The character is fitted, and each frame of the clip is painted as playback paints it. It needs
numpy and Qt, and shows no window.
"""

import json
import os
import statistics
import struct
import sys
import time
from pathlib import Path
from typing import Any, Dict, Sequence

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np

from springchain import Scene, Skin
from springchain.host import fit
from springchain.host.memory import MemoryHost
from springchain.panel import Panel
from springchain.panel.qt import QtWidgets

FPS = 30
SIZES = ((420, 300), (640, 640), (1200, 1000))
_TYPES = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb:
    """Reads what a plain export has: packed accessors, and linear keys."""

    def __init__(self, path: str) -> None:
        data = Path(path).read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json, self._binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    def array(self, index: int) -> Any:
        accessor = self.json["accessors"][index]
        view, width = self.json["bufferViews"][accessor["bufferView"]], _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        kind, count = _TYPES[accessor["componentType"]], accessor["count"] * width
        return np.frombuffer(self._binary, kind, count, start).reshape(-1, width)

    def host(self, clip: str, *, with_skins: bool = True) -> MemoryHost:
        (animation,) = [each for each in self.json["animations"] if each["name"] == clip]
        tracks: Dict[Any, Any] = {}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            keys = self.array(sampler["input"])[:, 0] * FPS, self.array(sampler["output"])
            tracks[target["node"], target["path"]] = keys
        last = round(max(float(frames[-1]) for frames, _ in tracks.values()))
        host, handles = MemoryHost(Scene(FPS, 0, last)), {}
        joints = {joint for skin in self.json["skins"] for joint in skin["joints"]}

        def add(index: int, parent: Any) -> None:
            node, values = self.json["nodes"][index], {}
            for path in ("translation", "rotation", "scale"):
                keys = tracks.get((index, path)) or (path in node and ([0], np.array([node[path]])))
                if keys:
                    values[path] = _curve(*keys, last)
            handles[index] = host.add(node["name"], parent, is_joint=index in joints, **values)
            for child in node.get("children", ()):
                add(child, handles[index])

        for root in self.json["scenes"][0]["nodes"]:
            add(root, None)
        for node in (node for node in self.json["nodes"] if with_skins and "skin" in node):
            skin = self.json["skins"][node["skin"]]
            bound = [handles[j] for j in skin["joints"]], self.array(skin["inverseBindMatrices"])
            for part in self.json["meshes"][node["mesh"]]["primitives"]:
                names = ("POSITION", "WEIGHTS_0", "JOINTS_0")
                points, *weights = (self.array(part["attributes"][name]) for name in names)
                mesh = Skin(node["name"], points, self.array(part["indices"]), *bound, *weights)
                host.add(f"{node['name']} mesh", is_joint=False, skin=mesh)
        return host


def _curve(frames: Sequence[float], keys: Any, last: int) -> Any:
    """Three values on each frame. A quaternion becomes XYZ angles."""
    keys = keys.astype(float)
    if keys.shape[1] == 4:
        keys[1:] *= np.cumprod(np.copysign(1, (keys[1:] * keys[:-1]).sum(axis=1)))[:, None]
    values = np.array([np.interp(range(last + 1), frames, axis) for axis in keys.T])
    if len(values) == 4:
        x, y, z, w = values / np.linalg.norm(values, axis=0)
        values = np.array(
            [
                np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
                np.arcsin(np.clip(2 * (w * y - z * x), -1, 1)),
                np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
            ]
        )
    rows = values.T.tolist()
    return lambda frame: rows[min(max(round(frame), 0), last)]


def settle(panel: Any) -> None:
    """Waits until the preview has its last solution."""
    while panel._starting.isActive() or panel._session.is_solving:
        QtWidgets.QApplication.processEvents()
        time.sleep(0.01)
    QtWidgets.QApplication.processEvents()


def main(path: str, clip: str) -> None:
    application, host = QtWidgets.QApplication([]), Glb(path).host(clip)
    fit(host, name="Fitted")
    panel: Any = Panel(host)
    panel.show()
    settle(panel)
    panel.findChild(QtWidgets.QPushButton, "play").click()
    view = panel.findChild(QtWidgets.QWidget, "view")
    view.is_playing = True  # The clock is stopped, and each frame is painted here.
    for width, height in SIZES:
        view.setFixedSize(width, height)
        panel.resize(3 * width + 600, height + 300)
        application.processEvents()
        assert view.visibleRegion().boundingRect() == view.rect()
        times = []
        for index in range(len(panel._session.playback.frames)):
            view.index, started = index, time.thread_time()
            view.repaint()
            times.append(1000 * (time.thread_time() - started))
        mean, worst = statistics.mean(times), max(times)
        print(f"{width:4} x {height:4}: {mean:5.1f} ms a frame, and at worst {worst:5.1f}")
    panel.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
