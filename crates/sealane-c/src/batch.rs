//! Runs an array of C messages as jobs, a window at a time, so that nothing is allocated.

use arrayvec::ArrayVec;
use sealane::{DecryptJob, EncryptJob};

use crate::memory::array;
use crate::status::*;

/// As many as the scheduler looks at together.
pub(crate) const WINDOW: usize = 32;

pub(crate) trait Job: Sized {
    fn run_all(jobs: &mut [Self]);
    fn written(&self) -> sealane::Result<usize>;
}

macro_rules! job {
    ($job:ident, $batch:path) => {
        impl Job for $job<'_> {
            #[inline(always)]
            fn run_all(jobs: &mut [Self]) {
                // Each job keeps its own result.
                let _ = $batch(jobs);
            }

            #[inline(always)]
            fn written(&self) -> sealane::Result<usize> {
                self.result()
            }
        }
    };
}
job!(EncryptJob, sealane::encrypt_batch);
job!(DecryptJob, sealane::decrypt_batch);

pub(crate) trait Message {
    fn status(&self) -> sealane_status;
    fn report(&mut self, status: sealane_status, written: usize);
}

/// Gives each message its status, and returns the first that is an error.
#[inline(always)]
pub(crate) unsafe fn run<M: Message, J: Job>(
    messages: *mut M,
    count: usize,
    job: impl Fn(&M) -> Result<J>,
) -> sealane_status {
    // SAFETY: C vouches for its array.
    let messages = match unsafe { array(messages, count) } {
        Ok(messages) => messages,
        Err(status) => return status,
    };
    let mut all_passed = true;
    let outcome = guarded(|| {
        for window in messages.chunks_mut(WINDOW) {
            all_passed &= run_window(window, &job);
        }
        Ok(())
    });
    if outcome != SEALANE_OK {
        // After a panic, no status left from an earlier call may pass for a verdict.
        (messages.iter_mut()).for_each(|message| message.report(outcome, 0));
    } else if all_passed {
        return SEALANE_OK;
    }
    let mut statuses = messages.iter().map(M::status);
    statuses
        .find(|&status| status != SEALANE_OK)
        .unwrap_or(outcome)
}

/// Says whether every message passed.
#[inline(always)]
fn run_window<M: Message, J: Job>(window: &mut [M], job: impl Fn(&M) -> Result<J>) -> bool {
    let mut jobs = ArrayVec::<J, WINDOW>::new();
    let mut refused = 0u32;
    for (index, message) in window.iter_mut().enumerate() {
        match job(message) {
            Ok(job) => jobs.push(job),
            Err(status) => {
                message.report(status, 0);
                refused |= 1 << index;
            }
        }
    }
    J::run_all(&mut jobs);
    if refused == 0 {
        return report(window.iter_mut(), &jobs);
    }
    let indexed = window.iter_mut().enumerate();
    let accepted = indexed.filter(|(index, _)| refused >> index & 1 == 0);
    report(accepted.map(|(_, message)| message), &jobs);
    false
}

#[inline(always)]
fn report<'a, M: Message + 'a>(
    messages: impl Iterator<Item = &'a mut M>,
    jobs: &[impl Job],
) -> bool {
    let mut all_passed = true;
    for (message, job) in messages.zip(jobs) {
        match job.written() {
            Ok(written) => message.report(SEALANE_OK, written),
            Err(error) => {
                message.report(status_of(error), 0);
                all_passed = false;
            }
        }
    }
    all_passed
}
