//! The skins, parted into what the chains carry and the body under it.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DVec3;

use super::links::goes_round;
use super::{Layout, RestMatrices, Rig, RingRig};
use crate::Matrix;
use crate::affine::IDENTITY;
use crate::collide::Part;
use crate::setup::plan::ColliderShape;
use crate::skin::{Crossing, Flesh, PartedNode, Parts, PosedFlesh, PosedSheet, Surface};

/// A triangle is free if chains have this share of all three corners. What has less is tied to the
/// body.
const FREE_SHARE: f64 = 0.99;
/// Flesh belongs inside a ring if that covers this share of it at rest.
const COVERED_SHARE: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct SkinRig {
    parts: Arc<Parts>,
    /// For each triangle of the cloth.
    panels: Vec<Panel>,
    /// For each flesh of the body, how it counts where it shows through each triangle. It is empty
    /// if it never does.
    verdicts: Vec<Vec<Verdict>>,
    props: Vec<Prop>,
    /// For each chain, whether it carries any cloth.
    pub is_clothed: Vec<bool>,
}

/// What moves a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Panel {
    /// The chain and the row of the bone that has the largest part in it.
    bone: (usize, usize),
    /// Whether it is partly tied to the body, as a waistband is.
    is_fixed: bool,
}

/// What it means that some flesh is through a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Hidden,
    Shows,
    /// No bone can take the cloth out.
    Fixed,
}

/// Chains that go round the body, or hang over its legs.
struct Wrap {
    chains: Vec<usize>,
    /// At rest: the middle of their roots, and the way from there to their tips.
    waist: DVec3,
    down: DVec3,
}

/// A collider that stands for no skin, such as a floor.
#[derive(Debug)]
struct Prop {
    collider: usize,
    /// The cloth's vertices that should be clear of it, and how deep each is in it at rest.
    vertices: Vec<(usize, Panel, f64)>,
}

/// A place where the body, or a collider, shows through the cloth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exposure {
    /// These two are the [`Panel`]'s.
    pub bone: (usize, usize),
    pub is_fixed: bool,
    pub obstacle: Obstacle,
    /// A point on the obstacle's surface, and how far behind it the cloth is.
    pub point: DVec3,
    pub depth: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Obstacle {
    /// An index into the plan's colliders.
    Collider(usize),
    /// The skin of the joint in this slot.
    Flesh(usize),
}

/// Working memory for [`SkinRig::measure`].
#[derive(Default)]
pub(crate) struct PosedSkin(PosedSheet, PosedFlesh);

impl SkinRig {
    /// `None` if no chain carries a mesh. `first` is the pose that the rig was compiled with.
    pub(super) fn new(rig: &Rig, first: &[Matrix]) -> Option<Self> {
        let parts = parts(rig, rig.layout.surface.as_ref()?, first);
        let cloth = &parts.cloth.surface;
        let panel = |corners| Panel::new(rig, cloth, corners).expect("a chain moves the cloth");
        let panels: Vec<Panel> = cloth.triangles.iter().map(panel).collect();
        panels.first()?;

        let mut is_clothed = vec![false; rig.chains.len()];
        panels.iter().for_each(|panel| is_clothed[panel.bone.0] = true);
        let rests = rig.layout.rest.iter().zip(first);
        let rest: Vec<Matrix> = rests.map(|(rest, first)| rest.unwrap_or(*first)).collect();
        let (wraps, props) = (Wrap::all(rig, &rest, first), Prop::all(rig, cloth, first));
        let mut skin = Self { parts, panels, verdicts: Vec::new(), props, is_clothed };
        let body = skin.parts.body.iter();
        skin.verdicts = body.map(|flesh| skin.verdicts(rig, flesh, &wraps)).collect();
        Some(skin)
    }

    /// The skin that a collider stands for, if there is any.
    pub(super) fn flesh_of(&self, rig: &Rig, collider: usize) -> Option<&Flesh> {
        self.flesh(joint_of(rig, collider)?)
    }

    /// The skin of the joint in a slot, if it has any.
    pub(crate) fn flesh(&self, slot: usize) -> Option<&Flesh> {
        self.parts.body.iter().find(|flesh| flesh.node == slot)
    }

