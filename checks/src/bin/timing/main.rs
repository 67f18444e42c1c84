//! A statistical timing test for the backends that Valgrind cannot run. Run it by hand, on an idle machine.
//!
//! The method is dudect's (Reparaz, Balasch and Verbauwhede, ePrint 2016/1123): time a call on two
//! classes of secret input in random order, and compare the two distributions with Welch's t-test.
//!
//! The argument selects by `ALGORITHM::BACKEND`, and is `::vaes` by default.

#[cfg(target_arch = "x86_64")]
mod bare_loop;
mod statistics;

use std::hint::black_box;
use std::process::ExitCode;
use std::rc::Rc;

use fastrand::Rng;
use sealane_checks::{Batch, Call, Case, Direction, Subject, random_bytes};

use statistics::{Difference, Times, time};

const SAMPLES: usize = 200_000;
/// Chance alone goes past this less than once in a million comparisons.
const THRESHOLD: f64 = 5.0;

/// What tells the two classes apart.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Classes {
    /// A key and input of zeros, against random ones.
    FixedOrRandom,
    /// A tag that is wrong in its first byte, against one wrong in its last.
    WrongEarlyOrLate,
    /// The same for a key commitment behind the tag. It has a verdict of its own, which comes first.
    CommitmentWrongEarlyOrLate,
}

#[derive(Clone, Copy)]
struct Experiment {
    direction: Direction,
    classes: Classes,
    jobs: usize,
    /// Adds an early-exit comparison to the timed call, which the test must notice.
    planted: bool,
}

/// Stops at the first difference.
fn leaky_compare(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).all(|(a, b)| black_box(a) == b)
}

fn measure(subject: Subject, experiment: Experiment) -> Times {
    let Experiment {
        direction,
        classes,
        jobs,
        planted,
    } = experiment;
    let mut rng = Rng::new();
    // Long enough for an unrolled loop and a partial row.
    let case = subject.seal(Case::unsealed(subject.algorithm, &mut rng, 13, 300));
    let form = subject.copying_form();
    let mut calls = Vec::from_iter((0..jobs).map(|_| Call::new(subject, &case, direction, form)));
    // The nonce and an attached tag, with its public flag, are the same in both classes.
    let data_len = calls[0]
        .input
        .len()
        .min(case.message.len().max(case.ciphertext.len()));
    let mut key = random_bytes(&mut rng, case.key.len());
    let tag_end = case.authenticator_len() - subject.commitment_len();
    let (first, end) = match classes {
        Classes::CommitmentWrongEarlyOrLate => (tag_end, case.authenticator_len()),
        _ => (0, tag_end),
    };
    let mut times = Times::default();
    for _ in 0..SAMPLES {
        // Both classes are prepared by the same instructions at the same addresses.
        let class = rng.usize(..2);
        let mask = black_box((class as u8).wrapping_neg());
        for call in &mut calls {
            if classes == Classes::FixedOrRandom {
                for secret in [&mut key[..], &mut call.input[..data_len]] {
                    rng.fill(secret);
                    secret.iter_mut().for_each(|byte| *byte &= mask);
                }
                *Rc::get_mut(&mut call.cipher).unwrap() =
                    subject.cipher(&key, case.tag.len()).unwrap();
            } else {
                call.presented_tag()[first] = case.tag[first] ^ !mask;
                call.presented_tag()[end - 1] = case.tag[end - 1] ^ mask;
            }
        }
        let elapsed = if let [call] = &mut calls[..] {
            time(|| {
                black_box(planted && leaky_compare(call.presented_tag(), &case.tag));
                black_box(call.run())
            })
        } else {
            let mut batch = Batch::new(direction, &mut calls);
            time(|| black_box(batch.run()))
        };
        times[class].push(elapsed);
    }
    times
}

fn experiments(subject: Subject) -> Vec<Experiment> {
    let single = |direction, classes| Experiment {
        direction,
        classes,
        jobs: 1,
        planted: false,
    };
    let mut all = Vec::from(Direction::BOTH.map(|way| single(way, Classes::FixedOrRandom)));
    let tags = single(Direction::Open, Classes::WrongEarlyOrLate);
    let has_tag = subject.has_tag();
    all.extend(has_tag.then_some(tags));
    if subject.commitment_len() > 0 {
        all.push(single(Direction::Open, Classes::CommitmentWrongEarlyOrLate));
    }
    if !subject.job_forms().is_empty() {
        all.extend(
            all.clone()
                .into_iter()
                .map(|one| Experiment { jobs: 8, ..one }),
        );
    }
    all.extend(has_tag.then_some(Experiment {
        planted: true,
        ..tags
    }));
    all
}

fn main() -> ExitCode {
    // This has no verdict. It shows how large a difference the library cannot help.
    #[cfg(target_arch = "x86_64")]
    bare_loop::report();
    let mut all_passed = true;
    for subject in Subject::selected("::vaes") {
        for experiment in experiments(subject) {
            let Experiment {
                direction,
                classes,
                jobs,
                planted,
            } = experiment;
            let difference = Difference::between(&measure(subject, experiment));
            let passed = (difference.t > THRESHOLD) == planted;
            println!(
                "{subject}: {direction:?} {jobs} at a time, {classes:?}{}: {difference} ... {}",
                if planted { ", planted leak" } else { "" },
                if passed { "ok" } else { "FAILED" },
            );
            all_passed &= passed;
        }
    }
    ExitCode::from(u8::from(!all_passed))
}
