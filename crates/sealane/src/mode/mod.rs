//! AES modes and OPP, one file each. `passes` and `masks` hold what several of them share.
//!
//! Masks and sums of GF(2^128) are kept as elements, and reversed where they meet data.

mod cbc;
mod ccm;
mod cloc;
mod cobra;
mod copa;
mod ctr;
mod ecb;
mod gcm;
mod jambu;
mod julius;
mod masks;
mod mcoe;
mod ocb;
mod opp;
mod otr;
mod passes;
mod poet;
mod silc;

pub(crate) use cbc::Cbc;
pub(crate) use ccm::Ccm;
pub(crate) use cloc::Cloc;
pub(crate) use cobra::Cobra;
pub(crate) use copa::Copa;
pub(crate) use ctr::Ctr;
pub(crate) use ecb::Ecb;
pub(crate) use gcm::Gcm;
pub(crate) use jambu::Jambu;
pub(crate) use julius::Julius;
pub(crate) use mcoe::McoeG;
pub(crate) use ocb::Ocb;
pub(crate) use opp::Opp;
pub(crate) use otr::Otr;
pub(crate) use poet::Poet;
pub(crate) use silc::Silc;

/// What nearly every mode uses.
mod prelude {
    pub(super) use core::marker::PhantomData;

    pub(super) use crate::aes::bytes::{Bytes, last_start, whole};
    pub(super) use crate::aes::field::{BigEndian, Field, Multiples, POWERS};
    pub(super) use crate::aes::{Aes, InRegisters, Prepared, Slot};
    pub(super) use crate::backend::{BLOCK, Isa, Lanes, Many, OneLane, Operations, Single};
    pub(super) use crate::engine::{
        Direction, Flight, Lane, Mode, Parallel, Step, Turn, WIDE, sweep,
    };
}
