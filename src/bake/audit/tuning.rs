//! The numbers that the audit judges by.

// Conflicts.

/// Deeper than this share of a collider's radius is a conflict. The solvers aim well below it.
pub(super) const CONFLICT_DEPTH: f64 = 0.005;
/// A swing this many degrees past its limit is a conflict.
pub(crate) const CONFLICT_DEGREES: f64 = 1.0;
/// A bone that is this many degrees off its hinge or its locks is a conflict.
pub(super) const CONFLICT_HINGE_DEGREES: f64 = 0.05;
/// A pin missed by this share of the chain's length is a conflict.
pub(super) const CONFLICT_PIN: f64 = 0.001;
/// Skin that shows by more than this many metres is a conflict.
pub(super) const CONFLICT_METRES: f64 = 0.005;
/// On a giant, it must also be this share of the chain's length.
pub(super) const CONFLICT_SHARE: f64 = 0.002;

// Pops.

/// The rate at which pops are judged. At a lower one, a frame may hold more.
pub(super) const JUDGED_FPS: f64 = 30.0;
/// The least gain of speed that shows as a jolt, in chain lengths in a frame of 1/30 s or less.
pub(super) const JOLT: f64 = 0.1;
/// The least back-and-forth change of velocity that shows as a shake, likewise.
pub(super) const SHAKE: f64 = 0.005;
/// A chain is a lever and a whip, so it may answer its input with this many times as much.
pub(super) const GAIN: f64 = 3.0;
/// A whip's tip may multiply the chain's own speed by this in a frame.
pub(super) const CRACK: f64 = 2.0;
/// The seconds over which an input's effect falls by a factor of e.
pub(super) const MEMORY: f64 = 0.5;
/// What the count of reversals keeps from frame to frame, and the count that is a shake. An impact
/// reverses twice, and a shake reaches this on its fifth frame.
pub(super) const REVERSALS_KEPT: f64 = 0.8;
pub(super) const SHAKING: f64 = 3.0;
/// A force above this many Hz shakes a chain on purpose.
pub(super) const FLUTTER: f64 = 2.0;
/// A collider within this many chain lengths of the root may be what moves the chain.
pub(super) const REACH: f64 = 1.25;
/// A spring chain is watched for this many seconds after a collider was in reach.
pub(super) const AFTERMATH: f64 = 0.5;
