//! The settings of winds and explosions.

use super::{CLOCK, COORDINATE, SIZE};
use crate::setup::{Scope, Setting, SettingKind as Kind};

const fn push(scope: Scope, name: &'static str) -> Setting {
    Setting::new(scope, name, Kind::Number).within([-1000.0, 1000.0]).default("1").keyed().main()
}

const fn min(scope: Scope) -> Setting {
    push(scope, "min")
        .slider(-1.0, 1.0)
        .en(
            "Min",
            "Higher pushes harder in the lulls between gusts. Below 0 it pulls back. If only Max \
             is given, the push is steady.",
        )
        .zh("最小值", "越大，两阵之间的间歇推得越用力。负值会往回拉。只给出最大值时，推力恒定。")
}

const fn max(scope: Scope) -> Setting {
    push(scope, "max")
        .slider(-1.0, 1.0)
        .en(
            "Max",
            "Higher makes stronger gusts. Start near 0.1: on a physics chain, 1 is as strong as \
             gravity. If only Min is given, the push is steady.",
        )
        .zh(
            "最大值",
            "越大每一阵越猛。可从 0.1 左右开始：对物理骨骼链，1 与重力一样大。只给出最小值时，\
             推力恒定。",
        )
}

const fn strength(scope: Scope) -> Setting {
    push(scope, "strength")
        .slider(0.0, 2.0)
        .en(
            "Strength",
            "Higher pushes harder, and 0 is off. Key it to fade the force in and out. It \
             multiplies Min and Max.",
        )
        .zh(
            "强度",
            "越大推得越用力，0 为关闭。为它设关键帧即可淡入淡出。它是最小值和最大值的倍数。",
        )
}

const fn frequency(scope: Scope) -> Setting {
    Setting::new(scope, "frequency", Kind::Number)
        .within([0.0, 1000.0])
        .slider(0.0, 5.0)
        .unit("Hz")
        .default("1")
        .main()
        .en(
            "Frequency",
            "Higher flutters, and lower billows. It is how often per second the push goes from \
             Min to Max and back.",
        )
        .zh("频率", "越大抖得越急，越小起伏越缓。它是推力每秒在最小值与最大值之间往返的次数。")
}

const fn wind(name: &'static str, kind: Kind) -> Setting {
    Setting::new(Scope::Wind, name, kind)
}

const fn explosion(name: &'static str, kind: Kind) -> Setting {
    Setting::new(Scope::Explosion, name, kind)
}

pub(super) const WIND: &[Setting] = &[
    wind("node", Kind::Node)
        .main()
        .en("Node", "Turn this node to aim the wind. With none the direction is in world space.")
        .zh("节点", "旋转此节点即可改变风向。不指定则方向位于世界空间中。"),
    wind("direction", Kind::Direction)
        .within(COORDINATE)
        .default("[1, 0, 0]")
        .main()
        .en(
            "Direction",
            "Aims the wind: chains are blown this way. It is in the node's space, and its length \
             is ignored.",
        )
        .zh("方向", "风的朝向：骨骼链被吹向此方向。位于节点空间中，与向量长度无关。"),
    min(Scope::Wind),
    max(Scope::Wind),
    strength(Scope::Wind),
    frequency(Scope::Wind),
    wind("wavelength", Kind::Number)
        .within(SIZE)
        .unit("length")
        .default("0")
        .en(
            "Wavelength",
            "Sends ripples downwind, as on a flag: lower makes them tighter. At 0 a gust hits \
             everywhere at once. It is the distance between gusts, in scene units.",
        )
        .zh(
            "波长",
            "让波纹顺风传递，像旗帜一样：越小波纹越密。为 0 时各处同时起伏。\
             它是相邻两阵风的距离，以场景单位计。",
        ),
    wind("turbulence", Kind::Number)
        .within([0.0, 10.0])
        .slider(0.0, 1.0)
        .default("0")
        .en(
            "Turbulence",
            "Higher makes the wind wilder and less regular. 0 is smooth. It is the size of the \
             random part, as a share of the push.",
        )
        .zh("湍流", "越大风越乱、越不规则。0 为平稳。它是随机部分的大小，以推力的比例计。"),
    wind("seed", Kind::Integer)
        .within([0.0, u32::MAX as f64])
        .slider(0.0, 100.0)
        .default("0")
        .en(
            "Seed",
            "Change it for another take of the turbulence. One seed always gives the same \
             motion.",
        )
        .zh("随机种子", "换一个数即可得到另一种湍流。相同的种子总是得到相同的动作。"),
];

pub(super) const EXPLOSION: &[Setting] = &[
    explosion("node", Kind::Node)
        .main()
        .en(
            "Node",
            "Chains are blown away from this node. With none the blast stays still in the \
             world.",
        )
        .zh("节点", "骨骼链被推离此节点。不指定则爆炸固定在世界空间中。"),
    explosion("offset", Kind::Vector)
        .within(COORDINATE)
        .unit("length")
        .default("[0, 0, 0]")
        .en("Offset", "Moves the centre of the blast. It is in the node's space.")
        .zh("偏移", "移动爆炸的中心。位于节点空间中。"),
    min(Scope::Explosion),
    max(Scope::Explosion),
    strength(Scope::Explosion),
    frequency(Scope::Explosion),
    explosion("start", Kind::Time)
        .within(CLOCK)
        .unit("s")
        .main()
        .en("Start", "When the blast goes off. With none it has always been going.")
        .zh("开始时间", "爆炸发生的时间。不指定则一直起作用。"),
    explosion("radius", Kind::Number)
        .within(SIZE)
        .unit("length")
        .default("0")
        .en(
            "Radius",
            "Higher reaches chains that are further away. The push fades to nothing at this \
             distance. At 0 it reaches everywhere.",
        )
        .zh("半径", "越大波及得越远。推力在此距离处衰减到零。为 0 时不随距离衰减。"),
    explosion("decay", Kind::Time)
        .within([0.0, CLOCK[1]])
        .slider(0.0, 3.0)
        .unit("s")
        .default("0")
        .en(
            "Decay",
            "Higher makes the blast last longer. The push falls to 37% in this time. At 0 it \
             never dies down.",
        )
        .zh("衰减时间", "越大爆炸持续得越久。推力经过这段时间衰减到 37%。为 0 时不随时间衰减。"),
];
