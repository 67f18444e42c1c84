//! CBC (NIST SP 800-38A), with no padding. Encryption is a chain, and decryption is parallel.
//!
//! `C_j = E(P_j ^ C_(j-1))` and `P_j = D(C_j) ^ C_(j-1)`, where `C_0` is the IV. The plain model is in
//! `sealane/tests/suite/model/modes/baseline.rs`, with those of ECB and CTR.

use super::masks::preceded;
use super::passes::CbcStep;
use super::prelude::*;

pub struct Cbc;

impl Mode for Cbc {
    const INVERTS: bool = true;
    const SAVES: [bool; 2] = [true, false];

    #[cfg_attr(optimized, inline(always))]
    fn run<I: Isa, D: Direction>(isa: I, mut batch: Batch<'_, '_, '_, I, D>) {
        for mut message in batch.messages() {
            let iv = I::X1::load(isa, message.nonce);
            if const { D::DECRYPTS } {
                let mut pass = Unchain {
                    before: I::Register::broadcast(iv),
                };
                for_blocks::<_, 1, WIDE, _>(
                    isa,
                    message.key,
                    &mut pass,
                    message.data(0..message.len),
                );
            } else {
                message.save([iv]);
                message.set_range(0..message.len);
            }
            message.mark_done();
        }
        if const { !D::DECRYPTS } {
            batch.run_chains::<CbcStep, _>();
        }
    }
}

struct Unchain<R> {
    before: R,
}

impl<R: Lanes> Parallel<R> for Unchain<R> {
    const SLOT: Slot = Slot::Inverse;
    const HAS_HALF_TURN: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn process<const G: usize>(
        &mut self,
        aes: &InRegisters<R>,
        [blocks]: [Many<R, G>; 1],
        _: Turn,
    ) -> [Many<R, G>; 1] {
        let before = core::mem::replace(&mut self.before, blocks.0[G - 1]);
        [aes.decrypt(blocks) ^ preceded(before, blocks)]
    }
}
