"""What to try against a conflict, given the settings of its chain."""

from __future__ import annotations

from typing import Any, Iterator, Mapping, Sequence

from .report import Conflict
from .table import settings

#: More than these would hide the likeliest.
_MOST_STEPS = 3

#: In English and Chinese. `{name}` is the label of that setting, and `{collider}` the conflict's.
_WORDS = {
    "eased": (
        "The bake eases into the keys beside its range here: bake a longer range, or set {fade} "
        "to 0.",
        "此处正过渡到范围之外的关键帧：请加长烘焙范围，或将“{fade}”设为 0。",
    ),
    "blend": (
        "Raise {blend} to 1, or key the chain clear of {collider}.",
        "将“{blend}”提高到 1，或调整骨骼链的关键帧以避开 {collider}。",
    ),
    "blend.slowly": ("Key {blend} more slowly.", "让“{blend}”的关键帧变化得更慢。"),
    "whole_bone": ("Set {collision} to Whole bone.", "将“{collision}”设为“整根骨骼”。"),
    "skin": ("Set {collision} to Skin.", "将“{collision}”设为“蒙皮”。"),
    "snap": ("Turn {snap} off.", "关闭“{snap}”。"),
    "hinge": (
        "Widen {hinge_range}, or raise {hinge_play}.",
        "扩大“{hinge_range}”，或提高“{hinge_play}”。",
    ),
    "thinner": ("Lower the chain's {radius}.", "减小骨骼链的“{radius}”。"),
    "room": (
        "Shrink or move {collider}, or ease the pose, so that the chain has room.",
        "缩小或移动 {collider}，或减小动作幅度，为骨骼链留出空间。",
    ),
    "squeezed": (
        "Shrink or move the colliders that squeeze the chain here.",
        "缩小或移动在此处挤压骨骼链的碰撞体。",
    ),
    "root": (
        "Shrink or move {collider}, or leave it out of the chain's {colliders}.",
        "缩小或移动 {collider}，或将其从骨骼链的“{colliders}”中排除。",
    ),
    "between": (
        "Shrink {collider}, or add a chain between these two.",
        "缩小 {collider}，或在这两条骨骼链之间再加一条。",
    ),
    "denser": (
        "Give the cloth more chains or bones, or ease the pose of {collider}.",
        "为布料增加骨骼链或骨骼，或减小 {collider} 的动作幅度。",
    ),
    "cover": (
        "Press Fit, or give {collider} a collider that covers it. If it has one, ease its pose.",
        "点击“自动适配”，或为 {collider} 添加能包住它的碰撞体；如已有，请减小其动作幅度。",
    ),
    "weights": (
        "No bone can move the mesh there: change its weights or its shape.",
        "该处网格不受骨骼链控制，请调整权重或模型。",
    ),
    "limit": (
        "Raise {limit}, or shrink the collider that turns the bone.",
        "提高“{limit}”，或缩小推动该骨骼的碰撞体。",
    ),
    "shear": (
        "Look for uneven scale above the chain, and even it out.",
        "检查骨骼链的上级是否有非等比缩放，并改为等比。",
    ),
    "pin": ("Move the pin closer.", "将固定点移近。"),
    "flex": ("Or raise {flex}, so that the chain stretches.", "或提高“{flex}”，让骨骼链可以拉伸。"),
}


def for_fixed(conflict: Conflict, language: str) -> str:
    """What to try where no turn of a bone can help, and so no setting of the chain."""
    return _say("weights" if conflict.kind == "skin" else "root", conflict, language)


def for_conflict(
    conflict: Conflict,
    chain: Mapping[str, Any],
    language: str,
    *,
    is_eased: bool = False,
    is_collider: bool = True,
) -> str:
    """A few sentences, the likeliest first. `chain` has every value that is in force.

    `is_eased` says that it happens where the bake eases into other keys, and `is_collider` that
    the conflict's `collider` is one, and no joint whose skin shows.
    """
    if conflict.fixed:
        return for_fixed(conflict, language)
    steps = ["eased"] * (is_eased and conflict.kind != "hinge")
    steps += _steps(conflict.kind, chain, is_collider=is_collider)
    return join([_say(step, conflict, language) for step in steps[:_MOST_STEPS]], language)


def join(sentences: Sequence[str], language: str) -> str:
    """Chinese has no space between sentences."""
    return ("" if language.startswith("zh") else " ").join(sentences)


def _steps(kind: str, chain: Mapping[str, Any], *, is_collider: bool) -> Iterator[str]:
    if kind in ("penetration", "link", "through", "skin"):
        yield from _contact_steps(kind, chain, is_collider=is_collider)
    elif kind == "pop":
        if isinstance(chain["blend"], Mapping):
            yield "blend.slowly"
        if chain.get("snap") and chain["collision"] == "tip":
            yield "snap"
        yield "squeezed"
    elif kind == "pin":
        yield "pin"
        if chain["flex"] != 1:
            yield "flex"
    elif kind == "limit":
        yield "limit"
    elif kind == "hinge":
        yield "shear"


def _contact_steps(kind: str, chain: Mapping[str, Any], *, is_collider: bool) -> Iterator[str]:
    if chain["blend"] != 1:
        yield "blend"
    if kind == "skin" and chain["collision"] != "skin":
        yield "skin"
    elif chain["collision"] in ("none", "tip"):
        yield "whole_bone"
    if chain.get("hinge"):
        yield "hinge"
    if kind in ("penetration", "link") and chain["radius"] != 0:
        yield "thinner"
    yield {"link": "between", "through": "denser"}.get(kind, "room" if is_collider else "cover")


def _say(step: str, conflict: Conflict, language: str) -> str:
    is_chinese = language.startswith("zh")
    rows = [*settings("top"), *settings("chain")]
    names = {row.name: row.label["zh" if is_chinese else "en"] for row in rows}
    return _WORDS[step][is_chinese].format(collider=conflict.collider, **names)
