//! What the modes are made of: AES over lanes, GF(2^128), and bytes within a block.

pub mod bytes;
mod cipher;
pub mod ends;
pub mod field;
mod schedule;

pub use cipher::{Aes, InRegisters, LaneKeys, ROUND_KEYS, RoundKeys, Slot};
pub use schedule::{HEAD_BLOCKS, Prepared, expand_key};
