//! CCM (NIST SP 800-38C, section 6 and appendix A; RFC 3610).
//!
//! ```text
//! B0    = Flags(Adata, t, q) || N || the length of P in q bytes
//! Ctr_i = Flags(q) || N || i in q bytes
//! B1 .. Br = the length of A, then A, then P; both A and P are filled up with zeros
//! Y0 = E(B0),  Yi = E(Bi ^ Y(i-1)),  Sj = E(Ctr_j)
//! C = P ^ (S1 || S2 || ...),  T = the first t bytes of Yr ^ S0
//! ```
//!
//! The plain model is `sealane/tests/suite/model/modes/ccm.rs`. Here the MAC is kept as
//! `Xi = Bi ^ Y(i-1)`, one encryption behind, so that the two encryptions of a step do not depend on
//! each other in either direction.

use core::ops::Range;

use super::passes::CbcStep;
use super::prelude::*;

// The words that a message saves. The counter has its bytes reversed.
const X: usize = 0;
const COUNTER: usize = 1;
const LAST_BLOCK: usize = 2;
/// Ones over the bytes that the last block has.
const LAST_MASK: usize = 3;
const CTR_0: usize = 4;
// While long associated data is taken in, a message with short associated data keeps its `X` here.
const X_IF_SHORT: usize = COUNTER;
// The tail leaves the tag where `X` was, and here the tag for a message with no last block.
const TAG_IF_EMPTY: usize = COUNTER;

pub struct Ccm;

impl Mode for Ccm {
    const BYTES_THAT_OVERLAP: usize = 2 * BLOCK;

    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut batch: Batch<'_, '_, '_, I, D>) {
        let mut has_long_ad = false;
        for mut message in batch.messages() {
            let (q, t) = (15 - message.nonce.len() as u64, message.tag_size() as u64);
            let ctr_0 =
                I::X1::little_endian(isa, q - 1) ^ message.nonce_block().shift_bytes_right(1);
            let flags = 64 * u64::from(!message.ad.is_empty()) + 8 * ((t - 2) / 2);
            let b_0 = ctr_0 ^ I::X1::from_u64s(isa, flags, (message.len as u64).swap_bytes());

            let mut x = b_0;
            if !message.ad.is_empty() {
                let (length, length_size) = encoded_length(message.ad.len());
                let b_1 = I::X1::from_u64s(isa, length as u64, (length >> 64) as u64)
                    ^ message.read_ad(0).shift_bytes_right(length_size);
                x = message.key.encrypt(x) ^ b_1;
                if goes_past_b_1(message.ad) {
                    message.set_ad_range(middle_of_ad(message.ad.len()));
                    has_long_ad = true;
                }
            }

            let last = last_start(message.len, BLOCK);
            let ones = I::X1::splat(isa, &[0xff; BLOCK]);
            message.set_word(X, x);
            message.set_word(COUNTER, ctr_0.reversed());
            message.set_word(LAST_BLOCK, load_end(isa, message.inner.data.input(), last));
            message.set_word(LAST_MASK, ones.truncate(message.len - last));
            message.set_word(CTR_0, ctr_0);
            message.set_range(0..last);
        }
        if has_long_ad {
            absorb_long_ad(&mut batch);
        }
        batch.run_chains::<Body<D>, _>();
        batch.across_lanes::<Tail<D>, _>();
        for mut message in batch.messages() {
            let last = last_start(message.len, BLOCK);
            // In place, a masked store of the end spans the claimed tag and would delay the tag's load, so
            // such a store comes last. Other backends are up to 6% faster if they store the end first.
            if const { !I::MASKS_BYTES } {
                message.write_end(last, message.word(LAST_BLOCK));
            }
            let tag = if message.len == 0 { TAG_IF_EMPTY } else { X };
            message.write_or_verify_tag(message.word(tag));
            if const { I::MASKS_BYTES } {
                message.write_end(last, message.word(LAST_BLOCK));
            }
        }
    }
}

