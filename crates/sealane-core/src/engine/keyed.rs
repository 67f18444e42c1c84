//! A key, with all else that is fixed for its messages.

use super::{KEY_IN_LINE, Kernels, MAX_KEY, wipe};
use crate::backend::{Backend, Tables};

/// With a heap this has 56 bytes and no padding, which could carry stale bytes of the stack.
#[derive(Clone)]
#[repr(C)]
pub struct Keyed {
    pub key: [u8; KEY_IN_LINE],
    pub kernels: &'static Kernels,
    pub settings: Settings,
    pub tables: Tables,
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Settings {
    pub key_size: u8,
    pub tag_size: u8,
    pub backend: Backend,
    /// Whether the associated data is a MAC's input.
    pub is_mac: bool,
}

impl Settings {
    /// All four in one number, which compares in one instruction.
    #[inline(always)]
    pub fn packed(self) -> u32 {
        let (backend, is_mac) = (self.backend.index(), self.is_mac.into());
        u32::from_ne_bytes([self.key_size, self.tag_size, backend, is_mac])
    }
}

impl Keyed {
    /// Has no key until [`Self::set_key`]. A value is keyed where it will stay, since a move leaves
    /// a copy behind.
    #[inline]
    pub fn blank(kernels: &'static Kernels, settings: Settings, tables: Tables) -> Self {
        let key = [0; KEY_IN_LINE];
        Self {
            key,
            kernels,
            settings,
            tables,
        }
    }

    /// Takes a key of the size in the settings.
    #[inline]
    pub fn set_key(&mut self, key: &[u8]) {
        // Copies of a constant size need no call.
        for (room, block) in self
            .key
            .as_chunks_mut::<16>()
            .0
            .iter_mut()
            .zip(key.as_chunks().0)
        {
            *room = *block;
        }
        if key.len() > KEY_IN_LINE {
            Self::rest_of_key(&mut self.tables).copy_from_slice(&key[KEY_IN_LINE..]);
        }
        self.prepare();
    }

    /// Where a key of [`MAX_KEY`] bytes has those past [`KEY_IN_LINE`].
    #[inline]
    pub(super) fn rest_of_key(tables: &mut Tables) -> &mut [u8; MAX_KEY - KEY_IN_LINE] {
        let bytes = tables.blocks_mut().as_flattened_mut();
        bytes.last_chunk_mut().expect("the mode has tables")
    }

    #[inline]
    pub fn set_backend(&mut self, backend: Backend) {
        if backend != self.backend() {
            self.settings.backend = backend;
            self.prepare();
        }
    }

    #[inline(always)]
    pub fn backend(&self) -> Backend {
        self.settings.backend
    }

    #[inline(always)]
    pub fn tag_size(&self) -> usize {
        self.settings.tag_size.into()
    }

    /// Whether messages under the two keys may run side by side in one vector.
    #[inline(always)]
    pub(super) fn shares_lanes_with(&self, other: &Self) -> bool {
        core::ptr::eq(self.kernels, other.kernels)
            & (self.settings.packed() == other.settings.packed())
    }

    /// Fills the tables from the key, on the backend that is set.
    #[inline]
    fn prepare(&mut self) {
        if let Some(prepare) = self.kernels.prepare {
            prepare(self);
        }
    }
}

impl Drop for Keyed {
    #[inline]
    fn drop(&mut self) {
        wipe(&mut self.key);
    }
}
