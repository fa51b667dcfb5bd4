//! Keeps the upper bits of a half's register from being taken for zeros, on Vega and CDNA.
//!
//! Most of their instructions clear those bits, but those with three operands leave them. LLVM 22's back
//! end counts on a clamp or an extreme to have cleared them, and then folds it into such an instruction.

use inkwell::{
    module::Module,
    values::{BasicValue, BasicValueEnum, InstructionOpcode as Opcode},
};

use super::hide_operand;
use crate::compile::inspect::{calls, instructions};

const FOLDED: [&[u8]; 3] = [
    b"llvm.canonicalize.f16",
    b"llvm.maximumnum.f16",
    b"llvm.minimumnum.f16",
];

pub(super) fn forget_upper_bits(module: &Module) {
    let is_folded = |value: BasicValueEnum| {
        let instruction = value.as_instruction_value();
        instruction.is_some_and(|it| calls(it, &FOLDED))
    };
    for instruction in Vec::from_iter(instructions(module)) {
        // Only through these can a half be widened with zeros.
        let index = match instruction.get_opcode() {
            Opcode::BitCast => 0,
            Opcode::InsertElement => 1,
            _ => continue,
        };
        hide_operand(module, instruction, index, is_folded);
    }
}
