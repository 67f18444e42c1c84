//! Which messages gain from sharing a vector, given the registers that a CPU has.

use super::{Cipher, Words};
use crate::backend::{Degree, Isa, Lanes};
use crate::engine::{Direction, Message, Queue, Work};

/// Whether a message per lane of `V` gains anything.
///
/// Four lanes that fill sixteen registers spill. So AEGIS-256 runs in pairs on `vaes256`, which seal
/// 1.3 times as fast as four lanes on Zen 3 and Zen 5.
pub(super) const fn batches<C: Cipher, V: Lanes>() -> bool {
    let is_cramped = V::Isa::REGISTER_COUNT == 16 && V::LANES > 2;
    let fills_a_register = V::Isa::HAS_AES && V::LANES >= <V::Isa as Isa>::Register::LANES;
    C::Degree::LANES == 1
        && (fills_a_register || !C::SMALL_CODE)
        && has_room::<C, V>(TEMPORARIES + is_cramped as usize)
}

/// Whether one message's state spills no more in `V` than it would in a narrower vector.
pub(super) const fn suits_registers<C: Cipher, V: Lanes>() -> bool {
    has_room::<C, V>(TEMPORARIES)
}

/// Whether the state leaves no register free in any vector, so that some of its words are on the stack.
pub(super) const fn always_spills<C: Cipher, V: Lanes>() -> bool {
    V::Isa::HAS_AES && C::State::<V>::LEN >= V::Isa::REGISTER_COUNT
}

/// The registers that a step needs beside the state.
const TEMPORARIES: usize = 4;

const fn has_room<C: Cipher, V: Lanes>(temporaries: usize) -> bool {
    V::REGISTERS == 1 || C::State::<V>::LEN * V::REGISTERS + temporaries <= V::Isa::REGISTER_COUNT
}

/// A message under this length counts as a packet. Set-up and tag take so much of a packet's time
/// that sharing them pays for any idle lanes of one register.
const PACKET: usize = 2048;

/// Whether packets are better off alone than in `V`. On Zen 5, a pair in sixteen one-lane registers seals
/// longer messages a fifth faster than they run alone, and packets a fifth slower.
const fn needs_long_messages<V: Lanes>() -> bool {
    V::Isa::HAS_AES && V::LANES == V::REGISTERS && V::Isa::REGISTER_COUNT == 16
}

/// Whether three messages run in the four lanes of `V`, with the third message in two of them. In a single
/// register such a group is usually faster than a pair and a lone message. On Zen 5 the exception is HiAE,
/// which seals three uneven packets up to 8% more slowly this way.
pub(super) const fn may_repeat<V: Lanes>() -> bool {
    V::REGISTERS == 1 && V::LANES == 4
}

/// Whether any messages of the queue could gain from a group.
#[inline(always)]
pub(super) fn may_group<C: Cipher, I: Isa, D: Direction>(queue: &Queue<'_, '_, D>) -> bool {
    if const { batches::<C, I::X2>() && needs_long_messages::<I::X2>() } {
        return has_long_message(queue);
    }
    batches::<C, I::X2>() || batches::<C, I::X4>()
}

/// Whether the better groups of a sorted queue save more time than sorting costs.
#[inline(always)]
pub(super) fn is_worth_sorting<C: Cipher, I: Isa, D: Direction>(queue: &Queue<'_, '_, D>) -> bool {
    let (widest_group, most_unsorted_packets) = if batches::<C, I::X4>() {
        (4, 5)
    } else {
        (2, 4)
    };
    queue.len() > widest_group && (queue.len() > most_unsorted_packets || has_long_message(queue))
}

#[inline(always)]
fn has_long_message<D: Direction>(queue: &Queue<'_, '_, D>) -> bool {
    queue.iter().any(|message| message.weight() >= PACKET)
}

/// Whether the next `N` messages can share `V`, and would keep its lanes busy enough to beat narrower groups.
///
/// This is not only a matter of speed. A group's tags are right only if all or none of its messages have
/// data, and all or none have associated data.
#[inline(always)]
pub(super) fn is_worth_a_group<V: Lanes, D: Direction, const N: usize>(
    queue: &Queue<'_, '_, D>,
) -> bool {
    let Some(group) = queue.next_group::<N>(may_repeat::<V>()) else {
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
        && are_busy_enough::<V, D>(&group)
}

/// A step in one wide register costs about 1.3 times that in a register of half the width, on Zen 3
/// and on Zen 5, and a shared set-up saves about as much as 512 bytes cost. A step in several
/// registers costs nearly as much as in each of them alone.
#[inline(always)]
fn are_busy_enough<V: Lanes, D: Direction>(group: &[&Message<'_, D>]) -> bool {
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
    } else if needs_long_messages::<V>() {
        busy >= PACKET as u64 * lanes && idle <= busy / 16
    } else {
        idle <= busy / 8 + 32 * lanes
    }
}
