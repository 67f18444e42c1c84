//! Batches of any length from an iterator, with no allocation: the jobs run a window at a time.

use arrayvec::ArrayVec;

use crate::batch::{decrypt_part, encrypt_part};
use crate::{DecryptJob, EncryptJob, Result};
pub(crate) use sealane_core::engine::schedule::WINDOW;

/// As many items as the scheduler looks at together.
pub(crate) type Window<T> = ArrayVec<T, WINDOW>;

/// Replaces the window's items with the next ones, and says whether there were any.
#[inline]
pub(crate) fn refill<T>(window: &mut Window<T>, items: &mut impl Iterator<Item = T>) -> bool {
    window.clear();
    window.extend(items.take(WINDOW));
    !window.is_empty()
}

/// Like [`encrypt_batch`], for jobs that come from an iterator. Nothing is allocated.
///
/// `report` gets the index and the [result](EncryptJob::result) of each job, in order. The error
/// returned is that of the first job that failed.
///
/// The iterator's `size_hint` affects only speed. If it hints at many megabytes, memory is fetched further ahead.
///
/// ```
/// use sealane::{Aead, EncryptJob, Nonce, catalogue::AES_256_GCM};
///
/// let (cipher, _key) = Aead::generate(&AES_256_GCM)?;
/// // Each packet has a header with its nonce, 100 bytes of plaintext, and room for the tag.
/// let mut packets: [[u8; 12 + 100 + 16]; 50] = core::array::from_fn(|i| [i as u8; _]);
/// let jobs = packets.iter_mut().map(|packet| {
///     let (header, body) = packet.split_at_mut(12);
///     EncryptJob::in_place(&cipher, Nonce(header), b"", body, 100)
/// });
/// sealane::encrypt_each(jobs, |_index, written| assert_eq!(written, Ok(116)))?;
/// # Ok::<(), sealane::Error>(())
/// ```
#[inline]
pub fn encrypt_each<'a>(
    jobs: impl IntoIterator<Item = EncryptJob<'a>>,
    report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let jobs = jobs.into_iter().map(Ok);
    let batch_len = guess_len(&jobs);
    in_windows(jobs, batch_len, encrypt_part, EncryptJob::result, report)
}

/// Like [`decrypt_batch`], for jobs that come from an iterator. See [`encrypt_each`].
#[inline]
pub fn decrypt_each<'a>(
    jobs: impl IntoIterator<Item = DecryptJob<'a>>,
    report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let jobs = jobs.into_iter().map(Ok);
    let batch_len = guess_len(&jobs);
    in_windows(jobs, batch_len, decrypt_part, DecryptJob::result, report)
}

/// Guesses how many items there are. The hint's upper bound comes first, since a filter makes the lower bound zero.
#[inline(always)]
pub(crate) fn guess_len(items: &impl Iterator) -> usize {
    let (least, most) = items.size_hint();
    most.unwrap_or(least)
}

/// Runs the jobs with `run_window`, and reports each one's result in order.
///
/// An error in `jobs` stands for a job that could not be made. It ends its window early, which
/// keeps the reports in order at no cost to the usual case.
#[inline(always)]
pub(crate) fn in_windows<J>(
    mut jobs: impl Iterator<Item = Result<J>>,
    batch_len: usize,
    run_window: impl Fn(&mut [J], usize) -> Result<()>,
    result_of: impl Fn(&J) -> Result<usize>,
    mut report: impl FnMut(usize, Result<usize>),
) -> Result<()> {
    let mut window = Window::new();
    let (mut index, mut first_error) = (0, Ok(()));
    loop {
        let mut refusal = None;
        while !window.is_full() {
            match jobs.next() {
                Some(Ok(job)) => window.push(job),
                Some(Err(error)) => {
                    refusal = Some(error);
                    break;
                }
                None => break,
            }
        }
        first_error = first_error.and(run_window(&mut window, batch_len));
        for job in &window {
            report(index, result_of(job));
            index += 1;
        }
        if let Some(error) = refusal {
            first_error = first_error.and(Err(error));
            report(index, Err(error));
            index += 1;
        } else if !window.is_full() {
            return first_error;
        }
        window.clear();
    }
}
