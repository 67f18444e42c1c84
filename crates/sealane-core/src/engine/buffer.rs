//! The bytes that a pass goes over.

use crate::backend::{BLOCK, InOut, Lanes, MAX_LANES, RawBuffer};

/// Associated data, which is only read, or the data of a message.
pub trait Buffer: RawBuffer + Sized {
    fn input(&self) -> &[u8];
    fn output(&mut self) -> &mut [u8];
    /// Splits off the first `len` bytes, or all of them if there are fewer.
    fn take(&mut self, len: usize) -> Self;

    #[inline(always)]
    fn len(&self) -> usize {
        self.input().len()
    }
}

impl Buffer for &[u8] {
    #[inline(always)]
    fn input(&self) -> &[u8] {
        self
    }

    #[inline(always)]
    fn output(&mut self) -> &mut [u8] {
        &mut []
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Self {
        let (front, rest) = self.split_at(len.min(<[u8]>::len(self)));
        *self = rest;
        front
    }
}

impl Buffer for InOut<'_> {
    #[inline(always)]
    fn input(&self) -> &[u8] {
        self.input()
    }

    #[inline(always)]
    fn output(&mut self) -> &mut [u8] {
        self.output()
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Self {
        self.take(len)
    }
}

/// A vector whose first `count` bytes are `ff`, and the rest zero.
#[cfg_attr(optimized, inline(always))]
pub fn first_bytes<V: Lanes>(isa: V::Isa, count: usize) -> V {
    V::load(isa, mask_from(count.min(V::BYTES), 0))
}

/// A run of `count` bytes of `ff` and then zeros, seen from `offset` on. Both are at most
/// [`MAX_CHUNK`], and at least the widest vector is left.
#[inline(always)]
pub(super) fn mask_from(count: usize, offset: usize) -> &'static [u8] {
    const ONES_THEN_ZEROS: &[[u8; MAX_CHUNK]; 3] =
        &[[0xff; MAX_CHUNK], [0; MAX_CHUNK], [0; MAX_CHUNK]];
    &ONES_THEN_ZEROS.as_flattened()[MAX_CHUNK - count + offset..]
}

/// The bytes in the longest chunk of any cipher.
pub(super) const MAX_CHUNK: usize = 2 * MAX_LANES * BLOCK;
