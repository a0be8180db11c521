//! A chain's bones, found from where its joints are in the first pose.

use super::layout::{Layout, children, has_leaf_bone};
use super::rescale::Rescale;
use crate::Matrix;
use crate::affine::{Affine, position};
use crate::collide::Segment;
use crate::lanes::{TINY, Vec3};
use crate::setup::plan::{Chain, Param, SolverKind, Tip};
use crate::solver::Features;

/// A joint that is this near its child, as a share of the chain's mean bone, forms no bone. Its
/// direction would be noise, and it would fling everything below it about.
const NEGLIGIBLE_BONE: f64 = 0.01;

/// A bone is hidden once it is this much shorter than in the first pose. Animators hide things
/// with a scale of 0, or of nearly 0 where a host dislikes 0.
const HIDDEN_SHARE: f64 = 1e-3;

/// One chain, as the solvers see it.
#[derive(Debug)]
pub(crate) struct ChainRig {
    /// Parents first. Joints that form no bone are left out, and only carried along.
    pub bones: Vec<BoneRig>,
    /// The slots of the nodes that it moves, other than its bones.
    pub carried: Vec<usize>,
    /// The slot of the root's parent.
    pub anchor: Option<usize>,
    /// From the root to the farthest tip, in the first pose.
    pub length: f64,
    /// The bone whose tip the pin holds.
    pub pinned: Option<usize>,
    pub features: Features,
    /// Set if the chain has more bones than its `spring` was given for.
    rescale: Option<Rescale>,
}

/// One bone. The vector from its joint J to its tip is gain·Σ(aim − J) + J's axes·offset.
#[derive(Clone, Debug)]
pub(crate) struct BoneRig {
    pub slot: usize,
    pub parent: Option<usize>,
    /// The slots that it aims at: a fork has several, and a leaf's own bone none.
    pub aims: Vec<usize>,
    pub gain: f64,
    pub offset: Vec3,
    /// The unit direction of the bone in its joint's space, in the first pose.
    pub axis: Vec3,
    /// In the first pose.
    pub length: f64,
    /// From the root to this joint, along the chain, in the first pose.
    pub distance: f64,
    /// Whether locks on the next joint leave it no `flex`.
    pub keeps_length: bool,
    /// The place on a ramp: 0 for the first bone and 1 for the farthest.
    along: f64,
}

/// How a chain moves a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    pub chain: usize,
    /// The bone that the node is, or rides on. `None` rides on the chain's anchor.
    pub row: Option<usize>,
    pub is_bone: bool,
    /// The joint that the bone's flex moves, and this node with it.
    pub flexes_with: Option<usize>,
}

impl Attachment {
    /// The attachment of a child of the node that has this one.
    pub(super) fn inherited(self) -> Self {
        Self { is_bone: false, ..self }
    }
}

impl BoneRig {
    fn new(slot: usize, aims: Vec<usize>, gain: f64, offset: Vec3, pose: &[Matrix]) -> Self {
        let (parent, axis) = (None, Vec3::X);
        let mut bone = Self {
            slot,
            parent,
            aims,
            gain,
            offset,
            axis,
            length: 0.0,
            distance: 0.0,
            keeps_length: false,
            along: 0.0,
        };
        let vector = bone.vector(pose);
        bone.length = vector.length();
        bone.axis = Affine::new(&pose[slot]).to_local(vector).map_or(axis, |v| v.unit_or(axis));
        bone
    }

    /// From the joint to the tip, in the world.
    #[inline]
    pub(crate) fn vector(&self, pose: &[Matrix]) -> Vec3 {
        let joint = Affine::new(&pose[self.slot]);
        let add = |sum, &aim: &usize| sum + (position(&pose[aim]) - joint.origin);
        self.aims.iter().fold(Vec3::ZERO, add) * self.gain + joint.vector(self.offset)
    }

    /// The joint that the bone ends on, if it does.
    #[inline]
    pub(crate) fn child(&self) -> Option<usize> {
        (self.aims.len() == 1 && self.gain == 1.0).then(|| self.aims[0])
    }

    /// Whether it is a joint that only jiggles.
    pub(crate) fn is_point(&self) -> bool {
        self.aims.is_empty() && self.offset == Vec3::ZERO
    }

    /// The length below which the bone is scaled away, and takes part in nothing.
    pub(crate) fn hidden_below(&self) -> f64 {
        (self.length * HIDDEN_SHARE).max(TINY.sqrt())
    }

