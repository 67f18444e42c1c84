//! The driver for chains of AES calls: parallel work comes from a message per lane.

use core::marker::PhantomData;

use super::flight::{Flight, Lane, State};
use super::parallel::WIDE;
use crate::aes::{Keys, Prepared, ROUND_KEYS, Slot};
use crate::backend::{BLOCK, InOut, Isa, Kernel, Lanes, MAX_LANES, Many};
use crate::engine::buffer::Buffer;
use crate::engine::schedule::WINDOW;
use crate::engine::{Direction, Message};
use crate::unroll::unroll;

/// What a mode does for each block, with a state of `N` words.
pub(crate) trait Step<const N: usize>: 'static {
    /// The schedules that it uses, the second one last.
    const SLOTS: &[Slot] = &[Slot::Forward];
    /// Whether it has two things or more to do at once, so that fewer lanes fill the pipeline.
    const OVERLAPS: bool = false;

    /// What it returns for associated data is not used.
    fn step<V: Lanes>(keys: Keys<'_, V>, state: &mut [V; N], block: V) -> V;
}

/// The blocks that a message has left in this pass.
struct Track<'t, B> {
    buffer: B,
    key: &'t Prepared,
    state: usize,
}

impl<'a, I: Isa, D: Direction> Flight<'_, '_, 'a, I, D> {
    /// Takes the scheduled data of every message through `S`, from the first `N` words that it kept.
    #[inline(never)]
    pub(crate) fn in_step<S: Step<N>, const N: usize>(&mut self) {
        self.pass::<S, N, InOut<'_>>(|message| message.data.reborrow());
    }

    /// The same for scheduled associated data.
    #[inline(never)]
    pub(crate) fn absorb_in_step<S: Step<N>, const N: usize>(&mut self) {
        self.pass::<S, N, &[u8]>(|message| message.ad);
    }

    #[inline(always)]
    fn pass<'t, S: Step<N>, const N: usize, B: Buffer + Default>(
        &'t mut self,
        buffer_of: impl Fn(&'t mut Message<'a, D>) -> B,
    ) {
        let Self {
            isa,
            messages,
            states,
        } = self;
        let pairs = messages.iter_mut().flatten().zip(&**states).enumerate();
        let busy = pairs.filter(|(_, (_, state))| state.span.0 < state.span.1);
        let mut tracks = busy.map(|(index, (message, state))| {
            let (key, mut buffer) = (&message.keyed.prepared, buffer_of(message));
            buffer.take(state.span.0);
            Track {
                buffer: buffer.take(state.span.1 - state.span.0),
                key,
                state: index,
            }
        });
        let Some(first) = tracks.next() else {
            return;
        };
        if states.len() == 1 {
            return run::<S, N, _, _>(*isa, &mut [first], states);
        }
        let key = first.key;
        let mut all: [_; WINDOW] = core::array::from_fn(|_| Track {
            buffer: B::default(),
            key,
            state: 0,
        });
        all[0] = first;
        let count = 1 + all[1..]
            .iter_mut()
            .zip(tracks)
            .map(|(room, track)| *room = track)
            .count();
        run::<S, N, _, _>(*isa, &mut all[..count], states);
    }
}

impl<I: Isa, D: Direction> Lane<'_, '_, I, D> {
    /// One step outside a pass.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn step<S: Step<N>, const N: usize>(
        &self,
        state: &mut [I::X1; N],
        block: I::X1,
    ) -> I::X1 {
        S::step(Keys::Shared(self.key), state, block)
    }
}

