//! What the CPU alone does to the times: a loop of AES rounds that uses none of the library.
//!
//! Its instructions and addresses are the same for any data, so any difference comes from the hardware.

#![allow(unsafe_code)]

use std::arch::x86_64::{__m512i, _mm512_aesenc_epi128};
use std::hint::black_box;
use std::mem::transmute;

use fastrand::Rng;

use crate::SAMPLES;
use crate::statistics::{Difference, Times, time};

/// The loop is shorter than most calls, so it takes more samples to show a difference as clearly.
const MORE_SAMPLES: usize = 10;

type Registers = [__m512i; 8];

pub fn report() {
    if !is_x86_feature_detected!("avx512f") || !is_x86_feature_detected!("vaes") {
        return println!("bare loop of 512-bit AES rounds: skipped, since this CPU has none");
    }
    for (classes, first_mask) in [("zeros or random", 0), ("random or random", u64::MAX)] {
        let difference = Difference::between(&measure(first_mask));
        println!("bare loop of 512-bit AES rounds, {classes}: {difference}");
    }
}

/// The second class is random data, and the first is random data ANDed with `first_mask`.
fn measure(first_mask: u64) -> Times {
    let (mut rng, mut times) = (Rng::new(), Times::default());
    for _ in 0..MORE_SAMPLES * SAMPLES {
        let class = rng.usize(..2);
        let mask = black_box((class as u64).wrapping_neg() | first_mask);
        let words = [(); 64].map(|()| rng.u64(..) & mask);
        // SAFETY: both types have 512 bytes that may hold anything.
        let data = black_box(unsafe { transmute::<[u64; 64], Registers>(words) });
        // SAFETY: `report` has checked the CPU.
        times[class].push(time(|| unsafe { rounds(&data) }));
    }
    times
}

#[target_feature(enable = "avx512f,vaes")]
fn rounds(data: &Registers) {
    for _ in 0..40 {
        let mut states = *black_box(data);
        for _ in 0..10 {
            for state in &mut states {
                *state = _mm512_aesenc_epi128(*state, data[0]);
            }
        }
        black_box(states);
    }
}
