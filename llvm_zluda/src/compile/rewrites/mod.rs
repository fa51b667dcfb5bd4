//! Our own changes to a module, between LLVM's optimiser and its back end. Any earlier, the
//! optimiser would undo them.

mod flushes;
mod fusion;
mod recurrences;

pub use flushes::FLUSH_F32;

use inkwell::{
    module::Module,
    values::{BasicValueEnum, InstructionOpcode as Opcode, InstructionValue},
};

pub(super) fn apply(module: &Module) {
    flushes::drop_implied(module);
    fusion::round_shared_products(module);
    recurrences::update_in_place(module);
}

/// Whether it calls a function that has one of these names.
fn calls(instruction: InstructionValue, names: &[&[u8]]) -> bool {
    let callee = || operand(instruction, instruction.get_num_operands() - 1);
    instruction.get_opcode() == Opcode::Call
        && callee().is_some_and(|callee| names.contains(&callee.get_name().to_bytes()))
}

fn operand(instruction: InstructionValue, index: u32) -> Option<BasicValueEnum> {
    instruction.get_operand(index)?.value()
}
