//! Authenticated encryption that seals many messages at once, in vector lanes.
//!
//! ```
//! use sealane::{Ad, Aead, catalogue::HIAE};
//!
//! let (cipher, key) = Aead::generate(&HIAE)?; // Store `key.as_bytes()` somewhere safe.
//!
//! let rows = [(7u64, "high tide at noon"), (8, "low tide at six")];
//! let sealed = sealane::seal_many(rows.map(|(id, text)| (&cipher, Ad(id.to_le_bytes()), text)))?;
//!
//! assert_eq!(cipher.open(&8u64.to_le_bytes(), &sealed[1])?, b"low tide at six");
//! assert!(cipher.open(&7u64.to_le_bytes(), &sealed[1]).is_err());
//! # Ok::<(), sealane::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | seal one message with a fresh random nonce | [`Aead::seal`], [`Aead::open`] |
//! | seal many that way, side by side | [`seal_many`], [`open_many`]; in your own buffers, [`seal_each`], [`open_each`] |
//! | manage nonces and buffers yourself | [`Aead::encrypt`], [`Aead::decrypt`] and their variants |
//! | do that for many messages | [`encrypt_batch`], [`decrypt_batch`]; from an iterator, [`encrypt_each`], [`decrypt_each`] |
//! | encrypt a message that arrives in pieces | [`Aead::encryptor`] |
//! | seal so that equal values stay equal, for joins | [`Deterministic`] |
//! | authenticate without encrypting | [`Mac`] |
//! | hash short inputs, above all many at once | [`Hash`](struct@Hash) |
//! | choose an algorithm by name | [`catalogue::find`], [`Options`] |
//! | encrypt files and long streams | the `sealane-file` crate |
//!
//! Decryption is never incremental: plaintext that is released before its tag is checked can give
//! away the key. When a tag is wrong, a separate output is zeroed, and in place the ciphertext is put
//! back, so that another key can be tried.
//!
//! # Features
//!
//! - `getrandom` (default): the calls that draw a key or a nonce.
//! - `std` (default): [`Backend::from_env`], and CPU detection on Arm outside Linux and macOS.
//! - `alloc` (part of `std`): [`seal_many`], [`open_many`], the calls that return a `Vec`, and keys of
//!   one cache line: the key of an AES mode then has its tables on the heap. Encrypting and decrypting
//!   into buffers never allocate.
//! - `research`: algorithms that are superseded, broken or unanalysed.
//! - `aead`, `digest`: the module `rustcrypto`, whose types have the traits of those crates.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod aead;
mod algorithm;
mod alike;
mod backend;
mod batch;
pub mod catalogue;
mod deterministic;
mod error;
mod hash;
pub mod hazmat;
mod in_out;
mod incremental;
mod instance;
mod job;
mod mac;
mod options;
mod permutation;
#[doc(hidden)]
pub mod placement;
#[cfg(any(feature = "aead", feature = "digest"))]
pub mod rustcrypto;
mod sealed;
mod values;
mod windows;

pub use aead::Aead;
pub use algorithm::{Algorithm, Kind, Status};
pub use backend::Backend;
pub use batch::{DecryptJob, EncryptJob, decrypt_batch, encrypt_batch};
pub use deterministic::Deterministic;
pub use error::{Error, Result};
pub use hash::{Digest, Hash, HashStream};
pub use in_out::InOut;
pub use incremental::{Encryptor, MacStream};
pub use mac::Mac;
pub use options::{Keyed, Options};
pub use sealed::{OpenJob, open_each};
#[cfg(feature = "alloc")]
pub use sealed::{Opened, open_many};
#[cfg(feature = "getrandom")]
pub use sealed::{SealJob, seal_each};
#[cfg(all(feature = "alloc", feature = "getrandom"))]
pub use sealed::{Sealed, seal_many};
pub use values::{Ad, AeadKey, DeterministicKey, MacKey, Nonce, Tag};
pub use windows::{decrypt_each, encrypt_each};
