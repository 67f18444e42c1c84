//! CLOC and SILC v3, with 12-byte nonces and 8-byte tags.

use sealane_checks::Case;

use super::{Aes, Sealed, block, blocks, leading, masked, pad, split_last};

const TOP: u128 = 1 << 127;
const PARAMETERS: u8 = 0xc0;

fn encrypt(aes: &Aes, mut feedback: u128, message: &[u8]) -> Vec<u8> {
    let step = |m| {
        let c = masked(m, aes.encrypt(feedback));
        feedback = block(&c) | TOP;
        c
    };
    message.chunks(16).flat_map(step).collect()
}

/// CLOC's maps are powers of one that takes the words a, b, c, d to b, c, d, a ^ b.
fn tweak(power: usize, x: u128) -> u128 {
    (0..power).fold(x, |x, _| x << 32 | (x ^ x << 32) >> 96)
}

const F1: usize = 8;
const F2: usize = 1;
const G1: usize = 2;
const H: usize = 4;

pub fn cloc(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let closing = |data: &[u8]| match split_last(data, 16).1.len() {
        16 => F1,
        _ => F2,
    };
    let (first, rest) = case.ad.split_at(case.ad.len().min(16));
    let mut s = aes.encrypt(pad(first) & !TOP);
    if pad(first) & TOP != 0 {
        s = tweak(H, s);
    }
    s = rest.chunks(16).fold(s, |s, a| aes.encrypt(s ^ pad(a)));
    s ^= pad(&[&[PARAMETERS], &case.nonce[..]].concat());
    let v = tweak(closing(&case.ad), s);

    let ciphertext = encrypt(&aes, v, &case.message);
    let last_input = if ciphertext.is_empty() {
        tweak(G1, v)
    } else {
        let chain = |t, c| aes.encrypt(t) ^ pad(c);
        let t = ciphertext.chunks(16).fold(tweak(F2, v), chain);
        tweak(closing(&ciphertext), t)
    };
    (ciphertext, leading(aes.encrypt(last_input), 8))
}

pub fn silc(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let g = |x: u128| x << 8 | (x ^ x << 8) >> 120;
    let absorb = |start, data: &[u8]| {
        let s = blocks(data).fold(aes.encrypt(start), |s, d| aes.encrypt(s ^ d));
        g(s ^ data.len() as u128)
    };
    let start = block(&[&[0, 0, 0, PARAMETERS], &case.nonce[..]].concat());
    let v = absorb(start, &case.ad);
    let ciphertext = encrypt(&aes, v, &case.message);
    let tag = aes.encrypt(absorb(g(v), &ciphertext));
    (ciphertext, leading(tag, 8))
}
