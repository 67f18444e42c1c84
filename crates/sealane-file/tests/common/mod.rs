//! What the format's tests share.

use sealane_file::{Error, Key, Reader, Secret, Writer};
use std::io::{Read, Write};

pub const CHUNK: usize = 16384;
pub const SEALED_CHUNK: usize = CHUNK + 16;

/// Where chunk `index` starts in a file made with a key.
pub fn offset(index: usize) -> usize {
    12 + 24 + 32 + index * SEALED_CHUNK
}

pub fn secret() -> Secret {
    Secret::Key(Key::from_bytes(&[42; 32]))
}

/// A prime period, so that no two chunks are alike.
pub fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|i| (i % 251) as u8).collect()
}

pub fn seal(plain: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), &secret()).unwrap();
    writer.write_all(plain).unwrap();
    writer.finish().unwrap()
}

/// What a file releases and how that ends, on which the `Read` adapter and the threaded path must agree.
pub fn open(file: &[u8]) -> (Vec<u8>, Result<(), Error>) {
    let mut read = Vec::new();
    let read_verdict = Reader::new(file, &secret()).and_then(|mut reader| {
        let result = reader.read_to_end(&mut read);
        result.map(drop).map_err(|error| error.downcast().unwrap())
    });
    for threads in [1, 3] {
        let mut copied = Vec::new();
        let verdict = Reader::new(file, &secret())
            .and_then(|reader| reader.copy_to(&mut copied, threads))
            .map(|len| assert_eq!(len, copied.len() as u64));
        assert!(copied == read, "{threads} threads released other bytes");
        assert_eq!(format!("{verdict:?}"), format!("{read_verdict:?}"));
    }
    (read, read_verdict)
}
