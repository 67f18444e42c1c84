//! Random nonces for a batch.

use sealane::hazmat::Unauthenticated;
use sealane::{AeadKey, Backend, InOut, Nonce, Result, catalogue::AES_256_CTR};

/// AES-256-CTR under a key from the operating system, which is many times faster than asking that
/// for every nonce. It lasts for one call, so there is no state for a fork to duplicate.
pub(crate) struct Nonces {
    cipher: Unauthenticated,
    counter: u128,
}

impl Nonces {
    pub(crate) fn new(backend: Backend) -> Result<Self> {
        let key = AeadKey::generate(&AES_256_CTR)?;
        let cipher = Unauthenticated::new(&AES_256_CTR, key.as_bytes())?.with_backend(backend);
        Ok(Self { cipher, counter: 0 })
    }

    pub(crate) fn fill(&mut self, nonces: &mut [u8]) {
        let first = self.counter.to_be_bytes();
        self.counter += nonces.len().div_ceil(first.len()) as u128;
        nonces.fill(0);
        let filled = self.cipher.encrypt(Nonce(&first), InOut::in_place(nonces));
        filled.expect("the counter is one block");
    }
}
