//! The steps of a cipher over whole chunks, with the loads and stores that go with them.

use super::outputs::{Outputs, may_store_runs, store_chunk};
use super::parts::parts;
use super::pass::Pass;
use super::{Cipher, Words};
use crate::backend::{
    BLOCK, Cursors, Degree, Isa, Lanes, MAX_LANES, PREFETCH_DISTANCE, stores_are_slow_at,
};
use crate::engine::rarely;
use crate::unroll::{shared, unroll};

/// The bytes that one step takes from each message.
pub(super) const fn chunk_bytes<C: Cipher, V: Lanes, const N: usize>() -> usize {
    C::RATE * parts::<C, V>() * V::BYTES / N
}

/// How far past a cursor this part of a word lies, in the chunk at `position`.
#[inline(always)]
pub(super) const fn word_start<C: Cipher, V: Lanes, const N: usize>(
    position: usize,
    word: usize,
    part: usize,
) -> usize {
    ((position * C::RATE + word) * parts::<C, V>() + part) * (V::BYTES / N)
}

/// The steps in one turn of the main loop.
const fn turn_steps<C: Cipher, V: Lanes>() -> usize {
    // Unrolled, a wide state in sixteen registers has its steps mixed until it spills.
    let is_crowded = C::Degree::LANES > 1 && V::REGISTERS > 1 && V::Isa::REGISTER_COUNT == 16;
    if V::Isa::HAS_AES && !is_crowded {
        C::UNROLL
    } else {
        1
    }
}

/// Whether the main loop lets the cipher put off some XORs. That pays only with AVX-512, which XORs three
/// words at once and has registers to spare. In a loop over squares, transposing takes those registers. And
/// if the loop over associated data puts XORs off too, the compiler spills in the loop over data.
const fn defers_xors<C: Cipher, P: Pass, V: Lanes, const N: usize>() -> bool {
    C::DEFERS_XORS
        && P::WRITES
        && V::Isa::XOR_FOLLOWS_ROUND
        && V::Isa::REGISTER_COUNT > 16
        && !moves_squares::<C, V, N>()
}

/// Whether the main loop prefetches. The CPU follows a lone message by itself, and memory keeps up with a
/// group that takes several registers.
const fn prefetches<P: Pass, V: Lanes, const N: usize>() -> bool {
    V::Isa::HAS_AES && P::WRITES && N > 1 && V::REGISTERS == 1
}

/// Runs all the whole chunks that the cursors have: in unrolled turns, and then one by one.
#[cfg_attr(optimized, inline(always))]
pub(super) fn stretch<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    part: usize,
) {
    let chunk = chunk_bytes::<C, V, N>();
    // Where stores are fast anyway, runs would slow a lone message by up to a third. So it has a main loop
    // with runs and one without. Pairs lose little, and always have runs.
    if const { N == 1 && may_store_runs::<C, P, V, N>() }
        && cursors.left() >= turn_steps::<C, V>() * chunk
        && stores_are_slow_at(cursors.output_address(0))
    {
        rarely();
        turns::<C, P, V, N>(Outputs::new(isa, true), state, cursors, part);
    } else {
        turns::<C, P, V, N>(Outputs::new(isa, N > 1), state, cursors, part);
    }
    if const { moves_squares::<C, V, N>() && (C::UNROLL * C::RATE > N || prefetches::<P, V, N>()) }
    {
        while cursors.left() >= V::BYTES {
            step_square::<C, P, V, N>(isa, state, cursors, 0);
            cursors.advance(V::BYTES);
        }
    }
    if const { V::REGISTERS == 1 && (P::WRITES || !C::SMALL_CODE) } {
        // A second copy of these last steps would take too much code, so they use runs at any address and
        // on any CPU. The exception is decrypting a lone packet, which is 7% slower with runs even on Zen 3.
        let mut outputs = Outputs::new(isa, N > 1 || !P::DECRYPTS);
        // Leaving unrolled steps early moves the state once, where a loop moves it at every step.
        unroll!(position < most_steps_left::<C, V, N>(), {
            if cursors.left() < (position + 1) * chunk {
                outputs.flush::<C, P, N>(cursors, position);
                return rarely();
            }
            let output = output_at::<C, P, V, N>(isa, state, None, cursors, position, part);
            outputs.push::<C, P, N>(output, cursors, position, part);
        });
        outputs.flush::<C, P, N>(cursors, most_steps_left::<C, V, N>());
    } else if const { turn_steps::<C, V>() > 1 } {
        while cursors.left() >= chunk {
            step_at::<C, P, V, N>(isa, state, cursors, 0, part);
            cursors.advance(chunk);
        }
    }
}

