//! Sides: which way round a collider the cloth of a ring belongs.
//!
//! A plain distance pushes cloth to the nearest surface, so once a leg is through a skirt, it holds
//! the leg out. Here the rest pose gives each part of the cloth a *home*: the side of a limb that
//! it lies on. Behind the limb is a wedge that pushes it back home from any depth, with no history.
//!
//! An *outsider*, such as a hand, has the reverse rule. The cloth belongs between it and the limbs,
//! and where there is no room for that, the outsider gives way.
//!
//! A panel that hangs over the legs, such as an apron, is a ring with a part missing. It has limbs,
//! but no outside.

mod guard;
mod outsiders;
mod panel;
mod roles;
mod swing;
#[cfg(test)]
mod tests;

pub(crate) use self::guard::{Guard, Home};
pub(crate) use self::roles::{RestChain, RestPose, RestSolid};

use self::roles::Roles;
use super::collider::Collider;
use super::segment::Segment;
use super::solid::Solid;
use crate::lanes::{Frame, Vec3};

/// The tip of a bone: its chain, by whatever number the caller gave it, and its row.
pub(crate) type Tip = (usize, usize);

/// How some cloth goes round its limbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    /// All the way, or but for a slit.
    Ring,
    /// A part of the way, as the row of chains in a tabard or an open coat does.
    Panel,
    /// Not at all. One chain carries a sheet across both legs, and so must not slip between them.
    Flap,
}

/// A ring on one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    /// The rest pose's [frame](RestPose::frame), as the ring's parents carry it.
    pub frame: Frame<f64>,
    /// The middle of its roots, and their mean distance from there.
    pub waist: Vec3,
    pub width: f64,
    /// The cloth's largest radius.
    pub thickness: f64,
}

impl Stance {
    /// `radii` are those of all the ring's bones.
    pub(crate) fn new(
        frame: Frame<f64>,
        roots: impl Iterator<Item = Vec3> + Clone,
        radii: impl Iterator<Item = f64>,
    ) -> Self {
        let share = (roots.clone().count() as f64).recip();
        let waist = roots.clone().fold(Vec3::ZERO, |sum, root| sum + root * share);
        let width = roots.map(|root| (root - waist).length() * share).sum();
        Self { frame, waist, width, thickness: radii.fold(0.0, f64::max) }
    }
}

/// The sides of one ring's colliders. The default has none.
#[derive(Debug, Default)]
pub(crate) struct Sides {
    roles: Roles,
    /// By collider, at the start of the frame and at its end.
    guards: [Vec<Option<Guard>>; 2],
    /// The frame at hand, with its solids before any yields.
    stance: Option<Stance>,
    posed: Vec<Solid>,
    /// The solids that the guards at the end of the frame are for.
    solids: Vec<Solid>,
}

impl Sides {
    /// Finds the limbs, the outsiders and each tip's homes.
    pub(crate) fn new(rest: &RestPose, cut: Cut) -> Self {
        let count = rest.solids.len();
        Self {
            roles: Roles::find(rest, cut),
            guards: [(); 2].map(|()| vec![None; count]),
            stance: None,
            posed: Vec::with_capacity(count),
            solids: Vec::with_capacity(count),
        }
    }

    /// Whether no collider has sides.
    pub(crate) fn is_empty(&self) -> bool {
        self.roles.limbs.is_empty() && self.roles.outsiders.is_empty()
    }

    /// Each limb's collider, and its axis from the upper end to the lower one.
    pub(crate) fn limbs(&self, solids: &[Solid]) -> impl Iterator<Item = (usize, Segment<f64>)> {
        self.roles.limbs.iter().map(|limb| (limb.collider, limb.axis(solids)))
    }

    /// The way from the ring's waist to its hem, if there is a ring.
    pub(crate) fn axis(&self) -> Option<Vec3> {
        self.stance.map(|stance| stance.frame.axis)
    }

    /// Whether a collider rests outside the ring. One that is between limbs has no guard to ask.
    pub(crate) fn is_outsider(&self, collider: usize) -> bool {
        self.roles.outsiders.contains(&collider)
    }

