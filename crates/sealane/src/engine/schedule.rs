//! The batch scheduler: puts messages of like length next to each other, a window at a time.

use super::{Direction, Message};
use crate::backend::{BLOCK, Isa, Kernel, dispatch};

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
        let mut front = front.iter_mut();
        core::array::from_fn(|_| {
            front
                .next()
                .and_then(Option::as_deref_mut)
                .expect("every slot is filled")
        })
    }
}

#[inline(always)]
fn weight<D: Direction>(message: &Message<'_, D>) -> usize {
    message.data.len() + message.ad.len()
}

/// Runs the message of every job that has one `pending`.
#[inline(always)]
pub(crate) fn run_batch<'a, D: Direction, J>(
    jobs: &mut [J],
    pending: impl Fn(&mut J) -> Option<&mut Message<'a, D>> + Copy,
) {
    for window in jobs.chunks_mut(WINDOW) {
        if let [only] = window {
            pending(only).into_iter().for_each(Message::run);
        } else {
            while run_like_first(window, pending) {}
        }
    }
}

/// Runs the first pending message and all that can share lanes with it. Says whether any are left.
#[inline(never)]
fn run_like_first<'a, D: Direction, J>(
    window: &mut [J],
    pending: impl Fn(&mut J) -> Option<&mut Message<'a, D>> + Copy,
) -> bool {
    let Some(keyed) = window.iter_mut().find_map(pending).map(|first| first.keyed) else {
        return false;
    };

    let mut slots = [const { None }; WINDOW];
    let mut weights = [0; WINDOW];
    let (mut count, mut others, mut in_order, mut previous) = (0, false, true, usize::MAX);
    for message in window.iter_mut().take(WINDOW).filter_map(pending) {
        if !message.keyed.shares_lanes_with(keyed) {
            others = true;
            continue;
        }
        let weight = weight(message);
        in_order &= weight <= previous;
        previous = weight;
        weights[count % WINDOW] = weight;
        slots[count % WINDOW] = Some(message);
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
        let mut ranks = [0; WINDOW];
        // Lengths are public, so there is nothing to wipe.
        let _ = dispatch!(keyed.backend, |isa| isa.enter(Rank {
            weights: &weights,
            ranks: &mut ranks
        }));
        let mut sorted = [const { None }; WINDOW];
        for (slot, rank) in slots.iter_mut().zip(ranks).take(count) {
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

/// Gives each weight its place in descending order. Ties keep their order.
///
/// Counting the heavier ones takes a vector compare for each and no branch, unlike a sort.
struct Rank<'a> {
    weights: &'a [usize; WINDOW],
    ranks: &'a mut [i16; WINDOW],
}

impl<I: Isa> Kernel<I> for Rank<'_> {
    #[inline(always)]
    fn run(self, _: I) {
        let mut keys = [0; WINDOW];
        for position in 0..WINDOW {
            keys[position] = sort_key(self.weights[position], position);
        }
        let mut ranks = [0; WINDOW];
        for four in core::hint::black_box(&keys).as_chunks::<4>().0 {
            // Hides this loop from the vectoriser, which would choose it over the next.
            core::hint::black_box(());
            for position in 0..WINDOW {
                let heavier = four.map(|other| i16::from(other > keys[position]));
                ranks[position] += heavier[0] + heavier[1] + heavier[2] + heavier[3];
            }
        }
        *self.ranks = ranks;
    }
}

/// Packs a weight and a position into 16 bits, so that a window's keys fill one wide register and
/// no two are equal. The weight is a tiny float: exact to a block up to 2 KiB, and to 2% above.
#[inline(always)]
fn sort_key(weight: usize, position: usize) -> i16 {
    const MANTISSA_BITS: u32 = 6;
    let blocks = (weight.div_ceil(BLOCK).min(1 << 30) + 1) as i32 as f32;
    let class = (blocks.to_bits() - 1f32.to_bits()) >> (f32::MANTISSA_DIGITS - 1 - MANTISSA_BITS);
    ((class as usize * WINDOW + (WINDOW - 1 - position)) as i16) ^ i16::MIN
}
