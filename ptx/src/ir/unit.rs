//! Translation units, and the names by which they refer to one another until they are linked.

use ptx_parser::Span;

use super::{Definition, FunctionId, Meaning, Module, Op, Operand, Symbol, VariableId};

/// What one translation unit offers to the others and needs from them.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// For messages.
    pub name: String,
    pub symbols: Vec<LinkSymbol>,
}

/// A name that is not internal to its unit. With `.alias`, an item has several.
#[derive(Clone, Debug)]
pub struct LinkSymbol {
    pub name: String,
    pub span: Span,
    pub linkage: Linkage,
    pub item: Item,
}

/// In the order in which definitions of one name give way to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    Extern,
    Weak,
    Common,
    InitializedCommon,
    Visible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Function(FunctionId),
    Variable(VariableId),
}

/// A place that holds the handle of an [`Item`].
pub(crate) enum Reference<'a> {
    Function(&'a mut FunctionId),
    Variable(&'a mut VariableId),
}

impl Module {
    /// Adds a freshly lowered unit, which stays apart from the others until the `link` pass.
    ///
    /// Spans count in the texts of all units laid end to end, and this one's begins at `start`.
    pub fn append(&mut self, mut unit: Self, name: &str, start: u32) {
        unit.units.iter_mut().for_each(|it| it.name = name.into());
        if self.units.is_empty() && start == 0 {
            *self = unit;
            return;
        }
        let (functions, variables) = (self.functions.next_index(), self.variables.next_index());
        let renumber = |reference: Reference| match reference {
            Reference::Function(id) => *id = FunctionId::new(functions + id.index()),
            Reference::Variable(id) => *id = VariableId::new(variables + id.index()),
        };
        unit.visit_references(renumber);
        unit.visit_spans(|span| *span = span.moved_by(start));
        for symbol in unit.units.iter_mut().flat_map(|it| &mut it.symbols) {
            renumber(match &mut symbol.item {
                Item::Function(id) => Reference::Function(id),
                Item::Variable(id) => Reference::Variable(id),
            });
        }

        // The oldest is the program's own. NVIDIA's libraries come as PTX for their newest GPU.
        self.target = self.target.min(unit.target);
        self.functions.append(unit.functions);
        self.variables.append(unit.variables);
        self.units.append(&mut unit.units);
        self.deferred.append(&mut unit.deferred);
    }

    /// Visits every use of a function or variable, in bodies and initializers. A skipped body
    /// counts as a use of all that its unit declares.
    pub(crate) fn visit_references(&mut self, mut visit: impl FnMut(Reference)) {
        for declaration in self.deferred.iter_mut().flat_map(|it| &mut it.declarations) {
            match &mut declaration.meaning {
                Meaning::Function(id) => visit(Reference::Function(id)),
                Meaning::Variable { id, .. } => visit(Reference::Variable(id)),
                Meaning::Unsupported(_) => {}
            }
        }
        for (_, variable) in self.variables.iter_mut() {
            if let Definition::Defined(initializer) = &mut variable.definition {
                for address in &mut initializer.addresses {
                    visit(Reference::Variable(&mut address.target));
                }
                for address in &mut initializer.functions {
                    visit(Reference::Function(&mut address.target));
                }
            }
        }
        let blocks = self.bodies_mut().flat_map(|body| body.blocks.values_mut());
        for instruction in blocks.flat_map(|block| &mut block.instructions) {
            match &mut instruction.op {
                Op::Call(call) => visit(Reference::Function(&mut call.callee)),
                Op::FunctionAddress(id, _) => visit(Reference::Function(id)),
                _ => {}
            }
            for operand in &mut instruction.operands {
                if let Operand::Address(Symbol::Variable(id), _) = operand {
                    visit(Reference::Variable(id));
                }
            }
        }
    }

    fn visit_spans(&mut self, visit: impl Fn(&mut Span)) {
        for deferred in &mut self.deferred {
            let declarations = deferred.declarations.iter_mut().map(|it| &mut it.span);
            declarations
                .chain(&mut deferred.definitions)
                .for_each(&visit);
        }
        for symbol in self.units.iter_mut().flat_map(|unit| &mut unit.symbols) {
            visit(&mut symbol.span);
        }
        for (_, variable) in self.variables.iter_mut() {
            visit(&mut variable.span);
            if let Definition::Unsupported(reason) = &mut variable.definition {
                visit(&mut reason.span);
            }
        }
        for (_, function) in self.functions.iter_mut() {
            visit(&mut function.span);
            let blocks = function.body.iter_mut().flat_map(|b| b.blocks.values_mut());
            for instruction in blocks.flat_map(|block| &mut block.instructions) {
                visit(&mut instruction.span);
            }
        }
    }
}
