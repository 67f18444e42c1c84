//! What the C library needs beyond the public interface: above all, keys in memory that it manages,
//! with their tables right behind them.
//!
//! This is internal, and any release may change it.

use core::mem::MaybeUninit;

pub use sealane_core::backend::{CACHE_LINE, Tables, prefetch};
pub use sealane_core::engine::{Decrypt, Direction, Encrypt, Message, Verdict, run_alike, wipe};

pub use crate::alike::Alike;

use crate::hazmat::Unauthenticated;
use crate::instance::Instance;
use crate::{Aead, Algorithm, Backend, Deterministic, Error, Kind, Mac, Result};

/// The blocks of tables that a key of this algorithm has.
#[inline]
pub fn table_blocks(algorithm: &Algorithm) -> usize {
    algorithm.kernels.map_or(0, |kernels| kernels.table_blocks)
}

/// Whether the cipher pads its ciphertexts. A job makes this same test, so the compiler merges the two.
#[inline(always)]
pub fn pads(cipher: &impl Placed) -> bool {
    cipher.instance().tag_room() != cipher.instance().keyed.tag_size()
}

/// What a key is made with, apart from its bytes.
#[allow(missing_docs)]
#[derive(Clone, Copy)]
pub struct Choice {
    pub algorithm: &'static Algorithm,
    pub backend: Backend,
    pub tag_size: usize,
}

/// A type that holds a key.
pub trait Placed: Sized {
    /// The algorithm.
    fn algorithm(&self) -> &'static Algorithm;

    /// The algorithm and key that this type wraps.
    fn instance(&self) -> &Instance;

    /// Makes the key in `room`, which is untouched after an error. `tables` is called only if all
    /// sizes are right, and its result is used nowhere but in `room`.
    fn place(
        room: &mut MaybeUninit<Self>,
        choice: Choice,
        key: &[u8],
        tables: impl FnOnce(usize) -> Tables,
    ) -> Result<()>;

    /// Replaces the key and its tables where they lie. After an error they are as they were.
    fn rekey(&mut self, key: &[u8]) -> Result<()>;
}

macro_rules! placed {
    ($($type:ident),*) => {$(
        impl Placed for $type {
            #[inline]
            fn algorithm(&self) -> &'static Algorithm {
                self.0.algorithm
            }

            #[inline(always)]
            fn instance(&self) -> &Instance {
                &self.0
            }

            #[inline]
            fn place(
                room: &mut MaybeUninit<Self>,
                choice: Choice,
                key: &[u8],
                tables: impl FnOnce(usize) -> Tables,
            ) -> Result<()> {
                let blank = Instance::blank(choice, Kind::$type, key.len(), tables)?;
                room.write(Self(blank)).0.keyed.set_key(key);
                Ok(())
            }

            #[inline]
            fn rekey(&mut self, key: &[u8]) -> Result<()> {
                let (algorithm, actual) = (self.0.algorithm, key.len());
                if actual != algorithm.key_size {
                    return Err(Error::KeySize { algorithm, actual });
                }
                self.0.keyed.set_key(key);
                Ok(())
            }
        }
    )*};
}

placed!(Aead, Deterministic, Mac, Unauthenticated);
