//! The algorithms as types with RustCrypto's traits, for code that is generic over those.
//!
//! The `aead` feature gives the ciphers, and the `digest` feature the hashes and MACs. All run on
//! the best backend. The traits have no batch call, so they give the speed of single messages.

#[cfg(feature = "aead")]
mod ciphers;
#[cfg(feature = "digest")]
mod hashes;
#[cfg(feature = "digest")]
mod macs;

#[cfg(feature = "aead")]
pub use {aead, ciphers::*};
#[cfg(feature = "digest")]
pub use {digest, hashes::*, macs::*};

use crate::Algorithm;

const CHECKED: &str = "the type's sizes are checked when it is compiled";

/// Stops the build of a type whose sizes its algorithm does not have.
const fn check_sizes(algorithm: &Algorithm, nonce_size: usize, tag_size: usize) {
    let (least, most) = match algorithm.nonce_range {
        Some(range) => range,
        None => (algorithm.nonce_size, algorithm.nonce_size),
    };
    assert!(
        least <= nonce_size && nonce_size <= most,
        "the algorithm has no nonce of this size"
    );
    let mut sizes = algorithm.tag_sizes;
    while let [size, rest @ ..] = sizes {
        if *size == tag_size {
            return;
        }
        sizes = rest;
    }
    panic!("the algorithm has no tag of this size");
}

/// Runs the examples of the manual's page on Rust.
#[cfg(all(doctest, feature = "aead", feature = "digest"))]
#[doc = include_str!("../../../../docs/rust.md")]
struct Manual;
