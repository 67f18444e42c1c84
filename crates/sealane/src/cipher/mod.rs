//! State-update ciphers: a state of words that takes in one chunk of data per step.
//!
//! Each file reads like its specification. Walking bytes, tails, tags and batches are the engine's.

mod hiae;

pub(crate) use hiae::Hiae;

use crate::backend::{AnyLanes, Degree, Lanes};

/// A state-update cipher, written over any vector. Its lanes are independent messages, or the
/// lanes of one message if `Degree` is more than one.
pub(crate) trait Cipher: 'static {
    type Degree: Degree;
    type State<V: Lanes>: Words<V>;
    /// What one step takes in.
    type Chunk<V: Lanes>: Words<V>;

    /// The words in a chunk.
    const RATE: usize = Self::Chunk::<AnyLanes>::LEN;
    const KEY_BYTES: usize;
    const NONCE_BYTES: usize;
    /// Steps per turn of the main loop, at most 16: enough for the state to need no moves.
    const UNROLL: usize;
    /// The byte that follows a short last chunk, ahead of the zeros.
    const PADDING: u8 = 0;

    /// Words past the size of the key or nonce are zero.
    fn start<V: Lanes>(key: [V; 2], nonce: [V; 2]) -> Self::State<V>;

    fn absorb<V: Lanes>(state: &mut Self::State<V>, chunk: Self::Chunk<V>);

    /// What the next chunk of the message is XORed with.
    fn keystream<V: Lanes>(state: &Self::State<V>) -> Self::Chunk<V>;

    /// The tag, or for a wide cipher words whose lanes XOR to it.
    fn finish<V: Lanes>(state: Self::State<V>, closing: Closing<V>) -> [V; 2];

    #[cfg_attr(optimized, inline(always))]
    fn encrypt<V: Lanes>(state: &mut Self::State<V>, plaintext: Self::Chunk<V>) -> Self::Chunk<V> {
        let ciphertext = plaintext.xor(Self::keystream(state));
        Self::absorb(state, plaintext);
        ciphertext
    }

    #[cfg_attr(optimized, inline(always))]
    fn decrypt<V: Lanes>(state: &mut Self::State<V>, ciphertext: Self::Chunk<V>) -> Self::Chunk<V> {
        let plaintext = ciphertext.xor(Self::keystream(state));
        Self::absorb(state, plaintext);
        plaintext
    }
}

/// What a cipher may need for its tag.
#[derive(Clone, Copy)]
pub(crate) struct Closing<V> {
    /// The bits of associated data and then of the message, as little-endian 64-bit integers.
    pub(crate) lengths: V,
}

/// An array of vectors.
pub(crate) trait Words<V: Lanes>: Copy {
    const LEN: usize;

    fn filled(word: V) -> Self;
    fn words(&self) -> &[V];
    fn words_mut(&mut self) -> &mut [V];

    #[cfg_attr(optimized, inline(always))]
    fn xor(mut self, other: Self) -> Self {
        for index in 0..Self::LEN {
            self.words_mut()[index] = self.words()[index] ^ other.words()[index];
        }
        self
    }

    /// The XOR of all words.
    #[cfg_attr(optimized, inline(always))]
    fn sum(self) -> V {
        let (pairs, odd) = self.words()[1..].as_chunks();
        let mut sum = self.words()[0];
        for &[a, b] in pairs {
            sum = sum.xor3(a, b);
        }
        for &word in odd {
            sum = sum ^ word;
        }
        sum
    }
}

impl<V: Lanes, const LEN: usize> Words<V> for [V; LEN] {
    const LEN: usize = LEN;

    #[cfg_attr(optimized, inline(always))]
    fn filled(word: V) -> Self {
        [word; LEN]
    }

    #[cfg_attr(optimized, inline(always))]
    fn words(&self) -> &[V] {
        self
    }

    #[cfg_attr(optimized, inline(always))]
    fn words_mut(&mut self) -> &mut [V] {
        self
    }
}
