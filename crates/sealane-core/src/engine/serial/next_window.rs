//! Fetching the next window of a [large](super::large) batch.
//!
//! The jobs of the next window may not exist yet, so its place is a guess. A wrong guess costs only time.

use core::iter;

use crate::engine::packed::{LARGEST_GAP, Span, packed_inputs, packed_outputs};
use crate::engine::{Work, WorkQueue};

pub(super) struct NextWindow {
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
    /// Gives `None` unless the queue is packed.
    pub(super) fn after<W: Work>(queue: &WorkQueue<'_, W>) -> Option<Self> {
        let column = |this_window: Span| Column {
            this_window,
            next_message: Span {
                start: this_window.start.wrapping_add(this_window.len),
                len: this_window.len / queue.len(),
            },
        };
        let inputs = packed_inputs(queue.0)?;
        // A longer span has a gap in its middle, and could take any time to fetch.
        let longest = inputs.len + queue.len() * LARGEST_GAP;
        let outputs = packed_outputs(queue.0).filter(|outputs| outputs.len <= longest);
        Some(Self {
            inputs: column(inputs),
            outputs: outputs.map(column),
        })
    }

    pub(super) fn mean_input_len(&self) -> usize {
        self.inputs.next_message.len
    }

    /// How much input and output is fetched for each message.
    pub(super) fn bytes_per_message(&self) -> usize {
        let outputs = self.outputs.as_ref();
        self.mean_input_len() + outputs.map_or(0, |column| column.next_message.len)
    }

    /// Most of this window was fetched while the one before it ran. But its size was a guess then, and asking
    /// again gains up to a sixth on Zen 5.
    pub(super) fn prefetch_this_window(&mut self) {
        self.columns()
            .for_each(|column| column.this_window.prefetch());
    }

    pub(super) fn prefetch_messages(&mut self, count: usize) {
        for Column { next_message, .. } in self.columns() {
            let (start, len) = (next_message.start, count * next_message.len);
            Span { start, len }.prefetch();
            next_message.start = start.wrapping_add(len);
        }
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Column> {
        iter::once(&mut self.inputs).chain(&mut self.outputs)
    }
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use super::*;
    use crate::engine::schedule::WINDOW;

    #[test]
    fn a_window_of_messages_fetches_as_much_as_it_spans() {
        const ROW: usize = 256;
        let memory = [0; 3 * WINDOW * ROW];
        let mut rows: [&[u8]; WINDOW] = from_fn(|row| &memory[row * ROW..][..ROW]);
        let mut next = NextWindow::after(&WorkQueue(&mut rows.each_mut())).unwrap();
        assert_eq!(next.inputs.next_message.start, &memory[WINDOW * ROW]);
        for count in [4, 2, 1, WINDOW - 7] {
            next.prefetch_messages(count);
        }
        assert_eq!(next.inputs.next_message.start, &memory[2 * WINDOW * ROW]);
    }
}
