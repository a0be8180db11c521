//! [`Lanes`] on `fearless_simd`, and the choice of instructions at run time.

use std::hint::black_box;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, mask64x4};

use super::{Lanes, Mask, Real, WIDTH};

/// Work that is generic over the lane type.
pub(crate) trait WithLanes {
    type Output;

    fn run<L: Lanes>(self, zero: L) -> Self::Output;
}

/// The instructions to solve with. Each one is a copy of the solvers in the binary, so there are
/// only two: AVX-512 adds nothing to four lanes, and SSE4 little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InstructionSet {
    /// AVX2 where the CPU has it, else the portable set.
    Best,
    /// What every CPU of the target has: SSE2 on x86-64, NEON on Arm, else scalars.
    #[cfg(test)]
    Portable,
}

impl InstructionSet {
    pub(crate) fn run<W: WithLanes>(self, work: W) -> W::Output {
        #[cfg(target_arch = "x86_64")]
        {
            let level = Level::new();
            match level.as_avx2().filter(|_| self == Self::Best) {
                Some(avx2) => work.run(Wide::zero(avx2)),
                None => work.run(Wide::zero(level.as_sse2().expect("x86-64 includes SSE2"))),
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(Level::new(), simd => work.run(Wide::zero(simd)))
    }
}

#[derive(Clone, Copy, Debug)]
struct Wide<S: Simd>(f64x4<S>);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self(f64x4::splat(simd, 0.0))
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident),*) => {$(
        impl<S: Simd> $trait for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Simd> $trait<f64> for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self(self.0.$method(other))
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> AddAssign for Wide<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl<S: Simd> SubAssign for Wide<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        self.0 -= other.0;
    }
}

impl<S: Simd> Real for Wide<S> {
    type Mask = mask64x4<S>;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        Self(f64x4::splat(self.0.simd, value))
    }

    #[inline(always)]
    fn madd(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, if_set: Self, otherwise: Self) -> Self {
        Self(mask.select(if_set.0, otherwise.0))
    }
}

impl<S: Simd> Mask for mask64x4<S> {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.to_bitmask() as u32
    }
}

impl<S: Simd> Lanes for Wide<S> {
    #[inline(always)]
    fn load(self, values: &[f64; WIDTH]) -> Self {
        Self(f64x4::load_array_ref(self.0.simd, values))
    }

    #[inline(always)]
    fn to_array(self) -> [f64; WIDTH] {
        self.0.to_array()
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.0.as_array()[lane]
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, value: f64) {
        self.0.as_mut_array()[lane] = value;
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; WIDTH]) -> [Self; WIDTH] {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = a.0.simd.level().as_avx2() {
            let rows = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
            let [x, y, z, w] = super::avx2::transpose(avx2, rows);
            return [a.load(&x), a.load(&y), a.load(&z), a.load(&w)];
        }
        let (ac_low, ac_high) = a.0.interleave(c.0);
        let (bd_low, bd_high) = b.0.interleave(d.0);
        let (x, y) = ac_low.interleave(bd_low);
        let (z, w) = ac_high.interleave(bd_high);
        [Self(x), Self(y), Self(z), Self(w)]
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn prefetch<T>(self, address: *const T) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.0.simd.level().as_avx2() {
            super::avx2::prefetch(avx2, address.cast());
        }
    }

    #[inline(always)]
    fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.simd.vectorize(
            #[inline(always)]
            || {
                // A vector on the stack makes the compiler align it. Otherwise spilled registers
                // straddle cache lines or pages, in some runs and not in others.
                black_box(&self.splat(0.0));
                work()
            },
        )
    }
}
