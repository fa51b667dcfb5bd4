//! From the bytes a client hands over to text that the lexer can read.

use bumpalo::Bump;

use crate::{Diagnostic, Span};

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
        if u32::try_from(bytes.len()).is_err() {
            return refuse("PTX text of 4 GiB or more is not supported");
        }

        let is_padding = |byte: &u8| *byte == 0 || byte.is_ascii_whitespace();
        let padding = bytes.iter().rev().take_while(|b| is_padding(b)).count();
        let bytes = &bytes[..bytes.len() - padding];
        if has_endless_comment(bytes) {
            return refuse("lines end with CR alone, which ends no `//` comment; use LF or CRLF");
        }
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

/// `ptxas` too takes all that follows such a comment for a part of it, and says nothing.
fn has_endless_comment(bytes: &[u8]) -> bool {
    let comment = || bytes.windows(2).position(|pair| pair == b"//");
    !bytes.contains(&b'\n') && comment().is_some_and(|start| bytes[start..].contains(&b'\r'))
}

fn to_ascii(bytes: &[u8]) -> String {
    let character = |&byte: &u8| if byte.is_ascii() { byte.into() } else { '?' };
    bytes.iter().map(character).collect()
}
