//! One message: to new bytes, into a buffer, or in place.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use sealane::{Aead, Error, InOut, Nonce, Result, Tag};

use crate::buffer::{NewBytes, Output, released};
use crate::error::OrRaise;

/// From a nonce, associated data and an input, to an output and its length.
type Run = fn(&Aead, Nonce<'_>, &[u8], &[u8], &mut [u8]) -> Result<usize>;

#[derive(Clone, Copy)]
pub(super) struct Call<'a, 'py> {
    pub(super) py: Python<'py>,
    pub(super) cipher: &'a Aead,
    pub(super) ad: &'a [u8],
}

/// A call that only lacks a place for its output.
pub(super) struct Pending<'a, 'py> {
    call: Call<'a, 'py>,
    nonce: &'a [u8],
    data: &'a [u8],
    room: usize,
    run: Run,
}

impl<'a, 'py> Call<'a, 'py> {
    #[inline]
    pub(super) fn encrypt(self, nonce: &'a [u8], data: &'a [u8]) -> Pending<'a, 'py> {
        let room = self.cipher.encrypted_len(data.len());
        Pending {
            call: self,
            nonce,
            data,
            room,
            run: Aead::encrypt,
        }
    }

    #[inline]
    pub(super) fn decrypt(self, nonce: &'a [u8], data: &'a [u8]) -> PyResult<Pending<'a, 'py>> {
        check_len(data, self.cipher.encrypted_len(0))?;
        let room = data.len() - self.cipher.tag_size();
        Ok(Pending {
            call: self,
            nonce,
            data,
            room,
            run: Aead::decrypt,
        })
    }

    #[inline]
    pub(super) fn seal(self, data: &'a [u8]) -> PyResult<Pending<'a, 'py>> {
        self.cipher.random_nonce_size().or_raise()?;
        Ok(Pending {
            room: self.cipher.sealed_len(data.len()),
            run: |cipher, _, ad, data, output| cipher.seal_into(ad, data, output),
            ..self.encrypt(&[], data)
        })
    }

    #[inline]
    pub(super) fn open(self, data: &'a [u8]) -> PyResult<Pending<'a, 'py>> {
        let (nonce, encrypted) = split_nonce(self.cipher, data)?;
        self.decrypt(nonce, encrypted)
    }

    pub(super) fn encrypt_in_place(self, nonce: &[u8], mut data: Output<'_>) -> PyResult<Tag> {
        let Self { py, cipher, ad } = self;
        let data = InOut::in_place(data.apart_from(&[nonce, ad])?);
        released(py, data.len() + ad.len(), || {
            cipher.encrypt_detached(Nonce(nonce), ad, data)
        })
        .or_raise()
    }

    /// The library zeroes the output of a failed open, so that output is not the caller's buffer.
    pub(super) fn decrypt_in_place(
        self,
        nonce: &[u8],
        mut data: Output<'_>,
        tag: &[u8],
    ) -> PyResult<()> {
        let Self { py, cipher, ad } = self;
        let data = data.apart_from(&[nonce, ad, tag])?;
        let tag = Tag::from_bytes(tag).or_raise()?;
        let mut scratch = NewBytes::new(py, data.len())?;
        let plaintext = scratch.room();
        let opened: Result<()> = released(py, data.len() + ad.len(), || {
            cipher.decrypt_detached(Nonce(nonce), ad, InOut::new(data, plaintext)?, &tag)?;
            data.copy_from_slice(plaintext);
            Ok(())
        });
        opened.or_raise()
    }
}

impl<'py> Pending<'_, 'py> {
    #[inline]
    pub(super) fn into_bytes(self) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = NewBytes::new(self.call.py, self.room)?;
        let written = self.run(bytes.room())?;
        Ok(bytes.finish(written))
    }

    pub(super) fn into_buffer(self, mut buffer: Output<'_>) -> PyResult<usize> {
        let output = buffer.apart_from(&[self.nonce, self.call.ad, self.data])?;
        let (needed, actual) = (self.room, output.len());
        if actual != needed {
            return Err(PyValueError::new_err(format!(
                "the output buffer must have {needed} bytes, not {actual}"
            )));
        }
        self.run(output)
    }

    #[inline]
    fn run(self, output: &mut [u8]) -> PyResult<usize> {
        let Self {
            call: Call { py, cipher, ad },
            nonce,
            data,
            run,
            ..
        } = self;
        released(py, data.len() + ad.len(), || {
            run(cipher, Nonce(nonce), ad, data, output)
        })
        .or_raise()
    }
}

/// The nonce in front of what was sealed, and the rest.
#[inline]
pub(super) fn split_nonce<'a>(cipher: &Aead, sealed: &'a [u8]) -> PyResult<(&'a [u8], &'a [u8])> {
    let nonce_size = cipher.random_nonce_size().or_raise()?;
    check_len(sealed, cipher.sealed_len(0))?;
    Ok(sealed.split_at(nonce_size))
}

#[inline]
fn check_len(input: &[u8], needed: usize) -> PyResult<()> {
    match input.len() {
        actual if actual < needed => Err(Error::TooShort { needed, actual }).or_raise(),
        _ => Ok(()),
    }
}
