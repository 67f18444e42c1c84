//! A hostile file header is refused at once, in a process that cannot get the memory it asks for.
//!
//! The cap holds for the whole process, which is why this test has a binary to itself.

#![cfg(target_os = "linux")]

use std::io::{self, Read};

use rustix::process::{Resource, Rlimit, setrlimit};
use sealane_file::{Error, Passphrase, Reader, Secret};

const CAP: Option<u64> = Some(256 << 20);
const MOST_KIB: u32 = 2 << 20;

/// Opens a header followed by endless bytes. Gives the error, and how much of them was read.
fn open(cost: [u32; 3]) -> (Error, u64) {
    let header = [
        b"\x89SLN\r\n\x1a\n\x01\x01\x02\x00",
        cost.map(u32::to_be_bytes).as_flattened(),
        &[0; 16],
    ]
    .concat();
    let mut body = io::repeat(0).take(u64::MAX);
    let secret = Secret::Passphrase(Passphrase::new("harbour").unwrap());
    let error = Reader::new(header.chain(&mut body), &secret)
        .err()
        .expect("it is not authentic");
    (error, u64::MAX - body.limit())
}

#[test]
fn hostile_costs_are_refused_before_any_work() {
    setrlimit(
        Resource::As,
        Rlimit {
            current: CAP,
            maximum: CAP,
        },
    )
    .unwrap();

    // The format allows this much, so the reader tries, and meets the cap with an error and no crash.
    let (error, _) = open([MOST_KIB, 16, 16]);
    assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");

    for cost in [
        [MOST_KIB + 1, 3, 4],
        [u32::MAX, 3, 4],
        [MOST_KIB, 17, 4],
        [MOST_KIB, u32::MAX, 4],
        [MOST_KIB, 0, 4],
        [MOST_KIB, 3, 17],
        [MOST_KIB, 3, 1 << 29],
        [MOST_KIB, 3, 0],
        [31, 3, 4],
        [0; 3],
        [u32::MAX; 3],
    ] {
        let (error, read) = open(cost);
        assert!(
            matches!(error, Error::Argon2Cost { .. }),
            "{cost:?}: {error}"
        );
        assert_eq!(read, 0, "{cost:?}");
    }
}
