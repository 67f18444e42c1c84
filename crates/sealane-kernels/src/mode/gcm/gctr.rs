//! GCTR in registers: counter blocks, and AES one round at a time so that other work fits between.

use sealane_core::aes::{ROUND_KEYS, RoundKeys};
use sealane_core::backend::{Block, MAX_LANES, Round};
use sealane_core::unroll::unroll;

use super::USUAL_IV;
use crate::mode::prelude::*;

/// The registers in a turn: enough for two AES units with a latency of four.
pub const TURN: usize = 8;

/// The middle rounds that both sizes of key have.
pub const COMMON_ROUNDS: usize = 9;
/// The further ones of AES-256.
pub const LONG_ROUNDS: usize = 4;

/// The counter blocks of a message, a turn at a time.
///
/// A block is the XOR of the twelve bytes that never change and the four that count. For an IV of the usual
/// size the counts are constants, so the first AES round waits for little more than the load of the IV.
#[derive(Clone, Copy)]
pub struct Counters<R> {
    /// `J0` with zeros in place of its count, in every lane and after [`whiten`].
    prefix: R,
    /// The counts for the first register of the next turn, as little-endian numbers.
    counts: R,
    /// `J0`, in every lane and after [`whiten`].
    pub j0: R,
    /// Whether the count began at 2, as it does for an IV of the usual size. Otherwise it is secret.
    began_at_two: bool,
}

impl<R: Lanes> Counters<R> {
    #[cfg_attr(optimized, inline(always))]
    pub fn for_usual_iv(isa: R::Isa, keys: &RoundKeys<Block>, iv: &[u8; USUAL_IV]) -> Self {
        let [first @ .., a, b, c, d] = *iv;
        let (low, high) = (u64::from_le_bytes(first), u32::from_le_bytes([a, b, c, d]));
        let prefix = R::broadcast(OneLane::from_u64s(isa, low, high.into()));
        Self::new(keys, prefix, R::little_endian(isa, 1), true)
    }

    /// The bytes of `j0` are reversed.
    #[cfg_attr(optimized, inline(always))]
    pub fn for_j0(keys: &RoundKeys<Block>, j0: Single<R>) -> Self {
        let j0 = R::broadcast(j0);
        let count = j0 & R::little_endian(j0.isa(), u32::MAX.into());
        Self::new(keys, (j0 ^ count).reversed(), count, false)
    }

    #[cfg_attr(optimized, inline(always))]
    fn new(keys: &RoundKeys<Block>, prefix: R, count_of_j0: R, began_at_two: bool) -> Self {
        let steps = const {
            &[
                1u128.to_le_bytes(),
                2u128.to_le_bytes(),
                3u128.to_le_bytes(),
                4u128.to_le_bytes(),
            ]
        };
        let prefix = whiten(keys, prefix);
        Self {
            prefix,
            counts: count_of_j0.add_quarters(R::load(prefix.isa(), steps.as_flattened())),
            j0: prefix ^ count_of_j0.reversed(),
            began_at_two,
        }
    }

    /// The next turn, after [`whiten`].
    ///
    /// A count that began at 2 is 2 modulo the blocks of a turn. Until it reaches the next multiple,
    /// a register differs from the first by a constant. One XOR then replaces an addition, a shuffle
    /// and an XOR, which saves 12 vector operations in a turn.
    #[cfg_attr(optimized, inline(always))]
    pub fn next_turn(&mut self) -> Many<R, TURN> {
        let (isa, counters) = (self.counts.isa(), *self);
        self.counts = counters.counts_of(TURN);
        if !self.began_at_two {
            return counters.next::<TURN>().pinned();
        }
        let first = counters.register(0).pinned();
        let mut blocks = Many([first; TURN]);
        unroll!(g < TURN, {
            blocks.0[g] = if 2 + (g + 1) * R::LANES <= TURN * R::LANES {
                first ^ R::load(isa, const { &differences(R::LANES) }[g].as_flattened())
            } else {
                counters.register(g)
            };
        });
        blocks
    }

    /// The first `G` registers of the next turn, after [`whiten`].
    #[cfg_attr(optimized, inline(always))]
    pub fn next<const G: usize>(self) -> Many<R, G> {
        let mut blocks = Many([self.prefix; G]);
        unroll!(g < G, { blocks.0[g] = self.register(g) });
        blocks
    }

    #[cfg_attr(optimized, inline(always))]
    fn register(self, index: usize) -> R {
        self.prefix ^ self.counts_of(index).reversed()
    }

