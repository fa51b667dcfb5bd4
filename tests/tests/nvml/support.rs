//! Every function of the library that cargo built, and short forms of a call.

#![allow(non_snake_case, clippy::too_many_arguments)]

pub use std::ffi::*;
use std::path::PathBuf;
pub use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::{Library, library_filename};
pub use nvml_sys::*;
use zluda_tests::isolated;

/// The result of a call. Tests pass pointers that are null or valid, and any handle.
macro_rules! code {
    ($call:expr) => {{
        #[allow(unused_unsafe, clippy::undocumented_unsafe_blocks)]
        let code = unsafe { $call };
        code
    }};
}

macro_rules! gives {
    ($call:expr, $expected:expr) => {
        assert_eq!(code!($call), $expected, "{}", stringify!($call))
    };
}

/// Asserts that a call of NVML or of the driver succeeds.
macro_rules! ok {
    ($call:expr) => {
        gives!($call.0, 0)
    };
}

/// What a call that must succeed stores through `$out`.
macro_rules! get {
    (|$out:ident| $call:expr) => {{
        let mut value = code!(std::mem::zeroed());
        let $out = &raw mut value;
        ok!($call);
        value
    }};
}

/// The string that a call stores in a buffer of 96 bytes.
macro_rules! get_text {
    (|$out:ident| $call:expr) => {{
        let mut buffer = [b'#' as c_char; 96];
        let $out = buffer.as_mut_ptr();
        ok!($call);
        text(&buffer)
    }};
}

pub fn path() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    program.with_file_name(library_filename("nvml"))
}

pub static NVML: LazyLock<Library> = LazyLock::new(|| code!(Library::new(path())).unwrap());

macro_rules! import {
    ($($symbol:ident($($parameter:ident: $type:ty),*);)*) => {
        $(
            #[allow(dead_code)]
            pub unsafe fn $symbol($($parameter: $type),*) -> nvmlReturn_t {
                type Signature = unsafe extern "C" fn($($type),*) -> nvmlReturn_t;
                // SAFETY: The table gives the signature, and the caller keeps the contract.
                unsafe {
                    let function = address_of(stringify!($symbol));
                    std::mem::transmute::<*mut c_void, Signature>(function)($($parameter),*)
                }
            }
        )*

        pub static SYMBOLS: &[&str] = &[$(stringify!($symbol)),*];
    };
}

with_entry_points!(import);

fn address_of(symbol: &str) -> *mut c_void {
    *code!(NVML.get::<*mut c_void>(symbol)).unwrap()
}

pub fn text(field: &[c_char]) -> String {
    let bytes = CStr::from_bytes_until_nul(bytemuck::cast_slice(field));
    bytes.unwrap().to_str().unwrap().to_owned()
}

/// `NVML_STRUCT_VERSION`.
pub fn version<T>(revision: u32) -> u32 {
    size_of::<T>() as u32 | (revision << 24)
}

pub fn device(index: u32) -> nvmlDevice_t {
    get!(|device| nvmlDeviceGetHandleByIndex_v2(index, device))
}

/// Runs `body` in a new process with three software GPUs, and gives what it wrote to stderr.
pub fn fresh(variables: &[(&str, &dyn AsRef<OsStr>)], body: impl FnOnce()) -> String {
    let devices = [
        ("ZLUDA_DEVICE", &"sim" as _),
        ("ZLUDA_SIM_DEVICES", &"gfx1100,gfx1100,gfx1100" as _),
        ("ZLUDA_SYSFS", &"" as _),
    ];
    isolated(&[&devices, variables].concat(), || {
        body();
        Ok(())
    })
}

/// As [`fresh`], with NVML initialised.
pub fn initialised(variables: &[(&str, &dyn AsRef<OsStr>)], body: impl FnOnce()) {
    let stderr = fresh(variables, || {
        ok!(nvmlInit_v2());
        body();
    });
    assert_eq!(stderr, "");
}
