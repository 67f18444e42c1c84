//! The key and passphrase parsers take any bytes, and read the same text alike however it was saved.

#![no_main]

use libfuzzer_sys::fuzz_target;
use sealane_file::{KeyFileError, parse_key_file, parse_passphrase_file};

type Parsed = (Result<[u8; 32], KeyFileError>, Result<String, KeyFileError>);

fn parse(bytes: &[u8]) -> Parsed {
    (
        parse_key_file(bytes).map(|key| *key.as_bytes()),
        parse_passphrase_file(bytes).map(|passphrase| passphrase.as_str().to_owned()),
    )
}

fn check(bytes: &[u8]) {
    let parsed = parse(bytes);
    if let Ok(passphrase) = &parsed.1 {
        assert!(!passphrase.is_empty() && !passphrase.contains(['\r', '\n', '\0']));
    }
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    if let Ok(key) = parsed.0 {
        let digits = String::from_iter(key.map(|byte| format!("{byte:02x}")));
        assert!(
            text.to_ascii_lowercase().contains(&digits),
            "the key is not in the file"
        );
    }
    // Longer text could pass the limit on a file's size when saved in another way.
    if text.len() > 10_000 || text.starts_with('\u{feff}') {
        return;
    }
    let marked = format!("\u{feff}{text}");
    assert_eq!(parse(marked.as_bytes()), parsed);
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            parse(&Vec::from_iter(marked.encode_utf16().flat_map(unit))),
            parsed
        );
    }
    if !text.contains('\r') {
        assert_eq!(parse(text.replace('\n', "\r\n").as_bytes()), parsed);
    }
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
    // Mutation alone is slow to find 64 hex digits in a row, so `K` also stands for a key.
    let parts = Vec::from_iter(bytes.splitn(3, |&byte| byte == b'K'));
    check(&parts.join("0123456789abcDEF".repeat(4).as_bytes()));
});
