//! Fetching the next window of a [packed](super::packed) batch that is too large for the caches.
//!
//! If each window were fetched only just before it runs, the cipher would wait for the memory, and then the
//! memory for the cipher. So a driver fetches the next window a little at a time while this one runs:
//!
//! ```text
//! fetch whatever is still missing of this window, and sort it
//! for each group of n messages:
//!     fetch the next n mean lengths of the memory behind this window
//!     run the group
//! ```
//!
//! The jobs of the next window may not exist yet, so its place is a guess. A wrong guess costs only time.

use core::iter;

use super::packed::{LONGEST_FETCHED_INPUT, Span, packed_inputs, packed_outputs};
use super::{Work, WorkQueue};

/// The fewest bytes of input in a batch that counts as too large for the caches. On Zen 5, fetching the next
/// window makes columns of 10 MB up to 1.8 times as fast, and would slow columns of 4 MB by up to a quarter.
const LARGE_BATCH: usize = 8 << 20;

pub struct NextWindow {
    inputs: Column,
    /// `None` unless the outputs are separate and packed.
    outputs: Option<Column>,
}

/// The inputs or the outputs.
struct Column {
    this_window: Span,
    /// Where the first message that has not been fetched would be, if all had this window's mean length.
    next_message: Span,
}

impl NextWindow {
    /// A batch of fewer messages is not large, or its messages are too long to gain.
    pub(super) const LEAST_BATCH_LEN: usize = LARGE_BATCH / LONGEST_FETCHED_INPUT;

    /// Gives `None` unless the queue is packed, and a batch of `batch_len` such messages is large.
    #[inline(always)]
    pub(super) fn after<W: Work>(queue: &WorkQueue<'_, W>, batch_len: usize) -> Option<Self> {
        let column = |this_window: Span| Column {
            this_window,
            next_message: Span {
                start: this_window.start.wrapping_add(this_window.len),
                len: this_window.len / queue.len(),
            },
        };
        // The limit also keeps a wrong guess, with a gap in the middle of the window, from fetching for long.
        let is_short = |column: &Column| column.next_message.len <= LONGEST_FETCHED_INPUT;
        let inputs = packed_inputs(queue.0).map(column).filter(is_short)?;
        let is_large = inputs.next_message.len.saturating_mul(batch_len) >= LARGE_BATCH;
        is_large.then(|| Self {
            inputs,
            outputs: packed_outputs(queue.0).map(column).filter(is_short),
        })
    }

    /// Most of this window was fetched while the one before it ran. But its size was a guess then, and asking
    /// again gains up to a sixth on Zen 5.
    #[inline(never)]
    pub(super) fn prefetch_this_window(&mut self) {
        self.columns()
            .for_each(|column| column.this_window.prefetch());
    }

    #[inline(never)]
    pub(super) fn prefetch_messages(&mut self, count: usize) {
        for Column { next_message, .. } in self.columns() {
            let (start, len) = (next_message.start, count * next_message.len);
            Span { start, len }.prefetch();
            next_message.start = start.wrapping_add(len);
        }
    }

    #[inline(always)]
    fn columns(&mut self) -> impl Iterator<Item = &mut Column> {
        iter::once(&mut self.inputs).chain(&mut self.outputs)
    }
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use super::*;
    use crate::engine::schedule::WINDOW;

    static MEMORY: [u8; 1 << 16] = [0; _];

    fn after_rows(len: usize, stride: usize, batch_len: usize) -> Option<NextWindow> {
        let mut rows: [&[u8]; WINDOW] = from_fn(|row| &MEMORY[row * stride..][..len]);
        NextWindow::after(&WorkQueue(&mut rows.each_mut()), batch_len)
    }

    #[test]
    fn a_window_of_messages_fetches_as_much_as_it_spans() {
        let mut next = after_rows(256, 256, usize::MAX).unwrap();
        assert_eq!(next.inputs.next_message.start, &MEMORY[WINDOW * 256]);
        for count in [4, 2, 1, WINDOW - 7] {
            next.prefetch_messages(count);
        }
        assert_eq!(next.inputs.next_message.start, &MEMORY[2 * WINDOW * 256]);
    }

    #[test]
    fn only_a_large_batch_of_short_packed_rows_has_one() {
        assert!(after_rows(256, 256, LARGE_BATCH / 256).is_some());
        assert!(after_rows(256, 256, LARGE_BATCH / 256 - 1).is_none());
        assert!(after_rows(256, 2048, usize::MAX).is_none());
        assert!(after_rows(2048, 2048, usize::MAX).is_none());
    }
}
