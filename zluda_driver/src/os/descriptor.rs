//! File descriptors that carry memory or a few bytes to another process. Only Linux has them.

use std::ffi::c_int;
use std::io;

pub const HAS_DESCRIPTORS: bool = cfg!(target_os = "linux");

/// The caller owns the result.
#[cfg(target_os = "linux")]
pub fn descriptor_holding(bytes: &[u8]) -> io::Result<c_int> {
    use std::io::Write;
    use std::os::fd::{FromRawFd, IntoRawFd};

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
#[cfg(target_os = "linux")]
pub fn read_descriptor<const N: usize>(descriptor: c_int) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    // SAFETY: The buffer has that size, and the kernel checks the descriptor.
    let count = unsafe { libc::pread(descriptor, bytes.as_mut_ptr().cast(), N, 0) };
    (usize::try_from(count) == Ok(N)).then_some(bytes)
}

/// The size of the memory behind a descriptor. A DMA buffer tells it only in this way.
#[cfg(target_os = "linux")]
pub fn descriptor_size(descriptor: c_int) -> Option<usize> {
    // SAFETY: The kernel checks the descriptor.
    usize::try_from(unsafe { libc::lseek(descriptor, 0, libc::SEEK_END) }).ok()
}

#[cfg(not(target_os = "linux"))]
pub fn descriptor_size(_: c_int) -> Option<usize> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn descriptor_holding(_: &[u8]) -> io::Result<c_int> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
pub fn read_descriptor<const N: usize>(_: c_int) -> Option<[u8; N]> {
    None
}