    /// Moves on to a new frame, and has the outsiders among its `solids` yield to the limbs.
    pub(crate) fn pose(&mut self, stance: Stance, solids: &mut Vec<Solid>) {
        self.stance = Some(stance);
        self.posed.clone_from(solids);
        self.solids.clone_from(solids);
        self.guards.swap(0, 1);
        self.place_guards(&stance);
        solids.copy_from_slice(&self.solids);
    }

    /// Takes the frame at hand through a rigid motion, as in [`Solid::carried`].
    pub(crate) fn carry(&mut self, moved: impl Fn(Vec3) -> Vec3, turned: impl Fn(Vec3) -> Vec3) {
        let Some(mut stance) = self.stance else { return };
        stance.waist = moved(stance.waist);
        stance.frame = Frame { axis: turned(stance.frame.axis), side: turned(stance.frame.side) };
        self.stance = Some(stance);
        self.posed.iter_mut().for_each(|solid| *solid = solid.carried(&moved, &turned));
        self.solids.clone_from(&self.posed);
        self.place_guards(&stance);
    }

    fn place_guards(&mut self, stance: &Stance) {
        let Self { roles, guards: [_, guards], solids, .. } = self;
        for limb in &roles.limbs {
            let above = limb.parent.and_then(|parent| guards[parent]);
            let above = above.map_or(stance.frame, |guard| guard.frame);
            let guard = Guard::of_limb(limb.axis(solids), limb.radii(solids), above, limb.cut);
            if let Some(parent) = limb.parent.and_then(|parent| guards[parent].as_mut()) {
                parent.join(&guard);
            }
            guards[limb.collider] = Some(guard);
        }
        for &index in &roles.outsiders {
            solids[index] =
                outsiders::yielded(solids[index], &roles.limbs, solids, stance.thickness);
            guards[index] = outsiders::guard(&solids[index], &roles.limbs, solids, stance);
        }
    }

    /// In how many steps the limbs [swing](Self::swing) up to their pose. It is 0 if they hang.
    pub(crate) fn swinging_steps(&self) -> usize {
        self.stance.map_or(0, |stance| swing::steps(&self.roles, &self.posed, &stance))
    }

    /// Poses the `colliders` of a first frame, and their guards, for a `step` of the limbs' swing
    /// up from hanging. The last of the [steps](Self::swinging_steps) leaves them as they truly
    /// are.
    pub(crate) fn swing(&mut self, step: usize, colliders: &mut [Collider]) {
        let steps = self.swinging_steps();
        let Some(stance) = self.stance.filter(|_| step <= steps && steps > 0) else { return };
        if step < steps {
            let share = step as f64 / steps as f64;
            swing::place(&self.roles, &self.posed, &stance, share, &mut self.solids);
        } else {
            self.solids.copy_from_slice(&self.posed);
        }
        self.place_guards(&stance);
        self.hold_still();
        for (collider, &now) in colliders.iter_mut().zip(&self.solids) {
            *collider = Collider { before: now, now };
        }
    }

    /// Has the frame begin as it ends, as a first one does.
    pub(crate) fn hold_still(&mut self) {
        let [before, now] = &mut self.guards;
        before.copy_from_slice(now);
    }

    /// What keeps the cloth on its side of a collider, `share` of the way through the frame.
    pub(crate) fn guard(&self, collider: usize, share: f64) -> Option<Guard> {
        let now = (*self.guards[1].get(collider)?)?;
        Some(
            self.guards[0][collider]
                .filter(|_| share < 1.0)
                .map_or(now, |before| before.lerp(&now, share)),
        )
    }

    /// The home of the cloth at a bone's tip, or between two tips. It has none if it is no part of
    /// the ring, or rests above the limb. A home never changes.
    pub(crate) fn home(
        &self,
        collider: usize,
        tips: impl IntoIterator<Item = Tip>,
    ) -> Option<Home> {
        self.weighted_home(collider, tips.into_iter().map(|tip| (tip, 1.0)))
    }

    /// The home of cloth that several bones carry, each with a weight.
    pub(crate) fn weighted_home(
        &self,
        collider: usize,
        tips: impl Iterator<Item = (Tip, f64)>,
    ) -> Option<Home> {
        let homes = self.roles.homes.get(collider)?;
        Home::between(tips.filter_map(|((chain, row), weight)| {
            let Home(x, y) = homes.get(chain)?.get(row).copied()??;
            Some(Home(x * weight, y * weight))
        }))
    }
}
