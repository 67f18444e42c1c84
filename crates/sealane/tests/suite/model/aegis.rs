//! AEGIS and AEGISMAC as in RFC 10032. Each lane is a state of its own, of eight or six words.

use sealane_checks::Case;

use super::aes::{Word, ZERO, pair, round, word, xor};

const C0: Word = 0x000101020305080d1522375990e97962_u128.to_be_bytes();
const C1: Word = 0xdb3d18556dc22ff12011314273b528dd_u128.to_be_bytes();

struct Lane(Vec<Word>);

impl Lane {
    /// The size of the key says which family it is.
    fn new(case: &Case, lane: usize, lanes: usize) -> Lane {
        let label = word(&[lane as u8, lanes as u8 - 1]);
        let (k0, n0) = (word(&case.key[..16]), word(&case.nonce[..16]));
        let (k1, n1) = (word(&case.key[16..]), word(&case.nonce[16..]));
        let (kn0, kn1) = (xor(k0, n0), xor(k1, n1));
        let (words, inputs) = if case.key.len() == 16 {
            let words = vec![kn0, C1, C0, C1, kn0, xor(k0, C0), xor(k0, C1), xor(k0, C0)];
            (words, [[n0, k0]].repeat(10))
        } else {
            let words = vec![kn0, kn1, C1, C0, xor(k0, C0), xor(k1, C1)];
            (words, [k0, k1, kn0, kn1].map(|x| [x, ZERO]).repeat(4))
        };
        let mut lane = Lane(words);
        for input in inputs {
            for index in [3, lane.0.len() - 1] {
                lane.0[index] = xor(lane.0[index], label);
            }
            lane.step(&input);
        }
        lane
    }

    /// The words that a step takes in.
    fn rate(&self) -> usize {
        if self.0.len() == 8 { 2 } else { 1 }
    }

    fn step(&mut self, input: &[Word]) {
        let (old, len) = (self.0.clone(), self.0.len());
        for index in 0..len {
            self.0[index] = xor(round(old[(index + len - 1) % len]), old[index]);
        }
        for (index, x) in input[..self.rate()].iter().enumerate() {
            self.0[4 * index] = xor(self.0[4 * index], *x);
        }
    }

    fn mask(&self) -> Vec<Word> {
        let s = &self.0;
        let and = |a: usize, b: usize| std::array::from_fn(|i| s[a][i] & s[b][i]);
        match self.rate() {
            2 => vec![sum(&[s[1], s[6], and(2, 3)]), sum(&[s[2], s[5], and(6, 7)])],
            _ => vec![sum(&[s[1], s[4], s[5], and(2, 3)])],
        }
    }

    fn close(&mut self, lengths: Word, tag_size: usize) -> Vec<Word> {
        let t = xor(self.0[if self.rate() == 2 { 2 } else { 3 }], lengths);
        for _ in 0..7 {
            self.step(&[t, t]);
        }
        match tag_size {
            16 => vec![sum(&self.0[..self.0.len().min(7)])],
            _ => self.0.chunks(self.0.len() / 2).map(sum).collect(),
        }
    }
}

fn sum(words: &[Word]) -> Word {
    words.iter().copied().fold(ZERO, xor)
}

/// Absorbs `data`, and returns what it encrypts to. Lane `i` has blocks `i` and `i + lanes` of a chunk.
fn absorb(lanes: &mut [Lane], data: &[u8]) -> Vec<u8> {
    let (degree, rate) = (lanes.len(), lanes[0].rate());
    let mut output = Vec::new();
    for chunk in data.chunks(16 * degree * rate) {
        let mut blocks: Vec<Word> = chunk.chunks(16).map(word).collect();
        blocks.resize(degree * rate, ZERO);
        for (index, lane) in lanes.iter_mut().enumerate() {
            let mask = lane.mask();
            let input: Vec<Word> = (0..rate).map(|i| blocks[index + i * degree]).collect();
            lane.step(&input);
            for i in 0..rate {
                blocks[index + i * degree] = xor(input[i], mask[i]);
            }
        }
        output.extend(&blocks.concat()[..chunk.len()]);
    }
    output
}

fn start(case: &Case, degree: usize) -> Vec<Lane> {
    (0..degree)
        .map(|lane| Lane::new(case, lane, degree))
        .collect()
}

pub fn seal<const DEGREE: usize>(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let mut lanes = start(case, DEGREE);
    absorb(&mut lanes, &case.ad);
    let ciphertext = absorb(&mut lanes, &case.message);
    let lengths = pair(8 * case.ad.len() as u64, 8 * case.message.len() as u64);
    let mut tag = vec![ZERO; case.tag.len() / 16];
    for lane in &mut lanes {
        for (total, part) in tag.iter_mut().zip(lane.close(lengths, case.tag.len())) {
            *total = xor(*total, part);
        }
    }
    (ciphertext, tag.concat())
}

pub fn mac<const DEGREE: usize>(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let (mut lanes, size) = (start(case, DEGREE), case.tag.len());
    absorb(&mut lanes, &case.message);
    let lengths = pair(8 * case.message.len() as u64, 8 * size as u64);
    let mut tags: Vec<_> = lanes
        .iter_mut()
        .map(|lane| lane.close(lengths, size))
        .collect();
    if DEGREE > 1 {
        let first = if case.key.len() == 16 && size == 16 {
            0
        } else {
            1
        };
        absorb(&mut lanes[..1], &tags[first..].concat().concat());
        tags[0] = lanes[0].close(pair(DEGREE as u64, 8 * size as u64), size);
    }
    (Vec::new(), tags[0].concat())
}
