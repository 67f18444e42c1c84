//! Keys and passphrases. Both live on the heap, so that moving one leaves no copy, and are wiped on drop.

use crate::{Error, Result};
use std::fmt;
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

/// What a file is encrypted with.
#[derive(Clone, Debug)]
pub enum Secret {
    /// 32 random bytes.
    Key(Key),
    /// Text, stretched with Argon2id.
    Passphrase(Passphrase),
}

/// A 32-byte key. One key serves any number of files, since each derives its own from it.
#[derive(Clone)]
pub struct Key(pub(crate) Box<Zeroizing<[u8; Key::LEN]>>);

impl Key {
    /// The length of a key in bytes.
    pub const LEN: usize = 32;

    pub(crate) fn zeroed() -> Self {
        Self(Box::default())
    }

    /// A fresh key from the operating system's random generator.
    pub fn generate() -> Result<Self> {
        let mut key = Self::zeroed();
        fill_random(&mut key.0[..])?;
        Ok(key)
    }

    /// Copies a key.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Self {
        let mut key = Self::zeroed();
        key.0.copy_from_slice(bytes);
        key
    }

    /// The key itself.
    pub fn as_bytes(&self) -> &[u8; Self::LEN] {
        &self.0
    }

    /// The contents of a key file: one line of hex.
    pub fn to_key_file(&self) -> Zeroizing<Vec<u8>> {
        let mut line = Zeroizing::new(vec![b'\n'; 2 * Self::LEN + 1]);
        base16ct::lower::encode(self.as_bytes(), &mut line).expect("the line has room");
        line
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}

/// A passphrase in Unicode form NFC, so that it is the same bytes on whichever system it is typed.
#[derive(Clone)]
pub struct Passphrase(Zeroizing<String>);

impl Passphrase {
    /// Normalises `text`, which may not be empty.
    pub fn new(text: &str) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::EmptyPassphrase);
        }
        // NFC at most triples UTF-8. A string that had to grow would leave a copy behind.
        let mut normal = Zeroizing::new(String::with_capacity(3 * text.len()));
        normal.extend(text.nfc());
        Ok(Self(normal))
    }

    /// The normalised text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Passphrase").finish_non_exhaustive()
    }
}

pub(crate) fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|_| sealane::Error::Random.into())
}
