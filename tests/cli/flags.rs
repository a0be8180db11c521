//! Flags mean what the same settings mean in a setup file.

use serde_json::{Value, json};
use springchain::{Scope, settings};

use crate::support::{Builder, Folder};

/// The tail, with the two-joint chains `EarL` and `EarR` beside it and a second clip.
fn character() -> Folder {
    let mut model = Builder::tail();
    for (name, x) in [("EarL", 0.2), ("EarR", -0.2)] {
        let root = model.node(Some(0), json!({"name": name, "translation": [x, 0, 0]}));
        model.node(Some(root), json!({"name": format!("{name}Tip"), "translation": [x, -0.2, 0]}));
    }
    model.clip("Slide");
    model.track(0, "translation", "LINEAR", &[0.0, 0.5], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    Folder::with(&model)
}

/// Both must give one file, and not the one that the tail gives with no settings.
#[track_caller]
fn assert_same(flags: &str, setup: &Value) {
    let folder = character();
    folder.write("setup.json", setup.to_string());
    let bake = |flags: &str| {
        folder.bake(flags);
        folder.bytes("out.glb")
    };
    let expected = bake("--setup setup.json");
    assert!(bake(flags) == expected, "{flags} differs from {setup}");
    assert!(bake("--chain Tail0") != expected, "{setup} changes nothing");
}

#[track_caller]
fn assert_same_on_tail(flags: &str, mut top: Value, mut chain: Value) {
    chain["root"] = "Tail0".into();
    top["chains"] = json!([chain]);
    assert_same(&format!("{flags} --chain Tail0"), &top);
}

#[test]
fn every_setting_has_a_flag_and_a_place_in_the_manual() {
    let help = Folder::new().run("bake --help");
    let manual = include_str!("../../docs/programmers/command-line.md");
    for setting in settings() {
        let word = match (setting.scope, setting.name) {
            (Scope::Chain, "root") => "--chain ".to_owned(),
            (Scope::Top | Scope::Chain, name) => format!("--{}", name.replace('_', "-")),
            (_, name) => name.to_owned(),
        };
        assert!(help.contains(&word), "{word}");
    }
    let words = manual.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
    for flag in words.filter(|word| word.starts_with("--") && !word.ends_with('-')) {
        assert!(help.contains(flag), "the manual names {flag}");
    }
}

#[test]
fn a_number_may_be_a_ramp_or_keyed() {
    let keys = json!({"keys": [[0, 1], ["12f", 0.25]]});
    assert_same_on_tail("--spring .4", json!({}), json!({"spring": 0.4}));
    assert_same_on_tail("--spring 0.2,0.9", json!({}), json!({"spring": [0.2, 0.9]}));
    assert_same_on_tail("--spring '[0.2, 0.9]'", json!({}), json!({"spring": [0.2, 0.9]}));
    assert_same_on_tail("--blend 0:1,12f:0.25", json!({}), json!({"blend": keys}));
    assert_same_on_tail(&format!("--blend '{keys}'"), json!({}), json!({"blend": keys}));
}

#[test]
fn a_flag_may_be_spelt_like_its_key() {
    for flag in ["--root-motion", "--root_motion"] {
        assert_same_on_tail(&format!("{flag} 0.5"), json!({}), json!({"root_motion": 0.5}));
    }
    assert_same("--root EarL", &json!({"chains": [{"root": "EarL"}]}));
}

#[test]
fn times_are_seconds_or_frames() {
    for flags in ["--range 3f,12f", "--range 3f 12f", "--range 0.1:0.4", "--range '[0.1, \"12f\"]'"]
    {
        assert_same_on_tail(flags, json!({"range": [0.1, 0.4]}), json!({}));
    }
    assert_same_on_tail("--resets 6f --resets 0.4", json!({"resets": [0.2, 0.4]}), json!({}));
}

#[test]
fn loop_takes_an_optional_word() {
    assert_same_on_tail("--loop", json!({"loop": true}), json!({}));
    assert_same_on_tail("--loop=open", json!({"loop": "open"}), json!({}));
    assert_same_on_tail("--loop open", json!({"loop": "open"}), json!({}));
    assert!(character().run("bake --loop in.glb --chain Tail0 -o out.glb").contains("loop seam"));
}

#[test]
fn chains_are_chosen_and_trimmed() {
    let linked = json!({"chains": [{"root": ["EarL", "Tail0", "EarR"], "link": "row"}]});
    assert_same("--chain EarL --chain Tail0 --chain EarR --link row", &linked);
    let controls =
        json!({"chains": [{"joints": ["Tail0", "Tail2"]}, {"joints": ["EarL", "EarLTip"]}]});
    assert_same("--joints Tail0,Tail2 --joints EarL,EarLTip", &controls);
    assert_same_on_tail(
        "--end Tail2 --tip 0,1,0",
        json!({}),
        json!({"end": "Tail2", "tip": {"offset": [0, 1, 0]}}),
    );
}

#[test]
fn physics_takes_its_flags() {
    let chain = json!({"solver": "physics", "stiffness": 0.5, "gravity": -1});
    assert_same_on_tail(
        "--solver physics --stiffness 0.5 --gravity -1 --unit 0.5",
        json!({"unit": 0.5}),
        chain,
    );
}

#[test]
fn colliders_links_and_forces_are_added() {
    let sphere = json!({"shape": "sphere", "offset": [0.3, 0.4, 0.2], "radius": 0.2});
    for flag in ["sphere,offset=0.3,0.4,0.2,radius=0.2".to_owned(), format!("'{sphere}'")] {
        assert_same_on_tail(
            &format!("--collider {flag}"),
            json!({"colliders": [sphere]}),
            json!({}),
        );
    }
    let winds = json!({"winds": [{"direction": [-1, 0, 0], "min": 0, "max": 0.2}, {"direction": [0, 0, 1]}]});
    assert_same_on_tail("--wind -1,0,0,min=0,max=0.2 --wind direction=0,0,1", winds, json!({}));
    let explosions = json!({"explosions": [{"node": "EarL", "max": 0.3, "start": "6f"}]});
    assert_same_on_tail("--explosion EarL,max=0.3,start=6f", explosions, json!({}));
    let links = json!({"links": [{"joints": ["Tail2", "EarLTip"], "strength": 0.9}]});
    assert_same_on_tail("--link-joints Tail2,EarLTip,strength=0.9", links, json!({}));
}

#[test]
fn flags_override_the_setup_and_add_to_it() {
    let folder = character();
    let setup = json!({"loop": true, "chains": [{"root": "Tail0", "spring": 0.9, "inertia": 0.5}]});
    folder.write("base.json", setup.to_string());
    folder.bake("--setup base.json --chain Tail0 --chain EarL --spring 0.3 --loop=false");
    let chains =
        json!([{"root": "Tail0", "spring": 0.3, "inertia": 0.5}, {"root": "EarL", "spring": 0.3}]);
    folder.write("same.json", json!({"chains": chains}).to_string());
    folder.run("bake in.glb --setup same.json -o same.glb");
    assert!(folder.bytes("same.glb") == folder.bytes("out.glb"));
}

#[test]
fn the_thread_count_changes_nothing() {
    let folder = character();
    for threads in [1, 4] {
        folder.run(&format!(
            "bake in.glb --chain Ear? --chain Tail0 --threads {threads} -o {threads}.glb"
        ));
    }
    assert!(folder.bytes("1.glb") == folder.bytes("4.glb"));
}

#[test]
fn the_report_lists_each_clip_and_chain() {
    let folder = character();
    let printed =
        folder.run("bake in.glb --chain Tail0 --chain EarL --loop -o out.glb --report r.json");
    assert!(printed.contains("Baked Sway: 31 frames at 30 fps, 6 bones in 2 chains"), "{printed}");
    let report = folder.json("r.json");
    let column = |list: &str, key: &str| {
        report[list].as_array().unwrap().iter().map(|item| item[key].clone()).collect::<Value>()
    };
    assert_eq!(column("animations", "frames"), json!([31, 16]));
    assert_eq!(column("chains", "animation"), json!(["Sway", "Sway", "Slide", "Slide"]));
    assert_eq!(column("chains", "root"), json!(["Tail0", "EarL", "Tail0", "EarL"]));
    assert!(report["solve_seconds"].as_f64().unwrap() > 0.0);
    for key in ["loop_seam", "input_gap", "penetration"] {
        assert!(report["chains"][0][key].as_f64().unwrap() < 1e-4, "{key}");
    }
}

#[test]
fn a_conflict_is_a_warning_that_names_its_bone_collider_and_frames() {
    let flags = "--collider sphere,node=Hips,offset=0,-0.2,0,radius=0.1,name=Rump --animation Sway";
    let printed = character().run(&format!("bake in.glb --chain Tail0 -o out.glb {flags}"));
    let warning = printed.lines().find(|line| line.starts_with("warning")).expect(&printed);
    assert!(
        ["Tail0", "Rump", "frames 0-30"].iter().all(|word| warning.contains(word)),
        "{warning}"
    );
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = character();
    folder.refuse("", 2, &["Usage"]);
    folder.refuse("bake in.glb --chain Tail0", 2, &["--output"]);
    folder.refuse("bake in.glb -o out.glb", 2, &["--chain", "inspect"]);
    for (flags, words) in [
        ("--sprng 0.5", ["--sprng", "--spring"]),
        ("--spring soft", ["--spring", "soft"]),
        ("--spring 2", ["--spring", "0 to 1"]),
        ("--spring nan", ["--spring", "nan"]),
        ("--solver physcs", ["--solver", "\"physics\""]),
        ("--loop=maybe", ["--loop", "open"]),
        ("--range 5", ["--range", "start"]),
        ("--fps 0", ["--fps", "1 to 1000"]),
        ("--collider sphere,radus=1", ["--collider", "\"radius\""]),
    ] {
        folder.refuse(&format!("bake in.glb --chain Tail0 -o out.glb {flags}"), 2, &words);
    }
}
