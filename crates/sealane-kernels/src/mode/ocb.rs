//! OCB3 (RFC 7253, sections 4.1 to 4.3).
//!
//! ```text
//! L_* = E(0),  L_$ = double(L_*),  L_0 = double(L_$),  L_i = double(L_(i-1))
//! Nonce = TAGLEN mod 128 in 7 bits || 0 .. 0 1 || N,  bottom = its last 6 bits
//! Ktop = E(Nonce with those bits cleared),  Stretch = Ktop || (Ktop[1..64] ^ Ktop[9..72])
//! Offset_0 = Stretch[1 + bottom .. 128 + bottom]
//! for each whole block:  Offset_i = Offset_(i-1) ^ L_ntz(i),  C_i = Offset_i ^ E(P_i ^ Offset_i)
//! for a partial one:     Offset_* = Offset_m ^ L_*,  C_* = P_* ^ E(Offset_*)
//! Tag = E(Checksum ^ the last offset ^ L_$) ^ HASH(A)
//! ```
//!
//! `Checksum` is the XOR of the plaintext's blocks. `HASH(A)` is the XOR of each `E(A_i ^ Offset_i)`,
//! from an `Offset_0` of zero. Both pad a partial block with `1 0 .. 0`. The plain model is
//! `sealane/tests/suite/model/modes/ocb3.rs`.

use super::Ecb;
use super::masks::Masks;
use super::passes::masked_sum;
use super::prelude::*;

// The entries of the table.
const L_STAR: usize = 0;
const L_DOLLAR: usize = 1;
const L_0: usize = 2;
/// `Offset_i ^ Offset_0` for `i` from 0 to [`PERIOD`]. Vectors load those from 1 on, which start a
/// cache line.
const GAINS: usize = 19;

/// The most blocks in a turn.
const PERIOD: usize = 32;

pub struct Ocb;

impl Ocb {
    pub const MAX_LEN: u64 = ((BLOCK as u64) << 48) - 1;
}

impl Mode for Ocb {
    const TABLE: usize = GAINS + 1 + PERIOD;
    const INVERTS: bool = true;
    const SAVES: [bool; 2] = [false; 2];

