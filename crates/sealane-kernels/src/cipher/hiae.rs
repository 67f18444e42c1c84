//! HiAE as of draft-pham-cfrg-hiae-06, its forms with several lanes, and the set-up of its paper.
//!
//! The state is sixteen words, `w0` to `w15`, and `A` is an AES round with no key. A block of the
//! message is XORed with `A(w0 ^ w1) ^ w9`. The draft's `Update` then takes in the plaintext `x`:
//!
//! ```text
//! new = A(w0 ^ w1) ^ A(w13) ^ x
//! w3 ^= x
//! w13 ^= x
//! (w0, ..., w15) = (w1, ..., w15, new)
//! ```
//!
//! Set-up and tag each take 32 such steps, which the draft calls `Diffuse`. The tag is the XOR of all
//! words. `tests/suite/model/hiae.rs` in the `sealane` crate has all this in its plainest form.
//!
//! Below, each kind of step has two forms of that same update. x86 XORs a word into the result of a
//! round for free, and Arm with SHA-3 instead XORs three words in one instruction. AVX-512 does both, so its
//! main loop has a third form, in `shift_deferring`.

use core::marker::PhantomData;

use sealane_core::backend::{Block, Degree, Isa, Lanes, X1};
use sealane_core::engine::{Cipher, TagInput, Words};
use sealane_core::unroll::{repeat, unroll};

const PI0: Block = 0x3243f6a8_885a308d_313198a2_e0370734_u128.to_be_bytes();
const PI1: Block = 0x4a409382_2299f31d_0082efa9_8ec4e6c8_u128.to_be_bytes();

/// With `PAPER`, the algorithm of ePrint 2025/377 and of the draft up to -02.
pub struct Hiae<D, const PAPER: bool = false>(PhantomData<D>);

impl<D: Degree, const PAPER: bool> Cipher for Hiae<D, PAPER> {
    type Degree = D;
    type State<V: Lanes> = [V; 16];
    type Chunk<V: Lanes> = [V; 1];

    const KEY_BYTES: usize = 32;
    const NONCE_BYTES: usize = 16;
    const UNROLL: usize = 16;
    const SMALL_CODE: bool = PAPER || D::LANES > 1;
    const DEFERS_XORS: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn start<V: Lanes>([lo, hi]: [V; 2], [nonce, zero]: [V; 2], labels: V) -> [V; 16] {
        let (pi0, pi1) = (V::splat(lo.isa(), &PI0), V::splat(lo.isa(), &PI1));
        if PAPER {
            #[rustfmt::skip]
            let mut w = [
                pi0, hi, nonce, pi0, zero, nonce ^ lo, zero, pi1,
                nonce ^ hi, zero, hi, pi0, pi1, hi, zero, pi0 ^ pi1,
            ];
            diffuse(&mut w, pi0, pi0);
            (w[9], w[13]) = (w[9] ^ lo, w[13] ^ hi);
            return w;
        }
        #[rustfmt::skip]
        let mut w = [
            pi0, lo, pi0, nonce, zero, lo, zero, pi1,
            hi, zero, nonce ^ hi, pi0, pi1, hi, zero, pi0 ^ pi1,
        ];
        if const { D::LANES > 1 } {
            w = w.xor([labels; 16]);
        }
        diffuse(&mut w, lo, hi);
        w
    }

    #[cfg_attr(optimized, inline(always))]
    fn absorb<V: Lanes>(w: &mut [V; 16], [x]: [V; 1]) {
        if const { V::Isa::XOR3_FOLLOWS_ROUND } {
            return shift_xor3(w, x, bare_round(w), x);
        }
        shift(w, x, w[0].xor_round(w[1], x));
    }

    #[cfg_attr(optimized, inline(always))]
    fn keystream<V: Lanes>(w: &[V; 16]) -> [V; 1] {
        [w[0].xor_round(w[1], w[9])]
    }

    // Both directions share one round between the keystream and the feedback.
    #[cfg_attr(optimized, inline(always))]
    fn encrypt<V: Lanes>(w: &mut [V; 16], [plaintext]: [V; 1]) -> [V; 1] {
        if const { V::Isa::XOR3_FOLLOWS_ROUND } {
            let round = bare_round(w);
            let ciphertext = round.xor3(plaintext, w[9]);
            shift_xor3(w, plaintext, round, plaintext);
            return [ciphertext];
        }
        let mixed = w[0].xor_round(w[1], plaintext);
        let ciphertext = mixed ^ w[9];
        shift(w, plaintext, mixed);
        [ciphertext]
    }

