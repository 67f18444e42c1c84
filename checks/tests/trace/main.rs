//! A check of branches and addresses for the backends that Valgrind cannot run.
//!
//! It makes the same call with zeros for its secrets and then with random ones, and requires the same
//! instructions at the same addresses. Unlike Valgrind, it cannot see a branch that few secrets take.
//!
//! The argument selects by a part of `ALGORITHM::BACKEND`.

mod addresses;

use std::hint::black_box;
use std::process::ExitCode;
use std::rc::Rc;

use arrayvec::ArrayVec;
use fastrand::Rng;
use sealane::placement::Placed;
use sealane::{Backend, Digest, Error, Kind, decrypt_batch, encrypt_batch};
use sealane_checks::{Batch, CLOSE_ENDS, Call, Case, Cipher, Direction, Subject};

use addresses::{Step, Tracer};

/// The seeds of the sets of secrets. The first set is all zeros.
const SEEDS: [u64; 3] = [0, 1, 2];

/// Pairs of AD and message length. A batch of them has long stretches and idle lanes.
const FAR_ENDS: [(usize, usize); 9] = [
    (13, 1100),
    (13, 15),
    (16, 64),
    (40, 300),
    (13, 1),
    (13, 40),
    (300, 600),
    (0, 256),
    (0, 0),
];

fn fill(secret: &mut [u8], rng: &mut Rng, seed: u64) {
    rng.fill(secret);
    if seed == 0 {
        secret.fill(0);
    }
}

/// Cases whose sizes are the same for every seed, and that can all share lanes.
fn cases(subject: Subject, lengths: &[(usize, usize)], seed: u64) -> Vec<Case> {
    let (algorithm, mut rng) = (subject.algorithm, Rng::with_seed(seed));
    let case = |&(ad_len, len)| {
        let mut case = Case::unsealed(algorithm, &mut Rng::with_seed(0), ad_len, len);
        case.tag
            .resize(algorithm.tag_sizes().first().map_or(0, |&size| size), 0);
        for secret in [&mut case.key, &mut case.ad, &mut case.message] {
            fill(secret, &mut rng, seed);
        }
        if subject.hides_nonce() {
            fill(&mut case.nonce, &mut rng, seed);
        }
        subject.seal(case)
    };
    lengths.iter().map(case).collect()
}

/// Replaces the secrets of a call where they lie, so that all its addresses stay the same.
fn overwrite(call: &mut Call, other: &Call) {
    call.nonce.copy_from_slice(&other.nonce);
    call.ad.copy_from_slice(&other.ad);
    call.input.copy_from_slice(&other.input);
    call.output.copy_from_slice(&other.output);
    call.tag.copy_from_slice(&other.tag);
    let key = &other.case.key;
    let rekeyed = match Rc::get_mut(&mut call.cipher).expect("no other call has this cipher") {
        Cipher::Aead(cipher) => cipher.rekey(key),
        Cipher::Deterministic(cipher) => cipher.rekey(key),
        Cipher::Mac(cipher) => cipher.rekey(key),
        Cipher::Unauthenticated(cipher) => cipher.rekey(key),
    };
    rekeyed.expect("the key has the right size");
}

/// Passes, or says where two traces first differ.
type Outcome = Result<(), String>;

fn compare([first, others @ ..]: &[Vec<Step>; SEEDS.len()]) -> Outcome {
    let Some(other) = others.iter().find(|other| *other != first) else {
        return Ok(());
    };
    let same = first.iter().zip(other).take_while(|(a, b)| a == b).count();
    Err(format!(
        "step {same} is {:x?} or {:x?}",
        first.get(same),
        other.get(same)
    ))
}

/// Runs one case singly or several as a batch, and then `afterwards` on the first one's output.
fn trace_call(
    tracer: &mut Tracer,
    subject: Subject,
    lengths: &[(usize, usize)],
    direction: Direction,
    afterwards: fn(&[u8]),
) -> Outcome {
    let cases = SEEDS.map(|seed| cases(subject, lengths, seed));
    let calls_for = |set: usize| {
        let forms = subject.job_forms().iter().cycle();
        let call = |(case, &form)| Call::new(subject, case, direction, form);
        let mut calls = Vec::from_iter(cases[set].iter().zip(forms).map(call));
        // The second message is forged, and each set has the fault in another byte of its tag.
        if let (Direction::Open, Some(forged)) = (direction, calls.get_mut(1)) {
            forged
                .presented_tag()
                .iter_mut()
                .skip(set)
                .take(1)
                .for_each(|byte| *byte ^= 1);
        }
        calls
    };
    let (mut calls, sets) = (calls_for(0), [0, 1, 2].map(calls_for));
    let steps = sets.map(|set| {
        calls
            .iter_mut()
            .zip(&set)
            .for_each(|(call, other)| overwrite(call, other));
        if let [call] = &mut calls[..] {
            return tracer.trace(&mut || {
                call.run().expect("the call is valid");
                afterwards(&call.output);
            });
        }
        match Batch::new(direction, &mut calls) {
            Batch::Seal(jobs) => trace_batch(tracer, jobs, encrypt_batch),
            Batch::Open(jobs) => trace_batch(tracer, jobs, decrypt_batch),
        }
    });
    compare(&steps).map_err(|place| format!("{direction:?} of {lengths:?}, where {place}"))
}

