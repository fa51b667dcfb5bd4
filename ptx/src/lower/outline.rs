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
    ir::{
        Body, Declaration, Deferred, FunctionId, Item, Meaning, Module, Op, Space, Symbol,
        VariableId,
    },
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
        // Nothing here may cost as much as the whole module, or all its kernels would cost the square.
        let (mut added, mut bodies) = (self.module.with_kernels(&[]), Vec::new());
        let mut reached: Vec<_> = kernels.iter().copied().map(Item::Function).collect();
        let (mut pending, mut seen) = (kernels.to_vec(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let mut body = (self.module.functions.get(id)).and_then(|it| it.body.as_ref());
            if let Some((unit, definition)) = self.skipped(id) {
                let lowered =
                    unit.lower(&self.module, &mut added, text(definition), definition.start)?;
                lowered.add_uses(&mut reached);
                body = Some(&bodies.push_mut((id, lowered)).1);
            }
            for instruction in body.iter().flat_map(|body| body.instructions()) {
                match &instruction.op {
                    Op::Call(call) => pending.push(call.callee),
                    Op::CallIndirect(_) => return Ok(None),
                    _ => {}
                }
            }
        }
        let mut module = self.module.reached_from(reached);
        module.functions.adopt(added.functions);
        module.variables.adopt(added.variables);
        for (id, body) in bodies {
            if let Some(function) = module.functions.get_mut(id) {
                function.body = Some(body);
            }
        }
        let mut unit = module.with_kernels(kernels);
        resolve_function_pointers::run(&mut unit)?;
        Ok(Some(unit))
    }

    fn skipped(&self, id: FunctionId) -> Option<(&UnitScope, Span)> {
        let name = self.module.functions.get(id)?.span;
        let ends_before = |definition: &Span| definition.end <= name.start;
        let earlier =
            (self.units).partition_point(|it| it.definitions.last().is_none_or(ends_before));
        let unit = self.units.get(earlier)?;
        let definition = *(unit.definitions).get(unit.definitions.partition_point(ends_before))?;
        (definition.start <= name.start).then_some((unit, definition))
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

    /// The body of a function of `outer`, from the `text` that stands at `start` in the program.
    /// The variables that it declares go to `added`.
    fn lower(&self, outer: &Module, added: &mut Module, text: &[u8], start: u32) -> Result<Body> {
        let moved = |it: Diagnostic| Diagnostic::new(it.span.moved_by(start), it.message);
        let locate = |error| match error {
            Error::Invalid(found) => Error::Invalid(moved(found)),
            Error::Unsupported(found) => Error::Unsupported(moved(found)),
            Error::Internal(_) => error,
        };
        let mut arena = ptx_parser::Arena::default();
        let function = ptx_parser::parse_function(text, &mut arena);
        let function = function.map_err(|error| Error::Invalid(moved(error)))?;

        let first_variable = added.variables.next_index();
        let scopes = Scopes::inside(&self.names, start + function.name.span.start);
        let mut lowering = ModuleLowering::new(mem::take(added), scopes, self.version);
        lowering.outer = Some(outer);
        let mut body = lowering.body(function).map_err(locate)?;

        *added = lowering.module;
        for block in body.blocks.values_mut() {
            let spans = block.instructions.iter_mut().map(|it| &mut it.span);
            spans.for_each(|span| *span = span.moved_by(start));
        }
        for id in (first_variable..added.variables.next_index()).map(VariableId::new) {
            if let Some(variable) = added.variables.get_mut(id) {
                variable.span = variable.span.moved_by(start);
                if variable.space != Space::Shared {
                    // The parser skips no such body, unless the directive is glued to a number.
                    let message = "this declaration must follow white space";
                    return Err(Error::unsupported(variable.span, message));
                }
            }
        }
        Ok(body)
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
