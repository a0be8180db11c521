//! Contact points between a solid and a point or a segment.
//!
//! A capsule is the union of the spheres c(t), r(t) for t from 0 to 1, so the gap to a point p is
//! the least of |p − c(t)| − r(t). That is convex in t, and in the place along a segment too, so
//! clamping one parameter after the other finds the minimum, as it does for two plain segments
//! (Ericson 2005, "Real-Time Collision Detection", 5.1.9).
//!
//! A hollow is convex, so a segment is nearest to its walls at one of its ends.

use super::contact::Contact;
use super::segment::Segment;
use super::solid::Solid;
use crate::lanes::{Mask, Outlined, Real, TINY, V3, Vec3, cold_path};

/// Halving a segment this often finds its deepest point to rounding error.
const BISECTIONS: usize = 48;

/// Boxes at right angles need one, and those at a slant a few.
const PROJECTIONS: usize = 16;

impl Solid {
    /// The distance from the surface to a point, negative inside.
    #[inline(always)]
    pub(crate) fn gap_to_point<R: Outlined>(&self, point: V3<R>) -> R {
        self.nearest_to_point(point).gap
    }

    /// The width of the slab with a unit `normal` that parts a segment from the solid. It is
    /// negative if there is none. What cannot be crossed gives its plain gap.
    #[inline(always)]
    pub(crate) fn gap_along<R: Outlined>(&self, segment: Segment<R>, normal: V3<R>) -> R {
        match *self {
            Self::Capsule { axis, radius, end_radius } => {
                let low = segment.lowest(axis.start, normal);
                low - ((axis.end - axis.start).splat(low).dot(normal) + end_radius).at_least(radius)
            }
            Self::Box(ref cuboid) => {
                segment.lowest(cuboid.centre, normal) - cuboid.reach_along(normal)
            }
            Self::Plane { point, normal } => segment_on_plane(point, normal, segment).gap,
            _ => self.nearest_out_of_line(segment).gap,
        }
    }

    #[inline(always)]
    pub(crate) fn nearest_to_point<R: Outlined>(&self, point: V3<R>) -> Contact<R> {
        let still = V3::ZERO.splat(point.x);
        match *self {
            Self::Capsule { axis, radius, end_radius } => {
                on_capsule(axis, [radius, end_radius], point, still)
            }
            Self::Plane { point: origin, normal } => on_plane(origin, normal, point),
            Self::HollowCapsule { axis, radius, end_radius } => point.x.outlined(
                #[inline(always)]
                || on_capsule(axis, [radius, end_radius], point, still).inside_out(),
            ),
            Self::Box(ref cuboid) | Self::HollowBox(ref cuboid) => point.x.outlined(
                #[inline(always)]
                || {
                    let contact = cuboid.nearest_to_point(point);
                    if self.is_hollow() { contact.inside_out() } else { contact }
                },
            ),
        }
    }

    /// Whether both are boxes that meet or nearly do, as the parts of a chair.
    pub(crate) fn adjoins(&self, other: &Self) -> bool {
        let (Self::Box(own), Self::Box(_)) = (self, other) else { return false };
        let onto = |solid: &Self, point: Vec3| {
            let contact = solid.nearest_to_point(point);
            point - contact.normal * contact.gap.max(0.0)
        };
        // Going back and forth between two convex shapes closes in on their nearest points.
        let nearest = (0..PROJECTIONS).fold(own.centre, |point, _| onto(self, onto(other, point)));
        other.gap_to_point(nearest) < self.radius() + other.radius()
    }

    /// The contact of the point `along` a segment.
    #[inline(always)]
    pub(crate) fn nearest_at(&self, segment: Segment<f64>, along: f64) -> Contact<f64> {
        Contact { along, ..self.nearest_to_point(segment.at(along)) }
    }

    /// An earlier contact as it now stands, between the same two points and along the same normal.
    pub(crate) fn follow(&self, contact: Contact<f64>, segment: Segment<f64>) -> Contact<f64> {
        debug_assert!(self.can_be_crossed());
        let offset = segment.at(contact.along) - self.point_at(contact.site);
        // A capsule's site is on its axis, and a box's on its surface.
        let rounding = if self.axis().is_some() { contact.radius } else { 0.0 };
        Contact { gap: offset.dot(contact.normal) - rounding, ..contact }
    }

    /// The contact of a segment that has passed through the solid's middle, and must go back the
    /// unit `way` that it came. `plain` is its nearest one.
    #[inline(always)]
    pub(crate) fn way_back(
        &self,
        segment: Segment<f64>,
        plain: Contact<f64>,
        way: Vec3,
    ) -> Contact<f64> {
        match self {
            Self::Box(cuboid) => cuboid.way_back(segment, way),
            _ => Contact { gap: -plain.gap - 2.0 * plain.radius, normal: -plain.normal, ..plain },
        }
    }

