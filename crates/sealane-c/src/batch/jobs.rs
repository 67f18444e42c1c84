//! Hands the jobs of a batch to the library, and writes their results back into the messages.

use std::mem::MaybeUninit;

use sealane::{DecryptJob, EncryptJob, OpenJob, SealJob};

use crate::call::Reported;
use crate::status::*;

/// As many as the scheduler looks at together.
pub(crate) const WINDOW: usize = 32;

/// A job that runs beside others.
pub(crate) trait RunsTogether: Sized {
    /// Runs the job of each message, or reports why it has none. Says whether every message passed.
    /// `plan` gives a message's job, and the bytes that it is to write.
    fn run_together<M: Reported>(messages: &mut [M], plan: impl Plan<M, Self>) -> bool;
}

pub(crate) trait Plan<M, J>: Fn(&M) -> Result<(J, usize)> + Copy {}
impl<M, J, F: Fn(&M) -> Result<(J, usize)> + Copy> Plan<M, J> for F {}

impl RunsTogether for EncryptJob<'_> {
    /// Encryption writes just what was planned, so only a failure needs a second visit.
    #[inline(always)]
    fn run_together<M: Reported>(messages: &mut [M], plan: impl Plan<M, Self>) -> bool {
        in_windows(
            messages,
            #[inline(always)]
            move |message| {
                let (job, output_len) = plan(message)?;
                message.report(SEALANE_OK, output_len);
                Ok(job)
            },
            |messages, jobs| {
                let all_passed = sealane::encrypt_batch(jobs).is_ok();
                if !all_passed {
                    report_failures(messages, jobs);
                }
                all_passed
            },
        )
    }
}

#[cold]
fn report_failures(messages: &mut [impl Reported], jobs: &[EncryptJob<'_>]) {
    for (message, job) in messages.iter_mut().zip(jobs) {
        if let Err(error) = job.result() {
            message.report(status_of(error), 0);
        }
    }
}

impl RunsTogether for DecryptJob<'_> {
    /// A message is marked as good only by its own job's verdict.
    #[inline(always)]
    fn run_together<M: Reported>(messages: &mut [M], plan: impl Plan<M, Self>) -> bool {
        in_windows(
            messages,
            #[inline(always)]
            move |message| Ok(plan(message)?.0),
            |messages, jobs| {
                let all_passed = sealane::decrypt_batch(jobs).is_ok();
                for (message, job) in messages.iter_mut().zip(jobs) {
                    message.report_result(job.result());
                }
                all_passed
            },
        )
    }
}

/// Makes a window of jobs on the stack, runs it, and repeats. A message that has no job ends its
/// window early, so that jobs and messages always pair up by their positions.
#[inline(always)]
fn in_windows<M: Reported, J>(
    mut messages: &mut [M],
    job: impl Fn(&mut M) -> Result<J> + Copy,
    run_window: impl Fn(&mut [M], &mut [J]) -> bool,
) -> bool {
    let mut slots = [const { MaybeUninit::uninit() }; WINDOW];
    let mut all_passed = true;
    while !messages.is_empty() {
        let mut taken = messages.len().min(WINDOW);
        let filled = fill(&mut slots, &mut messages[..taken], job);
        if filled < taken {
            (taken, all_passed) = (filled + 1, false);
        }
        // SAFETY: so many slots have been filled.
        all_passed &= run_window(messages, unsafe { slots[..filled].assume_init_mut() });
        messages = &mut messages[taken..];
    }
    all_passed
}

/// Fills slots up to the first message that has no job, reports why, and returns their number.
#[inline(always)]
fn fill<M: Reported, J>(
    slots: &mut [MaybeUninit<J>; WINDOW],
    messages: &mut [M],
    job: impl Fn(&mut M) -> Result<J>,
) -> usize {
    for (index, (message, slot)) in messages.iter_mut().zip(slots).enumerate() {
        if let Err(status) = job(message).map(|job| slot.write(job)) {
            message.report(status, 0);
            return index;
        }
    }
    messages.len().min(WINDOW)
}

/// The library makes the windows of sealed records, since all of them draw on one source of nonces.
macro_rules! runs_from_iterator {
    ($job:ident, $run_each:path) => {
        impl RunsTogether for $job<'_> {
            #[inline(always)]
            fn run_together<M: Reported>(mut messages: &mut [M], plan: impl Plan<M, Self>) -> bool {
                let mut all_passed = true;
                loop {
                    let (first, mut refusal) = (messages.as_mut_ptr(), None);
                    let jobs = (0..messages.len()).map_while(|index| {
                        // SAFETY: the index is in range, and this borrow ends before the report's.
                        let job = plan(unsafe { &*first.add(index) }).map(|(job, _)| job);
                        job.map_err(|status| refusal = Some((index, status))).ok()
                    });
                    let report = |index, result| {
                        // SAFETY: the index is that of a job, and so of a message.
                        unsafe { &mut *first.add(index) }.report_result(result);
                    };
                    all_passed &= $run_each(jobs, report).is_ok();
                    let Some((index, status)) = refusal else {
                        return all_passed;
                    };
                    messages[index].report(status, 0);
                    (messages, all_passed) = (&mut messages[index + 1..], false);
                }
            }
        }
    };
}
runs_from_iterator!(SealJob, sealane::seal_each);
runs_from_iterator!(OpenJob, sealane::open_each);
