//! Declarations of variables, registers and parameters.

use super::{Attribute, Constant, Linkage, Name};
use crate::Span;

/// One declared name, with the qualifiers of its declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variable<'a> {
    pub linkage: Option<Linkage>,
    pub space: StateSpace,
    pub attributes: &'a [Attribute],
    /// A power of two.
    pub align: Option<u32>,
    /// The `N` of `.vN`.
    pub vector: Option<u8>,
    pub ty: Type,
    pub pointer: Option<Pointer>,
    /// In a prototype this may be `_`.
    pub name: Name<'a>,
    pub shape: Shape<'a>,
    pub initializer: Option<&'a Initializer<'a>>,
}

/// What follows the name in a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape<'a> {
    Single,
    /// `%r<5>` declares `%r0` to `%r4`.
    Numbered(u32),
    /// `a[][3]`, outermost dimension first. Only the first can be left open.
    Array(&'a [Option<u64>]),
}

/// `.ptr .global .align 16` on a kernel parameter: facts about the memory it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub space: Option<StateSpace>,
    pub align: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateSpace {
    Reg,
    Const,
    Global,
    Local,
    Param,
    Shared,
    Tex,
}

/// The types a variable can be declared with. Instructions know more, as modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    F32,
    F64,
    TexRef,
    SamplerRef,
    SurfRef,
}

/// What follows `=` in a declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Initializer<'a> {
    pub kind: InitializerKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InitializerKind<'a> {
    /// A byte mask over a constant, as in `0xFF00(1234)`, is already applied.
    Constant(Constant),
    Address(&'a SymbolAddress<'a>),
    /// `{ 1, 2, { 3 } }`
    List(&'a [Initializer<'a>]),
    /// `{ filter_mode = nearest, width = 4 }`, for textures, samplers and surfaces.
    Fields(&'a [Field<'a>]),
}

/// `table+8`, `generic(table)+8` or `0xFF00(generic(table)+8)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolAddress<'a> {
    pub symbol: Name<'a>,
    pub generic: bool,
    pub offset: i64,
    /// The one byte of the address that a mask selects: 0 for `0xFF`, 1 for `0xFF00`, up to 7.
    pub byte: Option<u8>,
}

/// `filter_mode = nearest`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    pub name: Name<'a>,
    pub value: FieldValue<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldValue<'a> {
    Name(Name<'a>),
    Constant(Constant),
}
