//! Reads what a finished call has left in the vector registers and below the stack pointer.

#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;

const STACK: usize = 64 << 10;

#[repr(C, align(64))]
pub struct Snapshot {
    /// On x86-64, an XSAVE area.
    pub registers: [u8; 4096],
    pub stack: [u8; STACK],
}

impl Snapshot {
    /// Runs `work` with the registers and the stack zeroed first.
    pub fn after(work: &mut dyn FnMut()) -> Box<Snapshot> {
        // SAFETY: zeros are a valid value of byte arrays.
        let mut snapshot = unsafe { Box::<Snapshot>::new_zeroed().assume_init() };
        snapshot.take(work);
        snapshot
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(never)]
    fn take(&mut self, work: &mut dyn FnMut()) {
        /// The XSAVE components that hold xmm, ymm, mask and zmm registers.
        const VECTORS: u32 = 0xe6;
        const DEFAULT_MXCSR: u32 = 0x1f80;
        assert!(is_x86_feature_detected!("xsave"));
        self.registers[24..28].copy_from_slice(&DEFAULT_MXCSR.to_le_bytes());
        let (area, stack) = (self.registers.as_mut_ptr(), self.stack.as_mut_ptr());
        // SAFETY: `area` is aligned, large enough, and a valid image of cleared registers, which are
        // declared. Without `nostack`, the memory below the stack pointer is these blocks' to use.
        unsafe {
            asm!(
                "xrstor [rsi]", "xor eax, eax", "lea rdi, [rsp - {len}]", "rep stosb",
                len = const STACK, in("rsi") area, in("eax") VECTORS, in("edx") 0, in("rcx") STACK,
                clobber_abi("sysv64"),
            );
            black_box(work)();
            asm!(
                "xsave [rsi]", "lea rsi, [rsp - {len}]", "rep movsb",
                len = const STACK, in("rsi") area, in("eax") VECTORS, in("edx") 0, in("rcx") STACK,
                in("rdi") stack, clobber_abi("sysv64"),
            );
        }
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(never)]
    fn take(&mut self, work: &mut dyn FnMut()) {
        macro_rules! for_each_register {
            ($instruction:literal) => {
                concat!(
                    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,",
                    "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n",
                    $instruction,
                    "\n.endr"
                )
            };
        }
        let (area, stack) = (self.registers.as_mut_ptr(), self.stack.as_mut_ptr());
        // SAFETY: the stores fit the two arrays, and all registers that change are declared.
        // Without `nostack`, the memory below the stack pointer is these blocks' to use.
        unsafe {
            asm!(
                for_each_register!("movi v\\n\\().16b, #0"),
                "sub x1, sp, x2", "2:", "str xzr, [x1], #8", "subs x2, x2, #8", "b.ne 2b",
                in("x2") STACK, clobber_abi("C"),
            );
            black_box(work)();
            asm!(
                for_each_register!("str q\\n, [x0], #16"),
                "sub x1, sp, x2",
                "2:", "ldr x0, [x1], #8", "str x0, [x3], #8", "subs x2, x2, #8", "b.ne 2b",
                in("x0") area, in("x2") STACK, in("x3") stack, clobber_abi("C"),
            );
        }
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    fn take(&mut self, _: &mut dyn FnMut()) {
        panic!("this check reads the registers of x86-64 and 64-bit Arm only");
    }
}
