//! Authenticated encryption with the tag in a place of its own.

use sealane::{Aead, DecryptJob, EncryptJob, Nonce, placement};

use crate::aead::sealane_aead;
use crate::batch::{self, CipherCall};
use crate::call::*;
use crate::memory::*;
use crate::status::*;

/// One message of a batch with detached tags. Set the first six fields; the call sets the last.
#[repr(C)]
pub struct sealane_detached_message {
    /// Messages of one batch may differ in key and in algorithm.
    pub cipher: *const sealane_aead,
    /// It must never be used for two encryptions under one key.
    pub nonce: sealane_nonce,
    /// The associated data.
    pub ad: sealane_ad,
    /// The plaintext, or the ciphertext without its tag.
    pub input: sealane_bytes,
    /// Room for as many bytes as the input has. To work in place, start it where the input starts.
    pub output: sealane_buffer,
    /// The room for the tag, or the tag to check.
    pub tag: sealane_tag,
    /// This message's own outcome.
    pub status: sealane_status,
}

/// Like sealane_encrypt, but the ciphertext, which is as long as the plaintext, and the tag go to
/// separate places.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_encrypt_detached(
    cipher: *const sealane_aead,
    nonce: sealane_nonce,
    ad: sealane_ad,
    plaintext: sealane_bytes,
    output: sealane_buffer,
    tag: sealane_tag,
) -> sealane_status {
    let message = sealane_detached_message::new(cipher, nonce, ad, plaintext, output, tag);
    // SAFETY: C vouches for its pointers.
    guarded(|| unsafe { single::<Encrypt>(&message) }.map(drop))
}

/// Like sealane_encrypt_batch, for sealane_encrypt_detached.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_encrypt_detached_batch(
    messages: *mut sealane_detached_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run_cipher::<Encrypt>(messages, count) }
}

/// Checks and decrypts what sealane_encrypt_detached made. In place, a wrong tag leaves the
/// ciphertext as it was.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_decrypt_detached(
    cipher: *const sealane_aead,
    nonce: sealane_nonce,
    ad: sealane_ad,
    ciphertext: sealane_bytes,
    output: sealane_buffer,
    tag: sealane_tag,
) -> sealane_status {
    let message = sealane_detached_message::new(cipher, nonce, ad, ciphertext, output, tag);
    // SAFETY: C vouches for its pointers.
    guarded(|| unsafe { single::<Decrypt>(&message) }.map(drop))
}

/// Like sealane_encrypt_batch, for sealane_decrypt_detached.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_decrypt_detached_batch(
    messages: *mut sealane_detached_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run_cipher::<Decrypt>(messages, count) }
}

reported!(sealane_detached_message);

impl sealane_detached_message {
    #[inline(always)]
    fn new(
        cipher: *const sealane_aead,
        nonce: sealane_nonce,
        ad: sealane_ad,
        input: sealane_bytes,
        output: sealane_buffer,
        tag: sealane_tag,
    ) -> Self {
        Self {
            cipher,
            nonce,
            ad,
            input,
            output,
            tag,
            status: SEALANE_INTERNAL_ERROR,
        }
    }
}

impl Described for sealane_detached_message {
    type Key = Aead;

    #[inline(always)]
    fn key(&self) -> *const Aead {
        self.cipher.cast()
    }

    #[inline(always)]
    fn buffers(&self) -> Buffers {
        Buffers {
            nonce: region!(self.nonce),
            ad: region!(self.ad),
            input: region!(self.input),
            // The tag may lie in the rest of the room.
            output: region!(self.output).first(self.input.len),
            tag: region!(self.tag),
        }
    }
}

struct Encrypt;

impl CipherCall for Encrypt {
    type Direction = placement::Encrypt;
}

impl Call for Encrypt {
    type Message = sealane_detached_message;
    type Job<'a> = EncryptJob<'a>;

    const TAG: Access = Access::Writes;

    #[inline(always)]
    fn output_len(cipher: &Aead, buffers: &Buffers) -> Result<usize> {
        ciphertext_len(cipher, buffers)
    }

    #[inline(always)]
    unsafe fn job(cipher: &Aead, buffers: Buffers) -> EncryptJob<'_> {
        // SAFETY: the buffers are checked and trimmed.
        unsafe {
            let (nonce, ad) = (Nonce(buffers.nonce.read()), buffers.ad.read());
            let (data, tag) = (
                in_out(buffers.input, buffers.output, buffers.output.len),
                buffers.tag.write(),
            );
            EncryptJob::detached(cipher, nonce, ad, data, tag)
        }
    }
}

struct Decrypt;

impl CipherCall for Decrypt {
    type Direction = placement::Decrypt;
}

impl Call for Decrypt {
    type Message = sealane_detached_message;
    type Job<'a> = DecryptJob<'a>;

    const TAG: Access = Access::Reads;

    #[inline(always)]
    fn output_len(cipher: &Aead, buffers: &Buffers) -> Result<usize> {
        ciphertext_len(cipher, buffers)
    }

    #[inline(always)]
    unsafe fn job(cipher: &Aead, buffers: Buffers) -> DecryptJob<'_> {
        // SAFETY: the buffers are checked and trimmed.
        unsafe {
            let (nonce, ad) = (Nonce(buffers.nonce.read()), buffers.ad.read());
            let (data, tag) = (
                in_out(buffers.input, buffers.output, buffers.output.len),
                buffers.tag.read(),
            );
            DecryptJob::detached(cipher, nonce, ad, data, tag)
        }
    }
}

#[inline(always)]
fn ciphertext_len(cipher: &Aead, buffers: &Buffers) -> Result<usize> {
    let len = buffers.room_for(buffers.input.len)?;
    exact_tag(buffers.tag, cipher.tag_size())?;
    Ok(len)
}
