//! Tells limbs from outsiders in the rest pose, and gives the cloth its homes.
//!
//! A skeleton need not bring a rest pose, and its first pose may be seated or in mid-stride. So a
//! leg is also known by where it starts, and homes are measured with every limb hanging straight.

use std::f64::consts::{PI, TAU};

use super::Cut;
use super::guard::Home;
use crate::collide::segment::Segment;
use crate::collide::solid::Solid;
use crate::lanes::{Frame, Vec3};

/// A capsule hangs down the ring if the cosine between the two is above this, which is 45°.
pub(super) const HANGING_COS: f64 = 0.7;

/// A capsule that starts in the middle of the waist is a leg if it points below this cosine. A
/// torso starts there too, and may bow.
const MIDDLE_LEG_COS: f64 = 0.1;

/// One that starts farther from the middle than this share of the waist's radius is a leg even if
/// it is drawn up to this cosine, which is 145°.
const HIP_OFFSET: f64 = 0.25;
const SIDE_LEG_COS: f64 = -0.8;

/// A leg starts within this many waist radii of the waist's middle, and ends beyond this many. A
/// capsule across the pelvis does not.
const HIP_REACH: f64 = 2.0;
const KNEE_REACH: f64 = 1.5;

/// A ring has room for this share of its waist's radius, all round its middle.
const LEAST_ROOM: f64 = 0.25;

/// A ring and the colliders round it, in one space.
pub(crate) struct RestPose {
    /// At least one, and three for a ring.
    pub chains: Vec<RestChain>,
    /// By collider. It is `None` for one that the ring does not hit.
    pub solids: Vec<Option<RestSolid>>,
}

pub(crate) struct RestChain {
    /// The caller's number for it, which should be small.
    pub number: usize,
    /// By row.
    pub bones: Vec<Segment<f64>>,
}

#[derive(Clone, Copy)]
pub(crate) struct RestSolid {
    pub solid: Solid,
    /// Whether it is from the skeleton's rest pose, rather than from the first pose of a clip.
    pub is_at_rest: bool,
}

impl RestPose {
    fn mean(&self, point: impl Fn(&RestChain) -> Vec3) -> Vec3 {
        let sum = self.chains.iter().fold(Vec3::ZERO, |sum, chain| sum + point(chain));
        sum * (self.chains.len() as f64).recip()
    }

    /// The middle of the roots.
    pub(super) fn waist(&self) -> Vec3 {
        self.mean(|chain| chain.bones[0].start)
    }

    /// Whether a point is between the waist and the hem.
    pub(crate) fn is_level_with(&self, point: Vec3) -> bool {
        let ring = Ring::new(self);
        (0.0..ring.hem()).contains(&ring.depth(point))
    }

    /// Whether a point is inside the ring, between its waist and its hem.
    pub(crate) fn surrounds(&self, point: Vec3) -> bool {
        self.is_level_with(point) && Ring::new(self).encloses(point)
    }

    /// The ring's own frame, with its axis from the waist to the hem.
    pub(crate) fn frame(&self) -> Frame<f64> {
        let down = self.mean(|chain| chain.bones[chain.bones.len() - 1].end - chain.bones[0].start);
        let axis = down.unit_or(Vec3::X);
        Frame { axis, side: axis.perpendicular() }
    }
}

/// A capsule that belongs inside the ring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limb {
    pub collider: usize,
    /// The collider of the limb that it hangs from.
    pub parent: Option<usize>,
    /// Of the cloth on it.
    pub cut: Cut,
    /// Whether the capsule runs from the limb's lower end to its upper one.
    is_reversed: bool,
}

impl Limb {
    /// From its upper end to its lower one.
    pub(super) fn axis(&self, solids: &[Solid]) -> Segment<f64> {
        let axis = solids[self.collider].axis().expect("a limb has an axis");
        if self.is_reversed { Segment { start: axis.end, end: axis.start } } else { axis }
    }

