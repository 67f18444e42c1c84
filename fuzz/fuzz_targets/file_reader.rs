//! However a file is changed and however it is read, the reader gives true plaintext or an error.
//!
//! Raw bytes never get past the key commitment, so the fuzzer edits real files.

#![no_main]

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::LazyLock;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use sealane::Backend;
use sealane_file::{CHUNK_LEN, Cipher, Header, Key, KeySource, Passphrase, Reader, Secret, Writer};

/// The header of a file made with a key, its salt and its commitment.
const FIRST_CHUNK: usize = 12 + 24 + 32;
const SEALED_CHUNK: usize = CHUNK_LEN + 16;
/// The longest is more than the reader fetches at once.
const LENGTHS: [usize; 8] = [
    0,
    1,
    100,
    CHUNK_LEN - 1,
    CHUNK_LEN,
    2 * CHUNK_LEN + 7,
    5 * CHUNK_LEN,
    18 * CHUNK_LEN + 1,
];

static KEY: LazyLock<Secret> = LazyLock::new(|| Secret::Key(Key::from_bytes(&[7; 32])));

/// Pairs of plaintext and file.
static ORIGINALS: LazyLock<Vec<(Vec<u8>, Vec<u8>)>> = LazyLock::new(|| {
    let original = |cipher, len| {
        let plaintext = Vec::from_iter((0..251).cycle().take(len));
        let mut writer = Writer::with_cipher(Vec::new(), &KEY, cipher, Backend::best()).unwrap();
        writer.write_all(&plaintext).unwrap();
        (plaintext, writer.finish().unwrap())
    };
    Cipher::all()
        .iter()
        .flat_map(|&cipher| LENGTHS.map(|len| original(cipher, len)))
        .collect()
});

#[derive(Arbitrary, Debug)]
struct Input {
    original: u8,
    short_reads: bool,
    two_threads: bool,
    edits: [Option<Edit>; 3],
    steps: Vec<Step>,
}

/// Near a chunk boundary more often than not.
#[derive(Arbitrary, Clone, Copy, Debug)]
enum Place {
    Start(u8),
    Boundary(u8, i8),
    Anywhere(u32),
}

#[derive(Arbitrary, Debug)]
enum Edit {
    Flip(Place, u8),
    Cut(Place),
    Remove(Place, Place),
    Insert(Place, Vec<u8>),
    Repeat(Place, Place, Place),
    ReplaceStart(u8, Vec<u8>),
}

#[derive(Arbitrary, Debug)]
enum Step {
    Read(Place),
    Seek(Place),
    SeekFar(u64),
    SeekBy(i64),
    SeekFromEnd(i16),
    Range(Place, Place),
}

impl Place {
    fn at(self, first_chunk: usize, chunk: usize) -> usize {
        match self {
            Place::Start(at) => at.into(),
            Place::Boundary(index, step) => {
                (first_chunk + usize::from(index % 20) * chunk).saturating_add_signed(step.into())
            }
            Place::Anywhere(at) => at as usize % (20 * chunk),
        }
    }
}

impl Edit {
    fn apply(&self, file: &mut Vec<u8>) {
        let len = file.len();
        let at = |place: &Place| place.at(FIRST_CHUNK, SEALED_CHUNK).min(len);
        let between = |a, b| at(a).min(at(b))..at(a).max(at(b));
        match self {
            Edit::Flip(place, bits) => file.get_mut(at(place)).into_iter().for_each(|b| *b ^= bits),
            Edit::Cut(place) => file.truncate(at(place)),
            Edit::Remove(a, b) => drop(file.drain(between(a, b))),
            Edit::Insert(place, bytes) => drop(file.splice(between(place, place), bytes.clone())),
            Edit::Repeat(a, b, to) => {
                drop(file.splice(between(to, to), file[between(a, b)].to_vec()))
            }
            Edit::ReplaceStart(n, bytes) => {
                drop(file.splice(..len.min((*n).into()), bytes.clone()))
            }
        }
    }
}

