//! Keeps the sign of a zero that is packed beside another half.
//!
//! LLVM 22's back end packs a half with a constant zero by clearing the other bits, whatever the sign.

use inkwell::{
    module::Module,
    values::{AnyValue, BasicValue, BasicValueEnum, InstructionOpcode as Opcode},
};

use super::{hide, instructions, operand};

pub(super) fn keep_signs(module: &Module) {
    let packs = |opcode| matches!(opcode, Opcode::InsertElement | Opcode::ShuffleVector);
    for packing in Vec::from_iter(instructions(module).filter(|it| packs(it.get_opcode()))) {
        for index in 0..2 {
            let zero = operand(packing, index).filter(|&it| has_negative_half_zero(it));
            if let Some(hidden) = zero.and_then(|zero| hide(module, zero, packing)) {
                packing.set_operand(index, hidden);
            }
        }
    }
}

/// LLVM's C interface has no safe way to read a constant that may be partly poison, but to print it.
fn has_negative_half_zero(value: BasicValueEnum) -> bool {
    value.as_instruction_value().is_none()
        && (value.print_to_string().to_string_lossy()).contains("half 0xH8000")
}
