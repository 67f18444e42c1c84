//! The last chunk of a message, which has from one byte to a whole chunk.
//!
//! A message that has a lane of its own moves this chunk with the overlapping accesses of
//! [`LastBlocks`]. On Zen 5 those are as fast as the masks of AVX-512.

use super::parts::parts;
use super::pass::{Absorb, Pass};
use super::steps::{chunk_bytes, step};
use super::{Cipher, Words};
use crate::aes::ends::LastBlocks;
use crate::backend::{BLOCK, ByLane, Degree, Lanes, MAX_LANES, Single};
use crate::engine::buffer::{Buffer, mask_from};
use crate::unroll::{shared, unroll};

/// The bytes that the last chunk of a buffer lacks.
#[inline(always)]
fn missing<C: Cipher, V: Lanes, const N: usize>(len: usize) -> usize {
    let chunk = chunk_bytes::<C, V, N>();
    if chunk.is_power_of_two() {
        return len.wrapping_neg() % chunk;
    }
    chunk - 1 - len.wrapping_sub(1) % chunk
}

#[inline(always)]
fn last_blocks<C: Cipher, V: Lanes, const N: usize>(len: usize) -> LastBlocks {
    LastBlocks {
        count: C::RATE,
        missing: missing::<C, V, N>(len),
    }
}

/// Where this part of a word starts in the last chunk of a wide cipher, or `len` if that is sooner.
#[inline(always)]
fn wide_word_start<C: Cipher, V: Lanes>(len: usize, word: usize, part: usize) -> usize {
    let chunk = chunk_bytes::<C, V, 1>();
    len.min(len.wrapping_sub(1) / chunk * chunk + word_offset::<C, V, 1>(word, part))
}

/// The last chunks, filled up with zeros. No buffer may be empty.
#[cfg_attr(optimized, inline(always))]
pub(super) fn load_last<C: Cipher, V: Lanes, const N: usize>(
    isa: V::Isa,
    buffers: &ByLane<'_, impl Buffer, N>,
    part: usize,
) -> C::Chunk<V> {
    shared!(V::Isa, {
        let mut chunk = C::Chunk::filled(V::zero(isa));
        if const { C::Degree::LANES > 1 } {
            let bytes = buffers[0].input();
            for word in 0..C::RATE {
                let start = wide_word_start::<C, V>(bytes.len(), word, part);
                chunk.set(word, V::load_partial(isa, &bytes[start..]));
            }
            return chunk;
        }
        let mut lanes = [[Single::<V>::zero(isa); MAX_LANES]; N];
        unroll!(lane < N, {
            let bytes = buffers[lane].input();
            lanes[lane] = last_blocks::<C, V, N>(bytes.len()).load(isa, bytes);
        });
        for word in 0..C::RATE {
            let mut blocks = [Lanes::zero(isa); MAX_LANES];
            unroll!(lane < N, { blocks[lane] = lanes[lane][word] });
            chunk.set(word, V::from_lanes(&blocks));
        }
        chunk
    })
}

/// Takes in the chunks from [`load_last`], and writes as much output as each buffer has room for.
#[cfg_attr(optimized, inline(always))]
pub(super) fn step_last<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    state: &mut C::State<V>,
    input: C::Chunk<V>,
    buffers: &mut ByLane<'_, P::Buffer<'_>, N>,
    part: usize,
) {
    let isa = input.get(0).isa();
    let output = if const { P::WRITES } {
        input.xor(C::keystream(state))
    } else {
        input
    };
    let mut lens = [0; N];
    for lane in 0..N {
        lens[lane] = chunk_bytes::<C, V, N>() - missing::<C, V, N>(buffers[lane].len());
    }

    let mut plaintext = input;
    for word in 0..C::RATE {
        let offset = word_offset::<C, V, N>(word, part);
        if const { P::DECRYPTS } {
            // Past the end of a ciphertext, the output is keystream and must not reach the state.
            plaintext.set(word, output.get(word) & present(isa, lens, offset));
        }
        if const { C::PADDING != 0 } {
            let next =
                present::<V, N>(isa, lens.map(|len| len + 1), offset) ^ present(isa, lens, offset);
            plaintext.set(
                word,
                plaintext.get(word) ^ (next & V::splat(isa, &[C::PADDING; BLOCK])),
            );
        }
    }
    step::<C, Absorb, V>(state, plaintext);

    if const { P::WRITES } {
        store_last::<C, V, N>(output, buffers, part);
    }
}

#[cfg_attr(optimized, inline(always))]
fn store_last<C: Cipher, V: Lanes, const N: usize>(
    chunk: C::Chunk<V>,
    buffers: &mut ByLane<'_, impl Buffer, N>,
    part: usize,
) {
    shared!(V::Isa, {
        if const { C::Degree::LANES > 1 } {
            let room = buffers[0].output();
            for word in 0..C::RATE {
                let start = wide_word_start::<C, V>(room.len(), word, part);
                chunk.get(word).store_partial(&mut room[start..]);
            }
            return;
        }
        unroll!(lane < N, {
            let mut blocks = [chunk.get(0).lane(lane); MAX_LANES];
            for word in 1..C::RATE {
                blocks[word] = chunk.get(word).lane(lane);
            }
            let room = buffers[lane].output();
            last_blocks::<C, V, N>(room.len()).store(blocks, room);
        });
    })
}

/// Where in a chunk this part of a word starts.
#[inline(always)]
fn word_offset<C: Cipher, V: Lanes, const N: usize>(word: usize, part: usize) -> usize {
    (word * parts::<C, V>() + part) * V::BYTES / N
}

/// The word at `offset` of chunks that hold `ff` for their first `lens` bytes, and then zeros.
#[cfg_attr(optimized, inline(always))]
fn present<V: Lanes, const N: usize>(isa: V::Isa, lens: [usize; N], offset: usize) -> V {
    shared!(V::Isa, {
        if N == 1 {
            return V::load(isa, mask_from(lens[0], offset));
        }
        let mut masks = [&[][..]; N];
        unroll!(lane < N, { masks[lane] = mask_from(lens[lane], offset) });
        V::gather(isa, &masks)
    })
}
