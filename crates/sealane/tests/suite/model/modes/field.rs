//! GF(2^128), modulo x^128 + x^7 + x^2 + x + 1.

/// Bit i is the coefficient of x^i. The loop is over the bits of `a`, so a constant goes there.
pub fn times(mut a: u128, mut b: u128) -> u128 {
    let mut product = 0;
    while a != 0 {
        product ^= (a & 1) * b;
        (a, b) = (a >> 1, (b << 1) ^ ((b >> 127) * 0x87));
    }
    product
}

/// The product in GHASH's order of bits, which is the reverse.
pub fn ghash_times(a: u128, b: u128) -> u128 {
    times(a.reverse_bits(), b.reverse_bits()).reverse_bits()
}

/// The 16-byte nonce from which GCM, with the hash key `h`, derives this first counter block.
pub fn gcm_nonce_for(counter: u128, h: u128) -> Vec<u8> {
    // The inverse is h^(2^128 - 2), the product of h^2, h^4, ... h^(2^127).
    let (mut inverse, mut square) = (1 << 127, h);
    for _ in 1..128 {
        square = ghash_times(square, square);
        inverse = ghash_times(inverse, square);
    }
    let nonce_bits = 128;
    let nonce = ghash_times(ghash_times(counter, inverse) ^ nonce_bits, inverse);
    nonce.to_be_bytes().to_vec()
}
