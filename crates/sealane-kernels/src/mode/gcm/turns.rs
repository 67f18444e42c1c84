//! The main loop: turns of eight registers, with GHASH between the rounds of AES.

use sealane_core::aes::field::Product;
use sealane_core::backend::{InOut, MAX_LANES, prefetch_later_turn};
use sealane_core::unroll::unroll;

use super::gctr::{self, COMMON_ROUNDS, Counters, Rounds, TURN, middle_key, middle_rounds};
use super::{Hash, Key};
use crate::mode::prelude::*;

/// Encryption prefetches only within this many bytes of the end. On Zen 5, prefetching throughout slows
/// a large message with a separate output by a tenth. Decryption gains at every size.
const MOST_PREFETCHED: usize = 16 * 1024;

/// Runs turns until only the end is left of the data, which is longer than a turn. It hashes them
/// all when decrypting, and all but the last when encrypting.
#[cfg_attr(optimized, inline(always))]
pub fn turns<R: Lanes, D: Direction>(
    key: Key<'_>,
    counters: &mut Counters<R>,
    hash: &mut Hash<'_, R>,
    data: &mut InOut<'_>,
) {
    let turn_len = TURN * R::BYTES;
    // Spreading a key over 512 bits takes a turn from a vector unit, and those registers are many.
    // Holding these keys in them gains 6% on Zen 5.
    let mut held = [R::zero(hash.sum.isa()); COMMON_ROUNDS];
    let count = if R::LANES == MAX_LANES {
        COMMON_ROUNDS
    } else {
        0
    };
    unroll!(index < COMMON_ROUNDS, {
        held[index] = middle_key(hash.sum.isa(), key.round_keys, index);
    });
    let held = &held[..count];
    if const { D::DECRYPTS } {
        while data.len() > turn_len {
            prefetch::<R>(data);
            let mut piece = data.take(turn_len);
            let aes = rounds_of_turn(key, held, counters, Some((hash, piece.input())));
            let output = aes.end(key.is_long, Many::load(hash.sum.isa(), piece.input()));
            output.store(piece.output());
        }
    } else {
        let mut piece = data.take(turn_len);
        let mut aes = rounds_of_turn(key, held, counters, None);
        loop {
            let output = aes.end(key.is_long, Many::load(hash.sum.isa(), piece.input()));
            output.store(piece.output());
            if data.len() <= turn_len {
                break;
            }
            if data.len() <= MOST_PREFETCHED {
                prefetch::<R>(data);
            }
            aes = rounds_of_turn(key, held, counters, Some((hash, piece.output())));
            piece = data.take(turn_len);
        }
    }
}

#[inline(always)]
fn prefetch<R: Lanes>(data: &InOut<'_>) {
    // Memory keeps up with registers of one lane.
    if const { R::LANES > 1 } {
        prefetch_later_turn([data.input().as_ptr()], data.len(), TURN * R::BYTES);
    }
}

/// All but the last round for the counters of a turn. A turn of ciphertext is hashed between them.
#[cfg_attr(optimized, inline(always))]
fn rounds_of_turn<'k, R: Lanes>(
    key: Key<'k>,
    held: &[R],
    counters: &mut Counters<R>,
    mut beside: Option<(&mut Hash<'_, R>, &[u8])>,
) -> Rounds<'k, Many<R, TURN>> {
    let blocks = counters.next_turn();
    let mut aes = Rounds::begin(key.round_keys, blocks);
    let mut product = Product::zero(blocks.isa());
    middle_rounds!(key.is_long, |index| {
        match held.get(index) {
            Some(&key) => aes.middle_with(Many([key; TURN])),
            None => aes.middle(index),
        }
        aes.pin();
        if let Some((hash, ciphertext)) = &mut beside {
            if index < TURN {
                product = hash.add_step::<TURN>(product, ciphertext, index);
            } else if index == TURN {
                hash.reduce(product);
                hash.sum = hash.sum.pinned();
            }
        }
    });
    aes
}
