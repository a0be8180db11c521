//! What must give the very same bits: steps and bakes, snapshots, threads and neighbours.

use glam::DAffine3;
use serde_json::{Value, json};
use springchain::{ErrorKind, Matrix, Scene, Setup, Stream};

use crate::contact_scenes::{self as scenes, Capsule, with};
use crate::kit::{Rig, at, dance, wave};

const SCENE: fn() -> Scene = || Scene::new(30.0, 0.0, 60.0);

/// A skirt over a leg, a tail with a bow on it, and loose strands.
fn character() -> Rig {
    let thigh = Capsule::new("Thigh", "Knee", 0.07);
    let rig = scenes::leg(scenes::skirt(dance, |index| 4 + index % 2), thigh, 0.05, |time| {
        50.0 * wave(1.0, time)
    })
    .chain("Tail", "Hips", at(0.0, 0.0, -0.3), at(0.0, -0.1, -0.05), 7)
    .chain("Bow", "Tail3", at(0.05, 0.0, 0.0), at(0.05, 0.0, 0.0), 3);
    (0..12).fold(rig, |rig, index| {
        let root = DAffine3::from_rotation_y(f64::from(index)) * at(0.0, 0.0, 0.15);
        rig.chain(&format!("Hair{index}_"), "Hips", root, at(0.0, -0.06, 0.0), 4 + index as usize)
    })
}

fn setup(hair: Value) -> Value {
    json!({
        "preroll": 0.2,
        "resets": [1.5],
        "chains": [
            {"root": "Skirt_?0", "link": "ring", "radius": 0.01, "inertia": 0.3},
            {"root": "Tail0", "collision": "tip", "flex": 0.2, "root_motion": 0.5},
            {"root": "Bow0", "blend": {"keys": [[0, 1], [2, 0.5]]}, "limit": 40},
            with(&json!({"root": "Hair*_0"}), hair),
        ],
        "colliders": [Capsule::new("Thigh", "Knee", 0.07).json()],
        "winds": [{"direction": [1, 0, 0], "min": 0, "max": 0.1, "turbulence": 0.3}],
    })
}

fn solvers() -> [Value; 2] {
    [json!({"solver": "spring"}), json!({"solver": "physics"})]
}

#[test]
fn steps_bakes_and_snapshots_agree() {
    for hair in solvers() {
        let rig = character();
        let mut world = rig.world(&setup(hair), &SCENE()).unwrap();
        let bake = rig.bake_with(&mut world, 30.0);
        let size = world.nodes().len();
        let frames: Vec<_> =
            bake.input.poses.chunks(size).zip(bake.solved.poses.chunks(size)).collect();

        let mut pose = vec![[0.0; 16]; size];
        world.start(0.0, frames[0].0, &mut pose).unwrap();
        let mut snapshots = Vec::new();
        for &(input, baked) in &frames[1..] {
            snapshots.push(world.snapshot().unwrap());
            world.step(input, &mut pose).unwrap();
            assert!(pose == baked, "step {:?} differs from the bake", world.frame());
        }
        for from in [37, 5, 20] {
            world.restore(&snapshots[from]).unwrap();
            for &(input, baked) in &frames[from + 1..] {
                world.step(input, &mut pose).unwrap();
                assert!(pose == baked, "frame {:?} differs after a restore", world.frame());
            }
        }
    }
}

#[test]
fn changed_value_keeps_the_motion_going() {
    let rig = Rig::tail(4, dance);
    let keyed =
        json!({"chains": [{"root": "Tail0", "spring": {"keys": [["20f", 0.7], ["21f", 0.2]]}}]});
    let expected = rig.bake(&keyed, 30.0, 1.0).solved.poses;

    let mut world = rig.world(&json!({"chains": [{"root": "Tail0"}]}), &SCENE()).unwrap();
    let mut pose = rig.pose(&world, 0.0);
    world.start(0.0, &rig.pose(&world, 0.0), &mut pose).unwrap();
    for frame in 1..=30 {
        if frame == 21 {
            world
                .update(
                    &Setup::from_json(r#"{"chains": [{"root": "Tail0", "spring": 0.2}]}"#).unwrap(),
                )
                .unwrap();
        }
        world.step(&rig.pose(&world, f64::from(frame) / 30.0), &mut pose).unwrap();
    }
    assert!(expected.ends_with(&pose));

    world.update(&Setup::from_json(r#"{"chains": [{"root": "Tail1"}]}"#).unwrap()).unwrap();
    assert_eq!(world.frame(), None);
}

#[test]
fn any_count_of_threads_gives_the_same_bits() {
    for looping in [false, true] {
        let (rig, setup) =
            (character(), with(&setup(json!({"solver": "physics"})), json!({"loop": looping})));
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let mut world = rig.world(&setup, &SCENE()).unwrap();
            world.set_threads(threads);
            let bake = rig.bake_with(&mut world, 30.0);
            (bake.solved.poses, bake.report.chains)
        });
        assert!(one == two && one == five);
    }
}

#[test]
fn chain_does_not_depend_on_unrelated_ones() {
    for (hair, looping) in
        solvers().into_iter().flat_map(|hair| [(hair.clone(), false), (hair, true)])
    {
        let all = with(&setup(hair.clone()), json!({"loop": looping, "resets": []}));
        let alone = with(&all, json!({"chains": [with(&hair, json!({"root": "Hair5_0"}))]}));
        let [all, alone] = [all, alone].map(|setup| character().bake_in(&setup, &SCENE()).solved);
        assert_eq!(all.distance(&alone, "Hair5_"), 0.0, "{hair}, loop {looping}");
    }
}

/// A short chain is padded to the longest in its pack, and a pack does more work once any of its
/// chains is bent. Neither may show in a chain that brushes a collider and then recovers.
#[test]
fn touching_chain_does_not_depend_on_its_neighbours_in_the_lanes() {
    let hair = |root: &str| {
        json!({"chains": [{"root": root, "radius": 0.02}], "colliders": [{
            "shape": "sphere", "node": "Hips", "offset": [0, -0.25, 0], "radius": 0.12
        }]})
    };
    let all = character().bake_in(&hair("Hair*_0"), &SCENE()).solved;
    let free = character().bake_in(&with(&hair("Hair*_0"), json!({"colliders": []})), &SCENE());
    for index in 0..12 {
        let name = format!("Hair{index}_");
        let alone = character().bake_in(&hair(&format!("{name}0")), &SCENE()).solved;
        assert_eq!(all.distance(&alone, &name), 0.0, "{name}");
        assert!(all.distance(&free.solved, &name) > 1e-4, "{name} touched nothing");
    }
}

struct Recorder<'a> {
    input: &'a [Matrix],
    size: usize,
    solved: Vec<Matrix>,
    progress: Vec<f64>,
}

