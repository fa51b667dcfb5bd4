//! Windows: libraries, processes and the `stdout` of the shared C runtime.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::{self, File};
use std::os::windows::io::{IntoRawHandle, RawHandle};
use std::path::Path;
use std::process::ExitStatus;
use std::ptr;
use std::sync::LazyLock;

use libloading::Library;
use object::Object;
use windows_sys::Win32::Foundation::STATUS_STACK_BUFFER_OVERRUN;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// Names the folder in which HIP is installed.
pub const HIP_ROOT: &str = "HIP_PATH";

/// Puts `library` where HIP of that major version would be under `root`.
pub fn install_as_hip(library: &Path, version: u32, root: &Path) {
    fs::create_dir(root.join("bin")).unwrap();
    fs::copy(library, root.join(format!("bin/amdhip64_{version}.dll"))).unwrap();
}

pub fn exported_names(library: &Path) -> Vec<String> {
    let bytes = fs::read(library).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let exports = file.exports().unwrap().map(Result::unwrap);
    let names = exports.map(|it| it.name().into_name().unwrap().to_vec());
    names.map(|it| String::from_utf8(it).unwrap()).collect()
}

/// Rust's own `exit` would skip the C library's exit handlers.
pub fn exit(code: i32) -> ! {
    // SAFETY: The handlers are the test's own.
    unsafe { libc::exit(code) }
}

/// `abort` gives the code of every fail-fast exit.
pub fn was_aborted(status: ExitStatus) -> bool {
    status.code() == Some(STATUS_STACK_BUFFER_OVERRUN)
}

pub fn resident_bytes() -> usize {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: The structure comes with its size.
    let succeeded = unsafe { GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size) };
    assert_ne!(succeeded, 0);
    counters.WorkingSetSize
}

/// # Safety
///
/// `F` must be the function's type.
unsafe fn c_function<F: Copy>(name: &str) -> F {
    // SAFETY: The library is part of Windows.
    static RUNTIME: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new("ucrtbase.dll") }.unwrap());
    // SAFETY: The caller vouches for the type.
    *unsafe { RUNTIME.get::<F>(name) }.unwrap()
}

/// In binary mode, so that a line ends as it does elsewhere.
pub fn send_c_stdout_to(file: &File) {
    // SAFETY: These are the types in `io.h`, and the runtime gets a handle of its own.
    unsafe {
        let open: extern "C" fn(RawHandle, c_int) -> c_int = c_function("_open_osfhandle");
        let duplicate: extern "C" fn(c_int, c_int) -> c_int = c_function("_dup2");
        let descriptor = open(file.try_clone().unwrap().into_raw_handle(), 0);
        assert_eq!(duplicate(descriptor, 1), 0);
    }
}

/// Leaves the line in the C library's buffer.
pub fn c_puts(line: &CStr) {
    // SAFETY: This is the type in `stdio.h`, and the line ends in NUL.
    unsafe { c_function::<extern "C" fn(*const c_char) -> c_int>("puts")(line.as_ptr()) };
}

pub fn c_flush() {
    // SAFETY: This is the type in `stdio.h`, and null stands for all streams.
    unsafe { c_function::<extern "C" fn(*mut c_void) -> c_int>("fflush")(ptr::null_mut()) };
}

/// What the C library's `printf` makes of a format and its values.
#[macro_export]
macro_rules! c_format {
    ($format:expr $(, $value:expr)*) => {
        $crate::os::format_words($format, &[$($crate::os::word(&$value)),*])
    };
}

/// A value as it lies in a `va_list`.
pub fn word<T: Copy>(value: &T) -> u64 {
    let mut word = 0_u64;
    assert!(size_of::<T>() <= size_of_val(&word));
    // SAFETY: The value fits.
    unsafe { (&raw mut word).cast::<T>().write(*value) };
    word
}

/// # Safety
///
/// The words must suit the format.
pub unsafe fn format_words(format: &CStr, words: &[u64]) -> String {
    type Print = extern "C" fn(u64, *mut u8, usize, *const c_char, usize, *const u64) -> c_int;
    /// The options that `snprintf` has in `stdio.h`: standard truncation and rounding.
    const OPTIONS: u64 = 1 << 1 | 1 << 5;

    // The device's `long` has 64 bits, which here only `long long` has.
    let format = format
        .to_str()
        .unwrap()
        .replace("%ld", "%lld")
        .replace("%lx", "%llx");
    let (format, mut text) = (CString::new(format).unwrap(), [0; 1024]);
    // SAFETY: This is the type in `stdio.h`, and the caller vouches for the words.
    let print: Print = unsafe { c_function("__stdio_common_vsprintf") };
    let len = print(
        OPTIONS,
        text.as_mut_ptr(),
        text.len(),
        format.as_ptr(),
        0,
        words.as_ptr(),
    );
    String::from_utf8(text[..len as usize].to_vec()).unwrap()
}
