//! A cipher in stages, with its state in memory between them.
//!
//! Streams run in stages, and so does a long message of a wide cipher, whose parts take turns. To save
//! machine code, other lone messages come this way too where stages cost them little: on the portable
//! backend, for a cipher with long steps, and for the MAC of a cipher that takes several registers.

use core::marker::PhantomData;

use super::group::{finish, load_words, start, tag_input};
use super::parts::{parts, run_by_parts};
use super::pass::Absorb;
use super::saved::{STATE_BYTES, Saved, advance, restore, save};
use super::{Word, needs_stages};
use crate::backend::{BLOCK, Backend, Degree, InOut, Isa, Kernel, Lanes, Single, dispatch};
use crate::engine::any_width::{AnyWidth, enter};
use crate::engine::buffer::MAX_CHUNK;
use crate::engine::message::store_tag;
use crate::engine::{Cipher, Words};
use crate::engine::{Decrypt, Direction, Encrypt, Keyed, Message, wipe};

/// A cipher's steps on a saved state.
pub struct Stages {
    pub(super) chunk_bytes: usize,
    pub(super) absorb: fn(Backend, &mut [u8], &[u8]),
    pub(super) encrypt: fn(Backend, &mut [u8], InOut<'_>),
    decrypt: fn(Backend, &mut [u8], InOut<'_>),
    pub(super) edge: fn(&Keyed, &mut [u8], &mut Edge<'_>),
}

impl Stages {
    pub(super) const fn of<C: Cipher>() -> Self {
        let chunk_bytes = C::RATE * C::Degree::LANES * BLOCK;
        assert!(chunk_bytes <= MAX_CHUNK);
        Self {
            chunk_bytes,
            absorb: |backend, state, ad| {
                dispatch_for!(C, backend, |isa| advance::<C, Absorb, _>(isa, state, ad));
            },
            encrypt: |backend, state, data| {
                dispatch_for!(C, backend, |isa| advance::<C, Encrypt, _>(isa, state, data));
            },
            decrypt: |backend, state, data| {
                dispatch_for!(C, backend, |isa| decrypt::<C, _>(isa, state, data));
            },
            edge: |keyed, state, edge| {
                dispatch_for!(C, keyed.backend(), |isa| run_edge::<C, _>(
                    isa, keyed, state, edge
                ));
            },
        }
    }
}

/// No stream decrypts, so this kernel exists only where whole messages need it.
#[inline(always)]
fn decrypt<C: Cipher, I: Isa>(isa: I, state: &mut [u8], data: InOut<'_>) {
    if const { needs_stages::<C, I>() } {
        advance::<C, Decrypt, I>(isa, state, data);
    } else {
        assert!(data.is_empty(), "only a MAC comes this way");
    }
}

/// The work at the ends of a stream and of its calls.
pub(super) enum Edge<'a> {
    Start {
        nonce: &'a [u8],
    },
    Keystream {
        output: &'a mut [u8],
    },
    Finish {
        lengths: (u64, u64),
        tag: &'a mut [u8],
    },
}

fn run_edge<C: Cipher, I: Isa>(isa: I, keyed: &Keyed, state: &mut [u8], edge: &mut Edge<'_>) {
    let needs_all_lanes = keyed.settings.is_mac && matches!(edge, Edge::Finish { .. });
    let work = EdgeKernel::<C>(keyed, state, edge, PhantomData);
    if const { C::MAC_MIXES_LANES } {
        if needs_all_lanes {
            let isa = C::Degree::isa(isa);
            return isa.wipe(enter::<Word<C, I>>(isa, work));
        }
    }
    run_by_parts::<C, I>(isa, work);
}

struct EdgeKernel<'a, 'e, C>(&'a Keyed, &'a mut [u8], &'a mut Edge<'e>, PhantomData<C>);

impl<C: Cipher> AnyWidth for EdgeKernel<'_, '_, C> {
    #[cfg_attr(optimized, inline(always))]
    fn run<V: Lanes>(self, isa: V::Isa) {
        let Self(keyed, saved, edge, _) = self;
        let key = load_words::<V, 1>(isa, [&keyed.key], C::KEY_BYTES);
        match edge {
            Edge::Start { nonce } => {
                let nonce = load_words::<V, 1>(isa, [nonce], C::NONCE_BYTES);
                for part in 0..parts::<C, V>() {
                    let state = start::<C, V>(key, nonce, part);
                    save::<C, V>(state, &mut saved[part * V::BYTES..]);
                }
            }
            Edge::Keystream { output } => {
                for part in 0..parts::<C, V>() {
                    let keystream = C::keystream(&restore::<C, V>(isa, &saved[part * V::BYTES..]));
                    for word in 0..C::RATE {
                        let start = (word * parts::<C, V>() + part) * V::BYTES;
                        keystream.get(word).store(&mut output[start..]);
                    }
                }
            }
            Edge::Finish { lengths, tag } => {
                let tag_input = tag_input::<V, 1>(keyed, key, [*lengths]);
                let mut sum = [Single::<V>::zero(isa); 2];
                for part in 0..parts::<C, V>() {
                    let state = restore::<C, V>(isa, &saved[part * V::BYTES..]);
                    let [first, second] = finish::<C, V>(state, tag_input);
                    sum = sum.xor([first.fold_lanes(), second.fold_lanes()]);
                }
                store_tag(sum, tag);
            }
        }
    }
}

/// One whole message, a stage at a time.
#[inline(never)]
pub(super) fn run<D: Direction>(message: &mut Message<'_, D>) {
    let Message {
        keyed, nonce, ad, ..
    } = *message;
    let stages = keyed
        .kernels
        .stages
        .as_ref()
        .expect("every serial cipher has stages");
    let Saved(state) = &mut Saved([0; STATE_BYTES]);
    let (lengths, tag) = (
        (ad.len() as u64, message.data.len() as u64),
        &mut [0; 2 * BLOCK],
    );

    (stages.edge)(keyed, state, &mut Edge::Start { nonce });
    if !ad.is_empty() {
        (stages.absorb)(keyed.backend(), state, ad);
    }
    let pass = if D::DECRYPTS {
        stages.decrypt
    } else {
        stages.encrypt
    };
    pass(keyed.backend(), state, message.data.reborrow());
    (stages.edge)(keyed, state, &mut Edge::Finish { lengths, tag });
    dispatch!(keyed.backend(), |isa| isa
        .narrow()
        .run(Conclude(message, tag)));
    wipe(state);
    wipe(tag);
}

struct Conclude<'m, 'a, D: Direction>(&'m mut Message<'a, D>, &'m [u8; 2 * BLOCK]);

impl<D: Direction, I: Isa> Kernel<I> for Conclude<'_, '_, D> {
    #[cfg_attr(optimized, inline(always))]
    fn run(self, isa: I) {
        let Self(message, tag) = self;
        D::conclude(
            message,
            [I::X1::load(isa, tag), I::X1::load(isa, &tag[BLOCK..])],
        );
    }
}
