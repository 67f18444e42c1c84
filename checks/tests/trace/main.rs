//! A check of branches and addresses for the backends that Valgrind cannot run.
//!
//! It makes the same call with zeros for its secrets and then with random ones, and requires the same
//! instructions at the same addresses. Unlike Valgrind, it cannot see a branch that few secrets take.
//!
//! The argument selects by a part of `ALGORITHM::BACKEND`.

mod addresses;
mod keyed;

use std::hint::black_box;
use std::process::ExitCode;

use fastrand::Rng;
use sealane::{Backend, Digest, Kind};
use sealane_checks::Subject;

use addresses::{Step, Tracer};
use keyed::Shape;

/// The sets of secrets. The first is all zeros, and the others are random.
const SETS: [usize; 3] = [0, 1, 2];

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

fn fill(secret: &mut [u8], rng: &mut Rng, set: usize) {
    rng.fill(secret);
    if set == 0 {
        secret.fill(0);
    }
}

/// Passes, or says where two traces first differ.
type Outcome = Result<(), String>;

fn compare([first, others @ ..]: &[Vec<Step>; SETS.len()]) -> Outcome {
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

fn trace_keyless_calls(tracer: &mut Tracer, subject: Subject) -> Outcome {
    let lengths = FAR_ENDS.map(|(_, len)| subject.fit(len));
    let mut inputs = lengths.map(|len| vec![0; len]);
    let mut digests = lengths.map(|_| Digest::default());
    let steps = SETS.map(|set| {
        let mut rng = Rng::with_seed(set as u64);
        inputs
            .iter_mut()
            .for_each(|input| fill(input, &mut rng, set));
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
        .all(|leak| keyed::trace(tracer, subject, Shape::plain(&FAR_ENDS[..1]), leak).is_err())
}

fn main() -> ExitCode {
    let mut tracer = Tracer::default();
    assert!(
        planted_leaks_are_caught(&mut tracer),
        "a planted leak went unnoticed"
    );
    let mut subjects = Subject::selected_of_any_kind();
    subjects.retain(|subject| subject.backend.name().starts_with("vaes"));
    let has_vaes = Backend::by_name("vaes256").is_ok();
    assert!(
        !has_vaes || !subjects.is_empty(),
        "the argument selects no VAES backend"
    );

    let mut all_passed = true;
    for subject in subjects {
        let outcome = match subject.is_keyless() {
            true => trace_keyless_calls(&mut tracer, subject),
            false => keyed::trace_all(&mut tracer, subject),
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