    /// The gap of a segment that is inside is the shortest move that frees it.
    #[inline(always)]
    pub(crate) fn nearest_to_segment<R: Outlined>(&self, segment: Segment<R>) -> Contact<R> {
        match *self {
            Self::Capsule { axis, radius, end_radius } => {
                // Looking down the segment's line turns it into a point.
                let span = segment.end - segment.start;
                let inverse = span.length_squared().at_least(TINY).recip();
                let direction = (axis.end - axis.start).splat(inverse);
                let from_start = segment.start - axis.start.splat(inverse);
                let (lead, slope) = (from_start.dot(span) * inverse, direction.dot(span) * inverse);
                let (seen, seen_axis) = (from_start - span * lead, direction - span * slope);
                let along = (slope * nearest_sphere(seen, seen_axis, end_radius - radius) - lead)
                    .saturate();
                Contact { along, ..on_capsule(axis, [radius, end_radius], segment.at(along), span) }
            }
            Self::Plane { point, normal } => segment_on_plane(point, normal, segment),
            _ => self.nearest_out_of_line(segment),
        }
    }

    /// The contact of a segment with a box or a hollow.
    #[inline(always)]
    fn nearest_out_of_line<R: Outlined>(&self, segment: Segment<R>) -> Contact<R> {
        segment.start.x.outlined(
            #[inline(always)]
            || match self {
                Self::Box(cuboid) => cuboid.nearest_to_segment(segment),
                _ => self.nearest_end(segment),
            },
        )
    }

    /// The contact of a segment's deepest point. In a box that may be less deep than the
    /// [move that frees it](Self::nearest_to_segment).
    pub(crate) fn deepest_on(&self, segment: Segment<f64>) -> Contact<f64> {
        let nearest = self.nearest_to_segment(segment);
        if nearest.gap >= 0.0 || !matches!(self, Self::Box(_)) {
            return nearest;
        }
        let (span, mut low, mut high) = (segment.end - segment.start, 0.0, 1.0);
        for _ in 0..BISECTIONS {
            let middle = self.nearest_at(segment, 0.5 * (low + high));
            *(if middle.normal.dot(span) > 0.0 { &mut high } else { &mut low }) = middle.along;
        }
        self.nearest_at(segment, 0.5 * (low + high))
    }

    #[inline(always)]
    fn nearest_end<R: Outlined>(&self, segment: Segment<R>) -> Contact<R> {
        let zero = segment.start.x.splat(0.0);
        let mut nearest = self.nearest_to_point(segment.start);
        let end = Contact { along: zero + 1.0, ..self.nearest_to_point(segment.end) };
        let is_start = nearest.gap.less(end.gap);
        nearest.gap = R::select(is_start, nearest.gap, end.gap);
        nearest.normal = V3::select(is_start, nearest.normal, end.normal);
        nearest.along = R::select(is_start, nearest.along, end.along);
        nearest.radius = R::select(is_start, nearest.radius, end.radius);
        nearest.site = V3::select(is_start, nearest.site, end.site);
        nearest
    }
}

#[inline(always)]
fn segment_on_plane<R: Real>(origin: Vec3, normal: Vec3, segment: Segment<R>) -> Contact<R> {
    let zero = segment.start.x.splat(0.0);
    let rises = (segment.end - segment.start).dot(normal.splat(zero)).above(0.0);
    let along = R::select(rises, zero, zero.splat(1.0));
    Contact { along, ..on_plane(origin, normal, segment.at(along)) }
}

#[inline(always)]
fn on_plane<R: Real>(origin: Vec3, normal: Vec3, point: V3<R>) -> Contact<R> {
    let zero = point.x.splat(0.0);
    let normal = normal.splat(zero);
    let gap = (point - origin.splat(zero)).dot(normal);
    Contact { gap, normal, along: zero, site: V3::ZERO.splat(zero), radius: zero }
}

/// A point on the very axis has no normal. It leaves across both that axis and `span`.
#[inline(always)]
fn on_capsule<R: Real>(
    axis: Segment<f64>,
    [radius, end_radius]: [f64; 2],
    point: V3<R>,
    span: V3<R>,
) -> Contact<R> {
    let zero = point.x.splat(0.0);
    let direction = (axis.end - axis.start).splat(zero);
    let from_start = point - axis.start.splat(zero);
    let site = nearest_sphere(from_start, direction, end_radius - radius);
    let offset = from_start - direction * site;
    let distance = offset.length();
    let mut normal = offset * distance.recip();
    let is_on_axis = !(direction.length_squared() * 1e-20 + TINY).less(offset.dot(offset));
    if is_on_axis.any() {
        cold_path();
        let any = span.unit_or(direction.unit_or(V3::X.splat(zero))).perpendicular();
        normal = V3::select(is_on_axis, direction.cross(span).unit_or(any), normal);
    }
    let radius = site * (end_radius - radius) + radius;
    Contact { gap: distance - radius, normal, along: zero, site: V3::new(site, zero, zero), radius }
}

/// The t from 0 to 1 that minimises |point − t·direction| − t·taper.
#[inline(always)]
fn nearest_sphere<R: Real>(point: V3<R>, direction: V3<R>, taper: f64) -> R {
    let squared = direction.length_squared().at_least(TINY);
    let foot = point.dot(direction) / squared;
    if taper == 0.0 {
        return foot.saturate();
    }
    // The surface slopes, so the nearest sphere lies toward the thick end. If the taper exceeds
    // the length, that end's sphere holds all the others.
    let height_squared = (point - direction * foot).length_squared();
    let slant_squared = squared - taper * taper;
    let shift = (height_squared / squared / slant_squared.at_least(TINY)).sqrt() * taper;
    R::select(
        slant_squared.above(TINY),
        (foot + shift).saturate(),
        foot.splat(f64::from(taper > 0.0)),
    )
}
