//! Walks a cipher over the bytes of one message, or of several in step.
//!
//! For one message, this is all that happens:
//!
//! ```text
//! for each chunk but the last:  output = step(state, input)
//! the last chunk, of 1 to `chunk` bytes:  the same, with zeros in place of the missing bytes
//! ```
//!
//! Several messages have a lane each. Their whole chunks go in stretches, each of which ends where
//! some message runs out. A lane that is idle in a stretch gets its state back after it, and then
//! all lanes take their last chunks in one step:
//!
//! ```text
//!          stretch 1   stretch 2   last chunks
//! lane 0   ########    #####       #
//! lane 1   ########    idle        #
//! ```

use core::mem::MaybeUninit;

use super::ends::{load_last, step_last};
use super::parts::parts;
use super::{Cipher, Words};
use crate::backend::{BLOCK, Cursors, Degree, InOut, Isa, Lanes, MAX_LANES, Spare};
use crate::engine::buffer::Buffer;
use crate::engine::{Direction, rarely};
use crate::unroll::{shared, unroll};

/// What is done with the bytes: they are absorbed, encrypted or decrypted.
pub(super) trait Pass {
    type Buffer<'a>: Buffer;
    const WRITES: bool;
    const DECRYPTS: bool;

    fn reborrow<'b>(buffer: &'b mut Self::Buffer<'_>) -> Self::Buffer<'b>;
}

pub(super) struct Absorb;

impl Pass for Absorb {
    type Buffer<'a> = &'a [u8];
    const WRITES: bool = false;
    const DECRYPTS: bool = false;

    #[inline(always)]
    fn reborrow<'b>(buffer: &'b mut &[u8]) -> &'b [u8] {
        buffer
    }
}

impl<D: Direction> Pass for D {
    type Buffer<'a> = InOut<'a>;
    const WRITES: bool = true;
    const DECRYPTS: bool = <D as Direction>::DECRYPTS;

    #[inline(always)]
    fn reborrow<'b>(buffer: &'b mut InOut<'_>) -> InOut<'b> {
        buffer.reborrow()
    }
}

/// The memory that idle lanes need. A kernel's walks share it, since all of its frame gets wiped.
pub(super) struct Idling<S> {
    spare: Spare,
    room: MaybeUninit<S>,
}

impl<S> Idling<S> {
    pub(super) const UNUSED: Self = Self {
        spare: Spare::UNWRITTEN,
        room: MaybeUninit::uninit(),
    };
}

/// Takes in all of `N` buffers, and pads each at its end. They may have any lengths, but if one is
/// empty then all must be. If `V` is narrower than a message's words, it takes only the given `part` of each.
///
/// The buffers are read again wherever they are needed, since copies would not fit the registers.
#[cfg_attr(optimized, inline(always))]
pub(super) fn walk<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut buffers: [&mut P::Buffer<'_>; N],
    part: usize,
    idling: &mut Idling<C::State<V>>,
) {
    assert!(part < parts::<C, V>());
    let first_len = buffers[0].len();
    debug_assert!(
        buffers
            .iter()
            .all(|other| (other.len() == 0) == (first_len == 0))
    );
    let mut last = C::Chunk::filled(V::zero(isa));
    if !P::WRITES && (buffers.iter()).all(|header| (1..=BLOCK).contains(&header.len())) {
        // Most associated data is a header of one block, and this is all that it needs.
        last = load_last::<C, V, N>(isa, &buffers, part);
    } else if const { N > 1 && outgrows_registers::<C, V>() } {
        // Wherever two paths meet, the compiler moves the spilled words from slot to slot. So this arm
        // has no shortcut for whole chunks, which would cost HiAE 4% on mixed packets on Zen 5.
        if first_len == 0 {
            if const { P::WRITES } {
                rarely();
            }
            return;
        }
        last = load_last::<C, V, N>(isa, &buffers, part);
        stretches::<C, P, V, N>(isa, state, &mut buffers, true, part, idling);
    } else {
        // Records of one size that fill their chunks need no special last step.
        let differences = (buffers.iter()).fold(0, |bits, other| bits | (other.len() ^ first_len));
        let are_whole = differences | (first_len % chunk_bytes::<C, V, N>()) == 0;
        if !are_whole {
            // In place, a later load would overlap a fresh store and have to wait for it.
            last = load_last::<C, V, N>(isa, &buffers, part);
        } else if first_len == 0 {
            return;
        }
        if !stretches::<C, P, V, N>(isa, state, &mut buffers, !are_whole, part, idling) {
            return;
        }
    }
    step_last::<C, P, V, N>(state, last, &mut buffers, part);
}

/// Whether the state leaves no register free, so that some of its words are always on the stack.
const fn outgrows_registers<C: Cipher, V: Lanes>() -> bool {
    V::Isa::HAS_AES && C::State::<V>::LEN >= V::Isa::REGISTER_COUNT
}

