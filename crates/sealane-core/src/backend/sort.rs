//! Sorting a few items by weight, heaviest first, with hardly a branch on their order.
//!
//! A comparison sort would mispredict on fresh lengths. Here each item gets a key that holds its weight
//! and its position, so that no two keys are equal and the sorted keys name every item exactly once.

use core::mem::MaybeUninit;
use core::ptr;

use super::{BLOCK, Backend, Isa, Kernel, dispatch};
use crate::unroll::unroll;

/// The most items that can be sorted: enough to find partners among, and few enough to take nanoseconds.
pub const MOST_SORTED: usize = 32;

/// The most items for the sorting network.
const FEW: usize = 8;

/// Puts the heaviest first. Weights that are in the same [`class`] may stay in any order.
#[inline(always)]
pub fn sort_by_weight<T>(items: &mut [T], backend: Backend, weight: impl Fn(&T) -> usize) {
    if items.len() <= FEW {
        sort_by_network(items, weight);
    } else {
        sort_by_rank(items, backend, weight);
    }
}

/// The keys stay in integer registers. Vector loads of keys that were just stored would wait until
/// all earlier work has ended.
#[inline(never)]
fn sort_by_network<T>(items: &mut [T], weight: impl Fn(&T) -> usize) {
    assert!(items.len() <= FEW);
    let (mut keys, mut unsorted) = ([0; FEW], [const { MaybeUninit::uninit() }; FEW]);
    for position in 0..FEW {
        let Some(item) = items.get(position) else {
            break;
        };
        // Adding `FEW` keeps each key above the zeros that stand for no item.
        keys[position] = weight(item).wrapping_mul(2 * FEW) + FEW + position;
        // SAFETY: the copy is never dropped, and only the last loop uses it.
        unsorted[position].write(unsafe { ptr::read(item) });
    }
    let keys = descending(keys, items.len());
    for position in 0..FEW {
        let Some(item) = items.get_mut(position) else {
            break;
        };
        // SAFETY: the first keys are those of the items, each once, and nothing here can panic.
        unsafe { ptr::write(item, unsorted[keys[position] % FEW].assume_init_read()) };
    }
}

/// Batcher's network, for keys that are zero from `len` on.
#[inline(always)]
const fn descending(mut keys: [usize; FEW], len: usize) -> [usize; FEW] {
    macro_rules! order {
        ($($a:literal $b:literal),*) => {$(
            let (a, b) = (keys[$a], keys[$b]);
            (keys[$a], keys[$b]) = (if a > b { a } else { b }, if a > b { b } else { a });
        )*};
    }
    order!(0 1, 2 3, 0 2, 1 3, 1 2);
    if len > FEW / 2 {
        order!(4 5, 6 7, 4 6, 5 7, 5 6);
        order!(0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    }
    keys
}

// A network that sorts every list of zeros and ones sorts every list.
const _: () = {
    let mut bits = 0usize;
    while bits < 1 << FEW {
        let mut keys = [0; FEW];
        unroll!(position < FEW, { keys[position] = bits >> position & 1 });
        let keys = descending(keys, (usize::BITS - bits.leading_zeros()) as usize);
        unroll!(position < FEW - 1, {
            assert!(keys[position] >= keys[position + 1])
        });
        bits += 1;
    }
};

#[inline(never)]
fn sort_by_rank<T>(items: &mut [T], backend: Backend, weight: impl Fn(&T) -> usize) {
    let len = items.len();
    assert!(len <= MOST_SORTED);
    // Batches of one length are common. For any other, this ends after a few items.
    if items.iter().map(&weight).is_sorted_by(|a, b| a >= b) {
        return;
    }
    let mut ranks = [0; MOST_SORTED];
    let (mut unsorted, mut weight_bits) = ([const { MaybeUninit::uninit() }; MOST_SORTED], 0);
    // `weight` may change an item through a `Cell`, so each weighing is followed by a new copy.
    let mut weigh_and_copy = |position: usize, item: &T| {
        let weight = weight(item);
        // SAFETY: the copy is never dropped, and only the last loop uses it.
        unsorted[position].write(unsafe { ptr::read(item) });
        weight
    };
    for (position, item) in items.iter().enumerate() {
        let weight = weigh_and_copy(position, item);
        (ranks[position], weight_bits) = (weight as u16, weight_bits | weight);
    }
    // Testing all weights at once keeps a branch out of the loop above.
    if weight_bits >= EXACT {
        for (position, item) in items.iter().enumerate() {
            ranks[position] = class(weigh_and_copy(position, item));
        }
    }
    rank(backend, &mut ranks, len);
    for position in 0..len {
        // SAFETY: the first ranks are the numbers below `len`, each once, and nothing here can panic.
        unsafe {
            let place = items.as_mut_ptr().add(ranks[position].into());
            place.write(unsorted[position].assume_init_read());
        }
    }
}

/// A weight below this is its own class.
const EXACT: usize = 1024 * BLOCK;

/// A weight in 15 bits, of which the last four are ignored. That is exact to a block up to 16 KiB, and
/// to 1 KiB up to 1 MiB.
#[inline(always)]
fn class(weight: usize) -> u16 {
    if weight < EXACT {
        return weight as u16;
    }
    (EXACT + (weight / 64).min(EXACT - 1)) as u16
}

/// Replaces each of the first `len` classes by its place. The others must be zero.
#[inline(never)]
fn rank(backend: Backend, classes: &mut [u16; MOST_SORTED], len: usize) {
    // Lengths are public, so there is nothing to wipe.
    let _ = dispatch!(backend, |isa| isa.enter(Rank { classes, len }));
}

struct Rank<'a> {
    classes: &'a mut [u16; MOST_SORTED],
    len: usize,
}

impl<I: Isa> Kernel<I> for Rank<'_> {
    /// An item's place is the number of greater keys, which takes one vector comparison for each key.
    #[inline(always)]
    fn run(self, _: I) {
        let (mut keys, mut places) = ([0; MOST_SORTED], [0; MOST_SORTED]);
        for position in 0..MOST_SORTED {
            // Within a class the earlier key is greater, so no item ranks behind a spare place.
            let key = self.classes[position] / BLOCK as u16 * MOST_SORTED as u16;
            // SSE compares only signed numbers.
            keys[position] = (key ^ (!(position as u16) % MOST_SORTED as u16) ^ 0x8000) as i16;
        }
        let others = keys;
        for four in others.as_chunks::<4>().0.iter().take(self.len.div_ceil(4)) {
            for other in four {
                // SAFETY: it is a reference. Being volatile hides the outer loops from the vectoriser,
                // which would choose them over the inner one.
                let other = unsafe { ptr::read_volatile(other) };
                for position in 0..MOST_SORTED {
                    places[position] += u16::from(other > keys[position]);
                }
            }
        }
        *self.classes = places;
    }
}
