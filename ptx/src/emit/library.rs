//! The device library: long sequences, written in C and linked into the kernels that use them.

use std::collections::BTreeSet;

use inkwell::{
    GlobalVisibility, context::Context, memory_buffer::MemoryBuffer, module::Module as LlvmModule,
    types::BasicTypeEnum, values::BasicValueEnum,
};
use zluda_target::Target;

use super::{
    builder::{Builder, Fault},
    ops::{elements, library_file},
    value::{Value, Values},
};
use crate::{
    Error, Result,
    ir::{LibraryCall, Module},
    runtime,
};

/// The name of each file, the lanes of a wave, and the bitcode for those.
const FILES: &[(&str, u32, &[u8])] = include!(concat!(env!("OUT_DIR"), "/device_library.rs"));

/// Links in the files that `module` calls.
pub(super) fn link<'ctx>(
    module: &Module,
    target: &Target,
    context: &'ctx Context,
    output: &LlvmModule<'ctx>,
) -> Result<()> {
    let needed: BTreeSet<_> = module
        .instructions()
        .filter_map(|instruction| library_file(&instruction.op))
        .collect();

    let files = FILES
        .iter()
        .filter(|(name, lanes, _)| *lanes == target.wave_size && needed.contains(name));
    for (name, _, bitcode) in files {
        let buffer = MemoryBuffer::create_from_memory_range(bitcode, name);
        let linked = LlvmModule::parse_bitcode_from_buffer(&buffer, context)
            .and_then(|file| output.link_in_module(file));
        linked.map_err(|error| {
            Error::Internal(format!("in the device library's `{name}`: {error}"))
        })?;
    }
    Ok(())
}

/// Without a driver, a kernel gets a [`runtime::Block`] of zeros, which its loader may fill in.
pub(super) fn embed_runtime_block(output: &LlvmModule) {
    if let Some(block) = output.get_global(runtime::SYMBOL)
        && let Ok(ty) = BasicTypeEnum::try_from(block.get_value_type())
    {
        block.set_initializer(&ty.const_zero());
        block.set_externally_initialized(true);
        block.set_visibility(GlobalVisibility::Protected);
    }
}

pub(super) fn call<'b>(
    builder: &'b Builder<'b>,
    call: &LibraryCall,
    arguments: &[Value<'b>],
) -> Result<Values<'b>, Fault> {
    let callee = builder.module.get_function(&call.to_string());
    let callee = callee.ok_or(Fault::Missing("such function in the device library"))?;
    Ok(match builder.call(callee, arguments) {
        Some(
            vector @ Value {
                raw: BasicValueEnum::VectorValue(_),
                ..
            },
        ) => elements(vector, call.signature.results.len() as u8),
        scalar => scalar.into_iter().collect(),
    })
}

/// Calls a function that has a result, from a file that [`library_file`] has asked for.
pub(super) fn value<'b>(
    builder: &'b Builder<'b>,
    symbol: &str,
    arguments: &[Value<'b>],
) -> Value<'b> {
    let callee = builder.module.get_function(symbol);
    let result = callee.and_then(|callee| builder.call(callee, arguments));
    let missing = Fault::Missing("such function in the device library");
    builder.value(|| Ok(result.ok_or(missing)?.raw))
}
