//! `fit`, and `bake --auto`.

use serde_json::{Value, json};

use crate::support::{Builder, Folder, Gltf, quoted, shared};

#[test]
fn auto_bakes_what_fit_writes() {
    let folder = Folder::with(&Builder::tail());
    let printed = folder.run("fit in.glb -o setup.json");
    assert!(printed.contains("no skin") && printed.contains("Fitted Tail0"), "{printed}");
    let setup = folder.json("setup.json");
    assert_eq!([&setup["loop"], &setup["chains"][0]["preset"]], ["auto", "tail"]);
    folder.run("bake in.glb --setup setup.json -o typed.glb");
    assert!(folder.bake("--auto").track(0, 1, "rotation").is_some());
    assert!(folder.bytes("out.glb") == folder.bytes("typed.glb"));
}

#[test]
fn flags_and_a_setup_override_what_is_fitted() {
    let folder = Folder::with(&Builder::tail());
    folder.run("fit in.glb --preset rope --loop=false -o setup.json");
    let setup = folder.json("setup.json");
    assert_eq!([&setup["loop"], &setup["chains"][0]["preset"]], [&json!(false), &json!("rope")]);
    folder.run("bake in.glb --setup setup.json -o typed.glb");
    folder.bake("--auto --preset rope --loop=false");
    assert!(folder.bytes("out.glb") == folder.bytes("typed.glb"));

    folder.write("setup.json", r#"{"chains": [{"root": "Tail2", "tip": 2}]}"#);
    folder.run("fit in.glb --setup setup.json -o setup.json");
    let chains = json!([{"root": "Tail2", "preset": "tail", "tip": 2}]);
    assert_eq!(folder.json("setup.json")["chains"], chains);
}

#[test]
fn chains_of_one_name_are_told_apart() {
    let mut model = Builder::tail();
    let twin = model.node(Some(0), json!({"name": "Tail0", "translation": [0.5, 0, 0]}));
    model.node(Some(twin), json!({"name": "Tail1", "translation": [0.3, 0, 0]}));
    let output = Folder::with(&model).bake("--auto");
    assert!([1, twin].iter().all(|&node| output.track(0, node, "rotation").is_some()));
}

#[test]
fn a_file_with_no_chain_is_refused_and_so_is_writing_over_the_input() {
    let mut model = Builder::tail();
    for (node, name) in ["Spine", "Chest", "Neck", "Head"].into_iter().enumerate() {
        model.json["nodes"][node + 1]["name"] = name.into();
    }
    let folder = Folder::with(&model);
    folder.refuse("fit in.glb -o setup.json", 1, &["in.glb", "no chain was found", "--chain"]);
    folder.refuse("bake in.glb --auto -o out.glb", 1, &["no chain was found"]);
    folder.refuse("fit in.glb -o in.glb", 2, &["overwritten"]);
}

#[test]
fn the_legs_of_a_figure_of_few_vertices_are_no_chains() {
    let Some(path) = shared("khronos/RiggedFigure.glb") else { return };
    Folder::new().refuse(&format!("fit {} -o setup.json", quoted(&path)), 1, &["no chain"]);
}

#[test]
fn real_characters_get_their_chains_and_no_others() {
    let cases: [(_, &[_]); _] = [
        ("../characters/skirt.glb", &[("Skirt", 12, "dress", "ring")]),
        ("../characters/gown.glb", &[("Skirt", 10, "dress", "ring")]),
        ("../characters/cape.glb", &[("Cape", 5, "cape", "row")]),
        ("../characters/ponytail.glb", &[("Hair_0", 1, "hair", "")]),
        ("m2m_kaiju.glb", &[("Tail_Base", 1, "tail", "")]),
        (
            "m2m_horse.glb",
            &[("ear_1", 1, "tail", ""), ("ear_1", 1, "tail", ""), ("tail_1", 1, "tail", "")],
        ),
    ];
    for (file, expected) in cases {
        let (Some(path), folder) = (shared(file), Folder::new()) else { return };
        folder.run(&format!("fit {} -o setup.json", quoted(&path)));
        let setup = folder.json("setup.json");
        let chains = setup["chains"].as_array().unwrap();
        assert_eq!(chains.len(), expected.len(), "{file}");
        for (chain, &(name, count, preset, link)) in chains.iter().zip(expected) {
            let roots = chain["root"].as_array().cloned().unwrap_or(vec![chain["root"].clone()]);
            let named = roots.iter().filter_map(Value::as_str).filter(|own| own.starts_with(name));
            assert_eq!([named.count(), roots.len()], [count; 2], "{file}");
            assert_eq!(chain["preset"], preset, "{file}");
            assert_eq!(chain["link"].as_str().unwrap_or_default(), link, "{file}");
        }
    }
}

#[test]
fn a_ponytail_starts_its_spin_down_the_back() {
    let Some(path) = shared("../characters/ponytail.glb") else { return };
    let folder = Folder::new();
    folder.run(&format!("bake {} --auto --clip Spin -o out.glb", quoted(&path)));
    let [keyed, baked] = [Gltf::open(&path), folder.gltf("out.glb")].map(|file| {
        file.positions(file.find("animations", "Spin"), file.find("nodes", "Hair_7"), &[0.0])[0]
    });
    assert!(keyed.distance(baked) < 0.1, "{keyed} and {baked}");
}

#[test]
fn skin_that_no_bone_can_cover_is_a_note_and_no_warning() {
    let Some(path) = shared("../characters/skirt.glb") else { return };
    let line = format!("bake {} --auto --clip Crouch_Loop -o out.glb", quoted(&path));
    let printed = Folder::new().run(&line);
    assert!(!printed.contains("shows on") && !printed.contains("shows through"), "{printed}");
    assert_eq!(printed.matches("change the skin weights").count(), 1, "{printed}");
}

#[test]
fn skin_that_shows_gets_one_warning_for_each_joint() {
    let folder = Folder::new();
    folder.run("demo");
    let flags = "--chain Skirt_?_1 --link ring --collision skin -o out.glb";
    let printed = folder.run(&format!("bake springchain-demo/character.glb {flags}"));
    assert_eq!(printed.matches("\"Thigh_L\" shows through").count(), 1, "{printed}");
}
