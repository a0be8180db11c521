"""A setup in which every setting that takes keys changes between frames 10 and 11."""

import springchain


def everything(solver, roots, tied, ball, fan, bomb, *, bone):
    """The plain setup, the same with keys, and the node, curve and two values of each setting."""
    entries = {
        "chain": (roots[0], {"root": roots, "solver": solver, "link": "row"}),
        "link": (tied[0], {"joints": tied}),
        "collider": (ball, {"node": ball, "offset": [bone, 0, 0], "radius": bone}),
        "wind": (fan, {"node": fan}),
        "explosion": (bomb, {"node": bomb}),
    }
    plain = {f"{scope}s": [entry] for scope, (_, entry) in entries.items()}
    keyed = {name: [dict(entry)] for name, (entry,) in plain.items()}
    curves = []
    for row in (row for row in springchain.settings() if row.keys):
        least, most = row.slider or (0, bone / 2)
        values = [least + (most - least) * share for share in (0.375, 0.625)]
        keyed[f"{row.scope}s"][0][row.name] = {"keys": list(zip(("10f", "11f"), values))}
        curves.append((entries[row.scope][0], row.curve, values))
    return plain, keyed, curves
