//! The rows of Areion.

use super::research::*;
use crate::algorithm::{MAX_LEN, Shape};
use crate::areion::hash::{Dm256, Dm512, Padding};
use crate::areion::{Areion256, Areion512, CURRENT, Inverse256, Inverse512, Version};
use crate::engine::{CHUNK, Chained, HashKernels, Keyless, PermutationKernels};
use crate::{Algorithm, Kind, Status, Status::Candidate};

#[rustfmt::skip]
pub(super) const ALL: &[&Algorithm] = &[
    &AREION256_OPP,
    &AREION512_MD, &AREION512_MD_LEN64, &AREION256_DM, &AREION512_DM,
    &AREION512_MD_PAPER, &AREION256_DM_PAPER, &AREION512_DM_PAPER,
    &AREION_256, &AREION_512, &AREION_256_PAPER, &AREION_512_PAPER,
];

rows! {
    AREION512_MD = keyless(Candidate, const { &md(&CURRENT, Padding::Length32) }), "areion512-md",
        "Areion512-MD as in the reference code, for inputs under 512 MiB; allows length extension";
    AREION512_MD_LEN64 = keyless(Candidate, const { &md(&CURRENT, Padding::Length64) }), "areion512-md-len64",
        "Areion512-MD with the padding of SHA-256; allows length extension";
    AREION256_DM = keyless(Candidate, const { &dm256(&CURRENT) }), "areion256-dm",
        "a hash of exactly 32 bytes, which claims no collision resistance";
    AREION512_DM = keyless(Candidate, const { &dm512(&CURRENT) }), "areion512-dm",
        "a hash of exactly 64 bytes, which claims no collision resistance";
    AREION_256 = keyless(Candidate, const { &p256(&CURRENT) }), "areion-256",
        "the keyless permutation of 32 bytes, as in the reference code";
    AREION_512 = keyless(Candidate, const { &p512(&CURRENT) }), "areion-512",
        "the keyless permutation of 64 bytes, as in the reference code";
}

pub(super) const fn md(version: &'static Version, padding: Padding) -> Keyless {
    Keyless::Hash(HashKernels::Chained(Chained::new(version, padding)))
}

pub(super) const fn dm256(version: &'static Version) -> Keyless {
    Keyless::Hash(HashKernels::fixed::<Dm256, 2>(version))
}

pub(super) const fn dm512(version: &'static Version) -> Keyless {
    Keyless::Hash(HashKernels::fixed::<Dm512, 4>(version))
}

pub(super) const fn p256(version: &'static Version) -> Keyless {
    Keyless::Permutation(PermutationKernels::of::<Areion256, Inverse256, 2>(version))
}

pub(super) const fn p512(version: &'static Version) -> Keyless {
    Keyless::Permutation(PermutationKernels::of::<Areion512, Inverse512, 4>(version))
}

/// The row of a hash or a permutation, but for its name and summary.
pub(super) const fn keyless(status: Status, kernels: &'static Keyless) -> Algorithm {
    let (kind, shape, max_message_len) = match kernels {
        Keyless::Permutation(permutation) => (
            Kind::Permutation,
            Shape::WholeBlocks(permutation.size),
            MAX_LEN,
        ),
        &Keyless::Hash(HashKernels::Fixed { size, .. }) => {
            (Kind::Hash, Shape::WholeBlocks(size), size as u64)
        }
        Keyless::Hash(HashKernels::Chained(hash)) => match hash.padding {
            Padding::None => (Kind::Hash, Shape::WholeBlocks(CHUNK), MAX_LEN),
            Padding::Length32 => (Kind::Hash, Shape::Any, (1 << 29) - 1),
            Padding::Length64 => (Kind::Hash, Shape::Any, MAX_LEN),
        },
    };
    Algorithm {
        kind,
        shape,
        max_message_len,
        max_ad_len: 0,
        tag_sizes: &[0],
        keyless: status.gate(kernels),
        ..Algorithm::blank(status)
    }
}
