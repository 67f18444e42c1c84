//! Fetching the first bytes of the next group while this one runs.

use super::Cipher;
use super::large::may_wait_for_memory;
use crate::backend::{CACHE_LINE, Isa, prefetch_range};
use crate::engine::{Direction, Message, Queue};
use crate::unroll::unroll;

/// A message of up to so many cache lines is fetched by straight code.
const SHORT_LINES: usize = 5;

/// How many cache lines of a longer message to fetch. On Zen 5, stopping at nine slows cold mixed packets by
/// a tenth. Fetching all 24 lines of a 1500-byte packet gains cold ones up to 30%, and costs warm ones up to 10%.
const LONG_LINES: usize = 11;

#[inline(always)]
pub(super) fn prefetch_next<C: Cipher, I: Isa, D: Direction, const N: usize>(
    queue: &Queue<'_, '_, D>,
) {
    // Without AES instructions a step takes longer than a cache miss.
    if const { !I::HAS_AES } {
        return;
    }
    if const { !may_wait_for_memory::<C>() } {
        return prefetch_starts(&queue.0[..N.min(queue.len())]);
    }
    match queue.0.first_chunk::<N>() {
        Some(next) => unroll!(lane < N, { prefetch_start(next[lane]) }),
        None => queue.iter().for_each(prefetch_start),
    }
}

/// Wide ciphers and those that ask for small code share this function, to keep the library small. The other
/// ciphers prefetch inline, because a call would make their kernels spill constants.
#[inline(never)]
fn prefetch_starts<D: Direction>(messages: &[&mut Message<'_, D>]) {
    messages.iter().for_each(|message| prefetch_start(message));
}

#[inline(always)]
fn prefetch_start<D: Direction>(message: &Message<'_, D>) {
    message.prefetch_ends();
    if message.data.len() > SHORT_LINES * CACHE_LINE {
        // After a range the CPU goes on by itself, which gains cold packets up to a quarter on Zen 5.
        let second_line = message.data.input().as_ptr().wrapping_add(CACHE_LINE);
        prefetch_range(second_line, (LONG_LINES - 1) * CACHE_LINE);
    } else {
        message.prefetch_lines([SHORT_LINES]);
    }
}
