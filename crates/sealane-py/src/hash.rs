//! `hash` and `hash_many`.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use sealane::{Digest, Hash};

use crate::batch::{Batch, WINDOW, Window};
use crate::buffer::{Input, released};
use crate::catalogue::{chosen_backend, find};
use crate::error::OrRaise;

fn by_name(name: &Bound<'_, PyString>, research: bool) -> PyResult<Hash> {
    Ok(Hash::new(find(name, research)?)
        .or_raise()?
        .with_backend(chosen_backend()?))
}

/// The digest of `data` under the named hash, such as "areion512-md".
#[pyfunction]
#[pyo3(signature = (name, data, research=false))]
pub(crate) fn hash<'py>(
    name: &Bound<'py, PyString>,
    data: Input<'py>,
    research: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let (py, hash, data) = (name.py(), by_name(name, research)?, &*data);
    let digest = released(py, data.len(), || hash.digest(data)).or_raise()?;
    Ok(PyBytes::new(py, &digest))
}

/// The digest of each item of a list or an Arrow column, computed side by side.
#[pyfunction]
#[pyo3(signature = (name, messages, research=false))]
pub(crate) fn hash_many<'py>(
    name: &Bound<'py, PyString>,
    messages: &Bound<'py, PyAny>,
    research: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let hash = by_name(name, research)?;
    let batch = Batch {
        nonces: None,
        messages,
        extras: None,
    };
    batch.run(
        |_| size_of::<Digest>(),
        |records, outcomes| {
            let inputs: Window<_> = records.iter().map(|record| record.message).collect();
            let digests = &mut [Digest::default(); WINDOW][..inputs.len()];
            let together = hash.digest_batch(&inputs, digests);
            outcomes.extend(records.iter_mut().zip(digests).map(|(record, digest)| {
                // A refused window does not say which input is at fault.
                if together.is_err() {
                    *digest = hash.digest(record.message)?;
                }
                record.output.copy_from_slice(digest);
                Ok(digest.len())
            }));
        },
    )
}
