//! Guards the places where the lanes that have left a loop come back, in unoptimised code.

use inkwell::{
    llvm_sys::core::LLVMSetOperand,
    module::Module,
    values::{AsValueRef, InstructionOpcode as Opcode, InstructionValue},
};

use crate::compile::inspect::{instructions, only_predecessor};

/// The back end can put a block's instructions before the one that brings back the lanes that have
/// left a loop. Without optimisation it keeps an empty block, in which that one is then alone.
pub(super) fn pad_branches(module: &Module) {
    let context = module.get_context();
    let builder = context.create_builder();
    let is_fork =
        |it: &InstructionValue| it.get_opcode() == Opcode::Br && it.get_num_operands() > 1;
    for branch in Vec::from_iter(instructions(module).filter(is_fork)) {
        for index in 1..branch.get_num_operands() {
            let Some(target) = branch.get_operand(index).and_then(|it| it.block()) else {
                continue;
            };
            let first = target.get_first_instruction();
            if only_predecessor(target).is_some()
                && first.is_some_and(|it| it.get_opcode() != Opcode::Phi)
            {
                let pad = context.prepend_basic_block(target, "");
                // SAFETY: Both are blocks of the branch's function, and no phi names the old edge.
                unsafe { LLVMSetOperand(branch.as_value_ref(), index, pad.as_mut_ptr().cast()) };
                builder.position_at_end(pad);
                // This fails only for a builder without a place.
                let _ = builder.build_unconditional_branch(target);
            }
        }
    }
}
