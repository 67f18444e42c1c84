//! Times batches through the C interface and through the Rust one, in turns in one process.
//!
//! Each side describes a burst of 32 packets anew for every call, under 8 keys, with 13 bytes of
//! associated data. The C functions are reached through pointers, so they are not inlined.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::hint::black_box;
use std::time::Instant;
use std::{array, ptr};

use arrayvec::ArrayVec;
use sealane::{Aead, AeadKey, DecryptJob, EncryptJob, Nonce, catalogue};
use sealane_c::*;

const BURST: usize = 32;
const FLOWS: usize = 8;
const AD: &[u8] = &[7; 13];

type CBatch = unsafe extern "C" fn(*mut sealane_message, usize) -> sealane_status;

struct Burst {
    ciphers: [Aead; FLOWS],
    handles: [*mut sealane_aead; FLOWS],
    nonces: [Vec<u8>; BURST],
    inputs: [Vec<u8>; BURST],
    outputs: [Vec<u8>; BURST],
}

impl Burst {
    fn new(name: &CStr, size: usize) -> Self {
        let algorithm = catalogue::find(name.to_str().unwrap()).unwrap();
        let keys = [(); FLOWS].map(|()| AeadKey::generate(algorithm).unwrap());
        let handle = |key: &AeadKey| {
            let (data, len, mut handle) = (
                key.as_bytes().as_ptr(),
                algorithm.key_size(),
                ptr::null_mut(),
            );
            // SAFETY: the pointers are valid.
            let status = unsafe {
                sealane_aead_new(
                    name.as_ptr(),
                    sealane_key { data, len },
                    ptr::null(),
                    &mut handle,
                )
            };
            assert_eq!(status, SEALANE_OK);
            handle
        };
        Self {
            ciphers: keys
                .each_ref()
                .map(|key| Aead::new(algorithm, key).unwrap()),
            handles: keys.each_ref().map(handle),
            nonces: array::from_fn(|index| vec![index as u8; algorithm.nonce_size()]),
            inputs: array::from_fn(|_| vec![1; size]),
            outputs: array::from_fn(|_| vec![0; size + 16]),
        }
    }

    /// Builds the jobs where they will run. Returning an array would slow this side by its copies.
    #[inline(always)]
    fn push_jobs<'a, J>(
        &'a mut self,
        jobs: &mut ArrayVec<J, BURST>,
        job: impl Fn(&'a Aead, Nonce<'a>, &'a [u8], &'a [u8], &'a mut [u8]) -> J,
    ) {
        for (index, output) in self.outputs.iter_mut().enumerate() {
            let (cipher, nonce) = (&self.ciphers[index % FLOWS], Nonce(&self.nonces[index]));
            jobs.push(job(cipher, nonce, AD, &self.inputs[index], output));
        }
    }

    fn encrypt_in_rust(&mut self) -> usize {
        let mut jobs = ArrayVec::new();
        self.push_jobs(&mut jobs, EncryptJob::new);
        sealane::encrypt_batch(&mut jobs).unwrap();
        jobs.iter().map(|job| job.result().unwrap()).sum()
    }

    fn decrypt_in_rust(&mut self) -> usize {
        let mut jobs = ArrayVec::new();
        self.push_jobs(&mut jobs, DecryptJob::new);
        sealane::decrypt_batch(&mut jobs).unwrap();
        jobs.iter().map(|job| job.result().unwrap()).sum()
    }

    fn through_c(&mut self, batch: CBatch) -> usize {
        let mut messages: [_; BURST] = array::from_fn(|index| {
            let (nonce, input, output) = (
                &self.nonces[index],
                &self.inputs[index],
                &mut self.outputs[index],
            );
            sealane_message {
                cipher: self.handles[index % FLOWS],
                nonce: sealane_nonce {
                    data: nonce.as_ptr(),
                    len: nonce.len(),
                },
                ad: sealane_ad {
                    data: AD.as_ptr(),
                    len: AD.len(),
                },
                input: sealane_bytes {
                    data: input.as_ptr(),
                    len: input.len(),
                },
                output: sealane_buffer {
                    data: output.as_mut_ptr(),
                    len: output.len(),
                },
                written: 0,
                status: SEALANE_OK,
            }
        });
        // SAFETY: the pointers are valid, and no two buffers overlap.
        let status = unsafe { black_box(batch)(messages.as_mut_ptr(), BURST) };
        assert_eq!(status, SEALANE_OK);
        messages.iter().map(|message| message.written).sum()
    }

    /// Prints the median nanoseconds per packet of each side.
    fn race(&mut self, in_rust: fn(&mut Self) -> usize, in_c: CBatch) {
        const CALLS: usize = 50;
        assert_eq!(in_rust(self), self.through_c(in_c));
        let mut time = |call: &dyn Fn(&mut Self) -> usize| {
            let start = Instant::now();
            (0..CALLS).for_each(|_| _ = black_box(call(black_box(self))));
            start.elapsed().as_nanos() as f64 / (CALLS * BURST) as f64
        };
        let turns = (0..301).map(|_| (time(&in_rust), time(&|burst| burst.through_c(in_c))));
        let sides: (Vec<_>, Vec<_>) = turns.unzip();
        let [rust, c] = [sides.0, sides.1].map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        });
        print!("{rust:8.1}{c:8.1}{:7.1}%", 100.0 * rust / c);
    }
}

fn main() {
    println!(
        "ns per packet: Rust, C, and C's speed as a share of Rust's; to encrypt, then to decrypt"
    );
    for name in [c"hiae", c"aegis-256", c"aes-256-gcm"] {
        for size in [64, 256, 576, 1500] {
            print!("{:12}{size:5}", name.to_string_lossy());
            let mut burst = Burst::new(name, size);
            burst.race(Burst::encrypt_in_rust, sealane_encrypt_batch);
            burst.inputs = burst.outputs.clone();
            burst.race(Burst::decrypt_in_rust, sealane_decrypt_batch);
            println!();
        }
    }
}
