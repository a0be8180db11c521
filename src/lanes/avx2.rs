//! The two things that `fearless_simd` has no good portable form for.

use std::arch::x86_64::{
    _MM_HINT_T1, _mm_prefetch, _mm256_permute2f128_pd, _mm256_unpackhi_pd, _mm256_unpacklo_pd,
};

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, kernel};

kernel!(
    /// Takes 8 shuffles, where interleaving takes 16.
    #[inline(always)]
    pub(super) fn transpose(avx2: Avx2, rows: [[f64; 4]; 4]) -> [[f64; 4]; 4] {
        let [a, b, c, d] = rows.map(|row| f64x4::simd_from(avx2, row).into());
        let (ab_even, ab_odd) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
        let (cd_even, cd_odd) = (_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d));
        let columns = [
            _mm256_permute2f128_pd::<0x20>(ab_even, cd_even),
            _mm256_permute2f128_pd::<0x20>(ab_odd, cd_odd),
            _mm256_permute2f128_pd::<0x31>(ab_even, cd_even),
            _mm256_permute2f128_pd::<0x31>(ab_odd, cd_odd),
        ];
        columns.map(|column| f64x4::simd_from(avx2, column).to_array())
    }
);

kernel!(
    #[inline(always)]
    pub(super) fn prefetch(_avx2: Avx2, address: *const i8) {
        _mm_prefetch::<_MM_HINT_T1>(address);
    }
);
