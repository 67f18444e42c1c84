//! Passes that several modes share.

use super::masks::Masks;
use super::prelude::*;
use crate::aes::field::Product;
use crate::backend::MAX_LANES;
use crate::unroll::unroll;

/// `state = E(state ^ block)`, which is also its output.
pub(super) struct Chain;

impl Step<1> for Chain {
    #[cfg_attr(optimized, inline(always))]
    fn step<V: Lanes>(keys: &impl Aes<V>, [state]: &mut [V; 1], block: V) -> V {
        *state = keys.encrypt(*state ^ block);
        *state
    }
}

/// `sum = (sum ^ block) * h`, for the `h` whose powers the key has. It reduces once in a turn.
pub(super) struct Horner<'k, F, R: Lanes> {
    key: &'k Prepared,
    pub(super) sum: Single<R>,
    field: PhantomData<F>,
}

impl<'k, F: Field, R: Lanes> Horner<'k, F, R> {
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(key: &'k Prepared, sum: Single<R>) -> Self {
        Self {
            key,
            sum,
            field: PhantomData,
        }
    }

    /// Takes in bytes, the last block filled with zeros.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn absorb<const G: usize>(&mut self, bytes: &[u8]) {
        sweep::<R, 1, G, _>(self.sum.isa(), self.key, self, bytes);
    }

    /// Takes in `len` bytes, which zeros follow.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn absorb_registers<const G: usize>(&mut self, blocks: Many<R, G>, len: usize) {
        let (isa, count) = (blocks.isa(), len.div_ceil(BLOCK));
        // The last register may read on past the first power, where its blocks are zero.
        let powers = self.key.table()[POWERS - count..].as_flattened();
        let mut others = Product::zero(isa);
        unroll!(g < G, {
            if g > 0 && g * R::LANES < count {
                others = others.plus(term(blocks.0[g].reversed(), &powers[g * R::BYTES..]));
            }
        });
        // Only this term waits for the turn before, so it comes last.
        let mut sum = [Lanes::zero(isa); MAX_LANES];
        sum[0] = self.sum;
        let first = term(blocks.0[0].reversed() ^ R::from_lanes(&sum), powers);
        self.sum = others.plus(first).reduce::<F>().fold_lanes();
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn absorb_element(&mut self, element: Single<R>) {
        self.sum = F::multiply(
            self.sum ^ element,
            self.key.entry(element.isa(), POWERS - 1),
        );
    }
}

impl<F: Field, R: Lanes> Parallel<R> for Horner<'_, F, R> {
    #[cfg_attr(optimized, inline(always))]
    fn turn<const G: usize>(
        &mut self,
        _: &InRegisters<R>,
        [blocks]: [Many<R, G>; 1],
        turn: Turn,
    ) -> [Many<R, G>; 1] {
        self.absorb_registers(blocks, turn.live);
        [blocks]
    }
}

/// A second load brings the high halves down, where a shuffle would compete with AES rounds.
#[cfg_attr(optimized, inline(always))]
fn term<R: Lanes>(elements: R, powers: &[u8]) -> Product<R> {
    let (isa, powers) = (elements.isa(), &powers[..R::BYTES + BLOCK / 2]);
    Product::of(
        elements,
        R::load(isa, powers),
        R::load(isa, &powers[BLOCK / 2..]),
    )
}

/// The XOR of `E(block ^ mask)` over whole blocks, and the last mask, or else `before`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn masked_sum<R: Lanes>(
    key: &Prepared,
    blocks: &[u8],
    masks: impl Masks<R>,
    before: Single<R>,
) -> [Single<R>; 2] {
    let mut pass = MaskedSum {
        masks,
        sum: R::zero(before.isa()),
        last_mask: before,
    };
    sweep::<R, 1, { WIDE / 2 }, _>(before.isa(), key, &mut pass, blocks);
    [pass.sum.fold_lanes(), pass.last_mask]
}

