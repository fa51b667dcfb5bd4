//! The syntax tree.
//!
//! Every node is `Copy` and borrows from the source and from an [`Arena`](crate::Arena). The tree
//! records what was written: names are not resolved and types are not checked. Constant expressions
//! alone are folded, because their value is part of the grammar.

mod debug;
mod function;
mod instruction;
mod variable;

pub use debug::*;
pub use function::*;
pub use instruction::*;
pub use variable::*;

use crate::Span;

/// One PTX translation unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Module<'a> {
    pub version: Version,
    pub target: Target<'a>,
    /// The operand of `.address_size`: 32 or 64.
    pub address_size: Option<AddressSize>,
    pub items: &'a [Item<'a>],
}

/// `.version 9.1`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub span: Span,
}

/// `.target sm_90a, debug`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Target<'a> {
    /// 90 for `sm_90a`; 0 in a later `.target` that names no architecture.
    pub sm: u32,
    /// The whole list, the architecture included.
    pub specifiers: &'a [Name<'a>],
    pub span: Span,
}

/// `.address_size 64`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressSize {
    pub bits: u32,
    pub span: Span,
}

/// A directive at module scope. An `.alias` or `.target` inside a function is listed here too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    /// One name of a declaration: `.global .u32 a, b;` gives two items.
    Variable(&'a Variable<'a>),
    Function(&'a Function<'a>),
    Alias(Alias<'a>),
    Pragma(Pragma<'a>),
    File(File<'a>),
    Section(Section<'a>),
    /// A later `.target`, which changes the features allowed from there on.
    Target(Target<'a>),
}

/// An identifier and where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// Who else can see a variable or function. Without a directive, nobody.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Extern,
    Visible,
    Weak,
    Common,
}

/// An entry of `.attribute(…)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Managed,
    /// The upper and lower halves of an identifier.
    Unified(u64, u64),
}

/// `.alias name, aliasee;`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias<'a> {
    pub name: Name<'a>,
    pub aliasee: Name<'a>,
}

/// `.pragma "nounroll";`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pragma<'a> {
    /// The bytes between each pair of quotes.
    pub strings: &'a [&'a [u8]],
    pub span: Span,
}

/// The value of a constant expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Signed(i64),
    Unsigned(u64),
    /// The bits of a `0f…` literal, which stay exact.
    F32(u32),
    /// The bits of a decimal or `0d…` literal, or of an expression of them.
    F64(u64),
}

impl Constant {
    /// The two's complement bits of an integer; `None` for a floating-point value.
    pub fn integer(self) -> Option<u64> {
        match self {
            Self::Signed(value) => Some(value.cast_unsigned()),
            Self::Unsigned(value) => Some(value),
            Self::F32(_) | Self::F64(_) => None,
        }
    }
}
