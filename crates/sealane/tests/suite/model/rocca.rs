//! The first Rocca, its raw encryption, and Rocca-S.

use sealane_checks::Case;

use super::aes::{Word, ZERO, pair, round, word, xor};

const Z0: Word = 0xcd65ef239144377122ae28d7982f8a42_u128.to_be_bytes();
const Z1: Word = 0xbcdb8981a5dbb5e92f3b4deccffbc0b5_u128.to_be_bytes();

struct State<const N: usize> {
    s: [Word; N],
    step: fn([Word; N], Word, Word) -> [Word; N],
    mask: fn([Word; N]) -> [Word; 2],
    /// The steps of the set-up, and of the finish.
    turns: usize,
}

impl<const N: usize> State<N> {
    fn stir(&mut self, x: Word, y: Word) {
        for _ in 0..self.turns {
            self.s = (self.step)(self.s, x, y);
        }
    }

    fn absorb(&mut self, data: &[u8]) -> Vec<u8> {
        let mut output = Vec::new();
        for chunk in data.chunks(32) {
            let mask = (self.mask)(self.s).concat();
            output.extend(chunk.iter().zip(mask).map(|(byte, mask)| byte ^ mask));
            let (x, y) = chunk.split_at(chunk.len().min(16));
            self.s = (self.step)(self.s, word(x), word(y));
        }
        output
    }

    /// All that follows the set-up, up to the state that gives the tag.
    fn run(&mut self, case: &Case) -> Vec<u8> {
        self.absorb(&case.ad);
        let ciphertext = self.absorb(&case.message);
        let bits = |data: &[u8]| pair(8 * data.len() as u64, 0);
        self.stir(bits(&case.ad), bits(&case.message));
        ciphertext
    }
}

fn a(x: Word, y: Word) -> Word {
    xor(round(x), y)
}

fn sum(words: &[Word]) -> Word {
    words.iter().copied().fold(ZERO, xor)
}

pub fn seal(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let (k0, k1, n) = (
        word(&case.key[..16]),
        word(&case.key[16..]),
        word(&case.nonce),
    );
    let mut state = State {
        s: [k1, n, Z0, Z1, xor(n, k1), ZERO, k0, ZERO],
        step: |[s0, s1, s2, s3, s4, s5, s6, s7], x, y| {
            [
                xor(s7, x),
                a(s0, s7),
                xor(s1, s6),
                a(s2, s1),
                xor(s3, y),
                a(s4, s3),
                a(s5, s4),
                xor(s0, s6),
            ]
        },
        mask: |s| [a(s[1], s[5]), a(xor(s[0], s[4]), s[2])],
        turns: 20,
    };
    state.stir(Z0, Z1);
    (state.run(case), sum(&state.s).to_vec())
}

pub fn raw(case: &Case) -> (Vec<u8>, Vec<u8>) {
    (seal(case).0, Vec::new())
}

pub fn seal_s(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let (k0, k1, n) = (
        word(&case.key[..16]),
        word(&case.key[16..]),
        word(&case.nonce),
    );
    let mut state = State {
        s: [k1, n, Z0, k0, Z1, xor(n, k1), ZERO],
        step: |[s0, s1, s2, s3, s4, s5, s6], x, y| {
            [
                xor(s6, s1),
                a(s0, x),
                a(s1, s0),
                a(s2, s6),
                a(s3, y),
                a(s4, s3),
                a(s5, s4),
            ]
        },
        mask: |s| [a(xor(s[3], s[5]), s[0]), a(xor(s[4], s[6]), s[2])],
        turns: 16,
    };
    state.stir(Z0, Z1);
    for (word, key) in state.s.iter_mut().zip([k0, k0, k1, k0, k0, k1, k1]) {
        *word = xor(*word, key);
    }
    (
        state.run(case),
        [sum(&state.s[..4]), sum(&state.s[4..])].concat(),
    )
}
