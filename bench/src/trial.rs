//! One contestant with its keys: checking its output, and timing its passes.

use std::hint::black_box;
use std::sync::atomic::{Ordering, fence};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::contestant::{Contestant, Mode, Operation};
use crate::evict;
use crate::interface::{Cipher, Form, Message, Packet};
use crate::workload::{Plain, Workload, key_of};

type Texts = Vec<Vec<u8>>;

/// Seals messages off the clock, to check a contestant and to give it valid input for opening.
///
/// It makes each key when it needs it, so that it warms none of the contestant's.
struct Reference<'a> {
    contestant: &'a Contestant,
    cipher: Box<dyn Cipher>,
    /// The flow whose key the cipher has.
    flow: usize,
}

impl Reference<'_> {
    fn seal(&mut self, plain: Plain) -> Result<Vec<u8>> {
        if self.flow != plain.flow {
            self.flow = plain.flow;
            let key = &key_of(plain.flow)[..self.contestant.shape.key_len];
            ensure!(self.cipher.set_key(0, key), "the reference refuses a key");
        }
        let mut output = vec![0; (self.contestant.sealed_len)(plain.text.len())];
        let mut packet = [Packet::from(Message {
            flow: 0,
            nonce: plain.nonce,
            ad: plain.ad,
            input: plain.text,
            output: &mut output,
        })];
        copy_inputs_if_in_place(self.contestant, &mut packet);
        ensure!(self.cipher.seal(&mut packet), "the reference fails");
        Ok(output)
    }
}

pub struct Trial<'a> {
    contestant: &'a Contestant,
    cipher: Box<dyn Cipher>,
    reference: Reference<'a>,
    ad_len: usize,
    /// Whether each pass finds its buffers in no cache.
    is_cold: bool,
}

impl<'a> Trial<'a> {
    /// `reference` has the same algorithm as `contestant`, and may be that contestant.
    pub fn new(
        contestant: &'a Contestant,
        reference: &'a Contestant,
        flows: usize,
        ad_len: usize,
        is_cold: bool,
    ) -> Result<Self> {
        Ok(Self {
            contestant,
            cipher: contestant.keyed(flows)?,
            reference: Reference {
                contestant: reference,
                cipher: reference.keyed(1)?,
                flow: 0,
            },
            ad_len,
            is_cold,
        })
    }

    /// Checks that the contestant seals as the reference does, opens the result and, if it has a
    /// tag, rejects a forgery.
    pub fn check(&mut self, workload: &mut Workload, burst: usize) -> Result<()> {
        let shape = self.contestant.shape;
        workload.draw(burst);
        ensure!(
            self.outputs(workload, None, burst)? == self.sealed(workload)?,
            "its output differs from that of {}",
            self.reference.contestant.implementation
        );
        if shape.form == Form::Hash {
            return Ok(());
        }

        let mut sealed = self.inputs_to_open(workload)?;
        let opened = self.outputs(workload, Some(&sealed), burst)?;
        let mut pairs = opened.into_iter().zip(workload.plains(0, 0));
        ensure!(
            shape.form == Form::Mac || pairs.all(|(out, plain)| out.starts_with(plain.text)),
            "opening does not give the plaintext back"
        );
        drop(pairs);

        sealed.last_mut().expect("a pass has a message")[0] ^= 1;
        let is_refused = self.outputs(workload, Some(&sealed), burst).is_err();
        let has_tag = (self.contestant.sealed_len)(0) > 0;
        ensure!(is_refused || !has_tag, "it opens a forged message");
        Ok(())
    }

    /// The time of `passes` passes over the workload, each of its mean size, with warm keys and code.
    pub fn time(
        &mut self,
        workload: &mut Workload,
        operation: Operation,
        burst: usize,
        passes: usize,
    ) -> Result<Duration> {
        self.use_every_key(workload)?;
        if !workload.is_traffic() {
            return self.time_repeats(workload, operation, burst, passes);
        }
        self.time_one_pass(workload, operation, burst)?;
        let (mut elapsed, mut bytes) = (Duration::ZERO, 0);
        for _ in 0..passes {
            elapsed += self.time_one_pass(workload, operation, burst)?;
            bytes += workload.bytes();
        }
        let mean_bytes = workload.mean_len() * (passes * workload.count(burst)) as f64;
        Ok(elapsed.mul_f64(mean_bytes / bytes as f64))
    }