    /// A wrap answers only for the flesh that it covers at rest, or that its colliders stand for. A
    /// hand that sinks into a skirt from outside is hidden, and does not show. A belly above the
    /// waistband is met where a thigh folds the cloth against it, and leaves no way out.
    fn verdicts(&self, rig: &Rig, flesh: &Flesh, wraps: &[Wrap]) -> Vec<Verdict> {
        let is_own = |collider: &usize| joint_of(rig, *collider) == Some(flesh.node);
        let own: Vec<usize> = (0..rig.colliders.len()).filter(is_own).collect();
        let meets = |chain| own.iter().any(|&c| rig.schedule.pairs.measures(Part::Bone(chain), c));
        let mut by_chain = vec![Verdict::Shows; rig.chains.len()];
        for Wrap { chains, waist, down } in wraps {
            let is_anchor = chains.iter().any(|&own| rig.chains[own].anchor == Some(flesh.node));
            let verdict = if flesh.covered_share() < COVERED_SHARE {
                Verdict::Hidden
            } else if !is_anchor && (flesh.middle() - waist).dot(*down) < 0.0 {
                Verdict::Fixed
            } else {
                continue;
            };
            chains.iter().filter(|&&chain| !meets(chain)).for_each(|&c| by_chain[c] = verdict);
        }
        let verdict = |panel: &Panel| match by_chain[panel.bone.0] {
            _ if panel.is_set_in(rig, flesh) => Verdict::Hidden,
            Verdict::Shows if panel.is_fixed => Verdict::Fixed,
            verdict => verdict,
        };
        let verdicts: Vec<Verdict> = self.panels.iter().map(verdict).collect();
        if verdicts.iter().all(|&own| own == Verdict::Hidden) { Vec::new() } else { verdicts }
    }

    /// Tells `found` of each vertex of the body that shows in `pose`, and of each of the cloth's
    /// that is inside a prop.
    pub(crate) fn measure(
        &self,
        rig: &Rig,
        time: f64,
        pose: &[Matrix],
        PosedSkin(cloth, scratch): &mut PosedSkin,
        mut found: impl FnMut(Exposure),
    ) {
        let mut found = |Panel { bone, is_fixed }, obstacle, point, depth| {
            found(Exposure { bone, is_fixed, obstacle, point, depth });
        };
        self.parts.cloth.pose(pose, cloth);
        let body = self.parts.body.iter().zip(&self.verdicts);
        for (flesh, verdicts) in body.filter(|(_, verdicts)| !verdicts.is_empty()) {
            flesh.crossings(pose, (&self.parts.cloth, cloth), 0.0, scratch, |crossing| {
                let Crossing { triangle, skin, gap, .. } = crossing;
                let is_fixed = verdicts[triangle] == Verdict::Fixed;
                if verdicts[triangle] != Verdict::Hidden {
                    let panel = Panel { is_fixed, ..self.panels[triangle] };
                    found(panel, Obstacle::Flesh(flesh.node), skin, -gap);
                }
            });
        }
        for Prop { collider, vertices } in &self.props {
            let solid = rig.colliders[*collider].place(pose, time);
            for &(vertex, panel, sunk) in vertices {
                let contact = solid.nearest_to_point(cloth.points[vertex].into());
                if -contact.gap > sunk {
                    let point = cloth.points[vertex] - DVec3::from(contact.normal) * contact.gap;
                    found(panel, Obstacle::Collider(*collider), point, -contact.gap - sunk);
                }
            }
        }
    }
}

impl Panel {
    pub(crate) fn new(rig: &Rig, cloth: &Surface, corners: &[u32; 3]) -> Option<Self> {
        let influences = corners.iter().flat_map(|&corner| cloth.influences(corner as usize));
        let carried = influences.filter_map(|own| Some((rig.bone_of(own.node)?, own.weight)));
        let (bone, _) = carried.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let share = |&corner: &u32| cloth.share(corner as usize, |s| rig.bone_of(s).is_some());
        Some(Self { bone, is_fixed: corners.iter().any(|corner| share(corner) <= FREE_SHARE) })
    }

