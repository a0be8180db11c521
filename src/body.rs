//! Whether a clip is a cycle, judged by the two ends of the whole body.
//!
//! Root motion is taken out first. What is left between the last pose and the first is the *gap*.
//! In an open cycle it is about one more step, and in a closed one it is about nothing.

use glam::{DQuat, DVec3};

use crate::affine::{Affine, IDENTITY, position, rotation_vector};
use crate::{Loop, Matrix, Skeleton, UpAxis};

/// The most joints that are judged. Leaves go first, so a face and fingers cost a host nothing.
const MAX_JOINTS: usize = 128;
/// Besides the ends, this many evenly spaced frames show how far the body moves.
const SURVEYED_FRAMES: usize = 32;
/// A distance below this share of the body's size is rounding.
const NEGLIGIBLE: f64 = 5e-4;
/// The joints of a closed cycle may miss by this share of the body's size, or by a step. That is
/// 9 cm on a person, whose hand-keyed cycles miss by 3.
const MISS: f64 = 0.04;
/// But by no more than this share of how far they go, or any slight gesture would be a cycle.
const MISS_OF_MOTION: f64 = 1.0 / 3.0;
/// One joint in this many may be a loose end, such as a tail's tip that its animator left swinging.
const LOOSE_ENDS: usize = 20;
/// Those may miss by this share of the body's size, and of how far the joints go.
const LOOSE_MISS: f64 = 0.1;
const LOOSE_MISS_OF_MOTION: f64 = 0.5;
/// But only if all the others are within this share of the body's size, which no chance does.
const TIGHT_MISS: f64 = 0.01;
/// The gap of an open cycle is at most this many of the steps beside it.
const OPEN_STEPS: f64 = 1.6;
/// The root's pace at an end is its mean over this many steps, since exporters may hold a frame.
const PACE_STEPS: usize = 3;
/// Root motion is under way at both ends, at this share of its mean pace or more. A body that
/// comes to rest somewhere else has fallen, sat down or been pushed, unless it has walked there.
const UNDER_WAY: f64 = 0.25;
/// In a short clip those steps are much of the way. There a root is at rest if its pace falls off
/// toward the end, with the third step this many times the second. A held frame leaves them alike.
const GATHERING: f64 = 1.1;
/// A root that walks somewhere overshoots by no more than this share of the way.
const SWAY: f64 = 0.25;

/// The joints by which `"loop": "auto"` judges a clip.
///
/// A [`World`](crate::World) does this itself. It is for a program that lists or orders clips.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    nodes: Vec<usize>,
}

impl Body {
    /// The bodies that these nodes are part of: every joint below the topmost joint above each.
    /// Panics if there is no such node.
    pub fn around(skeleton: &Skeleton, nodes: impl IntoIterator<Item = usize>) -> Self {
        let mut is_part = vec![false; skeleton.len()];
        let mut is_named = is_part.clone();
        for node in nodes {
            let joints = skeleton.ancestors(node).filter(|&above| skeleton.is_joint(above));
            is_part[joints.last().unwrap_or(node)] = true;
            // A rig of controls has no joints to go by.
            if !skeleton.is_joint(node) {
                skeleton.ancestors(node).chain([node]).for_each(|own| is_named[own] = true);
            }
        }
        let mut parts = Vec::new();
        for node in 0..skeleton.len() {
            let is_kept = is_part[node] || is_named[node];
            is_part[node] |= skeleton.parent(node).is_some_and(|parent| is_part[parent]);
            parts.extend((is_kept || (is_part[node] && skeleton.is_joint(node))).then_some(node));
        }
        let mut heights = vec![0; skeleton.len()];
        for node in (0..skeleton.len()).rev() {
            if let Some(parent) = skeleton.parent(node) {
                heights[parent] = heights[parent].max(heights[node] + 1);
            }
        }
        parts.sort_by_key(|&node| std::cmp::Reverse(heights[node]));
        parts.truncate(MAX_JOINTS);
        Self { nodes: parts }
    }

    /// Indices into the skeleton, parents first.
    pub fn nodes(&self) -> &[usize] {
        &self.nodes
    }

