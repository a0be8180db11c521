//! Libraries of clips: `"loop": "auto"`, `clips`, `from` and `to`.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};
use springchain::{BakedEnds, ClipNames, ErrorKind, Loop, Scene, Setup};

use crate::kit::{Bake, Clip, Rig, at, dance, ease, farthest, largest, wave, within};
use crate::poses::{SOLVERS, depth_in_ball, jolt};

/// A body with a tail, and an arm that no chain needs.
fn body(hips: impl Fn(f64) -> DAffine3 + 'static, arm: impl Fn(f64) -> f64 + 'static) -> Rig {
    let swing = move |time| at(0.0, 0.5, 0.0) * DAffine3::from_rotation_z(arm(time));
    Rig::tail(4, hips).moving("Arm", "Hips", swing).fixed("Hand", "Arm", at(-0.6, 0.0, 0.0))
}

fn judged(rig: &Rig, frames: f64) -> Loop {
    let setup = json!({"loop": "auto", "chains": [{"root": "Tail0"}]});
    rig.bake(&setup, 30.0, frames / 30.0).report.looping
}

#[test]
fn auto_tells_closed_cycles_from_open_ones_wherever_they_are_cut() {
    for phase in [0.0, 0.1, 0.25, 0.6] {
        for (speed, spin) in [(0.0, 0.0), (2.0, 0.0), (2.0, 1.0)] {
            let hips = move |time: f64| {
                let sway = DAffine3::from_rotation_z(0.3 * wave(1.0, time + phase));
                let path = DAffine3::from_rotation_y(spin * time) * at(0.0, 0.0, spin * speed);
                at((1.0 - spin) * speed * time, 0.0, 0.0) * path * sway
            };
            let rig = body(hips, move |time| 0.7 * wave(1.0, time + phase));
            let found = [judged(&rig, 30.0), judged(&rig, 29.0)];
            assert_eq!(found, [Loop::Closed, Loop::Open], "{phase} {speed} {spin}");
        }
    }
}

#[test]
fn auto_allows_a_small_miss_and_loops_nothing_that_ends_elsewhere() {
    let sway = |time| DAffine3::from_rotation_y(0.4 * wave(1.0, time));
    assert_eq!(
        judged(&body(move |t| at(0.0, 0.03 * t * t, 0.0) * sway(t), |_| 0.0), 30.0),
        Loop::Closed
    );
    assert_eq!(judged(&body(sway, |time| ease(0.2, 0.8, time)), 30.0), Loop::Off);
    assert_eq!(judged(&body(|time| at(0.0, -ease(0.1, 0.7, time), 0.0), |_| 0.0), 30.0), Loop::Off);
    assert_eq!(judged(&body(|time| at(time * time, 0.0, 0.0), |_| 0.0), 30.0), Loop::Off);
    assert_eq!(judged(&body(sway, |_| 0.0), 0.0), Loop::Off);
}

#[test]
fn auto_loops_a_gait_that_stands_still_at_its_ends_and_no_slide() {
    let steps = |time| at(0.0, 0.0, ease(0.05, 0.45, time) + ease(0.55, 0.95, time));
    assert_eq!(judged(&body(steps, |time| 0.7 * wave(1.0, time)), 30.0), Loop::Closed);
    assert_eq!(judged(&body(steps, |time| ease(0.2, 0.8, time)), 30.0), Loop::Off);
    assert_eq!(judged(&body(steps, |_| 0.0), 30.0), Loop::Off);
}

