//! Ciphers that do not authenticate: ECB, CTR and CBC.

use std::ffi::c_char;

use sealane::hazmat::Unauthenticated;
use sealane::{DecryptJob, EncryptJob, Nonce, placement};

use crate::batch::{self, CipherCall};
use crate::call::*;
use crate::handle::sealane_options;
use crate::keys;
use crate::memory::*;
use crate::status::*;

/// A cipher that has no tag, with its key. Anyone can change its ciphertexts unnoticed.
pub struct sealane_hazmat(());

/// One message of a batch with no tags. Set the first four fields; the call sets the last.
#[repr(C)]
pub struct sealane_hazmat_message {
    /// Messages of one batch may differ in key and in algorithm.
    pub cipher: *const sealane_hazmat,
    /// The first counter block of CTR, the unpredictable IV of CBC, or nothing for ECB.
    pub nonce: sealane_nonce,
    /// The plaintext or the ciphertext. ECB and CBC take whole blocks of 16 bytes, and do not pad.
    pub input: sealane_bytes,
    /// Room for as many bytes as the input has. To work in place, start it where the input starts.
    pub output: sealane_buffer,
    /// This message's own outcome.
    pub status: sealane_status,
}

/// Like sealane_aead_new, for an algorithm of the kind "unauthenticated".
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_new(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    cipher: *mut *mut sealane_hazmat,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::new::<Unauthenticated>(algorithm, key, options, cipher.cast()) }
}

/// Like sealane_aead_init.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_init(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    memory: sealane_buffer,
    cipher: *mut *mut sealane_hazmat,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::init::<Unauthenticated>(algorithm, key, options, memory, cipher.cast()) }
}

/// Like sealane_aead_rekey.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_rekey(
    cipher: *mut sealane_hazmat,
    key: sealane_key,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::rekey::<Unauthenticated>(cipher.cast(), key) }
}

/// Wipes and frees a cipher from sealane_hazmat_new. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_free(cipher: *mut sealane_hazmat) {
    // SAFETY: C gives up its handle.
    unsafe { keys::free(cipher.cast::<Unauthenticated>()) }
}

/// Writes a ciphertext that is as long as the plaintext. sealane_hazmat_message describes the arguments.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_encrypt(
    cipher: *const sealane_hazmat,
    nonce: sealane_nonce,
    plaintext: sealane_bytes,
    output: sealane_buffer,
) -> sealane_status {
    let message = sealane_hazmat_message::new(cipher, nonce, plaintext, output);
    // SAFETY: C vouches for its pointers.
    guarded(|| unsafe { single::<Encrypt>(&message) }.map(drop))
}

/// Like sealane_encrypt_batch, for sealane_hazmat_encrypt.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_encrypt_batch(
    messages: *mut sealane_hazmat_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run_cipher::<Encrypt>(messages, count) }
}

/// Decrypts a ciphertext, whether or not it is the one that was sent.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_decrypt(
    cipher: *const sealane_hazmat,
    nonce: sealane_nonce,
    ciphertext: sealane_bytes,
    output: sealane_buffer,
) -> sealane_status {
    let message = sealane_hazmat_message::new(cipher, nonce, ciphertext, output);
    // SAFETY: C vouches for its pointers.
    guarded(|| unsafe { single::<Decrypt>(&message) }.map(drop))
}

/// Like sealane_encrypt_batch, for sealane_hazmat_decrypt.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_hazmat_decrypt_batch(
    messages: *mut sealane_hazmat_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run_cipher::<Decrypt>(messages, count) }
}

reported!(sealane_hazmat_message);

impl sealane_hazmat_message {
    #[inline(always)]
    fn new(
        cipher: *const sealane_hazmat,
        nonce: sealane_nonce,
        input: sealane_bytes,
        output: sealane_buffer,
    ) -> Self {
        Self {
            cipher,
            nonce,
            input,
            output,
            status: SEALANE_INTERNAL_ERROR,
        }
    }
}

impl Described for sealane_hazmat_message {
    type Key = Unauthenticated;

    #[inline(always)]
    fn key(&self) -> *const Unauthenticated {
        self.cipher.cast()
    }

    #[inline(always)]
    fn buffers(&self) -> Buffers {
        Buffers {
            nonce: region!(self.nonce),
            input: region!(self.input),
            output: region!(self.output).first(self.input.len),
            ..Buffers::EMPTY
        }
    }
}

struct Encrypt;

impl CipherCall for Encrypt {
    type Direction = placement::Encrypt;
}

impl Call for Encrypt {
    type Message = sealane_hazmat_message;
    type Job<'a> = EncryptJob<'a>;

    const NONCE_IS_OPTIONAL: bool = true;

    #[inline(always)]
    fn output_len(_: &Unauthenticated, buffers: &Buffers) -> Result<usize> {
        buffers.room_for(buffers.input.len)
    }

    #[inline(always)]
    unsafe fn job(cipher: &Unauthenticated, buffers: Buffers) -> EncryptJob<'_> {
        // SAFETY: the buffers are checked and trimmed.
        unsafe {
            cipher.encrypt_job(
                Nonce(buffers.nonce.read()),
                in_out(buffers.input, buffers.output, buffers.output.len),
            )
        }
    }
}

struct Decrypt;

impl CipherCall for Decrypt {
    type Direction = placement::Decrypt;
}

impl Call for Decrypt {
    type Message = sealane_hazmat_message;
    type Job<'a> = DecryptJob<'a>;

    const NONCE_IS_OPTIONAL: bool = true;

    #[inline(always)]
    fn output_len(_: &Unauthenticated, buffers: &Buffers) -> Result<usize> {
        buffers.room_for(buffers.input.len)
    }

    #[inline(always)]
    unsafe fn job(cipher: &Unauthenticated, buffers: Buffers) -> DecryptJob<'_> {
        // SAFETY: the buffers are checked and trimmed.
        unsafe {
            cipher.decrypt_job(
                Nonce(buffers.nonce.read()),
                in_out(buffers.input, buffers.output, buffers.output.len),
            )
        }
    }
}
