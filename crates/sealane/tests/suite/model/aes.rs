//! Sixteen-byte words, the AES round and AES encryption, from FIPS 197.

use std::array;

pub type Word = [u8; 16];

pub const ZERO: Word = [0; 16];

/// Up to sixteen bytes, followed by zeros.
pub fn word(bytes: &[u8]) -> Word {
    let mut word = ZERO;
    word[..bytes.len()].copy_from_slice(bytes);
    word
}

/// Two little-endian 64-bit integers.
pub fn pair(low: u64, high: u64) -> Word {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

pub fn xor(a: Word, b: Word) -> Word {
    (u128::from_ne_bytes(a) ^ u128::from_ne_bytes(b)).to_ne_bytes()
}

/// SubBytes, ShiftRows and MixColumns, with no round key. Byte `4c + r` is row r of column c.
pub fn round(x: Word) -> Word {
    let mut out = ZERO;
    for c in 0..4 {
        let s: [u8; 4] = array::from_fn(|r| SBOX[usize::from(x[4 * ((c + r) % 4) + r])]);
        for r in 0..4 {
            let next = s[(r + 1) % 4];
            out[4 * c + r] = double(s[r] ^ next) ^ next ^ s[(r + 2) % 4] ^ s[(r + 3) % 4];
        }
    }
    out
}

/// SubBytes and ShiftRows.
pub fn last_round(x: Word) -> Word {
    array::from_fn(|i| SBOX[usize::from(x[(i + 4 * (i % 4)) % 16])])
}

/// AES-128 or AES-256, by the size of its key. Sealing never needs the inverse.
pub struct Aes(Vec<Word>);

impl Aes {
    pub fn new(key: &[u8]) -> Aes {
        let (mut columns, mut constant) = (key.as_chunks::<4>().0.to_vec(), 1);
        let width = columns.len();
        for i in width..4 * (width + 7) {
            let mut column = columns[i - 1];
            if i % 4 == 0 {
                column = column.map(|byte| SBOX[usize::from(byte)]);
            }
            if i % width == 0 {
                column.rotate_left(1);
                column[0] ^= constant;
                constant = double(constant);
            }
            columns.push(array::from_fn(|r| column[r] ^ columns[i - width][r]));
        }
        Aes(columns.as_flattened().as_chunks().0.to_vec())
    }

    /// Blocks are big-endian integers.
    pub fn encrypt(&self, block: u128) -> u128 {
        let [first, middle @ .., last] = &self.0[..] else {
            unreachable!()
        };
        let start = xor(block.to_be_bytes(), *first);
        let x = middle.iter().fold(start, |x, &key| xor(round(x), key));
        u128::from_be_bytes(xor(last_round(x), *last))
    }
}

/// Multiplication by x in AES's field.
const fn double(a: u8) -> u8 {
    (a << 1) ^ ((a >> 7) * 0x1b)
}

/// The field inverse, then the affine map. 3 generates the field, so 3^i and 3^(255 - i) are inverses.
static SBOX: [u8; 256] = {
    let mut power = [1; 256];
    let mut i = 1;
    while i < 256 {
        power[i] = double(power[i - 1]) ^ power[i - 1];
        i += 1;
    }
    let mut sbox = [0x63; 256];
    while i > 1 {
        i -= 1;
        let b = power[255 - i];
        sbox[power[i] as usize] ^=
            b ^ b.rotate_left(1) ^ b.rotate_left(2) ^ b.rotate_left(3) ^ b.rotate_left(4);
    }
    sbox
};
