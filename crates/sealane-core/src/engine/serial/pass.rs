//! The three things that a cipher does with bytes.

use crate::backend::InOut;
use crate::engine::Direction;
use crate::engine::buffer::Buffer;

/// What is done with the bytes: they are absorbed, encrypted or decrypted.
pub(super) trait Pass {
    type Buffer<'a>: Buffer;
    const WRITES: bool;
    const DECRYPTS: bool;

    fn reborrow<'b>(buffer: &'b mut Self::Buffer<'_>) -> Self::Buffer<'b>;
}

pub(super) struct Absorb;

impl Pass for Absorb {
    type Buffer<'a> = &'a [u8];
    const WRITES: bool = false;
    const DECRYPTS: bool = false;

    #[inline(always)]
    fn reborrow<'b>(buffer: &'b mut &[u8]) -> &'b [u8] {
        buffer
    }
}

impl<D: Direction> Pass for D {
    type Buffer<'a> = InOut<'a>;
    const WRITES: bool = true;
    const DECRYPTS: bool = <D as Direction>::DECRYPTS;

    #[inline(always)]
    fn reborrow<'b>(buffer: &'b mut InOut<'_>) -> InOut<'b> {
        buffer.reborrow()
    }
}
