//! `hash` and `hash_many`.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use sealane::{Digest, Hash};

use crate::batch::Batch;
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

/// The digest of each row of a list or a column, computed side by side.
#[pyfunction]
#[pyo3(signature = (name, messages, research=false))]
pub(crate) fn hash_many<'py>(
    name: &Bound<'py, PyString>,
    messages: &Bound<'py, PyAny>,
    research: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let hash = by_name(name, research)?;
    Batch::of(messages).run(
        |_| size_of::<Digest>(),
        |records, outcomes| {
            let records = records.into_slice();
            let inputs = Vec::from_iter(records.iter().map(|record| record.message));
            let mut report = outcomes.report(false);
            hash.digest_each(inputs, |index, digest| {
                let copied = digest.map(|digest| records[index].output.copy_from_slice(digest));
                report(index, copied.map(|()| size_of::<Digest>()));
            });
        },
    )
}
