//! The settings of colliders.

use super::{COORDINATE, SIZE};
use crate::setup::{Scope, Setting, SettingKind as Kind};

const fn collider(name: &'static str, kind: Kind) -> Setting {
    Setting::new(Scope::Collider, name, kind)
}

const fn point(name: &'static str, kind: Kind) -> Setting {
    collider(name, kind).within(COORDINATE).unit("length").default("[0, 0, 0]")
}

const fn radius(name: &'static str) -> Setting {
    collider(name, Kind::Number).within(SIZE).unit("length").keyed()
}

pub(super) const COLLIDER: &[Setting] = &[
    collider("name", Kind::Text)
        .en(
            "Name",
            "Lets a chain pick this collider, and names it in the report. It defaults to its \
             node's name.",
        )
        .zh("名称", "供骨骼链选择此碰撞体，也用于报告。默认为其节点的名称。"),
    collider("shape", Kind::Choice)
        .choices(&["capsule", "sphere", "plane", "box"])
        .default(r#""capsule""#)
        .main()
        .en(
            "Shape",
            "A capsule suits a limb, a sphere a head, a plane the floor, and a box a seat or a \
             pack.",
        )
        .zh(
            "形状",
            "胶囊体（capsule）适合四肢，球体（sphere）适合头部，平面（plane）适合地面，\
             长方体（box）适合座椅或背包。",
        ),
    collider("node", Kind::Node)
        .main()
        .en("Node", "The collider moves with this node. With none it stays still in the world.")
        .zh("节点", "碰撞体随此节点移动。不指定则固定在世界空间中。"),
    collider("to", Kind::Node)
        .shapes(&["capsule"])
        .main()
        .en(
            "To",
            "Stretches the capsule to this node, as from a hip to its knee. The second end \
             follows it.",
        )
        .zh("终点节点", "把胶囊体拉到此节点，例如从髋部到膝盖。第二端会跟随它。"),
    point("start", Kind::Vector)
        .shapes(&["capsule"])
        .en("Start", "Moves the capsule's first end. It is in the node's space.")
        .zh("起点", "移动胶囊体的第一端。位于节点空间中。"),
    point("offset", Kind::Offset)
        .en(
            "Offset",
            "Moves a sphere, a box or a plane, or a capsule's second end. It is in the space of \
             the node that it follows. A plane also takes a distance along its normal.",
        )
        .zh(
            "偏移",
            "移动球体、长方体、平面或胶囊体的第二端。位于所跟随节点的空间中。\
             平面也可以用沿法线的距离。",
        ),
    radius("radius")
        .shapes(&["capsule", "sphere"])
        .main()
        .en(
            "Radius",
            "Higher makes the collider fatter. It grows with the node's largest scale, and must \
             be given.",
        )
        .zh("半径", "越大碰撞体越粗。随节点的最大缩放而变化，必须给出。"),
    radius("end_radius")
        .shapes(&["capsule"])
        .en(
            "End radius",
            "Tapers the capsule, as a thigh narrows to the knee. It is the radius at the second \
             end.",
        )
        .zh("终点半径", "让胶囊体一头粗一头细，像大腿到膝盖那样。它是第二端的半径。"),
    collider("normal", Kind::Direction)
        .within(COORDINATE)
        .shapes(&["plane"])
        .main()
        .en(
            "Normal",
            "Tilts the plane. It points to the side where chains stay, in the node's space. It \
             defaults to the up axis.",
        )
        .zh("法线", "使平面倾斜。它指向骨骼链所在的一侧，位于节点空间中。默认为向上轴。"),
    collider("size", Kind::Vector)
        .within(SIZE)
        .unit("length")
        .shapes(&["box"])
        .main()
        .en(
            "Size",
            "Higher makes the box larger. These are its three full sides, in the node's space, \
             and must be given.",
        )
        .zh("尺寸", "越大长方体越大。它们是节点空间中的长、宽、高，必须给出。"),
    collider("inside", Kind::Flag)
        .default("false")
        .shapes(&["capsule", "sphere", "box"])
        .en("Inside", "Keeps chains in the shape, and not out of it, as a hood does hair.")
        .zh("保持在内部", "让骨骼链留在形状内部而不是外部，例如兜帽里的头发。"),
];
