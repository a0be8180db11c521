//! Hair and tails, which have no sides, against the body.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};
use serde_json::{Value, json};

use crate::model::{Model, PLAIN, Style, json, line};
use crate::person::{THIGH, TRUNK, person, ponytail};
use crate::take::{TAKE, Take};

fn stand_still(model: &mut Model) {
    model.joints.iter_mut().for_each(|joint| joint.swing = DVec3::ZERO);
}

#[test]
fn a_spin_does_not_whip_long_hair_round_to_the_shoulder() {
    let mut model = person();
    model.cord("Hair", "Head", &line(dvec3(0., 1.74, -0.11), dvec3(0., 1.2, -0.24), 7), 0.04);
    let typed = r#"{"chains": [{"root": "Hair_0", "preset": "hair"}]}"#;
    let setups = [json(&model.fit_from(typed, PLAIN)), model.fit(PLAIN)];
    stand_still(&mut model);
    let [root, chest, tip] = ["Root", "Chest", "Hair_7"].map(|name| model.node(name));
    model.joints[root].swing = DVec3::Y * TAU;

    // One whole turn, which goes too far and comes back, and then a pause.
    let ease = |share: f64| share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0));
    let spin = |time: f64| 1.17 * ease(time / 0.75) - 0.17 * ease((time - 0.75) / 0.45);
    let [preset, fitted] = setups.map(|setup| {
        let played = Take { seconds: 2.0, ..TAKE }.bake_with(&model, &setup, spin);
        let to_chest = |frame: usize| played.moves[frame][chest].inverse();
        let ahead = |frame| to_chest(frame).transform_point3(played.joint(&model, frame, tip)).z;
        // While the turn speeds up, any hair trails.
        (18..=60).map(ahead).fold(f64::MIN, f64::max)
    });
    assert!(preset > -TRUNK, "the preset's hair stays behind the back too, at {preset} m");
    assert!(fitted < -TRUNK, "the tip comes forward to {fitted} m");
}

#[test]
fn short_hair_keeps_its_preset_and_a_typed_key_wins() {
    let mut model = person();
    model.cord("Hair", "Head", &line(dvec3(0., 1.79, -0.1), dvec3(0., 1.7, -0.14), 3), 0.01);
    let chain = &model.fit(PLAIN)["chains"][0];
    assert!(chain["preset"] == "hair" && chain.get("damping").is_none(), "{chain}");

    let mut model = person();
    ponytail(&mut model, "Hair", 0.0);
    let typed =
        json(&model.fit_from(r#"{"chains": [{"root": "Hair_0", "friction": 0.5}]}"#, PLAIN));
    assert_eq!(typed["chains"][0]["friction"], 0.5);
}

/// The radius of the tail below.
const TAIL: f64 = 0.02;

/// A tail that is bound straight out, and keyed down by `angle`. At a right angle it lies beside the
/// spine, where the back curves away from its capsules, with about 5 mm between the skins.
fn with_lowered_tail(angle: f64) -> Model {
    let (mut model, root) = (person(), dvec3(0.07, 1.23, -0.105));
    model.cord("Tail", "Spine", &line(root, root - DVec3::Z * 0.4, 5), TAIL);
    let root = model.node("Tail_0");
    model.joints[root].posed = DVec3::X * -angle;
    model
}

/// How far a bake at a standstill moves the tail's tip from its keys.
fn lift(mut model: Model, setup: &Value) -> f64 {
    stand_still(&mut model);
    let (take, tip) = (Take { seconds: 0.3, ..TAKE }, model.node("Tail_5"));
    let keyed = DVec3::from_slice(&model.pose(0, PLAIN)[tip][12..]);
    take.bake(&model, setup).joint(&model, 0, tip).distance(keyed)
}

#[test]
fn fit_makes_room_for_a_tail_where_its_keys_hold_it() {
    let model = with_lowered_tail(0.25 * TAU);
    let [posed, bound] = [PLAIN, Style { poses: 0, ..PLAIN }].map(|style| model.fit(style));
    let [posed, bound] = [&posed, &bound].map(|setup| lift(model.clone(), setup));
    assert!(posed < 0.001 && bound > 0.005, "{posed} m, and {bound} m with no clips");
}

#[test]
fn a_fat_capsule_moves_a_keyed_tail_only_if_skin_shows() {
    let fat = |node: &str, to: &str| json!({"node": node, "to": to, "radius": TRUNK + TAIL});
    let thigh = json!({"node": "Thigh_L", "to": "Shin_L", "radius": THIGH[0]});
    let setup = json!({
        "chains": [{"root": "Tail_0", "tip": 0, "collision": "skin"}],
        "colliders": [fat("Hips", "Spine"), fat("Spine", "Chest"), thigh],
    });
    let lying = lift(with_lowered_tail(0.25 * TAU), &setup);
    assert!(lying < 0.001, "{lying} m");

    let mut sunk = with_lowered_tail(0.28 * TAU);
    stand_still(&mut sunk);
    let report = Take { seconds: 0.3, ..TAKE }.bake(&sunk, &setup).report;
    assert!(report.chains[0].skin_depth.unwrap() < 0.001, "{:?}", report.chains[0]);
}
