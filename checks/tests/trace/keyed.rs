//! The calls of an algorithm that has a key.

use std::rc::Rc;

use arrayvec::ArrayVec;
use fastrand::Rng;
use sealane::placement::Placed;
use sealane::{DecryptJob, EncryptJob, Error, decrypt_batch, encrypt_batch};
use sealane_checks::{Batch, CLOSE_ENDS, Call, Case, Cipher, Direction, Subject, share_ciphers};

use crate::addresses::{Step, Tracer};
use crate::{FAR_ENDS, Outcome, SETS, compare, fill};

/// A group whose messages are long enough for the main loops to prefetch.
const PREFETCHED: [(usize, usize); 4] = [(13, 2400); 4];

/// All that is public about a single call or a batch.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    /// Pairs of AD and message length. One pair makes a single call.
    pub lengths: &'a [(usize, usize)],
    pub direction: Direction,
    /// The positions of the messages that have a wrong tag when they are opened.
    pub forged: &'a [usize],
    pub has_one_key: bool,
    /// Whether the messages have the shortest nonce and the last size of tag, and not the usual ones.
    pub has_unusual_sizes: bool,
}

impl<'a> Shape<'a> {
    pub fn plain(lengths: &'a [(usize, usize)]) -> Self {
        Shape {
            lengths,
            direction: Direction::Seal,
            forged: &[],
            has_one_key: false,
            has_unusual_sizes: false,
        }
    }

    fn is_forged(self, subject: Subject, position: usize) -> bool {
        subject.has_tag() && self.direction == Direction::Open && self.forged.contains(&position)
    }
}

pub fn trace_all(tracer: &mut Tracer, subject: Subject) -> Outcome {
    let extra = subject.extra_lengths();
    let singles = FAR_ENDS[..4].chunks(1).chain(extra.chunks(1));
    let batches = [
        &CLOSE_ENDS[..3],
        &FAR_ENDS[..2],
        &FAR_ENDS,
        &[(13, 300); 8],
        &PREFETCHED,
    ];
    let special = [
        Shape {
            forged: &[0],
            has_unusual_sizes: true,
            ..Shape::plain(&FAR_ENDS[3..4])
        },
        Shape {
            forged: &[1, 2],
            has_unusual_sizes: true,
            ..Shape::plain(&CLOSE_ENDS)
        },
        Shape {
            forged: &[1, 2],
            has_one_key: true,
            ..Shape::plain(&FAR_ENDS)
        },
    ];
    for shape in singles.chain(batches).map(Shape::plain).chain(special) {
        for direction in Direction::BOTH {
            trace(tracer, subject, Shape { direction, ..shape }, |_| ())?;
        }
    }
    Ok(())
}

/// Traces the shape with each set of secrets. After a single call, `leak` gets the output.
pub fn trace(tracer: &mut Tracer, subject: Subject, shape: Shape, leak: fn(&[u8])) -> Outcome {
    let cases = SETS.map(|set| cases(subject, shape, set));
    let mut calls = calls_with_forgeries(subject, shape, &cases[0], 0);
    let steps = SETS.map(|set| {
        let secrets = calls_with_forgeries(subject, shape, &cases[set], set);
        overwrite(&mut calls, &secrets, shape.has_one_key);
        let (steps, errors) = run(tracer, shape.direction, &mut calls, leak);
        for (position, error) in errors.into_iter().enumerate() {
            let expected = shape
                .is_forged(subject, position)
                .then_some(Error::InvalidTag);
            assert_eq!(error, expected, "{}", calls[position]);
        }
        steps
    });
    compare(&steps).map_err(|place| format!("{shape:?}, where {place}"))
}

