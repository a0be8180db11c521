//! The solvers, and what they share: packs of chains, links, forces and the state of the motion.
//!
//! A solver sees bones, not nodes: no matrix, no scale, no mirror. It turns keyed targets into
//! a world frame for each bone, one frame of animation at a time.

mod delay;
mod forces;
mod jiggle;
mod link;
mod pack;
mod physics;
mod restraint;
mod spring;
mod state;
mod twist;

pub(crate) use forces::Forces;
pub(crate) use jiggle::{Jiggle, JiggleFrame};
pub(crate) use link::{Link, LinkEnd};
pub(crate) use pack::{Bone, Features, Member, Pack, Params, Place, Target};
pub(crate) use physics::Physics;
pub(crate) use restraint::{Allowed, Restraint};
pub(crate) use spring::Spring;
pub(crate) use state::{Quantity, Visitor};

use crate::collide::{Collider, Sides};
use crate::heartbeat::Heartbeat;
use crate::lanes::{Lanes, Vec3};

/// Everything around the chains of one solver, over one frame.
#[derive(Debug)]
pub(crate) struct Surroundings {
    /// The time at the end of the frame, in seconds on the scene's clock.
    pub time: f64,
    /// The length of a frame in seconds. It never changes.
    pub dt: f64,
    /// The least count of substeps per frame that the setup asks for.
    pub substeps: usize,
    /// 9.81 m/s² downward, in scene units.
    pub gravity: Vec3,
    /// Every collider that one of the chains may hit; [`Pack::hits`] says which.
    /// One that rests outside a ring has yielded to the ring's limbs already.
    pub colliders: Vec<Collider>,
    /// Which side of each collider the cloth belongs on, if the chains form a ring.
    pub sides: Sides,
    /// If there are any, they join all the chains of this solver into one island.
    pub links: Vec<Link>,
    pub forces: Forces,
}

impl Surroundings {
    /// Whether the chains are linked, or one is a flap, so that bones alone do not tell what is hit.
    #[inline]
    pub(crate) fn has_cloth(&self) -> bool {
        !self.links.is_empty() || !self.sides.is_empty()
    }
}

/// Moves the chains of some packs. Each call ends with [`Pack::solved`] filled in, and none
/// allocates. A chain's result must not depend on the chains beside it, unless they are linked.
///
/// The engine gives the [`Heartbeat`] a beat for each frame. A solver whose frames can be long beats
/// it too, and may leave off when told to.
pub(crate) trait Solver<L: Lanes>: Send {
    /// Puts the chains at rest on their targets, pushed out of any collider.
    fn reset(
        &mut self,
        packs: &mut [Pack<L>],
        around: &mut Surroundings,
        heartbeat: &mut Heartbeat,
    );

    /// Advances from [`Pack::before`] to [`Pack::now`].
    fn step(&mut self, packs: &mut [Pack<L>], around: &mut Surroundings, heartbeat: &mut Heartbeat);

    /// Takes up a state that [`visit`](Self::visit) has just written, at the frame of
    /// [`Pack::now`], without advancing. The state may be a blend of several, so unit vectors
    /// may be a little off. If it is unchanged, the steps that follow must keep their bits.
    fn resume(&mut self, packs: &mut [Pack<L>], around: &mut Surroundings);

    /// Shows everything that one step hands to the next, in an order that is fixed per chain.
    fn visit(&mut self, packs: &[Pack<L>], visitor: &mut Visitor);
}