    #[cfg_attr(optimized, inline(always))]
    fn prepare<B: OneLane>(isa: B::Isa, key: &[u8], prepared: &mut Prepared) {
        Ecb::prepare::<B>(isa, key, prepared);
        let mut element = prepared.encrypt(B::zero(isa)).reversed();
        for index in L_STAR..GAINS {
            prepared.set_entry(index, element.reversed());
            element = element.doubled(1);
        }
        let mut gain = B::zero(isa);
        prepared.set_entry(GAINS, gain);
        for i in 1..=PERIOD {
            gain = gain ^ l(isa, prepared, i.trailing_zeros());
            prepared.set_entry(GAINS + i, gain);
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut batch: Batch<'_, '_, '_, I, D>) {
        // A message's blocks wait for its first offset, so that is worked out one message ahead.
        let (mut messages, mut ahead) = (batch.messages(), None);
        loop {
            let current = ahead.take();
            if let Some(message) = messages.next() {
                ahead = Some((offset_0(&message), hash(&message), message));
            }
            if let Some((offset_0, hash, message)) = current {
                encipher(isa, message, offset_0, hash);
            }
            if ahead.is_none() {
                return;
            }
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn encipher<I: Isa, D: Direction>(
    isa: I,
    mut message: BatchMessage<'_, '_, I, D>,
    offset_0: I::X1,
    hash: I::X1,
) {
    let (key, len) = (message.key, message.len);
    let mut offset = offset_0 ^ gain(isa, key, len / BLOCK);
    let (mut checksum, mut end) = (I::X1::zero(isa), I::X1::zero(isa));
    // A partial last block is read before the whole blocks are written. In place, a later load would
    // overlap their last store and have to wait for that store.
    if whole(len) < len {
        offset = offset ^ key.entry(isa, L_STAR);
        let input: I::X1 = load_end(isa, message.inner.data.input(), whole(len));
        end = input ^ key.encrypt(offset).truncate(len % BLOCK);
        let p_star = if D::DECRYPTS { end } else { input };
        checksum = p_star.pad_10(len % BLOCK);
    }
    checksum = checksum.xor3(offset, key.entry(isa, L_DOLLAR));
    let mut pass = Body::<_, D> {
        offsets: Offsets::new(key, offset_0),
        checksum: I::Register::zero(isa),
        direction: PhantomData,
    };
    for_blocks::<_, 1, WIDE, _>(isa, key, &mut pass, message.data(0..whole(len)));
    if whole(len) < len {
        message.write_end(whole(len), end);
    }
    message.write_or_verify_tag(key.encrypt(checksum ^ pass.checksum.fold_lanes()) ^ hash);
}

#[cfg_attr(optimized, inline(always))]
fn offset_0<I: Isa, D: Direction>(message: &BatchMessage<'_, '_, I, D>) -> I::X1 {
    let (isa, len) = (message.isa, message.nonce.len());
    let bottom = message.nonce[len - 1] & 63;
    let one_and_n = message.nonce_block().shift_bytes_right(1) ^ I::X1::little_endian(isa, 1);
    let taglen = 8 * message.tag_size() as u64 % 128;
    // XORing `bottom` in again clears it.
    let ends = I::X1::from_u64s(isa, taglen << 1, u64::from(bottom) << 56);
    let ktop = message
        .key
        .encrypt(one_and_n.shift_bytes_right(BLOCK - 1 - len) ^ ends);

    let [low, high] = ktop.reversed().to_u64s();
    let stretch = [high, low, high ^ (high << 8 | low >> 56)];
    // Two shifts, since one by 64 bits would not be defined.
    let from_bottom = |at: usize| stretch[at] << bottom | stretch[at + 1] >> 1 >> (63 - bottom);
    I::X1::from_u64s(isa, from_bottom(1), from_bottom(0)).reversed()
}

#[cfg_attr(optimized, inline(always))]
fn hash<I: Isa, D: Direction>(message: &BatchMessage<'_, '_, I, D>) -> I::X1 {
    let (isa, key, zero) = (message.isa, message.key, I::X1::zero(message.isa));
    let (blocks, a_star) = message.ad.split_at(whole(message.ad.len()));
    let mut sum = zero;
    if !blocks.is_empty() {
        [sum, _] = masked_sum(key, blocks, Offsets::<I::Register>::new(key, zero), zero);
    }
    if !a_star.is_empty() {
        let block = I::X1::load_partial(isa, a_star).pad_10(a_star.len());
        let offset = gain(isa, key, blocks.len() / BLOCK);
        sum = sum ^ key.encrypt(block.xor3(offset, key.entry(isa, L_STAR)));
    }
    sum
}

/// `L_i`. One past the table is needed at most once in 2 MiB.
#[cfg_attr(optimized, inline(always))]
fn l<V: Lanes>(isa: V::Isa, key: &Prepared, i: u32) -> V {
    const LAST: usize = GAINS - 1;
    match (L_0 + i as usize).checked_sub(GAINS) {
        None => key.entry(isa, L_0 + i as usize),
        Some(past) => {
            let element = key.entry::<V>(isa, LAST).reversed();
            element.doubled(past as u32 + 1).reversed()
        }
    }
}

/// `Offset_i ^ Offset_0`, which is the XOR of an `L` for each bit in the Gray code of `i`.
#[cfg_attr(optimized, inline(always))]
fn gain<B: OneLane>(isa: B::Isa, key: &Prepared, i: usize) -> B {
    shared!(B::Isa, {
        // The Gray code is linear, so the table covers the low bits of `i`.
        let (mut sum, high): (B, _) = (key.entry(isa, GAINS + i % PERIOD), i - i % PERIOD);
        let mut code = high ^ (high / 2);
        while code != 0 {
            sum = sum ^ l(isa, key, code.trailing_zeros());
            code &= code - 1;
        }
        sum
    })
}

/// Within each period of blocks, `ntz(i)` repeats in all but the last. So the offsets of a period are
/// the offset before it XORed with the table's gains, and only the last needs an `L` of its own.
struct Offsets<'k, R> {
    key: &'k Prepared,
    blocks_done: usize,
    /// The offset before this period, in every lane.
    base: R,
}

impl<'k, R: Lanes> Offsets<'k, R> {
    #[cfg_attr(optimized, inline(always))]
    fn new(key: &'k Prepared, first: Single<R>) -> Self {
        Self {
            key,
            blocks_done: 0,
            base: R::broadcast(first),
        }
    }
}

impl<R: Lanes> Masks<R> for Offsets<'_, R> {
    #[cfg_attr(optimized, inline(always))]
    fn next<const G: usize>(&mut self) -> Many<R, G> {
        shared!(R::Isa, {
            let (isa, key, count) = (self.base.isa(), self.key, G * R::LANES);
            // Wider turns come first, so each starts at a multiple of its size.
            let start = self.blocks_done % PERIOD / count * count;
            let gains = Many::load(isa, key.table()[GAINS + 1 + start..].as_flattened());
            let mut offsets = gains ^ Many([self.base; G]);
            self.blocks_done += count;
            if start + count == PERIOD {
                let last = l(isa, key, self.blocks_done.trailing_zeros());
                self.base = self.base.xor3(key.entry(isa, GAINS + PERIOD - 1), last);
                offsets.0[G - 1] = self.base.select(1 << (R::LANES - 1), offsets.0[G - 1]);
            }
            offsets
        })
    }
}

struct Body<'k, R: Lanes, D> {
    offsets: Offsets<'k, R>,
    checksum: R,
    direction: PhantomData<D>,
}

impl<R: Lanes, D: Direction> Parallel<R> for Body<'_, R, D> {
    const SLOT: Slot = Slot::inverse_if(D::DECRYPTS);
    /// With sixteen registers, a half turn makes opening 256 bytes a tenth slower on Zen 5.
    const HAS_HALF_TURN: bool = R::Isa::REGISTER_COUNT > 16;

    #[cfg_attr(optimized, inline(always))]
    fn process<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [input]: [Many<R, G>; 1],
        turn: Turn,
    ) -> [Many<R, G>; 1] {
        if const { !D::DECRYPTS } {
            turn.add_input(input, &mut self.checksum);
        }
        let offsets = self.offsets.next();
        let output = aes.apply(Self::SLOT, input ^ offsets) ^ offsets;
        if const { D::DECRYPTS } {
            self.checksum = self.checksum ^ turn.trim(output).fold_parts();
        }
        [output]
    }
}
