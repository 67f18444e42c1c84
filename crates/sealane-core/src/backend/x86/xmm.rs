//! One lane in a 128-bit register.

use core::arch::asm;
use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use super::{X86, XOR3, masked_source, masked_target, pin_xmm};
use crate::backend::lanes::{BLOCK, Lanes, OneLane, RUN_BLOCKS, bit_operators};
use crate::backend::short;
use crate::backend::{Block, BlockFunction, NOTHING, Operations};

/// For 8 to 15 bytes, the pattern that makes them of their first 8 and their last 8.
const JOIN_HALVES: &[Block; 8] = &{
    let (mut patterns, mut index) = ([[NOTHING; BLOCK]; 8], 0);
    while index < 8 * BLOCK {
        let (len, byte) = (8 + index / BLOCK, index % BLOCK);
        if byte < len {
            patterns[len - 8][byte] = if byte < 8 { byte } else { byte + BLOCK - len } as u8;
        }
        index += 1;
    }
    patterns
};

#[derive(Clone, Copy)]
pub struct Xmm<I>(pub(super) __m128i, pub(super) I);

bit_operators!(
    [I: X86] Xmm<I>,
    // SAFETY: every x86-64 CPU has SSE2.
    |a, b| Self(unsafe { _mm_xor_si128(a.0, b.0) }, a.1),
    // SAFETY: every x86-64 CPU has SSE2.
    Self(unsafe { _mm_and_si128(a.0, b.0) }, a.1),
);

impl<I: X86> OneLane for Xmm<I> {
    #[cfg_attr(optimized, inline(always))]
    fn is_zero(self) -> bool {
        // SAFETY: the token vouches for SSE4.1.
        unsafe { _mm_testz_si128(self.0, self.0) == 1 }
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_u64s(isa: I, low: u64, high: u64) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe { _mm_set_epi64x(high as i64, low as i64) }, isa)
    }

    #[cfg_attr(optimized, inline(always))]
    fn to_u64s(self) -> [u64; 2] {
        // SAFETY: both types are 16 bytes for which any value is valid.
        unsafe { core::mem::transmute::<__m128i, [u64; 2]>(self.0) }
    }
}

impl<I: X86> Lanes for Xmm<I> {
    type Isa = I;

    const LANES: usize = 1;
    const STORES_RUNS: bool = I::AVX && !I::AVX512;

    #[cfg_attr(optimized, inline(always))]
    fn isa(self) -> I {
        self.1
    }

    #[cfg_attr(optimized, inline(always))]
    fn load(isa: I, bytes: &[u8]) -> Self {
        let source = bytes[..BLOCK].as_ptr().cast::<__m128i>();
        // SAFETY: the slice has 16 bytes.
        Self(unsafe { source.read_unaligned() }, isa)
    }

    #[cfg_attr(optimized, inline(always))]
    fn store(self, bytes: &mut [u8]) {
        let target = bytes[..BLOCK].as_mut_ptr().cast::<__m128i>();
        // SAFETY: the slice has 16 bytes.
        unsafe { target.write_unaligned(self.0) }
    }

    #[cfg_attr(optimized, inline(always))]
    unsafe fn store_run([a, b, c, d]: [Self; RUN_BLOCKS], target: *mut [Block; RUN_BLOCKS]) {
        assert!(I::AVX);
        // SAFETY: the token vouches for AVX, and the block writes only `target`, which the caller vouches for.
        unsafe {
            asm!(
                "vmovups [{target}], {}",
                "vmovups [{target} + 16], {}",
                "vmovups [{target} + 32], {}",
                "vmovups [{target} + 48], {}",
                in(xmm_reg) a.0,
                in(xmm_reg) b.0,
                in(xmm_reg) c.0,
                in(xmm_reg) d.0,
                target = in(reg) target,
                options(nostack, preserves_flags),
            );
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn load_partial(isa: I, bytes: &[u8]) -> Self {
        if I::AVX512 {
            // SAFETY: the token vouches for AVX-512 and BMI2, and the mask ends with the slice.
            unsafe {
                let (source, mask) = masked_source(bytes);
                Self(_mm_maskz_loadu_epi8(mask as u16, source), isa)
            }
        } else if bytes.len() >= BLOCK {
            Self::load(isa, bytes)
        } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let halves =
                Self::from_u64s(isa, u64::from_le_bytes(*first), u64::from_le_bytes(*last));
            halves.permute(&JOIN_HALVES[bytes.len() - 8])
        } else {
            let (low, high) = short::load(bytes);
            Self::from_u64s(isa, low, high)
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn store_partial(self, bytes: &mut [u8]) {
        if I::AVX512 {
            let spare = &mut MaybeUninit::uninit();
            // SAFETY: the token vouches for AVX-512 and BMI2, and the mask ends with the slice.
            unsafe {
                let (target, mask) = masked_target(bytes, spare);
                _mm_mask_storeu_epi8(target, mask as u16, self.0)
            }
        } else if bytes.len() >= BLOCK {
            self.store(bytes);
        } else {
            let [low, high] = self.to_u64s();
            short::store(low, high, bytes);
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_lanes(lanes: &[Self]) -> Self {
        lanes[0]
    }

    #[cfg_attr(optimized, inline(always))]
    fn lane(self, _: usize) -> Self {
        self
    }

    #[cfg_attr(optimized, inline(always))]
    fn select(self, lanes: u8, other: Self) -> Self {
        if lanes & 1 == 1 { self } else { other }
    }

    #[cfg_attr(optimized, inline(always))]
    fn pinned(self) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe { pin_xmm(self.0) }, self.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn apply<F: BlockFunction>(self, after: Self) -> Self {
        F::with_shuffles(self, after)
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor3(self, b: Self, c: Self) -> Self {
        if I::AVX512 {
            // SAFETY: the token vouches for AVX-512.
            Self(
                unsafe { _mm_ternarylogic_epi64::<XOR3>(self.0, b.0, c.0) },
                self.1,
            )
        } else {
            self ^ b ^ c
        }
    }
}
