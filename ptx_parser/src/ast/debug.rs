//! Source locations and DWARF sections.

use super::Name;
use crate::Span;

/// `.file 1 "kernel.cu", 1339013327, 64118`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct File<'a> {
    pub index: u32,
    /// The bytes between the quotes, in whatever encoding the compiler's host used.
    pub path: &'a [u8],
    pub timestamp: Option<u64>,
    pub size: Option<u64>,
}

/// `.loc 1 9 3, function_name name, inlined_at 1 21 3`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loc<'a> {
    pub position: SourcePosition,
    pub inlined: Option<&'a Inlined<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The index of a [`File`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inlined<'a> {
    /// A label in `.debug_str`, or that section's own name.
    pub function_name: Name<'a>,
    pub function_name_offset: i64,
    pub at: SourcePosition,
}

/// `.section .debug_info { … }`
///
/// The contents are checked and not kept: they are most of a debug build's text, and they describe
/// the registers of another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section<'a> {
    /// With its dot.
    pub name: Name<'a>,
    /// From brace to brace.
    pub contents: Span,
}
