//! The rows of the state-update ciphers.

use crate::cipher::{Cipher, Hiae};
use crate::engine::Kernels;
use crate::{Algorithm, Kind, Status};

pub(super) const ALL: &[&Algorithm] = &[&HIAE, &HIAE_MAC];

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
