//! Run under Valgrind's memcheck. It marks every input byte as undefined, so that memcheck reports
//! any branch or address that depends on one. Public are only lengths, the verdict,
//! CTR's nonce and the flag that ends the tag of COPA and COBRA.
//!
//! With `--planted` after the selection, it leaks each backend's output on purpose, and fails unless memcheck notices.

use std::hint::black_box;
use std::ops::DerefMut;
use std::process::ExitCode;

use fastrand::Rng;
use sealane::{Backend, Error, Nonce, hazmat};
use sealane_checks::{
    Call, Case, Cipher, Columns, Direction, Shifted, Subject, run_as_large_batch, run_batch,
    share_ciphers,
};

/// Pairs of AD and message length: empty, tails alone, whole rows, and several unrolled loops.
const LENGTHS: [(usize, usize); 9] = [
    (0, 0),
    (0, 1),
    (3, 7),
    (15, 8),
    (16, 31),
    (47, 48),
    (128, 255),
    (300, 512),
    (1100, 2219),
];

mod valgrind {
    const RUNNING_ON_VALGRIND: usize = 0x1001;
    const COUNT_ERRORS: usize = 0x1201;
    const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;

    /// A client request, as `valgrind.h` defines it. Outside Valgrind it does nothing and gives 0.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    fn request(arguments: [usize; 6]) -> usize {
        let mut answer = 0;
        // SAFETY: the rotations add up to 128 bits, so no register changes but the answer.
        unsafe {
            std::arch::asm!(
                "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
                in("rax") arguments.as_ptr(), inout("rdx") answer, options(nostack),
            );
        }
        answer
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn request(_: [usize; 6]) -> usize {
        0
    }

    pub fn is_running() -> bool {
        request([RUNNING_ON_VALGRIND, 0, 0, 0, 0, 0]) != 0
    }

    pub fn mark_secret(bytes: &mut [u8]) {
        request([
            MAKE_MEM_UNDEFINED,
            bytes.as_mut_ptr() as usize,
            bytes.len(),
            0,
            0,
            0,
        ]);
    }

    /// How many errors memcheck finds in `work`, suppressed ones aside.
    pub fn errors(work: impl FnOnce()) -> usize {
        let count = || request([COUNT_ERRORS, 0, 0, 0, 0, 0]);
        let before = count();
        work();
        count() - before
    }
}

fn secret_cases(subject: Subject, lengths: impl IntoIterator<Item = (usize, usize)>) -> Vec<Case> {
    let mut rng = Rng::with_seed(1);
    let secret_case = |(ad_len, len)| {
        let mut case = subject.seal(Case::unsealed(subject.algorithm, &mut rng, ad_len, len));
        let authenticator_len = case.authenticator_len();
        let Case {
            key,
            nonce,
            ad,
            message,
            ciphertext,
            tag,
        } = &mut case;
        for field in [key, ad, message, ciphertext] {
            valgrind::mark_secret(field);
        }
        valgrind::mark_secret(&mut tag[..authenticator_len]);
        if subject.hides_nonce() {
            valgrind::mark_secret(nonce);
        }
        case
    };
    lengths.into_iter().map(secret_case).collect()
}

/// Gives the verdict that the call should then have.
fn forge_if(wanted: bool, call: &mut Call<impl DerefMut<Target = [u8]>>) -> Option<Error> {
    let can_fail = call.direction == Direction::Open && !call.case.tag.is_empty();
    (wanted && can_fail).then(|| {
        call.presented_tag()[0] ^= 1;
        Error::InvalidTag
    })
}

fn secret_input() -> Vec<u8> {
    let mut bytes = vec![0; 4096];
    valgrind::mark_secret(&mut bytes);
    bytes
}

