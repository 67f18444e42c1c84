//! The vector that every algorithm is written over.

use core::ops::{BitAnd, BitXor};

use super::{BlockFunction, Isa, Operations, Round};

/// The bytes of one lane.
pub const BLOCK: usize = 16;
/// The most lanes in one register, or in one message.
pub const MAX_LANES: usize = 4;
/// The blocks that [`Lanes::store_run`] writes.
pub const RUN_BLOCKS: usize = 4;

pub type Block = [u8; BLOCK];

/// A vector of independent 128-bit blocks.
///
/// Making one takes an [`Isa`] token, so holding one proves that the CPU runs its operations.
/// None of them branches on, or takes an address from, the contents of a vector.
pub trait Lanes: Operations + BitXor<Output = Self> + BitAnd<Output = Self> {
    type Isa: Isa;

    const LANES: usize;
    const BYTES: usize = BLOCK * Self::LANES;
    /// How many machine registers one vector fills.
    const REGISTERS: usize = 1;
    /// Whether [`Self::transpose`] beats moving lanes to and from memory one by one.
    const TRANSPOSES: bool = false;
    /// Whether the vector has [`Self::store_run`].
    const STORES_RUNS: bool = false;

    fn isa(self) -> Self::Isa;

    /// Reads the first [`Self::BYTES`] bytes.
    fn load(isa: Self::Isa, bytes: &[u8]) -> Self;

    /// Writes the first [`Self::BYTES`] bytes.
    fn store(self, bytes: &mut [u8]);

    /// Stores as many of `vectors` as fill `target`, in a *run*: stores with no other store between them,
    /// not even one that the compiler adds to save a register.
    ///
    /// At an address that is no multiple of four, Zen 3 takes about five cycles for a store, unless it
    /// continues the store before it. So a run costs little more than its first store.
    ///
    /// # Safety
    ///
    /// `target` must be valid for writes.
    unsafe fn store_run(_vectors: [Self; RUN_BLOCKS], _target: *mut [Block; RUN_BLOCKS]) {
        unreachable!("this vector does not store runs");
    }

    /// Reads up to [`Self::BYTES`] bytes and fills the rest with zeros.
    fn load_partial(isa: Self::Isa, bytes: &[u8]) -> Self;

    /// Writes as many bytes as fit, up to [`Self::BYTES`].
    fn store_partial(self, bytes: &mut [u8]);

    /// Joins the first [`Self::LANES`] blocks.
    fn from_lanes(lanes: &[Single<Self>]) -> Self;

    /// Reads the first block of each of [`Self::LANES`] sources.
    #[cfg_attr(optimized, inline(always))]
    fn gather(isa: Self::Isa, sources: &[&[u8]]) -> Self {
        let mut blocks = [Lanes::zero(isa); MAX_LANES];
        for lane in 0..Self::LANES {
            blocks[lane] = Lanes::load(isa, sources[lane]);
        }
        Self::from_lanes(&blocks)
    }

    fn lane(self, index: usize) -> Single<Self>;

    /// The same block in every lane.
    #[cfg_attr(optimized, inline(always))]
    fn broadcast(block: Single<Self>) -> Self {
        Self::from_lanes(&[block; MAX_LANES])
    }

    /// Lane `i` from `self` if bit `i` of `lanes` is set, else from `other`. `lanes` is public.
    fn select(self, lanes: u8, other: Self) -> Self;

    /// Swaps lane `i` of row `j` with lane `j` of row `i`, in the first [`Self::LANES`] rows.
    #[cfg_attr(optimized, inline(always))]
    fn transpose(rows: [Self; MAX_LANES]) -> [Self; MAX_LANES] {
        let mut columns = rows;
        for (index, column) in columns.iter_mut().enumerate().take(Self::LANES) {
            let [a, b, c, d] = rows;
            *column =
                Self::from_lanes(&[a.lane(index), b.lane(index), c.lane(index), d.lane(index)]);
        }
        columns
    }

