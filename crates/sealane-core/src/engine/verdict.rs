//! Comparing tags, and the branches on the result, which is public.
//!
//! The constant-time check exempts this file, and no other.

use subtle::ConstantTimeEq;

use super::{Direction, Message, Verdict};
use crate::aes::bytes::Bytes;
use crate::backend::{BLOCK, OneLane};

/// Compares the message's claimed tag, of up to a block, with the computed one, and sets the verdict.
#[cfg_attr(optimized, inline(always))]
pub(super) fn verify_tag<D: Direction, B: OneLane>(message: &mut Message<'_, D>, computed: B) {
    let (isa, claimed) = (computed.isa(), message.tag.as_ref());
    let difference = if claimed.len() == BLOCK {
        computed ^ B::load(isa, claimed)
    } else {
        assert!(claimed.len() < BLOCK);
        (computed ^ B::load_partial(isa, claimed)).truncate(claimed.len())
    };
    publish_verdict(message, difference.is_zero());
}

/// Like [`verify_tag`], for a claimed tag of 0, 16 or 32 bytes.
#[cfg_attr(optimized, inline(always))]
pub(super) fn verify_whole_blocks<D: Direction, B: OneLane>(
    message: &mut Message<'_, D>,
    [first, second]: [B; 2],
) {
    let (isa, claimed) = (first.isa(), message.tag.as_ref());
    let difference = if claimed.len() == BLOCK {
        first ^ B::load(isa, claimed)
    } else if claimed.len() == 2 * BLOCK {
        (first ^ B::load(isa, claimed)).or(second ^ B::load(isa, &claimed[BLOCK..]))
    } else {
        assert!(claimed.is_empty());
        B::zero(isa)
    };
    publish_verdict(message, difference.is_zero());
}

/// The same comparison for tags in memory. Tags of different sizes do not match.
#[inline]
pub fn tags_match(computed: &[u8], claimed: &[u8]) -> bool {
    declassify(computed.ct_eq(claimed).unwrap_u8() == 1)
}

#[inline(always)]
pub fn publish_verdict<D: Direction>(message: &mut Message<'_, D>, authentic: bool) {
    if authentic {
        message.verdict = Verdict::Done;
    } else {
        // The barrier keeps this a branch, so that the verdict does not count as a secret.
        core::hint::black_box(());
        message.verdict = Verdict::Rejected;
    }
}

/// Turns a fact that came from secrets into a public one: the result comes from the path taken.
#[inline(never)]
pub fn declassify(fact: bool) -> bool {
    if fact {
        return core::hint::black_box(true);
    }
    false
}
