//! The bitsliced form of four blocks.
//!
//! Plane `b` holds bit `b` of all 64 bytes. The byte in row `r` and column `c` of lane `l` is at
//! bit `16 r + 4 c + l`, so that moving between rows, as MixColumns does, is a rotation.

pub(super) type Planes = [u64; 8];

/// The bits of lane 0.
pub(super) const LANE_BITS: u64 = 0x1111_1111_1111_1111;

#[inline(always)]
pub(super) fn zip(a: Planes, b: Planes, combine: impl Fn(u64, u64) -> u64) -> Planes {
    core::array::from_fn(|index| combine(a[index], b[index]))
}

/// Swaps the bits under `mask` with those `distance` above them.
#[inline(always)]
pub(super) fn swap_bits(word: u64, mask: u64, distance: u32) -> u64 {
    let difference = (word ^ word >> distance) & mask;
    word ^ difference ^ difference << distance
}

/// Sorts the nibbles of two words into the low and the high ones, or back.
#[inline(always)]
fn swap_nibbles(a: u64, b: u64) -> (u64, u64) {
    let difference = (a >> 4 ^ b) & 0x0f0f_0f0f_0f0f_0f0f;
    (a ^ difference << 4, b ^ difference)
}

/// Exchanges two bits of the nibble index: one each of the row and the column.
#[inline(always)]
fn swap_upper(word: u64) -> u64 {
    swap_bits(word, 0x0000_0000_ffff_0000, 16)
}

#[inline(always)]
fn swap_middle(word: u64) -> u64 {
    swap_bits(word, 0x0000_ff00_0000_ff00, 8)
}

#[inline(always)]
fn swap_lower(word: u64) -> u64 {
    swap_bits(word, 0x00f0_00f0_00f0_00f0, 4)
}

/// Puts a block, given as little-endian halves, into lane 0.
#[inline(never)]
pub(super) fn slice(low: u64, high: u64) -> Planes {
    // A nibble's index starts as the bits c0 r1 r0 c1, and must become r1 r0 c1 c0.
    let order = |word| swap_lower(swap_middle(swap_upper(word)));
    let (low_nibbles, high_nibbles) = swap_nibbles(low, high);
    let nibbles = [order(low_nibbles), order(high_nibbles)];
    core::array::from_fn(|bit| nibbles[bit / 4] >> (bit % 4) & LANE_BITS)
}

/// The inverse of [`slice`].
#[inline(never)]
pub(super) fn unslice(planes: Planes) -> (u64, u64) {
    let order = |word| swap_upper(swap_middle(swap_lower(word)));
    let mut nibbles = [0; 2];
    for (bit, plane) in planes.iter().enumerate() {
        nibbles[bit / 4] |= (plane & LANE_BITS) << (bit % 4);
    }
    swap_nibbles(order(nibbles[0]), order(nibbles[1]))
}
