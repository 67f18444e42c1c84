//! `Aead` as Python sees it.

mod many;
mod one;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use sealane::{AeadKey, Error, Kind};

use crate::batch::Batch;
use crate::buffer::{Input, Output, or_empty};
use crate::catalogue::{Algorithm, check_key, chosen_backend, find};
use crate::error::OrRaise;
use one::Call;

type Bytes<'py> = PyResult<Bound<'py, PyBytes>>;
type Any<'py> = Bound<'py, PyAny>;
type Ad<'py> = Option<Input<'py>>;

/// An authenticated cipher with its key, such as `Aead("hiae", key)`.
///
/// The `seal` and `open` calls take care of the nonce. The `encrypt` calls leave it to you, and a
/// nonce must never be used twice with one key. Any number of threads may share one object.
#[pyclass(frozen, module = "sealane")]
pub(crate) struct Aead(Box<sealane::Aead>);

#[pymethods]
impl Aead {
    #[new]
    #[pyo3(signature = (name, key, research=false, *, tag_size=None))]
    fn new(
        name: &Bound<'_, PyString>,
        key: Input<'_>,
        research: bool,
        tag_size: Option<usize>,
    ) -> PyResult<Self> {
        let algorithm = find(name, research)?;
        check_key(algorithm, Kind::Aead, &key)?;
        let cipher =
            sealane::Aead::new(algorithm, &AeadKey::from_bytes(&key).or_raise()?).or_raise()?;
        let cipher = cipher
            .with_tag_size(tag_size.unwrap_or(algorithm.tag_sizes()[0]))
            .or_raise()?;
        Ok(Self(Box::new(cipher.with_backend(chosen_backend()?))))
    }

    /// Its entry in the catalogue.
    #[getter]
    fn algorithm(&self) -> Algorithm {
        Algorithm(self.0.algorithm())
    }

    /// The name of the backend that it runs on.
    #[getter]
    fn backend(&self) -> &str {
        self.0.backend().name()
    }

    /// The bytes in a tag.
    #[getter]
    fn tag_size(&self) -> usize {
        self.0.tag_size()
    }

    /// The bytes that `encrypt` makes of a plaintext.
    fn encrypted_len(&self, plaintext_len: usize) -> usize {
        self.0.encrypted_len(plaintext_len)
    }

    /// The bytes that `seal` makes of a plaintext.
    fn sealed_len(&self, plaintext_len: usize) -> usize {
        self.0.sealed_len(plaintext_len)
    }

