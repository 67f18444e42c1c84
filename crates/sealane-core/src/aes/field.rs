//! GF(2^128), modulo `x^128 + x^7 + x^2 + x + 1`. An element is a block with its bytes reversed.

use super::Prepared;
use super::bytes::Bytes;
use crate::backend::{BLOCK, Block, Lanes, MAX_LANES, OneLane, Single, carryless_product};
use crate::unroll::{shared, unroll};

/// How many powers of a hash key a table has room for, from the highest to the first: those for
/// eight of the widest registers, and for one more.
pub const POWERS: usize = 9 * MAX_LANES;
/// The blocks of a table with powers. The load of a last register reads on past the first power.
pub const POWERS_TABLE: usize = POWERS + MAX_LANES;

/// A view of the powers of a hash key `h`.
#[derive(Clone, Copy)]
pub struct Powers<'k>(&'k [Block; POWERS_TABLE]);

impl<'k> Powers<'k> {
    #[inline(always)]
    pub fn at_start_of(table: &'k [Block]) -> Self {
        Self(table.first_chunk().expect("the table has room for powers"))
    }

    #[inline(always)]
    pub fn block(self, exponent: usize) -> &'k Block {
        &self.0[POWERS - exponent]
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn get<B: Lanes>(self, isa: B::Isa, exponent: usize) -> B {
        B::splat(isa, self.block(exponent))
    }

    /// The powers from `h^exponent` down.
    #[inline(always)]
    pub fn falling_from(self, exponent: usize) -> Falling<'k> {
        Falling(self.0[POWERS - exponent..].as_flattened())
    }
}

/// Falling powers, one for each lane of a run of registers.
#[derive(Clone, Copy)]
pub struct Falling<'k>(&'k [u8]);

impl Falling<'_> {
    /// The register at `index` of the run, times its powers. Lanes past the one that gets `h` itself
    /// must be zero.
    #[cfg_attr(optimized, inline(always))]
    pub fn times<V: Lanes>(self, index: usize, elements: V) -> Product<V> {
        let (isa, powers) = (
            elements.isa(),
            &self.0[index * V::BYTES..][..V::BYTES + BLOCK / 2],
        );
        // A second load brings the high halves down, where a shuffle would compete with AES rounds.
        Product::of(
            elements,
            V::load(isa, powers),
            V::load(isa, &powers[BLOCK / 2..]),
        )
    }

    /// [`Self::times`] for the register at `index` and the one behind it. Karatsuba's sums of halves for
    /// both share a register, which saves an operation.
    #[cfg_attr(optimized, inline(always))]
    pub fn times_both<V: Lanes>(self, index: usize, [a, b]: [V; 2]) -> [Product<V>; 2] {
        let (isa, powers) = (a.isa(), &self.0[index * V::BYTES..][..2 * V::BYTES]);
        // Without the barriers, the compiler merges the shuffles below with earlier ones, and needs more of them.
        let (a, b) = (a.pinned(), b.pinned());
        let (for_a, for_b) = (V::load(isa, powers), V::load(isa, &powers[V::BYTES..]));
        // The sums for `a` are in the low halves, and those for `b` in the high halves.
        let sums = a.low_halves(b) ^ a.high_halves(b);
        let cross_a = sums.multiply_low(for_a ^ V::load(isa, &powers[BLOCK / 2..]));
        let cross_b = sums.multiply_high(for_b ^ V::load(isa, &powers[V::BYTES - BLOCK / 2..]));
        [
            Product([a.multiply_low(for_a), cross_a, a.multiply_high(for_a)]),
            Product([b.multiply_low(for_b), cross_b, b.multiply_high(for_b)]),
        ]
    }
}

/// An order of the bits in an element.
pub trait Field {
    /// Reduces `low + middle * 2^64 + high * 2^128`.
    fn reduce<V: Lanes>(low: V, middle: V, high: V) -> V;

    #[cfg_attr(optimized, inline(always))]
    fn multiply<V: Lanes>(a: V, b: V) -> V
    where
        Self: Sized,
    {
        shared!(V::Isa, {
            Product::of(a, b, b.swap_halves()).reduce::<Self>()
        })
    }

    /// Fills in all the powers of `h`, at the start of the key's table.
    #[cfg_attr(optimized, inline(always))]
    fn prepare_powers<B: OneLane>(key: &mut Prepared, h: B)
    where
        Self: Sized,
    {
        Self::fill_powers::<B>(key.table_mut(), h.lane(0), POWERS);
    }

    /// Fills in at least the first `count` powers of `h`, a register `R` at a time.
    #[cfg_attr(optimized, inline(always))]
    fn fill_powers<R: Lanes>(table: &mut [Block], h: Single<R>, count: usize)
    where
        Self: Sized,
    {
        let (isa, table) = (h.isa(), &mut table[..POWERS]);
        // Each power comes from two of about half its exponent, so that the products overlap.
        let mut lanes = [h; MAX_LANES];
        unroll!(lower < R::LANES - 1, {
            let exponent = lower + 2;
            let (a, b) = (
                lanes[R::LANES - exponent / 2],
                lanes[R::LANES - exponent.div_ceil(2)],
            );
            lanes[R::LANES - exponent] = Self::multiply(a, b);
        });
        let place = |registers: usize| POWERS - registers * R::LANES;
        R::from_lanes(&lanes).store(table[place(1)..].as_flattened_mut());
        for registers in 2..count.div_ceil(R::LANES) + 1 {
            let falling = R::load(isa, table[place(registers.div_ceil(2))..].as_flattened());
            let factor = R::splat(isa, &table[place(registers / 2)]);
            Self::multiply(falling, factor).store(table[place(registers)..].as_flattened_mut());
        }
    }
}

