//! Fails on anything still in the module that we cannot run, and names its place.

use ptx_parser::limits;

use crate::{
    Error, Result,
    error::{require_sum_within, require_within},
    ir::{Definition, Instruction, Module, Op, Space},
    undefined,
};

pub fn run(module: &mut Module) -> Result<()> {
    let refused = module
        .instructions()
        .filter_map(|instruction| Some((instruction.span, refusal(module, instruction)?)));
    if let Some((_, error)) = refused.min_by_key(|(span, _)| span.start) {
        return Err(error);
    }

    let depths = module.call_depths();
    for (id, function) in module.functions.iter() {
        require_within(limits::CALL_DEPTH, depths[&id], function.span)?;
    }
    let variables = module.variables.iter().map(|(_, variable)| variable);
    let shared = variables.filter(|it| it.space == Space::Shared);
    require_sum_within(
        limits::SHARED,
        shared.map(|it| {
            (
                it.span,
                it.layout.size.next_multiple_of(it.layout.align.into()),
            )
        }),
    )?;

    module
        .variables
        .iter()
        .try_for_each(|(_, variable)| match &variable.definition {
            Definition::Defined(_) | Definition::DynamicShared => Ok(()),
            Definition::Undefined => Err(undefined::error(variable.span, &variable.name)),
            Definition::Unsupported(reason) => Err(Error::Unsupported(reason.clone())),
        })
}

fn refusal(module: &Module, instruction: &Instruction) -> Option<Error> {
    let span = instruction.span;
    match &instruction.op {
        Op::Unsupported(reason) => Some(Error::unsupported(span, reason.to_string())),
        Op::Call(call) => {
            let callee = module.functions.get(call.callee)?;
            callee
                .body
                .is_none()
                .then(|| undefined::error(span, &callee.name))
        }
        _ => None,
    }
}
