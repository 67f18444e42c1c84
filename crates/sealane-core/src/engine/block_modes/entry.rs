//! The way from a call to a mode's kernel.
//!
//! A mode that saves words has its `run` compiled twice for each backend: for a batch, and for one
//! message, where the words stay in registers. A batch that is too small to gain from the first goes
//! through the second. A mode that saves nothing has one kernel, which serves both.

use core::marker::PhantomData;
use core::ops::Range;

use super::Mode;
use super::batch::{Batch, Messages};
use super::room::{QUAD, Quad, Room};
use crate::aes::{HEAD_BLOCKS, Prepared};
use crate::backend::{BLOCK, Backend, CACHE_LINE, Isa, Kernel, Residue, prefetch};
use crate::engine::{Direction, Message, Queue, Work};

const fn saves<M: Mode, D: Direction>() -> bool {
    M::SAVES[D::DECRYPTS as usize]
}

const fn has_single_kernel<M: Mode, I: Isa, D: Direction>() -> bool {
    saves::<M, D>() && I::HAS_AES && !M::SMALL_CODE
}

pub(super) fn run_one<M: Mode, D: Direction>(message: &mut Message<'_, D>) {
    let backend = message.keyed.backend();
    dispatch_for!(M, backend, |isa| run_single::<M, _, D>(isa, message));
}

pub(super) fn run_many<M: Mode, D: Direction>(
    backend: Backend,
    mut queue: Queue<'_, '_, D>,
    _batch_len: usize,
) {
    prefetch_keys::<M, D>(&queue);
    let pays = saves::<M, D>() && batch_pays(&queue, M::BYTES_THAT_OVERLAP);
    if pays {
        queue.prefetch_if_packed();
    }
    // The order within one quad makes no difference.
    if pays && queue.len() > QUAD {
        queue.sort(backend);
    }
    let messages = queue.0;
    dispatch_for!(M, backend, |isa| run_several::<M, _, D>(
        isa, messages, pays
    ));
}

#[inline(always)]
fn run_single<M: Mode, I: Isa, D: Direction>(isa: I, message: &mut Message<'_, D>) {
    if const { has_single_kernel::<M, I, D>() } {
        isa.run(SingleKernel::<M, D>(message, PhantomData));
    } else {
        run_batch::<M, I, D>(isa, &mut [message]);
    }
}

#[inline(always)]
fn run_several<M: Mode, I: Isa, D: Direction>(
    isa: I,
    messages: &mut Messages<'_, '_, D>,
    batch_pays: bool,
) {
    if const { has_single_kernel::<M, I, D>() } {
        if !batch_pays {
            let mut residue = Residue::NONE;
            for message in messages {
                residue.include(isa.enter(SingleKernel::<M, D>(message, PhantomData)));
            }
            return isa.wipe(residue);
        }
    }
    run_batch::<M, I, D>(isa, messages);
}

/// Whether the kernel for batches is faster than the single kernel on one message after another.
///
/// In a batch the longest chain hides the others, but there is more to set up. The figures are from
/// CBC and CCM on Zen 5.
#[inline]
fn batch_pays<D: Direction>(queue: &Queue<'_, '_, D>, bytes_that_overlap: usize) -> bool {
    const COST_OF_A_BATCH: usize = 5 * BLOCK;
    /// With this many messages, a batch's set-up is shared enough for short chains to pay too.
    const MANY: usize = 12;
    let hidden = match queue.len() {
        ..MANY => bytes_that_overlap,
        _ => bytes_that_overlap.saturating_sub(6 * BLOCK),
    };
    let (mut sum, mut most) = (0usize, 0);
    queue.iter().any(|message| {
        let exposed = message.weight().saturating_sub(hidden);
        (sum, most) = (sum.saturating_add(exposed), most.max(exposed));
        sum - most >= COST_OF_A_BATCH
    })
}

/// With many flows the keys are not in the caches, and all of a batch's misses can overlap.
#[inline(always)]
fn prefetch_keys<M: Mode, D: Direction>(queue: &Queue<'_, '_, D>) {
    /// Two schedules and a few entries. The rest of a larger table is needed only later, if at all.
    const MOST_BLOCKS: usize = 2 * HEAD_BLOCKS + 4;
    let mut last = core::ptr::null();
    for message in queue.iter() {
        if core::ptr::eq(core::mem::replace(&mut last, message.keyed), message.keyed) {
            continue;
        }
        let fetch = |blocks: Range<usize>| {
            let start = message.keyed.tables.blocks().as_ptr().cast::<u8>();
            for line in blocks.start * BLOCK / CACHE_LINE..(blocks.end * BLOCK).div_ceil(CACHE_LINE)
            {
                prefetch(start.wrapping_add(line * CACHE_LINE));
            }
        };
        fetch(0..Prepared::blocks(M::TABLE, false).min(MOST_BLOCKS));
        if M::INVERTS && D::DECRYPTS {
            fetch(Prepared::blocks(M::TABLE, false)..Prepared::blocks(M::TABLE, true));
        }
    }
}

/// The room is in this frame, since all of a kernel's own frame is wiped whether it was used or not.
#[inline(never)]
fn run_batch<M: Mode, I: Isa, D: Direction>(isa: I, messages: &mut Messages<'_, '_, D>) {
    if const { saves::<M, D>() } {
        let mut room = Room::new();
        let mut residue = isa.enter(BatchKernel::<M, I, D>(messages, &mut room, PhantomData));
        residue.include(room.residue);
        isa.wipe(residue);
    } else {
        isa.run(RoomlessKernel::<M, D>(messages, PhantomData));
    }
}

struct BatchKernel<'b, 'q, 'a, M, I: Isa, D: Direction>(
    &'b mut Messages<'q, 'a, D>,
    &'b mut Room<I>,
    PhantomData<M>,
);

impl<M: Mode, I: Isa, D: Direction> Kernel<I> for BatchKernel<'_, '_, '_, M, I, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let Self(messages, room, _) = self;
        room.add_quads(isa, messages.len());
        M::run(isa, Batch::new(isa, messages, room));
        room.wipe(isa);
    }
}

/// The compiler sees that there is one message, so it drops the loops and keeps the words in registers.
struct SingleKernel<'b, 'a, M, D: Direction>(&'b mut Message<'a, D>, PhantomData<M>);

impl<M: Mode, I: Isa, D: Direction> Kernel<I> for SingleKernel<'_, '_, M, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let (messages, quads) = (&mut [self.0], &[Quad::filled([[0; BLOCK]; QUAD])]);
        M::run(isa, Batch::without_room(isa, messages, quads));
    }
}

/// For a mode that saves nothing, and so takes its messages one after another.
struct RoomlessKernel<'b, 'q, 'a, M, D: Direction>(&'b mut Messages<'q, 'a, D>, PhantomData<M>);

impl<M: Mode, I: Isa, D: Direction> Kernel<I> for RoomlessKernel<'_, '_, '_, M, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        M::run(isa, Batch::without_room(isa, self.0, &[]));
    }
}
