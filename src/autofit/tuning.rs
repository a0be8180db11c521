//! The numbers that Fit decides by. A *size* is the longest side of the box round one character, so
//! none depends on the unit.

// Motion.

/// The most poses that are kept, and the most matrices in them. Reach and the floor need no more.
pub(super) const MAX_POSES: usize = 256;
pub(super) const MAX_MATRICES: usize = 1 << 19;
/// A joint that turns by more radians than this is keyed. Quantised keys stay well below it.
pub(super) const KEYED_TURN: f64 = 0.035;
/// What is usual for a chain is the median of at most so many poses.
pub(super) const USUAL_POSES: usize = 32;

// Skin.

/// A joint that owns fewer vertices also takes points from their triangles.
pub(super) const FEW_VERTICES: usize = 150;
/// The fewest points that have a shape.
pub(super) const LEAST_POINTS: usize = 6;
/// A smaller weight is a stray one, and shows nothing.
pub(super) const LEAST_WEIGHT: f64 = 0.05;
/// Skin is flat if it is thinner than this share of its width. A torso has about 0.6.
pub(super) const FLAT: f64 = 0.36;
/// Flat skin counts for this share of its volume, so that pleats do not outweigh the leg in them.
pub(super) const SHEET_VOLUME: f64 = 0.1;
/// A vertex with this much of its weight on chains is theirs, even on the body's own mesh.
pub(super) const CLOTH_WEIGHT: f64 = 0.3;

// Anatomy. Lengths are shares of the size.

/// A shorter bone is only a pivot.
pub(super) const LEAST_BONE: f64 = 0.003;
/// The shortest arm or leg, and the shortest tail that is keyed and has no telling name.
pub(super) const LEAST_LIMB: f64 = 0.15;
/// The shortest strand that has no telling name. Face bones are shorter.
pub(super) const LEAST_STRAND: f64 = 0.06;
/// What hangs from a limb and is thicker than this is flesh.
pub(super) const THICKEST_CORD: f64 = 0.012;
/// A leg ends this near the character's lowest point.
pub(super) const GROUNDED: f64 = 0.06;
/// Mirrored bones agree in length within this share.
pub(super) const TWIN_TOLERANCE: f64 = 0.06;
/// A joint with more children is searched for no pair of limbs.
pub(super) const MAX_SIBLINGS: usize = 256;
/// Hair is thinner than this share of the head that it grows from, or the second if it is bushy.
pub(super) const THIN_HAIR: f64 = 0.55;
pub(super) const BUSHY_HAIR: f64 = 0.9;
/// A strand is at least this many times as long as its skin's radius.
pub(super) const SLENDER: f64 = 5.0;
/// A way rises or falls if the sine of its slope is over this.
pub(super) const STEEP: f64 = 0.5;
/// A short, thick branch of a head is a snout unless the sine of its slope is over this.
pub(super) const UPRIGHT: f64 = 0.8;
/// Cloth that hangs from below this share of the character's height is a skirt, and not a cape.
pub(super) const WAIST: f64 = 0.7;
/// A single flat strand is a ribbon unless its half width is over this share of its length.
pub(super) const WIDE_STRAND: f64 = 0.12;
/// A character of more metres than this was modelled in a smaller unit.
pub(super) const IMPLAUSIBLE_SIZE: f64 = 30.0;
/// That unit is the centimetre up to this size, and the millimetre beyond.
pub(super) const MOST_CENTIMETRES: f64 = 900.0;

// Chains.

