//! The description of one setting. The rows themselves are in [`table`](super::table).

use serde::{Serialize, Serializer};

/// The part of a setup that a setting belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    /// The top level, which is one entry with index 0.
    Top,
    /// An entry of `chains`.
    Chain,
    /// An entry of `colliders`.
    Collider,
    /// An entry of `links`.
    Link,
    /// An entry of `winds`.
    Wind,
    /// An entry of `explosions`.
    Explosion,
}

impl Scope {
    /// Every scope, in the order of the JSON form.
    pub const ALL: &[Self] =
        &[Self::Top, Self::Chain, Self::Collider, Self::Link, Self::Wind, Self::Explosion];

    /// The name in [`settings_json`](crate::settings_json), such as `"chain"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Top => "top",
            Self::Chain => "chain",
            Self::Collider => "collider",
            Self::Link => "link",
            Self::Wind => "wind",
            Self::Explosion => "explosion",
        }
    }

    /// The scope whose list has this top-level key.
    pub(super) fn of_list(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|scope| scope.list_key() == Some(key))
    }

    /// The top-level key of this scope's list. The top level itself has none.
    pub(super) fn list_key(self) -> Option<&'static str> {
        match self {
            Self::Top => None,
            Self::Chain => Some("chains"),
            Self::Collider => Some("colliders"),
            Self::Link => Some("links"),
            Self::Wind => Some("winds"),
            Self::Explosion => Some("explosions"),
        }
    }
}

/// The form of a setting's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SettingKind {
    /// `true` or `false`.
    Flag,
    /// `true`, `false`, `"open"` or `"auto"`.
    Loop,
    /// A number, which may be a ramp or keyed if the setting says so.
    Number,
    /// A whole number.
    Integer,
    /// One of the setting's choices.
    Choice,
    /// Any text.
    Text,
    /// The name or path of one node.
    Node,
    /// A name, path or wildcard of nodes, or a list of them.
    Nodes,
    /// A name or wildcard of colliders, or a list of them.
    Colliders,
    /// Seconds, or frames when written like `"12f"`.
    Time,
    /// A list of times.
    Times,
    /// Two times: `[start, end]`.
    Range,
    /// `[x, y, z]`.
    Vector,
    /// `[x, y, z]` of any length but zero.
    Direction,
    /// `[x, y, z]`, or for a plane a distance along its normal.
    Offset,
    /// A number, `{"offset": [x, y, z]}` or `"own"`.
    Tip,
    /// Two numbers: `[least, most]`.
    Interval,
    /// A list of objects, each with a `name` and any top-level keys.
    Clips,
    /// A list of objects, each with a `time`, and perhaps an `ease` and `rotations`.
    Poses,
}

/// Words for users, in each language of the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Text {
    /// English.
    pub en: &'static str,
    /// Simplified Chinese.
    pub zh: &'static str,
}

/// One row of the settings table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The key in the JSON form. It is unique within its scope.
    pub name: &'static str,
    /// Where the key may stand.
    pub scope: Scope,
    /// The form of the value.
    pub kind: SettingKind,
    /// The least and greatest value of each number. Times are measured in seconds.
    pub range: Option<[f64; 2]>,
    /// The part of the range that suits a slider.
    pub slider: Option<[f64; 2]>,
    /// The default as JSON text, if there is a fixed one.
    #[serde(serialize_with = "embed_json")]
    pub default: Option<&'static str>,
    /// The unit, or `""`. `"length"` is the unit of the node's own space.
    pub unit: &'static str,
    /// The only solver that reads the setting, if the other does not.
    pub solver: Option<&'static str>,
    /// The only collider shapes that take the setting; empty if all do.
    pub shapes: &'static [&'static str],
    /// The words that the value may be.
    pub choices: &'static [&'static str],
    /// Whether it may be a ramp from root to tip.
    pub ramp: bool,
    /// Whether it may be keyed.
    pub keys: bool,
    /// If it may, the name of its curve in a scene, for [`Facts::set_curve`](crate::Facts::set_curve).
    /// That is its own name, unless a node could then mean two things by it.
    pub curve: Option<&'static str>,
    /// Whether a simple panel shows it.
    pub main: bool,
    /// A short label.
    pub label: Text,
    /// A sentence or two for a tooltip.
    pub help: Text,
}

fn embed_json<S: Serializer>(text: &Option<&str>, serializer: S) -> Result<S::Ok, S::Error> {
    let json: serde_json::Value =
        serde_json::from_str(text.unwrap_or("null")).map_err(serde::ser::Error::custom)?;
    json.serialize(serializer)
}

/// The words in which the table is written.
impl Setting {
    pub(super) const fn new(scope: Scope, name: &'static str, kind: SettingKind) -> Self {
        let blank = Text { en: "", zh: "" };
        Self {
            name,
            scope,
            kind,
            range: None,
            slider: None,
            default: None,
            unit: "",
            solver: None,
            shapes: &[],
            choices: &[],
            ramp: false,
            keys: false,
            curve: None,
            main: false,
            label: blank,
            help: blank,
        }
    }

    pub(super) const fn within(self, [least, most]: [f64; 2]) -> Self {
        Self { range: Some([least, most]), ..self }
    }

    pub(super) const fn slider(self, least: f64, most: f64) -> Self {
        Self { slider: Some([least, most]), ..self }
    }

    /// A share from 0 to 1.
    pub(super) const fn share(self) -> Self {
        self.within([0.0, 1.0]).slider(0.0, 1.0)
    }

    pub(super) const fn default(self, json: &'static str) -> Self {
        Self { default: Some(json), ..self }
    }

    pub(super) const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub(super) const fn solver(self, solver: &'static str) -> Self {
        Self { solver: Some(solver), ..self }
    }

    pub(super) const fn shapes(self, shapes: &'static [&'static str]) -> Self {
        Self { shapes, ..self }
    }

    pub(super) const fn choices(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    pub(super) const fn ramped(self) -> Self {
        Self { ramp: true, ..self }
    }

    pub(super) const fn keyed(self) -> Self {
        self.keyed_as(self.name)
    }

    /// Scenes store the name of the `curve`, so it never changes.
    pub(super) const fn keyed_as(self, curve: &'static str) -> Self {
        Self { keys: true, curve: Some(curve), ..self }
    }

    pub(super) const fn main(self) -> Self {
        Self { main: true, ..self }
    }

    pub(super) const fn en(mut self, label: &'static str, help: &'static str) -> Self {
        (self.label.en, self.help.en) = (label, help);
        self
    }

    pub(super) const fn zh(mut self, label: &'static str, help: &'static str) -> Self {
        (self.label.zh, self.help.zh) = (label, help);
        self
    }

    /// Whether a collider of this shape takes the setting.
    pub(super) fn suits_shape(&self, shape: &str) -> bool {
        self.shapes.is_empty() || self.shapes.contains(&shape)
    }
}