#[test]
fn auto_takes_no_short_move_from_rest_or_to_rest_for_travel() {
    let ways: [fn(f64) -> DAffine3; 3] =
        [|far| at(far, 0.0, 0.0), |far| at(0.0, -far, 0.0), DAffine3::from_rotation_y];
    for steps in [6.0, 9.0, 14.0, 30.0] {
        type Pace = fn(f64, f64) -> f64;
        let paces: [(Pace, Loop); 6] = [
            (|share, _| ease(0.0, 1.0, share), Loop::Off),
            (|share, _| ease(0.2, 0.8, share), Loop::Off),
            (|share, _| share * share, Loop::Off),
            (|share, _| share * (2.0 - share), Loop::Off),
            (|share, _| share, Loop::Closed),
            // An exporter has held the last frame.
            (|share, step| share.min(1.0 - step), Loop::Closed),
        ];
        for (index, (pace, expected)) in paces.into_iter().enumerate() {
            for way in ways {
                let rig = body(move |time| way(pace(time * 30.0 / steps, 1.0 / steps)), |_| 0.0);
                assert_eq!(judged(&rig, steps), expected, "pace {index} in {steps} steps");
            }
        }
    }
}

#[test]
fn auto_overlooks_a_loose_end_unless_that_is_all_the_motion() {
    // The body is 1 long, and the last of its 26 joints ends 0.07 from where it began.
    let rig = |sway: f64| {
        Rig::tail(24, move |time| DAffine3::from_rotation_y(sway * wave(1.0, time)))
            .edit("Tail24", |time, own| at(0.0, 0.07 * ease(0.2, 0.8, time), 0.0) * own)
    };
    assert_eq!([judged(&rig(0.4), 30.0), judged(&rig(0.01), 30.0)], [Loop::Closed, Loop::Off]);
}

#[test]
fn auto_bakes_as_what_it_chose_would() {
    let rig = body(|time| DAffine3::from_rotation_y(0.4 * wave(1.0, time)), |_| 0.0);
    for (range, chosen) in
        [([30, 60], json!(true)), ([30, 59], json!("open")), ([30, 52], json!(false))]
    {
        let [auto, told] = [json!("auto"), chosen].map(|looping| {
            let range = range.map(|frame| format!("{frame}f"));
            let setup = json!({"loop": looping, "range": range, "lead_in": 0.5, "chains": [{"root": "Tail0"}]});
            let path = rig.bake(&setup, 30.0, 3.0).solved.path("Tail4");
            path[path.len() - 23..].to_vec()
        });
        assert_eq!(auto, told);
    }
}

#[test]
fn a_loop_over_what_is_no_cycle_says_so() {
    let rig = Rig::tail(4, |time| at(0.0, -ease(0.1, 0.7, time), 0.0));
    let report = rig.bake(&json!({"loop": true, "chains": [{"root": "Tail0"}]}), 30.0, 1.0).report;
    assert_eq!((report.looping, report.suggested_loop), (Loop::Closed, Some(Loop::Off)));
}

/// Bakes a clip that meets these ends.
fn meet(
    rig: &Rig,
    setup: &Value,
    fps: f64,
    seconds: f64,
    ends: [Option<&BakedEnds>; 2],
) -> (Bake, BakedEnds) {
    let mut setup = setup.clone();
    for (key, ends) in ["from", "to"].into_iter().zip(ends) {
        setup[key] = json!(ends.map(|_| "Other"));
    }
    let mut world = rig.world(&setup, &Scene::new(fps, 0.0, (seconds * fps).round())).unwrap();
    ends[0].inspect(|ends| world.set_from(ends).unwrap());
    ends[1].inspect(|ends| world.set_to(ends).unwrap());
    (rig.bake_with(&mut world, fps), world.baked_ends().unwrap())
}

fn seen_from_hips(clip: &Clip, frame: usize) -> Vec<DVec3> {
    let seen = clip.matrix(frame, "Hips").inverse();
    clip.joints(frame, "Tail").into_iter().map(|joint| seen.transform_point3(joint)).collect()
}

