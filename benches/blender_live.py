"""Live bake beside the Bake button, in Blender, on a fitted character.

Usage: blender_live.py FILE CLIP

Run it like `blender_mesh.py`, with a release build. The module has no event loop, so this calls
the sidebar's timer as often as Blender would. It prints medians of the time on the clock.
"""

import os
import statistics
import sys
import time
from typing import Any, Callable

import bpy

import springchain.blender
from springchain.blender._sidebar import controls, live
from springchain.host._live import timing

VALUES = (0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4)


def load(path: str, clip: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=path, loglevel=40)
    (rig,) = [each for each in scene.objects if each.type == "ARMATURE"]
    action = bpy.data.actions[clip]
    rig.animation_data.action, rig.animation_data.action_slot = action, action.slots[0]
    scene.frame_start, scene.frame_end = map(round, action.frame_range)


def run_timer() -> None:
    current: Any = live._current
    while current._timer():
        time.sleep(timing.POLL)
    assert live.is_on()


def press_bake() -> None:
    bpy.ops.springchain.bake()
    bpy.context.view_layer.update()


def seconds(work: Callable[[], None]) -> tuple[float, float]:
    """From a change of the first chain's `stiffness` to new keys: on the clock, and of work."""
    times = []
    for value in VALUES:
        controls.group("chain").stiffness = value
        began = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
    clock, processor = map(statistics.median, zip(*times))
    return clock, processor


def main(path: str, clip: str) -> None:
    load(path, clip)
    springchain.blender.register()
    bpy.ops.springchain.fit()
    press_bake()
    full, full_work = seconds(press_bake)
    live.switch(True)
    run_timer()
    from_change, work = seconds(run_timer)
    rested = from_change - timing.REST
    print(f"Bake                                {full:5.2f} s")
    print(f"Live bake, from the rest to keys    {rested:5.2f} s {rested / full:5.0%}")
    print(f"Live bake, all of its work          {work:5.2f} s {work / full_work:5.0%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # Blender as a module can hang in its own destructors.
