//! Works out the addresses that each recorded instruction used.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::slice;

use iced_x86::{Decoder, DecoderOptions, InstructionInfoFactory, Register, UsedMemory};
use libc::*;
use sealane_checks::{Registers, steps_of};

/// The address of an instruction, and the addresses of the memory that it reads or writes.
pub type Step = (u64, Vec<u64>);

/// The most bytes of an x86 instruction.
const LONGEST_INSTRUCTION: usize = 15;

/// Remembers the memory operands of the instructions that it has decoded.
#[derive(Default)]
pub struct Tracer(HashMap<u64, Vec<UsedMemory>>);

impl Tracer {
    pub fn trace(&mut self, work: &mut dyn FnMut()) -> Vec<Step> {
        let step = |registers: &Registers| {
            let at = registers[REG_RIP as usize] as u64;
            let operands = self.0.entry(at).or_insert_with(|| memory_operands(at));
            let address = |operand: &UsedMemory| {
                let address = operand.virtual_address(0, |name, _, _| value(name, registers));
                address.unwrap_or_else(|| panic!("{at:#x} takes its addresses from a vector"))
            };
            (at, operands.iter().map(address).collect())
        };
        steps_of(work).iter().map(step).collect()
    }
}

fn memory_operands(at: u64) -> Vec<UsedMemory> {
    // SAFETY: the CPU has just run an instruction there, and more of the program's file follows its code.
    let code = unsafe { slice::from_raw_parts(at as *const u8, LONGEST_INSTRUCTION) };
    let instruction = Decoder::with_ip(64, code, at, DecoderOptions::NONE).decode();
    assert!(
        !instruction.is_invalid(),
        "{code:02x?} is not an instruction"
    );
    InstructionInfoFactory::new()
        .info(&instruction)
        .used_memory()
        .to_vec()
}

fn value(name: Register, registers: &Registers) -> Option<u64> {
    /// In the order in which instructions number them.
    const PLACES: [c_int; 16] = [
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9,
        REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    ];
    // A segment's base is the same in every run, so it need not be known.
    if name.is_segment_register() {
        return Some(0);
    }
    (name.is_gpr64()).then(|| registers[PLACES[name.number()] as usize] as u64)
}
