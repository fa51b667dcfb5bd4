//! Fails on anything still in the module that we cannot run, and names its place.

use crate::{
    Error, Result,
    ir::{Definition, Instruction, Module, Op},
};

pub fn run(module: &mut Module) -> Result<()> {
    let refused = module
        .instructions()
        .filter_map(|instruction| Some((instruction.span, reason(module, instruction)?)));
    if let Some((span, reason)) = refused.min_by_key(|(span, _)| span.start) {
        return Err(Error::unsupported(span, reason));
    }

    module
        .variables
        .iter()
        .try_for_each(|(_, variable)| match &variable.definition {
            Definition::Defined(_) | Definition::DynamicShared => Ok(()),
            Definition::Undefined => {
                Err(Error::unsupported(variable.span, undefined(&variable.name)))
            }
            Definition::Unsupported(reason) => Err(Error::Unsupported(reason.clone())),
        })
}

fn reason(module: &Module, instruction: &Instruction) -> Option<String> {
    match &instruction.op {
        Op::Unsupported(reason) => Some(reason.to_string()),
        Op::Call(call) => {
            let callee = module.functions.get(call.callee)?;
            callee.body.is_none().then(|| undefined(&callee.name))
        }
        _ => None,
    }
}

fn undefined(name: &str) -> String {
    format!("`{name}` is not defined in this module, and external symbols are not supported")
}
