//! What both solvers and the report share about contacts, in world space.
//!
//! - The [`PairFilter`] says which bones and links meet which colliders.
//! - A [`Solid`] answers queries. Only this folder and the outline know which shape it is.
//! - A [`Contact`] is the answer: where something is nearest, how far off, and which way is out.
//! - [`Sides`] say which way round a limb, or a hand, the cloth of a ring belongs.
//! - [`has_teleported`] and [`root_has_teleported`] tell a cut from fast motion.
//!
//! A new shape is a variant of [`Solid`], with an arm in each `match` here. A hollow one keeps chains
//! in: it is solid everywhere but in its shape.

mod bounds;
mod collider;
mod contact;
mod cuboid;
mod distance;
mod face;
mod filter;
mod place;
mod segment;
mod sides;
mod solid;
mod sweep;
mod teleport;

pub(crate) use bounds::Bounds;
pub(crate) use collider::Collider;
pub(crate) use contact::{Contact, allowance};
pub(crate) use face::Face;
pub(crate) use filter::{PairFilter, Part};
pub(crate) use segment::Segment;
pub(crate) use sides::{Cut, Guard, Home, RestChain, RestPose, RestSolid, Sides, Stance, Tip};
pub(crate) use solid::Solid;
pub(crate) use sweep::first_touch;
pub(crate) use teleport::{Paces, has_teleported, root_has_teleported};

#[cfg(test)]
mod tests;
