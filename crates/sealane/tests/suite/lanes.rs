//! A batch really shares its lanes. The bytes would be right without that, so this counts instructions.

use sealane_checks::{Batch, Call, Case, Direction, steps_of};

use crate::corpus::Fixture;

/// Algorithms whose messages take a lane each when they are sealed. CBC does too, but a batch this
/// small gains it time and hardly any instructions.
pub const SHARING: &[&str] = &["hiae", "aegis-128l", "aegis-256", "rocca-s", "aes-128-ccm"];

/// Every message has its own key, and long ones alternate with short ones. So the batch gains only if
/// different keys share a vector, and if it brings like lengths together.
pub fn are_shared(t: &mut Fixture) {
    let case = |index: usize| {
        let mut case = Case::unsealed(t.subject.algorithm, &mut t.rng, 0, [4096, 48][index % 2]);
        case.tag.resize(t.subject.algorithm.tag_sizes()[0], 0);
        t.subject.seal(case)
    };
    let cases = Vec::from_iter((0..8).map(case));
    let call = |case| Call::new(t.subject, case, Direction::Seal, t.subject.copying_form());
    let mut calls = Vec::from_iter(cases.iter().map(call));

    let singly = steps_of(&mut || calls.iter_mut().for_each(|call| _ = call.run().unwrap())).len();
    let mut batch = Batch::new(Direction::Seal, &mut calls);
    let together = steps_of(&mut || batch.run().unwrap()).len();
    assert!(
        together > 0 && together * 100 < singly * 90,
        "{together} instructions in a batch, and {singly} singly"
    );
}