/// Skin joins two strands only if it does so beyond this share of their length. A waistband does not.
pub(super) const SEAM_FROM: f64 = 0.4;
/// With no skin between them, a gap of this many times the usual one opens a ring.
pub(super) const OPEN_GAP: f64 = 1.7;
/// The most strands that are put in order, which takes their count squared.
pub(super) const MAX_LINKED: usize = 256;
/// An end joint whose skin goes on for less than this share of the bone before it gets no bone.
pub(super) const LEAST_TIP: f64 = 0.3;
/// The radius of cloth with no thickness, as a share of the size: 4 mm on a person.
pub(super) const LEAST_RADIUS: f64 = 0.002;
/// The most values of a ramp of radii.
pub(super) const MAX_RAMP: usize = 16;
/// The degrees that each bone of a flap may leave its hinge's plane. Much more lets it ride up a belly.
pub(super) const FLAP_PLAY: f64 = 8.0;
/// Two joints share a hinge's axis if the cosine between theirs is over this, which is 8°.
pub(super) const SAME_AXIS: f64 = 0.99;
/// What hair that reaches the shoulders gets beside its preset, which is for hair that swings free.
/// With less damping a spin whips it round the neck. And `hold` takes most of its weight, so little
/// friction is enough to keep it on the shoulder where it lands.
pub(super) const LONG_HAIR: [(&str, f64); 2] = [("damping", 0.6), ("friction", 0.0)];

// Colliders.

/// The share of a part's vertices that its capsules hold.
pub(super) const HELD: f64 = 0.9;
/// The most points that a capsule is fitted to, and the steps that it takes.
pub(super) const MAX_POINTS: usize = 400;
pub(super) const FIT_STEPS: usize = 60;
/// One end of a capsule has at least this share of the radius of the other.
pub(super) const MOST_TAPER: f64 = 0.4;
/// How hard a point pushes a capsule back, for each radius that it is inside. One outside pulls by
/// [`HELD`].
pub(super) const BULGE_COST: f64 = 2.5;
/// A point that is deeper than this share of the radius is inside the body too, as teeth are.
pub(super) const BURIED: f64 = 0.5;
/// Each capsule of a trunk adds this share to its misfit, so that a round one gets one.
pub(super) const CAPSULE_COST: f64 = 0.3;
/// A trunk that is this many times as wide as it is deep gets two capsules, or perhaps three.
pub(super) const FLAT_TRUNK: f64 = 1.15;
pub(super) const VERY_FLAT_TRUNK: f64 = 1.6;
/// Its capsules lie one above the other only if it is this many times as long that way.
pub(super) const TALL_TRUNK: f64 = 1.35;
/// A radius grows to at most this many times the skin's mean one. A thigh's top needs the second.
pub(super) const MOST_GROWTH: f64 = 1.1;
pub(super) const MOST_LIMB_GROWTH: f64 = 1.5;
/// The fewest vertices that show a trunk to be flat.
pub(super) const LEAST_ABREAST: usize = 24;
/// A shorter branch, such as a finger, is part of what it grows from. It is a share of the size.
pub(super) const DIGIT: f64 = 0.08;
/// A twist bone lies within this share of its limb's length from that limb's axis.
pub(super) const ON_AXIS: f64 = 0.08;
/// The most capsules, the thickest first.
pub(super) const MAX_CAPSULES: usize = 200;
/// A point of a chain strays from its keys by up to this share of its distance from the root, which
/// is a swing of 45°.
pub(super) const SWING: f64 = 0.77;
/// A capsule gives up this share of its radius to clear a chain at rest, before it is left out.
pub(super) const MOST_SHRINK: f64 = 0.25;
/// A limb gives up more to linked chains, a head to any, and a trunk to those that only lie on it.
/// Cloth that misses them is worse.
pub(super) const MOST_LIMB_SHRINK: f64 = 0.5;
/// The room that is left between a chain at rest and a capsule, as a share of its radius.
pub(super) const REST_ROOM: f64 = 0.02;

// The floor. Lengths are shares of the size.

/// A floor this near 0 is at 0. The second is for joints, which stand higher than soles.
pub(super) const FLOOR_SNAP: f64 = 0.015;
pub(super) const JOINT_FLOOR_SNAP: f64 = 0.08;
/// A pose stands on a floor if its lowest point is this near it.
pub(super) const STANDING: f64 = 0.03;
/// There is no floor where more than this share of the poses sink through it.
pub(super) const MOST_SUNK: f64 = 0.25;
/// A floor at another height than the rest pose's needs this share of the poses to stand on it.
pub(super) const LEAST_STANDING: f64 = 0.5;
