//! Moving, cutting and padding the bytes of a block. Positions and counts are public.

use crate::backend::{BLOCK, Block, Lanes, NOTHING, OneLane};

/// In a list for [`words`], a word that becomes zero.
pub const NO_WORD: u8 = NOTHING / 4;

/// The pattern that picks these 4-byte words.
pub const fn words(picks: [u8; 4]) -> Block {
    let mut pattern = [0; BLOCK];
    let mut index = 0;
    while index < BLOCK {
        pattern[index] = 4 * picks[index / 4] + index as u8 % 4;
        index += 1;
    }
    pattern
}

/// The pattern for any shift of a block is 16 consecutive bytes of this table.
const SHIFTS: &[Block; 5] = &[BLANK, BLANK, words([0, 1, 2, 3]), BLANK, BLANK];
const BLANK: Block = [NOTHING; BLOCK];

#[inline(always)]
fn window(blocks: &'static [Block], start: usize) -> &'static Block {
    blocks.as_flattened()[start..]
        .first_chunk()
        .expect("the window is inside")
}

pub trait Bytes: Lanes {
    /// Turns a big-endian number into the order that arithmetic uses, and back.
    #[cfg_attr(optimized, inline(always))]
    fn reversed(self) -> Self {
        self.permute(&[15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0])
    }

    #[cfg_attr(optimized, inline(always))]
    fn swap_halves(self) -> Self {
        self.permute(const { &words([2, 3, 0, 1]) })
    }

    /// Puts up to 32 zeros in front.
    #[cfg_attr(optimized, inline(always))]
    fn shift_bytes_right(self, count: usize) -> Self {
        self.permute(window(SHIFTS, 2 * BLOCK - count))
    }

    /// Drops up to 32 bytes from the front.
    #[cfg_attr(optimized, inline(always))]
    fn shift_bytes_left(self, count: usize) -> Self {
        self.permute(window(SHIFTS, 2 * BLOCK + count))
    }

    /// The first `len` bytes, and zeros.
    #[cfg_attr(optimized, inline(always))]
    fn truncate(self, len: usize) -> Self {
        static KEPT: [Block; 2] = [[0xff; BLOCK], [0; BLOCK]];
        self & Self::splat(self.isa(), window(&KEPT, BLOCK - len.min(BLOCK)))
    }

    /// For a block that is zero from `len` on: sets the byte there, if there is one, to `80`.
    #[cfg_attr(optimized, inline(always))]
    fn pad_10(self, len: usize) -> Self {
        static MARK: [Block; 2] = [[0; BLOCK], (0x80u128).to_le_bytes()];
        self ^ Self::splat(self.isa(), window(&MARK, BLOCK - len.min(BLOCK)))
    }

    #[cfg_attr(optimized, inline(always))]
    fn or(self, other: Self) -> Self {
        self.xor3(other, self & other)
    }

    /// The block that starts with these bytes, read as a little-endian number.
    #[cfg_attr(optimized, inline(always))]
    fn little_endian(isa: Self::Isa, value: u64) -> Self {
        Self::broadcast(OneLane::from_u64s(isa, value, 0))
    }

    #[cfg_attr(optimized, inline(always))]
    fn big_endian(isa: Self::Isa, value: u64) -> Self {
        Self::broadcast(OneLane::from_u64s(isa, 0, value.swap_bytes()))
    }
}

impl<V: Lanes> Bytes for V {}

/// Rounds a length down to whole blocks.
#[inline(always)]
pub fn whole(len: usize) -> usize {
    len / BLOCK * BLOCK
}

/// Where the last of the units in `len` bytes starts. That unit has 1 to `unit` bytes, unless `len` is 0.
#[inline(always)]
pub fn last_start(len: usize, unit: usize) -> usize {
    len.saturating_sub(1) / unit * unit
}

/// The two blocks of `rest || nonce || 80 00 ..`, where `rest` is what follows the whole blocks of `ad`.
#[cfg_attr(optimized, inline(always))]
pub fn end_of_header<B: OneLane>(ad: &[u8], nonce: B) -> [B; 2] {
    let rest = &ad[whole(ad.len())..];
    [
        B::load_partial(nonce.isa(), rest) ^ nonce.shift_bytes_right(rest.len()),
        nonce
            .shift_bytes_left(BLOCK - rest.len())
            .pad_10(rest.len()),
    ]
}
