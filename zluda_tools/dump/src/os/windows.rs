//! Windows: the loader knows us as `nvcuda.dll`, a copy in the folder `dump`.

use std::fs::File;
use std::path::{Path, PathBuf};

use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use windows_sys::Win32::System::Threading::GetCurrentThreadId;
use zluda_win32::Module;

use crate::driver::Address;

const DRIVER: &str = "nvcuda.dll";

pub fn our_driver(tracer: &Path) -> Option<PathBuf> {
    let is_the_copy = tracer.file_name()?.eq_ignore_ascii_case(DRIVER);
    let in_installation = if is_the_copy {
        tracer.parent()?
    } else {
        tracer
    };
    Some(in_installation.with_file_name(DRIVER))
}

/// # Safety
///
/// This runs the library's initialisers.
pub unsafe fn open_driver(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // Under the launcher, any request for a DLL of the driver's name would get us.
    let redirection = Module::pin_loaded("zluda_redirect.dll").ok();
    let exempt = redirection.and_then(|it| it.export(c"zluda_exempt_this_thread"));
    // SAFETY: That is the export's signature, and the caller trusts the library.
    unsafe {
        let exempt = exempt.map(|it| Address(it).cast::<extern "system" fn(bool)>());
        exempt.inspect(|exempt| exempt(true));
        let library = Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH);
        exempt.inspect(|exempt| exempt(false));
        library.map(Into::into)
    }
}

pub fn thread_id() -> u32 {
    // SAFETY: This has no preconditions.
    unsafe { GetCurrentThreadId() }
}

/// Windows has no `fork`.
pub fn in_forked_child(_handler: extern "C" fn()) {}

/// Windows reports a failed write of a mapped page to the user, and not to the program.
pub fn overwrites_in_place(_file: &File) -> bool {
    true
}
