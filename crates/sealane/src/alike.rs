//! The short way for the C library's usual batch, in which all keys have one algorithm and the same
//! settings, and no message has an unusual size.
//!
//! All such messages can share lanes, so they need neither jobs nor the scheduler.

use sealane_core::engine::{Direction, Message, Verdict};

use crate::placement::{Placed, pads};
use crate::{Algorithm, InOut, Nonce};

/// What the keys of such a batch have in common.
#[derive(Clone, Copy)]
pub struct Alike {
    algorithm: &'static Algorithm,
    settings: u32,
    tag_size: usize,
}

impl Alike {
    /// Describes the keys like `key`. Gives `None` for a cipher that pads, whose messages all need the full check.
    #[inline(always)]
    pub fn to(key: &impl Placed) -> Option<Self> {
        let instance = key.instance();
        (!pads(key)).then_some(Self {
            algorithm: instance.algorithm,
            settings: instance.keyed.settings.packed(),
            tag_size: instance.keyed.tag_size(),
        })
    }

    /// The bytes in each tag.
    #[inline(always)]
    pub fn tag_size(self) -> usize {
        self.tag_size
    }

    /// A pending message, unless the key has another algorithm or other settings, or the sizes need the full check.
    #[inline(always)]
    pub fn message<'a, D: Direction>(
        self,
        key: &'a impl Placed,
        (Nonce(nonce), ad): (Nonce<'a>, &'a [u8]),
        InOut(data): InOut<'a>,
        tag: D::Tag<'a>,
    ) -> Option<Message<'a, D>> {
        let (algorithm, keyed) = (key.algorithm(), &key.instance().keyed);
        let is_usual = core::ptr::eq(algorithm, self.algorithm)
            && keyed.settings.packed() == self.settings
            && tag.as_ref().len() == self.tag_size
            && algorithm.passes_quick_check(nonce.len(), ad.len(), data.len());
        is_usual.then_some(Message {
            keyed,
            nonce,
            ad,
            data,
            tag,
            verdict: Verdict::Pending,
        })
    }
}
