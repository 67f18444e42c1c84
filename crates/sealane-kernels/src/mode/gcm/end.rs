//! The end of a message, in straight code for each number of registers.
//!
//! A loop over the rounds would save 3 KiB in each kernel, and lose up to 4% on packets on Zen 5.

use sealane_core::aes::ends::{load_end, store_end_first};
use sealane_core::aes::field::{Falling, Product};
use sealane_core::backend::InOut;
use sealane_core::engine::first_bytes;
use sealane_core::unroll::unroll;

use super::Key;
use super::gctr::{self, Counters, Rounds, TURN, middle_rounds};
use crate::mode::prelude::*;

/// What is left of a message after its turns: nothing if it is empty, else up to a full turn.
pub struct End<'k, 'a, R: Lanes> {
    pub key: Key<'k>,
    pub counters: Counters<R>,
    pub data: InOut<'a>,
}

impl<R: Lanes> End<'_, '_, R> {
    /// Runs GCTR. Returns the terms in `S` of this ciphertext, and `CIPH(J0)`.
    #[cfg_attr(optimized, inline(always))]
    pub fn run<D: Direction>(self) -> (Product<R>, Single<R>) {
        let last_block = self.data.len().saturating_sub(1) / BLOCK;
        let has_spare_lane = last_block % R::LANES < R::LANES - 1;
        match last_block / R::LANES {
            0 if has_spare_lane => self.in_registers::<D, 1, true>(),
            1 if has_spare_lane => self.in_registers::<D, 2, true>(),
            0 => self.in_registers::<D, 1, false>(),
            1 => self.in_registers::<D, 2, false>(),
            2 => self.in_registers::<D, 3, false>(),
            3 => self.in_registers::<D, 4, false>(),
            4 => self.in_registers::<D, 5, false>(),
            5 => self.in_registers::<D, 6, false>(),
            6 => self.in_registers::<D, 7, false>(),
            _ => self.in_registers::<D, TURN, false>(),
        }
    }

    /// [`Self::run`] for `G` registers. `J0` is encrypted in the last lane of the last one if that
    /// is `SPARE`, and else in a register of its own.
    #[cfg_attr(optimized, inline(always))]
    fn in_registers<D: Direction, const G: usize, const SPARE: bool>(
        self,
    ) -> (Product<R>, Single<R>) {
        let Self {
            key,
            counters,
            mut data,
        } = self;
        let (isa, start) = (counters.j0.isa(), (G - 1) * R::BYTES);
        // With this the compiler knows the length's range, and needs no other check.
        let room = if SPARE { R::BYTES - BLOCK } else { R::BYTES };
        assert!(data.len() <= start + room && (G == 1 || data.len() > start));
        let last: R = load_end(isa, data.input(), start);
        // The last block gets `H^2`, since the lengths follow it.
        let powers = key.powers.falling_from(data.len().div_ceil(BLOCK) + 1);
        let mut s = Product::zero(isa);
        if const { D::DECRYPTS } {
            s = terms(powers, registers::<R, G>(&data, last));
        }

        let mut blocks = counters.next::<G>();
        if const { SPARE } {
            blocks.0[G - 1] = counters.j0.select(1 << (R::LANES - 1), blocks.0[G - 1]);
        }
        let mut aes = Rounds::begin(key.round_keys, blocks);
        // One lane would do, but then each round key would be loaded alone and spread by a shuffle.
        let mut aes_of_j0 = Rounds::begin(key.round_keys, counters.j0);
        middle_rounds!(key.is_long, |index| {
            aes.middle(index);
            if const { !SPARE } {
                aes_of_j0.middle(index);
                aes_of_j0.pin();
            }
            aes.pin();
        });
        let mut output = aes.end(key.is_long, registers(&data, last));
        let encrypted_j0 = if const { SPARE } {
            output.0[G - 1].lane(R::LANES - 1)
        } else {
            aes_of_j0.end(key.is_long, R::zero(isa)).lane(0)
        };
        store_end_first(output.0[G - 1], data.output(), start);
        unroll!(g < G - 1, {
            output.0[g].store(&mut data.output()[g * R::BYTES..])
        });

        if const { !D::DECRYPTS } {
            output.0[G - 1] = output.0[G - 1] & first_bytes(isa, data.len() - start);
            s = terms(powers, output);
        }
        (s, encrypted_j0)
    }
}

/// The input of an end, whose `last` register has been loaded.
#[cfg_attr(optimized, inline(always))]
fn registers<R: Lanes, const G: usize>(end: &InOut<'_>, last: R) -> Many<R, G> {
    let mut input = Many([last; G]);
    unroll!(g < G - 1, {
        input.0[g] = R::load(last.isa(), &end.input()[g * R::BYTES..])
    });
    input
}

#[cfg_attr(optimized, inline(always))]
fn terms<R: Lanes, const G: usize>(powers: Falling<'_>, ciphertext: Many<R, G>) -> Product<R> {
    let mut s = Product::zero(ciphertext.isa());
    unroll!(g < G, {
        s = s.plus(powers.times(g, ciphertext.0[g].reversed()));
        if R::Isa::REGISTER_COUNT == 16 || g == G - 1 {
            s = s.pinned();
        }
    });
    s
}
