//! Runs an array of C messages as jobs, with no allocation.
//!
//! Every message is vetted before any is written. A quick pass recognises a *tidy* batch, in which no
//! pointer is missing and no room overlaps anything, and which needs no further check. Any other batch
//! takes the exact pass, which finds the messages to refuse.

mod alike;
mod exact;
mod jobs;
mod lanes;
mod tidy;

pub(crate) use alike::CipherCall;
pub(crate) use jobs::{RunsTogether, WINDOW};

use std::ops::BitAnd;

use crate::call::{Buffers, Call, Described, Key, Reported, checked, single, trimmed};
use crate::memory::{array, required};
use crate::status::*;

/// Gives each message its status, and returns the first that is an error.
#[inline(always)]
pub(crate) unsafe fn run<'a, C: Call<Job<'a>: RunsTogether>>(
    messages: *mut C::Message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers, and the closure gets only a tidy batch.
    unsafe { vet_and_run::<C>(messages, count, |tidy| run_mixed::<C>(tidy)) }
}

/// Like [`run`], with short ways for a lone message and for the usual batch.
#[inline(always)]
pub(crate) unsafe fn run_cipher<'a, C: CipherCall<Job<'a>: RunsTogether>>(
    messages: *mut C::Message,
    count: usize,
) -> sealane_status {
    // SAFETY: C vouches for its pointers, and the closure gets only a tidy batch.
    unsafe {
        if count == 1 && !messages.is_null() {
            return run_lone::<C>(&mut *messages);
        }
        vet_and_run::<C>(messages, count, |tidy| {
            // Without the loop over windows, a batch of two is about 2% faster.
            if tidy.len() <= WINDOW {
                return run_window::<C>(tidy, tidy.len());
            }
            run_windows::<C>(tidy)
        })
    }
}

/// Runs a tidy batch of any length, and says whether every message passed.
#[inline(never)]
unsafe fn run_windows<'a, C: CipherCall<Job<'a>: RunsTogether>>(tidy: &mut [C::Message]) -> bool {
    let batch_len = tidy.len();
    // SAFETY: the batch is tidy.
    let run = |window| unsafe { run_window::<C>(window, batch_len) };
    tidy.chunks_mut(WINDOW).map(run).fold(true, BitAnd::bitand)
}

#[inline(always)]
unsafe fn run_window<'a, C: CipherCall<Job<'a>: RunsTogether>>(
    tidy: &mut [C::Message],
    batch_len: usize,
) -> bool {
    // SAFETY: the window is tidy.
    unsafe { alike::run::<C>(tidy, batch_len).unwrap_or_else(|| run_mixed::<C>(tidy)) }
}

#[inline(never)]
unsafe fn run_lone<C: CipherCall>(message: &mut C::Message) -> sealane_status {
    let mut written = 0;
    // SAFETY: C vouches for its pointers.
    let status = guarded(|| unsafe { single::<C>(message) }.map(|len| written = len));
    message.report(status, written);
    status
}

/// `run_tidy` runs a tidy batch, and says whether every message passed.
#[inline(always)]
unsafe fn vet_and_run<'a, C: Call<Job<'a>: RunsTogether>>(
    messages: *mut C::Message,
    count: usize,
    run_tidy: impl FnOnce(&mut [C::Message]) -> bool,
) -> sealane_status {
    // SAFETY: C vouches for its array.
    let messages = match unsafe { array(messages, count) } {
        Ok(messages) => messages,
        Err(status) => return status,
    };
    let mut all_passed = false;
    let outcome = guarded(|| {
        if tidy::is_tidy::<C>(messages) {
            all_passed = run_tidy(messages);
        } else {
            // SAFETY: C vouches for its pointers.
            unsafe { run_untidy::<C>(messages) };
        }
        Ok(())
    });
    if outcome == SEALANE_OK && all_passed {
        return SEALANE_OK;
    }
    first_error(messages, outcome)
}

/// Runs a tidy batch of any keys and sizes, and says whether every message passed.
#[inline(never)]
unsafe fn run_mixed<'a, C: Call<Job<'a>: RunsTogether>>(messages: &mut [C::Message]) -> bool {
    RunsTogether::run_together(
        messages,
        #[inline(always)]
        |message| {
            let buffers = tidy::buffers::<C>(message);
            // SAFETY: C vouches for its handle, and the buffers of a tidy batch pass every check.
            unsafe { planned::<C>(required(message.key())?, buffers) }
        },
    )
}

#[cold]
#[inline(never)]
unsafe fn run_untidy<'a, C: Call<Job<'a>: RunsTogether>>(messages: &mut [C::Message]) {
    // SAFETY: C vouches for its pointers, and a job is made only of a message that was not refused.
    unsafe {
        exact::mark_refused::<C>(messages);
        RunsTogether::run_together(messages, |message| match message.status() {
            SEALANE_OK => checked::<C>(message).and_then(|(key, all)| planned::<C>(key, all)),
            refusal => Err(refusal),
        });
    }
}

/// The job for checked buffers, and the bytes that it is to write.
#[inline(always)]
unsafe fn planned<C: Call>(key: &Key<C>, buffers: Buffers) -> Result<(C::Job<'_>, usize)> {
    let buffers = trimmed::<C>(key, buffers)?;
    // SAFETY: the buffers are checked and trimmed.
    Ok((unsafe { C::job(key, buffers) }, buffers.output.len))
}

/// `outcome` is that of the call as a whole, which is an error only after a panic.
#[cold]
fn first_error(messages: &mut [impl Reported], outcome: sealane_status) -> sealane_status {
    if outcome != SEALANE_OK {
        // No status that was left by an earlier call, or by the vetting, may pass for a verdict.
        (messages.iter_mut()).for_each(|message| message.report(outcome, 0));
    }
    let mut statuses = messages.iter().map(Reported::status);
    statuses
        .find(|&status| status != SEALANE_OK)
        .unwrap_or(outcome)
}