/// Runs the whole chunks of every buffer, except for each one's last if it `leaves_last`.
///
/// It returns whether chunks are left. That equals `leaves_last`, but if the caller tested the flag
/// instead, the compiler would copy the loops for each of its values.
#[cfg_attr(optimized, inline(always))]
fn stretches<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    buffers: &mut [&mut P::Buffer<'_>; N],
    leaves_last: bool,
    part: usize,
    Idling { spare, room }: &mut Idling<C::State<V>>,
) -> bool {
    let chunk = chunk_bytes::<C, V, N>();
    let (mut cursors, mut parked) = (Cursors::over_all(buffers, leaves_last.into()), None);
    let mut done = 0;
    loop {
        done += cursors.left() / chunk * chunk;
        stretch::<C, P, V, N>(isa, state, &mut cursors, part);
        if let Some(parked) = parked {
            unpark(cursors.busy_lanes(), state, parked);
            if N == 2 {
                return true;
            }
        }
        let longest = (buffers.iter()).fold(0, |most, other| other.len().max(most));
        if N == 1 || longest <= done + chunk {
            return longest > done;
        }
        parked = Some(park(state, room));
        cursors = Cursors::over_longer(buffers, done, chunk, spare);
    }
}

/// Copies the state to memory before some lanes are idle.
#[cfg_attr(optimized, inline(always))]
fn park<'r, S: Copy>(state: &S, room: &'r mut MaybeUninit<S>) -> &'r S {
    // Without the barrier the copy would stay in registers, and crowd the state out of them.
    core::hint::black_box(room.write(*state))
}

/// Gives the idle lanes their parked state back.
#[cfg_attr(optimized, inline(always))]
fn unpark<V: Lanes, S: Words<V>>(busy: u8, state: &mut S, parked: &S) {
    for word in 0..S::LEN {
        state.set(word, state.get(word).select(busy, parked.get(word)));
    }
}

/// The bytes that one step takes from each message.
pub(super) const fn chunk_bytes<C: Cipher, V: Lanes, const N: usize>() -> usize {
    C::RATE * parts::<C, V>() * V::BYTES / N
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

/// Runs all the whole chunks that the cursors have: in unrolled turns, and then one by one.
#[cfg_attr(optimized, inline(always))]
fn stretch<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    part: usize,
) {
    let (chunk, steps) = (chunk_bytes::<C, V, N>(), turn_steps::<C, V>());
    while cursors.left() >= steps * chunk {
        if const { moves_squares::<C, V, N>() } {
            unroll!(square < C::UNROLL * C::RATE / N, {
                step_square::<C, P, V, N>(isa, state, cursors, square);
            });
        } else {
            unroll!(position < turn_steps::<C, V>(), {
                step_at::<C, P, V, N>(isa, state, cursors, position, part);
            });
        }
        cursors.advance(steps * chunk);
    }
    if const { moves_squares::<C, V, N>() && C::UNROLL * C::RATE > N } {
        while cursors.left() >= V::BYTES {
            step_square::<C, P, V, N>(isa, state, cursors, 0);
            cursors.advance(V::BYTES);
        }
    }
    if const { V::REGISTERS == 1 && (P::WRITES || !C::SMALL_CODE) } {
        // Leaving an unrolled run early moves the state once, where a loop moves it at every step.
        unroll!(position < most_steps_left::<C, V, N>(), {
            if cursors.left() < (position + 1) * chunk {
                return rarely();
            }
            step_at::<C, P, V, N>(isa, state, cursors, position, part);
        });
    } else if const { turn_steps::<C, V>() > 1 } {
        while cursors.left() >= chunk {
            step_at::<C, P, V, N>(isa, state, cursors, 0, part);
            cursors.advance(chunk);
        }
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
fn step_at<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    position: usize,
    part: usize,
) {
    let size = V::BYTES / N;
    let start_of = |word| ((position * C::RATE + word) * parts::<C, V>() + part) * size;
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
    let output = step::<C, P, V>(state, input);
    if const { P::WRITES && N == 1 } {
        for word in 0..C::RATE {
            cursors.store(0, start_of(word), output.get(word));
        }
    } else if const { P::WRITES } {
        unroll!(lane < N, {
            for word in 0..C::RATE {
                cursors.store(lane, start_of(word), output.get(word).lane(lane));
            }
        });
    }
}

/// Whether the main loop moves `N` blocks of each message at once, and transposes them.
const fn moves_squares<C: Cipher, V: Lanes, const N: usize>() -> bool {
    let fits = N.is_multiple_of(C::RATE) && (turn_steps::<C, V>() * C::RATE).is_multiple_of(N);
    // The second lane of a pair goes straight from and to memory, for less than a shuffle costs.
    N > 2 && V::TRANSPOSES && fits
}

/// Runs the `N` blocks of each message that lie `square` times as many past the cursors.
#[cfg_attr(optimized, inline(always))]
fn step_square<C: Cipher, P: Pass, V: Lanes, const N: usize>(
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
