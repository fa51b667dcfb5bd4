//! Splits a choice between constant vectors, element by element, where its bits are used as a whole.
//!
//! LLVM 22's back end folds arithmetic with a constant into such a choice, through the cast. That gives
//! a `select` of scalars with a vector for its condition, of which it makes an undefined value.

use inkwell::{
    module::Module,
    values::{BasicValue, InstructionOpcode as Opcode, InstructionValue, VectorValue},
};

use crate::compile::inspect::{instructions, operand};

pub(super) fn split_constant_vectors(module: &Module) {
    let casts = instructions(module).filter(|it| it.get_opcode() == Opcode::BitCast);
    for cast in Vec::from_iter(casts) {
        if let Some(split) = constant_choice(cast).and_then(|it| split(module, it, cast)) {
            cast.set_operand(0, split);
        }
    }
}

/// The conditions and the two constants of the `select` that is cast.
fn constant_choice(cast: InstructionValue) -> Option<[VectorValue; 3]> {
    let source = operand(cast, 0)?.as_instruction_value();
    let select = source.filter(|it| it.get_opcode() == Opcode::Select)?;
    let vector = |index| VectorValue::try_from(operand(select, index)?).ok();
    let constant = |index| vector(index).filter(|it| it.is_const());
    Some([vector(0)?, constant(1)?, constant(2)?])
}

fn split<'ctx>(
    module: &Module<'ctx>,
    operands: [VectorValue<'ctx>; 3],
    before: InstructionValue<'ctx>,
) -> Option<VectorValue<'ctx>> {
    let context = module.get_context();
    let builder = context.create_builder();
    builder.position_before(&before);
    let ty = operands[1].get_type();
    (0..ty.get_size()).try_fold(ty.get_poison(), |whole, index| {
        let index = context.i32_type().const_int(index.into(), false);
        let [condition, first, second] =
            operands.map(|it| builder.build_extract_element(it, index, "").ok());
        let chosen = builder.build_select(condition?.into_int_value(), first?, second?, "");
        builder
            .build_insert_element(whole, chosen.ok()?, index, "")
            .ok()
    })
}
