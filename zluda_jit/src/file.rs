//! Reads a file of code. One that is too long, or long and plainly not code, is refused early.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use ptx_parser::limits::TEXT;

use crate::{
    Error,
    image::{ImageError, head, limits},
    source::check_length,
};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Refused(Error),
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read(file, length, &path.to_string_lossy())
}

/// As [`read_file`], for input whose length is not known, and which may have no end.
pub fn read_stream(stream: impl Read, name: &str) -> Result<Vec<u8>, ReadError> {
    read(stream, 0, name)
}

/// A pipe or a device claims a length of zero, so what is read is checked too.
fn read(mut input: impl Read, claimed: u64, name: &str) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    let mut read_up_to = |bytes: &mut Vec<u8>, length: u64| {
        let more = length.saturating_sub(bytes.len() as u64);
        bytes.try_reserve_exact(more.min(claimed) as usize)?;
        input.by_ref().take(more).read_to_end(bytes)
    };
    let check = |bytes: &[u8]| {
        let verdict = check(bytes, claimed.max(bytes.len() as u64));
        verdict.map_err(|error| ReadError::Refused(error.about(name)))
    };
    read_up_to(&mut bytes, head::HEAD_BYTES as u64)?;
    check(&bytes)?;
    let limit = match head::is_binary(&bytes) {
        true => limits::FILE,
        false => TEXT,
    };
    for length in [head::LARGE_BYTES, limit.most] {
        read_up_to(&mut bytes, length + 1)?;
        check(&bytes)?;
        if bytes.len() as u64 <= length {
            break;
        }
    }
    Ok(bytes)
}

/// Judges a file of this length by its start.
fn check(start: &[u8], length: u64) -> Result<(), Error> {
    let start = &start[..start.len().min(head::HEAD_BYTES)];
    if length <= head::LARGE_BYTES {
        Ok(())
    } else if head::is_binary(start) {
        Ok(limits::FILE.check(length).map_err(ImageError::from)?)
    } else if head::may_be_ptx(start) {
        check_length(length)
    } else {
        Err(ImageError::NotAModule("a file of another kind").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_input_is_refused() {
        for (byte, words) in [(0, "another kind"), (b' ', "exceeds the limit")] {
            let error = read_stream(io::repeat(byte), "endless").unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }

    #[test]
    fn a_long_stream_is_read_whole() {
        let length = head::LARGE_BYTES + 2;
        let bytes = read_stream(io::repeat(b' ').take(length), "long").unwrap();
        assert_eq!(bytes.len() as u64, length);
    }
}
