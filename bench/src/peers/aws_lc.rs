//! AES-256-GCM of `aws-lc-rs`, through its copying calls that do not allocate.

use anyhow::{Result, ensure};
use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use super::require_no_cpu_mask;
use crate::contestant::{Cipher, Contestant, Mode};
use crate::workload::{Message, key};

const TAG_LEN: usize = 16;

pub fn contestants() -> Result<Vec<Contestant>> {
    let has_assembly = option_env!("AWS_LC_SYS_NO_ASM").is_none();
    ensure!(has_assembly, "it was built with AWS_LC_SYS_NO_ASM set");
    require_no_cpu_mask()?;
    let cipher = Gcm(LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key(32))?));
    Ok(vec![Contestant::new(
        "aws-lc",
        "aes-256-gcm",
        Mode::Single,
        cipher,
    )])
}

struct Gcm(LessSafeKey);

fn nonce(bytes: &[u8]) -> Nonce {
    Nonce::assume_unique_for_key(bytes.try_into().expect("a 12-byte nonce"))
}

impl Cipher for Gcm {
    fn nonce_len(&self) -> usize {
        NONCE_LEN
    }

    fn sealed_len(&self, plaintext_len: usize) -> usize {
        plaintext_len + TAG_LEN
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let (nonce, ad) = (nonce(m.nonce), Aad::from(m.ad));
            let (ciphertext, tag) = m.output.split_at_mut(m.input.len());
            self.0
                .seal_out_of_place_scatter(nonce, ad, m.input, ciphertext, &[], tag)
                .is_ok()
        })
    }

    fn open(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let (nonce, ad) = (nonce(m.nonce), Aad::from(m.ad));
            let (ciphertext, tag) = m.input.split_at(m.input.len() - TAG_LEN);
            let plaintext = &mut m.output[..ciphertext.len()];
            self.0
                .open_separate_gather(nonce, ad, ciphertext, tag, plaintext)
                .is_ok()
        })
    }
}
