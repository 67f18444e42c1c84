//! Recognising a batch that is [packed](crate::engine::packed) and too large for the caches.
//!
//! Memory bounds such a batch, so it pays to fetch the [next window](super::next_window) while this one runs.

use super::Cipher;
use crate::backend::Degree;
use crate::engine::{Direction, Queue};

/// The fewest bytes of input in a batch that counts as large. On Zen 5, fetching the next window makes columns
/// of 10 MB up to 1.8 times as fast, and would slow columns of 4 MB by up to a quarter.
const LARGE_BYTES: usize = 8 << 20;

/// Past this mean length, the CPU follows each message by itself. On Zen 5, fetching the next window would
/// slow columns of 16 KiB records by up to a third.
const LONGEST_FETCHED: usize = 4096;

/// Whether a cipher has groups, and is fast enough for memory to hold it back.
pub(super) const fn may_wait_for_memory<C: Cipher>() -> bool {
    C::Degree::LANES == 1 && !C::SMALL_CODE
}

/// A quick test that lets bursts of packets skip [`is_worth_fetching`].
#[inline(always)]
pub(super) fn may_be_large(batch_len: usize) -> bool {
    batch_len >= LARGE_BYTES / LONGEST_FETCHED
}

#[inline(never)]
pub(super) fn is_worth_fetching<D: Direction>(queue: &Queue<'_, '_, D>, batch_len: usize) -> bool {
    queue
        .packed_len()
        .is_some_and(|len| is_large_with_short_messages(len / queue.len(), batch_len))
}

fn is_large_with_short_messages(mean_len: usize, batch_len: usize) -> bool {
    mean_len <= LONGEST_FETCHED && mean_len.saturating_mul(batch_len) >= LARGE_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_is_large_by_its_bytes() {
        let least = LARGE_BYTES / 256;
        assert!(!is_large_with_short_messages(256, least - 1));
        assert!(is_large_with_short_messages(256, least));
        assert!(is_large_with_short_messages(LONGEST_FETCHED, usize::MAX));
        assert!(!is_large_with_short_messages(LONGEST_FETCHED + 1, least));
        assert!(!is_large_with_short_messages(0, usize::MAX));
    }
}
