//! A program of release 1.1. It names every public item that 1.1 adds. Never edit it.

use springchain::channels::{CURVES, Interpolation, Key, Locks, Node, SparseKeys, Trs};
use springchain::{
    BakedEnds, Body, ClipNames, ClipStep, Conflict, ConflictKind, Facts, Fitted, FittedCapsule,
    Fitter, Loop, Matrix, NamedNode, Outline, OutlineHinge, OutlineMark, PoseNode, Report, Result,
    Scene, Scope, SettingKind, Setup, Shape, Skeleton, Skin, SkinJoint, SkinWeight, TrsStream,
    UpAxis, World, settings,
};

const FRAMES: usize = 40;

/// The hips jump by 1 along X after the first frame. Tail1 hangs 1 below Tail0, which is on them.
fn poses() -> Vec<Matrix> {
    let at = |x, y| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, y, 0., 1.];
    (0..FRAMES).flat_map(|frame| [0., 0., -1.].map(|y| at(frame.min(1) as f64, y))).collect()
}

fn skeleton() -> Skeleton {
    let mut skeleton = Skeleton::new();
    for (node, name) in ["Hips", "Tail0", "Tail1"].into_iter().enumerate() {
        skeleton.add_joint(name, node.checked_sub(1)).unwrap();
        skeleton.set_rest(node, &poses()[node]).unwrap();
    }
    skeleton
}

fn scene() -> Scene {
    Scene::new(30.0, 0.0, (FRAMES - 1) as f64)
}

fn world(json: &str, facts: Facts) -> Result<World> {
    World::with_facts(&Setup::from_json(json)?, &skeleton(), &scene(), facts)
}

/// Tail0's turn about Z on each keyed frame.
fn bake(world: &mut World, takes: Option<Interpolation>) -> Result<(Vec<f64>, Report)> {
    let describe = |node: &PoseNode| {
        let mut own = Node::default();
        (own.parent, own.aim, own.rotates) = (node.parent, node.aim, node.is_keyed());
        (own.takes, own.slerps) = (takes, false);
        own
    };
    let (nodes, timeline): (Vec<Node>, _) = (world.nodes().iter().map(describe).collect(), world.timeline());
    let input = &poses()[3 * timeline.first_frame as usize..][..3 * timeline.frames];
    let keyed = timeline.keyed().len();
    let mut keys = vec![0.0; 3 * CURVES * keyed];
    let report = world.bake_keys(&nodes, input, &mut input.to_vec(), &mut keys, |_done: f64| true)?;
    Ok((keys[(CURVES + 5) * keyed..][..keyed].to_vec(), report))
}

#[test]
fn it_gives_facts() -> Result<()> {
    let json = r#"{"range": ["10f", "20f"], "lead_in": "4f", "colliders": [{"node": "Hips"}],
        "chains": [{"root": "Tail0", "tip": "own", "collision": "none"}]}"#;
    let setup = Setup::from_json(json)?;
    let NamedNode { node: 0, scope: Scope::Collider, entry: 0, chain: None, .. } = setup.named_nodes(&skeleton())?[2] else { panic!() };

    let mut facts = Facts::new();
    facts.set_tip(2, [0.0, -3.0, 0.0])?;
    facts.set_object(0, r#"{"shape": "box", "size": [2, 4, 6], "inside": true}"#)?;
    facts.set_curve(1, "chain_blend", 0.0, &[0.0])?;
    facts.add_baked(0.0, 9.0)?;
    let locks = Locks::new([true; 3], [false, true, true]);
    facts.set_locks(1, locks, &Node::default())?;
    assert!(locks.translation[0] && !locks.rotation[0]);
    let timeline = setup.timeline(&scene(), &facts)?;
    assert_eq!((timeline.joined_before, timeline.joined_after), (2, 2));
    assert_eq!(timeline.joined().collect::<Vec<usize>>(), [2, 3, 15, 16]);

    let mut world = world(json, facts)?;
    world.set_neighbours(&poses()[3..][..3 * 4])?;
    let (turns, report) = bake(&mut world, None)?;
    let chain = &report.chains[0];
    assert!(turns[5].abs() < 1e-9 && chain.length == 4.0);
    assert_eq!((chain.keys, chain.interpolation, chain.skin_depth), (11, Interpolation::Linear, None));
    assert_eq!((report.looping, report.suggested_loop), (Loop::Off, None));

    let pose = &poses()[3..6];
    let outline: Outline = world.solved_outline(10.0, pose, pose)?;
    let Shape::Box { centre, half_axes, .. } = outline.colliders[0].shape else { panic!() };
    assert!(centre == [1.0, 0.0, 0.0] && half_axes[2] == [0.0, 0.0, 3.0] && outline.colliders[0].inside);
    assert!(outline.hinges.len() == 1 && outline.marks.is_empty());
    Ok(())
}

