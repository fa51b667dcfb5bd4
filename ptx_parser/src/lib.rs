//! PTX text to a syntax tree with spans.
//!
//! The parser knows the shape of an instruction (guard, opcode, modifiers, operands) and not its
//! meaning. It does no I/O, never panics, and its recursion is bounded.
//!
//! ```
//! use ptx_parser::{Arena, ast::Item, parse};
//!
//! let source = b".version 9.0 .target sm_80 .entry nothing() { ret; }";
//! let mut arena = Arena::default();
//! let module = parse(source, &mut arena).into_result().unwrap();
//! assert!(matches!(module.items, [Item::Function(kernel)] if kernel.name.text == "nothing"));
//! ```

#![forbid(unsafe_code)]

pub mod ast;
mod constant;
mod diagnostic;
mod lexer;
pub mod limits;
mod parser;
mod source;
mod span;

pub use diagnostic::{Diagnostic, Location};
pub use span::Span;

use std::sync::{Mutex, PoisonError};

use source::Source;

/// The memory that holds a syntax tree.
#[derive(Debug, Default)]
pub struct Arena(
    // Never locked: the mutex makes the arena `Sync`, so that a tree can be stored beside it.
    Mutex<bumpalo::Bump>,
);

impl Arena {
    fn memory(&mut self) -> &bumpalo::Bump {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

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
///
/// Comments and strings can be in any encoding that extends ASCII. A UTF-8 byte order mark and
/// trailing NULs are skipped, and a line ends with LF, CRLF or CR. Spans are offsets into `source` as it is given.
pub fn parse<'a>(source: &'a [u8], arena: &'a mut Arena) -> Parse<'a> {
    parse_unit(source, arena.memory(), false)
}

/// As [`parse`], but skips debug sections, and each body that declares nothing for the module.
/// Errors in what is skipped are not found.
pub fn parse_outline<'a>(source: &'a [u8], arena: &'a mut Arena) -> Parse<'a> {
    parse_unit(source, arena.memory(), true)
}

/// Parses the text at a skipped function's span. Spans are offsets into that text.
pub fn parse_function<'a>(
    source: &'a [u8],
    arena: &'a mut Arena,
) -> Result<&'a ast::Function<'a>, Diagnostic> {
    let arena = arena.memory();
    parser::parse_function(Source::new(source, arena)?, arena)
}

fn parse_unit<'a>(source: &'a [u8], arena: &'a bumpalo::Bump, is_outline: bool) -> Parse<'a> {
    match Source::new(source, arena) {
        Ok(source) => parser::parse(source, arena, is_outline),
        Err(error) => Parse {
            module: ast::Module::default(),
            errors: vec![error],
        },
    }
}