/// The gap in pose, and in each joint's rate of turn, in radians a second.
fn gaps(before: &Clip, after: &Clip) -> [f64; 2] {
    let spins = |clip: &Clip, frame: usize| -> Vec<DVec3> {
        let spin = |joint: usize| {
            let parent = joint.checked_sub(1).map_or("Hips".into(), |up| format!("Tail{up}"));
            let [from, to] = [frame, frame + 1].map(|at| {
                (clip.matrix(at, &parent).inverse() * clip.matrix(at, &format!("Tail{joint}")))
                    .matrix3
            });
            DQuat::from_mat3(&(to * from.transpose())).to_scaled_axis() * clip.fps
        };
        (0..clip.joints(0, "Tail").len()).map(spin).collect()
    };
    let pose = farthest(&seen_from_hips(before, before.last()), &seen_from_hips(after, 0));
    [pose, farthest(&spins(before, before.last() - 1), &spins(after, 0))]
}

#[test]
fn a_clip_carries_on_from_another_as_one_long_bake_would_wherever_it_starts() {
    let place = at(5.0, 0.0, -2.0) * DAffine3::from_rotation_y(2.0);
    for solver in SOLVERS {
        let setup =
            json!({"chains": [{"root": "Tail0", "solver": solver, "inertia": 0.5, "flex": 0.2}]});
        let whole = Rig::tail(6, dance).bake(&setup, 30.0, 3.0).solved;
        let (first, ends) = meet(&Rig::tail(6, dance), &setup, 30.0, 1.5, [None; 2]);
        let rest = Rig::tail(6, move |time| place * dance(time + 1.5));
        let (second, _) = meet(&rest, &setup, 30.0, 1.5, [Some(&ends), None]);

        let [pose, velocity] = gaps(&first.solved, &second.solved);
        within("the gap", pose, 1e-9);
        within("the gap in velocity", velocity, 1e-6);
        let strayed = |frame| {
            farthest(&seen_from_hips(&second.solved, frame), &seen_from_hips(&whole, frame + 45))
        };
        // The first step is held to the last one's velocity, which puts off one frame's acceleration.
        within("the stray", largest((0..8).map(strayed)), 3.0 * jolt(&whole.path("Tail6")));
        within("the stray after that", largest((8..=45).map(strayed)), 1e-4);
    }
}

#[test]
fn a_clip_between_two_loops_meets_both_at_any_frame_rate() {
    let sway = |size: f64| Rig::tail(6, move |t| DAffine3::from_rotation_y(size * wave(0.5, t)));
    for solver in SOLVERS {
        let setup = json!({"loop": true, "chains": [{"root": "Tail0", "solver": solver}]});
        let [(idle, from), (run, to)] =
            [0.4, -0.8].map(|size| meet(&sway(size), &setup, 30.0, 2.0, [None; 2]));
        for fps in [30.0, 60.0] {
            let (bake, _) = meet(&Rig::tail(6, dance), &setup, fps, 2.0, [Some(&from), Some(&to)]);
            assert_eq!(bake.report.looping, Loop::Off);
            for [pose, velocity] in
                [gaps(&idle.solved, &bake.solved), gaps(&bake.solved, &run.solved)]
            {
                within("the gap", pose, 1e-9);
                within("the gap in velocity", velocity, 1e-6);
            }
            within("the stretch", bake.solved.stretch(&bake.input, "Tail"), 1e-9);
        }
    }
}

#[test]
fn a_loop_that_meets_a_clip_stays_closed() {
    let sway = |size: f64| Rig::tail(6, move |t| DAffine3::from_rotation_y(size * wave(0.5, t)));
    let setup = json!({"loop": true, "chains": [{"root": "Tail0"}]});
    let (idle, ends) = meet(&sway(0.3), &setup, 30.0, 2.0, [None; 2]);
    for handed in [[Some(&ends), None], [None, Some(&ends)]] {
        let walk = meet(&sway(0.7), &setup, 30.0, 2.0, handed).0.solved;
        for (before, after) in [(&idle.solved, &walk), (&walk, &idle.solved)] {
            within("the gap", gaps(before, after)[0], 1e-4);
        }
    }
}

