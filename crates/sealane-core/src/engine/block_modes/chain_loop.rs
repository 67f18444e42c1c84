//! The loop that moves blocks between messages and lanes, around a [`Chain`]'s step. In plain form:
//!
//! ```text
//! for offset in 0, 16, 32 .. up to the longest message:
//!     blocks = the block at offset of each message, or zeros if it has ended
//!     blocks = step(keys, state, blocks)
//!     write each block back, if its message has not ended
//!     save the state of each message that ends here
//! ```
//!
//! The widest loops move blocks by the *tile*: 64 bytes of each of a quad's messages, transposed into
//! the vectors for four steps. That takes fewer instructions, and it uses a cache line whole before
//! the other messages can push it out of its set.

use core::marker::PhantomData;

use super::chains::Chain;
use super::plan::COST_OF_A_LOOP;
use super::room::{QUAD, Quad, Room};
use crate::aes::{Aes, InRegisters, LaneKeys, Prepared, Slot};
use crate::backend::{BLOCK, Isa, Kernel, Lanes, Many, prefetch};
use crate::engine::buffer::Buffer;
use crate::unroll::unroll;

/// The bytes of one message in a tile.
const TILE: usize = QUAD * BLOCK;

/// How far ahead of a tile to fetch, since the CPU's own prefetcher cannot follow 32 messages at once. On
/// Zen 5, CCM gains 1.4 to 4 times on data that is not in the caches. On data that is, CCM loses 2% and
/// CBC 8%. The loops without tiles gain nothing by prefetching.
const AHEAD: usize = 2 * TILE;

/// What a quad's messages go through in one call. A lane with no message has an empty buffer.
pub(super) struct QuadBuffers<B> {
    pub(super) lanes: [B; QUAD],
    /// The bytes that all four lanes have.
    pub(super) in_all_lanes: usize,
    /// Of the lanes that have a message.
    pub(super) shortest: usize,
    pub(super) longest: usize,
}

impl<B: Default> QuadBuffers<B> {
    #[inline(always)]
    pub(super) fn idle() -> Self {
        Self {
            lanes: Default::default(),
            in_all_lanes: 0,
            shortest: usize::MAX,
            longest: 0,
        }
    }
}

/// The kernel for `G` quads.
pub(super) struct ChainLoop<'l, C, const N: usize, I: Isa, B, const G: usize> {
    pub(super) room: &'l mut Room<I>,
    /// The key of any one message.
    pub(super) key: &'l Prepared,
    /// The indices of up to `G` quads.
    pub(super) quads: &'l [usize],
    pub(super) buffers: &'l mut [QuadBuffers<B>],
    pub(super) chain: PhantomData<C>,
}

impl<C: Chain<N>, const N: usize, I: Isa, B: Buffer + Default, const G: usize> Kernel<I>
    for ChainLoop<'_, C, N, I, B, G>
{
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let buffers: &mut [_; G] = self.buffers.first_chunk_mut().expect("all are there");
        let (quads, zero) = (&mut self.room.quads[..], Many::<I::X4, G>::zero(isa));
        let (mut state, mut indices) = ([zero; N], [0; G]);
        unroll!(g < G, {
            // An idle place works on a copy of the last quad, and saves nothing.
            indices[g] = self.quads[g.min(self.quads.len() - 1)];
            let words = quads[indices[g]].load::<I::X4, N>(isa);
            unroll!(word < N, { state[word].0[g] = words[word] });
        });
        let own = &self.room.keys.of_quads(indices, C::SLOTS);
        let mut keys = Keys { own, shared: None };
        if const { I::HAS_AES && !C::SMALL_CODE } {
            if self.room.keys.is_shared() {
                keys.shared = Some(InRegisters::new(isa, self.key, C::SLOTS[0]));
            }
        }

        if const { I::X4::REGISTERS > 1 && G * I::X4::REGISTERS >= 4 && !C::SMALL_CODE } {
            run_common_front::<C, N, _, _, G>(&keys, &mut state, buffers);
        }
        let longest = buffers.iter().fold(0, |most, quad| quad.longest.max(most));
        let first = buffers
            .iter()
            .fold(longest, |least, quad| quad.shortest.min(least));
        let mut ends = Ends {
            quads,
            indices,
            first,
        };
        if const { I::X4::REGISTERS > 1 || G == 1 } {
            for offset in offsets(longest) {
                let mut blocks = zero;
                unroll!(g < G, {
                    blocks.0[g] = load_blocks(isa, &buffers[g], offset)
                });
                blocks = keys.step::<C, N>(&mut state, blocks);
                ends.save(state, buffers, offset + BLOCK);
                if const { B::IS_WRITTEN } {
                    unroll!(g < G, {
                        store_blocks(blocks.0[g], &mut buffers[g], offset)
                    });
                }
            }
            return;
        }

        // Pass `n` of this loop stores tiles `n - 2`, steps through tiles `n - 1` and loads tiles `n`.
        // A quarter of the moves follows each step, so that they run beside its AES rounds.
        let mut tiles = [[zero; QUAD]; 2];
        let [mut stepping, mut moving] = tiles.each_mut();
        for n in 0..longest.div_ceil(TILE) + 2 {
            for column in 0..QUAD {
                let offset = n.wrapping_sub(1).wrapping_mul(TILE) + column * BLOCK;
                if offset < longest {
                    let output = keys.step::<C, N>(&mut state, stepping[column]);
                    if const { B::IS_WRITTEN } {
                        stepping[column] = output;
                    }
                    ends.save(state, buffers, offset + BLOCK);
                }
                for g in column * (G / QUAD)..(column + 1) * (G / QUAD) {
                    if B::IS_WRITTEN && n >= 2 && (n - 2) * TILE < buffers[g].longest {
                        let tile = [
                            moving[0].0[g],
                            moving[1].0[g],
                            moving[2].0[g],
                            moving[3].0[g],
                        ];
                        store_tile(tile, &mut buffers[g], (n - 2) * TILE);
                    }
                    if n * TILE < buffers[g].longest {
                        let tile = load_tile(isa, &buffers[g], n * TILE);
                        unroll!(column < QUAD, { moving[column].0[g] = tile[column] });
                    }
                }
            }
            (stepping, moving) = (moving, stepping);
        }
    }
}

