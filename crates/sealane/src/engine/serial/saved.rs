//! A cipher's state in memory, between the calls of a stream or while a lane runs alone.

use core::marker::PhantomData;

use super::Word;
use super::walk::{Pass, walk};
use crate::backend::{BLOCK, Degree, Isa, Kernel, Lanes, MAX_LANES};
use crate::cipher::{Cipher, Words};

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

/// Room for the state of a group. It lives in a kernel's frame, and is wiped with that.
#[repr(align(64))]
pub(super) struct Saved(pub(super) [u8; STATE_BYTES]);

/// Walks one buffer from a saved state, and saves the state again.
#[inline(never)]
pub(super) fn advance<C: Cipher, P: Pass, I: Isa>(isa: I, saved: &mut [u8], buffer: P::Buffer<'_>) {
    C::Degree::isa(isa).run(Advance::<C, P, Word<C, I>>(saved, buffer, PhantomData));
}

struct Advance<'s, 'a, C, P: Pass, V>(&'s mut [u8], P::Buffer<'a>, PhantomData<(C, V)>);

impl<C: Cipher, P: Pass, V: Lanes> Kernel<V::Isa> for Advance<'_, '_, C, P, V> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: V::Isa) {
        let mut state = restore::<C, V>(isa, self.0);
        walk::<C, P, V, 1>(isa, &mut state, [self.1]);
        save::<C, V>(state, self.0);
    }
}
