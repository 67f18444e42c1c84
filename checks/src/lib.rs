//! Drives any catalogue entry through any of its calls, by the public API alone.
//!
//! The shared suite, the safety checks and the fuzzer all stand on this, so a new algorithm is
//! covered by each of them as soon as it is in the catalogue.

mod batch;
mod call;
mod case;
mod cipher;
mod columns;
mod keyless;
mod shifted;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod stepping;

pub use batch::{
    Batch, check_every_way, check_rejected, run_as_large_batch, run_batch, share_ciphers,
};
pub use call::{Call, Direction, Form, UNWRITTEN};
pub use case::{CLOSE_ENDS, Case, random_bytes, takes_ad};
pub use cipher::{Cipher, Subject};
pub use columns::Columns;
pub use shifted::Shifted;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub use stepping::{Registers, steps_of};
