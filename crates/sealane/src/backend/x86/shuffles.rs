//! Byte shuffles at each register width.

use core::arch::x86_64::*;

use super::{Vaes, X86, Xmm, Ymm, Zmm};
use crate::backend::{BLOCK, Lanes, Shuffles};

macro_rules! shuffles {
    ([$($generics:tt)*] $vector:ty, $shuffle:ident, $shift:ident, $firsts:ident, $seconds:ident) => {
        impl<$($generics)*> Shuffles for $vector {
            #[cfg_attr(optimized, inline(always))]
            fn shuffle(self, indices: Self) -> Self {
                // SAFETY: the token vouches for SSSE3, AVX2 or AVX-512BW, as this width needs.
                Self(unsafe { $shuffle(self.0, indices.0) }, self.1)
            }

            #[cfg_attr(optimized, inline(always))]
            fn nibbles(self) -> (Self, Self) {
                let mask = Self::splat(self.1, &[0x0f; BLOCK]);
                // SAFETY: as in `shuffle`.
                (Self(unsafe { $shift::<4>(self.0) }, self.1) & mask, self & mask)
            }

            #[cfg_attr(optimized, inline(always))]
            fn zip_halves(self, other: Self) -> (Self, Self) {
                // SAFETY: as in `shuffle`.
                unsafe { (Self($firsts(self.0, other.0), self.1), Self($seconds(self.0, other.0), self.1)) }
            }
        }
    };
}

shuffles!([I: X86] Xmm<I>, _mm_shuffle_epi8, _mm_srli_epi16, _mm_unpacklo_epi64, _mm_unpackhi_epi64);
shuffles!([I: Vaes] Ymm<I>, _mm256_shuffle_epi8, _mm256_srli_epi16, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64);
shuffles!([] Zmm, _mm512_shuffle_epi8, _mm512_srli_epi16, _mm512_unpacklo_epi64, _mm512_unpackhi_epi64);
