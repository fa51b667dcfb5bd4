//! Windows: what the system knows of the process.

mod descriptor;
mod stdout;

pub use descriptor::*;
pub use stdout::Stdout;

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> bool;
}

/// Holds nothing: names could be looked up only under the loader's lock, where that is not safe.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostStack;

impl HostStack {
    pub fn capture() -> Self {
        Self
    }

    pub fn frames(&self) -> Vec<zluda_findings::Frame> {
        Vec::new()
    }
}

/// A DLL's exit handlers run when it is detached, which is after the program's.
pub fn after_exit_handlers(handler: extern "C" fn()) {
    super::at_exit(handler);
}

/// The loader keeps this state for us.
pub fn watch_for_exit() {}

/// Whether the DLLs' destructors have begun. Windows has ended all other threads by then, HIP's too.
pub fn is_exiting() -> bool {
    RtlDllShutdownInProgress()
}

/// The calling thread, as the CUDA runtime identifies it.
#[cfg(feature = "runtime-handshake")]
pub fn thread_id() -> u32 {
    // SAFETY: This has no preconditions.
    unsafe { windows_sys::Win32::System::Threading::GetCurrentThreadId() }
}

/// Windows has no `fork`.
pub fn in_forked_child(_handler: extern "C" fn()) {}
