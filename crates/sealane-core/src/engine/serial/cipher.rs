//! What the serial driver needs of a cipher: a state of words that takes in one chunk per step.

use super::Words;
use crate::backend::{AnyLanes, Degree, Lanes};

/// A state-update cipher, written over any vector. Its lanes are independent messages, or the
/// lanes of one message if `Degree` is more than one.
pub trait Cipher: 'static {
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
    /// Whether the tag of its MAC mixes the lanes, which until then are independent.
    const MAC_MIXES_LANES: bool = false;
    /// Whether to trade some speed for much less machine code. Instruction sets that differ only in
    /// small ways then share one kernel, and messages share lanes only if they fill a hardware register.
    const SMALL_CODE: bool = false;
    /// Whether a step takes so long that saving the state between stages costs little beside it.
    /// A lone message then needs no kernel of its own.
    const HAS_LONG_STEPS: bool = false;
    /// Whether the cipher has its own [`Self::encrypt_deferring`] and [`Self::decrypt_deferring`].
    const DEFERS_XORS: bool = false;

    /// Words past the size of the key or nonce are zero. `labels` sets a wide cipher's lanes apart.
    fn start<V: Lanes>(key: [V; 2], nonce: [V; 2], labels: V) -> Self::State<V>;

    fn absorb<V: Lanes>(state: &mut Self::State<V>, chunk: Self::Chunk<V>);

    /// What the next chunk of the message is XORed with.
    fn keystream<V: Lanes>(state: &Self::State<V>) -> Self::Chunk<V>;

    /// The tag, or for a wide cipher words whose lanes XOR to it.
    fn finish<V: Lanes>(state: Self::State<V>, tag_input: TagInput<V>) -> [V; 2];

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

    /// Like [`Self::encrypt`], where the true state is `state` XORed with `deferred`. A cipher can leave
    /// an XOR undone there, and later merge it with another into one three-way XOR. `deferred` starts as zeros.
    #[cfg_attr(optimized, inline(always))]
    fn encrypt_deferring<V: Lanes>(
        state: &mut Self::State<V>,
        _deferred: &mut Self::State<V>,
        plaintext: Self::Chunk<V>,
    ) -> Self::Chunk<V> {
        Self::encrypt(state, plaintext)
    }

    /// The same for [`Self::decrypt`].
    #[cfg_attr(optimized, inline(always))]
    fn decrypt_deferring<V: Lanes>(
        state: &mut Self::State<V>,
        _deferred: &mut Self::State<V>,
        ciphertext: Self::Chunk<V>,
    ) -> Self::Chunk<V> {
        Self::decrypt(state, ciphertext)
    }
}

/// What a cipher may need for its tag.
#[derive(Clone, Copy)]
pub struct TagInput<V> {
    pub key: [V; 2],
    /// The bits of associated data and then of the message, as little-endian 64-bit integers.
    pub lengths: V,
    /// The same two, each as a 128-bit integer.
    pub ad_bits: V,
    pub message_bits: V,
    pub tag_size: usize,
    /// Whether the associated data is a MAC's input.
    pub is_mac: bool,
}
