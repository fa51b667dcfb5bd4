//! What differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
mod windows;

use std::ffi::{CStr, c_int, c_longlong};

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(windows)]
pub use windows::*;

/// Runs `handler` when the process exits normally. On Windows its other threads have ended by then.
pub fn at_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        /// This library is never unloaded once it has started, so any of its functions stays valid.
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    atexit(handler);
}

/// An argument of `printf`.
pub enum PrintfValue<'a> {
    Int(c_int),
    LongLong(c_longlong),
    Double(f64),
    Pointer(usize),
    String(&'a CStr),
}
