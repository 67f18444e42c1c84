//! What is the same for every algorithm: walking bytes, tails, tag checks and batching.

mod any_width;
mod buffer;
#[cfg(feature = "research")]
mod committed;
mod keyless;
mod message;
mod modes;
mod schedule;
mod serial;
mod verdict;

pub(crate) use buffer::Buffer;
pub use keyless::Digest;
pub(crate) use keyless::{
    CHUNK, ChainStream, Chained, DIGEST, HashKernels, Inputs, Keyless, PermutationKernels,
};
pub(crate) use message::{Decrypt, Direction, Encrypt, Keyed, Message, Verdict};
pub(crate) use modes::{Flight, Lane, Mode, Parallel, Step, Turn, WIDE, sweep};
pub(crate) use schedule::{Queue, run_batch};
pub(crate) use serial::{Stages, Stream};

use crate::backend::Backend;

/// The longest key of any algorithm.
pub(crate) const MAX_KEY: usize = 32;
/// The longest tag of any algorithm.
pub(crate) const MAX_TAG: usize = 48;

/// An algorithm, compiled for every backend.
///
/// These are plain functions, so the vector code is built once, in this crate, and a program links
/// only the algorithms that it names.
pub(crate) struct Kernels {
    pub(crate) encrypt: Runner<Encrypt>,
    pub(crate) decrypt: Runner<Decrypt>,
    /// For an algorithm that can take its input in pieces.
    pub(crate) stages: Option<Stages>,
    /// For an algorithm that has work to do once for each key.
    pub(crate) prepare: Option<fn(&mut Keyed)>,
}

/// One direction of an algorithm. Both functions give each message its verdict.
pub(crate) struct Runner<D: Direction> {
    pub(crate) one: fn(&mut Message<'_, D>),
    pub(crate) many: fn(Backend, Queue<'_, '_, D>),
}

/// Zeroes at the speed of `memset`, in a way that the compiler may not leave out.
#[inline]
pub(crate) fn wipe(secret: &mut [u8]) {
    secret.fill(0);
    zeroize::optimization_barrier(secret);
}
