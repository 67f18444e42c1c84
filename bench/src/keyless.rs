//! sealane's hashes and permutations, and what every hash has in common.

use arrayvec::ArrayVec;
use sealane::hazmat::Permutation;
use sealane::{Digest, Hash};

use crate::contestant::{Cipher, Form, Mode, Operation};
use crate::subject::takes;
use crate::workload::{MAX_MESSAGES, Message};

/// One way to call a hash with digests of 32 bytes.
pub trait Hasher {
    fn hash(&self, messages: &mut [Message]) -> bool;

    fn takes(&self, _len: usize) -> bool {
        true
    }
}

/// Lets a hash be timed as a cipher is.
pub struct Hashing<H>(pub H);

impl<H: Hasher> Cipher for Hashing<H> {
    fn nonce_len(&self) -> usize {
        0
    }

    fn sealed_len(&self, _: usize) -> usize {
        size_of::<Digest>()
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        self.0.hash(messages)
    }

    fn open(&self, _: &mut [Message]) -> bool {
        false
    }

    fn takes(&self, len: usize) -> bool {
        self.0.takes(len)
    }

    fn operations(&self) -> &'static [Operation] {
        &[Operation::Hash]
    }
}

/// A function that is called for each message.
impl<F: Fn(&[u8]) -> Digest> Hasher for F {
    fn hash(&self, messages: &mut [Message]) -> bool {
        for m in messages {
            m.output.copy_from_slice(&self(m.input));
        }
        true
    }
}

impl Hasher for (Hash, Mode) {
    fn hash(&self, messages: &mut [Message]) -> bool {
        let (hash, mode) = self;
        match mode {
            Mode::Single => messages.iter_mut().all(|m| {
                let digest = hash.digest(m.input);
                digest.map(|d| m.output.copy_from_slice(&d)).is_ok()
            }),
            Mode::BatchOfOne => messages.iter_mut().all(|m| {
                let digests = m.output.as_chunks_mut().0;
                hash.digest_batch(&[m.input], digests).is_ok()
            }),
            Mode::Batch | Mode::BatchOfKeys => {
                let inputs =
                    ArrayVec::<_, MAX_MESSAGES>::from_iter(messages.iter().map(|m| m.input));
                let digests = &mut [Digest::default(); MAX_MESSAGES][..inputs.len()];
                let succeeded = hash.digest_batch(&inputs, digests).is_ok();
                for (m, digest) in messages.iter_mut().zip(digests) {
                    m.output.copy_from_slice(digest);
                }
                succeeded
            }
        }
    }

    fn takes(&self, len: usize) -> bool {
        takes(self.0.algorithm(), len)
    }
}

impl Cipher for Permutation {
    fn nonce_len(&self) -> usize {
        0
    }

    fn sealed_len(&self, len: usize) -> usize {
        len
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        messages.iter_mut().all(|m| self.permute(m.output).is_ok())
    }

    fn open(&self, messages: &mut [Message]) -> bool {
        messages
            .iter_mut()
            .all(|m| self.unpermute(m.output).is_ok())
    }

    fn takes(&self, len: usize) -> bool {
        takes(self.algorithm(), len)
    }

    fn form(&self) -> Form {
        Form::InPlace
    }

    fn operations(&self) -> &'static [Operation] {
        &[Operation::Permute, Operation::Unpermute]
    }
}
