//! CCM, from NIST SP 800-38C.

use sealane_checks::Case;

use super::{Aes, Sealed, block, blocks, counted, leading};

pub fn seal(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let (t, q) = (case.tag.len() as u8, 15 - case.nonce.len() as u8);
    let format = |flags: u8, number: u128| block(&[&[flags], &case.nonce[..]].concat()) | number;

    let a = (case.ad.len() as u64).to_be_bytes();
    let prefix = match case.ad.len() as u64 {
        0 => Vec::new(),
        1..0xff00 => a[6..].to_vec(),
        0xff00..=0xffff_ffff => [&[0xff, 0xfe], &a[4..]].concat(),
        _ => [&[0xff, 0xff], &a[..]].concat(),
    };
    let header = [&prefix[..], &case.ad].concat();
    let flags = 64 * u8::from(!case.ad.is_empty()) + 4 * (t - 2) + (q - 1);
    let first = aes.encrypt(format(flags, case.message.len() as u128));
    let rest = blocks(&header).chain(blocks(&case.message));
    let mac = rest.fold(first, |s, x| aes.encrypt(s ^ x));

    let ciphertext = counted(&aes, &case.message, |i| format(q - 1, i + 1));
    let tag = mac ^ aes.encrypt(format(q - 1, 0));
    (ciphertext, leading(tag, case.tag.len()))
}
