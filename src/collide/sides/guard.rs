//! The wedge behind a collider, and the distance from it.
//!
//! Let h be the unit direction of a point's home, a the limb's axis and L its length, and q the
//! point's offset from the limb's upper end:
//!
//! ```text
//! x = q·h    y = |q·(a × h)|    z = q·a    ρ = hypot(x, y)
//! side = ρ if x ≥ ρ·cos θ, and otherwise x·cos θ + y·sin θ
//! over = max(z − L, −z, 0)
//! distance = (hypot(side, over) if side > 0, and otherwise side + over) + 3·beyond
//! ```
//!
//! Within θ of home that is no less than the plain distance. `beyond` is how far the point is past
//! the plane that halves the joint at either end. So the seat of a skirt stays behind a raised
//! thigh, and its hem falls over the knee. θ is 65°, or 25° for a flap. For an outsider the wedge is
//! a cone, with a θ of its own, and only `side` counts.

use super::Cut;
use crate::collide::contact::Contact;
use crate::collide::face::{Face, FaceContact};
use crate::collide::segment::Segment;
use crate::lanes::{Frame, Mask, Real, TINY, V3, Vec3};

/// The cosine and the sine of θ for a limb, which is 65°. Its wedge opens by 25° to each side.
const LIMB_HOME: [f64; 2] = [0.422_618_261_740_699_4, 0.906_307_787_036_649_9];
/// And for a flap, which is 25°. The wedges of two legs then leave no gap between them.
const FLAP_HOME: [f64; 2] = [LIMB_HOME[1], LIMB_HOME[0]];

/// How steeply a wedge ends beyond a joint.
const JOINT_SLOPE: f64 = 3.0;

/// Each probe along a segment at least quarters what is left of a smooth error, or ends at a
/// crease.
const PROBES: usize = 8;

/// The direction from a limb's axis to some cloth at rest, along the limb's side and its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Home(pub(super) f64, pub(super) f64);

impl Home {
    /// Its two parts, for [`Guard::is_clear`] to take across lanes.
    pub(crate) fn parts(self) -> [f64; 2] {
        [self.0, self.1]
    }

    /// The mean direction, if there is one.
    pub(super) fn between(homes: impl Iterator<Item = Self>) -> Option<Self> {
        let Self(x, y) =
            homes.fold(Self(0.0, 0.0), |sum, home| Self(sum.0 + home.0, sum.1 + home.1));
        let length = (x * x + y * y).sqrt();
        (length * length > TINY).then(|| Self(x / length, y / length))
    }
}

/// A collider with sides, in one pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guard {
    /// From a limb's upper end to its lower one. An outsider's has no length.
    axis: Segment<f64>,
    radii: [f64; 2],
    /// Along a limb, or from an outsider toward the limbs.
    pub(super) frame: Frame<f64>,
    normal: Vec3,
    /// The cosine and the sine of θ.
    theta: [f64; 2],
    /// For a limb: the normals of the planes that halve its joints, pointing down the limb.
    joints: Option<[Vec3; 2]>,
}

/// The distance from the wedge at a place along a segment.
#[derive(Clone, Copy)]
struct Probe {
    along: f64,
    distance: f64,
    gradient: Vec3,
}

impl Guard {
    /// Its frame is that of the limb `above`, swung onto its own axis. Cloth does not turn with a
    /// leg that rolls inside it, and no joint's own axes matter.
    pub(super) fn of_limb(
        axis: Segment<f64>,
        radii: [f64; 2],
        above: Frame<f64>,
        cut: Cut,
    ) -> Self {
        let frame = above.aimed((axis.end - axis.start).unit_or(above.axis));
        let upper = (above.axis + frame.axis).unit_or(frame.axis);
        Self {
            axis,
            radii,
            frame,
            normal: frame.normal(),
            theta: if cut == Cut::Flap { FLAP_HOME } else { LIMB_HOME },
            joints: Some([upper, frame.axis]),
        }
    }

    /// Ends this limb's wedge where that of the limb `below` begins.
    pub(super) fn join(&mut self, below: &Self) {
        if let (Some([_, lower]), Some([upper, _])) = (&mut self.joints, below.joints) {
            *lower = upper;
        }
    }