    /// Puts it round an `axis` that runs from its upper end to its lower one.
    pub(super) fn place(&self, axis: Segment<f64>, solids: &mut [Solid]) {
        let own =
            if self.is_reversed { Segment { start: axis.end, end: axis.start } } else { axis };
        solids[self.collider] = solids[self.collider].with_axis(own);
    }

    pub(super) fn radii(&self, solids: &[Solid]) -> [f64; 2] {
        let [start, end] = solids[self.collider].end_radii();
        if self.is_reversed { [end, start] } else { [start, end] }
    }
}

/// A collider that sits on a limb, such as a ball on a knee. It has no sides of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rider {
    pub collider: usize,
    /// An index into the limbs, and the place along that one.
    pub limb: usize,
    pub along: f64,
}

#[derive(Debug, Default)]
pub(super) struct Roles {
    /// Parents first.
    pub limbs: Vec<Limb>,
    pub riders: Vec<Rider>,
    pub outsiders: Vec<usize>,
    /// How far the cloth reaches below the waist, and from the ring's axis.
    pub hem: f64,
    pub flare: f64,
    /// By collider, chain and row: the home of that bone's tip.
    pub homes: Vec<Vec<Vec<Option<Home>>>>,
}

/// A collider that has an axis, which may have no length.
#[derive(Clone, Copy)]
struct Capsule {
    collider: usize,
    axis: Segment<f64>,
    radius: f64,
    is_at_rest: bool,
    is_reversed: bool,
}

impl Capsule {
    fn span(&self) -> Vec3 {
        self.axis.end - self.axis.start
    }

    /// Where it sits, if one of its ends is within a limb.
    fn riding(&self, limbs: &[Found]) -> Option<Rider> {
        let on = |(limb, Found { capsule, .. }): (usize, &Found)| {
            let solid = Solid::Capsule { axis: capsule.axis, radius: 0.0, end_radius: 0.0 };
            let contacts = [self.axis.start, self.axis.end].map(|end| solid.nearest_to_point(end));
            let contact = contacts.into_iter().find(|contact| contact.gap < capsule.radius)?;
            Some(Rider { collider: self.collider, limb, along: contact.site.x })
        };
        limbs.iter().enumerate().find_map(on)
    }

    /// The same capsule, starting at the end that is nearer to a point.
    fn starting_near(self, point: Vec3) -> Self {
        let Segment { start, end } = self.axis;
        if (start - point).length() <= (end - point).length() {
            return self;
        }
        Self { axis: Segment { start: end, end: start }, is_reversed: !self.is_reversed, ..self }
    }
}

/// A limb, and where its upper end is once all limbs hang straight.
struct Found {
    capsule: Capsule,
    parent: Option<usize>,
    hanging: Vec3,
}

struct Ring<'a> {
    rest: &'a RestPose,
    frame: Frame<f64>,
    waist: Vec3,
    /// The waist's mean radius.
    width: f64,
}

