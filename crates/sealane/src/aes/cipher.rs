//! AES-128 and AES-256 of every lane, under one key or under a key for each.

use super::Prepared;
use crate::backend::{Block, Isa, Lanes, Round};
use crate::unroll::unroll;

pub(crate) const ROUND_KEYS: usize = 15;
/// The round keys that AES-128 leaves out. The last one has the same place for both sizes.
pub(super) const LONG_ONLY: core::ops::Range<usize> = 10..14;

pub(crate) type RoundKeys<K> = [K; ROUND_KEYS];

/// One of the key schedules in a prepared key.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Forward,
    Inverse,
    /// A forward schedule of another key, at the start of the table.
    Second,
}

#[derive(Clone, Copy)]
pub(crate) enum Keys<'a, V> {
    Shared(&'a Prepared),
    /// The forward or the inverse schedule, and then the second if it is used.
    PerLane {
        schedules: &'a [RoundKeys<V>],
        long: bool,
    },
}

impl<V: Lanes> Keys<'_, V> {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn apply(self, slot: Slot, blocks: V) -> V {
        match self {
            Self::Shared(key) => key.apply(slot, blocks),
            Self::PerLane { schedules, long } => {
                let schedule = &schedules[usize::from(matches!(slot, Slot::Second))];
                cipher(&PerLane(schedule), long, slot, blocks)
            }
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn encrypt(self, blocks: V) -> V {
        self.apply(Slot::Forward, blocks)
    }
}

impl Prepared {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn encrypt<V: Lanes>(&self, blocks: V) -> V {
        self.apply(Slot::Forward, blocks)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn decrypt<V: Lanes>(&self, blocks: V) -> V {
        self.apply(Slot::Inverse, blocks)
    }

    /// Decrypts if `inverse`, and else encrypts.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn either<V: Lanes>(&self, inverse: bool, blocks: V) -> V {
        self.apply(
            if inverse {
                Slot::Inverse
            } else {
                Slot::Forward
            },
            blocks,
        )
    }

    #[cfg_attr(optimized, inline(always))]
    fn apply<V: Lanes>(&self, slot: Slot, blocks: V) -> V {
        cipher(self.schedule(slot), self.is_long(), slot, blocks)
    }
}

trait Schedule<V: Lanes> {
    fn key(&self, isa: V::Isa, round: usize) -> V;
}

impl<V: Lanes> Schedule<V> for RoundKeys<Block> {
    #[cfg_attr(optimized, inline(always))]
    fn key(&self, isa: V::Isa, round: usize) -> V {
        V::splat(isa, &self[round])
    }
}

struct PerLane<'a, V>(&'a RoundKeys<V>);

impl<V: Lanes> Schedule<V> for PerLane<'_, V> {
    #[cfg_attr(optimized, inline(always))]
    fn key(&self, _: V::Isa, round: usize) -> V {
        self.0[round]
    }
}

#[cfg_attr(optimized, inline(always))]
fn cipher<V: Lanes>(keys: &impl Schedule<V>, long: bool, slot: Slot, mut x: V) -> V {
    let isa = x.isa();
    let rounds @ (middle, last) = match slot {
        Slot::Inverse => (Round::InverseMiddle, Round::InverseLast),
        _ => (Round::Middle, Round::Last),
    };
    if const { !V::Isa::UNROLLS } {
        looped(keys, long, rounds, x)
    } else if const { V::Isa::XOR_FOLLOWS_ROUND } {
        x = x ^ keys.key(isa, 0);
        unroll!(round < 9, {
            x = x.round_of(middle, keys.key(isa, round + 1))
        });
        if long {
            unroll!(round < 4, {
                x = x.round_of(middle, keys.key(isa, round + 10))
            });
        }
        x.round_of(last, keys.key(isa, 14))
    } else {
        unroll!(round < 9, {
            x = x.xor_round_of(middle, keys.key(isa, round))
        });
        if long {
            unroll!(round < 4, {
                x = x.xor_round_of(middle, keys.key(isa, round + 9))
            });
        }
        x.xor_round_of(last, keys.key(isa, if long { 13 } else { 9 })) ^ keys.key(isa, 14)
    }
}

#[inline(never)]
fn looped<V: Lanes>(
    keys: &impl Schedule<V>,
    long: bool,
    (middle, last): (Round, Round),
    x: V,
) -> V {
    let isa = x.isa();
    let rounds = 1..if long { LONG_ONLY.end } else { LONG_ONLY.start };
    let step = |x: V, round| x.round_of(middle, keys.key(isa, round));
    rounds
        .fold(x ^ keys.key(isa, 0), step)
        .round_of(last, keys.key(isa, 14))
}
