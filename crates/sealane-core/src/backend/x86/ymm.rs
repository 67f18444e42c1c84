//! Two lanes in a 256-bit register.

use core::arch::asm;
use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use super::xmm::Xmm;
use super::{Vaes, XOR3, element_mask, masked_source, masked_target, pin_ymm};
use crate::backend::BlockFunction;
use crate::backend::lanes::{BLOCK, Block, Lanes, MAX_LANES, RUN_BLOCKS, bit_operators};

#[derive(Clone, Copy)]
pub struct Ymm<I>(pub(super) __m256i, pub(super) I);

bit_operators!(
    [I: Vaes] Ymm<I>,
    // SAFETY: the token vouches for AVX2.
    |a, b| Self(unsafe { _mm256_xor_si256(a.0, b.0) }, a.1),
    // SAFETY: the token vouches for AVX2.
    Self(unsafe { _mm256_and_si256(a.0, b.0) }, a.1),
);

/// On Zen 3 an insert takes a turn from an AES unit, while a broadcast from memory and a blend do
/// not. The empty assembly keeps the compiler from turning those two back into an insert.
#[inline]
#[target_feature(enable = "avx2")]
fn join_loaded(low: __m128i, high: __m128i) -> __m256i {
    let mut high = _mm256_broadcastsi128_si256(high);
    // SAFETY: the block has no instruction.
    unsafe {
        asm!("/* {} */", inout(ymm_reg) high, options(pure, nomem, nostack, preserves_flags))
    };
    _mm256_blend_epi32::<0xf0>(_mm256_castsi128_si256(low), high)
}

/// # Safety
///
/// `target` must be valid for writes.
#[inline]
#[target_feature(enable = "avx")]
unsafe fn store_both(first: __m256i, second: __m256i, target: *mut [Block; RUN_BLOCKS]) {
    // SAFETY: the block writes only `target`, which the caller vouches for.
    unsafe {
        asm!(
            "vmovups [{target}], {}",
            "vmovups [{target} + 32], {}",
            in(ymm_reg) first,
            in(ymm_reg) second,
            target = in(reg) target,
            options(nostack, preserves_flags),
        );
    }
}

impl<I: Vaes> Lanes for Ymm<I> {
    type Isa = I;

    const LANES: usize = 2;
    const TRANSPOSES: bool = !I::AVX512;
    const STORES_RUNS: bool = !I::AVX512;

    #[cfg_attr(optimized, inline(always))]
    fn isa(self) -> I {
        self.1
    }

    #[cfg_attr(optimized, inline(always))]
    fn load(isa: I, bytes: &[u8]) -> Self {
        let source = bytes[..Self::BYTES].as_ptr().cast::<__m256i>();
        // SAFETY: the slice has 32 bytes.
        Self(unsafe { source.read_unaligned() }, isa)
    }

    #[cfg_attr(optimized, inline(always))]
    fn store(self, bytes: &mut [u8]) {
        let target = bytes[..Self::BYTES].as_mut_ptr().cast::<__m256i>();
        // SAFETY: the slice has 32 bytes.
        unsafe { target.write_unaligned(self.0) }
    }

    #[cfg_attr(optimized, inline(always))]
    unsafe fn store_run([a, b, ..]: [Self; RUN_BLOCKS], target: *mut [Block; RUN_BLOCKS]) {
        // SAFETY: the token vouches for AVX, and the caller for `target`.
        unsafe { store_both(a.0, b.0, target) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn load_partial(isa: I, bytes: &[u8]) -> Self {
        if I::AVX512 {
            // SAFETY: the token vouches for AVX-512 and BMI2, and the mask ends with the slice.
            unsafe {
                let (source, mask) = masked_source(bytes);
                Self(_mm256_maskz_loadu_epi8(mask as u32, source), isa)
            }
        } else {
            let (low, high) = bytes.split_at(bytes.len().min(BLOCK));
            Self::from_lanes(&[Xmm::load_partial(isa, low), Xmm::load_partial(isa, high)])
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn store_partial(self, bytes: &mut [u8]) {
        if I::AVX512 {
            let spare = &mut MaybeUninit::uninit();
            // SAFETY: the token vouches for AVX-512 and BMI2, and the mask ends with the slice.
            unsafe {
                let (target, mask) = masked_target(bytes, spare);
                _mm256_mask_storeu_epi8(target, mask as u32, self.0)
            }
        } else {
            let (low, high) = bytes.split_at_mut(bytes.len().min(BLOCK));
            self.lane(0).store_partial(low);
            self.lane(1).store_partial(high);
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_lanes(lanes: &[Xmm<I>]) -> Self {
        // SAFETY: the token vouches for AVX2.
        Self(
            unsafe { _mm256_set_m128i(lanes[1].0, lanes[0].0) },
            lanes[0].1,
        )
    }

    #[cfg_attr(optimized, inline(always))]
    fn gather(isa: I, sources: &[&[u8]]) -> Self {
        let (low, high) = (Xmm::load(isa, sources[0]), Xmm::load(isa, sources[1]));
        // SAFETY: the token vouches for AVX2.
        Self(unsafe { join_loaded(low.0, high.0) }, isa)
    }

    #[cfg_attr(optimized, inline(always))]
    fn lane(self, index: usize) -> Xmm<I> {
        // SAFETY: both types are 32 bytes for which any value is valid.
        let lanes = unsafe { core::mem::transmute::<__m256i, [__m128i; 2]>(self.0) };
        Xmm(lanes[index], self.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn select(self, lanes: u8, other: Self) -> Self {
        let chosen = if I::AVX512 {
            // SAFETY: the token vouches for AVX-512.
            unsafe { _mm256_mask_blend_epi64(element_mask(lanes), other.0, self.0) }
        } else {
            let (low, high) = (-i64::from(lanes & 1), -i64::from(lanes >> 1 & 1));
            // SAFETY: the token vouches for AVX2.
            unsafe { _mm256_blendv_epi8(other.0, self.0, _mm256_set_epi64x(high, high, low, low)) }
        };
        Self(chosen, self.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn transpose([a, b, c, d]: [Self; MAX_LANES]) -> [Self; MAX_LANES] {
        // SAFETY: the token vouches for AVX2.
        let (lows, highs) = unsafe {
            (
                _mm256_permute2x128_si256::<0x20>(a.0, b.0),
                _mm256_permute2x128_si256::<0x31>(a.0, b.0),
            )
        };
        [Self(lows, a.1), Self(highs, a.1), c, d]
    }

    #[cfg_attr(optimized, inline(always))]
    fn pinned(self) -> Self {
        // SAFETY: the token vouches for AVX.
        Self(unsafe { pin_ymm(self.0) }, self.1)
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
                unsafe { _mm256_ternarylogic_epi64::<XOR3>(self.0, b.0, c.0) },
                self.1,
            )
        } else {
            self ^ b ^ c
        }
    }
}
