//! The end of a buffer, which may stop short of a whole block, with no branch on its length.
//!
//! A block that would run past the end is read as the 16 bytes that end where the buffer ends, and
//! is then shifted down. It is written in the same way, shifted up. So only a buffer of less than a
//! block needs a branch. The portable backend has no fast shift, and copies bytes.

use super::bytes::Bytes;
use crate::backend::{BLOCK, Isa, Lanes, MAX_LANES, OneLane, Single};
use crate::unroll::unroll;

/// The last few blocks of a buffer, once `missing` bytes have filled it up to whole blocks.
#[derive(Clone, Copy)]
pub struct LastBlocks {
    /// At most [`MAX_LANES`]. Unless there is just one, the first starts within the buffer.
    pub count: usize,
    pub missing: usize,
}

impl LastBlocks {
    /// Where the first starts in a buffer of `len` bytes.
    #[inline(always)]
    fn start(self, len: usize) -> usize {
        (len + self.missing).wrapping_sub(self.count * BLOCK)
    }

    /// Where a block is loaded or stored in a buffer of a block or more, and by how many bytes that
    /// is too early.
    #[inline(always)]
    fn place(self, len: usize, index: usize) -> (usize, usize) {
        let (latest, later_bytes) = (len - BLOCK, (self.count - 1 - index) * BLOCK);
        let shift = self.missing.saturating_sub(later_bytes).min(2 * BLOCK);
        if later_bytes == 0 {
            return (latest, shift);
        }
        (
            latest.min(self.start(len).wrapping_add(index * BLOCK)),
            shift,
        )
    }

    /// The blocks, with zeros for the missing bytes.
    #[cfg_attr(optimized, inline(always))]
    pub fn load<B: OneLane>(self, isa: B::Isa, bytes: &[u8]) -> [B; MAX_LANES] {
        let (len, mut blocks) = (bytes.len(), [B::zero(isa); MAX_LANES]);
        if const { !B::Isa::HAS_AES } {
            for index in 0..self.count {
                let start = len.min(self.start(len) + index * BLOCK);
                blocks[index] = B::load_partial(isa, &bytes[start..]);
            }
        } else if len >= BLOCK {
            unroll!(index < MAX_LANES, {
                if index < self.count {
                    let (at, shift) = self.place(len, index);
                    blocks[index] = B::load(isa, &bytes[at..]).shift_bytes_left(shift);
                }
            });
        } else {
            blocks[0] = B::load_partial(isa, bytes);
        }
        blocks
    }

    /// The reverse of [`Self::load`], once all bytes before these blocks are written.
    #[cfg_attr(optimized, inline(always))]
    pub fn store<B: OneLane>(self, blocks: [B; MAX_LANES], bytes: &mut [u8]) {
        self.store_over(blocks, bytes, true);
    }

    #[cfg_attr(optimized, inline(always))]
    fn store_over<B: OneLane>(self, blocks: [B; MAX_LANES], bytes: &mut [u8], keeps_earlier: bool) {
        let len = bytes.len();
        if const { !B::Isa::HAS_AES } {
            for index in 0..self.count {
                let start = len.min(self.start(len) + index * BLOCK);
                blocks[index].store_partial(&mut bytes[start..]);
            }
        } else if len >= BLOCK {
            // If nothing precedes these blocks, the first is whole, so `before` is shifted out entirely.
            let before = self.start(len).wrapping_sub(BLOCK).min(len - BLOCK);
            let before = B::load(blocks[0].isa(), &bytes[before..]);
            // Going backwards, each store covers the zeros that were shifted into the one before it.
            unroll!(later_blocks < MAX_LANES, {
                if let Some(index) = self.count.checked_sub(later_blocks + 1) {
                    let (at, shift) = self.place(len, index);
                    let mut block = blocks[index].shift_bytes_right(shift);
                    if index == 0 && keeps_earlier {
                        block = block ^ before.shift_bytes_left(BLOCK - shift);
                    }
                    block.store(&mut bytes[at..]);
                }
            });
        } else {
            blocks[0].store_partial(bytes);
        }
    }
}

#[inline(always)]
fn last_vector<V: Lanes>(len: usize, start: usize) -> LastBlocks {
    debug_assert!(start.is_multiple_of(BLOCK));
    LastBlocks {
        count: V::LANES,
        missing: V::BYTES - (len - start),
    }
}

/// The bytes from `start` on, which fit in one vector, and then zeros. `start` is a whole number of blocks.
#[cfg_attr(optimized, inline(always))]
pub fn load_end<V: Lanes>(isa: V::Isa, bytes: &[u8], start: usize) -> V {
    if const { V::Isa::MASKS_BYTES || !V::Isa::HAS_AES } {
        return V::load_partial(isa, &bytes[start..]);
    }
    V::from_lanes(&last_vector::<V>(bytes.len(), start).load::<Single<V>>(isa, bytes))
}

/// The reverse of [`load_end`], once all bytes before `start` are written.
#[cfg_attr(optimized, inline(always))]
pub fn store_end<V: Lanes>(vector: V, bytes: &mut [u8], start: usize) {
    store_last_vector(vector, bytes, start, true);
}

/// Like [`store_end`], but it may spoil the 16 bytes before `start`, so store those after it.
#[cfg_attr(optimized, inline(always))]
pub fn store_end_first<V: Lanes>(vector: V, bytes: &mut [u8], start: usize) {
    store_last_vector(vector, bytes, start, false);
}

#[cfg_attr(optimized, inline(always))]
fn store_last_vector<V: Lanes>(vector: V, bytes: &mut [u8], start: usize, keeps_earlier: bool) {
    if const { V::Isa::MASKS_BYTES || !V::Isa::HAS_AES } {
        return vector.store_partial(&mut bytes[start..]);
    }
    let mut blocks = [vector.lane(0); MAX_LANES];
    unroll!(lane < V::LANES, { blocks[lane] = vector.lane(lane) });
    last_vector::<V>(bytes.len(), start).store_over(blocks, bytes, keeps_earlier);
}
