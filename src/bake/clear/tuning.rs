//! The clear pass's tuned numbers.
//!
//! A length is a share of the garment's own, which is that of its longest chain, so that no unit or
//! size changes the result. A stiffness is measured against the cost of turning a whole chain by a
//! radian.

use super::contacts::Obstacles;

// The shape.

/// A turn spreads over this length along a chain.
pub(super) const BEND_LENGTH: f64 = 0.25;
/// And over this length across links.
pub(super) const SPREAD_LENGTH: f64 = 0.2;
/// A shorter link counts as this long, or it would weld its two bones together.
pub(super) const SHORTEST_LINK: f64 = 0.25 * SPREAD_LENGTH;
/// A bone weighs at least this, divided by the count of bones, or one of no length would turn for free.
pub(super) const LEAST_MASS: f64 = 0.1;
/// A garment is measured on the first frame on which it has this share of its greatest size, since a
/// clip may start with it scaled away.
pub(super) const SHOWN_SIZE: f64 = 0.5;

// The motion.

/// A turn spreads over this many seconds, before a contact and after it.
pub(super) const SPREAD_SECONDS: f64 = 0.1;
/// A bone that accelerates faster than this, in rad/s², jolts. It is 8° a frame² at 30 fps.
pub(super) const CALM_ACCELERATION: f64 = 125.0;

// Contacts.

/// For a whole chain's cloth in a collider.
pub(super) const COLLIDER_STIFFNESS: f64 = 60_000.0;
/// For each vertex of the body that shows.
pub(super) const SKIN_STIFFNESS: f64 = 30_000.0;
/// A hand outside a ring has this share of the stiffness, so that the legs win.
pub(super) const OUTSIDER_SHARE: f64 = 0.05;
/// What is no part of the body, such as a floor, has this many times the stiffness, and wins.
pub(super) const PROP_SHARE: f64 = 10.0;
/// The room that is left round a collider, and round the true skin. It takes up the sag of the
/// cloth between its points, and what a contact gives under load.
pub(super) const COLLIDER_MARGIN: f64 = 0.012;
pub(super) const SKIN_MARGIN: f64 = 0.016;
/// A collider whose skin is met too needs less.
pub(super) const LIMB_MARGIN: f64 = 0.006;
/// A contact this near joins a step, which then does not run into it.
pub(super) const LOOK_AHEAD: f64 = 0.02;
/// A garment that is never deeper in a margin than this touches nothing.
pub(super) const TOUCH: f64 = 1e-4;
/// A contact that would take turns of this many radians has a quarter of its stiffness.
pub(super) const REACH_ANGLE: f64 = 1.0;
/// Cloth that a spoke meets at under about this cosine is pushed along the spoke.
pub(super) const GRAZING_COS: f64 = 0.3;

// Keys that are taken at their word.

/// A chain is posed if its keys turn a bone from rest by this many radians, which is 2°.
pub(super) const POSED_TURN: f64 = 0.035;
/// What is usual in a clip is the median of so many poses.
pub(super) const HABIT_POSES: usize = 9;
/// Skin that shows by less than this is not seen.
pub(super) const UNSEEN_DEPTH: f64 = 0.005;

// The cloth.

/// A mesh is filled in to so many points for each bone, and so many besides, and is thinned if it
/// has over twice as many. Bones can make no use of more.
pub(super) const VERTICES_PER_BONE: usize = 10;
pub(super) const LEAST_VERTICES: usize = 400;
/// The widest gap between its points, as a share of the thinnest collider's radius.
pub(super) const MESH_SPACING: f64 = 0.9;
/// With no mesh the report measures the bones themselves, which takes closer points.
pub(super) const BARE_SPACING: f64 = 0.45;

// Restraints.

/// For a whole chain at its limit or on its hinges.
pub(super) const STOP_STIFFNESS: f64 = 1e5;
pub(super) const PIN_STIFFNESS: f64 = 1e7;
/// What is left of a pin's miss is taken out in so many steps, damped so that a taut chain is calm.
pub(super) const PIN_STEPS: usize = 4;
pub(super) const PIN_DAMPING: f64 = 0.01;

// The search.

/// Rounds at one stiffness.
pub(super) struct Stage {
    /// The share of the full stiffness.
    pub stiffness: f64,
    pub obstacles: Obstacles,
    pub most_rounds: usize,
    /// It ends once no bone turns by more radians in a round.
    pub tolerance: f64,
}

pub(super) const STAGES: [Stage; 4] = [
    Stage { stiffness: 0.01, obstacles: Obstacles::Colliders, most_rounds: 6, tolerance: 0.05 },
    Stage { stiffness: 0.1, obstacles: Obstacles::Colliders, most_rounds: 4, tolerance: 0.05 },
    Stage { stiffness: 0.2, obstacles: Obstacles::AndSkin, most_rounds: 4, tolerance: 0.03 },
    Stage { stiffness: 1.0, obstacles: Obstacles::AndSkin, most_rounds: 6, tolerance: 0.01 },
];
/// A frame keeps its contacts until its bones have turned by this share of the stage's tolerance.
pub(super) const STALE_SHARE: f64 = 0.7;
/// The most radians that a round turns a bone, beyond which its linear form means little.
pub(super) const LARGEST_STEP: f64 = 0.5;
/// What a step itself costs, beside the turn (Levenberg and Marquardt).
pub(super) const STEP_DAMPING: f64 = 0.5;
/// A contact's force turns with its bone, which the linear form leaves out. A step is damped by this
/// many times that force's torque, or else cloth that cannot get clear rocks from round to round.
pub(super) const CONTACT_DAMPING: f64 = 3.0;
/// The most conjugate directions in a round, and the cost that is left for each frame when it needs
/// no more.
pub(super) const DIRECTIONS: usize = 8;
pub(super) const NEGLIGIBLE_COST: f64 = 1e-7;
/// A window settles this many seconds, and looks this many further.
pub(super) const WINDOW_SECONDS: f64 = 4.0;
pub(super) const OVERLAP_SECONDS: f64 = 1.0;
/// The most bones that the preconditioner treats as one. Its cost grows with the square.
pub(super) const STRAND_BONES: usize = 8;
