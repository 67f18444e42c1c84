//! The rows of the state-update ciphers.

use super::research::{AETHER, AETHER_COMMITTED, HIAE_PAPER, HIAEX2, HIAEX4, ROCCA, ROCCA_RAW};
use crate::backend::{X1, X2, X4};
use crate::cipher::{Aegis128, Aegis256, Cipher, Hiae, RoccaS};
use crate::engine::Kernels;
use crate::{Algorithm, Kind, Status};

#[rustfmt::skip]
pub(super) const ALL: &[&Algorithm] = &[
    &HIAE, &HIAE_MAC, &HIAE_PAPER, &HIAEX2, &HIAEX4,
    &AEGIS_128L, &AEGIS_128X2, &AEGIS_128X4, &AEGIS_256, &AEGIS_256X2, &AEGIS_256X4,
    &AEGISMAC_128L, &AEGISMAC_128X2, &AEGISMAC_128X4,
    &AEGISMAC_256, &AEGISMAC_256X2, &AEGISMAC_256X4,
    &ROCCA_S, &ROCCA, &ROCCA_RAW, &AETHER, &AETHER_COMMITTED,
];

rows! {
    HIAE = serial::<Hiae<X1>>(Status::Candidate), "hiae",
        "HiAE, draft-pham-cfrg-hiae-06; the default";
    HIAE_MAC = mac::<Hiae<X1>>(Status::Candidate), "hiae-mac",
        "HiAE's MAC, draft-pham-cfrg-hiae-06";
    ROCCA_S = serial::<RoccaS>(Status::Candidate), "rocca-s",
        "Rocca-S, draft-nakano-rocca-s-03 to -06";

    AEGIS_128L = serial::<Aegis128<X1>>(Status::Standard), "aegis-128l",
        "AEGIS-128L, RFC 10032";
    AEGIS_128X2 = serial::<Aegis128<X2>>(Status::Standard), "aegis-128x2",
        "AEGIS-128X2, RFC 10032";
    AEGIS_128X4 = serial::<Aegis128<X4>>(Status::Standard), "aegis-128x4",
        "AEGIS-128X4, RFC 10032";
    AEGIS_256 = serial::<Aegis256<X1>>(Status::Standard), "aegis-256",
        "AEGIS-256, RFC 10032";
    AEGIS_256X2 = serial::<Aegis256<X2>>(Status::Standard), "aegis-256x2",
        "AEGIS-256X2, RFC 10032";
    AEGIS_256X4 = serial::<Aegis256<X4>>(Status::Standard), "aegis-256x4",
        "AEGIS-256X4, RFC 10032";

    AEGISMAC_128L = mac::<Aegis128<X1>>(Status::Standard), "aegismac-128l",
        "AEGISMAC-128L, RFC 10032";
    AEGISMAC_128X2 = mac::<Aegis128<X2>>(Status::Standard), "aegismac-128x2",
        "AEGISMAC-128X2, RFC 10032";
    AEGISMAC_128X4 = mac::<Aegis128<X4>>(Status::Standard), "aegismac-128x4",
        "AEGISMAC-128X4, RFC 10032";
    AEGISMAC_256 = mac::<Aegis256<X1>>(Status::Standard), "aegismac-256",
        "AEGISMAC-256, RFC 10032";
    AEGISMAC_256X2 = mac::<Aegis256<X2>>(Status::Standard), "aegismac-256x2",
        "AEGISMAC-256X2, RFC 10032";
    AEGISMAC_256X4 = mac::<Aegis256<X4>>(Status::Standard), "aegismac-256x4",
        "AEGISMAC-256X4, RFC 10032";
}

/// The row of a state-update cipher, but for its name and summary.
pub(super) const fn serial<C: Cipher>(status: Status) -> Algorithm {
    Algorithm {
        key_size: C::KEY_BYTES,
        nonce_size: C::NONCE_BYTES,
        tag_sizes: C::TAG_SIZES,
        ..Algorithm::aead(status, const { &Kernels::serial::<C>() })
    }
}

const fn mac<C: Cipher>(status: Status) -> Algorithm {
    Algorithm {
        kind: Kind::Mac,
        ..serial::<C>(status)
    }
}
