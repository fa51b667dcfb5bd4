//! From the IR to LLVM IR for AMDGPU.
//!
//! LLVM gets no undefined behaviour that the PTX did not have. Registers start as zero, unwritten
//! stack memory reads as some fixed value, null is an address, and no operation yields poison.

mod builder;
mod function;
mod library;
mod lines;
mod loops;
mod ops;
mod registers;
mod subroutine;
mod value;
mod variables;

pub use lines::span_start;
pub use variables::{Storage, variable_index};

use inkwell::{attributes::AttributeLoc, context::Context, values::FunctionValue};
use rustc_hash::FxHashMap;
use zluda_target::Target;

use self::{builder::Builder, lines::Lines, value::Value};
use crate::{
    Error, Result,
    ir::{FunctionId, Module, Subnormals, VariableId},
    runtime::Services,
};

/// Fills the empty `output` with a module that has been through its
/// [`Pipeline`](crate::passes::Pipeline).
pub fn emit<'ctx>(
    module: &Module,
    storage: Storage,
    target: &'static Target,
    context: &'ctx Context,
    output: &inkwell::module::Module<'ctx>,
) -> Result<()> {
    if module.warps.wave_lanes() != target.wave_size {
        let fault = format!("the passes did not run for {}", target.name);
        return Err(Error::Internal(fault));
    }
    library::link(module, target, context, output)?;
    Builder::with(context, output, target, module, |builder| {
        // Functions come first, so that no variable can take a kernel's name.
        let functions = module.functions.iter();
        let functions = functions
            .map(|(id, function)| Ok((id, function::declare(builder, function)?)))
            .collect::<Result<_>>()?;
        let globals = Globals {
            functions,
            variables: variables::declare(builder, module, storage)?,
            lines: module
                .has_lines
                .then(|| Lines::new(builder.context, &builder.module)),
        };
        for (id, function) in module.functions.iter() {
            function::define(builder, &globals, id, function)?;
        }
        Ok(())
    })?;
    if storage == Storage::CodeObject && Services::used_by(module).is_some() {
        library::embed_runtime_block(output);
    }
    if module.f32_subnormals == Subnormals::Flushed {
        flush_in_all_functions(context, output);
    }
    Ok(())
}

/// A call does not switch the mode, so the device library's functions get it too.
fn flush_in_all_functions(context: &Context, output: &inkwell::module::Module) {
    let (key, value) = llvm_zluda::FLUSH_F32;
    for function in output
        .get_functions()
        .filter(|function| function.count_basic_blocks() > 0)
    {
        function.add_attribute(
            AttributeLoc::Function,
            context.create_string_attribute(key, value),
        );
    }
}

/// What the module's handles have become.
struct Globals<'b> {
    functions: FxHashMap<FunctionId, FunctionValue<'b>>,
    variables: FxHashMap<VariableId, Value<'b>>,
    lines: Option<Lines<'b>>,
}
