//! Sixteen-byte words and the AES round, from FIPS 197.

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
