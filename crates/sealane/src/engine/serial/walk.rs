//! Walks a cipher over the bytes of one message, or of several in step.

use super::rows::{Buffer, Rows};
use super::saved::{Saved, advance};
use crate::backend::{BLOCK, InOut, Isa, Lanes};
use crate::cipher::{Cipher, Words};
use crate::engine::Direction;
use crate::unroll::unroll;

/// What is done with the bytes: they are absorbed, encrypted or decrypted.
pub(super) trait Pass {
    type Buffer<'a>: Buffer;
    const WRITES: bool;
    const DECRYPTS: bool;
}

pub(super) struct Absorb;

impl Pass for Absorb {
    type Buffer<'a> = &'a [u8];
    const WRITES: bool = false;
    const DECRYPTS: bool = false;
}

impl<D: Direction> Pass for D {
    type Buffer<'a> = InOut<'a>;
    const WRITES: bool = true;
    const DECRYPTS: bool = <D as Direction>::DECRYPTS;
}

/// Takes in all of `N` buffers, of any lengths, and pads each at its end.
#[cfg_attr(optimized, inline(always))]
pub(super) fn walk<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    buffers: [P::Buffer<'_>; N],
) {
    let chunk = chunk_bytes::<C, V, N>();
    let mut rows = Rows(buffers);
    let mut common = rows.take_exactly(rows.shortest() / chunk * chunk);

    while common.shortest() >= unrolled::<C, V>(16) * chunk {
        steps::<C, P, V, N, 16>(isa, state, &mut common);
    }
    // A tail of 8, 4, 2 and 1 steps moves the state at most four times.
    tail::<C, P, V, N, 8>(isa, state, &mut common);
    tail::<C, P, V, N, 4>(isa, state, &mut common);
    tail::<C, P, V, N, 2>(isa, state, &mut common);
    tail::<C, P, V, N, 1>(isa, state, &mut common);

    if const { N == 1 } {
        if rows.longest() > 0 {
            partial_step::<C, P, V, N>(isa, state, rows);
        }
    } else if rows.unfinished() != 0 {
        ragged_ends::<C, P, V, N>(isa, state, rows);
    }
}

/// The bytes that one step takes from each message.
pub(super) const fn chunk_bytes<C: Cipher, V: Lanes, const N: usize>() -> usize {
    C::RATE * V::BYTES / N
}

/// `steps`, or the length of the main loop if that is less.
const fn unrolled<C: Cipher, V: Lanes>(steps: usize) -> usize {
    let most = if V::Isa::UNROLLS { C::UNROLL } else { 1 };
    if steps < most { steps } else { most }
}

#[cfg_attr(optimized, inline(always))]
fn tail<C: Cipher, P: Pass, V: Lanes, const N: usize, const STEPS: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    rows: &mut Rows<P::Buffer<'_>, N>,
) {
    if const { STEPS < unrolled::<C, V>(16) } {
        if rows.shortest() >= STEPS * chunk_bytes::<C, V, N>() {
            steps::<C, P, V, N, STEPS>(isa, state, rows);
        }
    }
}

/// Whole steps, unrolled.
#[cfg_attr(optimized, inline(always))]
fn steps<C: Cipher, P: Pass, V: Lanes, const N: usize, const STEPS: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    rows: &mut Rows<P::Buffer<'_>, N>,
) {
    let rate = C::RATE;
    let mut rows = rows.take_exactly(unrolled::<C, V>(STEPS) * chunk_bytes::<C, V, N>());
    let mut chunk = C::Chunk::filled(V::zero(isa));

    if const { squares::<C, V, N>(STEPS) > 0 } {
        unroll!(square < squares::<C, V, N>(STEPS), {
            let mut words = rows.load_square::<V>(isa, square * N);
            for position in 0..N / rate {
                let words = &mut words[position * rate..][..rate];
                chunk.words_mut().copy_from_slice(words);
                words.copy_from_slice(step::<C, P, V>(state, chunk).words());
            }
            if P::WRITES {
                rows.store_square(square * N, words);
            }
        });
    } else {
        unroll!(position < unrolled::<C, V>(STEPS), {
            for word in 0..rate {
                chunk.words_mut()[word] = rows.load(isa, position * rate + word);
            }
            let output = step::<C, P, V>(state, chunk);
            if P::WRITES {
                for word in 0..rate {
                    rows.store(position * rate + word, output.words()[word]);
                }
            }
        });
    }
}

