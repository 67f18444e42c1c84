//! The ciphers that a file may name.

use sealane::{Algorithm, catalogue};

/// An algorithm of the catalogue that has a number in the file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cipher {
    pub(crate) id: u8,
    /// Names the cipher in the key derivation.
    pub(crate) label: &'static str,
    algorithm: &'static Algorithm,
}

/// The default comes first. Every row takes a 32-byte key and a nonce of 8 to 32 bytes, and offers a 16-byte tag.
static CIPHERS: &[Cipher] = &[
    Cipher {
        id: 0x01,
        label: "sealane/hiae",
        algorithm: &catalogue::HIAE,
    },
    Cipher {
        id: 0x02,
        label: "AEAD_AEGIS256",
        algorithm: &catalogue::AEGIS_256,
    },
    Cipher {
        id: 0x03,
        label: "AEAD_AES_256_GCM",
        algorithm: &catalogue::AES_256_GCM,
    },
];

impl Cipher {
    /// Every cipher that this build reads and writes, the default first.
    pub fn all() -> &'static [Self] {
        CIPHERS
    }

    /// The cipher with this catalogue name, in any letter case.
    pub fn by_name(name: &str) -> Option<Self> {
        let mut ciphers = CIPHERS.iter().copied();
        ciphers.find(|cipher| cipher.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn by_id(id: u8) -> Option<Self> {
        CIPHERS.iter().copied().find(|cipher| cipher.id == id)
    }

    /// Its name in the catalogue.
    pub fn name(self) -> &'static str {
        self.algorithm.name()
    }

    /// Its entry in the catalogue.
    pub fn algorithm(self) -> &'static Algorithm {
        self.algorithm
    }
}

impl Default for Cipher {
    fn default() -> Self {
        CIPHERS[0]
    }
}
