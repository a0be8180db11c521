//! The values of the top level, or of one chain, collider, link, wind or explosion.

use std::fmt::Display;
use std::sync::LazyLock;

use serde_json::Value as Json;

use super::suggest::{quoted, shortened};
use super::time::Time;
use super::value::{Checked, Sampled, Value};
use super::{Scope, Setting, presets, table};
use crate::Error;

/// The keys that tell users which entry is meant, best first.
const NAMING_KEYS: [&str; 4] = ["name", "root", "joints", "node"];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    scope: Scope,
    /// One for each of the scope's rows in the table.
    values: Vec<Option<Value>>,
}

impl Entry {
    pub(super) fn new(scope: Scope) -> Self {
        Self { scope, values: vec![None; table::rows(scope).len()] }
    }

    pub(super) fn scope(&self) -> Scope {
        self.scope
    }

    /// The value of `key`, if the scope has that key and it was set.
    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.values[table::position(self.scope, key)?].as_ref()
    }

    /// The word that a key with choices was set to.
    pub(super) fn choice(&self, key: &str) -> Option<&'static str> {
        if let Some(&Value::Choice(word)) = self.get(key) { Some(word) } else { None }
    }

    /// The settings that were set, in the table's order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&'static Setting, &Value)> {
        let pairs = table::rows(self.scope).iter().zip(&self.values);
        pairs.filter_map(|(setting, value)| Some((setting, value.as_ref()?)))
    }

    /// Checks a value against the table, and stores it. Null clears the key.
    pub(super) fn set(&mut self, key: &str, json: &Json) -> Checked<()> {
        let row = table::position(self.scope, key);
        let row = row.ok_or_else(|| table::unknown_key(self.scope, key))?;
        self.values[row] = match json {
            Json::Null => None,
            _ => Some(Value::from_json(&table::rows(self.scope)[row], json)?),
        };
        Ok(())
    }

    /// Stores a value that its setting has accepted, or with `None` clears the key.
    pub(super) fn put(&mut self, key: &str, value: Option<Value>) {
        if let Some(row) = table::position(self.scope, key) {
            self.values[row] = value;
        }
    }

    pub(super) fn to_json(&self) -> Json {
        Json::Object(self.iter().map(|(row, value)| (row.name.into(), value.to_json())).collect())
    }

    /// Replaces a key's value with a curve, if the entry's shape takes the key.
    pub(super) fn animate(
        &mut self,
        index: usize,
        key: &str,
        curve: &Sampled,
    ) -> Result<(), Error> {
        let Some(row) = table::position(self.scope, key) else { return Ok(()) };
        let setting = &table::rows(self.scope)[row];
        if self.suits_shape(setting) {
            let value = Value::from_samples(setting, curve);
            self.values[row] = Some(value.map_err(|fault| self.error(index, key, fault))?);
        }
        Ok(())
    }

    fn suits_shape(&self, setting: &Setting) -> bool {
        self.choice("shape").is_none_or(|shape| setting.suits_shape(shape))
    }

    /// A copy that spells out what the preset and the defaults give.
    pub(super) fn resolved(&self) -> Self {
        let mut entry = self.clone();
        // A chain's own spring is used as it is, and one bound of a force stands for both.
        if self.get("spring").is_some() {
            entry.fill("spring_bones", &Value::Number(0.0));
        }
        if let Some(bound) = self.get("min").or(self.get("max")) {
            entry.fill("min", bound);
            entry.fill("max", bound);
        }
        if let Some(name) = self.choice("preset") {
            let presets = presets().iter().zip(PRESETS.iter());
            for (_, values) in presets.filter(|(preset, _)| preset.name == name) {
                entry.fill_from(values);
            }
        }
        entry.fill_from(&DEFAULTS[self.scope as usize]);
        entry
    }

    /// A whole range has no lead-in and no fade. For a part of one they depend on the scene, and
    /// a clip may have a range of its own.
    pub(super) fn spell_out_joins(&mut self) {
        if self.get("range").or(self.get("clips")).is_none() {
            for key in ["lead_in", "fade"] {
                self.fill(key, &Value::Time(Time::Seconds(0.0)));
            }
        }
    }

    fn fill(&mut self, key: &str, value: &Value) {
        if let Some(row) = table::position(self.scope, key) {
            self.values[row].get_or_insert_with(|| value.clone());
        }
    }

    fn fill_from(&mut self, fallback: &Self) {
        let shape = self.choice("shape");
        let rows = table::rows(self.scope).iter().zip(&fallback.values);
        for ((setting, fallback), value) in rows.zip(&mut self.values) {
            if value.is_none() && shape.is_none_or(|shape| setting.suits_shape(shape)) {
                value.clone_from(fallback);
            }
        }
    }

    /// An error about one of this entry's keys, or about all of it if `key` is empty.
    pub(super) fn error(&self, index: usize, key: &str, fault: impl Display) -> Error {
        Error::setup(fault.to_string()).at(&self.place(index, key))
    }

    /// Where a key stands, like `chains[0].spring (root "Tail")`.
    pub(super) fn place(&self, index: usize, key: &str) -> String {
        let Some(list) = self.scope.list_key() else { return shortened(key) };
        let dot = if key.is_empty() { "" } else { "." };
        let path = format!("{list}[{index}]{dot}{}", shortened(key));
        let name = |key: &'static str| Some((key, self.get(key)?.texts().first()?));
        match NAMING_KEYS.into_iter().find_map(name) {
            Some((naming, name)) if naming != key => {
                let naming = if naming == "joints" { "from" } else { naming };
                format!("{path} ({naming} {})", quoted(name))
            }
            _ => path,
        }
    }

    /// Stores the keys of a JSON object. Names go first, so that errors can use them.
    pub(super) fn read<'a>(
        &mut self,
        index: usize,
        fields: impl Iterator<Item = (&'a String, &'a Json)>,
    ) -> Result<(), Error> {
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_key(|(key, _)| !NAMING_KEYS.contains(&key.as_str()));
        fields.into_iter().try_for_each(|(key, json)| {
            self.set(key, json).map_err(|fault| self.error(index, key, fault))
        })
    }

    /// An entry from JSON texts in our own source.
    fn built_in<'a>(scope: Scope, values: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut entry = Self::new(scope);
        for (key, text) in values {
            let json = serde_json::from_str(text).expect("built-in values are JSON");
            entry.set(key, &json).expect("built-in values suit the table");
        }
        entry
    }
}

/// Indexed by [`Scope`].
static DEFAULTS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let defaults =
        |scope| table::rows(scope).iter().filter_map(|row| Some((row.name, row.default?)));
    Scope::ALL.iter().map(|&scope| Entry::built_in(scope, defaults(scope))).collect()
});

/// In the order of [`presets`].
static PRESETS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let values = presets().iter().map(|preset| preset.values.iter().copied());
    values.map(|values| Entry::built_in(Scope::Chain, values)).collect()
});
