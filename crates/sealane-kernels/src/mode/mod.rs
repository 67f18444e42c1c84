//! The standard AES modes, one file each. `horner`, `passes` and `masks` hold what several of them share.
//!
//! Masks and sums of GF(2^128) are kept as elements, and reversed where they meet data.

mod cbc;
mod ccm;
mod cmac;
mod ctr;
mod ecb;
pub mod gcm;
pub mod horner;
pub mod masks;
mod ocb;
pub mod passes;
mod siv;

pub use cbc::Cbc;
pub use ccm::Ccm;
pub use cmac::Cmac;
pub use ctr::Ctr;
pub use ecb::Ecb;
pub use ocb::Ocb;
pub use siv::Siv;

/// What nearly every mode uses.
pub mod prelude {
    pub use core::marker::PhantomData;

    pub use sealane_core::aes::bytes::{Bytes, last_start, whole};
    pub use sealane_core::aes::ends::load_end;
    pub use sealane_core::aes::field::{BigEndian, Field, Multiples, POWERS, POWERS_TABLE};
    pub use sealane_core::aes::{Aes, InRegisters, Prepared, Slot};
    pub use sealane_core::backend::{BLOCK, Isa, Lanes, Many, OneLane, Operations, Single};
    pub use sealane_core::engine::{
        Batch, BatchMessage, Chain, Direction, Mode, Parallel, Stage, Turn, WIDE, for_blocks,
    };
    pub use sealane_core::unroll::shared;
}
