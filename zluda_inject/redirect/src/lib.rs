//! `zluda_redirect.dll`: makes a process and its descendants load our libraries in place of
//! NVIDIA's. Elsewhere than on Windows this crate is empty.
//!
//! [`zluda_injector`] has loaded them already, which settles every request by bare name.
//!
//! - [`libraries`] catches the requests that name another folder.
//! - [`children`] injects into each process that this one starts.
//! - [`hook`] puts both in place.

#![cfg(windows)]

mod children;
mod hook;
mod libraries;

use std::ffi::c_void;
use std::fmt::Display;
use std::io::{self, Write};

use detours_sys2::DetourRestoreAfterWith;
use windows_sys::Win32::Foundation::{FALSE, HINSTANCE, TRUE};
use windows_sys::Win32::System::SystemServices::DLL_PROCESS_ATTACH;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
use windows_sys::core::BOOL;
use zluda_injector::{DRIVER, INSTALLATION_FAULT, Installation};
use zluda_win32::Module;

/// This runs under the loader's lock, so it loads nothing, waits for nothing and opens no file.
///
/// It is also the export with ordinal 1, by which Detours imports a DLL.
#[unsafe(no_mangle)]
extern "system" fn DllMain(_: HINSTANCE, reason: u32, _: *mut c_void) -> BOOL {
    if reason == DLL_PROCESS_ATTACH
        && let Err(error) = start()
    {
        report(format_args!("cannot redirect this process: {error}"));
        // Failing alone would end it too, with a dialog that blames the program.
        // SAFETY: None of the program's code has run, so there is nothing to clean up.
        unsafe { TerminateProcess(GetCurrentProcess(), INSTALLATION_FAULT.into()) };
        return FALSE;
    }
    TRUE
}

fn start() -> io::Result<()> {
    // SAFETY: This only puts back the program's headers, which .NET and packers check.
    unsafe { DetourRestoreAfterWith() };
    let mut folder = Module::pin_own()?.path()?;
    folder.pop();
    let installation = Installation {
        folder,
        is_tracing: is_tracer_injected(),
    };
    hook::install(|transaction| {
        libraries::redirect_to(&installation, transaction)?;
        children::inject_from(installation, transaction)
    })
}

/// The loader has mapped all the injected DLLs before it starts the first. Unlike a variable, which
/// our parent may have dropped, they cannot disagree with what it chose.
fn is_tracer_injected() -> bool {
    let folder_of = |module: io::Result<Module>| {
        let path = module.and_then(Module::path).ok()?;
        Some(path.parent()?.to_owned())
    };
    let tracers = folder_of(Module::pin_own()).map(|own| own.join(Installation::TRACER_FOLDER));
    tracers.is_some() && tracers == folder_of(Module::pin_loaded(DRIVER))
}

fn report(message: impl Display) {
    // A closed stderr is not our concern.
    let _ = io::stderr().write_all(format!("zluda_with: {message}\n").as_bytes());
}
