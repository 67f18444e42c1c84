//! Every algorithm, as a constant and by name.

use crate::cipher::{Cipher, Hiae};
use crate::engine::Kernels;
use crate::{Algorithm, Error, Kind, Result, Status};

/// Every algorithm, research ones included.
pub fn all() -> &'static [&'static Algorithm] {
    static ALL: &[&Algorithm] = &[&HIAE, &HIAE_MAC];
    ALL
}

/// The algorithm with this name, in any letter case. A research algorithm is refused.
pub fn find(name: &str) -> Result<&'static Algorithm> {
    match find_any(name)? {
        algorithm if algorithm.status == Status::Research => Err(Error::Research(algorithm)),
        algorithm => Ok(algorithm),
    }
}

/// Like [`find`], but it accepts research algorithms too.
#[cfg(feature = "research")]
pub fn find_research(name: &str) -> Result<&'static Algorithm> {
    find_any(name)
}

fn find_any(name: &str) -> Result<&'static Algorithm> {
    let mut algorithms = all().iter().copied();
    algorithms
        .find(|algorithm| algorithm.name.eq_ignore_ascii_case(name))
        .ok_or(Error::UnknownAlgorithm)
}

/// HiAE (draft-pham-cfrg-hiae-06), the default cipher.
pub static HIAE: Algorithm = serial::<Hiae>(
    "hiae",
    Status::Candidate,
    "HiAE, draft-pham-cfrg-hiae-06; the default",
);

/// HiAE's MAC. Never give it a key that [`HIAE`] also uses.
pub static HIAE_MAC: Algorithm = Algorithm {
    kind: Kind::Mac,
    ..serial::<Hiae>(
        "hiae-mac",
        Status::Candidate,
        "HiAE's MAC, draft-pham-cfrg-hiae-06",
    )
};

/// The row of a state-update cipher.
const fn serial<C: Cipher>(name: &'static str, status: Status, summary: &'static str) -> Algorithm {
    /// They count bits in 64-bit integers.
    const MAX_LEN: u64 = (1 << 61) - 1;
    Algorithm {
        name,
        kind: Kind::Aead,
        status,
        summary,
        key_size: C::KEY_BYTES,
        nonce_size: C::NONCE_BYTES,
        tag_sizes: &[16],
        max_message_len: MAX_LEN,
        max_ad_len: MAX_LEN,
        kernels: Some(const { &Kernels::serial::<C>() }),
    }
}