/// Runs the longest tracks at the width that suits their number, until too few are left for it.
#[inline(never)]
fn run<S: Step<N>, const N: usize, I: Isa, B: Buffer>(
    isa: I,
    mut tracks: &mut [Track<'_, B>],
    states: &mut [State],
) {
    let lanes = I::Register::LANES;
    loop {
        if !tracks.is_sorted_by(|a, b| a.buffer.len() >= b.buffer.len()) {
            sort(tracks);
        }
        let count = tracks.partition_point(|track| track.buffer.len() > 0);
        tracks = &mut tracks[..count];
        if const { I::UNROLLS && !S::OVERLAPS } {
            if count > WIDE / 2 * lanes {
                group::<S, N, I::Register, WIDE, B>(isa, tracks, states, WIDE / 2 * lanes);
                continue;
            }
        }
        if const { I::UNROLLS } {
            if count > lanes {
                group::<S, N, I::Register, { WIDE / 2 }, B>(isa, tracks, states, lanes);
                continue;
            }
        }
        if const { I::Register::LANES > 1 } {
            if count > 1 {
                group::<S, N, I::Register, 1, B>(isa, tracks, states, 1);
                continue;
            }
        }
        if let [only] = tracks {
            let (keys, stop) = (Keys::Shared(only.key), only.buffer.len());
            let step = PhantomData::<S>;
            let steps: Steps<S, N, <I::Narrow as Isa>::X1, 1, B> = Steps {
                tracks,
                states,
                keys,
                stop,
                step,
            };
            isa.narrow().run(steps);
        }
        return;
    }
}

/// An insertion sort, since the scheduler has left little to do.
#[inline(never)]
fn sort<B: Buffer>(tracks: &mut [Track<'_, B>]) {
    for mut index in 1..tracks.len() {
        while index > 0 && tracks[index - 1].buffer.len() < tracks[index].buffer.len() {
            tracks.swap(index - 1, index);
            index -= 1;
        }
    }
}

/// Runs the first tracks in `G` registers, until those left fit `narrower` lanes or others can join.
#[inline(never)]
fn group<S: Step<N>, const N: usize, R: Lanes, const G: usize, B: Buffer>(
    isa: R::Isa,
    tracks: &mut [Track<'_, B>],
    states: &mut [State],
    narrower: usize,
) {
    let width = G * R::LANES;
    let stop = tracks[if tracks.len() > width {
        width / 2
    } else {
        narrower
    }]
    .buffer
    .len();
    let count = width.min(tracks.len());
    let tracks = &mut tracks[..count];
    let first = tracks[0].key;
    let shared = S::SLOTS.is_empty() || tracks.iter().all(|track| core::ptr::eq(track.key, first));
    let owners = (!shared).then(|| core::array::from_fn(|lane| tracks[lane.min(count - 1)].key));

    let mut run = |keys: Keys<'_, Many<R, G>>| {
        isa.run(Steps::<S, N, R, G, B> {
            tracks,
            states,
            keys,
            stop,
            step: PhantomData,
        });
    };
    match &owners {
        None => run(Keys::Shared(first)),
        Some(owners) if const { S::SLOTS.len() > 1 } => {
            isa.run(WithKeys::<_, G, 2>(owners, S::SLOTS, &mut run))
        }
        Some(owners) => isa.run(WithKeys::<_, G, 1>(owners, S::SLOTS, &mut run)),
    }
}

/// Gathers the round keys of each lane into vectors, and makes a call with them.
struct WithKeys<'k, R, const G: usize, const SCHEDULES: usize>(
    &'k [&'k Prepared; WINDOW],
    &'k [Slot],
    &'k mut dyn FnMut(Keys<'_, Many<R, G>>),
);

impl<R: Lanes, const G: usize, const SCHEDULES: usize> Kernel<R::Isa>
    for WithKeys<'_, R, G, SCHEDULES>
{
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: R::Isa) {
        let Self(owners, slots, call) = self;
        let mut schedules = [[Many::<R, G>::zero(isa); ROUND_KEYS]; SCHEDULES];
        for (schedule, &slot) in schedules.iter_mut().zip(slots) {
            for (g, owners) in owners.chunks_exact(R::LANES).enumerate().take(G) {
                for round in owners[0].rounds() {
                    let mut blocks = [Lanes::zero(isa); MAX_LANES];
                    for lane in 0..R::LANES {
                        blocks[lane] = Lanes::load(isa, &owners[lane].schedule(slot)[round]);
                    }
                    schedule[round].0[g] = R::from_lanes(&blocks);
                }
            }
        }
        call(Keys::PerLane {
            schedules: &schedules,
            long: owners[0].is_long(),
        });
    }
}

/// Takes up to `stop` bytes of each track. They are sorted, so lanes finish from the last on.
struct Steps<'k, 't, S, const N: usize, R, const G: usize, B> {
    tracks: &'k mut [Track<'t, B>],
    states: &'k mut [State],
    keys: Keys<'k, Many<R, G>>,
    stop: usize,
    step: PhantomData<S>,
}

