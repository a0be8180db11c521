//! Cloth that hangs over the legs without closing round them.

use glam::{DVec3, dvec3};
use serde_json::json;

use crate::clear::{SHOWS, depth_in_thighs, joints};
use crate::model::{Model, PLAIN, STYLES, line};
use crate::person::{self, person, sheet};
use crate::take::{TAKE, Take};

/// A quarter of a skirt, in front. `across` is from 0 to 1.
fn front(across: f64, down: f64) -> DVec3 {
    let ((sin, cos), flare) = ((1.6 * (across - 0.5)).sin_cos(), 0.1 * down);
    dvec3((0.19 + flare) * sin, 1.02 - 0.5 * down, (0.14 + flare) * cos)
}

/// One strand carries it all.
fn apron() -> Model {
    let mut model = person();
    let run = model.run("Skirt0", "Hips", &line(front(0.5, 0.0), front(0.5, 1.0), 4));
    let row = |row: usize| {
        let point = |column: u8| front(f64::from(column) / 8.0, row as f64 / 16.0);
        (0..=8).map(|column| (point(column), run[(row / 4).min(3)])).collect()
    };
    model.grid(&(0..=16).map(row).collect::<Vec<_>>(), false);
    model
}

fn tabard() -> Model {
    let mut model = person();
    sheet(&mut model, "Skirt", &[("Hips", 4); 3], false, |across, down| front(0.5 * across, down));
    model
}

/// It is open in front by 150°.
fn coat() -> Model {
    let mut model = person();
    person::skirt(&mut model, &[("Hips", 4); 7], 0.68, 0.0);
    model
}

/// A positive angle swings a leg backward first.
fn swing_thighs(model: &mut Model, angles: [f64; 2]) {
    for (thigh, angle) in ["Thigh_L", "Thigh_R"].into_iter().zip(angles) {
        let node = model.node(thigh);
        model.joints[node].swing = DVec3::X * angle;
    }
}

const RAISED: Take = Take { phase: 0.25, seconds: 0.2, ..TAKE };

#[test]
fn a_panel_gets_the_legs_and_no_hands() {
    for model in [apron(), tabard(), coat()] {
        for style in STYLES {
            let setup = model.fit(style);
            let colliders = setup["colliders"].as_array().unwrap().iter();
            let nodes = colliders.filter_map(|own| Some(model.english(own.get("node")?, style)));
            let nodes: Vec<&str> = nodes.collect();
            let has = ["Thigh_L", "Shin_R", "Forearm_L", "Hand_L"].map(|own| nodes.contains(&own));
            assert_eq!(has, [true, true, false, false], "{nodes:?}, {style:?}");
        }
    }
}

#[test]
fn a_panel_lies_on_thighs_that_start_raised_on_either_solver() {
    for (mut model, angle, middle) in
        [(apron(), -1.4, "Skirt0_3"), (tabard(), -1.4, "Skirt1_3"), (coat(), 1.4, "Skirt3_3")]
    {
        let mut setup = model.fit(PLAIN);
        setup["loop"] = false.into();
        swing_thighs(&mut model, [angle; 2]);
        for preset in ["skirt", "dress"] {
            setup["chains"][0]["preset"] = preset.into();
            let played = RAISED.bake(&model, &setup);
            let height = |name| played.joint(&model, 0, model.node(name)).y;
            let (depth, over) =
                (depth_in_thighs(&model, &played), height(middle) - height("Shin_L"));
            assert!(
                depth < SHOWS && over > 0.0,
                "{middle}, {preset}: {depth} m deep, {over} m over"
            );
        }
    }
}

#[test]
fn a_kick_does_not_get_past_a_panel_or_jolt_it() {
    for mut model in [apron(), tabard()] {
        let mut setup = model.fit(PLAIN);
        swing_thighs(&mut model, [1.1, -1.1]);
        for preset in ["skirt", "dress"] {
            setup["chains"][0]["preset"] = preset.into();
            let played = TAKE.bake(&model, &setup);
            let depth = depth_in_thighs(&model, &played);
            let jerk = played.jerk(&model, &joints(&model, "Skirt"));
            assert!(depth < SHOWS && jerk < 20.0, "{preset}: {depth} m, {jerk}°");
        }
    }
}

#[test]
fn an_apron_is_hinged_and_stays_in_front_when_one_knee_is_drawn_up() {
    assert!(apron().fit(PLAIN)["chains"][0].get("hinge").is_none(), "its joints share no axis");
    let mut model = Model { is_aligned: true, ..apron() };
    let setup = model.fit(PLAIN);
    swing_thighs(&mut model, [-2.0, -0.5]);
    let played = TAKE.bake_with(&model, &setup, |_| 1.0);
    let hem = played.joint(&model, 0, model.node("Skirt0_4"));
    let hem = played.moves[0][model.node("Hips")].inverse().transform_point3(hem);
    // The hips are 0.17 m wide to each side.
    assert!(hem.x.abs() < 0.17 && hem.y > 0.9, "{hem}");
}

#[test]
fn a_cord_has_no_sides_and_hangs_between_raised_thighs() {
    let mut model = person();
    model.cord("Rope", "Hips", &line(front(0.5, 0.0), front(0.5, 1.0), 4), 0.005);
    let mut setup = model.fit(PLAIN);
    setup["loop"] = false.into();
    swing_thighs(&mut model, [-1.4; 2]);
    let played = RAISED.bake(&model, &setup);
    let height = |name| played.joint(&model, 0, model.node(name)).y;
    assert!(height("Rope_4") < height("Shin_L") - 0.2);
}

#[test]
fn a_belly_that_bows_into_a_waistband_is_fixed_and_a_thigh_with_no_collider_is_not() {
    let mut model = person();
    sheet(&mut model, "Skirt", &[("Hips", 4); 8], true, |across, down| {
        let (sin, cos) = (std::f64::consts::TAU * across / 8.0).sin_cos();
        dvec3((0.17 + 0.1 * down) * sin, 1.1 - 0.5 * down, (0.115 + 0.1 * down) * cos)
    });
    let spine = model.node("Spine");
    model.joints[spine].swing = DVec3::X * 1.3;
    swing_thighs(&mut model, [1.1, -1.1]);
    let setup = json!({"chains": [{"root": "Skirt?_0", "link": "ring", "tip": 0}]});
    let report = TAKE.bake(&model, &setup).report;
    let fixed = |joint: &str| -> Vec<bool> {
        let all = report.chains.iter().flat_map(|chain| &chain.conflicts);
        all.filter(|own| own.collider.as_deref() == Some(joint)).map(|own| own.fixed).collect()
    };
    assert!(fixed("Spine").contains(&true) && !fixed("Spine").contains(&false));
    assert!(fixed("Thigh_L").contains(&false));
}
