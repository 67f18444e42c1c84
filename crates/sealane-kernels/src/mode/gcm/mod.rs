//! GCM (NIST SP 800-38D). Its model is `tests/suite/model/modes/gcm.rs` in the `sealane` crate.
//!
//! ```text
//! H  = CIPH(0)
//! J0 = IV || 00 00 00 01               if the IV has 12 bytes
//!      GHASH(IV, 0 || len(IV))         otherwise
//! C  = GCTR(inc32(J0), P)              block i of P, from 1, is XORed with CIPH(J0 + i)
//! S  = GHASH(A, C, len(A) || len(C))   Y = (Y ^ X) * H for each block X, from Y = 0
//! T  = S ^ CIPH(J0)
//! ```
//!
//! GHASH fills the last block of each of its inputs with zeros. Only the last four bytes of a counter
//! block count, and they wrap.
//!
//! `plain` does just that, for the portable backend. `overlapped` is for CPUs with AES and carry-less
//! multiplication. One message fills their registers by itself, so a batch is a loop over its
//! messages, which share the entry to the kernel and the wipe after it.

mod end;
mod gctr;
mod overlapped;
mod plain;
mod prefetch;
mod turns;

use sealane_core::aes::field::{Ghash, POWERS, Powers};
use sealane_core::aes::{ROUND_KEYS, RoundKeys, expand_key};
use sealane_core::backend::{Backend, Block, Kernel, dispatch};
use sealane_core::engine::{Kernels, Keyed, Message, Queue, Runner, WorkQueue};

use super::horner::Horner;
use super::prelude::*;

pub const KERNELS: Kernels = Kernels {
    encrypt: Runner {
        one: run_one,
        many: run_many,
    },
    decrypt: Runner {
        one: run_one,
        many: run_many,
    },
    stages: None,
    prepare: Some(prepare),
    table_blocks: TABLE_BLOCKS,
};

/// The powers of `H`, highest first, and then the round keys. All that a short message needs is
/// together at the end, in six cache lines.
const TABLE_BLOCKS: usize = POWERS + ROUND_KEYS;

/// The size of IV that is used as it is.
const USUAL_IV: usize = 12;

/// GHASH in registers `R`. Its sum is `Y`.
type Hash<'k, R> = Horner<'k, Ghash, R>;

/// A view of a key's tables.
#[derive(Clone, Copy)]
struct Key<'k> {
    powers: Powers<'k>,
    round_keys: &'k RoundKeys<Block>,
    /// Whether it is for AES-256.
    is_long: bool,
}

impl<'k> Key<'k> {
    #[inline(always)]
    fn of(keyed: &'k Keyed) -> Self {
        let table = &keyed.tables.blocks()[..TABLE_BLOCKS];
        Self {
            powers: Powers::at_start_of(table),
            round_keys: table.last_chunk().expect("the table ends with them"),
            is_long: usize::from(keyed.settings.key_size) > BLOCK,
        }
    }
}

fn prepare(keyed: &mut Keyed) {
    dispatch!(keyed.backend(), |isa| isa.run(PrepareGcm(keyed)));
}

struct PrepareGcm<'a>(&'a mut Keyed);

impl<I: Isa> Kernel<I> for PrepareGcm<'_> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let key = &self.0.key[..self.0.settings.key_size.into()];
        let table = &mut self.0.tables.blocks_mut()[..TABLE_BLOCKS];
        let (powers, round_keys) = table.split_last_chunk_mut().expect("it ends with them");
        expand_key::<I::X1>(isa, key, round_keys);
        let is_long = key.len() > BLOCK;
        if const { I::HAS_AES } {
            let h = gctr::encrypt(round_keys, is_long, I::X1::zero(isa));
            let count = overlapped::highest_power::<I::Register>();
            Ghash::fill_powers::<I::Register>(powers, Ghash::key(h), count);
        } else {
            plain::prepare(powers, round_keys, is_long);
        }
    }
}

fn run_one<D: Direction>(message: &mut Message<'_, D>) {
    let backend = message.keyed.backend();
    dispatch!(backend, |isa| isa.run(Gcm(WorkQueue(&mut [message]))));
}

fn run_many<D: Direction>(backend: Backend, mut queue: Queue<'_, '_, D>, _batch_len: usize) {
    match queue.packed_len() {
        None => sort_if_worth_it(backend, &mut queue),
        Some(len) if len <= queue.len() * LONGEST_SORTED_IF_PACKED => {
            queue.prefetch_if_packed();
            sort_if_worth_it(backend, &mut queue);
        }
        Some(len) if len > queue.len() * LONGEST_BATCHED_IF_PACKED && may_have_one_key(&queue) => {
            return queue.0.iter_mut().for_each(|message| run_one(message));
        }
        Some(_) => {}
    }
    dispatch!(backend, |isa| isa.run(Gcm(queue)));
}

/// Packed messages with a higher mean length keep their order. On Zen 5, sorting would gain them up to a
/// sixth in the caches, and lose half outside them.
const LONGEST_SORTED_IF_PACKED: usize = 128;

/// Packed messages with a higher mean length run alone. They gain nothing from sharing the entry to the
/// kernel, and a batch's prefetches would only keep the CPU from following them.
const LONGEST_BATCHED_IF_PACKED: usize = 2048;

/// Messages of like lengths take the same branches, so sorting saves mispredictions: up to a tenth of
/// the time of mixed packets on Zen 5. In a small batch, sorting costs as much as it saves. Under many
/// keys, sorting loses up to a fifth, because long messages no longer hide the wait for the tables of
/// short ones.
#[inline(always)]
fn sort_if_worth_it<D: Direction>(backend: Backend, queue: &mut Queue<'_, '_, D>) {
    const MOST_UNSORTED: usize = 8;
    if queue.len() > MOST_UNSORTED && may_have_one_key(queue) {
        queue.sort(backend);
    }
}

/// The first and the last message are a sample, since a wrong guess costs only time.
#[inline(always)]
fn may_have_one_key<D: Direction>(WorkQueue(messages): &Queue<'_, '_, D>) -> bool {
    matches!(&**messages, [first, .., last] if core::ptr::eq(first.keyed, last.keyed))
}

struct Gcm<'q, 'a, D: Direction>(Queue<'q, 'a, D>);

impl<I: Isa, D: Direction> Kernel<I> for Gcm<'_, '_, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let Self(WorkQueue(messages)) = self;
        if const { I::HAS_AES } {
            return overlapped::run::<I::Register, D>(isa, messages);
        }
        for message in messages {
            let tag = plain::crypt(Key::of(message.keyed), message);
            message.write_or_verify_tag(I::X1::load(isa, &tag));
        }
    }
}

/// The block that ends an input of GHASH, as a big-endian number.
#[inline(always)]
fn bit_lengths(first: usize, second: usize) -> u128 {
    u128::from(8 * first as u64) << 64 | u128::from(8 * second as u64)
}
