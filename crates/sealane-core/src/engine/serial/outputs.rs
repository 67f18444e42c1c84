//! Storing the output of whole chunks.
//!
//! On Zen 3, a misaligned store is slow unless it continues the store before it. The stores of two messages
//! that take turns never do, and neither do those of one message whose state is partly on the stack. So
//! their outputs wait in registers until each message has enough for a [run](Lanes::store_run). That
//! makes long misaligned messages up to 1.5 times as fast.

use super::pass::Pass;
use super::steps::word_start;
use super::worth::always_spills;
use super::{Cipher, Words};
use crate::backend::{Cursors, Degree, Lanes, MAX_LANES, RUN_BLOCKS};
use crate::unroll::unroll;

/// Whether outputs can wait for a run, and gain from that if they are misaligned.
pub(super) const fn may_store_runs<C: Cipher, P: Pass, V: Lanes, const N: usize>() -> bool {
    let is_interrupted = N > 1 || always_spills::<C, V>();
    let fits =
        RUN_BLOCKS.is_multiple_of(C::RATE) && (C::UNROLL * C::RATE).is_multiple_of(RUN_BLOCKS);
    P::WRITES && V::STORES_RUNS && C::Degree::LANES == 1 && is_interrupted && fits
}

/// The outputs of steps at consecutive positions past the cursors, from 0 on.
pub(super) struct Outputs<V> {
    waiting: [V; RUN_BLOCKS],
    in_runs: bool,
}

impl<V: Lanes> Outputs<V> {
    /// Unless they are to go `in_runs` and [`may_store_runs`] allows that, each output is stored at once.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(isa: V::Isa, in_runs: bool) -> Self {
        let waiting = [V::zero(isa); RUN_BLOCKS];
        Self { waiting, in_runs }
    }

    /// Stores the output of the step at `position`, now or with a later one. [`Self::flush`] must follow
    /// the last step, unless that ends a turn.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn push<C: Cipher, P: Pass, const N: usize>(
        &mut self,
        output: C::Chunk<V>,
        cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
        position: usize,
        part: usize,
    ) {
        if const { !may_store_runs::<C, P, V, N>() } || !self.in_runs {
            return store_chunk::<C, P, V, N>(output, cursors, position, part);
        }
        let steps = RUN_BLOCKS / C::RATE;
        for word in 0..C::RATE {
            self.waiting[position % steps * C::RATE + word] = output.get(word);
        }
        if (position + 1).is_multiple_of(steps) {
            let start = word_start::<C, V, N>(position + 1 - steps, 0, part);
            let runs = self.by_lane();
            unroll!(lane < N, { cursors.store_run(lane, start, runs[lane]) });
        }
    }

    /// Stores what is still waiting after so many `steps`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn flush<C: Cipher, P: Pass, const N: usize>(
        &self,
        cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
        steps: usize,
    ) {
        if const { may_store_runs::<C, P, V, N>() } && self.in_runs {
            let blocks = steps * C::RATE;
            let waiting = &self.waiting[..blocks % RUN_BLOCKS];
            unroll!(lane < N, {
                for (index, word) in waiting.iter().enumerate() {
                    let start = word_start::<C, V, N>(0, blocks - waiting.len() + index, 0);
                    cursors.store(lane, start, word.lane(lane));
                }
            });
        }
    }

    /// For each lane, the vectors that its waiting blocks fill.
    #[cfg_attr(optimized, inline(always))]
    fn by_lane(&self) -> [[V; RUN_BLOCKS]; MAX_LANES] {
        let mut runs = [self.waiting; MAX_LANES];
        unroll!(square < RUN_BLOCKS / V::LANES, {
            let mut words = self.waiting;
            unroll!(word < V::LANES, {
                words[word] = self.waiting[square * V::LANES + word];
            });
            let rows = V::transpose(words);
            unroll!(lane < V::LANES, { runs[lane][square] = rows[lane] });
        });
        runs
    }
}

/// Stores the output of the step at `position` at once.
#[cfg_attr(optimized, inline(always))]
pub(super) fn store_chunk<C: Cipher, P: Pass, V: Lanes, const N: usize>(
    output: C::Chunk<V>,
    cursors: &mut Cursors<'_, P::Buffer<'_>, N>,
    position: usize,
    part: usize,
) {
    let start_of = |word| word_start::<C, V, N>(position, word, part);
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
