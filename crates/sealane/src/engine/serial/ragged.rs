//! The ends of messages: a short last chunk, and lanes that finish at different times.

use super::rows::{Buffer, Rows, first_bytes};
use super::saved::{STATE_BYTES, Saved, advance, restore, save};
use super::walk::{Pass, chunk_bytes};
use crate::backend::{BLOCK, Isa, Lanes, MAX_LANES};
use crate::cipher::{Cipher, Words};
use crate::unroll::unroll;

/// Takes in one message's last bytes, which are less than a chunk.
#[cfg_attr(optimized, inline(always))]
pub(super) fn short_chunk<C: Cipher, P: Pass, V: Lanes>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut bytes: impl Buffer,
) {
    let len = bytes.len();
    let zeros = C::Chunk::filled(V::zero(isa));
    let (mut input, mut present, mut padding) = (zeros, zeros, zeros);
    for word in 0..C::RATE {
        let start = word * V::BYTES;
        input.set(word, V::load_partial(isa, &bytes.input()[start.min(len)..]));
        present.set(word, first_bytes(isa, len.saturating_sub(start)));
        padding.set(word, padding_at::<C, V>(isa, len, start));
    }
    let output = masked_step::<C, P, V>(state, input, present, padding);
    if const { P::WRITES } {
        for word in 0..C::RATE {
            output
                .get(word)
                .store_partial(bytes.take(V::BYTES).output());
        }
    }
}

/// The part from `start` on of the padding that follows `len` bytes.
#[cfg_attr(optimized, inline(always))]
fn padding_at<C: Cipher, V: Lanes>(isa: V::Isa, len: usize, start: usize) -> V {
    if const { C::PADDING == 0 } {
        return V::zero(isa);
    }
    let position: V = first_bytes::<V>(isa, (len + 1).saturating_sub(start))
        ^ first_bytes(isa, len.saturating_sub(start));
    position & V::splat(isa, &[C::PADDING; BLOCK])
}

/// A step whose input has only the bytes that are set in `present`, and zeros elsewhere.
#[cfg_attr(optimized, inline(always))]
fn masked_step<C: Cipher, P: Pass, V: Lanes>(
    state: &mut C::State<V>,
    input: C::Chunk<V>,
    present: C::Chunk<V>,
    padding: C::Chunk<V>,
) -> C::Chunk<V> {
    let output = if const { P::WRITES } {
        input.xor(C::keystream(state))
    } else {
        input
    };
    let mut plaintext = input;
    if const { P::DECRYPTS } {
        // Past the end of a ciphertext, the output is keystream and must not reach the state.
        for word in 0..C::RATE {
            plaintext.set(word, output.get(word) & present.get(word));
        }
    }
    C::absorb(state, plaintext.xor(padding));
    output
}

/// A masked step costs about four plain ones, and leaving the group about forty.
const MOST_MASKED_STEPS: usize = 15;

/// Finishes rows of unequal lengths: long ones alone, and the rest in step while lanes drop out.
#[cfg_attr(optimized, inline(always))]
pub(super) fn ragged_ends<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut rows: Rows<P::Buffer<'_>, N>,
) {
    let chunk = chunk_bytes::<C, V, N>();
    // Without hardware, every step is so slow that leaving the group costs nothing by comparison.
    let most_masked = if V::Isa::UNROLLS {
        MOST_MASKED_STEPS * chunk
    } else {
        0
    };
    if rows.longest() > most_masked {
        let Saved(saved) = &mut Saved([0; STATE_BYTES]);
        save::<C, V>(*state, saved);
        unroll!(lane < N, {
            if rows.0[lane].len() > most_masked {
                advance::<C, P, _>(
                    isa,
                    &mut saved[lane * BLOCK..],
                    rows.0[lane].take(usize::MAX),
                );
            }
        });
        *state = restore::<C, V>(isa, saved);
    }
    if const { V::Isa::UNROLLS } {
        masked_ends::<C, P, V, N>(isa, state, rows);
    }
}

/// Finishes rows of up to [`MOST_MASKED_STEPS`] in step.
#[cfg_attr(optimized, inline(always))]
fn masked_ends<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut rows: Rows<P::Buffer<'_>, N>,
) {
    let chunk = chunk_bytes::<C, V, N>();
    // A nibble for each step, with a bit for each lane that takes part in it.
    let mut schedule = 0u64;
    unroll!(lane < N, {
        let steps = rows.0[lane].len().div_ceil(chunk);
        schedule |= (0x0111_1111_1111_1111 >> (4 * (MOST_MASKED_STEPS - steps))) << lane;
    });
    while schedule != 0 {
        let tile = rows.take(tile_squares::<C, N>() * V::BYTES);
        masked_tile::<C, P, V, N>(isa, state, tile, &mut schedule);
    }
}

/// How many squares of `N` by `N` blocks make a whole number of steps.
const fn tile_squares<C: Cipher, const N: usize>() -> usize {
    if N.is_multiple_of(C::RATE) {
        1
    } else {
        C::RATE
    }
}

/// Runs the steps of one tile. Masking a vector of each row is cheaper than masking each block.
#[cfg_attr(optimized, inline(always))]
fn masked_tile<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut rows: Rows<P::Buffer<'_>, N>,
    schedule: &mut u64,
) {
    let zero = V::zero(isa);
    let empty = [C::Chunk::filled(zero); N];
    let (mut data, mut present, mut padding) = (empty, empty, empty);
    for square in 0..tile_squares::<C, N>() {
        let start = square * V::BYTES;
        let [mut bytes, mut masks, mut pads] = [[zero; MAX_LANES]; 3];
        unroll!(row < N, {
            let input = rows.0[row].input();
            bytes[row] = V::load_partial(isa, &input[start.min(input.len())..]);
            masks[row] = first_bytes(isa, input.len().saturating_sub(start));
            pads[row] = padding_at::<C, V>(isa, input.len(), start);
        });
        place::<C, V, N>(&mut data, square, bytes);
        if const { P::DECRYPTS } {
            place::<C, V, N>(&mut present, square, masks);
        }
        if const { C::PADDING != 0 } {
            place::<C, V, N>(&mut padding, square, pads);
        }
    }

    for step in 0..tile_squares::<C, N>() * N / C::RATE {
        let mut next = *state;
        data[step] = masked_step::<C, P, V>(&mut next, data[step], present[step], padding[step]);
        for word in 0..C::State::<V>::LEN {
            let kept = state.get(word);
            state.set(word, next.get(word).select(*schedule as u8 & 0xf, kept));
        }
        *schedule >>= 4;
        if *schedule == 0 {
            break;
        }
    }

    if const { P::WRITES } {
        for square in 0..tile_squares::<C, N>() {
            let mut words = [zero; MAX_LANES];
            for column in 0..N {
                let word = square * N + column;
                words[column] = data[word / C::RATE].get(word % C::RATE);
            }
            let bytes = V::transpose(words);
            unroll!(row < N, {
                bytes[row].store_partial(rows.0[row].take(V::BYTES).output());
            });
        }
    }
}

/// Turns a vector from each row into words of the tile's chunks.
#[cfg_attr(optimized, inline(always))]
fn place<C: Cipher, V: Lanes, const N: usize>(
    chunks: &mut [C::Chunk<V>; N],
    square: usize,
    rows: [V; MAX_LANES],
) {
    let words = V::transpose(rows);
    for column in 0..N {
        let word = square * N + column;
        chunks[word / C::RATE].set(word % C::RATE, words[column]);
    }
}