/// Takes all but the last of the blocks that every lane has. No lane needs a check of its own here,
/// which makes long CBC messages in 256-bit registers 10 to 30% faster on Zen 5.
#[cfg_attr(optimized, inline(always))]
fn run_common_front<C: Chain<N>, const N: usize, V: Lanes, B: Buffer + Default, const G: usize>(
    keys: &Keys<'_, V, G>,
    state: &mut [Many<V, G>; N],
    buffers: &mut [QuadBuffers<B>; G],
) {
    let common = buffers
        .iter()
        .fold(usize::MAX, |least, quad| quad.in_all_lanes.min(least));
    if common < COST_OF_A_LOOP {
        return;
    }
    let (isa, len) = (state[0].isa(), common - BLOCK);
    let mut fronts: [[B; QUAD]; G] = core::array::from_fn(|_| Default::default());
    unroll!(g < G, {
        unroll!(lane < QUAD, {
            assert!(len <= buffers[g].lanes[lane].len());
            fronts[g][lane] = buffers[g].lanes[lane].take(len);
        });
        buffers[g].in_all_lanes -= len;
        buffers[g].shortest -= len;
        buffers[g].longest -= len;
    });
    for offset in offsets(len) {
        let (mut blocks, end) = (Many::<V, G>::zero(isa), offset + BLOCK);
        unroll!(g < G, {
            let mut sources = [&[][..]; QUAD];
            unroll!(lane < QUAD, {
                sources[lane] = &fronts[g][lane].input()[offset..end]
            });
            blocks.0[g] = V::gather(isa, &sources);
        });
        blocks = keys.step::<C, N>(state, blocks);
        if const { B::IS_WRITTEN } {
            unroll!(g < G, {
                unroll!(lane < QUAD, {
                    let target = &mut fronts[g][lane].output()[offset..end];
                    blocks.0[g].lane(lane).store(target);
                });
            });
        }
    }
}

struct Keys<'k, V, const G: usize> {
    own: &'k LaneKeys<'k, V, G>,
    /// If all lanes have the same key, this saves loading it in every step.
    shared: Option<InRegisters<V>>,
}

impl<V: Lanes, const G: usize> Keys<'_, V, G> {
    #[cfg_attr(optimized, inline(always))]
    fn step<C: Chain<N>, const N: usize>(
        &self,
        state: &mut [Many<V, G>; N],
        blocks: Many<V, G>,
    ) -> Many<V, G> {
        // With few registers, the blocks should be XORed into the state before the branch. With
        // many, branching first lets that XOR merge with the one of the first round key.
        if const { V::Isa::REGISTER_COUNT <= 16 } {
            C::step(self, state, blocks)
        } else if let Some(shared) = &self.shared {
            C::step(shared, state, blocks)
        } else {
            C::step(self.own, state, blocks)
        }
    }
}

