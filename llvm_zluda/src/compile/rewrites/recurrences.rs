//! Lets a loop update `x = x * factor + term` in place.
//!
//! The back end prefers `v_fmac`, which overwrites the term. Each such `x` then needs a second
//! register and a copy on every turn, and a running softmax has dozens. An operand with a modifier
//! gets the form with three addresses, so the factor is negated twice, with empty assembly between.

use inkwell::{
    module::Module,
    values::{
        BasicValue, BasicValueEnum, FloatValue, InstructionOpcode as Opcode, InstructionValue,
    },
};

use super::hide;
use crate::compile::inspect::{calls, operand};

/// So many must share a factor to pay for its negation.
const LEAST_SHARERS: usize = 4;

/// An update, and the index of its factor among the operands.
type Update<'ctx> = (InstructionValue<'ctx>, u32);

pub(super) fn update_in_place(module: &Module) {
    let functions = module.get_functions();
    for block in functions.flat_map(|function| function.get_basic_block_iter()) {
        let mut groups: Vec<(FloatValue, Vec<Update>)> = Vec::new();
        for (factor, update) in block.get_instructions().filter_map(as_update) {
            match groups.iter_mut().find(|(shared, _)| *shared == factor) {
                Some((_, updates)) => updates.push(update),
                None => groups.push((factor, vec![update])),
            }
        }
        groups.retain(|(_, updates)| updates.len() >= LEAST_SHARERS);
        for (factor, updates) in groups {
            if let Some(negated) = negate_twice(module, factor, updates[0].0) {
                for (update, index) in updates {
                    update.set_operand(index, negated);
                }
            }
        }
    }
}

fn as_update(fma: InstructionValue) -> Option<(FloatValue, Update)> {
    if !calls(fma, &[b"llvm.fma.f32"]) {
        return None;
    }
    let carries_result = |value: BasicValueEnum| {
        let phi = value.as_instruction_value();
        phi.filter(|it| it.get_opcode() == Opcode::Phi)
            .is_some_and(|phi| {
                let mut incoming = (0..phi.get_num_operands()).filter_map(|it| operand(phi, it));
                incoming.any(|value| value.as_instruction_value() == Some(fma))
            })
    };
    let carried = (0..3).rfind(|&index| operand(fma, index).is_some_and(carries_result))?;
    let index = 1_u32.checked_sub(carried)?;
    let factor = operand(fma, index)?.try_into().ok()?;
    Some((factor, (fma, index)))
}

fn negate_twice<'ctx>(
    module: &Module<'ctx>,
    value: FloatValue<'ctx>,
    before: InstructionValue<'ctx>,
) -> Option<FloatValue<'ctx>> {
    let builder = module.get_context().create_builder();
    builder.position_before(&before);
    let negated = builder.build_float_neg(value, "").ok()?;
    let hidden = hide(module, negated.into(), before)?;
    builder
        .build_float_neg(FloatValue::try_from(hidden).ok()?, "")
        .ok()
}
