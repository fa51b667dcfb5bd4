//! Injects our DLLs into each process that this one starts.
//!
//! `CreateProcess`, `CreateProcessAsUser`, `WinExec`, `ShellExecute` and the C library's `system` and
//! `spawn` all end in `CreateProcessInternalW`.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::BorrowedHandle;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::{FALSE, GetLastError, SetLastError};
use windows_sys::Win32::System::Threading::{CREATE_SUSPENDED, PROCESS_INFORMATION, ResumeThread};
use windows_sys::core::BOOL;
use zluda_injector::{Error, Installation, inject};

use crate::hook::{Hook, Transaction};
use crate::report;

/// A parameter that we only pass on.
type Opaque = *const c_void;
type Create = unsafe extern "system" fn(
    token: Opaque,
    program: Opaque,
    command_line: Opaque,
    process_attributes: Opaque,
    thread_attributes: Opaque,
    inherit_handles: BOOL,
    flags: u32,
    environment: Opaque,
    working_folder: Opaque,
    startup: Opaque,
    child: *mut PROCESS_INFORMATION,
    new_token: Opaque,
) -> BOOL;

// SAFETY: These are the parameters of `CreateProcessAsUserW` and one more, as since Windows XP.
static CREATE: Hook<Create> = unsafe { Hook::new("kernelbase.dll", c"CreateProcessInternalW") };
static INSTALLATION: OnceLock<Installation> = OnceLock::new();

pub fn inject_from(installation: Installation, transaction: &Transaction) -> io::Result<()> {
    INSTALLATION.get_or_init(|| installation);
    transaction.attach(&CREATE, create)
}

unsafe extern "system" fn create(
    token: Opaque,
    program: Opaque,
    command_line: Opaque,
    process_attributes: Opaque,
    thread_attributes: Opaque,
    inherit_handles: BOOL,
    flags: u32,
    environment: Opaque,
    working_folder: Opaque,
    startup: Opaque,
    child: *mut PROCESS_INFORMATION,
    new_token: Opaque,
) -> BOOL {
    // SAFETY: The arguments are the caller's. After a success, `child` holds two open handles.
    unsafe {
        let created = CREATE.original()(
            token,
            program,
            command_line,
            process_attributes,
            thread_attributes,
            inherit_handles,
            flags | CREATE_SUSPENDED,
            environment,
            working_folder,
            startup,
            child,
            new_token,
        );
        if created != FALSE {
            let (last_error, child) = (GetLastError(), *child);
            redirect(
                BorrowedHandle::borrow_raw(child.hProcess),
                child.dwProcessId,
            );
            if flags & CREATE_SUSPENDED == 0 {
                ResumeThread(child.hThread);
            }
            SetLastError(last_error);
        }
        created
    }
}

/// Most children have no use for CUDA, so one that cannot be redirected runs as it would without us.
fn redirect(process: BorrowedHandle, id: u32) {
    let Some(installation) = INSTALLATION.get() else {
        return;
    };
    match inject(process, installation) {
        Ok(()) | Err(Error::Is32Bit) => {}
        Err(error) => report(format_args!(
            "process {id} runs without our driver: {error}"
        )),
    }
}
