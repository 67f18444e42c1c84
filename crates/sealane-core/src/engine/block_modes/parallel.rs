//! The driver for blocks that do not depend on each other: one message fills the lanes by itself.
//!
//! In plain form it is `for chunk in buffer: chunk = process(chunk)`. A *turn* of the real loop takes
//! as many chunks as `G` registers hold. The last turn is filled up with zeros, and if it would be
//! mostly empty, narrower turns take its place.

use core::mem::MaybeUninit;

use crate::aes::{InRegisters, Prepared, Slot};
use crate::backend::{BLOCK, Isa, Lanes, MAX_LANES, Many, Single};
use crate::engine::buffer::{Buffer, first_bytes};
use crate::unroll::{shared, unroll};

/// The registers that keep two AES units with a latency of four busy.
pub const WIDE: usize = 8;
/// The registers in a half turn.
const HALF: usize = WIDE / 2;

/// A pass over chunks of `RATE` blocks, in registers `R`.
pub trait Parallel<R: Lanes, const RATE: usize = 1> {
    /// The schedule that `aes` has.
    const SLOT: Slot = Slot::Forward;
    /// Whether the pass is so small that it is worth compiling for a last turn of half the width too.
    const HAS_HALF_TURN: bool = false;

    /// Takes the next `G` registers of chunks, split into their first and their second blocks.
    /// What it returns for associated data is not used.
    fn process<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        chunks: [Many<R, G>; RATE],
        turn: Turn,
    ) -> [Many<R, G>; RATE];
}

/// What a pass needs to know of one turn of the loop.
#[derive(Clone, Copy)]
pub struct Turn {
    /// How many bytes of each vector are data. The rest are zero.
    pub live: usize,
    pub is_last: bool,
}

impl Turn {
    /// Zeroes what is past the data.
    #[cfg_attr(optimized, inline(always))]
    pub fn trim<R: Lanes, const G: usize>(self, mut blocks: Many<R, G>) -> Many<R, G> {
        shared!(R::Isa, {
            if self.live < G * R::BYTES {
                unroll!(g < G, {
                    let kept = first_bytes(blocks.isa(), self.live.saturating_sub(g * R::BYTES));
                    blocks.0[g] = blocks.0[g] & kept;
                });
            }
            blocks
        })
    }

    /// Adds input to a checksum, before the rounds. In the widest registers the compiler would
    /// rather do it after them, and spill the input to keep it.
    #[cfg_attr(optimized, inline(always))]
    pub fn add_input<R: Lanes, const G: usize>(self, blocks: Many<R, G>, sum: &mut R) {
        *sum = *sum ^ blocks.fold_parts();
        if const { G > 1 && R::LANES == MAX_LANES } {
            core::hint::black_box(*sum);
        }
    }

    /// In the last turn, sets `target` to the lane that goes with the last chunk.
    #[cfg_attr(optimized, inline(always))]
    pub fn note_last<R: Lanes, const G: usize>(self, blocks: Many<R, G>, target: &mut Single<R>) {
        shared!(R::Isa, {
            if self.is_last {
                let index = (self.live - 1) / BLOCK;
                let mut register = blocks.0[0];
                unroll!(g < G, {
                    if index / R::LANES == g {
                        register = blocks.0[g];
                    }
                });
                unroll!(lane < R::LANES, {
                    if index % R::LANES == lane {
                        *target = register.lane(lane);
                    }
                });
            }
        })
    }
}

