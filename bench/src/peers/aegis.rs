//! libaegis, as the `aegis` crate builds it.
//!
//! The crate's own calls either allocate or work in place. The C functions beneath them are public
//! too, and can walk the same buffers as everyone else.

#![allow(unsafe_code)]

use std::ffi::c_int;

// Links the C library.
use aegis as _;
use anyhow::{Result, ensure};

use crate::contestant::{Cipher, Contestant, Mode};
use crate::workload::{Message, key};

const TAG_LEN: usize = 16;

type In = *const u8;
type Out = *mut u8;
type Encrypt = unsafe extern "C" fn(Out, Out, usize, In, usize, In, usize, In, In) -> c_int;
type Decrypt = unsafe extern "C" fn(Out, In, usize, In, usize, In, usize, In, In) -> c_int;

unsafe extern "C" {
    /// Picks the fastest code for this CPU.
    safe fn aegis_init() -> c_int;
}

macro_rules! variant {
    ($name:literal, $key_len:literal, $encrypt:ident, $decrypt:ident) => {{
        unsafe extern "C" {
            fn $encrypt(
                ciphertext: Out,
                tag: Out,
                tag_len: usize,
                plaintext: In,
                len: usize,
                ad: In,
                ad_len: usize,
                nonce: In,
                key: In,
            ) -> c_int;
            fn $decrypt(
                plaintext: Out,
                ciphertext: In,
                len: usize,
                tag: In,
                tag_len: usize,
                ad: In,
                ad_len: usize,
                nonce: In,
                key: In,
            ) -> c_int;
        }
        let cipher = Aegis {
            key: key($key_len),
            encrypt: $encrypt,
            decrypt: $decrypt,
        };
        Contestant::new("aegis", $name, Mode::Single, cipher)
    }};
}

#[rustfmt::skip]
pub fn contestants() -> Result<Vec<Contestant>> {
    let is_clang = option_env!("CC").is_some_and(|compiler| compiler.contains("clang"));
    ensure!(is_clang, "it must be built with CC set to a clang");
    ensure!(aegis_init() == 0, "it could not detect the CPU");
    Ok(vec![
        variant!("aegis-128l", 16, aegis128l_encrypt_detached, aegis128l_decrypt_detached),
        variant!("aegis-128x2", 16, aegis128x2_encrypt_detached, aegis128x2_decrypt_detached),
        variant!("aegis-128x4", 16, aegis128x4_encrypt_detached, aegis128x4_decrypt_detached),
        variant!("aegis-256", 32, aegis256_encrypt_detached, aegis256_decrypt_detached),
        variant!("aegis-256x2", 32, aegis256x2_encrypt_detached, aegis256x2_decrypt_detached),
        variant!("aegis-256x4", 32, aegis256x4_encrypt_detached, aegis256x4_decrypt_detached),
    ])
}

struct Aegis {
    key: &'static [u8],
    encrypt: Encrypt,
    decrypt: Decrypt,
}

impl Cipher for Aegis {
    fn nonce_len(&self) -> usize {
        self.key.len()
    }

    fn sealed_len(&self, plaintext_len: usize) -> usize {
        plaintext_len + TAG_LEN
    }

    #[rustfmt::skip]
    fn seal(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let (ciphertext, tag) = m.output.split_at_mut(m.input.len());
            assert!(m.nonce.len() == self.nonce_len() && tag.len() == TAG_LEN);
            // SAFETY: the key and nonce have the variant's length, the ciphertext is as long as
            // the input, and every other pointer comes with its slice's length.
            0 == unsafe {
                (self.encrypt)(
                    ciphertext.as_mut_ptr(), tag.as_mut_ptr(), TAG_LEN,
                    m.input.as_ptr(), m.input.len(),
                    m.ad.as_ptr(), m.ad.len(), m.nonce.as_ptr(), self.key.as_ptr(),
                )
            }
        })
    }

    #[rustfmt::skip]
    fn open(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| {
            let (ciphertext, tag) = m.input.split_last_chunk::<TAG_LEN>().expect("a tag");
            assert!(m.nonce.len() == self.nonce_len() && m.output.len() >= ciphertext.len());
            // SAFETY: the key and nonce have the variant's length, the output can hold the
            // ciphertext, and every other pointer comes with its slice's length.
            0 == unsafe {
                (self.decrypt)(
                    m.output.as_mut_ptr(), ciphertext.as_ptr(), ciphertext.len(),
                    tag.as_ptr(), TAG_LEN,
                    m.ad.as_ptr(), m.ad.len(), m.nonce.as_ptr(), self.key.as_ptr(),
                )
            }
        })
    }
}
