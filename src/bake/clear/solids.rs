//! The contacts of a garment's points with its colliders.

use glam::DVec3;

use super::cloth::{Origin, Patch};
use super::demands::Demands;
use super::garment::Garment;
use super::habit::Habit;
use super::posture::Posture;
use super::tuning::*;
use crate::Matrix;
use crate::collide::{Bounds, Contact, Guard, Home, Segment, Sides, Solid};
use crate::rig::{RestMatrices, Rig, RingRig};

pub(super) struct SolidContacts<'a> {
    rig: &'a Rig,
    garment: &'a Garment,
    rings: Vec<Ring>,
    patches: Vec<(Patch, Surroundings)>,
    /// What one point weighs, so that their number changes nothing.
    point_weight: f64,
    /// Working memory: the plan's colliders, and the points of a patch.
    solids: Vec<Solid>,
    points: Vec<DVec3>,
}

struct Ring {
    rig: RingRig,
    sides: Sides,
    /// The plan's colliders in the pose at hand, once hands have yielded to legs.
    solids: Vec<Solid>,
}

/// What a patch can meet.
struct Surroundings {
    /// The ring that it is part of.
    ring: Option<usize>,
    pairs: Vec<Pair>,
}

/// A patch and a collider.
struct Pair {
    collider: usize,
    /// In scene units.
    margin: f64,
    stiffness: f64,
    /// For each point: its side of a limb, and its gap at rest. No more is asked than that, so
    /// cloth that was modelled tight stays so.
    points: Vec<(Option<Home>, f64)>,
}

impl<'a> SolidContacts<'a> {
    /// `first` is the pose that the rig was compiled with.
    pub(super) fn new(
        rig: &'a Rig,
        garment: &'a Garment,
        patches: Vec<Patch>,
        first: &[Matrix],
    ) -> Self {
        let is_own =
            |ring: &RingRig| ring.chains.iter().any(|own| garment.chains.contains(&own.chain));
        let rings = RingRig::all(rig, first).into_iter().filter(|(ring, _)| is_own(ring));
        let rings: Vec<_> =
            rings.map(|(rig, sides)| Ring { rig, sides, solids: Vec::new() }).collect();
        let rest = RestMatrices::new(rig, garment.anchor, first);
        let count: usize = patches.iter().map(|patch| patch.points.vertices.len()).sum();
        let mass: f64 = garment.bones.iter().map(|bone| bone.mass).sum();
        let surrounded = |patch: Patch| {
            let chain = garment.bones[patch.bone].chain;
            let ring = rings.iter().position(|ring| ring.rig.tip((chain, 0)).is_some());
            let pair = |&index: &usize| {
                Pair::new(rig, garment, &patch, index, ring.map(|r| &rings[r]), &rest)
            };
            let meets = |&&index: &&usize| patch.origin != Origin::Seam || !rig.is_of_body(index);
            let pairs = rig.schedule.pairs.listed(chain).iter().filter(meets).map(pair).collect();
            (patch, Surroundings { ring, pairs })
        };
        let patches = patches.into_iter().map(surrounded).collect();
        let point_weight = mass / count.max(1) as f64;
        Self { rig, garment, rings, patches, point_weight, solids: Vec::new(), points: Vec::new() }
    }

    /// Asks the mesh for no more room than its `habit` leaves, round the colliders that `count`.
    pub(super) fn allow(&mut self, habit: &Habit, counts: impl Fn(usize) -> bool) {
        let of_mesh = self.patches.iter_mut().filter(|(patch, _)| patch.origin == Origin::Mesh);
        for (patch, Surroundings { pairs, .. }) in of_mesh {
            for pair in pairs.iter_mut().filter(|pair| counts(pair.collider)) {
                let collider = &self.rig.colliders[pair.collider];
                for (vertex, (_, room)) in pair.points.iter_mut().enumerate() {
                    *room = room.min(habit.gap(collider, &patch.points, vertex));
                }
            }
        }
    }

    /// Whether a collider rests outside one of the garment's rings.
    pub(super) fn is_outsider(&self, collider: usize) -> bool {
        self.rings.iter().any(|ring| ring.sides.is_outsider(collider))
    }