    /// `theta` is in radians. From a right angle on, the cone closes behind the ball.
    pub(super) fn of_outsider(centre: Vec3, radius: f64, inward: Vec3, theta: f64) -> Self {
        let frame = Frame { axis: inward, side: inward.perpendicular() };
        Self {
            axis: Segment { start: centre, end: centre },
            radii: [radius; 2],
            frame,
            normal: frame.normal(),
            theta: [theta.cos(), theta.sin()],
            joints: None,
        }
    }

    pub(super) fn lerp(&self, to: &Self, share: f64) -> Self {
        let axis = self.axis.lerp(to.axis, share);
        let frame = self.frame.blend(to.frame, share);
        let frame = frame.aimed((axis.end - axis.start).unit_or(frame.axis));
        let [cos, sin] = [0, 1].map(|part| self.theta[part].lerp(to.theta[part], share));
        let joint = |from: Vec3, to: Vec3| from.lerp(to, share).unit_or(to);
        Self {
            axis,
            radii: [0, 1].map(|end| self.radii[end].lerp(to.radii[end], share)),
            frame,
            normal: frame.normal(),
            theta: [cos, sin].map(|part| part / (cos * cos + sin * sin).sqrt()),
            joints: self.joints.zip(to.joints).map(|(a, b)| [joint(a[0], b[0]), joint(a[1], b[1])]),
        }
    }

    /// The ball at a limb's lower end or at an outsider's tip, which could pass between two chains.
    pub(crate) fn ball(&self) -> (Vec3, f64) {
        (self.axis.end, self.radii[1])
    }

    /// The way that the [`ball`](Self::ball) points.
    pub(crate) fn heading(&self) -> Vec3 {
        self.frame.axis
    }

    /// Whether cloth that the [`ball`](Self::ball) pushes along `normal` is on the right side of
    /// it.
    pub(crate) fn faces(&self, normal: Vec3) -> bool {
        normal.dot(self.frame.axis) > -LIMB_HOME[0]
    }

    /// The contact of the [`ball`](Self::ball) with a face, if their gap is under `within`. A ball
    /// that has taken its limb through the face is brought back.
    pub(crate) fn on_face(&self, face: &Face, within: f64) -> Option<FaceContact> {
        let contact = face.nearest(self.ball(), within)?;
        if !self.is_outsider() && face.crossing(self.axis).is_some() {
            let gap = -contact.gap - 2.0 * self.radii[1];
            return Some(FaceContact { gap, normal: -contact.normal, ..contact });
        }
        self.faces(contact.normal).then_some(contact)
    }

    /// Whether the collider rests outside the ring, and so should yield to the limbs.
    pub(crate) fn is_outsider(&self) -> bool {
        self.joints.is_none()
    }

    /// The contact of a segment of `radius` that has a `home`, if that is nearer to the wedge than
    /// the gap `within`. A solver passes the gap of the plain contact, which this then replaces.
    #[inline(always)]
    pub(crate) fn nearest(
        &self,
        home: Home,
        segment: Segment<f64>,
        radius: f64,
        within: f64,
    ) -> Option<Contact<f64>> {
        if self.is_clear(home.parts(), segment).any() {
            return None;
        }
        self.nearest_behind(home, segment, radius, within)
    }

    /// Whether a segment with the [parts](Home::parts) of a `home` is surely nowhere in the wedge.
    #[inline(always)]
    pub(crate) fn is_clear<R: Real>(&self, home: [R; 2], segment: Segment<R>) -> R::Mask {
        let is_home_convex = !home[0].splat(self.theta[0]).below(0.0);
        is_home_convex & self.is_at_home(home, segment.start) & self.is_at_home(home, segment.end)
    }

