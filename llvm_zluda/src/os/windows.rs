//! Windows: LLVM is a DLL beside ours, loaded when it is first needed.
//!
//! The launcher puts the driver into every process that it reaches. Were LLVM linked in, each of
//! them would run its static constructors, and under the loader's lock.

use std::arch::global_asm;
use std::ffi::{CStr, c_void};
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use zluda_win32::Module;

use super::LoadError;

/// LLVM's `LLVM-C.dll`, under a name that no program's own LLVM has.
const FILE: &str = "zluda_llvm.dll";
const FUNCTIONS: &[&CStr] = include!(concat!(env!("OUT_DIR"), "/functions.rs"));

static TABLE: [AtomicPtr<c_void>; FUNCTIONS.len()] =
    [const { AtomicPtr::new(unbound as *mut c_void) }; _];

global_asm!(include_str!(concat!(env!("OUT_DIR"), "/jumps.s")), table = sym TABLE);

/// Comes before any call of LLVM.
pub fn load_llvm() -> Result<(), LoadError> {
    static LOADED: LazyLock<Result<(), LoadError>> = LazyLock::new(bind);
    LOADED.clone()
}

fn bind() -> Result<(), LoadError> {
    let own_path = Module::pin_own().and_then(Module::path);
    let path = own_path.map_err(|error| LoadError(error.to_string()))?;
    let path = path.with_file_name(FILE);
    let failure = |reason: &str| LoadError(format!("{}: {reason}", path.display()));
    // SAFETY: The file is part of our installation.
    let llvm = unsafe { Module::load(&path) }.map_err(|error| failure(&error.to_string()))?;
    if llvm.export(c"LLVMInitializeAMDGPUTarget").is_none() {
        return Err(failure("it was built without the AMDGPU target"));
    }
    for (name, entry) in FUNCTIONS.iter().zip(&TABLE) {
        if let Some(function) = llvm.export(name) {
            entry.store(function, Ordering::Relaxed);
        }
    }
    Ok(())
}

/// Stands for the functions that the DLL lacks. We call none of them, and could not guess a result.
extern "C" fn unbound() -> ! {
    let _ = writeln!(io::stderr(), "zluda: {FILE} lacks a function of LLVM");
    std::process::abort()
}