impl Roles {
    pub(super) fn find(rest: &RestPose, cut: Cut) -> Self {
        let ring = Ring::new(rest);
        if cut == Cut::Ring && !ring.is_round() {
            return Self::default();
        }
        let capsule = |(collider, solid): (usize, &Option<RestSolid>)| {
            let RestSolid { solid, is_at_rest } = (*solid)?;
            let (axis, radius) = (solid.axis()?, solid.radius());
            Some(Capsule { collider, axis, radius, is_at_rest, is_reversed: false })
        };
        let mut others: Vec<Capsule> = rest.solids.iter().enumerate().filter_map(capsule).collect();
        ring.sort(&mut others);
        let found = if cut == Cut::Ring {
            // A rest pose in which some limb hangs is taken at its word.
            let is_standing = others.iter().any(|own| own.is_at_rest && ring.hangs_inside(own));
            ring.take_limbs(&mut others, |own| {
                ring.hangs_inside(own) || (ring.is_leg(own) && !(is_standing && own.is_at_rest))
            })
        } else {
            let Some(thighs) = rest.thighs() else { return Self::default() };
            ring.take_limbs(&mut others, |own| thighs.contains(&own.collider))
        };

        let mut roles = Self { homes: vec![Vec::new(); rest.solids.len()], ..Self::default() };
        roles.hem = ring.hem();
        for bone in rest.chains.iter().flat_map(|chain| &chain.bones) {
            roles.flare = roles.flare.max((bone.end - ring.waist).reject(ring.frame.axis).length());
        }
        // A flap lies square across the legs, so its home is the same for both.
        let mut hips = found.iter().filter(|own| own.parent.is_none()).map(|own| own.hanging);
        let across = hips.next().zip(hips.next()).filter(|_| cut == Cut::Flap);
        let across = across.map_or(Vec3::ZERO, |(left, right)| (right - left).unit_or(Vec3::ZERO));
        for Found { capsule: Capsule { collider, is_reversed, .. }, parent, hanging } in &found {
            roles.limbs.push(Limb {
                collider: *collider,
                parent: *parent,
                cut,
                is_reversed: *is_reversed,
            });
            roles.homes[*collider] = ring.homes(|tip| {
                let local = ring.frame.to_local((tip - *hanging).reject(across));
                Home::between([Home(local.y, local.z)].into_iter()).filter(|_| local.x > 0.0)
            });
        }
        for capsule in &others {
            // In a first pose with no limbs, what is beside the ring may as well be a raised leg.
            let is_known = capsule.is_at_rest || !found.is_empty();
            if let Some(rider) = capsule.riding(&found) {
                roles.riders.push(rider);
            } else if cut == Cut::Ring && is_known && ring.is_outside(capsule) {
                roles.outsiders.push(capsule.collider);
                roles.homes[capsule.collider] = ring.homes(|_| Some(Home(1.0, 0.0)));
            }
        }
        roles
    }
}

impl<'a> Ring<'a> {
    fn new(rest: &'a RestPose) -> Self {
        let waist = rest.waist();
        let radii = rest.chains.iter().map(|chain| (chain.bones[0].start - waist).length());
        Self {
            rest,
            frame: rest.frame(),
            waist,
            width: radii.sum::<f64>() / rest.chains.len() as f64,
        }
    }

    /// Whether there is room inside. A cape whose links are braced across also closes, but is flat.
    fn is_round(&self) -> bool {
        let (side, normal) = (self.frame.side, self.frame.normal());
        let is_inside = |way: Vec3| self.encloses(self.waist + way * (LEAST_ROOM * self.width));
        [side, normal, -side, -normal].into_iter().all(is_inside)
    }

    /// Turns capsules to start toward the waist, and puts the nearest first.
    fn sort(&self, capsules: &mut [Capsule]) {
        capsules.iter_mut().for_each(|capsule| *capsule = capsule.starting_near(self.waist));
        let distance = |capsule: &Capsule| (capsule.axis.start - self.waist).length();
        capsules.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    }

    /// Takes the limbs out of `capsules`, each followed by those that hang from it.
    fn take_limbs(
        &self,
        capsules: &mut Vec<Capsule>,
        is_limb: impl Fn(&Capsule) -> bool,
    ) -> Vec<Found> {
        let mut found: Vec<Found> = Vec::new();
        while let Some(index) = capsules.iter().position(&is_limb) {
            let (capsule, mut next) = (capsules.remove(index), found.len());
            found.push(Found { capsule, parent: None, hanging: capsule.axis.start });
            while let Some(&Found { capsule: above, hanging, .. }) = found.get(next) {
                let (joint, hanging) =
                    (above.axis.end, hanging + self.frame.axis * above.span().length());
                let continues = |capsule: &mut Capsule| {
                    let gap = (capsule.starting_near(joint).axis.start - joint).length();
                    gap <= above.radius.max(capsule.radius)
                        && capsule.span().length() > 0.5 * capsule.radius
                };
                if let Some(capsule) = capsules.extract_if(.., continues).next() {
                    found.push(Found {
                        capsule: capsule.starting_near(joint),
                        parent: Some(above.collider),
                        hanging,
                    });
                }
                next += 1;
            }
        }
        found
    }