    /// The loop that suits a clip of so many `frames`.
    ///
    /// `sample` fills in the world matrices of [`nodes`](Self::nodes) on a frame, counted from 0.
    /// It is asked for up to 40 frames, in ascending order.
    pub fn judge(
        &self,
        frames: usize,
        up: UpAxis,
        sample: impl FnMut(usize, &mut [Matrix]),
    ) -> Loop {
        judge(self.nodes.len(), frames, up, sample)
    }
}

/// [`Body::judge`] for any `size` nodes, parents first.
pub(crate) fn judge(
    size: usize,
    frames: usize,
    up: UpAxis,
    mut sample: impl FnMut(usize, &mut [Matrix]),
) -> Loop {
    if frames < 2 || size == 0 {
        return Loop::Off;
    }
    let last = frames - 1;
    let reach = PACE_STEPS.min(last);
    let spread = (0..SURVEYED_FRAMES).map(|index| index * last / SURVEYED_FRAMES);
    let mut chosen: Vec<usize> = (0..=reach).chain(last - reach..=last).chain(spread).collect();
    chosen.sort_unstable();
    chosen.dedup();
    let pose = |&frame: &usize| {
        let mut pose = vec![IDENTITY; size];
        sample(frame, &mut pose);
        pose
    };
    let poses: Vec<Vec<Matrix>> = chosen.iter().map(pose).collect();

    let extent = extent(&poses[0]);
    // A root that stays behind, or a target that nothing keys, is no part of a travelling body.
    let moving: Vec<usize> = (0..size).filter(|&node| moves(&poses, node, extent)).collect();
    let Some(&root) = moving.first() else { return Loop::Closed };
    let path: Vec<_> = poses.iter().map(|pose| placement(&pose[root])).collect();
    let without = |travel: Travel| -> Vec<Vec<DVec3>> {
        let in_place = |(pose, &root): (&Vec<Matrix>, _)| {
            moving.iter().map(|&node| travel.undo(root, position(&pose[node]).into())).collect()
        };
        poses.iter().zip(&path).map(in_place).collect()
    };
    let travel = Travel::of(&path, reach, last, up.vector());
    let looping = judge_in_place(&without(travel), extent);
    // A heavy gait stands still at each footfall, and its cycle may be cut at one.
    let seen_from_root = Travel { turns: true, advances: true, climbs: true, ..travel };
    let has_walked =
        || goes_one_way(&path) && farthest_move(&without(seen_from_root)) > MISS * extent;
    if looping == Loop::Off && has_walked() {
        return judge_in_place(&without(Travel { advances: true, ..travel }), extent);
    }
    looping
}

/// Whether a root stays between the two ends of its `path`, and does not sway past either.
fn goes_one_way(path: &[Placement]) -> bool {
    let (start, whole) = (path[0].1, path[path.len() - 1].1 - path[0].1);
    let along = |&(_, at): &Placement| (at - start).dot(whole) / whole.length_squared();
    path.iter().map(along).all(|along| (-SWAY..=1.0 + SWAY).contains(&along))
}

/// How far any joint gets from where it is in the first of some `poses`.
fn farthest_move(poses: &[Vec<DVec3>]) -> f64 {
    let pairs = poses.iter().flat_map(|pose| pose.iter().zip(&poses[0]));
    pairs.map(|(now, first)| now.distance(*first)).fold(0.0, f64::max)
}

/// `poses` hold the positions of the joints, and begin and end with consecutive frames.
fn judge_in_place(poses: &[Vec<DVec3>], extent: f64) -> Loop {
    let last = poses.len() - 1;
    let between = |from: usize, to: usize| -> Vec<DVec3> {
        poses[from].iter().zip(&poses[to]).map(|(from, to)| *to - *from).collect()
    };
    let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
    let norm = |moves: &[DVec3]| dot(moves, moves).sqrt();
    let worst = |moves: &[DVec3]| moves.iter().map(|own| own.length()).fold(0.0, f64::max);

    let (gap, leaving, arriving) = (between(last, 0), between(0, 1), between(last - 1, last));
    if worst(&gap) <= NEGLIGIBLE * extent {
        return Loop::Closed;
    }
    let step: Vec<DVec3> = leaving.iter().zip(&arriving).map(|(a, b)| a.midpoint(*b)).collect();
    let is_nearer_a_step = 2.0 * dot(&gap, &step) > dot(&step, &step);
    if is_nearer_a_step && norm(&gap) <= OPEN_STEPS * norm(&leaving).max(norm(&arriving)) {
        return Loop::Open;
    }
    let motion = farthest_move(poses);
    let miss = (MISS * extent).max(worst(&leaving)).max(worst(&arriving));
    let loose = gap.iter().filter(|own| own.length() > TIGHT_MISS * extent).count();
    let is_closed = worst(&gap) <= miss.min(MISS_OF_MOTION * motion)
        || ((1..=gap.len() / LOOSE_ENDS).contains(&loose)
            && worst(&gap) <= (LOOSE_MISS * extent).min(LOOSE_MISS_OF_MOTION * motion));
    if is_closed { Loop::Closed } else { Loop::Off }
}

