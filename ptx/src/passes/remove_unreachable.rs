//! Keeps only the functions and variables that the module's kernels reach.

use rustc_hash::FxHashSet;

use crate::{
    Result,
    ir::{Definition, FunctionId, Module, Op, Operand, Symbol, VariableId},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Variable(VariableId),
}

pub fn run(module: &mut Module) -> Result<()> {
    let kernels = module
        .functions
        .iter()
        .filter(|(_, function)| function.kernel.is_some());
    let mut pending: Vec<_> = kernels.map(|(id, _)| Item::Function(id)).collect();
    let mut reached = FxHashSet::default();
    while let Some(item) = pending.pop() {
        if reached.insert(item) {
            add_references(module, item, &mut pending);
        }
    }
    module
        .functions
        .retain(|id, _| reached.contains(&Item::Function(id)));
    module
        .variables
        .retain(|id, _| reached.contains(&Item::Variable(id)));
    Ok(())
}

fn add_references(module: &Module, item: Item, found: &mut Vec<Item>) {
    match item {
        Item::Function(id) => {
            let body = module
                .functions
                .get(id)
                .and_then(|function| function.body.as_ref());
            for instruction in body.iter().flat_map(|body| body.instructions()) {
                if let Op::Call(call) = &instruction.op {
                    found.push(Item::Function(call.callee));
                }
                for operand in &instruction.operands {
                    if let Operand::Address(Symbol::Variable(variable), _) = operand {
                        found.push(Item::Variable(*variable));
                    }
                }
            }
        }
        Item::Variable(id) => {
            let definition = module
                .variables
                .get(id)
                .map(|variable| &variable.definition);
            if let Some(Definition::Defined(initializer)) = definition {
                let addresses = initializer.addresses.iter();
                found.extend(addresses.map(|address| Item::Variable(address.target)));
            }
        }
    }
}
