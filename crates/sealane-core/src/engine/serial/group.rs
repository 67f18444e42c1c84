//! A group of messages from set-up to tag, with the state in registers throughout.

use super::parts::{lane_labels, parts};
use super::pass::Absorb;
use super::walk::{Idling, has_longest_first, walk};
use super::{Cipher, TagInput, Words};
use crate::backend::{BLOCK, ByLane, Lanes, MAX_LANES, OneLane, Single};
use crate::engine::{Direction, Keyed, Message};
use crate::unroll::{shared, unroll};

/// One message has the whole of `V`, once for each part. Several have a lane each, and then either
/// all or none must have data, and likewise associated data.
#[cfg_attr(optimized, inline(always))]
pub(super) fn run_group<C: Cipher, D: Direction, V: Lanes, const N: usize>(
    isa: V::Isa,
    mut messages: ByLane<'_, Message<'_, D>, N>,
) {
    if const { has_longest_first::<D, N>() } {
        messages.swap_if(messages[0].data.len() < messages[N - 1].data.len());
    }
    let (mut tag, mut idling) = ([V::zero(isa); 2], Idling::UNUSED);
    for part in 0..parts::<C, V>() {
        let key = load_keys::<C, V, N>(isa, &messages);
        let nonce = load_words::<V, N>(isa, messages.each(|m| m.nonce), C::NONCE_BYTES);
        let mut state = start::<C, V>(key, nonce, part);
        let ad = messages.field(|m| &mut m.ad);
        walk::<C, Absorb, V, N>(isa, &mut state, ad, part, &mut idling);
        let data = messages.field(|m| &mut m.data);
        walk::<C, D, V, N>(isa, &mut state, data, part, &mut idling);

        // Reading these only now keeps them out of the registers that the loops need.
        let key = load_keys::<C, V, N>(isa, &messages);
        let lengths = messages.each(|m| (m.ad.len() as u64, m.data.len() as u64));
        let tag_input = tag_input::<V, N>(messages[0].keyed, key, lengths);
        tag = tag.xor(finish::<C, V>(state, tag_input));
    }

    let [first, second] = tag;
    if N == 1 {
        D::conclude(&mut messages[0], [first.fold_lanes(), second.fold_lanes()]);
    } else {
        unroll!(lane < N, {
            D::conclude(&mut messages[lane], [first.lane(lane), second.lane(lane)]);
        });
    }
}

/// The first state of a message, or of one `part` of its lanes.
#[cfg_attr(optimized, inline(always))]
pub(super) fn start<C: Cipher, V: Lanes>(key: [V; 2], nonce: [V; 2], part: usize) -> C::State<V> {
    shared!(
        V::Isa,
        C::start(key, nonce, lane_labels::<C, V>(key[0].isa(), part))
    )
}

#[cfg_attr(optimized, inline(always))]
pub(super) fn finish<C: Cipher, V: Lanes>(state: C::State<V>, input: TagInput<V>) -> [V; 2] {
    shared!(V::Isa, C::finish(state, input))
}

/// Spreads a block per message over the lanes that the message has.
#[cfg_attr(optimized, inline(always))]
fn spread<V: Lanes, const N: usize>(blocks: [Single<V>; MAX_LANES]) -> V {
    if N == 1 {
        V::broadcast(blocks[0])
    } else {
        V::from_lanes(&blocks)
    }
}

#[cfg_attr(optimized, inline(always))]
fn load_keys<C: Cipher, V: Lanes, const N: usize>(
    isa: V::Isa,
    messages: &ByLane<'_, Message<'_, impl Direction>, N>,
) -> [V; 2] {
    load_words::<V, N>(isa, messages.each(|m| &m.keyed.key[..]), C::KEY_BYTES)
}

/// The keys or nonces of `N` messages, of `size` bytes each.
#[cfg_attr(optimized, inline(always))]
pub(super) fn load_words<V: Lanes, const N: usize>(
    isa: V::Isa,
    sources: [&[u8]; N],
    size: usize,
) -> [V; 2] {
    shared!(V::Isa, {
        let mut words = [V::zero(isa); 2];
        for index in 0..size / BLOCK {
            let mut blocks = sources;
            for lane in 0..N {
                blocks[lane] = &sources[lane][..size][index * BLOCK..];
            }
            words[index] = if N == 1 {
                V::broadcast(Lanes::load(isa, blocks[0]))
            } else {
                V::gather(isa, &blocks)
            };
        }
        words
    })
}

/// From the bytes of associated data and of data in each of `N` messages.
#[cfg_attr(optimized, inline(always))]
pub(super) fn tag_input<V: Lanes, const N: usize>(
    keyed: &Keyed,
    key: [V; 2],
    lengths: [(u64, u64); N],
) -> TagInput<V> {
    shared!(V::Isa, {
        let isa = key[0].isa();
        let [mut both, mut ad, mut message] = [[Lanes::zero(isa); MAX_LANES]; 3];
        for lane in 0..N {
            let (ad_bits, message_bits) = (8 * lengths[lane].0, 8 * lengths[lane].1);
            both[lane] = pair_of_lengths::<V>(isa, lengths[lane]);
            ad[lane] = OneLane::from_u64s(isa, ad_bits, 0);
            message[lane] = OneLane::from_u64s(isa, message_bits, 0);
        }
        TagInput {
            key,
            lengths: spread::<V, N>(both).shift_left(3),
            ad_bits: spread::<V, N>(ad),
            message_bits: spread::<V, N>(message),
            tag_size: keyed.tag_size(),
            is_mac: keyed.settings.is_mac,
        }
    })
}

/// One message's two lengths as a block.
///
/// Without the barriers, the compiler fetches the lengths with a load that spans several fields of the
/// message. That load waits for the stores to those fields, which slows short single calls by up to a tenth.
/// Only one-lane vectors keep the two halves apart, since wider ones lose up to 8% by it.
#[cfg_attr(optimized, inline(always))]
fn pair_of_lengths<V: Lanes>(isa: V::Isa, (ad, data): (u64, u64)) -> Single<V> {
    if const { V::LANES == 1 } {
        return Single::<V>::from_u64s(isa, ad, 0).pinned() ^ OneLane::from_u64s(isa, 0, data);
    }
    Single::<V>::from_u64s(isa, ad, data).pinned()
}
