//! Batches of sealed records in the caller's buffers, with no allocation.

#[cfg(feature = "getrandom")]
use core::fmt;

#[cfg(feature = "getrandom")]
use super::nonces::RandomNonces;
use crate::batch::decrypt_part;
use crate::windows::{guess_len, in_windows};
use crate::{Ad, Aead, DecryptJob, Nonce, Result};
#[cfg(feature = "getrandom")]
use crate::{EncryptJob, batch::encrypt_part};

/// Seals every job under a fresh random nonce, side by side in vector lanes. Nothing is allocated.
///
/// Each output is a record that [`Aead::open`] accepts. Jobs may differ in key, algorithm and
/// length, and one that fails does not stop the others. `report` gets the index of each job and the
/// length of its record, in order. The error returned is that of the first job that failed.
///
/// ```
/// use sealane::{Ad, Aead, OpenJob, SealJob, catalogue::HIAE};
///
/// let (cipher, _key) = Aead::generate(&HIAE)?;
/// let (mut records, mut lengths) = ([[0; 64]; 2], [0; 2]);
/// let jobs = (["ebb", "flood"].iter().zip(&mut records))
///     .map(|(text, record)| SealJob::new(&cipher, Ad(b"tides"), text.as_bytes(), record));
/// sealane::seal_each(jobs, |index, written| lengths[index] = written.unwrap_or(0))?;
///
/// let jobs = (records.iter_mut().zip(lengths))
///     .map(|(record, len)| OpenJob::in_place(&cipher, Ad(b"tides"), &mut record[..len]));
/// sealane::open_each(jobs, |index, opened| lengths[index] = opened.unwrap_or(0))?;
/// assert_eq!(&records[1][HIAE.nonce_size()..][..lengths[1]], b"flood");
/// # Ok::<(), sealane::Error>(())
/// ```
#[cfg(feature = "getrandom")]
#[inline]
pub fn seal_each<'a>(
    jobs: impl IntoIterator<Item = SealJob<'a>>,
    report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let jobs = jobs.into_iter();
    let batch_len = guess_len(&jobs);
    seal_part(&mut RandomNonces::new(), jobs, batch_len, report)
}

#[cfg(feature = "getrandom")]
#[inline(always)]
pub(super) fn seal_part<'a>(
    nonces: &mut RandomNonces,
    jobs: impl Iterator<Item = SealJob<'a>>,
    batch_len: usize,
    report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let jobs = jobs.map(
        #[inline(always)]
        |job| job.with_nonce(nonces),
    );
    let record_len = |job: &EncryptJob<'_>| Ok(job.result()? + job.nonce_len());
    in_windows(jobs, batch_len, encrypt_part, record_len, report)
}

/// Opens every job's record, as [`seal_each`] seals them. `report` gets each plaintext's length, or
/// the reason why there is none.
#[inline]
pub fn open_each<'a>(
    jobs: impl IntoIterator<Item = OpenJob<'a>>,
    report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let jobs = jobs.into_iter();
    let batch_len = guess_len(&jobs);
    open_part(jobs, batch_len, report)
}

/// Opens some records of a batch that has about `batch_len` records in all.
#[inline(always)]
pub(super) fn open_part<'a>(
    jobs: impl Iterator<Item = OpenJob<'a>>,
    batch_len: usize,
    report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let jobs = jobs.map(|job| job.0);
    in_windows(jobs, batch_len, decrypt_part, DecryptJob::result, report)
}

/// One message for [`seal_each`]. A wrong size becomes the job's result.
#[cfg(feature = "getrandom")]
pub struct SealJob<'a> {
    cipher: &'a Aead,
    ad: &'a [u8],
    plaintext: Plaintext<'a>,
    output: &'a mut [u8],
}

#[cfg(feature = "getrandom")]
enum Plaintext<'a> {
    Apart(&'a [u8]),
    InPlace { len: usize },
}

#[cfg(feature = "getrandom")]
impl<'a> SealJob<'a> {
    /// Writes the record to the start of `output`, which needs [`Aead::sealed_len`] bytes.
    #[inline]
    pub fn new(
        cipher: &'a Aead,
        Ad(ad): Ad<&'a [u8]>,
        plaintext: &'a [u8],
        output: &'a mut [u8],
    ) -> Self {
        Self {
            cipher,
            ad,
            plaintext: Plaintext::Apart(plaintext),
            output,
        }
    }

    /// Makes a record of `buffer`, which holds room for the nonce, then the plaintext, and then
    /// room for the tag.
    #[inline]
    pub fn in_place(
        cipher: &'a Aead,
        Ad(ad): Ad<&'a [u8]>,
        buffer: &'a mut [u8],
        plaintext_len: usize,
    ) -> Self {
        Self {
            cipher,
            ad,
            plaintext: Plaintext::InPlace { len: plaintext_len },
            output: buffer,
        }
    }

    #[inline(always)]
    fn with_nonce(self, nonces: &mut RandomNonces) -> Result<EncryptJob<'a>> {
        let Self { cipher, ad, .. } = self;
        let len = match self.plaintext {
            Plaintext::Apart(plaintext) => plaintext.len(),
            Plaintext::InPlace { len } => len,
        };
        let (nonce, rest) = cipher.split_for_sealing(ad, len, self.output)?;
        nonces.draw(nonce)?;
        let nonce = Nonce(nonce);
        Ok(match self.plaintext {
            Plaintext::Apart(plaintext) => EncryptJob::new(cipher, nonce, ad, plaintext, rest),
            Plaintext::InPlace { len } => EncryptJob::in_place(cipher, nonce, ad, rest, len),
        })
    }
}

#[cfg(feature = "getrandom")]
impl fmt::Debug for SealJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SealJob")
            .field("cipher", self.cipher)
            .finish_non_exhaustive()
    }
}

/// One record for [`open_each`]. A wrong size becomes the job's result.
#[derive(Debug)]
pub struct OpenJob<'a>(Result<DecryptJob<'a>>);

impl<'a> OpenJob<'a> {
    /// Writes the plaintext to the start of `output`, which needs [`Aead::opened_len`] bytes.
    #[inline(always)]
    pub fn new(
        cipher: &'a Aead,
        Ad(ad): Ad<&'a [u8]>,
        sealed: &'a [u8],
        output: &'a mut [u8],
    ) -> Self {
        Self(match cipher.nonce_size_in(sealed.len()) {
            Ok(nonce_size) => {
                let (nonce, encrypted) = sealed.split_at(nonce_size);
                Ok(DecryptJob::new(cipher, Nonce(nonce), ad, encrypted, output))
            }
            Err(error) => Err(error),
        })
    }

    /// Leaves the plaintext where the ciphertext was, which is after the nonce.
    #[inline(always)]
    pub fn in_place(cipher: &'a Aead, Ad(ad): Ad<&'a [u8]>, sealed: &'a mut [u8]) -> Self {
        Self(match cipher.nonce_size_in(sealed.len()) {
            Ok(nonce_size) => {
                let (nonce, encrypted) = sealed.split_at_mut(nonce_size);
                Ok(DecryptJob::in_place(cipher, Nonce(nonce), ad, encrypted))
            }
            Err(error) => Err(error),
        })
    }
}
