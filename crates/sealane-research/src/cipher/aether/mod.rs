//! AETHER (TCHES 2025, number 2). As published it accepts forgeries, since it absorbs no lengths.

pub(crate) mod committed;
mod function;
mod triple;

use sealane_core::backend::{Block, Lanes, X1};
use sealane_core::engine::{Cipher, TagInput, Words};

use triple::PackedTriple;

const Z0: Block = 0x428a2f98_d728ae22_71374491_23ef65cd_u128.to_be_bytes();
const Z1: Block = 0xb5c0fbcf_ec4d3b2f_e9b5dba5_8189dbbc_u128.to_be_bytes();
const Z2: Block = 0x71374491_23ef65cd_428a2f98_d728ae22_u128.to_be_bytes();

pub(crate) struct Aether;

impl Cipher for Aether {
    type Degree = X1;
    type State<V: Lanes> = State<V>;
    type Chunk<V: Lanes> = [V; 3];

    const KEY_BYTES: usize = 32;
    const NONCE_BYTES: usize = 16;
    const UNROLL: usize = 1;
    const SMALL_CODE: bool = true;
    const HAS_LONG_STEPS: bool = true;
    /// Our reading of the paper's `0x100...0`. No published vector has a short chunk.
    const PADDING: u8 = 0x10;

    #[cfg_attr(optimized, inline(always))]
    fn start<V: Lanes>([k0, k1]: [V; 2], [n, zero]: [V; 2], _: V) -> State<V> {
        let isa = n.isa();
        let (z0, z1, z2) = (V::splat(isa, &Z0), V::splat(isa, &Z1), V::splat(isa, &Z2));
        let mut state = State::new([z1, k0, n ^ k0, zero, z0, zero, n, k1, z2]);
        for _ in 0..20 {
            Self::absorb(&mut state, [z0, z1, z2]);
        }
        State::new(state.words().xor([k0, k0, k0, k0, k1, k0, k1, k1, k1]))
    }

    #[cfg_attr(optimized, inline(always))]
    fn absorb<V: Lanes>(state: &mut State<V>, [a, b, c]: [V; 3]) {
        let State([s036, s147, _]) = *state;
        let s = state.words();
        *state = State([
            PackedTriple::new([s[8], s[2], s[5]]).f([a, b, s[8]]),
            s036.f([s[3], s[4], s[2]]),
            s147.f([s[6], c, s[0]]),
        ]);
    }

    #[cfg_attr(optimized, inline(always))]
    fn keystream<V: Lanes>(state: &State<V>) -> [V; 3] {
        let s = state.words();
        let mixed =
            PackedTriple::new([s[0], s[2], s[3]]).xor(PackedTriple::new([s[1], s[6], s[5]]));
        mixed.f([s[4], s[7], s[8]]).words()
    }

    #[cfg_attr(optimized, inline(always))]
    fn finish<V: Lanes>(state: State<V>, tag_input: TagInput<V>) -> [V; 2] {
        let [k0, k1] = tag_input.key;
        let z0 = V::splat(k0.isa(), &Z0);
        let mut state = State::new(state.words().xor([k0, k0, k1, k1, k0, k0, k1, k0, k1]));
        for _ in 0..20 {
            Self::absorb(&mut state, [k0, z0, k1]);
        }
        [state
            .words()
            .xor([k1, k0, k0, k0, k1, k0, k0, k1, k1])
            .sum(); 2]
    }
}

/// Word `i` is member `i / 3` of group `i % 3`. An update turns each group into the next.
#[derive(Clone, Copy)]
pub(crate) struct State<V: Lanes>([PackedTriple<V>; 3]);

impl<V: Lanes> State<V> {
    #[cfg_attr(optimized, inline(always))]
    fn new([s0, s1, s2, s3, s4, s5, s6, s7, s8]: [V; 9]) -> Self {
        Self([
            PackedTriple::new([s0, s3, s6]),
            PackedTriple::new([s1, s4, s7]),
            PackedTriple::new([s2, s5, s8]),
        ])
    }

    #[cfg_attr(optimized, inline(always))]
    fn words(&self) -> [V; 9] {
        let [s0, s3, s6] = self.0[0].words();
        let [s1, s4, s7] = self.0[1].words();
        let [s2, s5, s8] = self.0[2].words();
        [s0, s1, s2, s3, s4, s5, s6, s7, s8]
    }
}

impl<V: Lanes> Words<V> for State<V> {
    const LEN: usize = 9;

    #[cfg_attr(optimized, inline(always))]
    fn filled(word: V) -> Self {
        Self::new([word; 9])
    }

    #[cfg_attr(optimized, inline(always))]
    fn get(&self, index: usize) -> V {
        self.0[index % 3].words()[index / 3]
    }

    #[cfg_attr(optimized, inline(always))]
    fn set(&mut self, index: usize, word: V) {
        let mut group = self.0[index % 3].words();
        group[index / 3] = word;
        self.0[index % 3] = PackedTriple::new(group);
    }
}
