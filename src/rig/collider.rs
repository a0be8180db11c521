//! A collider, bound to the slots of its nodes.

use super::Layout;
use crate::Matrix;
use crate::affine::matrix_at;
use crate::collide::Solid;

use crate::setup::plan::{Collider, ColliderShape};

#[derive(Clone, Debug)]
pub(crate) struct ColliderRig {
    /// The slots of the nodes that hold its two ends. `None` is the world.
    pub slots: [Option<usize>; 2],
    shape: ColliderShape,
    is_hollow: bool,
}

impl ColliderRig {
    pub(super) fn new(layout: &Layout, collider: &Collider) -> Self {
        let slots = collider.nodes().map(|node| node.map(|node| layout.slot(node)));
        Self { slots, shape: collider.shape.clone(), is_hollow: collider.inside }
    }

    /// The solid in `pose` at `time`.
    pub(crate) fn place(&self, pose: &[Matrix], time: f64) -> Solid {
        let nodes = [matrix_at(pose, self.slots[0]), matrix_at(pose, self.slots[1])];
        let solid = Solid::place(&self.shape, nodes, time);
        if self.is_hollow { solid.hollowed() } else { solid }
    }
}
