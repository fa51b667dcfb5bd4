//! A linked program whose bodies are parsed and lowered only for the kernels that reach them.

use std::mem;

use ptx_parser::{Diagnostic, Span, ast};
use rustc_hash::FxHashSet;

use super::{
    ModuleLowering,
    scope::{Binding, ModuleNames, Object, Scopes},
};
use crate::{
    Error, Result,
    ir::{Declaration, Deferred, FunctionId, Meaning, Module, Op, Space, Symbol, VariableId},
    passes::{link, resolve_function_pointers},
};

#[derive(Debug)]
pub struct Outline {
    /// A function that was skipped has a body without blocks.
    module: Module,
    units: Vec<UnitScope>,
}

#[derive(Debug)]
struct UnitScope {
    version: (u32, u32),
    definitions: Vec<Span>,
    names: ModuleNames,
}

impl Outline {
    /// Links units that were lowered from [`ptx_parser::parse_outline`].
    pub fn link(mut module: Module) -> Result<Self> {
        link::run(&mut module)?;
        let units = mem::take(&mut module.deferred).into_iter();
        let units = units.map(UnitScope::new).collect();
        Ok(Self { module, units })
    }

    /// The kernels' signatures and the variables, as a whole lowering has them. Only the handles of
    /// variables may differ.
    pub fn declarations(&self) -> Result<Module> {
        let mut module = self.module.clone();
        resolve_function_pointers::write_initializers(&mut module);
        Ok(module)
    }

    /// As [`Module::with_kernels`] on the whole program, whose `text` is asked for span by span.
    ///
    /// Gives None if the kernels make an indirect call: any body may name one of its targets.
    pub fn with_kernels<'t>(
        &self,
        kernels: &[FunctionId],
        text: impl Fn(Span) -> &'t [u8],
    ) -> Result<Option<Module>> {
        let mut module = self.module.clone();
        let (mut pending, mut seen) = (kernels.to_vec(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            if let Some((unit, definition)) = self.skipped(id) {
                module = unit.lower(module, id, text(definition), definition.start)?;
            }
            let body = module.functions.get(id).and_then(|it| it.body.as_ref());
            for instruction in body.iter().flat_map(|body| body.instructions()) {
                match &instruction.op {
                    Op::Call(call) => pending.push(call.callee),
                    Op::CallIndirect(_) => return Ok(None),
                    _ => {}
                }
            }
        }
        let mut unit = module.with_kernels(kernels);
        resolve_function_pointers::run(&mut unit)?;
        Ok(Some(unit))
    }

    fn skipped(&self, id: FunctionId) -> Option<(&UnitScope, Span)> {
        let name = self.module.functions.get(id)?.span;
        self.units.iter().find_map(|unit| {
            let earlier = unit.definitions.partition_point(|it| it.end <= name.start);
            let definition = *unit.definitions.get(earlier)?;
            (definition.start <= name.start).then_some((unit, definition))
        })
    }
}

impl UnitScope {
    fn new(deferred: Deferred) -> Self {
        let mut names = ModuleNames::default();
        for Declaration {
            name,
            span,
            meaning,
        } in deferred.declarations
        {
            let binding = match meaning {
                Meaning::Function(id) => Binding::Function(id),
                Meaning::Variable {
                    id,
                    space,
                    element_size,
                } => Binding::Object(Object {
                    symbol: Symbol::Variable(id),
                    space,
                    element_size,
                }),
                Meaning::Unsupported(kind) => Binding::Unsupported(kind),
            };
            names.entry(name).or_insert((span.start, binding));
        }
        Self {
            version: deferred.version,
            definitions: deferred.definitions,
            names,
        }
    }

    /// Gives a function its body, from the `text` that stands at `start` in the program.
    fn lower(&self, module: Module, id: FunctionId, text: &[u8], start: u32) -> Result<Module> {
        let moved = |it: Diagnostic| Diagnostic::new(it.span.moved_by(start), it.message);
        let locate = |error| match error {
            Error::Invalid(found) => Error::Invalid(moved(found)),
            Error::Unsupported(found) => Error::Unsupported(moved(found)),
            Error::Internal(_) => error,
        };
        let mut arena = ptx_parser::Arena::default();
        let function = ptx_parser::parse_function(text, &mut arena);
        let function = function.map_err(|error| Error::Invalid(moved(error)))?;

        let first_variable = module.variables.next_index();
        let scopes = Scopes::inside(&self.names, start + function.name.span.start);
        let mut lowering = ModuleLowering::new(module, scopes, self.version);
        let mut body = lowering.body(function).map_err(locate)?;

        let mut module = lowering.module;
        for block in body.blocks.values_mut() {
            let spans = block.instructions.iter_mut().map(|it| &mut it.span);
            spans.for_each(|span| *span = span.moved_by(start));
        }
        for id in (first_variable..module.variables.next_index()).map(VariableId::new) {
            if let Some(variable) = module.variables.get_mut(id) {
                variable.span = variable.span.moved_by(start);
                if variable.space != Space::Shared {
                    // The parser skips no such body, unless the directive is glued to a number.
                    let message = "this declaration must follow white space";
                    return Err(Error::unsupported(variable.span, message));
                }
            }
        }
        if let Some(function) = module.functions.get_mut(id) {
            function.body = Some(body);
        }
        Ok(module)
    }
}

impl ModuleLowering<'_> {
    /// Runs when all `items` have been lowered.
    pub(super) fn defer_skipped_bodies(&mut self, items: &[ast::Item]) {
        let definitions = items.iter().filter_map(|item| match item {
            ast::Item::Function(function) if function.is_skipped => Some(function.span),
            _ => None,
        });
        let definitions: Vec<_> = definitions.collect();
        if !definitions.is_empty() {
            let declarations = items.iter().filter_map(|item| self.declaration(item));
            self.module.deferred = vec![Deferred {
                version: self.version,
                definitions,
                declarations: declarations.collect(),
            }];
        }
    }

    fn declaration(&self, item: &ast::Item) -> Option<Declaration> {
        let ast::Name { text, span } = match item {
            ast::Item::Variable(variable) => variable.name,
            ast::Item::Function(function) => function.name,
            _ => return None,
        };
        let meaning = match *self.scopes.find(text)? {
            Binding::Function(id) => Meaning::Function(id),
            Binding::Object(Object {
                symbol: Symbol::Variable(id),
                space,
                element_size,
            }) => Meaning::Variable {
                id,
                space,
                element_size,
            },
            Binding::Unsupported(kind) => Meaning::Unsupported(kind),
            _ => return None,
        };
        Some(Declaration {
            name: text.to_owned(),
            span,
            meaning,
        })
    }
}