    #[cfg_attr(optimized, inline(always))]
    fn decrypt<V: Lanes>(w: &mut [V; 16], [ciphertext]: [V; 1]) -> [V; 1] {
        if const { V::Isa::XOR3_FOLLOWS_ROUND } {
            let plaintext = bare_round(w).xor3(ciphertext, w[9]);
            shift_xor3(w, plaintext, ciphertext, w[9]);
            return [plaintext];
        }
        let mixed = ciphertext ^ w[9];
        // The new w2 is `w3 ^ plaintext`, and enters a round two steps later. That chain limits
        // decryption, so w2 gets a round of its own and need not wait for the plaintext.
        let (plaintext, w2) = w[0].xor_round_forked(w[1], mixed, w[3]);
        shift(w, plaintext, mixed);
        w[2] = w2;
        [plaintext]
    }

    #[cfg_attr(optimized, inline(always))]
    fn encrypt_deferring<V: Lanes>(
        w: &mut [V; 16],
        deferred: &mut [V; 16],
        [plaintext]: [V; 1],
    ) -> [V; 1] {
        let mixed = w[0].xor_round(w[1], plaintext);
        let ciphertext = mixed.xor3(w[9], deferred[9]);
        let w2 = w[3].xor3(deferred[3], plaintext);
        shift_deferring(w, deferred, plaintext, mixed, w2);
        [ciphertext]
    }

    #[cfg_attr(optimized, inline(always))]
    fn decrypt_deferring<V: Lanes>(
        w: &mut [V; 16],
        deferred: &mut [V; 16],
        [ciphertext]: [V; 1],
    ) -> [V; 1] {
        let mixed = ciphertext.xor3(w[9], deferred[9]);
        let plaintext = w[0].xor_round(w[1], mixed);
        let w2 = w[0].xor_round(w[1], mixed.xor3(w[3], deferred[3]));
        shift_deferring(w, deferred, plaintext, mixed, w2);
        [plaintext]
    }

    #[cfg_attr(optimized, inline(always))]
    fn finish<V: Lanes>(mut w: [V; 16], tag_input: TagInput<V>) -> [V; 2] {
        diffuse(&mut w, tag_input.lengths, tag_input.lengths);
        [w.sum(); 2]
    }
}

#[cfg_attr(optimized, inline(always))]
fn bare_round<V: Lanes>(w: &[V; 16]) -> V {
    w[0].xor_round(w[1], V::zero(w[0].isa()))
}

/// [`shift`], given `a ^ b = A(w0 ^ w1) ^ x`. Never forming that sum saves an XOR.
#[cfg_attr(optimized, inline(always))]
fn shift_xor3<V: Lanes>(w: &mut [V; 16], x: V, a: V, b: V) {
    let zero = V::zero(x.isa());
    shift(w, x, zero);
    w[15] = w[15].xor3(a, b);
}

/// [`shift`] without `w13 ^= x`, given the new `w2`. Instead, `x` moves along in `deferred` beside that word.
/// The word is read only twice more, as `w9` and as `w3`, and each of those XORs takes `x` as a third input.
/// That saves an instruction in each step, and makes one long message 7 to 12% faster on Zen 5.
#[cfg_attr(optimized, inline(always))]
fn shift_deferring<V: Lanes>(w: &mut [V; 16], deferred: &mut [V; 16], x: V, mixed: V, w2: V) {
    shift(w, V::zero(x.isa()), mixed);
    w[2] = w2;
    unroll!(offset < 9, { deferred[3 + offset] = deferred[4 + offset] });
    deferred[12] = x;
}

/// The step that takes in `x`, given `mixed = A(w0 ^ w1) ^ x`.
#[cfg_attr(optimized, inline(always))]
fn shift<V: Lanes>(w: &mut [V; 16], x: V, mixed: V) {
    #[rustfmt::skip]
    let shifted = [
        w[1], w[2], w[3] ^ x, w[4], w[5], w[6], w[7], w[8],
        w[9], w[10], w[11], w[12], w[13] ^ x, w[14], w[15], w[13].round(mixed),
    ];
    *w = shifted;
}

/// 32 steps that take in `a` and `b` by turns.
#[cfg_attr(optimized, inline(always))]
fn diffuse<V: Lanes>(w: &mut [V; 16], a: V, b: V) {
    repeat!(V, 16 times, {
        Hiae::<X1>::absorb(w, [a]);
        Hiae::<X1>::absorb(w, [b]);
    });
}
