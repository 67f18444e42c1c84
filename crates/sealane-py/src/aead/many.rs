//! Many messages in one call.

use pyo3::prelude::*;
use sealane::{Aead, DecryptJob, EncryptJob, Nonce};

use crate::batch::{Batch, WINDOW, decrypt_all, encrypt_all};
use crate::error::OrRaise;
use crate::nonces::Nonces;

type Results<'py> = PyResult<Bound<'py, PyAny>>;

pub(super) fn encrypt<'py>(cipher: &Aead, batch: Batch<'_, 'py>) -> Results<'py> {
    batch.run(
        |len| cipher.encrypted_len(len),
        |records, outcomes| {
            let jobs = records.iter_mut().map(|record| {
                EncryptJob::new(
                    cipher,
                    Nonce(record.nonce),
                    record.extra,
                    record.message,
                    record.output,
                )
            });
            encrypt_all(jobs, outcomes);
        },
    )
}

pub(super) fn decrypt<'py>(cipher: &Aead, batch: Batch<'_, 'py>) -> Results<'py> {
    batch.run(
        |len| len.saturating_sub(cipher.tag_size()),
        |records, outcomes| {
            let jobs = records.iter_mut().map(|record| {
                DecryptJob::new(
                    cipher,
                    Nonce(record.nonce),
                    record.extra,
                    record.message,
                    record.output,
                )
            });
            decrypt_all(jobs, outcomes);
        },
    )
}

pub(super) fn seal<'py>(cipher: &Aead, batch: Batch<'_, 'py>) -> Results<'py> {
    let size = cipher.random_nonce_size().or_raise()?;
    let mut source = Nonces::new(cipher.backend()).or_raise()?;
    let mut nonces = vec![0; WINDOW * size];
    batch.run(
        |len| cipher.sealed_len(len),
        |records, outcomes| {
            source.fill(&mut nonces[..records.len() * size]);
            let jobs = records
                .iter_mut()
                .zip(nonces.chunks_exact(size))
                .map(|(record, nonce)| {
                    let (front, rest) = record.output.split_at_mut(size);
                    front.copy_from_slice(nonce);
                    EncryptJob::new(cipher, Nonce(nonce), record.extra, record.message, rest)
                });
            encrypt_all(jobs, outcomes);
            outcomes
                .iter_mut()
                .flatten()
                .for_each(|written| *written += size);
        },
    )
}

pub(super) fn open<'py>(cipher: &Aead, batch: Batch<'_, 'py>) -> Results<'py> {
    let size = cipher.random_nonce_size().or_raise()?;
    batch.run(
        |len| len.saturating_sub(size + cipher.tag_size()),
        |records, outcomes| {
            let jobs = records.iter_mut().map(|record| {
                // With no room for a nonce there is none for a tag, and the job fails as too short.
                let (nonce, encrypted) = record.message.split_at_checked(size).unwrap_or_default();
                DecryptJob::new(cipher, Nonce(nonce), record.extra, encrypted, record.output)
            });
            decrypt_all(jobs, outcomes);
        },
    )
}
