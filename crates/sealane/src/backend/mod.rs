//! Vectors for each instruction set, and the choice among them. All unsafe code is in here.

#![allow(unsafe_code)]

mod in_out;
mod isa;
mod lanes;
mod many;
mod operations;
mod portable;
mod short;
mod shuffles;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[path = "x86/mod.rs"]
pub(crate) mod native;

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
#[path = "arm/mod.rs"]
pub(crate) mod native;

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    ),
)))]
#[path = "other.rs"]
pub(crate) mod native;

use core::fmt;

pub use in_out::InOut;
pub(crate) use isa::{Degree, Isa, Kernel, Residue, X1, X2, X4};
pub(crate) use lanes::{BLOCK, Block, Lanes, MAX_LANES, OneLane, Single};
pub(crate) use many::Many;
pub(crate) use native::dispatch;
pub(crate) use operations::{NOTHING, Operations, Round};
pub(crate) use shuffles::{BlockFunction, Shuffles};

/// A vector for where the choice makes no difference.
pub(crate) type AnyLanes = portable::Packed;

/// An instruction set that this CPU runs. Every backend gives the same bytes.
///
/// ```
/// use sealane::{Aead, AeadKey, Backend, catalogue::HIAE};
///
/// let best = Aead::new(&HIAE, &AeadKey::generate(&HIAE)?)?;
/// let portable = best.clone().with_backend(Backend::by_name("portable")?);
/// assert_eq!(portable.open(b"", &best.seal(b"", b"high tide")?)?, b"high tide");
/// # Ok::<(), sealane::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Backend(pub(crate) native::Choice);

impl Backend {
    /// The name of every backend, on any CPU.
    pub const NAMES: [&'static str; 7] = [
        "vaes512",
        "vaes256",
        "aesni-avx",
        "aesni",
        "neon-sha3",
        "neon",
        "portable",
    ];

    /// The backends that this CPU runs, best first. The last is always `portable`.
    pub fn available() -> impl Iterator<Item = Self> {
        native::Choice::detect().into_iter().flatten().map(Self)
    }

    /// The fastest backend for this CPU, which is the one used unless you pass another.
    pub fn best() -> Self {
        Self::available().next().expect("portable always runs")
    }

    /// One of [`Self::NAMES`].
    pub fn name(self) -> &'static str {
        self.0.name()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Declares an architecture's backends, best first, as the enum `Choice` and the macro `dispatch`.
macro_rules! backends {
    ($($isa:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Choice {
            $($isa($isa),)*
        }

        impl Choice {
            pub(super) fn detect() -> [Option<Self>; [$($name),*].len()] {
                [$($isa::detect().map(Self::$isa)),*]
            }

            pub(super) fn name(self) -> &'static str {
                match self {
                    $(Self::$isa(_) => $name,)*
                }
            }
        }

        /// Evaluates the body with the backend's [`Isa`](crate::backend::Isa) token.
        macro_rules! dispatch {
            ($backend:expr, |$token:ident| $body:expr) => {
                match $backend.0 {
                    $($crate::backend::native::Choice::$isa($token) => $body,)*
                }
            };
        }
        pub(crate) use dispatch;
    };
}
use backends;
