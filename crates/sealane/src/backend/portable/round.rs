//! The AES round on bit planes.

use super::planes::{Planes, swap_bits, zip};
use super::sbox::sub_bytes;

/// SubBytes, ShiftRows and MixColumns, and then an XOR with `after`.
#[inline(never)]
pub(super) fn round(state: &Planes, after: &Planes) -> Planes {
    let shifted = sub_bytes(state).map(shift_rows);
    zip(mix_columns(shifted), *after, |x, y| x ^ y)
}

/// Row `r` moves `r` columns down: rows 2 and 3 by two, and then rows 1 and 3 by one.
#[inline(always)]
fn shift_rows(plane: u64) -> u64 {
    let plane = swap_bits(plane, 0x00ff_00ff_0000_0000, 8);
    plane & 0x0000_ffff_0000_ffff
        | plane >> 4 & 0x0fff_0000_0fff_0000
        | plane << 12 & 0xf000_0000_f000_0000
}

/// With `b`, `c` and `d` the bytes below `a` in its column, `a` becomes `2 (a ^ b) ^ b ^ (c ^ d)`.
#[inline(always)]
fn mix_columns(a: Planes) -> Planes {
    let b = a.map(|plane| plane.rotate_right(16));
    let ab = zip(a, b, |x, y| x ^ y);
    let bcd = zip(b, ab, |x, y| x ^ y.rotate_right(32));
    zip(double(ab), bcd, |x, y| x ^ y)
}

/// Multiplies each byte by `x` modulo `x^8 + x^4 + x^3 + x + 1`.
#[inline(always)]
fn double([p0, p1, p2, p3, p4, p5, p6, carry]: Planes) -> Planes {
    [carry, p0 ^ carry, p1, p2 ^ carry, p3 ^ carry, p4, p5, p6]
}
