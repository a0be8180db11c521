//! The capsules and the floor, against the tubes that the body was made of.

use glam::{DVec3, dvec3};
use serde_json::Value;
use springchain::{Fitter, Matrix, World};

use crate::model::{Model, PLAIN, STYLES, Style, items, line, scene};
use crate::person::*;

/// The capsules on a joint, as rows of balls in metres with Y up.
fn capsules(model: &Model, setup: &Value, name: &str, style: Style) -> Vec<Vec<(DVec3, f64)>> {
    let node = model.node(name);
    let to_model = Model::space(style).inverse() * model.rest(node, style);
    let balls = |own: &Value| {
        let point = |key: &str| DVec3::from_array([0, 1, 2].map(|i| own[key][i].as_f64().unwrap()));
        let [start, end] = ["start", "offset"].map(|key| to_model.transform_point3(point(key)));
        let radius = |key: &str| own[key].as_f64().unwrap() * to_model.x_axis.length();
        let (first, second) = (radius("radius"), radius("end_radius"));
        let ball = |along: f64| (start.lerp(end, along), first + (second - first) * along);
        (0..=50).map(|step| ball(f64::from(step) / 50.0)).collect()
    };
    let on_node = |own: &&Value| own["node"] == model.name(node, style);
    items(&setup["colliders"]).iter().filter(on_node).map(balls).collect()
}

/// How far each vertex of some joints is outside the capsules.
fn gaps(model: &Model, names: &[&str], capsules: &[Vec<(DVec3, f64)>]) -> Vec<f64> {
    let own = model.vertices.iter().filter(|(_, node)| names.contains(&&*model.joints[*node].name));
    let gap = |point: DVec3| {
        capsules.iter().flatten().map(|(at, r)| at.distance(point) - r).fold(f64::MAX, f64::min)
    };
    own.map(|&(point, _)| gap(point)).collect()
}

/// The left hand swings into the cord.
fn with_cord_at_hip() -> Model {
    let mut model = person();
    model.cord("Rope", "Hips", &line(dvec3(0.17, 1.02, 0.0), dvec3(0.3, 0.57, 0.0), 4), 0.01);
    model
}

#[test]
fn a_thigh_and_its_twist_bone_get_one_capsule_that_tapers_as_they_do() {
    let model = skirted();
    for style in STYLES {
        let setup = model.fit(style);
        let [thigh] = &capsules(&model, &setup, "Thigh_L", style)[..] else { panic!("{setup}") };
        for (ball, (y, radius)) in [thigh[0], thigh[50]].iter().zip([0.9, 0.5].iter().zip(THIGH)) {
            assert!(ball.0.distance(dvec3(0.09, *y, 0.0)) < 0.005, "{ball:?} {style:?}");
            assert!((ball.1 - radius).abs() < 0.005, "{ball:?} {style:?}");
        }
        assert!(capsules(&model, &setup, "ThighTwist_L", style).is_empty());
    }
}

#[test]
fn a_twist_bone_within_a_limb_shares_its_capsule_but_an_elbow_does_not() {
    let (model, style) = (with_cord_at_hip(), STYLES[1]);
    let setup = model.fit(style);
    let forearm = capsules(&model, &setup, "Forearm_L", style);
    assert!(gaps(&model, &["Forearm_L", "Roll_L"], &forearm).iter().all(|gap| gap.abs() < 0.005));
    assert!(capsules(&model, &setup, "Roll_L", style).is_empty());
    assert!(capsules(&model, &setup, "Finger0L_0", style).is_empty());
}

#[test]
fn a_flat_chest_gets_capsules_side_by_side_that_stay_under_a_cape() {
    let mut model = person();
    back_sheet(&mut model, "Cape", "Chest", 1.46, 4);
    for style in STYLES {
        let chest = capsules(&model, &model.fit(style), "Chest", style);
        let gaps = gaps(&model, &["Chest"], &chest);
        let held = gaps.iter().filter(|&&gap| gap < 0.001).count() as f64 / gaps.len() as f64;
        let back = chest.iter().flatten().map(|(at, r)| r - at.z).fold(0.0, f64::max);
        assert!(chest.len() > 1 && held >= 0.85, "{held} {style:?}");
        assert!(back < TRUNK + 0.015, "{back} {style:?}");
    }
}

