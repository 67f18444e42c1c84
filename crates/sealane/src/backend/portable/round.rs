//! The AES round without its key, on both bitsliced forms.

use super::sbox::sub_bytes;
use super::sliced::{Planes, pack};
use super::{LOW_BITS, swap_bits, zip};

/// The round of four lanes, XORed with `after`.
#[inline(never)]
pub(super) fn sliced(state: &Planes, after: &Planes) -> Planes {
    let shifted = sub_bytes(state).map(shift_rows);
    zip(mix_columns(shifted, double_sliced), *after, |x, y| x ^ y)
}

/// The round of one lane. Only the S-box needs a word for each bit.
#[inline(never)]
pub(super) fn packed(nibbles: [u64; 2]) -> [u64; 2] {
    let planes = core::array::from_fn(|bit| nibbles[bit / 4] >> (bit % 4));
    let shifted = pack(&sub_bytes(&planes), 0).map(shift_rows);
    mix_columns(shifted, double_packed)
}

/// Row `r` moves `r` columns down: rows 2 and 3 by two, and then rows 1 and 3 by one.
#[inline(always)]
fn shift_rows(word: u64) -> u64 {
    let word = swap_bits(word, 0x00ff_00ff_0000_0000, 8);
    word & 0x0000_ffff_0000_ffff
        | word >> 4 & 0x0fff_0000_0fff_0000
        | word << 12 & 0xf000_0000_f000_0000
}

/// With `b`, `c` and `d` the bytes below `a` in its column, `a` becomes `2 (a ^ b) ^ b ^ (c ^ d)`.
#[inline(always)]
fn mix_columns<const N: usize>(a: [u64; N], double: impl Fn([u64; N]) -> [u64; N]) -> [u64; N] {
    let b = a.map(|word| word.rotate_right(16));
    let ab = zip(a, b, |x, y| x ^ y);
    let bcd = zip(b, ab, |x, y| x ^ y.rotate_right(32));
    zip(double(ab), bcd, |x, y| x ^ y)
}

/// Multiplies each byte by `x` modulo `x^8 + x^4 + x^3 + x + 1`.
#[inline(always)]
fn double_sliced([p0, p1, p2, p3, p4, p5, p6, carry]: Planes) -> Planes {
    [carry, p0 ^ carry, p1, p2 ^ carry, p3 ^ carry, p4, p5, p6]
}

#[inline(always)]
fn double_packed([low, high]: [u64; 2]) -> [u64; 2] {
    let (middle, carry) = (low >> 3 & LOW_BITS, high >> 3 & LOW_BITS);
    [
        low << 1 & !LOW_BITS ^ carry ^ carry << 1 ^ carry << 3,
        high << 1 & !LOW_BITS ^ carry ^ middle,
    ]
}
