use std::ops::DerefMut;
use std::rc::Rc;

use sealane::{
    Ad, DecryptJob, EncryptJob, Error, Nonce, decrypt_batch, decrypt_each, encrypt_batch,
    encrypt_each,
};

use crate::call::in_out;
use crate::{Call, Case, Cipher, Direction, Form, Subject};

/// Calls turned into jobs. Building it allocates; running it must not.
#[allow(missing_docs)]
pub enum Batch<'a> {
    Seal(Vec<EncryptJob<'a>>),
    Open(Vec<DecryptJob<'a>>),
}

impl<'a> Batch<'a> {
    /// One job for each call. All of them must go in `direction`.
    pub fn new<B: DerefMut<Target = [u8]>>(
        direction: Direction,
        calls: &'a mut [Call<'_, B>],
    ) -> Self {
        assert!(calls.iter().all(|call| call.direction == direction));
        match direction {
            Direction::Seal => Batch::Seal(calls.iter_mut().map(encrypt_job).collect()),
            Direction::Open => Batch::Open(calls.iter_mut().map(decrypt_job).collect()),
        }
    }

    /// Makes the batch call.
    pub fn run(&mut self) -> Result<(), Error> {
        match self {
            Batch::Seal(jobs) => encrypt_batch(jobs),
            Batch::Open(jobs) => decrypt_batch(jobs),
        }
    }

    /// Takes the jobs out, and runs them from an iterator that hints at a batch too large for any cache.
    pub fn run_as_large(
        &mut self,
        report: impl FnMut(usize, Result<usize, Error>),
    ) -> Result<(), Error> {
        fn hinting_at_more<J>(jobs: &mut Vec<J>) -> impl Iterator<Item = J> {
            let mut jobs = jobs.drain(..);
            (0..usize::MAX).map_while(move |_| jobs.next())
        }
        match self {
            Batch::Seal(jobs) => encrypt_each(hinting_at_more(jobs), report),
            Batch::Open(jobs) => decrypt_each(hinting_at_more(jobs), report),
        }
    }

    /// Each job's verdict.
    pub fn results(&self) -> Vec<Result<usize, Error>> {
        match self {
            Batch::Seal(jobs) => jobs.iter().map(EncryptJob::result).collect(),
            Batch::Open(jobs) => jobs.iter().map(DecryptJob::result).collect(),
        }
    }
}

