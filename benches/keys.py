#!/usr/bin/env python3
"""Counts the keys that `reduce` keeps, beside glTF-Transform and gltfpack, at equal joint error.

It installs the peers under target/tools, which needs Python 3.11 or later.
docs/maintainers/reduce.md gives the method.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

import tools

NPM_PEERS = ["@gltf-transform/core@4.5.1", "@gltf-transform/functions@4.5.1", "gltfpack@1.3.0"]
PYPI_PEERS = ["numpy==2.4.6"]
TABLES = ["shares", "times"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TABLES, help="print one table")
    parser.add_argument("--command", type=Path, help="a springchain, in place of a release build")
    parser.add_argument(
        "--data",
        type=Path,
        default=tools.ROOT.parent / "shared" / "data" / "gltf",
        help="the folder of Mesh2Motion's m2m_horse.glb, m2m_fox.glb and m2m_kaiju.glb",
    )
    options = parser.parse_args()
    if options.only != "times" and not options.data.is_dir():
        parser.error(f"there is no folder {options.data}; give --data, or --only times")

    try:
        python = tools.venv("bench-keys", PYPI_PEERS)
        environment = {
            "NODE_PATH": tools.npm("bench-keys-npm", NPM_PEERS),
            "SPRINGCHAIN_COMMAND": (options.command or tools.command_line(release=True)).resolve(),
            "OPENBLAS_NUM_THREADS": "1",
        }
        tables = [options.only] if options.only else TABLES
        arguments = ["-m", "reduction", options.data.resolve(), *tables]
        tools.run(python, *arguments, env=environment, cwd=tools.ROOT / "benches")
    except tools.Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