#[test]
fn a_clip_arrives_clear_of_a_collider_that_sweeps_through_its_ease() {
    let path = |time: f64| DVec3::new(0.1, -0.6, 0.9 - 1.4 * wave(0.25, time).powi(8));
    let rig = |lean: f64, ball: f64| {
        let hips = move |time| DAffine3::from_rotation_x(lean * ease(0.0, 0.3, time));
        let ball = move |time| DAffine3::from_translation(path(time * ball));
        Rig::hanging(8, hips).moving("Ball", "", ball)
    };
    for solver in SOLVERS {
        let mut setup = json!({
            "chains": [{"root": "Tail0", "solver": solver}],
            "colliders": [{"shape": "sphere", "node": "Ball", "radius": 0.25}],
        });
        let mut blown = setup.clone();
        blown["winds"] = json!([{"direction": [1, 0, 0], "max": 0.25}]);
        blown["preroll"] = 2.into();
        let (next, ends) = meet(&rig(0.0, 0.0), &blown, 30.0, 1.0, [None; 2]);
        setup["fade"] = 1.into();
        let (bake, _) = meet(&rig(0.0, 1.0), &setup, 30.0, 1.6, [Some(&ends), Some(&ends)]);
        let clip = &bake.solved;
        let depth = |at| depth_in_ball(&clip.joints(at, "Tail"), clip.position(at, "Ball"), 0.25);
        assert!(largest(clip.frames().map(depth)) > -0.01, "they touch");
        within("the depth", largest(clip.frames().map(depth)), 0.005 * 0.25);
        within("the gap", gaps(clip, &next.solved)[0], 1e-9);
    }
}

#[test]
fn a_bake_refuses_to_go_without_the_ends_that_it_names() {
    let (rig, scene) = (Rig::tail(3, dance), Scene::new(30.0, 0.0, 9.0));
    let setup = json!({"to": "Idle", "chains": [{"root": "Tail0"}]});
    let mut world = rig.world(&setup, &scene).unwrap();
    let poses = rig.poses(&world, 30.0);
    let error = world.bake(&poses, &mut poses.clone(), |_| true).unwrap_err();
    assert!(error.kind() == ErrorKind::State && error.to_string().contains("\"Idle\""), "{error}");
}

/// The steps for clips A to D, as text such as "B A<B>C". Under "auto", only A is a cycle.
fn order(clips: Value, wanted: &[usize]) -> Result<String, String> {
    let setup = Setup::from_json(json!({"clips": clips}).to_string()).map_err(|e| e.to_string())?;
    let letters = ["A", "B", "C", "D"];
    let names = letters.map(|letter| ClipNames::new([letter, &format!("{letter}.fbx"), "Take"]));
    let steps =
        setup.order_clips(&names, wanted, |clip, _| clip == 0).map_err(|e| e.to_string())?;
    let words = steps.iter().map(|step| {
        let side = |mark, clip: Option<usize>| clip.map(|clip| format!("{mark}{}", letters[clip]));
        let sides =
            [side('<', step.from), side('>', step.to), (!step.is_wanted).then(|| "?".into())];
        letters[step.clip].to_owned() + &sides.map(Option::unwrap_or_default).concat()
    });
    Ok(Vec::from_iter(words).join(" "))
}

#[test]
fn clips_come_after_those_that_they_meet() {
    let all = &[0, 1, 2, 3];
    let between = json!([{"name": "A", "from": "C.fbx", "to": "B"}]);
    assert_eq!(order(between.clone(), all).unwrap(), "C B A<C>B D");
    assert_eq!(order(between, &[0]).unwrap(), "C? B? A<C>B");
    let twice = json!([{"name": "A", "to": "B"}, {"name": "B", "from": "A"}]);
    assert_eq!(order(twice, all).unwrap(), "A B<A C D");
    let hub = json!([{"name": "*", "loop": "auto", "from": "A", "to": "A"}]);
    assert_eq!(order(hub, all).unwrap(), "A B<A>A C<A>A D<A>A");
}

