//! The shapes, and what a solver may know of one without measuring against it.

use super::cuboid::Cuboid;
use super::segment::Segment;
use crate::lanes::{Real, Vec3};

/// A convex solid, or all that is round a convex hollow.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Solid {
    /// The hull of two spheres, which may coincide.
    Capsule {
        axis: Segment<f64>,
        radius: f64,
        end_radius: f64,
    },
    /// Everything behind a plane with a unit normal.
    Plane {
        point: Vec3,
        normal: Vec3,
    },
    Box(Cuboid),
    /// Everything outside a capsule.
    HollowCapsule {
        axis: Segment<f64>,
        radius: f64,
        end_radius: f64,
    },
    /// Everything outside a box.
    HollowBox(Cuboid),
}

impl Solid {
    /// The radius of the largest ball that fits in its shape, but 0 for a plane.
    #[inline(always)]
    pub(crate) fn radius(&self) -> f64 {
        match *self {
            Self::Capsule { radius, end_radius, .. }
            | Self::HollowCapsule { radius, end_radius, .. } => radius.max(end_radius),
            Self::Box(ref cuboid) | Self::HollowBox(ref cuboid) => cuboid.radius(),
            Self::Plane { .. } => 0.0,
        }
    }

    /// How wide it is, which for a box is from corner to corner.
    #[inline(always)]
    pub(super) fn width(&self) -> f64 {
        match self {
            Self::Box(cuboid) | Self::HollowBox(cuboid) => 2.0 * cuboid.half.length(),
            _ => 2.0 * self.radius(),
        }
    }

    /// Whether a bone can lie on two places of it at once.
    #[inline(always)]
    pub(crate) fn has_edges(&self) -> bool {
        matches!(self, Self::Box(_))
    }

    /// Whether it keeps chains in. The gap along a line is then concave, and otherwise convex.
    #[inline(always)]
    pub(crate) fn is_hollow(&self) -> bool {
        matches!(self, Self::HollowCapsule { .. } | Self::HollowBox(_))
    }

    /// Into how many [pieces](Self::piece) a solver takes it.
    #[inline(always)]
    pub(crate) fn pieces(&self) -> usize {
        if matches!(self, Self::HollowBox(_)) { 6 } else { 1 }
    }

    /// One of the solids that make it up. A solver has one contact with each, and a bone in the
    /// corner of a hollow box needs one with each wall.
    #[inline(always)]
    pub(crate) fn piece(self, index: usize) -> Self {
        match self {
            Self::HollowBox(cuboid) => cuboid.wall(index),
            whole => whole,
        }
    }

    /// Whether something can go in at one side and come out at another. Only then can it touch a
    /// segment whose ends are both clear, or be missed between two steps.
    #[inline(always)]
    pub(crate) fn can_be_crossed(&self) -> bool {
        match self {
            Self::Capsule { .. } | Self::Box(_) => true,
            Self::Plane { .. } | Self::HollowCapsule { .. } | Self::HollowBox(_) => false,
        }
    }

    /// Whether it is as large as its [`radius`](Self::radius) says. Depth in an endless solid is
    /// measured against the bone instead.
    #[inline(always)]
    pub(crate) fn has_size(&self) -> bool {
        !matches!(self, Self::Plane { .. })
    }

    /// The line down its middle, if it is a shape that a limb can have.
    #[inline(always)]
    pub(super) fn axis(&self) -> Option<Segment<f64>> {
        match *self {
            Self::Capsule { axis, .. } => Some(axis),
            _ => None,
        }
    }

    /// The radius at each end of its [`axis`](Self::axis).
    pub(super) fn end_radii(&self) -> [f64; 2] {
        match *self {
            Self::Capsule { radius, end_radius, .. } => [radius, end_radius],
            _ => [0.0; 2],
        }
    }

    /// The same solid, wider by so much at each end of its [`axis`](Self::axis) if it has one.
    pub(crate) fn padded(&self, [start, end]: [f64; 2]) -> Self {
        match *self {
            Self::Capsule { axis, radius, end_radius } => {
                Self::Capsule { axis, radius: radius + start, end_radius: end_radius + end }
            }
            _ => *self,
        }
    }

    /// A sphere, from its centre and its radius.
    #[inline(always)]
    pub(crate) fn ball((centre, radius): (Vec3, f64)) -> Self {
        Self::Capsule { axis: Segment { start: centre, end: centre }, radius, end_radius: radius }
    }

    /// The centre and the radius at each end of its [`axis`](Self::axis).
    pub(crate) fn ends(&self) -> Option<[(Vec3, f64); 2]> {
        let (axis, [start, end]) = (self.axis()?, self.end_radii());
        Some([(axis.start, start), (axis.end, end)])
    }

    /// The same solid round another [`axis`](Self::axis), if it has one.
    pub(super) fn with_axis(&self, axis: Segment<f64>) -> Self {
        match *self {
            Self::Capsule { radius, end_radius, .. } => Self::Capsule { axis, radius, end_radius },
            _ => *self,
        }
    }

    /// The same solid, shifted.
    pub(crate) fn moved(&self, shift: Vec3) -> Self {
        self.carried(|point| point + shift, |direction| direction)
    }

    /// The same solid after a rigid motion, given what that does to a point and to a direction.
    pub(crate) fn carried(
        mut self,
        moved: impl Fn(Vec3) -> Vec3,
        turned: impl Fn(Vec3) -> Vec3,
    ) -> Self {
        match &mut self {
            Self::Capsule { axis, .. } | Self::HollowCapsule { axis, .. } => {
                *axis = Segment { start: moved(axis.start), end: moved(axis.end) };
            }
            Self::Box(Cuboid { centre, frame, .. })
            | Self::HollowBox(Cuboid { centre, frame, .. }) => {
                (*centre, frame.axis, frame.side) =
                    (moved(*centre), turned(frame.axis), turned(frame.side));
            }
            Self::Plane { point, normal } => (*point, *normal) = (moved(*point), turned(*normal)),
        }
        self
    }

    /// Where this pose has the point that a [contact's](super::Contact) `site` stands for.
    #[inline(always)]
    pub(super) fn point_at(&self, site: Vec3) -> Vec3 {
        match self {
            Self::Capsule { axis, .. } | Self::HollowCapsule { axis, .. } => axis.at(site.x),
            Self::Box(cuboid) | Self::HollowBox(cuboid) => cuboid.point_at(site),
            Self::Plane { point, .. } => *point,
        }
    }

    /// The solid `share` of the way to another pose of itself.
    #[inline(always)]
    pub(crate) fn lerp(&self, to: &Self, share: f64) -> Self {
        let mut between = *to;
        match (self, &mut between) {
            (
                Self::Capsule { axis, radius, end_radius }
                | Self::HollowCapsule { axis, radius, end_radius },
                Self::Capsule { axis: to_axis, radius: to_radius, end_radius: to_end_radius }
                | Self::HollowCapsule { axis: to_axis, radius: to_radius, end_radius: to_end_radius },
            ) => {
                *to_axis = axis.lerp(*to_axis, share);
                *to_radius = Real::lerp(*radius, *to_radius, share);
                *to_end_radius = Real::lerp(*end_radius, *to_end_radius, share);
            }
            (Self::Box(from) | Self::HollowBox(from), Self::Box(to) | Self::HollowBox(to)) => {
                *to = from.lerp(to, share);
            }
            (Self::Plane { point, normal }, Self::Plane { point: to_point, normal: to_normal }) => {
                *to_point = point.lerp(*to_point, share);
                *to_normal = normal.lerp(*to_normal, share).unit_or(*to_normal);
            }
            _ => {}
        }
        between
    }
}
