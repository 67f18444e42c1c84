//! Sequences with a term for each block, a turn's worth at a time.

use super::prelude::*;
use crate::backend::MAX_LANES;
use crate::unroll::unroll;

pub(super) trait Masks<R: Lanes> {
    fn next<const G: usize>(&mut self) -> Many<R, G>;
}

/// Big-endian counter blocks, whose last 4 bytes count if `SHORT` and else the last 8.
pub(super) struct Counter<R, const SHORT: bool>(R);

impl<R: Lanes, const SHORT: bool> Counter<R, SHORT> {
    /// Starts `skip` after `block`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(block: Single<R>, skip: u128) -> Self {
        let steps = [0, 1, 2, 3].map(|lane| (skip + lane).to_le_bytes());
        Self(Self::add(
            R::broadcast(block).reversed(),
            R::load(block.isa(), steps.as_flattened()),
        ))
    }

    /// The same as `next` if the last byte does not wrap in these blocks, with one shuffle in all.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn next_without_carry<const G: usize>(&mut self) -> Many<R, G> {
        let (isa, first) = (self.0.isa(), self.0.reversed());
        let mut blocks = Many([first; G]);
        unroll!(g < G, {
            blocks.0[g] = first.add_halves(R::big_endian(isa, (g * R::LANES) as u64))
        });
        self.0 = Self::add(self.0, R::little_endian(isa, (G * R::LANES) as u64));
        blocks
    }

    #[cfg_attr(optimized, inline(always))]
    fn add(a: R, b: R) -> R {
        if SHORT {
            a.add_quarters(b)
        } else {
            a.add_halves(b)
        }
    }
}

impl<R: Lanes, const SHORT: bool> Masks<R> for Counter<R, SHORT> {
    #[cfg_attr(optimized, inline(always))]
    fn next<const G: usize>(&mut self) -> Many<R, G> {
        let mut blocks = Many([self.0; G]);
        unroll!(g < G, {
            blocks.0[g] = self.0.reversed();
            self.0 = Self::add(self.0, R::little_endian(self.0.isa(), R::LANES as u64));
        });
        blocks
    }
}

/// An element, its double, and so on.
pub(super) struct Doubling<R>(R);

impl<R: Lanes> Doubling<R> {
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(first: Single<R>) -> Self {
        Self::starting(first, 0)
    }

    #[cfg_attr(optimized, inline(always))]
    fn starting(first: Single<R>, skip: u32) -> Self {
        let mut lanes = [first; MAX_LANES];
        unroll!(lane < R::LANES, {
            lanes[lane] = first.doubled(skip + lane as u32)
        });
        Self(R::from_lanes(&lanes))
    }
}

impl<R: Lanes> Masks<R> for Doubling<R> {
    #[cfg_attr(optimized, inline(always))]
    fn next<const G: usize>(&mut self) -> Many<R, G> {
        let mut elements = Many([self.0; G]);
        unroll!(g < G, {
            elements.0[g] = self.0.doubled((g * R::LANES) as u32)
        });
        self.0 = self.0.doubled((G * R::LANES) as u32);
        elements
    }
}

/// The blocks of a [`Doubling`], each with that of its double. Those are the same a lane later.
pub(super) struct WithDoubles<R> {
    doubles: Doubling<R>,
    before: R,
}

impl<R: Lanes> WithDoubles<R> {
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn new(first: Single<R>) -> Self {
        Self {
            doubles: Doubling::starting(first, 1),
            before: R::broadcast(first.reversed()),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn next<const G: usize>(&mut self) -> [Many<R, G>; 2] {
        let doubles = self.doubles.next().reversed();
        [
            preceded(
                core::mem::replace(&mut self.before, doubles.0[G - 1]),
                doubles,
            ),
            doubles,
        ]
    }
}

/// Another sequence, turned from elements into blocks.
pub(super) struct Reversed<M>(pub(super) M);

impl<R: Lanes, M: Masks<R>> Masks<R> for Reversed<M> {
    #[cfg_attr(optimized, inline(always))]
    fn next<const G: usize>(&mut self) -> Many<R, G> {
        self.0.next().reversed()
    }
}

/// `blocks` moved up a lane, behind the last lane of `before`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn preceded<R: Lanes, const G: usize>(
    mut before: R,
    mut blocks: Many<R, G>,
) -> Many<R, G> {
    unroll!(g < G, {
        let mut lanes = [before.lane(R::LANES - 1); MAX_LANES];
        before = blocks.0[g];
        unroll!(lane < R::LANES - 1, { lanes[lane + 1] = before.lane(lane) });
        blocks.0[g] = R::from_lanes(&lanes);
    });
    blocks
}