/// Runs `pass` over `buffer`, `G` registers at a time while that pays. With a `RATE` of 1, the
/// buffer may end inside a block.
#[cfg_attr(optimized, inline(always))]
pub fn for_blocks<R: Lanes, const RATE: usize, const G: usize, P: Parallel<R, RATE>>(
    isa: R::Isa,
    key: &Prepared,
    pass: &mut P,
    mut buffer: impl Buffer,
) {
    if const { G > 1 && R::Isa::HAS_AES } {
        let half = if P::HAS_HALF_TURN {
            HALF * RATE * R::BYTES
        } else {
            0
        };
        if is_wide::<R, RATE, G>(buffer.len()) {
            if const { R::LANES == MAX_LANES } {
                // This aligns the frame. Otherwise a spill may span two pages, which slows the
                // loop by a fifth for some depths of the caller's stack. The backend's own
                // `align_frame` would do that too, but here it makes OCB3 slower.
                core::hint::black_box(&MaybeUninit::<R>::uninit());
            }
            let aes = &InRegisters::new(isa, key, P::SLOT);
            while is_wide::<R, RATE, G>(buffer.len()) && buffer.len() > half {
                turn::<R, RATE, G, _>(isa, aes, pass, &mut buffer);
            }
            if const { P::HAS_HALF_TURN } {
                if is_wide::<R, RATE, G>(buffer.len()) {
                    return turn::<R, RATE, HALF, _>(isa, aes, pass, &mut buffer);
                }
            }
        }
    }
    if buffer.len() > 0 {
        let aes = &InRegisters::new(isa, key, P::SLOT);
        while buffer.len() > 0 {
            turn::<R, RATE, 1, _>(isa, aes, pass, &mut buffer);
        }
    }
}

/// A quarter of the registers is where a wide turn, with its idle AES rounds, takes about as long as
/// the narrow turns would.
#[inline(always)]
fn is_wide<R: Lanes, const RATE: usize, const G: usize>(len: usize) -> bool {
    len > (G / 4).max(1) * RATE * R::BYTES
}

#[cfg_attr(optimized, inline(always))]
fn turn<R: Lanes, const RATE: usize, const G: usize, B: Buffer>(
    isa: R::Isa,
    aes: &InRegisters<R>,
    pass: &mut impl Parallel<R, RATE>,
    buffer: &mut B,
) {
    let size = G * R::BYTES;
    let mut piece = buffer.take(RATE * size);
    let (len, is_last) = (piece.len(), buffer.len() == 0);
    let mut vectors = [Many::<R, G>::zero(isa); RATE];
    if len == RATE * size {
        unroll!(index < RATE, {
            vectors[index] = Many::load(isa, &piece.input()[index * size..])
        });
    } else {
        unroll!(index < RATE, {
            vectors[index] = Many::load_partial(isa, &piece.input()[len.min(index * size)..]);
        });
    }

    let turn = Turn {
        live: len / RATE,
        is_last,
    };
    let vectors = regroup(pass.process(aes, regroup(vectors, true), turn), false);

    if const { !B::IS_WRITTEN } {
        return;
    }
    if len == RATE * size {
        unroll!(index < RATE, {
            vectors[index].store(&mut piece.output()[index * size..])
        });
    } else {
        unroll!(index < RATE, {
            vectors[index].store_partial(&mut piece.output()[len.min(index * size)..]);
        });
    }
}

/// Splits consecutive pairs of blocks into the first ones and the second ones, or joins them again.
#[cfg_attr(optimized, inline(always))]
fn regroup<R: Lanes, const RATE: usize, const G: usize>(
    from: [Many<R, G>; RATE],
    splits: bool,
) -> [Many<R, G>; RATE] {
    if const { RATE == 1 } {
        return from;
    }
    shared!(R::Isa, {
        let mut to = from;
        unroll!(g < G, {
            let mut blocks = [[from[0].lane(0); MAX_LANES]; RATE];
            unroll!(index < RATE * R::LANES, {
                let (register, lane) = (RATE * g + index / R::LANES, index % R::LANES);
                if splits {
                    blocks[index % RATE][index / RATE] =
                        from[register / G].0[register % G].lane(lane);
                } else {
                    blocks[index / R::LANES][lane] = from[index % RATE].0[g].lane(index / RATE);
                }
            });
            unroll!(index < RATE, {
                let register = if splits {
                    index * G + g
                } else {
                    RATE * g + index
                };
                to[register / G].0[register % G] = R::from_lanes(&blocks[index]);
            });
        });
        to
    })
}
