//! Refuses a file that is too long, or long and plainly not code, before it is read.

use std::{fs::File, io::Read, path::Path};

use crate::{
    Error,
    image::{ImageError, head, limits},
    source::check_length,
};

/// Has nothing to say of a file that cannot be read.
pub fn check_file_length(path: &Path) -> Result<(), Error> {
    let length = path.metadata().map_or(0, |it| it.len());
    let mut start = Vec::new();
    let mut read_start = |file: File| file.take(head::HEAD_BYTES).read_to_end(&mut start);
    if length <= head::LARGE_BYTES || File::open(path).and_then(&mut read_start).is_err() {
        return Ok(());
    }
    let verdict = if head::is_binary(&start) {
        limits::FILE
            .check(length)
            .map_err(|it| ImageError::from(it).into())
    } else if head::may_be_ptx(&start) {
        check_length(length)
    } else {
        Err(ImageError::NotAModule("a file of another kind").into())
    };
    verdict.map_err(|error| error.about(&path.to_string_lossy()))
}
