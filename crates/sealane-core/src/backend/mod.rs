//! Vectors for each instruction set, and the choice among them. All unsafe code is in here.

#![allow(unsafe_code)]

mod by_lane;
mod cursors;
mod in_out;
mod isa;
mod lanes;
mod many;
mod misaligned;
mod operations;
mod portable;
mod prefetch;
pub mod short;
mod shuffles;
mod sort;
mod tables;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[path = "x86/mod.rs"]
pub mod native;

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
#[path = "arm/mod.rs"]
pub mod native;

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little"
    ),
)))]
#[path = "other.rs"]
pub mod native;

pub use by_lane::ByLane;
pub use cursors::{Cursors, RawBuffer, Spare};
pub use in_out::InOut;
pub use isa::{Degree, Isa, Kernel, Residue, X1, X2, X4};
pub use lanes::{BLOCK, Block, Lanes, MAX_LANES, OneLane, RUN_BLOCKS, Single};
pub use many::Many;
pub use misaligned::{assume_slow_misaligned_stores, stores_are_slow_at};
pub use native::dispatch;
pub use operations::{NOTHING, Operations, Round};
pub use portable::{FixslicedAes, call_portably, carryless_product};
pub use prefetch::{PREFETCH_DISTANCE, prefetch, prefetch_later_turn, prefetch_range};
pub use shuffles::{BlockFunction, Shuffles};
pub use sort::{MOST_SORTED, sort_by_weight};
pub use tables::{MAX_TABLE_BLOCKS, Tables};

/// The bytes that a CPU fetches from memory at once.
pub const CACHE_LINE: usize = 64;

/// A vector for where the choice makes no difference.
pub type AnyLanes = portable::Packed;

/// An instruction set that this CPU runs. Every backend gives the same bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Backend(pub native::Choice);

impl Backend {
    /// The backends that this CPU runs, best first. The last is always `portable`.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> {
        native::Choice::detect().into_iter().flatten().map(Self)
    }

    /// The fastest backend for this CPU.
    #[inline]
    pub fn best() -> Self {
        Self::available().next().expect("portable always runs")
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Whether it has instructions for AES.
    #[inline(always)]
    pub fn has_aes(self) -> bool {
        const fn of<I: Isa>(_: I) -> bool {
            I::HAS_AES
        }
        dispatch!(self, |isa| of(isa))
    }

    /// A number that no other backend of this CPU has.
    #[inline(always)]
    pub fn index(self) -> u8 {
        self.0.index()
    }
}

/// Declares an architecture's backends, best first, as the enum `Choice` and the macro `dispatch`.
macro_rules! backends {
    ($($isa:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Choice {
            $($isa($isa),)*
        }

        impl Choice {
            #[inline]
            pub(super) fn detect() -> [Option<Self>; [$($name),*].len()] {
                [$($isa::detect().map(Self::$isa)),*]
            }

            #[inline(always)]
            pub(super) fn index(self) -> u8 {
                enum Index {
                    $($isa,)*
                }
                match self {
                    $(Self::$isa(_) => Index::$isa as u8,)*
                }
            }

            pub(super) fn name(self) -> &'static str {
                match self {
                    $(Self::$isa(_) => $name,)*
                }
            }
        }

        /// Evaluates the body with the backend's [`Isa`](crate::backend::Isa) token.
        #[macro_export]
        #[doc(hidden)]
        macro_rules! dispatch_on_backend {
            ($backend:expr, |$token:ident| $body:expr) => {
                match $backend.0 {
                    $($crate::backend::native::Choice::$isa($token) => $body,)*
                }
            };
        }
        pub use dispatch_on_backend as dispatch;
    };
}
use backends;
