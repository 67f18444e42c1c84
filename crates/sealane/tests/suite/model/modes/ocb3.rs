//! OCB3, from RFC 7253.

use sealane_checks::Case;

use super::field::times;
use super::{Aes, Sealed, block, leading, masked, pad};

pub fn seal(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let star = aes.encrypt(0);
    let l = |i: u64| times(4 << i.trailing_zeros(), star);

    let nonce = case.nonce.iter().fold(1, |f, &b| f << 8 | u128::from(b));
    let formatted = (8 * case.tag.len() as u128 % 128) << 121 | nonce;
    let (top, bottom) = (aes.encrypt(formatted & !63), formatted as u32 & 63);
    let stretch = (top ^ top << 8) >> 64;
    let mut offset = top << bottom | stretch >> (64 - bottom);

    let (mut ciphertext, mut sum) = (Vec::new(), 0);
    for (m, i) in case.message.chunks(16).zip(1..) {
        if m.len() == 16 {
            offset ^= l(i);
            ciphertext.extend((offset ^ aes.encrypt(block(m) ^ offset)).to_be_bytes());
        } else {
            offset ^= star;
            ciphertext.extend(masked(m, aes.encrypt(offset)));
        }
        sum ^= pad(m);
    }

    let (mut tag, mut offset) = (aes.encrypt(sum ^ offset ^ times(2, star)), 0);
    for (a, i) in case.ad.chunks(16).zip(1..) {
        offset ^= if a.len() == 16 { l(i) } else { star };
        tag ^= aes.encrypt(pad(a) ^ offset);
    }
    (ciphertext, leading(tag, case.tag.len()))
}
