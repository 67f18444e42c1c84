//! The messages that go through a mode together.

use core::cell::Cell;
use core::marker::PhantomData;

use super::message::BatchMessage;
use super::room::{Quad, Room};
use crate::aes::{Aes, Slot};
use crate::backend::{Isa, Kernel, Lanes, Many};
use crate::engine::{Direction, Message};

pub(super) type Messages<'q, 'a, D> = [&'q mut Message<'a, D>];

/// One message or more, with the same sizes of key and tag.
pub struct Batch<'b, 'q, 'a, I: Isa, D: Direction> {
    pub(super) isa: I,
    pub(super) messages: &'b mut Messages<'q, 'a, D>,
    /// Without it, messages cannot share vectors.
    pub(super) room: Option<&'b mut Room<I>>,
    /// The saved words, if there is no room.
    quads: &'b [Quad],
    /// For each source, the sum of the ranges that are set.
    pub(super) bytes_in_ranges: [Cell<usize>; 2],
}

/// Work on the first `N` saved words that is the same for every message, such as making its tag.
pub trait Stage<const N: usize>: 'static {
    const SLOTS: &[Slot] = &[Slot::Forward];

    fn apply<V: Lanes>(aes: &(impl Aes<V> + ?Sized), words: &mut [V; N]);
}

/// Fewer messages gain nothing from lanes: a vector load of words that were just saved one by one
/// has to wait until they reach the cache.
const FEWEST_ACROSS_LANES: usize = 5;

impl<'b, 'q, 'a, I: Isa, D: Direction> Batch<'b, 'q, 'a, I, D> {
    #[inline(always)]
    pub(super) fn new(
        isa: I,
        messages: &'b mut Messages<'q, 'a, D>,
        room: &'b mut Room<I>,
    ) -> Self {
        Self {
            room: Some(room),
            ..Self::without_room(isa, messages, &[])
        }
    }

    #[inline(always)]
    pub(super) fn without_room(
        isa: I,
        messages: &'b mut Messages<'q, 'a, D>,
        quads: &'b [Quad],
    ) -> Self {
        Self {
            isa,
            messages,
            room: None,
            quads,
            bytes_in_ranges: Default::default(),
        }
    }

    #[inline(always)]
    pub fn messages(&mut self) -> impl Iterator<Item = BatchMessage<'_, 'a, I, D>> {
        let (isa, bytes_in_ranges) = (self.isa, &self.bytes_in_ranges);
        let quads = self.room.as_ref().map_or(self.quads, |room| &room.quads);
        self.messages.iter_mut().enumerate().map(
            #[inline(always)]
            move |(index, inner)| BatchMessage::new(isa, inner, quads, index, bytes_in_ranges),
        )
    }

    /// Applies `S` to every message, each in a lane where that pays.
    #[cfg_attr(optimized, inline(always))]
    pub fn across_lanes<S: Stage<N>, const N: usize>(&mut self) {
        if const { I::Register::LANES > 1 } {
            if let Some(room) = &mut self.room
                && self.messages.len() >= FEWEST_ACROSS_LANES
            {
                room.gather_keys(self.isa, self.messages, S::SLOTS);
                let work = AcrossLanes::<S, N, I>(room, PhantomData);
                let residue = self.isa.enter(work);
                return room.residue.include(residue);
            }
        }
        for mut message in self.messages() {
            let mut words = message.restore();
            S::apply(message.key, &mut words);
            message.save(words);
        }
    }
}

struct AcrossLanes<'r, S, const N: usize, I: Isa>(&'r mut Room<I>, PhantomData<S>);

impl<S: Stage<N>, const N: usize, I: Isa> Kernel<I> for AcrossLanes<'_, S, N, I> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let Self(room, _) = self;
        for (index, quad) in room.quads.iter_mut().enumerate() {
            let mut words = quad.load::<Many<I::X4, 1>, N>(isa);
            S::apply(&room.keys.of_quads([index], S::SLOTS), &mut words);
            quad.store(words);
        }
    }
}
