//! Authenticated encryption.

use std::ffi::c_char;
use std::mem::offset_of;
use std::ptr;

use sealane::placement::{self, pads};
use sealane::{Aead, DecryptJob, EncryptJob, Nonce};

use crate::batch::{self, CipherCall};
use crate::call::*;
use crate::handle::sealane_options;
use crate::keys;
use crate::memory::*;
use crate::status::*;

/// An authenticated cipher with its key.
pub struct sealane_aead(pub(crate) Aead);

// The handle is a cast of a pointer to its one field.
const _: () = assert!(size_of::<sealane_aead>() == size_of::<Aead>());

/// One message of a batch. Set the first five fields; the call sets the last two.
#[repr(C)]
pub struct sealane_message {
    /// Messages of one batch may differ in key and in algorithm.
    pub cipher: *const sealane_aead,
    /// It must never be used for two encryptions under one key.
    pub nonce: sealane_nonce,
    /// The associated data.
    pub ad: sealane_ad,
    /// The plaintext, or the ciphertext and then its tag.
    pub input: sealane_bytes,
    /// Room for the result. To work in place, start it where the input starts.
    pub output: sealane_buffer,
    /// The bytes of the result, or 0 after an error.
    pub written: usize,
    /// This message's own outcome.
    pub status: sealane_status,
}

/// Makes a cipher from an algorithm's name, in any letter case, and a key, which is copied.
/// `options` may be null. After an error `*cipher` is null.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_aead_new(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    cipher: *mut *mut sealane_aead,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::new::<Aead>(algorithm, key, options, cipher.cast()) }
}

/// Like sealane_aead_new, in memory of yours, with no allocation. The memory starts at a multiple of
/// SEALANE_HANDLE_ALIGNMENT, and has sealane_handle_size bytes or more. `*cipher` points to its start.
/// End its use with sealane_wipe, never with sealane_aead_free. An error leaves the memory untouched.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_aead_init(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    memory: sealane_buffer,
    cipher: *mut *mut sealane_aead,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::init::<Aead>(algorithm, key, options, memory, cipher.cast()) }
}

/// Replaces a cipher's key, and keeps its algorithm and options. It is the cheapest way to a new key.
/// No other thread may use the cipher meanwhile. After an error the old key is still in force.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_aead_rekey(
    cipher: *mut sealane_aead,
    key: sealane_key,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::rekey::<Aead>(cipher.cast(), key) }
}

/// Wipes and frees a cipher from sealane_aead_new. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_aead_free(cipher: *mut sealane_aead) {
    // SAFETY: C gives up its handle.
    unsafe { keys::free(cipher.cast::<Aead>()) }
}

/// The bytes that sealane_encrypt makes of a plaintext, or 0 for a null cipher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_encrypted_len(
    cipher: *const sealane_aead,
    plaintext_len: usize,
) -> usize {
    // SAFETY: C vouches for its handle.
    unsafe { required(cipher) }.map_or(0, |cipher| cipher.0.encrypted_len(plaintext_len))
}

/// Encrypts under a nonce of yours, and writes the ciphertext and then the tag.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_encrypt(
    cipher: *const sealane_aead,
    nonce: sealane_nonce,
    ad: sealane_ad,
    plaintext: sealane_bytes,
    output: sealane_buffer,
    written: *mut usize,
) -> sealane_status {
    let message = sealane_message::new(cipher, nonce, ad, plaintext, output);
    // SAFETY: C vouches for its pointers.
    unsafe { storing_len(written, || single::<Encrypt>(&message)) }
}

/// Checks and decrypts what sealane_encrypt made. An output as long as `encrypted` is always enough,
/// and in place it must be that long. In place, a wrong tag leaves the ciphertext as it was.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_decrypt(
    cipher: *const sealane_aead,
    nonce: sealane_nonce,
    ad: sealane_ad,
    encrypted: sealane_bytes,
    output: sealane_buffer,
    written: *mut usize,
) -> sealane_status {
    let message = sealane_message::new(cipher, nonce, ad, encrypted, output);
    // SAFETY: C vouches for its pointers.
    unsafe { storing_len(written, || single::<Decrypt>(&message)) }
}

/// Encrypts any number of messages side by side, with the bytes that sealane_encrypt would give.
/// One that fails does not stop the others. Returns the status of the first that failed, or SEALANE_OK.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_encrypt_batch(
    messages: *mut sealane_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run_cipher::<Encrypt>(messages, count) }
}

/// Like sealane_encrypt_batch, for sealane_decrypt. A wrong tag fails that message alone.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_decrypt_batch(
    messages: *mut sealane_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run_cipher::<Decrypt>(messages, count) }
}

reported!(sealane_message, written);