    /// Returns the ciphertext and then the tag.
    #[pyo3(signature = (nonce, data, associated_data=None))]
    fn encrypt<'py>(
        &self,
        py: Python<'py>,
        nonce: Input<'py>,
        data: Input<'py>,
        associated_data: Ad<'py>,
    ) -> Bytes<'py> {
        self.call(py, &associated_data)
            .encrypt(&nonce, &data)
            .into_bytes()
    }

    /// Returns the plaintext, or raises InvalidTag.
    #[pyo3(signature = (nonce, data, associated_data=None))]
    fn decrypt<'py>(
        &self,
        py: Python<'py>,
        nonce: Input<'py>,
        data: Input<'py>,
        associated_data: Ad<'py>,
    ) -> Bytes<'py> {
        self.call(py, &associated_data)
            .decrypt(&nonce, &data)?
            .into_bytes()
    }

    /// Returns a fresh random nonce, the ciphertext and the tag. Change the key before 2^48 messages.
    #[pyo3(signature = (data, associated_data=None))]
    fn seal<'py>(&self, py: Python<'py>, data: Input<'py>, associated_data: Ad<'py>) -> Bytes<'py> {
        self.call(py, &associated_data).seal(&data)?.into_bytes()
    }

    /// Returns the plaintext of what `seal` made, or raises InvalidTag.
    #[pyo3(signature = (data, associated_data=None))]
    fn open<'py>(&self, py: Python<'py>, data: Input<'py>, associated_data: Ad<'py>) -> Bytes<'py> {
        self.call(py, &associated_data).open(&data)?.into_bytes()
    }

    /// Like `encrypt`, into a buffer of exactly `encrypted_len` bytes. Returns that number.
    fn encrypt_into(
        &self,
        py: Python<'_>,
        nonce: Input<'_>,
        data: Input<'_>,
        associated_data: Ad<'_>,
        buf: Output<'_>,
    ) -> PyResult<usize> {
        self.call(py, &associated_data)
            .encrypt(&nonce, &data)
            .into_buffer(buf)
    }

    /// Like `decrypt`, into a buffer as long as `data` without its tag. Returns the plaintext's length.
    ///
    /// A wrong tag zeroes `buf`.
    fn decrypt_into(
        &self,
        py: Python<'_>,
        nonce: Input<'_>,
        data: Input<'_>,
        associated_data: Ad<'_>,
        buf: Output<'_>,
    ) -> PyResult<usize> {
        self.call(py, &associated_data)
            .decrypt(&nonce, &data)?
            .into_buffer(buf)
    }

    /// Like `seal`, into a buffer of exactly `sealed_len` bytes. Returns that number.
    fn seal_into(
        &self,
        py: Python<'_>,
        data: Input<'_>,
        associated_data: Ad<'_>,
        buf: Output<'_>,
    ) -> PyResult<usize> {
        self.call(py, &associated_data)
            .seal(&data)?
            .into_buffer(buf)
    }

    /// Like `open`, into a buffer as long as `data` without its nonce and tag. Returns the plaintext's length.
    ///
    /// A wrong tag zeroes `buf`.
    fn open_into(
        &self,
        py: Python<'_>,
        data: Input<'_>,
        associated_data: Ad<'_>,
        buf: Output<'_>,
    ) -> PyResult<usize> {
        self.call(py, &associated_data)
            .open(&data)?
            .into_buffer(buf)
    }

    /// Replaces `data` with its ciphertext, and returns the tag.
    #[pyo3(signature = (nonce, data, associated_data=None))]
    fn encrypt_in_place<'py>(
        &self,
        py: Python<'py>,
        nonce: Input<'py>,
        data: Output<'py>,
        associated_data: Ad<'py>,
    ) -> Bytes<'py> {
        let tag = self
            .call(py, &associated_data)
            .encrypt_in_place(&nonce, data)?;
        Ok(PyBytes::new(py, tag.as_bytes()))
    }

    /// Replaces `data` with its plaintext, or raises InvalidTag and leaves it as it was.
    ///
    /// To keep that promise it takes as much memory again as `data` has.
    #[pyo3(signature = (nonce, data, associated_data=None, *, tag))]
    fn decrypt_in_place(
        &self,
        py: Python<'_>,
        nonce: Input<'_>,
        data: Output<'_>,
        associated_data: Ad<'_>,
        tag: Input<'_>,
    ) -> PyResult<()> {
        self.call(py, &associated_data)
            .decrypt_in_place(&nonce, data, &tag)
    }

    /// Replaces `data` with its ciphertext under a fresh random nonce. Returns the stub: the nonce and the tag.
    #[pyo3(signature = (data, associated_data=None))]
    fn seal_in_place<'py>(
        &self,
        py: Python<'py>,
        data: Output<'py>,
        associated_data: Ad<'py>,
    ) -> Bytes<'py> {
        let mut stub = vec![0; self.0.random_nonce_size().or_raise()?];
        getrandom::fill(&mut stub)
            .map_err(|_| Error::Random)
            .or_raise()?;
        let tag = self
            .call(py, &associated_data)
            .encrypt_in_place(&stub, data)?;
        stub.extend(tag.as_bytes());
        Ok(PyBytes::new(py, &stub))
    }

    /// Undoes `seal_in_place`, as `decrypt_in_place` does.
    #[pyo3(signature = (data, associated_data=None, *, stub))]
    fn open_in_place(
        &self,
        py: Python<'_>,
        data: Output<'_>,
        associated_data: Ad<'_>,
        stub: Input<'_>,
    ) -> PyResult<()> {
        let (nonce, tag) = one::split_nonce(&self.0, &stub)?;
        self.call(py, &associated_data)
            .decrypt_in_place(nonce, data, tag)
    }

    /// `encrypt` for each item of a list or an Arrow column, side by side. Nulls stay nulls.
    #[pyo3(signature = (nonces, messages, associated_data=None))]
    fn encrypt_many<'py>(
        &self,
        nonces: &Any<'py>,
        messages: &Any<'py>,
        associated_data: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        many::encrypt(&self.0, batch(Some(nonces), messages, associated_data))
    }

    /// `decrypt` for each item of a list or an Arrow column. A record that fails gives a null.
    #[pyo3(signature = (nonces, messages, associated_data=None))]
    fn decrypt_many<'py>(
        &self,
        nonces: &Any<'py>,
        messages: &Any<'py>,
        associated_data: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        many::decrypt(&self.0, batch(Some(nonces), messages, associated_data))
    }

    /// `seal` for each item of a list or an Arrow column, side by side. Nulls stay nulls.
    #[pyo3(signature = (messages, associated_data=None))]
    fn seal_many<'py>(
        &self,
        messages: &Any<'py>,
        associated_data: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        many::seal(&self.0, batch(None, messages, associated_data))
    }

    /// `open` for each item of a list or an Arrow column. A record that fails gives a null.
    #[pyo3(signature = (messages, associated_data=None))]
    fn open_many<'py>(
        &self,
        messages: &Any<'py>,
        associated_data: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        many::open(&self.0, batch(None, messages, associated_data))
    }

    fn __repr__(&self) -> String {
        let algorithm = self.0.algorithm();
        format!(
            "<sealane.Aead {algorithm} ({}) on {}>",
            algorithm.status(),
            self.0.backend()
        )
    }
}

impl Aead {
    #[inline]
    fn call<'a, 'py>(&'a self, py: Python<'py>, ad: &'a Ad<'_>) -> Call<'a, 'py> {
        Call {
            py,
            cipher: &self.0,
            ad: or_empty(ad),
        }
    }
}

fn batch<'a, 'py>(
    nonces: Option<&'a Any<'py>>,
    messages: &'a Any<'py>,
    ad: Option<&'a Any<'py>>,
) -> Batch<'a, 'py> {
    Batch {
        nonces,
        messages,
        extras: ad.map(|ad| ("associated_data", ad)),
    }
}
