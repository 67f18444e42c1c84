//! Looks for secrets in the dead stack and the vector registers after a call. Build it optimised.
//!
//! It needs no model of any cipher. It makes the same call with two sets of secrets, and whatever
//! then differs, and is not ciphertext or a tag, is a trace of them.

mod snapshot;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::ExitCode;

use fastrand::Rng;
use sealane::Kind;
use sealane_checks::{Batch, CLOSE_ENDS, Call, Case, Columns, Direction, Form, Shifted, Subject};

use snapshot::Snapshot;

/// Pairs of AD and message length. In a batch, the lanes of the short ones are idle part-way.
const LENGTHS: [(usize, usize); 6] = [
    (0, 0),
    (13, 15),
    (16, 64),
    (40, 300),
    (0, 1500),
    (1100, 2219),
];

/// Bytes left, by place and by what they are.
type Traces = BTreeMap<(&'static str, &'static str), usize>;

/// Some work on the cases, done inside [`Snapshot::after`].
type Scenario<'a> = &'a dyn Fn(&[Case]) -> Box<Snapshot>;

fn traces(
    subject: Subject,
    lengths: &[(usize, usize)],
    forged: bool,
    scenario: Scenario,
) -> Traces {
    let secrets = [1, 2].map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let case = |&(ad_len, len)| {
            let mut case = Case::unsealed(subject.algorithm, &mut rng, ad_len, len);
            // Both sets need the same sizes. GCM hashes a nonce that is not of the usual one.
            let nonce_size = match ad_len {
                40 => *subject.algorithm.nonce_sizes().start(),
                _ => subject.algorithm.nonce_size(),
            };
            case.nonce = vec![0x11; nonce_size];
            case.ad.fill(0x22);
            case.tag.resize(
                subject
                    .algorithm
                    .tag_sizes()
                    .first()
                    .map_or(0, |&size| size),
                0,
            );
            let mut case = subject.seal(case);
            if forged {
                // The tag that the library computes is then a secret too.
                let len = case.authenticator_len();
                case.tag[..len].fill(0x33);
            }
            case
        };
        Vec::from_iter(lengths.iter().map(case))
    });
    // An order with no period, so that an address or a counter cannot follow it as a secret does.
    let order = [0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1];
    let mut cases = secrets[0].clone();
    let snapshots = order.map(|set| {
        cases.clone_from_slice(&secrets[set]);
        scenario(&cases)
    });

    let mut traces = Traces::new();
    for (place, runs) in [
        (
            "registers",
            snapshots.each_ref().map(|s| s.registers.as_chunks::<8>().0),
        ),
        (
            "stack",
            snapshots.each_ref().map(|s| s.stack.as_chunks::<8>().0),
        ),
    ] {
        let [a, b, ..] = runs;
        let follows_secrets = |at: usize| {
            runs.iter()
                .zip(order)
                .all(|(run, set)| run[at] == runs[set][at])
        };
        for at in (0..a.len()).filter(|&at| a[at] != b[at] && follows_secrets(at)) {
            let mut differing = (0..8).filter(|&i| a[at][i] != b[at][i]);
            let first = differing.next().unwrap();
            let trace = &a[at][first..=differing.next_back().unwrap_or(first)];
            if let Some(what) = identify(trace, &secrets[0]) {
                *traces.entry((place, what)).or_default() += trace.len();
            }
        }
    }
    traces
}

/// `None` for what is public.
fn identify(trace: &[u8], cases: &[Case]) -> Option<&'static str> {
    let occurs_in = |field: fn(&Case) -> Vec<u8>| {
        cases.iter().any(|case| {
            field(case)
                .windows(trace.len())
                .any(|window| window == trace)
        })
    };
    if occurs_in(Case::combined) {
        None
    } else if occurs_in(|case| case.key.clone()) {
        Some("key")
    } else if occurs_in(|case| case.message.clone()) {
        Some("plaintext")
    } else {
        Some("state")
    }
}

/// Keeps the most that any one call left of each kind.
fn merge(worst: &mut Traces, traces: Traces) {
    for (kind, bytes) in traces {
        let most = worst.entry(kind).or_default();
        *most = bytes.max(*most);
    }
}

fn single_calls(subject: Subject, wanted: fn(&Form) -> bool) -> Traces {
    let mut worst = Traces::new();
    for (direction, form) in subject.calls().into_iter().filter(|(_, form)| wanted(form)) {
        let scenario = |cases: &[Case], shift| {
            let place = |bytes: Vec<u8>| Shifted::new(&bytes, shift);
            let mut call = Call::placed(subject, &cases[0], direction, form, place);
            Snapshot::after(&mut || _ = black_box(call.run()))
        };
        for lengths in [
            &LENGTHS[..],
            &subject.extra_lengths(),
            subject.striped_length().as_slice(),
        ]
        .concat()
        .chunks(1)
        {
            for &(forged, shift) in direction.forgeries_and_shifts() {
                let scenario = |cases: &[Case]| scenario(cases, shift);
                merge(&mut worst, traces(subject, lengths, forged, &scenario));
            }
        }
    }
    worst
}