impl<V: Lanes, const G: usize> Aes<Many<V, G>> for Keys<'_, V, G> {
    #[cfg_attr(optimized, inline(always))]
    fn apply(&self, slot: Slot, blocks: Many<V, G>) -> Many<V, G> {
        match &self.shared {
            Some(shared) => shared.apply(slot, blocks),
            None => self.own.apply(slot, blocks),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn encrypt_both_and_xor(&self, both: [Many<V, G>; 2], after: Many<V, G>) -> [Many<V, G>; 2] {
        match &self.shared {
            Some(shared) => shared.encrypt_both_and_xor(both, after),
            None => self.own.encrypt_both_and_xor(both, after),
        }
    }
}

/// Where the state of each message goes as it ends.
struct Ends<'q, const G: usize> {
    quads: &'q mut [Quad],
    indices: [usize; G],
    /// The length of the shortest message.
    first: usize,
}

impl<const G: usize> Ends<'_, G> {
    #[cfg_attr(optimized, inline(always))]
    fn save<V: Lanes, const N: usize>(
        &mut self,
        state: [Many<V, G>; N],
        buffers: &[QuadBuffers<impl Buffer>; G],
        end: usize,
    ) {
        if end < self.first {
            return;
        }
        unroll!(g < G, {
            if buffers[g].shortest <= end && end <= buffers[g].longest {
                let mut words = [state[0].0[g]; N];
                unroll!(word < N, { words[word] = state[word].0[g] });
                save_state(&mut self.quads[self.indices[g]], words, &buffers[g], end);
            }
        });
    }
}

/// Counting in blocks shows the compiler that no offset overflows.
#[inline(always)]
pub(super) fn offsets(len: usize) -> impl Iterator<Item = usize> {
    (0..len.min(isize::MAX as usize) / BLOCK).map(|block| block * BLOCK)
}

/// Saves the state of the lanes that have at least `end` bytes.
#[cfg_attr(optimized, inline(always))]
fn save_state<V: Lanes, const N: usize>(
    quad: &mut Quad,
    mut state: [V; N],
    buffers: &QuadBuffers<impl Buffer>,
    end: usize,
) {
    if end > buffers.shortest {
        let (before, mut running) = (quad.load::<V, N>(state[0].isa()), 0);
        for lane in 0..QUAD {
            running |= u8::from(end <= buffers.lanes[lane].len()) << lane;
        }
        unroll!(word < N, {
            state[word] = state[word].select(running, before[word])
        });
    }
    quad.store(state);
}

#[cfg_attr(optimized, inline(always))]
fn load_blocks<V: Lanes>(isa: V::Isa, buffers: &QuadBuffers<impl Buffer>, offset: usize) -> V {
    let mut blocks = [Lanes::zero(isa); QUAD];
    unroll!(lane < QUAD, {
        if let Some(block) = buffers.lanes[lane].input().get(offset..offset + BLOCK) {
            blocks[lane] = Lanes::load(isa, block);
        }
    });
    V::from_lanes(&blocks)
}

#[cfg_attr(optimized, inline(always))]
fn store_blocks<V: Lanes>(blocks: V, buffers: &mut QuadBuffers<impl Buffer>, offset: usize) {
    unroll!(lane < QUAD, {
        if let Some(block) = buffers.lanes[lane].output().get_mut(offset..offset + BLOCK) {
            blocks.lane(lane).store(block);
        }
    });
}

/// The 64 bytes from `start` of each message, as a vector for each of four steps.
#[cfg_attr(optimized, inline(always))]
fn load_tile<V: Lanes>(isa: V::Isa, buffers: &QuadBuffers<impl Buffer>, start: usize) -> [V; QUAD] {
    let (mut tile, end) = ([V::zero(isa); QUAD], start.strict_add(TILE));
    let inputs = buffers.lanes.each_ref().map(Buffer::input);
    if inputs.iter().all(|input| end <= input.len()) {
        unroll!(lane < QUAD, {
            prefetch(inputs[lane].as_ptr().wrapping_add(start + AHEAD));
            tile[lane] = V::load(isa, &inputs[lane][start..end])
        });
    } else {
        unroll!(lane < QUAD, {
            tile[lane] = V::load_partial(isa, &inputs[lane][start.min(inputs[lane].len())..]);
        });
    }
    V::transpose(tile)
}

#[cfg_attr(optimized, inline(always))]
fn store_tile<V: Lanes>(steps: [V; QUAD], buffers: &mut QuadBuffers<impl Buffer>, start: usize) {
    let (tile, end) = (V::transpose(steps), start.strict_add(TILE));
    let outputs = buffers.lanes.each_mut().map(Buffer::output);
    if outputs.iter().all(|output| end <= output.len()) {
        unroll!(lane < QUAD, {
            prefetch(outputs[lane].as_ptr().wrapping_add(start + AHEAD));
            tile[lane].store(&mut outputs[lane][start..end])
        });
    } else {
        unroll!(lane < QUAD, {
            let start = start.min(outputs[lane].len());
            tile[lane].store_partial(&mut outputs[lane][start..]);
        });
    }
}
