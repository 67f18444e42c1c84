//! `Mac`.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use sealane::{DecryptJob, EncryptJob, Error, Nonce, Tag};

use crate::batch::{Any, Batch};
use crate::buffer::{Input, or_empty, released};
use crate::catalogue::{Algorithm, choose};
use crate::error::OrRaise;

/// A message authentication code with its key. Using that key for a cipher too allows forgeries.
///
/// CMAC has no nonce, so its calls take `None` for `nonce` and `nonces`.
#[pyclass(frozen, module = "sealane")]
pub(crate) struct Mac(Box<sealane::Mac>);

#[pymethods]
impl Mac {
    #[new]
    #[pyo3(signature = (name, key, research=false, *, tag_size=None))]
    fn new(
        name: &Bound<'_, PyString>,
        key: Input<'_>,
        research: bool,
        tag_size: Option<usize>,
    ) -> PyResult<Self> {
        let (algorithm, options) = choose(name, research, tag_size)?;
        Ok(Self(Box::new(options.mac(algorithm, &key).or_raise()?)))
    }

    /// Its entry in the catalogue.
    #[getter]
    fn algorithm(&self) -> Algorithm {
        Algorithm(self.0.algorithm())
    }

    /// The bytes in a tag.
    #[getter]
    fn tag_size(&self) -> usize {
        self.0.tag_size()
    }

    /// The tag of `data`.
    #[pyo3(signature = (nonce, data))]
    fn tag<'py>(
        &self,
        py: Python<'py>,
        nonce: Option<Input<'py>>,
        data: Input<'py>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (nonce, data) = (Nonce(or_empty(&nonce)), &*data);
        let tag = released(py, data.len(), || self.0.tag(nonce, data)).or_raise()?;
        Ok(PyBytes::new(py, tag.as_bytes()))
    }

    /// Raises InvalidTag unless `tag` is that of `data`. It compares in constant time.
    #[pyo3(signature = (nonce, data, tag))]
    fn verify(
        &self,
        py: Python<'_>,
        nonce: Option<Input<'_>>,
        data: Input<'_>,
        tag: Input<'_>,
    ) -> PyResult<()> {
        if tag.len() != self.0.tag_size() {
            return Err(Error::InvalidTag).or_raise();
        }
        let (nonce, data, tag) = (
            Nonce(or_empty(&nonce)),
            &*data,
            Tag::from_bytes(&tag).or_raise()?,
        );
        released(py, data.len(), || self.0.verify(nonce, data, &tag)).or_raise()
    }

    /// The tag of each row of a list or a column.
    #[pyo3(signature = (nonces, messages))]
    fn tag_many<'py>(&self, nonces: Option<&Any<'py>>, messages: &Any<'py>) -> PyResult<Any<'py>> {
        self.batch(nonces, messages)?.run(
            |_| self.0.tag_size(),
            |records, outcomes| {
                let jobs = records.map(|record| {
                    EncryptJob::mac(&self.0, Nonce(record.nonce), record.message, record.output)
                });
                let _ = sealane::encrypt_each(jobs, outcomes.report(false));
            },
        )
    }

    /// Whether each message is authentic, as a list or a column of booleans. A null is not.
    #[pyo3(signature = (nonces, messages, tags))]
    fn verify_many<'py>(
        &self,
        nonces: Option<&Any<'py>>,
        messages: &Any<'py>,
        tags: &Any<'py>,
    ) -> PyResult<Any<'py>> {
        self.batch(nonces, messages)?.verifying(tags).run(
            |_| 0,
            |records, outcomes| {
                let jobs = records.map(|record| {
                    DecryptJob::mac(&self.0, Nonce(record.nonce), record.message, record.extra)
                });
                let _ = sealane::decrypt_each(jobs, outcomes.report(false));
            },
        )
    }

    fn __repr__(&self) -> String {
        let algorithm = self.0.algorithm();
        format!(
            "<sealane.Mac {algorithm} ({}) on {}>",
            algorithm.status(),
            self.0.backend()
        )
    }
}

impl Mac {
    fn batch<'a, 'py>(
        &self,
        nonces: Option<&'a Any<'py>>,
        messages: &'a Any<'py>,
    ) -> PyResult<Batch<'a, 'py>> {
        let algorithm = self.0.algorithm();
        // Otherwise this mistake would pass for a forgery in every row.
        if nonces.is_none() && algorithm.nonce_size() > 0 {
            return Err(Error::NonceSize {
                algorithm,
                actual: 0,
            })
            .or_raise();
        }
        Ok(Batch::of(messages).nonces(nonces))
    }
}
