//! The x86-64 backends: what each needs of the CPU, and how it is entered and left.

mod operations;
mod wipe;
mod xmm;
mod ymm;
mod zmm;

use core::arch::asm;
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

use super::portable::Portable;
use super::{Isa, Kernel, Lanes, Many, Residue, misaligned};
pub(super) use wipe::baseline as wipe_baseline;
use xmm::Xmm;
use ymm::Ymm;
use zmm::Zmm;

super::backends!(
    Vaes512 = "vaes512",
    Vaes256 = "vaes256",
    AesniAvx = "aesni-avx",
    Aesni = "aesni",
    Portable = "portable",
);

/// A token for AES-NI, PCLMULQDQ and SSE4.1 at least.
///
/// # Safety
///
/// A value must exist only on a CPU that has these three features. Unless `AVX` is set to false, the CPU
/// must have AVX too. If `AVX512` is true, the CPU must have all that [`Vaes512`] needs.
pub unsafe trait X86: Isa<X1 = Xmm<Self>> {
    const AVX: bool = true;
    const AVX512: bool = false;
}

/// A token for VAES, VPCLMULQDQ and AVX2 as well.
///
/// # Safety
///
/// A value must exist only on a CPU that has those.
pub unsafe trait Vaes: X86 {}

/// Declares a token, its detection and its entry point from one list of features.
macro_rules! instruction_set {
    (
        $isa:ident in $module:ident, features: [$($feature:tt),*], registers: $registers:literal,
        x2: $x2:ty, x4: $x4:ty, register: $register:ty, narrow: $narrow:ident,
        basic: $basic:ident, wipe: $wipe:ident $(,)?
    ) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $isa(());

        impl $isa {
            fn detect() -> Option<Self> {
                cpufeatures::new!(cpu, $($feature),*);
                if const { Xmm::<Self>::STORES_RUNS } {
                    misaligned::detect();
                }
                cpu::get().then_some(Self(()))
            }
        }

        // A module is a unit of code generation, so the backends compile in parallel.
        mod $module {
            use super::{Kernel, Residue, align_frame, frame_bottom, $isa};

            #[inline(never)]
            $(#[target_feature(enable = $feature)])*
            pub(super) fn with_features(isa: $isa, kernel: impl Kernel<$isa>) -> Residue {
                align_frame::<$isa>();
                kernel.run(isa);
                frame_bottom()
            }
        }

        impl Isa for $isa {
            type X1 = Xmm<Self>;
            type X2 = $x2;
            type X4 = $x4;
            type Register = $register;
            type Narrow = $narrow;
            type Basic = $basic;

            const REGISTER_COUNT: usize = $registers;
            const XOR_FOLLOWS_ROUND: bool = true;
            const MASKS_BYTES: bool = <Self as X86>::AVX512;

            #[inline(always)]
            fn narrow(self) -> $narrow {
                $narrow(())
            }

            #[inline(always)]
            fn basic(self) -> $basic {
                $basic(())
            }

            #[inline(always)]
            fn enter(self, kernel: impl Kernel<Self>) -> Residue {
                // SAFETY: the token was made after detecting these features.
                unsafe { $module::with_features(self, kernel) }
            }

            #[inline(always)]
            fn wipe(self, residue: Residue) {
                // SAFETY: the token vouches for the instructions.
                unsafe { wipe::$wipe(residue) }
            }
        }
    };
}

instruction_set!(
    Vaes512 in vaes512,
    features: [
        "aes", "pclmulqdq", "avx2", "bmi2", "vaes", "vpclmulqdq",
        "avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512vbmi", "gfni"
    ],
    registers: 32,
    x2: Ymm<Self>, x4: Zmm, register: Zmm, narrow: Vaes512,
    basic: Vaes512, wipe: avx512,
);

instruction_set!(
    Vaes256 in vaes256,
    features: ["aes", "pclmulqdq", "avx", "avx2", "vaes", "vpclmulqdq"],
    registers: 16,
    x2: Ymm<Self>, x4: Many<Ymm<Self>, 2>, register: Ymm<Self>, narrow: AesniAvx,
    basic: Vaes256, wipe: avx,
);

instruction_set!(
    AesniAvx in aesni_avx,
    features: ["aes", "pclmulqdq", "avx"],
    registers: 16,
    x2: Many<Xmm<Self>, 2>, x4: Many<Xmm<Self>, 4>, register: Xmm<Self>, narrow: AesniAvx,
    basic: Aesni, wipe: avx,
);

