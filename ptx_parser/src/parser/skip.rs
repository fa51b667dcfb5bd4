//! Finds the end of a block without reading its statements, many times faster than parsing them.

use super::Parser;
use crate::lexer::Token;
use crate::source::is_line_end;

/// In a body, these add to the module or change it, so such a body is never skipped.
const MODULE_DIRECTIVES: [&[u8]; 7] = [
    b"alias", b"const", b"entry", b"func", b"global", b"target", b"tex",
];

impl Parser<'_> {
    /// In an outline, consumes the `{ … }` that comes next if nothing outside depends on it.
    pub(super) fn skip_block(&mut self) -> bool {
        let start = self.span.start;
        if self.is_outline
            && self.token == Token::OpenBrace
            && let Some(length) = block_length(&self.source.bytes[start as usize..])
        {
            self.seek(start + length as u32);
            return true;
        }
        false
    }
}

/// `text` begins with `{`. Whatever is unusual gives None, and is left to the parser.
fn block_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (1, 1_usize);
    while depth > 0 {
        let mut pairs = text[at - 1..].windows(2);
        at += 1 + pairs.position(|pair| is_landmark(pair[0], pair[1]))?;
        let rest = &text[at..];
        match (text[at - 1], rest.first()) {
            (b'{', _) => depth += 1,
            (b'}', _) => depth -= 1,
            (b'"', _) => at += length_through(rest, b"\"")?,
            (b'/', Some(b'/')) => at += 1 + rest.iter().position(is_line_end)?,
            (b'/', Some(b'*')) => at += 1 + length_through(&rest[1..], b"*/")?,
            (b'/', _) => {}
            (b'.', _) if !MODULE_DIRECTIVES.contains(&first_word(rest)) => {}
            _ => return None,
        }
    }
    Some(at)
}

/// A dot begins a directive unless it follows a word, as the modifiers of an instruction do.
#[inline(always)]
fn is_landmark(previous: u8, byte: u8) -> bool {
    const ALWAYS: u8 = 1;
    const OUTSIDE_WORD: u8 = 2;
    // For each byte, when it is a landmark, and which of those cases it allows the next to be.
    // Tables leave the loop one branch, which is seldom taken.
    const TABLES: [[u8; 256]; 2] = {
        let [mut cases, mut allowed] = [[0; 256]; 2];
        let mut byte = 0;
        while byte < 256 {
            cases[byte] = match byte as u8 {
                b'{' | b'}' | b'"' | b'/' | b'#' => ALWAYS,
                b'.' => OUTSIDE_WORD,
                _ => 0,
            };
            allowed[byte] = match is_in_word(byte as u8) {
                true => ALWAYS,
                false => ALWAYS | OUTSIDE_WORD,
            };
            byte += 1;
        }
        [cases, allowed]
    };
    let [cases, allowed] = &TABLES;
    cases[usize::from(byte)] & allowed[usize::from(previous)] != 0
}

const fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

fn first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| is_in_word(byte)).count()]
}

fn length_through<const N: usize>(text: &[u8], end: &[u8; N]) -> Option<usize> {
    Some(text.array_windows().position(|window| window == end)? + N)
}
