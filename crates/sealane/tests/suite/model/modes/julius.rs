//! Regular Julius-ECB v1.0, with the repairs that docs/algorithms.md lists.

use sealane_checks::Case;

use super::field::times;
use super::{Aes, Sealed, block, blocks, leading};

pub fn seal(case: &Case) -> Sealed {
    let len = case.message.len();
    let filler = vec![0; len.next_multiple_of(16) - len];
    seal_padded(case, &[&filler[..], &case.message].concat(), len)
}

/// Takes any whole blocks, and any length to go into the hash.
pub fn seal_padded(case: &Case, message: &[u8], len: usize) -> Sealed {
    let aes = Aes::new(&case.key);
    let delta = aes.encrypt(0);
    let lengths = (case.ad.len() as u128) << 64 | len as u128;
    let hashed = [1, block(&case.nonce), lengths].into_iter();
    let hashed = hashed
        .chain(blocks(&case.ad))
        .chain([0])
        .chain(blocks(message));
    let mu = aes.encrypt(hashed.fold(0, |v, x| times(v, delta) ^ x));

    let powers = std::iter::successors(Some(times(mu, delta)), |&w| Some(times(w, delta)));
    let first = message
        .len()
        .is_multiple_of(32)
        .then(|| times(mu, delta) ^ mu);
    let pairs = blocks(message).zip(first.into_iter().chain(powers));
    let ciphertext = pairs.flat_map(|(m, w)| aes.encrypt(m ^ w).to_be_bytes());
    (ciphertext.collect(), leading(aes.encrypt(mu), 16))
}