#[test]
fn only_what_a_chain_can_reach_gets_a_capsule() {
    let mut model = person();
    ponytail(&mut model, "Hair", 0.0);
    let has = |model: &Model, name| !capsules(model, &model.fit(PLAIN), name, PLAIN).is_empty();
    assert_eq!(["Head", "Chest", "Shin_L"].map(|name| has(&model, name)), [true, true, false]);

    let model = skirted();
    assert_eq!(["Hand_L", "Shin_R", "Head"].map(|name| has(&model, name)), [false, true, false]);

    let mut model = with_cord_at_hip();
    assert!(has(&model, "Hand_L"));
    let arm = model.node("Arm_L");
    model.joints[arm].swing *= 0.1;
    assert!(!has(&model, "Hand_L"));
}

#[test]
fn hair_that_rests_in_the_capsule_of_a_back_still_meets_it() {
    let mut model = person();
    model.cord("Hair", "Head", &line(dvec3(0.0, 1.7, -0.1), dvec3(0.0, 1.3, -0.05), 5), 0.01);
    assert!(!capsules(&model, &model.fit(PLAIN), "Chest", PLAIN).is_empty());
}

#[test]
fn a_ring_from_the_chest_meets_the_trunk_that_it_covers() {
    let mut model = person();
    sheet(&mut model, "Robe", &[("Chest", 5); 8], true, |across, down| {
        let (sin, cos) = (std::f64::consts::TAU * across / 8.0).sin_cos();
        dvec3((0.2 + 0.15 * down) * sin, 1.3 - 0.8 * down, (0.15 + 0.15 * down) * cos)
    });
    let setup = model.fit(PLAIN);
    let has = |name| !capsules(&model, &setup, name, PLAIN).is_empty();
    assert_eq!(["Hips", "Spine", "Thigh_L", "Hand_L"].map(has), [true, true, true, false]);
}

#[test]
fn no_collider_swallows_a_chain_at_rest() {
    let mut model = skirted();
    tail(&mut model);
    ponytail(&mut model, "Hair", 0.0);
    back_sheet(&mut model, "Cape", "Chest", 1.46, 4);
    for style in STYLES {
        let mut setup = model.fit_from("{}", style).setup;
        // With no blend, the report measures the rest pose itself.
        for chain in 0..setup.count(springchain::Scope::Chain) {
            setup.set_number(springchain::Scope::Chain, chain, "blend", 0.0).unwrap();
        }
        let mut world = World::new(&setup, &model.skeleton(style), &scene(style)).unwrap();
        let rest = model.pose(0, style);
        let pose: Vec<Matrix> = world.nodes().iter().map(|own| rest[own.node]).collect();
        let poses = pose.repeat(world.timeline().frames);
        let report = world.bake(&poses, &mut poses.clone(), |_| true).unwrap();
        assert_eq!(report.chains.len(), 14);
        for chain in &report.chains {
            assert!(chain.conflicts.is_empty(), "{:?} {style:?}", chain.conflicts);
        }
    }
}

fn floor(model: &Model, style: Style) -> Option<f64> {
    let setup = model.fit(style);
    let plane = items(&setup["colliders"]).iter().find(|own| own["shape"] == "plane")?;
    Some(plane["offset"].as_f64().unwrap() * style.unit)
}

#[test]
fn the_floor_is_under_the_soles() {
    let mut model = skirted();
    assert_eq!(floor(&model, PLAIN), Some(0.0));
    model.joints.iter_mut().for_each(|joint| joint.position.y -= 0.9);
    model.vertices.iter_mut().for_each(|(point, _)| point.y -= 0.9);
    for style in STYLES {
        assert!((floor(&model, style).unwrap() + 0.9).abs() < 0.005, "{style:?}");
    }
}

#[test]
fn a_character_that_dives_has_no_floor() {
    let mut model = skirted();
    model.climb = -0.3;
    assert_eq!(floor(&model, PLAIN), None);
}

#[test]
fn any_joint_with_skin_gets_a_capsule_on_request() {
    let model = skirted();
    let skeleton = model.skeleton(PLAIN);
    let fitter = Fitter::new(&skeleton, &scene(PLAIN)).unwrap();
    let joints = ["Chest", "Neck", "Finger1L_1", "IK_Foot_L"].map(|name| model.node(name));
    let capsules = fitter.capsules(&joints).unwrap();
    let radius = |index: usize| capsules[index].map(|own| 0.5 * (own.radius + own.end_radius));
    assert!((TRUNK..1.7 * TRUNK).contains(&radius(0).unwrap()), "{capsules:?}");
    assert!((radius(1).unwrap() / 0.045 - 1.0).abs() < 0.2, "{capsules:?}");
    assert!((radius(2).unwrap() / 0.008 - 1.0).abs() < 0.2, "{capsules:?}");
    assert_eq!(radius(3), None);
    assert!(fitter.capsules(&[999]).unwrap_err().to_string().contains("999"));
}
