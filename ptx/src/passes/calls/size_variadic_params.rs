//! Gives a size to the parameters that have none: that of the largest argument in the unit.
//!
//! Both sides of each such call then agree, and the calling convention needs no special case.

use rustc_hash::FxHashSet;

use crate::{
    Result,
    analysis::call_graph::Functions,
    ir::{Body, LocalId, Module, Op, Operand, Param, Symbol},
};

pub fn run(module: &mut Module) -> Result<()> {
    let functions = module.functions.iter();
    let variadic: FxHashSet<_> = functions
        .filter_map(|(id, function)| function.prototype.is_variadic().then_some(id))
        .collect();
    if variadic.is_empty() {
        return Ok(());
    }

    let mut slots = Vec::new();
    for (id, function) in module.functions.iter_mut() {
        let Some(body) = &mut function.body else {
            continue;
        };
        let own = body.params.last().filter(|_| variadic.contains(&id));
        let mut open = arguments(body, &variadic);
        open.extend(own.and_then(Param::local));
        let locals = body.locals.ids().zip(body.locals.values_mut());
        slots.extend(locals.filter_map(|(id, local)| open.contains(&id).then_some(local)));
    }
    let largest = slots.iter().map(|slot| slot.layout.size).max().unwrap_or(0);
    for slot in slots {
        slot.layout.size = largest;
    }
    Ok(())
}

/// The locals that hold the last arguments of calls to `variadic` functions.
fn arguments(body: &Body, variadic: &Functions) -> FxHashSet<LocalId> {
    let instructions = body.instructions();
    instructions
        .filter_map(
            |instruction| match (&instruction.op, instruction.operands.last()?) {
                (Op::Call(call), &Operand::Address(Symbol::Local(local), _)) => {
                    variadic.contains(&call.callee).then_some(local)
                }
                _ => None,
            },
        )
        .collect()
}