fn cases(subject: Subject, shape: Shape, set: usize) -> Vec<Case> {
    let (algorithm, mut rng) = (subject.algorithm, Rng::with_seed(set as u64));
    let (nonce_size, tag_size) = match shape.has_unusual_sizes {
        true => (
            *algorithm.nonce_sizes().start(),
            algorithm.tag_sizes().last(),
        ),
        false => (algorithm.nonce_size(), algorithm.tag_sizes().first()),
    };
    let mut key = vec![0; algorithm.key_size()];
    let case = |(position, &(ad_len, len))| {
        if position == 0 || !shape.has_one_key {
            fill(&mut key, &mut rng, set);
        }
        let mut case = Case {
            key: key.clone(),
            nonce: vec![0; nonce_size],
            tag: vec![0; tag_size.map_or(0, |&size| size)],
            ..Case::unsealed(algorithm, &mut rng, ad_len, len)
        };
        fill(&mut case.ad, &mut rng, set);
        fill(&mut case.message, &mut rng, set);
        if subject.hides_nonce() {
            fill(&mut case.nonce, &mut rng, set);
        }
        subject.seal(case)
    };
    shape.lengths.iter().enumerate().map(case).collect()
}

/// The three sets have the fault of a forged tag in its first, middle and last byte.
fn calls_with_forgeries<'c>(
    subject: Subject,
    shape: Shape,
    cases: &'c [Case],
    set: usize,
) -> Vec<Call<'c>> {
    let forms = subject.job_forms().iter().cycle();
    let call = |(position, (case, &form)): (usize, (&'c Case, _))| {
        let mut call = Call::new(subject, case, shape.direction, form);
        if shape.is_forged(subject, position) {
            let last = case.authenticator_len() - subject.commitment_len() - 1;
            call.presented_tag()[set * last / (SETS.len() - 1)] ^= 1;
        }
        call
    };
    cases.iter().zip(forms).enumerate().map(call).collect()
}

/// Replaces the secrets of the calls where they lie, so that all their addresses stay the same.
fn overwrite(calls: &mut [Call], secrets: &[Call], has_one_key: bool) {
    // A shared cipher cannot be rekeyed, so the loop runs backwards and the later calls drop it first.
    for (position, (call, new)) in calls.iter_mut().zip(secrets).enumerate().rev() {
        call.nonce.copy_from_slice(&new.nonce);
        call.ad.copy_from_slice(&new.ad);
        call.input.copy_from_slice(&new.input);
        call.output.copy_from_slice(&new.output);
        call.tag.copy_from_slice(&new.tag);
        if has_one_key && position > 0 {
            call.cipher = Rc::clone(&new.cipher);
            continue;
        }
        let rekeyed = match Rc::get_mut(&mut call.cipher).expect("no other call has this cipher") {
            Cipher::Aead(cipher) => cipher.rekey(&new.case.key),
            Cipher::Deterministic(cipher) => cipher.rekey(&new.case.key),
            Cipher::Mac(cipher) => cipher.rekey(&new.case.key),
            Cipher::Unauthenticated(cipher) => cipher.rekey(&new.case.key),
        };
        rekeyed.expect("the key has the right size");
    }
    share_ciphers(calls, |_, _| has_one_key);
}

/// Gives the trace, and each message's error if it has one.
fn run(
    tracer: &mut Tracer,
    direction: Direction,
    calls: &mut [Call],
    leak: fn(&[u8]),
) -> (Vec<Step>, Vec<Option<Error>>) {
    if let [call] = calls {
        let mut error = None;
        let steps = tracer.trace(&mut || {
            error = call.run().err();
            leak(&call.output);
        });
        return (steps, vec![error]);
    }
    match Batch::new(direction, calls) {
        Batch::Seal(jobs) => run_jobs(tracer, jobs, encrypt_batch, EncryptJob::result),
        Batch::Open(jobs) => run_jobs(tracer, jobs, decrypt_batch, DecryptJob::result),
    }
}

/// Moves the jobs to the stack first, since the heap may put them elsewhere each time.
fn run_jobs<J>(
    tracer: &mut Tracer,
    jobs: Vec<J>,
    run_batch: fn(&mut [J]) -> Result<(), Error>,
    result: fn(&J) -> Result<usize, Error>,
) -> (Vec<Step>, Vec<Option<Error>>) {
    let mut jobs = ArrayVec::<J, { FAR_ENDS.len() }>::from_iter(jobs);
    let steps = tracer.trace(&mut || _ = run_batch(&mut jobs));
    (steps, jobs.iter().map(|job| result(job).err()).collect())
}
