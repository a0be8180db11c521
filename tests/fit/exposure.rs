//! What the report says of the skin, on a scene whose depth has a closed form.

use glam::DVec3;
use serde_json::json;
use springchain::{
    ConflictKind, Matrix, Report, Scene, Setup, Skeleton, Skin, SkinJoint, SkinWeight, World,
};

const RADIUS: f64 = 0.1;
/// How far in front of the leg's axis the apron hangs at rest.
const APRON: f64 = 0.12;

fn at(position: DVec3) -> Matrix {
    glam::DMat4::from_translation(position).to_cols_array()
}

/// Joint 1 is a leg along Y, with so many `sides` and rings. Joints 3 and 4 carry this `share` of a
/// flat apron, and the root the rest.
fn skeleton(sides: u32, share: f64) -> (Skeleton, Vec<DVec3>) {
    let apron = DVec3::Z * APRON;
    let rest = vec![DVec3::ZERO, DVec3::Y, DVec3::ZERO, apron + DVec3::Y, apron];
    let mut skeleton = Skeleton::new();
    for (name, parent) in
        [("Root", None), ("Leg", Some(0)), ("Foot", Some(1)), ("Apron", Some(0)), ("Hem", Some(3))]
    {
        skeleton.add_joint(name, parent).unwrap();
    }
    let joint = |(node, rest): (usize, &DVec3)| SkinJoint { node, inverse_bind: at(-*rest) };
    let joints: Vec<_> = rest.iter().enumerate().map(joint).collect();
    let mut add = |name: &str, point: &dyn Fn(f64, f64) -> [f64; 3], weights: &[(u32, f64)]| {
        let (width, share) = (sides + 1, |step: u32| f64::from(step) / f64::from(sides));
        let vertices: Vec<_> =
            (0..width * width).map(|i| point(share(i % width), share(i / width))).collect();
        let corners = (0..width * sides).filter(|corner| corner % width != sides);
        let mut triangles: Vec<_> = corners
            .flat_map(|c| [[c, c + 1, c + width], [c + 1, c + width + 1, c + width]])
            .collect();
        triangles.extend([[0, 0, 0], [0, 1, 1]]);
        let weights = weights.iter().flat_map(|&(joint, weight)| {
            (0..width * width).map(move |vertex| SkinWeight { vertex, joint, weight })
        });
        let skin = Skin::new(name, &vertices, &triangles, &joints, &weights.collect::<Vec<_>>());
        skeleton.add_skin(skin.unwrap()).unwrap();
    };
    let leg = |around: f64, up: f64| {
        let (sin, cos) = (around * std::f64::consts::TAU).sin_cos();
        [RADIUS * sin, 0.1 + 0.8 * up, RADIUS * cos]
    };
    // Six weights, which sum to 3.
    add("Leg", &leg, &[(1, 0.5); 6]);
    add("Apron", &|across, up| [across - 0.5, up, APRON], &[(3, share), (0, 1.0 - share)]);
    (skeleton, rest)
}

/// The leg comes forward by a centimetre a frame, and the apron stays.
fn bake(sides: u32, share: f64) -> (World, Vec<Matrix>, Report) {
    let (skeleton, rest) = skeleton(sides, share);
    bake_chain("Apron", &skeleton, &rest)
}

fn bake_chain(root: &str, skeleton: &Skeleton, rest: &[DVec3]) -> (World, Vec<Matrix>, Report) {
    let setup =
        Setup::from_json(json!({"chains": [{"root": root, "tip": 0}]}).to_string()).unwrap();
    let mut world = World::new(&setup, skeleton, &Scene::new(30.0, 0.0, 4.0)).unwrap();
    let place = |frame: u8, node: usize| {
        at(rest[node]
            + DVec3::Z * if matches!(node, 1 | 2) { 0.01 * f64::from(frame) } else { 0.0 })
    };
    let nodes = world.nodes().to_vec();
    let input: Vec<_> = (0..5).flat_map(|f| nodes.iter().map(move |n| place(f, n.node))).collect();
    let mut solved = input.clone();
    let report = world.bake(&input, &mut solved, |_| true).unwrap();
    (world, solved.split_off(4 * nodes.len()), report)
}

