//! Questions about LLVM IR that inkwell has no one call for.

use inkwell::{
    basic_block::BasicBlock,
    module::Module,
    values::{
        AnyValueEnum, BasicValueEnum, FunctionValue, InstructionOpcode as Opcode, InstructionValue,
    },
};

pub(super) fn instructions<'ctx>(
    module: &Module<'ctx>,
) -> impl Iterator<Item = InstructionValue<'ctx>> {
    module.get_functions().flat_map(instructions_of)
}

pub(super) fn instructions_of(function: FunctionValue) -> impl Iterator<Item = InstructionValue> {
    let blocks = function.get_basic_block_iter();
    blocks.flat_map(|block| block.get_instructions())
}

/// Whether it calls a function that has one of these names.
pub(super) fn calls(instruction: InstructionValue, names: &[&[u8]]) -> bool {
    let callee = || operand(instruction, instruction.get_num_operands() - 1);
    instruction.get_opcode() == Opcode::Call
        && callee().is_some_and(|callee| names.contains(&callee.get_name().to_bytes()))
}

pub(super) fn operand(instruction: InstructionValue, index: u32) -> Option<BasicValueEnum> {
    instruction.get_operand(index)?.value()
}

pub(super) fn successors(block: BasicBlock) -> impl Iterator<Item = BasicBlock> {
    let end = block.get_terminator().into_iter();
    end.flat_map(|it| it.get_operands())
        .filter_map(|operand| operand?.block())
}

pub(super) fn only_predecessor(block: BasicBlock) -> Option<BasicBlock> {
    let edge = block.get_first_use()?;
    let AnyValueEnum::InstructionValue(branch) = edge.get_user() else {
        return None;
    };
    branch
        .get_parent()
        .filter(|_| edge.get_next_use().is_none())
}