struct Keeper(Vec<Trs>);

impl TrsStream for Keeper {
    fn read(&mut self, first: usize, into: &mut [Matrix], locals: &mut [Trs]) -> Result<()> {
        into.copy_from_slice(&poses()[3 * first..][..into.len()]);
        for (index, local) in locals.iter_mut().enumerate() {
            let translation = [if index % 3 == 0 { into[index][12] } else { 0.0 }, into[index][13], 0.0];
            *local = Trs { translation, rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };
        }
        Ok(())
    }

    fn write(&mut self, keys: &[Trs]) -> Result<()> {
        Ok(self.0.extend(keys))
    }

    fn takes(&self) -> Option<Interpolation> {
        Some(Interpolation::Linear)
    }

    fn progress(&mut self, done: f64) -> bool {
        done <= 1.0
    }
}

#[test]
fn it_keeps_few_keys() -> Result<()> {
    let json = r#"{"reduce": 0.01, "interpolation": "spline", "chains": [{"root": "Tail0", "spring": 0.5}]}"#;
    let mut world = world(json, Facts::new())?;
    let (turns, _) = bake(&mut world, Some(Interpolation::Spline))?;
    // At spring 0.5 the bone aims halfway between its old tip and its new one.
    assert!((turns[1] + 0.5_f64.atan()).abs() < 0.03);
    let Some(SparseKeys { interpolation: Interpolation::Spline, keys, .. }) = world.sparse_keys(1) else { panic!() };
    assert!(keys.len() < FRAMES / 2 && keys.iter().any(|key| key.slopes[5] != 0.0));
    assert!(keys.iter().all(|key: &Key| (key.values[5] - turns[key.frame as usize]).abs() < 1e-9));

    let mut keeper = Keeper(Vec::new());
    assert!(world.bake_trs(&mut keeper)?.chains[0].keys < FRAMES / 2);
    assert!((2.0 * keeper.0[4].rotation[2].asin() + 0.5_f64.atan()).abs() < 0.03);
    Ok(())
}

#[test]
fn it_joins_clips() -> Result<()> {
    let setup = Setup::from_json(r#"{"chains": [{"root": "Tail0", "spring": 0.99}],
        "clips": [{"name": "Run", "from": "Idle", "to": "Idle"}]}"#)?;
    let clips = [ClipNames::new(["Run"]), ClipNames::new(["Idle"])];
    let steps: Vec<ClipStep> = setup.order_clips(&clips, &[0], |_clip: usize, _own: &Setup| false)?;
    let order: Vec<_> = steps.iter().map(|step| (step.clip, step.from, step.to, step.is_wanted)).collect();
    assert_eq!(order, [(1, None, None, false), (0, Some(1), Some(1), true)]);

    let mut idle = world(&setup.for_clip(&clips[1]).to_json(), Facts::new())?;
    let mut run = world(&steps[1].setup.to_json(), Facts::new())?;
    let last_turn = bake(&mut idle, None)?.0[FRAMES - 1];
    let ends: BakedEnds = idle.baked_ends()?;
    run.set_from(&ends)?;
    run.set_to(&ends)?;
    assert!(last_turn < -0.1 && (bake(&mut run, None)?.0[0] - last_turn).abs() < 1e-4);
    assert_eq!(idle.rotations(&poses()[..3])?[..2], [None, Some([0.0, 0.0, 0.0, 1.0])]);

    let (body, still) = (Body::around(&skeleton(), [1]), poses()[..3].repeat(FRAMES));
    let sample = |_frame: usize, pose: &mut [Matrix]| {
        pose.iter_mut().zip(body.nodes()).for_each(|(matrix, &node)| *matrix = still[node]);
    };
    assert_eq!([body.judge(FRAMES, UpAxis::Y, sample), idle.suggested_loop(&still)?], [Loop::Closed; 2]);
    Ok(())
}

