//! The batch scheduler: finds the messages that can share vectors, a window at a time.

use core::mem::ManuallyDrop;

use arrayvec::ArrayVec;

use super::{Direction, Message, Verdict, WorkQueue};
use crate::backend::MOST_SORTED;

/// How many jobs are looked at together.
pub const WINDOW: usize = MOST_SORTED;

/// What a batch is made of: a message, and whatever its owner keeps with it.
pub trait Job<'a> {
    type Direction: Direction;

    fn message(&mut self) -> &mut Message<'a, Self::Direction>;

    /// The message, if it is valid and has not been run.
    fn pending(&mut self) -> Option<&mut Message<'a, Self::Direction>>;
}

impl<'a, D: Direction> Job<'a> for Message<'a, D> {
    type Direction = D;

    #[inline(always)]
    fn message(&mut self) -> &mut Self {
        self
    }

    #[inline(always)]
    fn pending(&mut self) -> Option<&mut Self> {
        (self.verdict == Verdict::Pending).then_some(self)
    }
}

/// Runs every pending job. A result of `true` means that every job ran now and passed.
///
/// The jobs may be a part of a batch. `batch_len` is a guess at how many jobs the whole batch has, and it
/// decides only what is prefetched.
#[inline(always)]
pub fn run_batch<'a, J: Job<'a>>(jobs: &mut [J], batch_len: usize) -> bool {
    let mut all_passed = true;
    for window in jobs.chunks_mut(WINDOW) {
        if run_like_first(window, batch_len) != window.len() {
            all_passed = false;
            while run_like_first(window, batch_len) > 0 {}
        }
        if const { J::Direction::DECRYPTS } {
            for job in window {
                if job.message().verdict != Verdict::Done {
                    all_passed = false;
                    job.message().settle();
                }
            }
        }
    }
    all_passed
}

/// Runs the first pending message and all that can share lanes with it, and returns their number.
#[inline(always)]
fn run_like_first<'a, J: Job<'a>>(window: &mut [J], batch_len: usize) -> usize {
    let mut pending = window.iter_mut().filter_map(J::pending);
    let Some(first) = pending.next() else {
        return 0;
    };
    let keyed = first.keyed;
    let mut queued = References::default();
    queued.push(first);
    queued.extend(pending.filter(|message| message.keyed.shares_lanes_with(keyed)));
    let count = queued.len();
    run_alike(&mut queued, batch_len);
    count
}

/// The items of a queue. References need no destructor, and the list's would keep them borrowed for too long.
pub type References<'q, W> = ManuallyDrop<ArrayVec<&'q mut W, WINDOW>>;

/// Runs up to a window of pending messages that can all share lanes. [`Message::settle`] must follow.
/// `batch_len` is as for [`run_batch`].
#[inline(always)]
pub fn run_alike<'q, D: Direction>(messages: &'q mut [&'q mut Message<'_, D>], batch_len: usize) {
    let Some(keyed) = messages.first().map(|first| first.keyed) else {
        return;
    };
    let runner = D::runner(keyed.kernels);
    match messages {
        [only] => (runner.one)(only),
        many => (runner.many)(keyed.backend(), WorkQueue(many), batch_len),
    }
}
