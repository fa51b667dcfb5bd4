//! Makes NVRTC and nvJitLink keep the PTX in the cubins that they make, by adding `-lineinfo`.
//!
//! This is an audit library (`man rtld-audit`), which the loader tells of each library that it maps.
//! A stand-in under NVIDIA's soname would have to repeat each client's search for the real one, and
//! would be found where NVIDIA's is absent. Here the client finds its library, or none, as ever.
//!
//! - [`compiler`] says which functions take options, and which options need the addition.
//! - [`exports`] points a library's symbols for those functions at a forwarder.
//! - [`forward`] adds the option and calls the real function.

#![cfg(target_os = "linux")]

mod compiler;
mod exports;
mod forward;

use std::ffi::{CStr, OsStr, c_char, c_long, c_uint};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use compiler::Compiler;

/// The start of `struct link_map` in `link.h`.
#[repr(C)]
struct LinkMap {
    base: usize,
    path: *const c_char,
}

#[unsafe(no_mangle)]
extern "C" fn la_version(_newest: c_uint) -> c_uint {
    1
}

/// Runs after a library is mapped, and before any of its symbols is looked up.
#[unsafe(no_mangle)]
extern "C" fn la_objopen(library: &LinkMap, _namespace: c_long, cookie: &mut usize) -> c_uint {
    *cookie = library.base;
    // SAFETY: the loader gives each object a name, which for the program is empty.
    let path = unsafe { CStr::from_ptr(library.path) };
    let path = Path::new(OsStr::from_bytes(path.to_bytes()));
    if let Some(compiler) = Compiler::of_file(path) {
        // If this fails the library works as ever, and the driver explains a cubin without PTX.
        exports::redirect(path, library.base, compiler);
    }
    // We audit no bindings, so they cost nothing.
    0
}

#[unsafe(no_mangle)]
extern "C" fn la_objclose(cookie: &usize) -> c_uint {
    forward::release(*cookie);
    0
}
