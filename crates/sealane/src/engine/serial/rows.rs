//! Moves words between vectors and the buffers of `N` messages.
//!
//! One message gives a word from consecutive bytes. Several give a block each.

use crate::backend::{BLOCK, InOut, Lanes, MAX_LANES};
use crate::unroll::unroll;

/// Associated data, which is only read, or the data of a message.
pub(super) trait Buffer: Default {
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
    /// The bytes of a word that belong to one message.
    #[inline(always)]
    pub(super) const fn word_bytes<V: Lanes>() -> usize {
        V::BYTES / N
    }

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

    /// A bit for each row that is not empty.
    #[inline(always)]
    pub(super) fn unfinished(&self) -> u8 {
        (0..N).fold(0, |bits, row| bits | u8::from(self.0[row].len() > 0) << row)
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

    /// The first word, with zeros where a row has ended.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn load_partial<V: Lanes>(&self, isa: V::Isa) -> V {
        if N == 1 {
            return V::load_partial(isa, self.0[0].input());
        }
        let mut blocks = [Lanes::zero(isa); MAX_LANES];
        unroll!(row < N, {
            blocks[row] = Lanes::load_partial(isa, self.0[row].input());
        });
        V::from_lanes(&blocks)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn store_partial<V: Lanes>(&mut self, word: V) {
        if N == 1 {
            return word.store_partial(self.0[0].output());
        }
        unroll!(row < N, {
            word.lane(row).store_partial(self.0[row].output());
        });
    }

    /// The word at position `index` of rows of as many `ff` bytes as these have, plus `extra`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn mask<V: Lanes>(&self, isa: V::Isa, index: usize, extra: usize) -> V {
        const WIDEST: usize = MAX_LANES * BLOCK;
        static ONES_THEN_ZEROS: [[u8; WIDEST]; 2] = [[0xff; WIDEST], [0; WIDEST]];

        let start = index * Self::word_bytes::<V>();
        let windows: [&[u8]; N] = core::array::from_fn(|row| {
            let ones = (self.0[row].len() + extra)
                .saturating_sub(start)
                .min(WIDEST);
            &ONES_THEN_ZEROS.as_flattened()[WIDEST - ones..]
        });
        Rows(windows).load(isa, 0)
    }
}
