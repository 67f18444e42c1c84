//! What every batch call does: line up its arguments, run them a block of rows at a time, and
//! collect the results in a list or a column.

mod argument;
mod arrow;
mod items;
mod rows;
mod table;
mod to_column;
mod to_list;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyList;

use crate::error::InvalidTag;
use argument::{Argument, Role};
use arrow::PyArrow;
pub(crate) use items::naming_item;
use table::{Operation, Table};
pub(crate) use table::{Outcomes, Record, Records};

pub(crate) type Any<'py> = Bound<'py, PyAny>;

/// The arguments of a batch call, as Python passed them.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a, 'py> {
    messages: &'a Any<'py>,
    /// The indices, and the number of keys that they choose from.
    key_indices: Option<(&'a Any<'py>, usize)>,
    nonces: Option<&'a Any<'py>>,
    extras: Option<(Role, &'a Any<'py>)>,
    results: Results<'a, 'py>,
}

/// What the caller gets for each row.
#[derive(Clone, Copy)]
enum Results<'a, 'py> {
    /// What was written for the row.
    Bytes,
    /// The same as a value of `value_type`, if the row is authentic.
    Plaintexts {
        nulls_for_failures: bool,
        value_type: Option<&'a Any<'py>>,
    },
    /// Whether the row is authentic.
    Verdicts,
}

impl<'a, 'py> Batch<'a, 'py> {
    pub(crate) fn of(messages: &'a Any<'py>) -> Self {
        Self {
            messages,
            key_indices: None,
            nonces: None,
            extras: None,
            results: Results::Bytes,
        }
    }

    pub(crate) fn key_indices(mut self, indices: &'a Any<'py>, key_count: usize) -> Self {
        self.key_indices = Some((indices, key_count));
        self
    }

    pub(crate) fn nonces(mut self, nonces: impl Into<Option<&'a Any<'py>>>) -> Self {
        self.nonces = nonces.into();
        self
    }

    pub(crate) fn associated_data(mut self, ad: Option<&'a Any<'py>>) -> Self {
        self.extras = ad.map(|ad| (Role::AssociatedData, ad));
        self
    }

    /// Makes it a batch that says whether each message has its tag.
    pub(crate) fn verifying(mut self, tags: &'a Any<'py>) -> Self {
        (self.extras, self.results) = (Some((Role::Tags, tags)), Results::Verdicts);
        self
    }

    /// Makes it a batch that opens, with the keywords `errors` and `type` of such calls.
    pub(crate) fn opening(
        mut self,
        errors: &str,
        value_type: Option<&'a Any<'py>>,
    ) -> PyResult<Self> {
        let nulls_for_failures = match errors {
            "raise" => false,
            "null" => true,
            _ => {
                let message = format!("errors must be 'raise' or 'null', not {errors:?}");
                return Err(PyValueError::new_err(message));
            }
        };
        self.results = Results::Plaintexts {
            nulls_for_failures,
            value_type,
        };
        Ok(self)
    }

