//! Arrow's layout of binary columns. `sealane._arrow` takes the pyarrow objects apart and makes new ones.

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;

use crate::buffer::{Input, or_empty};

pub(crate) fn helpers(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import(intern!(py, "sealane._arrow"))
}

pub(crate) fn is_column(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    let py = object.py();
    Ok(object.hasattr(intern!(py, "__arrow_c_array__"))?
        || object.hasattr(intern!(py, "__arrow_c_stream__"))?)
}

pub(crate) fn chunks<'py>(column: &Bound<'py, PyAny>) -> PyResult<Vec<HeldChunk<'py>>> {
    helpers(column.py())?
        .call_method1("chunks", (column,))?
        .extract()
}

/// A `sealane._arrow.Chunk`.
#[derive(FromPyObject)]
pub(crate) struct HeldChunk<'py> {
    first: usize,
    len: usize,
    width: usize,
    validity: Option<Input<'py>>,
    offsets: Option<Input<'py>>,
    data: Option<Input<'py>>,
}

impl HeldChunk<'_> {
    pub(crate) fn view(&self) -> Chunk<'_> {
        Chunk {
            first: self.first,
            len: self.len,
            validity: self.validity.as_deref(),
            bounds: match (self.offsets.as_deref(), self.width) {
                (None, width) => Bounds::Every(width),
                (Some(offsets), 4) => Bounds::Narrow(offsets.as_chunks().0),
                (Some(offsets), _) => Bounds::Wide(offsets.as_chunks().0),
            },
            data: or_empty(&self.data),
        }
    }
}

pub(crate) struct Chunk<'a> {
    first: usize,
    pub(crate) len: usize,
    validity: Option<&'a [u8]>,
    bounds: Bounds<'a>,
    data: &'a [u8],
}

#[derive(Clone, Copy)]
enum Bounds<'a> {
    Every(usize),
    Narrow(&'a [[u8; 4]]),
    Wide(&'a [[u8; 8]]),
}

impl Bounds<'_> {
    /// A negative offset comes out as one that is past any buffer.
    #[inline(always)]
    fn at(self, row: usize) -> Option<usize> {
        match self {
            Self::Every(width) => row.checked_mul(width),
            Self::Narrow(offsets) => Some(i32::from_ne_bytes(*offsets.get(row)?) as usize),
            Self::Wide(offsets) => i64::from_ne_bytes(*offsets.get(row)?).try_into().ok(),
        }
    }
}

impl<'a> Chunk<'a> {
    pub(crate) fn bytes(&self) -> usize {
        let at = |row| self.bounds.at(row).unwrap_or(0).min(self.data.len());
        at(self.first + self.len).saturating_sub(at(self.first))
    }

    /// Trusts no offset, since pyarrow does not check those of a column that it reads.
    pub(crate) fn read(&self, start: usize, window: &mut [Option<&'a [u8]>]) -> PyResult<()> {
        let mut rows = (self.first + start..).zip(window);
        let read = rows.try_for_each(|(row, slot)| {
            *slot = match self.validity {
                Some(bits) if bits.get(row / 8)? >> (row % 8) & 1 == 0 => None,
                _ => Some(
                    self.data
                        .get(self.bounds.at(row)?..self.bounds.at(row + 1)?)?,
                ),
            };
            Some(())
        });
        read.ok_or_else(|| {
            PyValueError::new_err("the Arrow column is corrupt: a row lies outside its buffers")
        })
    }
}

/// The offsets and the validity of a new `large_binary` column.
pub(crate) struct Layout<'a> {
    pub(crate) offsets: &'a mut [[u8; 8]],
    pub(crate) validity: &'a mut [u8],
}

impl Layout<'_> {
    pub(crate) fn offset(&self, row: usize) -> usize {
        u64::from_ne_bytes(self.offsets[row]) as usize
    }

    pub(crate) fn set_offset(&mut self, row: usize, offset: usize) {
        self.offsets[row] = (offset as u64).to_ne_bytes();
    }

    pub(crate) fn set_null(&mut self, row: usize) {
        self.validity[row / 8] &= !(1 << (row % 8));
    }

    /// Cuts the listed rows to a length or to a null, and closes the gaps. They are in order.
    pub(crate) fn shorten(&mut self, data: &mut [u8], short: &[(usize, Option<usize>)]) {
        let Some(&(first, _)) = short.first() else {
            return;
        };
        let mut short = short.iter().peekable();
        let (mut from, mut to) = (self.offset(first), self.offset(first));
        for row in first..self.offsets.len() - 1 {
            let end = self.offset(row + 1);
            let len = short
                .next_if(|short| short.0 == row)
                .map_or(Some(end - from), |short| short.1);
            match len {
                Some(len) => data.copy_within(from..from + len, to),
                None => self.set_null(row),
            }
            (from, to) = (end, to + len.unwrap_or(0));
            self.set_offset(row + 1, to);
        }
        // No one may find what the allocator left here, or a second copy of a row.
        data[to..].fill(0);
    }
}
