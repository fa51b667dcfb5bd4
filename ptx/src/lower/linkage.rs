//! The linking directives, which become the unit's list of symbols.

use std::collections::hash_map::Entry;

use ptx_parser::ast::{self, StateSpace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ModuleLowering,
    scope::{Binding, Object},
};
use crate::{
    Error, Result,
    ir::{Definition, Item, LinkSymbol, Linkage, Reference, Symbol, Unit},
};

impl ModuleLowering<'_> {
    /// Runs when all `items` have been lowered.
    pub(super) fn list_symbols(&mut self, items: &[ast::Item]) -> Result<()> {
        let mut symbols = Vec::<LinkSymbol>::new();
        let mut indices = FxHashMap::default();
        for item in items {
            let Some(symbol) = self.symbol(item)? else {
                continue;
            };
            match indices.entry(symbol.name.clone()) {
                Entry::Vacant(entry) => {
                    entry.insert(symbols.len());
                    symbols.push(symbol);
                }
                Entry::Occupied(entry) if symbol.linkage != Linkage::Extern => {
                    symbols[*entry.get()] = symbol;
                }
                Entry::Occupied(_) => {}
            }
        }
        self.drop_unused_imports(&mut symbols);
        self.module.units = vec![Unit {
            name: String::new(),
            symbols,
        }];
        Ok(())
    }

    fn symbol(&self, item: &ast::Item) -> Result<Option<LinkSymbol>> {
        let (name, directive, initialized) = match item {
            ast::Item::Variable(variable) => {
                if variable.linkage == Some(ast::Linkage::Common)
                    && variable.space != StateSpace::Global
                {
                    return Err(not_common(variable.name));
                }
                let initialized = variable.initializer.is_some();
                (variable.name, variable.linkage, initialized)
            }
            ast::Item::Function(function) => {
                if function.linkage == Some(ast::Linkage::Common) {
                    return Err(not_common(function.name));
                }
                (function.name, function.linkage, false)
            }
            _ => return Ok(None),
        };
        let mut linkage = match directive {
            None => return Ok(None),
            Some(ast::Linkage::Extern) => Linkage::Extern,
            Some(ast::Linkage::Weak) => Linkage::Weak,
            Some(ast::Linkage::Common) if initialized => Linkage::InitializedCommon,
            Some(ast::Linkage::Common) => Linkage::Common,
            Some(ast::Linkage::Visible) => Linkage::Visible,
        };

        let item = match self.scopes.find(name.text) {
            Some(&Binding::Function(id)) => {
                let function = self.module.functions.get(id);
                if function.is_some_and(|function| function.body.is_none()) {
                    linkage = Linkage::Extern;
                } else if linkage == Linkage::Extern {
                    let message = format!("`{}` is `.extern`, but is defined here", name.text);
                    return Err(Error::invalid(name.span, message));
                }
                Item::Function(id)
            }
            Some(&Binding::Object(Object {
                symbol: Symbol::Variable(id),
                ..
            })) => match self.module.variables.get(id).map(|it| &it.definition) {
                // It is `.extern` in spelling only: the launch defines it, whatever its name.
                Some(Definition::DynamicShared) => return Ok(None),
                _ => Item::Variable(id),
            },
            _ => return Ok(None),
        };
        Ok(Some(LinkSymbol {
            name: name.text.to_owned(),
            span: name.span,
            linkage,
            item,
        }))
    }

    /// As in `ptxas`, a function that is declared and never used asks nothing of the link.
    fn drop_unused_imports(&mut self, symbols: &mut Vec<LinkSymbol>) {
        let import = |symbol: &LinkSymbol| match (symbol.linkage, symbol.item) {
            (Linkage::Extern, Item::Function(id)) => Some(id),
            _ => None,
        };
        let mut unused: FxHashSet<_> = symbols.iter().filter_map(import).collect();
        if !unused.is_empty() {
            self.module.visit_references(|reference| {
                if let Reference::Function(id) = reference {
                    unused.remove(id);
                }
            });
            symbols.retain(|symbol| import(symbol).is_none_or(|id| !unused.contains(&id)));
        }
    }
}

fn not_common(name: ast::Name) -> Error {
    Error::invalid(name.span, "only a `.global` variable can be `.common`")
}
