//! Linux: what the C library knows of the process.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub fn path_from_c(name: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(name.to_bytes()))
}

/// Runs `handler` at exit, before the handlers and destructors of all that is loaded now.
pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: This library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(handler) };
}

/// The calling thread, as the CUDA runtime identifies it.
#[cfg(feature = "runtime-handshake")]
pub fn thread_id() -> u32 {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() as u32 }
}
