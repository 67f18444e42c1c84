//! An argument of a batch call: a list of buffers or an Arrow column, read row by row.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::buffer::Input;
use crate::column::{self, Chunk, HeldChunk};

/// Keeps an argument's memory in place.
pub(crate) enum Held<'py> {
    List(Vec<Option<Input<'py>>>),
    Column(Vec<HeldChunk<'py>>),
}

impl<'py> Held<'py> {
    pub(crate) fn new(name: &str, argument: &Bound<'py, PyAny>) -> PyResult<Self> {
        let py = argument.py();
        if !argument.is_exact_instance_of::<PyList>() {
            if column::is_column(argument)? {
                return column::chunks(argument).map(Self::Column);
            }
            let kind = argument
                .getattr("dtype")
                .and_then(|dtype| dtype.getattr("kind"));
            if kind.and_then(|kind| kind.eq("S")).unwrap_or(false) {
                return Err(PyTypeError::new_err(format!(
                    "{name} has NumPy's dtype S, whose items lose their trailing zeros; use a 2-D array of uint8"
                )));
            }
        }
        let items = argument.try_iter()?.enumerate().map(|(index, item)| {
            item?.extract().map_err(|error: PyErr| {
                let message = format!("{name}[{index}]: {}", error.value(py));
                if error.is_instance_of::<PyTypeError>(py) {
                    PyTypeError::new_err(message)
                } else {
                    PyValueError::new_err(message)
                }
            })
        });
        items.collect::<PyResult<_>>().map(Self::List)
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        match self {
            Self::List(items) => Rows::List(items.iter().map(Option::as_deref).collect()),
            Self::Column(chunks) => Rows::Column(chunks.iter().map(HeldChunk::view).collect()),
        }
    }
}

/// The same as plain slices, which can be read without the GIL. `None` is a null.
pub(crate) enum Rows<'a> {
    Absent,
    List(Vec<Option<&'a [u8]>>),
    Column(Vec<Chunk<'a>>),
}

impl<'a> Rows<'a> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Absent => 0,
            Self::List(items) => items.len(),
            Self::Column(chunks) => chunks.iter().map(|chunk| chunk.len).sum(),
        }
    }

    /// About the bytes in all rows.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Absent => 0,
            Self::List(items) => items.iter().flatten().map(|item| item.len()).sum(),
            Self::Column(chunks) => chunks.iter().map(Chunk::bytes).sum(),
        }
    }

    pub(crate) fn cursor(&self) -> Cursor<'_, 'a> {
        Cursor {
            rows: self,
            chunk: 0,
            row: 0,
        }
    }
}

pub(crate) struct Cursor<'r, 'a> {
    rows: &'r Rows<'a>,
    chunk: usize,
    row: usize,
}

impl<'a> Cursor<'_, 'a> {
    /// Reads the next rows, of which there must be enough. An absent argument is all nulls.
    pub(crate) fn read(&mut self, mut window: &mut [Option<&'a [u8]>]) -> PyResult<()> {
        match self.rows {
            Rows::Absent => window.fill(None),
            Rows::List(items) => {
                window.copy_from_slice(&items[self.row..][..window.len()]);
                self.row += window.len();
            }
            Rows::Column(chunks) => {
                while !window.is_empty() {
                    let chunk = &chunks[self.chunk];
                    let (front, rest) = window.split_at_mut(window.len().min(chunk.len - self.row));
                    chunk.read(self.row, front)?;
                    self.row += front.len();
                    if self.row == chunk.len {
                        (self.chunk, self.row) = (self.chunk + 1, 0);
                    }
                    window = rest;
                }
            }
        }
        Ok(())
    }
}
