//! What names stand for, in nested scopes.

use std::sync::Arc;

use ptx_parser::{Span, ast::Name};
use rustc_hash::FxHashMap;

use crate::{
    Error, Result,
    ir::{BlockId, FunctionId, Prototype, Register, Space, Symbol, Type},
};

#[derive(Clone, Debug)]
pub(super) enum Binding {
    Registers(Registers),
    Object(Object),
    Function(FunctionId),
    Label(BlockId),
    BranchTargets(Arc<[BlockId]>),
    /// From `.callprototype`, or the one that the functions of `.calltargets` share.
    Prototype(Prototype),
    /// Declared, but of a kind that we cannot use. Holds the name of the kind, in the plural.
    Unsupported(&'static str),
}

/// A scalar register, or the adjacent registers that make up a vector.
#[derive(Clone, Copy, Debug)]
pub(super) struct Registers {
    pub first: Register,
    pub count: u8,
}

impl Registers {
    pub fn iter(self) -> impl Iterator<Item = Register> {
        (self.first.index()..)
            .take(self.count.into())
            .map(Register::new)
    }
}

/// A variable in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub symbol: Symbol,
    pub space: Space,
    pub element_size: u32,
}

/// `%r<100>`. Members are made on first use, so the count costs nothing.
#[derive(Debug)]
struct Family {
    count: u32,
    ty: Type,
    lanes: u8,
    members: FxHashMap<u32, Registers>,
}

#[derive(Debug, Default)]
struct Scope<'a> {
    names: FxHashMap<&'a str, Binding>,
    families: FxHashMap<&'a str, Family>,
}

/// A module's scope, with the offset of each name's first declaration.
pub(super) type ModuleNames = FxHashMap<String, (u32, Binding)>;

#[derive(Debug)]
pub(super) struct Scopes<'a> {
    innermost: Scope<'a>,
    outer: Vec<Scope<'a>>,
    /// For a body that is lowered apart from its module: the names around it, and its offset.
    module: Option<(&'a ModuleNames, u32)>,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self {
            innermost: Scope::default(),
            outer: Vec::new(),
            module: None,
        }
    }

    /// Sees those of the `names` that are declared up to `offset`.
    pub fn inside(names: &'a ModuleNames, offset: u32) -> Self {
        Self {
            module: Some((names, offset)),
            ..Self::new()
        }
    }

    pub fn enter(&mut self) {
        self.outer.push(std::mem::take(&mut self.innermost));
    }

    pub fn leave(&mut self) {
        self.innermost = self.outer.pop().unwrap_or_default();
    }

    /// What the innermost scope alone says of a name.
    pub fn declared_here(&self, name: &str) -> Option<&Binding> {
        self.innermost.names.get(name)
    }

    pub fn declare(&mut self, name: Name<'a>, binding: Binding) -> Result<()> {
        let in_family = split_number(name.text).is_some_and(|(prefix, number)| {
            let family = self.innermost.families.get(prefix);
            family.is_some_and(|family| number < family.count)
        });
        if in_family || self.innermost.names.insert(name.text, binding).is_some() {
            return Err(declared_twice(name));
        }
        Ok(())
    }

    pub fn declare_family(
        &mut self,
        name: Name<'a>,
        count: u32,
        ty: Type,
        lanes: u8,
    ) -> Result<()> {
        let family = Family {
            count,
            ty,
            lanes,
            members: FxHashMap::default(),
        };
        match self.innermost.families.insert(name.text, family) {
            Some(_) => Err(declared_twice(name)),
            None => Ok(()),
        }
    }

    /// `allocate` makes the registers of a family's member that is named for the first time.
    pub fn resolve(
        &mut self,
        name: &str,
        allocate: impl FnOnce(Type, u8) -> Registers,
    ) -> Option<Binding> {
        let numbered = split_number(name);
        for scope in std::iter::once(&mut self.innermost).chain(self.outer.iter_mut().rev()) {
            if let Some((prefix, number)) = numbered
                && let Some(family) = scope.families.get_mut(prefix)
                && number < family.count
            {
                let member = family.members.entry(number);
                let member = member.or_insert_with(|| allocate(family.ty, family.lanes));
                return Some(Binding::Registers(*member));
            }
            if let Some(binding) = scope.names.get(name) {
                return Some(binding.clone());
            }
        }
        self.find_in_module(name).cloned()
    }

    /// Looks up a name that is no member of a family.
    pub fn find(&self, name: &str) -> Option<&Binding> {
        let mut scopes = std::iter::once(&self.innermost).chain(self.outer.iter().rev());
        let found = scopes.find_map(|scope| scope.names.get(name));
        found.or_else(|| self.find_in_module(name))
    }

    fn find_in_module(&self, name: &str) -> Option<&Binding> {
        let (names, offset) = self.module?;
        let (declared_at, binding) = names.get(name)?;
        (*declared_at <= offset).then_some(binding)
    }
}

/// Splits off all trailing digits, as `ptxas` does: `%r01` is `%r1`.
fn split_number(name: &str) -> Option<(&str, u32)> {
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (prefix, number) = name.split_at(name.len() - digits);
    Some((prefix, number.parse().ok()?))
}

pub(super) fn declared_twice(name: Name) -> Error {
    Error::invalid(name.span, format!("`{}` is declared twice", name.text))
}

pub(super) fn undeclared(name: &str, span: Span) -> Error {
    Error::invalid(span, format!("`{name}` is not declared"))
}