/// How many squares of `N` by `N` blocks make up these steps, or 0 if they are not moved that way.
const fn squares<C: Cipher, V: Lanes, const N: usize>(steps: usize) -> usize {
    let rate = C::RATE;
    let words = unrolled::<C, V>(steps) * rate;
    if N > 1 && V::TRANSPOSES && N.is_multiple_of(rate) && words.is_multiple_of(N) {
        words / N
    } else {
        0
    }
}

#[cfg_attr(optimized, inline(always))]
fn step<C: Cipher, P: Pass, V: Lanes>(state: &mut C::State<V>, input: C::Chunk<V>) -> C::Chunk<V> {
    if const { P::DECRYPTS } {
        C::decrypt(state, input)
    } else if const { P::WRITES } {
        C::encrypt(state, input)
    } else {
        C::absorb(state, input);
        input
    }
}

/// One step over rows of at most a chunk.
#[cfg_attr(optimized, inline(always))]
fn partial_step<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut rows: Rows<P::Buffer<'_>, N>,
) {
    let zeros = C::Chunk::filled(V::zero(isa));
    let (mut present, mut padding, mut plaintext) = (zeros, zeros, zeros);
    for word in 0..C::RATE {
        if const { P::DECRYPTS } {
            present.words_mut()[word] = rows.mask(isa, word, 0);
        }
        if const { C::PADDING != 0 } {
            let first_absent = rows.mask::<V>(isa, word, 1) ^ rows.mask(isa, word, 0);
            padding.words_mut()[word] = first_absent & V::splat(isa, &[C::PADDING; BLOCK]);
        }
    }

    let keystream = if const { P::WRITES } {
        C::keystream(state)
    } else {
        zeros
    };
    for word in 0..C::RATE {
        let mut piece = rows.take(V::BYTES / N);
        let input = piece.load_partial::<V>(isa);
        let output = input ^ keystream.words()[word];
        if P::WRITES {
            piece.store_partial(output);
        }
        // Past the end of a ciphertext, the output is keystream and must not reach the state.
        plaintext.words_mut()[word] = if P::DECRYPTS {
            output & present.words()[word]
        } else {
            input
        };
    }
    C::absorb(state, plaintext.xor(padding));
}

/// Finishes rows of unequal lengths: long ones alone, and the rest in step while lanes drop out.
#[cfg_attr(optimized, inline(always))]
fn ragged_ends<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut rows: Rows<P::Buffer<'_>, N>,
) {
    /// A masked step costs about five plain ones, and leaving the group about forty.
    const MOST_MASKED_STEPS: usize = 12;
    let chunk = chunk_bytes::<C, V, N>();

    if rows.longest() > MOST_MASKED_STEPS * chunk {
        let mut saved = Saved::<C, V>::new(*state);
        unroll!(lane < N, {
            if rows.0[lane].len() > MOST_MASKED_STEPS * chunk {
                let buffer = core::mem::take(&mut rows.0[lane]);
                advance::<C, P, _>(isa, saved.lane(lane), buffer);
            }
        });
        *state = saved.restore(isa);
    }

    while let lanes @ 1.. = rows.unfinished() {
        let mut next = *state;
        partial_step::<C, P, V, N>(isa, &mut next, rows.take(chunk));
        for (word, next) in state.words_mut().iter_mut().zip(next.words()) {
            *word = next.select(lanes, *word);
        }
    }
}
