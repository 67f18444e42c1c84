use fastrand::Rng;
use sealane::{Algorithm, Kind};

/// CCM's longest nonce leaves two bytes for the length.
const FITS_EVERY_NONCE: usize = 0xffff;
/// GCM takes any length. This is past four blocks.
const LONGEST_NONCE: usize = 70;

/// Pairs of AD and message length for a group whose ends lie close enough to run in pieces. The first
/// three alone make a group with a repeated lane.
pub const CLOSE_ENDS: [(usize, usize); 4] = [(13, 250), (40, 40), (130, 139), (7, 91)];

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
    /// Random inputs, and random sizes of nonce and tag. `len` is rounded down to whole blocks.
    /// `ciphertext` and `tag` are zeros until someone seals it.
    pub fn unsealed(algorithm: &Algorithm, rng: &mut Rng, ad_len: usize, len: usize) -> Case {
        let kind = algorithm.kind();
        let len = len - len % algorithm.block_size();
        let (least, most) = algorithm.nonce_sizes().into_inner();
        let nonce_size = match len <= FITS_EVERY_NONCE && rng.bool() {
            true => rng.usize(least..=most.min(LONGEST_NONCE)),
            false => algorithm.nonce_size(),
        };
        let ciphertext_len = match kind {
            Kind::Mac => 0,
            _ => algorithm.ciphertext_len(len),
        };
        Case {
            key: random_bytes(rng, algorithm.key_size()),
            nonce: random_bytes(rng, nonce_size),
            ad: random_bytes(rng, if takes_ad(algorithm) { ad_len } else { 0 }),
            message: random_bytes(rng, len),
            ciphertext: vec![0; ciphertext_len],
            tag: vec![0; rng.choice(algorithm.tag_sizes()).map_or(0, |&size| size)],
        }
    }

    /// The bytes of tag before the public flag that ends the 17 of COPA and COBRA.
    pub fn authenticator_len(&self) -> usize {
        self.tag.len() - usize::from(self.tag.len() == 17)
    }

    /// Ciphertext, then tag.
    pub fn combined(&self) -> Vec<u8> {
        [&self.ciphertext[..], &self.tag].concat()
    }
}

/// Whether the algorithm has associated data beside its message.
pub fn takes_ad(algorithm: &Algorithm) -> bool {
    matches!(algorithm.kind(), Kind::Aead | Kind::Deterministic)
}

/// `len` bytes from a seeded generator.
pub fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    rng.fill(&mut bytes);
    bytes
}
