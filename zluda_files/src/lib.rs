//! Files, for code that lives in someone else's process: paths as C programs and their loader spell
//! them, and writes that cannot end the program.

mod os;
mod search_path;

use std::{fs, io, path::Path};

pub use os::{path_from_c, without_size_signal};
pub use search_path::search_path;

/// As [`fs::write`], but [`without_size_signal`].
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    without_size_signal(|| fs::write(path, contents))
}
