//! What an implementation provides in order to be timed.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::workload::Message;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    Seal,
    Open,
    Hash,
    Permute,
    Unpermute,
}

impl Operation {
    /// Whether it is a cipher's `open` and not its `seal`.
    pub fn is_inverse(self) -> bool {
        matches!(self, Self::Open | Self::Unpermute)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// A call for each message
    Single,
    /// One call for all messages
    Batch,
    /// A batch for each message
    BatchOfOne,
    /// One call for all messages, each with its own prepared copy of the key
    BatchOfKeys,
}

/// One way to call one algorithm, with its key prepared.
///
/// `seal` and `open` each make one pass over the messages and tell whether every call succeeded.
/// A sealed message is its ciphertext, then its tag.
pub trait Cipher {
    fn nonce_len(&self) -> usize;
    fn sealed_len(&self, plaintext_len: usize) -> usize;
    fn seal(&self, messages: &mut [Message]) -> bool;
    fn open(&self, messages: &mut [Message]) -> bool;

    /// Whether a plaintext may have this length.
    fn takes(&self, _plaintext_len: usize) -> bool {
        true
    }

    fn form(&self) -> Form {
        Form::Copying
    }

    /// The names of `seal` and, if there is one, of `open`.
    fn operations(&self) -> &'static [Operation] {
        &[Operation::Seal, Operation::Open]
    }
}

/// What a cipher does with a message's two buffers.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Reads the input and writes the output.
    Copying,
    /// Works in the output, into which the input is copied off the clock.
    InPlace,
    /// Sealing writes only a tag. Opening reads the message, then its tag, and writes nothing.
    Mac,
}

pub struct Contestant {
    pub implementation: &'static str,
    pub algorithm: &'static str,
    pub mode: Mode,
    pub cipher: Box<dyn Cipher>,
}

impl Contestant {
    pub fn new(
        implementation: &'static str,
        algorithm: &'static str,
        mode: Mode,
        cipher: impl Cipher + 'static,
    ) -> Self {
        Self {
            implementation,
            algorithm,
            mode,
            cipher: Box::new(cipher),
        }
    }

    /// As in the HiAE paper, except that ipsec-mb's CCM takes at most 46 bytes.
    pub fn ad_len(&self) -> usize {
        if self.algorithm.ends_with("-ccm") {
            13
        } else {
            48
        }
    }
}