/// Takes in the associated data that follows `B1`.
#[cfg_attr(optimized, inline(always))]
fn absorb_long_ad<I: Isa, D: Direction>(batch: &mut Batch<'_, '_, '_, I, D>) {
    batch.across_lanes::<XToY, _>();
    batch.absorb_ad::<CbcStep, _>();
    for mut message in batch.messages() {
        let x = if goes_past_b_1(message.ad) {
            message.word(X) ^ message.read_ad(middle_of_ad(message.ad.len()).end)
        } else {
            message.word(X_IF_SHORT)
        };
        message.set_word(X, x);
        message.set_word(COUNTER, message.word(CTR_0).reversed());
    }
}

/// Whether associated data does not fit in `B1` beside its length.
#[inline(always)]
fn goes_past_b_1(ad: &[u8]) -> bool {
    ad.len() > BLOCK - encoded_length(ad.len()).1
}

/// The length of the associated data as appendix A.2.2 encodes it: its bytes as a little-endian
/// number, and their count.
#[inline(always)]
fn encoded_length(len: usize) -> (u128, usize) {
    match len as u64 {
        ..0xff00 => ((len as u16).swap_bytes().into(), 2),
        0xff00..=0xffff_ffff => (0xfeff | u128::from((len as u32).swap_bytes()) << 16, 6),
        len => (0xffff | u128::from(len.swap_bytes()) << 16, 10),
    }
}

/// The bytes of associated data that are in neither `B1` nor its last block.
#[inline(always)]
fn middle_of_ad(len: usize) -> Range<usize> {
    let start = BLOCK - encoded_length(len).1;
    start..start + last_start(len.saturating_sub(start), BLOCK)
}

#[cfg_attr(optimized, inline(always))]
fn next_counter_block<V: Lanes>(counter: &mut V) -> V {
    *counter = counter.add_halves(V::little_endian(counter.isa(), 1));
    counter.reversed()
}

/// Encrypts `X` in place, since the chain over the associated data works on `Y`.
struct XToY;

impl Stage<2> for XToY {
    #[cfg_attr(optimized, inline(always))]
    fn apply<V: Lanes>(aes: &(impl Aes<V> + ?Sized), words: &mut [V; 2]) {
        words[X_IF_SHORT] = words[X];
        words[X] = aes.encrypt(words[X]);
    }
}

/// Each block of the payload but the last.
struct Body<D>(PhantomData<D>);

impl<D: Direction> Chain<2> for Body<D> {
    const OVERLAPS: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn step<V: Lanes>(aes: &(impl Aes<V> + ?Sized), [x, counter]: &mut [V; 2], input: V) -> V {
        let [y_and_input, output] =
            aes.encrypt_both_and_xor([*x, next_counter_block(counter)], input);
        *x = y_and_input;
        if const { D::DECRYPTS } {
            // The MAC is of the plaintext, so the output takes the place of the input.
            *x = *x ^ (input ^ output);
        }
        output
    }
}

/// The last block and the tag.
struct Tail<D>(PhantomData<D>);

impl<D: Direction> Stage<5> for Tail<D> {
    #[cfg_attr(optimized, inline(always))]
    fn apply<V: Lanes>(aes: &(impl Aes<V> + ?Sized), words: &mut [V; 5]) {
        let [y, s] = aes.encrypt_both([words[X], next_counter_block(&mut words[COUNTER])]);
        let input = words[LAST_BLOCK];
        let output = input ^ (s & words[LAST_MASK]);
        let b_r = if D::DECRYPTS { output } else { input };
        let [y_r, s_0] = aes.encrypt_both([y ^ b_r, words[CTR_0]]);
        words[LAST_BLOCK] = output;
        words[X] = y_r ^ s_0;
        words[TAG_IF_EMPTY] = y ^ s_0;
    }
}
