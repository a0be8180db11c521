#!/usr/bin/env python3
"""Counts the calls into pymxs that 3ds Max's Bake button makes, and prints a table in Markdown.

It runs on the tests' stand-in for 3ds Max. docs/maintainers/performance.md gives the method.
"""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / folder) for folder in ("python", "scripts", "tests/python/max")]


def main() -> None:
    import tools

    if "SPRINGCHAIN_LIBRARY" not in os.environ:
        os.environ["SPRINGCHAIN_LIBRARY"] = str(tools.library())
    import call_counts
    import max_rigs

    chains = {
        "Euler bones": call_counts.bones,
        "Euler bones, keyed on every frame of every track": call_counts.dense_bones,
        "TCB bones": lambda scene: call_counts.bones(scene, "TCB"),
        "A Biped tail": max_rigs.biped_limb,
        "A CAT tail": max_rigs.cat_tail,
    }
    print("| Calls for each bone and frame | First bake | Second bake |\n|---|---|---|")
    for name, make in chains.items():
        first, second = call_counts.per_bone_frame(make)
        print(f"| {name} | {first:.0f} | {second:.0f} |")
    print(f"\nEach unrelated node adds {call_counts.per_unrelated_node():.0f} to a press.")


if __name__ == "__main__":
    main()
