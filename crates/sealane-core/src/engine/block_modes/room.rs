//! The memory in which a batch works: each message's saved words, and its round keys.
//!
//! Both are laid out by the *quad*, which is four messages in a row. The same word of a quad's
//! messages is then one vector, which is one, two or four registers.

use core::cell::Cell;
use core::ops::Range;
use core::ptr;

use arrayvec::ArrayVec;

use super::batch::Messages;
use crate::aes::{LaneKeys, Prepared, ROUND_KEYS, RoundKeys, Slot};
use crate::backend::{BLOCK, Block, Isa, Kernel, Lanes, MAX_LANES, Residue};
use crate::engine::schedule::WINDOW;
use crate::engine::{Direction, Message};
use crate::unroll::unroll;

pub(super) const QUAD: usize = MAX_LANES;
pub(super) const QUADS: usize = WINDOW / QUAD;
/// The most words that a message can save.
const WORDS: usize = 5;

/// The buffer that a range is in.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Ad,
    Data,
}

/// It has cells so that the views of its four messages can exist together.
#[repr(C, align(64))]
pub(super) struct Quad {
    words: [Cell<[Block; QUAD]>; WORDS],
    /// For each source and lane, the start and length of the bytes for the next chain.
    ranges: [[Cell<(usize, usize)>; QUAD]; 2],
}

impl Quad {
    #[inline(always)]
    pub(super) fn filled(word: [Block; QUAD]) -> Self {
        Self {
            words: core::array::from_fn(|_| Cell::new(word)),
            ranges: [const { [const { Cell::new((0, 0)) }; QUAD] }; 2],
        }
    }

    #[inline(always)]
    pub(super) fn word(&self, word: usize, lane: usize) -> &Cell<Block> {
        &self.words[word].as_array_of_cells()[lane]
    }

    /// The first `N` words of all four messages.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn load<V: Lanes, const N: usize>(&mut self, isa: V::Isa) -> [V; N] {
        let mut words = [V::zero(isa); N];
        unroll!(word < N, {
            words[word] = V::load(isa, self.words[word].get_mut().as_flattened());
        });
        words
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn store<V: Lanes, const N: usize>(&mut self, words: [V; N]) {
        unroll!(word < N, {
            words[word].store(self.words[word].get_mut().as_flattened_mut());
        });
    }

    /// A range that ends before it starts is kept as an empty one. Gives its length.
    #[inline(always)]
    pub(super) fn set_range(&self, source: Source, lane: usize, range: Range<usize>) -> usize {
        self.ranges[source as usize][lane].set((range.start, range.len()));
        range.len()
    }

    #[inline(always)]
    pub(super) fn lengths(&self, source: Source) -> [usize; QUAD] {
        core::array::from_fn(|lane| self.ranges[source as usize][lane].get().1)
    }

    /// Takes up to `bytes` off the front of a range.
    #[inline(always)]
    pub(super) fn advance(&self, source: Source, lane: usize, bytes: usize) -> Range<usize> {
        let cell = &self.ranges[source as usize][lane];
        let (start, len) = cell.get();
        let taken = len.min(bytes);
        cell.set((start + taken, len - taken));
        start..start + taken
    }
}

/// Only what a batch uses of this is ever written, and so only that has to be wiped.
pub(super) struct Room<I: Isa> {
    pub(super) quads: ArrayVec<Quad, QUADS>,
    pub(super) keys: GatheredKeys<I::X4>,
    /// The stack that kernels within the mode's own have used. One wipe at the end covers all.
    pub(super) residue: Residue,
}

