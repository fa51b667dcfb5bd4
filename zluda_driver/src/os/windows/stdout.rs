//! The `stdout` of Windows' shared C runtime, so that what kernels print keeps its place among the
//! output of a program that uses it. The runtime that we are linked with has a buffer of its own.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::sync::LazyLock;
use std::{mem, ptr};

use zluda_win32::Module;

use crate::os::PrintfValue;

type File = *mut c_void;
/// On x86-64, a `va_list` points to one word for each argument.
type VaList = *const u64;
type InvalidParameterHandler =
    Option<extern "C" fn(*const u16, *const u16, *const u16, c_uint, usize)>;

const STDOUT: c_uint = 1;
/// `_CRT_INTERNAL_PRINTF_STANDARD_ROUNDING`, which programs have by default.
const PRINTF_OPTIONS: u64 = 1 << 5;

macro_rules! runtime {
    ($($name:ident: $symbol:literal fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        struct Runtime {
            $($name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        static RUNTIME: LazyLock<Option<Runtime>> = LazyLock::new(|| {
            // SAFETY: The library is part of Windows, and these are the signatures in its headers.
            unsafe {
                let library = Module::load(Path::new("ucrtbase.dll")).ok()?;
                Some(Runtime {
                    $($name: mem::transmute::<
                        *mut c_void,
                        unsafe extern "C" fn($($parameter),*) $(-> $result)?,
                    >(library.export($symbol)?),)*
                })
            }
        });
    };
}

runtime! {
    stream: c"__acrt_iob_func" fn(c_uint) -> File;
    lock: c"_lock_file" fn(File);
    unlock: c"_unlock_file" fn(File);
    write: c"fwrite" fn(*const u8, usize, usize, File) -> usize;
    print: c"__stdio_common_vfprintf" fn(u64, File, *const c_char, *const c_void, VaList) -> c_int;
    flush: c"fflush" fn(File) -> c_int;
    swap_handler: c"_set_thread_local_invalid_parameter_handler"
        fn(InvalidParameterHandler) -> InvalidParameterHandler;
}

/// Keeps other threads' output out until it is dropped, and then flushes.
pub struct Stdout(Option<Locked>);

struct Locked {
    runtime: &'static Runtime,
    file: File,
    programs_handler: InvalidParameterHandler,
}

impl Stdout {
    pub fn lock() -> Self {
        // Without a handler the runtime ends the process, if the stream is in a wide mode, for one.
        extern "C" fn carry_on(_: *const u16, _: *const u16, _: *const u16, _: c_uint, _: usize) {}

        // SAFETY: The runtime keeps its standard streams valid.
        Self(RUNTIME.as_ref().map(|runtime| unsafe {
            let file = (runtime.stream)(STDOUT);
            (runtime.lock)(file);
            Locked {
                runtime,
                file,
                programs_handler: (runtime.swap_handler)(Some(carry_on)),
            }
        }))
    }

    pub fn write(&mut self, text: &[u8]) {
        if let Some(Locked { runtime, file, .. }) = self.0 {
            // SAFETY: The stream is valid, and the range is the slice's.
            unsafe { (runtime.write)(text.as_ptr(), 1, text.len(), file) };
        }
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
        let value = match value {
            PrintfValue::Int(value) => value as u64,
            PrintfValue::LongLong(value) => value as u64,
            PrintfValue::Double(value) => value.to_bits(),
            PrintfValue::Pointer(value) => value as u64,
            PrintfValue::String(value) => value.as_ptr() as u64,
        };
        let arguments = [width as u64, precision as u64, value];
        // This runtime refuses POSIX's flag for grouping digits.
        let mut format = format.to_bytes_with_nul().to_vec();
        format.retain(|&c| c != b'\'');
        if let Some(Locked { runtime, file, .. }) = self.0 {
            let (format, locale) = (format.as_ptr().cast(), ptr::null());
            // SAFETY: The caller vouches for the format.
            unsafe { (runtime.print)(PRINTF_OPTIONS, file, format, locale, arguments.as_ptr()) };
        }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // SAFETY: This thread locked the stream.
        unsafe {
            (self.runtime.flush)(self.file);
            (self.runtime.swap_handler)(self.programs_handler);
            (self.runtime.unlock)(self.file);
        }
    }
}
