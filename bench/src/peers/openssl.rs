//! The system's OpenSSL, through EVP. Each context is keyed once, and a message sets only its nonce.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use openssl_sys::*;

use super::require_no_cpu_mask;
use crate::contestant::{Cipher, Contestant, Mode};
use crate::workload::{Message, key};

const TAG_LEN: usize = 16;
/// With a nonce of 12 bytes.
const LONGEST_CCM: usize = (1 << 24) - 1;

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Cbc,
    Ctr,
    Ccm,
    /// GCM and OCB3 take the same calls.
    Online,
}

impl Family {
    /// The lengths of nonce and tag.
    fn sizes(self) -> (usize, usize) {
        match self {
            Self::Cbc | Self::Ctr => (16, 0),
            Self::Ccm | Self::Online => (12, TAG_LEN),
        }
    }
}

pub fn contestants() -> Result<Vec<Contestant>> {
    require_no_cpu_mask()?;
    let modes = [
        (["aes-128-cbc", "aes-256-cbc"], Family::Cbc),
        (["aes-128-ctr", "aes-256-ctr"], Family::Ctr),
        (["aes-128-ccm", "aes-256-ccm"], Family::Ccm),
        (["aes-128-gcm", "aes-256-gcm"], Family::Online),
        (["aes-128-ocb3", "aes-256-ocb3"], Family::Online),
    ];
    let mut contestants = Vec::new();
    for (names, family) in modes {
        for (name, key) in names.into_iter().zip([key(16), key(32)]) {
            let cipher = Evp {
                sealer: Context::new(name, family, key, true)?,
                opener: Context::new(name, family, key, false)?,
            };
            contestants.push(Contestant::new("openssl", name, Mode::Single, cipher));
        }
    }
    Ok(contestants)
}

/// One direction of one cipher. It lives until the process ends.
struct Context {
    raw: *mut EVP_CIPHER_CTX,
    family: Family,
}

impl Context {
    fn new(name: &str, family: Family, key: &[u8], seals: bool) -> Result<Self> {
        let evp_name = CString::new(name.replace("ocb3", "ocb"))?;
        let ((nonce_len, tag_len), seals) = (family.sizes(), c_int::from(seals));
        // SAFETY: null results are caught before use, and the key is of the cipher's size.
        unsafe {
            let cipher = EVP_CIPHER_fetch(null_mut(), evp_name.as_ptr(), null());
            let raw = EVP_CIPHER_CTX_new();
            ensure!(!cipher.is_null() && !raw.is_null(), "it has no {name}");
            let init = |cipher, key| EVP_CipherInit_ex(raw, cipher, null_mut(), key, null(), seals);
            let set = |what, len: usize| EVP_CIPHER_CTX_ctrl(raw, what, len as c_int, null_mut());
            let ready = init(cipher.cast_const(), null()) == 1
                && (family != Family::Cbc || EVP_CIPHER_CTX_set_padding(raw, 0) == 1)
                && (family != Family::Ccm
                    || set(EVP_CTRL_GCM_SET_IVLEN, nonce_len) == 1
                        && set(EVP_CTRL_GCM_SET_TAG, tag_len) == 1)
                && init(null(), key.as_ptr()) == 1;
            ensure!(ready, "it refuses the parameters of {name}");
            Ok(Self { raw, family })
        }
    }

    fn run(&self, m: &mut Message, seals: bool) -> bool {
        const SAME_DIRECTION: c_int = -1;
        let (raw, tag_len) = (self.raw, self.family.sizes().1);
        let len = m.output.len() - tag_len;
        let (nonce, input, output) = (m.nonce.as_ptr(), m.input.as_ptr(), m.output.as_mut_ptr());
        let mut written = 0;
        // SAFETY: the workload sized every buffer by `nonce_len` and `sealed_len`. Without padding,
        // the calls write `len` bytes in all, and OpenSSL only reads a tag that is being set.
        unsafe {
            let tag = |what, at: *mut u8| {
                EVP_CIPHER_CTX_ctrl(raw, what, TAG_LEN as c_int, at.add(len).cast()) == 1
            };
            let mut update = |to, from, len: usize| {
                EVP_CipherUpdate(raw, to, &mut written, from, len as c_int) == 1
            };
            if EVP_CipherInit_ex(raw, null(), null_mut(), null(), nonce, SAME_DIRECTION) != 1 {
                return false;
            }
            if tag_len == 0 {
                return update(output, input, len);
            }
            (seals || tag(EVP_CTRL_GCM_SET_TAG, input.cast_mut()))
                && (self.family != Family::Ccm || update(null_mut(), null(), len))
                && (m.ad.is_empty() || update(null_mut(), m.ad.as_ptr(), m.ad.len()))
                && update(output, input, len)
                && EVP_CipherFinal(raw, output.add(written as usize), &mut written) == 1
                && (!seals || tag(EVP_CTRL_GCM_GET_TAG, output))
        }
    }
}

struct Evp {
    sealer: Context,
    opener: Context,
}

impl Cipher for Evp {
    fn nonce_len(&self) -> usize {
        self.sealer.family.sizes().0
    }

    fn sealed_len(&self, plaintext_len: usize) -> usize {
        plaintext_len + self.sealer.family.sizes().1
    }

    fn takes(&self, plaintext_len: usize) -> bool {
        match self.sealer.family {
            Family::Cbc => plaintext_len.is_multiple_of(16),
            Family::Ccm => plaintext_len <= LONGEST_CCM,
            Family::Ctr | Family::Online => true,
        }
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| self.sealer.run(m, true))
    }

    fn open(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| self.opener.run(m, false))
    }
}
