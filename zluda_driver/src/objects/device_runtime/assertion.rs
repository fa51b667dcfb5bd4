//! The message of a failed `assert`, in the words of NVIDIA's driver.

use std::io::{self, Write};

use super::record::Record;

pub fn print(mut record: Record) -> Option<()> {
    let mut string = || Some(record.string()?.to_string_lossy());
    let (file, function, expression) = (string()?, string()?, string()?);
    let line = record.word()?;
    let mut index = || {
        let (x, y, z) = (record.word()?, record.word()?, record.word()?);
        Some(format!("[{x},{y},{z}]"))
    };
    let (block, thread) = (index()?, index()?);
    let message = format!(
        "{file}:{line}: {function}: block: {block}, thread: {thread} Assertion `{expression}` failed.\n"
    );
    io::stderr().write_all(message.as_bytes()).ok()
}
