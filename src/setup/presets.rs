//! Named starting points for a chain's settings.

use serde::{Serialize, Serializer};

use super::Text;

/// A named set of chain settings. Later releases may retune it, so hosts store
/// [`resolved`](crate::Setup::resolved) setups.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Preset {
    /// The value of a chain's `preset`.
    pub name: &'static str,
    /// A short label.
    pub label: Text,
    /// What it looks like.
    pub help: Text,
    /// Each setting's name, and its value as JSON text.
    #[serde(serialize_with = "embed_values")]
    pub values: &'static [(&'static str, &'static str)],
}

fn embed_values<S: Serializer>(values: &[(&str, &str)], serializer: S) -> Result<S::Ok, S::Error> {
    let parsed: serde_json::Result<serde_json::Map<_, _>> =
        values.iter().map(|&(key, json)| Ok((key.into(), serde_json::from_str(json)?))).collect();
    parsed.map_err(serde::ser::Error::custom)?.serialize(serializer)
}

/// Every preset.
pub fn presets() -> &'static [Preset] {
    PRESETS
}

/// The choices of the `preset` setting.
pub(super) const NAMES: [&str; PRESETS.len()] = {
    let mut names = [""; PRESETS.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = PRESETS[index].name;
        index += 1;
    }
    names
};

const SPRING: (&str, &str) = ("solver", r#""spring""#);
const PHYSICS: (&str, &str) = ("solver", r#""physics""#);
/// Spring presets are tuned on three bones, and lowered for longer chains.
const THREE_BONES: (&str, &str) = ("spring_bones", "3");

const PRESETS: &[Preset] = &[
    Preset {
        name: "tail",
        label: Text { en: "Tail", zh: "尾巴" },
        help: Text {
            en: "Trails softly behind, and comes back to your pose.",
            zh: "柔和地拖在后面，再回到你的姿势。",
        },
        values: &[SPRING, THREE_BONES, ("spring", "0.5"), ("twist", "0.5"), ("inertia", "0.1")],
    },
    Preset {
        name: "hair",
        label: Text { en: "Hair", zh: "头发" },
        help: Text { en: "Bounces, and keeps its style.", zh: "轻盈弹动，并保持发型。" },
        values: &[
            PHYSICS,
            ("stiffness", "1"),
            ("damping", "0.3"),
            ("drag", "1"),
            ("hold", "0.7"),
            ("twist", "0.3"),
        ],
    },
    Preset {
        name: "ribbon",
        label: Text { en: "Ribbon", zh: "飘带" },
        help: Text {
            en: "Floats far behind, and sinks slowly.",
            zh: "轻飘飘地拖在后面，缓缓下落。",
        },
        values: &[
            PHYSICS,
            ("stiffness", "0.25"),
            ("damping", "0.2"),
            ("drag", "4"),
            ("gravity", "0.25"),
            ("hold", "0.3"),
            ("twist", "0.7"),
        ],
    },
    Preset {
        name: "skirt",
        label: Text { en: "Skirt", zh: "裙摆" },
        help: Text {
            en: "Sways lightly, keeps its shape, and rides over the legs.",
            zh: "轻轻摆动，保持裙形，并搭在腿上。",
        },
        values: &[
            SPRING,
            THREE_BONES,
            ("spring", "0.4"),
            ("twist", "0.2"),
            ("inertia", "0.1"),
            ("tension", "0.6"),
        ],
    },
    Preset {
        name: "cape",
        label: Text { en: "Cape", zh: "披风" },
        help: Text {
            en: "Hangs heavily, and catches the air.", zh: "厚重下垂，迎风扬起。"
        },
        values: &[
            PHYSICS,
            ("stiffness", "0.35"),
            ("damping", "0.35"),
            ("drag", "2"),
            ("hold", "0.2"),
            ("twist", "0.2"),
        ],
    },
    Preset {
        name: "rope",
        label: Text { en: "Rope", zh: "绳索" },
        help: Text { en: "Hangs limp, and keeps swinging.", zh: "柔软下垂，摆动持久。" },
        values: &[
            PHYSICS,
            ("stiffness", "0"),
            ("damping", "0.2"),
            ("drag", "0.3"),
            ("twist", "0.3"),
        ],
    },
    Preset {
        name: "antenna",
        label: Text { en: "Antenna", zh: "触角" },
        help: Text { en: "Stands up, and quivers.", zh: "挺立并快速颤动。" },
        values: &[
            PHYSICS,
            ("stiffness", "3"),
            ("damping", "0.1"),
            ("drag", "0.1"),
            ("hold", "1"),
            ("twist", "0"),
        ],
    },
    Preset {
        name: "dress",
        label: Text { en: "Dress", zh: "长裙" },
        help: Text {
            en: "Swings with weight, and settles on the legs.",
            zh: "摆动有重量感，随后垂落在腿上。",
        },
        values: &[
            PHYSICS,
            ("stiffness", "0.7"),
            ("damping", "0.6"),
            ("drag", "3"),
            ("hold", "0.6"),
            ("friction", "0.1"),
            ("link_strength", "0.65"),
            ("twist", "0.2"),
        ],
    },
];
