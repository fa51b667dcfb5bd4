//! File descriptors that carry memory or a few bytes to another process.

use std::ffi::c_int;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};

pub const HAS_DESCRIPTORS: bool = true;

/// The caller owns the result.
pub fn descriptor_holding(bytes: &[u8]) -> io::Result<c_int> {
    // SAFETY: The name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"zluda".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: The descriptor is new, so it has no other owner.
    let mut file = unsafe { std::fs::File::from_raw_fd(descriptor) };
    file.write_all(bytes)?;
    Ok(file.into_raw_fd())
}

/// The first `N` bytes behind a descriptor, whose position stays as it is.
pub fn read_descriptor<const N: usize>(descriptor: c_int) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    // SAFETY: The buffer has that size, and the kernel checks the descriptor.
    let count = unsafe { libc::pread(descriptor, bytes.as_mut_ptr().cast(), N, 0) };
    (usize::try_from(count) == Ok(N)).then_some(bytes)
}

/// The size of the memory behind a descriptor. A DMA buffer tells it only in this way.
pub fn descriptor_size(descriptor: c_int) -> Option<usize> {
    // SAFETY: The kernel checks the descriptor.
    usize::try_from(unsafe { libc::lseek(descriptor, 0, libc::SEEK_END) }).ok()
}
