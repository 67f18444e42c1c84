//! AEGIS and AEGISMAC, as in RFC 10032.

use core::marker::PhantomData;

use sealane_core::backend::{Block, Degree, Lanes, MAX_LANES, OneLane, Single};
use sealane_core::engine::{Cipher, TagInput, Words};

const C0: Block = 0x00010102_0305080d_15223759_90e97962_u128.to_be_bytes();
const C1: Block = 0xdb3d1855_6dc22ff1_20113142_73b528dd_u128.to_be_bytes();

/// AEGIS-128L, and with more lanes AEGIS-128X.
pub struct Aegis128<D>(PhantomData<D>);

impl<D: Degree> Cipher for Aegis128<D> {
    type Degree = D;
    type State<V: Lanes> = [V; 8];
    type Chunk<V: Lanes> = [V; 2];

    const KEY_BYTES: usize = 16;
    const NONCE_BYTES: usize = 16;
    const UNROLL: usize = 2;
    const MAC_MIXES_LANES: bool = D::LANES > 1;

    #[cfg_attr(optimized, inline(always))]
    fn start<V: Lanes>([k, _]: [V; 2], [n, _]: [V; 2], labels: V) -> [V; 8] {
        let (c0, c1) = (V::splat(k.isa(), &C0), V::splat(k.isa(), &C1));
        let mut s = [k ^ n, c1, c0, c1, k ^ n, k ^ c0, k ^ c1, k ^ c0];
        for _ in 0..10 {
            (s[3], s[7]) = (s[3] ^ labels, s[7] ^ labels);
            Self::absorb(&mut s, [n, k]);
        }
        s
    }

    #[cfg_attr(optimized, inline(always))]
    fn absorb<V: Lanes>(s: &mut [V; 8], [x, y]: [V; 2]) {
        // The data goes in as the round's key, so a word waits for its old self for one XOR only.
        // Going downwards keeps each word in its register.
        let first = s[7].round(x) ^ s[0];
        for word in (1..8).rev() {
            s[word] = match word {
                4 => s[3].round(y) ^ s[4],
                _ => s[word - 1].round(s[word]),
            };
        }
        s[0] = first;
    }

    #[cfg_attr(optimized, inline(always))]
    fn keystream<V: Lanes>(s: &[V; 8]) -> [V; 2] {
        [s[1] ^ s[6] ^ (s[2] & s[3]), s[2] ^ s[5] ^ (s[6] & s[7])]
    }

    /// Absorbs the ciphertext and adds the keystream afterwards, so that no round waits for it.
    #[cfg_attr(optimized, inline(always))]
    fn decrypt<V: Lanes>(s: &mut [V; 8], ciphertext: [V; 2]) -> [V; 2] {
        let keystream = Self::keystream(s);
        Self::absorb(s, ciphertext);
        (s[0], s[4]) = (s[0] ^ keystream[0], s[4] ^ keystream[1]);
        ciphertext.xor(keystream)
    }

    #[cfg_attr(optimized, inline(always))]
    fn finish<V: Lanes>(state: [V; 8], tag_input: TagInput<V>) -> [V; 2] {
        finish::<Self, V>(state, tag_input)
    }
}

impl<D: Degree> Family for Aegis128<D> {
    #[cfg_attr(optimized, inline(always))]
    fn close<V: Lanes>(s: &mut [V; 8], lengths: V, long_tag: bool) -> [V; 2] {
        let t = s[2] ^ lengths;
        for _ in 0..7 {
            Self::absorb(s, [t, t]);
        }
        let (first, second) = ([s[0], s[1], s[2], s[3]].sum(), [s[4], s[5], s[6]].sum());
        [if long_tag { first } else { first ^ second }, second ^ s[7]]
    }
}

/// AEGIS-256, and with more lanes AEGIS-256X.
pub struct Aegis256<D>(PhantomData<D>);

impl<D: Degree> Cipher for Aegis256<D> {
    type Degree = D;
    type State<V: Lanes> = [V; 6];
    type Chunk<V: Lanes> = [V; 1];

    const KEY_BYTES: usize = 32;
    const NONCE_BYTES: usize = 32;
    const UNROLL: usize = 4;
    const MAC_MIXES_LANES: bool = D::LANES > 1;

    #[cfg_attr(optimized, inline(always))]
    fn start<V: Lanes>([k0, k1]: [V; 2], [n0, n1]: [V; 2], labels: V) -> [V; 6] {
        let (c0, c1) = (V::splat(k0.isa(), &C0), V::splat(k0.isa(), &C1));
        let mut s = [k0 ^ n0, k1 ^ n1, c1, c0, k0 ^ c0, k1 ^ c1];
        let inputs = [k0, k1, k0 ^ n0, k1 ^ n1];
        // With one step in each turn, the compiler may keep a part of a wide state on the stack.
        let steps = if D::LANES > 1 { inputs.len() } else { 1 };
        for turn in 0..16 / steps {
            for step in 0..steps {
                (s[3], s[5]) = (s[3] ^ labels, s[5] ^ labels);
                Self::absorb(&mut s, [inputs[(turn * steps + step) % 4]]);
            }
        }
        s
    }

