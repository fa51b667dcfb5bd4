//! Our own changes to a module, between LLVM's optimiser and its back end. Any earlier, the
//! optimiser would undo them.

mod carries;
mod flushes;
mod fusion;
mod halves;
mod joins;
mod loop_exits;
mod recurrences;
mod selects;
mod zeros;

pub use flushes::FLUSH_F32;

use inkwell::{
    attributes::{Attribute, AttributeLoc},
    module::Module,
    types::BasicType,
    values::{BasicValueEnum, InstructionValue},
};

use super::{OptLevel, inspect::operand};
use crate::Target;

pub(super) fn apply(module: &Module, target: &Target, level: OptLevel) {
    carries::keep_apart(module);
    flushes::drop_implied(module);
    fusion::round_shared_products(module);
    recurrences::update_in_place(module);
    selects::split_constant_vectors(module);
    zeros::keep_signs(module);
    if !target.family.is_rdna() {
        halves::forget_upper_bits(module);
    }
    joins::pin_free_values(module);
    if level == OptLevel::None {
        loop_exits::pad_branches(module);
    }
}

/// Has the instruction take an operand through [`hide`], if that is at risk.
fn hide_operand<'ctx>(
    module: &Module<'ctx>,
    instruction: InstructionValue<'ctx>,
    index: u32,
    is_at_risk: fn(BasicValueEnum) -> bool,
) {
    let value = operand(instruction, index).filter(|&it| is_at_risk(it));
    if let Some(hidden) = value.and_then(|it| hide(module, it, instruction)) {
        instruction.set_operand(index, hidden);
    }
}

/// The same value, from empty assembly that the back end cannot look through.
fn hide<'ctx>(
    module: &Module<'ctx>,
    value: BasicValueEnum<'ctx>,
    before: InstructionValue<'ctx>,
) -> Option<BasicValueEnum<'ctx>> {
    let context = module.get_context();
    let builder = context.create_builder();
    builder.position_before(&before);
    // `llvm.arithmetic.fence` fails on a value that all lanes share.
    let signature = value.get_type().fn_type(&[value.get_type().into()], false);
    let (text, tied) = (String::new(), "=v,0".to_owned());
    let nothing = context.create_inline_asm(signature, text, tied, false, false, None, false);
    let hidden = builder.build_indirect_call(signature, nothing, &[value.into()], "");
    let hidden = hidden.ok()?;
    // A `memory` of zero means that none is touched, so loads can still be joined across it.
    for name in ["memory", "nounwind", "willreturn"] {
        let attribute = context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
        hidden.add_attribute(AttributeLoc::Function, attribute);
    }
    hidden.try_as_basic_value().basic()
}