    /// Whether it is at a root that is set into this flesh, as an ear is in a head or a skirt under
    /// a sash. Skin that shows there is no fault.
    pub(crate) fn is_set_in(&self, rig: &Rig, flesh: &Flesh) -> bool {
        let (chain, row) = self.bone;
        flesh.is_pierced && row == 0 && rig.chains[chain].anchor == Some(flesh.node)
    }
}

impl Wrap {
    fn all(rig: &Rig, rest: &[Matrix], first: &[Matrix]) -> Vec<Self> {
        let groups = rig.layout.plan.linked_chains.iter();
        let round = groups.filter(|group| goes_round(group, &rig.chains, first));
        let sided = RingRig::all(rig, first).into_iter();
        let sided = sided.map(|(ring, _)| ring.chains.iter().map(|own| own.chain).collect());
        let wrap = |chains: Vec<usize>| {
            let ends = chains.iter().filter_map(|&chain| {
                let bones = &rig.chains[chain].bones;
                Some([bones.first()?.segment(rest).start, bones.last()?.segment(rest).end])
            });
            let mean = |end: usize| {
                let points = ends.clone().map(|ends| DVec3::from(ends[end]));
                points.sum::<DVec3>() / ends.clone().count() as f64
            };
            Self { waist: mean(0), down: mean(1) - mean(0), chains }
        };
        round.map(|group| group.chains.clone()).chain(sided).map(wrap).collect()
    }
}

impl Prop {
    fn all(rig: &Rig, cloth: &Surface, first: &[Matrix]) -> Vec<Self> {
        let Layout { plan, surface, .. } = &*rig.layout;
        let Some(chain) = plan.chains.iter().position(|chain| chain.clears_skin) else {
            return Vec::new();
        };
        let rest = RestMatrices::new(rig, rig.chains[chain].anchor, first);
        let owners: HashSet<usize> =
            surface.iter().flat_map(|all| &all.vertices).map(|v| v.owner).collect();
        let prop = |collider: usize| {
            let vertex = |(vertex, gap): (usize, f64)| {
                let panel = Panel::new(rig, cloth, &[vertex as u32; 3])?;
                let chain = panel.bone.0;
                (plan.chains[chain].clears_skin
                    && rig.schedule.pairs.measures(Part::Bone(chain), collider))
                .then_some((vertex, panel, (-gap).max(0.0)))
            };
            let gaps = rest.gaps(&rig.colliders[collider], cloth);
            Self { collider, vertices: gaps.enumerate().filter_map(vertex).collect() }
        };
        let is_prop =
            |&index: &usize| joint_of(rig, index).is_none_or(|joint| !owners.contains(&joint));
        (0..rig.colliders.len())
            .filter(is_prop)
            .map(prop)
            .filter(|own| !own.vertices.is_empty())
            .collect()
    }
}

/// The slot of the joint whose skin a collider stands for: the one that carries a solid capsule.
pub(super) fn joint_of(rig: &Rig, collider: usize) -> Option<usize> {
    let Layout { plan, nodes, is_prop, .. } = &*rig.layout;
    let own = &plan.colliders[collider];
    let is_limb = matches!(own.shape, ColliderShape::Capsule { .. }) && !own.inside;
    let node = rig.colliders[collider].slots[0].filter(|_| is_limb);
    std::iter::successors(node, |&slot| nodes[slot].parent).find(|&slot| !is_prop[slot])
}

/// The cloth and the body of the layout's `surface`. Rigs that differ only in their settings or
/// their first pose share them.
fn parts(rig: &Rig, surface: &Surface, first: &[Matrix]) -> Arc<Parts> {
    let layout = &rig.layout;
    let mut rest = vec![&IDENTITY; first.len()];
    for slot in surface.nodes() {
        rest[slot] = layout.rest[slot].as_ref().unwrap_or(&first[slot]);
    }
    let node = |slot: usize| PartedNode {
        node: layout.nodes[slot].node,
        is_carried: rig.bone_of(slot).is_some(),
        rest: *rest[slot],
        bone_ends: layout.bone_ends[slot].clone(),
    };
    let nodes = (0..first.len()).map(node).collect();
    layout.skin_cache.parts.get(nodes, |nodes| Parts::new(surface, nodes))
}
