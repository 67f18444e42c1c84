//! GCM with AES and GHASH running side by side, since a CPU has separate units for them.
//!
//! The plain loop encrypts a block and then hashes it, so that each unit waits for the other:
//!
//! ```text
//! for each block i:  C[i] = P[i] ^ CIPH(J0 + i);  Y = (Y ^ C[i]) * H
//! ```
//!
//! Here a message is some *turns* of eight registers, and then an *end* of one byte to a full turn:
//!
//! ```text
//! for each turn:                                                             (turns.rs)
//!     after each of the first eight AES rounds of its counters, hash one register of ciphertext:
//!         that of this turn when decrypting, and that of the turn before when encrypting
//!     reduce once
//! encrypt J0 and the counters of the end together, and hash its blocks       (end.rs)
//! when encrypting, hash the last turn
//! reduce once for Y, the end and the lengths
//! ```
//!
//! In a message with no turn, the last block of `A` shares that one reduction too.
//!
//! On Zen 5 a turn of AES-256 takes 75 cycles, of which its AES rounds alone would take 56. What
//! bounds it is the number of vector operations, about 210, and not their order.

use sealane_core::aes::field::{Ghash, Powers, Product};
use sealane_core::backend::MAX_LANES;
use sealane_core::engine::Message;
use sealane_core::unroll::unroll;

use super::end::End;
use super::gctr::{Counters, TURN};
use super::prefetch::{AHEAD, Prefetcher, fetch_first};
use super::turns::turns;
use super::{Hash, Key, bit_lengths};
use crate::mode::prelude::*;

/// The power of `H` that the last block of `A` gets, before a full end and the lengths.
pub const fn highest_power<R: Lanes>() -> usize {
    TURN * R::LANES + 2
}

/// The longest message whose tag is put off. Putting off a longer message's tag gains nothing, and on Zen 5
/// costs an eighth if the message is not in the caches. Registers of one lane put off every tag.
const LONGEST_PUT_OFF: usize = 2048;