instruction_set!(
    Aesni in aesni,
    features: ["aes", "pclmulqdq", "ssse3", "sse4.1"],
    registers: 16,
    x2: Many<Xmm<Self>, 2>, x4: Many<Xmm<Self>, 4>, register: Xmm<Self>, narrow: Aesni,
    basic: Aesni, wipe: sse2,
);

// SAFETY: `detect` checks these features, and `narrow` and `basic` make a token only from a superset.
unsafe impl X86 for Aesni {
    const AVX: bool = false;
}
// SAFETY: as above.
unsafe impl X86 for AesniAvx {}
// SAFETY: as above.
unsafe impl X86 for Vaes256 {}
// SAFETY: as above.
unsafe impl X86 for Vaes512 {
    const AVX512: bool = true;
}
// SAFETY: as above.
unsafe impl Vaes for Vaes256 {}
// SAFETY: as above.
unsafe impl Vaes for Vaes512 {}

/// Left to itself, the compiler may spill 256-bit registers across cache lines, which stalls their
/// reloads by the luck of the caller's stack. Sixteen registers spill often.
#[inline(always)]
fn align_frame<I: Isa>() {
    if const { I::REGISTER_COUNT == 16 && I::Register::LANES == 2 } {
        let aligned = MaybeUninit::<I::Register>::uninit();
        // SAFETY: the block is only a comment, so it runs nothing.
        unsafe {
            asm!("/* {} */", in(reg) aligned.as_ptr(), options(readonly, nostack, preserves_flags))
        };
    }
}

/// Declares the barrier of [`Lanes::pinned`] for a class of registers, which needs its feature.
macro_rules! pin {
    ($name:ident, $vector:ident in $class:ident, $feature:literal) => {
        #[inline]
        #[target_feature(enable = $feature)]
        fn $name(mut vector: core::arch::x86_64::$vector) -> core::arch::x86_64::$vector {
            // SAFETY: the block is only a comment, so it runs nothing.
            unsafe { asm!("/* {} */", inout($class) vector, options(nostack, preserves_flags)) };
            vector
        }
    };
}

pin!(pin_xmm, __m128i in xmm_reg, "sse2");
pin!(pin_ymm, __m256i in ymm_reg, "avx");
pin!(pin_zmm, __m512i in zmm_reg, "avx512f");

/// The end of the calling function's frame.
#[inline(always)]
pub(super) fn frame_bottom() -> Residue {
    let stack_pointer;
    // SAFETY: it reads a register. Leaving out `nostack` keeps the caller out of the red zone.
    unsafe { asm!("mov {}, rsp", out(reg) stack_pointer, options(preserves_flags)) };
    Residue::below(stack_pointer)
}

/// The address and mask for loading up to 64 bytes.
///
/// An empty slice may point at no page, and then even an empty mask costs hundreds of cycles.
#[inline]
#[target_feature(enable = "bmi2")]
fn masked_source(bytes: &[u8]) -> (*const i8, u64) {
    let start = select_unpredictable(bytes.is_empty(), ELEMENT_MASKS.as_ptr(), bytes.as_ptr());
    (start.cast(), byte_mask(bytes.len()))
}

/// Like [`masked_source`], for storing. `spare` is never written.
#[inline]
#[target_feature(enable = "bmi2")]
fn masked_target(bytes: &mut [u8], spare: &mut MaybeUninit<u8>) -> (*mut i8, u64) {
    let len = bytes.len();
    let start = select_unpredictable(len == 0, spare.as_mut_ptr(), bytes.as_mut_ptr());
    (start.cast(), byte_mask(len))
}

#[inline]
#[target_feature(enable = "bmi2")]
fn byte_mask(len: usize) -> u64 {
    core::arch::x86_64::_bzhi_u64(u64::MAX, len.min(64) as u32)
}

/// Turns a bit per lane into a bit per 64-bit element.
#[inline(always)]
fn element_mask(lanes: u8) -> u8 {
    ELEMENT_MASKS[usize::from(lanes & 0xf)]
}

static ELEMENT_MASKS: [u8; 16] = [
    0x00, 0x03, 0x0c, 0x0f, 0x30, 0x33, 0x3c, 0x3f, 0xc0, 0xc3, 0xcc, 0xcf, 0xf0, 0xf3, 0xfc, 0xff,
];

/// The truth table of a three-way XOR.
const XOR3: i32 = 0x96;
