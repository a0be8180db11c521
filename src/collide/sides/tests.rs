use std::f64::consts::TAU;

use super::*;

const THIGH: usize = 0;
const SHIN: usize = 1;

fn point([x, y, z]: [f64; 3]) -> Vec3 {
    Vec3::new(x, y, z)
}

fn line(start: [f64; 3], end: [f64; 3]) -> Segment<f64> {
    Segment { start: point(start), end: point(end) }
}

fn capsule(start: [f64; 3], end: [f64; 3], radius: f64) -> Solid {
    Solid::Capsule { axis: line(start, end), radius, end_radius: radius }
}

fn standing() -> [Solid; 2] {
    [
        capsule([0.08, -0.1, 0.0], [0.08, -0.5, 0.0], 0.07),
        capsule([0.08, -0.5, 0.0], [0.08, -0.9, 0.0], 0.05),
    ]
}

/// The shin is given from the ankle up.
fn seated() -> [Solid; 2] {
    [
        capsule([0.08, -0.1, 0.0], [0.08, -0.1, 0.4], 0.07),
        capsule([0.08, -0.5, 0.4], [0.08, -0.1, 0.4], 0.05),
    ]
}

/// A skirt of 8 chains of two bones that hangs down −Y. Chain 0 is in front, at +Z.
fn skirt(solids: &[Solid], is_at_rest: bool) -> RestPose {
    let chain = |number: usize| {
        let (sin, cos) = (TAU * number as f64 / 8.0).sin_cos();
        let joint = |row: f64| [(0.16 + 0.08 * row) * sin, -0.35 * row, (0.16 + 0.08 * row) * cos];
        RestChain {
            number,
            bones: vec![line(joint(0.0), joint(1.0)), line(joint(1.0), joint(2.0))],
        }
    };
    let solids = solids.iter().map(|&solid| Some(RestSolid { solid, is_at_rest })).collect();
    RestPose { chains: (0..8).map(chain).collect(), solids }
}

fn posed(rest: &RestPose, solids: &mut Vec<Solid>) -> Sides {
    let mut sides = Sides::new(rest, Cut::Ring);
    sides.pose(
        Stance { frame: rest.frame(), waist: Vec3::ZERO, width: 0.16, thickness: 0.01 },
        solids,
    );
    sides
}

/// The way out of the wedge for a line with the home of a tip, if it is inside.
fn push(sides: &Sides, collider: usize, tip: Tip, line: Segment<f64>) -> Option<Vec3> {
    let home = sides.home(collider, [tip])?;
    Some(sides.guard(collider, 1.0)?.nearest(home, line, 0.0, 0.0)?.normal)
}

#[test]
fn seated_pose_gives_the_homes_of_a_standing_one() {
    let [standing, seated] =
        [standing(), seated()].map(|legs| Sides::new(&skirt(&legs, false), Cut::Ring));
    for (limb, chain) in
        [THIGH, SHIN].into_iter().flat_map(|limb| (0..8).map(move |chain| (limb, chain)))
    {
        let [a, b] = [&standing, &seated].map(|sides| sides.home(limb, [(chain, 1)]).unwrap());
        assert!((a.0 - b.0).hypot(a.1 - b.1) < 1e-12, "{a:?} and {b:?}");
    }
    assert_eq!(seated.home(SHIN, [(0, 0)]), None, "that tip rests above the knee");
}

#[test]
fn front_of_a_skirt_is_pushed_back_over_a_raised_thigh_from_any_depth() {
    let sides = posed(&skirt(&standing(), true), &mut seated().to_vec());
    for depth in [0.12, 0.2, 0.3] {
        let under = line([-0.2, -depth, 0.15], [0.3, -depth, 0.15]);
        assert!(push(&sides, THIGH, (0, 0), under).unwrap().y > 0.7);
        assert_eq!(
            push(&sides, THIGH, (4, 0), line([0.0, -0.2, 0.15], [0.2, -0.2, 0.15])),
            None,
            "the back belongs there"
        );
    }
}

