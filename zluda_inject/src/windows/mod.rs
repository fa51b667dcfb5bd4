//! On Windows we start the program suspended, inject our DLLs, and stand in for it until it ends.

mod command_line;
mod image;
mod process;

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

use windows_sys::Win32::Foundation::{
    STATUS_DLL_INIT_FAILED, STATUS_DLL_NOT_FOUND, STATUS_ENTRYPOINT_NOT_FOUND,
    STATUS_INVALID_IMAGE_FORMAT, STATUS_ORDINAL_NOT_FOUND,
};
use zluda_findings::Printable;
use zluda_injector::{DRIVER, INJECTED, Installation, inject};

use crate::dump::Dump;
use crate::error::{Error, say};
use crate::keep_ptx;
use process::Suspended;
pub use process::wait_for;

/// The driver loads this only when it first compiles, which is late to learn that it is missing.
const COMPILER: &str = "zluda_llvm.dll";

/// Returns only on failure, since an `ExitCode` cannot hold the program's 32 bits.
pub fn run(
    program: &OsStr,
    arguments: &[OsString],
    dump: Option<&Dump>,
) -> Result<ExitCode, Error> {
    let installation = installation(dump.is_some())?;
    let driver = installation.folder.join(DRIVER);
    for (name, value) in dump.iter().flat_map(|dump| dump.variables(&driver)) {
        // SAFETY: On Windows this is always sound.
        unsafe { env::set_var(name, value) };
    }
    for (name, value) in keep_ptx::variables() {
        // SAFETY: On Windows this is always sound.
        unsafe { env::set_var(name, value) };
    }

    let not_started = |error| Error::Start(program.into(), error);
    let not_injected = |error| Error::Injection(program.into(), error);
    let command_line = command_line::last_words(1 + arguments.len());
    let process = Suspended::start(command_line).map_err(|error| {
        // A system that runs no 32-bit programs gives only a vague error.
        match image::is_32_bit_program(program) {
            true => not_injected(zluda_injector::Error::Is32Bit),
            false => not_started(error),
        }
    })?;
    inject(process.handle(), &installation).map_err(not_injected)?;

    let code = process.run().map_err(not_started)?.cast_signed();
    if let Some(reason) = loader_failure(code) {
        let program = Printable(program.display());
        say(format_args!(
            "Windows could not load {program} with our DLLs: {reason}"
        ));
    }
    std::process::exit(code)
}

/// Our folder, once it is known to be whole. Links to this program are followed.
fn installation(is_tracing: bool) -> Result<Installation, Error> {
    let mut folder = env::current_exe().map_err(Error::OwnPath)?;
    if let Ok(target) = folder.read_link() {
        folder.set_file_name(target);
    }
    folder.pop();
    let installation = Installation { folder, is_tracing };
    let loaded_later = [DRIVER, COMPILER].map(|file| installation.folder.join(file));
    for path in INJECTED
        .map(|file| installation.path_of(file))
        .into_iter()
        .chain(loaded_later)
    {
        if !path.is_file() {
            return Err(Error::MissingLibrary(path));
        }
        if !image::is_64_bit_dll(&path) {
            return Err(Error::DamagedLibrary(path));
        }
    }
    Ok(installation)
}

/// The loader ends a process with these codes before the program runs, and may say nothing.
fn loader_failure(exit_code: i32) -> Option<&'static str> {
    Some(match exit_code {
        STATUS_DLL_NOT_FOUND => "a DLL is missing",
        STATUS_INVALID_IMAGE_FORMAT => "a DLL is damaged, or for another processor",
        STATUS_ENTRYPOINT_NOT_FOUND | STATUS_ORDINAL_NOT_FOUND => "a DLL lacks a function",
        STATUS_DLL_INIT_FAILED => "a DLL failed to start",
        _ => return None,
    })
}
