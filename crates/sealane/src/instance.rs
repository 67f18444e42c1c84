//! An algorithm with its key: what AEADs, MACs and unauthenticated ciphers have in common.

use core::fmt;

use sealane_core::backend::Tables;
use sealane_core::engine::{Keyed, Settings, Stream};

use crate::placement::Choice;
use crate::{Algorithm, Backend, Error, Kind, Nonce, Result};

/// All that a job reads of a key, but for the tables of an AES mode, in one cache line.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Instance {
    pub(crate) keyed: Keyed,
    pub(crate) algorithm: &'static Algorithm,
}

#[cfg(feature = "alloc")]
const _: () = assert!(size_of::<Instance>() == sealane_core::backend::CACHE_LINE);

impl Instance {
    #[inline]
    pub(crate) fn new(algorithm: &'static Algorithm, wanted: Kind, key: &[u8]) -> Result<Self> {
        let choice = Choice {
            algorithm,
            backend: Backend::best(),
            tag_size: algorithm.tag_sizes[0],
        };
        Self::chosen(choice, wanted, key)
    }

    #[inline]
    pub(crate) fn chosen(choice: Choice, wanted: Kind, key: &[u8]) -> Result<Self> {
        let mut instance = Self::blank(choice, wanted, key.len(), Tables::new)?;
        instance.keyed.set_key(key);
        Ok(instance)
    }

    /// Checks every size, and makes an instance that still needs its key.
    #[inline(always)]
    pub(crate) fn blank(
        choice: Choice,
        wanted: Kind,
        key_size: usize,
        tables: impl FnOnce(usize) -> Tables,
    ) -> Result<Self> {
        let algorithm = choice.algorithm;
        let kernels = algorithm.kernels.filter(|_| algorithm.kind == wanted);
        let kernels = kernels.ok_or_else(|| algorithm.refusal(wanted))?;
        if key_size != algorithm.key_size {
            return Err(Error::KeySize {
                algorithm,
                actual: key_size,
            });
        }
        let settings = Settings {
            key_size: key_size as u8,
            tag_size: algorithm.checked_tag_size(choice.tag_size)?,
            backend: choice.backend.0,
            is_mac: wanted == Kind::Mac,
        };
        let keyed = Keyed::blank(kernels, settings, tables(kernels.table_blocks));
        Ok(Self { keyed, algorithm })
    }

    /// The bytes after the data in a message of the usual shape. If the ciphertext may be longer than
    /// the plaintext, it is more than any buffer has, so that such jobs get the full check.
    #[inline(always)]
    pub(crate) fn tag_room(&self) -> usize {
        self.keyed.tag_size() | self.algorithm.quick_check.all_ones_if_padded
    }

    #[inline]
    pub(crate) fn check_nonce(&self, Nonce(nonce): Nonce<'_>) -> Result<()> {
        let algorithm = self.algorithm;
        if !algorithm.nonce_sizes().contains(&nonce.len()) {
            return Err(Error::NonceSize {
                algorithm,
                actual: nonce.len(),
            });
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn check_tag(&self, actual: usize) -> Result<()> {
        let expected = self.keyed.tag_size();
        if actual != expected {
            return Err(Error::TagSize { expected, actual });
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn stream(&self, nonce: Nonce<'_>) -> Result<Stream> {
        self.check_nonce(nonce)?;
        let algorithm = self.algorithm;
        Stream::start(&self.keyed, nonce.0).ok_or(Error::CannotStream { algorithm })
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.algorithm, self.keyed.backend().name())
    }
}

/// The settings of a public type that wraps an [`Instance`].
macro_rules! settings {
    () => {
        /// Runs on `backend` instead of the best one. The bytes are the same.
        #[must_use]
        pub fn with_backend(mut self, backend: $crate::Backend) -> Self {
            self.0.keyed.set_backend(backend.0);
            self
        }

        /// The algorithm.
        pub fn algorithm(&self) -> &'static $crate::Algorithm {
            self.0.algorithm
        }

        /// The backend that it runs on.
        pub fn backend(&self) -> $crate::Backend {
            $crate::Backend(self.0.keyed.backend())
        }
    };
    (with tag) => {
        $crate::instance::settings!();

        /// Makes and expects tags of another of the algorithm's
        /// [sizes](crate::Algorithm::tag_sizes).
        pub fn with_tag_size(mut self, tag_size: usize) -> $crate::Result<Self> {
            self.0.keyed.settings.tag_size = self.0.algorithm.checked_tag_size(tag_size)?;
            Ok(self)
        }

        /// The bytes in a tag.
        #[inline]
        pub fn tag_size(&self) -> usize {
            self.0.keyed.tag_size()
        }
    };
}
pub(crate) use settings;
