//! `Deterministic`.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use sealane::Ad;

use crate::batch::{Any, Batch};
use crate::buffer::{Input, NewBytes, or_empty, released};
use crate::catalogue::{Algorithm, choose};
use crate::error::OrRaise;

/// A cipher with no nonce, such as `Deterministic("aes-256-siv", key)`.
///
/// Equal values with equal associated data seal to equal bytes, so sealed columns can be joined and
/// grouped. Whoever sees them learns which values are equal, how often each occurs, and their
/// lengths. Unless you need that, use `Aead`. Any number of threads may share one object.
#[pyclass(frozen, module = "sealane")]
pub(crate) struct Deterministic(Box<sealane::Deterministic>);

#[pymethods]
impl Deterministic {
    #[new]
    fn new(name: &Bound<'_, PyString>, key: Input<'_>) -> PyResult<Self> {
        let (algorithm, options) = choose(name, false, None)?;
        Ok(Self(Box::new(
            options.deterministic(algorithm, &key).or_raise()?,
        )))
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

    /// Returns the tag and then the ciphertext, as RFC 5297 has them.
    #[pyo3(signature = (data, associated_data=None))]
    fn seal<'py>(
        &self,
        py: Python<'py>,
        data: Input<'py>,
        associated_data: Option<Input<'py>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (data, ad) = (&*data, or_empty(&associated_data));
        into_bytes(py, self.0.sealed_len(data.len()), ad, |output| {
            self.0.seal_into(Ad(ad), data, output)
        })
    }

    /// Returns the plaintext of what `seal` made, or raises InvalidTag.
    #[pyo3(signature = (data, associated_data=None))]
    fn open<'py>(
        &self,
        py: Python<'py>,
        data: Input<'py>,
        associated_data: Option<Input<'py>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (data, ad) = (&*data, or_empty(&associated_data));
        into_bytes(py, self.opened_len(data.len()), ad, |output| {
            self.0.open_into(Ad(ad), data, output)
        })
    }

    /// `seal` for each row of a list or a column, as in `Aead.seal_many`.
    #[pyo3(signature = (messages, associated_data=None))]
    fn seal_many<'py>(
        &self,
        messages: &Any<'py>,
        associated_data: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        Batch::of(messages).associated_data(associated_data).run(
            |len| self.0.sealed_len(len),
            |records, outcomes| {
                let jobs = records.map(|record| {
                    self.0
                        .seal_job(Ad(record.extra), record.message, record.output)
                });
                let _ = sealane::encrypt_each(jobs, outcomes.report(false));
            },
        )
    }

    /// `open` for each row of a list or a column, as in `Aead.open_many`.
    #[pyo3(signature = (messages, associated_data=None, *, errors="raise", r#type=None))]
    fn open_many<'py>(
        &self,
        messages: &Any<'py>,
        associated_data: Option<&Any<'py>>,
        errors: &str,
        r#type: Option<&Any<'py>>,
    ) -> PyResult<Any<'py>> {
        let batch = Batch::of(messages).associated_data(associated_data);
        batch.opening(errors, r#type)?.run(
            |len| self.opened_len(len),
            |records, outcomes| {
                let jobs = records.map(|record| {
                    self.0
                        .open_job(Ad(record.extra), record.message, record.output)
                });
                let _ = sealane::decrypt_each(jobs, outcomes.report(false));
            },
        )
    }

    fn __repr__(&self) -> String {
        let algorithm = self.0.algorithm();
        let (status, backend) = (algorithm.status(), self.0.backend());
        format!("<sealane.Deterministic {algorithm} ({status}) on {backend}>")
    }
}

impl Deterministic {
    fn opened_len(&self, sealed_len: usize) -> usize {
        sealed_len.saturating_sub(self.0.tag_size())
    }
}

/// Runs a call that writes at most `room` bytes, and returns those that it wrote.
#[inline]
fn into_bytes<'py>(
    py: Python<'py>,
    room: usize,
    ad: &[u8],
    call: impl FnOnce(&mut [u8]) -> sealane::Result<usize> + Send,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut bytes = NewBytes::new(py, room)?;
    let output = bytes.room();
    let written = released(py, room + ad.len(), || call(output)).or_raise()?;
    Ok(bytes.finish(written))
}
