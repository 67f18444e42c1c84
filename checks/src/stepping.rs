//! Watches this thread run one instruction at a time, by the CPU's trap flag.

#![allow(unsafe_code)]

use std::arch::asm;
use std::cell::RefCell;

/// The integer registers before one instruction, indexed by constants such as [`libc::REG_RIP`].
pub type Registers = [libc::greg_t; 23];

/// The room is reserved in advance, since a signal handler must not allocate.
const MOST_STEPS: usize = 1 << 20;

thread_local!(static STEPS: RefCell<Vec<Registers>> = const { RefCell::new(Vec::new()) });

extern "C" fn record_step(_: libc::c_int, _: *mut libc::siginfo_t, context: &libc::ucontext_t) {
    STEPS.with_borrow_mut(|steps| {
        if steps.len() < MOST_STEPS {
            steps.push(context.uc_mcontext.gregs);
        }
    });
}

/// The registers before each instruction of `work`.
#[inline(never)]
pub fn steps_of(work: &mut dyn FnMut()) -> Vec<Registers> {
    STEPS.set(Vec::with_capacity(MOST_STEPS));
    // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that its flag asks for.
    // It only records, and the assembly changes nothing but the trap flag.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = record_step as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO;
        assert_eq!(
            libc::sigaction(libc::SIGTRAP, &action, std::ptr::null_mut()),
            0
        );
        asm!("pushfq", "or qword ptr [rsp], 0x100", "popfq");
        work();
        asm!("pushfq", "and qword ptr [rsp], ~0x100", "popfq");
    }
    let steps = STEPS.take();
    assert!(
        steps.len() < MOST_STEPS,
        "the work has too many instructions"
    );
    steps
}
