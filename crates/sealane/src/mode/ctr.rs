//! CTR (NIST SP 800-38A). The whole block is one big-endian counter, as in OpenSSL.

use super::masks::{Counter, Masks};
use super::prelude::*;

pub(crate) struct Ctr;

impl Mode for Ctr {
    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut flight: Flight<'_, '_, '_, I, D>) {
        for mut lane in flight.lanes() {
            let (key, iv) = (
                lane.key,
                lane.nonce.first_chunk().expect("the nonce is a block"),
            );
            let mut counter = u128::from_be_bytes(*iv);
            let mut data = lane.data(0..lane.len);
            // Vectors count in 64 bits, so a carry out of those starts another run.
            while !data.is_empty() {
                let blocks = u128::from(!(counter as u64)) + 1;
                let run = data.take((blocks * BLOCK as u128).try_into().unwrap_or(usize::MAX));
                let first = I::X1::load(isa, &counter.to_be_bytes());
                let mut pass = Keystream(Counter::<I::Register, false>::new(first, 0));
                sweep::<_, 1, WIDE, _>(isa, key, &mut pass, run);
                counter = counter.wrapping_add(blocks);
            }
            lane.finish();
        }
    }
}

struct Keystream<R>(Counter<R, false>);

impl<R: Lanes> Parallel<R> for Keystream<R> {
    #[cfg_attr(optimized, inline(always))]
    fn turn<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [blocks]: [Many<R, G>; 1],
        _: Turn,
    ) -> [Many<R, G>; 1] {
        [blocks ^ aes.encrypt(self.0.next())]
    }
}
