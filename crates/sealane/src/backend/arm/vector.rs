//! One lane in a NEON register.

use core::arch::aarch64::*;

use super::Arm;
use crate::backend::lanes::{BLOCK, Lanes, OneLane, bit_operators};
use crate::backend::short;
use crate::backend::{BlockFunction, Shuffles};

#[derive(Clone, Copy)]
pub(crate) struct Vector<I>(pub(super) uint8x16_t, pub(super) I);

bit_operators!(
    [I: Arm] Vector<I>,
    // SAFETY: this module is built only for targets with NEON.
    |a, b| Self(unsafe { veorq_u8(a.0, b.0) }, a.1),
    // SAFETY: this module is built only for targets with NEON.
    Self(unsafe { vandq_u8(a.0, b.0) }, a.1),
);

impl<I: Arm> Vector<I> {
    #[cfg_attr(optimized, inline(always))]
    fn to_u64s(self) -> (u64, u64) {
        // SAFETY: this module is built only for targets with NEON.
        unsafe {
            let halves = vreinterpretq_u64_u8(self.0);
            (vgetq_lane_u64::<0>(halves), vgetq_lane_u64::<1>(halves))
        }
    }
}

impl<I: Arm> OneLane for Vector<I> {
    #[cfg_attr(optimized, inline(always))]
    fn is_zero(self) -> bool {
        // SAFETY: this module is built only for targets with NEON.
        unsafe { vmaxvq_u32(vreinterpretq_u32_u8(self.0)) == 0 }
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_u64s(isa: I, low: u64, high: u64) -> Self {
        // SAFETY: this module is built only for targets with NEON.
        Self(
            unsafe { vcombine_u8(vcreate_u8(low), vcreate_u8(high)) },
            isa,
        )
    }
}

impl<I: Arm> Lanes for Vector<I> {
    type Isa = I;

    const LANES: usize = 1;

    #[cfg_attr(optimized, inline(always))]
    fn isa(self) -> I {
        self.1
    }

    #[cfg_attr(optimized, inline(always))]
    fn load(isa: I, bytes: &[u8]) -> Self {
        // SAFETY: the slice has 16 bytes.
        Self(unsafe { vld1q_u8(bytes[..BLOCK].as_ptr()) }, isa)
    }

    #[cfg_attr(optimized, inline(always))]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: the slice has 16 bytes.
        unsafe { vst1q_u8(bytes[..BLOCK].as_mut_ptr(), self.0) }
    }

    #[cfg_attr(optimized, inline(always))]
    fn load_partial(isa: I, bytes: &[u8]) -> Self {
        let (low, high) = short::load(bytes);
        Self::from_u64s(isa, low, high)
    }

    #[cfg_attr(optimized, inline(always))]
    fn store_partial(self, bytes: &mut [u8]) {
        let (low, high) = self.to_u64s();
        short::store(low, high, bytes);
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
    fn apply<F: BlockFunction>(self, after: Self) -> Self {
        F::with_shuffles(self, after)
    }

    #[cfg_attr(optimized, inline(always))]
    fn round(self, after: Self) -> Self {
        Self::zero(self.1).xor_round(self, after)
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor_round(self, before: Self, after: Self) -> Self {
        // SAFETY: the token vouches for the AES instructions.
        Self(unsafe { vaesmcq_u8(vaeseq_u8(self.0, before.0)) }, self.1) ^ after
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor3(self, b: Self, c: Self) -> Self {
        if I::EOR3 {
            // SAFETY: the token vouches for the SHA-3 instructions.
            Self(unsafe { veor3q_u8(self.0, b.0, c.0) }, self.1)
        } else {
            self ^ b ^ c
        }
    }
}

impl<I: Arm> Shuffles for Vector<I> {
    #[cfg_attr(optimized, inline(always))]
    fn shuffle(self, indices: Self) -> Self {
        // SAFETY: this module is built only for targets with NEON.
        Self(unsafe { vqtbl1q_u8(self.0, indices.0) }, self.1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn nibbles(self) -> (Self, Self) {
        // SAFETY: this module is built only for targets with NEON.
        let high = Self(unsafe { vshrq_n_u8::<4>(self.0) }, self.1);
        (high, self & Self::splat(self.1, &[0x0f; BLOCK]))
    }

    #[cfg_attr(optimized, inline(always))]
    fn zip_halves(self, other: Self) -> (Self, Self) {
        // SAFETY: this module is built only for targets with NEON.
        unsafe {
            let firsts = vcombine_u8(vget_low_u8(self.0), vget_low_u8(other.0));
            let seconds = vcombine_u8(vget_high_u8(self.0), vget_high_u8(other.0));
            (Self(firsts, self.1), Self(seconds, self.1))
        }
    }
}
