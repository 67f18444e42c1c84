//! What every batch call does: line up its arguments, make room for the results, and run windows of records.

use arrayvec::ArrayVec;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use sealane::{DecryptJob, EncryptJob, Error};

use crate::buffer::{NewBytes, Output, released};
use crate::column::{self, Layout};
use crate::error::is_verdict;
use crate::rows::{Held, Rows};

/// As many as the scheduler looks at together.
pub(crate) const WINDOW: usize = 32;
/// A record costs about as much as this many bytes do, however short it is.
const RECORD_WEIGHT: usize = 256;

pub(crate) type Window<T> = ArrayVec<T, WINDOW>;

/// A row whose message is not null.
pub(crate) struct Record<'a> {
    pub(crate) nonce: &'a [u8],
    pub(crate) message: &'a [u8],
    /// The associated data, or the tag to verify.
    pub(crate) extra: &'a [u8],
    pub(crate) output: &'a mut [u8],
}

/// The bytes written for each record of a window.
pub(crate) type Outcomes = Window<sealane::Result<usize>>;

#[inline]
pub(crate) fn encrypt_all<'a>(jobs: impl Iterator<Item = EncryptJob<'a>>, outcomes: &mut Outcomes) {
    let mut window = Window::new();
    window.extend(jobs);
    // Each job keeps its own result.
    let _ = sealane::encrypt_batch(&mut window);
    outcomes.extend(window.iter().map(EncryptJob::result));
}

#[inline]
pub(crate) fn decrypt_all<'a>(jobs: impl Iterator<Item = DecryptJob<'a>>, outcomes: &mut Outcomes) {
    let mut window = Window::new();
    window.extend(jobs);
    let _ = sealane::decrypt_batch(&mut window);
    // A ciphertext, nonce or tag of an impossible size is one more forgery.
    let verdict = |error| match error {
        Error::MessageTooLong { .. } | Error::NonceSize { .. } | Error::TagSize { .. } => {
            Error::InvalidTag
        }
        error => error,
    };
    outcomes.extend(window.iter().map(|job| job.result().map_err(verdict)));
}

/// The arguments of a batch call.
pub(crate) struct Batch<'a, 'py> {
    pub(crate) nonces: Option<&'a Bound<'py, PyAny>>,
    pub(crate) messages: &'a Bound<'py, PyAny>,
    /// The name of the argument that gives [`Record::extra`], and its value.
    pub(crate) extras: Option<(&'static str, &'a Bound<'py, PyAny>)>,
}

impl<'py> Batch<'_, 'py> {
    /// A list of results, or a column if the messages are one. A null or a failed record gives a null.
    ///
    /// `room` is the most that `run` writes for a message of a length.
    pub(crate) fn run(
        self,
        room: impl Fn(usize) -> usize + Sync,
        mut run: impl FnMut(&mut [Record<'_>], &mut Outcomes) + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let messages = Held::new("messages", self.messages)?;
        let hold = |(name, argument)| Held::new(name, argument).map(|held| (name, held));
        let nonces = self
            .nonces
            .map(|nonces| hold(("nonces", nonces)))
            .transpose()?;
        let extras = self.extras.map(hold).transpose()?;
        let messages = messages.rows();
        let table = Table {
            nonces: beside(&messages, &nonces)?,
            extras: beside(&messages, &extras)?,
            messages,
        };
        let py = self.messages.py();
        match &table.messages {
            Rows::List(messages) => table.to_list(py, messages, room, &mut run),
            _ => table.to_column(self.messages, room, &mut run),
        }
    }
}

fn beside<'a>(messages: &Rows<'_>, argument: &'a Option<(&str, Held<'_>)>) -> PyResult<Rows<'a>> {
    let Some((name, held)) = argument else {
        return Ok(Rows::Absent);
    };
    let rows = held.rows();
    if rows.len() != messages.len() {
        let (needed, actual) = (messages.len(), rows.len());
        return Err(PyValueError::new_err(format!(
            "{name} needs one item for each of the {needed} messages, and has {actual}"
        )));
    }
    Ok(rows)
}

struct Table<'a> {
    nonces: Rows<'a>,
    messages: Rows<'a>,
    extras: Rows<'a>,
}

