//! Algorithms for study: superseded, broken, unanalysed or reconstructed.

use super::areion::{dm256, dm512, keyless, md, p256, p512};
use super::modes::{long_key, mode, padded};
use super::state_update::serial;
use crate::areion::{PAPER, hash::Padding};
use crate::backend::{X2, X4};
use crate::cipher::{Aether, Hiae, HiaePaper, Rocca};
use crate::mode::{Cloc, Cobra, Copa, Jambu, Julius, McoeG, Opp, Otr, Poet, Silc};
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

    AES_128_OTR = mode::<Otr>(Research, 12, &[16]), "aes-128-otr",
        "AES-OTR v3, a CAESAR entry that no standard adopted; use aes-128-ocb3";
    AES_128_CLOC = mode::<Cloc>(Research, 12, &[8]), "aes-128-cloc",
        "CLOC v3, a CAESAR entry with a 64-bit tag that no standard adopted; use aes-128-ccm";
    AES_128_SILC = mode::<Silc>(Research, 12, &[8]), "aes-128-silc",
        "SILC v3, a CAESAR entry with a 64-bit tag that no standard adopted; use aes-128-ccm";
    AES_128_JAMBU = mode::<Jambu>(Research, 8, &[8]), "aes-128-jambu",
        "AES-JAMBU v2.1, whose tag and nonce have 64 bits and whose misuse claim fell; use aes-128-gcm";
    AES_128_COBRA = padded(mode::<Cobra>(Research, 16, &[17]), 32, 32), "aes-128-cobra",
        "a reconstruction of COBRA, which was forged and withdrawn; use aes-128-gcm";
    AES_128_MCOE_G = long_key(mode::<McoeG>(Research, 16, &[16])), "aes-128-mcoe-g",
        "McOE-G, completed by this project's conventions, which have had no review; use aes-128-gcm";
    AES_128_COPA = padded(mode::<Copa>(Research, 16, &[17]), 16, 16), "aes-128-copa",
        "AES-COPA v2, a CAESAR entry that COLM superseded; use aes-128-ocb3";
    AES_128_POET = mode::<Poet>(Research, 16, &[16]), "aes-128-poet",
        "POET v2.0, which left CAESAR after the second round; use aes-128-gcm";
    AES_128_JULIUS = padded(mode::<Julius>(Research, 16, &[16]), 16, 0), "aes-128-julius",
        "Julius-ECB from repaired draft code, which has weak keys; use aes-128-gcm";

    AREION256_OPP = mode::<Opp>(Research, 16, &[16]), "areion256-opp",
        "OPP over Areion-256, of which no analysis was found; use aes-128-ocb3";
    AREION512_MD_PAPER = keyless(Research, const { &md(&PAPER, Padding::None) }), "areion512-md-paper",
        "Areion512-MD as in its paper's vectors, with no padding; use areion512-md";
    AREION256_DM_PAPER = keyless(Research, const { &dm256(&PAPER) }), "areion256-dm-paper",
        "Areion256-DM as in its paper's vectors, which were replaced; use areion256-dm";
    AREION512_DM_PAPER = keyless(Research, const { &dm512(&PAPER) }), "areion512-dm-paper",
        "Areion512-DM as in its paper's vectors, which were replaced; use areion512-dm";
    AREION_256_PAPER = keyless(Research, const { &p256(&PAPER) }), "areion-256-paper",
        "Areion-256 as in its paper's vectors, which were replaced; use areion-256";
    AREION_512_PAPER = keyless(Research, const { &p512(&PAPER) }), "areion-512-paper",
        "Areion-512 as in its paper's vectors, which were replaced; use areion-512";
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
