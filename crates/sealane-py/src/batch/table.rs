//! The arguments side by side, and running one block of their rows. Nothing here needs the GIL.

use std::ops::Range;
use std::slice;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sealane::Error;

use super::rows::Rows;
use crate::error::is_verdict;

/// The rows that are run together. Their slices stay in the cache, and the one system call for
/// their nonces costs less than a nanosecond a row. It is a multiple of 8, for Arrow's validity bits.
pub(super) const BLOCK_ROWS: usize = 1024;
/// A row costs about as much as this many bytes do, however short it is.
const ROW_WEIGHT: usize = 256;

/// A row whose message is not null.
pub(crate) struct Record<'a> {
    /// The index of its key, which is in range. It is 0 in a batch with one key.
    pub(crate) key: usize,
    pub(crate) nonce: &'a [u8],
    pub(crate) message: &'a [u8],
    /// The associated data, or the tag to verify.
    pub(crate) extra: &'a [u8],
    pub(crate) output: &'a mut [u8],
}

/// The records of one block.
pub(crate) struct Records<'r, 'a> {
    block: slice::IterMut<'r, Record<'a>>,
    rows_in_table: usize,
}

impl<'r, 'a> Records<'r, 'a> {
    pub(crate) fn into_slice(self) -> &'r mut [Record<'a>] {
        self.block.into_slice()
    }

    pub(crate) fn as_slice(&self) -> &[Record<'a>] {
        self.block.as_slice()
    }
}

impl<'r, 'a> Iterator for Records<'r, 'a> {
    type Item = &'r mut Record<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.block.next()
    }

    /// The upper bound is loose on purpose. From it the library guesses whether the rows are in the caches.
    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.block.len(), Some(self.rows_in_table))
    }
}

/// The records of a block that may have done something else than fill their output.
#[derive(Default)]
pub(crate) struct Outcomes(Vec<(usize, sealane::Result<usize>)>);

impl Outcomes {
    /// What to pass as `report` to the library's batch calls. If `may_be_shorter`, a record that
    /// succeeds need not fill its output.
    #[inline]
    pub(crate) fn report(
        &mut self,
        may_be_shorter: bool,
    ) -> impl FnMut(usize, sealane::Result<usize>) {
        move |index, result| {
            if may_be_shorter || result.is_err() {
                self.0.push((index, result));
            }
        }
    }
}

/// What a batch call does to its rows.
#[derive(Clone, Copy)]
pub(super) struct Operation<'o> {
    /// Writes the room that each message's result needs, which is 0 for a null.
    pub(super) rooms: &'o Rooms<'o>,
    pub(super) run: &'o (dyn Fn(Records<'_, '_>, &mut Outcomes) + Sync),
    /// Whether it checks tags, so that a row can fail without the call being wrong.
    pub(super) verifies: bool,
}

type Rooms<'o> = dyn Fn(&[Option<&[u8]>], &mut [usize]) + Sync + 'o;

/// A row that did not fill its room.
#[derive(Clone, Copy)]
pub(super) struct ShortRow {
    pub(super) row: usize,
    /// `None` if the row is not authentic.
    pub(super) written: Option<usize>,
}

pub(super) fn failed_rows(short: &[ShortRow]) -> impl Iterator<Item = usize> {
    let failed = short.iter().filter(|short| short.written.is_none());
    failed.map(|short| short.row)
}

pub(super) struct Table<'a> {
    /// The rows that it holds, numbered as in the whole batch.
    pub(super) span: Range<usize>,
    /// The indices, and the number of keys that they choose from.
    pub(super) key_indices: Option<(Rows<'a>, usize)>,
    pub(super) nonces: Rows<'a>,
    pub(super) messages: Rows<'a>,
    pub(super) extras: Rows<'a>,
    pub(super) extras_may_be_null: bool,
}

/// The messages of up to [`BLOCK_ROWS`] rows, and the room for each one's result. A thread reuses
/// one for all its blocks.
#[derive(Default)]
pub(super) struct Block<'a> {
    first: usize,
    pub(super) messages: Vec<Option<&'a [u8]>>,
    pub(super) rooms: Vec<usize>,
    /// The rows of one other argument at a time.
    others: Vec<Option<&'a [u8]>>,
}

impl<'a> Table<'a> {
    /// About the bytes that the cipher goes through.
    pub(super) fn bytes(&self) -> usize {
        let count = self.span.len();
        (self.messages.bytes(count)).saturating_add(self.extras.bytes(count))
    }

    /// The cost of running every row, in bytes of one long message.
    pub(super) fn weight(&self) -> usize {
        self.bytes().saturating_add(self.span.len() * ROW_WEIGHT)
    }

    /// Reads the messages of `rows` into `block`.
    pub(super) fn load(
        &self,
        rows: Range<usize>,
        operation: Operation<'_>,
        block: &mut Block<'a>,
    ) -> PyResult<()> {
        block.first = rows.start;
        block.messages.resize(rows.len(), None);
        block.rooms.resize(rows.len(), 0);
        self.messages.read(rows.start, &mut block.messages)?;
        (operation.rooms)(&block.messages, &mut block.rooms);
        Ok(())
    }

