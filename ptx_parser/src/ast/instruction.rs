//! The shape that all instructions share.

use super::{Constant, Name};
use crate::Span;

/// `@!p ld.global.v2.f32 {a, b}, [base+8];`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction<'a> {
    pub guard: Option<&'a Guard<'a>>,
    /// The part before the first dot: `ld`.
    pub opcode: &'a str,
    /// In the order written, without their dots: `["global", "v2", "f32"]`, `["shared::cta"]`.
    pub modifiers: &'a [&'a str],
    pub operands: &'a [Operand<'a>],
    /// From the opcode to the last operand.
    pub span: Span,
}

/// `@p` or `@!p`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard<'a> {
    pub negated: bool,
    pub predicate: Name<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand<'a> {
    pub kind: OperandKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OperandKind<'a> {
    /// A register, special register, variable, function or label.
    Name(&'a str),
    /// A folded constant expression. `WARP_SZ` is 32.
    Constant(Constant),
    /// `_`
    Sink,
    /// `%tid.x`, `v.w` or `r.b0`. The selector has no dot.
    Component { name: &'a str, selector: &'a str },
    /// `table+8`, outside brackets.
    Offset { name: &'a str, offset: i64 },
    /// `[base]`, `[base+-4]` or `[64]`. `unified` is the suffix in `[base].unified`.
    Address {
        base: Option<&'a str>,
        offset: i64,
        unified: bool,
    },
    /// `table[2]` or `table[i+1]`. The index counts elements: a `Constant`, `Name` or `Offset`.
    Element {
        array: &'a str,
        index: &'a Operand<'a>,
    },
    /// `[texture, {x, y}]` or `[texture, sampler, {x, y}]`; surfaces and tensors too.
    Coordinates(&'a [Operand<'a>]),
    /// `{a, b}`
    Vector(&'a [Operand<'a>]),
    /// `(a, b)`: the results or arguments of a call.
    List(&'a [Operand<'a>]),
    /// `d|p`
    Pair(&'a Operand<'a>, &'a Operand<'a>),
    /// `!p`
    Not(&'a Operand<'a>),
    /// `-a`, in video instructions.
    Negated(&'a Operand<'a>),
}
