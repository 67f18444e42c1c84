//! Clearing the registers and the stack after a kernel.

use core::arch::naked_asm;

use crate::backend::Residue;

macro_rules! wipe {
    ($name:ident, clear: $clear:literal, store_zeros: $store:literal, $zeros:literal, $store_bytes:literal) => {
        /// # Safety
        ///
        /// The CPU must have the extension that this is named after.
        #[inline(always)]
        pub(super) unsafe fn $name(residue: Residue) {
            /// Being naked, it has no frame that could cover a part of the kernel's.
            // SAFETY: it changes only registers that its ABI lets it change. The stores stay between the
            // lowered stack pointer and the old one, which is stack that a kernel has just used or that
            // lies just below it, and the pointer is restored.
            #[unsafe(naked)]
            unsafe extern "sysv64" fn down_to(lowest_address: usize) {
                naked_asm!(
                    $clear,
                    "mov rax, rsp",
                    "mov rcx, rsp",
                    "cmp rdi, rsp",
                    "jae 3f",
                    concat!("lea rsp, [rdi - 5 * ", $store_bytes, "]"),
                    // After the first store they are aligned, and none spans two cache lines.
                    concat!($store, " [rcx - ", $store_bytes, "], ", $zeros),
                    concat!("and rcx, -", $store_bytes),
                    "2:",
                    concat!("sub rcx, 4 * ", $store_bytes),
                    ".irp n,3,2,1,0",
                    concat!($store, " [rcx + \\n * ", $store_bytes, "], ", $zeros),
                    ".endr",
                    "cmp rcx, rdi",
                    "ja 2b",
                    "mov rsp, rax",
                    "3:",
                    // Short blocks pass through these, and a caller may store one as padding.
                    ".irp r,edx,esi,r8d,r9d,r10d,r11d",
                    "xor \\r, \\r",
                    ".endr",
                    "ret",
                );
            }
            // SAFETY: the caller vouches for the instructions.
            unsafe { down_to(residue.lowest_address) }
        }
    };
}

wipe!(
    avx512,
    clear: ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
            vpxord xmm\\n, xmm\\n, xmm\\n
            .endr",
    store_zeros: "vmovups", "zmm31", 64
);

wipe!(
    avx,
    clear: ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
            vpxor xmm\\n, xmm\\n, xmm\\n
            .endr",
    store_zeros: "vmovups", "ymm0", 32
);

wipe!(
    sse2,
    clear: ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
            xorps xmm\\n, xmm\\n
            .endr",
    store_zeros: "movups", "xmm0", 16
);

/// The wipe that any CPU of this architecture runs.
#[inline(always)]
pub fn baseline(residue: Residue) {
    clear_wide_registers();
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe { sse2(residue) }
}

/// The portable backend calls `memcpy`, which uses the widest registers that the CPU has.
#[inline(never)]
fn clear_wide_registers() {
    cpufeatures::new!(has_avx512, "avx512f", "avx512vl");
    cpufeatures::new!(has_avx, "avx");
    if has_avx512::get() {
        // SAFETY: the CPU has the extension.
        unsafe { avx512(Residue::NONE) }
    } else if has_avx::get() {
        // SAFETY: the CPU has the extension.
        unsafe { avx(Residue::NONE) }
    }
}