#[test]
fn skin_is_measured_with_no_collider_and_marked_where_it_shows() {
    let (world, last, report) = bake(8, 1.0);
    let chain = &report.chains[0];
    assert!((chain.skin_depth.unwrap() - (RADIUS + 0.04 - APRON)).abs() < 1e-9);
    let [conflict] = &chain.conflicts[..] else { panic!("{:?}", chain.conflicts) };
    assert_eq!(
        (conflict.kind, &conflict.bone[..], conflict.fixed),
        (ConflictKind::Skin, "Apron", false)
    );
    assert_eq!((conflict.collider.as_deref(), &conflict.frames[..]), (Some("Leg"), &[3, 4][..]));

    let marks = world.outline(4.0, &last).unwrap().marks;
    assert!(
        !marks.is_empty() && marks.iter().all(|m| (m.position[2] - RADIUS - 0.04).abs() < 1e-9)
    );
}

#[test]
fn a_vertex_that_no_triangle_uses_is_not_skin() {
    let (mut skeleton, rest) = skeleton(8, 1.0);
    let loose = [0.0, 0.5, APRON - 0.001];
    let vertices = [[0.0, 0.4, -RADIUS], [0.01, 0.4, -RADIUS], [0.0, 0.41, -RADIUS], loose];
    let joints = [SkinJoint { node: 1, inverse_bind: at(-rest[1]) }];
    let weights = [0, 1, 2, 3].map(|vertex| SkinWeight { vertex, joint: 0, weight: 1.0 });
    let patch = Skin::new("Patch", &vertices, &[[0, 1, 2]], &joints, &weights).unwrap();
    skeleton.add_skin(patch).unwrap();
    let (_, _, report) = bake_chain("Apron", &skeleton, &rest);
    assert!((report.chains[0].skin_depth.unwrap() - (RADIUS + 0.04 - APRON)).abs() < 1e-9);
}

#[test]
fn cloth_that_is_tied_to_the_body_is_told_apart() {
    let (_, _, report) = bake(8, 0.6);
    let conflicts = &report.chains[0].conflicts;
    assert!(!conflicts.is_empty() && conflicts.iter().all(|conflict| conflict.fixed));
}

#[test]
fn a_dense_mesh_is_thinned_and_measures_the_same() {
    let (_, _, report) = bake(200, 1.0);
    assert!((report.chains[0].skin_depth.unwrap() - (RADIUS + 0.04 - APRON)).abs() < 0.001);
}

#[test]
fn a_skeleton_that_has_served_other_worlds_measures_as_a_new_one() {
    let (mut used, rest) = skeleton(8, 1.0);
    let depth =
        |root, skeleton: &Skeleton| bake_chain(root, skeleton, &rest).2.chains[0].skin_depth;
    for root in ["Apron", "Apron", "Leg", "Apron"] {
        assert_eq!(depth(root, &used), depth(root, &skeleton(8, 1.0).0), "{root}");
    }

    // What shows even at rest is not counted, and here that is the front of the leg.
    let (before, mut new) = (depth("Apron", &used), skeleton(8, 1.0).0);
    for skeleton in [&mut used, &mut new] {
        skeleton.set_rest(1, &at(rest[1] + DVec3::Z * 0.03)).unwrap();
    }
    assert_eq!(depth("Apron", &used), depth("Apron", &new));
    assert!(depth("Apron", &used) < before);
}

#[test]
fn a_fault_in_a_mesh_is_named() {
    let joints = [SkinJoint { node: 7, inverse_bind: at(DVec3::ZERO) }];
    let weight = |vertex, joint, weight| [SkinWeight { vertex, joint, weight }];
    let skin = |x: f64, corner: u32, weights: &[_]| {
        Skin::new("Robe", &[[x, 0.0, 0.0]], &[[0, 0, corner]], &joints, weights)
    };
    let faults = [
        (skin(f64::NAN, 0, &[]), "vertex 0 holds NaN"),
        (skin(0.0, 1, &[]), "triangle 0 uses vertex 1, of 1"),
        (skin(0.0, 0, &weight(1, 0, 1.0)), "a weight is for vertex 1, of 1"),
        (skin(0.0, 0, &weight(0, 1, 1.0)), "vertex 0 has a weight for joint 1, of 1"),
        (skin(0.0, 0, &weight(0, 0, f64::INFINITY)), "vertex 0 has a weight of inf"),
    ];
    for (skin, fault) in faults {
        assert_eq!(skin.unwrap_err().to_string(), format!("mesh \"Robe\": {fault}"));
    }
    let error = Skeleton::new().add_skin(skin(0.0, 0, &[]).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "mesh \"Robe\" is bound to node 7, which has not been added");
}
