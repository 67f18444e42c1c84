//! Messages that are *packed*: they lie one behind another in memory, as the rows of a column do.
//!
//! The CPU fetches ahead of a loop of single calls over such messages. It cannot follow a batch that
//! sorts them or reads several at once, so such a batch must ask for the memory itself.
//!
//! Whether a queue is packed is a guess from a sample of its messages. The guess may decide how they run,
//! but no memory may be read or written because of it.

use super::{Work, WorkQueue};
use crate::backend::prefetch_range;

/// The messages that the guess looks at. A shorter queue never counts as packed, and cannot get far out of order.
const SAMPLED: usize = 4;

/// How far apart packed messages may be. This leaves room for a tag, a nonce and a header.
pub(super) const LARGEST_GAP: usize = 128;

/// If a queue's inputs take fewer bytes than these, fetching them gains nothing.
const LEAST_FETCHED: usize = 1024;

/// Messages of one length are not reordered, so the CPU follows a long run of them fairly well. On Zen 5,
/// fetching a longer run than this gains about as much outside the caches as it loses in them.
const MOST_FETCHED_IF_EVEN: usize = 16 * 1024;

/// The mean lengths up to which inputs and outputs are fetched. On Zen 5, fetching longer ones gains
/// little outside the caches, and costs cached batches a fifth.
const LONGEST_FETCHED_INPUT: usize = 1600;
const LONGEST_FETCHED_OUTPUT: usize = 512;

impl<W: Work> WorkQueue<'_, W> {
    /// If the inputs are packed, the bytes from the start of the first to the end of the last.
    #[inline(always)]
    pub fn packed_len(&self) -> Option<usize> {
        Some(packed_inputs(self.0)?.len)
    }

    /// Starts to fetch packed inputs and outputs. It must come before sorting. On Zen 5 it makes batches
    /// outside the caches up to twice as fast, and slows those in the caches by up to a fifth.
    #[inline(always)]
    pub fn prefetch_if_packed(&self) {
        if self.len() >= SAMPLED {
            prefetch_packed(self.0);
        }
    }
}

#[inline(never)]
fn prefetch_packed<W: Work>(items: &[&mut W]) {
    let Some(inputs) = packed_inputs(items) else {
        return;
    };
    let is_even = items[0].input().len() == items[1].input().len();
    if !(LEAST_FETCHED..=items.len() * LONGEST_FETCHED_INPUT).contains(&inputs.len)
        || (is_even && inputs.len > MOST_FETCHED_IF_EVEN)
    {
        return;
    }
    inputs.prefetch();
    if let Some(outputs) = packed_outputs(items)
        && outputs.len <= items.len() * LONGEST_FETCHED_OUTPUT
    {
        outputs.prefetch();
    }
}

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: *const u8,
    pub len: usize,
}

impl Span {
    #[inline(always)]
    pub fn prefetch(self) {
        prefetch_range(self.start, self.len);
    }
}

#[inline(always)]
pub(super) fn packed_outputs<W: Work>(items: &[&mut W]) -> Option<Span> {
    packed_span(items, W::separate_output)
}

#[inline(always)]
pub(super) fn packed_inputs<W: Work>(items: &[&mut W]) -> Option<Span> {
    packed_span(items, |item| Some(item.input().as_ptr()))
}

/// The span from the first buffer to the last, if the first two adjoin, and so do the last two.
#[inline(always)]
fn packed_span<W: Work>(
    items: &[&mut W],
    start_of: impl Fn(&W) -> Option<*const u8>,
) -> Option<Span> {
    let [first, second, .., last_but_one, last] = items else {
        return None;
    };
    let end_of = |item: &W| Some(start_of(item)?.addr() + item.input().len());
    let gap = |item: &W, next: &W| Some(start_of(next)?.addr().wrapping_sub(end_of(item)?));
    if gap(first, second)? > LARGEST_GAP || gap(last_but_one, last)? > LARGEST_GAP {
        return None;
    }
    let start = start_of(first)?;
    let len = end_of(last)?.checked_sub(start.addr())?;
    Some(Span { start, len })
}

#[cfg(test)]
mod tests {
    use core::ops::Range;

    use super::*;

    impl Work for &[u8] {
        fn weight(&self) -> usize {
            self.len()
        }

        fn input(&self) -> &[u8] {
            self
        }
    }

    fn packed_len<const N: usize>(places: [Range<usize>; N]) -> Option<usize> {
        let memory = [0; 1000];
        let mut inputs = places.map(|place| &memory[place]);
        WorkQueue(&mut inputs.each_mut()).packed_len()
    }

    #[test]
    fn rows_with_room_for_tags_are_packed() {
        assert_eq!(packed_len([5..9, 9..9, 9..50, 50..60]), Some(55));
        assert_eq!(
            packed_len([0..9, 137..150, 166..170, 186..190, 318..400]),
            Some(400)
        );
    }

    #[test]
    fn other_layouts_are_not_packed() {
        let too_few = [0..9, 9..20, 20..30];
        assert_eq!(packed_len(too_few), None);
        let gap_at_start = [0..9, 138..150, 150..160, 160..170];
        let gap_at_end = [0..9, 9..20, 20..30, 159..170];
        let one_input_for_all = [0..9, 0..9, 0..9, 0..9];
        let ring_that_wraps = [900..950, 950..1000, 0..50, 50..100];
        for places in [gap_at_start, gap_at_end, one_input_for_all, ring_that_wraps] {
            assert_eq!(packed_len(places.clone()), None, "{places:?}");
        }
    }
}
