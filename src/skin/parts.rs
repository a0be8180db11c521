//! A surface, parted into what chains carry and the body under it.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Flesh, PosedSheet, Sheet, Surface};
use crate::Matrix;

/// A triangle is cloth if chains have this share of one of its corners.
pub(crate) const CLOTH_SHARE: f64 = 0.1;
/// The most vertices of the cloth and of the body that are measured.
const CLOTH_VERTICES: usize = 3_000;
const BODY_VERTICES: usize = 8_000;

/// What parting needs to know of the node in one slot of a pose.
#[derive(Debug, PartialEq)]
pub(crate) struct PartedNode {
    /// Its index in the skeleton.
    pub node: usize,
    /// Whether a chain's bone moves it.
    pub is_carried: bool,
    /// Its world matrix in the rest pose.
    pub rest: Matrix,
    /// Where its own bone may end in that pose.
    pub bone_ends: Vec<DVec3>,
}

#[derive(Debug, Default)]
pub(crate) struct Parts {
    /// Each triangle has a corner that some chain moves.
    pub cloth: Sheet,
    /// Ascending by slot. It is empty if the cloth is.
    pub body: Vec<Flesh>,
}

impl Parts {
    /// `all` is on the slots of `nodes`.
    pub(crate) fn new(all: &Surface, nodes: &[PartedNode]) -> Self {
        let is_carried = |slot: usize| nodes[slot].is_carried;
        let shares: Vec<f64> = (0..all.vertices.len()).map(|v| all.share(v, is_carried)).collect();
        let mut cloth = all.part(|vertex| shares[vertex] >= CLOTH_SHARE).thinned(CLOTH_VERTICES);
        let is_moved = |vertex| cloth.influences(vertex).iter().any(|own| is_carried(own.node));
        let is_moved: Vec<bool> = (0..cloth.vertices.len()).map(is_moved).collect();
        cloth.triangles.retain(|corners| corners.iter().any(|&corner| is_moved[corner as usize]));
        if cloth.triangles.is_empty() {
            return Self::default();
        }
        let cloth = Sheet::new(cloth);
        Self { body: body(all, nodes, &shares, &cloth), cloth }
    }
}

/// The flesh of each joint: the vertices that no chain moves, and that are no corner of the cloth.
fn body(all: &Surface, nodes: &[PartedNode], shares: &[f64], cloth: &Sheet) -> Vec<Flesh> {
    let mut is_body: Vec<bool> = shares.iter().map(|&share| share == 0.0).collect();
    for corners in all.triangles.iter().map(|triangle| triangle.map(|corner| corner as usize)) {
        if corners.iter().any(|&corner| shares[corner] >= CLOTH_SHARE) {
            corners.iter().for_each(|&corner| is_body[corner] = false);
        }
    }
    let body = all.points((0..is_body.len()).filter(|&v| is_body[v])).thinned(BODY_VERTICES);
    let mut owned: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, vertex) in body.vertices.iter().enumerate() {
        owned.entry(vertex.owner).or_default().push(index);
    }

    let rest: Vec<Matrix> = nodes.iter().map(|node| node.rest).collect();
    let mut posed = PosedSheet::default();
    cloth.pose(&rest, &mut posed);
    let flesh = |(slot, vertices): (usize, Vec<usize>)| {
        Flesh::new(slot, body.points(vertices), &nodes[slot].bone_ends, &rest, (cloth, &posed))
    };
    owned.into_iter().map(flesh).collect()
}