#[test]
fn it_fits_a_tube() -> Result<()> {
    let point = |own: u32| {
        let (sin, cos) = (std::f64::consts::TAU * own as f64 / 12.0).sin_cos();
        [cos / 4.0, (own / 12) as f64 / -4.0, sin / 4.0]
    };
    let pair = |own: u32| {
        let beside = own / 12 * 12 + (own + 1) % 12;
        [[own, beside, own + 12], [beside, beside + 12, own + 12]]
    };
    let (vertices, triangles): (Vec<_>, Vec<_>) = ((0..60).map(point).collect(), (0..48).flat_map(pair).collect());
    let weights: Vec<_> = (0..60).map(|vertex| SkinWeight { vertex, joint: 0, weight: 1.0 }).collect();
    let joints = [SkinJoint { node: 1, inverse_bind: poses()[1] }];
    assert!(Skin::MAX_VERTICES.min(Skin::MAX_TRIANGLES).min(Skin::MAX_WEIGHTS) > triangles.len());
    let mut skeleton = skeleton();
    skeleton.add_skin(Skin::new("Tube", &vertices, &triangles, &joints, &weights)?)?;

    let mut fitter = Fitter::new(&skeleton, &scene())?;
    assert_eq!(fitter.nodes(), [0, 1, 2]);
    fitter.add_poses(&poses())?;
    let Fitted { setup, notes, .. } = fitter.fit(&Setup::from_json(r#"{"chains": [{"root": "Tail0"}]}"#)?)?;
    assert!(setup.get_json(Scope::Chain, 0, "preset")?.is_some() && !notes.contains(&String::new()));
    let [None, Some(FittedCapsule { start, end, radius, end_radius, .. })] = fitter.capsules(&[0, 1])?[..] else { panic!() };
    assert!((radius - 0.25).abs() < 0.06 && (end_radius - 0.25).abs() < 0.06 && (start[1] - end[1]).abs() > 0.3);
    Ok(())
}

#[test]
fn it_reads_errors_and_the_table() -> Result<()> {
    let mut twins = skeleton();
    twins.add_joint("Tail1", Some(0))?;
    let setup = Setup::from_json(r#"{"chains": [{"joints": ["Tail0", "Tail1"]}]}"#)?;
    assert_eq!(World::new(&setup, &twins, &scene()).err().unwrap().candidates(), [2, 3]);
    assert!(settings().iter().any(|row| row.name == "radius" && row.curve == Some("chain_radius")));
    Ok(())
}

/// The rest need only compile.
fn names(conflict: Conflict, hinge: OutlineHinge, mark: OutlineMark) {
    let _: (i64, f64, bool) = (conflict.worst_frame, conflict.severity, conflict.fixed);
    let _: (usize, [[f64; 3]; 2], Vec<[f64; 3]>) = (hinge.chain, hinge.pin, hinge.fan);
    let _: (usize, [f64; 3], f64, bool) = (mark.chain, mark.position, mark.depth, mark.fixed);
    { use ConflictKind::{Hinge, Pop, Skin, Through}; }
    { use Loop::Open; }
    { use SettingKind::{Clips, Interval, Poses}; }
}
