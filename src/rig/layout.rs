//! Which nodes make up a pose. This needs the setup and the skeleton, but no pose yet.

use std::sync::Arc;

use glam::DVec3;

use crate::affine::position;
use crate::setup::plan::{Chain, Collider, Param, Plan, Tip};
use crate::skin::{SkinCache, Surface};
use crate::{Matrix, Skeleton};

/// One matrix of a pose: which node it belongs to, and what a bake does to that node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoseNode {
    /// The node's index in the skeleton.
    pub node: usize,
    /// The place in the pose of the node's parent. A keyed node's parent is always in the pose.
    pub parent: Option<usize>,
    /// The chain that the node is a joint of, as an index into [`Report::chains`](crate::Report).
    pub chain: Option<usize>,
    /// The place in the pose of the joint that this one points at, if it has exactly one.
    pub aim: Option<usize>,
    /// Whether the node needs rotation keys.
    pub rotates: bool,
    /// Whether the node needs translation keys.
    pub translates: bool,
}

impl PoseNode {
    /// Whether the node needs any keys.
    pub fn is_keyed(&self) -> bool {
        self.rotates || self.translates
    }
}

/// A plan, and the place in a pose, called its *slot*, of each node that the plan needs.
#[derive(Debug)]
pub(crate) struct Layout {
    pub plan: Plan,
    /// By slot, in the skeleton's order.
    pub nodes: Vec<PoseNode>,
    /// By slot.
    pub names: Vec<String>,
    /// By slot: the world matrix in the rest pose, if the skeleton has one.
    pub rest: Vec<Option<Matrix>>,
    /// By slot: whether the node is no joint of the skeleton, such as a collider's object.
    pub is_prop: Vec<bool>,
    /// By slot: whether the node is a joint that the one before it in its chain does not carry.
    pub is_loose: Vec<bool>,
    /// The skins, on slots, if a chain carries any of them.
    pub surface: Option<Arc<Surface>>,
    /// With those, for each slot: where the joint's own bone may end at rest, which is at any child
    /// that is no chain's.
    pub bone_ends: Vec<Vec<DVec3>>,
    pub(super) skin_cache: Arc<SkinCache>,
    /// By node.
    slots: Vec<Option<usize>>,
}

