//! The part of a module that some kernels reach.

use std::collections::BTreeSet;

use super::{Definition, FunctionId, Module, Op, Operand, Symbol, VariableId};

#[derive(Clone, Copy)]
enum Item {
    Function(FunctionId),
    Variable(VariableId),
}

impl Module {
    /// These kernels, with the functions and variables that they reach. The rest of the module
    /// costs nothing, so compiling all its kernels one by one takes linear time.
    pub fn with_kernels(&self, kernels: &[FunctionId]) -> Self {
        let (mut functions, mut variables) = (BTreeSet::new(), BTreeSet::new());
        let mut pending: Vec<_> = kernels.iter().copied().map(Item::Function).collect();
        while let Some(item) = pending.pop() {
            match item {
                Item::Function(id) if functions.insert(id) => self.add_uses(id, &mut pending),
                Item::Variable(id) if variables.insert(id) => self.add_pointees(id, &mut pending),
                _ => {}
            }
        }
        Self {
            functions: self.functions.part(&functions),
            variables: self.variables.part(&variables),
            units: Vec::new(),
            deferred: Vec::new(),
            ..*self
        }
    }

    fn add_uses(&self, id: FunctionId, found: &mut Vec<Item>) {
        let body = self.functions.get(id).and_then(|it| it.body.as_ref());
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

    fn add_pointees(&self, id: VariableId, found: &mut Vec<Item>) {
        let definition = self.variables.get(id).map(|variable| &variable.definition);
        if let Some(Definition::Defined(initializer)) = definition {
            let addresses = initializer.addresses.iter();
            found.extend(addresses.map(|address| Item::Variable(address.target)));
        }
    }
}
