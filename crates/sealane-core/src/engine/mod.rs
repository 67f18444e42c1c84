//! What is the same for every algorithm: moving bytes, checking tags and batching.

/// Like `dispatch`, but it may choose a smaller instruction set for a mode or cipher with `SMALL_CODE`.
macro_rules! dispatch_for {
    ($algorithm:ident, $backend:expr, |$isa:ident| $body:expr) => {
        $crate::backend::dispatch!($backend, |$isa| if const { $algorithm::SMALL_CODE } {
            let $isa = $isa.basic();
            $body
        } else {
            $body
        })
    };
}

pub mod any_width;
mod block_modes;
mod buffer;
mod keyed;
mod message;
mod packed;
mod queue;
pub mod schedule;
mod serial;
pub mod verdict;

pub use block_modes::{Batch, BatchMessage, Chain, Mode, Parallel, Stage, Turn, WIDE, for_blocks};
pub use buffer::{Buffer, first_bytes};
pub use keyed::{Keyed, Settings};
pub use message::{Decrypt, Direction, Encrypt, Message, Verdict};
pub use queue::{Queue, Work, WorkQueue};
pub use schedule::{Job, run_alike, run_batch};
pub use serial::{Cipher, Stages, Stream, TagInput, Words};

use crate::backend::Backend;

/// The longest key of any algorithm.
pub const MAX_KEY: usize = 64;
/// The bytes of a key that [`Keyed`] holds itself. The rest of a longer one is in its tables.
pub const KEY_IN_LINE: usize = 32;
/// The longest tag of any algorithm.
pub const MAX_TAG: usize = 48;

/// An algorithm, compiled for every backend.
///
/// These are plain functions, so the vector code is built once, in the crate that has the table, and a program links
/// only the algorithms that it names.
pub struct Kernels {
    pub encrypt: Runner<Encrypt>,
    pub decrypt: Runner<Decrypt>,
    /// For an algorithm that can take its input in pieces.
    pub stages: Option<Stages>,
    /// For an algorithm that has work to do once for each key.
    pub prepare: Option<fn(&mut Keyed)>,
    /// The blocks of tables that `prepare` fills.
    pub table_blocks: usize,
}

/// One direction of an algorithm. Both functions give each message its verdict.
pub struct Runner<D: Direction> {
    pub one: fn(&mut Message<'_, D>),
    /// Its last argument is the `batch_len` of [`run_batch`].
    pub many: fn(Backend, Queue<'_, '_, D>, usize),
}

/// Marks a path as rare, so that the usual one takes no jump and no conditional move.
#[cold]
#[inline(always)]
pub fn rarely() {
    core::hint::black_box(());
}

/// Zeroes at the speed of `memset`, in a way that the compiler may not leave out.
#[inline]
pub fn wipe(secret: &mut [u8]) {
    secret.fill(0);
    zeroize::optimization_barrier(secret);
}
