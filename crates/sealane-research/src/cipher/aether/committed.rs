//! `aether-committed`: AETHER, made to commit to its key and to depend on both lengths.
//!
//! Each message gets a subkey and a commitment from HKDF-Expand-SHA-512. Its tag is the inner
//! cipher's, followed by the commitment.

use hmac::{Hmac, KeyInit, Mac};
use sealane_core::backend::{BLOCK, Backend, Isa, MAX_LANES, Residue, dispatch};
use sealane_core::engine::verdict::tags_match;
use sealane_core::engine::{
    Decrypt, Direction, Encrypt, Kernels, Keyed, Message, Queue, Runner, Verdict, run_batch, wipe,
};
use sha2::Sha512;

const SUBKEY_BYTES: usize = 32;
const INNER_TAG_BYTES: usize = BLOCK;

const LABEL: &[u8] = b"sealane/aether-committed/v1";

pub(crate) const KERNELS: Kernels = Kernels {
    encrypt: Runner {
        one: run_one,
        many: run_many,
    },
    decrypt: Runner {
        one: run_one,
        many: run_many,
    },
    stages: None,
    prepare: None,
    table_blocks: 0,
};

fn run_one<D: Commitment>(message: &mut Message<'_, D>) {
    run_group::<D, 1>([message]);
    wipe_after_group();
}

fn run_many<D: Commitment>(backend: Backend, mut queue: Queue<'_, '_, D>, _batch_len: usize) {
    queue.sort(backend);
    while queue.len() >= MAX_LANES {
        run_group::<D, MAX_LANES>(queue.take());
    }
    while !queue.is_empty() {
        run_group::<D, 1>(queue.take());
    }
    wipe_after_group();
}

#[inline(never)]
fn run_group<D: Commitment, const N: usize>(mut messages: [&mut Message<'_, D>; N]) {
    let mut keys: [Keyed; N] = core::array::from_fn(|index| {
        let mut keyed = messages[index].keyed.clone();
        keyed.kernels = &crate::AETHER;
        keyed.settings.tag_size = INNER_TAG_BYTES as u8;
        keyed
    });
    for (message, keyed) in messages.iter_mut().zip(&mut keys) {
        derive(message, &mut keyed.key);
    }

    let mut pairs = messages.iter_mut().zip(&keys);
    let mut inner: [Message<'_, D>; N] = core::array::from_fn(|_| {
        let (message, keyed) = pairs.next().expect("there are N of each");
        let (data, tag) = (message.data.reborrow(), D::inner_tag(&mut message.tag));
        Message {
            keyed,
            nonce: message.nonce,
            ad: message.ad,
            data,
            tag,
            verdict: message.verdict,
        }
    });
    run_batch(&mut inner, N);
    let verdicts = inner.map(|message| message.verdict);
    for (message, verdict) in messages.into_iter().zip(verdicts) {
        message.verdict = verdict;
    }
}

/// Replaces the key by the message's subkey, and deals with the commitment.
fn derive<D: Commitment>(message: &mut Message<'_, D>, key: &mut [u8]) {
    // 64 bytes of HKDF-Expand are its first block.
    let derived = Hmac::<Sha512>::new_from_slice(&key[..SUBKEY_BYTES])
        .expect("HMAC takes any key")
        .chain_update(LABEL)
        .chain_update(message.nonce)
        .chain_update((message.ad.len() as u64).to_be_bytes())
        .chain_update((message.data.len() as u64).to_be_bytes())
        .chain_update([1])
        .finalize()
        .into_bytes();
    let (subkey, commitment) = derived.split_at(SUBKEY_BYTES);
    key[..SUBKEY_BYTES].copy_from_slice(subkey);
    D::commit(message, commitment);
}

/// Clears what [`run_group`] has left: the hash knows nothing of wiping, and keys were moved.
#[inline(never)]
fn wipe_after_group() {
    const GROUP_STACK: usize = 16 << 10;
    // `memcpy` uses the widest registers that there are, whatever the message's backend.
    dispatch!(Backend::best(), |isa| isa.wipe(Residue::NONE));
    wipe(&mut [0; GROUP_STACK]);
}

trait Commitment: Direction {
    /// Writes or checks the commitment. The message stays pending unless it is wrong.
    fn commit(message: &mut Message<'_, Self>, commitment: &[u8]);
    fn inner_tag<'t>(tag: &'t mut Self::Tag<'_>) -> Self::Tag<'t>;
}

impl Commitment for Encrypt {
    fn commit(message: &mut Message<'_, Self>, commitment: &[u8]) {
        message.tag[INNER_TAG_BYTES..].copy_from_slice(commitment);
    }

    fn inner_tag<'t>(tag: &'t mut &mut [u8]) -> &'t mut [u8] {
        &mut tag[..INNER_TAG_BYTES]
    }
}

impl Commitment for Decrypt {
    fn commit(message: &mut Message<'_, Self>, commitment: &[u8]) {
        if !tags_match(commitment, &message.tag[INNER_TAG_BYTES..]) {
            // Nothing has been decrypted, so in place the ciphertext is still there.
            if !message.data.is_in_place() {
                wipe(message.data.output());
            }
            message.verdict = Verdict::Forged;
        }
    }

    fn inner_tag<'t>(tag: &'t mut &[u8]) -> &'t [u8] {
        &tag[..INNER_TAG_BYTES]
    }
}
