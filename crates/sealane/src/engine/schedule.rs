//! The batch scheduler: puts messages of like length next to each other, a window at a time.

use super::{Direction, Message, Verdict};
use crate::backend::{Isa, Kernel, dispatch};

/// Enough messages to find partners among, and few enough to sort on the stack in nanoseconds.
const WINDOW: usize = 32;

/// Messages that may share vectors, longest first.
pub(crate) struct Queue<'q, 'a, D: Direction> {
    slots: &'q mut [Option<&'q mut Message<'a, D>>],
}

impl<'q, 'a, D: Direction> Queue<'q, 'a, D> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// The bytes of data and associated data of the message at `index`.
    #[inline(always)]
    pub(crate) fn weight(&self, index: usize) -> usize {
        self.slots[index].as_deref().map_or(0, weight)
    }

    /// Removes the first `N` messages.
    #[inline(always)]
    pub(crate) fn take<const N: usize>(&mut self) -> [&'q mut Message<'a, D>; N] {
        let (front, rest) = core::mem::take(&mut self.slots).split_at_mut(N);
        self.slots = rest;
        core::array::from_fn(|index| front[index].take().expect("every slot is filled"))
    }
}

#[inline(always)]
fn weight<D: Direction>(message: &Message<'_, D>) -> usize {
    message.data.len() + message.ad.len()
}

/// Runs every pending message.
pub(crate) fn run_batch<'a, D: Direction, J>(
    jobs: &mut [J],
    message_of: impl Fn(&mut J) -> &mut Message<'a, D> + Copy,
) {
    for window in jobs.chunks_mut(WINDOW) {
        match window {
            [only] => message_of(only).run(),
            _ => while run_like_first(window, message_of) {},
        }
    }
}

/// Runs the first pending message and all that can share lanes with it. Says whether any are left.
#[inline]
fn run_like_first<'a, D: Direction, J>(
    window: &mut [J],
    message_of: impl Fn(&mut J) -> &mut Message<'a, D> + Copy,
) -> bool {
    let mut messages = window.iter_mut().map(message_of);
    let Some(first) = messages.find(|message| message.verdict == Verdict::Pending) else {
        return false;
    };
    let keyed = first.keyed;

    let mut slots = [const { None }; WINDOW];
    let mut weights = [0; WINDOW];
    let (mut count, mut others, mut in_order, mut previous) = (0, false, true, u32::MAX);
    for message in window.iter_mut().map(message_of) {
        if message.verdict != Verdict::Pending {
            continue;
        }
        if !message.keyed.shares_lanes_with(keyed) {
            others = true;
            continue;
        }
        let weight = weight(message).min(MAX_WEIGHT) as u32;
        in_order &= weight <= previous;
        previous = weight;
        weights[count] = weight;
        slots[count] = Some(message);
        count += 1;
    }

    let run = D::runner(keyed.kernels).many;
    if in_order {
        run(
            keyed.backend,
            Queue {
                slots: &mut slots[..count],
            },
        );
    } else {
        // Lengths are public, so there is nothing to wipe.
        let _ = dispatch!(keyed.backend, |isa| isa.enter(Rank(&mut weights)));
        let mut sorted = [const { None }; WINDOW];
        for (slot, rank) in slots[..count].iter_mut().zip(weights) {
            sorted[rank as usize % WINDOW] = slot.take();
        }
        run(
            keyed.backend,
            Queue {
                slots: &mut sorted[..count],
            },
        );
    }
    others
}

/// Longer messages count as equal, which leaves room for a position in a signed 32-bit sort key.
const MAX_WEIGHT: usize = i32::MAX as usize / WINDOW;

/// Replaces each weight by its place in descending order; ties keep their order.
///
/// Counting the heavier ones takes a few vector compares and no branch, unlike a sort.
struct Rank<'a>(&'a mut [u32; WINDOW]);

impl<I: Isa> Kernel<I> for Rank<'_> {
    #[inline(always)]
    fn run(self, _: I) {
        let mut keys = [0; WINDOW];
        for (index, key) in keys.iter_mut().enumerate() {
            *key = (self.0[index] * WINDOW as u32 + (WINDOW - 1 - index) as u32) as i32;
        }
        let mut ranks = [0; WINDOW];
        for other in keys {
            for index in 0..WINDOW {
                ranks[index] += u32::from(other > keys[index]);
            }
        }
        *self.0 = ranks;
    }
}