/// The order of OCB and CMAC, where a block is a big-endian number whose bit `i` goes with `x^i`.
pub struct BigEndian;

#[cfg_attr(optimized, inline(always))]
fn low_terms<V: Lanes>(isa: V::Isa) -> V {
    V::broadcast(OneLane::from_u64s(isa, 0x87, 0x87))
}

impl Field for BigEndian {
    #[cfg_attr(optimized, inline(always))]
    fn reduce<V: Lanes>(low: V, middle: V, high: V) -> V {
        let (zero, terms) = (V::zero(low.isa()), low_terms::<V>(low.isa()));
        let middle = middle.xor3(zero.low_halves(high), high.multiply_high(terms));
        low.xor3(zero.low_halves(middle), middle.multiply_high(terms))
    }
}

/// The order of GHASH, by way of POLYVAL (RFC 8452, appendix A): a product is divided by `x^128`,
/// and the key makes up for that.
pub struct Ghash;

impl Ghash {
    const TERMS: u64 = 0xc2 << 56;

    /// The element to multiply by, for the hash key `h`.
    #[cfg_attr(optimized, inline(always))]
    pub fn key<B: OneLane>(h: B) -> B {
        let (h, zero) = (h.reversed(), B::zero(h.isa()));
        let carries = h.shift_right(63).swap_halves();
        let terms = carries.multiply_low(B::little_endian(h.isa(), Self::TERMS));
        h.shift_left(1).xor3(carries, zero.low_halves(terms))
    }

    /// [`Self::key`] in integers, for a block read as a big-endian number.
    #[inline]
    pub fn integer_key(h: u128) -> u128 {
        // The barrier keeps the compiler from turning the mask into a branch.
        let carry = core::hint::black_box((h >> 127).wrapping_neg());
        h << 1 ^ carry & (u128::from(Self::TERMS) << 64 | 1)
    }

    /// [`Field::multiply`] in integers.
    #[inline]
    pub fn integer_product(a: u128, b: u128) -> u128 {
        let ([a0, a1], [b0, b1]) = ([a as u64, (a >> 64) as u64], [b as u64, (b >> 64) as u64]);
        let (low, high) = (carryless_product(a0, b0), carryless_product(a1, b1));
        let middle = carryless_product(a0 ^ a1, b0 ^ b1) ^ low ^ high;
        // The three shifts are the product with `TERMS`.
        let fold = |x: u128| {
            let half = u128::from(x as u64);
            x.rotate_left(64) ^ half << 63 ^ half << 62 ^ half << 57
        };
        high ^ fold(middle ^ fold(low))
    }
}

impl Field for Ghash {
    #[cfg_attr(optimized, inline(always))]
    fn reduce<V: Lanes>(low: V, middle: V, high: V) -> V {
        let terms = V::little_endian(low.isa(), Self::TERMS);
        let middle = middle.xor3(low.swap_halves(), low.multiply_low(terms));
        high.xor3(middle.swap_halves(), middle.multiply_low(terms))
    }
}

/// A sum of products that is not reduced yet, as Karatsuba's three terms.
#[derive(Clone, Copy)]
pub struct Product<V>([V; 3]);

impl<V: Lanes> Product<V> {
    #[cfg_attr(optimized, inline(always))]
    pub fn zero(isa: V::Isa) -> Self {
        Self([V::zero(isa); 3])
    }

    /// The low half of `b_high` is the high half of `b`.
    #[cfg_attr(optimized, inline(always))]
    pub fn of(a: V, b: V, b_high: V) -> Self {
        shared!(V::Isa, {
            let cross = (a ^ a.swap_halves()).multiply_low(b ^ b_high);
            Self([a.multiply_low(b), cross, a.multiply_high(b)])
        })
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn plus(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] ^ x, self.0[1] ^ y, self.0[2] ^ z])
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn plus_both(self, [Self(a), Self(b)]: [Self; 2]) -> Self {
        let Self([x, y, z]) = self;
        Self([x.xor3(a[0], b[0]), y.xor3(a[1], b[1]), z.xor3(a[2], b[2])])
    }

    /// Keeps the compiler from putting off the sums, for which it would have to spill their terms.
    #[cfg_attr(optimized, inline(always))]
    pub fn pinned(self) -> Self {
        Self([self.0[0].pinned(), self.0[1].pinned(), self.0[2].pinned()])
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn reduce<F: Field>(self) -> V {
        shared!(V::Isa, {
            let Self([low, cross, high]) = self;
            F::reduce(low, cross.xor3(low, high), high)
        })
    }
}

/// Small multiples of a [`BigEndian`] element, with no branch.
pub trait Multiples: Lanes {
    /// Doubles up to 57 times.
    #[cfg_attr(optimized, inline(always))]
    fn doubled(self, times: u32) -> Self {
        shared!(Self::Isa, {
            if times == 0 {
                return self;
            }
            let (isa, carries) = (self.isa(), self.shift_right(64 - times));
            let (inner, outer) = (
                Self::zero(isa).low_halves(carries),
                carries.multiply_high(low_terms(isa)),
            );
            self.shift_left(times).xor3(inner, outer)
        })
    }

    /// The product with a polynomial of a few bits.
    #[cfg_attr(optimized, inline(always))]
    fn times(self, factor: u64) -> Self {
        shared!(Self::Isa, {
            let (zero, factor) = (
                Self::zero(self.isa()),
                Self::broadcast(OneLane::from_u64s(self.isa(), factor, factor)),
            );
            let upper = self.multiply_high(factor);
            self.multiply_low(factor).xor3(
                zero.low_halves(upper),
                upper.multiply_high(low_terms(self.isa())),
            )
        })
    }
}

impl<V: Lanes> Multiples for V {}
