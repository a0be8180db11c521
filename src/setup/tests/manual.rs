//! Writes the tables of the settings page, each between `<!-- NAME -->` and `<!-- end -->`.

use std::{env, fs};

use crate::setup::{limits, table};
use crate::{Scope, Setting, SettingKind as Kind, Setup, Skeleton, presets};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/programmers/settings.md");

fn read_page() -> String {
    fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_settings_page_matches_the_table() {
    let page = read_page();
    let scopes = Scope::ALL.iter().map(|&scope| (scope.name(), settings_table(scope)));
    let mut fresh = page.clone();
    for (name, table) in scopes.chain([("presets", presets_table()), ("limits", limits_table())]) {
        let marker = format!("<!-- {name} -->\n");
        let start = fresh.find(&marker).expect(&marker) + marker.len();
        let end = start + fresh[start..].find("<!-- end -->").unwrap();
        fresh.replace_range(start..end, &table);
    }
    if env::var_os("SPRINGCHAIN_UPDATE_DOCS").is_some() {
        fs::write(PAGE, fresh).unwrap();
    } else {
        assert!(page == fresh, "{PAGE} is stale; test with SPRINGCHAIN_UPDATE_DOCS=1");
    }
}

#[test]
fn the_settings_pages_example_loads() {
    let page = read_page();
    let example = page.split("```json").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(Setup::from_json(example).unwrap().count(Scope::Chain), 2);
}

fn markdown<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let lines = [head.map(String::from), ["---"; N].map(String::from)].into_iter().chain(rows);
    lines.map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

fn settings_table(scope: Scope) -> String {
    let rows = table::rows(scope).iter().map(|row| {
        let only = match (row.solver, row.shapes) {
            (Some(solver), _) => format!("*{solver} solver.* "),
            (None, []) => String::new(),
            (None, shapes) => format!("*{}.* ", shapes.join(", ")),
        };
        let default = row.default.map(|json| format!("`{json}`")).unwrap_or_default();
        [format!("`{}`", row.name), form(row), default, only + row.help.en]
    });
    markdown(["Key", "Value", "Default", "Meaning"], rows)
}

fn form(row: &Setting) -> String {
    let short = |number: f64| {
        let (plain, exponent) = (number.to_string(), format!("{number:e}"));
        if plain.len() > exponent.len() + 2 { exponent } else { plain }
    };
    let unit = if matches!(row.unit, "" | "length") { "" } else { row.unit };
    let [least, most] = row.range.unwrap_or_default().map(short);
    let range =
        format!("{least} to {most} {unit}").trim_end().replace(" °", "°").replace("1/s", "per s");
    let form = match row.kind {
        Kind::Flag => "`true`, `false`".into(),
        Kind::Loop => "`true`, `false`, `\"open\"`, `\"auto\"`".into(),
        Kind::Number => range,
        Kind::Integer => format!("whole, {range}"),
        Kind::Choice => format!("`\"{}\"`", row.choices.join("\"`, `\"")),
        Kind::Text => "text".into(),
        Kind::Node => "node".into(),
        Kind::Nodes => "nodes".into(),
        Kind::Colliders => "names".into(),
        Kind::Time => format!("time, {range}"),
        Kind::Times => format!("times, {range}"),
        Kind::Range => format!("`[start, end]`, {range}"),
        Kind::Interval => format!("`[least, most]`, {range}"),
        Kind::Vector | Kind::Direction | Kind::Offset => "`[x, y, z]`".into(),
        Kind::Clips | Kind::Poses => "[entries](clips.md)".into(),
        Kind::Tip => format!("{range}, `{{\"offset\": [x, y, z]}}` or `\"own\"`"),
    };
    form + if row.ramp { ", ramp" } else { "" } + if row.keys { ", keys" } else { "" }
}

fn presets_table() -> String {
    let rows = presets().iter().map(|preset| {
        let values = preset.values.iter().map(|(key, json)| format!("`{key}` {json}"));
        [format!("`{}`", preset.name), preset.help.en.into(), values.collect::<Vec<_>>().join(", ")]
    });
    markdown(["Preset", "Look", "Values"], rows)
}

fn limits_table() -> String {
    let rows = [
        ("Megabytes of a setup", limits::BYTES >> 20),
        ("JSON values in a setup", limits::JSON_VALUES),
        ("Bytes of a name or path", limits::TEXT_BYTES),
        ("Items of a ramp or list", limits::LIST_ITEMS),
        ("Keys of one value", limits::KEYS),
        ("Entries of `clips`", limits::CLIPS),
        ("Poses of one chain", limits::POSES),
        ("Chains, counting each root", limits::CHAINS),
        ("Colliders", limits::entries(Scope::Collider)),
        ("Links", limits::entries(Scope::Link)),
        ("Joints of all links", limits::LINKED_NODES),
        ("Winds", limits::entries(Scope::Wind)),
        ("Explosions", limits::entries(Scope::Explosion)),
        ("Nodes of a skeleton", Skeleton::MAX_NODES),
        ("Ancestors of a node", Skeleton::MAX_DEPTH),
        ("Character comparisons to look up all names", limits::LOOKUP_STEPS as usize),
    ];
    markdown(["What", "At most"], rows.map(|(what, most)| [what.into(), most.to_string()]))
}
