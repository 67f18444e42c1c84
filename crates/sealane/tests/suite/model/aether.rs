//! AETHER nibble by nibble, and `aether-committed`.

use std::array;

use hkdf::Hkdf;
use sealane_checks::Case;
use sha2::Sha512;

use super::aes::{Word, ZERO, word, xor};

const Z0: Word = 0x428a2f98d728ae227137449123ef65cd_u128.to_be_bytes();
const Z1: Word = 0xb5c0fbcfec4d3b2fe9b5dba58189dbbc_u128.to_be_bytes();
const Z2: Word = 0x7137449123ef65cd428a2f98d728ae22_u128.to_be_bytes();

fn f(w: Word) -> Word {
    let sub = |v: u8| [1, 0, 2, 4, 3, 8, 6, 13, 9, 10, 11, 14, 15, 12, 7, 5][usize::from(v & 15)];
    let x: [u8; 32] = array::from_fn(|i| sub(w[i / 2] >> (4 - 4 * (i % 2))));
    let mix = |i: usize| {
        [0, 4, 8, 12, 13, 14, 15]
            .iter()
            .fold(0, |sum, d| sum ^ x[i ^ d])
    };
    let unzipped: [u8; 32] = array::from_fn(|j| sub(mix(2 * (j % 16) + j / 16)));
    array::from_fn(|k| unzipped[2 * k] << 4 | unzipped[2 * k + 1])
}

struct State([Word; 9]);

impl State {
    fn update(&mut self, [a, b, c]: [Word; 3]) {
        let s = self.0;
        let added = [a, s[3], s[6], b, s[4], c, s[8], s[2], s[0]];
        self.0 = array::from_fn(|i| xor(f(s[(i + 8) % 9]), added[i]));
    }

    fn absorb(&mut self, data: &[u8]) -> Vec<u8> {
        let mut output = Vec::new();
        for chunk in data.chunks(48) {
            let s = self.0;
            let keystream =
                [(0, 1, 4), (2, 6, 7), (3, 5, 8)].map(|(i, j, k)| xor(f(xor(s[i], s[j])), s[k]));
            output.extend(chunk.iter().zip(keystream.concat()).map(|(x, y)| x ^ y));
            let padded = [chunk, &[0x10], &[0; 48]].concat();
            self.update(array::from_fn(|i| word(&padded[16 * i..][..16])));
        }
        output
    }

    fn add_key(&mut self, key: [Word; 2], row: [usize; 9]) {
        self.0 = array::from_fn(|i| xor(self.0[i], key[row[i]]));
    }
}

pub fn seal(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let key @ [k0, k1] = [word(&case.key[..16]), word(&case.key[16..])];
    let n = word(&case.nonce);
    let mut state = State([Z1, k0, xor(n, k0), ZERO, Z0, ZERO, n, k1, Z2]);
    (0..20).for_each(|_| state.update([Z0, Z1, Z2]));
    state.add_key(key, [0, 0, 0, 0, 1, 0, 1, 1, 1]);
    state.absorb(&case.ad);
    let ciphertext = state.absorb(&case.message);
    state.add_key(key, [0, 0, 1, 1, 0, 0, 1, 0, 1]);
    (0..20).for_each(|_| state.update([k0, Z0, k1]));
    state.add_key(key, [1, 0, 0, 0, 1, 0, 0, 1, 1]);
    (ciphertext, state.0.into_iter().fold(ZERO, xor).to_vec())
}

pub fn seal_committed(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let [ad_len, len] = [case.ad.len(), case.message.len()].map(|len| (len as u64).to_be_bytes());
    let info = [
        &b"sealane/aether-committed/v1"[..],
        &case.nonce,
        &ad_len,
        &len,
    ];
    // The crate wants a key as long as the hash. HMAC pads a shorter one with zeros.
    let hkdf = Hkdf::<Sha512>::from_prk(&[&case.key[..], &[0; 32]].concat()).unwrap();
    let mut derived = [0; 64];
    hkdf.expand_multi_info(&info, &mut derived).unwrap();
    let (ciphertext, tag) = seal(&Case {
        key: derived[..32].to_vec(),
        ..case.clone()
    });
    (ciphertext, [&tag, &derived[32..]].concat())
}
