//! The ceiling: the rate at which the AES units alone could give every 16 bytes ten rounds.

#![allow(unsafe_code)]

use std::time::{Duration, Instant};

pub const NAME: &str = "limit";
pub const ALGORITHM: &str = "aes-128";
const ROUNDS: usize = 10;

/// A loop of nothing but AES rounds, in the widest registers that the CPU has.
#[derive(Clone, Copy)]
pub struct Limit(unsafe fn(usize));

impl Limit {
    /// `None` if the CPU has no AES instructions.
    pub fn detect() -> Option<Self> {
        arch::widest().map(Self)
    }

    pub fn time(self, bytes: usize) -> Duration {
        let start = Instant::now();
        // SAFETY: `widest` returns a loop only if the CPU has its features.
        unsafe { (self.0)(bytes) };
        start.elapsed()
    }
}

/// Defines a loop over independent chains: enough to hide the latency, few enough not to spill.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! rounds_loop {
    ($name:ident, $features:literal, $chains:literal, $zero:expr, $round:expr) => {
        #[target_feature(enable = $features)]
        fn $name(bytes: usize) {
            use std::hint::black_box;

            let key = black_box($zero);
            let mut chains = black_box([key; $chains]);
            for _ in 0..(bytes * super::ROUNDS).div_ceil(size_of_val(&chains)) {
                for chain in &mut chains {
                    *chain = $round(*chain, key);
                }
            }
            black_box(chains);
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::x86_64::*;

    rounds_loop!(
        zmm,
        "vaes,avx512f",
        24,
        _mm512_setzero_si512(),
        _mm512_aesenc_epi128
    );
    rounds_loop!(
        ymm,
        "vaes,avx2",
        12,
        _mm256_setzero_si256(),
        _mm256_aesenc_epi128
    );
    rounds_loop!(xmm, "aes", 12, _mm_setzero_si128(), _mm_aesenc_si128);

    pub fn widest() -> Option<unsafe fn(usize)> {
        let vaes = is_x86_feature_detected!("vaes");
        if vaes && is_x86_feature_detected!("avx512f") {
            Some(zmm)
        } else if vaes && is_x86_feature_detected!("avx2") {
            Some(ymm)
        } else {
            is_x86_feature_detected!("aes").then_some(xmm)
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::{aarch64::*, is_aarch64_feature_detected};

    rounds_loop!(neon, "aes", 24, vdupq_n_u8(0), |block, key| vaesmcq_u8(
        vaeseq_u8(block, key)
    ));

    pub fn widest() -> Option<unsafe fn(usize)> {
        is_aarch64_feature_detected!("aes").then_some(neon)
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod arch {
    pub fn widest() -> Option<unsafe fn(usize)> {
        None
    }
}