type Run<'r> = &'r mut (dyn FnMut(&mut [Record<'_>], &mut Outcomes) + Send);
/// The rows, in order, that did not fill their room: with the bytes written, or `None` if they failed.
type ShortRows = Vec<(usize, Option<usize>)>;

impl Table<'_> {
    fn weight(&self) -> usize {
        self.messages.len() * RECORD_WEIGHT + self.messages.bytes() + self.extras.bytes()
    }

    fn to_list<'py>(
        &self,
        py: Python<'py>,
        messages: &[Option<&[u8]>],
        room: impl Fn(usize) -> usize,
        run: Run<'_>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let allocate = |message: &Option<&[u8]>| {
            message
                .map(|message| NewBytes::new(py, room(message.len())))
                .transpose()
        };
        let mut results = messages
            .iter()
            .map(allocate)
            .collect::<PyResult<Vec<_>>>()?;
        let outputs: Vec<_> = results.iter_mut().flatten().map(NewBytes::room).collect();
        let mut outputs = outputs.into_iter();
        let short = released(py, self.weight(), || self.walk(|_| outputs.next(), run))?;

        let mut short = short.into_iter().peekable();
        let finished = results.into_iter().enumerate().map(|(row, result)| {
            let mut result = result?;
            let written = match short.next_if(|short| short.0 == row) {
                Some((_, written)) => written?,
                None => result.room().len(),
            };
            Some(result.finish(written))
        });
        PyList::new(py, finished).map(Bound::into_any)
    }

    fn to_column<'py>(
        &self,
        like: &Bound<'py, PyAny>,
        room: impl Fn(usize) -> usize + Sync,
        run: Run<'_>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, count) = (like.py(), self.messages.len());
        let helpers = column::helpers(py)?;
        let allocate = |len: usize| helpers.call_method1("allocate", (len,));
        let (validity, offsets) = (allocate(count.div_ceil(8))?, allocate(8 * (count + 1))?);
        let (mut validity_view, mut offsets_view) =
            (validity.extract::<Output>()?, offsets.extract::<Output>()?);
        let mut layout = Layout {
            offsets: offsets_view.apart_from(&[])?.as_chunks_mut().0,
            validity: validity_view.apart_from(&[])?,
        };
        released(py, count * RECORD_WEIGHT, || {
            self.lay_out(&mut layout, &room)
        })?;

        let data = allocate(layout.offset(count))?;
        let mut data_view = data.extract::<Output>()?;
        let bytes = data_view.apart_from(&[])?;
        released(py, self.weight(), || {
            let mut rest = &mut *bytes;
            let output = |row| rest.split_off_mut(..layout.offset(row + 1) - layout.offset(row));
            self.walk(output, run)
                .map(|short| layout.shorten(bytes, &short))
        })?;
        helpers.call_method1("column", (like, count, &validity, &offsets, &data))
    }

    fn lay_out(&self, layout: &mut Layout<'_>, room: impl Fn(usize) -> usize) -> PyResult<()> {
        let (count, mut cursor, mut end) = (self.messages.len(), self.messages.cursor(), 0usize);
        layout.validity.fill(0xff);
        layout.set_offset(0, 0);
        for start in (0..count).step_by(WINDOW) {
            let messages = &mut [None; WINDOW][..WINDOW.min(count - start)];
            cursor.read(messages)?;
            for (row, message) in (start..).zip(messages) {
                match message {
                    Some(message) => end = end.saturating_add(room(message.len())),
                    None => layout.set_null(row),
                }
                layout.set_offset(row + 1, end);
            }
        }
        Ok(())
    }

    /// Runs every row whose message is not null, into the room that `output` gives for it.
    fn walk<'o>(
        &self,
        mut output: impl FnMut(usize) -> Option<&'o mut [u8]>,
        run: Run<'_>,
    ) -> PyResult<ShortRows> {
        let mut cursors = [&self.nonces, &self.messages, &self.extras].map(Rows::cursor);
        let mut windows = [[None; WINDOW]; 3];
        let (count, mut short) = (self.messages.len(), Vec::new());
        for start in (0..count).step_by(WINDOW) {
            let len = WINDOW.min(count - start);
            for (cursor, window) in cursors.iter_mut().zip(&mut windows) {
                cursor.read(&mut window[..len])?;
            }
            let [nonces, messages, extras] = &windows;
            let (mut records, mut rows, mut outcomes) =
                (Window::new(), Window::new(), Window::new());
            for (index, message) in messages[..len].iter().enumerate() {
                let Some(message) = message else { continue };
                let output = output(start + index).expect("every message has its room");
                rows.push((start + index, output.len()));
                let (nonce, extra) = (
                    nonces[index].unwrap_or_default(),
                    extras[index].unwrap_or_default(),
                );
                records.push(Record {
                    nonce,
                    message,
                    extra,
                    output,
                });
            }
            run(&mut records, &mut outcomes);
            assert_eq!(outcomes.len(), rows.len());
            for (&(row, room), outcome) in rows.iter().zip(&outcomes) {
                match *outcome {
                    Ok(written) if written == room => {}
                    Ok(written) => short.push((row, Some(written))),
                    Err(error) if is_verdict(error) => short.push((row, None)),
                    Err(error) => {
                        return Err(PyValueError::new_err(format!("record {row}: {error}")));
                    }
                }
            }
        }
        Ok(short)
    }
}