    /// Whether a capsule runs down the inside of the ring, and on below its waist.
    fn hangs_inside(&self, capsule: &Capsule) -> bool {
        let (Segment { start, end }, span) = (capsule.axis, capsule.span());
        let at_hem = (self.hem() - self.depth(start)) / span.dot(self.frame.axis);
        span.dot(self.frame.axis) > HANGING_COS * span.length()
            && span.length() > capsule.radius
            && at_hem > 0.0
            && self.depth(end) > self.width
            && self.encloses(start)
            && self.encloses(capsule.axis.at(at_hem.min(1.0)))
    }

    /// Whether a capsule starts at a hip, wherever it points.
    fn is_leg(&self, capsule: &Capsule) -> bool {
        let (hip, knee) = (capsule.axis.start - self.waist, capsule.axis.end - self.waist);
        let is_off_middle = hip.reject(self.frame.axis).length() > HIP_OFFSET * self.width;
        let is_below = hip.dot(self.frame.axis) > 0.0;
        let least_cos = if is_off_middle && is_below { SIDE_LEG_COS } else { MIDDLE_LEG_COS };
        self.encloses(capsule.axis.start)
            && hip.length() < HIP_REACH * self.width
            && knee.length() > KNEE_REACH * self.width
            && capsule.span().dot(self.frame.axis) > least_cos * capsule.span().length()
    }

    /// Whether a capsule rests beside the ring.
    fn is_outside(&self, capsule: &Capsule) -> bool {
        [0.0, 0.5, 1.0].iter().all(|&along| !self.encloses(capsule.axis.at(along)))
    }

    /// How far the lowest tip is below the waist.
    fn hem(&self) -> f64 {
        let tips = self.rest.chains.iter().flat_map(|chain| &chain.bones);
        tips.map(|bone| self.depth(bone.end)).fold(0.0, f64::max)
    }

    /// How far a point is below the waist.
    fn depth(&self, point: Vec3) -> f64 {
        (point - self.waist).dot(self.frame.axis)
    }

    /// Whether the chains surround a point at its own depth, or at the nearest that they reach.
    fn encloses(&self, point: Vec3) -> bool {
        let depth = self.depth(point);
        let on_bone = |bone: &Segment<f64>| {
            let (from, to) = (self.depth(bone.start), self.depth(bone.end));
            bone.at(if from == to { 1.0 } else { ((depth - from) / (to - from)).clamp(0.0, 1.0) })
        };
        let miss = |point: &Vec3| (self.depth(*point) - depth).abs();
        let bearing = |chain: &RestChain| {
            let level =
                chain.bones.iter().map(on_bone).min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
            let local = self.frame.to_local(level - point);
            Some(local.z.atan2(local.y))
        };
        let mut bearings: Vec<f64> = self.rest.chains.iter().filter_map(bearing).collect();
        bearings.sort_by(f64::total_cmp);
        bearings.push(bearings[0] + TAU);
        bearings.windows(2).all(|pair| pair[1] - pair[0] < PI)
    }

    /// A home for each tip, by chain and row.
    fn homes(&self, of_tip: impl Fn(Vec3) -> Option<Home>) -> Vec<Vec<Option<Home>>> {
        let count = self.rest.chains.iter().map(|chain| chain.number + 1).max().unwrap_or(0);
        let mut homes = vec![Vec::new(); count];
        for chain in &self.rest.chains {
            homes[chain.number] = chain.bones.iter().map(|bone| of_tip(bone.end)).collect();
        }
        homes
    }
}
