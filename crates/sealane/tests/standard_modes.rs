//! Known answers of OCB3 and CCM that are too long for a vector file, and CCM's limits.

use sealane::catalogue::{AES_128_CCM, AES_128_OCB3, AES_256_OCB3};
use sealane::{Backend, Error};
use sealane_checks::{Call, Case, Direction, Subject, check_every_way, run_batch};

/// RFC 7253, at the end of Appendix A.
#[test]
fn ocb3_passes_the_iterated_test() {
    for (algorithm, expected) in [
        (&AES_128_OCB3, "67e944d23256c5e0b6c61fa22fdf1ea2"),
        (&AES_128_OCB3, "77a3d8e73589158d25d01209"),
        (&AES_128_OCB3, "192c9b7bd90ba06a"),
        (&AES_256_OCB3, "d90eb8e9c977c88b79dd793d7ffa161c"),
        (&AES_256_OCB3, "5458359ac23b0cba9e6330dd"),
        (&AES_256_OCB3, "7d4ea5d445501cbe"),
    ] {
        let tag_size = expected.len() / 2;
        let mut key = vec![0; algorithm.key_size()];
        *key.last_mut().unwrap() = 8 * tag_size as u8;
        for subject in Subject::on_every_backend(algorithm) {
            let seal = |number: usize, ad: Vec<u8>, len: usize| {
                subject.seal(Case {
                    key: key.clone(),
                    nonce: (number as u128).to_be_bytes()[4..].to_vec(),
                    ad,
                    message: vec![0; len],
                    ciphertext: vec![0; len],
                    tag: vec![0; tag_size],
                })
            };
            let lengths = (0..128).flat_map(|i| [(i, i), (0, i), (i, 0)]).zip(1..);
            let cases = Vec::from_iter(lengths.map(|((ad, len), n)| seal(n, vec![0; ad], len)));
            let last = seal(385, cases.iter().flat_map(Case::combined).collect(), 0);
            assert_eq!(hex::encode(last.tag), expected, "{subject}");
            check_every_way(subject, &cases);
        }
    }
}

/// Byte `i` of every input is `i` modulo 256.
fn counting(nonce_size: usize, ad_len: usize, len: usize) -> Case {
    let bytes = |len| Vec::from_iter((0..len).map(|i| i as u8));
    Case {
        key: bytes(16),
        nonce: bytes(nonce_size),
        ad: bytes(ad_len),
        message: bytes(len),
        ciphertext: vec![0; len],
        tag: vec![0; 16],
    }
}

fn best_ccm() -> Subject {
    Subject {
        algorithm: &AES_128_CCM,
        backend: Backend::best(),
    }
}

/// `ending` is OpenSSL's last block of ciphertext, and its tag.
fn known_ccm(ad_len: usize, len: usize, ending: [&str; 2]) -> Case {
    let case = best_ccm().seal(counting(12, ad_len, len));
    let found = [&case.ciphertext[len - 16..], &case.tag].map(hex::encode);
    assert_eq!(found, ending, "{ad_len} bytes of AD, {len} of message");
    case
}

#[test]
fn ccm_changes_its_encoding_of_the_ad_length_at_65280() {
    let cases = [
        (65279, "b80dc77f12ef1f4f3eaec0c05ed3b5bc"),
        (65280, "455bd4051260ae7549c8a7966acfed29"),
        (65535, "2df7529ec3be5a4c966ee1468718cc10"),
        (65536, "8276ca9a4609a9189846693d294deb97"),
    ]
    .map(|(ad_len, tag)| known_ccm(ad_len, 16, ["3314f164d885c2b6791ac3eb0ee78b8f", tag]));
    Subject::on_every_backend(&AES_128_CCM).for_each(|subject| check_every_way(subject, &cases));
}

#[test]
fn ccm_carries_into_the_third_byte_of_its_counter() {
    let ending = [
        "8f21ecc4bc422429d2dd2869a83cfe25",
        "af4a08ccc3820b3cfba2cccb56563b8f",
    ];
    let case = known_ccm(0, 1_048_592, ending);
    for subject in Subject::on_every_backend(&AES_128_CCM) {
        let call = |direction| Call::new(subject, &case, direction, subject.in_place_form());
        call(Direction::Seal).check();
        let mut calls = [Direction::Open; 2].map(call);
        let results = run_batch(Direction::Open, &mut calls);
        (0..2).for_each(|job| calls[job].assert_correct(results[job]));
    }
}

#[test]
fn ccm_takes_the_longest_message_that_its_nonce_leaves_room_for() {
    let ending = [
        "8cb4526fa0f54e32bac0cacb1d91cfc0",
        "d5f8349fa3c6bd856e2971338aa45f8a",
    ];
    let (subject, algorithm) = (best_ccm(), &AES_128_CCM);
    for longest in [
        known_ccm(0, (1 << 24) - 1, ending),
        subject.seal(counting(13, 0, 0xffff)),
    ] {
        let form = subject.in_place_form();
        Call::new(subject, &longest, Direction::Open, form).check();

        let limit = longest.message.len() as u64;
        let too_long = counting(longest.nonce.len(), 0, longest.message.len() + 1);
        let refusal = Err(Error::MessageTooLong { algorithm, limit });
        for direction in Direction::BOTH {
            let mut calls = [Call::new(subject, &too_long, direction, form)];
            let before = calls[0].output.clone();
            assert_eq!(calls[0].run(), refusal);
            assert_eq!(run_batch(direction, &mut calls), [refusal]);
            assert!(calls[0].output == before);
        }
    }
}
