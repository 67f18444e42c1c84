//! CTR (NIST SP 800-38A). The whole block is one big-endian counter, as in OpenSSL.

use super::masks::{Counter, Masks};
use super::prelude::*;

pub struct Ctr;

impl Mode for Ctr {
    const SAVES: [bool; 2] = [false; 2];

    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut batch: Batch<'_, '_, '_, I, D>) {
        for mut message in batch.messages() {
            let (key, iv) = (
                message.key,
                message.nonce.first_chunk().expect("the nonce is a block"),
            );
            let mut counter = u128::from_be_bytes(*iv);
            let mut data = message.data(0..message.len);
            // Vectors count in 64 bits, so a carry out of those starts another run.
            while !data.is_empty() {
                let blocks = u128::from(!(counter as u64)) + 1;
                let run = data.take((blocks * BLOCK as u128).try_into().unwrap_or(usize::MAX));
                let first = I::X1::load(isa, &counter.to_be_bytes());
                let mut pass = Keystream {
                    counter: Counter::<I::Register>::new(first),
                    last_byte: counter as u8,
                };
                for_blocks::<_, 1, WIDE, _>(isa, key, &mut pass, run);
                counter = counter.wrapping_add(blocks);
            }
            message.mark_done();
        }
    }
}

struct Keystream<R> {
    counter: Counter<R>,
    /// The last byte of the next counter block. It is public, so the loop may branch on it.
    last_byte: u8,
}

impl<R: Lanes> Parallel<R> for Keystream<R> {
    const HAS_HALF_TURN: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn process<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [blocks]: [Many<R, G>; 1],
        _: Turn,
    ) -> [Many<R, G>; 1] {
        let carries;
        (self.last_byte, carries) = self.last_byte.overflowing_add((G * R::LANES) as u8);
        let counters = if carries || G == 1 {
            self.counter.next()
        } else {
            self.counter.next_without_carry()
        };
        [blocks ^ aes.encrypt(counters)]
    }
}
