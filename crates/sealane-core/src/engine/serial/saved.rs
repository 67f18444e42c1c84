//! A cipher's state in memory, between the calls of a stream or the stages of a long message.

use core::marker::PhantomData;

use super::parts::{parts, run_by_parts};
use super::pass::Pass;
use super::steps::chunk_bytes;
use super::walk::{Idling, walk};
use crate::backend::{BLOCK, ByLane, Isa, Lanes, MAX_LANES};
use crate::engine::any_width::AnyWidth;
use crate::engine::buffer::Buffer;
use crate::engine::{Cipher, Words};

/// The distance between the words of a saved state, which is room for the widest vector.
const STRIDE: usize = MAX_LANES * BLOCK;
const MAX_WORDS: usize = 16;
pub(super) const STATE_BYTES: usize = MAX_WORDS * STRIDE;

#[cfg_attr(optimized, inline(always))]
pub(super) fn save<C: Cipher, V: Lanes>(state: C::State<V>, bytes: &mut [u8]) {
    let bytes = &mut bytes[..span::<C, V>()];
    for word in 0..C::State::<V>::LEN {
        state.get(word).store(&mut bytes[word * STRIDE..]);
    }
}

#[cfg_attr(optimized, inline(always))]
pub(super) fn restore<C: Cipher, V: Lanes>(isa: V::Isa, bytes: &[u8]) -> C::State<V> {
    let bytes = &bytes[..span::<C, V>()];
    let mut state = C::State::filled(V::zero(isa));
    for word in 0..C::State::<V>::LEN {
        state.set(word, V::load(isa, &bytes[word * STRIDE..]));
    }
    state
}

const fn span<C: Cipher, V: Lanes>() -> usize {
    const { assert!(C::State::<V>::LEN <= MAX_WORDS) };
    (C::State::<V>::LEN - 1) * STRIDE + V::BYTES
}

/// Room for a state.
#[repr(align(64))]
pub(super) struct Saved(pub(super) [u8; STATE_BYTES]);

/// Walks one buffer from a saved state, and saves the state again.
#[inline(never)]
pub(super) fn advance<C: Cipher, P: Pass, I: Isa>(isa: I, saved: &mut [u8], buffer: P::Buffer<'_>) {
    run_by_parts::<C, I>(isa, Advance::<C, P>(saved, buffer, PhantomData));
}

/// Parts take turns over this many bytes, which then stay in the first-level cache. It is a whole
/// number of chunks of every wide cipher.
const STRIPE: usize = 4096;

struct Advance<'s, 'a, C, P: Pass>(&'s mut [u8], P::Buffer<'a>, PhantomData<C>);

impl<C: Cipher, P: Pass> AnyWidth for Advance<'_, '_, C, P> {
    #[cfg_attr(optimized, inline(always))]
    fn run<V: Lanes>(self, isa: V::Isa) {
        let Self(saved, mut buffer, _) = self;
        if const { parts::<C, V>() == 1 } {
            advance_part::<C, P, V>(isa, saved, buffer, 0);
        } else {
            assert!(STRIPE.is_multiple_of(chunk_bytes::<C, V, 1>()));
            while buffer.len() > 0 {
                let mut stripe = buffer.take(STRIPE);
                for part in 0..parts::<C, V>() {
                    advance_part::<C, P, V>(isa, saved, P::reborrow(&mut stripe), part);
                }
            }
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn advance_part<C: Cipher, P: Pass, V: Lanes>(
    isa: V::Isa,
    saved: &mut [u8],
    mut buffer: P::Buffer<'_>,
    part: usize,
) {
    let saved = &mut saved[part * V::BYTES..];
    let mut state = restore::<C, V>(isa, saved);
    walk::<C, P, V, 1>(isa, &mut state, ByLane::new([&mut buffer]), part, &mut {
        Idling::UNUSED
    });
    save::<C, V>(state, saved);
}
