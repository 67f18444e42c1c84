//! One contestant on one workload: checking its output, and timing its passes.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::contestant::{Contestant, Form, Operation};
use crate::workload::{Message, Workload};

type Texts = Vec<Vec<u8>>;

/// A contestant whose output has been checked, with valid input for both operations.
pub struct Trial<'a> {
    contestant: &'a Contestant,
    plaintexts: Texts,
    sealed: Texts,
}

impl<'a> Trial<'a> {
    /// Checks that `contestant` seals as `reference` does, opens the result and, if it has
    /// a tag, rejects a forgery.
    pub fn checked(
        contestant: &'a Contestant,
        reference: Option<&Contestant>,
        workload: &mut Workload,
    ) -> Result<Self> {
        let plaintexts = workload.plaintexts.clone();
        let mut sealed = outputs(contestant, Operation::Seal, &plaintexts, workload)?;
        if let Some(reference) = reference {
            let expected = outputs(reference, Operation::Seal, &plaintexts, workload)?;
            ensure!(
                sealed == expected,
                "its output differs from that of sealane's single call"
            );
        }

        if !contestant
            .cipher
            .operations()
            .iter()
            .any(|o| o.is_inverse())
        {
            return Ok(Self {
                contestant,
                plaintexts,
                sealed,
            });
        }

        let is_mac = contestant.cipher.form() == Form::Mac;
        for (sealed, plaintext) in sealed.iter_mut().zip(&plaintexts).filter(|_| is_mac) {
            sealed.splice(..0, plaintext.iter().copied());
        }
        let opened = outputs(contestant, Operation::Open, &sealed, workload)?;
        let round_trips = opened
            .iter()
            .zip(&plaintexts)
            .all(|(out, text)| out.starts_with(text));
        ensure!(
            is_mac || round_trips,
            "opening does not give the plaintext back"
        );

        let mut forged = sealed.clone();
        forged.last_mut().expect("a workload has a message")[0] ^= 1;
        let verdict = outputs(contestant, Operation::Open, &forged, workload);
        let has_tag = contestant.cipher.sealed_len(0) > 0;
        ensure!(verdict.is_err() || !has_tag, "it opens a forged message");
        Ok(Self {
            contestant,
            plaintexts,
            sealed,
        })
    }

    /// The time of `passes` passes over the workload, after one that warms the caches.
    pub fn time(
        &self,
        operation: Operation,
        workload: &mut Workload,
        passes: usize,
    ) -> Result<Duration> {
        let inputs = match operation.is_inverse() {
            false => &self.plaintexts,
            true => &self.sealed,
        };
        let mut messages = load(self.contestant, operation, inputs, workload);
        run(self.contestant, operation, &mut messages, 1)?;
        run(self.contestant, operation, &mut messages, passes)
    }
}

fn outputs(
    contestant: &Contestant,
    operation: Operation,
    inputs: &Texts,
    workload: &mut Workload,
) -> Result<Texts> {
    let mut messages = load(contestant, operation, inputs, workload);
    run(contestant, operation, &mut messages, 1)?;
    Ok(messages.iter().map(|m| m.output.to_vec()).collect())
}

fn load<'w>(
    contestant: &Contestant,
    operation: Operation,
    inputs: &Texts,
    workload: &'w mut Workload,
) -> Vec<Message<'w>> {
    let cipher = &contestant.cipher;
    let output_len = |len| match (operation, cipher.form()) {
        (Operation::Open, Form::Mac) => 0,
        // Opening gets as much room as sealing: padding, or a tag opened in place, needs it.
        _ => cipher.sealed_len(len),
    };
    let ad_len = workload.ad_len.unwrap_or(contestant.ad_len());
    workload.load(cipher.nonce_len(), ad_len, inputs, output_len)
}

fn run(
    contestant: &Contestant,
    operation: Operation,
    messages: &mut [Message],
    passes: usize,
) -> Result<Duration> {
    let cipher = &contestant.cipher;
    let pass = |messages: &mut [Message]| match operation.is_inverse() {
        false => cipher.seal(black_box(messages)),
        true => cipher.open(black_box(messages)),
    };
    let mut succeeded = true;
    let mut elapsed = Duration::ZERO;
    if cipher.form() == Form::InPlace {
        // A pass destroys its input. Neither restoring it nor reading the clock is charged.
        let mut clock_cost = Duration::MAX;
        for _ in 0..passes {
            for m in &mut *messages {
                m.output[..m.input.len()].copy_from_slice(m.input);
            }
            let (before, start) = (Instant::now(), Instant::now());
            succeeded &= pass(messages);
            elapsed += start.elapsed();
            clock_cost = clock_cost.min(start - before);
        }
        elapsed = elapsed.saturating_sub(clock_cost * u32::try_from(passes)?);
    } else {
        let start = Instant::now();
        for _ in 0..passes {
            succeeded &= pass(messages);
        }
        elapsed = start.elapsed();
    }
    ensure!(succeeded, "a call failed on valid input");
    Ok(elapsed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contestant::{Cipher, Mode};
    use crate::workload::Size;

    /// Flips bits and appends the first byte as a tag, with a choice of faults.
    #[derive(Clone, Copy)]
    struct Toy {
        seal_mask: u8,
        open_mask: u8,
        checks_tag: bool,
    }

    const SOUND: Toy = Toy {
        seal_mask: 1,
        open_mask: 1,
        checks_tag: true,
    };

    impl Cipher for Toy {
        fn nonce_len(&self) -> usize {
            0
        }

        fn sealed_len(&self, plaintext_len: usize) -> usize {
            plaintext_len + 1
        }

        fn seal(&self, messages: &mut [Message]) -> bool {
            for m in messages {
                m.output.iter_mut().for_each(|byte| *byte ^= self.seal_mask);
                m.output[m.input.len()] = m.output[0];
            }
            true
        }

        fn open(&self, messages: &mut [Message]) -> bool {
            messages.iter_mut().all(|m| {
                let (tag, text) = m.output.split_last_mut().unwrap();
                let authentic = *tag == text[0];
                text.iter_mut().for_each(|byte| *byte ^= self.open_mask);
                authentic || !self.checks_tag
            })
        }

        fn form(&self) -> Form {
            Form::InPlace
        }
    }

    fn check_and_open_repeatedly(toy: Toy) -> Result<Duration> {
        let [toy, reference] = [toy, SOUND].map(|c| Contestant::new("toy", "toy", Mode::Single, c));
        let mut workload = Workload::new(Size::Imix, None);
        let trial = Trial::checked(&toy, Some(&reference), &mut workload)?;
        trial.time(Operation::Open, &mut workload, 3)
    }

    #[test]
    fn opening_in_place_gets_valid_input_on_every_pass() {
        assert!(check_and_open_repeatedly(SOUND).is_ok());
    }

    #[test]
    fn a_wrong_contestant_is_not_timed() {
        for (toy, complaint) in [
            (
                Toy {
                    seal_mask: 2,
                    open_mask: 2,
                    ..SOUND
                },
                "differs",
            ),
            (
                Toy {
                    open_mask: 2,
                    ..SOUND
                },
                "plaintext back",
            ),
            (
                Toy {
                    checks_tag: false,
                    ..SOUND
                },
                "forged",
            ),
        ] {
            let error = check_and_open_repeatedly(toy).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
