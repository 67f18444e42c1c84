//! Any batch, on any mix of algorithms and backends, gives what single calls give.
//!
//! `SEALANE_FUZZ_ONLY` selects by a part of `ALGORITHM::BACKEND`.

#![no_main]

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use fastrand::Rng;
use libfuzzer_sys::fuzz_target;
use sealane::Backend;
use sealane_checks::{Call, Case, Direction, Subject, run_batch};

static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    let mut subjects = Subject::matching(&std::env::var("SEALANE_FUZZ_ONLY").unwrap_or_default());
    subjects.retain(|subject| !subject.job_forms().is_empty());
    subjects
});

#[derive(Arbitrary, Debug)]
struct Input {
    opens: bool,
    subject: u16,
    jobs: Vec<Job>,
}

#[derive(Arbitrary, Debug)]
struct Job {
    ad: Length,
    message: Length,
    form: u8,
    twist: Twist,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Length {
    AsBefore,
    Short(u8),
    Rows(u8),
    Any(u16),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Twist {
    None,
    OtherSubject(u16),
    Forged(u8),
    ShortNonce,
    /// Only where the job itself sizes the output.
    ShortOutput,
}

impl Length {
    fn after(self, before: usize) -> usize {
        match self {
            Length::AsBefore => before,
            Length::Short(bytes) => bytes.into(),
            Length::Rows(rows) => 16 * usize::from(rows),
            Length::Any(bytes) => usize::from(bytes) % 4500,
        }
    }
}

fn pick<T: Copy>(choices: &[T], index: impl Into<usize>) -> T {
    choices[index.into() % choices.len()]
}

fn call<'c>(job: &Job, subject: Subject, case: &'c Case, direction: Direction) -> Call<'c> {
    let mut call = Call::new(
        subject,
        case,
        direction,
        pick(subject.job_forms(), job.form),
    );
    match job.twist {
        Twist::Forged(at) if direction == Direction::Open && !case.tag.is_empty() => {
            call.presented_tag()[usize::from(at) % case.tag.len()] ^= 1;
        }
        Twist::ShortNonce => drop(call.nonce.pop()),
        Twist::ShortOutput if call.form.is_attached() => drop(call.output.pop()),
        _ => {}
    }
    call
}

fuzz_target!(|input: Input| {
    let direction = Direction::BOTH[usize::from(input.opens)];
    let (mut rng, mut ad_len, mut len) = (Rng::with_seed(1), 0, 0);
    let jobs = Vec::from_iter(input.jobs.iter().take(80).map(|job| {
        let subject = match job.twist {
            Twist::OtherSubject(index) => pick(&SUBJECTS, index),
            _ => pick(&SUBJECTS, input.subject),
        };
        (ad_len, len) = (job.ad.after(ad_len), job.message.after(len));
        // Sealing on one backend and opening on another compares the backends too.
        let sealer = Subject {
            backend: Backend::best(),
            ..subject
        };
        (
            job,
            subject,
            sealer.seal(Case::unsealed(subject.algorithm, &mut rng, ad_len, len)),
        )
    }));

    let calls = || {
        jobs.iter()
            .map(|(job, subject, case)| call(job, *subject, case, direction))
    };
    let mut batched = Vec::from_iter(calls());
    let results = run_batch(direction, &mut batched);
    for (index, mut alone) in calls().enumerate() {
        let (together, result) = (&batched[index], results[index]);
        assert_eq!(alone.run(), result, "{alone}");
        assert_eq!(
            (&alone.output, &alone.tag),
            (&together.output, &together.tag),
            "{alone}"
        );
        match jobs[index].0.twist {
            Twist::Forged(_) if input.opens && !alone.case.tag.is_empty() => {
                together.assert_rejected(result)
            }
            Twist::ShortNonce | Twist::ShortOutput => {}
            _ => together.assert_correct(result),
        }
    }
});
