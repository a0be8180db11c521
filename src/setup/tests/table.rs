//! The consistency of the settings table.

use std::collections::{HashMap, HashSet};

use serde_json::{Value as Json, json};

use crate::{Scope, Setup, presets, settings, settings_json};

#[test]
fn keys_are_unique_within_a_scope() {
    let keys: HashSet<_> = settings().iter().map(|row| (row.scope, row.name)).collect();
    assert_eq!(keys.len(), settings().len());
}

#[test]
fn a_curve_means_one_setting_on_any_node() {
    let mut meanings = HashMap::new();
    for row in settings().iter().filter(|row| row.keys) {
        // A force's curves are for the wind and the explosion of a node alike.
        let scope = if row.scope == Scope::Explosion { Scope::Wind } else { row.scope };
        let meaning = (scope, row.name, row.range);
        assert_eq!(*meanings.entry(row.curve.unwrap()).or_insert(meaning), meaning);
    }
}

#[test]
fn every_label_and_help_is_in_both_languages() {
    let rows = settings().iter().map(|row| [row.label, row.help]);
    for text in rows.chain(presets().iter().map(|preset| [preset.label, preset.help])).flatten() {
        assert!(!text.en.is_empty() && !text.zh.is_ascii(), "{text:?}");
    }
}

#[test]
fn a_slider_holds_its_default_and_only_accepted_values() {
    let json =
        r#"{"chains": [{}], "colliders": [{}], "links": [{}], "winds": [{}], "explosions": [{}]}"#;
    let mut setup = Setup::from_json(json).unwrap();
    for row in settings() {
        let Some([least, most]) = row.slider else { continue };
        setup.set_number(row.scope, 0, row.name, least).unwrap();
        setup.set_number(row.scope, 0, row.name, most).unwrap();
        let default = row.default.map(|default| default.parse::<f64>().unwrap());
        assert!(default.is_none_or(|default| (least..=most).contains(&default)), "{}", row.name);
    }
}

#[test]
fn presets_set_only_keys_that_have_a_default() {
    // A resolved setup could not shield any other key from a retuned preset.
    for (key, _) in presets().iter().flat_map(|preset| preset.values) {
        let row = settings().iter().find(|row| row.scope == Scope::Chain && row.name == *key);
        assert!(row.unwrap().default.is_some(), "{key}");
    }
}

#[test]
fn the_json_table_holds_values_rather_than_their_text() {
    let table: Json = serde_json::from_str(&settings_json()).unwrap();
    for (row, dumped) in settings().iter().zip(table["settings"].as_array().unwrap()) {
        assert_eq!(dumped["scope"], row.scope.name());
    }
    let spring =
        &table["settings"][settings().iter().position(|row| row.name == "spring").unwrap()];
    assert_eq!([&spring["kind"], &spring["default"]], [&json!("number"), &json!(0.7)]);
    assert_eq!(table["presets"][0]["values"]["solver"], "spring");
}
