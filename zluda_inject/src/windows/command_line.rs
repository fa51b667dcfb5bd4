//! The program's part of our command line, as the user typed it.
//!
//! Windows hands a program one string, which it splits by rules of its own choice. So we split only
//! our own words, by the C library's rules, and never quote anything anew.

use std::{env, slice};

use windows_sys::Win32::System::Environment::GetCommandLineW;

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// The text from which the last `count` of our arguments came.
pub fn last_words(count: usize) -> &'static [u16] {
    // SAFETY: The command line ends in NUL, and stays as it is while the process lives.
    let line = unsafe {
        let start = GetCommandLineW();
        let len = (0..).take_while(|&index| *start.add(index) != 0).count();
        slice::from_raw_parts(start, len)
    };
    skip_words(line, env::args_os().len().saturating_sub(count))
}

fn skip_words(line: &[u16], count: usize) -> &[u16] {
    // The first word is a path, in which a backslash escapes nothing.
    (0..count).fold(line, |rest, index| skip_word(rest, index > 0))
}

fn skip_word(text: &[u16], has_escapes: bool) -> &[u16] {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let word = text.iter().take_while(|&&unit| {
        is_quoted ^= unit == QUOTE && !is_escaped;
        is_escaped = has_escapes && unit == BACKSLASH && !is_escaped;
        is_quoted || !is_blank(unit)
    });
    let rest = &text[word.count()..];
    &rest[rest.iter().take_while(|&&unit| is_blank(unit)).count()..]
}

fn is_blank(unit: u16) -> bool {
    unit == u16::from(b' ') || unit == u16::from(b'\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skip(line: &str, count: usize) -> String {
        let line = Vec::from_iter(line.encode_utf16());
        String::from_utf16(skip_words(&line, count)).unwrap()
    }

    #[test]
    fn the_rest_keeps_its_quotes_and_blanks() {
        assert_eq!(skip("us \t--  \"a b\"  c\"\" ", 2), "\"a b\"  c\"\" ");
    }

    #[test]
    fn a_backslash_in_the_first_word_is_no_escape() {
        assert_eq!(skip(r#""C:\a b\"us.exe app"#, 1), "app");
    }

    /// The words are those of Microsoft's "Parsing C command-line arguments".
    #[test]
    fn later_words_end_where_the_c_library_ends_them() {
        assert_eq!(skip(r#"us "a b c" d e"#, 2), "d e");
        assert_eq!(skip(r#"us "ab\"c" "\\" d"#, 3), "d");
        assert_eq!(skip(r#"us a\\\b d"e f"g h"#, 3), "h");
        assert_eq!(skip(r#"us a\\\"b c d"#, 2), "c d");
        assert_eq!(skip(r#"us a\\\\"b c" d e"#, 2), "d e");
        assert_eq!(skip(r#"us a"b"" c d"#, 2), "");
    }
}
