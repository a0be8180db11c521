//! A program of release 1.0. It names every public item. Never edit it.

use springchain::channels::{
    self, CURVES, Inherit, InheritScale, Node, RotateOrder, Rotation, Transform, Trs,
};
use springchain::{
    ChainReport, Conflict, ConflictKind, Error, ErrorKind, LoopReport, Matrix, Outline, OutlineBone,
    OutlineCollider, OutlineRung, PoseNode, Preset, Report, Result, Scene, Scope, Setting,
    SettingKind, Setup, Shape, Skeleton, Snapshot, Stream, Text, Timeline, UpAxis, World, presets,
    settings, settings_json,
};

const FRAMES: usize = 10;

/// The hips jump by 1 along X after the first frame. Tail1 hangs 1 below Tail0, which is on them.
fn poses() -> Vec<Matrix> {
    let at = |x, y| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, y, 0., 1.];
    (0..FRAMES).flat_map(|frame| [0., 0., -1.].map(|y| at(frame.min(1) as f64, y))).collect()
}

fn world() -> Result<World> {
    let mut skeleton = Skeleton::new();
    let hips = skeleton.add_prop("Hips", None)?;
    let root = skeleton.add_joint("Tail0", Some(hips))?;
    skeleton.add_joint("Tail1", Some(root))?;
    assert_eq!((skeleton.len(), skeleton.is_empty()), (3, false));
    assert_eq!((skeleton.name(root), skeleton.parent(root)), ("Tail0", Some(hips)));

    let mut setup = Setup::new();
    let chain = setup.add(Scope::Chain)?;
    setup.set_texts(Scope::Chain, chain, "root", &["Tail0"])?;
    setup.set_text(Scope::Chain, chain, "collision", "none")?;
    setup.set_number(Scope::Chain, chain, "spring", 0.5)?;
    setup.set_numbers(Scope::Chain, chain, "twist", &[0.5, 0.7])?;
    setup.set_json(Scope::Top, 0, "loop", "true")?;
    setup.clear(Scope::Top, 0, "loop")?;
    let wind = setup.add(Scope::Wind)?;
    setup.remove(Scope::Wind, wind)?;
    assert_eq!(setup.get_json(Scope::Chain, chain, "spring")?.as_deref(), Some("0.5"));
    assert_eq!(setup.count(Scope::Wind), 0);

    let mut scene = Scene::new(30.0, 0.0, (FRAMES - 1) as f64);
    (scene.unit, scene.up) = (1.0, UpAxis::Y);
    let mut world = World::new(&setup, &skeleton, &scene)?;
    world.update(&Setup::from_json(setup.resolved().to_json())?)?;
    world.set_threads(1);
    Ok(world)
}

struct Keeper(Vec<Matrix>);

impl Stream for Keeper {
    fn read(&mut self, first: usize, into: &mut [Matrix]) -> Result<()> {
        Ok(into.copy_from_slice(&poses()[3 * first..][..into.len()]))
    }

    fn write(&mut self, _first: usize, _input: &[Matrix], solved: &[Matrix]) -> Result<()> {
        Ok(self.0.extend(solved))
    }
}

#[test]
fn it_bakes_steps_and_makes_keys() -> Result<()> {
    let (mut world, input, mut solved) = (world()?, poses(), poses());
    let Timeline { first_frame, frames: FRAMES, lead_in: 0, .. } = world.timeline() else { panic!() };
    world.check_poses(first_frame, &input)?;
    let report: Report = world.bake(&input, &mut solved, |done: f64| done <= 1.0)?;
    // At spring 0.5 the bone aims halfway between its old tip and its new one.
    assert!((solved[5][12] - (1.0 - 0.5 / 1.25_f64.sqrt())).abs() < 1e-4);
    let ChainReport { root, bones: 2, looping: None, length, .. } = &report.chains[0] else { panic!() };
    assert!(root == "Tail0" && *length == 2.0 && report.frames == FRAMES);
    assert!(report.solve_seconds >= 0.0 && report.to_json().contains("solve_seconds"));
    let outline: Outline = world.outline(1.0, &solved[3..6])?;
    assert!(outline.bones[1].is_leaf && outline.rungs.is_empty() && outline.colliders.is_empty());

    let mut keeper = Keeper(Vec::new());
    world.bake_stream(&mut keeper)?;
    assert_eq!(keeper.0, solved);

    let mut pose = input[..3].to_vec();
    world.start(0.0, &input[..3], &mut pose)?;
    let snapshot: Snapshot = world.snapshot()?;
    world.step(&input[3..6], &mut pose)?;
    world.restore(&snapshot)?;
    assert_eq!((&pose[..], world.frame()), (&solved[3..6], Some(snapshot.frame())));

    let describe = |&PoseNode { parent, aim, rotates, translates, .. }: &PoseNode| {
        let mut own = Node::default();
        (own.parent, own.aim, own.rotates, own.translates) = (parent, aim, rotates, translates);
        (own.rotation, own.inherit) = (Rotation::Euler(RotateOrder::Xyz), Inherit::default());
        (own.before, own.after, own.pivot) = (None, None, Transform::default().pivot());
        own.transforms = vec![Transform::default()];
        own
    };
    let nodes: Vec<Node> = world.nodes().iter().map(describe).collect();
    let mut keys = vec![0.0; 3 * CURVES * FRAMES];
    channels::convert(&nodes, &input, &mut solved, &mut keys)?;
    assert!((keys[(CURVES + 5) * FRAMES + 1] + 0.5_f64.atan()).abs() < 1e-4);

    let rest = Trs { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };
    let turned = rest.fit(&input[3], &mut solved[4], Some([0.0, -1.0, 0.0]), false);
    let tip = channels::multiply(&turned.under(&input[3]), &input[2]);
    assert!((tip[12] - solved[5][12]).abs() < 1e-9);

    let mut angles = [[0.0, 0.0, 3.0], [0.0, 0.0, -3.0]];
    channels::unwrap_euler(RotateOrder::ALL[0], &mut angles, None, None)?;
    assert!((angles[1][2] - angles[0][2] - 0.28319).abs() < 1e-4);
    Ok(())
}

