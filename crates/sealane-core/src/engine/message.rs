//! One message on its way through a kernel.

use super::verdict::{verify_tag, verify_whole_blocks};
use super::{Kernels, Keyed, MAX_TAG, Runner, wipe};
use crate::backend::{BLOCK, CACHE_LINE, InOut, OneLane, prefetch};

/// A message. Kernels get only those that are pending, whose sizes are right.
pub struct Message<'a, D: Direction> {
    pub keyed: &'a Keyed,
    pub nonce: &'a [u8],
    pub ad: &'a [u8],
    pub data: InOut<'a>,
    pub tag: D::Tag<'a>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Pending,
    /// Its sizes are wrong, or unusual and not checked yet.
    Unchecked,
    Done,
    /// Its tag is wrong, and its output still holds unverified plaintext. No caller sees this.
    Rejected,
    /// It is the unverified plaintext of a rejected message, on its way back to being ciphertext.
    /// The room for its tag holds the tag that was claimed.
    Restoring,
    /// Its tag is wrong, and its output shows nothing.
    Forged,
}

impl<D: Direction> Message<'_, D> {
    #[inline]
    pub fn run(&mut self) {
        (D::runner(self.keyed.kernels).one)(self);
        self.settle();
    }

    /// Starts to fetch the associated data, the first cache line and the tag, so that they arrive while
    /// an earlier message runs.
    #[inline(always)]
    pub fn prefetch_ends(&self) {
        let input = self.data.input();
        prefetch(self.ad.as_ptr());
        prefetch(input.as_ptr());
        // The tag usually follows the data.
        prefetch(input.as_ptr().wrapping_add(input.len() + BLOCK - 1));
    }

    /// Starts to fetch the cache lines after the first.
    ///
    /// The message's number of lines is rounded up to the next of `line_counts`, and is at most the last of
    /// them. A CPU could not predict a loop over the exact number.
    #[inline(always)]
    pub fn prefetch_lines<const N: usize>(&self, line_counts: [usize; N]) {
        let (input, len) = (self.data.input().as_ptr(), self.data.len());
        let mut fetched = 1;
        for count in line_counts {
            if len <= fetched * CACHE_LINE {
                return;
            }
            for line in fetched..count {
                prefetch(input.wrapping_add(line * CACHE_LINE));
            }
            fetched = count;
        }
    }

    /// Stores a computed tag of up to a block, or checks the claimed tag against it, and sets the verdict.
    #[cfg_attr(optimized, inline(always))]
    pub fn write_or_verify_tag<B: OneLane>(&mut self, tag: B) {
        if const { D::DECRYPTS } {
            return verify_tag(self, tag);
        }
        match D::room(&mut self.tag) {
            room if room.len() == BLOCK => tag.store(room),
            room => tag.store_partial(room),
        }
        self.verdict = Verdict::Done;
    }

    /// Must follow every kernel, since those only mark a message whose tag is wrong.
    #[inline(always)]
    pub fn settle(&mut self) {
        if D::DECRYPTS && self.verdict == Verdict::Rejected {
            self.withdraw_plaintext();
        }
    }

    /// Zeroes a separate output. In place, it encrypts again, so that another key can be tried.
    #[cold]
    #[inline(never)]
    fn withdraw_plaintext(&mut self) {
        self.verdict = Verdict::Forged;
        if !self.data.is_in_place() || self.data.is_empty() {
            return wipe(self.data.output());
        }
        let (claimed, mut room) = (self.tag.as_ref(), [0; MAX_TAG]);
        let tag = &mut room[..claimed.len()];
        tag.copy_from_slice(claimed);
        let mut again = Message::<Encrypt> {
            keyed: self.keyed,
            nonce: self.nonce,
            ad: self.ad,
            data: self.data.reborrow(),
            tag,
            verdict: Verdict::Restoring,
        };
        (self.keyed.kernels.encrypt.one)(&mut again);
        // This is now the right tag for the forged ciphertext.
        wipe(&mut room);
    }
}

pub trait Direction: Sized + 'static {
    const DECRYPTS: bool;
    /// Where the tag goes, or the tag that is claimed.
    type Tag<'a>: AsRef<[u8]>;

    fn runner(kernels: &Kernels) -> &Runner<Self>;

    fn truncate(tag: &mut Self::Tag<'_>, len: usize);

    /// Where a tag is written, which for decryption is nowhere.
    fn room<'t>(tag: &'t mut Self::Tag<'_>) -> &'t mut [u8];

    /// Stores or checks the computed tag, which is cut to the message's size, and sets the verdict.
    fn conclude<B: OneLane>(message: &mut Message<'_, Self>, tag: [B; 2]);
}

pub struct Encrypt;

impl Direction for Encrypt {
    const DECRYPTS: bool = false;
    type Tag<'a> = &'a mut [u8];

    #[inline(always)]
    fn runner(kernels: &Kernels) -> &Runner<Self> {
        &kernels.encrypt
    }

    fn truncate(tag: &mut &mut [u8], len: usize) {
        *tag = &mut core::mem::take(tag)[..len];
    }

    #[inline(always)]
    fn room<'t>(tag: &'t mut &mut [u8]) -> &'t mut [u8] {
        tag
    }

    #[cfg_attr(optimized, inline(always))]
    fn conclude<B: OneLane>(message: &mut Message<'_, Self>, tag: [B; 2]) {
        store_tag(tag, message.tag);
        message.verdict = Verdict::Done;
    }
}

/// Tags have 0, 16 or 32 bytes.
#[cfg_attr(optimized, inline(always))]
pub(super) fn store_tag<B: OneLane>([first, second]: [B; 2], target: &mut [u8]) {
    if target.len() == BLOCK {
        first.store(target);
    } else if target.len() >= 2 * BLOCK {
        first.store(target);
        second.store(&mut target[BLOCK..]);
    }
}

pub struct Decrypt;

impl Direction for Decrypt {
    const DECRYPTS: bool = true;
    type Tag<'a> = &'a [u8];

    #[inline(always)]
    fn runner(kernels: &Kernels) -> &Runner<Self> {
        &kernels.decrypt
    }

    fn truncate(tag: &mut &[u8], len: usize) {
        *tag = &tag[..len];
    }

    #[inline(always)]
    fn room<'t>(_: &'t mut &[u8]) -> &'t mut [u8] {
        &mut []
    }

    #[cfg_attr(optimized, inline(always))]
    fn conclude<B: OneLane>(message: &mut Message<'_, Self>, tag: [B; 2]) {
        verify_whole_blocks(message, tag);
    }
}
