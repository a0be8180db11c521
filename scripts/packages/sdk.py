"""The C and C++ SDK: headers, both libraries, CMake and pkg-config files, manuals and example."""

import shutil
import tempfile
from pathlib import Path
from typing import Dict, List, Sequence

import licences
import tools
from packages import Target, version

# What goes where, from the repository.
FILES = {
    "LICENSE": "LICENSE",
    "include/springchain.h": "include/springchain.h",
    "bindings/include/springchain.hpp": "include/springchain.hpp",
}
MANUAL = "docs/programmers"
TEMPLATES = {"bindings/cmake": "lib/cmake/springchain", "bindings/pkgconfig": "lib/pkgconfig"}

# What the static library needs of the system, as `rustc --print native-static-libs` lists it.
SYSTEM_LIBRARIES = {
    "linux": ["util", "rt", "pthread", "m", "dl"],
    "macos": ["iconv", "m"],
    "windows": ["kernel32", "ntdll", "userenv", "ws2_32", "dbghelp"],
}


def build(targets: Sequence[Target], dist: Path) -> List[Path]:
    return [archive(target, dist) for target in targets]


def archive(target: Target, dist: Path) -> Path:
    """Writes the archive, which unpacks to one folder of its own name."""
    name = f"springchain-sdk-{version()}-{target.system}-{target.machine}"
    with tempfile.TemporaryDirectory() as staging:
        _lay_out(target, Path(staging) / name)
        form = "zip" if target.system == "windows" else "gztar"
        return Path(shutil.make_archive(str(dist / name), form, staging, name))


def _lay_out(target: Target, root: Path) -> None:
    def place(path: str) -> Path:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        return root / path

    for source, destination in FILES.items():
        shutil.copy(tools.ROOT / source, place(destination))
    shutil.copytree(tools.ROOT / "bindings" / "example", root / "example")
    shutil.copytree(tools.ROOT / MANUAL, root / MANUAL)
    place("THIRD-PARTY.txt").write_text(licences.notices(), encoding="utf-8")

    libraries = _libraries(target)
    for name in libraries.values():
        folder = "bin" if name.endswith(".dll") else "lib"
        shutil.copy(target.library.with_name(name), place(f"{folder}/{name}"))

    needs = SYSTEM_LIBRARIES[target.system]
    values = {
        "IMPORT_LIBRARY": "",
        **libraries,
        "VERSION": version(),
        "SYSTEM_LIBRARIES": ";".join(needs),
        "SYSTEM_FLAGS": " ".join(f"-l{name}" for name in needs),
    }
    for source, destination in TEMPLATES.items():
        for template in (tools.ROOT / source).iterdir():
            text = template.read_text(encoding="utf-8")
            for key, value in values.items():
                text = text.replace(f"@{key}@", value)
            place(f"{destination}/{template.stem}").write_text(text, encoding="utf-8")


def _libraries(target: Target) -> Dict[str, str]:
    """The names of the files that Cargo wrote beside the shared library."""
    names = {"SHARED_LIBRARY": target.library.name, "STATIC_LIBRARY": "libspringchain.a"}
    if target.system != "windows":
        return names
    if target.library.with_name("springchain.dll.lib").exists():
        return {
            **names,
            "STATIC_LIBRARY": "springchain.lib",
            "IMPORT_LIBRARY": "springchain.dll.lib",
        }
    return {**names, "IMPORT_LIBRARY": "libspringchain.dll.a"}
