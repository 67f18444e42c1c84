//! Two vectors as one of twice the lanes: wide words on narrow registers, and interleaving.

use super::BlockFunction;
use super::lanes::{Lanes, Single, bit_operators};

#[derive(Clone, Copy)]
pub(crate) struct Pair<V>(V, V);

bit_operators!([V: Lanes] Pair<V>, |a, b| Self(a.0 ^ b.0, a.1 ^ b.1), Self(a.0 & b.0, a.1 & b.1));

impl<V: Lanes> Lanes for Pair<V> {
    type Isa = V::Isa;

    const LANES: usize = 2 * V::LANES;
    const REGISTERS: usize = 2 * V::REGISTERS;

    #[cfg_attr(optimized, inline(always))]
    fn isa(self) -> V::Isa {
        self.0.isa()
    }

    #[cfg_attr(optimized, inline(always))]
    fn load(isa: V::Isa, bytes: &[u8]) -> Self {
        Self(V::load(isa, bytes), V::load(isa, &bytes[V::BYTES..]))
    }

    #[cfg_attr(optimized, inline(always))]
    fn store(self, bytes: &mut [u8]) {
        self.0.store(bytes);
        self.1.store(&mut bytes[V::BYTES..]);
    }

    #[cfg_attr(optimized, inline(always))]
    fn load_partial(isa: V::Isa, bytes: &[u8]) -> Self {
        let (low, high) = bytes.split_at(bytes.len().min(V::BYTES));
        Self(V::load_partial(isa, low), V::load_partial(isa, high))
    }

    #[cfg_attr(optimized, inline(always))]
    fn store_partial(self, bytes: &mut [u8]) {
        let (low, high) = bytes.split_at_mut(bytes.len().min(V::BYTES));
        self.0.store_partial(low);
        self.1.store_partial(high);
    }

    #[cfg_attr(optimized, inline(always))]
    fn from_lanes(lanes: &[Single<Self>]) -> Self {
        Self(V::from_lanes(lanes), V::from_lanes(&lanes[V::LANES..]))
    }

    #[cfg_attr(optimized, inline(always))]
    fn lane(self, index: usize) -> Single<Self> {
        let half = if index < V::LANES { self.0 } else { self.1 };
        half.lane(index % V::LANES)
    }

    #[cfg_attr(optimized, inline(always))]
    fn select(self, lanes: u8, other: Self) -> Self {
        Self(
            self.0.select(lanes, other.0),
            self.1.select(lanes >> V::LANES, other.1),
        )
    }

    #[cfg_attr(optimized, inline(always))]
    fn apply<F: BlockFunction>(self, after: Self) -> Self {
        Self(self.0.apply::<F>(after.0), self.1.apply::<F>(after.1))
    }

    #[cfg_attr(optimized, inline(always))]
    fn round(self, after: Self) -> Self {
        Self(self.0.round(after.0), self.1.round(after.1))
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor_round(self, before: Self, after: Self) -> Self {
        Self(
            self.0.xor_round(before.0, after.0),
            self.1.xor_round(before.1, after.1),
        )
    }

    #[cfg_attr(optimized, inline(always))]
    fn xor3(self, b: Self, c: Self) -> Self {
        Self(self.0.xor3(b.0, c.0), self.1.xor3(b.1, c.1))
    }
}
