//! The driver for chains, in which each AES call waits for the one before.
//!
//! One chain cannot fill the AES units, so each message of a batch takes a lane. In plain form:
//!
//! ```text
//! for message in batch:
//!     for block in message.range:
//!         block = step(message.key, message.saved_words, block)
//! ```
//!
//! The driver swaps the two loops. A message keeps its lane throughout, so nothing is sorted or moved.
//! [`Plan`] chooses the quads for each call of [`ChainLoop`].

use core::marker::PhantomData;
use core::ops::Range;

use arrayvec::ArrayVec;

use super::WIDE;
use super::batch::{Batch, Messages};
use super::chain_loop::{ChainLoop, QuadBuffers, offsets};
use super::message::BatchMessage;
use super::plan::{COST_OF_A_LOOP, Leg, Plan};
use super::room::{QUAD, QUADS, Quad, Room, Source, key_of};
use crate::aes::{Aes, InRegisters, LaneKeys, Slot};
use crate::backend::{BLOCK, InOut, Isa, Lanes, Many};
use crate::engine::buffer::Buffer;
use crate::engine::{Direction, Message};

/// What a mode does for each block, with the first `N` saved words as its state.
pub trait Chain<const N: usize>: 'static {
    /// The schedules that it uses, [`Slot::Second`] last.
    const SLOTS: &[Slot] = &[Slot::Forward];
    /// Whether a step has two things or more to do at once, so that fewer lanes fill the pipeline.
    const OVERLAPS: bool = false;
    /// Whether to compile fewer loops, at some cost to batches that do not fill the widest.
    const SMALL_CODE: bool = false;

    /// Gives the output block, which an absorbing pass drops.
    fn step<V: Lanes>(aes: &(impl Aes<V> + ?Sized), state: &mut [V; N], block: V) -> V;
}

impl<'a, I: Isa, D: Direction> Batch<'_, '_, 'a, I, D> {
    /// Takes the range of each message's data through `C`, and writes the output.
    #[cfg_attr(optimized, inline(always))]
    pub fn run_chains<C: Chain<N>, const N: usize>(&mut self) {
        self.pass::<C, N, Data>();
    }

    /// Takes the range of each message's associated data through `C`.
    #[cfg_attr(optimized, inline(always))]
    pub fn absorb_ad<C: Chain<N>, const N: usize>(&mut self) {
        self.pass::<C, N, Ad>();
    }

    /// Takes the range of each message's plaintext through `C`. When decrypting, that is the output.
    #[cfg_attr(optimized, inline(always))]
    pub fn absorb_plaintext<C: Chain<N>, const N: usize>(&mut self) {
        self.pass::<C, N, Plaintext>();
    }

    #[cfg_attr(optimized, inline(always))]
    fn pass<C: Chain<N>, const N: usize, P: Pass>(&mut self) {
        let bytes = self.bytes_in_ranges[P::SOURCE as usize].take();
        let mut has_more = bytes > 0;
        if let Some(room) = &mut self.room
            && self.messages.len() > without_lanes::<I>()
            && bytes >= without_lanes::<I>() * 2 * COST_OF_A_LOOP
        {
            has_more = run_together::<C, N, P, I, D>(self.isa, self.messages, room);
        }
        if !has_more {
            return;
        }
        // What is left runs two messages at a time, each in one-lane vectors. When the shorter of the
        // two ends, the next message takes its place.
        let (mut unfinished, is_single) = (None, self.room.is_none());
        for message in self.messages() {
            let mut next = Rest::of::<P>(message);
            if next.range.is_empty() {
                continue;
            }
            if is_single || without_lanes::<I>() == 1 {
                next.finish::<C, N, P>();
                continue;
            }
            if let Some(mut earlier) = unfinished.take() {
                next.advance_with::<C, N, P>(&mut earlier);
                if next.range.is_empty() {
                    next = earlier;
                }
            }
            unfinished = Some(next);
        }
        if let Some(last) = unfinished {
            last.finish::<C, N, P>();
        }
    }
}

/// How many chains can run side by side with no set-up, each in registers of its own.
const fn without_lanes<I: Isa>() -> usize {
    if I::HAS_AES { 2 } else { 1 }
}