impl<S: Step<N>, const N: usize, R: Lanes, const G: usize, B: Buffer> Kernel<R::Isa>
    for Steps<'_, '_, S, N, R, G, B>
{
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: R::Isa) {
        let Self {
            tracks,
            states,
            keys,
            stop,
            ..
        } = self;
        let zero = Many::<R, G>::zero(isa);
        let mut words = [zero; N];
        for (g, tracks) in tracks.chunks(R::LANES).enumerate().take(G) {
            for word in 0..N {
                let mut blocks = [Lanes::zero(isa); MAX_LANES];
                for lane in 0..R::LANES {
                    let track = &tracks[lane.min(tracks.len() - 1)];
                    blocks[lane] = Lanes::load(isa, &states[track.state].words[word]);
                }
                words[word].0[g] = R::from_lanes(&blocks);
            }
        }
        let mut state = words;

        let steps = if R::TRANSPOSES { R::LANES } else { 1 };
        let mut tile = [zero; MAX_LANES];
        let (mut live, mut offset) = (tracks.len(), 0);
        let mut next_end = tracks[live - 1].buffer.len().min(stop);
        while offset < stop {
            let start = offset;
            gather(tracks, start, &mut tile);
            for block in &mut tile[..steps] {
                *block = S::step(keys, &mut state, *block);
                offset += BLOCK;
                if offset == next_end {
                    words = state;
                    while live > 0 && tracks[live - 1].buffer.len().min(stop) == offset {
                        live -= 1;
                        retire(&words, live, &mut states[tracks[live].state]);
                    }
                    if live == 0 {
                        break;
                    }
                    next_end = tracks[live - 1].buffer.len().min(stop);
                }
            }
            scatter(tracks, start..offset, &tile);
        }
        for track in tracks {
            track.buffer.take(stop);
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn retire<R: Lanes, const G: usize, const N: usize>(
    words: &[Many<R, G>; N],
    lane: usize,
    state: &mut State,
) {
    for word in 0..N {
        words[word].lane(lane).store(&mut state.words[word]);
    }
}

/// Reads the next block of each track, or with transposes the next register's worth.
#[cfg_attr(optimized, inline(always))]
fn gather<R: Lanes, const G: usize, B: Buffer>(
    tracks: &[Track<'_, B>],
    offset: usize,
    tile: &mut [Many<R, G>; MAX_LANES],
) {
    let isa = tile[0].isa();
    for g in 0..G {
        let mut rows = [R::zero(isa); MAX_LANES];
        let mut blocks = [Lanes::zero(isa); MAX_LANES];
        unroll!(lane < R::LANES, {
            if let Some(track) = tracks.get(g * R::LANES + lane) {
                let input = track.buffer.input();
                if const { !R::TRANSPOSES } {
                    if let Some(block) = input.get(offset..offset + BLOCK) {
                        blocks[lane] = Lanes::load(isa, block);
                    }
                } else if let Some(row) = input.get(offset..offset + R::BYTES) {
                    rows[lane] = R::load(isa, row);
                } else if offset < input.len() {
                    rows[lane] = R::load_partial(isa, &input[offset..]);
                }
            }
        });
        if const { R::TRANSPOSES } {
            let columns = R::transpose(rows);
            unroll!(step < R::LANES, { tile[step].0[g] = columns[step] });
        } else {
            tile[0].0[g] = R::from_lanes(&blocks);
        }
    }
}

/// The reverse of [`gather`], for the bytes in `span`.
#[cfg_attr(optimized, inline(always))]
fn scatter<R: Lanes, const G: usize, B: Buffer>(
    tracks: &mut [Track<'_, B>],
    span: core::ops::Range<usize>,
    tile: &[Many<R, G>; MAX_LANES],
) {
    if const { !B::IS_WRITTEN } {
        return;
    }
    for g in 0..G {
        let mut rows = [tile[0].0[g]; MAX_LANES];
        if const { R::TRANSPOSES } {
            rows = R::transpose([tile[0].0[g], tile[1].0[g], tile[2].0[g], tile[3].0[g]]);
        }
        unroll!(lane < R::LANES, {
            if let Some(track) = tracks.get_mut(g * R::LANES + lane) {
                let output = track.buffer.output();
                let end = span.end.min(output.len());
                if const { !R::TRANSPOSES } {
                    if let Some(block) = output.get_mut(span.start..span.start + BLOCK) {
                        rows[0].lane(lane).store(block);
                    }
                } else if span.start + R::BYTES <= end {
                    rows[lane].store(&mut output[span.start..end]);
                } else if span.start < end {
                    rows[lane].store_partial(&mut output[span.start..end]);
                }
            }
        });
    }
}
