//! Choosing how to run a window of a batch that is [packed](crate::engine::packed) and too large for the caches.
//!
//! Memory bounds such a batch, and the CPU fetches well only for a loop of single calls. Short messages still
//! gain from groups, if the [next window](super::next_window) is fetched meanwhile. Longer ones are better
//! off alone: on Zen 5, groups run them at 0.55 to 0.9 of the speed of single calls.

use super::Cipher;
use crate::backend::Degree;
use crate::engine::{Direction, Queue};

/// The fewest bytes of input in a batch that counts as large. On Zen 5, fetching the next window makes columns
/// of 10 MB up to 1.8 times as fast, and would slow columns of 4 MB by up to a quarter.
const LARGE_BYTES: usize = 8 << 20;

/// A batch of fewer messages is not examined. If it is large, its messages are long enough for the main loop's
/// own prefetches.
const LEAST_EXAMINED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Usual,
    FetchingNextWindow,
    OneByOne,
}

/// Whether a cipher has groups, and is fast enough for memory to hold it back.
pub(super) const fn may_wait_for_memory<C: Cipher>() -> bool {
    C::Degree::LANES == 1 && !C::SMALL_CODE
}

#[inline(always)]
pub(super) fn may_be_large(batch_len: usize) -> bool {
    batch_len >= LEAST_EXAMINED
}

#[inline(never)]
pub(super) fn way_to_run<D: Direction>(queue: &Queue<'_, '_, D>, batch_len: usize) -> Way {
    let Some(len) = queue.packed_len() else {
        return Way::Usual;
    };
    let is_in_place = queue.0[0].data.is_in_place();
    way_for(len / queue.len(), batch_len, is_in_place)
}

/// The bounds on the mean length are where the ways break even on Zen 5. Work in place needs less of the
/// memory, so groups pay for it up to a greater length, and again once messages are long.
fn way_for(mean_len: usize, batch_len: usize, is_in_place: bool) -> Way {
    if mean_len.saturating_mul(batch_len) < LARGE_BYTES {
        return Way::Usual;
    }
    match (mean_len, is_in_place) {
        (..=1200, false) | (..=1600, true) => Way::FetchingNextWindow,
        (_, false) | (..=4096, true) => Way::OneByOne,
        (_, true) => Way::Usual,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_is_large_by_its_bytes() {
        let least = LARGE_BYTES / 256;
        assert_eq!(way_for(256, least - 1, false), Way::Usual);
        assert_eq!(way_for(256, least, false), Way::FetchingNextWindow);
        assert_eq!(way_for(3000, usize::MAX, false), Way::OneByOne);
        assert_eq!(way_for(0, usize::MAX, false), Way::Usual);
    }
}
