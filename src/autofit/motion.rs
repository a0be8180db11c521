//! The poses that a host hands over, and the rest pose beside them.

use glam::{DAffine3, DVec3};

use super::tuning::{MAX_MATRICES, MAX_POSES};
use crate::affine::affine;
use crate::{Matrix, Skeleton};

/// An even share of the poses so far, of a bounded size.
#[derive(Clone, Debug)]
pub(super) struct Poses {
    /// The nodes of a pose, ascending: every joint, and the parent of each.
    pub nodes: Vec<usize>,
    kept: Vec<Vec<DAffine3>>,
    /// One pose in this many is kept.
    stride: usize,
    seen: usize,
}

impl Poses {
    pub(super) fn new(skeleton: &Skeleton) -> Self {
        let joints = (0..skeleton.len()).filter(|&node| skeleton.is_joint(node));
        let with_parent = |joint| [Some(joint), skeleton.parent(joint)];
        let mut nodes: Vec<usize> = joints.flat_map(with_parent).flatten().collect();
        nodes.sort_unstable();
        nodes.dedup();
        Self { nodes, kept: Vec::new(), stride: 1, seen: 0 }
    }

    pub(super) fn add(&mut self, pose: &[Matrix]) {
        if self.seen.is_multiple_of(self.stride) {
            self.kept.push(pose.iter().map(affine).collect());
        }
        self.seen += 1;
        if self.kept.len() > MAX_POSES.min(MAX_MATRICES / self.nodes.len()) {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
    }
}

/// Where each node rests, and how each pose moves it from there.
pub(super) struct Motion {
    /// World matrices, by node.
    pub rest: Vec<DAffine3>,
    /// By node: the place in a pose of itself, or else of the ancestor that carries it.
    slots: Vec<Option<usize>>,
    /// By pose and slot: from the world at rest to the world in that pose.
    moves: Vec<Vec<DAffine3>>,
}

impl Motion {
    pub(super) fn new(skeleton: &Skeleton, poses: &Poses) -> Self {
        let (mut rest, mut slots) = (Vec::<DAffine3>::new(), Vec::<Option<usize>>::new());
        for node in 0..skeleton.len() {
            let (parent, slot) = (skeleton.parent(node), poses.nodes.binary_search(&node).ok());
            let above = parent.and_then(|parent| slots[parent]);
            // With no rest matrix, a node stands to its parent as it does in the first pose.
            let posed = poses.kept.first().zip(slot).map(|(first, slot)| {
                let back = |above: usize| Some(rest[poses.nodes[above]] * inverse(&first[above])?);
                above.and_then(back).unwrap_or_default() * first[slot]
            });
            let known = skeleton.rest(node).map(affine).or(posed);
            rest.push(known.or(parent.map(|parent| rest[parent])).unwrap_or_default());
            slots.push(slot.or(above));
        }
        let unrest: Vec<_> = poses.nodes.iter().map(|&node| inverse(&rest[node])).collect();
        let from_rest = |pose: &Vec<DAffine3>| {
            let moved = |(posed, unrest): (&DAffine3, &Option<DAffine3>)| {
                unrest.map_or(DAffine3::IDENTITY, |unrest| *posed * unrest)
            };
            pose.iter().zip(&unrest).map(moved).collect()
        };
        Self { rest, slots, moves: poses.kept.iter().map(from_rest).collect() }
    }

    pub(super) fn poses(&self) -> usize {
        self.moves.len()
    }

    /// How `pose` moves what rests on `node`.
    pub(super) fn of(&self, pose: usize, node: usize) -> &DAffine3 {
        self.slots[node].map_or(&DAffine3::IDENTITY, |slot| &self.moves[pose][slot])
    }

    /// How `pose` moves what rests on `node`, as seen from `other`.
    pub(super) fn against(&self, pose: usize, node: usize, other: usize) -> Option<DAffine3> {
        Some(inverse(self.of(pose, other))? * *self.of(pose, node))
    }

    /// The largest angle by which a direction on `node` turns against `parent`, from the first pose.
    pub(super) fn swing(&self, node: usize, parent: Option<usize>, direction: DVec3) -> f64 {
        let seen = |pose: usize| {
            let back = parent.map_or(Some(DAffine3::IDENTITY), |up| inverse(self.of(pose, up)))?;
            back.transform_vector3(self.of(pose, node).transform_vector3(direction)).try_normalize()
        };
        let mut directions = (0..self.poses()).filter_map(seen);
        let Some(first) = directions.next() else { return 0.0 };
        directions.map(|other| other.dot(first)).fold(1.0, f64::min).max(-1.0).acos()
    }

    /// A point of the rest pose in the space of `node`, unless that is scaled to nothing.
    pub(super) fn to_local(&self, node: usize, point: DVec3) -> Option<DVec3> {
        Some(inverse(&self.rest[node])?.transform_point3(point))
    }

    /// The largest scale of a node at rest, which radii follow.
    pub(super) fn scale(&self, node: usize) -> f64 {
        let axes = self.rest[node].matrix3;
        axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length())
    }
}

fn inverse(matrix: &DAffine3) -> Option<DAffine3> {
    matrix.matrix3.determinant().is_normal().then(|| matrix.inverse()).filter(DAffine3::is_finite)
}