    /// Returns a column of results if the messages are one, and otherwise a list.
    ///
    /// `room` is the most that `run` writes for a message of a given length. `run` gets the rows
    /// whose message is not null, a block at a time and perhaps on several threads.
    pub(crate) fn run(
        self,
        room: impl Fn(usize) -> usize + Sync,
        run: impl Fn(Records<'_, '_>, &mut Outcomes) + Sync,
    ) -> PyResult<Any<'py>> {
        let rooms = |messages: &[Option<&[u8]>], rooms: &mut [usize]| {
            for (message, slot) in messages.iter().zip(rooms) {
                *slot = message.map_or(0, |message| room(message.len()));
            }
        };
        self.run_operation(Operation {
            rooms: &rooms,
            run: &run,
            verifies: !matches!(self.results, Results::Bytes),
        })
    }

    fn run_operation(self, operation: Operation<'_>) -> PyResult<Any<'py>> {
        let py = self.messages.py();
        let mut arguments = Arguments::new(self)?;
        if !arguments.messages.is_column() {
            let (list, failed) = to_list::run(py, &mut arguments, operation)?;
            self.refuse_failures(&failed, list.len())?;
            return match self.results {
                Results::Verdicts => {
                    PyList::new(py, list.iter().map(|item| !item.is_none())).map(Bound::into_any)
                }
                Results::Plaintexts {
                    value_type: Some(value_type),
                    ..
                } => Helper::DecodeList.get(py)?.call1((list, value_type)),
                _ => Ok(list.into_any()),
            };
        }
        let count = arguments.advance(usize::MAX)?;
        let (array, failed) = to_column::run(py, &arguments.table(), operation)?;
        self.refuse_failures(&failed, count)?;
        let (array, value_type) = match self.results {
            Results::Bytes => (array, None),
            Results::Plaintexts { value_type, .. } => (array, value_type),
            Results::Verdicts => (array.call_method0("is_valid")?, None),
        };
        if value_type.is_none() && PyArrow::import(py)?.is_array(self.messages)? {
            return Ok(array);
        }
        Helper::ColumnLike
            .get(py)?
            .call1((self.messages, array, value_type))
    }

    fn refuse_failures(&self, failed: &[usize], count: usize) -> PyResult<()> {
        const MOST_NAMED: usize = 10;
        let Results::Plaintexts {
            nulls_for_failures: false,
            ..
        } = self.results
        else {
            return Ok(());
        };
        if failed.is_empty() {
            return Ok(());
        }
        let named = Vec::from_iter(failed.iter().take(MOST_NAMED).map(usize::to_string));
        let error = InvalidTag::new_err(format!(
            "authentication failed for {} of {count} rows ({} {}{}): the data was changed, or the key, nonce or associated data is wrong",
            failed.len(),
            if failed.len() == 1 { "row" } else { "rows" },
            named.join(", "),
            if failed.len() > MOST_NAMED {
                ", ..."
            } else {
                ""
            },
        ));
        error.value(self.messages.py()).setattr("rows", failed)?;
        Err(error)
    }
}

/// The arguments of a batch call, which are read together a span of rows at a time.
struct Arguments<'py> {
    key_indices: Argument<'py>,
    key_count: Option<usize>,
    nonces: Argument<'py>,
    messages: Argument<'py>,
    extras: Argument<'py>,
}

impl<'py> Arguments<'py> {
    fn new(batch: Batch<'_, 'py>) -> PyResult<Self> {
        let read = |role, argument| Argument::new(role, argument, batch.messages);
        let (key_indices, key_count) = batch.key_indices.unzip();
        let (extras_role, extras) = batch.extras.unzip();
        Ok(Self {
            messages: read(Role::Messages, Some(batch.messages))?,
            key_indices: read(Role::KeyIndices, key_indices)?,
            key_count,
            nonces: read(Role::Nonces, batch.nonces)?,
            extras: read(extras_role.unwrap_or(Role::AssociatedData), extras)?,
        })
    }

    /// Moves on to the next `most` rows, and returns how many there are. Fewer means the last ones.
    ///
    /// The messages set the pace, so an endless iterator beside them is read only one item too far.
    fn advance(&mut self, most: usize) -> PyResult<usize> {
        let count = self.messages.advance(most)?;
        for argument in [&mut self.key_indices, &mut self.nonces, &mut self.extras] {
            argument.advance_beside_messages(count, count < most)?;
        }
        Ok(count)
    }

    /// The rows that [`Self::advance`] moved to.
    fn table(&self) -> Table<'_> {
        Table {
            span: self.messages.span(),
            key_indices: self.key_count.map(|count| (self.key_indices.rows(), count)),
            nonces: self.nonces.rows(),
            messages: self.messages.rows(),
            extras: self.extras.rows(),
            extras_may_be_null: self.extras.role() == Role::Tags,
        }
    }
}

/// A function of the package's Python half. Its module is imported on first use, so that only an
/// Arrow column needs pyarrow.
#[derive(Clone, Copy)]
enum Helper {
    ReadColumn,
    Allocate,
    ColumnLike,
    ThreadLimit,
    ReadOther,
    Encode,
    DecodeList,
}

impl Helper {
    fn get<'py>(self, py: Python<'py>) -> PyResult<&'py Any<'py>> {
        static FUNCTIONS: [PyOnceLock<Py<PyAny>>; 7] = [const { PyOnceLock::new() }; _];
        let (module, name) = match self {
            Self::ReadColumn => ("sealane._arrow", "read"),
            Self::Allocate => ("pyarrow", "allocate_buffer"),
            Self::ColumnLike => ("sealane._arrow", "column_like"),
            Self::ThreadLimit => ("pyarrow", "cpu_count"),
            Self::ReadOther => ("sealane._rows", "read"),
            Self::Encode => ("sealane._values", "encode"),
            Self::DecodeList => ("sealane._values", "decode_list"),
        };
        FUNCTIONS[self as usize].import(py, module, name)
    }
}
