//! Makes every call on a 256 KiB stack. Build it unoptimised, as a dependent's debug build is.

use std::thread;

use fastrand::Rng;
use sealane_checks::{Call, Case, Direction, Subject, run_batch};

const STACK: usize = 256 << 10;

fn exercise(subject: Subject) {
    if subject.is_keyless() {
        return subject.exercise_keyless(&[0; 4096]);
    }
    let mut rng = Rng::with_seed(1);
    let mut case =
        |ad_len, len| subject.seal(Case::unsealed(subject.algorithm, &mut rng, ad_len, len));
    let cases = [case(0, 0), case(13, 100), case(1100, 2200)];
    for (direction, form) in subject.calls() {
        cases
            .iter()
            .for_each(|case| Call::new(subject, case, direction, form).check());
    }
    let Some(&form) = subject.job_forms().first() else {
        return;
    };
    for direction in Direction::BOTH {
        for count in [1, 3, 20] {
            let job = |case| Call::new(subject, case, direction, form);
            let mut calls = Vec::from_iter(cases.iter().cycle().take(count).map(job));
            let results = run_batch(direction, &mut calls);
            calls
                .iter()
                .zip(results)
                .for_each(|(call, result)| call.assert_correct(result));
        }
    }
}

fn main() {
    for subject in Subject::selected_of_any_kind() {
        // An overflow aborts the process with the thread's name.
        let builder = thread::Builder::new()
            .name(subject.to_string())
            .stack_size(STACK);
        builder
            .spawn(move || exercise(subject))
            .unwrap()
            .join()
            .unwrap();
        println!("{subject}: runs on {} KiB of stack", STACK >> 10);
    }
}