    pub(super) fn find(&mut self, posture: &Posture, time: f64, demands: &mut Demands) {
        let Self { rig, garment, rings, patches, point_weight, solids, points } = self;
        let pose = &posture.pose;
        solids.clear();
        solids.extend(rig.colliders.iter().map(|collider| collider.place(pose, time)));
        for ring in rings.iter_mut() {
            ring.solids.clone_from(solids);
            ring.sides.pose(ring.rig.stance(rig, pose, time), &mut ring.solids);
        }

        for (patch, Surroundings { ring, pairs }) in &*patches {
            let (ring, bone) = (ring.map(|ring| &rings[ring]), garment.bones[patch.bone]);
            let radius = if patch.origin == Origin::Bones {
                rig.radius((bone.chain, bone.row), pose, time)
            } else {
                0.0
            };
            patch.points.pose(pose, points);
            let bounds = points.iter().map(|&point| Bounds::of(point.into())).reduce(Bounds::union);
            for pair in pairs {
                let reach = radius + pair.margin + LOOK_AHEAD * garment.length;
                let solid = &ring.map_or(&*solids, |ring| &ring.solids)[pair.collider];
                let solid =
                    Some(solid).filter(|solid| bounds.is_some_and(|b| b.gap(solid) < reach));
                let guard = ring.and_then(|ring| ring.sides.guard(pair.collider, 1.0));
                if solid.is_none() && guard.is_none() {
                    continue;
                }
                for (vertex, (&point, &(home, room))) in points.iter().zip(&pair.points).enumerate()
                {
                    let side = guard.as_ref().zip(home);
                    let Some(contact) = nearest(point, radius, solid, side, reach) else {
                        continue;
                    };
                    let gap = (contact.gap - room.min(radius + pair.margin)) / garment.length;
                    if gap < LOOK_AHEAD {
                        let influences = patch.points.influences(vertex);
                        demands.push_vertex((garment, posture), influences, contact.normal.into());
                        demands.end_contact(posture, gap, pair.stiffness * *point_weight);
                    }
                }
            }
        }
    }
}

/// A point's contact with a solid, or with the wedge behind it, if that is within `reach`.
#[inline]
fn nearest(
    point: DVec3,
    radius: f64,
    solid: Option<&Solid>,
    side: Option<(&Guard, Home)>,
    reach: f64,
) -> Option<Contact<f64>> {
    let plain =
        solid.map(|solid| solid.nearest_to_point(point.into())).filter(|own| own.gap < reach);
    let (at, within) =
        (Segment { start: point.into(), end: point.into() }, plain.map_or(reach, |c| c.gap));
    side.and_then(|(guard, home)| guard.nearest(home, at, radius, within)).or(plain)
}

impl Pair {
    fn new(
        rig: &Rig,
        garment: &Garment,
        patch: &Patch,
        collider: usize,
        ring: Option<&Ring>,
        rest: &RestMatrices,
    ) -> Self {
        let home = |vertex: usize| {
            let Ring { rig: ring, sides, .. } = ring?;
            let tips = patch.points.influences(vertex).iter().filter_map(|own| {
                let bone = garment.bones[garment.carriers[own.node]?];
                Some((ring.tip((bone.chain, bone.row))?, own.weight))
            });
            sides.weighted_home(collider, tips)
        };
        let gaps = rest.gaps(&rig.colliders[collider], &patch.points);
        let is_outsider = ring.is_some_and(|ring| ring.sides.is_outsider(collider));
        let has_skin =
            patch.origin == Origin::Mesh && !is_outsider && rig.flesh_of(collider).is_some();
        let share = match (is_outsider, rig.is_of_body(collider)) {
            (true, _) => OUTSIDER_SHARE,
            (false, true) => 1.0,
            (false, false) => PROP_SHARE,
        };
        Self {
            collider,
            margin: garment.length * if has_skin { LIMB_MARGIN } else { COLLIDER_MARGIN },
            stiffness: COLLIDER_STIFFNESS * share,
            points: gaps.enumerate().map(|(vertex, gap)| (home(vertex), gap)).collect(),
        }
    }
}
