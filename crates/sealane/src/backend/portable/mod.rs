//! The backend for any CPU: bitsliced, so that it needs no table and no branch on data.

mod planes;
mod round;
mod sbox;

use core::hint::black_box;

use super::lanes::{BLOCK, Lanes, MAX_LANES, OneLane, bit_operators};
use super::{Isa, Kernel, Residue, short};
use planes::{LANE_BITS, Planes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Portable;

impl Portable {
    pub(super) fn detect() -> Option<Self> {
        Some(Self)
    }
}

impl Isa for Portable {
    type X1 = Sliced<1>;
    type X2 = Sliced<2>;
    type X4 = Sliced<4>;
    type Narrow = Self;

    const REGISTERS: usize = 0;
    const UNROLLS: bool = false;

    fn narrow(self) -> Self {
        self
    }

    #[inline(never)]
    fn enter(self, kernel: impl Kernel<Self>) -> Residue {
        kernel.run(self);
        black_box(below_caller())
    }

    /// Plain Rust cannot name a register, so this clears the stack alone.
    #[inline(never)]
    fn wipe(self, residue: Residue) {
        let mut zeros = [0u8; CALLEE_STACK];
        if black_box(&mut zeros).as_ptr().addr() > residue.lowest_address {
            self.wipe(residue);
            // Keeps this frame alive, so that the next one lies below it.
            black_box(&zeros);
        }
    }
}

/// Room for the frames of the functions that a kernel calls.
const CALLEE_STACK: usize = 1024;

#[inline(never)]
fn below_caller() -> Residue {
    let marker = 0u8;
    let address = black_box(&raw const marker).addr();
    Residue {
        lowest_address: address.saturating_sub(CALLEE_STACK),
    }
}

/// Up to four lanes, which cost the same as one. They stay bitsliced from load to store, and the
/// bits of lanes past `LANES` mean nothing.
#[derive(Clone, Copy)]
pub(crate) struct Sliced<const LANES: usize>(Planes);

bit_operators!(
    [const LANES: usize] Sliced<LANES>,
    |a, b| Self(planes::zip(a.0, b.0, |x, y| x ^ y)),
    Self(planes::zip(a.0, b.0, |x, y| x & y)),
);

impl OneLane for Sliced<1> {
    fn from_u64s(_: Portable, low: u64, high: u64) -> Self {
        Self(planes::slice(low, high))
    }
}

impl<const LANES: usize> Lanes for Sliced<LANES> {
    type Isa = Portable;

    const LANES: usize = LANES;

    fn isa(self) -> Portable {
        Portable
    }

    fn load(isa: Portable, bytes: &[u8]) -> Self {
        Self::load_partial(isa, &bytes[..Self::BYTES])
    }

    fn store(self, bytes: &mut [u8]) {
        self.store_partial(&mut bytes[..Self::BYTES]);
    }

    fn load_partial(isa: Portable, bytes: &[u8]) -> Self {
        let mut lanes = [Sliced([0; 8]); MAX_LANES];
        for (lane, block) in lanes[..LANES].iter_mut().zip(bytes.chunks(BLOCK)) {
            let (low, high) = short::load(block);
            *lane = Sliced::from_u64s(isa, low, high);
        }
        Self::from_lanes(&lanes)
    }

    fn store_partial(self, bytes: &mut [u8]) {
        for (index, block) in bytes.chunks_mut(BLOCK).take(LANES).enumerate() {
            let (low, high) = planes::unslice(self.lane(index).0);
            short::store(low, high, block);
        }
    }

    #[inline]
    fn from_lanes(lanes: &[Sliced<1>]) -> Self {
        if LANES == 1 {
            return Self(lanes[0].0);
        }
        let mut joined = [0; 8];
        for (index, lane) in lanes[..LANES].iter().enumerate() {
            joined = planes::zip(joined, lane.0, |x, y| x | (y & LANE_BITS) << index);
        }
        Self(joined)
    }

    #[inline]
    fn lane(self, index: usize) -> Sliced<1> {
        Sliced(self.0.map(|plane| plane >> index))
    }

    #[inline]
    fn zero(_: Portable) -> Self {
        Self([0; 8])
    }

    #[inline]
    fn select(self, lanes: u8, other: Self) -> Self {
        let mask = LANE_BITS * u64::from(lanes & 0xf);
        Self(planes::zip(self.0, other.0, |x, y| x & mask | y & !mask))
    }

    fn is_zero(self) -> bool {
        let any = self.0.iter().fold(0, |any, plane| any | plane);
        // The barrier keeps the compiler from testing the planes one by one.
        black_box(any & (LANE_BITS * ((1 << LANES) - 1))) == 0
    }

    #[inline]
    fn round(self, after: Self) -> Self {
        Self(round::round(&self.0, &after.0))
    }
}
