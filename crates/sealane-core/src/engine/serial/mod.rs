//! The driver for ciphers whose state is serial: parallel work comes from a message per lane.
//!
//! A *group* of four, two or one messages runs from set-up to tag with its state in registers.

mod cipher;
mod ends;
mod group;
mod parts;
mod saved;
mod staged;
mod stream;
mod walk;
mod words;

pub use cipher::{Cipher, TagInput};
pub use staged::Stages;
pub use stream::Stream;
pub use words::Words;

use core::marker::PhantomData;

use super::any_width::AnyWidth;
use super::{Direction, Kernels, Message, Queue, Runner, Work, WorkQueue};
use crate::backend::{Backend, Degree, Isa, Kernel, Lanes, Residue};
use crate::unroll::unroll;
use group::run_group;
use parts::enter_by_parts;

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

fn run_many<C: Cipher, D: Direction>(backend: Backend, queue: Queue<'_, '_, D>) {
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
    !I::HAS_AES || C::HAS_LONG_STEPS || !stays_in_registers::<C, Word<C, I>>()
}

/// A cipher that runs in parts goes through the message once for each. Past this length the message
/// would leave the first-level cache in between, so the parts take turns over stripes of it instead.
const LONGEST_IN_PARTS: usize = 24 * 1024;

struct Alone<'m, 'a, C, D: Direction>(&'m mut Message<'a, D>, PhantomData<C>);

impl<C: Cipher, D: Direction> AnyWidth for Alone<'_, '_, C, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run<V: Lanes>(self, isa: V::Isa) {
        run_group::<C, D, V, 1>(isa, [self.0]);
    }
}

/// Runs the queue in groups as wide as its lengths allow.
#[inline(never)]
fn run_queue<C: Cipher, D: Direction, I: Isa>(
    isa: I,
    backend: Backend,
    mut queue: Queue<'_, '_, D>,
) {
    let widest = if batches::<C, I::X4>() { 4 } else { 2 };
    if (batches::<C, I::X2>() || batches::<C, I::X4>()) && queue.len() > widest {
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
            if is_worth_a_group::<I::X2, D, 2>(&queue) {
                residue.include(isa.enter(Groups::<C, D, I::X2, 2>(&mut queue, PhantomData)));
                continue;
            }
        }
        let [message] = take_and_prefetch::<I, D, 1>(&mut queue);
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
            let group = take_and_prefetch::<V::Isa, D, N>(&mut queue);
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

#[inline(always)]
fn take_and_prefetch<'q, 'a, I: Isa, D: Direction, const N: usize>(
    queue: &mut Queue<'q, 'a, D>,
) -> [&'q mut Message<'a, D>; N] {
    let group = queue.take();
    // Without AES instructions a step takes longer than a cache miss.
    if const { !I::HAS_AES } {
        return group;
    }
    match queue.0.first_chunk::<N>() {
        Some(next) => unroll!(lane < N, { next[lane].prefetch() }),
        None => queue.iter().for_each(Message::prefetch),
    }
    group
}

/// Whether a message per lane of `V` gains anything.
///
/// Four lanes that fill sixteen registers spill. So AEGIS-256 runs in pairs on `vaes256`, which seal
/// 1.3 times as fast as four lanes on Zen 3 and Zen 5.
const fn batches<C: Cipher, V: Lanes>() -> bool {
    let is_cramped = V::Isa::REGISTER_COUNT == 16 && V::LANES > 2;
    let fills_a_register = V::Isa::HAS_AES && V::LANES >= <V::Isa as Isa>::Register::LANES;
    C::Degree::LANES == 1
        && (fills_a_register || !C::SMALL_CODE)
        && has_room::<C, V>(TEMPORARIES + is_cramped as usize)
}

/// Whether one message's state spills no more in `V` than it would in a narrower vector.
const fn stays_in_registers<C: Cipher, V: Lanes>() -> bool {
    has_room::<C, V>(TEMPORARIES)
}

/// The registers that a step needs beside the state.
const TEMPORARIES: usize = 4;

const fn has_room<C: Cipher, V: Lanes>(temporaries: usize) -> bool {
    V::REGISTERS == 1 || C::State::<V>::LEN * V::REGISTERS + temporaries <= V::Isa::REGISTER_COUNT
}

/// Whether the next `N` messages can share `V`, and would keep its lanes busy enough to beat narrower groups.
///
/// This is not only a matter of speed. A group's tags are right only if all or none of its messages have
/// data, and all or none have associated data.
#[inline(always)]
fn is_worth_a_group<V: Lanes, D: Direction, const N: usize>(queue: &Queue<'_, '_, D>) -> bool {
    /// Up to this length, the shared set-up and tag pay for any idle lanes of one register.
    const PACKET: usize = 2048;
    let Some(group) = queue.0.first_chunk::<N>() else {
        return false;
    };
    // An empty buffer wraps around to a huge number.
    let (mut data_bits, mut ad_bits, mut any_ad) = (0, 0, 0);
    for message in group {
        data_bits |= message.data.len().wrapping_sub(1);
        ad_bits |= message.ad.len().wrapping_sub(1);
        any_ad |= message.ad.len();
    }
    if V::REGISTERS == 1 && (data_bits | ad_bits < PACKET || data_bits < PACKET && any_ad == 0) {
        return true;
    }
    let all_or_none_have =
        |len: fn(&Message<'_, D>) -> usize| group.iter().filter(|m| len(m) > 0).count() % N == 0;
    all_or_none_have(|m| m.data.len())
        && all_or_none_have(|m| m.ad.len())
        && are_busy_enough::<V, D>(group)
}

/// A step in one wide register costs about 1.3 times that in a register of half the width, on Zen 3
/// and on Zen 5, and a shared set-up saves about as much as 512 bytes cost. A step in several
/// registers costs nearly as much as in each of them alone.
#[inline(always)]
fn are_busy_enough<V: Lanes, D: Direction>(group: &[&mut Message<'_, D>]) -> bool {
    let (mut busy, mut longest_ad, mut longest_data) = (0u64, 0, 0);
    for message in group {
        busy += message.weight() as u64;
        longest_ad = longest_ad.max(message.ad.len() as u64);
        longest_data = longest_data.max(message.data.len() as u64);
    }
    let lanes = V::LANES as u64;
    let idle = (longest_ad + longest_data)
        .wrapping_mul(lanes)
        .wrapping_sub(busy);
    if V::REGISTERS == 1 {
        idle <= busy / 4 + 512 * lanes
    } else if V::Isa::HAS_AES && V::LANES == V::REGISTERS && V::Isa::REGISTER_COUNT == 16 {
        // On Zen 5, a pair in one-lane registers seals a fifth faster than two lone messages from 2 KiB
        // on, and a fifth slower on packets.
        busy >= 2048 * lanes && idle <= busy / 16
    } else {
        idle <= busy / 8 + 32 * lanes
    }
}
