//! From the syntax tree to the IR: names are resolved, and modifiers and operands are checked.
//!
//! PTX that is certainly wrong fails the whole module. PTX that we do not know how to run becomes an
//! [`Op::Unsupported`](crate::ir::Op::Unsupported), which fails only the kernels that reach it.

mod body;
mod constant;
mod decoder;
mod deferred;
mod frame;
mod function;
mod initializer;
mod instructions;
mod linkage;
mod modifiers;
mod operands;
mod scope;
mod special;
#[cfg(test)]
mod support_table;
mod variable;
mod vocabulary;

use ptx_parser::ast;
use rustc_hash::FxHashMap;

pub(crate) use self::deferred::UnitScope;
use self::scope::Scopes;
use crate::{
    Error, Result,
    ir::{Function, FunctionId, Module, Prototype, Variable, VariableId},
};

/// Before `sm_20`, floating-point instructions meant something else.
const OLDEST_TARGET: u32 = 20;

/// Lowers one translation unit. If it has skipped bodies, the result is only good for an
/// [`Outline`](crate::Outline).
pub fn lower(unit: &ast::Module) -> Result<Module> {
    if let Some(size) = unit.address_size.filter(|size| size.bits != 64) {
        let message = "only 64-bit addresses are supported";
        return Err(Error::unsupported(size.span, message));
    }
    if unit.target.sm < OLDEST_TARGET {
        let message = format!("targets older than sm_{OLDEST_TARGET} are not supported");
        return Err(Error::unsupported(unit.target.span, message));
    }

    let aliases = unit.items.iter().filter_map(|item| match item {
        ast::Item::Alias(alias) => Some((alias.name.text, alias.aliasee.text)),
        _ => None,
    });
    let module = Module {
        target: unit.target.sm,
        ..Module::default()
    };
    let version = (unit.version.major, unit.version.minor);
    let mut lowering = ModuleLowering::new(module, Scopes::new(), version);
    lowering.aliases.extend(aliases);
    for item in unit.items {
        match item {
            ast::Item::Variable(variable) => lowering.variable(variable)?,
            ast::Item::Function(function) => lowering.function(function)?,
            ast::Item::Alias(_)
            | ast::Item::Pragma(_)
            | ast::Item::File(_)
            | ast::Item::Section(_)
            | ast::Item::Target(_) => {}
        }
    }
    lowering.defer_skipped_bodies(unit.items);
    lowering.list_symbols(unit.items)?;
    Ok(lowering.module)
}

struct ModuleLowering<'a> {
    module: Module,
    /// For a body that is lowered apart: its module, while `module` has only what bodies add.
    outer: Option<&'a Module>,
    scopes: Scopes<'a>,
    /// Gathered first, because `.alias` may follow the calls that use it.
    aliases: FxHashMap<&'a str, &'a str>,
    functions: FxHashMap<&'a str, FunctionId>,
    /// What the functions of each call table share, once a call has named it.
    table_prototypes: FxHashMap<VariableId, Prototype>,
    version: (u32, u32),
    /// A word that we have never heard of may then be good PTX all the same.
    newer_than_manual: bool,
}

impl<'a> ModuleLowering<'a> {
    fn new(module: Module, scopes: Scopes<'a>, version: (u32, u32)) -> Self {
        Self {
            module,
            outer: None,
            scopes,
            aliases: FxHashMap::default(),
            functions: FxHashMap::default(),
            table_prototypes: FxHashMap::default(),
            version,
            newer_than_manual: version > vocabulary::VERSION,
        }
    }

    fn declared_function(&self, id: FunctionId) -> Option<&Function> {
        (self.module.functions.get(id)).or_else(|| self.outer?.functions.get(id))
    }

    fn declared_variable(&self, id: VariableId) -> Option<&Variable> {
        (self.module.variables.get(id)).or_else(|| self.outer?.variables.get(id))
    }
}