    #[cfg_attr(optimized, inline(always))]
    fn counts_of(self, register: usize) -> R {
        let step = R::little_endian(self.counts.isa(), (register * R::LANES) as u64);
        self.counts.add_quarters(step)
    }
}

/// For each register of a turn that counts from 2, its XOR with the first register.
const fn differences(lanes: usize) -> [[Block; MAX_LANES]; TURN] {
    let mut registers = [[[0; BLOCK]; MAX_LANES]; TURN];
    let mut index = 0;
    while index < TURN * lanes {
        let (register, lane) = (index / lanes, index % lanes);
        registers[register][lane][BLOCK - 1] = ((2 + index) ^ (2 + lane)) as u8;
        index += 1;
    }
    registers
}

/// Gets blocks ready for [`Rounds`]. x86 adds each key after a round, so the first key goes in here.
/// Arm adds each key before a round.
#[cfg_attr(optimized, inline(always))]
fn whiten<V: Lanes>(keys: &RoundKeys<Block>, blocks: V) -> V {
    if const { V::Isa::XOR_FOLLOWS_ROUND } {
        blocks ^ V::splat(blocks.isa(), &keys[0])
    } else {
        blocks
    }
}

/// The key of the middle round that has `index` such rounds before it, in every lane.
#[cfg_attr(optimized, inline(always))]
pub fn middle_key<V: Lanes>(isa: V::Isa, keys: &RoundKeys<Block>, index: usize) -> V {
    V::splat(isa, &keys[index + usize::from(V::Isa::XOR_FOLLOWS_ROUND)])
}

/// Blocks on their way through AES. Each round key is loaded where it is used, which leaves the
/// registers to the blocks and the hash.
#[derive(Clone, Copy)]
pub struct Rounds<'k, V> {
    keys: &'k RoundKeys<Block>,
    state: V,
}

impl<'k, V: Lanes> Rounds<'k, V> {
    /// Takes blocks that have been through [`whiten`].
    #[cfg_attr(optimized, inline(always))]
    pub fn begin(keys: &'k RoundKeys<Block>, state: V) -> Self {
        Self { keys, state }
    }

    /// Does the middle round that has `index` such rounds before it.
    #[cfg_attr(optimized, inline(always))]
    pub fn middle(&mut self, index: usize) {
        self.middle_with(middle_key(self.state.isa(), self.keys, index));
    }

    /// The same, with the round's [`middle_key`] at hand.
    #[cfg_attr(optimized, inline(always))]
    pub fn middle_with(&mut self, key: V) {
        self.state = if const { V::Isa::XOR_FOLLOWS_ROUND } {
            self.state.round_of(Round::Middle, key)
        } else {
            self.state.xor_round_of(Round::Middle, key)
        };
    }

    /// Keeps the rounds so far ahead of what follows.
    #[cfg_attr(optimized, inline(always))]
    pub fn pin(&mut self) {
        self.state = self.state.pinned();
    }

    /// Does the last round, and XORs the result with `data`.
    #[cfg_attr(optimized, inline(always))]
    pub fn end(self, is_long: bool, data: V) -> V {
        let (state, isa) = (self.state, self.state.isa());
        let last_key = V::splat(isa, &self.keys[ROUND_KEYS - 1]);
        if const { V::Isa::XOR_FOLLOWS_ROUND } {
            state.round_of(Round::Last, last_key ^ data)
        } else {
            let done = COMMON_ROUNDS + usize::from(is_long) * LONG_ROUNDS;
            let before = V::splat(isa, &self.keys[done]);
            state.xor_round_of(Round::Last, before).xor3(last_key, data)
        }
    }
}

/// Runs the body for each middle round, unrolled, with `$index` counting from 0.
macro_rules! middle_rounds {
    ($is_long:expr, |$index:ident| $body:block) => {
        sealane_core::unroll::unroll!($index < gctr::COMMON_ROUNDS, $body);
        if $is_long {
            sealane_core::unroll::unroll!(further < gctr::LONG_ROUNDS, {
                let $index = gctr::COMMON_ROUNDS + further;
                $body
            });
        }
    };
}
pub(super) use middle_rounds;

#[cfg_attr(optimized, inline(always))]
pub fn encrypt<B: OneLane>(keys: &RoundKeys<Block>, is_long: bool, block: B) -> B {
    let mut aes = Rounds::begin(keys, whiten(keys, block));
    for index in 0..COMMON_ROUNDS + usize::from(is_long) * LONG_ROUNDS {
        aes.middle(index);
    }
    aes.end(is_long, B::zero(block.isa()))
}
