//! Guards the values that meet in a phi.
//!
//! LLVM 22's structuriser moves a free instruction that feeds a phi out of its branch. Unless two arms
//! meet at once, it can then give the phi another arm's value. So such a value goes through a `select`,
//! which is not free, on a condition that only instruction selection knows to be true. A `freeze` would
//! not do: the back end drops that of a value which it knows not to be poison.

use std::collections::HashMap;

use inkwell::{
    basic_block::BasicBlock,
    intrinsics::Intrinsic,
    module::Module,
    values::{BasicValue, BasicValueEnum, InstructionOpcode as Opcode, InstructionValue, PhiValue},
};

use crate::compile::inspect::{calls, instructions, only_predecessor, operand};

/// What costs nothing, or may come to: loads that are joined become extractions.
const FREE_OPCODES: [Opcode; 15] = [
    Opcode::AddrSpaceCast,
    Opcode::BitCast,
    Opcode::ExtractElement,
    Opcode::ExtractValue,
    Opcode::FNeg,
    Opcode::Freeze,
    Opcode::GetElementPtr,
    Opcode::InsertElement,
    Opcode::InsertValue,
    Opcode::IntToPtr,
    Opcode::Load,
    Opcode::PtrToInt,
    Opcode::ShuffleVector,
    Opcode::Trunc,
    Opcode::ZExt,
];
const FREE_INTRINSICS: [&[u8]; 4] = [
    b"llvm.fabs.f16",
    b"llvm.fabs.v2f16",
    b"llvm.fabs.f32",
    b"llvm.fabs.f64",
];
/// It gives its first operand, and no pass looks through it, moves it or merges two of them.
const LATE_COPY: &str = "llvm.annotation";

pub(super) fn pin_free_values(module: &Module) {
    let phis = instructions(module).filter_map(|it| PhiValue::try_from(it).ok());
    for phi in Vec::from_iter(phis) {
        // All edges from one block must bring the same value.
        let mut pinned = HashMap::new();
        for (index, (value, from)) in (0..).zip(phi.get_incomings()) {
            let is_at_risk = |it| is_free(it) && !is_step(it, phi) && !is_plain_arm(from, phi);
            if value.as_instruction_value().is_some_and(is_at_risk)
                && let Some(value) = pinned
                    .entry(from)
                    .or_insert_with(|| pin(module, value, from))
            {
                phi.as_instruction().set_operand(index, *value);
            }
        }
    }
}

fn pin<'ctx>(
    module: &Module<'ctx>,
    value: BasicValueEnum<'ctx>,
    block: BasicBlock<'ctx>,
) -> Option<BasicValueEnum<'ctx>> {
    let context = module.get_context();
    let builder = context.create_builder();
    builder.position_before(&block.get_terminator()?);
    let (flag, text) = (context.bool_type(), context.ptr_type(Default::default()));
    let copy = Intrinsic::find(LATE_COPY)?.get_declaration(module, &[flag.into(), text.into()])?;
    let (no_text, line) = (text.const_null().into(), context.i32_type().const_zero());
    let call = builder.build_call(
        copy,
        &[flag.const_all_ones().into(), no_text, no_text, line.into()],
        "",
    );
    let condition = call.ok()?.try_as_basic_value().basic()?.into_int_value();
    let zero = value.get_type().const_zero();
    builder.build_select(condition, value, zero, "").ok()
}

/// Where it stands does not matter, as the back end sinks such instructions into the arms.
fn is_free(instruction: InstructionValue) -> bool {
    FREE_OPCODES.contains(&instruction.get_opcode()) || calls(instruction, &FREE_INTRINSICS)
}

/// Whether it advances a loop's pointer. That meets no other value, and loop passes must see it.
fn is_step(instruction: InstructionValue, phi: PhiValue) -> bool {
    instruction.get_opcode() == Opcode::GetElementPtr
        && operand(instruction, 0) == Some(phi.as_basic_value())
        && phi.count_incoming() == 2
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
