//! Algorithms for study: superseded, broken, unanalysed or reconstructed.

use super::state_update::serial;
use crate::backend::{X2, X4};
use crate::cipher::{Aether, Hiae, HiaePaper, Rocca};
use crate::{Algorithm, Kind, Status::Research};

rows! {
    HIAE_PAPER = serial::<HiaePaper>(Research), "hiae-paper",
        "HiAE with the set-up of its paper, which the designers have replaced; use hiae";
    HIAEX2 = serial::<Hiae<X2>>(Research), "hiaex2",
        "HiAE over two lanes, which has no specification or analysis; use hiae or aegis-128x2";
    HIAEX4 = serial::<Hiae<X4>>(Research), "hiaex4",
        "HiAE over four lanes, which has no specification or analysis; use hiae or aegis-128x4";
    ROCCA = serial::<Rocca>(Research), "rocca",
        "the first Rocca, superseded after an attack refuted its 256-bit claim; use rocca-s";
    ROCCA_RAW = ROCCA_WITHOUT_TAG, "rocca-raw",
        "Rocca with no tag, so changed ciphertexts pass and can give away the key; use rocca-s";
    AETHER = serial::<Aether>(Research), "aether",
        "AETHER as published, which accepts forgeries made from one ciphertext; use hiae";
    AETHER_COMMITTED = AETHER_WITH_COMMITMENT, "aether-committed",
        "this project's repair of AETHER, which has had no outside analysis; use hiae";
}

const ROCCA_WITHOUT_TAG: Algorithm = Algorithm {
    kind: Kind::Unauthenticated,
    tag_sizes: &[0],
    max_ad_len: 0,
    ..serial::<Rocca>(Research)
};

const AETHER_WITH_COMMITMENT: Algorithm = Algorithm {
    tag_sizes: &[48],
    #[cfg(feature = "research")]
    kernels: Some(&crate::engine::Kernels::aether_committed()),
    ..serial::<Aether>(Research)
};
