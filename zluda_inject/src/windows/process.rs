//! The program's process, which gets all that ours was given, and does not outlive it.

use std::os::windows::io::{
    AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, HandleOrNull, OwnedHandle,
};
use std::{io, ptr, thread};

use windows_sys::Win32::Foundation::{
    FALSE, HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, TRUE, WAIT_FAILED,
};
use windows_sys::Win32::System::Console::*;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::*;
use windows_sys::core::BOOL;
use zluda_injector::INSTALLATION_FAULT;

/// A process that has not yet run. Dropping this ends it.
pub struct Suspended {
    process: OwnedHandle,
    thread: OwnedHandle,
    /// Ends the process if we are killed.
    _job: Option<OwnedHandle>,
}

impl Suspended {
    /// Windows finds the program as it would have without us.
    pub fn start(command_line: &[u16]) -> io::Result<Self> {
        // SAFETY: The handler may run on any thread at any time.
        check(unsafe { SetConsoleCtrlHandler(Some(leave_to_program), TRUE) })?;
        let mut command_line = [command_line, &[0]].concat();
        let mut child = PROCESS_INFORMATION::default();
        // SAFETY: The command line is writable and ends in NUL, and the other pointers are null or
        // to locals. A success gives two new handles.
        let (process, thread) = unsafe {
            check(CreateProcessW(
                ptr::null(),
                command_line.as_mut_ptr(),
                ptr::null(),
                ptr::null(),
                TRUE,
                CREATE_SUSPENDED,
                ptr::null(),
                ptr::null(),
                &our_startup_info(),
                &mut child,
            ))?;
            [child.hProcess, child.hThread]
                .map(|it| OwnedHandle::from_raw_handle(it))
                .into()
        };
        Ok(Self {
            // A job that we are in may forbid another, which is no reason to refuse the program.
            _job: tie_to_us(&process).ok(),
            process,
            thread,
        })
    }

    pub fn handle(&self) -> BorrowedHandle<'_> {
        self.process.as_handle()
    }

    /// Gives the exit code.
    pub fn run(self) -> io::Result<u32> {
        let (process, mut code) = (self.process.as_raw_handle(), 0);
        // SAFETY: The handles are open, and the pointer is to a local.
        unsafe {
            check((ResumeThread(self.thread.as_raw_handle()) != u32::MAX).into())?;
            check((WaitForSingleObject(process, INFINITE) != WAIT_FAILED).into())?;
            check(GetExitCodeProcess(process, &mut code))?;
        }
        Ok(code)
    }
}

impl Drop for Suspended {
    fn drop(&mut self) {
        let process = self.process.as_raw_handle();
        // SAFETY: The handle is open. A process that has ended is left as it is.
        unsafe {
            if TerminateProcess(process, INSTALLATION_FAULT.into()) != FALSE {
                WaitForSingleObject(process, INFINITE);
            }
        }
    }
}

/// Our window's settings, standard streams and the C library's further descriptors.
fn our_startup_info() -> STARTUPINFOW {
    let mut info = STARTUPINFOW::default();
    // SAFETY: The pointer is to a local.
    unsafe { GetStartupInfoW(&mut info) };
    info.lpReserved = ptr::null_mut();
    // With this flag, one of the streams' fields would be a hot key.
    info.dwFlags = info.dwFlags & !STARTF_USEHOTKEY | STARTF_USESTDHANDLES;
    info.hStdInput = inheritable(STD_INPUT_HANDLE);
    info.hStdOutput = inheritable(STD_OUTPUT_HANDLE);
    info.hStdError = inheritable(STD_ERROR_HANDLE);
    info
}

fn inheritable(stream: STD_HANDLE) -> HANDLE {
    // SAFETY: Where we have no such stream, the second call fails and the program has none either.
    unsafe {
        let handle = GetStdHandle(stream);
        SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        handle
    }
}

/// Makes `process` end when the result is closed. Its children stay free to outlive it.
fn tie_to_us(process: &OwnedHandle) -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | JOB_OBJECT_LIMIT_BREAKAWAY_OK
        | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    // SAFETY: The job's handle is new, and the limits come with their size.
    unsafe {
        let job = HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null()));
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ))?;
        check(AssignProcessToJobObject(
            job.as_raw_handle(),
            process.as_raw_handle(),
        ))?;
        Ok(job)
    }
}

/// Runs a program that needs none of our DLLs, when we have something left to do after it.
pub fn wait_for(mut command: std::process::Command) -> io::Result<i32> {
    // SAFETY: The handler may run on any thread at any time.
    check(unsafe { SetConsoleCtrlHandler(Some(leave_to_program), TRUE) })?;
    // Every process has a code here.
    Ok(command.status()?.code().unwrap_or_default())
}

/// The console sends each event to the program too, which decides whether it ends. Merely ignoring
/// Ctrl-C would be inherited.
extern "system" fn leave_to_program(event: u32) -> BOOL {
    if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        return TRUE;
    }
    // After the other events a return would end us, and with us a program that still cleans up.
    loop {
        thread::park();
    }
}

fn check(succeeded: BOOL) -> io::Result<()> {
    match succeeded {
        FALSE => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
