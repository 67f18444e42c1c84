//! Moves words between vectors and the buffers of `N` messages.
//!
//! One message gives a word from consecutive bytes. Several give a block each.

use crate::backend::{BLOCK, InOut, Lanes, MAX_LANES};
use crate::unroll::unroll;

/// Associated data, which is only read, or the data of a message.
pub(super) trait Buffer: Sized {
    fn input(&self) -> &[u8];
    fn output(&mut self) -> &mut [u8];
    /// Splits off the first `len` bytes, or all of them if there are fewer.
    fn take(&mut self, len: usize) -> Self;

    #[inline(always)]
    fn len(&self) -> usize {
        self.input().len()
    }
}

impl Buffer for &[u8] {
    #[inline(always)]
    fn input(&self) -> &[u8] {
        self
    }

    #[inline(always)]
    fn output(&mut self) -> &mut [u8] {
        &mut []
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Self {
        let (front, rest) = self.split_at(len.min(<[u8]>::len(self)));
        *self = rest;
        front
    }
}

impl Buffer for InOut<'_> {
    #[inline(always)]
    fn input(&self) -> &[u8] {
        self.input()
    }

    #[inline(always)]
    fn output(&mut self) -> &mut [u8] {
        self.output()
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Self {
        self.take(len)
    }
}

/// A buffer for each of `N` messages.
pub(super) struct Rows<B, const N: usize>(pub(super) [B; N]);

impl<B: Buffer, const N: usize> Rows<B, N> {
    /// Splits off up to `len` bytes of each row.
    #[inline(always)]
    pub(super) fn take(&mut self, len: usize) -> Self {
        Self(core::array::from_fn(|row| self.0[row].take(len)))
    }

    /// Splits off exactly `len` bytes of each row, in a way that spares later bounds checks.
    #[inline(always)]
    pub(super) fn take_exactly(&mut self, len: usize) -> Self {
        for row in &self.0 {
            assert!(len <= row.len());
        }
        self.take(len)
    }

    #[inline(always)]
    pub(super) fn shortest(&self) -> usize {
        self.0
            .iter()
            .fold(usize::MAX, |least, row| least.min(row.len()))
    }

    #[inline(always)]
    pub(super) fn longest(&self) -> usize {
        self.0.iter().fold(0, |most, row| most.max(row.len()))
    }

    #[inline(always)]
    pub(super) fn second_longest(&self) -> usize {
        let top_two = |(first, second): (usize, usize), row: &B| {
            (first.max(row.len()), second.max(first.min(row.len())))
        };
        self.0.iter().fold((0, 0), top_two).1
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, row| any | row.len()) == 0
    }

    /// The word at position `index`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn load<V: Lanes>(&self, isa: V::Isa, index: usize) -> V {
        if N == 1 {
            return V::load(isa, &self.0[0].input()[index * V::BYTES..]);
        }
        let mut blocks = [Lanes::zero(isa); MAX_LANES];
        unroll!(row < N, {
            blocks[row] = Lanes::load(isa, &self.0[row].input()[index * BLOCK..]);
        });
        V::from_lanes(&blocks)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn store<V: Lanes>(&mut self, index: usize, word: V) {
        if N == 1 {
            return word.store(&mut self.0[0].output()[index * V::BYTES..]);
        }
        unroll!(row < N, {
            word.lane(row)
                .store(&mut self.0[row].output()[index * BLOCK..]);
        });
    }

    /// The `N` words from position `index` on, read with one full vector from each row.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn load_square<V: Lanes>(&self, isa: V::Isa, index: usize) -> [V; MAX_LANES] {
        let mut square = [V::zero(isa); MAX_LANES];
        unroll!(row < N, {
            square[row] = V::load(isa, &self.0[row].input()[index * BLOCK..]);
        });
        V::transpose(square)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn store_square<V: Lanes>(&mut self, index: usize, words: [V; MAX_LANES]) {
        let square = V::transpose(words);
        unroll!(row < N, {
            square[row].store(&mut self.0[row].output()[index * BLOCK..]);
        });
    }
}

/// A vector whose first `count` bytes are `ff`, and the rest zero.
#[cfg_attr(optimized, inline(always))]
pub(super) fn first_bytes<V: Lanes>(isa: V::Isa, count: usize) -> V {
    const WIDEST: usize = MAX_LANES * BLOCK;
    static ONES_THEN_ZEROS: [[u8; WIDEST]; 2] = [[0xff; WIDEST], [0; WIDEST]];
    V::load(
        isa,
        &ONES_THEN_ZEROS.as_flattened()[WIDEST - count.min(WIDEST)..],
    )
}
