//! A test with no branch that nearly all valid batches pass, and no others.
//!
//! A message's nonce, associated data, input and output take one lane each of a vector of four words.
//! Every question about them is put so that a negative lane means trouble, and the answers are ORed.

use std::array::from_fn;

use sealane::placement::prefetch;

use super::lanes::{Lanes, Plain};
use crate::call::{Access, Buffers, Call, Described};

// The lanes, in the order that `Lanes::unzip` gives them.
const NONCE: usize = 0;
const INPUT: usize = 1;
const AD: usize = 2;
const OUTPUT: usize = 3;

/// Says whether, for certain, the buffers of every message pass [`checked`](crate::call::checked)
/// and no room overlaps a buffer of a neighbour. It also starts to fetch every key.
#[inline(always)]
pub(super) fn is_tidy<C: Call>(messages: &[C::Message]) -> bool {
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
    if is_x86_feature_detected!("avx2") {
        /// The caller has only just stored the messages, and a load that spans several stores waits
        /// for all earlier work to end. Up to so many messages, that costs more than wide loads save.
        const FEW: usize = 3;

        #[target_feature(enable = "avx2")]
        fn with_avx2<C: Call>(messages: &[C::Message]) -> bool {
            use super::lanes::avx2::Avx2;
            if messages.len() <= FEW {
                scan::<C, Avx2>(messages, Loads::Words)
            } else {
                scan::<C, Avx2>(messages, Loads::Wide)
            }
        }
        // SAFETY: the CPU has AVX2.
        return unsafe { with_avx2::<C>(messages) };
    }
    without_avx2::<C>(messages)
}

/// The buffers of a message in a tidy batch, where only an optional one may still be null.
#[inline(always)]
pub(super) fn buffers<C: Call>(message: &C::Message) -> Buffers {
    let mut buffers = C::buffers(message);
    buffers.ad = buffers.ad.dangling_if_null();
    if C::NONCE_IS_OPTIONAL {
        buffers.nonce = buffers.nonce.dangling_if_null();
    }
    buffers
}

#[inline(never)]
fn without_avx2<C: Call>(messages: &[C::Message]) -> bool {
    scan::<C, Plain>(messages, Loads::Words)
}

/// How the fields of a message get into the lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loads {
    Words,
    Wide,
}

#[inline(always)]
fn scan<C: Call, V: Lanes>(messages: &[C::Message], loads: Loads) -> bool {
    let zero = V::from_array([0; 4]);
    let nowhere = Spans::new(zero, zero);
    let mut scan = Scan {
        trouble: zero,
        len_bits: zero,
        previous: nowhere,
        previous_output: nowhere,
        previous_tag: nowhere,
    };
    let mut rest = messages;
    // Two at a time, the current message becomes the previous one with no moves.
    while let ([first, second, later @ ..], Loads::Wide) = (rest, loads) {
        scan.add::<C>(first, loads);
        scan.add::<C>(second, loads);
        rest = later;
    }
    for message in rest {
        scan.add::<C>(message, loads);
    }
    // The test for overlaps holds only while the sum of two lengths cannot reach the sign.
    let is_huge = scan.len_bits.or(scan.len_bits.add(scan.len_bits));
    !scan.trouble.or(is_huge).is_any_negative()
}

struct Scan<V> {
    trouble: V,
    /// All lengths so far, ORed.
    len_bits: V,
    previous: Spans<V>,
    previous_output: Spans<V>,
    previous_tag: Spans<V>,
}

impl<V: Lanes> Scan<V> {
    #[inline(always)]
    fn add<C: Call>(&mut self, message: &C::Message, loads: Loads) {
        let is_required: V = mask(|lane| lane != AD && !(lane == NONCE && C::NONCE_IS_OPTIONAL));
        let may_start_with_output: V =
            mask(|lane| lane == OUTPUT || (lane == INPUT && C::STARTS_TOGETHER_IN_PLACE));
        // A tag that is only read may overlap anything but an output.
        let must_avoid_tag: V = mask(|lane| lane == OUTPUT || C::TAG == Access::Writes);
        let zero = V::from_array([0; 4]);

        prefetch(message.key().cast());
        let buffers = C::buffers(message);
        let (starts, lens) = match message.regions_in_a_row() {
            Some(regions) if loads == Loads::Wide => V::unzip_wide(regions),
            _ => V::unzip(&[buffers.nonce, buffers.ad, buffers.input, buffers.output]),
        };
        let (all, previous) = (Spans::new(starts, lens), self.previous);
        let output = all.repeat_last();
        self.len_bits = self.len_bits.or(lens);

        // The difference is negative if the buffer is required or is not empty.
        let is_missing = starts.equal(zero).and(is_required.sub(lens));
        let is_in_place = starts.equal(output.starts).and(may_start_with_output);
        let within = all.overlap(output).and_not(is_in_place);
        let across = (all.overlap(self.previous_output)).or(previous.overlap(output));
        self.trouble = self.trouble.or(is_missing).or(within).or(across);

        if C::TAG != Access::None {
            let (starts, lens) = V::unzip(&[buffers.tag; 4]);
            let tag = Spans::new(starts, lens);
            self.len_bits = self.len_bits.or(lens);
            let across = all.overlap(self.previous_tag).or(previous.overlap(tag));
            let overlaps = all.overlap(tag).or(across).and(must_avoid_tag);
            self.trouble = self.trouble.or(starts.equal(zero)).or(overlaps);
            if C::TAG == Access::Writes {
                self.trouble = self.trouble.or(tag.overlap(self.previous_tag));
            }
            self.previous_tag = tag;
        }
        (self.previous, self.previous_output) = (all, output);
    }
}

/// Four ranges of addresses.
#[derive(Clone, Copy)]
struct Spans<V> {
    starts: V,
    ends: V,
}

impl<V: Lanes> Spans<V> {
    #[inline(always)]
    fn new(starts: V, lens: V) -> Self {
        let ends = starts.add(lens);
        Self { starts, ends }
    }

    #[inline(always)]
    fn repeat_last(self) -> Self {
        Self {
            starts: self.starts.repeat_last(),
            ends: self.ends.repeat_last(),
        }
    }

    /// Negative in each lane where both ranges start before the other ends.
    #[inline(always)]
    fn overlap(self, other: Self) -> V {
        (self.starts.sub(other.ends)).and(other.starts.sub(self.ends))
    }
}

/// All ones in the lanes that are chosen, and zero in the others.
#[inline(always)]
fn mask<V: Lanes>(is_chosen: impl Fn(usize) -> bool) -> V {
    V::from_array(from_fn(|lane| -isize::from(is_chosen(lane))))
}
