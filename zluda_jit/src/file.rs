//! Refuses a file that is too long before it is read.

use std::{fs::File, io::Read, path::Path};

use crate::{
    Error,
    image::{ImageError, limits},
    source::check_length,
};

/// Enough to reach a byte that no text has, in the header of any binary.
const HEAD_BYTES: u64 = 512;
/// The header of an archive is text.
const ARCHIVE: &[u8] = b"!<";

/// Has nothing to say of a file that cannot be read.
pub fn check_file_length(path: &Path) -> Result<(), Error> {
    let is_text = || {
        let mut head = Vec::new();
        let read = File::open(path).and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head));
        read.is_ok() && !head.contains(&0) && !head.starts_with(ARCHIVE)
    };
    let length = path.metadata().map_or(0, |it| it.len());
    let verdict = match check_length(length) {
        Err(error) if is_text() => Err(error),
        _ => limits::FILE
            .check(length)
            .map_err(|it| ImageError::from(it).into()),
    };
    verdict.map_err(|error| error.about(&path.to_string_lossy()))
}