    /// Runs a loaded block. `output` is called for each message that is not null, with its room.
    #[inline]
    pub(super) fn run<'o>(
        &self,
        block: &mut Block<'a>,
        operation: Operation<'_>,
        mut output: impl FnMut(usize) -> &'o mut [u8],
    ) -> PyResult<Vec<ShortRow>> {
        let mut records = Vec::with_capacity(block.messages.len());
        let present = |(message, &room): (&Option<&'a [u8]>, &usize)| {
            Some(Record {
                key: 0,
                nonce: &[],
                message: (*message)?,
                extra: &[],
                output: output(room),
            })
        };
        records.extend(block.messages.iter().zip(&block.rooms).filter_map(present));
        self.complete(block, &mut records)?;
        let mut outcomes = Outcomes::default();
        let records = Records {
            block: records.iter_mut(),
            rows_in_table: self.span.len(),
        };
        (operation.run)(records, &mut outcomes);
        block.short_rows(&outcomes, operation.verifies)
    }

    /// Gives each record its key, nonce and associated data.
    fn complete<'r>(&self, block: &mut Block<'a>, records: &mut [Record<'r>]) -> PyResult<()>
    where
        'a: 'r,
    {
        if let Some((indices, key_count)) = &self.key_indices {
            block.distribute(indices, records, |row, index, record| {
                let index = index.and_then(|bytes| bytes.try_into().ok());
                let index = index.map(i64::from_le_bytes);
                let key = index.and_then(|index| usize::try_from(index).ok());
                let key = key.filter(|key| key < key_count);
                record.key = key.ok_or_else(|| no_such_key(row, index, *key_count))?;
                Ok(())
            })?;
        }
        // A null nonce or tag counts as an empty one, whose size the library refuses.
        block.distribute(&self.nonces, records, |_, nonce, record| {
            record.nonce = nonce.unwrap_or_default();
            Ok(())
        })?;
        block.distribute(&self.extras, records, |row, extra, record| {
            if extra.is_none() && !self.extras_may_be_null {
                return Err(null_associated_data(row));
            }
            record.extra = extra.unwrap_or_default();
            Ok(())
        })
    }
}

impl<'a> Block<'a> {
    /// Calls `give` with each record, its row, and what `rows` holds for that row.
    #[inline(always)]
    fn distribute<'r>(
        &mut self,
        rows: &Rows<'a>,
        records: &mut [Record<'r>],
        give: impl Fn(usize, Option<&'a [u8]>, &mut Record<'r>) -> PyResult<()>,
    ) -> PyResult<()> {
        if matches!(rows, Rows::Same([])) {
            return Ok(());
        }
        self.others.resize(self.messages.len(), None);
        rows.read(self.first, &mut self.others)?;
        let mut records = records.iter_mut();
        for (row, (message, other)) in (self.first..).zip(self.messages.iter().zip(&self.others)) {
            if message.is_some()
                && let Some(record) = records.next()
            {
                give(row, *other, record)?;
            }
        }
        Ok(())
    }

    fn short_rows(&self, outcomes: &Outcomes, verifies: bool) -> PyResult<Vec<ShortRow>> {
        let mut short = Vec::new();
        if outcomes.0.is_empty() {
            return Ok(short);
        }
        let is_present = |&place: &usize| self.messages[place].is_some();
        let places = Vec::from_iter((0..self.messages.len()).filter(is_present));
        for &(index, outcome) in &outcomes.0 {
            let row = self.first + places[index];
            let written = match outcome {
                Ok(written) if written == self.rooms[places[index]] => continue,
                Ok(written) => Some(written),
                Err(error) if verifies && is_forgery(error) => None,
                Err(error) => return Err(error_in_row(row, error)),
            };
            short.push(ShortRow { row, written });
        }
        Ok(short)
    }
}

/// A stored ciphertext, nonce or tag of an impossible size is damage like any other.
fn is_forgery(error: Error) -> bool {
    is_verdict(error)
        || matches!(
            error,
            Error::MessageTooLong { .. } | Error::NonceSize { .. } | Error::TagSize { .. }
        )
}

#[cold]
fn error_in_row(row: usize, error: Error) -> PyErr {
    match error {
        Error::Random => crate::error::exception(error),
        _ => PyValueError::new_err(format!("row {row}: {error}")),
    }
}

#[cold]
fn no_such_key(row: usize, index: Option<i64>, key_count: usize) -> PyErr {
    PyValueError::new_err(match index {
        Some(index) => {
            format!("row {row}: the key index {index} is out of range for {key_count} keys")
        }
        None => format!("row {row}: the key index is null"),
    })
}

#[cold]
fn null_associated_data(row: usize) -> PyErr {
    PyValueError::new_err(format!(
        "row {row}: the associated data is null; for none, use an empty value"
    ))
}
