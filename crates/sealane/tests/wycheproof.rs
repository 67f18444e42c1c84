//! Project Wycheproof's cases, on every backend, singly and as one batch. AES-192's are left out.

use sealane::catalogue::{
    AEGIS_128L, AEGIS_256, AES_128_CBC, AES_128_CCM, AES_128_GCM, AES_256_CBC, AES_256_CCM,
    AES_256_GCM,
};
use sealane::{Algorithm, Error};
use sealane_checks::{
    Call, Case, Direction, Form, Subject, check_every_way, check_rejected, run_batch,
};
use wycheproof::aead::{TestFlag, TestName};
use wycheproof::{aead, cipher};

/// `counts` are those of the valid cases, the forgeries and the cases with a size that is refused.
fn passes(algorithm: &'static Algorithm, name: TestName, counts: [usize; 3]) {
    let set = aead::TestSet::load(name).unwrap();
    let tests = set.test_groups.iter().flat_map(|group| &group.tests);
    let mut sorted: [Vec<Case>; 3] = Default::default();
    for test in tests.filter(|test| test.key.len() == algorithm.key_size()) {
        let bad_sizes = [
            TestFlag::ZeroLengthIv,
            TestFlag::InvalidNonceSize,
            TestFlag::InvalidTagSize,
            TestFlag::InsecureTagSize,
        ];
        let has_bad_size = bad_sizes.iter().any(|flag| test.flags.contains(flag));
        sorted[usize::from(test.result.must_fail()) + usize::from(has_bad_size)].push(Case {
            key: test.key.to_vec(),
            nonce: test.nonce.to_vec(),
            ad: test.aad.to_vec(),
            message: test.pt.to_vec(),
            ciphertext: test.ct.to_vec(),
            tag: test.tag.to_vec(),
        });
    }
    assert_eq!(sorted.each_ref().map(Vec::len), counts, "{algorithm}");
    let [valid, forged, refused] = sorted;
    for subject in Subject::on_every_backend(algorithm) {
        check_every_way(subject, &valid);
        check_rejected(subject, &forged, &valid);
        refused
            .iter()
            .for_each(|case| assert_refused(subject, case));
    }
}

fn assert_refused(subject: Subject, case: &Case) {
    if let Err(error) = subject.cipher(&case.key, case.tag.len()) {
        return assert!(matches!(error, Error::UnsupportedTagSize { .. }));
    }
    for direction in Direction::BOTH {
        let mut calls = [Call::new(subject, case, direction, Form::Attached)];
        for result in [calls[0].run(), run_batch(direction, &mut calls)[0]] {
            assert!(
                matches!(result, Err(Error::NonceSize { .. })),
                "{}",
                calls[0]
            );
        }
    }
}

#[test]
fn aegis() {
    passes(&AEGIS_128L, TestName::Aegis128L, [367, 112, 0]);
    passes(&AEGIS_256, TestName::Aegis256, [360, 112, 0]);
}

#[test]
fn gcm() {
    passes(&AES_128_GCM, TestName::AesGcm, [79, 27, 2]);
    passes(&AES_256_GCM, TestName::AesGcm, [76, 27, 2]);
}

#[test]
fn ccm() {
    passes(&AES_128_CCM, TestName::AesCcm, [135, 27, 22]);
    passes(&AES_256_CCM, TestName::AesCcm, [135, 27, 22]);
}

/// The library does not pad, so the test does. What the invalid cases get wrong is padding alone.
#[test]
fn cbc() {
    let set = cipher::TestSet::load(cipher::TestName::AesCbcPkcs5).unwrap();
    for algorithm in [&AES_128_CBC, &AES_256_CBC] {
        let tests = set.test_groups.iter().flat_map(|group| &group.tests);
        let valid = tests.filter(|t| t.key.len() == algorithm.key_size() && !t.result.must_fail());
        let cases = Vec::from_iter(valid.map(|test| {
            let padding = 16 - test.pt.len() % 16;
            Case {
                key: test.key.to_vec(),
                nonce: test.nonce.to_vec(),
                message: [&test.pt[..], &vec![padding as u8; padding]].concat(),
                ciphertext: test.ct.to_vec(),
                ..Case::default()
            }
        }));
        assert_eq!(cases.len(), 24);
        Subject::on_every_backend(algorithm).for_each(|subject| check_every_way(subject, &cases));
    }
}
