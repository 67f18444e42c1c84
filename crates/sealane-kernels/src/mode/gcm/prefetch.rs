//! Fetching keys and packets that may not be in the caches.

use core::hint::select_unpredictable;

use sealane_core::backend::{CACHE_LINE, prefetch};
use sealane_core::engine::{Keyed, Message};

use super::TABLE_BLOCKS;
use super::overlapped::highest_power;
use crate::mode::prelude::*;

/// How many messages ahead to fetch. On Zen 5, with mixed packets that are not in the caches, a
/// distance of 1, 2 and 3 gave 1.7, 1.95 and 2.2 times the speed of none.
pub const AHEAD: usize = 3;

/// How many cache lines of a packet to fetch. On Zen 5, going on to 24, which cover 1500 bytes, makes cold
/// packets of 40 to 1500 bytes 1.3 times as fast, and costs warm ones up to 4%.
const LINES: [usize; 3] = [5, 11, 24];

/// A short message needs only the powers up to this one, which fill two cache lines.
const LOW_POWERS: usize = 2 * CACHE_LINE / BLOCK;
/// The longest short message. Two of the low powers go to the associated data and the lengths.
const LONGEST_SHORT: usize = (LOW_POWERS - 2) * BLOCK;

pub struct Prefetcher<'a> {
    /// The first message's key, for as long as every message has had it.
    only_key: Option<&'a Keyed>,
}

impl<'a> Prefetcher<'a> {
    #[inline(always)]
    pub fn new(first_key: &'a Keyed) -> Self {
        Self {
            only_key: Some(first_key),
        }
    }

    /// Starts to fetch what a kernel with registers `R` reads for `message`.
    #[inline(always)]
    pub fn fetch<R: Lanes, D: Direction>(&mut self, message: &Message<'_, D>) {
        if !self
            .only_key
            .is_some_and(|key| core::ptr::eq(key, message.keyed))
        {
            self.only_key = None;
            fetch_tables::<R>(message.keyed, message.data.len());
        }
        message.prefetch_ends();
        message.prefetch_lines(LINES);
    }
}

/// Fetches the first message's powers of `H`, which can arrive while its first AES rounds run.
/// With 100,000 flows, this fetch makes single calls a quarter faster on Zen 5.
#[inline(always)]
pub fn fetch_first<R: Lanes, D: Direction>(message: &Message<'_, D>) {
    if message.data.len() > LONGEST_SHORT {
        fetch_tables::<R>(message.keyed, message.data.len());
    }
}

#[inline(always)]
fn fetch_tables<R: Lanes>(keyed: &Keyed, len: usize) {
    let table = keyed.tables.blocks().as_ptr().cast::<u8>();
    let line_of = |exponent: usize| (POWERS - exponent) * BLOCK / CACHE_LINE;
    let fetch = |first: usize, count: usize| {
        for line in 0..count {
            prefetch(table.wrapping_add((first + line) * CACHE_LINE));
        }
    };
    let (high, low) = (line_of(highest_power::<R>()), line_of(LOW_POWERS));
    fetch(low, (TABLE_BLOCKS * BLOCK).div_ceil(CACHE_LINE) - low);
    fetch(
        select_unpredictable(len <= LONGEST_SHORT, low, high),
        low - high,
    );
}