impl<I: Isa, D: Direction> BatchMessage<'_, '_, I, D> {
    /// One step of this message alone.
    #[cfg_attr(optimized, inline(always))]
    pub fn step<C: Chain<N>, const N: usize>(&self, state: &mut [I::X1; N], block: I::X1) -> I::X1 {
        C::step(self.key, state, block)
    }
}

/// Which bytes of a message a pass goes over.
trait Pass {
    const SOURCE: Source;
    type Buffer<'b>: Buffer + Default;

    fn all<'b, D: Direction>(message: &'b mut Message<'_, D>) -> Self::Buffer<'b>;

    #[inline(always)]
    fn part<'b, D: Direction>(
        message: &'b mut Message<'_, D>,
        range: Range<usize>,
    ) -> Self::Buffer<'b> {
        let mut buffer = Self::all(message);
        buffer.take(range.start);
        buffer.take(range.len())
    }
}

struct Data;
struct Ad;
struct Plaintext;

impl Pass for Data {
    const SOURCE: Source = Source::Data;
    type Buffer<'b> = InOut<'b>;

    #[inline(always)]
    fn all<'b, D: Direction>(message: &'b mut Message<'_, D>) -> InOut<'b> {
        message.data.reborrow()
    }
}

impl Pass for Ad {
    const SOURCE: Source = Source::Ad;
    type Buffer<'b> = &'b [u8];

    #[inline(always)]
    fn all<'b, D: Direction>(message: &'b mut Message<'_, D>) -> &'b [u8] {
        message.ad
    }
}

impl Pass for Plaintext {
    const SOURCE: Source = Source::Data;
    type Buffer<'b> = &'b [u8];

    #[inline(always)]
    fn all<'b, D: Direction>(message: &'b mut Message<'_, D>) -> &'b [u8] {
        message.plaintext()
    }
}

/// A message, and the bytes that it has left in this pass.
struct Rest<'m, 'a, I, D: Direction> {
    message: BatchMessage<'m, 'a, I, D>,
    range: Range<usize>,
}

impl<'m, 'a, I: Isa, D: Direction> Rest<'m, 'a, I, D> {
    #[inline(always)]
    fn of<P: Pass>(message: BatchMessage<'m, 'a, I, D>) -> Self {
        let range = message.take_range(P::SOURCE);
        Self { message, range }
    }

    /// Runs both until the shorter ends.
    #[cfg_attr(optimized, inline(always))]
    fn advance_with<C: Chain<N>, const N: usize, P: Pass>(&mut self, other: &mut Self) {
        let (isa, len) = (self.message.isa, self.range.len().min(other.range.len()));
        let keys = [self.message.key, other.message.key];
        let mut states = [self.message.restore(), other.message.restore()];
        let mut buffers = [self.take::<P>(len), other.take::<P>(len)];
        for offset in offsets(buffers[0].len().min(buffers[1].len())) {
            step_at::<C, N, I::X1>(isa, keys[0], &mut states[0], &mut buffers[0], offset);
            step_at::<C, N, I::X1>(isa, keys[1], &mut states[1], &mut buffers[1], offset);
        }
        drop(buffers);
        self.message.save(states[0]);
        other.message.save(states[1]);
    }

    #[inline(always)]
    fn take<P: Pass>(&mut self, len: usize) -> P::Buffer<'_> {
        let start = self.range.start;
        self.range.start += len;
        P::part(self.message.inner, start..start + len)
    }

    #[cfg_attr(optimized, inline(always))]
    fn finish<C: Chain<N>, const N: usize, P: Pass>(mut self) {
        let (isa, key) = (self.message.isa, self.message.key);
        let mut state = self.message.restore().map(|word| Many([word]));
        let mut buffer = self.take::<P>(self.range.len());
        if const { I::HAS_AES } {
            for offset in offsets(buffer.len()) {
                step_at::<C, N, _>(isa, key, &mut state, &mut buffer, offset);
            }
        } else {
            // Without AES instructions, a round key costs much to load.
            let first = InRegisters::new(isa, key, C::SLOTS.first().copied().unwrap_or_default());
            let last = match C::SLOTS {
                [_, second] => &InRegisters::new(isa, key, *second),
                _ => &first,
            };
            let aes = &LaneKeys::of([&first, last]);
            for offset in offsets(buffer.len()) {
                step_at::<C, N, _>(isa, aes, &mut state, &mut buffer, offset);
            }
        }
        drop(buffer);
        self.message.save(state.map(|Many([word])| word));
    }
}

