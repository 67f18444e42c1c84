//! Many messages in one call. A single call is a job that runs alone.

use core::fmt;

use crate::engine::{Decrypt, Direction, Encrypt, Message, Verdict, run_batch};
use crate::instance::Instance;
use crate::{Aead, Error, InOut, Mac, Nonce, Result};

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
pub fn encrypt_batch(jobs: &mut [EncryptJob<'_>]) -> Result<()> {
    run_batch(jobs, |job| job.job.pending());
    jobs.iter().try_for_each(|job| job.job.outcome().map(drop))
}

/// Like [`encrypt_batch`]. Each job gets its own verdict, and a wrong tag zeroes that output alone.
pub fn decrypt_batch(jobs: &mut [DecryptJob<'_>]) -> Result<()> {
    run_batch(jobs, |job| job.0.pending());
    jobs.iter().try_for_each(|job| job.0.outcome().map(drop))
}

/// One message for [`encrypt_batch`]. A wrong size becomes the job's result. It runs at most once.
pub struct EncryptJob<'a> {
    job: Job<'a, Encrypt>,
    tag_attached: bool,
}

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
        let buffers = split_output(cipher, output, plaintext.len())
            .and_then(|(ciphertext, tag)| Ok((InOut::new(plaintext, ciphertext)?, tag)));
        Self {
            job: Job::new(&cipher.0, nonce, ad, buffers),
            tag_attached: true,
        }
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
        let buffers = split_output(cipher, buffer, plaintext_len)
            .map(|(data, tag)| (InOut::in_place(data), tag));
        Self {
            job: Job::new(&cipher.0, nonce, ad, buffers),
            tag_attached: true,
        }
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
        let job = Job::detached(&cipher.0, nonce, ad, data, tag_output);
        Self {
            job,
            tag_attached: false,
        }
    }

    /// As [`Mac::tag`]. `tag_output` has exactly the size of a tag.
    #[inline]
    pub fn mac(mac: &'a Mac, nonce: Nonce<'a>, data: &'a [u8], tag_output: &'a mut [u8]) -> Self {
        let job = Job::detached(&mac.0, nonce, data, InOut::default(), tag_output);
        Self {
            job,
            tag_attached: false,
        }
    }

    #[inline]
    pub(crate) fn without_tag(instance: &'a Instance, nonce: Nonce<'a>, data: InOut<'a>) -> Self {
        let job = Job::detached(instance, nonce, &[], data, &mut [][..]);
        Self {
            job,
            tag_attached: false,
        }
    }

    /// The bytes written: the ciphertext, and the tag unless it is detached.
    #[inline]
    pub fn result(&self) -> Result<usize> {
        let message = self.job.outcome()?;
        Ok(message.data.len()
            + if self.tag_attached {
                message.tag.len()
            } else {
                0
            })
    }

    #[inline]
    pub(crate) fn run(&mut self) -> Result<usize> {
        self.job.run();
        self.result()
    }
}

/// One message for [`decrypt_batch`]. A wrong size becomes the job's result. It runs at most once.
pub struct DecryptJob<'a>(Job<'a, Decrypt>);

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
        let buffers = tag_start(cipher, encrypted.len()).and_then(|start| {
            let (ciphertext, tag) = encrypted.split_at(start);
            Ok((InOut::new(ciphertext, output)?, tag))
        });
        Self(Job::new(&cipher.0, nonce, ad, buffers))
    }

    /// As [`Aead::decrypt_in_place`].
    #[inline]
    pub fn in_place(
        cipher: &'a Aead,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        buffer: &'a mut [u8],
    ) -> Self {
        let buffers = tag_start(cipher, buffer.len()).map(|start| {
            let (ciphertext, tag) = buffer.split_at_mut(start);
            (InOut::in_place(ciphertext), &*tag)
        });
        Self(Job::new(&cipher.0, nonce, ad, buffers))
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
        Self(Job::detached(&cipher.0, nonce, ad, data, tag))
    }

    /// As [`Mac::verify`].
    #[inline]
    pub fn mac(mac: &'a Mac, nonce: Nonce<'a>, data: &'a [u8], tag: &'a [u8]) -> Self {
        Self(Job::detached(&mac.0, nonce, data, InOut::default(), tag))
    }

    #[inline]
    pub(crate) fn without_tag(instance: &'a Instance, nonce: Nonce<'a>, data: InOut<'a>) -> Self {
        Self(Job::detached(instance, nonce, &[], data, &[][..]))
    }

    /// The bytes of plaintext, if the message is authentic.
    #[inline]
    pub fn result(&self) -> Result<usize> {
        self.0.outcome().map(|message| message.data.len())
    }

    #[inline]
    pub(crate) fn run(&mut self) -> Result<usize> {
        self.0.run();
        self.result()
    }
}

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

/// The room for the ciphertext and for the tag.
#[inline]
fn split_output<'a>(
    cipher: &Aead,
    output: &'a mut [u8],
    plaintext_len: usize,
) -> Result<(&'a mut [u8], &'a mut [u8])> {
    let (needed, actual) = (cipher.encrypted_len(plaintext_len), output.len());
    let output = output.get_mut(..needed);
    output
        .and_then(|output| output.split_at_mut_checked(plaintext_len))
        .ok_or(Error::OutputTooSmall { needed, actual })
}

#[inline]
fn tag_start(cipher: &Aead, actual: usize) -> Result<usize> {
    let needed = cipher.tag_size();
    actual
        .checked_sub(needed)
        .ok_or(Error::TooShort { needed, actual })
}

/// A message, or why it was refused.
struct Job<'a, D: Direction>(Result<Message<'a, D>>);

impl<'a, D: Direction> Job<'a, D> {
    #[inline(always)]
    fn new(
        instance: &'a Instance,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        buffers: Result<(InOut<'a>, D::Tag<'a>)>,
    ) -> Self {
        Self(buffers.and_then(|(data, tag)| {
            instance.check_nonce(nonce)?;
            instance
                .algorithm
                .check_lengths(ad.len() as u64, data.len() as u64)?;
            let (keyed, Nonce(nonce), verdict) = (&instance.keyed, nonce, Verdict::Pending);
            Ok(Message {
                keyed,
                nonce,
                ad,
                data,
                tag,
                verdict,
            })
        }))
    }

    #[inline(always)]
    fn detached(
        instance: &'a Instance,
        nonce: Nonce<'a>,
        ad: &'a [u8],
        data: InOut<'a>,
        tag: D::Tag<'a>,
    ) -> Self {
        let buffers = instance.check_tag(tag.as_ref().len()).map(|()| (data, tag));
        Self::new(instance, nonce, ad, buffers)
    }

    #[inline(always)]
    fn pending(&mut self) -> Option<&mut Message<'a, D>> {
        self.0
            .as_mut()
            .ok()
            .filter(|message| message.verdict == Verdict::Pending)
    }

    #[inline(always)]
    fn run(&mut self) {
        if let Some(message) = self.pending() {
            message.run();
        }
    }

    #[inline(always)]
    fn outcome(&self) -> Result<&Message<'a, D>> {
        match &self.0 {
            Ok(message) if message.verdict == Verdict::Done => Ok(message),
            _ => Err(self.failure()),
        }
    }

    #[cold]
    fn failure(&self) -> Error {
        match &self.0 {
            Ok(message) if message.verdict == Verdict::Forged => Error::InvalidTag,
            Ok(_) => Error::NotRun,
            Err(error) => *error,
        }
    }
}
