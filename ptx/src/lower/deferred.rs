//! Lowers a body that the parser skipped, apart from its unit and after the link.

use std::mem;

use ptx_parser::{Diagnostic, Span, ast};

use super::{
    ModuleLowering,
    scope::{Binding, ModuleNames, Object, Scopes},
};
use crate::{
    Error, Result,
    ir::{Body, Declaration, Deferred, Meaning, Module, Space, Symbol, VariableId},
};

/// What the skipped bodies of one unit can see.
#[derive(Debug)]
pub(crate) struct UnitScope {
    version: (u32, u32),
    /// The whole text of each function whose body was skipped, in ascending order.
    pub definitions: Vec<Span>,
    names: ModuleNames,
}

impl UnitScope {
    pub fn new(deferred: Deferred) -> Self {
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
    pub fn lower(
        &self,
        outer: &Module,
        added: &mut Module,
        text: &[u8],
        start: u32,
    ) -> Result<Body> {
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