impl<I: Isa> Room<I> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            quads: ArrayVec::new(),
            keys: GatheredKeys {
                schedules: [ArrayVec::new(), ArrayVec::new()],
                slots: [None; 2],
                is_shared: false,
                is_long: false,
            },
            residue: Residue::NONE,
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn add_quads(&mut self, isa: I, messages: usize) {
        let mut word = [[0; BLOCK]; QUAD];
        zeros::<I>(isa).store(word.as_flattened_mut());
        for _ in 0..messages.div_ceil(QUAD) {
            self.quads.push(Quad::filled(word));
        }
    }

    /// Makes the round keys in these slots ready for vectors, unless they are.
    #[inline(always)]
    pub(super) fn gather_keys<D: Direction>(
        &mut self,
        isa: I,
        messages: &Messages<'_, '_, D>,
        slots: &[Slot],
    ) {
        for &slot in slots {
            if self.keys.slots[place_of(slot)] != Some(slot) {
                let residue = isa.enter(Gather(&mut self.keys, messages, slot));
                self.residue.include(residue);
            }
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn wipe(&mut self, isa: I) {
        let zero = zeros::<I>(isa);
        for quad in &mut self.quads {
            quad.store([zero; WORDS]);
            zeroize::optimization_barrier(quad);
        }
        for schedules in &mut self.keys.schedules {
            for schedule in schedules {
                *schedule = [zero; ROUND_KEYS];
                zeroize::optimization_barrier(schedule);
            }
        }
    }
}

/// Zeros that the compiler cannot see, so that it stores vectors and does not call `memset`.
#[cfg_attr(optimized, inline(always))]
fn zeros<I: Isa>(isa: I) -> I::X4 {
    I::X4::zero(isa).pinned()
}

#[inline(always)]
pub(super) fn key_of<'a, D: Direction>(message: &Message<'a, D>) -> &'a Prepared {
    message.keyed.tables.prepared()
}

/// Round keys with each message's own in its lane.
pub(super) struct GatheredKeys<V> {
    /// The forward or the inverse schedule of each quad, and then the second schedule of each.
    schedules: [ArrayVec<RoundKeys<V>, QUADS>; 2],
    slots: [Option<Slot>; 2],
    /// Whether all messages have the same key, so that the first quad's schedule serves them all.
    is_shared: bool,
    is_long: bool,
}

#[inline(always)]
fn place_of(slot: Slot) -> usize {
    usize::from(slot == Slot::Second)
}

impl<V: Lanes> GatheredKeys<V> {
    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// For slots that have been gathered.
    #[inline(always)]
    pub(super) fn of_quads<const G: usize>(
        &self,
        quads: [usize; G],
        slots: &[Slot],
    ) -> LaneKeys<'_, V, G> {
        let mut schedules = [None; 2];
        for &slot in slots {
            let all = &self.schedules[place_of(slot)];
            let mut chosen = [&all[0]; G];
            if !self.is_shared {
                unroll!(g < G, { chosen[g] = &all[quads[g]] });
            }
            schedules[place_of(slot)] = Some(chosen);
        }
        LaneKeys {
            schedules,
            long: self.is_long,
        }
    }
}

struct Gather<'g, 'q, 'a, V, D: Direction>(&'g mut GatheredKeys<V>, &'g Messages<'q, 'a, D>, Slot);

impl<'a, I: Isa, D: Direction> Kernel<I> for Gather<'_, '_, 'a, I::X4, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let Self(keys, messages, slot) = self;
        let first = key_of(messages[0]);
        keys.is_shared = (messages.iter()).all(|other| ptr::eq(other.keyed, messages[0].keyed));
        keys.is_long = first.is_long();
        keys.slots[place_of(slot)] = Some(slot);

        let schedules = &mut keys.schedules[place_of(slot)];
        let owners = if keys.is_shared {
            &messages[..1]
        } else {
            messages
        };
        for (index, quad) in owners.chunks(QUAD).enumerate() {
            let mut sources = [first.schedule(slot); QUAD];
            unroll!(lane < QUAD, {
                if let Some(message) = quad.get(lane) {
                    sources[lane] = key_of(message).schedule(slot);
                }
            });
            if index == schedules.len() {
                schedules.push([zeros::<I>(isa); ROUND_KEYS]);
            }
            let schedule = &mut schedules[index];
            for round in first.rounds() {
                schedule[round] = I::X4::gather(isa, &sources.map(|source| &source[round][..]));
            }
        }
    }
}
