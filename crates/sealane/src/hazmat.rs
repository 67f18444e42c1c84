//! Pieces that do not authenticate. They are easy to misuse, and most programs need none of them.

use crate::{Aead, InOut, Nonce, Result};

/// Fills `output` with the cipher's keystream: the ciphertext of as many zeros.
///
/// This uses up the nonce. XORing the keystream with data does not give that data's ciphertext,
/// since these ciphers feed the plaintext back.
pub fn keystream(cipher: &Aead, nonce: Nonce<'_>, output: &mut [u8]) -> Result<()> {
    cipher.0.check_nonce(nonce)?;
    cipher.algorithm().check_lengths(0, output.len() as u64)?;
    output.fill(0);
    cipher
        .encrypt_detached(nonce, &[], InOut::in_place(output))
        .map(drop)
}
