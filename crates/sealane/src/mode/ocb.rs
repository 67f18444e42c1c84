//! OCB3 (RFC 7253).

use super::Ecb;
use super::masks::Masks;
use super::passes::masked_sum;
use super::prelude::*;
use crate::aes::TABLE;
use crate::unroll::unroll;

/// The table has `L_*`, `L_$`, and then `L_0` to `L_47`, which reach 2^48 blocks.
const STAR: usize = 0;
const DOLLAR: usize = 1;
const L: usize = 2;

pub(crate) struct Ocb;

impl Ocb {
    pub(crate) const MAX_LEN: u64 = ((BLOCK as u64) << (TABLE - L)) - 1;
}

impl Mode for Ocb {
    #[cfg_attr(optimized, inline(always))]
    fn prepare<B: OneLane>(isa: B::Isa, key: &[u8], prepared: &mut Prepared) {
        Ecb::prepare::<B>(isa, key, prepared);
        let mut element = prepared.encrypt(B::zero(isa)).reversed();
        for index in 0..TABLE {
            prepared.set_entry(index, element.reversed());
            element = element.doubled(1);
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut flight: Flight<'_, '_, '_, I, D>) {
        let zero = I::X1::zero(isa);
        for mut lane in flight.lanes() {
            let (key, offset) = (lane.key, first_offset(isa, &lane));
            let (blocks, rest) = lane.ad.split_at(whole(lane.ad.len()));
            let [mut hash, last] =
                masked_sum(key, blocks, Offsets::<I::Register>::new(key, zero), zero);
            if !rest.is_empty() {
                let block = lane.read_ad(blocks.len()).marked(rest.len());
                hash = hash ^ key.encrypt(block ^ last ^ key.entry(isa, STAR));
            }
            lane.keep([offset, zero, hash]);
        }
        for mut lane in flight.lanes() {
            let [offset] = lane.kept();
            let (offsets, sum) = (Offsets::new(lane.key, offset), I::Register::zero(isa));
            let mut pass = Body::<_, D> {
                offsets,
                sum,
                last_offset: offset,
                direction: PhantomData,
            };
            sweep::<_, 1, WIDE, _>(isa, lane.key, &mut pass, lane.data(0..whole(lane.len)));
            lane.keep([pass.last_offset, pass.sum.fold_lanes()]);
        }
        for mut lane in flight.lanes() {
            let (key, [mut offset, mut sum, hash]) = (lane.key, lane.kept());
            if whole(lane.len) < lane.len {
                offset = offset ^ key.entry(isa, STAR);
                let (plaintext, _) = lane.mask(whole(lane.len), key.encrypt(offset));
                sum = sum ^ plaintext.marked(lane.len % BLOCK);
            }
            lane.conclude(key.encrypt(sum ^ offset ^ key.entry(isa, DOLLAR)) ^ hash);
        }
    }
}

#[cfg_attr(optimized, inline(always))]
fn first_offset<I: Isa, D: Direction>(isa: I, lane: &Lane<'_, '_, I, D>) -> I::X1 {
    let (len, bottom) = (lane.nonce.len(), lane.nonce[lane.nonce.len() - 1] & 63);
    let nonce =
        (lane.nonce_block().later_by(1) ^ I::X1::little_endian(isa, 1)).later_by(BLOCK - 1 - len);
    let tag_bits = 8 * lane.tag_size() as u64 % 128;
    let block = nonce ^ I::X1::from_u64s(isa, tag_bits << 1, u64::from(bottom) << 56);

    let [low, high] = lane.key.encrypt(block).reversed().to_u64s();
    let stretch = high ^ (high << 8 | low >> 56);
    // Two shifts, since one by 64 bits would not be defined.
    let join = |upper: u64, lower: u64| upper << bottom | lower >> 1 >> (63 - bottom);
    I::X1::from_u64s(isa, join(low, stretch), join(high, low)).reversed()
}

/// The offset of block `i` is that of the one before, XORed with `L` of the trailing zeros of `i`.
struct Offsets<'k, R> {
    key: &'k Prepared,
    blocks_done: usize,
    /// The offset of the last of those blocks, in every lane.
    base: R,
    /// What each lane adds to that. The last lane, whose `L` varies, repeats the one before.
    pattern: R,
    /// The last lane of that, in every lane.
    stride: R,
}

impl<'k, R: Lanes> Offsets<'k, R> {
    #[cfg_attr(optimized, inline(always))]
    fn new(key: &'k Prepared, first: Single<R>) -> Self {
        let isa = first.isa();
        let (l0, l1): (Single<R>, _) = (key.entry(isa, L), key.entry(isa, L + 1));
        let lanes = match R::LANES {
            1 => [Lanes::zero(isa); 4],
            _ => [l0, if R::LANES == 2 { l0 } else { l0 ^ l1 }, l1, l1],
        };
        let (pattern, stride) = (R::from_lanes(&lanes), R::broadcast(lanes[R::LANES - 1]));
        Self {
            key,
            blocks_done: 0,
            base: R::broadcast(first),
            pattern,
            stride,
        }
    }
}

impl<R: Lanes> Masks<R> for Offsets<'_, R> {
    #[cfg_attr(optimized, inline(always))]
    fn next<const G: usize>(&mut self) -> Many<R, G> {
        self.blocks_done += G * R::LANES;
        let mut offsets = Many([self.base; G]);
        unroll!(g < G, {
            // Wide turns come first, so each starts at a multiple of its size.
            let block = if g + 1 < G {
                (g + 1) * R::LANES
            } else {
                self.blocks_done
            };
            let index = (L + block.trailing_zeros() as usize).min(TABLE - 1);
            let last = self
                .base
                .xor3(self.stride, self.key.entry(self.base.isa(), index));
            offsets.0[g] = last.select(1 << (R::LANES - 1), self.base ^ self.pattern);
            self.base = last;
        });
        offsets
    }
}

struct Body<'k, R: Lanes, D> {
    offsets: Offsets<'k, R>,
    sum: R,
    last_offset: Single<R>,
    direction: PhantomData<D>,
}

impl<R: Lanes, D: Direction> Parallel<R> for Body<'_, R, D> {
    const SLOT: Slot = Slot::inverse_if(D::DECRYPTS);

    #[cfg_attr(optimized, inline(always))]
    fn turn<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [input]: [Many<R, G>; 1],
        turn: Turn,
    ) -> [Many<R, G>; 1] {
        let offsets = self.offsets.next();
        let output = aes.apply(Self::SLOT, input ^ offsets) ^ offsets;
        self.sum = self.sum
            ^ if D::DECRYPTS {
                turn.trim(output)
            } else {
                input
            }
            .fold_parts();
        turn.note_last(offsets, &mut self.last_offset);
        [output]
    }
}
