//! The last whole chunks of four messages whose ends lie close together.
//!
//! A stretch for each end would cost two mispredicted branches, since the CPU cannot guess its length.
//! So the rest goes in *pieces* of fixed sizes: *squares* of four blocks from each message while any
//! has that many, then half a square, and then a quarter. A message without such a piece is idle in it.
//!
//! ```text
//!          squares     half   quarter
//! lane 0   ####  ####  ##     idle       10 blocks
//! lane 1   ####  idle  ##     #          7 blocks
//! lane 2   ####  idle  idle   #          5 blocks
//! lane 3   idle  idle  ##     #          3 blocks
//! ```

use core::ops::Range;

use super::pass::Pass;
use super::steps::{chunk_bytes, step_at, step_square};
use super::{Cipher, Words};
use crate::backend::{BLOCK, ByLane, Cursors, Lanes, MAX_LANES, Spare};
use crate::unroll::unroll;

/// The most bytes that go in pieces. Each piece has to find its idle lanes anew, so on Zen 5 stretches
/// are faster beyond this.
pub(super) const MOST_IN_PIECES: usize = 512;

/// The bytes that a square takes from each message.
const SQUARE: usize = MAX_LANES * BLOCK;

/// Runs the chunks that lie in `rest`, except for each buffer's last chunk. The longest buffer ends where
/// `rest` ends.
#[cfg_attr(optimized, inline(always))]
pub(super) fn run_in_pieces<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    isa: V::Isa,
    state: &mut C::State<V>,
    buffers: &mut ByLane<'_, P::Buffer<'_>, N>,
    rest: Range<usize>,
    spare: &mut Spare,
) {
    let mut start = rest.start;
    while rest.end - start > SQUARE {
        let mut cursors = Cursors::over_piece(buffers, start, SQUARE, spare);
        let before = *state;
        step_square::<C, P, V, N>(isa, state, &mut cursors, 0);
        state.keep_lanes(cursors.busy_lanes(), &before);
        start += SQUARE;
    }
    let chunk = chunk_bytes::<C, V, N>();
    unroll!(halvings < (MAX_LANES / C::RATE).ilog2() as usize, {
        let size = (SQUARE / 2) >> halvings;
        let mut cursors = Cursors::over_power_of_two(buffers, rest.start, size, spare);
        let before = *state;
        unroll!(position < MAX_LANES / 2, {
            if position < size / chunk {
                step_at::<C, P, V, N>(isa, state, &mut cursors, position, 0);
            }
        });
        state.keep_lanes(cursors.busy_lanes(), &before);
    });
}
