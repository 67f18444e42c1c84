//! Polynomial hashing, as in GHASH: `sum = (sum ^ block) * h` for each block.
//!
//! For `n` blocks that is `(sum ^ block[0]) * h^n ^ block[1] * h^(n-1) ^ ... ^ block[n-1] * h`. With
//! the powers in a table, the products do not wait for each other, and they share one reduction.

use sealane_core::aes::ends::load_end;
use sealane_core::aes::field::{Powers, Product};
use sealane_core::backend::MAX_LANES;
use sealane_core::unroll::unroll;

use super::prelude::*;

/// A hash in the field `F`, worked out in registers `R`.
pub struct Horner<'k, F, R: Lanes> {
    pub powers: Powers<'k>,
    pub sum: Single<R>,
    field: PhantomData<F>,
}

impl<'k, F: Field, R: Lanes> Horner<'k, F, R> {
    /// Starts from `sum`, for a key whose table starts with the powers.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(key: &'k Prepared, sum: Single<R>) -> Self {
        Self::with_powers(Powers::at_start_of(key.table()), sum)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn with_powers(powers: Powers<'k>, sum: Single<R>) -> Self {
        Self {
            powers,
            sum,
            field: PhantomData,
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn absorb_element(&mut self, element: Single<R>) {
        self.sum = F::multiply(self.sum ^ element, self.powers.get(element.isa(), 1));
    }

    /// Takes in bytes, the last block filled with zeros, and reduces once in `G` registers.
    #[cfg_attr(optimized, inline(always))]
    pub fn absorb<const G: usize>(&mut self, mut bytes: &[u8]) {
        shared!(R::Isa, {
            let isa = self.sum.isa();
            if const { R::Isa::HAS_AES } {
                while bytes.len() > G * R::BYTES {
                    self.absorb_turn::<G>(bytes);
                    bytes = &bytes[G * R::BYTES..];
                }
            }
            for piece in bytes.chunks(G * R::BYTES) {
                let (count, start) = (
                    piece.len().div_ceil(BLOCK),
                    last_start(piece.len(), R::BYTES),
                );
                let powers = self.powers.falling_from(count);
                let (mut product, mut sum) = (Product::zero(isa), in_first_lane::<R>(self.sum));
                for (index, register) in piece[..start].chunks_exact(R::BYTES).enumerate() {
                    let elements = R::load(isa, register).reversed() ^ sum;
                    (product, sum) = (product.plus(powers.times(index, elements)), R::zero(isa));
                }
                let last = load_end::<R>(isa, piece, start).reversed() ^ sum;
                self.reduce(product.plus(powers.times(start / R::BYTES, last)));
            }
        })
    }

    /// Takes in the first `G` registers of `bytes`.
    #[cfg_attr(optimized, inline(always))]
    pub fn absorb_turn<const G: usize>(&mut self, bytes: &[u8]) {
        let mut product = Product::zero(self.sum.isa());
        unroll!(step < G, {
            product = self.add_step::<G>(product, bytes, step);
        });
        self.reduce(product);
    }

    /// One of the `G` steps of [`Self::absorb_turn`]. They go through the registers backwards, since
    /// only the first register has to wait for the turn before.
    #[cfg_attr(optimized, inline(always))]
    pub fn add_step<const G: usize>(
        &self,
        product: Product<R>,
        bytes: &[u8],
        step: usize,
    ) -> Product<R> {
        let (index, powers) = (G - 1 - step, self.powers.falling_from(G * R::LANES));
        if const { !multiplies_in_pairs::<R>() || G % 2 == 1 } {
            product
                .plus(powers.times(index, self.elements::<G>(bytes, index)))
                .pinned()
        } else if step.is_multiple_of(2) {
            let pair = [
                self.elements::<G>(bytes, index - 1),
                self.elements::<G>(bytes, index),
            ];
            product
                .plus_both(powers.times_both(index - 1, pair))
                .pinned()
        } else {
            product
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn elements<const G: usize>(&self, bytes: &[u8], index: usize) -> R {
        let register = &bytes[..G * R::BYTES][index * R::BYTES..];
        let mut elements = R::load(self.sum.isa(), register).reversed();
        if index == 0 {
            elements = elements ^ in_first_lane(self.sum);
        }
        elements
    }

    /// Makes `product` the new sum.
    #[cfg_attr(optimized, inline(always))]
    pub fn reduce(&mut self, product: Product<R>) {
        self.sum = product.reduce::<F>().fold_lanes();
    }
}

/// Whether two registers at a time are multiplied by their powers. With SSE that would spill, and cost a fifth.
const fn multiplies_in_pairs<R: Lanes>() -> bool {
    R::LANES > 1 || R::Isa::REGISTER_COUNT > 16
}

#[cfg_attr(optimized, inline(always))]
fn in_first_lane<R: Lanes>(block: Single<R>) -> R {
    let mut lanes = [Lanes::zero(block.isa()); MAX_LANES];
    lanes[0] = block;
    R::from_lanes(&lanes)
}
