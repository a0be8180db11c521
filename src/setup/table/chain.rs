//! The settings of chains, and of the links between them.

use super::SIZE;
use crate::setup::{Scope, Setting, SettingKind as Kind, presets};

const fn chain(name: &'static str, kind: Kind) -> Setting {
    Setting::new(Scope::Chain, name, kind)
}

/// A number that may be ramped or keyed.
const fn param(name: &'static str, default: &'static str) -> Setting {
    chain(name, Kind::Number).default(default).ramped().keyed()
}

pub(super) const CHAIN: &[Setting] = &[
    chain("root", Kind::Nodes)
        .en(
            "Root",
            "Where the chain starts: this joint and all below it swing. Each root makes a chain \
             of its own.",
        )
        .zh("根骨骼", "骨骼链的起点：此关节及其所有子级都会摆动。每个根骨骼构成一条骨骼链。"),
    chain("end", Kind::Nodes)
        .en(
            "End",
            "Stops the chain early. This is a branch's last joint to swing, and those below it \
             ride along.",
        )
        .zh("末端", "让骨骼链提前结束。此关节是分支中最后一个摆动的关节，其下的节点只跟随。"),
    chain("exclude", Kind::Nodes)
        .en("Exclude", "Keeps these joints, and all below them, from swinging.")
        .zh("排除", "让这些关节及其所有子级不摆动。"),
    chain("joints", Kind::Nodes)
        .en(
            "Joints",
            "Swings rig controls, in place of a root's joints. List them from root to tip. They \
             need not be parented.",
        )
        .zh(
            "关节列表",
            "让绑定控制器摆动，用来代替根骨骼。从根到梢依次列出，它们之间可以没有父子关系。",
        ),
    chain("preset", Kind::Choice)
        .choices(&presets::NAMES)
        .main()
        .en(
            "Preset",
            "A ready-made look to start from. Any value that you set yourself wins over it.",
        )
        .zh("预设", "现成的效果，可作为调整的起点。自己设置的参数优先。"),
    chain("solver", Kind::Choice)
        .choices(&["spring", "physics"])
        .default(r#""spring""#)
        .main()
        .en(
            "Solver",
            "Spring trails your pose and always comes back to it. Physics has weight, so it \
             hangs and swings.",
        )
        .zh(
            "解算器",
            "弹簧（spring）拖在你的姿势后面，并总会回到该姿势。物理（physics）有重量，\
             会下垂和摆荡。",
        ),
    param("spring", "0.7")
        .share()
        .solver("spring")
        .main()
        .en(
            "Spring",
            "Higher is floppier: the chain trails further behind. 0 is rigid. It is the share of \
             a bone's lag that is left after 1/30 s.",
        )
        .zh(
            "弹簧",
            "越大越软，骨骼链拖得越远。0 为完全僵硬。它是骨骼的滞后在 1/30 秒后剩下的比例。",
        ),
    chain("spring_bones", Kind::Integer)
        .within([0.0, 1000.0])
        .slider(0.0, 24.0)
        .default("6")
        .solver("spring")
        .en(
            "Spring bones",
            "Keeps a long chain from curling up: lower makes it firmer, and 0 is off. A chain \
             with more bones than this gets less Spring and Twist. It is off if a setup gives a \
             spring without it.",
        )
        .zh(
            "弹簧基准骨骼数",
            "防止长骨骼链卷曲：越小越硬，0 为关闭。骨骼数多于此值时，弹簧值和扭转值会自动减小。\
             设置中只给出弹簧值时，此项关闭。",
        ),
    param("twist", "0.7")
        .share()
        .main()
        .en(
            "Twist",
            "Higher makes bones roll later, so a twist runs slowly down the chain. 0 rolls with \
             your keys. It is the share of a roll's lag that is left after 1/30 s.",
        )
        .zh(
            "扭转",
            "越大，骨骼绕自身轴转得越迟，扭转沿骨骼链慢慢传下去。0 为紧跟关键帧。\
             它是扭转的滞后在 1/30 秒后剩下的比例。",
        ),
    param("inertia", "0")
        .share()
        .solver("spring")
        .main()
        .en(
            "Inertia",
            "Higher is bouncier: the chain swings past its pose when the body stops. At 0 it \
             only eases in.",
        )
        .zh("惯性", "越大越有弹性：身体停下时，骨骼链会甩过头。为 0 时只是缓缓归位。"),
    param("flex", "0")
        .share()
        .main()
        .en(
            "Flex",
            "Higher is more rubbery: bones stretch and squash. At 0 they keep their length.",
        )
        .zh("伸缩", "越大越像橡皮：骨骼会拉长和压扁。为 0 时长度不变。"),
    param("stiffness", "2")
        .within([0.0, 1000.0])
        .slider(0.0, 10.0)
        .unit("Hz")
        .solver("physics")
        .main()
        .en(
            "Stiffness",
            "Higher is stiffer: the chain sags less and springs back faster. 0 is a rope. It is \
             swings per second, with gravity off.",
        )
        .zh("刚度", "越大越硬：下垂更少，回弹更快。0 相当于绳子。它是无重力时每秒摆动的次数。"),
    param("damping", "0.3")
        .within([0.0, 10.0])
        .slider(0.0, 1.0)
        .solver("physics")
        .main()
        .en(
            "Damping",
            "Higher settles sooner. At 0 the chain swings on and on, and at 1 it comes back \
             without swinging past. It is the swing's damping ratio.",
        )
        .zh(
            "阻尼",
            "越大停得越快。为 0 时一直摆动，为 1 时直接归位，不会摆过头。它是摆动的阻尼比。",
        ),
    param("drag", "0.5")
        .within([0.0, 1000.0])
        .slider(0.0, 10.0)
        .unit("1/s")
        .solver("physics")
        .en(
            "Drag",
            "Higher is floatier: the chain streams behind a run and falls slowly, as if under \
             water. It is how fast the air slows it, per second.",
        )
        .zh(
            "空气阻力",
            "越大越飘：跑动时向后飘扬，下落缓慢，像在水中。它是空气每秒使其减速的程度。",
        ),
    param("gravity", "1")
        .within([-100.0, 100.0])
        .slider(0.0, 2.0)
        .unit("g")
        .solver("physics")
        .main()
        .en(
            "Gravity",
            "Higher is heavier: the chain sags more and falls faster. 0 is weightless, and below \
             0 it rises. 1 is Earth's, 9.81 m/s².",
        )
        .zh(
            "重力",
            "越大越重：下垂更多，落得更快。0 为失重，负值会上浮。1 为地球重力，即 9.81 m/s²。",
        ),
    param("hold", "0")
        .share()
        .solver("physics")
        .main()
        .en(
            "Hold",
            "Higher keeps the shape that you posed, as hairspray does. At 0 the chain sags \
             freely, and at 1 it rests on your keys.",
        )
        .zh(
            "保持造型",
            "越大越能保持你摆好的造型，像发胶一样。为 0 时自由下垂，为 1 时静止在关键帧姿势上。",
        ),
    chain("pin", Kind::Node)
        .solver("physics")
        .en("Pin", "Ties the chain's last joint to this node, as a leash is tied to a hand.")
        .zh("固定点", "把骨骼链的最后一个关节拴在此节点上，像牵绳握在手里。"),
    param("pose_match", "1")
        .share()
        .en(
            "Pose match",
            "Lower ignores more of the chain's own animation. 1 follows its keys, and 0 keeps to \
             its pose on the first frame.",
        )
        .zh("姿势匹配", "越小越忽略骨骼链自身的动画。1 跟随其关键帧，0 保持第一帧的姿势。"),
    param("limit", "180")
        .within([0.0, 180.0])
        .slider(0.0, 180.0)
        .unit("°")
        .en(
            "Limit",
            "Lower keeps the chain closer to your pose. It is the most that each bone may swing \
             from its keyed direction. 180° is free.",
        )
        .zh(
            "角度限制",
            "越小越贴近你的姿势。它是每根骨骼偏离关键帧方向的最大角度，180° 为不限制。",
        ),
    chain("hinge", Kind::Direction)
        .en(
            "Hinge",
            "Makes each joint swing one way only, like a door or a plate of armour. It is the \
             axis to turn about, in the joint's own space.",
        )
        .zh(
            "铰链轴",
            "让每个关节只朝一个方向摆动，像门或甲片。它是旋转所绕的轴，位于关节自身空间中。",
        ),
    chain("hinge_range", Kind::Interval)
        .within([-180.0, 180.0])
        .default("[-180, 180]")
        .unit("°")
        .en(
            "Hinge range",
            "Stops the hinge at each end, like a doorstop. They are angles from the keyed pose, \
             right-handed about the axis.",
        )
        .zh("铰链范围", "像门挡一样限制铰链的两端。它们是相对关键帧姿势的角度，方向按右手定则。"),
    chain("hinge_play", Kind::Number)
        .within([0.0, 180.0])
        .slider(0.0, 90.0)
        .default("0")
        .unit("°")
        .en(
            "Hinge play",
            "Higher makes a looser hinge, which also wobbles sideways. It is the angle by which \
             a bone may leave the hinge's plane.",
        )
        .zh("铰链间隙", "越大铰链越松，还能向两侧晃动。它是骨骼可以偏离铰链平面的角度。"),
    param("root_motion", "1")
        .share()
        .en(
            "Root motion",
            "Lower keeps the chain from streaming behind a character who travels. At 0 a run \
             looks like a run on the spot. It is the share of the Reference's travel that is \
             felt.",
        )
        .zh(
            "根运动",
            "越小，角色移动时骨骼链向后飘得越少。为 0 时跑动如同原地跑。\
             它是参考节点的位移产生影响的比例。",
        ),
    chain("root_turn", Kind::Number)
        .share()
        .default("1")
        .keyed()
        .en(
            "Root turn",
            "Lower keeps the chain from being flung as the character turns. It is the share of \
             the Reference's turning that is felt.",
        )
        .zh("根转向", "越小，角色转身时骨骼链甩得越少。它是参考节点的旋转产生影响的比例。"),
    chain("reference", Kind::Node)
        .en(
            "Reference",
            "Whose motion Root motion and Root turn calm. Pick the character's root to keep the \
             bounce of the hips. It defaults to the root's parent.",
        )
        .zh(
            "参考节点",
            "“根运动”和“根转向”所减弱的是此节点的运动。选择角色的根节点可保留臀部的起伏。\
             默认为根骨骼的父级。",
        ),
    chain("jiggle", Kind::Number)
        .share()
        .default("0")
        .keyed()
        .en(
            "Jiggle",
            "Higher makes the root itself bounce more, for bellies and pouches. 0 is off, and 1 \
             is the whole bounce. The root gets position keys.",
        )
        .zh(
            "位置抖动",
            "越大，根关节本身弹动得越多，适合肚子和腰包。0 为关闭，1 为完整的弹动。\
             根关节会写入位置关键帧。",
        ),
    chain("jiggle_frequency", Kind::Number)
        .within([0.01, 1000.0])
        .slider(0.5, 10.0)
        .unit("Hz")
        .default("3")
        .keyed()
        .en(
            "Jiggle frequency",
            "Higher is a quick, firm quiver, and lower a slow, heavy wobble. It is bounces per \
             second.",
        )
        .zh("抖动频率", "越大抖得越快越紧，越小晃得越慢越沉。它是每秒弹动的次数。"),
    chain("jiggle_damping", Kind::Number)
        .within([0.0, 10.0])
        .slider(0.0, 1.0)
        .default("0.3")
        .keyed()
        .en(
            "Jiggle damping",
            "Higher stops the jiggle sooner. At 0 it goes on and on, and at 1 it does not bounce \
             back. It is the damping ratio.",
        )
        .zh("抖动阻尼", "越大抖动停得越快。为 0 时一直抖动，为 1 时不会来回弹。它是阻尼比。"),
    chain("jiggle_limit", Kind::Number)
        .within(SIZE)
        .unit("length")
        .keyed()
        .en(
            "Jiggle limit",
            "Lower keeps the jiggle smaller. It is the farthest that the root may stray, in its \
             own space. It defaults to no limit.",
        )
        .zh(
            "抖动范围",
            "越小抖动幅度越小。它是根关节可以偏离的最大距离，位于其自身空间中。默认不限制。",
        ),
    chain("tip", Kind::Tip)
        .within([0.0, 100.0])
        .slider(0.0, 2.0)
        .default("1")
        .en(
            "Tip",
            "Gives the last joint a bone, so that it swings too. 0 leaves it unturned. It is a \
             multiple of the bone before, an offset in the joint's space, or its own bone in the \
             host.",
        )
        .zh(
            "末梢",
            "给最后一个关节加一根骨骼，使它也能摆动。0 表示不旋转它。\
             可以是前一根骨骼的倍数、关节空间中的偏移，或它在软件中自身的骨骼（own）。",
        ),
    chain("collision", Kind::Choice)
        .choices(&["bone", "tip", "none", "skin"])
        .default(r#""bone""#)
        .en(
            "Collision",
            "What stays out of the body: each whole bone, only its tip, or nothing. \"skin\" \
             clears the mesh too, and takes longer. Only springs take \"tip\".",
        )
        .zh(
            "碰撞",
            "哪些部分不穿入身体：整根骨骼（bone）、仅骨骼末端（tip，限弹簧）或都不管（none）。\
             蒙皮（skin）还会消除网格的穿插，但较慢。",
        ),
    chain("snap", Kind::Flag)
        .default("false")
        .solver("spring")
        .en(
            "Snap",
            "Helps tips keep out of a fast collider, by putting them straight on its surface. It \
             is for tip collision.",
        )
        .zh("吸附", "把骨骼末端直接放到碰撞体表面，使其不易穿入快速移动的碰撞体。仅用于末端碰撞。"),
    chain("colliders", Kind::Colliders)
        .en(
            "Colliders",
            "The chain hits only the colliders that are named here, and passes through the rest. \
             It defaults to all.",
        )
        .zh("碰撞体", "骨骼链只与此处列出的碰撞体碰撞，并穿过其余的。默认为全部。"),
    param("radius", "0")
        .keyed_as("chain_radius")
        .within(SIZE)
        .unit("length")
        .en(
            "Radius",
            "Higher keeps the chain further from colliders. It is half the thickness of bones \
             and links.",
        )
        .zh("半径", "越大，骨骼链离碰撞体越远。它是骨骼和连接粗细的一半。"),
    param("tension", "0.5")
        .share()
        .solver("spring")
        .en(
            "Tension",
            "Higher lifts more of the chain when it is hit, like stiff cloth. At 0 it bends only \
             where it is touched.",
        )
        .zh("张力", "越大，被碰到时抬起的部分越多，像较硬的布料。为 0 时只在接触处弯曲。"),
    param("friction", "0.2")
        .within([0.0, 10.0])
        .slider(0.0, 1.0)
        .solver("physics")
        .en(
            "Friction",
            "Higher clings to colliders, and is dragged along by them. 0 slides like ice. It is \
             the coefficient of friction.",
        )
        .zh("摩擦", "越大越容易挂在碰撞体上并被带着走。为 0 时像在冰上滑动。它是摩擦系数。"),
    chain("link", Kind::Choice)
        .choices(&["none", "row", "ring"])
        .default(r#""none""#)
        .en(
            "Link",
            "Makes neighbouring chains move as one cloth: a row for a cape, and a ring for a \
             skirt. A ring also ties the last to the first.",
        )
        .zh(
            "连接",
            "让相邻的骨骼链像一整块布一样运动：披风用成排（row），裙子用环形（ring）。\
             环形还会把最后一条连到第一条。",
        ),
    param("link_strength", "0.5")
        .share()
        .en(
            "Link strength",
            "Higher makes linked chains move more as one sheet. Lower lets them part, like \
             strips.",
        )
        .zh("连接强度", "越大，相连的骨骼链越像一整块布。越小越容易分开，像一根根布条。"),
    chain("poses", Kind::Poses)
        .en(
            "Poses",
            "Makes the chain hit your keyed pose, or a stored one, at these times. It eases in \
             and out.",
        )
        .zh("定姿", "让骨骼链在这些时刻正好处于关键帧姿势或已存储的姿势，前后平滑过渡。"),
    param("blend", "1")
        .keyed_as("chain_blend")
        .share()
        .main()
        .en(
            "Blend",
            "Lower tones the whole effect down. 1 is the full result, and 0 your own animation.",
        )
        .zh("混合", "越小整体效果越弱。1 为完整的解算结果，0 为你的原始动画。"),
];

pub(super) const LINK: &[Setting] = &[
    Setting::new(Scope::Link, "joints", Kind::Nodes)
        .main()
        .en(
            "Joints",
            "Ties these nodes together, each to the next. Give two or more, with at least one in \
             a chain.",
        )
        .zh("关节", "把这些节点依次连在一起。需要两个或更多，其中至少一个属于骨骼链。"),
    Setting::new(Scope::Link, "closed", Kind::Flag)
        .default("false")
        .main()
        .en("Closed", "Makes a ring, by also tying the last joint to the first.")
        .zh("闭合", "把最后一个关节也连到第一个，围成一圈。"),
    Setting::new(Scope::Link, "strength", Kind::Number)
        .share()
        .default("0.5")
        .keyed_as("tie_strength")
        .main()
        .en(
            "Strength",
            "Higher makes the joints pull each other along harder. Lower lets them part.",
        )
        .zh("强度", "越大，关节互相带动得越紧。越小越容易分开。"),
];