fn exercise(subject: Subject) {
    if subject.is_keyless() {
        return subject.exercise_keyless(&secret_input());
    }
    let cases = secret_cases(subject, LENGTHS.into_iter().chain(subject.extra_lengths()));
    for case in cases
        .iter()
        .chain(&secret_cases(subject, subject.striped_length()))
    {
        for (direction, form) in subject.calls() {
            for &(forged, shift) in direction.forgeries_and_shifts() {
                let place = |bytes: Vec<u8>| Shifted::new(&bytes, shift);
                let mut call = Call::placed(subject, case, direction, form, place);
                let verdict = forge_if(forged, &mut call);
                assert_eq!(call.run().err(), verdict, "{call}");
            }
        }
        if let Ok(Cipher::Aead(aead)) = subject.cipher(&case.key, case.tag.len()) {
            // Not every AEAD has these, and a refusal leaks nothing either.
            let _ = black_box(hazmat::keystream(
                &aead,
                Nonce(&case.nonce),
                &mut case.message.clone(),
            ));
            let _ = black_box(aead.seal(&case.ad, &case.message));
        }
    }
    let ragged = [1, 2, 3, 7, 35].map(|n| Vec::from_iter(cases.iter().rev().cycle().take(n)));
    let uniform = cases.iter().map(|case| vec![case; 9]);
    let widest = [vec![&cases[5]; 33], vec![&cases[5]; 33]];
    let three = [vec![&cases[5]; 3]];
    let batches = ragged.into_iter().chain(uniform).chain(widest).chain(three);
    for (batch, one_key) in batches.zip([false, true].into_iter().cycle()) {
        for direction in Direction::BOTH {
            // The forms take turns faster than the shifts, so that each form meets both.
            let forms = subject.job_forms().iter();
            let ways = [1, 0]
                .into_iter()
                .flat_map(|shift| forms.clone().map(move |&form| (form, shift)));
            let call = |(case, (form, shift))| {
                let place = |bytes: Vec<u8>| Shifted::new(&bytes, shift);
                Call::placed(subject, case, direction, form, place)
            };
            let mut calls = Vec::from_iter(batch.iter().copied().zip(ways.cycle()).map(call));
            if one_key {
                // Comparing the keys themselves would be a leak.
                share_ciphers(&mut calls, |a, b| std::ptr::eq(a, b));
            }
            check_verdicts(run_batch, direction, &mut calls);
        }
    }
    if let Some(&form) = subject.job_forms().first() {
        for direction in Direction::BOTH {
            let mut columns = Columns::with_room_for(&cases);
            let mut calls = columns.calls(subject, &cases, direction, form);
            check_verdicts(run_as_large_batch, direction, &mut calls);
        }
    }
}

/// Forges every third call, and runs them all as one batch.
fn check_verdicts<B: DerefMut<Target = [u8]>>(
    run: impl Fn(Direction, &mut [Call<'_, B>]) -> Vec<Result<usize, Error>>,
    direction: Direction,
    calls: &mut [Call<'_, B>],
) {
    let forge = |(position, call)| forge_if(position % 3 == 1, call);
    let verdicts = Vec::from_iter(calls.iter_mut().enumerate().map(forge));
    let results = run(direction, calls);
    for ((result, verdict), call) in results.into_iter().zip(verdicts).zip(calls) {
        assert_eq!(result.err(), verdict, "{call}");
    }
}

/// Where there is a key, it alone is secret.
fn output_of_a_secret(subject: Subject) -> Vec<u8> {
    if subject.is_keyless() {
        return subject.output(&secret_input()[..subject.fit(64)]);
    }
    let mut case = Case::unsealed(subject.algorithm, &mut Rng::with_seed(1), 0, 600);
    valgrind::mark_secret(&mut case.key);
    let mut call = Call::new(subject, &case, Direction::Seal, subject.copying_form());
    call.run().unwrap();
    if call.tag.is_empty() {
        call.output
    } else {
        call.tag
    }
}

/// Each leak uses the library's output: the marks must survive the kernel.
fn planted_leaks_are_caught(subject: Subject) -> bool {
    let secret = output_of_a_secret(subject);
    let table_lookup = || _ = black_box(black_box(&[7_u8; 256])[usize::from(secret[0])]);
    let early_exit = || _ = black_box(secret.iter().position(|&byte| black_box(byte) != 0));
    valgrind::errors(table_lookup) > 0 && valgrind::errors(early_exit) > 0
}

fn main() -> ExitCode {
    assert!(
        valgrind::is_running(),
        "this needs Valgrind on x86-64: run `make constant-time`"
    );
    let planted = std::env::args().any(|argument| argument == "--planted");
    let mut all_passed = true;
    for subject in Subject::selected_of_any_kind() {
        let (passed, claim) = match planted {
            true => (
                planted_leaks_are_caught(subject),
                "planted leaks are caught",
            ),
            false => (
                valgrind::errors(|| exercise(subject)) == 0,
                "no branch or address is secret",
            ),
        };
        println!(
            "{subject}: {claim} ... {}",
            if passed { "ok" } else { "FAILED" }
        );
        all_passed &= passed;
    }
    for name in Backend::NAMES
        .into_iter()
        .filter(|name| Backend::by_name(name).is_err())
    {
        println!("{name}: skipped, since Valgrind cannot run it here");
    }
    if let Ok(expected) = std::env::var("SEALANE_EXPECT_BACKEND") {
        assert_eq!(Backend::best().name(), expected);
    }
    ExitCode::from(u8::from(!all_passed))
}
