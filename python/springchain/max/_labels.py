"""The words that only 3ds Max needs. The rest are the panel's, or in the library's table."""

from __future__ import annotations

from .. import labels
from ._runtime import rt

_WORDS = {
    "bake.help": (
        "Select the first bone of each chain, then Bake.",
        "选择每条骨骼链的第一根骨骼，然后烘焙。",
    ),
    "unbake.help": ("Bring back the selected chains' own animation.", "恢复所选骨骼链的原始动画。"),
    "collision.help": (
        "Keep the selected chains out of the colliders.",
        "使所选骨骼链不穿入碰撞体。",
    ),
    "add_capsule.help": (
        "Fit a collider to the skin of each selected bone, or use the selected capsules.",
        "按蒙皮为每根所选骨骼适配碰撞体，或把所选胶囊体用作碰撞体。",
    ),
    "add_box.help": (
        "Make a Box on each selected bone or in the world, or use the selected Boxes.",
        "在每根所选骨骼上或世界中创建长方体，或把所选长方体用作碰撞体。",
    ),
    "add_floor": ("Add floor", "添加地面"),
    "add_floor.help": ("Make a Plane that chains stay above.", "创建骨骼链不会穿过的平面。"),
    "add_wind.help": ("Make a Wind, to turn in the viewport.", "创建可在视口中旋转的风。"),
    "add_explosion.help": ("Make a blast that starts on this frame.", "创建从当前帧开始的爆炸。"),
    "link_chains": ("Link chains", "连接骨骼链"),
    "link_chains.help": (
        "Tie the selected chains, as in a skirt.",
        "把所选骨骼链连在一起，如裙子。",
    ),
    "mirror.help": (
        "Copy the selected colliders to the character's other side, or update their twins.",
        "把所选碰撞体复制到角色的另一侧，或更新已有的镜像。",
    ),
    "highlighted": ("Range of selected keys", "使用所选关键帧的范围"),
    "highlighted.help": (
        "Take the range of the keys that are selected on the track bar.",
        "使用轨迹栏上所选关键帧的范围。",
    ),
    "select_colliders": ("Select a collider first.", "请先选择碰撞体。"),
    "needs_auto_key": (
        '"{}" has keys, and 3ds Max would move them all. Turn Auto Key on to pose one frame.',
        "“{}”已有关键帧，3ds Max 会整体偏移所有关键帧。请开启自动关键点，以便只调整当前帧。",
    ),
    "show": ("Rollout…", "烘焙窗口…"),
    "show_panel": ("Full panel…", "完整面板…"),
    "show_panel.help": ("Every setting, with a live preview.", "全部参数及实时预览。"),
    "added": ("Added {}.", "已添加 {}。"),
    "linked.row": ("Linked {} chains in a row.", "已将 {} 条骨骼链连成一排。"),
    "linked.ring": ("Linked {} chains in a ring.", "已将 {} 条骨骼链连成一圈。"),
    "unchanged": ("Nothing was changed.", "场景未作任何更改。"),
    "select_chains": (
        "Select the first bones of two or more chains.",
        "请选择至少两条骨骼链的第一根骨骼。",
    ),
    "not_installed": ("springchain could not be installed.\n{}", "无法安装 springchain。\n{}"),
    "uninstall": ("Uninstall…", "卸载…"),
    "uninstall.ask": (
        "Remove springchain? Scenes keep their keys.",
        "要卸载 springchain 吗？场景中的关键帧会保留。",
    ),
    "uninstalled": (
        "springchain is uninstalled. Once 3ds Max has closed, this folder can be deleted: {}",
        "springchain 已卸载。关闭 3ds Max 后可删除此文件夹：{}",
    ),
}


def language() -> str:
    """The language of 3ds Max's own interface, if we have it: "en" or "zh"."""
    return "zh" if rt.sysInfo.getMaxLanguage()[2] in ("CHS", "CHT") else "en"


def text(key: str, *values: object) -> str:
    """Words in that language."""
    words = _WORDS[key][language() == "zh"] if key in _WORDS else labels.text(key, language())
    return words.format(*values)
