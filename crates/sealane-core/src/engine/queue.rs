//! Work that may share vectors, on its way to a driver.

use core::array::from_fn;

use super::{Direction, Message};
use crate::backend::{BLOCK, Backend, ByLane, sort_by_weight};

/// What takes a lane: a message to seal, to open or to hash.
pub trait Work {
    /// The bytes that it has to go through.
    fn weight(&self) -> usize;

    /// The bytes that are worth fetching ahead.
    fn input(&self) -> &[u8];

    /// Where it writes as many bytes, unless that is nowhere or in place.
    #[inline(always)]
    fn separate_output(&self) -> Option<*const u8> {
        None
    }

    /// What it is sorted by. Items that take equally many steps should differ in the last four bits only.
    #[inline(always)]
    fn sorting_weight(&self) -> usize {
        self.weight()
    }
}

impl<D: Direction> Work for Message<'_, D> {
    #[inline(always)]
    fn weight(&self) -> usize {
        self.data.len() + self.ad.len()
    }

    /// A MAC has no data, and takes its message as associated data.
    #[inline(always)]
    fn input(&self) -> &[u8] {
        if self.data.is_empty() {
            self.ad
        } else {
            self.data.input()
        }
    }

    #[inline(always)]
    fn separate_output(&self) -> Option<*const u8> {
        self.data.separate_output()
    }

    /// The data and the associated data are each filled up to whole blocks.
    #[inline(always)]
    fn sorting_weight(&self) -> usize {
        ((self.data.len() + BLOCK - 1) | (BLOCK - 1)).wrapping_add(self.ad.len())
    }
}

/// Up to a window of work that may share vectors.
pub struct WorkQueue<'q, W>(pub &'q mut [&'q mut W]);

/// Messages to seal or to open.
pub type Queue<'q, 'a, D> = WorkQueue<'q, Message<'a, D>>;

impl<'q, W: Work> WorkQueue<'q, W> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &W> {
        self.0.iter().map(|item| &**item)
    }

    /// Removes the first `N` items.
    #[inline(always)]
    pub fn take<const N: usize>(&mut self) -> [&'q mut W; N] {
        let (front, rest) = core::mem::take(&mut self.0).split_at_mut(N);
        self.0 = rest;
        let mut front = front.iter_mut();
        from_fn(|_| &mut **front.next().expect("it has N items"))
    }

    /// The item that [`Self::take_group`] would give each lane, if there are enough items.
    #[inline(always)]
    pub fn next_group<const N: usize>(&self, may_repeat: bool) -> Option<[&W; N]> {
        if let Some(full) = self.0.first_chunk::<N>() {
            return Some(from_fn(|lane| &*full[lane]));
        }
        if self.repeats_last::<N>(may_repeat) {
            return Some(from_fn(|lane| &*self.0[lane.min(N - 2)]));
        }
        None
    }

    /// Removes an item for each of `N` lanes. If the last lane `may_repeat`, one item fewer will do.
    #[inline(always)]
    pub fn take_group<const N: usize>(&mut self, may_repeat: bool) -> ByLane<'q, W, N> {
        if self.repeats_last::<N>(may_repeat) {
            return ByLane::repeating(core::mem::take(&mut self.0));
        }
        ByLane::new(self.take())
    }

    #[inline(always)]
    fn repeats_last<const N: usize>(&self, may_repeat: bool) -> bool {
        may_repeat && self.len() == N - 1
    }

    /// Puts the heaviest first, so that neighbours have like lengths.
    #[inline(always)]
    pub fn sort(&mut self, backend: Backend) {
        sort_by_weight(self.0, backend, |item| item.sorting_weight());
    }
}
