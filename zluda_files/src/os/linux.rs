//! Linux: a path is any bytes, and a write past `ulimit -f` raises a signal.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{io, mem, ptr};

pub fn path_from_c(name: &CStr) -> PathBuf {
    from_bytes(name.to_bytes()).into()
}

pub fn from_bytes(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).into()
}

/// Runs `write`, in which a file that outgrows the process's limit is only an error, as on a full disk.
///
/// The system sends `SIGXFSZ` to the thread that writes, so we hold it back and take it. The program's
/// own handling of it stays as it is.
pub fn without_size_signal<T>(write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    // SAFETY: A set of zeros is empty, and the pointers are to locals.
    let (signal, before) = unsafe {
        let (mut signal, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigaddset(&mut signal, libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signal, &mut before);
        (signal, before)
    };
    let result = write();
    let is_raised = matches!(&result, Err(error) if error.kind() == io::ErrorKind::FileTooLarge);
    // SAFETY: The pointers are to locals, or null where that is allowed. A time of zeros is none.
    unsafe {
        if is_raised {
            libc::sigtimedwait(&signal, ptr::null_mut(), &mem::zeroed());
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
    }
    result
}
