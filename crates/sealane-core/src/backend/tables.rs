//! The memory for what an AES mode works out from its key.
//!
//! It lies apart from the key, so that the ciphers that need none have keys of one cache line.

use core::ptr;

use super::Block;
use crate::aes::{HEAD_BLOCKS, Prepared};

pub use room::Tables;

/// The most blocks that any mode needs.
pub const MAX_TABLE_BLOCKS: usize = 96;

impl Tables {
    /// The tables of an AES mode. It panics for any other algorithm.
    #[inline(always)]
    pub fn prepared(&self) -> &Prepared {
        let blocks = self.blocks();
        let view = ptr::slice_from_raw_parts(blocks.as_ptr(), rest_of(blocks));
        // SAFETY: `Prepared` is `HEAD_BLOCKS` blocks and then a slice of blocks, with no padding.
        unsafe { &*(view as *const Prepared) }
    }

    #[inline(always)]
    pub fn prepared_mut(&mut self) -> &mut Prepared {
        let blocks = self.blocks_mut();
        let rest = rest_of(blocks);
        let view = ptr::slice_from_raw_parts_mut(blocks.as_mut_ptr(), rest);
        // SAFETY: the layout is as in `prepared`.
        unsafe { &mut *(view as *mut Prepared) }
    }
}

#[inline(always)]
fn rest_of(blocks: &[Block]) -> usize {
    blocks[HEAD_BLOCKS..].len()
}

impl Clone for Tables {
    #[inline]
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.blocks().len());
        if !self.blocks().is_empty() {
            copy.blocks_mut().copy_from_slice(self.blocks());
        }
        copy
    }
}

#[cfg(feature = "alloc")]
mod room {
    use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
    use core::{ptr, slice};

    use crate::backend::{BLOCK, Block, CACHE_LINE};
    use crate::engine::wipe;

    /// Blocks that start at a cache line: on the heap, or right after the key that holds this value.
    #[repr(C, packed(4))]
    pub struct Tables {
        /// The start of the allocation, or `FOLLOWING`.
        address: usize,
        blocks: u32,
    }

    const FOLLOWING: usize = 0;

    /// Keeps a branch from becoming a conditional move. The CPU can then guess that the tables follow
    /// their key, and fetch them while the key itself is still on its way from memory.
    #[inline(always)]
    fn keep_branch() {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        // SAFETY: the assembly is empty.
        unsafe {
            core::arch::asm!("", options(nomem, nostack, preserves_flags));
        }
    }

    /// Allocators are slow to align to a cache line, so this leaves room to align by hand.
    #[inline]
    fn layout(blocks: usize) -> Layout {
        Layout::from_size_align((blocks - 1) * BLOCK + CACHE_LINE, BLOCK).expect("tables are small")
    }

    impl Tables {
        /// Zeroed blocks. Nothing is allocated if there are none.
        #[inline]
        pub fn new(blocks: usize) -> Self {
            assert!(blocks <= super::MAX_TABLE_BLOCKS);
            let mut address = FOLLOWING;
            if blocks > 0 {
                let layout = layout(blocks);
                // SAFETY: the layout is not empty, and the write stays within it. `alloc_zeroed`
                // would bypass the per-thread cache of glibc's allocator.
                unsafe {
                    let start = core::hint::black_box(alloc(layout));
                    if start.is_null() {
                        handle_alloc_error(layout);
                    }
                    start.write_bytes(0, layout.size());
                    address = start.expose_provenance();
                }
            }
            let blocks = blocks as u32;
            Self { address, blocks }
        }

        /// Tables that start at the next cache line after the value, wherever that lies.
        ///
        /// # Safety
        ///
        /// Whenever the value is used or dropped, so many initialised blocks must lie there, with
        /// their provenance exposed, and nothing else may refer to them.
        #[inline]
        pub unsafe fn following(blocks: usize) -> Self {
            Self {
                address: FOLLOWING,
                blocks: blocks as u32,
            }
        }

        #[inline(always)]
        fn start(&self) -> *mut Block {
            let earliest = match self.address {
                FOLLOWING => ptr::from_ref(self).addr() + size_of::<Self>(),
                address => {
                    keep_branch();
                    address
                }
            };
            ptr::with_exposed_provenance_mut((earliest + CACHE_LINE - 1) & !(CACHE_LINE - 1))
        }

        #[inline(always)]
        pub fn blocks(&self) -> &[Block] {
            // SAFETY: both constructors see to it that so many blocks lie there for this value alone.
            unsafe { slice::from_raw_parts(self.start(), self.blocks as usize) }
        }

        #[inline(always)]
        pub fn blocks_mut(&mut self) -> &mut [Block] {
            // SAFETY: as in `blocks`, and `&mut self` ends every other view.
            unsafe { slice::from_raw_parts_mut(self.start(), self.blocks as usize) }
        }
    }

    impl Drop for Tables {
        #[inline]
        fn drop(&mut self) {
            if self.blocks == 0 {
                return;
            }
            wipe(self.blocks_mut().as_flattened_mut());
            if self.address != FOLLOWING {
                let start = ptr::with_exposed_provenance_mut(self.address);
                // SAFETY: `new` made this allocation with this layout.
                unsafe { dealloc(start, layout(self.blocks as usize)) }
            }
        }
    }
}

#[cfg(not(feature = "alloc"))]
mod room {
    use super::MAX_TABLE_BLOCKS;
    use crate::backend::{BLOCK, Block};
    use crate::engine::wipe;

    /// With no heap, every key has room for the largest tables.
    #[repr(C, align(16))]
    pub struct Tables {
        room: [Block; MAX_TABLE_BLOCKS],
        blocks: usize,
    }

    impl Tables {
        #[inline]
        pub fn new(blocks: usize) -> Self {
            let room = [[0; BLOCK]; _];
            Self { room, blocks }
        }

        #[inline(always)]
        pub fn blocks(&self) -> &[Block] {
            &self.room[..self.blocks]
        }

        #[inline(always)]
        pub fn blocks_mut(&mut self) -> &mut [Block] {
            &mut self.room[..self.blocks]
        }
    }

    impl Drop for Tables {
        fn drop(&mut self) {
            wipe(self.blocks_mut().as_flattened_mut());
        }
    }
}