/// Gives at most `most` bytes a read, as a pipe or a network file may.
struct Source<'a> {
    file: Cursor<&'a [u8]>,
    most: usize,
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.most);
        self.file.read(&mut buffer[..len])
    }
}

impl Seek for Source<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.file.seek(target)
    }
}

fn open(file: &[u8], most: usize) -> sealane_file::Result<Reader<Source<'_>>> {
    let mut source = Source {
        file: Cursor::new(file),
        most,
    };
    let header = Header::read_from(&mut source)?;
    let _ = header.unverified_plaintext_len(file.len() as u64);
    // The format allows costs that would stall the fuzzer.
    let secret = match header.key_source() {
        KeySource::Passphrase(cost) if cost.memory_kib() <= 128 => {
            Secret::Passphrase(Passphrase::new("fuzz")?)
        }
        _ => KEY.clone(),
    };
    Reader::after_header(source, header, &secret, Backend::best())
}

fn from(plaintext: &[u8], position: u64) -> &[u8] {
    &plaintext[position.min(plaintext.len() as u64) as usize..]
}

/// Checks all that the step releases. Gives false if it met an error that a whole file cannot cause.
fn take(step: &Step, reader: &mut Reader<Source>, plaintext: &[u8]) -> bool {
    let at = |place: &Place| place.at(0, CHUNK_LEN);
    let (position, len) = (reader.stream_position().unwrap(), plaintext.len() as u64);
    let mut seek = |target, expected: Option<u64>| match reader.seek(target) {
        Ok(position) => {
            assert_eq!(Some(position), expected);
            true
        }
        Err(_) => expected.is_none(),
    };
    match *step {
        Step::Seek(place) => seek(SeekFrom::Start(at(&place) as u64), Some(at(&place) as u64)),
        Step::SeekFar(to) => seek(SeekFrom::Start(to), Some(to)),
        Step::SeekBy(by) => seek(SeekFrom::Current(by), position.checked_add_signed(by)),
        Step::SeekFromEnd(by) => seek(SeekFrom::End(by.into()), len.checked_add_signed(by.into())),
        Step::Read(size) => {
            let mut buffer = vec![0; at(&size) + 1];
            let Ok(count) = reader.read(&mut buffer) else {
                return false;
            };
            assert!(from(plaintext, position).starts_with(&buffer[..count]));
            assert_eq!(
                count == 0,
                position >= len,
                "the end was reported in the wrong place"
            );
            true
        }
        Step::Range(start, size) => {
            let (start, mut sink) = (at(&start) as u64, Vec::new());
            let result = reader.copy_range(start, at(&size) as u64, &mut sink);
            let rest = from(plaintext, start);
            assert!(rest.starts_with(&sink));
            let Ok(count) = result else {
                return start > len;
            };
            assert_eq!([count as usize, sink.len()], [rest.len().min(at(&size)); 2]);
            true
        }
    }
}

fuzz_target!(|input: Input| {
    let (plaintext, original) = &ORIGINALS[usize::from(input.original) % ORIGINALS.len()];
    let mut file = original.clone();
    input
        .edits
        .iter()
        .flatten()
        .for_each(|edit| edit.apply(&mut file));
    let intact = file == *original;
    let most = if input.short_reads { 4099 } else { usize::MAX };
    let threads = 1 + usize::from(input.two_threads);

    let Ok(whole) = open(&file, most) else {
        return assert!(!intact);
    };
    let mut sink = Vec::new();
    assert_eq!(whole.copy_to(&mut sink, threads).is_ok(), intact);
    assert!(if intact {
        sink == *plaintext
    } else {
        plaintext.starts_with(&sink)
    });

    let mut reader = open(&file, most).unwrap();
    for step in input.steps.iter().take(16) {
        assert!(
            take(step, &mut reader, plaintext) || !intact,
            "{step:?} failed on a whole file"
        );
    }
    let rest = from(plaintext, reader.stream_position().unwrap());
    sink.clear();
    match reader.copy_to(&mut sink, threads) {
        Ok(count) => assert!(sink == rest && count == rest.len() as u64),
        Err(_) => assert!(!intact && rest.starts_with(&sink)),
    }
});
