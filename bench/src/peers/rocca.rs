//! The `rocca` crate, which is Rocca-S. Its copying calls allocate, so it works in place.

use anyhow::Result;
use rocca::Rocca;

use super::native::require_native_build;
use crate::contestant::{Cipher, Contestant, Form, Mode};
use crate::workload::{Message, key};

pub fn contestants() -> Result<Vec<Contestant>> {
    require_native_build()?;
    let cipher = RoccaS(key(32).try_into()?);
    Ok(vec![Contestant::new(
        "rocca",
        "rocca-s",
        Mode::Single,
        cipher,
    )])
}

struct RoccaS(rocca::Key);

impl RoccaS {
    fn start(&self, nonce: &[u8]) -> Rocca {
        Rocca::new(nonce.try_into().expect("a 16-byte nonce"), &self.0)
    }
}

impl Cipher for RoccaS {
    fn nonce_len(&self) -> usize {
        16
    }

    fn sealed_len(&self, plaintext_len: usize) -> usize {
        plaintext_len + 32
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        for m in messages {
            let (text, tag) = m.output.split_last_chunk_mut().expect("room for a tag");
            *tag = self.start(m.nonce).encrypt_in_place(text, m.ad);
        }
        true
    }

    fn open(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let (text, tag) = m.output.split_last_chunk_mut().expect("a tag");
            self.start(m.nonce)
                .decrypt_in_place(text, tag, m.ad)
                .is_ok()
        })
    }

    fn form(&self) -> Form {
        Form::InPlace
    }
}
