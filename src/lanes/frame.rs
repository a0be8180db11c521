//! A bone's orientation, as its axis and one side.

use glam::{DMat3, DQuat, DVec3};

use super::{Lanes, Mask, Real, TINY, V3, Vec3, cold_path};

/// A right-handed orthonormal frame with X along a bone.
///
/// It comes from where the joints are, not from their local axes, so mirrored and re-oriented
/// rigs all look alike to a solver. Which perpendicular serves as the side changes no result.
/// Two vectors beat a quaternion here, because swing and twist act on them directly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame<R> {
    /// From the joint to the bone's tip.
    pub axis: V3<R>,
    /// Perpendicular to the axis, and turning with the joint.
    pub side: V3<R>,
}

impl<R: Real> Frame<R> {
    #[inline(always)]
    pub(crate) fn identity(like: R) -> Self {
        Self { axis: Vec3::X.splat(like), side: Vec3::Y.splat(like) }
    }

    /// The frame along the unit vector `axis` whose side is nearest to `side`.
    #[inline(always)]
    pub(crate) fn along(axis: V3<R>, side: V3<R>) -> Self {
        let upright = side.reject(axis);
        let squared = upright.length_squared();
        let mut unit = upright * squared.inverse_sqrt();
        // What is left of a side that lies along the axis is rounding error.
        let is_lost = squared.less(side.length_squared() * 1e-12 + TINY);
        if is_lost.any() {
            cold_path();
            unit = V3::select(is_lost, axis.perpendicular(), unit);
        }
        Self { axis, side: unit }
    }

    /// The third axis: `axis` × `side`, which are never parallel, so it can be fused.
    #[inline(always)]
    pub(crate) fn normal(self) -> V3<R> {
        let (a, s) = (self.axis, self.side);
        V3::new(
            a.y.madd(s.z, -(a.z * s.y)),
            a.z.madd(s.x, -(a.x * s.z)),
            a.x.madd(s.y, -(a.y * s.x)),
        )
    }

    /// Takes a vector out of this frame.
    #[inline(always)]
    pub(crate) fn to_world(self, local: V3<R>) -> V3<R> {
        self.normal().madd(local.z, self.side.madd(local.y, self.axis * local.x))
    }

    /// Takes a vector into this frame.
    #[inline(always)]
    pub(crate) fn to_local(self, world: V3<R>) -> V3<R> {
        V3::new(self.axis.dot(world), self.side.dot(world), self.normal().dot(world))
    }

    /// Takes a frame out of this one.
    #[inline(always)]
    pub(crate) fn then(self, local: Self) -> Self {
        Self { axis: self.to_world(local.axis), side: self.to_world(local.side) }
    }

    /// Takes a frame into this one: the inverse of [`then`](Self::then).
    #[inline(always)]
    pub(crate) fn relative(self, world: Self) -> Self {
        Self { axis: self.to_local(world.axis), side: self.to_local(world.side) }
    }

    /// This frame, turned by the shortest arc onto the unit vector `axis`.
    #[inline(always)]
    pub(crate) fn aimed(self, axis: V3<R>) -> Self {
        Self::along(axis, self.side.carried(self.axis, axis))
    }

    /// Blends the swing, then the roll that is left once both frames are on the blended axis.
    #[inline(always)]
    pub(crate) fn blend(self, to: Self, share: R) -> Self {
        let axis = self.axis.lerp(to.axis, share).unit_or(to.axis);
        let from_side = self.side.carried(self.axis, axis);
        Self::along(axis, from_side.lerp(to.side.carried(to.axis, axis), share))
    }

    #[inline(always)]
    pub(crate) fn select(mask: R::Mask, if_set: Self, otherwise: Self) -> Self {
        Self {
            axis: V3::select(mask, if_set.axis, otherwise.axis),
            side: V3::select(mask, if_set.side, otherwise.side),
        }
    }
}

impl<L: Lanes> Frame<L> {
    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Frame<f64> {
        Frame { axis: self.axis.lane(lane), side: self.side.lane(lane) }
    }

    #[inline(always)]
    pub(crate) fn set_lane(&mut self, lane: usize, frame: Frame<f64>) {
        self.axis.set_lane(lane, frame.axis);
        self.side.set_lane(lane, frame.side);
    }
}

impl From<Frame<f64>> for DQuat {
    fn from(frame: Frame<f64>) -> Self {
        let axes = DMat3::from_cols(frame.axis.into(), frame.side.into(), frame.normal().into());
        Self::from_mat3(&axes).normalize()
    }
}

impl From<DQuat> for Frame<f64> {
    fn from(turn: DQuat) -> Self {
        Self { axis: (turn * DVec3::X).into(), side: (turn * DVec3::Y).into() }
    }
}