    #[inline]
    pub(crate) fn segment(&self, pose: &[Matrix]) -> Segment<f64> {
        let start = position(&pose[self.slot]);
        let vector = match self.child() {
            Some(child) => position(&pose[child]) - start,
            None => self.vector(pose),
        };
        Segment { start, end: start + vector }
    }
}

impl ChainRig {
    /// Compiles chain `index` of the layout's plan, and gives its joints their `attachments`.
    pub(super) fn new(
        layout: &Layout,
        index: usize,
        pose: &[Matrix],
        attachments: &mut [Option<Attachment>],
    ) -> Self {
        let chain = &layout.plan.chains[index];
        let slots: Vec<usize> = chain.joints.iter().map(|joint| layout.slot(joint.node)).collect();
        let children = children(chain);
        let mut inner = inner_bones(&slots, &children, pose);
        let real_bones = depth_in_bones(chain, &inner);

        let mut bones: Vec<BoneRig> = Vec::new();
        let mut joint_attachments: Vec<Attachment> = Vec::with_capacity(slots.len());
        for (joint, &slot) in slots.iter().enumerate() {
            let above = chain.joints[joint].parent.and_then(|parent| joint_attachments[parent].row);
            let bone = if children[joint].is_empty() && has_leaf_bone(chain, joint) {
                leaf_bone(layout, slot, chain.tips[joint], above.map(|row| &bones[row]), pose)
            } else {
                inner[joint].take()
            };
            let is_bone = bone.is_some();
            let row = if is_bone { Some(bones.len()) } else { above };
            joint_attachments.push(Attachment {
                chain: index,
                row,
                is_bone,
                flexes_with: (!is_bone).then_some(slot),
            });
            if let Some(bone) = bone {
                let distance = above.map_or(0.0, |row| bones[row].distance + bones[row].length);
                bones.push(BoneRig { parent: above, distance, ..bone });
            }
        }
        if bones.is_empty() && chain.jiggle.is_some() {
            // A bone of no length is never turned, and carries all the rest.
            bones.push(BoneRig::new(slots[0], vec![], 0.0, Vec3::ZERO, pose));
            for (joint, attachment) in joint_attachments.iter_mut().enumerate() {
                *attachment = Attachment {
                    chain: index,
                    row: Some(0),
                    is_bone: joint == 0,
                    flexes_with: None,
                };
            }
        }
        if !bones.is_empty() {
            for (&slot, &attachment) in slots.iter().zip(&joint_attachments) {
                attachments[slot] = Some(attachment);
            }
        }
        place_on_ramp(&mut bones);

        let pinned = chain.pin.and(joint_attachments.last()).and_then(|attachment| attachment.row);
        Self {
            carried: Vec::new(),
            anchor: layout.nodes[slots[0]].parent,
            length: bones.iter().map(|bone| bone.distance + bone.length).fold(0.0, f64::max),
            pinned,
            features: features(chain, layout.plan.fade > 0.0),
            rescale: chain
                .spring_bones
                .filter(|_| chain.solver == SolverKind::Spring)
                .and_then(|given| Rescale::new(given, real_bones)),
            bones,
        }
    }

    /// A setting of the bone in `row` at `time`. `chain` is the plan's side of this chain.
    pub(crate) fn param(&self, chain: &Chain, param: Param, row: usize, time: f64) -> f64 {
        let value = chain.param(param).at(self.bones[row].along, time);
        match &self.rescale {
            Some(rescale) if param == Param::Spring => rescale.spring(value),
            Some(rescale) if param == Param::Twist => rescale.twist(value),
            _ if param == Param::Flex && self.bones[row].keeps_length => 0.0,
            _ => value,
        }
    }

    /// The slot of the bone or the anchor that the bone in `row` hangs from.
    pub(crate) fn above(&self, row: usize) -> Option<usize> {
        self.bones[row].parent.map_or(self.anchor, |parent| Some(self.bones[parent].slot))
    }

    /// The slots of all the nodes that it moves.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> {
        self.bones.iter().map(|bone| bone.slot).chain(self.carried.iter().copied())
    }

    /// Whether this chain can share a pack with a `longer` one.
    pub(super) fn fits_under(&self, longer: &Self) -> bool {
        self.bones.len() <= longer.bones.len()
            && self.bones.iter().zip(&longer.bones).all(|(a, b)| a.parent == b.parent)
    }
}

