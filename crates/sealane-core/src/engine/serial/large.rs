//! Running a batch that is [packed](crate::engine::packed) and too large for the caches.
//!
//! Memory bounds such a batch. If each window were fetched only just before it runs, the cipher would wait
//! for the memory, and then the memory for the cipher. So the [next window](super::next_window) is fetched a
//! little at a time while the current window runs:
//!
//! ```text
//! fetch whatever is still missing of the current window, and sort its messages
//! for each share of four messages:
//!     fetch the next four mean lengths of the memory that follows the current window
//!     run the share as a queue of its own
//! ```
//!
//! The fetching stays outside the kernels, because a branch for it in each group slows bursts of packets by
//! up to 4%.

use super::Cipher;
use super::next_window::NextWindow;
use crate::backend::{Backend, Degree};
use crate::engine::{Direction, Queue, WorkQueue};

/// The fewest bytes of input in a batch that counts as large. On Zen 5, fetching the next window would slow
/// columns of 4 MB by up to a quarter.
const LARGE_BYTES: usize = 8 << 20;

/// The least mean length of the inputs. Shorter messages wait for their set-up and tag rather than for the
/// memory, and on Zen 5 running them in shares would slow them by an eighth.
const SHORTEST_FETCHED: usize = 128;

/// The most bytes of input and output to fetch for a message. The CPU follows longer messages by itself, and
/// on Zen 5 fetching would slow them by up to a third.
const MOST_FETCHED: usize = 4096;

/// How many messages run between two fetches. Four fill the widest group, and on Zen 5 shares of eight are up
/// to a sixth slower.
const SHARE: usize = 4;

/// Whether a cipher has groups, and is fast enough for memory to hold it back.
pub(super) const fn may_wait_for_memory<C: Cipher>() -> bool {
    C::Degree::LANES == 1 && !C::SMALL_CODE
}

/// A quick test that lets bursts of packets skip [`run_window_of_large`].
#[inline(always)]
pub(super) fn may_be_large(batch_len: usize) -> bool {
    batch_len >= LARGE_BYTES / MOST_FETCHED
}

/// Gives every message of the queue to `run`, in shares if fetching ahead pays.
#[inline(never)]
pub(super) fn run_window_of_large<D: Direction>(
    backend: Backend,
    mut queue: Queue<'_, '_, D>,
    batch_len: usize,
    run: fn(Backend, Queue<'_, '_, D>),
) {
    let next_window = NextWindow::after(&queue).filter(|next| is_worth_fetching(next, batch_len));
    let Some(mut next_window) = next_window else {
        return run(backend, queue);
    };
    next_window.prefetch_this_window();
    queue.sort(backend);
    for share in queue.0.chunks_mut(SHARE) {
        next_window.prefetch_messages(share.len());
        run(backend, WorkQueue(share));
    }
}

fn is_worth_fetching(next_window: &NextWindow, batch_len: usize) -> bool {
    let mean_len = next_window.mean_input_len();
    mean_len >= SHORTEST_FETCHED
        && next_window.bytes_per_message() <= MOST_FETCHED
        && mean_len.saturating_mul(batch_len) >= LARGE_BYTES
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use super::*;

    fn rows_are_fetched(row_len: usize, batch_len: usize) -> bool {
        let memory = [0; 5 * MOST_FETCHED];
        let mut rows: [&[u8]; 4] = from_fn(|row| &memory[row * row_len..][..row_len]);
        let next_window = NextWindow::after(&WorkQueue(&mut rows.each_mut()));
        is_worth_fetching(&next_window.unwrap(), batch_len)
    }

    #[test]
    fn only_a_large_batch_of_medium_lengths_is_fetched() {
        let least = LARGE_BYTES / 256;
        assert!(!rows_are_fetched(256, least - 1));
        assert!(rows_are_fetched(256, least));
        assert!(!rows_are_fetched(SHORTEST_FETCHED - 1, usize::MAX));
        assert!(rows_are_fetched(SHORTEST_FETCHED, usize::MAX));
        assert!(rows_are_fetched(MOST_FETCHED, usize::MAX));
        assert!(!rows_are_fetched(MOST_FETCHED + 1, usize::MAX));
    }
}
