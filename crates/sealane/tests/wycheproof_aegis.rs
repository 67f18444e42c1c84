//! Project Wycheproof's AEGIS cases, on every backend, singly and as one batch.

use sealane::catalogue::{AEGIS_128L, AEGIS_256};
use sealane::{Aead, AeadKey, Algorithm, Backend, DecryptJob, Error, Nonce, decrypt_batch};
use wycheproof::aead::{TestName, TestSet};

fn passes(algorithm: &'static Algorithm, name: TestName) {
    let set = TestSet::load(name).unwrap();
    let tests: Vec<_> = set
        .test_groups
        .iter()
        .flat_map(|group| &group.tests)
        .collect();
    assert!(tests.iter().any(|test| test.result.must_fail()));
    assert!(tests.iter().any(|test| !test.result.must_fail()));

    for backend in Backend::available() {
        let mut prepared = Vec::new();
        for test in &tests {
            let cipher = Aead::new(algorithm, &AeadKey::from_bytes(&test.key).unwrap()).unwrap();
            let cipher = cipher
                .with_backend(backend)
                .with_tag_size(test.tag.len())
                .unwrap();
            let (nonce, sealed) = (Nonce(&test.nonce), [&test.ct[..], &test.tag].concat());

            let mut output = vec![0; cipher.encrypted_len(test.pt.len())];
            cipher
                .encrypt(nonce, &test.aad, &test.pt, &mut output)
                .unwrap();
            assert_eq!(
                output != sealed,
                test.result.must_fail(),
                "{backend}, case {}",
                test.tc_id
            );
            let verdict = cipher.decrypt(nonce, &test.aad, &sealed, &mut output);
            let expected = match test.result.must_fail() {
                true => Err(Error::InvalidTag),
                false => Ok(&test.pt[..]),
            };
            assert_eq!(
                verdict.map(|len| &output[..len]),
                expected,
                "{backend}, case {}",
                test.tc_id
            );
            prepared.push((cipher, test, sealed, expected));
        }

        let mut jobs: Vec<_> = prepared
            .iter_mut()
            .map(|(cipher, test, sealed, _)| {
                DecryptJob::in_place(cipher, Nonce(&test.nonce), &test.aad, sealed)
            })
            .collect();
        assert_eq!(decrypt_batch(&mut jobs), Err(Error::InvalidTag));
        let verdicts: Vec<_> = jobs.iter().map(DecryptJob::result).collect();
        for ((_, test, opened, expected), verdict) in prepared.iter().zip(verdicts) {
            assert_eq!(
                verdict.map(|len| &opened[..len]),
                *expected,
                "{backend}, case {}",
                test.tc_id
            );
        }
    }
}

#[test]
fn aegis_128l() {
    passes(&AEGIS_128L, TestName::Aegis128L);
}

#[test]
fn aegis_256() {
    passes(&AEGIS_256, TestName::Aegis256);
}
