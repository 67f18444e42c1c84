//! Authentication without encryption.

use std::ffi::c_char;

use sealane::{DecryptJob, EncryptJob, Mac, Nonce};

use crate::batch;
use crate::call::*;
use crate::handle::sealane_options;
use crate::keys;
use crate::memory::*;
use crate::status::*;

/// A message authentication code with its key.
pub struct sealane_mac(());

/// One message of a batch of MACs. Set the first four fields; the call sets the last.
#[repr(C)]
pub struct sealane_mac_message {
    /// Messages of one batch may differ in key and in algorithm.
    pub mac: *const sealane_mac,
    /// The nonce, or nothing for CMAC.
    pub nonce: sealane_nonce,
    /// What the tag covers.
    pub data: sealane_bytes,
    /// The room for the tag, or the tag to verify.
    pub tag: sealane_tag,
    /// This message's own outcome.
    pub status: sealane_status,
}

/// Like sealane_aead_new, for a MAC. Using its key for a cipher too allows forgeries.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_new(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    mac: *mut *mut sealane_mac,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::new::<Mac>(algorithm, key, options, mac.cast()) }
}

/// Like sealane_aead_init.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_init(
    algorithm: *const c_char,
    key: sealane_key,
    options: *const sealane_options,
    memory: sealane_buffer,
    mac: *mut *mut sealane_mac,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::init::<Mac>(algorithm, key, options, memory, mac.cast()) }
}

/// Like sealane_aead_rekey.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_rekey(
    mac: *mut sealane_mac,
    key: sealane_key,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { keys::rekey::<Mac>(mac.cast(), key) }
}

/// Wipes and frees a MAC from sealane_mac_new. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_free(mac: *mut sealane_mac) {
    // SAFETY: C gives up its handle.
    unsafe { keys::free(mac.cast::<Mac>()) }
}

/// Writes the tag of `data`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_tag(
    mac: *const sealane_mac,
    nonce: sealane_nonce,
    data: sealane_bytes,
    tag: sealane_tag,
) -> sealane_status {
    let message = sealane_mac_message::new(mac, nonce, data, tag);
    // SAFETY: C vouches for its pointers.
    guarded(|| unsafe { single::<Tag>(&message) }.map(drop))
}

/// Checks the tag of `data`, in constant time.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_verify(
    mac: *const sealane_mac,
    nonce: sealane_nonce,
    data: sealane_bytes,
    tag: sealane_tag,
) -> sealane_status {
    let message = sealane_mac_message::new(mac, nonce, data, tag);
    // SAFETY: C vouches for its pointers.
    guarded(|| unsafe { single::<Verify>(&message) }.map(drop))
}

/// Like sealane_encrypt_batch, for sealane_mac_tag.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_tag_batch(
    messages: *mut sealane_mac_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run::<Tag>(messages, count) }
}

/// Like sealane_encrypt_batch, for sealane_mac_verify.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sealane_mac_verify_batch(
    messages: *mut sealane_mac_message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers.
    unsafe { batch::run::<Verify>(messages, count) }
}

reported!(sealane_mac_message);

impl sealane_mac_message {
    fn new(
        mac: *const sealane_mac,
        nonce: sealane_nonce,
        data: sealane_bytes,
        tag: sealane_tag,
    ) -> Self {
        let status = SEALANE_INTERNAL_ERROR;
        Self {
            mac,
            nonce,
            data,
            tag,
            status,
        }
    }
}

impl Described for sealane_mac_message {
    type Key = Mac;

    #[inline(always)]
    fn key(&self) -> *const Mac {
        self.mac.cast()
    }

    /// A MAC reads its data as a cipher reads associated data. The tag is the input or the output.
    #[inline(always)]
    fn buffers(&self) -> Buffers {
        Buffers {
            nonce: region!(self.nonce),
            ad: region!(self.data),
            ..Buffers::EMPTY
        }
    }
}

struct Tag;

impl Call for Tag {
    type Message = sealane_mac_message;
    type Job<'a> = EncryptJob<'a>;

    const NONCE_IS_OPTIONAL: bool = true;

    #[inline(always)]
    fn buffers(message: &sealane_mac_message) -> Buffers {
        Buffers {
            output: region!(message.tag),
            ..message.buffers()
        }
    }

    #[inline(always)]
    fn output_len(mac: &Mac, buffers: &Buffers) -> Result<usize> {
        exact_tag(buffers.output, mac.tag_size())
    }

    #[inline(always)]
    unsafe fn job(mac: &Mac, buffers: Buffers) -> EncryptJob<'_> {
        // SAFETY: the buffers are checked and trimmed.
        unsafe {
            let (nonce, data) = (Nonce(buffers.nonce.read()), buffers.ad.read());
            EncryptJob::mac(mac, nonce, data, buffers.output.write())
        }
    }
}

struct Verify;

impl Call for Verify {
    type Message = sealane_mac_message;
    type Job<'a> = DecryptJob<'a>;

    const NONCE_IS_OPTIONAL: bool = true;

    #[inline(always)]
    fn buffers(message: &sealane_mac_message) -> Buffers {
        Buffers {
            input: region!(message.tag),
            ..message.buffers()
        }
    }

    #[inline(always)]
    fn output_len(_: &Mac, _: &Buffers) -> Result<usize> {
        Ok(0)
    }

    #[inline(always)]
    unsafe fn job(mac: &Mac, buffers: Buffers) -> DecryptJob<'_> {
        // SAFETY: the buffers are checked and trimmed.
        unsafe {
            let (nonce, data) = (Nonce(buffers.nonce.read()), buffers.ad.read());
            DecryptJob::mac(mac, nonce, data, buffers.input.read())
        }
    }
}
