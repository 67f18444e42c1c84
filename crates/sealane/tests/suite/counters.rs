//! Counters that overflow at every place in the unrolled loops, and in every lane of a batch.

use sealane_checks::check_every_way;

use crate::corpus::Fixture;
use crate::model::aes::Aes;
use crate::model::modes::field::gcm_nonce_for;

/// Checks messages whose counter starts `distance` blocks short of `bits` low ones.
fn overflow(t: &mut Fixture, bits: u32, nonce_for: fn(u128, &[u8]) -> Vec<u8>) {
    let stride = t.corpus.model.stride;
    let case = |distance: usize| {
        let counter = (t.rng.u128(..) | u128::MAX >> (128 - bits)) - distance as u128;
        let len = 16 * distance + t.rng.usize(..=stride + 32);
        t.solved(5, len, |case| case.nonce = nonce_for(counter, &case.key))
    };
    let cases = Vec::from_iter((0..=stride / 16 + 4).map(case));
    check_every_way(t.subject, &cases);
}

/// The whole block is the counter.
pub fn ctr_carries(t: &mut Fixture) {
    for bits in [8, 32, 64, 96, 128] {
        overflow(t, bits, |counter, _| counter.to_be_bytes().to_vec());
    }
}

/// Only the last four bytes count, and they wrap.
pub fn gcm_wraps(t: &mut Fixture) {
    for bits in [8, 32, 128] {
        overflow(t, bits, |counter, key| {
            gcm_nonce_for(counter, Aes::new(key).encrypt(0))
        });
    }
}