    /// Leaves the caches as a long run would: full of this contestant's keys, not of a rival's.
    fn use_every_key(&mut self, workload: &Workload) -> Result<()> {
        const ZEROS: &[u8] = &[0; 64];
        const KEYS_IN_A_CALL: usize = 32;
        let shape = self.contestant.shape;
        if workload.flows == 1 || shape.key_len == 0 {
            return Ok(());
        }
        let sealed_len = (self.contestant.sealed_len)(shape.block_len);
        let mut outputs = vec![0; KEYS_IN_A_CALL * sealed_len];
        for first in (0..workload.flows).step_by(KEYS_IN_A_CALL) {
            let messages = (first..workload.flows).zip(outputs.chunks_mut(sealed_len));
            let mut packets = Vec::from_iter(messages.map(|(flow, output)| {
                Packet::from(Message {
                    flow,
                    nonce: &ZEROS[..shape.nonce_len],
                    ad: &[],
                    input: &ZEROS[..shape.block_len],
                    output,
                })
            }));
            ensure!(self.cipher.seal(&mut packets), FAILED);
        }
        Ok(())
    }

    fn time_one_pass(
        &mut self,
        workload: &mut Workload,
        operation: Operation,
        burst: usize,
    ) -> Result<Duration> {
        workload.draw(burst);
        let mut packets = self.load_for(workload, operation)?;
        self.time_loaded(&mut packets, operation, burst, 1)
    }

    fn time_repeats(
        &mut self,
        workload: &mut Workload,
        operation: Operation,
        burst: usize,
        passes: usize,
    ) -> Result<Duration> {
        let mut packets = self.load_for(workload, operation)?;
        self.time_loaded(&mut packets, operation, burst, 1)?;
        if self.contestant.works_in_place() {
            // A pass destroys its input, so each is timed by itself.
            let time_one = |_| self.time_loaded(&mut packets, operation, burst, 1);
            return (0..passes).map(time_one).sum();
        }
        self.time_loaded(&mut packets, operation, burst, passes)
    }

    fn time_loaded(
        &mut self,
        packets: &mut [Packet],
        operation: Operation,
        burst: usize,
        passes: usize,
    ) -> Result<Duration> {
        copy_inputs_if_in_place(self.contestant, packets);
        if self.is_cold {
            evict_buffers(packets);
        }
        let (cipher, key_len) = (&mut *self.cipher, self.contestant.shape.key_len);
        let in_a_call = match self.contestant.mode {
            Mode::Single => packets.len(),
            Mode::Batch => burst,
        };
        match operation {
            Operation::Rekey => {
                let flows = Vec::from_iter(packets.iter_mut().map(|p| p.message().flow));
                let keys = Vec::from_iter(flows.iter().map(|&flow| key_of(flow)));
                on_the_clock(passes, || {
                    let mut each = packets.chunks_mut(1).zip(&flows).zip(&keys);
                    each.all(|((packet, &flow), key)| {
                        cipher.set_key(flow, &key[..key_len]) && cipher.seal(packet)
                    })
                })
            }
            _ if operation.is_inverse() => on_the_clock(passes, || {
                packets.chunks_mut(in_a_call).all(|call| cipher.open(call))
            }),
            _ => on_the_clock(passes, || {
                packets.chunks_mut(in_a_call).all(|call| cipher.seal(call))
            }),
        }
    }

    /// What the contestant writes when it opens `sealed`, or else seals the plaintexts.
    fn outputs(
        &mut self,
        workload: &mut Workload,
        sealed: Option<&[Vec<u8>]>,
        burst: usize,
    ) -> Result<Texts> {
        let operation = sealed.map_or(Operation::Seal, |_| Operation::Open);
        let mut packets = self.load(workload, sealed);
        self.time_loaded(&mut packets, operation, burst, 1)?;
        let outputs = packets.iter_mut().map(|p| p.message().output.to_vec());
        Ok(outputs.collect())
    }

    /// What the reference writes when it seals the current pass.
    fn sealed(&mut self, workload: &Workload) -> Result<Texts> {
        let plains = workload.plains(self.contestant.shape.nonce_len, self.ad_len);
        plains.map(|plain| self.reference.seal(plain)).collect()
    }

    fn inputs_to_open(&mut self, workload: &Workload) -> Result<Texts> {
        let sealed = self.sealed(workload)?;
        if self.contestant.shape.form != Form::Mac {
            return Ok(sealed);
        }
        let tagged = workload.plains(0, 0).zip(sealed);
        Ok(tagged.map(|(m, tag)| [m.text, &tag].concat()).collect())
    }

