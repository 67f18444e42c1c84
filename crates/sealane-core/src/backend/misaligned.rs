//! Whether this CPU is one whose misaligned stores are slow.
//!
//! No feature bit tells that, so it goes by the CPU's family. The answer picks between two loops that give
//! the same bytes, so a wrong answer costs only speed.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Stores are slow at an address that has one of these bits. [`NOT_KNOWN`] stands here until detection.
static SLOW_ADDRESS_BITS: AtomicU8 = AtomicU8::new(NOT_KNOWN);
const NOT_KNOWN: u8 = u8::MAX;
/// On Zen 3, a store is fast if its address is a multiple of four.
const ZEN_3_BITS: u8 = 3;

/// Whether stores to `address` are slow unless they go in [runs](super::Lanes::store_run).
#[inline(always)]
pub fn stores_are_slow_at(address: usize) -> bool {
    address as u8 & SLOW_ADDRESS_BITS.load(Relaxed) != 0
}

/// Makes this process pick the loops for Zen 3, so that tests can run them on any CPU.
pub fn assume_slow_misaligned_stores() {
    SLOW_ADDRESS_BITS.store(ZEN_3_BITS, Relaxed);
}

/// Asks the CPU, but only once, since a hypervisor takes microseconds to answer.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline]
pub(super) fn detect() {
    #[cold]
    fn ask_cpu() {
        let bits = if is_zen_3_family() { ZEN_3_BITS } else { 0 };
        // If the value has changed meanwhile, then a test has set it or another thread has the same answer.
        _ = SLOW_ADDRESS_BITS.compare_exchange(NOT_KNOWN, bits, Relaxed, Relaxed);
    }
    if SLOW_ADDRESS_BITS.load(Relaxed) == NOT_KNOWN {
        ask_cpu();
    }
}

/// AMD's family 0x19 also has Zen 4, whose AVX-512 backend never asks about misaligned stores.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
fn is_zen_3_family() -> bool {
    use core::arch::x86_64::__cpuid;
    // An SGX enclave may not run CPUID.
    if cfg!(target_env = "sgx") {
        return false;
    }
    let (vendor, signature) = (__cpuid(0), __cpuid(1).eax);
    let is_amd = [vendor.ebx, vendor.edx, vendor.ecx]
        .map(u32::to_le_bytes)
        .as_flattened()
        == b"AuthenticAMD";
    let (base_family, extended_family) = (signature >> 8 & 0xf, signature >> 20 & 0xff);
    is_amd && base_family + extended_family == 0x19
}
