"""The package's, the panel's and the adapters' tests, on this Python and on 3.7, and the wheel."""

import platform
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import python_package
import tools

CURRENT = ["pytest", "numpy", "PySide6_Essentials"]
# Maya 2022 and 3ds Max 2022 have Python 3.7 and Qt 5.15.
OLDEST = ["pytest==7.4.4", "numpy==1.21.6", "PySide2==5.15.2.1"]


def run() -> None:
    library = tools.library()
    pythons = [tools.venv("python-current", CURRENT)]
    if platform.machine().lower() in ("x86_64", "amd64"):
        prefix = tools.conda("python-3.7", ["python=3.7"])
        interpreter = prefix / ("python.exe" if tools.IS_WINDOWS else "bin/python")
        pythons.append(tools.venv("python-oldest", OLDEST, python=interpreter))
    else:
        print("Python 3.7 was skipped: PySide2 exists only for x86_64")

    def test(python: Path) -> None:
        options = ["-q", "-rs", "-p", "no:cacheprovider"]
        tools.output(python, "-m", "pytest", *options, env=env, echo=True)

    # Each keeps one core busy. Their output mixes, but by whole lines.
    env = {"SPRINGCHAIN_LIBRARY": library}
    with ThreadPoolExecutor() as pool:
        list(pool.map(test, pythons))
    with tempfile.TemporaryDirectory() as folder:
        check_installation(library, Path(folder))


def check_installation(library: Path, folder: Path) -> None:
    """Installs a wheel, and runs its self-test outside the checkout."""
    wheel = python_package.build_wheel(library, "", folder)
    python, site = tools.venv("python-current", CURRENT), folder / "site packages"
    tools.run(python, "-m", "pip", "install", "--quiet", "--no-index", "--target", site, wheel)
    # -S leaves out every other package, so the standard library must be enough.
    env = {"PYTHONPATH": site, "SPRINGCHAIN_LIBRARY": ""}
    tools.run(python, "-S", "-m", "springchain.selftest", env=env, cwd=folder)
