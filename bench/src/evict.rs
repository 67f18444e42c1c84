//! Pushing bytes out of every cache, as a network card does when it writes a packet to memory.

#![allow(unsafe_code)]

use crate::workload::LINE;

/// Whether this architecture lets a program evict bytes from the caches.
pub const IS_POSSIBLE: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// The bytes have left the caches once [`wait`] has returned.
pub fn evict(bytes: &[u8]) {
    one_in_each_line(bytes).for_each(evict_line);
}

fn one_in_each_line(bytes: &[u8]) -> impl Iterator<Item = &u8> {
    bytes.iter().step_by(LINE).chain(bytes.last())
}

fn evict_line(byte: &u8) {
    let address = std::ptr::from_ref(byte);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the byte is readable, and it keeps its value.
    unsafe {
        std::arch::x86_64::_mm_clflush(address);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the byte is readable, and it keeps its value.
    unsafe {
        std::arch::asm!("dc civac, {}", in(reg) address, options(nostack, preserves_flags));
    }
    let _ = address;
}

/// Waits until all earlier evictions are done.
pub fn wait() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a fence changes nothing.
    unsafe {
        std::arch::x86_64::_mm_mfence();
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a fence changes nothing.
    unsafe {
        std::arch::asm!("dsb sy", options(nostack, preserves_flags));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_line_of_a_buffer_is_evicted() {
        let memory = [0; 4 * LINE];
        let line_of = |byte: &u8| std::ptr::from_ref(byte).addr() / LINE;
        for (start, len) in (0..LINE).flat_map(|start| (0..3 * LINE).map(move |len| (start, len))) {
            let bytes = &memory[start..][..len];
            let evicted = BTreeSet::from_iter(one_in_each_line(bytes).map(line_of));
            assert_eq!(evicted, bytes.iter().map(line_of).collect());
        }
    }
}
