//! `"collision": "skin"`, judged on the mesh that the final poses give.

use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use springchain::UpAxis;

use crate::model::{Model, Names, PLAIN, Style};
use crate::person::{self, THIGH, TRUNK, back_sheet, person, skirted, tail};
use crate::take::{Played, TAKE, Take, depth_in_cone};

/// Skin shows from this many metres on.
pub(crate) const SHOWS: f64 = 0.005;

/// A skirt over legs that kick to 63°.
fn kicker() -> Model {
    let mut model = skirted();
    for (thigh, sign) in [("Thigh_L", 1.0), ("Thigh_R", -1.0)] {
        let node = model.node(thigh);
        model.joints[node].swing = DVec3::X * 1.1 * sign;
    }
    model
}

/// `scale` is how many of a leg's own units make a metre.
fn legs(scale: impl Fn(&str) -> f64) -> Vec<Value> {
    let capsule = |node: String, to: String, radii: [f64; 2]| {
        let [radius, end_radius] = radii.map(|radius| radius * scale(&node));
        json!({"node": node, "to": to, "radius": radius, "end_radius": end_radius})
    };
    let leg = |side: &str| {
        let [thigh, shin, foot] = ["Thigh", "Shin", "Foot"].map(|part| format!("{part}_{side}"));
        [capsule(thigh, shin.clone(), THIGH), capsule(shin, foot, [0.055, 0.04])]
    };
    ["L", "R"].into_iter().flat_map(leg).collect()
}

fn skirt(changes: Value) -> Value {
    let mut chain = json!({"root": "Skirt?_0", "link": "ring", "preset": "skirt", "tip": 0, "collision": "skin"});
    chain.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"loop": true, "chains": [chain], "colliders": legs(|_| 1.0)})
}

pub(crate) fn joints(model: &Model, prefix: &str) -> Vec<usize> {
    (0..model.joints.len()).filter(|&node| model.joints[node].name.starts_with(prefix)).collect()
}

pub(crate) fn depth_in_thighs(model: &Model, played: &Played) -> f64 {
    let depth = |frame: usize| {
        let cloth = played.cloth(model, frame, "Skirt");
        let ends = |side| {
            ["Thigh", "Shin"]
                .map(|p| played.joint(model, frame, model.node(&format!("{p}_{side}"))))
        };
        ["L", "R"].map(|side| depth_in_cone(&cloth, ends(side), THIGH))
    };
    (0..played.moves.len()).flat_map(depth).fold(0.0, f64::max)
}

/// The farthest that a joint of the skirt is from its place in the `other` bake, `stride` times as dense.
fn difference(model: &Model, played: &Played, other: &Played, stride: usize) -> f64 {
    let apart = |frame, node| {
        played.joint(model, frame, node).distance(other.joint(model, frame * stride, node))
    };
    let frames = 0..played.moves.len();
    frames
        .flat_map(|f| joints(model, "Skirt").into_iter().map(move |n| apart(f, n)))
        .fold(0.0, f64::max)
}

#[test]
fn a_kick_shows_no_skin_and_has_no_jolt_on_either_solver() {
    let model = kicker();
    for preset in ["skirt", "dress"] {
        // The capsules are too thin, so it takes the true skin to clear the legs.
        let [bones, played] = ["bone", "skin"].map(|collision| {
            let mut setup = skirt(json!({"preset": preset, "collision": collision}));
            setup["colliders"] = legs(|_| 0.5).into();
            TAKE.bake(&model, &setup)
        });
        assert!(depth_in_thighs(&model, &bones) > SHOWS, "{preset} needs no clearing");
        let (depth, jerk) =
            (depth_in_thighs(&model, &played), played.jerk(&model, &joints(&model, "Skirt")));
        assert!(depth < SHOWS && jerk < 20.0, "{preset}: {depth} m, {jerk}°");
        for node in joints(&model, "Skirt") {
            let [first, last] = [0, 30].map(|frame| played.turn(&model, frame, node));
            assert!(first.angle_between(last).to_degrees() < 0.1, "{preset} opens the loop");
        }
    }
}

#[test]
fn a_skirt_with_a_slit_shows_no_thigh_that_starts_raised() {
    let mut model = person();
    person::skirt(&mut model, &[("Hips", 4); 8], 0.98, 0.0);
    let mut setup = model.fit(PLAIN);
    assert_eq!(setup["chains"][0]["link"], "row");
    let colliders = setup["colliders"].to_string();
    assert!(colliders.contains("Thigh_L") && !colliders.contains("Hand_L"), "{colliders}");

    for thigh in ["Thigh_L", "Thigh_R"] {
        let node = model.node(thigh);
        model.joints[node].swing = DVec3::X * 1.4;
    }
    setup["loop"] = false.into();
    // The legs start out behind, away from the slit, so the cloth cannot part round them.
    let played = Take { phase: 0.25, seconds: 0.2, ..TAKE }.bake(&model, &setup);
    let height = |name| played.joint(&model, 0, model.node(name)).y;
    let (depth, over) = (depth_in_thighs(&model, &played), height("Skirt3_3") - height("Shin_L"));
    assert!(depth < SHOWS && over > 0.0, "{depth} m deep, and {over} m over the knee");
}

