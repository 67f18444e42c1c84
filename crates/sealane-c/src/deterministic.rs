//! Authenticated encryption with no nonce: AES-SIV.

use std::ffi::c_char;

use sealane::{Ad, DecryptJob, Deterministic, EncryptJob};

use crate::batch;
use crate::call::*;
use crate::handle::sealane_options;
use crate::keys;
use crate::memory::*;
use crate::status::*;

/// The bytes by which a deterministic cipher makes a value longer. They are its tag, which comes first.
pub const SEALANE_DETERMINISTIC_TAG_SIZE: usize = 16;

const TAG_SIZE: usize = SEALANE_DETERMINISTIC_TAG_SIZE;

/// A deterministic cipher with its key. Whoever sees its sealed values learns which of them are equal.
pub struct sealane_deterministic(());

/// One message of a deterministic batch. Set the first four fields; the call sets the last two.
#[repr(C)]
pub struct sealane_deterministic_message {
    /// Messages of one batch may differ in key and in algorithm.
    pub cipher: *const sealane_deterministic,
    /// The associated data.
    pub ad: sealane_ad,
    /// The plaintext, or the tag and then the ciphertext.
    pub input: sealane_bytes,
    /// Room for the result.
    pub output: sealane_buffer,
    /// The bytes of the result, or 0 after an error.
    pub written: usize,
    /// This message's own outcome.
    pub status: sealane_status,
}

/// Like sealane_aead_new, for an algorithm of the kind "deterministic".
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_new(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    cipher: *mut *mut sealane_deterministic,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::new::<Deterministic>(algorithm, key, options, cipher.cast()) }
}

/// Like sealane_aead_init.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_init(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    memory: sealane_buffer,
    cipher: *mut *mut sealane_deterministic,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::init::<Deterministic>(algorithm, key, options, memory, cipher.cast()) }
}

/// Like sealane_aead_rekey.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_rekey(
    cipher: *mut sealane_deterministic,
    key: sealane_key,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::rekey::<Deterministic>(cipher.cast(), key) }
}

/// Wipes and frees a cipher from sealane_deterministic_new. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_free(cipher: *mut sealane_deterministic) {
    // SAFETY: C gives up its handle.
    unsafe { keys::free(cipher.cast::<Deterministic>()) }
}

/// Writes the tag and then the ciphertext, as in RFC 5297 with one string of associated data.
/// To work in place, start the plaintext as many bytes after the output's start as the tag has.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_seal(
    cipher: *const sealane_deterministic,
    ad: sealane_ad,
    plaintext: sealane_bytes,
    output: sealane_buffer,
    written: *mut usize,
) -> sealane_status {
    let message = sealane_deterministic_message::new(cipher, ad, plaintext, output);
    // SAFETY: C vouches for its pointers.
    unsafe { storing_len(written, || single::<Seal>(&message)) }
}

/// Like sealane_encrypt_batch, for sealane_deterministic_seal.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_seal_batch(
    messages: *mut sealane_deterministic_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run::<Seal>(messages, count) }
}

/// Checks and decrypts what sealane_deterministic_seal made.
/// To work in place, start the output where the ciphertext starts, which is after the tag.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_open(
    cipher: *const sealane_deterministic,
    ad: sealane_ad,
    sealed: sealane_bytes,
    output: sealane_buffer,
    written: *mut usize,
) -> sealane_status {
    let message = sealane_deterministic_message::new(cipher, ad, sealed, output);
    // SAFETY: C vouches for its pointers.
    unsafe { storing_len(written, || single::<Open>(&message)) }
}

/// Like sealane_encrypt_batch, for sealane_deterministic_open.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_deterministic_open_batch(
    messages: *mut sealane_deterministic_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run::<Open>(messages, count) }
}

reported!(sealane_deterministic_message, written);

impl sealane_deterministic_message {
    #[inline(always)]
    fn new(
        cipher: *const sealane_deterministic,
        ad: sealane_ad,
        input: sealane_bytes,
        output: sealane_buffer,
    ) -> Self {
        Self {
            cipher,
            ad,
            input,
            output,
            written: 0,
            status: SEALANE_INTERNAL_ERROR,
        }
    }
}

impl Described for sealane_deterministic_message {
    type Key = Deterministic;

    #[inline(always)]
    fn key(&self) -> *const Deterministic {
        self.cipher.cast()
    }

    #[inline(always)]
    fn buffers(&self) -> Buffers {
        Buffers {
            ad: region!(self.ad),
            input: region!(self.input),
            output: region!(self.output),
            ..Buffers::EMPTY
        }
    }
}

struct Seal;

impl Call for Seal {
    type Message = sealane_deterministic_message;
    type Job<'a> = EncryptJob<'a>;

    const STARTS_TOGETHER_IN_PLACE: bool = false;

    #[inline(always)]
    fn in_place_offset(_: &Deterministic) -> isize {
        -(TAG_SIZE as isize)
    }

    #[inline(always)]
    fn output_len(_: &Deterministic, buffers: &Buffers) -> Result<usize> {
        buffers.room_for(TAG_SIZE + buffers.input.len)
    }

    #[inline(always)]
    unsafe fn job(cipher: &Deterministic, buffers: Buffers) -> EncryptJob<'_> {
        let Buffers { input, output, .. } = buffers;
        // SAFETY: the buffers are checked, and the trimmed output is the tag and then the ciphertext.
        unsafe {
            let data = in_out(input, output.part(TAG_SIZE, input.len), input.len);
            let tag = output.part(0, TAG_SIZE).write();
            cipher.seal_detached_job(Ad(buffers.ad.read()), data, tag)
        }
    }
}

struct Open;

impl Call for Open {
    type Message = sealane_deterministic_message;
    type Job<'a> = DecryptJob<'a>;

    const STARTS_TOGETHER_IN_PLACE: bool = false;

    #[inline(always)]
    fn in_place_offset(_: &Deterministic) -> isize {
        TAG_SIZE as isize
    }

    #[inline(always)]
    fn output_len(_: &Deterministic, buffers: &Buffers) -> Result<usize> {
        buffers.room_for(without_tag(buffers.input, TAG_SIZE)?)
    }

    #[inline(always)]
    unsafe fn job(cipher: &Deterministic, buffers: Buffers) -> DecryptJob<'_> {
        let Buffers { input, output, .. } = buffers;
        // SAFETY: the buffers are checked, and the input is a tag and then as many bytes as the output.
        unsafe {
            let data = in_out(input.part(TAG_SIZE, output.len), output, output.len);
            let tag = input.part(0, TAG_SIZE).read();
            cipher.open_detached_job(Ad(buffers.ad.read()), data, tag)
        }
    }
}