/// Runs the calls as one batch and gives their verdicts, asserting that the batch reports the first failure.
pub fn run_batch<B: DerefMut<Target = [u8]>>(
    direction: Direction,
    calls: &mut [Call<'_, B>],
) -> Vec<Result<usize, Error>> {
    let mut batch = Batch::new(direction, calls);
    let overall = batch.run();
    let results = batch.results();
    assert_eq!(overall.err(), first_failure(&results));
    results
}

/// Like [`run_batch`], through [`Batch::run_as_large`].
pub fn run_as_large_batch<B: DerefMut<Target = [u8]>>(
    direction: Direction,
    calls: &mut [Call<'_, B>],
) -> Vec<Result<usize, Error>> {
    let mut results = Vec::new();
    let overall = Batch::new(direction, calls).run_as_large(|_, result| results.push(result));
    assert_eq!(results.len(), calls.len());
    assert_eq!(overall.err(), first_failure(&results));
    results
}

fn first_failure(results: &[Result<usize, Error>]) -> Option<Error> {
    results.iter().find_map(|result| result.err())
}

/// Gives calls whose cases have the `same_key` one cipher between them, which a batch may exploit.
pub fn share_ciphers<B>(calls: &mut [Call<'_, B>], same_key: impl Fn(&Case, &Case) -> bool) {
    for later in 1..calls.len() {
        let case = calls[later].case;
        if let Some(first) = calls[..later].iter().find(|call| same_key(call.case, case)) {
            calls[later].cipher = Rc::clone(&first.cipher);
        }
    }
}

/// Asserts that each case has its answer in both directions: singly in every form, and in one batch.
pub fn check_every_way(subject: Subject, cases: &[Case]) {
    for direction in Direction::BOTH {
        for &form in subject.job_forms() {
            let call = |case| Call::new(subject, case, direction, form);
            cases.iter().for_each(|case| call(case).check());
            let mut calls = Vec::from_iter(cases.iter().map(call));
            for (position, result) in run_batch(direction, &mut calls).into_iter().enumerate() {
                calls[position].assert_correct(result);
            }
        }
    }
}

/// Asserts that no forgery opens, singly or in a batch, and that the authentic cases between them do.
pub fn check_rejected(subject: Subject, forgeries: &[Case], authentic: &[Case]) {
    for &form in subject.job_forms() {
        let call = |case| Call::new(subject, case, Direction::Open, form);
        let mut calls = Vec::new();
        for (forged, authentic) in forgeries.iter().zip(authentic.iter().cycle()) {
            let mut alone = call(forged);
            let result = alone.run();
            alone.assert_rejected(result);
            calls.extend([call(forged), call(authentic)]);
        }
        assert!(!calls.is_empty());
        let results = run_batch(Direction::Open, &mut calls);
        for (pair, results) in calls.chunks(2).zip(results.chunks(2)) {
            pair[0].assert_rejected(results[0]);
            pair[1].assert_correct(results[1]);
        }
    }
}

fn encrypt_job<'a, B: DerefMut<Target = [u8]>>(call: &'a mut Call<'_, B>) -> EncryptJob<'a> {
    let (nonce, ad, input) = (Nonce(&call.nonce), &*call.ad, &*call.input);
    let (output, tag) = (&mut *call.output, &mut *call.tag);
    match (&*call.cipher, call.form) {
        (Cipher::Unauthenticated(cipher), form) => cipher.encrypt_job(
            nonce,
            in_out(form, input, output).expect("the output has room"),
        ),
        (Cipher::Deterministic(cipher), Form::Attached) => cipher.seal_job(Ad(ad), input, output),
        (Cipher::Deterministic(cipher), form) => {
            let data = in_out(form, input, output).expect("the output has room");
            cipher.seal_detached_job(Ad(ad), data, tag)
        }
        (Cipher::Mac(mac), _) => EncryptJob::mac(mac, nonce, input, tag),
        (Cipher::Aead(aead), Form::Attached) => EncryptJob::new(aead, nonce, ad, input, output),
        (Cipher::Aead(aead), Form::AttachedInPlace) => {
            EncryptJob::in_place(aead, nonce, ad, output, call.case.message.len())
        }
        (Cipher::Aead(aead), form) => {
            let data = in_out(form, input, output).expect("the output has room");
            EncryptJob::detached(aead, nonce, ad, data, tag)
        }
    }
}

fn decrypt_job<'a, B: DerefMut<Target = [u8]>>(call: &'a mut Call<'_, B>) -> DecryptJob<'a> {
    let (nonce, ad, input) = (Nonce(&call.nonce), &*call.ad, &*call.input);
    let (output, tag) = (&mut *call.output, &*call.tag);
    match (&*call.cipher, call.form) {
        (Cipher::Unauthenticated(cipher), form) => cipher.decrypt_job(
            nonce,
            in_out(form, input, output).expect("the output has room"),
        ),
        (Cipher::Deterministic(cipher), Form::Attached) => cipher.open_job(Ad(ad), input, output),
        (Cipher::Deterministic(cipher), form) => {
            let data = in_out(form, input, output).expect("the output has room");
            cipher.open_detached_job(Ad(ad), data, tag)
        }
        (Cipher::Mac(mac), _) => DecryptJob::mac(mac, nonce, input, tag),
        (Cipher::Aead(aead), Form::Attached) => DecryptJob::new(aead, nonce, ad, input, output),
        (Cipher::Aead(aead), Form::AttachedInPlace) => {
            DecryptJob::in_place(aead, nonce, ad, output)
        }
        (Cipher::Aead(aead), form) => {
            let data = in_out(form, input, output).expect("the output has room");
            DecryptJob::detached(aead, nonce, ad, data, tag)
        }
    }
}
