//! Files of format version 1 that the command once wrote. They must open for ever: never write them again.

use sealane_file::{Cipher, Reader, Secret, parse_key_file, parse_passphrase_file};
use std::io::Read;
use std::path::Path;

fn sample(name: &str) -> Vec<u8> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/v1");
    std::fs::read(directory.join(name))
        .unwrap_or_else(|error| panic!("{name}: {error}; the samples' README says how to add it"))
}

#[test]
fn every_cipher_and_key_source_has_a_sample_that_opens() {
    let key = parse_key_file(&sample("sample.key")).unwrap();
    let passphrase = parse_passphrase_file(&sample("passphrase.txt")).unwrap();
    let secrets = [
        ("key", Secret::Key(key)),
        ("passphrase", Secret::Passphrase(passphrase)),
    ];
    let expected: String = (1..=4000).map(|line| format!("{line}\n")).collect();
    for cipher in Cipher::all() {
        for (source, secret) in &secrets {
            let file = sample(&format!("{}.{source}.sealed", cipher.name()));
            let mut reader = Reader::new(&file[..], secret).unwrap();
            assert_eq!(reader.header().cipher(), *cipher);
            let mut text = String::new();
            reader.read_to_string(&mut text).unwrap();
            assert!(text == expected);
        }
    }
}