#[test]
fn it_reads_errors_and_the_table() {
    assert_eq!(Setup::from_json("[").unwrap_err().kind(), ErrorKind::Setup);
    assert_eq!(Error::new(ErrorKind::Cancelled, "enough").to_string(), "enough");
    let spring: &Setting = settings().iter().find(|row| row.name == "spring").unwrap();
    assert_eq!((spring.scope.name(), spring.kind), ("chain", SettingKind::Number));
    assert!(presets().iter().any(|preset: &Preset| preset.name == "tail"));
    assert!(settings_json().contains("twist") && Scope::ALL.contains(&Scope::Explosion));
    assert!(Skeleton::MAX_NODES.min(Skeleton::MAX_DEPTH).min(Timeline::MAX_FRAMES) > FRAMES);
}

/// The rest need only compile.
fn names(chain: ChainReport, outline: Outline, row: Setting, node: PoseNode, own: Node, scene: Scene) {
    let LoopReport { loop_seam, loop_spread, loop_passes, input_gap, suggest_open_loop, .. } = chain.looping.unwrap();
    let _: ([f64; 4], usize, bool) = ([loop_seam, loop_spread, input_gap, chain.penetration], loop_passes, suggest_open_loop);
    let Conflict { kind, bone, collider, frames, amount, .. } = chain.conflicts[0].clone();
    let _: (ConflictKind, String, Option<String>, Vec<i64>, f64) = (kind, bone, collider, frames, amount);
    let OutlineBone { chain, start, end, radius, penetration, .. } = outline.bones[0];
    let _: (usize, [[f64; 3]; 2], [f64; 2]) = (chain, [start, end], [radius, penetration]);
    let OutlineRung { start, end, radius, penetration, .. } = outline.rungs[0];
    let _: ([[f64; 3]; 2], [f64; 2]) = ([start, end], [radius, penetration]);
    let OutlineCollider { shape, .. } = outline.colliders[0];
    let _: ([[f64; 3]; 2], f64) = match shape {
        Shape::Capsule { start, end, radius, end_radius, .. } => ([start, end], radius + end_radius),
        Shape::Plane { point, normal, .. } => ([point, normal], 0.0),
        _ => return,
    };
    let _: ([Option<[f64; 2]>; 2], [Option<&str>; 2]) = ([row.range, row.slider], [row.default, row.solver]);
    let _: ([&[&str]; 2], [bool; 3]) = ([row.shapes, row.choices], [row.ramp, row.keys, row.main]);
    let _: ([Text; 3], [&str; 3]) = ([row.help, presets()[0].label, presets()[0].help], [row.unit, row.label.en, row.label.zh]);
    let _: (&[(&str, &str)], usize, Option<usize>) = (presets()[0].values, node.node, node.chain);
    let _: [f64; 3] = [scene.fps, scene.first_frame, scene.last_frame];
    let Inherit { transform, rotation, scale, local_location, compensate_parent_scale, .. } = own.inherit;
    let _: ([bool; 4], InheritScale) = ([transform, rotation, local_location, compensate_parent_scale], scale);
    let t = &own.transforms[0];
    let _: [Matrix; 3] = [t.offset, t.parent_rest, t.space];
    let _: [[f64; 3]; 5] = [t.orient, t.rotate_axis, t.scale, t.shear, t.inverse_scale];
    let _: [[f64; 3]; 4] = [t.rotate_pivot, t.rotate_pivot_translate, t.scale_pivot, t.scale_pivot_translate];

    { use ConflictKind::{Limit, Link, Penetration, Pin, RootInside}; }
    { use ErrorKind::{Argument, Limit, Memory, Pose, State}; }
    { use InheritScale::{Aligned, Average, FixShear, Full, None, NoneLegacy}; }
    { use RotateOrder::{Xzy, Yxz, Yzx, Zxy, Zyx}; }
    { use Rotation::{AxisAngle, Quaternion}; }
    { use Scope::{Collider, Link}; }
    { use SettingKind::{Choice, Colliders, Direction, Flag, Integer, Loop, Node, Nodes}; }
    { use SettingKind::{Offset, Range, Text, Time, Times, Tip, Vector}; }
    { use UpAxis::{X, Z}; }
}
