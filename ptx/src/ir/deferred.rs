//! What a unit keeps for the bodies that were skipped, so that they can be lowered after the link.

use ptx_parser::Span;

use super::{FunctionId, Space, VariableId};

#[derive(Clone, Debug)]
pub struct Deferred {
    /// The unit's `.version`.
    pub version: (u32, u32),
    /// The whole text of each function whose body was skipped, in ascending order.
    pub definitions: Vec<Span>,
    /// In the order of the text.
    pub declarations: Vec<Declaration>,
}

/// A name at module scope, and a place that declares it.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub span: Span,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    Function(FunctionId),
    Variable {
        id: VariableId,
        space: Space,
        element_size: u32,
    },
    Unsupported(&'static str),
}