#[test]
fn a_loop_breaks_a_circle_and_its_neighbour_yields() {
    let circle = |looping: Value| {
        let clips = json!([
            {"name": "A", "from": "D"}, {"name": "B", "from": "A"},
            {"name": "C", "from": "B"}, {"name": "D", "from": "C"},
            {"name": ["A", "C"], "loop": looping},
        ]);
        order(clips, &[0, 1, 2, 3])
    };
    assert_eq!(circle(true.into()).unwrap(), "A C B<A>C D<C>A");
    assert_eq!(circle("auto".into()).unwrap(), "A B<A C<B D<C>A");
    let message = circle(false.into()).unwrap_err();
    assert!(message.contains("\"A\" needs \"D\" needs \"C\" needs \"B\" needs \"A\""), "{message}");
}

#[test]
fn a_faulty_entry_is_named() {
    let faults = [
        (
            json!({"name": "A", "from": "C.fb"}),
            "\"from\" of clip \"A\": no clip is named \"C.fb\"; did",
        ),
        (json!({"name": "A", "to": "Take"}), "ambiguous"),
        (json!({"name": "E"}), "clips[0].name: no clip is named \"E\""),
        (json!({"name": "B", "to": "B"}), "circle"),
        (json!({"loop": true}), "needs a \"name\""),
        (json!({"name": "A", "lop": true}), "did you mean \"loop\""),
        (json!({"name": "A", "chains": [{"spring": 2}]}), "\"A\": chains[0].spring"),
        (json!({"name": "A", "clips": []}), "top level"),
    ];
    for (entry, words) in faults {
        let message = order(json!([entry]), &[0]).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn later_entries_win_and_a_stored_setup_keeps_its_meaning() {
    let setup = Setup::from_json(include_str!("../frozen/setup-v1-clips.json")).unwrap();
    assert_eq!(Setup::from_json(setup.to_json()).unwrap(), setup);
    let of = |setup: &Setup, name| -> Value {
        setup.for_clip(&ClipNames::new([name])).resolved().to_json().parse().unwrap()
    };
    let (sit, sitting) = (of(&setup, "Sit"), of(&setup, "Sit_Loop"));
    assert_eq!([&sit["loop"], &sit["from"], &sit["to"]], ["auto", "Idle", "Sit_Loop"]);
    assert_eq!(
        [&sit["chains"][0]["preset"], &sit["chains"][0]["poses"]],
        [&json!("hair"), &Value::Null]
    );
    assert_eq!([&sitting["loop"], &sitting["from"]], [&json!(true), &Value::Null]);
    assert_eq!(of(&setup.resolved(), "Sit"), sit);

    let twice =
        r#"{"clips": [{"name": "*", "preroll": 1, "fade": 2}, {"name": "R?n", "preroll": 3}]}"#;
    let run = Setup::from_json(twice).unwrap().for_clip(&ClipNames::new(["Run"]));
    assert_eq!(run, Setup::from_json(r#"{"preroll": 3, "fade": 2}"#).unwrap());
}

#[test]
fn a_clip_whose_pose_is_inside_a_collider_is_met_with_no_pop() {
    let rig = Rig::tail(6, |_| DAffine3::IDENTITY);
    let mut setup = json!({"preroll": 1, "chains": [{"root": "Tail0"}]});
    let (next, ends) = meet(&rig, &setup, 30.0, 0.5, [None; 2]);
    setup["colliders"] = json!([{"shape": "sphere", "offset": [0.6, -0.05, 0], "radius": 0.2}]);
    let (bake, _) = meet(&rig, &setup, 30.0, 1.5, [None, Some(&ends)]);
    within("the gap", gaps(&bake.solved, &next.solved)[0], 1e-9);
    let path = bake.solved.path("Tail6");
    within("the jolt", jolt(&path), 0.1 * path[0].distance(path[45]));
}
