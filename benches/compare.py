#!/usr/bin/env python3
"""Times springchain beside three-vrm, MuJoCo and Bullet, and prints a table in Markdown.

It installs the peers under target/tools, which needs Python 3.11 or later, on Linux or macOS.
docs/maintainers/performance.md gives the method.
"""

import argparse
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

import tools

NPM_PEERS = ["@pixiv/three-vrm-springbone@3.5.5", "three@0.188.0"]
PYPI_PEERS = ["mujoco==4.2.0", "pybullet==3.2.7", "numpy==2.4.6"]
ROWS = ["spring", "capsules", "physics", "process", "threads", "scaling"]
ROWS += ["cloth", "character", "preview", "skin", "memory"]
RELEASE_1_COMMIT = "4d45e66"
PAGE = "docs/maintainers/performance.md"


def release_1() -> Path:
    """Builds the library of release 1.0 from the history, and returns the folder of its package."""

    def install(folder: Path) -> None:
        tools.run("git", "clone", "--quiet", "--no-checkout", tools.ROOT, folder)
        tools.run("git", "checkout", "--quiet", RELEASE_1_COMMIT, cwd=folder)
        build = ["build", "--locked", "--release", "--lib", "--no-default-features"]
        tools.run("cargo", *build, env={"CARGO_TARGET_DIR": folder / "target"}, cwd=folder)
        name = "libspringchain.dylib" if sys.platform == "darwin" else "libspringchain.so"
        shutil.copy(folder / "target" / "release" / name, folder / "python" / "springchain")

    return tools.installed("release-1", [RELEASE_1_COMMIT], install) / "python"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--only", nargs="+", choices=ROWS, metavar="ROWS", help=f"any of: {', '.join(ROWS)}"
    )
    choice.add_argument("--write", action="store_true", help=f"put the results into {PAGE}")
    options = parser.parse_args()
    if sys.version_info < (3, 11) or tools.IS_WINDOWS:
        parser.error("this needs Python 3.11 or later, on Linux or macOS")

    try:
        python = tools.venv("bench", PYPI_PEERS)
        environment = {
            "NODE_PATH": tools.npm("bench-npm", NPM_PEERS),
            "PYTHONPATH": tools.ROOT / "python",
            "SPRINGCHAIN_COMMAND": tools.command_line(release=True),
            "SPRINGCHAIN_LIBRARY": tools.library(release=True),
            # Idle workers of numpy's linear algebra would spin beside the timed code.
            "OPENBLAS_NUM_THREADS": "1",
        }
        if "cloth" in (options.only or ROWS):
            environment["SPRINGCHAIN_RELEASE_1"] = release_1()
        page = ["--page", tools.ROOT / PAGE] if options.write else []
        arguments = ["-m", "comparison", *page, *(options.only or ROWS)]
        tools.run(python, *arguments, env=environment, cwd=tools.ROOT / "benches")
    except tools.Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
