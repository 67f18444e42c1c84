//! Many messages in one call. A single call is a job that runs alone.

use core::fmt;

use sealane_core::engine::{self, Decrypt, Encrypt, Message, run_batch};

use crate::instance::Instance;
use crate::job::Job;
use crate::{Aead, InOut, Mac, Nonce, Result};

/// Runs every job, side by side in vector lanes, with the bytes that single calls would give.
///
/// Jobs may differ in key, algorithm and length, and there may be any number. Nothing is allocated.
/// A job that fails does not stop the others: the error returned is that of the first such job, and
/// [`EncryptJob::result`] has each one's own.
///
/// ```
/// use sealane::{Aead, AeadKey, DecryptJob, EncryptJob, Nonce, catalogue::HIAE};
///
/// let alice = Aead::new(&HIAE, &AeadKey::generate(&HIAE)?)?;
/// let bob = Aead::new(&HIAE, &AeadKey::generate(&HIAE)?)?;
/// let nonce = Nonce(&[1; 16]);
///
/// let (mut first, mut second) = ([0; 5 + 16], [0; 7 + 16]);
/// sealane::encrypt_batch(&mut [
///     EncryptJob::new(&alice, nonce, b"", b"hello", &mut first),
///     EncryptJob::new(&bob, nonce, b"", b"goodbye", &mut second),
/// ])?;
///
/// second[0] ^= 1;
/// let mut jobs = [
///     DecryptJob::in_place(&alice, nonce, b"", &mut first),
///     DecryptJob::in_place(&bob, nonce, b"", &mut second),
/// ];
/// assert!(sealane::decrypt_batch(&mut jobs).is_err());
/// assert_eq!(jobs[0].result(), Ok(5));
/// assert_eq!(jobs[1].result(), Err(sealane::Error::InvalidTag));
/// assert_eq!(&first[..5], b"hello");
/// # Ok::<(), sealane::Error>(())
/// ```
#[inline]
pub fn encrypt_batch(jobs: &mut [EncryptJob<'_>]) -> Result<()> {
    encrypt_part(jobs, jobs.len())
}

/// Runs some jobs of a batch that has about `batch_len` jobs in all.
pub(crate) fn encrypt_part(jobs: &mut [EncryptJob<'_>], batch_len: usize) -> Result<()> {
    if run_batch(jobs, batch_len) {
        return Ok(());
    }
    jobs.iter().try_for_each(|job| job.0.outcome().map(drop))
}

/// Like [`encrypt_batch`]. Each job gets its own verdict, and a wrong tag fails that job alone.
#[inline]
pub fn decrypt_batch(jobs: &mut [DecryptJob<'_>]) -> Result<()> {
    decrypt_part(jobs, jobs.len())
}

/// Runs some jobs of a batch that has about `batch_len` jobs in all.
pub(crate) fn decrypt_part(jobs: &mut [DecryptJob<'_>], batch_len: usize) -> Result<()> {
    if run_batch(jobs, batch_len) {
        return Ok(());
    }
    jobs.iter().try_for_each(|job| job.0.outcome().map(drop))
}

/// One message for [`encrypt_batch`]. A wrong size becomes the job's result. It runs at most once.
pub struct EncryptJob<'a>(pub(crate) Job<'a, Encrypt>);

impl<'a> EncryptJob<'a> {
    /// As [`Aead::encrypt`].
    #[inline]
    pub fn new(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        plaintext: &'a [u8],
        output: &'a mut [u8],
    ) -> Self {
        let input = (Some(plaintext), plaintext.len());
        Self(Job::<Encrypt>::attached(
            &cipher.0,
            (nonce, ad),
            input,
            output,
        ))
    }

    /// As [`Aead::encrypt_in_place`].
    #[inline]
    pub fn in_place(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        buffer: &'a mut [u8],
        plaintext_len: usize,
    ) -> Self {
        let input = (None, plaintext_len);
        Self(Job::<Encrypt>::attached(
            &cipher.0,
            (nonce, ad),
            input,
            buffer,
        ))
    }

    /// As [`Aead::encrypt_detached`]. `tag_output` has exactly the size of a tag.
    #[inline]
    pub fn detached(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        data: InOut<'a>,
        tag_output: &'a mut [u8],
    ) -> Self {
        Self(Job::detached(&cipher.0, (nonce, ad), data, tag_output))
    }

    /// As [`Mac::tag`]. `tag_output` has exactly the size of a tag.
    #[inline]
    pub fn mac(mac: &'a Mac, nonce: Nonce<'a>, data: &'a [u8], tag_output: &'a mut [u8]) -> Self {
        Self(Job::detached(
            &mac.0,
            (nonce, data),
            InOut::default(),
            tag_output,
        ))
    }

    #[inline]
    pub(crate) fn without_tag(instance: &'a Instance, nonce: Nonce<'a>, data: InOut<'a>) -> Self {
        Self(Job::detached(instance, (nonce, &[]), data, &mut [][..]))
    }

    #[cfg(feature = "getrandom")]
    #[inline]
    pub(crate) fn nonce_len(&self) -> usize {
        self.0.nonce_len()
    }

    /// The bytes written: the ciphertext, and the tag unless it is detached.
    #[inline]
    pub fn result(&self) -> Result<usize> {
        self.0.written()
    }

    /// Runs the job alone. This is public only for the C library.
    #[doc(hidden)]
    #[inline]
    pub fn run(&mut self) -> Result<usize> {
        self.0.run();
        self.result()
    }
}

/// One message for [`decrypt_batch`]. A wrong size becomes the job's result. It runs at most once.
pub struct DecryptJob<'a>(pub(crate) Job<'a, Decrypt>);

impl<'a> DecryptJob<'a> {
    /// As [`Aead::decrypt`].
    #[inline]
    pub fn new(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        encrypted: &'a [u8],
        output: &'a mut [u8],
    ) -> Self {
        Self(Job::<Decrypt>::attached(
            &cipher.0,
            (nonce, ad),
            encrypted,
            output,
        ))
    }

    /// As [`Aead::decrypt_in_place`].
    #[inline]
    pub fn in_place(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        buffer: &'a mut [u8],
    ) -> Self {
        Self(Job::in_place(&cipher.0, (nonce, ad), buffer))
    }

    /// As [`Aead::decrypt_detached`].
    #[inline]
    pub fn detached(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        data: InOut<'a>,
        tag: &'a [u8],
    ) -> Self {
        Self(Job::detached(&cipher.0, (nonce, ad), data, tag))
    }

    /// As [`Mac::verify`].
    #[inline]
    pub fn mac(mac: &'a Mac, nonce: Nonce<'a>, data: &'a [u8], tag: &'a [u8]) -> Self {
        Self(Job::detached(&mac.0, (nonce, data), InOut::default(), tag))
    }

    #[inline]
    pub(crate) fn without_tag(instance: &'a Instance, nonce: Nonce<'a>, data: InOut<'a>) -> Self {
        Self(Job::detached(instance, (nonce, &[]), data, &[][..]))
    }

    /// The bytes of plaintext, if the message is authentic.
    #[inline]
    pub fn result(&self) -> Result<usize> {
        self.0.outcome().map(|message| message.data.len())
    }

    /// Runs the job alone. This is public only for the C library.
    #[doc(hidden)]
    #[inline]
    pub fn run(&mut self) -> Result<usize> {
        self.0.run();
        self.result()
    }
}

macro_rules! batched {
    ($($job:ident: $direction:ident),*) => {$(
        #[doc(hidden)]
        impl<'a> engine::Job<'a> for $job<'a> {
            type Direction = $direction;

            #[inline(always)]
            fn message(&mut self) -> &mut Message<'a, $direction> {
                &mut self.0.message
            }

            #[inline(always)]
            fn pending(&mut self) -> Option<&mut Message<'a, $direction>> {
                self.0.pending()
            }
        }
    )*};
}

batched!(EncryptJob: Encrypt, DecryptJob: Decrypt);

impl fmt::Debug for EncryptJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EncryptJob").field(&self.result()).finish()
    }
}

impl fmt::Debug for DecryptJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DecryptJob").field(&self.result()).finish()
    }
}
