//! Drops the flushes that the hardware will do anyway.
//!
//! A flushing mode allows LLVM's optimiser to flush subnormals and does not oblige it to, so exact
//! code wraps its values in `llvm.canonicalize`. The back end drops that call after arithmetic.
//! This drops it before arithmetic, once the optimiser can fold nothing more.

use inkwell::{
    attributes::AttributeLoc,
    module::Module,
    values::{
        AnyValueEnum, BasicValue, BasicValueEnum, FunctionValue, InstructionOpcode as Opcode,
        InstructionValue,
    },
};

use crate::compile::inspect::{calls, instructions_of, operand};

/// The attribute that sets a function's mode for f32, and the value that makes it flush.
pub const FLUSH_F32: (&str, &str) = ("denormal-fp-math-f32", "preserve-sign,preserve-sign");

const FLUSH: &[u8] = b"llvm.canonicalize.f32";
const FLUSHING_INTRINSICS: [&[u8]; 7] = [
    FLUSH,
    b"llvm.fma.f32",
    b"llvm.amdgcn.rcp.f32",
    b"llvm.amdgcn.rsq.f32",
    b"llvm.amdgcn.sqrt.f32",
    b"llvm.amdgcn.log.f32",
    b"llvm.amdgcn.exp2.f32",
];

pub(super) fn drop_implied(module: &Module) {
    let functions = module.get_functions().filter(flushes);
    for instruction in functions.flat_map(instructions_of) {
        if flushes_operands(instruction) {
            for index in 0..instruction.get_num_operands() {
                if let Some(unflushed) = operand(instruction, index).and_then(flushed_value) {
                    instruction.set_operand(index, unflushed);
                }
            }
        }
    }
}

fn flushes(function: &FunctionValue) -> bool {
    let mode = function.get_string_attribute(AttributeLoc::Function, FLUSH_F32.0);
    mode.is_some_and(|mode| mode.get_string_value().to_bytes() == FLUSH_F32.1.as_bytes())
}

fn flushes_operands(instruction: InstructionValue) -> bool {
    // A change of sign becomes a modifier of the instructions that use it.
    let changes_sign =
        instruction.get_opcode() == Opcode::FNeg || calls(instruction, &[b"llvm.fabs.f32"]);
    if changes_sign {
        return users(instruction).all(|user| user.is_some_and(is_arithmetic));
    }
    is_arithmetic(instruction)
}

/// The instructions that use a value, less the flushes that have been dropped.
pub(super) fn users(value: InstructionValue) -> impl Iterator<Item = Option<InstructionValue>> {
    let dropped = |user: InstructionValue| calls(user, &[FLUSH]) && user.get_first_use().is_none();
    std::iter::successors(value.get_first_use(), |used| used.get_next_use())
        .map(|used| as_instruction(used.get_user()))
        .filter(move |user| !user.is_some_and(dropped))
}

fn is_arithmetic(instruction: InstructionValue) -> bool {
    matches!(
        instruction.get_opcode(),
        Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FCmp
    ) || calls(instruction, &FLUSHING_INTRINSICS)
}

/// The `x` of `canonicalize(x)`. A constant keeps its flush, as the back end folds those too.
fn flushed_value(value: BasicValueEnum) -> Option<BasicValueEnum> {
    let flush = value
        .as_instruction_value()
        .filter(|&instruction| calls(instruction, &[FLUSH]))?;
    operand(flush, 0).filter(|x| matches!(x, BasicValueEnum::FloatValue(x) if !x.is_const()))
}

fn as_instruction(value: AnyValueEnum) -> Option<InstructionValue> {
    match value {
        AnyValueEnum::FloatValue(value) => value.as_instruction(),
        AnyValueEnum::IntValue(value) => value.as_instruction(),
        _ => None,
    }
}
