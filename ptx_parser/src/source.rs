//! From the bytes a client hands over to text that the lexer can read.

use bumpalo::Bump;

use crate::{Diagnostic, Span, limits};

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    /// Without trailing NULs.
    pub bytes: &'a [u8],
    /// The same offsets as `bytes`, and the same contents wherever those are ASCII.
    pub text: &'a str,
    /// The offset after the byte order mark, if there is one.
    pub start: u32,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8], arena: &'a Bump) -> Result<Self, Diagnostic> {
        let refuse = |message| Err(Diagnostic::new(Span::default(), message));
        if is_utf16(bytes) {
            return refuse("this text is UTF-16; save it as ASCII or UTF-8");
        }
        // As a C string, UTF-16 without a byte order mark ends within its first character.
        if bytes.len() <= 1 {
            return refuse(
                "expected `.version`, but the text is empty, or is UTF-16; save it as ASCII or UTF-8",
            );
        }
        if let Err(exceeded) = limits::TEXT.check(bytes.len() as u64) {
            return Err(Diagnostic::new(Span::default(), exceeded.to_string()));
        }

        let is_padding = |byte: &u8| *byte == 0 || byte.is_ascii_whitespace();
        let padding = bytes.iter().rev().take_while(|b| is_padding(b)).count();
        let bytes = &bytes[..bytes.len() - padding];
        let text = str::from_utf8(bytes).unwrap_or_else(|_| arena.alloc_str(&to_ascii(bytes)));
        let has_mark = bytes.starts_with(BYTE_ORDER_MARK);
        let start = if has_mark { BYTE_ORDER_MARK.len() } else { 0 } as u32;
        Ok(Self { bytes, text, start })
    }
}

/// Looks for a byte order mark, or for ASCII characters that alternate with NULs.
fn is_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [1..=127, 0, 1..=127, 0, ..]
            | [0, 1..=127, 0, 1..=127, ..]
    )
}

pub(crate) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn to_ascii(bytes: &[u8]) -> String {
    let character = |&byte: &u8| if byte.is_ascii() { byte.into() } else { '?' };
    bytes.iter().map(character).collect()
}
