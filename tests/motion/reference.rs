//! The spring solver against what Spring Magic 3.5a's own solver gave.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::Value;

use crate::kit::{Rig, largest, within};

fn numbers<const N: usize>(value: &Value) -> [f64; N] {
    std::array::from_fn(|index| value[index].as_f64().unwrap())
}

fn check(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/spring-magic");
    let Ok(text) = std::fs::read_to_string(path.join(format!("{name}.json"))) else {
        return println!("skipped: the Spring Magic reference for {name} is not in ../shared/data");
    };
    let case: Value = serde_json::from_str(&text).unwrap();
    let fps = case["fps"].as_f64().unwrap();
    let mut rig = Rig::default();
    for node in case["nodes"].as_array().unwrap() {
        let name = node["name"].as_str().unwrap();
        let (rest, keys) = (node.clone(), case["keys"][name].clone());
        rig = rig.moving(name, node["parent"].as_str().unwrap_or(""), move |time| {
            let value =
                |key: &str| keys[key].get((time * fps).round() as usize).unwrap_or(&rest[key]);
            let turn = DQuat::from_array(numbers(value("rotation"))).normalize();
            DAffine3::from_rotation_translation(turn, DVec3::from(numbers(value("translation"))))
        });
    }
    let solved =
        rig.bake(&case["setup"], fps, (case["frames"].as_f64().unwrap() - 1.0) / fps).solved;

    let errors = |key: &str, error: &dyn Fn(DAffine3, DVec3) -> f64| {
        let mut errors = Vec::new();
        for (name, track) in case[key].as_object().unwrap() {
            let expected = |frame: usize| DVec3::from(numbers(&track[frame]));
            errors.extend(solved.frames().map(|f| error(solved.matrix(f, name), expected(f))));
        }
        largest(errors)
    };
    // Every reference chain is 1 long. The bounds are those that the manual gives.
    within(name, errors("positions", &|joint, p| joint.translation.distance(p)), 1e-7);
    if case.get("y_axes").is_some() {
        let degrees = |joint: DAffine3, y: DVec3| {
            joint.y_axis.cross(y).length().atan2(joint.y_axis.dot(y)).to_degrees()
        };
        within("roll in degrees", errors("y_axes", &degrees), 1e-5);
    }
}

#[test]
fn swing_matches_spring_magic() {
    check("swing");
}

#[test]
fn twist_matches_spring_magic() {
    check("twist");
}

#[test]
fn flex_matches_spring_magic() {
    check("flex");
}

#[test]
fn pose_match_matches_spring_magic() {
    check("pose-match");
}

#[test]
fn rest_pose_matches_spring_magic() {
    check("rest-pose");
}

#[test]
fn wind_matches_spring_magic() {
    check("wind");
}
