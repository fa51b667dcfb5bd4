//! Windows has no file descriptors that carry memory to another process.

use std::ffi::c_int;
use std::io;

pub const HAS_DESCRIPTORS: bool = false;

pub fn descriptor_holding(_: &[u8]) -> io::Result<c_int> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn read_descriptor<const N: usize>(_: c_int) -> Option<[u8; N]> {
    None
}

pub fn descriptor_size(_: c_int) -> Option<usize> {
    None
}
