//! COPA, COBRA and Julius, whose ciphertext is padded and whose opening must find the true length.

use sealane::Error;
use sealane_checks::{Call, Case, Direction, Form, check_every_way, check_rejected, run_batch};

use crate::corpus::Fixture;
use crate::model::modes::{cobra, copa, julius};

fn unit(t: &Fixture) -> usize {
    t.algorithm.ciphertext_len(1)
}

/// Messages that end like the padding of COPA and COBRA, or start like that of Julius.
pub fn lookalikes_survive(t: &mut Fixture) {
    let mut cases = Vec::new();
    for len in 1..=2 * unit(t) + 1 {
        let at = t.rng.usize(..len);
        cases.extend([0, 0x80].map(|byte| t.solved(3, len, |case| case.message.fill(byte))));
        cases.push(t.solved(3, len, |case| case.message[..=at].fill(0)));
        cases.extend([at, len - 1].map(|at| {
            t.solved(3, len, |case| {
                case.message[at..].fill(0);
                case.message[at] = 0x80;
            })
        }));
    }
    check_every_way(t.subject, &cases);
}

/// Plaintexts of `len` bytes that no padding gives.
fn bad_endings(len: usize, unit: usize) -> Vec<Vec<u8>> {
    let ending = |tail: &[u8], zeros: usize| {
        [&vec![0x55; len - zeros - tail.len()], tail, &vec![0; zeros]].concat()
    };
    let mut all = vec![
        vec![0; len],
        ending(&[0x80, 1], 0),
        ending(&[0x80, 0, 1], 9),
    ];
    for zeros in 0..unit {
        all.extend([0x81, 0x40].map(|marker| ending(&[marker], zeros)));
    }
    if len > unit {
        // A whole unit of padding, and a marker in the unit before the last.
        all.extend([unit - 1, unit].map(|zeros| ending(&[0x80], zeros)));
    }
    all
}

/// Blocks for Julius, each with a length that does not fit them.
fn bad_fillers(len: usize) -> Vec<(Vec<u8>, usize)> {
    let mut all = vec![
        (vec![0; len], len + 1),
        (vec![0; len], len - 16),
        (Vec::new(), len),
    ];
    for filler in 1..16 {
        all.extend([0, filler - 1].map(|at| {
            let mut blocks = vec![0; len];
            blocks[at] = 1;
            (blocks, len - filler)
        }));
    }
    all
}

/// What only the key's holder could make: the tag is right, and the padding is not.
pub fn malformed_is_rejected(t: &mut Fixture) {
    let (unit, case) = (unit(t), t.solved(3, 5, |_| ()));
    let mut sealed = Vec::new();
    for len in [unit, 2 * unit, 3 * unit] {
        let flagged = |seal: fn(&Case, &[u8], bool) -> _| {
            Vec::from_iter(
                bad_endings(len, unit)
                    .iter()
                    .map(|text| seal(&case, text, true)),
            )
        };
        let claimed = |(text, len): (Vec<u8>, _)| julius::seal_padded(&case, &text, len);
        sealed.extend(match t.algorithm.name() {
            "aes-128-copa" => flagged(copa::seal_padded),
            "aes-128-cobra" => flagged(cobra::seal_padded),
            "aes-128-julius" => bad_fillers(len).into_iter().map(claimed).collect(),
            name => panic!("{name} needs its own malformed cases"),
        });
    }
    let forged = |(ciphertext, tag)| Case {
        ciphertext,
        tag,
        ..case.clone()
    };
    let mut forgeries = Vec::from_iter(sealed.into_iter().map(forged));

    // The last byte of the tag is the flag, where there is one.
    for len in [0, unit - 1, unit] {
        let case = t.solved(3, len, |_| ());
        forgeries.extend([1, 2, 3, 0x80, 0xff].map(|change| {
            let mut forged = case.clone();
            *forged.tag.last_mut().unwrap() ^= change;
            forged
        }));
    }
    check_rejected(t.subject, &forgeries, &t.corpus.uniform[4]);
}

/// Inputs shorter than the sealing of an empty message, such as a tag alone.
pub fn stubs_are_refused(t: &mut Fixture) {
    let case = t.solved(0, 0, |_| ());
    let needed = case.combined().len();
    for actual in 0..needed {
        let mut call = Call::new(t.subject, &case, Direction::Open, Form::Attached);
        call.input.drain(..needed - actual);
        assert_eq!(call.run(), Err(Error::TooShort { needed, actual }));
    }
}

/// Even where this message needs no padding, so that the call does not work for some lengths only.
pub fn cannot_detach(t: &mut Fixture) {
    let (case, algorithm) = (t.solved(3, unit(t), |_| ()), t.algorithm);
    for direction in Direction::BOTH {
        for form in [Form::Detached, Form::DetachedInPlace] {
            let mut calls = [Call::new(t.subject, &case, direction, form)];
            let before = calls[0].output.clone();
            assert_eq!(calls[0].run(), Err(Error::CannotDetach { algorithm }));
            assert_eq!(
                run_batch(direction, &mut calls),
                [Err(Error::CannotDetach { algorithm })]
            );
            assert_eq!(calls[0].output, before);
        }
    }
}