    fn nearest_behind(
        &self,
        home: Home,
        segment: Segment<f64>,
        radius: f64,
        within: f64,
    ) -> Option<Contact<f64>> {
        let span = segment.end - segment.start;
        let probe = |along: f64| self.probe(home, segment.at(along), along);
        let slope = |probe: &Probe| probe.gradient.dot(span);
        let (mut low, mut high) = (probe(0.0), probe(1.0));
        let nearest = if slope(&low) >= 0.0 || slope(&high) <= 0.0 {
            if low.distance <= high.distance { low } else { high }
        } else {
            // The distance is all but convex, so it lies above the tangents at both ends.
            let mut crossing = low;
            for _ in 0..PROBES {
                let (fall, rise, width) = (-slope(&low), slope(&high), high.along - low.along);
                let step = ((low.distance - high.distance + rise * width) / (fall + rise))
                    .clamp(0.0, width);
                // At a crease neither end's gradient is the way out, but their blend is.
                let gradient = low.gradient.lerp(high.gradient, fall / (fall + rise));
                crossing = Probe {
                    along: low.along + step,
                    distance: low.distance - fall * step,
                    gradient,
                };
                if crossing.distance >= within {
                    return None;
                }
                let next = probe(crossing.along);
                crossing.distance = next.distance;
                *(if slope(&next) < 0.0 { &mut low } else { &mut high }) = next;
            }
            crossing
        };
        let steepness = nearest.gradient.length();
        let normal = nearest.gradient * steepness.recip();
        let is_behind = !self.is_at_home(home.parts(), segment.at(nearest.along));
        (is_behind && nearest.distance < within && steepness > 0.0).then(|| Contact {
            gap: radius + (nearest.distance - radius) / steepness.max(1.0),
            normal,
            along: nearest.along,
            radius: self.radii[1],
            site: Vec3::X * 0.5,
        })
    }

    /// h, and the part of an offset from the axis that is perpendicular to both.
    #[inline(always)]
    fn split(&self, home: Home, offset: Vec3) -> (Vec3, Vec3) {
        let Frame { axis, side } = self.frame;
        match self.joints {
            Some(_) => {
                let toward = side * home.0 + self.normal * home.1;
                (toward, offset.reject(axis).reject(toward))
            }
            None => (axis, offset.reject(axis)),
        }
    }

    #[inline(always)]
    fn is_at_home<R: Real>(&self, [u, v]: [R; 2], point: V3<R>) -> R::Mask {
        let offset = point - self.axis.start.splat(u);
        let Frame { axis, side } = self.frame;
        let (s, n) = (offset.dot(side.splat(u)), offset.dot(self.normal.splat(u)));
        let (x, across) = (s * u + n * v, n * u - s * v);
        let (x, y_squared) = if self.is_outsider() {
            (offset.dot(axis.splat(u)), s * s + n * n)
        } else {
            (x, across * across)
        };
        let [cos, sin] = self.theta;
        (y_squared * (cos * cos.abs())).less(x * x.abs() * (sin * sin))
    }

    #[inline(always)]
    fn probe(&self, home: Home, point: Vec3, along: f64) -> Probe {
        let (offset, axis) = (point - self.axis.start, self.frame.axis);
        let (toward, across) = self.split(home, offset);
        let (x, y, [cos, sin]) = (offset.dot(toward), across.length(), self.theta);
        let (mut distance, mut gradient) = if x * sin > y * cos {
            let rho = (x * x + y * y).sqrt();
            (rho, (toward * x + across) * rho.recip())
        } else {
            (x * cos + y * sin, toward * cos + across * (sin / y.max(TINY)))
        };
        let Some([upper, lower]) = self.joints else {
            return Probe { along, distance: distance - self.radii[0], gradient };
        };

        let (z, length) = (offset.dot(axis), (self.axis.end - self.axis.start).dot(axis));
        let beside = z.min(length).max(0.0);
        let taper = (self.radii[1] - self.radii[0]) / length.max(TINY);
        let over = z - beside;
        if over == 0.0 {
            gradient -= axis * taper;
        } else if distance > 0.0 {
            let slant = (distance * distance + over * over).sqrt();
            (distance, gradient) = (slant, (gradient * distance + axis * over) * slant.recip());
        } else {
            (distance, gradient) = (distance + over.abs(), gradient + axis * over.signum());
        }
        for (joint, outward) in [(self.axis.start, -upper), (self.axis.end, lower)] {
            let beyond = (point - joint).dot(outward);
            if beyond > 0.0 {
                distance += JOINT_SLOPE * beyond;
                gradient += outward * JOINT_SLOPE;
            }
        }
        Probe { along, distance: distance - self.radii[0] - taper * beside, gradient }
    }
}
