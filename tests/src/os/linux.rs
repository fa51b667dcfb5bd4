//! Linux: libraries, processes and the C library's `stdout`.

use std::ffi::CStr;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::ExitStatus;

use object::{Object, ObjectSymbol};

pub use std::process::exit;

/// Names the folder in which HIP is installed.
pub const HIP_ROOT: &str = "ROCM_PATH";

/// Puts `library` where HIP of that major version would be under `root`.
pub fn install_as_hip(library: &Path, version: u32, root: &Path) {
    fs::create_dir(root.join("lib")).unwrap();
    let hip = root.join(format!("lib/libamdhip64.so.{version}"));
    std::os::unix::fs::symlink(library, hip).unwrap();
}

pub fn exported_names(library: &Path) -> Vec<String> {
    let bytes = fs::read(library).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let defined = file.dynamic_symbols().filter(|it| !it.is_undefined());
    defined.map(|it| it.name().unwrap().to_owned()).collect()
}

pub fn was_aborted(status: ExitStatus) -> bool {
    status.code().is_none()
}

pub fn resident_bytes() -> usize {
    // SAFETY: This only returns the C library's free memory, whose amount depends on timing.
    unsafe { libc::malloc_trim(0) };
    let sizes = fs::read_to_string("/proc/self/statm").unwrap();
    4096 * sizes.split(' ').nth(1).unwrap().parse::<usize>().unwrap()
}

pub fn send_c_stdout_to(file: &File) {
    // SAFETY: The descriptor is open.
    assert_eq!(unsafe { libc::dup2(file.as_raw_fd(), 1) }, 1);
}

/// Leaves the line in the C library's buffer.
pub fn c_puts(line: &CStr) {
    // SAFETY: The line ends in NUL.
    unsafe { libc::puts(line.as_ptr()) };
}

pub fn c_flush() {
    // SAFETY: Null stands for all streams.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// What the C library's `printf` makes of a format and its values.
#[macro_export]
macro_rules! c_format {
    ($format:expr $(, $value:expr)*) => {{
        let mut text = [0_u8; 1024];
        libc::snprintf(text.as_mut_ptr().cast(), text.len(), $format.as_ptr() $(, $value)*);
        std::ffi::CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().to_owned()
    }};
}
