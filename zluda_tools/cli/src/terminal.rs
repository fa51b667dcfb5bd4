//! Text of unknown origin, on its way to a terminal.

/// Escapes what a terminal would obey, or would reorder a line for.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character.is_control() || reorders {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}
