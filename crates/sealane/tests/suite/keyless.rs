//! Hashes and permutations, against their known answers and the model.

use std::ops::DerefMut;

use fastrand::Rng;
use sealane::hazmat::Permutation;
use sealane::{Algorithm, Backend, Digest, Error, Hash, Kind, catalogue};
use sealane_checks::{Subject, random_bytes};

use crate::allocation::allocations;
use crate::model::areion;
use crate::vectors;

/// An input and its output.
pub type Pair = (Vec<u8>, Vec<u8>);

fn known(algorithm: &Algorithm) -> Vec<Pair> {
    let files = vectors::files(algorithm.name());
    let rows = files
        .iter()
        .flat_map(|file| file["cases"].as_array().unwrap());
    let pairs = Vec::from_iter(rows.map(|row| match row["msg"].is_string() {
        true => (vectors::bytes(&row["msg"]), vectors::bytes(&row["digest"])),
        false => (
            vectors::bytes(&row["input"]),
            vectors::bytes(&row["output"]),
        ),
    }));
    assert!(pairs.len() > 2, "{algorithm} has too few known answers");
    pairs
}

/// Random inputs of about these lengths, with the model's outputs.
pub fn modelled(subject: Subject, lengths: impl IntoIterator<Item = usize>) -> Vec<Pair> {
    let mut rng = Rng::with_seed(1);
    let pair = |len| {
        let input = random_bytes(&mut rng, subject.fit(len));
        let output = areion::output(subject.algorithm.name(), &input);
        (input, output)
    };
    lengths.into_iter().map(pair).collect()
}

/// Makes every call on the pairs, in buffers that `place` provides. None may allocate.
pub fn check<B: DerefMut<Target = [u8]>>(
    subject: Subject,
    pairs: &[Pair],
    place: impl Fn(&[u8]) -> B,
) {
    let assert_gives =
        |expected: &[u8], start: &[u8], call: &dyn Fn(&mut [u8]) -> sealane::Result<()>| {
            let mut buffer = place(start);
            assert_eq!(allocations(|| call(&mut buffer).unwrap()), 0);
            assert_eq!(*buffer, *expected);
        };
    if subject.algorithm.kind() == Kind::Permutation {
        for (input, output) in pairs {
            assert_gives(output, input, &|blocks| {
                subject.permutation().permute(blocks)
            });
            assert_gives(input, output, &|blocks| {
                subject.permutation().unpermute(blocks)
            });
        }
        return;
    }
    let (hash, placed) = (
        subject.hash(),
        Vec::from_iter(pairs.iter().map(|pair| place(&pair.0))),
    );
    let inputs = Vec::from_iter(placed.iter().map(|input| &**input));
    let expected = Vec::from_iter(pairs.iter().flat_map(|pair| pair.1.clone()));
    let assert_hashes = |call: &dyn Fn(&mut [Digest]) -> sealane::Result<()>| {
        assert_gives(&expected, &vec![0xee; expected.len()], &|out| {
            call(out.as_chunks_mut().0)
        });
    };
    let assert_each = |call: &dyn Fn(&[u8]) -> sealane::Result<Digest>| {
        assert_hashes(&|digests| {
            (inputs.iter().zip(digests))
                .try_for_each(|(input, out)| call(input).map(|digest| *out = digest))
        });
    };
    assert_each(&|input| hash.digest(input));
    assert_hashes(&|digests| hash.digest_batch(&inputs, digests));
    if subject.algorithm.can_stream() {
        assert_each(&|input| {
            let mut stream = hash.stream()?;
            input
                .chunks(77)
                .try_for_each(|piece| stream.update(piece))?;
            stream.finish()
        });
    }
    let size = inputs.first().map_or(subject.fit(0), |input| input.len());
    if inputs.iter().all(|input| input.len() == size) {
        let array = place(&inputs.concat());
        assert_hashes(&|digests| hash.digest_array(&array, size, digests));
    }
}

pub fn model_gives_known_answers(algorithm: &'static Algorithm) {
    for (input, output) in known(algorithm) {
        assert_eq!(areion::output(algorithm.name(), &input), output);
    }
}

pub fn is_made_as_its_kind(algorithm: &'static Algorithm) {
    let hash = Hash::new(algorithm).map(|hash| (hash.algorithm(), hash.backend()));
    let permutation = Permutation::new(algorithm).map(|made| (made.algorithm(), made.backend()));
    for (wanted, made) in [(Kind::Hash, hash), (Kind::Permutation, permutation)] {
        match wanted == algorithm.kind() {
            true => assert_eq!(made, Ok((algorithm, Backend::best()))),
            false => assert_eq!(made, Err(Error::WrongKind { algorithm, wanted })),
        }
    }
}

pub fn known_answers(subject: Subject) {
    check(subject, &known(subject.algorithm), <[u8]>::to_vec);
}

