//! Guards the places where lanes that have parted meet again, against two faults of LLVM 22.

use inkwell::{
    basic_block::BasicBlock,
    llvm_sys::core::{LLVMBuildFreeze, LLVMSetOperand},
    module::Module,
    values::{
        AnyValueEnum, AsValueRef, BasicValue, BasicValueEnum, InstructionOpcode as Opcode,
        InstructionValue, PhiValue,
    },
};

use super::{calls, instructions, operand};

/// The back end moves a free instruction that feeds a phi out of its branch. Unless the two arms meet at
/// once, it can then give the phi the other arm's value. A `freeze` in between keeps it from trying.
pub(super) fn pin_free_values(module: &Module) {
    let builder = module.get_context().create_builder();
    let phis = instructions(module).filter_map(|it| PhiValue::try_from(it).ok());
    for phi in Vec::from_iter(phis) {
        for (index, (value, from)) in (0..).zip(phi.get_incomings()) {
            if let Some(end) = from.get_terminator()
                && successors(from).count() == 1
                && is_free_in(from, value)
                && !is_plain_arm(from, phi)
            {
                builder.position_before(&end);
                // SAFETY: The builder has a place, and the result is a value of the same type.
                let frozen = unsafe {
                    let (builder, value) = (builder.as_mut_ptr(), value.as_value_ref());
                    BasicValueEnum::new(LLVMBuildFreeze(builder, value, c"".as_ptr()))
                };
                phi.as_instruction().set_operand(index, frozen);
            }
        }
    }
}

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

/// Whether the value costs nothing, and could be had before `block`.
fn is_free_in(block: BasicBlock, value: BasicValueEnum) -> bool {
    use Opcode::*;
    let Some(instruction) = value.as_instruction_value() else {
        return false;
    };
    let is_cast = matches!(
        instruction.get_opcode(),
        AddrSpaceCast | BitCast | IntToPtr | PtrToInt | Trunc | ZExt
    );
    let is_free = matches!(
        instruction.get_opcode(),
        ExtractElement | ExtractValue | FNeg | GetElementPtr | InsertElement | ShuffleVector
    );
    let absolute: [&[u8]; 4] = [
        b"llvm.fabs.f16",
        b"llvm.fabs.v2f16",
        b"llvm.fabs.f32",
        b"llvm.fabs.f64",
    ];
    let mut operands =
        (0..instruction.get_num_operands()).filter_map(|it| operand(instruction, it));
    let is_here = |it: InstructionValue| it.get_parent() == Some(block);
    (is_cast || is_free || calls(instruction, &absolute))
        && is_here(instruction)
        && !operands.any(|it| it.as_instruction_value().is_some_and(is_here))
}

/// Whether `arm` is one side of a two-way branch, whose sides are all that lead to `phi`.
fn is_plain_arm(arm: BasicBlock, phi: PhiValue) -> bool {
    let Some(fork) = only_predecessor(arm) else {
        return false;
    };
    let is_side = |block| block == fork || only_predecessor(block) == Some(fork);
    let end = fork.get_terminator();
    end.is_some_and(|it| it.get_opcode() == Opcode::Br)
        && phi.count_incoming() == 2
        && phi.get_incomings().all(|(_, from)| is_side(from))
}

pub(in crate::compile) fn successors(block: BasicBlock) -> impl Iterator<Item = BasicBlock> {
    let end = block.get_terminator().into_iter();
    end.flat_map(|it| it.get_operands())
        .filter_map(|operand| operand?.block())
}

fn only_predecessor(block: BasicBlock) -> Option<BasicBlock> {
    let edge = block.get_first_use()?;
    let AnyValueEnum::InstructionValue(branch) = edge.get_user() else {
        return None;
    };
    branch
        .get_parent()
        .filter(|_| edge.get_next_use().is_none())
}
