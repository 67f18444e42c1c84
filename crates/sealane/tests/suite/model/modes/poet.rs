//! POET v2.0, with ten rounds of AES as its hash.

use sealane_checks::Case;

use super::field::ghash_times;
use super::{Aes, Sealed, block, blocks, filled, padded, split_last, split_tag};

/// The polynomial x, in GHASH's order of bits.
const X: u128 = 1 << 126;

pub fn seal(case: &Case) -> Sealed {
    let master = Aes::new(&case.key);
    let [e, f] = [0, 2].map(|n| Aes::new(&master.encrypt(n).to_be_bytes()));

    let header = padded(&[&[0; 16], &case.ad[..], &case.nonce].concat(), 16);
    let (mut g, mut sum) = (master.encrypt(1), 0);
    for h in blocks(&header) {
        sum ^= e.encrypt(h ^ g);
        g = ghash_times(X, g);
    }
    let tau = e.encrypt(sum);

    let (mut x, mut y) = (tau, tau ^ 1);
    let mut forward = |p| {
        let mask = f.encrypt(y);
        x = f.encrypt(x) ^ p;
        y = e.encrypt(x);
        y ^ mask
    };
    let (whole, rest) = split_last(&case.message, 16);
    let s = e.encrypt(block(&(8 * case.message.len() as u64).to_le_bytes()));
    let ciphertext = Vec::from_iter(blocks(whole).flat_map(|m| forward(m).to_be_bytes()));
    let last = forward(filled(rest, tau) ^ s) ^ s;
    split_tag(ciphertext, rest.len(), last, forward(tau) ^ tau)
}
