//! Four lanes in a 512-bit register.

use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use super::xmm::Xmm;
use super::{Vaes512, XOR3, element_mask, masked_source, masked_target, pin_zmm};
use crate::backend::BlockFunction;
use crate::backend::lanes::{Lanes, MAX_LANES, bit_operators};

#[derive(Clone, Copy)]
pub struct Zmm(pub(super) __m512i, pub(super) Vaes512);

bit_operators!(
    [] Zmm,
    // SAFETY: the token vouches for AVX-512.
    |a, b| Self(unsafe { _mm512_xor_si512(a.0, b.0) }, a.1),
    // SAFETY: the token vouches for AVX-512.
    Self(unsafe { _mm512_and_si512(a.0, b.0) }, a.1),
);

impl Zmm {
    /// Bit `i` of each byte becomes the XOR of that byte's bits in `rows[i]`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn map_bits(self, rows: [u8; 8]) -> Self {
        // SAFETY: the token vouches for AVX-512 and GFNI.
        let mapped = unsafe {
            let matrix = _mm512_set1_epi64(i64::from_be_bytes(rows));
            _mm512_gf2p8affine_epi64_epi8::<0>(self.0, matrix)
        };
        Self(mapped, self.1)
    }
}

impl Lanes for Zmm {
    type Isa = Vaes512;

    const LANES: usize = 4;
    const TRANSPOSES: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn isa(self) -> Vaes512 {
        self.1
    }

    #[cfg_attr(optimized, inline(always))]
    fn load(isa: Vaes512, bytes: &[u8]) -> Self {
        let source = bytes[..Self::BYTES].as_ptr().cast::<__m512i>();
        // SAFETY: the slice has 64 bytes.
        Self(unsafe { source.read_unaligned() }, isa)
    }

    #[cfg_attr(optimized, inline(always))]
    fn store(self, bytes: &mut [u8]) {
        let target = bytes[..Self::BYTES].as_mut_ptr().cast::<__m512i>();
        // SAFETY: the slice has 64 bytes.
        unsafe { target.write_unaligned(self.0) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn load_partial(isa: Vaes512, bytes: &[u8]) -> Self {
        // SAFETY: the token vouches for AVX-512 and BMI2, and the mask ends with the slice.
        unsafe {
            let (source, mask) = masked_source(bytes);
            Self(_mm512_maskz_loadu_epi8(mask, source), isa)
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn store_partial(self, bytes: &mut [u8]) {
        let spare = &mut MaybeUninit::uninit();
        // SAFETY: the token vouches for AVX-512 and BMI2, and the mask ends with the slice.
        unsafe {
            let (target, mask) = masked_target(bytes, spare);
            _mm512_mask_storeu_epi8(target, mask, self.0)
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_lanes(lanes: &[Xmm<Vaes512>]) -> Self {
        // SAFETY: the token vouches for AVX-512.
        let joined = unsafe {
            let one = _mm512_castsi128_si512(lanes[0].0);
            let two = _mm512_inserti32x4::<1>(one, lanes[1].0);
            let three = _mm512_inserti32x4::<2>(two, lanes[2].0);
            _mm512_inserti32x4::<3>(three, lanes[3].0)
        };
        Self(joined, lanes[0].1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn lane(self, index: usize) -> Xmm<Vaes512> {
        // SAFETY: both types are 64 bytes for which any value is valid.
        let lanes = unsafe { core::mem::transmute::<__m512i, [__m128i; 4]>(self.0) };
        Xmm(lanes[index], self.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn broadcast(block: Xmm<Vaes512>) -> Self {
        // SAFETY: the token vouches for AVX-512.
        Self(unsafe { _mm512_broadcast_i32x4(block.0) }, block.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn select(self, lanes: u8, other: Self) -> Self {
        // SAFETY: the token vouches for AVX-512.
        Self(
            unsafe { _mm512_mask_blend_epi64(element_mask(lanes), other.0, self.0) },
            self.1,
        )
    }

    #[cfg_attr(optimized, inline(always))]
    fn transpose([a, b, c, d]: [Self; MAX_LANES]) -> [Self; MAX_LANES] {
        const LOW_HALVES: i32 = 0b01_00_01_00;
        const HIGH_HALVES: i32 = 0b11_10_11_10;
        const EVEN_LANES: i32 = 0b10_00_10_00;
        const ODD_LANES: i32 = 0b11_01_11_01;
        // SAFETY: the token vouches for AVX-512.
        unsafe {
            let ab_low = _mm512_shuffle_i64x2::<LOW_HALVES>(a.0, b.0);
            let ab_high = _mm512_shuffle_i64x2::<HIGH_HALVES>(a.0, b.0);
            let cd_low = _mm512_shuffle_i64x2::<LOW_HALVES>(c.0, d.0);
            let cd_high = _mm512_shuffle_i64x2::<HIGH_HALVES>(c.0, d.0);
            [
                Self(_mm512_shuffle_i64x2::<EVEN_LANES>(ab_low, cd_low), a.1),
                Self(_mm512_shuffle_i64x2::<ODD_LANES>(ab_low, cd_low), a.1),
                Self(_mm512_shuffle_i64x2::<EVEN_LANES>(ab_high, cd_high), a.1),
                Self(_mm512_shuffle_i64x2::<ODD_LANES>(ab_high, cd_high), a.1),
            ]
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn pinned(self) -> Self {
        // SAFETY: the token vouches for AVX-512.
        Self(unsafe { pin_zmm(self.0) }, self.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn apply<F: BlockFunction>(self, after: Self) -> Self {
        F::with_shuffles(self, after)
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor3(self, b: Self, c: Self) -> Self {
        // SAFETY: the token vouches for AVX-512.
        Self(
            unsafe { _mm512_ternarylogic_epi64::<XOR3>(self.0, b.0, c.0) },
            self.1,
        )
    }
}
