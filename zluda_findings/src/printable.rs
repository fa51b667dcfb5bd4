//! Text of unknown origin, on its way to a terminal.

use std::fmt::{self, Display, Formatter, Write};

/// Escapes what a terminal would obey, or would reorder a line for.
pub struct Printable<T>(pub T);

impl<T: Display> Display for Printable<T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|character| {
            let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match character.is_control() || reorders {
                true => character.escape_default().fmt(f),
                false => f.write_char(character),
            }
        })
    }
}
