//! Located messages, and their rendering with the line and a caret.

use crate::Span;
use crate::source::{BYTE_ORDER_MARK, is_line_end};

/// How many bytes of a line are shown on each side of the error's start.
const CONTEXT: usize = 100;
const TAB: &str = "    ";

/// A message about a place in PTX text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
}

/// A place in the source, counted from 1. Columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: usize,
    pub column: usize,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
        }
    }

    pub fn location(&self, source: &[u8]) -> Location {
        let at = self.span.range().start.min(source.len());
        Location {
            line: 1 + line_ends(&source[..at]),
            column: 1 + at - line_start(source, at),
        }
    }

    /// Formats the message with its line of `source`, which is called `origin`:
    ///
    /// ```text
    /// error: expected `,` or `;`, found `%r3`
    ///  --> add.ptx:7:20
    ///   |
    /// 7 |   add.s32 %r1, %r2 %r3;
    ///   |                    ^^^
    /// ```
    ///
    /// The result is safe to print and has no final newline. Long lines are cut around the error,
    /// and control characters are replaced.
    pub fn render(&self, origin: &str, source: &[u8]) -> String {
        let Location { line, column } = self.location(source);
        let [before, marked, after] = excerpt(source, self.span);
        let gutter = " ".repeat(line.to_string().len());
        let indent = " ".repeat(before.chars().count());
        let carets = "^".repeat(marked.chars().count().max(1));
        let message = printable(self.message.as_bytes());
        let origin = printable(origin.as_bytes());
        let text = format!("{line} | {before}{marked}{after}");
        let text = text.trim_end();
        format!(
            "error: {message}\n\
             {gutter}--> {origin}:{line}:{column}\n\
             {gutter} |\n\
             {text}\n\
             {gutter} | {indent}{carets}"
        )
    }
}

/// The line on which `span` starts, split into the parts before, inside and after the span.
fn excerpt(source: &[u8], span: Span) -> [String; 3] {
    let at = span.range().start.min(source.len());
    let line_start = line_start(source, at);
    let line_end = source[at..]
        .iter()
        .position(|byte| is_line_end(byte) || *byte == 0)
        .map_or(source.len(), |length| at + length);

    let start = line_start.max(at.saturating_sub(CONTEXT));
    let end = line_end.min(at + CONTEXT);
    let mark_end = span.range().end.clamp(at, end);
    let ellipsis = |cut| if cut { "..." } else { "" };
    [
        ellipsis(start > line_start).to_owned() + &printable(&source[start..at]),
        printable(&source[at..mark_end]),
        printable(&source[mark_end..end]) + ellipsis(end < line_end),
    ]
}

fn line_ends(text: &[u8]) -> usize {
    let all = text.iter().filter(|byte| is_line_end(byte)).count();
    all - text.array_windows().filter(|&pair| pair == b"\r\n").count()
}

fn line_start(source: &[u8], at: usize) -> usize {
    match source[..at].iter().rposition(is_line_end) {
        Some(newline) => newline + 1,
        None if source[..at].starts_with(BYTE_ORDER_MARK) => BYTE_ORDER_MARK.len(),
        None => 0,
    }
}

fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .replace('\t', TAB)
        .replace(char::is_control, "\u{fffd}")
}
