#!/usr/bin/env python3
"""Redraws the manual's pictures in docs/images/, from this checkout's build and with no data.

blender.jpg is a screenshot of Blender's window, which no script takes.
"""

import argparse
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import tools
from drawing.wardrobe import Character
from suites import python

IMAGES = tools.ROOT / "docs" / "images"

#: For each page's picture, the roots that it bakes, and what the page says to set after Fit.
OUTFITS = {
    "tail": ("Tail_1", ["--spring", "0.7", "--spring-bones", "3"]),
    "hair": ("Ponytail_1", ["--preset", "hair"]),
    "skirt": ("Skirt_*", []),
    "cape": ("Cape_*", ["--wind", "0,0,-1,min=0,max=3,frequency=2.5,wavelength=0.7"]),
}
#: Takes a preview to about a third of its size.
SHRINK = ["--resize-width=640", "--resize-method=mix", "--colors=96", "--lossy=30", "-O3"]


def demo(folder: Path) -> Path:
    """Runs the demo once, and returns the folder that it wrote."""
    written = folder / "springchain-demo"
    if not written.exists():
        tools.run(tools.command_line(), "demo", cwd=folder)
    return written


def draw_demo(folder: Path) -> None:
    shutil.copyfile(demo(folder) / "preview.gif", IMAGES / "demo.gif")


def draw_outfit(name: str, folder: Path) -> None:
    roots, flags = OUTFITS[name]
    character = Character(demo(folder) / "character.glb")
    for others, _ in OUTFITS.values():
        if others != roots:
            character.take_off(others.split("_")[0])
    if name == "cape":
        character.put_on_cape()
    model, preview = folder / f"{name}.glb", folder / f"{name}.gif"
    character.save(model)
    bake = ["bake", model, "--auto", "--chain", roots, *flags, "-o", model, "--preview", preview]
    tools.run(tools.command_line(), *bake)
    tools.run(tools.program("gifsicle", "gifsicle"), *SHRINK, preview, "-o", IMAGES / preview.name)


def run_example(name: str, *arguments: Path) -> None:
    env = {
        "SPRINGCHAIN_LIBRARY": tools.library(),
        "PYTHONPATH": os.pathsep.join(str(tools.ROOT / each) for each in ("python", "benches")),
    }
    script = tools.ROOT / "examples" / name
    tools.run(tools.venv("python-current", python.CURRENT), script, *arguments, IMAGES, env=env)


def draw_panel(folder: Path) -> None:
    run_example("panel_picture.py", demo(folder) / "character.glb")


def draw_charts(_: Path) -> None:
    run_example("chart_pictures.py")


def draw_presets(_: Path) -> None:
    tools.cargo("run", "--example", "gallery", "--", IMAGES / "presets")


PICTURES = {
    "demo": draw_demo,
    **{name: partial(draw_outfit, name) for name in OUTFITS},
    "panel": draw_panel,
    "charts": draw_charts,
    "presets": draw_presets,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PICTURES), help="default: all of them")
    names = parser.parse_args().only or PICTURES
    with tempfile.TemporaryDirectory() as folder:
        return tools.run_all({name: partial(PICTURES[name], Path(folder)) for name in names})


if __name__ == "__main__":
    sys.exit(main())
