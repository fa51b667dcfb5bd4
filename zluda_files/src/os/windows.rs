//! Windows: a narrow path is in the process's code page, and there is no limit on a file's size.

use std::ffi::{CStr, OsString};
use std::io;
use std::path::PathBuf;

pub fn path_from_c(name: &CStr) -> PathBuf {
    zluda_win32::from_narrow(name).into()
}

pub fn from_bytes(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn without_size_signal<T>(write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    write()
}
