//! What the modes are made of: AES over lanes, GF(2^128), and bytes within a block.

pub(crate) mod bytes;
mod cipher;
pub(crate) mod field;
mod schedule;

pub(crate) use cipher::{Aes, InRegisters, LaneKeys, ROUND_KEYS, RoundKeys, Slot};
pub(crate) use schedule::{Prepared, TABLE};