    #[cfg_attr(optimized, inline(always))]
    fn absorb<V: Lanes>(s: &mut [V; 6], [x]: [V; 1]) {
        let first = s[5].round(x) ^ s[0];
        for word in (1..6).rev() {
            s[word] = s[word - 1].round(s[word]);
        }
        s[0] = first;
    }

    #[cfg_attr(optimized, inline(always))]
    fn keystream<V: Lanes>(s: &[V; 6]) -> [V; 1] {
        [s[1] ^ s[4] ^ s[5] ^ (s[2] & s[3])]
    }

    #[cfg_attr(optimized, inline(always))]
    fn decrypt<V: Lanes>(s: &mut [V; 6], ciphertext: [V; 1]) -> [V; 1] {
        let keystream = Self::keystream(s);
        // Several registers hide the wait for the keystream, and have no room to hold it.
        if const { V::REGISTERS > 1 } {
            let plaintext = ciphertext.xor(keystream);
            Self::absorb(s, plaintext);
            return plaintext;
        }
        Self::absorb(s, ciphertext);
        s[0] = s[0] ^ keystream[0];
        ciphertext.xor(keystream)
    }

    #[cfg_attr(optimized, inline(always))]
    fn finish<V: Lanes>(state: [V; 6], tag_input: TagInput<V>) -> [V; 2] {
        finish::<Self, V>(state, tag_input)
    }
}

impl<D: Degree> Family for Aegis256<D> {
    #[cfg_attr(optimized, inline(always))]
    fn close<V: Lanes>(s: &mut [V; 6], lengths: V, long_tag: bool) -> [V; 2] {
        let t = s[3] ^ lengths;
        for _ in 0..7 {
            Self::absorb(s, [t]);
        }
        let (first, second) = ([s[0], s[1], s[2]].sum(), [s[3], s[4], s[5]].sum());
        [if long_tag { first } else { first ^ second }, second]
    }
}

trait Family: Cipher {
    /// Stirs in the lengths, and returns the tag of each lane.
    fn close<V: Lanes>(state: &mut Self::State<V>, lengths: V, long_tag: bool) -> [V; 2];
}

#[cfg_attr(optimized, inline(always))]
fn finish<F: Family, V: Lanes>(mut state: F::State<V>, tag_input: TagInput<V>) -> [V; 2] {
    let (isa, long_tag) = (tag_input.lengths.isa(), tag_input.tag_size == 32);
    // A MAC has the size of its tag where the length of the message would be.
    let tag_bits = if tag_input.is_mac {
        8 * tag_input.tag_size as u64
    } else {
        0
    };
    let lengths = tag_input.lengths ^ V::broadcast(OneLane::from_u64s(isa, 0, tag_bits));
    let lane_tags = F::close(&mut state, lengths, long_tag);
    if const { F::MAC_MIXES_LANES && V::LANES == F::Degree::LANES } {
        if tag_input.is_mac {
            let lengths = OneLane::from_u64s(isa, F::Degree::LANES as u64, tag_bits);
            return merge_lanes::<F, V>(state, lane_tags, lengths, long_tag);
        }
    }
    lane_tags
}

/// The end of a wide MAC: lane 0 goes on alone and absorbs the lanes' tags.
#[cfg_attr(optimized, inline(always))]
fn merge_lanes<F: Family, V: Lanes>(
    wide: F::State<V>,
    lane_tags: [V; 2],
    lengths: Single<V>,
    long_tag: bool,
) -> [V; 2] {
    let zero = Single::<V>::zero(lengths.isa());
    let mut state = F::State::filled(zero);
    for word in 0..F::State::<V>::LEN {
        state.set(word, wide.get(word).lane(0));
    }

    let tag_words = if long_tag { 2 } else { 1 };
    let mut blocks = [zero; 2 * MAX_LANES];
    for lane in 0..V::LANES {
        blocks[lane * tag_words] = lane_tags[0].lane(lane);
        blocks[lane * tag_words + 1] = lane_tags[1].lane(lane);
    }
    // Lane 0's own tag is left out, unless that would leave half a chunk.
    let first = if tag_words % F::RATE == 0 {
        tag_words
    } else {
        0
    };
    for blocks in blocks[first..V::LANES * tag_words].chunks_exact(F::RATE) {
        F::absorb(&mut state, Words::from_slice(blocks));
    }

    let [low, high] = F::close(&mut state, lengths, long_tag);
    [
        V::from_lanes(&[low, zero, zero, zero]),
        V::from_lanes(&[high, zero, zero, zero]),
    ]
}
