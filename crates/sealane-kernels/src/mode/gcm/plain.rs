//! GCM for the portable backend, as the standard writes it.
//!
//! That backend's vectors are bitsliced, which suits AES alone. So counters and GHASH stay in
//! integers here, each a block read as a big-endian number.

use sealane_core::aes::RoundKeys;
use sealane_core::aes::field::{Ghash, POWERS};
use sealane_core::backend::{Block, FixslicedAes, InOut, MAX_LANES, short};
use sealane_core::engine::Message;

use super::{Key, USUAL_IV, bit_lengths};
use crate::mode::prelude::*;

/// Puts the round keys in the form that [`FixslicedAes`] takes, and sets the first power of `H`.
#[inline(never)]
pub fn prepare(powers: &mut [Block], round_keys: &mut RoundKeys<Block>, is_long: bool) {
    FixslicedAes::convert(round_keys);
    let mut aes = FixslicedAes::BLANK;
    aes.set_keys(round_keys, is_long);
    let [h, ..] = aes.encrypt([[0; BLOCK]; MAX_LANES]);
    powers[POWERS - 1] = Ghash::integer_key(u128::from_be_bytes(h)).to_le_bytes();
}

/// Encrypts or decrypts the message's data, and returns its tag `T`.
#[inline(always)]
pub fn crypt<D: Direction>(key: Key<'_>, message: &mut Message<'_, D>) -> Block {
    let h = u128::from_le_bytes(*key.powers.block(1));
    let (iv, ad, data) = (message.nonce, message.ad, &mut message.data);
    let j0 = match iv.len() {
        USUAL_IV => short::load_number(iv).swap_bytes() | 1,
        _ => ghash(h, &[], iv),
    };
    let mut s = 0;
    if D::DECRYPTS {
        s = ghash(h, ad, data.input());
    }
    let encrypted_j0 = gctr(key, j0, data.reborrow());
    if !D::DECRYPTS {
        s = ghash(h, ad, data.output());
    }
    (s ^ encrypted_j0).to_be_bytes()
}

/// GHASH of two inputs and then their lengths.
#[inline(never)]
fn ghash(h: u128, first: &[u8], second: &[u8]) -> u128 {
    let blocks = first.chunks(BLOCK).chain(second.chunks(BLOCK));
    let numbers = blocks.map(|block| short::load_number(block).swap_bytes());
    (numbers.chain([bit_lengths(first.len(), second.len())]))
        .fold(0, |y, x| Ghash::integer_product(y ^ x, h))
}

/// XORs the data with the encryptions of the counter blocks after `j0`, and returns that of `j0`.
#[inline(never)]
fn gctr(key: Key<'_>, j0: u128, mut data: InOut<'_>) -> u128 {
    let mut aes = FixslicedAes::BLANK;
    aes.set_keys(key.round_keys, key.is_long);
    let mut count = j0 as u32;
    let mut next_blocks = || {
        aes.encrypt(core::array::from_fn(|_| {
            let block = j0 >> 32 << 32 | u128::from(count);
            count = count.wrapping_add(1);
            block.to_be_bytes()
        }))
    };
    let mut apply = |keystream: &[Block]| {
        for block in keystream {
            let mut piece = data.take(BLOCK);
            let output = short::load_number(piece.input()) ^ u128::from_le_bytes(*block);
            short::store_number(output, piece.output());
        }
        !data.is_empty()
    };
    let [encrypted_j0, first @ ..] = next_blocks();
    let mut has_more = apply(&first);
    while has_more {
        has_more = apply(&next_blocks());
    }
    u128::from_be_bytes(encrypted_j0)
}
