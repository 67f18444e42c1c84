//! The `hiae` crate, through its calls that do not allocate.

use anyhow::Result;

use super::native::require_native_build;
use crate::contestant::{Cipher, Contestant, Mode};
use crate::workload::{Message, key};

pub fn contestants() -> Result<Vec<Contestant>> {
    require_native_build()?;
    let cipher = Hiae(key(32).try_into()?);
    Ok(vec![Contestant::new("hiae", "hiae", Mode::Single, cipher)])
}

struct Hiae([u8; 32]);

impl Cipher for Hiae {
    fn nonce_len(&self) -> usize {
        16
    }

    fn sealed_len(&self, plaintext_len: usize) -> usize {
        plaintext_len + 16
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let nonce = m.nonce.try_into().expect("a 16-byte nonce");
            let (ciphertext, tag) = m.output.split_last_chunk_mut().expect("room for a tag");
            let sealed = hiae::encrypt_into(m.input, m.ad, &self.0, nonce, ciphertext);
            sealed.map(|computed| *tag = computed).is_ok()
        })
    }

    fn open(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let nonce = m.nonce.try_into().expect("a 16-byte nonce");
            let (ciphertext, tag) = m.input.split_last_chunk().expect("a tag");
            let plaintext = &mut m.output[..ciphertext.len()];
            hiae::decrypt_into(ciphertext, tag, m.ad, &self.0, nonce, plaintext).is_ok()
        })
    }
}
