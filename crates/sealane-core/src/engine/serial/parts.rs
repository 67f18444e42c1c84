//! Wide ciphers on narrow registers. Their lanes are independent, so a state that would spill runs
//! a part of its lanes at a time.

use super::{IsaFor, Word, suits_registers};
use crate::backend::{BLOCK, Degree, Isa, Lanes, MAX_LANES, Residue};
use crate::engine::Cipher;
use crate::engine::any_width::{AnyWidth, enter};

/// Runs `work` with the widest part of one message's lanes that suits the registers.
#[inline(always)]
pub(super) fn enter_by_parts<C: Cipher, I: Isa>(isa: I, work: impl AnyWidth) -> Residue {
    let isa = C::Degree::isa(isa);
    if const { suits_registers::<C, Word<C, I>>() } {
        enter::<Word<C, I>>(isa, work)
    } else if const { suits_registers::<C, <IsaFor<C, I> as Isa>::X2>() } {
        enter::<<IsaFor<C, I> as Isa>::X2>(isa, work)
    } else {
        enter::<<IsaFor<C, I> as Isa>::X1>(isa, work)
    }
}

/// The same, and wipes after it.
#[inline(always)]
pub(super) fn run_by_parts<C: Cipher, I: Isa>(isa: I, work: impl AnyWidth) {
    C::Degree::isa(isa).wipe(enter_by_parts::<C, I>(isa, work));
}

/// How many vectors `V` one message's lanes fill.
pub(super) const fn parts<C: Cipher, V: Lanes>() -> usize {
    C::Degree::LANES.div_ceil(V::LANES)
}

/// What sets the lanes of a wide cipher apart: in lane `i` of `D`, the bytes `i` and `D - 1`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn lane_labels<C: Cipher, V: Lanes>(isa: V::Isa, part: usize) -> V {
    if const { C::Degree::LANES == 1 } {
        return V::zero(isa);
    }
    let labels = const {
        let (mut labels, mut lane) = ([[0; BLOCK]; MAX_LANES], 0);
        while lane < C::Degree::LANES {
            (labels[lane][0], labels[lane][1]) = (lane as u8, C::Degree::LANES as u8 - 1);
            lane += 1;
        }
        labels
    };
    V::load(isa, &labels.as_flattened()[part * V::BYTES..])
}