    fn load_for<'w>(
        &mut self,
        workload: &'w mut Workload,
        operation: Operation,
    ) -> Result<Vec<Packet<'w>>> {
        let sealed = (operation.is_inverse()).then(|| self.inputs_to_open(workload));
        Ok(self.load(workload, sealed.transpose()?.as_deref()))
    }

    fn load<'w>(&self, workload: &'w mut Workload, sealed: Option<&[Vec<u8>]>) -> Vec<Packet<'w>> {
        let shape = self.contestant.shape;
        let output_len = |len| match (sealed, shape.form) {
            (Some(_), Form::Mac) => 0,
            // Opening gets as much room as sealing: padding, or a tag opened in place, needs it.
            _ => (self.contestant.sealed_len)(len),
        };
        workload.load(shape.nonce_len, self.ad_len, sealed, output_len)
    }
}

const FAILED: &str = "a call failed on valid input";

fn copy_inputs_if_in_place(contestant: &Contestant, packets: &mut [Packet]) {
    if contestant.works_in_place() {
        for m in packets.iter_mut().map(Packet::message) {
            m.output[..m.input.len()].copy_from_slice(m.input);
        }
    }
}

fn evict_buffers(packets: &mut [Packet]) {
    for message in packets.iter_mut().map(Packet::message) {
        evict::evict(message.input);
        evict::evict(message.output);
    }
    evict::wait();
}

/// Times some calls of `pass`. The stores that filled the buffers are not charged, nor is the
/// reading of the clock.
fn on_the_clock(passes: usize, mut pass: impl FnMut() -> bool) -> Result<Duration> {
    fence(Ordering::SeqCst);
    let readings = [(); 3].map(|()| Instant::now());
    let succeeded = (0..passes).all(|_| black_box(pass()));
    let elapsed = readings[2].elapsed();
    ensure!(succeeded, FAILED);
    let one_reading = (readings[1] - readings[0]).min(readings[2] - readings[1]);
    Ok(elapsed.saturating_sub(one_reading))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interface::{Shape, store_key};
    use crate::lengths::Lengths;
    use crate::workload::Placement;

    #[derive(Clone, Copy, PartialEq)]
    enum Fault {
        None,
        UsesOneKeyForAllFlows,
        OpensWrongly,
        IgnoresTheTag,
    }

    /// XORs every byte with its key, in place, and appends the first byte as a tag.
    struct Toy {
        keys: Vec<u8>,
        fault: Fault,
    }

    impl Cipher for Toy {
        fn set_key(&mut self, flow: usize, key: &[u8]) -> bool {
            store_key(&mut self.keys, flow, Some(key[0] | 2))
        }

        fn seal(&mut self, packets: &mut [Packet]) -> bool {
            for m in packets.iter_mut().map(Packet::message) {
                let key = match self.fault {
                    Fault::UsesOneKeyForAllFlows => self.keys[0],
                    _ => self.keys[m.flow],
                };
                m.output.iter_mut().for_each(|byte| *byte ^= key);
                m.output[m.input.len()] = m.output[0];
            }
            true
        }

        fn open(&mut self, packets: &mut [Packet]) -> bool {
            packets.iter_mut().map(Packet::message).all(|m| {
                let (tag, text) = m.output.split_last_mut().unwrap();
                let authentic = *tag == text[0];
                let key = self.keys[m.flow] ^ u8::from(self.fault == Fault::OpensWrongly);
                text.iter_mut().for_each(|byte| *byte ^= key);
                authentic || self.fault == Fault::IgnoresTheTag
            })
        }
    }

    fn check_and_open_repeatedly(fault: Fault, mut workload: Workload) -> Result<Duration> {
        let shape = Shape {
            form: Form::InPlace,
            tag_len: 1,
            ..Shape::aead(1, 0)
        };
        let [toy, reference] = [fault, Fault::None].map(|fault| {
            Contestant::new("toy", "toy", Mode::Batch, shape, move || {
                let keys = Vec::new();
                Toy { keys, fault }
            })
        });
        let mut trial = Trial::new(&toy, &reference, workload.flows, 13, false)?;
        trial.check(&mut workload, 8)?;
        trial.time(&mut workload, Operation::Open, 8, 3)
    }

    fn traffic() -> Workload {
        Workload::traffic(Lengths::Imix, 100, 8, Placement::default())
    }

    #[test]
    fn opening_in_place_gets_valid_input_on_every_pass() {
        let grid = Workload::grid(Lengths::Imix, None, Placement::default());
        check_and_open_repeatedly(Fault::None, grid).unwrap();
        check_and_open_repeatedly(Fault::None, traffic()).unwrap();
    }

    #[test]
    fn a_wrong_contestant_is_not_timed() {
        for (fault, complaint) in [
            (Fault::UsesOneKeyForAllFlows, "differs"),
            (Fault::OpensWrongly, "plaintext back"),
            (Fault::IgnoresTheTag, "forged"),
        ] {
            let error = check_and_open_repeatedly(fault, traffic()).unwrap_err();
            assert!(error.to_string().contains(complaint), "{error}");
        }
    }
}
