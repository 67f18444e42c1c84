//! States and chunks.

use crate::backend::Lanes;

/// A fixed number of vectors.
pub trait Words<V: Lanes>: Copy {
    const LEN: usize;

    fn filled(word: V) -> Self;
    fn get(&self, index: usize) -> V;
    fn set(&mut self, index: usize, word: V);

    #[cfg_attr(optimized, inline(always))]
    fn from_slice(words: &[V]) -> Self {
        let mut all = Self::filled(words[0]);
        for index in 1..Self::LEN {
            all.set(index, words[index]);
        }
        all
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor(mut self, other: Self) -> Self {
        for index in 0..Self::LEN {
            self.set(index, self.get(index) ^ other.get(index));
        }
        self
    }

    /// Keeps the lanes whose bits are set in `lanes`, and takes the rest from `other`.
    #[cfg_attr(optimized, inline(always))]
    fn keep_lanes(&mut self, lanes: u8, other: &Self) {
        for index in 0..Self::LEN {
            self.set(index, self.get(index).select(lanes, other.get(index)));
        }
    }

    /// The XOR of all words.
    #[cfg_attr(optimized, inline(always))]
    fn sum(self) -> V {
        let mut sum = self.get(0);
        for pair in 0..(Self::LEN - 1) / 2 {
            sum = sum.xor3(self.get(2 * pair + 1), self.get(2 * pair + 2));
        }
        if Self::LEN.is_multiple_of(2) {
            sum ^ self.get(Self::LEN - 1)
        } else {
            sum
        }
    }
}

impl<V: Lanes, const LEN: usize> Words<V> for [V; LEN] {
    const LEN: usize = LEN;

    #[cfg_attr(optimized, inline(always))]
    fn filled(word: V) -> Self {
        [word; LEN]
    }

    #[cfg_attr(optimized, inline(always))]
    fn get(&self, index: usize) -> V {
        self[index]
    }

    #[cfg_attr(optimized, inline(always))]
    fn set(&mut self, index: usize, word: V) {
        self[index] = word;
    }
}
