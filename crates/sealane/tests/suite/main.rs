//! The suite that every catalogue entry passes on every backend, through the public API.
//!
//! Tests are named `ALGORITHM::BACKEND::GROUP::TEST`, so any part selects them:
//! `cargo test --test suite -- hiae::aesni::`. A backend that this CPU cannot run is listed as ignored.
//! One quoted argument may hold several such parts, with spaces between them.
//! With `SEALANE_EXPECT_BACKEND` set, one more test asserts that the library picks that backend.

mod allocation;
mod batch;
mod corpus;
mod counters;
mod forgery;
#[cfg(unix)]
mod guard;
mod incremental;
mod keyless;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod lanes;
mod long;
mod model;
mod names;
mod padding;
mod single;
mod sizes;
mod vectors;
mod wiping;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use sealane::{Algorithm, Backend, Kind, catalogue};
use sealane_checks::{Subject, takes_ad};

use corpus::Fixture;

type Test = (&'static str, fn(&mut Fixture));
type KeylessTest = (&'static str, fn(Subject));
type EntryTest = (&'static str, fn(&'static Algorithm));

/// Pairs each function with its path, as the test's name.
macro_rules! tests {
    ($($module:ident::$test:ident),+ $(,)?) => {
        &[$((concat!(stringify!($module), "::", stringify!($test)), $module::$test)),+]
    };
}

const ENTRY_TESTS: &[EntryTest] = tests![
    keyless::is_made_as_its_kind,
    names::is_found_by_name,
    names::is_keyed_as_its_kind,
];

fn tests_for(subject: Subject) -> impl Iterator<Item = &'static Test> {
    let kind = subject.algorithm.kind();
    let (is_aead, has_tag) = (kind == Kind::Aead, subject.has_tag());
    let (streams, batches) = (
        subject.algorithm.can_stream(),
        !subject.job_forms().is_empty(),
    );
    let name = subject.algorithm.name();
    let expands = subject.algorithm.expands();
    let draws_nonces = subject.algorithm.nonce_size() >= 16;
    let groups: Vec<(bool, &'static [Test])> = vec![
        (
            true,
            tests![
                single::known_answers,
                single::every_length,
                single::every_form_and_tag_size,
                sizes::single_calls,
                sizes::keys_and_tags,
                allocation::none,
                wiping::dropped_values,
            ],
        ),
        (
            has_tag,
            tests![
                forgery::every_tag_bit_counts,
                forgery::every_input_is_authenticated
            ],
        ),
        (
            takes_ad(subject.algorithm),
            tests![single::spare_room_is_untouched],
        ),
        (kind == Kind::Deterministic, tests![single::tag_comes_first]),
        (
            is_aead && draws_nonces,
            tests![
                single::random_nonce_in_front,
                sizes::with_the_nonce_in_front
            ],
        ),
        (
            is_aead && !draws_nonces,
            tests![single::random_nonce_is_refused],
        ),
        (is_aead && streams, tests![single::keystream]),
        (is_aead && !streams, tests![single::keystream_is_refused]),
        (name.ends_with("-ctr"), tests![counters::ctr_carries]),
        (name.ends_with("-gcm"), tests![counters::gcm_wraps]),
        (
            expands,
            tests![
                padding::lookalikes_survive,
                padding::malformed_is_rejected,
                padding::stubs_are_refused,
                padding::cannot_detach
            ],
        ),
        (
            has_tag && streams,
            tests![
                incremental::every_split_in_two,
                incremental::splits_in_three,
                incremental::many_pieces,
            ],
        ),
        (is_aead && streams, tests![incremental::ad_must_come_first]),
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        (
            subject.backend.name().starts_with("vaes") && lanes::SHARING.contains(&name),
            tests![lanes::are_shared],
        ),
        (
            (is_aead || kind == Kind::Mac) && !streams,
            tests![incremental::is_refused],
        ),
        (
            batches,
            tests![
                batch::known_answers,
                batch::every_length,
                batch::ragged,
                batch::small_groups,
                batch::equal_lengths,
                batch::one_key,
                batch::one_key_and_a_stranger,
                batch::past_a_packet,
                batch::packed,
                batch::huge_among_tiny,
                batch::a_job_runs_once,
                sizes::invalid_jobs_among_valid,
            ],
        ),
        (batches && has_tag, tests![batch::bad_tag_at_each_position]),
        (
            batches && has_tag && !expands,
            tests![sizes::no_room_for_a_jobs_tag],
        ),
        #[cfg(unix)]
        (true, tests![guard::single_calls, guard::every_alignment]),
        #[cfg(unix)]
        (is_aead && streams, tests![guard::keystream]),
        #[cfg(unix)]
        (batches, tests![guard::batches]),
    ];
    groups
        .into_iter()
        .filter(|&(applies, _)| applies)
        .flat_map(|(_, tests)| tests)
}

