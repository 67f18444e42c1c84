//! AES-OTR v3, with parallel processing of associated data.

use sealane_checks::Case;

use super::field::times;
use super::{Aes, Sealed, block, blocks, leading, masked, pad, split_last};

fn hash(aes: &Aes, ad: &[u8]) -> u128 {
    if ad.is_empty() {
        return 0;
    }
    let (whole, last) = split_last(ad, 16);
    let (mut q, mut sum) = (aes.encrypt(0), pad(last));
    for a in blocks(whole) {
        sum ^= aes.encrypt(a ^ q);
        q = times(2, q);
    }
    aes.encrypt(sum ^ times(if last.len() == 16 { 5 } else { 3 }, q))
}

pub fn seal(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let mut u = aes.encrypt(block(&[&[0, 0, 0, 1], &case.nonce[..]].concat()));
    let (mut ciphertext, mut sum) = (Vec::new(), 0);
    let (chunks, tail) = split_last(&case.message, 32);
    for chunk in chunks.chunks(32) {
        let (a, b) = (block(&chunk[..16]), block(&chunk[16..]));
        let x = b ^ aes.encrypt(a ^ u);
        let y = a ^ aes.encrypt(x ^ times(3, u));
        ciphertext.extend([x, y].map(u128::to_be_bytes).as_flattened());
        sum ^= b;
        u = times(2, u);
    }
    if tail.len() <= 16 {
        ciphertext.extend(masked(tail, aes.encrypt(u)));
        sum ^= pad(tail);
    } else {
        let a = block(&tail[..16]);
        let z = aes.encrypt(a ^ u);
        let y = masked(&tail[16..], z);
        u = times(3, u);
        ciphertext.extend((a ^ aes.encrypt(pad(&y) ^ u)).to_be_bytes());
        sum ^= z ^ pad(&y);
        ciphertext.extend(y);
    }
    let factor = if matches!(tail.len(), 16 | 32) { 7 } else { 5 };
    let tag = hash(&aes, &case.ad) ^ aes.encrypt(sum ^ times(factor, u));
    (ciphertext, leading(tag, 16))
}