/// The diagonal of the box round a pose.
fn extent(pose: &[Matrix]) -> f64 {
    let points = || pose.iter().map(|matrix| DVec3::from(position(matrix)));
    points().fold(DVec3::MIN, DVec3::max).distance(points().fold(DVec3::MAX, DVec3::min))
}

fn moves(poses: &[Vec<Matrix>], node: usize, extent: f64) -> bool {
    let (turn, origin) = placement(&poses[0][node]);
    poses.iter().map(|pose| placement(&pose[node])).any(|(now, at)| {
        at.distance(origin) > NEGLIGIBLE * extent || turn_between(turn, now).length() > NEGLIGIBLE
    })
}

type Placement = (DQuat, DVec3);

fn placement(matrix: &Matrix) -> Placement {
    let rigid = Affine::new(matrix).rigid();
    (DQuat::from_mat3(&rigid.matrix3), rigid.translation)
}

/// As a rotation vector in the world.
fn turn_between(from: DQuat, to: DQuat) -> DVec3 {
    rotation_vector(to * from.inverse())
}

/// Which parts of the root's motion go on from one cycle to the next.
#[derive(Clone, Copy)]
struct Travel {
    up: DVec3,
    turns: bool,
    advances: bool,
    climbs: bool,
}

impl Travel {
    /// `path` spans so many `steps`, and its first and last `reach` are of one frame each.
    fn of(path: &[Placement], reach: usize, steps: usize, up: DVec3) -> Self {
        let last = path.len() - 1;
        let goes_on = |between: &dyn Fn(usize, usize) -> DVec3, turn: DQuat| {
            let [whole, start, end] =
                [[0, last], [0, reach], [last - reach, last]].map(|[from, to]| between(from, to));
            let least = UNDER_WAY * whole.length() / steps as f64;
            let [slow, fast] = [f64::min, f64::max].map(|pick| pick(start.length(), end.length()));
            let rests = |froms: [usize; PACE_STEPS]| {
                comes_to_rest(froms.map(|from| between(from, from + 1).length()), least)
            };
            // A root that goes further than either end does has more steps than those.
            whole.length() > fast
                && slow >= least * reach as f64
                && (turn * start).dot(end) > 0.0
                && !rests([0, 1, 2])
                && !rests([last - 1, last - 2, last - 3])
        };
        let turned = |from: usize, to: usize| turn_between(path[from].0, path[to].0);
        let moved = |from: usize, to: usize| path[to].1 - path[from].1;
        let turns = goes_on(&turned, DQuat::IDENTITY);
        let turn = if turns { DQuat::from_scaled_axis(turned(0, last)) } else { DQuat::IDENTITY };
        Self {
            up,
            turns,
            advances: goes_on(&|from, to| moved(from, to).reject_from_normalized(up), turn),
            climbs: goes_on(&|from, to| moved(from, to).project_onto_normalized(up), turn),
        }
    }

    /// A point with the travel taken out, while the root is at `turn` and `origin`.
    fn undo(&self, (turn, origin): Placement, mut point: DVec3) -> DVec3 {
        if self.turns {
            point = origin + turn.inverse() * (point - origin);
        }
        if self.advances {
            point -= origin.reject_from_normalized(self.up);
        }
        if self.climbs {
            point -= origin.project_onto_normalized(self.up);
        }
        point
    }
}

/// Whether steps of these lengths, from one end inward, lead to less than the `least` pace there.
fn comes_to_rest([first, second, third]: [f64; PACE_STEPS], least: f64) -> bool {
    third > GATHERING * second && first - (second - first) / 2.0 < least
}
