//! PTX text to a syntax tree with spans.
//!
//! The parser knows the shape of an instruction (guard, opcode, modifiers, operands) and not its
//! meaning. It does no I/O, never panics, and its recursion is bounded.

#![forbid(unsafe_code)]

pub mod ast;
mod diagnostic;
mod span;

pub use diagnostic::{Diagnostic, Location};
pub use span::Span;

use std::sync::Mutex;

/// The memory that holds a syntax tree.
#[derive(Debug, Default)]
pub struct Arena(
    // Never locked: the mutex makes the arena `Sync`, so that a tree can be stored beside it.
    Mutex<bumpalo::Bump>,
);

/// A syntax tree and the errors met on the way. The tree lacks the parts that had errors.
#[derive(Debug)]
pub struct Parse<'a> {
    pub module: ast::Module<'a>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parse<'a> {
    /// The tree, if it is whole.
    pub fn into_result(self) -> Result<ast::Module<'a>, Vec<Diagnostic>> {
        if self.errors.is_empty() {
            Ok(self.module)
        } else {
            Err(self.errors)
        }
    }
}

/// Parses one translation unit.
pub fn parse<'a>(source: &'a [u8], arena: &'a mut Arena) -> Parse<'a> {
    let _ = (source, &arena.0);
    Parse {
        module: ast::Module::default(),
        errors: vec![Diagnostic::new(
            Span::default(),
            "the parser is not built yet",
        )],
    }
}