#[cfg_attr(optimized, inline(always))]
fn step_at<C: Chain<N>, const N: usize, V: Lanes>(
    isa: V::Isa,
    aes: &(impl Aes<V> + ?Sized),
    state: &mut [V; N],
    buffer: &mut impl Buffer,
    offset: usize,
) {
    let output = C::step(aes, state, V::load(isa, &buffer.input()[offset..]));
    if let Some(target) = buffer.output().get_mut(offset..offset + BLOCK) {
        output.store(target);
    }
}

/// The sum of the widths, in quads, for which `C` has a loop.
const fn widths<C: Chain<N>, const N: usize, I: Isa>() -> usize {
    let registers = I::X4::REGISTERS;
    let fits = I::REGISTER_COUNT > 16 || !C::OVERLAPS;
    let widest = if fits { WIDE } else { WIDE / 2 } / registers;
    match (I::HAS_AES, C::SMALL_CODE) {
        (false, _) => 1,
        (true, true) => widest,
        (true, false) => widest | (WIDE / 2 / registers) | 1,
    }
}

/// Runs ranges side by side while that pays. Says whether any range has bytes left.
#[inline(never)]
fn run_together<C: Chain<N>, const N: usize, P: Pass, I: Isa, D: Direction>(
    isa: I,
    messages: &mut Messages<'_, '_, D>,
    room: &mut Room<I>,
) -> bool {
    let loops = const { widths::<C, N, I>() };
    let mut plan = Plan::new(&room.quads, P::SOURCE, loops, without_lanes::<I>());
    let key = key_of(messages[0]);
    while let Some(leg) = &plan.next(&room.quads) {
        room.gather_keys(isa, messages, C::SLOTS);
        let mut buffers = ArrayVec::new();
        take_buffers::<P, D>(messages, &room.quads, leg, &mut buffers);
        macro_rules! enter_if_width_is {
            ($($width:literal),*) => {$(
                if const { widths::<C, N, I>() & $width != 0 } {
                    if leg.width == $width {
                        let residue = isa.enter(ChainLoop::<C, N, _, _, $width> {
                            room,
                            key,
                            quads: &leg.quads,
                            buffers: &mut buffers,
                            chain: PhantomData,
                        });
                        room.residue.include(residue);
                    }
                }
            )*};
        }
        enter_if_width_is!(1, 2, 4, 8);
    }
    plan.has_more()
}

/// Takes the leg's bytes off the front of its ranges. Idle places in the loop get empty buffers.
#[inline(never)]
fn take_buffers<'b, P: Pass, D: Direction>(
    messages: &'b mut Messages<'_, '_, D>,
    quads: &[Quad],
    leg: &Leg,
    buffers: &mut ArrayVec<QuadBuffers<P::Buffer<'b>>, QUADS>,
) {
    let (mut by_quad, mut passed) = (messages.chunks_mut(QUAD), 0);
    for &index in &leg.quads {
        let mut quad = by_quad.nth(index - passed).unwrap_or_default().iter_mut();
        let lanes_used = quad.len();
        passed = index + 1;
        let (mut shortest, mut longest) = (usize::MAX, 0);
        let lanes = core::array::from_fn(|lane| {
            let Some(message) = quad.next() else {
                return P::Buffer::default();
            };
            let buffer = P::part(message, quads[index].advance(P::SOURCE, lane, leg.bytes));
            (shortest, longest) = (shortest.min(buffer.len()), longest.max(buffer.len()));
            buffer
        });
        buffers.push(QuadBuffers {
            in_all_lanes: if lanes_used == QUAD { shortest } else { 0 },
            lanes,
            shortest,
            longest,
        });
    }
    while buffers.len() < leg.width {
        buffers.push(QuadBuffers::idle());
    }
}