fn batches(subject: Subject) -> Traces {
    let mut worst = Traces::new();
    let ragged = [2, 3, 7, 20].map(|n| Vec::from_iter(LENGTHS.into_iter().rev().cycle().take(n)));
    for lengths in ragged
        .into_iter()
        .chain([3, 4].map(|count| CLOSE_ENDS[..count].to_vec()))
        .chain(LENGTHS.map(|lengths| vec![lengths; 8]))
    {
        for direction in Direction::BOTH {
            for &(forged, shift) in direction.forgeries_and_shifts() {
                let scenario = |cases: &[Case]| {
                    let place = |bytes: Vec<u8>| Shifted::new(&bytes, shift);
                    let call = |(case, &form)| Call::placed(subject, case, direction, form, place);
                    let jobs = cases.iter().zip(subject.job_forms().iter().cycle());
                    let mut calls = Vec::from_iter(jobs.map(call));
                    let mut batch = Batch::new(direction, &mut calls);
                    Snapshot::after(&mut || _ = black_box(batch.run()))
                };
                merge(&mut worst, traces(subject, &lengths, forged, &scenario));
            }
        }
    }
    worst
}

/// A large batch of packed messages has a driver of its own, so the kernels run deeper in the stack.
/// The driver fetches ahead only if the messages average 128 bytes or more, as those of `CLOSE_ENDS` do.
fn large_batches(subject: Subject) -> Traces {
    let mut worst = Traces::new();
    let Some(&form) = subject.job_forms().first() else {
        return worst;
    };
    for direction in Direction::BOTH {
        let scenario = |cases: &[Case]| {
            let mut columns = Columns::with_room_for(cases);
            let mut calls = columns.calls(subject, cases, direction, form);
            let mut batch = Batch::new(direction, &mut calls);
            Snapshot::after(&mut || _ = black_box(batch.run_as_large(|_, _| {})))
        };
        merge(
            &mut worst,
            traces(subject, &CLOSE_ENDS.repeat(2), false, &scenario),
        );
    }
    worst
}

fn keying(subject: Subject) -> Traces {
    traces(subject, &LENGTHS[..1], false, &|cases| {
        let Case { key, tag, .. } = &cases[0];
        Snapshot::after(&mut || drop(black_box(subject.cipher(key, tag.len()))))
    })
}

/// The inputs of a hash or a permutation may be secret too, as in a hash chain.
fn keyless_calls(subject: Subject) -> Traces {
    let mut worst = Traces::new();
    let lengths = LENGTHS.map(|(_, len)| (0, subject.fit(len)));
    for lengths in lengths.chunks(1).chain([&lengths[..], &[lengths[2]; 20]]) {
        let scenario = |cases: &[Case]| {
            let inputs = Vec::from_iter(cases.iter().map(|case| &case.message[..]));
            if subject.algorithm.kind() == Kind::Permutation {
                let (permutation, mut blocks) = (subject.permutation(), inputs.concat());
                return Snapshot::after(&mut || {
                    _ = black_box(permutation.permute(&mut blocks));
                    _ = black_box(permutation.unpermute(&mut blocks));
                });
            }
            let (hash, mut digests) = (subject.hash(), vec![[0; 32]; inputs.len()]);
            Snapshot::after(&mut || match inputs[..] {
                [only] => _ = black_box(hash.digest(only)),
                _ => _ = black_box(hash.digest_batch(&inputs, &mut digests)),
            })
        };
        merge(&mut worst, traces(subject, lengths, false, &scenario));
    }
    worst
}

/// Leaves a key, and something made of it, on the stack and in a vector register.
fn planted(subject: Subject) -> Traces {
    traces(subject, &LENGTHS[..1], false, &|cases| {
        Snapshot::after(&mut || {
            let key = *cases[0].key.first_chunk::<16>().unwrap();
            black_box([key, key.map(|byte| byte.wrapping_mul(3))]);
        })
    })
}

fn describe(traces: &Traces) -> String {
    let trace = |(&(place, what), bytes)| format!("{bytes} bytes of {what} in the {place}");
    match traces.is_empty() {
        true => "nothing".into(),
        false => Vec::from_iter(traces.iter().map(trace)).join(", "),
    }
}

fn main() -> ExitCode {
    let control = planted(Subject::all().next().unwrap());
    println!("planted: {}", describe(&control));
    assert!(control.contains_key(&("stack", "key")) && control.contains_key(&("stack", "state")));
    assert!(control.keys().any(|&(place, _)| place == "registers"));

    let mut all_passed = true;
    for subject in Subject::selected_of_any_kind() {
        let promised = if subject.is_keyless() {
            vec![("whole calls", keyless_calls(subject))]
        } else {
            let whole = single_calls(subject, |form| Form::WHOLE.contains(form));
            vec![
                ("single calls", whole),
                ("batches", batches(subject)),
                ("large batches", large_batches(subject)),
            ]
        };
        for (name, traces) in promised {
            let passed = traces.is_empty();
            println!(
                "{subject}: {name} leave {} ... {}",
                describe(&traces),
                if passed { "ok" } else { "FAILED" }
            );
            all_passed &= passed;
        }
        if subject.is_keyless() {
            continue;
        }
        // Rust leaves the old copy of a value that it moves, so these are reported and not promised.
        let incremental = single_calls(subject, |form| !Form::WHOLE.contains(form));
        println!(
            "{subject}: (incremental calls leave {})",
            describe(&incremental)
        );
        println!("{subject}: (keying leaves {})", describe(&keying(subject)));
    }
    ExitCode::from(u8::from(!all_passed))
}
