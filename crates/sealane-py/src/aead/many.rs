//! Many messages in one call, under one key or a key for each row.
//!
//! `ciphers` is never empty, and all have one algorithm and tag size. Each job's result is
//! reported, so the first error that the library also returns is not needed.

use pyo3::prelude::*;
use sealane::{Ad, Aead, DecryptJob, EncryptJob, Nonce, OpenJob, SealJob};

use crate::batch::{Any, Batch, Record};
use crate::error::OrRaise;

pub(crate) fn encrypt<'py>(ciphers: &[Aead], batch: Batch<'_, 'py>) -> PyResult<Any<'py>> {
    let first = &ciphers[0];
    batch.run(
        |len| first.encrypted_len(len),
        |records, outcomes| {
            fetch_keys(ciphers, records.as_slice());
            let jobs = records.map(|record| {
                let (cipher, nonce) = (&ciphers[record.key], Nonce(record.nonce));
                EncryptJob::new(cipher, nonce, record.extra, record.message, record.output)
            });
            let _ = sealane::encrypt_each(jobs, outcomes.report(false));
        },
    )
}

pub(crate) fn decrypt<'py>(ciphers: &[Aead], batch: Batch<'_, 'py>) -> PyResult<Any<'py>> {
    let (tag_size, is_padded) = (ciphers[0].tag_size(), ciphers[0].algorithm().expands());
    batch.run(
        |len| len.saturating_sub(tag_size),
        |records, outcomes| {
            fetch_keys(ciphers, records.as_slice());
            let jobs = records.map(|record| {
                let (cipher, nonce) = (&ciphers[record.key], Nonce(record.nonce));
                DecryptJob::new(cipher, nonce, record.extra, record.message, record.output)
            });
            let _ = sealane::decrypt_each(jobs, outcomes.report(is_padded));
        },
    )
}

pub(crate) fn seal<'py>(ciphers: &[Aead], batch: Batch<'_, 'py>) -> PyResult<Any<'py>> {
    let first = &ciphers[0];
    first.random_nonce_size().or_raise()?;
    batch.run(
        |len| first.sealed_len(len),
        |records, outcomes| {
            fetch_keys(ciphers, records.as_slice());
            let jobs = records.map(|record| {
                let cipher = &ciphers[record.key];
                SealJob::new(cipher, Ad(record.extra), record.message, record.output)
            });
            let _ = sealane::seal_each(jobs, outcomes.report(false));
        },
    )
}

pub(crate) fn open<'py>(ciphers: &[Aead], batch: Batch<'_, 'py>) -> PyResult<Any<'py>> {
    let first = &ciphers[0];
    first.random_nonce_size().or_raise()?;
    batch.run(
        |len| first.opened_len(len),
        |records, outcomes| {
            fetch_keys(ciphers, records.as_slice());
            let jobs = records.map(|record| {
                let cipher = &ciphers[record.key];
                OpenJob::new(cipher, Ad(record.extra), record.message, record.output)
            });
            let _ = sealane::open_each(jobs, outcomes.report(first.algorithm().expands()));
        },
    )
}

/// Brings the records' keys into the cache. A loop this short has many misses in flight at once,
/// where making the jobs would wait for them nearly one by one.
fn fetch_keys(ciphers: &[Aead], records: &[Record<'_>]) {
    if ciphers.len() > 1 {
        let tag_sizes = records.iter().map(|record| ciphers[record.key].tag_size());
        std::hint::black_box(tag_sizes.sum::<usize>());
    }
}
