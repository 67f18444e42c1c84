//! `Mac`.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};
use sealane::{DecryptJob, EncryptJob, Error, Kind, MacKey, Nonce, Tag};

use crate::batch::{Batch, decrypt_all, encrypt_all};
use crate::buffer::{Input, released};
use crate::catalogue::{Algorithm, check_key, chosen_backend, find};
use crate::error::OrRaise;

/// A message authentication code with its key. Using that key for a cipher too allows forgeries.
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
        let algorithm = find(name, research)?;
        check_key(algorithm, Kind::Mac, &key)?;
        let mac = sealane::Mac::new(algorithm, &MacKey::from_bytes(&key).or_raise()?).or_raise()?;
        let mac = mac
            .with_tag_size(tag_size.unwrap_or(algorithm.tag_sizes()[0]))
            .or_raise()?;
        Ok(Self(Box::new(mac.with_backend(chosen_backend()?))))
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
    fn tag<'py>(
        &self,
        py: Python<'py>,
        nonce: Input<'py>,
        data: Input<'py>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (nonce, data) = (Nonce(&nonce), &*data);
        let tag = released(py, data.len(), || self.0.tag(nonce, data)).or_raise()?;
        Ok(PyBytes::new(py, tag.as_bytes()))
    }

    /// Raises InvalidTag unless `tag` is that of `data`. It compares in constant time.
    fn verify(
        &self,
        py: Python<'_>,
        nonce: Input<'_>,
        data: Input<'_>,
        tag: Input<'_>,
    ) -> PyResult<()> {
        if tag.len() != self.0.tag_size() {
            return Err(Error::InvalidTag).or_raise();
        }
        let (nonce, data, tag) = (Nonce(&nonce), &*data, Tag::from_bytes(&tag).or_raise()?);
        released(py, data.len(), || self.0.verify(nonce, data, &tag)).or_raise()
    }

    /// The tag of each item of a list or an Arrow column.
    fn tag_many<'py>(
        &self,
        nonces: &Bound<'py, PyAny>,
        messages: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let batch = Batch {
            nonces: Some(nonces),
            messages,
            extras: None,
        };
        batch.run(
            |_| self.0.tag_size(),
            |records, outcomes| {
                let jobs = records.iter_mut().map(|record| {
                    EncryptJob::mac(&self.0, Nonce(record.nonce), record.message, record.output)
                });
                encrypt_all(jobs, outcomes);
                outcomes
                    .iter_mut()
                    .flatten()
                    .for_each(|written| *written = self.0.tag_size());
            },
        )
    }

    /// Whether each message is authentic, as a list or an Arrow column of booleans. A null is not.
    fn verify_many<'py>(
        &self,
        nonces: &Bound<'py, PyAny>,
        messages: &Bound<'py, PyAny>,
        tags: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let batch = Batch {
            nonces: Some(nonces),
            messages,
            extras: Some(("tags", tags)),
        };
        let results = batch.run(
            |_| 0,
            |records, outcomes| {
                let jobs = records.iter().map(|record| {
                    DecryptJob::mac(&self.0, Nonce(record.nonce), record.message, record.extra)
                });
                decrypt_all(jobs, outcomes);
            },
        )?;
        match results.cast::<PyList>() {
            Ok(list) => {
                PyList::new(list.py(), list.iter().map(|item| !item.is_none())).map(Bound::into_any)
            }
            Err(_) => results.call_method0("is_valid"),
        }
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
