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
//!
//! Where four messages end close together, [`pieces`](super::pieces) replace the later stretches.

use core::mem::MaybeUninit;

use super::ends::{load_last, step_last};
use super::parts::parts;
use super::pass::Pass;
use super::pieces::{MOST_IN_PIECES, run_in_pieces};
use super::steps::{chunk_bytes, moves_squares, stretch};
use super::worth::always_spills;
use super::{Cipher, Words};
use crate::backend::{BLOCK, ByLane, Cursors, Lanes, Spare};
use crate::engine::buffer::Buffer;
use crate::engine::rarely;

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

/// Whether [`walk`] needs the longest buffer in lane 0. Then only lane 1 of a pair can be idle, and not
/// testing lane 0 gains mixed packets up to 4% on Zen 3. Two messages are put in order by the lengths of their
/// data, not of their associated data. So only a pass over the data can rely on the order.
pub(super) const fn has_longest_first<P: Pass, const N: usize>() -> bool {
    N == 2 && P::WRITES
}

/// Takes in all of `N` buffers, and pads each at its end. They may have any lengths, but if one is
/// empty then all must be. If `V` is narrower than a message's words, it takes only the given `part` of each.
///
/// The buffers are read again wherever they are needed, since copies would not fit the registers.
#[cfg_attr(optimized, inline(always))]
pub(super) fn walk<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    mut buffers: ByLane<'_, P::Buffer<'_>, N>,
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
    } else {
        // Records of one size that fill their chunks need no special last step. But where two paths meet,
        // the compiler moves spilled words from slot to slot, which costs HiAE pairs 4% on mixed packets.
        let has_shortcut = const { N == 1 || !always_spills::<C, V>() };
        let differences = (buffers.iter()).fold(0, |bits, other| bits | (other.len() ^ first_len));
        let skips_last_step = if has_shortcut {
            differences | (first_len % chunk_bytes::<C, V, N>()) == 0
        } else {
            first_len == 0
        };
        if !skips_last_step {
            // In place, a later load would overlap a fresh store and have to wait for it.
            last = load_last::<C, V, N>(isa, &buffers, part);
        } else if first_len == 0 {
            if P::WRITES && !has_shortcut {
                // The hint makes the compiler choose its registers for messages that have data.
                rarely();
            }
            return;
        }
        let has_last =
            stretches::<C, P, V, N>(isa, state, &mut buffers, !skips_last_step, part, idling);
        if has_shortcut && !has_last {
            return;
        }
    }
    step_last::<C, P, V, N>(state, last, &mut buffers, part);
}

/// Runs the whole chunks of every buffer, except for each one's last if it `leaves_last`.
///
/// It returns whether chunks are left. That equals `leaves_last`, but if the caller tested the flag
/// instead, the compiler would copy the loops for each of its values.
#[cfg_attr(optimized, inline(always))]
fn stretches<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    buffers: &mut ByLane<'_, P::Buffer<'_>, N>,
    leaves_last: bool,
    part: usize,
    Idling { spare, room }: &mut Idling<C::State<V>>,
) -> bool {
    let chunk = chunk_bytes::<C, V, N>();
    let longest_first = const { has_longest_first::<P, N>() };
    debug_assert!(!longest_first || buffers[0].len() >= buffers[N - 1].len());
    let (mut cursors, mut parked) = (Cursors::over_all(buffers, leaves_last.into()), None);
    let mut done = 0;
    loop {
        done += cursors.left() / chunk * chunk;
        stretch::<C, P, V, N>(isa, state, &mut cursors, part);
        if let Some(parked) = parked {
            let busy_lanes = if longest_first {
                1
            } else {
                cursors.busy_lanes()
            };
            state.keep_lanes(busy_lanes, parked);
            if N == 2 {
                return true;
            }
        }
        let longest = if longest_first {
            buffers[0].len()
        } else {
            (buffers.iter()).fold(0, |most, other| other.len().max(most))
        };
        if N == 1 || longest <= done + chunk {
            return longest > done;
        }
        if const { moves_squares::<C, V, N>() } && longest - done <= MOST_IN_PIECES {
            run_in_pieces::<C, P, V, N>(isa, state, buffers, done..longest, spare);
            return true;
        }
        parked = Some(park(state, room));
        cursors = if longest_first {
            Cursors::over_first(buffers, done, spare)
        } else {
            Cursors::over_longer(buffers, done, chunk, spare)
        };
    }
}

/// Copies the state to memory before some lanes are idle.
#[cfg_attr(optimized, inline(always))]
fn park<'r, S: Copy>(state: &S, room: &'r mut MaybeUninit<S>) -> &'r S {
    // Without the barrier the copy would stay in registers, and crowd the state out of them.
    core::hint::black_box(room.write(*state))
}
