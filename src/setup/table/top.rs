//! The settings of the top level.

use super::CLOCK;
use crate::setup::{Scope, Setting, SettingKind as Kind};

const fn top(name: &'static str, kind: Kind) -> Setting {
    Setting::new(Scope::Top, name, kind)
}

const fn duration(name: &'static str, longest: f64) -> Setting {
    top(name, Kind::Time).within([0.0, longest]).slider(0.0, 3.0).unit("s")
}

pub(super) const TOP: &[Setting] = &[
    top("range", Kind::Range)
        .within(CLOCK)
        .unit("s")
        .main()
        .en("Range", "Only these frames get keys. It defaults to the host's range, or the clip's.")
        .zh("范围", "只在这段时间内写入关键帧。默认为宿主软件或动画片段的范围。"),
    top("loop", Kind::Loop)
        .choices(&["open", "auto"])
        .default("false")
        .main()
        .en(
            "Loop",
            "Makes a cycle play with no pop at its seam, where both ends are one pose. In an \
             open loop the first frame follows the last instead. \"auto\" chooses by the two ends \
             of the whole body.",
        )
        .zh(
            "循环",
            "让首尾姿势相同的循环在接缝处不跳动。开放循环（open）则是第一帧紧接在最后一帧之后。\
             自动（auto）按全身的首尾姿势来选择。",
        ),
    duration("preroll", 300.0)
        .default("0")
        .en(
            "Pre-roll",
            "Starts chains already hanging, so that they do not drop on the first frames. It is \
             the time that they get to settle on the first pose.",
        )
        .zh(
            "预演算",
            "让骨骼链一开始就已垂好，不会在头几帧往下掉。它是在第一个姿势上稳定下来所用的时间。",
        ),
    duration("lead_in", 3600.0)
        .en(
            "Lead-in",
            "Starts chains already moving, from the animation before the range. That time is \
             solved, but not keyed. It defaults to what there is, up to 4 s.",
        )
        .zh(
            "前导",
            "让骨骼链接着范围之前的动画，一开始就在运动。这段时间参与解算，但不写入关键帧。\
             默认取范围之前的全部动画，最多 4 秒。",
        ),
    duration("fade", 3600.0)
        .en(
            "Fade",
            "Higher eases more gently into the keys on each side of the range. It defaults to \
             0.5 s at each end that has animation beside it.",
        )
        .zh("淡入淡出", "越大，与范围两侧关键帧的衔接越柔和。旁边有动画的一端默认为 0.5 秒。"),
    top("resets", Kind::Times)
        .within(CLOCK)
        .unit("s")
        .en(
            "Resets",
            "Keeps chains from whipping at a cut or a teleport. They start afresh at these \
             times.",
        )
        .zh("重置点", "防止骨骼链在镜头切换或瞬移时猛甩。骨骼链在这些时刻重新开始解算。"),
    top("clips", Kind::Clips)
        .en(
            "Clips",
            "Gives some clips settings of their own, such as a loop for each walk. Each entry \
             has a name or a wildcard, and any top-level keys. Later entries win.",
        )
        .zh(
            "动画片段",
            "让某些片段使用自己的参数，例如让所有走路片段循环。\
             每项包含名称（可用通配符）和任意顶层参数。靠后的项优先。",
        ),
    top("from", Kind::Text)
        .en(
            "From",
            "Makes this clip follow the named one with no pop. It starts with that clip's last \
             baked pose and speed.",
        )
        .zh("起始片段", "让本片段接在指定片段之后而不跳动。它以该片段烘焙后结尾的姿势和速度开始。"),
    top("to", Kind::Text)
        .en(
            "To",
            "Makes this clip lead into the named one with no pop. It ends with that clip's first \
             baked pose and speed.",
        )
        .zh("目标片段", "让本片段接到指定片段而不跳动。它以该片段烘焙后开头的姿势和速度结束。"),
    top("substeps", Kind::Integer)
        .within([0.0, 256.0])
        .slider(0.0, 16.0)
        .default("0")
        .en(
            "Substeps",
            "Higher follows very fast motion more exactly, and bakes more slowly. It is the \
             least count of steps per frame. 0 is automatic.",
        )
        .zh("子步数", "越大，极快的动作算得越准，烘焙也越慢。它是每帧最少的解算步数。0 为自动。"),
    top("reduce", Kind::Number)
        .within([0.0, 1.0])
        .slider(0.0, 0.05)
        .default("0")
        .en(
            "Reduce keys",
            "Higher leaves fewer keys, which are easier to edit but less exact. 0 keys every \
             frame. It is the most that a joint may stray, as a share of its chain's length.",
        )
        .zh(
            "精简关键帧",
            "越大关键帧越少，更便于修改，但不那么精确。0 为逐帧写入。它是关节允许的最大偏差，\
             以骨骼链长度的比例计。",
        ),
    top("interpolation", Kind::Choice)
        .choices(&["linear", "spline"])
        .default(r#""linear""#)
        .en(
            "Interpolation",
            "A spline gives smooth curves, and needs far fewer keys when they are reduced. \
             Linear runs straight from key to key.",
        )
        .zh(
            "插值",
            "样条（spline）的曲线平滑，精简后所需的关键帧少得多。\
             线性（linear）在关键帧之间走直线。",
        ),
    top("unit", Kind::Number)
        .within([1e-9, 1e9])
        .unit("m")
        .en(
            "Unit",
            "Higher makes the character count as larger, so physics chains fall and swing more \
             slowly. It is metres per scene unit: 0.01 for centimetres. It defaults to the \
             host's.",
        )
        .zh(
            "单位",
            "越大，角色被视为越高大，物理骨骼链下落和摆动得越慢。它是一个场景单位等于多少米，\
             厘米为 0.01。默认取自宿主软件。",
        ),
    top("up", Kind::Choice)
        .choices(&["x", "y", "z"])
        .en(
            "Up axis",
            "Change it if chains fall sideways. Gravity pulls down this axis. It defaults to the \
             host's.",
        )
        .zh("向上轴", "骨骼链朝侧面下落时，请修改此项。重力沿此轴向下。默认取自宿主软件。"),
    top("namespace", Kind::Text)
        .en(
            "Namespace",
            "Lets one setup serve each copy of a rig. It goes before every node's name.",
        )
        .zh("命名空间", "让同一份设置可用于绑定的每个副本。它会加在每个节点名称的前面。"),
];
