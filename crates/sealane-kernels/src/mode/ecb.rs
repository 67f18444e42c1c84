//! ECB (NIST SP 800-38A).

use super::prelude::*;

pub struct Ecb;

impl Mode for Ecb {
    const INVERTS: bool = true;
    const SAVES: [bool; 2] = [false; 2];

    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut batch: Batch<'_, '_, '_, I, D>) {
        for mut message in batch.messages() {
            let mut pass = Blocks::<D>(PhantomData);
            for_blocks::<I::Register, 1, WIDE, _>(
                isa,
                message.key,
                &mut pass,
                message.data(0..message.len),
            );
            message.mark_done();
        }
    }
}

struct Blocks<D>(PhantomData<D>);

impl<R: Lanes, D: Direction> Parallel<R> for Blocks<D> {
    const SLOT: Slot = Slot::inverse_if(D::DECRYPTS);
    const HAS_HALF_TURN: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn process<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [blocks]: [Many<R, G>; 1],
        _: Turn,
    ) -> [Many<R, G>; 1] {
        [aes.apply(Slot::inverse_if(D::DECRYPTS), blocks)]
    }
}