fn keyless_tests_for(subject: Subject) -> Vec<KeylessTest> {
    let mut all: Vec<KeylessTest> = Vec::new();
    let mut add = |applies, tests: &[KeylessTest]| all.extend(tests.iter().filter(|_| applies));
    add(
        true,
        tests![
            keyless::known_answers,
            keyless::every_length,
            keyless::wrong_sizes_are_refused
        ],
    );
    add(
        subject.algorithm.kind() == Kind::Hash,
        tests![keyless::equal_lengths, keyless::ragged],
    );
    add(
        subject.algorithm.can_stream(),
        tests![keyless::every_split_in_three, wiping::hash_stream],
    );
    #[cfg(unix)]
    add(true, tests![guard::keyless_calls]);
    all
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn catalogue_trials(trials: &mut Vec<Trial>) {
    for model in model::MODELS {
        let name = format!("{}::model::known_answers", model.name);
        trials.push(trial(name, || vectors::model_gives_known_answers(model)));
    }
    for &algorithm in catalogue::all() {
        let is_keyless = algorithm.key_size() == 0;
        let of_its_kind: &[EntryTest] = match is_keyless {
            true => tests![keyless::model_gives_known_answers],
            false => tests![names::has_a_model_and_known_answers],
        };
        for &(name, test) in ENTRY_TESTS.iter().chain(of_its_kind) {
            trials.push(trial(format!("{algorithm}::{name}"), move || {
                test(algorithm)
            }));
        }
        if is_keyless {
            for subject in Subject::on_every_backend(algorithm) {
                for (name, test) in keyless_tests_for(subject) {
                    trials.push(trial(format!("{subject}::{name}"), move || test(subject)));
                }
            }
            continue;
        }
        let by_hand = trial(format!("{algorithm}::past_4_gib"), || {
            long::past_4_gib(algorithm)
        });
        trials.push(by_hand.with_ignored_flag(true));
    }
    for subject in Subject::all() {
        for &(name, test) in tests_for(subject) {
            let run = move || test(&mut Fixture::new(subject));
            trials.push(trial(format!("{subject}::{name}"), run));
        }
    }
}

fn backend_trials(trials: &mut Vec<Trial>) {
    trials.push(trial(
        "all::backends_are_found_by_name",
        names::backends_are_found_by_name,
    ));
    let mixed = || batch::mixed(&Vec::from_iter(Subject::all()), 100);
    trials.push(trial("all::batch::mixed_backends", mixed));
    for backend in Backend::available() {
        let name = format!("all::{backend}::batch::mixed_key_sizes");
        trials.push(trial(name, move || batch::mixed_key_sizes(backend)));
    }
    for name in Backend::NAMES {
        trials.push(match Backend::by_name(name) {
            Ok(backend) => trial(format!("all::{name}::batch::mixed_algorithms"), move || {
                batch::mixed(
                    &Vec::from_iter(Subject::all().filter(|s| s.backend == backend)),
                    100,
                )
            }),
            Err(error) => {
                eprintln!("skipped: {error}");
                Trial::test(format!("all::{name}::cannot_run_on_this_cpu"), move || {
                    Err(error.into())
                })
                .with_ignored_flag(true)
            }
        });
    }
    if let Ok(expected) = std::env::var("SEALANE_EXPECT_BACKEND") {
        let name = format!("all::{expected}::is_chosen");
        trials.push(trial(name, move || {
            assert_eq!(Backend::best().name(), expected)
        }));
    }
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    catalogue_trials(&mut trials);
    backend_trials(&mut trials);
    trials.push(trial(
        "areion512-md::keyless::the_limit_names_the_way_out",
        keyless::the_limit_names_the_way_out,
    ));
    trials.push(trial(
        "areion512-md-len64::keyless::counts_past_32_bits",
        keyless::the_long_form_counts_past_32_bits,
    ));
    #[cfg(unix)]
    trials.push(trial(
        "all::guard::the_guards_are_real",
        guard::the_guards_are_real,
    ));
    let mut arguments = Arguments::from_args();
    if let Some(filters) = arguments.filter.take_if(|filter| filter.contains(' ')) {
        let filters = Vec::from_iter(filters.split_whitespace());
        let selects = |filter: &str, trial: &Trial| trial.name().contains(filter);
        for filter in &filters {
            let found = trials.iter().any(|trial| selects(filter, trial));
            assert!(found, "no test matches {filter}");
        }
        trials.retain(|trial| filters.iter().any(|filter| selects(filter, trial)));
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}
