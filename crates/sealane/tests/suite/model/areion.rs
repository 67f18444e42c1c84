//! Areion's permutations, hashes and OPP. The paper's version is the one with `-paper` in its name.

use std::array;

use sealane_checks::Case;

use super::aes::{Word, last_round as s, round as r, word, xor};

/// Table 1 of the paper.
const TABLE: &str = "\
    243f6a8885a308d313198a2e03707344 a4093822299f31d0082efa98ec4e6c89 452821e638d01377be5466cf34e90c6c \
    c0ac29b7c97c50dd3f84d5b5b5470917 9216d5d98979fb1bd1310ba698dfb5ac 2ffd72dbd01adfb7b8e1afed6a267e96 \
    ba7c9045f12c7f9924a19947b3916cf7 801f2e2858efc16636920d871574e690 a458fea3f4933d7e0d95748f728eb658 \
    718bcd5882154aee7b54a41dc25a59b5 9c30d5392af26013c5d1b023286085f0 ca417918b8db38ef8e79dcb0603a180e \
    6c9e0e8bb01e8a3ed71577c1bd314b27 78af2fda55605c60e65525f3aa55ab94 5748986263e8144055ca396a2aab10b6";

fn constants(paper: bool) -> impl Iterator<Item = Word> {
    TABLE.split(' ').map(move |row| {
        let mut k = u128::from_str_radix(row, 16).unwrap().to_be_bytes();
        k.chunks_mut(if paper { 4 } else { 16 })
            .for_each(<[u8]>::reverse);
        k
    })
}

fn words<const N: usize>(bytes: &[u8]) -> [Word; N] {
    bytes.as_chunks().0.try_into().unwrap()
}

fn xored(a: &[u8], b: &[u8]) -> Vec<u8> {
    a.iter().zip(b).map(|(a, b)| a ^ b).collect()
}

/// Areion-256 or Areion-512, by the size of the block.
fn permute(paper: bool, block: &[u8]) -> Vec<u8> {
    if block.len() == 32 {
        let round = |[a, b]: [Word; 2], k| [xor(r(xor(r(a), k)), b), s(a)];
        return constants(paper).take(10).fold(words(block), round).concat();
    }
    let round = |[a, b, c, d]: [Word; 4], k| [xor(r(a), b), r(xor(s(c), k)), xor(r(c), d), s(a)];
    let mut state = constants(paper).fold(words(block), round);
    state.rotate_left(paper.into());
    state.concat()
}

fn dm(paper: bool, block: &[u8]) -> Vec<u8> {
    match xored(&permute(paper, block), block) {
        t if t.len() == 32 => t,
        t => [&t[8..16], &t[24..32], &t[32..40], &t[48..56]].concat(),
    }
}

/// With a length field of `width` bytes, or with no padding.
fn md(paper: bool, width: Option<usize>, message: &[u8]) -> Vec<u8> {
    let mut padded = message.to_vec();
    if let Some(width) = width {
        padded.push(0x80);
        padded.resize((padded.len() + width).next_multiple_of(32) - width, 0);
        padded.extend(&(8 * message.len() as u64).to_be_bytes()[8 - width..]);
    }
    let first = hex::decode("6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19");
    padded
        .chunks(32)
        .fold(first.unwrap(), |h, m| dm(paper, &[m, &h].concat()))
}

/// The digest of `input`, or the permutation of each of its blocks.
pub fn output(name: &str, input: &[u8]) -> Vec<u8> {
    let paper = name.ends_with("-paper");
    let each = |size| {
        input
            .chunks(size)
            .flat_map(|block| permute(paper, block))
            .collect()
    };
    match name.trim_end_matches("-paper") {
        "areion-256" => each(32),
        "areion-512" => each(64),
        "areion256-dm" | "areion512-dm" => dm(paper, input),
        "areion512-md" => md(paper, (!paper).then_some(4), input),
        "areion512-md-len64" => md(paper, Some(8), input),
        _ => panic!("{name} has no model"),
    }
}

fn step(x: &[u8]) -> Vec<u8> {
    let w: [u64; 4] = array::from_fn(|i| u64::from_le_bytes(x.as_chunks().0[i]));
    [&x[8..], &(w[0].rotate_left(3) ^ (w[3] >> 5)).to_le_bytes()].concat()
}

fn bump(x: &[u8]) -> Vec<u8> {
    xored(x, &step(x))
}

fn pad(tail: &[u8]) -> Vec<u8> {
    [tail, &[1], &[0; 31][tail.len()..]].concat()
}

pub fn opp(case: &Case) -> (Vec<u8>, Vec<u8>) {
    let e = |mask: &[u8], block: &[u8]| xored(&permute(false, &xored(block, mask)), mask);
    let l = permute(false, &[word(&case.nonce), word(&case.key)].concat());

    let (mut x, mut auth) = (l.clone(), vec![0; 32]);
    for block in case.ad.chunks(32) {
        let term = match block.len() {
            32 => e(&x, block),
            _ => e(&bump(&x), &pad(block)),
        };
        (x, auth) = (step(&x), xored(&auth, &term));
    }

    let (mut y, mut sum) = (xored(&bump(&l), &step(&step(&l))), vec![0; 32]);
    let mut ciphertext = Vec::new();
    for block in case.message.chunks(32) {
        if block.len() == 32 {
            ciphertext.extend(e(&y, block));
            (y, sum) = (step(&y), xored(&sum, block));
        } else {
            (y, sum) = (bump(&y), xored(&sum, &pad(block)));
            ciphertext.extend(xored(block, &e(&y, &[0; 32])));
        }
    }
    (ciphertext, xored(&auth[..16], &e(&bump(&bump(&y)), &sum)))
}
