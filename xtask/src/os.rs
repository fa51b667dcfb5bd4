//! What is specific to Linux.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::{io, mem};

pub use std::os::unix::fs::symlink;

pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub fn is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

/// Waits for `child`, and gives its status and its largest resident size in bytes.
pub fn wait_with_peak_memory(child: Child) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to live locals, and we own the child, so nobody else reaps it.
    if unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let kibibytes = usage.ru_maxrss.cast_unsigned();
    Ok((ExitStatus::from_raw(status), kibibytes * 1024))
}
