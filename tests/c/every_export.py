"""Writes a C program that gives every export of the header each kind of bad argument.

Usage: every_export.py HEADER OUTPUT

A new export is tried as soon as it is in the header. If the tables below have no valid value for
one of its parameters, this script stops and says so.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

INPUTS = ["pose", "poses", "input", "sampled", "beside"]
TEXT_CALLS = ("json", "setup", "check", "message", "object", "notes", "clip", "clips")
# Valid arguments by "function.name", or else by "type name", or else by type.
VALID = {
    "spc_world": "rig.world",
    "spc_snapshot": "snapshot",
    "spc_ends": "ends",
    "spc_ends *": "&memory.handle",
    "const char *clips": r'"[{\"names\": [\"Run\"]}]"',
    "spc_progress_fn": "NULL",
    "void *": "NULL",
    "double": "0.25",
    "uint32_t": "2",
    "int32_t": "0",
    "int32_t scope": "SPC_CHAIN",
    "char *": "memory.buffer",
    "size_t *": "&length",
    "int32_t *": "&memory.integer",
    "spc_world *": "&memory.handle",
    "spc_snapshot *": "&memory.handle",
    "const int32_t *": "memory.zeros",
    "const char *const *": "memory.names",
    "const char *key": '"blend"',
    "const char *name": '"New"',
    "const char *node": '"Ball"',
    "const char *to": '"Hips"',
    "const char *root": '"Ball"',
    "const char *value": '"0.5"',
    "const char *prefix": '""',
    "const char *pattern": '"C*"',
    "const char *object": '"{}"',
    "int32_t *nodes": "memory.integers",
    "const char *json": "PLAIN_SETUP",
    "size_t size": "strlen(PLAIN_SETUP)",
    "size_t capacity": "ROOM",
    "size_t count": "2",
    "const double *": "memory.numbers",
    "double *": "memory.numbers",
    "double *frame": "&memory.number",
    "double *solved": "memory.solved",
    "double *poses": "memory.solved",
    **{f"const double *{name}": "memory.poses" for name in INPUTS},
    **{f"size_t {name}_count": "rig.nodes" for name in ["pose", "solved"]},
    **{f"size_t {name}_stride": "0" for name in [*INPUTS, "solved"]},
    **{f"size_t {name}": "1" for name in ["node_count", "transform_count", "frames", "width"]},
    **{f"size_t {name}_count": "1" for name in ["poses", "input", "sampled"]},
    "size_t key_count": "SPC_CURVES",
    "spc_channels_convert.solved_count": "1",
    "spc_world_get_solved_outline.input_count": "rig.nodes",
    "spc_world_join.beside_count": "2 * rig.nodes",
    "spc_world_join.solved_count": "rig.count",
    "spc_world_bake.poses_count": "rig.count",
    "spc_world_bake.solved_count": "rig.count",
    "spc_world_bake_keys.poses_count": "rig.count",
    "spc_world_bake_keys.solved_count": "rig.count",
    "spc_world_bake_keys.node_count": "rig.nodes",
    "spc_world_bake_keys.keys": "memory.keys",
    "spc_world_bake_keys.key_count": "2 * SPC_CURVES * rig.nodes",
    "spc_world_draw_skins.pose_count": "2 + 3 * 5",
    "spc_world_draw_skins.colours": "(const uint32_t *)memory.integers",
    "spc_world_draw_skins.height": "2",
    "spc_world_draw_skins.pixels": "(uint32_t *)memory.keys",
    "spc_world_fit.poses_count": "fit_nodes",
    "spc_world_fit_capsules.length": "2",
    "spc_world_set_neighbours.poses_count": "2 * rig.nodes",
    "spc_world_get_suggested_loop.poses_count": "rig.count",
    "spc_world_get_rotations.rotations": "memory.keys",
    "spc_world_get_rotations.capacity": "4 * ROOM",
    "spc_world_set_from.world": "meeting",
    "spc_world_set_to.world": "meeting",
    "spc_world_add_entry.scope": "SPC_WIND",
    "spc_world_add_entry.json": r'"{\"direction\": [1, 0, 0]}"',
    "spc_world_set_json.json": '"0.5"',
    "spc_world_set_keys.count": "1",
    "spc_world_set_texts.key": '"exclude"',
    "spc_world_set_texts.count": "1",
}

#: These have nothing to copy in a trial, so no capacity is too small.
EMPTY_RESULTS = ["spc_world_get_sparse_keys"]

ANY_ERROR = "SPC_OK"
HUGE = ["SIZE_MAX", "SIZE_MAX / 2 + 1", "((size_t)1 << 40)"]
NOT_FINITE = ["NAN", "INFINITY", "-INFINITY"]


class Parameter(NamedTuple):
    type: str
    name: str
    valid: str
    optional: bool


def exports(header):
    """Each function that returns a status, with its parameters."""
    found = re.findall(r"((?:^//.*\n)+)spc_status (spc_\w+)\(([^)]*)\);", header, re.M)
    declared = set(re.findall(r"\b(spc_\w+)\(", re.sub("//.*", "", header)))
    missed = declared - {name for _, name, _ in found} - {"spc_abi_version"}
    assert not missed, f"cannot read the declarations of {missed}"
    for comment, function, parameters in found:
        comment = " ".join(comment.replace("//", "").split())
        yield function, [parameter(function, comment, text) for text in parameters.split(",")]


def parameter(function, comment, text):
    text = text.strip()
    kind, name = re.fullmatch(r"(.*?) ?(\w+)", text).groups()
    struct = re.search(r"struct spc_(\w+)", kind)
    if struct:
        valid = f"({kind})&memory.{struct[1]}"
    elif name == "capacity" and function.endswith(TEXT_CALLS):
        valid = "sizeof memory.buffer"
    else:
        keys = [key for key in (f"{function}.{name}", text, kind) if key in VALID]
        assert keys, f"add a valid `{text}` for {function} to {Path(__file__).name}"
        valid = VALID[keys[0]]
    documented = rf"optional (`\w+` and )?`{name}`|`{name}` is optional"
    optional = (
        kind in ("size_t *", "void *")
        or text == "int32_t *index"
        or bool(re.search(documented, comment))
    )
    return Parameter(kind, name, valid, optional)


def bad_values(parameter):
    """Each value that must be refused, and the status that it must give."""
    kind, name, valid, optional = parameter
    if kind in ("spc_world", "spc_snapshot", "spc_ends"):
        other = "snapshot" if kind == "spc_world" else "rig.world"
        junk = ["0", "1", "UINT64_MAX", f"{valid} + 2", f"{valid} ^ UINT64_C(1) << 63"]
        stale = f"stale_{kind[len('spc_') :]}"
        return [(handle, "SPC_ERROR_HANDLE") for handle in [*junk, stale, other]]
    if kind.endswith("*"):
        values = [] if optional else [("NULL", "SPC_ERROR_ARGUMENT")]
        return values + ([(r'"\xff\xfe"', ANY_ERROR)] if kind == "const char *" else [])
    if name == "capacity":
        return [("0", "SPC_ERROR_BUFFER"), ("1", "SPC_ERROR_BUFFER"), ("SIZE_MAX", ANY_ERROR)]
    if kind == "size_t":
        short = ["127"] if name.endswith("_stride") else []
        short += [f"{valid} - 1"] if name.endswith("_count") else []
        return [(count, ANY_ERROR) for count in HUGE + short]
    bad = {"double": NOT_FINITE, "int32_t": ["INT32_MIN", "INT32_MAX"]}
    return [(value, ANY_ERROR) for value in bad.get(kind, [])]


def bad_contents(parameter):
    """Each way to spoil what a pointer points at."""
    kind, _, valid, _ = parameter
    if "struct" in kind:
        size = f"(({kind.replace('const ', '')}){valid})->size"
        return [f"{size} {change}" for change in ["= 0", "-= 4", "+= 8"]]
    if kind == "const double *":
        return [f"{valid}[1] = {value}" for value in NOT_FINITE]
    return [f"{valid}[0] = NULL"] if kind == "const char *const *" else []


def trials(function, parameters):
    def call(changed=None, value=None):
        arguments = [value if each is changed else each.valid for each in parameters]
        return f"{function}({', '.join(arguments)})"

    yield f"ACCEPTS({call()});"
    for each in parameters:
        if each.optional:
            yield f"ACCEPTS({call(each, 'NULL')});"
        for value, status in bad_values(each):
            if status != "SPC_ERROR_BUFFER" or function not in EMPTY_RESULTS:
                yield f"REJECTS({status}, 0, {call(each, value)});"
        for spoil in bad_contents(each):
            yield f"REJECTS({ANY_ERROR}, {spoil}, {call()});"


def main(header, output):
    functions = list(exports(Path(header).read_text(encoding="utf-8")))
    lines = ['#include "every_export.h"', "int main(void) {", "prepare();"]
    lines += [line for function in functions for line in trials(*function)]
    lines += [f'printf("%d trials of {len(functions)} exports\\n", trials);', "return 0;", "}", ""]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
