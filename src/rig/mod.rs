//! A setup and a skeleton, compiled to flat arrays, parents first.
//!
//! It takes two steps. The [`Layout`] says which nodes to sample. The [`Rig`] needs their first
//! pose too, because bones come from where the joints are.

mod chain;
mod collider;
mod entrance;
mod flap;
mod freedom;
mod graph;
mod layout;
mod links;
pub(crate) mod order;
mod rescale;
mod rest;
mod ring;
mod schedule;
mod skin;

use std::sync::{Arc, OnceLock};

pub(crate) use chain::{Attachment, BoneRig, ChainRig};
pub(crate) use collider::ColliderRig;
pub(crate) use graph::Sets;
pub(crate) use layout::Layout;
pub use layout::PoseNode;
pub(crate) use links::{LinkRig, nearly_closes};
pub(crate) use rest::RestMatrices;
pub(crate) use ring::{RingChain, RingRig};
pub(crate) use schedule::{Schedule, Source, UnitRig};
pub(crate) use skin::{Exposure, Obstacle, Panel, PosedSkin, SkinRig};

use crate::affine::Affine;
use crate::collide::Solid;
use crate::freedom::Mobility;
use crate::setup::plan::Param;
use crate::skin::Flesh;
use crate::{Matrix, Result};

/// Everything about a bake that stays the same from frame to frame.
#[derive(Debug)]
pub(crate) struct Rig {
    pub layout: Arc<Layout>,
    /// One per chain of the plan.
    pub chains: Vec<ChainRig>,
    pub colliders: Vec<ColliderRig>,
    pub links: Vec<LinkRig>,
    /// By slot: what moves the node, if anything does.
    pub attachments: Vec<Option<Attachment>>,
    /// By slot: the joint's hinge and locks. It is empty if no joint has any.
    pub mobilities: Vec<Option<Mobility>>,
    pub schedule: Schedule,
    /// The pose that it was compiled with, if the layout has skins.
    first: Option<Vec<Matrix>>,
    /// Made on first use, because stepping needs none.
    skin: OnceLock<Option<SkinRig>>,
}

impl Rig {
    pub(crate) fn new(layout: Arc<Layout>, pose: &[Matrix]) -> Result<Self> {
        let plan = &layout.plan;
        let mut attachments = vec![None; layout.nodes.len()];
        let mut chains: Vec<_> = (0..plan.chains.len())
            .map(|i| ChainRig::new(&layout, i, pose, &mut attachments))
            .collect();
        for (slot, node) in layout.nodes.iter().enumerate() {
            if attachments[slot].is_none() {
                attachments[slot] =
                    node.parent.and_then(|parent| attachments[parent]).map(Attachment::inherited);
            }
            if let Some(attachment) = attachments[slot].filter(|attachment| !attachment.is_bone) {
                chains[attachment.chain].carried.push(slot);
            }
        }
        let colliders: Vec<_> =
            plan.colliders.iter().map(|collider| ColliderRig::new(&layout, collider)).collect();
        let links = links::compile(&layout, &chains, &attachments, pose);
        let mobilities = freedom::compile(&layout, &mut chains, pose);
        let schedule = Schedule::default();
        let first = layout.surface.is_some().then(|| pose.to_vec());
        let mut rig = Self {
            layout,
            chains,
            colliders,
            links,
            attachments,
            mobilities,
            schedule,
            first,
            skin: OnceLock::new(),
        };
        rig.schedule = Schedule::new(&rig, pose)?;
        Ok(rig)
    }

    /// `None` if no chain carries a mesh.
    pub(crate) fn skin(&self) -> Option<&SkinRig> {
        self.skin.get_or_init(|| SkinRig::new(self, self.first.as_ref()?)).as_ref()
    }

    /// Each collider in `pose` at `time`.
    pub(crate) fn solids(&self, pose: &[Matrix], time: f64) -> impl Iterator<Item = Solid> {
        self.colliders.iter().map(move |collider| collider.place(pose, time))
    }

    /// The thickness of a chain's bone in `pose` at `time`, in the world.
    #[inline]
    pub(crate) fn radius(&self, (chain, bone): (usize, usize), pose: &[Matrix], time: f64) -> f64 {
        let (plan, chain) = (&self.layout.plan.chains[chain], &self.chains[chain]);
        if !chain.features.radius {
            return 0.0;
        }
        let scale = Affine::new(&pose[chain.bones[bone].slot]).largest_scale();
        chain.param(plan, Param::Radius, bone, time) * scale
    }

    /// A link is as thick as the thicker of the bones whose tips it holds.
    pub(crate) fn link_radius(&self, link: usize, pose: &[Matrix], time: f64) -> f64 {
        let tips = self.links[link].ends.iter().filter_map(|end| end.tip);
        tips.map(|bone| self.radius(bone, pose, time)).fold(0.0, f64::max)
    }

    /// Whether a chain carries a mesh.
    pub(crate) fn is_clothed(&self, chain: usize) -> bool {
        self.skin().is_some_and(|skin| skin.is_clothed[chain])
    }

    /// Whether a chain is judged by its mesh alone, which may lie far from its bones.
    pub(crate) fn is_judged_by_skin(&self, chain: usize) -> bool {
        self.layout.plan.chains[chain].clears_skin && self.is_clothed(chain)
    }

    /// Whether a collider is a part of the body, and no floor or seat.
    pub(crate) fn is_of_body(&self, collider: usize) -> bool {
        skin::joint_of(self, collider).is_some()
    }

    /// The skin that a collider stands for, if there is any.
    pub(crate) fn flesh_of(&self, collider: usize) -> Option<&Flesh> {
        self.skin()?.flesh_of(self, collider)
    }

    /// The chain and the row of the bone that a node is, or rides on.
    pub(crate) fn bone_of(&self, slot: usize) -> Option<(usize, usize)> {
        self.attachments[slot].and_then(|attachment| Some((attachment.chain, attachment.row?)))
    }

    /// The chain whose motion moves a node.
    pub(crate) fn owner(&self, slot: usize) -> Option<usize> {
        self.attachments[slot].map(|attachment| attachment.chain)
    }
}
