//! The constant-time check exempts this file, and no other.

use super::{Decrypt, Message, Verdict, wipe};

/// The one branch on a value that comes from secrets: whether a message is authentic is public.
#[inline(always)]
pub(super) fn publish_verdict(message: &mut Message<'_, Decrypt>, authentic: bool) {
    if authentic {
        message.verdict = Verdict::Done;
    } else {
        reject(message);
    }
}

#[cold]
#[inline(never)]
fn reject(message: &mut Message<'_, Decrypt>) {
    wipe(message.data.output());
    message.verdict = Verdict::Forged;
}
