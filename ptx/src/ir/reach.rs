//! The part of a module that some kernels reach.

use std::collections::BTreeSet;

use super::{Body, Definition, FunctionId, Item, Module, Operand, Symbol, VariableId};

impl Module {
    /// All the kernels, and what they reach.
    pub(crate) fn reachable(&self) -> Self {
        let functions = self.functions.iter();
        let kernels = functions.filter_map(|(id, function)| function.kernel.as_ref().and(Some(id)));
        self.with_kernels(&Vec::from_iter(kernels))
    }

    /// These kernels, with the functions and variables that they reach. The rest of the module
    /// costs nothing, so compiling all its kernels one by one takes linear time.
    pub fn with_kernels(&self, kernels: &[FunctionId]) -> Self {
        self.reached_from(kernels.iter().copied().map(Item::Function).collect())
    }

    pub(crate) fn reached_from(&self, mut pending: Vec<Item>) -> Self {
        let (mut functions, mut variables) = (BTreeSet::new(), BTreeSet::new());
        while let Some(item) = pending.pop() {
            match item {
                Item::Function(id) if functions.insert(id) => {
                    let body = self.functions.get(id).and_then(|it| it.body.as_ref());
                    body.inspect(|body| body.add_uses(&mut pending));
                }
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

    fn add_pointees(&self, id: VariableId, found: &mut Vec<Item>) {
        let definition = self.variables.get(id).map(|variable| &variable.definition);
        if let Some(Definition::Defined(initializer)) = definition {
            let addresses = initializer.addresses.iter();
            found.extend(addresses.map(|address| Item::Variable(address.target)));
        }
    }
}

impl Body {
    /// Adds the functions that it calls, and the variables that it names.
    pub(crate) fn add_uses(&self, found: &mut Vec<Item>) {
        for instruction in self.instructions() {
            found.extend(instruction.op.callee().map(Item::Function));
            for operand in &instruction.operands {
                if let Operand::Address(Symbol::Variable(variable), _) = operand {
                    found.push(Item::Variable(*variable));
                }
            }
        }
    }
}