#[test]
fn seat_stays_behind_a_raised_thigh_and_the_hem_falls_over_the_knee() {
    let sides = posed(&skirt(&seated(), false), &mut seated().to_vec());
    assert_eq!(push(&sides, THIGH, (4, 0), line([0.08, 0.05, -0.16], [0.08, -0.3, -0.2])), None);
    for limb in [THIGH, SHIN] {
        assert_eq!(
            push(&sides, limb, (0, 1), line([0.08, -0.05, 0.48], [0.08, -0.45, 0.48])),
            None
        );
    }
}

#[test]
fn torso_pelvis_and_a_ball_on_the_knee_have_no_sides() {
    let others = [
        capsule([0.0, -0.05, 0.0], [0.0, 0.1, 0.4], 0.12),
        capsule([-0.08, -0.1, 0.0], [0.08, -0.1, 0.0], 0.08),
        capsule([0.08, -0.1, 0.41], [0.08, -0.1, 0.41], 0.06),
    ];
    let mut solids = [&seated()[..], &others].concat();
    let sides = posed(&skirt(&solids, false), &mut solids);
    let has_sides: Vec<bool> =
        (0..5).map(|collider| sides.guard(collider, 1.0).is_some()).collect();
    assert_eq!(has_sides, [true, true, false, false, false]);
}

#[test]
fn rest_pose_tells_a_scabbard_from_a_raised_leg() {
    let solids = [standing()[THIGH], capsule([-0.1, -0.05, 0.0], [-0.2, -0.2, -0.7], 0.03)];
    let is_limb =
        |is_at_rest| Sides::new(&skirt(&solids, is_at_rest), Cut::Ring).home(1, [(0, 0)]).is_some();
    assert_eq!([is_limb(false), is_limb(true)], [true, false]);
}

#[test]
fn flat_cloth_has_no_sides_however_it_is_linked() {
    let mut cape = skirt(&standing(), true);
    for bone in cape.chains.iter_mut().flat_map(|chain| &mut chain.bones) {
        (bone.start.z, bone.end.z) = (-0.2, -0.2);
    }
    assert!(Sides::new(&cape, Cut::Ring).is_empty());
}

#[test]
fn seated_legs_swing_up_from_hanging_and_carry_a_ball_on_the_knee() {
    let ball = capsule([0.08, -0.1, 0.4], [0.08, -0.1, 0.4], 0.08);
    let mut solids = [&seated()[..], &[ball]].concat();
    let mut sides = posed(&skirt(&solids, false), &mut solids);
    let mut colliders: Vec<_> = solids.iter().map(|&now| Collider { before: now, now }).collect();
    let mut starts = |step: usize| {
        sides.swing(step.min(sides.swinging_steps()), &mut colliders);
        [SHIN, 2].map(|index| colliders[index].now.axis().unwrap().start)
    };
    let [ankle, knee] = starts(0);
    assert!((ankle - point([0.08, -0.9, 0.0])).length() < 1e-12, "{ankle:?}");
    assert!((knee - point([0.08, -0.5, 0.0])).length() < 1e-12, "{knee:?}");
    assert_eq!(starts(usize::MAX), [point([0.08, -0.5, 0.4]), point([0.08, -0.1, 0.4])]);
}

#[test]
fn hand_pushes_cloth_only_inward_and_yields_to_the_thigh() {
    let hand = |x: f64| capsule([x, -0.3, 0.0], [x, -0.3, 0.0], 0.04);
    let mut solids = vec![standing()[THIGH], hand(0.12)];
    let sides = posed(&skirt(&[solids[THIGH], hand(0.6)], true), &mut solids);
    let reached = solids[1].axis().unwrap().start;
    assert!(reached.x >= 0.08 + 0.07 + 0.02 + 0.04 && reached.x < 0.22, "{reached:?}");
    let beyond = line([0.3, -0.1, 0.0], [0.3, -0.5, 0.0]);
    assert!(push(&sides, 1, (2, 0), beyond).unwrap().x < -0.99);
    assert_eq!(push(&sides, 1, (6, 0), line([-0.3, -0.1, 0.0], [-0.3, -0.5, 0.0])), None);
}