    /// `A(self) ^ after`, where `A` is SubBytes, ShiftRows and MixColumns.
    #[cfg_attr(optimized, inline(always))]
    fn round(self, after: Self) -> Self {
        self.round_of(Round::Middle, after)
    }

    /// An XOR with `before`, and then an AES round: the order that Arm has.
    #[cfg_attr(optimized, inline(always))]
    fn xor_round_of(self, kind: Round, before: Self) -> Self {
        (self ^ before).round_of(kind, Self::zero(self.isa()))
    }

    /// MixColumns alone.
    #[cfg_attr(optimized, inline(always))]
    fn mix_columns(self) -> Self {
        let zero = Self::zero(self.isa());
        self.round_of(Round::InverseLast, zero).round(zero)
    }

    /// `A(self ^ before) ^ after`. Arm has the first XOR for free, and x86 the second.
    #[cfg_attr(optimized, inline(always))]
    fn xor_round(self, before: Self, after: Self) -> Self {
        (self ^ before).round(after)
    }

    /// The result of [`Self::xor_round`], and that XORed with `more`: both as early as possible.
    #[cfg_attr(optimized, inline(always))]
    fn xor_round_forked(self, before: Self, after: Self, more: Self) -> (Self, Self) {
        let first = self.xor_round(before, after);
        if const { Self::Isa::XOR_FOLLOWS_ROUND } {
            (first, self.xor_round(before, after ^ more))
        } else {
            (first, first ^ more)
        }
    }

    /// `F` of each lane, XORed with `after`.
    fn apply<F: BlockFunction>(self, after: Self) -> Self;

    /// `self ^ b ^ c`, as one instruction where there is one.
    #[cfg_attr(optimized, inline(always))]
    fn xor3(self, b: Self, c: Self) -> Self {
        self ^ b ^ c
    }

    #[cfg_attr(optimized, inline(always))]
    fn splat(isa: Self::Isa, block: &Block) -> Self {
        Self::broadcast(Lanes::load(isa, block))
    }

    #[cfg_attr(optimized, inline(always))]
    fn zero(isa: Self::Isa) -> Self {
        Self::splat(isa, &[0; BLOCK])
    }

    /// The same vector, behind a barrier that costs no instruction. The compiler has it in a register
    /// here, and keeps barriers in their order, so it cannot regroup work that is interleaved on purpose.
    #[cfg_attr(optimized, inline(always))]
    fn pinned(self) -> Self {
        self
    }

    /// The XOR of all lanes.
    #[cfg_attr(optimized, inline(always))]
    fn fold_lanes(self) -> Single<Self> {
        let mut sum = self.lane(0);
        for index in 1..Self::LANES {
            sum = sum ^ self.lane(index);
        }
        sum
    }
}

/// A vector of one lane.
pub trait OneLane: Lanes {
    /// Whether every bit is clear.
    fn is_zero(self) -> bool;

    /// The block that holds `low` and then `high`, both little-endian.
    fn from_u64s(isa: Self::Isa, low: u64, high: u64) -> Self;

    fn to_u64s(self) -> [u64; 2];
}

/// One lane of the vector `V`.
pub type Single<V> = <<V as Lanes>::Isa as Isa>::X1;

/// Implements `^` and `&` from two expressions over the operands.
macro_rules! bit_operators {
    ([$($generics:tt)*] $vector:ty, |$a:ident, $b:ident| $xor:expr, $and:expr $(,)?) => {
        impl<$($generics)*> core::ops::BitXor for $vector {
            type Output = Self;

            #[cfg_attr(optimized, inline(always))]
            fn bitxor(self, $b: Self) -> Self {
                let $a = self;
                $xor
            }
        }

        impl<$($generics)*> core::ops::BitAnd for $vector {
            type Output = Self;

            #[cfg_attr(optimized, inline(always))]
            fn bitand(self, $b: Self) -> Self {
                let $a = self;
                $and
            }
        }
    };
}
pub(super) use bit_operators;
