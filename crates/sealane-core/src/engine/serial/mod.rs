//! The driver for ciphers whose state is serial: parallel work comes from a message per lane.
//!
//! A *group* of four, two or one messages runs from set-up to tag with its state in registers.

mod cipher;
mod ends;
mod group;
mod large;
mod next_window;
mod outputs;
mod parts;
mod pass;
mod pieces;
mod prefetch;
mod saved;
mod staged;
mod steps;
mod stream;
mod walk;
mod words;
mod worth;

pub use cipher::{Cipher, TagInput};
pub use staged::Stages;
pub use stream::Stream;
pub use words::Words;

use core::marker::PhantomData;

use super::any_width::AnyWidth;
use super::{Direction, Kernels, Message, Queue, Runner, Work, WorkQueue};
use crate::backend::{Backend, ByLane, Degree, Isa, Kernel, Lanes, Residue};
use group::run_group;
use large::{may_be_large, may_wait_for_memory, run_window_of_large};
use parts::enter_by_parts;
use prefetch::prefetch_next;
use worth::{batches, is_worth_a_group, is_worth_sorting, may_group, may_repeat, suits_registers};

impl Kernels {
    pub const fn serial<C: Cipher>() -> Self {
        Self {
            encrypt: Runner {
                one: run_one::<C, _>,
                many: run_many::<C, _>,
            },
            decrypt: Runner {
                one: run_one::<C, _>,
                many: run_many::<C, _>,
            },
            stages: Some(Stages::of::<C>()),
            prepare: None,
            table_blocks: 0,
        }
    }
}

/// The vector that holds one message of `C`, and the instruction set that runs it.
type Word<C, I> = <<C as Cipher>::Degree as Degree>::Word<IsaFor<C, I>>;
type IsaFor<C, I> = <<C as Cipher>::Degree as Degree>::Isa<I>;

fn run_one<C: Cipher, D: Direction>(message: &mut Message<'_, D>) {
    dispatch_for!(C, message.keyed.backend(), |isa| isa.wipe(enter_alone::<
        C,
        _,
        _,
    >(
        isa, message
    )));
}

fn run_many<C: Cipher, D: Direction>(backend: Backend, queue: Queue<'_, '_, D>, batch_len: usize) {
    if const { may_wait_for_memory::<C>() } && may_be_large(batch_len) && backend.has_aes() {
        return run_window_of_large(backend, queue, batch_len, run_on_backend::<C, D>);
    }
    run_on_backend::<C, D>(backend, queue);
}

#[inline(always)]
fn run_on_backend<C: Cipher, D: Direction>(backend: Backend, queue: Queue<'_, '_, D>) {
    dispatch_for!(C, backend, |isa| run_queue::<C, _, _>(isa, backend, queue));
}

#[inline(always)]
fn enter_alone<C: Cipher, D: Direction, I: Isa>(isa: I, message: &mut Message<'_, D>) -> Residue {
    if const { !needs_stages::<C, I>() && Word::<C, I>::REGISTERS == 1 } {
        return enter_by_parts::<C, I>(isa, Alone::<C, D>(message, PhantomData));
    } else if const { I::HAS_AES && !C::HAS_LONG_STEPS } {
        let is_short = !needs_stages::<C, I>() || message.weight() <= LONGEST_IN_PARTS;
        if is_short && !message.keyed.settings.is_mac {
            return enter_by_parts::<C, I>(isa, Alone::<C, D>(message, PhantomData));
        }
    }
    staged::run(message);
    Residue::NONE
}

/// Whether some whole messages with data run in stages.
const fn needs_stages<C: Cipher, I: Isa>() -> bool {
    !I::HAS_AES || C::HAS_LONG_STEPS || !suits_registers::<C, Word<C, I>>()
}

/// A cipher that runs in parts goes through the message once for each. Past this length the message
/// would leave the first-level cache in between, so the parts take turns over stripes of it instead.
const LONGEST_IN_PARTS: usize = 24 * 1024;

struct Alone<'m, 'a, C, D: Direction>(&'m mut Message<'a, D>, PhantomData<C>);

impl<C: Cipher, D: Direction> AnyWidth for Alone<'_, '_, C, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run<V: Lanes>(self, isa: V::Isa) {
        run_group::<C, D, V, 1>(isa, ByLane::new([self.0]));
    }
}

/// Runs the queue in groups as wide as its lengths allow.
#[inline(never)]
fn run_queue<C: Cipher, D: Direction, I: Isa>(
    isa: I,
    backend: Backend,
    mut queue: Queue<'_, '_, D>,
) {
    let may_group = may_group::<C, I, D>(&queue);
    if may_group {
        queue.prefetch_if_packed();
    }
    if may_group && is_worth_sorting::<C, I, D>(&queue) {
        queue.sort(backend);
    }
    let mut residue = Residue::NONE;
    while !queue.is_empty() {
        if const { batches::<C, I::X4>() } {
            if is_worth_a_group::<I::X4, D, 4>(&queue) {
                residue.include(isa.enter(Groups::<C, D, I::X4, 4>(&mut queue, PhantomData)));
                continue;
            }
        }
        if const { batches::<C, I::X2>() && I::HAS_AES } {
            if may_group && is_worth_a_group::<I::X2, D, 2>(&queue) {
                residue.include(isa.enter(Groups::<C, D, I::X2, 2>(&mut queue, PhantomData)));
                continue;
            }
        }
        let [message] = queue.take();
        prefetch_next::<C, I, D, 1>(&queue);
        residue.include(enter_alone::<C, D, I>(isa, message));
    }
    isa.wipe(residue);
}

/// Runs groups of `N` messages off the front of the queue: the first, and more while they are worth it.
struct Groups<'r, 'q, 'a, C, D: Direction, V, const N: usize>(
    &'r mut Queue<'q, 'a, D>,
    PhantomData<(C, V)>,
);

impl<C: Cipher, D: Direction, V: Lanes, const N: usize> Kernel<V::Isa>
    for Groups<'_, '_, '_, C, D, V, N>
{
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: V::Isa) {
        let mut queue = WorkQueue(core::mem::take(&mut self.0.0));
        loop {
            let group = queue.take_group(may_repeat::<V>());
            prefetch_next::<C, V::Isa, D, N>(&queue);
            let wider_may_follow = const { N < 4 && batches::<C, <V::Isa as Isa>::X4>() };
            let goes_on = !wider_may_follow && is_worth_a_group::<V, D, N>(&queue);
            run_group::<C, D, V, N>(isa, group);
            if !goes_on {
                break;
            }
        }
        *self.0 = queue;
    }
}