/// Encrypts or decrypts every message, and gives it its verdict.
///
/// When encrypting, the last steps to a tag wait for all that came before. They would fill the CPU's
/// queues and keep the next message out, so they are put off until after that message. That gains
/// 8% on short packets on Zen 5.
#[cfg_attr(optimized, inline(always))]
pub fn run<R: Lanes, D: Direction>(isa: R::Isa, mut messages: &mut [&mut Message<'_, D>]) {
    let mut earlier: Option<Unfinished<R, D>> = None;
    let [first, rest @ ..] = messages else {
        return;
    };
    let mut prefetcher = Prefetcher::new(first.keyed);
    // In a smaller batch, fetching would cost warm packets more than the batch saves them.
    if rest.len() >= AHEAD {
        for message in &rest[..AHEAD - 1] {
            prefetcher.fetch::<R, D>(message);
        }
    }
    fetch_first::<R, D>(first);
    while let [message, rest @ ..] = messages {
        if let Some(later) = rest.get(AHEAD - 1) {
            prefetcher.fetch::<R, D>(later);
        }
        let current = crypt::<R, D>(isa, message);
        if let Some(earlier) = earlier.take() {
            earlier.finish();
        }
        let is_too_long = R::LANES > 1 && current.message.data.len() > LONGEST_PUT_OFF;
        if D::DECRYPTS || rest.is_empty() || is_too_long {
            current.finish();
            // The loop would end anyway, but without this return SSE spills more and seals a tenth slower.
            if !D::DECRYPTS && rest.is_empty() {
                return;
            }
        } else {
            earlier = Some(current);
        }
        messages = rest;
    }
}

/// A message that lacks only its tag.
struct Unfinished<'q, 'a, R: Lanes, D: Direction> {
    message: &'q mut Message<'a, D>,
    /// `Y` after the turns that have been hashed. If the message has no turn, it is `Y` after `A`,
    /// but for the last multiplication by `H`.
    hash: Hash<'a, R>,
    /// The terms in `S` of the end's ciphertext.
    end: Product<R>,
    encrypted_j0: Single<R>,
}

impl<R: Lanes, D: Direction> Unfinished<'_, '_, R, D> {
    #[cfg_attr(optimized, inline(always))]
    fn finish(mut self) {
        let (data, turn_len) = (&mut self.message.data, TURN * R::BYTES);
        let len = data.len();
        let exponent_of_y = if len <= turn_len {
            len.div_ceil(BLOCK) + 2
        } else {
            let end_len = (len - 1) % turn_len + 1;
            if const { !D::DECRYPTS } {
                self.hash
                    .absorb_turn::<TURN>(&data.output()[len - end_len - turn_len..]);
            }
            end_len.div_ceil(BLOCK) + 1
        };
        let lengths = element::<R>(self.hash.sum.isa(), bit_lengths(self.message.ad.len(), len));
        let others = products(
            self.hash.powers,
            [(self.hash.sum, exponent_of_y), (lengths, 1)],
        );
        self.hash.reduce(self.end.plus(others));
        let tag = self.hash.sum.reversed() ^ self.encrypted_j0;
        self.message.write_or_verify_tag(tag);
    }
}

#[cfg_attr(optimized, inline(always))]
fn crypt<'q, 'a, R: Lanes, D: Direction>(
    isa: R::Isa,
    message: &'q mut Message<'a, D>,
) -> Unfinished<'q, 'a, R, D> {
    let key = Key::of(message.keyed);
    let mut counters = match message.nonce.try_into() {
        Ok(iv) => Counters::<R>::for_usual_iv(isa, key.round_keys, iv),
        Err(_) => Counters::for_j0(
            key.round_keys,
            hashed_j0::<R>(isa, key.powers, message.nonce),
        ),
    };

    let mut hash = Hash::<R>::with_powers(key.powers, Lanes::zero(isa));
    let mut last_of_ad = message.ad;
    if last_of_ad.len() > BLOCK {
        let before;
        (before, last_of_ad) = last_of_ad.split_at(last_start(last_of_ad.len(), BLOCK));
        hash.absorb::<TURN>(before);
    }
    let last_of_ad = Single::<R>::load_partial(isa, last_of_ad).reversed();

    let mut data = message.data.reborrow();
    if data.len() <= TURN * R::BYTES {
        hash.sum = hash.sum ^ last_of_ad;
    } else {
        hash.absorb_element(last_of_ad);
        turns::<R, D>(key, &mut counters, &mut hash, &mut data);
    }
    let (end, encrypted_j0) = End {
        key,
        counters,
        data,
    }
    .run::<D>();
    Unfinished {
        message,
        hash,
        end,
        encrypted_j0,
    }
}

#[cfg_attr(optimized, inline(always))]
fn element<R: Lanes>(isa: R::Isa, number: u128) -> Single<R> {
    OneLane::from_u64s(isa, number as u64, (number >> 64) as u64)
}

/// `J0` for an IV of an unusual size, with its bytes reversed.
#[cfg_attr(optimized, inline(always))]
fn hashed_j0<R: Lanes>(isa: R::Isa, powers: Powers<'_>, iv: &[u8]) -> Single<R> {
    let mut hash = Hash::<Single<R>>::with_powers(powers, Lanes::zero(isa));
    let (before, last) = iv.split_at(last_start(iv.len(), BLOCK));
    for block in before.as_chunks::<BLOCK>().0 {
        hash.absorb_element(Single::<R>::load(isa, block).reversed());
    }
    let last = hash.sum ^ Single::<R>::load_partial(isa, last).reversed();
    let lengths = element::<R>(isa, bit_lengths(0, iv.len()));
    products::<R>(powers, [(last, 2), (lengths, 1)])
        .reduce::<Ghash>()
        .fold_lanes()
}

/// The sum of two elements, each times its own power of `H`. They share a register if it has two lanes.
#[cfg_attr(optimized, inline(always))]
fn products<R: Lanes>(table: Powers<'_>, pair: [(Single<R>, usize); 2]) -> Product<R> {
    let isa = pair[0].0.isa();
    let mut product = Product::zero(isa);
    let [mut elements, mut powers] = [[Lanes::zero(isa); MAX_LANES]; 2];
    unroll!(index < 2, {
        (elements[index], powers[index]) = (pair[index].0, table.get(isa, pair[index].1));
    });
    unroll!(g < 2usize.div_ceil(R::LANES), {
        let (elements, powers) = (R::from_lanes(&elements[g..]), R::from_lanes(&powers[g..]));
        // The barriers hide the empty lanes, for which the compiler would choose slower shuffles.
        let (elements, powers) = (elements.pinned(), powers.pinned());
        product = product.plus(Product::of(elements, powers, powers.swap_halves()));
    });
    product
}