/// For a permutation, that is every count of blocks up to two turns of the widest loop.
pub fn every_length(subject: Subject) {
    let unit = subject.algorithm.block_size();
    let count = if unit == 1 { 200 } else { 34 };
    check(
        subject,
        &modelled(subject, (0..count).map(|i| i * unit)),
        <[u8]>::to_vec,
    );
}

/// Counts around the widths of the vectors and the scheduler's window.
pub fn equal_lengths(subject: Subject) {
    for len in [0, 27, 28, 64] {
        let pairs = modelled(subject, [len; 65]);
        for count in (0..=18).chain([31, 32, 33, 65]) {
            check(subject, &pairs[..count], <[u8]>::to_vec);
        }
    }
}

pub fn ragged(subject: Subject) {
    let mut rng = Rng::with_seed(2);
    let lengths = [5000, 1500, 576]
        .into_iter()
        .chain((0..67).map(|_| rng.usize(..150)));
    let mut pairs = modelled(subject, lengths);
    for count in (1..=12).chain([32, 33, 70]) {
        check(subject, &pairs[..count], <[u8]>::to_vec);
        rng.shuffle(&mut pairs[count / 8..]);
    }
}

pub fn every_split_in_three(subject: Subject) {
    let (input, digest) = &modelled(subject, [90])[0];
    for first in 0..=input.len() {
        let mut prefix = subject.hash().stream().unwrap();
        prefix.update(&input[..first]).unwrap();
        for second in first..=input.len() {
            let mut stream = prefix.clone();
            stream.update(&input[first..second]).unwrap();
            stream.update(&input[second..]).unwrap();
            assert_eq!(stream.finish().unwrap(), **digest, "{first}, {second}");
        }
    }
}

/// A refusal leaves the output as it was.
pub fn wrong_sizes_are_refused(subject: Subject) {
    let algorithm = subject.algorithm;
    let (size, good) = (algorithm.block_size(), &[0; 64][..subject.fit(32)]);
    let (mut bytes, mut digests) = ([7; 200], [[7; 32]; 2]);
    for actual in (0..200).filter(|&len| subject.fit(len) != len) {
        if algorithm.kind() == Kind::Permutation {
            let refusal = Err(Error::PartialBlock { size, actual });
            assert_eq!(subject.permutation().permute(&mut bytes[..actual]), refusal);
            assert_eq!(
                subject.permutation().unpermute(&mut bytes[..actual]),
                refusal
            );
            continue;
        }
        let (hash, bad) = (subject.hash(), &bytes[..actual]);
        let refusal = Some(Error::InputSize {
            algorithm,
            actual: actual as u64,
        });
        assert_eq!(hash.digest(bad).err(), refusal);
        assert_eq!(hash.digest_batch(&[good, bad], &mut digests).err(), refusal);
        assert_eq!(
            hash.digest_array(bad, actual, &mut digests[..1]).err(),
            refusal
        );
        match hash.stream() {
            Ok(mut stream) => assert_eq!(stream.update(bad).and(stream.finish()).err(), refusal),
            Err(error) => assert_eq!(error, Error::CannotStream { algorithm }),
        }
    }
    if algorithm.kind() == Kind::Hash {
        let (hash, size) = (subject.hash(), good.len());
        let miscounted = Err(Error::DigestCount {
            inputs: 1,
            digests: 2,
        });
        assert_eq!(hash.digest_batch(&[good], &mut digests), miscounted);
        assert_eq!(hash.digest_array(good, size, &mut digests), miscounted);
        let actual = 2 * size + 1;
        let partial = Err(Error::PartialBlock { size, actual });
        assert_eq!(
            hash.digest_array(&bytes[..actual], size, &mut digests),
            partial
        );
    }
    assert_eq!((bytes, digests), ([7; 200], [[7; 32]; 2]));
}

/// The zeros are never read, so they take no memory.
pub fn the_limit_names_the_way_out() {
    let (hash, zeros) = (
        Hash::new(&catalogue::AREION512_MD).unwrap(),
        vec![0; 1 << 29],
    );
    let mut stream = hash.stream().unwrap();
    stream.update(b"a").unwrap();
    for error in [
        hash.digest(&zeros).unwrap_err(),
        hash.digest_batch(&[&zeros], &mut [[0; 32]]).unwrap_err(),
        stream.update(&zeros[1..]).unwrap_err(),
    ] {
        let message = error.to_string();
        assert!(message.contains("536870911") && message.contains("areion512-md-len64"));
    }
    assert_eq!(stream.finish(), hash.digest(b"a"));
}

/// The model would take minutes, so the digest is from a C program written from the specification.
pub fn the_long_form_counts_past_32_bits() {
    let hash = Hash::new(&catalogue::AREION512_MD_LEN64).unwrap();
    let mut stream = hash.stream().unwrap();
    (0..1 << 17).for_each(|_| stream.update(&[0; 1 << 12]).unwrap());
    assert_eq!(
        hex::encode(stream.finish().unwrap()),
        "7bf2af9038d3cdf20df42f2736f4f69b477ae674914ef305dee4da4a416dda55"
    );
}
