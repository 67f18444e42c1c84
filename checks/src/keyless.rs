//! Hashes and permutations, which have none of a cipher's calls.

use sealane::hazmat::Permutation;
use sealane::{Digest, Hash, Kind};

use crate::Subject;

impl Subject {
    /// Whether it is a hash or a permutation.
    pub fn is_keyless(self) -> bool {
        self.algorithm.key_size() == 0
    }

    /// The subject as a hash, which it must be.
    pub fn hash(self) -> Hash {
        Hash::new(self.algorithm)
            .unwrap()
            .with_backend(self.backend)
    }

    /// The subject as a permutation, which it must be.
    pub fn permutation(self) -> Permutation {
        let permutation = Permutation::new(self.algorithm).unwrap();
        permutation.with_backend(self.backend)
    }

    /// The length of input nearest to `len` that it takes.
    pub fn fit(self, len: usize) -> usize {
        let (least, most) = (
            self.algorithm.min_message_len(),
            self.algorithm.max_message_len(),
        );
        let len = len.next_multiple_of(self.algorithm.block_size()).max(least);
        most.min(len as u64) as usize
    }

    /// The digest of `input`, or its permutation.
    pub fn output(self, input: &[u8]) -> Vec<u8> {
        if self.algorithm.kind() == Kind::Hash {
            return self.hash().digest(input).unwrap().to_vec();
        }
        let mut blocks = input.to_vec();
        self.permutation().permute(&mut blocks).unwrap();
        blocks
    }

    /// Makes every call on parts of `bytes`, which has 4096 or more, and looks at no output.
    pub fn exercise_keyless(self, bytes: &[u8]) {
        let inputs = [0, 1, 15, 24, 28, 32, 63, 100, 300, 4096].map(|len| &bytes[..self.fit(len)]);
        for input in inputs {
            let mut output = self.output(input);
            if self.algorithm.kind() == Kind::Permutation {
                self.permutation().unpermute(&mut output).unwrap();
            } else if let Ok(mut stream) = self.hash().stream() {
                input
                    .chunks(45)
                    .for_each(|piece| stream.update(piece).unwrap());
                stream.finish().unwrap();
            }
        }
        if self.algorithm.kind() == Kind::Hash {
            for count in [1, 3, 35] {
                let batch = Vec::from_iter(inputs.into_iter().cycle().take(count));
                let (size, digests) = (self.fit(64), &mut vec![Digest::default(); count]);
                self.hash().digest_batch(&batch, digests).unwrap();
                self.hash()
                    .digest_array(&bytes[..count * size], size, digests)
                    .unwrap();
            }
        }
    }
}
