//! Incremental calls give the same bytes however their input is split.

use sealane::{Error, InOut, Nonce};
use sealane_checks::{Call, Case, Cipher, Direction, Form, UNWRITTEN};

use crate::corpus::Fixture;

const REST: usize = usize::MAX;

fn solved(t: &mut Fixture, len: usize) -> Case {
    t.solved(len, len, |_| ())
}

/// Both the AD and the message are cut into `pieces`.
fn check(t: &Fixture, case: &Case, pieces: &[usize]) {
    for (direction, form) in t.calls() {
        if matches!(form, Form::Incremental | Form::IncrementalInPlace) {
            Call {
                pieces,
                ..Call::new(t.subject, case, direction, form)
            }
            .check();
        }
    }
}

pub fn every_split_in_two(t: &mut Fixture) {
    let len = t.corpus.model.stride + 2 * t.corpus.model.rate + 3;
    let case = solved(t, len);
    (0..=len).for_each(|first| check(t, &case, &[first, REST]));
}

/// The second piece starts at every place in a row, and stops short of its end, on it and past it.
pub fn splits_in_three(t: &mut Fixture) {
    let rate = t.corpus.model.rate;
    let case = solved(t, 4 * rate);
    for first in 0..rate {
        let left = rate - first;
        for second in [0, 1, left - 1, left, left + 1, left + rate, left + rate + 1] {
            check(t, &case, &[first, second, REST]);
        }
    }
}

pub fn many_pieces(t: &mut Fixture) {
    let (rate, stride) = (t.corpus.model.rate, t.corpus.model.stride);
    let case = solved(t, 2 * stride + 1);
    (1..=2 * rate + 1).for_each(|size| check(t, &case, &[size]));
    for case in t.ragged(100) {
        let mut pieces = [1, 0, rate, rate, 3 * rate, 2 * stride].map(|most| t.rng.usize(..=most));
        pieces[0] += 1;
        t.rng.shuffle(&mut pieces);
        check(t, case, &pieces);
    }
}

/// Late AD is refused, and the refusal does not disturb the message under way.
pub fn ad_must_come_first(t: &mut Fixture) {
    let case = solved(t, 40);
    let Ok(Cipher::Aead(aead)) = t.cipher(&case.key, case.tag.len()) else {
        unreachable!()
    };
    let mut encryptor = aead.encryptor(Nonce(&case.nonce)).unwrap();
    encryptor.associate(&case.ad).unwrap();
    let mut out = [UNWRITTEN; 40];
    encryptor
        .encrypt(InOut::new(&case.message[..7], &mut out).unwrap())
        .unwrap();
    assert_eq!(encryptor.associate(b"late"), Err(Error::AdAfterMessage));
    encryptor
        .encrypt(InOut::new(&case.message[7..], &mut out[7..]).unwrap())
        .unwrap();
    assert_eq!(
        [&out, encryptor.finish().as_bytes()].concat(),
        case.combined()
    );
}

pub fn is_refused(t: &mut Fixture) {
    let case = &t.corpus.edges[0];
    let mut call = Call::new(t.subject, case, Direction::Seal, Form::Incremental);
    assert!(
        matches!(call.run(), Err(Error::CannotStream { .. })),
        "{call}"
    );
}