/// The main loop.
#[cfg_attr(optimized, inline(always))]
fn turns<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    mut outputs: Outputs<V>,
    state: &mut C::State<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    part: usize,
) {
    let (isa, turn) = (
        state.get(0).isa(),
        turn_steps::<C, V>() * chunk_bytes::<C, V, N>(),
    );
    // If a turn is one square, then the loop over squares can do all the turns that have nothing to prefetch.
    // Packets then skip the test for prefetching, which would cost AEGIS-128L 6% on Zen 5.
    let ends_early =
        const { prefetches::<P, V, N>() && moves_squares::<C, V, N>() && C::UNROLL * C::RATE == N };
    let least_for_a_turn = turn + if ends_early { PREFETCH_DISTANCE } else { 0 };
    let has_turn = cursors.left() >= least_for_a_turn;
    let mut deferred = C::State::filled(V::zero(isa));
    while cursors.left() >= least_for_a_turn {
        // The prefetch follows the first step, since ahead of that step it slows HiAE's decryption by 5%.
        if const { moves_squares::<C, V, N>() } {
            unroll!(square < C::UNROLL * C::RATE / N, {
                step_square::<C, P, V, N>(isa, state, cursors, square);
                if const { prefetches::<P, V, N>() } && square == 0 {
                    cursors.prefetch_later_turn(turn);
                }
            });
        } else {
            unroll!(position < turn_steps::<C, V>(), {
                let deferred = Some(&mut deferred);
                let output = output_at::<C, P, V, N>(isa, state, deferred, cursors, position, part);
                outputs.push::<C, P, N>(output, cursors, position, part);
                if const { prefetches::<P, V, N>() } && position == 0 {
                    cursors.prefetch_later_turn(turn);
                }
            });
        }
        cursors.advance(turn);
    }
    if const { defers_xors::<C, P, V, N>() } && has_turn {
        *state = state.xor(deferred);
    }
}

/// The most steps that the loops over turns and squares can leave.
const fn most_steps_left<C: Cipher, V: Lanes, const N: usize>() -> usize {
    if moves_squares::<C, V, N>() {
        N / C::RATE - 1
    } else {
        turn_steps::<C, V>() - 1
    }
}

/// Runs the chunk that lies `position` chunks past the cursors.
#[cfg_attr(optimized, inline(always))]
pub(super) fn step_at<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    position: usize,
    part: usize,
) {
    let output = output_at::<C, P, V, N>(isa, state, None, cursors, position, part);
    store_chunk::<C, P, V, N>(output, cursors, position, part);
}

/// The same, but it returns the output and does not store it. If there are `deferred` words, the true
/// state is `state` XORed with them.
#[cfg_attr(optimized, inline(always))]
fn output_at<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    deferred: Option<&mut C::State<V>>,
    cursors: &Cursors<'_, P::Buffer<'_>, N>,
    position: usize,
    part: usize,
) -> C::Chunk<V> {
    let size = V::BYTES / N;
    let start_of = |word| word_start::<C, V, N>(position, word, part);
    let mut input = C::Chunk::filled(V::zero(isa));
    for word in 0..C::RATE {
        let mut sources = [&[][..]; N];
        for lane in 0..N {
            sources[lane] = cursors.input(lane, start_of(word)..start_of(word) + size);
        }
        input.set(
            word,
            if N == 1 {
                V::load(isa, sources[0])
            } else {
                V::gather(isa, &sources)
            },
        );
    }
    if const { defers_xors::<C, P, V, N>() }
        && let Some(deferred) = deferred
    {
        step_deferring::<C, P, V>(state, deferred, input)
    } else {
        step::<C, P, V>(state, input)
    }
}

/// Whether the main loop moves `N` blocks of each message at once, and transposes them.
pub(super) const fn moves_squares<C: Cipher, V: Lanes, const N: usize>() -> bool {
    let fits = N.is_multiple_of(C::RATE) && (turn_steps::<C, V>() * C::RATE).is_multiple_of(N);
    // The second lane of a pair goes straight from and to memory, for less than a shuffle costs.
    N > 2 && V::TRANSPOSES && fits
}

/// Runs the `N` blocks of each message that lie `square` times as many past the cursors.
#[cfg_attr(optimized, inline(always))]
pub(super) fn step_square<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    square: usize,
) {
    let (start, mut rows) = (square * N * BLOCK, [V::zero(isa); MAX_LANES]);
    unroll!(lane < N, {
        rows[lane] = V::load(isa, cursors.input(lane, start..start + V::BYTES));
    });
    let mut words = V::transpose(rows);
    for position in 0..N / C::RATE {
        let words = &mut words[position * C::RATE..];
        let output = step::<C, P, V>(state, Words::from_slice(words));
        for word in 0..C::RATE {
            words[word] = output.get(word);
        }
    }
    if const { P::WRITES } {
        let rows = V::transpose(words);
        unroll!(lane < N, { cursors.store(lane, start, rows[lane]) });
    }
}

#[cfg_attr(optimized, inline(always))]
pub(super) fn step<C: Cipher, P: Pass, V: Lanes>(
    state: &mut C::State<V>,
    input: C::Chunk<V>,
) -> C::Chunk<V> {
    shared!(V::Isa, {
        if const { P::DECRYPTS } {
            C::decrypt(state, input)
        } else if const { P::WRITES } {
            C::encrypt(state, input)
        } else {
            C::absorb(state, input);
            input
        }
    })
}

#[cfg_attr(optimized, inline(always))]
fn step_deferring<C: Cipher, P: Pass, V: Lanes>(
    state: &mut C::State<V>,
    deferred: &mut C::State<V>,
    input: C::Chunk<V>,
) -> C::Chunk<V> {
    if const { P::DECRYPTS } {
        C::decrypt_deferring(state, deferred, input)
    } else {
        C::encrypt_deferring(state, deferred, input)
    }
}
