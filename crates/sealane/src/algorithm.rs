//! What the catalogue says about an algorithm.

use core::fmt;

use crate::engine::Kernels;
use crate::{Error, Result};

/// One entry of the [catalogue](crate::catalogue). Sizes are in bytes.
pub struct Algorithm {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) status: Status,
    /// For a research algorithm, why it is one and what to use instead.
    pub(crate) summary: &'static str,
    pub(crate) key_size: usize,
    pub(crate) nonce_size: usize,
    pub(crate) tag_sizes: &'static [usize],
    pub(crate) max_message_len: u64,
    pub(crate) max_ad_len: u64,
    /// `None` for a research algorithm that was not built.
    pub(crate) kernels: Option<&'static Kernels>,
}

impl Algorithm {
    /// The name, in lower case.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Which type of this crate runs it.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// How far it can be trusted.
    pub fn status(&self) -> Status {
        self.status
    }

    /// One line on what it is. For a research algorithm: why it is one, and what to use instead.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The size of its key.
    pub fn key_size(&self) -> usize {
        self.key_size
    }

    /// The size of its nonce.
    pub fn nonce_size(&self) -> usize {
        self.nonce_size
    }

    /// The sizes its tag may have. The first is the default.
    pub fn tag_sizes(&self) -> &'static [usize] {
        self.tag_sizes
    }

    /// The longest message; for a MAC, the longest data.
    pub fn max_message_len(&self) -> u64 {
        self.max_message_len
    }

    /// The longest associated data; for a MAC, the longest data.
    pub fn max_ad_len(&self) -> u64 {
        self.max_ad_len
    }

    /// Whether it takes its input in pieces.
    pub fn can_stream(&self) -> bool {
        self.kernels.is_some_and(|kernels| kernels.stages.is_some())
    }

    #[inline]
    pub(crate) fn check_lengths(&'static self, ad_len: u64, message_len: u64) -> Result<()> {
        if ad_len > self.max_ad_len {
            return Err(Error::AdTooLong { algorithm: self });
        }
        if message_len > self.max_message_len {
            return Err(Error::MessageTooLong { algorithm: self });
        }
        Ok(())
    }
}

impl PartialEq for Algorithm {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Algorithm {}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// What an algorithm does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Encrypts and authenticates: see [`Aead`](crate::Aead).
    Aead,
    /// Only authenticates: see [`Mac`](crate::Mac).
    Mac,
    /// Only encrypts: see [`hazmat`](crate::hazmat).
    Unauthenticated,
}

impl Kind {
    /// The name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aead => "aead",
            Self::Mac => "mac",
            Self::Unauthenticated => "unauthenticated",
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Aead => "an authenticated cipher",
            Self::Mac => "a MAC",
            Self::Unauthenticated => "an unauthenticated cipher",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How far an algorithm can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// An RFC or a NIST standard.
    Standard,
    /// Published and current, with no practical attack known.
    Candidate,
    /// Superseded, broken, unanalysed or reconstructed. It needs the `research` feature.
    Research,
}

impl Status {
    /// The name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Candidate => "candidate",
            Self::Research => "research",
        }
    }

    /// `None` for a research algorithm without the feature, whose code is then never generated.
    pub(crate) const fn gate<T>(self, kernels: &'static T) -> Option<&'static T> {
        if cfg!(feature = "research") || !matches!(self, Self::Research) {
            Some(kernels)
        } else {
            None
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
