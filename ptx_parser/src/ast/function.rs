//! Kernels, functions and the statements of their bodies.

use super::{Attribute, Instruction, Linkage, Loc, Name, Pragma, Variable};
use crate::Span;

/// A declaration or definition of a kernel or function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function<'a> {
    pub linkage: Option<Linkage>,
    pub kind: FunctionKind,
    pub attributes: &'a [Attribute],
    pub name: Name<'a>,
    pub signature: Signature<'a>,
    /// `None` in a declaration.
    pub body: Option<&'a [Statement<'a>]>,
    /// Whether an outline left the body unread, and so empty.
    pub is_skipped: bool,
    /// From the linkage directive to the closing brace.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// `.entry`
    Kernel,
    /// `.func`
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature<'a> {
    pub returns: &'a [Variable<'a>],
    pub params: &'a [Variable<'a>],
    pub directives: &'a [FunctionDirective<'a>],
}

/// A directive between the parameters and the body. Dimensions that are left out read as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionDirective<'a> {
    MaxNReg(u32),
    LocalMaxNReg(u32),
    MaxNTid([u32; 3]),
    ReqNTid([u32; 3]),
    MinNCtaPerSm(u32),
    MaxNCtaPerSm(u32),
    MinPerCtaMemory(u32),
    ReqNCtaPerCluster([u32; 3]),
    MaxClusterRank(u32),
    ExplicitCluster,
    BlocksAreClusters,
    NoReturn,
    AbiPreserve(u32),
    AbiPreserveControl(u32),
    Language(&'a [Language<'a>]),
    Pragma(Pragma<'a>),
}

/// An entry of `.language "cuda c++", 3`: what the function was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language<'a> {
    Name(&'a [u8]),
    Code(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statement<'a> {
    Instruction(Instruction<'a>),
    Label(Name<'a>),
    /// One name of a declaration: `.reg .b32 a, b;` gives two statements.
    Variable(&'a Variable<'a>),
    /// `{ … }`: a scope for variables and labels.
    Block(&'a [Statement<'a>]),
    /// `label: .branchtargets a, b;`
    BranchTargets {
        label: Name<'a>,
        targets: &'a [BranchTarget<'a>],
    },
    /// `label: .calltargets f, g;`
    CallTargets {
        label: Name<'a>,
        targets: &'a [Name<'a>],
    },
    /// `label: .callprototype (.param .b32 _) _ (.param .b64 _);`
    CallPrototype {
        label: Name<'a>,
        signature: &'a Signature<'a>,
    },
    /// The declaration of a function inside another's body.
    Function(&'a Function<'a>),
    Pragma(Pragma<'a>),
    /// A `.loc_intermediate`, which points into a compiler's own IR, is checked and not kept.
    Loc(Loc<'a>),
}

/// `L`, or `L<3>` for `L0, L1, L2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchTarget<'a> {
    pub name: Name<'a>,
    pub count: Option<u32>,
}
