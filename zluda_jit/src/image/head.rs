//! What the first bytes of something large tell, so that garbage is refused without being read.

use super::magic;

/// Anything smaller is read whole, for the sake of the parser's more exact message.
pub(crate) const LARGE_BYTES: u64 = 16 << 20;
pub(crate) const HEAD_BYTES: usize = 512;

/// An image, or a file that can hold some.
pub(crate) fn is_binary(head: &[u8]) -> bool {
    let marks: [&[u8]; 4] = [&magic::ELF, &magic::CONTAINER, b"!<", b"MZ"];
    marks.iter().any(|mark| head.starts_with(mark))
}

/// PTX begins with `.version`, a comment or a line marker. UTF-16 is left for the parser to name.
pub(crate) fn may_be_ptx(head: &[u8]) -> bool {
    let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
    let first = text
        .iter()
        .find(|byte| !matches!(byte, b' ' | b'\t'..=b'\r'));
    let is_utf16 = matches!(
        head,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 1..=127, 0, ..]
    );
    is_utf16 || first.is_none_or(|byte| b"./#".contains(byte))
}
