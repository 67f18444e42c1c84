//! GCM, from NIST SP 800-38D.

use sealane_checks::Case;

use super::field::ghash_times;
use super::{Aes, Sealed, block, blocks, counted, leading};

pub fn seal(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let h = aes.encrypt(0);
    let ghash = |a: &[u8], b: &[u8]| {
        let bits = (8 * a.len() as u128) << 64 | (8 * b.len() as u128);
        let all = blocks(a).chain(blocks(b)).chain([bits]);
        all.fold(0, |y, x| ghash_times(y ^ x, h))
    };
    let j = match case.nonce.len() {
        12 => block(&case.nonce) | 1,
        _ => ghash(&[], &case.nonce),
    };
    let counter = |i| j >> 32 << 32 | j.wrapping_add(i + 1) & 0xffff_ffff;
    let ciphertext = counted(&aes, &case.message, counter);
    let tag = aes.encrypt(j) ^ ghash(&case.ad, &ciphertext);
    (ciphertext, leading(tag, case.tag.len()))
}
