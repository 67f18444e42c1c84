use fastrand::Rng;
use sealane::{Algorithm, Kind};

/// The inputs of one message and what they seal to.
///
/// A MAC's data is `message`. Fields that an algorithm has no use for are empty.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Case {
    pub key: Vec<u8>,
    pub nonce: Vec<u8>,
    pub ad: Vec<u8>,
    pub message: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub tag: Vec<u8>,
}

impl Case {
    /// Random inputs and a random tag size. `ciphertext` and `tag` are zeros until someone seals it.
    pub fn unsealed(algorithm: &Algorithm, rng: &mut Rng, ad_len: usize, len: usize) -> Case {
        let kind = algorithm.kind();
        Case {
            key: random_bytes(rng, algorithm.key_size()),
            nonce: random_bytes(rng, algorithm.nonce_size()),
            ad: random_bytes(rng, if kind == Kind::Aead { ad_len } else { 0 }),
            message: random_bytes(rng, len),
            ciphertext: vec![0; if kind == Kind::Mac { 0 } else { len }],
            tag: vec![0; rng.choice(algorithm.tag_sizes()).map_or(0, |&size| size)],
        }
    }

    /// Ciphertext, then tag.
    pub fn combined(&self) -> Vec<u8> {
        [&self.ciphertext[..], &self.tag].concat()
    }
}

/// `len` bytes from a seeded generator.
pub fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    rng.fill(&mut bytes);
    bytes
}
