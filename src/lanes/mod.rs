//! Numbers that are one `f64` or several side by side, so that each formula is written once.
//!
//! Solvers put one chain in each lane. Lanes never mix, so a chain gets the same bits in any lane.
//!
//! Vector instructions are enabled per function. Code over [`Lanes`] must therefore be
//! `#[inline(always)]` all the way up to a [`wide!`].

#[cfg(target_arch = "x86_64")]
mod avx2;
mod frame;
mod simd;
mod vector;

use std::fmt::Debug;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

pub(crate) use frame::Frame;
pub(crate) use simd::{InstructionSet, WithLanes};
pub(crate) use vector::{V3, Vec3};

/// Runs an expression with vector instructions enabled: those of `owner.zero`'s type.
macro_rules! wide {
    ($owner:expr, $work:expr) => {
        $owner.zero.vectorize(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use wide;

/// How many chains are solved side by side.
pub(crate) const WIDTH: usize = 4;

/// Guards a denominator. It is below the square of any length that a scene can hold.
pub(crate) const TINY: f64 = 1e-200;

/// An `f64`, or one per lane.
pub(crate) trait Real:
    Copy
    + Debug
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Mask: Mask;

    /// A constant of the same type. `self` only proves that the CPU has the instructions.
    fn splat(self, value: f64) -> Self;
    /// self·factor + addend. Lanes round once if their instructions can, and `f64` always twice.
    fn madd(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// Unspecified for NaN, like the instruction.
    fn min(self, other: Self) -> Self;
    /// Unspecified for NaN, like the instruction.
    fn max(self, other: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_set: Self, otherwise: Self) -> Self;

    #[inline(always)]
    fn below(self, limit: f64) -> Self::Mask {
        self.less(self.splat(limit))
    }

    #[inline(always)]
    fn above(self, limit: f64) -> Self::Mask {
        self.splat(limit).less(self)
    }

    #[inline(always)]
    fn at_least(self, limit: f64) -> Self {
        self.max(self.splat(limit))
    }

    #[inline(always)]
    fn at_most(self, limit: f64) -> Self {
        self.min(self.splat(limit))
    }

    /// Clamps to between 0 and 1.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.at_least(0.0).at_most(1.0)
    }

    /// 1 − self.
    #[inline(always)]
    fn complement(self) -> Self {
        self.splat(1.0) - self
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }

    /// 1/√self. In this form the division need not wait for the root.
    #[inline(always)]
    fn inverse_sqrt(self) -> Self {
        self.sqrt() * self.recip()
    }

    #[inline(always)]
    fn lerp(self, to: Self, share: Self) -> Self {
        (to - self).madd(share, self)
    }
}

/// A `bool`, or one per lane.
pub(crate) trait Mask:
    Copy + Send + Sync + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// One bit per lane, with lane 0 lowest.
    fn bits(self) -> u32;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    fn has(self, lane: usize) -> bool {
        self.bits() >> lane & 1 != 0
    }

    /// The lanes that are set.
    #[inline(always)]
    fn lanes(self) -> impl Iterator<Item = usize> {
        let bits = self.bits();
        (0..WIDTH).filter(move |lane| bits >> lane & 1 != 0)
    }
}

/// Marks a branch as rare, so that the usual case runs straight on and keeps its registers. It is
/// `std::hint::cold_path`, which needs Rust 1.95.
#[cold]
#[inline]
pub(crate) fn cold_path() {}

/// [`WIDTH`] values in a vector register.
pub(crate) trait Lanes: Real {
    fn load(self, values: &[f64; WIDTH]) -> Self;
    fn to_array(self) -> [f64; WIDTH];
    fn lane(&self, lane: usize) -> f64;
    fn set_lane(&mut self, lane: usize, value: f64);
    /// Swaps rows for columns: one value per chain in, one chain per value out.
    fn transpose(rows: [Self; WIDTH]) -> [Self; WIDTH];
    /// Asks the CPU to start loading the cache line at `address`, which need not be valid.
    fn prefetch<T>(self, address: *const T);
    /// Runs an `#[inline(always)]` closure with this type's instructions enabled.
    fn vectorize<T>(self, work: impl FnOnce() -> T) -> T;

    #[inline(always)]
    fn no_lanes(self) -> Self::Mask {
        self.splat(0.0).above(0.0)
    }

    #[inline(always)]
    fn all_lanes(self) -> Self::Mask {
        !self.no_lanes()
    }

    /// The mask of the lanes for which `is_set` holds.
    #[inline(always)]
    fn mask(self, mut is_set: impl FnMut(usize) -> bool) -> Self::Mask {
        self.load(&std::array::from_fn(|lane| f64::from(is_set(lane)))).above(0.0)
    }
}

/// A [`Real`] whose formulas can be kept out of their callers.
pub(crate) trait Outlined: Real {
    /// Runs an `#[inline(always)]` closure in a function of its own, with this type's instructions
    /// enabled. A long, rare formula then costs its callers no room.
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T;
}

impl<L: Lanes> Outlined for L {
    #[inline(never)]
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        self.vectorize(work)
    }
}

impl Outlined for f64 {
    #[inline(never)]
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn madd(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn select(mask: bool, if_set: Self, otherwise: Self) -> Self {
        if mask { if_set } else { otherwise }
    }
}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self)
    }
}
