//! Keeps the sign of a constant zero, which LLVM 22's back end overlooks in two places.
//!
//! It packs a half with a zero by clearing the other bits, though that zero be negative. And it takes
//! `0 - x` for the negation of `x`, though that zero be positive.

use inkwell::{
    module::Module,
    values::{AnyValue, BasicValue, BasicValueEnum, InstructionOpcode as Opcode},
};

use super::hide_operand;
use crate::compile::inspect::instructions;

pub(super) fn keep_signs(module: &Module) {
    for instruction in Vec::from_iter(instructions(module)) {
        let (operands, is_at_risk): (_, fn(BasicValueEnum) -> bool) = match instruction.get_opcode()
        {
            Opcode::InsertElement | Opcode::ShuffleVector => (0..2, has_negative_half_zero),
            Opcode::FSub => (0..1, is_positive_zero),
            _ => continue,
        };
        for index in operands {
            hide_operand(module, instruction, index, is_at_risk);
        }
    }
}

fn is_positive_zero(value: BasicValueEnum) -> bool {
    value == value.get_type().const_zero()
}

/// LLVM's C interface has no safe way to read a constant that may be partly poison, but to print it.
fn has_negative_half_zero(value: BasicValueEnum) -> bool {
    value.as_instruction_value().is_none()
        && (value.print_to_string().to_string_lossy()).contains("half 0xH8000")
}