impl Layout {
    pub(crate) fn new(plan: Plan, skeleton: &Skeleton) -> Self {
        let mut is_joint = vec![false; skeleton.len()];
        for joint in plan.chains.iter().flat_map(|chain| &chain.joints) {
            is_joint[joint.node] = true;
        }
        // The nearest joint above each node, which carries it.
        let mut carrier: Vec<Option<usize>> = Vec::with_capacity(skeleton.len());
        for node in 0..skeleton.len() {
            let parent = skeleton.parent(node);
            carrier.push(parent.and_then(|p| if is_joint[p] { Some(p) } else { carrier[p] }));
        }

        // A prop with no rest matrix gets one from the node that it rides on.
        let mut rides_to_rest: Vec<bool> = Vec::with_capacity(skeleton.len());
        for node in 0..skeleton.len() {
            let has_rest = |node: usize| skeleton.rest(node).is_some();
            let is_bare = !skeleton.is_joint(node) && !has_rest(node);
            let parent = skeleton.parent(node).filter(|_| is_bare);
            rides_to_rest.push(parent.is_some_and(|up| has_rest(up) || rides_to_rest[up]));
        }

        let mut is_needed = is_joint.clone();
        let is_carried = |node: usize| is_joint[node] || carrier[node].is_some();
        let surface = Some(skeleton.surface()).filter(|all| all.nodes().any(is_carried));
        for node in mentioned_nodes(&plan).chain(surface.into_iter().flat_map(Surface::nodes)) {
            is_needed[node] = true;
        }
        for node in (0..skeleton.len()).rev() {
            let follows = carrier[node].is_some() || rides_to_rest[node];
            let needs_parent = is_joint[node] || (is_needed[node] && follows);
            if let Some(parent) = skeleton.parent(node).filter(|_| needs_parent) {
                is_needed[parent] = true;
            }
        }

        let needed = || (0..skeleton.len()).filter(|&node| is_needed[node]);
        let mut slots = vec![None; skeleton.len()];
        needed().enumerate().for_each(|(slot, node)| slots[node] = Some(slot));
        let slot = |node: usize| slots[node].expect("a joint is needed");
        let unkeyed = |node: usize| PoseNode {
            node,
            parent: skeleton.parent(node).and_then(|parent| slots[parent]),
            chain: None,
            aim: None,
            rotates: false,
            translates: false,
        };
        let mut nodes: Vec<PoseNode> = needed().map(unkeyed).collect();
        let mut loose = vec![false; nodes.len()];
        for (index, chain) in plan.chains.iter().enumerate() {
            let flexes = !chain.param(Param::Flex).is_always(0.0);
            for (place, (joint, children)) in chain.joints.iter().zip(children(chain)).enumerate() {
                let above = joint.parent.map(|parent| chain.joints[parent].node);
                let is_loose = above.is_some() && above != carrier[joint.node];
                let node = &mut nodes[slot(joint.node)];
                node.chain = Some(index);
                node.rotates = is_loose || !children.is_empty() || has_leaf_bone(chain, place);
                let tows = joint.parent.is_some_and(|parent| chain.towed.contains(&parent));
                node.translates = is_loose || tows || (flexes && above.is_some());
                node.translates |= place == 0 && chain.jiggle.is_some();
                if let Some(locked) = chain.locked(place) {
                    node.rotates &= locked.locks.rotation.contains(&false);
                    node.translates &= locked.locks.translation.contains(&false);
                }
                loose[slot(joint.node)] = is_loose;
                if let [child] = children[..] {
                    node.aim = Some(slot(chain.joints[child].node));
                }
            }
        }
        let names = needed().map(|node| skeleton.name(node).to_owned()).collect();
        let rest = needed().map(|node| skeleton.rest(node).copied()).collect();
        let is_prop = needed().map(|node| !skeleton.is_joint(node)).collect();
        let mut bone_ends = vec![Vec::new(); surface.map_or(0, |_| nodes.len())];
        for node in (0..skeleton.len()).filter(|&node| skeleton.is_joint(node) && !is_joint[node]) {
            let ends = skeleton.parent(node).and_then(|parent| bone_ends.get_mut(slots[parent]?));
            if let Some((ends, rest)) = ends.zip(skeleton.rest(node)) {
                ends.push(position(rest).into());
            }
        }
        let skin_cache = Arc::clone(skeleton.skin_cache());
        let surface = surface
            .map(|all| skin_cache.on_slots.get(needed().collect(), |_| all.renumbered(slot)));
        Self {
            plan,
            nodes,
            names,
            rest,
            is_prop,
            is_loose: loose,
            surface,
            bone_ends,
            skin_cache,
            slots,
        }
    }

    /// The slot of a node that the plan mentions.
    pub(crate) fn slot(&self, node: usize) -> usize {
        self.slots[node].expect("the plan mentions the node")
    }

    /// The slot of a chain's root joint.
    pub(crate) fn root(&self, chain: usize) -> usize {
        self.slot(self.plan.chains[chain].joints[0].node)
    }
}

/// The children of each joint of a chain, as indices into its joints.
pub(super) fn children(chain: &Chain) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); chain.joints.len()];
    for (index, joint) in chain.joints.iter().enumerate() {
        if let Some(parent) = joint.parent {
            children[parent].push(index);
        }
    }
    children
}

/// Whether a joint with no children gets a bone of its own.
pub(super) fn has_leaf_bone(chain: &Chain, joint: usize) -> bool {
    let is_pinned = chain.pin.is_some() && joint + 1 == chain.joints.len();
    match chain.tips[joint] {
        _ if is_pinned && joint > 0 => false,
        Tip::Extend(multiple) => multiple > 0.0 && joint > 0,
        Tip::Offset(offset) => offset.length_squared() > 0.0,
        Tip::Onward { .. } => true,
    }
}

fn mentioned_nodes(plan: &Plan) -> impl Iterator<Item = usize> {
    let chains = plan.chains.iter().flat_map(|chain| [chain.pin, chain.reference]);
    let colliders = plan.colliders.iter().flat_map(Collider::nodes);
    let links = plan.linked_nodes.iter().flat_map(|link| link.nodes.iter().copied());
    let body = plan.body.iter().flat_map(|body| body.nodes().iter().copied());
    chains.chain(colliders).flatten().chain(plan.force_nodes()).chain(links).chain(body)
}
