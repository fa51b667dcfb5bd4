//! The C library's `stdout`, so that what kernels print keeps its place among the program's output.

use std::ffi::{CStr, c_int, c_void};

use libc::FILE;

use crate::os::PrintfValue;

unsafe extern "C" {
    static mut stdout: *mut FILE;
    fn flockfile(file: *mut FILE);
    fn funlockfile(file: *mut FILE);
}

/// Keeps other threads' output out until it is dropped, and then flushes.
pub struct Stdout(*mut FILE);

impl Stdout {
    pub fn lock() -> Self {
        // SAFETY: The C library keeps `stdout` a valid stream.
        unsafe {
            let file = stdout;
            flockfile(file);
            Self(file)
        }
    }

    pub fn write(&mut self, text: &[u8]) {
        // SAFETY: The stream is valid, and the range is the slice's.
        unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), self.0) };
    }

    /// # Safety
    ///
    /// `format` must take exactly two `int`s and then a value of this type.
    pub unsafe fn print(
        &mut self,
        format: &CStr,
        width: c_int,
        precision: c_int,
        value: PrintfValue,
    ) {
        macro_rules! fprintf {
            ($value:expr) => {
                // SAFETY: The caller vouches for the format.
                unsafe { libc::fprintf(self.0, format.as_ptr(), width, precision, $value) }
            };
        }
        match value {
            PrintfValue::Int(value) => fprintf!(value),
            PrintfValue::LongLong(value) => fprintf!(value),
            PrintfValue::Double(value) => fprintf!(value),
            PrintfValue::Pointer(value) => fprintf!(value as *const c_void),
            PrintfValue::String(value) => fprintf!(value.as_ptr()),
        };
    }
}

impl Drop for Stdout {
    fn drop(&mut self) {
        // SAFETY: This thread locked the stream.
        unsafe {
            libc::fflush(self.0);
            funlockfile(self.0);
        }
    }
}
