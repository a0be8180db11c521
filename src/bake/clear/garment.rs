//! A garment: the chains that are cleared together, because links or cloth join them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tuning::*;
use crate::Matrix;
use crate::engine::Context;
use crate::rig::{BoneRig, Rig, Sets};

pub(super) struct Garment {
    /// Ascending.
    pub chains: Vec<usize>,
    /// Chain by chain, parents first.
    pub bones: Vec<Bone>,
    /// By slot: the bone that the node is, or rides on.
    pub carriers: Vec<Option<usize>>,
    /// The slot of the node in whose frame the bones' turns are given. `None` is the world.
    pub anchor: Option<usize>,
    /// The first frame of the timeline on which it is not scaled away.
    pub shown: usize,
    /// The length of the longest chain on that frame, in scene units.
    pub length: f64,
    /// Pairs of bones that should turn alike.
    pub ties: Vec<Tie>,
    /// The bones, cut into runs of one chain.
    pub strands: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Bone {
    pub chain: usize,
    pub row: usize,
    /// The garment's bone that carries this one's joint.
    pub parent: Option<usize>,
    /// Its share of the garment's length, which weighs all that it does.
    pub mass: f64,
}

/// Costs ½ · weight · |ω of `bone` − ω of `other`|². With no other, that has not turned.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub bone: usize,
    /// It comes before `bone`.
    pub other: Option<usize>,
    pub weight: f64,
}

impl Bone {
    pub(super) fn rig<'a>(&self, rig: &'a Rig) -> &'a BoneRig {
        &rig.chains[self.chain].bones[self.row]
    }
}

impl Garment {
    /// The chains of each garment, in an order in which none hangs from a later one's.
    pub(super) fn groups(rig: &Rig) -> Vec<Vec<usize>> {
        let plan = &rig.layout.plan;
        let clears = |&chain: &usize| plan.chains[chain].clears_skin;
        let mut sets = Sets::new(rig.chains.len());
        let mut join = |chains: &mut dyn Iterator<Item = usize>| {
            let mut chains = chains.filter(clears);
            if let Some(first) = chains.next() {
                chains.for_each(|other| sets.join(first, other));
            }
        };
        for link in &rig.links {
            join(&mut link.ends.iter().filter_map(|end| Some(end.tip?.0)));
        }
        for (chain, own) in rig.chains.iter().enumerate() {
            let above = |&chain: &usize| rig.owner(rig.chains[chain].anchor?);
            let ancestors = std::iter::successors(own.anchor.and(Some(chain)), above);
            join(&mut ancestors.take(rig.chains.len()));
        }
        if let Some(surface) = &rig.layout.surface {
            for triangle in &surface.triangles {
                let influences = triangle.iter().flat_map(|&c| surface.influences(c as usize));
                join(&mut influences.filter_map(|own| rig.owner(own.node)));
            }
        }

        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let in_order = rig.schedule.jobs.iter().flatten().flat_map(|unit| unit.chains());
        in_order.filter(clears).for_each(|c| groups.entry(sets.find(c)).or_default().push(c));
        groups.into_values().collect()
    }

    /// `chains` come after those that they hang from. It is `None` if they have no size in any of
    /// the `input` poses.
    pub(super) fn new(context: &Context, mut chains: Vec<usize>, input: &[Matrix]) -> Option<Self> {
        let (rig, mut poses) = (&context.rig, input.chunks_exact(context.pose_size()).enumerate());
        let size = |pose: &[Matrix]| -> f64 {
            let bones = chains.iter().flat_map(|&chain| &rig.chains[chain].bones);
            bones.map(|bone| bone.vector(pose).length()).sum()
        };
        let largest = poses.clone().map(|(_, pose)| size(pose)).fold(0.0, f64::max);
        let (shown, pose) = poses.find(|(_, pose)| size(pose) >= SHOWN_SIZE * largest)?;

        let mut firsts = vec![None; rig.chains.len()];
        let (mut bones, mut strands) = (Vec::new(), Vec::new());
        let mut reaches: Vec<f64> = Vec::new();
        for &chain in &chains {
            let (first, own) = (bones.len(), &rig.chains[chain]);
            let above = own.anchor.and_then(|anchor| carrier(rig, &firsts, anchor));
            for (row, bone) in own.bones.iter().enumerate() {
                let (parent, length) =
                    (bone.parent.map(|up| first + up), bone.vector(pose).length());
                reaches.push(parent.map_or(0.0, |parent| reaches[parent]) + length);
                bones.push(Bone { chain, row, parent: parent.or(above), mass: length });
            }
            firsts[chain] = Some(first);
            let size = own.bones.len().div_ceil(own.bones.len().div_ceil(STRAND_BONES));
            strands.extend(
                (first..bones.len()).step_by(size).map(|at| at..bones.len().min(at + size)),
            );
        }
        let length = reaches.into_iter().fold(0.0, f64::max);
        if !length.is_normal() {
            return None;
        }
        let least = LEAST_MASS / bones.len() as f64;
        bones.iter_mut().for_each(|bone| bone.mass = (bone.mass / length).max(least));

        let mut ties = Vec::new();
        for (bone, &Bone { parent, mass, .. }) in bones.iter().enumerate() {
            ties.push(Tie { bone, other: parent, weight: BEND_LENGTH.powi(2) / mass });
        }
        for link in &rig.links {
            let place = |end: usize| link.ends[end].tip.and_then(|(c, row)| Some(firsts[c]? + row));
            if let Some((a, b)) = place(0).zip(place(1)) {
                let [from, to] = link.ends.map(|end| end.position(&rig.chains, pose));
                let mass = bones[a].mass.min(bones[b].mass);
                let apart = ((to - from).length() / length).max(SHORTEST_LINK);
                let weight = mass * (SPREAD_LENGTH / apart).powi(2);
                ties.push(Tie { bone: a.max(b), other: Some(a.min(b)), weight });
            }
        }
        let carriers = (0..pose.len()).map(|slot| carrier(rig, &firsts, slot)).collect();
        let anchor = rig.chains[chains[0]].anchor;
        chains.sort_unstable();
        Some(Self { chains, bones, carriers, anchor, shown, length, ties, strands })
    }
}

/// The garment's bone that moves a node. `firsts` has the first bone of each of its chains.
fn carrier(rig: &Rig, firsts: &[Option<usize>], mut slot: usize) -> Option<usize> {
    loop {
        let attachment = rig.attachments[slot]?;
        if let Some((first, row)) = firsts[attachment.chain].zip(attachment.row) {
            return Some(first + row);
        }
        slot = rig.chains[attachment.chain].anchor?;
    }
}
