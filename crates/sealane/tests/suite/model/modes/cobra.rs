//! COBRA, with the conventions of docs/algorithms.md.

use sealane_checks::Case;

use super::field::times;
use super::{Aes, Sealed, block, blocks, flagged, padded};

pub fn seal(case: &Case) -> Sealed {
    let (pairs, flag) = flagged(&case.message, 32);
    seal_padded(case, &pairs, flag)
}

/// Takes any whole pairs of blocks, well padded or not.
pub fn seal_padded(case: &Case, pairs: &[u8], flag: bool) -> Sealed {
    let aes = Aes::new(&case.key);
    let (j, l, nonce) = (aes.encrypt(0), aes.encrypt(1), block(&case.nonce));
    let v = blocks(&padded(&case.ad, 16)).fold(1, |v, a| times(v, j) ^ a);
    let u = aes.encrypt(v ^ times(2, j));

    let (mut ciphertext, mut sum) = (Vec::new(), 0);
    let (mut mask, mut q) = (times(2, l), l ^ nonce);
    for pair in pairs.chunks(32) {
        mask = times(2, mask);
        if flag && ciphertext.len() + 32 == pairs.len() {
            mask = times(7, mask);
        }
        let p = times(q, l) ^ block(&pair[..16]);
        q = times(p, l) ^ block(&pair[16..]);
        let rho = aes.encrypt(q ^ mask);
        let sigma = aes.encrypt(p ^ rho ^ mask ^ l);
        ciphertext.extend([p ^ rho, q ^ sigma].map(u128::to_be_bytes).as_flattened());
        sum ^= rho ^ sigma;
    }
    let z = mask ^ l;
    let t = aes.encrypt(aes.encrypt(sum ^ times(3, z)) ^ nonce ^ u ^ times(5, z));
    (ciphertext, [&t.to_be_bytes()[..], &[flag.into()]].concat())
}
