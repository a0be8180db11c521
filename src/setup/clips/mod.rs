//! A library of clips: the settings that each one gets, and the [`order`] to bake them in.

mod order;

use serde_json::{Map, Value as Json};
use wildmatch::WildMatch;

pub use self::order::ClipStep;
use super::suggest::quoted;
use super::value::{Checked, Value, list, must_be, name};
use super::{Scope, Setup, limits};

/// All that a clip is called, such as its own name and its file's. The first is for messages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClipNames(Vec<String>);

impl ClipNames {
    /// A clip that answers to each of these.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }

    /// Whether `text` is one of the names, or a wildcard with `*` or `?` that fits one. It is
    /// public only for the command line.
    #[doc(hidden)]
    pub fn fits(&self, text: &str) -> bool {
        let fits = |pattern: WildMatch| self.0.iter().any(|name| pattern.matches(name));
        self.is(text) || (is_wildcard(text) && fits(WildMatch::new(text)))
    }

    fn is(&self, text: &str) -> bool {
        self.0.iter().any(|name| name == text)
    }

    fn first(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }
}

fn is_wildcard(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// An entry of `clips`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ClipEntry {
    /// Names or wildcards.
    names: Vec<String>,
    /// The top-level keys that it gives. One that `values` lacks was null, and is cleared.
    keys: Vec<String>,
    values: Setup,
}

impl ClipEntry {
    pub(super) fn from_json(json: &Json) -> Checked<Self> {
        let wanted = "an object like {\"name\": \"Run*\", \"loop\": true}";
        let mut fields = json.as_object().ok_or_else(|| must_be(wanted, json))?.clone();
        let names = match fields.shift_remove("name") {
            Some(Json::Array(items)) if !items.is_empty() => {
                list(&items, limits::LIST_ITEMS, name).map(|names| names.to_vec())
            }
            Some(one) => name(&one).map(|name| vec![name]),
            None => return Err("a clip needs a \"name\"".into()),
        };
        let names = names.map_err(|fault| format!("name: {fault}"))?;
        let place = quoted(&names[0]);
        if let Some(key) = ["clips", "version"].into_iter().find(|&key| fields.contains_key(key)) {
            return Err(format!("{place}: \"{key}\" belongs at the top level"));
        }
        let keys = fields.keys().cloned().collect();
        let values = Setup::from_fields(fields).map_err(|error| format!("{place}: {error}"))?;
        Ok(Self { names, keys, values })
    }

    pub(super) fn to_json(&self) -> Json {
        let name =
            if let [name] = &self.names[..] { name[..].into() } else { self.names[..].into() };
        let field = |key: &String| {
            let value = match Scope::of_list(key) {
                Some(scope) => self.values.entries(scope).iter().map(|own| own.to_json()).collect(),
                None => self.values.top().get(key).map_or(Json::Null, Value::to_json),
            };
            (key.clone(), value)
        };
        Map::from_iter([("name".into(), name)].into_iter().chain(self.keys.iter().map(field)))
            .into()
    }

    /// The same, with the presets and defaults of its own lists spelt out.
    pub(super) fn resolved(&self) -> Self {
        let mut values = self.values.resolved();
        values.scopes[Scope::Top as usize][0] = self.values.top().clone();
        Self { values, ..self.clone() }
    }

    fn apply(&self, setup: &mut Setup) {
        for key in &self.keys {
            match Scope::of_list(key) {
                Some(scope) => setup.scopes[scope as usize] = self.values.entries(scope).to_vec(),
                None => setup.top_mut().put(key, self.values.top().get(key).cloned()),
            }
        }
    }
}

impl Setup {
    /// The setup of one clip: this one, under each entry of `clips` that fits it. Later entries
    /// win, and a list such as `chains` is replaced whole.
    ///
    /// ```
    /// use springchain::{ClipNames, Setup};
    ///
    /// let setup = Setup::from_json(r#"{"clips": [{"name": "*_Loop", "loop": true}]}"#)?;
    /// assert_eq!(setup.for_clip(&ClipNames::new(["Run_Loop"])), Setup::from_json(r#"{"loop": true}"#)?);
    /// assert_eq!(setup.for_clip(&ClipNames::new(["Jump"])), Setup::new());
    /// # Ok::<(), springchain::Error>(())
    /// ```
    pub fn for_clip(&self, clip: &ClipNames) -> Self {
        let mut setup = self.clone();
        setup.top_mut().put("clips", None);
        let fits = |entry: &&ClipEntry| entry.names.iter().any(|text| clip.fits(text));
        self.clip_entries().iter().filter(fits).for_each(|entry| entry.apply(&mut setup));
        setup
    }

    pub(super) fn clip_entries(&self) -> &[ClipEntry] {
        if let Some(Value::Clips(entries)) = self.top().get("clips") { entries } else { &[] }
    }
}