impl Stream for Recorder<'_> {
    fn read(&mut self, first: usize, poses: &mut [Matrix]) -> springchain::Result<()> {
        poses.copy_from_slice(&self.input[first * self.size..][..poses.len()]);
        Ok(())
    }

    fn write(&mut self, first: usize, _: &[Matrix], solved: &[Matrix]) -> springchain::Result<()> {
        assert_eq!(first * self.size, self.solved.len());
        self.solved.extend(solved);
        Ok(())
    }

    fn progress(&mut self, done: f64) -> bool {
        self.progress.push(done);
        true
    }
}

#[test]
fn stream_gives_the_bake_with_rising_progress() {
    for top in [json!({"lead_in": 0.5}), json!({"loop": "open"})] {
        let rig = character();
        let mut world = rig.world(&with(&setup(json!({})), top), &SCENE()).unwrap();
        let bake = rig.bake_with(&mut world, 30.0);
        let size = world.nodes().len();
        let mut stream =
            Recorder { input: &bake.input.poses, size, solved: Vec::new(), progress: Vec::new() };
        assert_eq!(world.bake_stream(&mut stream).unwrap().chains, bake.report.chains);
        assert!(stream.solved == bake.solved.poses);
        assert!(stream.progress.is_sorted() && stream.progress.last() == Some(&1.0));
    }
}

#[test]
fn bake_stops_for_a_cancel() {
    let rig = Rig::tail(4, dance);
    let mut world = rig.world(&json!({"chains": [{"root": "Tail0"}]}), &SCENE()).unwrap();
    let input = rig.poses(&world, 30.0);
    let mut solved = input.clone();
    assert_eq!(
        world.bake(&input, &mut solved, |_| false).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}

/// Jobs check their own matrices, and one may get further than another before it meets a bad one.
#[test]
fn bake_names_the_earliest_bad_matrix_whichever_node_holds_it() {
    let mut setup = setup(json!({"solver": "physics", "tip": 0}));
    setup["winds"][0]["node"] = json!("Hair3_1");
    let rig = character();
    let mut world = rig.world(&setup, &SCENE()).unwrap();
    let (sound, size) = (rig.poses(&world, 30.0), world.nodes().len());
    for slot in 0..size {
        let mut input = sound.clone();
        input[2 * size + slot][slot % 16] = [f64::NAN, f64::INFINITY, -1e31][slot % 3];
        input[3 * size + (slot + size / 2) % size][12] = f64::NAN;
        let expected = world.check_poses(0.0, &input).unwrap_err().to_string();
        assert!(expected.contains("at frame 2;"), "{expected}");

        world.set_threads(1 + slot % 2);
        let baked = world.bake(&input, &mut sound.clone(), |_| true);
        let mut stream = Recorder { input: &input, size, solved: Vec::new(), progress: Vec::new() };
        for error in [baked, world.bake_stream(&mut stream)].map(Result::unwrap_err) {
            assert_eq!((error.kind(), error.to_string()), (ErrorKind::Pose, expected.clone()));
        }
    }
}

#[test]
fn bad_matrix_is_named_and_a_merely_huge_one_is_solved() {
    let rig = Rig::tail(4, dance);
    let mut world = rig.world(&json!({"chains": [{"root": "Tail0"}]}), &SCENE()).unwrap();
    let mut input = rig.poses(&world, 30.0);
    let mut solved = input.clone();
    input[17 * 6 + 3][13] = 1e30;
    world.bake(&input, &mut solved, |_| true).unwrap();
    assert!(solved.as_flattened().iter().all(|value| value.is_finite()));

    input[17 * 6 + 3][13] = f64::NAN;
    let message = world.bake(&input, &mut solved, |_| true).unwrap_err().to_string();
    assert!(message.contains("\"Tail2\"") && message.contains("frame 17"), "{message}");
}
