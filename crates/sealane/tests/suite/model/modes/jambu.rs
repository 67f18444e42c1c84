//! AES-JAMBU v2.1.

use sealane_checks::Case;

use super::{Aes, Sealed, padded};

struct State {
    aes: Aes,
    y: u64,
    x: u64,
    r: u64,
}

impl State {
    /// Mixes with a constant and absorbs `data`. Gives the keystream.
    fn step(&mut self, constant: u64, data: u64) -> u64 {
        let mixed = self
            .aes
            .encrypt(u128::from(self.y) << 64 | u128::from(self.x));
        self.y = (mixed >> 64) as u64 ^ self.r ^ constant << 56;
        self.x = mixed as u64 ^ data;
        self.r ^= self.x;
        self.y
    }
}

fn piece(bytes: &[u8]) -> u64 {
    u64::from_be_bytes(bytes.try_into().unwrap())
}

pub fn seal(case: &Case) -> Sealed {
    let mut state = State {
        aes: Aes::new(&case.key),
        y: piece(&case.nonce),
        x: 0,
        r: 0,
    };
    state.step(5, 0);
    for a in padded(&case.ad, 8).chunks(8).map(piece) {
        state.step(1, a);
    }
    let mut ciphertext = Vec::new();
    for m in padded(&case.message, 8).chunks(8).map(piece) {
        ciphertext.extend((m ^ state.step(0, m)).to_be_bytes());
    }
    ciphertext.truncate(case.message.len());
    state.step(3, 0);
    state.step(0, 0);
    (ciphertext, (state.y ^ state.x).to_be_bytes().to_vec())
}