/// The bone of each joint that has children, unless it is negligible.
fn inner_bones(slots: &[usize], children: &[Vec<usize>], pose: &[Matrix]) -> Vec<Option<BoneRig>> {
    let bone = |(&slot, children): (&usize, &Vec<usize>)| {
        let aims: Vec<usize> = children.iter().map(|&child| slots[child]).collect();
        let gain = 1.0 / aims.len() as f64;
        (!aims.is_empty()).then(|| BoneRig::new(slot, aims, gain, Vec3::ZERO, pose))
    };
    let mut bones: Vec<Option<BoneRig>> = slots.iter().zip(children).map(bone).collect();

    // A bone that is short only because it is scaled away will be back. So a negligible one must
    // be short both in the world and in its own space.
    let scale = |bone: &BoneRig| Affine::new(&pose[bone.slot]).largest_scale();
    let own_length = |bone: &BoneRig| bone.length / scale(bone).max(TINY);
    let count = bones.iter().flatten().count().max(1) as f64;
    let mean = bones.iter().flatten().map(|bone| bone.length).sum::<f64>() / count;
    let own_mean = bones.iter().flatten().map(own_length).sum::<f64>() / count;
    for bone in &mut bones {
        bone.take_if(|bone| {
            scale(bone) > 0.0
                && bone.length <= NEGLIGIBLE_BONE * mean
                && own_length(bone) <= NEGLIGIBLE_BONE * own_mean
        });
    }
    bones
}

/// The most bones between the root and any joint.
fn depth_in_bones(chain: &Chain, inner: &[Option<BoneRig>]) -> usize {
    let mut depths: Vec<usize> = Vec::with_capacity(inner.len());
    for joint in &chain.joints {
        depths.push(joint.parent.map_or(0, |p| depths[p] + usize::from(inner[p].is_some())));
    }
    depths.into_iter().max().unwrap_or(0)
}

fn leaf_bone(
    layout: &Layout,
    slot: usize,
    tip: Tip,
    above: Option<&BoneRig>,
    pose: &[Matrix],
) -> Option<BoneRig> {
    let (multiple, above) = match tip {
        Tip::Offset(offset) => return Some(BoneRig::new(slot, vec![], 0.0, offset.into(), pose)),
        Tip::Onward { multiple, fallback } => {
            let offset =
                onward(&pose[slot], layout.nodes[slot].parent.map(|up| &pose[up]), fallback);
            return Some(BoneRig::new(slot, vec![], 0.0, offset * multiple, pose));
        }
        Tip::Extend(multiple) => (multiple, above?),
    };
    let joint = Affine::new(&pose[slot]);
    let onward = (joint.origin - position(&pose[above.slot])) * multiple;
    Some(match joint.to_local(onward) {
        Some(offset) => BoneRig::new(slot, vec![], 0.0, offset, pose),
        // The joint has no space to fix a tip in, so it points away from the one before.
        None => BoneRig::new(slot, vec![above.slot], -multiple, Vec3::ZERO, pose),
    })
}

/// In a joint's space, the way on from its `parent`, or else `fallback` scene units along X.
fn onward(joint: &Matrix, parent: Option<&Matrix>, fallback: f64) -> Vec3 {
    /// A parent that is nearer than this share of the fallback stands on the joint.
    const COINCIDENT: f64 = 1e-3;
    let own = Affine::new(joint);
    let scale = own.largest_scale();
    let fallback = if scale > 0.0 { fallback / scale } else { fallback };
    let way = parent.and_then(|parent| own.to_local(own.origin - position(parent)));
    way.filter(|way| way.length() > COINCIDENT * fallback).unwrap_or(Vec3::X * fallback)
}

fn place_on_ramp(bones: &mut [BoneRig]) {
    let farthest = bones.iter().map(|bone| bone.distance).fold(0.0, f64::max);
    let last = bones.len().saturating_sub(1).max(1) as f64;
    for (row, bone) in bones.iter_mut().enumerate() {
        bone.along = if farthest > 0.0 { bone.distance / farthest } else { row as f64 / last };
    }
}

fn features(chain: &Chain, fades: bool) -> Features {
    let leaves = |param, neutral| !chain.param(param).is_always(neutral);
    Features {
        inertia: leaves(Param::Inertia, 0.0),
        flex: leaves(Param::Flex, 0.0),
        limit: leaves(Param::Limit, 180.0),
        root_motion: leaves(Param::RootMotion, 1.0),
        pose_match: leaves(Param::PoseMatch, 1.0),
        blend: leaves(Param::Blend, 1.0) || fades,
        radius: leaves(Param::Radius, 0.0),
        pin: chain.pin.is_some(),
        restraints: false,
    }
}
