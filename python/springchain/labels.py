"""Labels and reports in English and Chinese. `springchain.setting` has the labels of settings."""

from __future__ import annotations

import dataclasses
from typing import Iterable, Iterator, Sequence

from . import _advice
from ._words import WORDS
from .report import ChainReport, Conflict, Report

__all__ = ["LANGUAGES", "describe", "text"]

LANGUAGES = ("en", "zh")

#: A share below this is too small to see, and is not reported.
_NOTICEABLE = 0.01
_MOST_RUNS = 6
_FIT_NOTES = {"there is no skin": "fit.no_skin", "no chain was found": "fit.no_chains"}

#: How many nodes the question about edits names.
_MOST_EDITED = 8


def text(key: str, language: str = "en") -> str:
    """A label, such as "bake", "unbake" or "add_capsule". One that is unknown is its own key."""
    return WORDS[key][language.startswith("zh")] if key in WORDS else key


def _edited(names: Sequence[str], language: str) -> str:
    """The question about these nodes' edited keys."""
    return text("edited", language).format(_some(names, language))


def _some(names: Sequence[str], language: str) -> str:
    listing, more = ", ".join(names[:_MOST_EDITED]), len(names) - _MOST_EDITED
    return text("and_more", language).format(listing, more) if more > 0 else listing


def describe(report: Report, language: str = "en") -> str:
    """A report in plain words: what was baked, then a line for each thing to look at."""

    def say(key: str, **values: object) -> str:
        return text(key, language).format(**values)

    def remarks(chain: ChainReport) -> Iterator[str]:
        if not chain.bones:
            yield say("no_bones", root=chain.root)
        if chain.is_limited:
            yield _limitation(chain, report, language)

    def worst_of(key: str, shares: Iterable[tuple[float | None, str]], least: float) -> list[str]:
        """A skirt's strands are all alike, so one line tells of them."""
        found = [(share, root) for share, root in shares if share and share > least]
        if not found:
            return []
        share, root = max(found)
        others = [say("other_chains", count=len(found) - 1)] if found[1:] else []
        return [_advice.join([say(key, root=root, share=share), *others], language)]

    def line(conflict: Conflict) -> str:
        advice = [_advice.for_fixed(conflict, language)] if conflict.fixed else []
        return _advice.join([_conflict(conflict, language), *advice], language)

    chains = report.chains
    bones = sum(chain.bones for chain in chains)
    lines = [say("baked.one" if bones == 1 else "baked", bones=bones, frames=report.frames)]
    keys, most = sum(chain.keys for chain in chains), report.frames * len(chains)
    if 0 < keys < most:
        lines[0] += " " + say("keys.share", share=keys / most)
    seams = [chain.loop_seam for chain in chains if chain.loop_seam is not None]
    gap = max((chain.input_gap or 0 for chain in chains), default=0)
    is_no_cycle = report.suggested_loop is False
    if is_no_cycle and not report.loop:
        lines[0] += " " + say("loop.none")
    elif seams and max(seams) <= _NOTICEABLE / 10 and not is_no_cycle:
        lines[0] += " " + say("loop.closes")
    if is_no_cycle and report.loop:
        lines.append(say("loop.forced"))
    elif any(chain.suggest_open_loop for chain in chains):
        lines.append(say("loop.open"))
    elif gap > _NOTICEABLE:
        lines.append(say("loop.gap", share=gap))
    conflicts = [conflict for _, _, conflict in _by_cause(chains)]
    is_measured = any(chain.skin_depth is not None for chain in chains)
    if is_measured and not any(conflict.kind == "skin" for conflict in conflicts):
        lines[0] += " " + say("skin.clear")
    lines += [line(conflict) for conflict in conflicts if not _is_fixed_skin(conflict)]
    lines += [each for chain in chains for each in remarks(chain)]
    lines += worst_of("loop.seam", ((c.loop_seam, c.root) for c in chains), _NOTICEABLE / 10)
    lines += worst_of("loop.spread", ((c.loop_spread, c.root) for c in chains), _NOTICEABLE)
    # Colliders only stand in for the skin, so they do not judge a chain whose skin was measured.
    judged = [chain for chain in chains if chain.skin_depth is None and not chain.conflicts]
    lines += worst_of("deep", ((c.penetration, c.root) for c in judged), _NOTICEABLE)
    fixed = list(filter(_is_fixed_skin, conflicts))
    if fixed:
        worst = max(fixed, key=lambda each: each.amount)
        frames = _runs(sorted({frame for each in fixed for frame in each.frames}))
        lines.append(say("skin.fixed", frames=frames, collider=worst.collider, amount=worst.amount))
    return "\n".join(lines)


def _is_fixed_skin(conflict: Conflict) -> bool:
    """Whether only a change to the model could mend it. That is told last."""
    return conflict.kind == "skin" and conflict.fixed


def _limitation(chain: ChainReport, report: Report, language: str = "en") -> str:
    """What a chain got in place of the keys that it could not take."""
    key = "keys.linear" if chain.keys < report.frames else "keys.every_frame"
    return text(key, language).format(root=chain.root)


def _by_cause(chains: Sequence[ChainReport]) -> list[tuple[object, int, Conflict]]:
    """Each cause, worst first, with the chain and the conflict that are worst, on all its frames.

    Neighbouring bones fail together, and so do the chains of one mesh, so one line tells all.
    Skin that no bone can cover comes last.
    """
    causes: dict[object, list[tuple[int, Conflict]]] = {}
    for index, chain in enumerate(chains):
        for each in chain.conflicts:
            where = ("mesh", each.fixed) if each.kind == "skin" else index
            causes.setdefault((each.kind, each.collider, where), []).append((index, each))
    found = []
    for cause, alike in causes.items():
        index, worst = max(alike, key=lambda each: each[1].amount)
        frames = tuple(sorted({frame for _, each in alike for frame in each.frames}))
        found.append((cause, index, dataclasses.replace(worst, frames=frames)))
    return sorted(found, key=lambda each: (_is_fixed_skin(each[2]), -each[2].severity))


def _conflict(conflict: Conflict, language: str) -> str:
    """What is wrong, in a sentence."""
    key = f"conflict.{conflict.kind}" + ".fixed" * _is_fixed_skin(conflict)
    words = text(key, language)
    words = words.replace("on frames", "on frame") if len(conflict.frames) == 1 else words
    return words.format(**{**vars(conflict), "frames": _runs(conflict.frames)})


def _describe_fit(chains: int, colliders: int, notes: Sequence[str], language: str) -> str:
    """What Fit did, and then the library's notes, in our own words where we have them."""

    def line(note: str) -> str:
        key = next((key for start, key in _FIT_NOTES.items() if note.startswith(start)), None)
        return text(key, language) if key else f"{note[:1].upper()}{note[1:]}."

    done = [text("fitted", language).format(chains, colliders)] if chains else []
    return "\n".join(done + list(map(line, notes)))


def _runs(frames: Sequence[int]) -> str:
    """Ascending frames, written like "3–7, 12"."""
    runs: list[list[int]] = []
    for frame in frames:
        if runs and frame == runs[-1][-1] + 1:
            runs[-1][1:] = [frame]
        else:
            runs.append([frame])
    shown = ["–".join(map(str, run)) for run in runs[:_MOST_RUNS]]
    return ", ".join(shown + ["…"] * (len(runs) > _MOST_RUNS))
