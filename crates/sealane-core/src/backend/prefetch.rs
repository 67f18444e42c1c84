//! Asking for memory ahead of its use.

use super::CACHE_LINE;

/// Starts to fetch the cache line at `address`. Any address will do, since nothing is read.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE, and a prefetch cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch cannot fault, and it changes no register.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    let _ = address;
}

/// Starts to fetch the `len` bytes at `start`.
///
/// One instruction must ask for all the lines, since only then does Zen 5 see a stream and fetch further by
/// itself. The compiler would unroll a loop over offsets, but it leaves this one alone.
#[inline(always)]
pub fn prefetch_range(mut start: *const u8, len: usize) {
    // On a 32-bit target a buffer may reach the top of memory, where `start` would wrap and the loop
    // would never end. Nothing is lost by returning, since `prefetch` does nothing on those targets.
    if usize::BITS < 64 {
        return;
    }
    let end = start.wrapping_add(len);
    while start < end {
        prefetch(start);
        start = start.wrapping_add(CACHE_LINE);
    }
}

/// How far ahead a loop over one or two long messages fetches.
pub const PREFETCH_DISTANCE: usize = 2048;

/// Starts to fetch the input of a later turn of a loop, unless the loop is near its end. Each turn takes
/// `turn` bytes from each of `inputs`, which all have `left` bytes to go.
///
/// The CPU's own prefetcher is slow to follow a batch. On Zen 5, batches of long messages that are not in
/// the caches gain 1.3 to 2 times from this function, and cached ones lose up to 4%.
#[inline(always)]
pub fn prefetch_later_turn<const N: usize>(inputs: [*const u8; N], left: usize, turn: usize) {
    if left < PREFETCH_DISTANCE + turn {
        return;
    }
    // With four messages the full distance doubles the loss on cached data.
    let distance = if N > 2 {
        PREFETCH_DISTANCE / 2
    } else {
        PREFETCH_DISTANCE
    };
    for line in 0..turn.div_ceil(CACHE_LINE) {
        for input in inputs {
            prefetch(input.wrapping_add(distance + line * CACHE_LINE));
        }
    }
}
