//! ECB, CTR and CBC, from NIST SP 800-38A.

use sealane_checks::Case;

use super::{Aes, Sealed, block, blocks, counted};

pub fn ecb(case: &Case) -> Sealed {
    let aes = Aes::new(&case.key);
    let ciphertext = blocks(&case.message).flat_map(|m| aes.encrypt(m).to_be_bytes());
    (ciphertext.collect(), Vec::new())
}

pub fn ctr(case: &Case) -> Sealed {
    let counter = |i| block(&case.nonce).wrapping_add(i);
    (
        counted(&Aes::new(&case.key), &case.message, counter),
        Vec::new(),
    )
}

pub fn cbc(case: &Case) -> Sealed {
    let (aes, mut chain) = (Aes::new(&case.key), block(&case.nonce));
    let ciphertext = blocks(&case.message).flat_map(|m| {
        chain = aes.encrypt(chain ^ m);
        chain.to_be_bytes()
    });
    (ciphertext.collect(), Vec::new())
}
