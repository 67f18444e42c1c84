//! The easy batch calls: an iterator of messages goes in, and slices of one buffer come out.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::{OpenJob, batch::open_part};
#[cfg(feature = "getrandom")]
use super::{SealJob, batch::seal_part, nonces::RandomNonces};
use crate::windows::{Window, guess_len, refill};
use crate::{Ad, Aead, Result};

/// Seals each message under its own cipher and a fresh random nonce, side by side in vector lanes.
///
/// A message is a cipher, associated data and a plaintext. The last two may be borrowed or owned:
/// a `&str`, a `Vec<u8>` and the array from `to_le_bytes` all do. Each record is what
/// [`Aead::seal`] would return.
///
/// ```
/// use sealane::{Ad, Aead, Error, catalogue::HIAE};
///
/// let (alice, _key) = Aead::generate(&HIAE)?;
/// let (bob, _key) = Aead::generate(&HIAE)?;
/// let sealed = sealane::seal_many([(&alice, Ad("row 1"), "ebb"), (&bob, Ad("row 2"), "flood")])?;
/// assert_eq!(bob.open(b"row 2", &sealed[1])?, b"flood");
///
/// let opened = sealane::open_many(sealed.iter().map(|record| (&alice, Ad("row 1"), record)));
/// assert_eq!(Vec::from_iter(opened.iter()), [Ok(&b"ebb"[..]), Err(Error::InvalidTag)]);
/// # Ok::<(), Error>(())
/// ```
#[cfg(feature = "getrandom")]
pub fn seal_many<'k, A: AsRef<[u8]>, P: AsRef<[u8]>>(
    messages: impl IntoIterator<Item = (&'k Aead, Ad<A>, P)>,
) -> Result<Sealed> {
    let mut messages = messages.into_iter().fuse();
    let batch_len = guess_len(&messages);
    let (mut sealed, mut nonces) = (Sealed::default(), RandomNonces::new());
    let room = |(cipher, _, plaintext): &(&Aead, _, P)| cipher.sealed_len(plaintext.as_ref().len());
    let mut window = Window::new();
    while refill(&mut window, &mut messages) {
        let mut end = sealed.bytes.len();
        let mut outputs = grow(&mut sealed.bytes, window.iter().map(room).sum());
        let jobs = window.iter().map(|message @ (cipher, Ad(ad), plaintext)| {
            let output = outputs.split_off_mut(..room(message)).expect(GROWN);
            end += output.len();
            sealed.ends.push(end);
            SealJob::new(cipher, Ad(ad.as_ref()), plaintext.as_ref(), output)
        });
        seal_part(&mut nonces, jobs, batch_len, |_, _| {})?;
    }
    Ok(sealed)
}

/// Opens each record, as [`seal_many`] seals them. Each gets its own verdict.
pub fn open_many<'k, A: AsRef<[u8]>, S: AsRef<[u8]>>(
    records: impl IntoIterator<Item = (&'k Aead, Ad<A>, S)>,
) -> Opened {
    let mut records = records.into_iter().fuse();
    let batch_len = guess_len(&records);
    let mut opened = Opened::default();
    let room = |(cipher, _, sealed): &(&Aead, _, S)| cipher.opened_len(sealed.as_ref().len());
    let mut window = Window::new();
    while refill(&mut window, &mut records) {
        let mut start = opened.bytes.len();
        let mut outputs = grow(&mut opened.bytes, window.iter().map(room).sum());
        let jobs = window.iter().map(|record @ (cipher, Ad(ad), sealed)| {
            let output = outputs.split_off_mut(..room(record)).expect(GROWN);
            OpenJob::new(cipher, Ad(ad.as_ref()), sealed.as_ref(), output)
        });
        // The error that is returned is among those reported.
        let _ = open_part(jobs, batch_len, |index, result| {
            opened.places.push(result.map(|len| start..start + len));
            start += room(&window[index]);
        });
    }
    opened
}

const GROWN: &str = "the buffer has grown by the room of the whole window";

/// Appends `more` zeros and returns them.
fn grow(bytes: &mut Vec<u8>, more: usize) -> &mut [u8] {
    let start = bytes.len();
    bytes.resize(start + more, 0);
    &mut bytes[start..]
}

/// The records that [`seal_many`] made, end to end in one buffer. `sealed[i]` is one of them.
#[cfg(feature = "getrandom")]
#[derive(Clone, Default)]
pub struct Sealed {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

#[cfg(feature = "getrandom")]
impl Sealed {
    /// The number of records.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The records, in the order of their messages.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }
}

#[cfg(feature = "getrandom")]
impl core::ops::Index<usize> for Sealed {
    type Output = [u8];

    #[inline]
    fn index(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[index]]
    }
}

#[cfg(feature = "getrandom")]
impl fmt::Debug for Sealed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// What [`open_many`] found in each record: its plaintext, or the reason why there is none.
#[derive(Clone, Default)]
#[must_use = "a record may have failed to open"]
pub struct Opened {
    bytes: Vec<u8>,
    places: Vec<Result<Range<usize>>>,
}

impl Opened {
    /// The number of records, with those that failed.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether there were no records.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The plaintext of one record.
    ///
    /// # Panics
    ///
    /// If there is no record at `index`.
    #[inline]
    pub fn plaintext(&self, index: usize) -> Result<&[u8]> {
        Ok(&self.bytes[self.places[index].clone()?])
    }

    /// The plaintexts, in the order of their records.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = Result<&[u8]>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| self.plaintext(index))
    }
}

/// It shows the lengths of the plaintexts, and not their bytes.
impl fmt::Debug for Opened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths = self.iter().map(|plaintext| plaintext.map(<[u8]>::len));
        f.debug_list().entries(lengths).finish()
    }
}
