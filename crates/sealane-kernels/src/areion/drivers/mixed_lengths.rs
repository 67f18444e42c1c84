//! Areion512-MD of many messages. A lane takes the next message as soon as its own has ended.

use arrayvec::ArrayVec;
use sealane_core::backend::{BLOCK, Backend, Isa, Lanes, Residue, Single, dispatch};
use sealane_core::engine::any_width::AnyWidth;
use sealane_core::engine::schedule::{References, WINDOW};
use sealane_core::engine::{Work, WorkQueue};

use super::equal_lengths::Level;
use super::single::{Absorb, CHUNK, Chained, Chunk, chunks};
use super::width::{MAX_CHAINS, enter_wide, gather};
use super::{Digest, Inputs};
use crate::areion::hash::{INITIAL_VALUE, compress};

struct Job<'a> {
    input: &'a [u8],
    digest: &'a mut Digest,
}

impl Work for Job<'_> {
    #[inline(always)]
    fn weight(&self) -> usize {
        self.input.len()
    }

    #[inline(always)]
    fn input(&self) -> &[u8] {
        self.input
    }
}

pub(super) fn run(backend: Backend, hash: &Chained, inputs: Inputs<'_>, digests: &mut [Digest]) {
    if let Some(size) = inputs.common_size().filter(|_| digests.len() > 1) {
        let level = Level {
            hash,
            inputs,
            size,
            digests,
        };
        return dispatch!(backend, |isa| isa.wipe(enter_wide::<_, 4>(isa, level)));
    }
    for (window, digests) in digests.chunks_mut(WINDOW).enumerate() {
        let mut jobs = ArrayVec::<_, WINDOW>::new();
        for (index, digest) in digests.iter_mut().enumerate() {
            let input = inputs.get(window * WINDOW + index);
            jobs.push(Job { input, digest });
        }
        let mut order = References::default();
        order.extend(&mut jobs);
        let mut queue = WorkQueue(&mut order);
        queue.prefetch_if_packed();
        queue.sort(backend);
        dispatch!(backend, |isa| run_queue(isa, hash, queue));
    }
}

#[inline(never)]
fn run_queue<I: Isa>(isa: I, hash: &Chained, mut queue: WorkQueue<'_, Job<'_>>) {
    let mut residue = Residue::NONE;
    while !queue.is_empty() && outweighs_the_rest(&queue) {
        let [job] = queue.take();
        residue.include(Absorb::whole(hash, job.input, job.digest).enter(isa));
    }
    if !queue.is_empty() {
        residue.include(enter_wide::<I, 4>(isa, Chains { hash, queue }));
    }
    isa.wipe(residue);
}

/// Whether the first message would mostly have the lanes to itself, and so is quicker alone.
#[inline(always)]
fn outweighs_the_rest(queue: &WorkQueue<'_, Job<'_>>) -> bool {
    let mut lead = queue.0[0].weight() / 4;
    queue.iter().skip(1).all(|job| {
        lead = lead.saturating_sub(job.weight() + CHUNK);
        lead > 0
    })
}

/// What is left of the message in a lane.
#[derive(Default)]
struct Lane<'a> {
    chunks: &'a [Chunk],
    /// The padded end, which follows `chunks`.
    end: &'a [Chunk],
    digest: Option<&'a mut Digest>,
}

impl<'a> Lane<'a> {
    #[cfg_attr(optimized, inline(always))]
    fn start<I: Isa>(
        isa: I,
        hash: &Chained,
        job: &'a mut Job<'_>,
        room: &'a mut [Chunk; 2],
    ) -> Self {
        let (chunks, count) = (
            chunks(job.input),
            hash.write_end::<I::X1>(isa, job.input, room),
        );
        let (end, digest) = (&room[..count], Some(&mut *job.digest));
        let (chunks, end) = if chunks.is_empty() {
            (end, chunks)
        } else {
            (chunks, end)
        };
        Self {
            chunks,
            end,
            digest,
        }
    }
}

struct Chains<'h, 'q, 'a> {
    hash: &'h Chained,
    queue: WorkQueue<'q, Job<'a>>,
}

impl AnyWidth for Chains<'_, '_, '_> {
    #[cfg_attr(optimized, inline(always))]
    fn run<V: Lanes>(self, isa: V::Isa) {
        let Self { hash, mut queue } = self;
        let mut rooms = [[Chunk::default(); 2]; WINDOW];
        let mut rooms = rooms.iter_mut();
        let mut lanes: [Lane<'_>; MAX_CHAINS] = Default::default();
        let mut chains = [V::zero(isa); 2];
        let mut steps = 0;
        loop {
            // A lane that is chosen at run time has to be read through memory.
            let mut words = [[0; MAX_CHAINS * BLOCK]; 2];
            chains[0].store(&mut words[0]);
            chains[1].store(&mut words[1]);

            let (mut fresh, mut shortest) = (0u8, &[][..]);
            for index in 0..V::LANES {
                let lane = &mut lanes[index];
                if lane.chunks.len() > steps {
                    lane.chunks = &lane.chunks[steps..];
                } else if !lane.end.is_empty() {
                    lane.chunks = core::mem::take(&mut lane.end);
                } else {
                    if let Some(digest) = lane.digest.take() {
                        for word in 0..2 {
                            let block = Single::<V>::load(isa, &words[word][index * BLOCK..]);
                            block.store(&mut digest[word * BLOCK..]);
                        }
                    }
                    if queue.is_empty() {
                        lane.chunks = &[];
                        continue;
                    }
                    let ([job], room) = (queue.take(), rooms.next());
                    *lane = Lane::start(isa, hash, job, room.expect("a queue fits in a window"));
                    fresh |= 1 << index;
                }
                if lane.chunks.len() <= shortest.len().wrapping_sub(1) {
                    shortest = lane.chunks;
                }
            }
            steps = shortest.len();
            if steps == 0 {
                return;
            }

            // Lanes with no message repeat the work of another.
            let mut rows = [shortest; MAX_CHAINS];
            for index in 0..V::LANES {
                rows[index] = lanes[index].chunks.get(..steps).unwrap_or(shortest);
            }
            for word in 0..2 {
                chains[word] = V::splat(isa, &INITIAL_VALUE[word]).select(fresh, chains[word]);
            }
            for step in 0..steps {
                let mut chunks = [&shortest[step]; MAX_CHAINS];
                for index in 0..V::LANES {
                    chunks[index] = &rows[index][step];
                }
                chains = compress(hash.version, chains, gather(isa, &chunks));
            }
        }
    }
}