impl sealane_message {
    #[inline(always)]
    fn new(
        cipher: *const sealane_aead,
        nonce: sealane_nonce,
        ad: sealane_ad,
        input: sealane_bytes,
        output: sealane_buffer,
    ) -> Self {
        Self {
            cipher,
            nonce,
            ad,
            input,
            output,
            written: 0,
            status: SEALANE_INTERNAL_ERROR,
        }
    }
}

impl Described for sealane_message {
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
            output: region!(self.output),
            ..Buffers::EMPTY
        }
    }

    #[inline(always)]
    fn regions_in_a_row(&self) -> Option<&[Region; 4]> {
        const FIRST: usize = offset_of!(sealane_message, nonce);
        const { assert!(offset_of!(Self, written) == FIRST + size_of::<[Region; 4]>()) };
        // SAFETY: each of the four fields is a pointer and then a length, as a `Region` is.
        Some(unsafe { &*ptr::from_ref(self).byte_add(FIRST).cast() })
    }
}

struct Encrypt;

impl CipherCall for Encrypt {
    type Direction = placement::Encrypt;

    #[inline(always)]
    fn detached(buffers: Buffers, tag_size: usize) -> Option<Buffers> {
        let Buffers { input, output, .. } = buffers;
        buffers.room_for(input.len + tag_size).ok()?;
        Some(Buffers {
            output: output.part(0, input.len),
            tag: output.part(input.len, tag_size),
            ..buffers
        })
    }
}

impl Call for Encrypt {
    type Message = sealane_message;
    type Job<'a> = EncryptJob<'a>;

    #[inline(always)]
    fn output_len(cipher: &Aead, buffers: &Buffers) -> Result<usize> {
        if pads(cipher) {
            return buffers.room_for(rare(cipher).encrypted_len(buffers.input.len));
        }
        buffers.room_for(buffers.input.len + cipher.tag_size())
    }

    #[inline(always)]
    unsafe fn job(cipher: &Aead, buffers: Buffers) -> EncryptJob<'_> {
        let Buffers { input, output, .. } = buffers;
        // SAFETY: the buffers are checked, and the input is borrowed only if it lies apart. Unless it
        // is padded, a trimmed output is exactly the ciphertext and then the tag.
        unsafe {
            let (nonce, ad) = (Nonce(buffers.nonce.read()), buffers.ad.read());
            if !pads(cipher) {
                let tag = output.part(input.len, cipher.tag_size()).write();
                let data = in_out(input, output, input.len);
                EncryptJob::detached(cipher, nonce, ad, data, tag)
            } else if rare(input.starts_with(output)) {
                EncryptJob::in_place(cipher, nonce, ad, output.write(), input.len)
            } else {
                EncryptJob::new(cipher, nonce, ad, input.read(), output.write())
            }
        }
    }
}

struct Decrypt;

impl CipherCall for Decrypt {
    type Direction = placement::Decrypt;

    #[inline(always)]
    fn detached(buffers: Buffers, tag_size: usize) -> Option<Buffers> {
        let Buffers { input, output, .. } = buffers;
        let len = plaintext_len(&buffers, tag_size).ok()?;
        Some(Buffers {
            input: input.part(0, len),
            output: output.part(0, len),
            tag: input.part(len, tag_size),
            ..buffers
        })
    }
}

impl Call for Decrypt {
    type Message = sealane_message;
    type Job<'a> = DecryptJob<'a>;

    #[inline(always)]
    fn output_len(cipher: &Aead, buffers: &Buffers) -> Result<usize> {
        plaintext_len(buffers, cipher.tag_size())
    }

    #[inline(always)]
    unsafe fn job(cipher: &Aead, buffers: Buffers) -> DecryptJob<'_> {
        let Buffers { input, output, .. } = buffers;
        // SAFETY: the buffers are checked, and the input is written only where it is the output. It
        // is exactly as long as the trimmed output and a tag.
        unsafe {
            let (nonce, ad) = (Nonce(buffers.nonce.read()), buffers.ad.read());
            if !pads(cipher) {
                let tag = input.part(output.len, cipher.tag_size()).read();
                let data = in_out(input, output, output.len);
                DecryptJob::detached(cipher, nonce, ad, data, tag)
            } else if rare(input.starts_with(output)) {
                DecryptJob::in_place(cipher, nonce, ad, input.write())
            } else {
                DecryptJob::new(cipher, nonce, ad, input.read(), output.write())
            }
        }
    }
}

/// The bytes before the tag, if the output has room for them. In place, the room must cover the tag too.
#[inline(always)]
fn plaintext_len(buffers: &Buffers, tag_size: usize) -> Result<usize> {
    let Buffers { input, output, .. } = *buffers;
    if input.starts_with(output) {
        buffers.room_for(input.len)?;
    }
    buffers.room_for(without_tag(input, tag_size)?)
}