struct MaskedSum<R: Lanes, M> {
    masks: M,
    sum: R,
    last_mask: Single<R>,
}

impl<R: Lanes, M: Masks<R>> Parallel<R> for MaskedSum<R, M> {
    #[cfg_attr(optimized, inline(always))]
    fn turn<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [blocks]: [Many<R, G>; 1],
        turn: Turn,
    ) -> [Many<R, G>; 1] {
        let masks = self.masks.next();
        turn.note_last(masks, &mut self.last_mask);
        self.sum = self.sum ^ turn.trim(aes.encrypt(blocks ^ masks)).fold_parts();
        [blocks]
    }
}

/// Ends a mode whose last block of `rest` bytes goes on into its tag, as in McOE and POET.
///
/// `last` is that block's output and `tag` the one after it. `filler` is what filled up the
/// plaintext, and what decryption must find there again.
#[cfg_attr(optimized, inline(always))]
pub(super) fn split_tag<I: Isa, D: Direction>(
    lane: &mut Lane<'_, '_, I, D>,
    rest: usize,
    [last, tag, filler]: [I::X1; 3],
) {
    let start = lane.len - rest;
    if const { D::DECRYPTS } {
        let claimed = lane.read_on(start + BLOCK);
        lane.write(start, last);
        lane.judge(last ^ last.cut(rest) ^ filler.later_by(rest) ^ (tag ^ claimed).cut(rest));
    } else {
        lane.write_on(start, last);
        lane.write_on(start + BLOCK, tag);
        lane.finish();
    }
}

/// The last `N` blocks of a mode that pads them with `80` and zeros unless they are full, as COPA
/// and COBRA do, and says so in a flag byte after the tag.
pub(super) struct Padded<const N: usize> {
    pub(super) start: usize,
    pub(super) is_padded: bool,
}

impl<const N: usize> Padded<N> {
    #[inline(always)]
    pub(super) fn of<I: Isa, D: Direction>(lane: &Lane<'_, '_, I, D>) -> Self {
        let start = last_start(lane.len, N * BLOCK);
        let is_padded = if D::DECRYPTS {
            lane.flag() != 0
        } else {
            lane.len - start < N * BLOCK
        };
        Self { start, is_padded }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn read<I: Isa, D: Direction>(&self, lane: &Lane<'_, '_, I, D>) -> [I::X1; N] {
        let mut blocks = [lane.read(self.start); N];
        for index in 0..N {
            let offset = self.start + index * BLOCK;
            blocks[index] = lane.read(offset).marked(lane.len.wrapping_sub(offset));
        }
        blocks
    }

    /// Writes the last blocks, and stores or checks the tag, the flag and the padding.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn conclude<I: Isa, D: Direction>(
        &self,
        lane: &mut Lane<'_, '_, I, D>,
        output: [I::X1; N],
        tag: I::X1,
    ) {
        let end = self.start + N * BLOCK;
        for index in 0..N {
            lane.write_on(self.start + index * BLOCK, output[index]);
        }
        if const { !D::DECRYPTS } {
            lane.write_on(end, tag);
            lane.write_on(
                end + BLOCK,
                Bytes::little_endian(tag.isa(), self.is_padded.into()),
            );
            return lane.finish();
        }
        // Only the empty message has a chunk of nothing but padding.
        let lengths = match lane.flag() {
            0 => N * BLOCK..N * BLOCK + 1,
            1 => usize::from(self.start > 0)..N * BLOCK,
            _ => 0..0,
        };
        let wrong_tag = tag ^ lane.read_on(end);
        for len in lengths {
            let mut wrong = wrong_tag;
            for index in 0..N {
                let expected = output[index].cut(len.saturating_sub(index * BLOCK));
                wrong = wrong.or(output[index] ^ expected.marked(len.wrapping_sub(index * BLOCK)));
            }
            if lane.accepts(wrong) {
                return lane.shorten(self.start + len);
            }
        }
        lane.reject();
    }
}
