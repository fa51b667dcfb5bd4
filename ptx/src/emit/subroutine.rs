//! Emits a long operation once, as a function that each of its instructions calls.
//!
//! LLVM tells the callers of such a function which registers it uses, so a call costs little more
//! than moving the operands into place.

use inkwell::{attributes::AttributeLoc, module::Linkage, values::FunctionValue};

use super::{
    builder::{Builder, Fault},
    value::{Value, Values},
};
use crate::ir::{Op, Type};

/// Applies `op`, which has results and touches no memory. `body` gives its meaning.
pub(super) fn call<'b>(
    builder: &'b Builder<'b>,
    op: &Op,
    operands: &[Value<'b>],
    body: impl FnOnce(&[Value<'b>]) -> Values<'b>,
) -> Result<Values<'b>, Fault> {
    // The name has a dot, which no name in PTX can have.
    let (name, results) = (format!("op.{op}"), op.signature().results);
    let callee = match builder.module.get_function(&name) {
        Some(callee) => callee,
        None => define(
            builder,
            declare(builder, &name, &results, operands),
            &results,
            body,
        )?,
    };
    let returned = builder.call(callee, operands);
    let returned = returned.ok_or(Fault::Missing("result"))?;
    Ok((0..results.len() as u32)
        .map(|index| returned.field(index))
        .collect())
}

fn declare<'b>(
    builder: &Builder<'b>,
    name: &str,
    results: &[Type],
    operands: &[Value<'b>],
) -> FunctionValue<'b> {
    let results: Vec<_> = results.iter().map(|&ty| builder.ty(ty)).collect();
    let params: Vec<_> = operands.iter().map(|x| x.ty().into()).collect();
    let results = builder.context.struct_type(&results, false);
    let ty = results.fn_type(&params, false);
    let function = builder
        .module
        .add_function(name, ty, Some(Linkage::Internal));
    // A `memory` of zero means that none is touched.
    for name in [
        "convergent",
        "memory",
        "noinline",
        "norecurse",
        "nounwind",
        "willreturn",
    ] {
        function.add_attribute(AttributeLoc::Function, builder.attribute(name, 0));
    }
    function
}

fn define<'b>(
    builder: &'b Builder<'b>,
    function: FunctionValue<'b>,
    results: &[Type],
    body: impl FnOnce(&[Value<'b>]) -> Values<'b>,
) -> Result<FunctionValue<'b>, Fault> {
    let raw = builder.raw;
    let caller = raw.get_insert_block().ok_or(Fault::Missing("caller"))?;
    // The body serves many instructions, and so has the line of none.
    let line = raw.get_current_debug_location();
    raw.unset_current_debug_location();
    raw.position_at_end(builder.context.append_basic_block(function, ""));
    let params: Values = function.get_param_iter().map(|x| builder.wrap(x)).collect();
    let values = body(&params).into_iter().zip(results);
    let values: Vec<_> = values.map(|(x, &ty)| x.reinterpret(ty).raw).collect();
    builder.run(|| Ok(raw.build_aggregate_return(&values)?));
    raw.position_at_end(caller);
    line.inspect(|&line| raw.set_current_debug_location(line));
    Ok(function)
}
