//! Key and passphrase files, as people save them.

use sealane_file::{
    Key, KeyFileError, MAX_KEY_FILE_LEN, Passphrase, Secret, parse_key_file, parse_passphrase_file,
};

const HEX: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

/// `text` with each line end, in each encoding.
fn saved(text: &str) -> Vec<Vec<u8>> {
    let encodings = |text: String| {
        let marked = format!("\u{feff}{text}");
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        [text.into_bytes(), marked.into_bytes(), little, big]
    };
    let texts = ["\n", "\r\n", "\r"].map(|end| text.replace('\n', end));
    texts.into_iter().flat_map(encodings).collect()
}

#[test]
fn a_key_reads_the_same_however_it_is_saved() {
    let expected: [u8; 32] = std::array::from_fn(|i| i as u8);
    let upper = HEX.to_uppercase();
    let texts = [
        HEX.into(),
        format!("{upper}\n"),
        format!("# für Backups\n\n  {HEX}\t\n\n# end"),
    ];
    let mut files: Vec<_> = texts.iter().flat_map(|text| saved(text)).collect();
    files.push([b"# f\xfcr Backups\n", HEX.as_bytes()].concat());
    for file in files {
        assert_eq!(parse_key_file(&file).unwrap().as_bytes(), &expected);
    }
    assert_eq!(
        *Key::from_bytes(&expected).to_key_file(),
        format!("{HEX}\n").as_bytes()
    );
}

#[test]
fn a_bad_key_file_is_refused_with_its_line() {
    use KeyFileError::*;
    for (text, expected) in [
        (String::new(), NoKey),
        ("# nothing\n\n".into(), NoKey),
        (
            format!("\n{}\n", &HEX[2..]),
            WrongLength { line: 2, found: 62 },
        ),
        (format!("{HEX}00"), WrongLength { line: 1, found: 66 }),
        (HEX.replace('f', "g"), NotHex { line: 1 }),
        (HEX.replace('f', "é"), NotHex { line: 1 }),
        (format!("{HEX}\n\n{HEX}\n"), ExtraLine { line: 3 }),
    ] {
        for file in saved(&text) {
            assert_eq!(parse_key_file(&file).unwrap_err(), expected, "{text:?}");
        }
    }
}

#[test]
fn a_passphrase_is_the_first_line_untrimmed_and_normalised() {
    for text in [" # grüße ", " # grüße \nsecond\n", " # gru\u{308}ße \n"] {
        for file in saved(text) {
            assert_eq!(parse_passphrase_file(&file).unwrap().as_str(), " # grüße ");
        }
    }
}

#[test]
fn a_passphrase_is_never_guessed_at() {
    let refusal = |file: &[u8]| parse_passphrase_file(file).unwrap_err();
    for file in saved("").into_iter().chain(saved("\nsecond")) {
        assert_eq!(refusal(&file), KeyFileError::EmptyPassphrase);
    }
    // Latin-1, UTF-16 with no mark, and UTF-16 cut within a character.
    for file in [&b"gr\xfc\xdfe\n"[..], b"p\0w\0\n\0", b"\xff\xfep\0w"] {
        assert_eq!(refusal(file), KeyFileError::NotText);
    }
}

#[test]
fn size_is_bounded() {
    let mut file = HEX.as_bytes().to_vec();
    file.resize(MAX_KEY_FILE_LEN, b'\n');
    assert!(parse_key_file(&file).is_ok() && parse_passphrase_file(&file).is_ok());
    file.push(b'\n');
    assert_eq!(parse_key_file(&file).unwrap_err(), KeyFileError::TooLarge);
    assert_eq!(
        parse_passphrase_file(&file).unwrap_err(),
        KeyFileError::TooLarge
    );
}

#[test]
fn secrets_do_not_print() {
    let key = Secret::Key(Key::generate().unwrap());
    let passphrase = Secret::Passphrase(Passphrase::new("anchor").unwrap());
    assert_eq!(
        format!("{key:?} {passphrase:?}"),
        "Key(Key { .. }) Passphrase(Passphrase { .. })"
    );
}
