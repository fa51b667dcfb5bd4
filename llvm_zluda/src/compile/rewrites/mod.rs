//! Our own changes to a module, between LLVM's optimiser and its back end. Any earlier, the
//! optimiser would undo them.

mod carries;
mod flushes;
mod fusion;
mod joins;
mod recurrences;
mod zeros;

pub use flushes::FLUSH_F32;
pub(super) use joins::successors;

use inkwell::{
    attributes::{Attribute, AttributeLoc},
    module::Module,
    types::BasicType,
    values::{BasicValueEnum, InstructionOpcode as Opcode, InstructionValue},
};

use super::OptLevel;

pub(super) fn apply(module: &Module, level: OptLevel) {
    carries::keep_apart(module);
    flushes::drop_implied(module);
    fusion::round_shared_products(module);
    recurrences::update_in_place(module);
    zeros::keep_signs(module);
    joins::pin_free_values(module);
    if level == OptLevel::None {
        joins::pad_branches(module);
    }
}

fn instructions<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = InstructionValue<'ctx>> {
    let functions = module.get_functions();
    let blocks = functions.flat_map(|function| function.get_basic_block_iter());
    blocks.flat_map(|block| block.get_instructions())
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

/// Whether it calls a function that has one of these names.
fn calls(instruction: InstructionValue, names: &[&[u8]]) -> bool {
    let callee = || operand(instruction, instruction.get_num_operands() - 1);
    instruction.get_opcode() == Opcode::Call
        && callee().is_some_and(|callee| names.contains(&callee.get_name().to_bytes()))
}

fn operand(instruction: InstructionValue, index: u32) -> Option<BasicValueEnum> {
    instruction.get_operand(index)?.value()
}
