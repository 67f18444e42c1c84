//! AES-COPA v2.

use sealane_checks::Case;

use super::field::times;
use super::{Aes, Sealed, blocks, flagged, pad, split_last};

pub fn seal(case: &Case) -> Sealed {
    let (message, flag) = flagged(&case.message, 16);
    seal_padded(case, &message, flag)
}

/// Takes any whole blocks, well padded or not.
pub fn seal_padded(case: &Case, message: &[u8], flag: bool) -> Sealed {
    let aes = Aes::new(&case.key);
    let l = aes.encrypt(0);

    let header = [&case.ad[..], &case.nonce].concat();
    let (whole, last) = split_last(&header, 16);
    let (mut g, mut w) = (times(15, l), pad(last));
    for h in blocks(whole) {
        w ^= aes.encrypt(h ^ g);
        g = times(2, g);
    }
    let mut s = aes.encrypt(w ^ times(if last.len() == 16 { 3 } else { 5 }, g)) ^ l;

    let (mut ciphertext, mut sum) = (Vec::new(), 0);
    let (mut up, mut down) = (0, l);
    for m in blocks(message) {
        (up, down) = (times(3, down), times(2, down));
        if flag && ciphertext.len() + 16 == message.len() {
            up = times(7, up);
        }
        s ^= aes.encrypt(m ^ up);
        ciphertext.extend((aes.encrypt(s) ^ down).to_be_bytes());
        sum ^= m;
    }
    let t = aes.encrypt(aes.encrypt(sum ^ times(3, up)) ^ s) ^ times(7, down);
    (ciphertext, [&t.to_be_bytes()[..], &[flag.into()]].concat())
}
