//! Follow-through for bone chains (tails, hair, ribbons, skirts), baked to keys.
//!
//! A [`Setup`] says what to do, a [`Skeleton`] holds the host's names and parents, and a [`World`]
//! binds the two. The world takes world matrices, and gives them back solved.
//!
//! ```
//! use springchain::{Matrix, Scene, Setup, Skeleton, World};
//!
//! let mut skeleton = Skeleton::new();
//! let mut parent = None;
//! for name in ["Hips", "Tail0", "Tail1", "Tail2"] {
//!     parent = Some(skeleton.add_joint(name, parent)?);
//! }
//! let setup = Setup::from_json(r#"{"chains": [{"root": "Tail0", "preset": "tail"}]}"#)?;
//! let mut world = World::new(&setup, &skeleton, &Scene::new(30.0, 0.0, 48.0))?;
//!
//! // Stands in for the host: a stiff tail that hangs from hips which move along X.
//! let sample = |node: usize, frame: f64| -> Matrix {
//!     let (x, y) = (0.05 * frame, -0.5 * node as f64);
//!     [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, y, 0., 1.]
//! };
//! let timeline = world.timeline();
//! let mut poses = Vec::new();
//! for index in 0..timeline.frames {
//!     let frame = timeline.first_frame + index as f64;
//!     poses.extend(world.nodes().iter().map(|node| sample(node.node, frame)));
//! }
//!
//! let mut solved = poses.clone();
//! world.bake(&poses, &mut solved, |_done| true)?;
//! let last = poses.len() - 1;
//! assert!(solved[last][12] < poses[last][12] - 0.1, "Tail2 trails its keys");
//! # Ok::<(), springchain::Error>(())
//! ```
//!
//! To bake as the hosts and the command line do, make the world [`with_facts`](World::with_facts),
//! and take keys from [`World::bake_keys`] or [`World::bake_trs`]. To play or scrub instead, use
//! [`World::start`], [`World::step`] and [`World::snapshot`]. [`settings`] describes every key of
//! a setup.
//!
//! The default `cli` feature builds the command line. A library that depends on this crate can
//! turn it off with `default-features = false`.

mod affine;
mod autofit;
mod bake;
mod body;
pub mod channels;
mod clock;
mod collide;
mod engine;
mod error;
#[doc(hidden)]
pub mod ffi;
mod freedom;
mod heartbeat;
mod lanes;
mod outline;
mod poses;
#[doc(hidden)]
pub mod raster;
mod rig;
mod scene;
mod setup;
mod skeleton;
mod skin;
mod solver;
mod stepper;
mod world;

pub use autofit::{Fitted, FittedCapsule, Fitter};
pub use bake::{
    BakedEnds, ChainReport, Conflict, ConflictKind, LoopReport, Report, Stream, TrsStream,
};
pub use body::Body;
pub use clock::{Loop, Timeline};
pub use error::{Error, ErrorKind, Result};
pub use outline::{
    Outline, OutlineBone, OutlineCollider, OutlineHinge, OutlineMark, OutlineRung, Shape,
};
pub use rig::PoseNode;
pub use scene::{Matrix, Scene, UpAxis};
pub use setup::{
    ClipNames, ClipStep, Facts, NamedNode, Preset, Scope, Setting, SettingKind, Setup, Text,
    presets, settings, settings_json,
};
pub use skeleton::Skeleton;
pub use skin::{Skin, SkinJoint, SkinWeight};
pub use stepper::Snapshot;
pub use world::World;
