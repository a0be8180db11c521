//! A 3D vector over any [`Real`].

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use glam::DVec3;

use super::{Lanes, Real, TINY, WIDTH};

/// A point or a vector. Over [`Lanes`] it is one per chain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct V3<R> {
    pub x: R,
    pub y: R,
    pub z: R,
}

/// A single vector, in the form that the generic formulas take.
pub(crate) type Vec3 = V3<f64>;

impl Vec3 {
    pub(crate) const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    pub(crate) const X: Self = Self::new(1.0, 0.0, 0.0);
    pub(crate) const Y: Self = Self::new(0.0, 1.0, 0.0);

    /// One vector in each lane of `like`'s type.
    #[inline(always)]
    pub(crate) fn gather<L: Lanes>(like: L, [a, b, c, d]: [Self; WIDTH]) -> V3<L> {
        let (x, y, z) = ([a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y], [a.z, b.z, c.z, d.z]);
        V3::new(like.load(&x), like.load(&y), like.load(&z))
    }

    /// This vector in every lane of `like`'s type.
    #[inline(always)]
    pub(crate) fn splat<R: Real>(self, like: R) -> V3<R> {
        V3::new(like.splat(self.x), like.splat(self.y), like.splat(self.z))
    }
}

impl<R: Real> V3<R> {
    #[inline(always)]
    pub(crate) const fn new(x: R, y: R, z: R) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> R {
        self.z.madd(other.z, self.y.madd(other.y, self.x * other.x))
    }

    /// self·factor + addend.
    #[inline(always)]
    pub(crate) fn madd(self, factor: R, addend: Self) -> Self {
        Self::new(
            self.x.madd(factor, addend.x),
            self.y.madd(factor, addend.y),
            self.z.madd(factor, addend.z),
        )
    }

    /// Not fused, so that a vector times itself is exactly 0.
    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> R {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> R {
        self.length_squared().sqrt()
    }

    /// Multiplies every lane by one number.
    #[inline(always)]
    pub(crate) fn scale(self, factor: f64) -> Self {
        self * self.x.splat(factor)
    }

    #[inline(always)]
    pub(crate) fn lerp(self, to: Self, share: R) -> Self {
        (to - self).madd(share, self)
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    #[inline(always)]
    pub(crate) fn select(mask: R::Mask, if_set: Self, otherwise: Self) -> Self {
        Self::new(
            R::select(mask, if_set.x, otherwise.x),
            R::select(mask, if_set.y, otherwise.y),
            R::select(mask, if_set.z, otherwise.z),
        )
    }

    /// The unit vector along this one, or `fallback` if it has no length.
    #[inline(always)]
    pub(crate) fn unit_or(self, fallback: Self) -> Self {
        let squared = self.length_squared();
        Self::select(squared.above(TINY), self * squared.inverse_sqrt(), fallback)
    }

    /// The part of this vector that is perpendicular to the unit vector `axis`.
    #[inline(always)]
    pub(crate) fn reject(self, axis: Self) -> Self {
        axis.madd(-self.dot(axis), self)
    }

    /// Some unit vector perpendicular to this unit vector (Duff et al. 2017, "Building an
    /// Orthonormal Basis, Revisited").
    #[inline(always)]
    pub(crate) fn perpendicular(self) -> Self {
        let sign = R::select(self.z.below(0.0), self.z.splat(-1.0), self.z.splat(1.0));
        let a = -(sign + self.z).recip();
        Self::new(self.x * self.y * a, sign + self.y * self.y * a, -self.y)
    }

    /// Turns this vector by the shortest arc that takes unit `from` to unit `to`.
    #[inline(always)]
    pub(crate) fn swung(self, from: Self, to: Self) -> Self {
        let along = self.dot(from);
        (self - from * along).carried(from, to) + to * along
    }

    /// [`swung`](Self::swung), for a vector that is perpendicular to `from`.
    ///
    /// A half turn has no shortest arc. It is taken about this vector, which stays as it is.
    #[inline(always)]
    pub(crate) fn carried(self, from: Self, to: Self) -> Self {
        (from + to).madd(-(self.dot(to) / (from.dot(to) + 1.0).at_least(1e-12)), self)
    }
}

impl<L: Lanes> V3<L> {
    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[inline(always)]
    pub(crate) fn set_lane(&mut self, lane: usize, value: Vec3) {
        self.x.set_lane(lane, value.x);
        self.y.set_lane(lane, value.y);
        self.z.set_lane(lane, value.z);
    }
}

impl<R: Real> Add for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<R: Real> Sub for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<R: Real> Mul<R> for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<R: Real> Neg for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<R: Real> AddAssign for V3<R> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<R: Real> SubAssign for V3<R> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl From<DVec3> for Vec3 {
    #[inline(always)]
    fn from(v: DVec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<Vec3> for DVec3 {
    #[inline(always)]
    fn from(v: Vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<Vec3> for [f64; 3] {
    #[inline(always)]
    fn from(v: Vec3) -> Self {
        [v.x, v.y, v.z]
    }
}