#[test]
fn a_long_range_has_no_seam_between_its_windows() {
    let model = kicker();
    for is_loop in [true, false] {
        let mut setup = skirt(json!({}));
        setup["loop"] = is_loop.into();
        let played = Take { seconds: 7.0, ..TAKE }.bake(&model, &setup);
        // The input repeats each second, so the result must too, once it has started.
        let frames = if is_loop { 0..=180 } else { 60..=165 };
        for (frame, node) in
            frames.flat_map(|f| joints(&model, "Skirt").into_iter().map(move |n| (f, n)))
        {
            let apart =
                played.joint(&model, frame, node).distance(played.joint(&model, frame + 30, node));
            assert!(apart < 0.005, "{apart} m on frame {frame}");
        }
    }
}

#[test]
fn the_unit_the_up_axis_mirrors_and_the_frame_rate_change_nothing() {
    let model = kicker();
    let plain = TAKE.bake(&model, &skirt(json!({})));
    let style =
        Style { unit: 0.01, up: UpAxis::Z, is_mirrored: true, names: Names::English, ..PLAIN };
    let mut setup = skirt(json!({}));
    setup["colliders"] = legs(|name| if model.node(name) % 2 == 1 { 50.0 } else { 100.0 }).into();
    let apart = difference(&model, &plain, &Take { style, ..TAKE }.bake(&model, &setup), 1);
    assert!(apart < 0.005, "{apart} m in centimetres");

    let fast = Take { fps: 60.0, ..TAKE }.bake(&model, &skirt(json!({})));
    let apart = difference(&model, &plain, &fast, 2);
    assert!(apart < 0.1 * plain.report.chains[0].length, "{apart} m at 60 fps");
    assert!(depth_in_thighs(&model, &fast) < SHOWS);
}

#[test]
fn a_chain_that_touches_nothing_keeps_its_bits_at_any_count_of_threads() {
    let mut model = kicker();
    tail(&mut model);
    let bake = |collision: &str, threads: usize| {
        let mut setup = skirt(json!({}));
        let tail = json!({"root": "Tail_0", "collision": collision, "colliders": ["Shin_L", "Shin_R"], "blend": 0.5});
        setup["chains"].as_array_mut().unwrap().push(tail);
        Take { threads, ..TAKE }.bake(&model, &setup).solved
    };
    assert!(bake("skin", 1) == bake("bone", 4));
}

#[test]
fn stepping_treats_skin_as_bone() {
    let model = kicker();
    let [skin, bone] = ["skin", "bone"].map(|collision| {
        let Played { mut world, input, mut solved, .. } =
            Take { seconds: 0.3, ..TAKE }.bake(&model, &skirt(json!({"collision": collision})));
        let size = world.nodes().len();
        world.start(0.0, &input[..size], &mut solved[..size]).unwrap();
        for (input, solved) in input.chunks(size).zip(solved.chunks_mut(size)).skip(1) {
            world.step(input, solved).unwrap();
        }
        solved
    });
    assert!(skin == bone);
}

#[test]
fn a_limit_wins_and_the_report_says_what_shows() {
    let model = kicker();
    let played = TAKE.bake(&model, &skirt(json!({"limit": 5})));
    for node in
        joints(&model, "Skirt").into_iter().filter(|&n| !model.joints[n].name.ends_with("_4"))
    {
        let bone = model.joints[node + 1].position - model.joints[node].position;
        let swing =
            |frame| (played.turn(&model, frame, node) * bone).angle_between(bone).to_degrees();
        let most = (0..=30).map(swing).fold(0.0, f64::max);
        assert!(most < 5.01, "{}: {most}°", model.joints[node].name);
    }
    assert!(played.report.chains.iter().any(|chain| chain.skin_depth.unwrap() > SHOWS));
}

#[test]
fn a_blend_of_nothing_returns_the_input_and_half_goes_half_way() {
    let model = kicker();
    let [none, half, all] =
        [0.0, 0.5, 1.0].map(|blend| TAKE.bake(&model, &skirt(json!({"blend": blend}))));
    let values = none.input.as_flattened().iter().zip(none.solved.as_flattened());
    assert!(values.map(|(a, b)| (a - b).abs()).all(|apart| apart < 1e-12));
    let share = difference(&model, &none, &half, 1) / difference(&model, &none, &all, 1);
    assert!((0.45..0.55).contains(&share), "{share}");
}

