//! McOE-G, with the conventions of docs/algorithms.md.

use sealane_checks::Case;

use super::field::times;
use super::{Aes, Sealed, block, blocks, filled, leading, split_tag};

pub fn seal(case: &Case) -> Sealed {
    let (aes, hash_key) = (Aes::new(&case.key[..16]), block(&case.key[16..]));
    let tweaked = |tweak, p| {
        let h = times(tweak, hash_key);
        aes.encrypt(p ^ h) ^ h
    };
    let mut u = 0;
    let mut forward = |p| {
        let c = tweaked(u, p);
        u = p ^ c;
        c
    };
    forward(case.ad.len() as u128);
    for a in blocks(&case.ad) {
        forward(a);
    }
    let tau = forward(block(&case.nonce));

    let (whole, rest) = case.message.split_at(case.message.len() / 16 * 16);
    let ciphertext = Vec::from_iter(blocks(whole).flat_map(|m| forward(m).to_be_bytes()));
    if rest.is_empty() {
        return (ciphertext, leading(forward(tau), 16));
    }
    let last = forward(filled(rest, tau) ^ tweaked(u128::MAX, rest.len() as u128));
    split_tag(ciphertext, rest.len(), last, forward(tau))
}
