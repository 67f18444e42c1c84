//! Sealing: a fresh random nonce, then the ciphertext, then the tag.

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};

use crate::{Aead, Error, Nonce, Result};

/// With this many bytes, 2^48 messages repeat a nonce with a chance of 2^-33.
const SHORTEST_RANDOM_NONCE: usize = 16;

impl Aead {
    /// The bytes that [`seal`](Self::seal) makes of a plaintext.
    pub fn sealed_len(&self, plaintext_len: usize) -> usize {
        self.encrypted_len(plaintext_len)
            .saturating_add(self.algorithm().nonce_size())
    }

    /// Encrypts under a fresh random nonce, and returns the nonce, the ciphertext and the tag.
    ///
    /// Change the key before 2^48 messages. Algorithms with nonces under 16 bytes refuse this call.
    #[cfg(all(feature = "alloc", feature = "getrandom"))]
    pub fn seal(&self, ad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>> {
        let mut sealed = vec![0; self.sealed_len(plaintext.len())];
        self.seal_into(ad, plaintext, &mut sealed)?;
        Ok(sealed)
    }

    /// Like [`seal`](Self::seal), into a buffer.
    #[cfg(feature = "getrandom")]
    pub fn seal_into(&self, ad: &[u8], plaintext: &[u8], output: &mut [u8]) -> Result<usize> {
        const LONGEST_NONCE: usize = 32;
        let nonce = &mut [0; LONGEST_NONCE][..self.random_nonce_size()?];
        let (needed, actual) = (self.sealed_len(plaintext.len()), output.len());
        if actual < needed {
            return Err(Error::OutputTooSmall { needed, actual });
        }
        getrandom::fill(nonce).map_err(|_| Error::Random)?;
        let (front, rest) = output.split_at_mut(nonce.len());
        self.encrypt(Nonce(nonce), ad, plaintext, rest)?;
        front.copy_from_slice(nonce);
        Ok(needed)
    }

    /// Checks and decrypts what [`seal`](Self::seal) made.
    #[cfg(feature = "alloc")]
    pub fn open(&self, ad: &[u8], sealed: &[u8]) -> Result<Vec<u8>> {
        let overhead = self.algorithm().nonce_size() + self.tag_size();
        let mut plaintext = vec![0; sealed.len().saturating_sub(overhead)];
        let len = self.open_into(ad, sealed, &mut plaintext)?;
        plaintext.truncate(len);
        Ok(plaintext)
    }

    /// Like [`open`](Self::open), into a buffer.
    pub fn open_into(&self, ad: &[u8], sealed: &[u8], output: &mut [u8]) -> Result<usize> {
        let nonce_size = self.random_nonce_size()?;
        let (needed, actual) = (self.sealed_len(0), sealed.len());
        if actual < needed {
            return Err(Error::TooShort { needed, actual });
        }
        let (nonce, encrypted) = sealed.split_at(nonce_size);
        self.decrypt(Nonce(nonce), ad, encrypted, output)
    }

    /// The size of the nonce that [`seal`](Self::seal) draws, or why it cannot draw one.
    pub fn random_nonce_size(&self) -> Result<usize> {
        let algorithm = self.algorithm();
        match algorithm.nonce_size() {
            size @ SHORTEST_RANDOM_NONCE.. => Ok(size),
            _ => Err(Error::NonceTooShortForRandom { algorithm }),
        }
    }
}