#[test]
fn a_hinged_plate_clears_a_leg_about_its_axis() {
    let mut model = kicker();
    model
        .joints
        .iter_mut()
        .filter(|joint| joint.name == "Hips")
        .for_each(|hips| hips.swing = DVec3::ZERO);
    let root = model.node("Skirt0_0");
    let axis = model.rest(root, PLAIN).inverse().transform_vector3(DVec3::X);
    let chain = json!({"joints": ["Skirt0_0"], "tip": {"offset": model.rest(root, PLAIN).inverse().transform_point3(model.joints[root + 4].position).to_array()},
        "hinge": axis.to_array(), "collision": "skin"});
    let played =
        TAKE.bake(&model, &json!({"loop": true, "chains": [chain], "colliders": legs(|_| 1.0)}));
    let turns = || (0..=30).map(|frame| played.turn(&model, frame, root));
    assert!(turns().all(|turn| (turn * DVec3::X).angle_between(DVec3::X).to_degrees() < 0.1));
    assert!(turns().any(|turn| turn.angle_between(glam::DQuat::IDENTITY).to_degrees() > 30.0));
}

#[test]
fn a_pin_holds_while_the_skin_is_cleared() {
    let mut model = kicker();
    let end = model.joints[model.node("Skirt0_4")].position;
    model.joint("Pin", "Hips", end + dvec3(0.0, 0.25, 0.1));
    let chain = json!({"root": "Skirt0_0", "preset": "rope", "pin": "Pin", "collision": "skin"});
    // Mesh that is sewn to joints of no chain would be a seam, which is not cleared.
    let beside = json!({"root": ["Skirt1_0", "Skirt7_0"], "preset": "rope", "collision": "skin"});
    let mut setup = json!({"chains": [chain, beside], "colliders": legs(|_| 1.0), "preroll": 1});
    let skin = TAKE.bake(&model, &setup);
    (0..2).for_each(|chain| setup["chains"][chain]["collision"] = "bone".into());
    let bone = TAKE.bake(&model, &setup);
    let middle = |played: &Played, frame| played.joint(&model, frame, model.node("Skirt0_2"));
    let is_moved = |frame| middle(&skin, frame).distance(middle(&bone, frame)) > 0.005;
    assert!((0..=30).any(is_moved), "nothing was cleared");
    for frame in 0..=30 {
        let [skin, bone] = [&skin, &bone].map(|p| p.joint(&model, frame, model.node("Skirt0_4")));
        assert!(skin.distance(bone) < 0.0005, "frame {frame}");
    }
}

#[test]
fn with_no_mesh_the_faces_between_linked_chains_are_cleared() {
    let (clothed, mut model) = (kicker(), kicker());
    (model.vertices, model.triangles) = Default::default();
    let played = TAKE.bake(&model, &skirt(json!({"radius": 0.005})));
    assert!(played.report.chains.iter().all(|chain| chain.skin_depth.is_none()));
    for frame in 0..=30 {
        let at = |name: String| played.joint(&clothed, frame, model.node(&name));
        let mut points = Vec::new();
        for (strand, row, step) in (0..8 * 4 * 25).map(|i| (i / 100, i / 25 % 4, i % 25)) {
            let [across, down] = [step / 5, step % 5].map(|part| f64::from(part) / 4.0);
            let [a, b] = [strand, (strand + 1) % 8].map(|s| {
                at(format!("Skirt{s}_{row}")).lerp(at(format!("Skirt{s}_{}", row + 1)), down)
            });
            points.push(a.lerp(b, across));
        }
        for side in ["L", "R"] {
            let depth = depth_in_cone(
                &points,
                [at(format!("Thigh_{side}")), at(format!("Shin_{side}"))],
                THIGH,
            );
            assert!(depth < SHOWS, "{depth} m on frame {frame}");
        }
    }
}

#[test]
fn a_fitted_sheet_of_hair_lies_on_the_back() {
    let mut model = person();
    back_sheet(&mut model, "Hair", "Head", 1.62, 2);
    model.joints.iter_mut().for_each(|joint| joint.swing = DVec3::ZERO);
    let setup = model.fit(PLAIN);
    let spine = model.node("Spine");
    // The trunk bows by 29° a quarter of a second in, so the hair falls on it.
    model.joints[spine].swing = DVec3::X * 0.5;
    let played = TAKE.bake(&model, &setup);
    let to_chest = played.moves[8][model.node("Chest")].inverse();
    let points =
        played.cloth(&model, 8, "Hair").into_iter().map(|at| to_chest.transform_point3(at));
    let on_back = points.filter(|at| at.x.abs() < 0.02 && (1.27..1.45).contains(&at.y));
    let gap = on_back.map(|at| -at.z - TRUNK).fold(f64::INFINITY, f64::min);
    assert!((0.0..0.03).contains(&gap), "{gap} m, and the sheet is 0.24 m wide");
}
