//! The usual window of a tidy batch, in which the keys have one algorithm and the same settings, and
//! no message has an unusual size.

use std::mem::MaybeUninit;

use sealane::placement::{Alike, Direction, Message, Verdict, run_alike};
use sealane::{Nonce, placement};

use super::{WINDOW, tidy};
use crate::call::{Buffers, Call, Described, Reported, RunsAlone, in_out};
use crate::memory::Region;
use crate::status::*;

/// A call that encrypts or decrypts under the caller's nonce.
pub(crate) trait CipherCall: for<'a> Call<Job<'a>: RunsAlone> {
    type Direction: UsesTag;

    /// The same memory with the tag in a region of its own, and with an output that is no longer than
    /// the input. Gives `None` if a tag that follows the data does not fit.
    #[inline(always)]
    fn detached(buffers: Buffers, _tag_size: usize) -> Option<Buffers> {
        Some(buffers)
    }
}

pub(crate) trait UsesTag: Direction {
    /// Borrows a checked region.
    unsafe fn borrow<'a>(tag: Region) -> Self::Tag<'a>;
}

impl UsesTag for placement::Encrypt {
    #[inline(always)]
    unsafe fn borrow<'a>(tag: Region) -> &'a mut [u8] {
        // SAFETY: the region is checked.
        unsafe { tag.write() }
    }
}

impl UsesTag for placement::Decrypt {
    #[inline(always)]
    unsafe fn borrow<'a>(tag: Region) -> &'a [u8] {
        // SAFETY: the region is checked.
        unsafe { tag.read() }
    }
}

/// Runs a window of a tidy batch, and says whether every message passed. An unusual window is not run
/// and gives `None`. The caller must then report every message again.
#[inline(always)]
pub(super) unsafe fn run<C: CipherCall>(
    window: &mut [C::Message],
    batch_len: usize,
) -> Option<bool> {
    assert!(window.len() <= WINDOW);
    // SAFETY: C vouches for its handle.
    let alike = Alike::to(unsafe { window.first()?.key().as_ref() }?)?;
    let mut slots = [const { MaybeUninit::uninit() }; WINDOW];
    let mut queue = [const { MaybeUninit::uninit() }; WINDOW];
    for ((described, slot), place) in window.iter_mut().zip(&mut slots).zip(&mut queue) {
        // SAFETY: the batch is tidy.
        let message = slot.write(unsafe { message::<C>(alike, described) }?);
        // An encryption cannot fail from here on. A decryption is marked as good only by its verdict.
        if !C::Direction::DECRYPTS {
            described.report(SEALANE_OK, message.data.len() + message.tag.as_ref().len());
        }
        place.write(message);
    }
    // SAFETY: the loop has filled a place for each message of the window.
    run_alike(
        unsafe { queue[..window.len()].assume_init_mut() },
        batch_len,
    );

    let mut all_passed = true;
    if C::Direction::DECRYPTS {
        for (described, slot) in window.iter_mut().zip(&mut slots) {
            // SAFETY: the first loop has filled a slot for each message of the window.
            let message = unsafe { slot.assume_init_mut() };
            if message.verdict == Verdict::Done {
                described.report(SEALANE_OK, message.data.len());
            } else {
                message.settle();
                described.report(SEALANE_INVALID_TAG, 0);
                all_passed = false;
            }
        }
    }
    Some(all_passed)
}

#[inline(always)]
unsafe fn message<'a, C: CipherCall>(
    alike: Alike,
    described: &C::Message,
) -> Option<Message<'a, C::Direction>> {
    let buffers = C::detached(tidy::buffers::<C>(described), alike.tag_size())?;
    let Buffers { input, output, .. } = buffers;
    // For the calls whose tag is apart already, this is the check that the output has room.
    if output.len != input.len {
        return None;
    }
    // SAFETY: C vouches for its handle, and the buffers of a tidy batch pass every check.
    unsafe {
        let header = (Nonce(buffers.nonce.read()), buffers.ad.read());
        let (data, tag) = (
            in_out(input, output, input.len),
            C::Direction::borrow(buffers.tag),
        );
        alike.message(described.key().as_ref()?, header, data, tag)
    }
}