/// Moves the jobs to the stack first, since the heap may put them elsewhere each time.
fn trace_batch<J>(
    tracer: &mut Tracer,
    jobs: Vec<J>,
    run: fn(&mut [J]) -> Result<(), Error>,
) -> Vec<Step> {
    let mut jobs = ArrayVec::<J, { FAR_ENDS.len() }>::from_iter(jobs);
    tracer.trace(&mut || _ = black_box(run(&mut jobs)))
}

fn trace_keyed_calls(tracer: &mut Tracer, subject: Subject) -> Outcome {
    let extra = subject.extra_lengths();
    let singles = FAR_ENDS[..4].chunks(1).chain(extra.chunks(1));
    let batches = [
        &CLOSE_ENDS[..3],
        &CLOSE_ENDS,
        &FAR_ENDS[..2],
        &FAR_ENDS,
        &[(13, 300); 8],
    ];
    for lengths in singles.chain(batches) {
        for direction in Direction::BOTH {
            trace_call(tracer, subject, lengths, direction, |_| ())?;
        }
    }
    Ok(())
}

fn trace_keyless_calls(tracer: &mut Tracer, subject: Subject) -> Outcome {
    let lengths = FAR_ENDS.map(|(_, len)| subject.fit(len));
    let mut inputs = lengths.map(|len| vec![0; len]);
    let mut digests = lengths.map(|_| Digest::default());
    let steps = SEEDS.map(|seed| {
        let mut rng = Rng::with_seed(seed);
        inputs
            .iter_mut()
            .for_each(|input| fill(input, &mut rng, seed));
        if subject.algorithm.kind() == Kind::Permutation {
            let permutation = subject.permutation();
            return tracer.trace(&mut || {
                for blocks in &mut inputs[..4] {
                    permutation.permute(blocks).expect("they are whole blocks");
                    permutation
                        .unpermute(blocks)
                        .expect("they are whole blocks");
                }
            });
        }
        let (hash, inputs) = (subject.hash(), inputs.each_ref().map(Vec::as_slice));
        tracer.trace(&mut || {
            black_box(hash.digest(inputs[3])).expect("the length fits");
            hash.digest_batch(&inputs, &mut digests)
                .expect("the lengths fit");
        })
    });
    compare(&steps)
}

/// Each leak uses the output of a real call. The table look-up runs the same instructions for any secret.
fn planted_leaks_are_caught(tracer: &mut Tracer) -> bool {
    let table_lookup = |secret: &[u8]| {
        black_box(black_box(&[7_u8; 256])[usize::from(secret[0])]);
    };
    let early_exit = |secret: &[u8]| {
        black_box(secret.iter().position(|&byte| black_box(byte) < 16));
    };
    let subject = Subject::matching("hiae::")[0];
    [table_lookup, early_exit]
        .into_iter()
        .all(|leak| trace_call(tracer, subject, &FAR_ENDS[..1], Direction::Seal, leak).is_err())
}

fn main() -> ExitCode {
    let mut tracer = Tracer::default();
    assert!(
        planted_leaks_are_caught(&mut tracer),
        "a planted leak went unnoticed"
    );
    let mut subjects = Subject::selected_of_any_kind();
    subjects.retain(|subject| subject.backend.name().starts_with("vaes"));

    let mut all_passed = true;
    for subject in subjects {
        let outcome = match subject.is_keyless() {
            true => trace_keyless_calls(&mut tracer, subject),
            false => trace_keyed_calls(&mut tracer, subject),
        };
        all_passed &= outcome.is_ok();
        let verdict = outcome.map_or_else(|place| format!("FAILED in {place}"), |()| "ok".into());
        println!("{subject}: the secrets change no branch and no address ... {verdict}");
    }
    for name in Backend::NAMES {
        if name.starts_with("vaes") && Backend::by_name(name).is_err() {
            println!("{name}: skipped, since this CPU cannot run it");
        }
    }
    ExitCode::from(u8::from(!all_passed))
}
