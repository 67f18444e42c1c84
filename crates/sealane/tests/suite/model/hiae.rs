//! HiAE as in draft-pham-cfrg-hiae-06, the set-up of the paper, and the forms with several lanes.

use sealane_checks::Case;

use super::aes::{Word, ZERO, pair, round, word, xor};

const PI0: Word = 0x3243f6a8885a308d313198a2e0370734_u128.to_be_bytes();
const PI1: Word = 0x4a4093822299f31d0082efa98ec4e6c8_u128.to_be_bytes();

struct Lane([Word; 16]);

impl Lane {
    fn new(case: &Case, lane: usize, lanes: usize) -> Lane {
        let (lo, hi, n) = key_and_nonce(case);
        #[rustfmt::skip]
        let words = [
            PI0, lo, PI0, n, ZERO, lo, ZERO, PI1,
            hi, ZERO, xor(n, hi), PI0, PI1, hi, ZERO, xor(PI0, PI1),
        ];
        let label = word(&[lane as u8, lanes as u8 - 1]);
        let mut lane = Lane(words.map(|w| xor(w, label)));
        lane.stir(lo, hi);
        lane
    }

    fn paper(case: &Case) -> Lane {
        let (lo, hi, n) = key_and_nonce(case);
        #[rustfmt::skip]
        let mut lane = Lane([
            PI0, hi, n, PI0, ZERO, xor(n, lo), ZERO, PI1,
            xor(n, hi), ZERO, hi, PI0, PI1, hi, ZERO, xor(PI0, PI1),
        ]);
        lane.stir(PI0, PI0);
        lane.0[9] = xor(lane.0[9], lo);
        lane.0[13] = xor(lane.0[13], hi);
        lane
    }

    fn pad(&self) -> Word {
        let w = &self.0;
        xor(round(xor(w[0], w[1])), w[9])
    }

    fn step(&mut self, x: Word) {
        let w = &mut self.0;
        let f = xor(xor(round(xor(w[0], w[1])), round(w[13])), x);
        w[3] = xor(w[3], x);
        w[13] = xor(w[13], x);
        w.copy_within(1.., 0);
        w[15] = f;
    }

    fn stir(&mut self, a: Word, b: Word) {
        for _ in 0..16 {
            self.step(a);
            self.step(b);
        }
    }

    fn close(&mut self, lengths: Word) -> Word {
        self.stir(lengths, lengths);
        self.0.into_iter().fold(ZERO, xor)
    }
}

fn key_and_nonce(case: &Case) -> (Word, Word, Word) {
    (
        word(&case.key[..16]),
        word(&case.key[16..]),
        word(&case.nonce),
    )
}

/// What each lane takes of a row, zero-filled. Lanes past a short row's end still get a word.
fn words(row: &[u8]) -> impl Iterator<Item = Word> {
    row.chunks(16).map(word).chain(std::iter::repeat(ZERO))
}

fn run(lanes: &mut [Lane], ad: &[u8], message: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let rate = 16 * lanes.len();
    for row in ad.chunks(rate) {
        for (lane, x) in lanes.iter_mut().zip(words(row)) {
            lane.step(x);
        }
    }
    let mut ciphertext = Vec::with_capacity(message.len() + rate);
    for row in message.chunks(rate) {
        for (lane, x) in lanes.iter_mut().zip(words(row)) {
            ciphertext.extend(xor(x, lane.pad()));
            lane.step(x);
        }
    }
    ciphertext.truncate(message.len());
    let lengths = pair(8 * ad.len() as u64, 8 * message.len() as u64);
    let tag = lanes
        .iter_mut()
        .map(|lane| lane.close(lengths))
        .fold(ZERO, xor);
    (ciphertext, tag.to_vec())
}

pub fn seal<const LANES: usize>(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let mut lanes: [Lane; LANES] = std::array::from_fn(|lane| Lane::new(case, lane, LANES));
    run(&mut lanes, &case.ad, &case.message)
}

pub fn seal_paper(case: &Case) -> (Vec<u8>, Vec<u8>) {
    run(&mut [Lane::paper(case)], &case.ad, &case.message)
}

pub fn mac(case: &Case) -> (Vec<u8>, Vec<u8>) {
    run(&mut [Lane::new(case, 0, 1)], &case.message, &[])
}
