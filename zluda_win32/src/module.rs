//! The programs and DLLs that are loaded in this process.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::*;
use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

use crate::{from_wide_call, to_wide};

/// A module that stays loaded until the process ends.
#[derive(Clone, Copy)]
pub struct Module(HMODULE);

// SAFETY: The handle is an address that is valid in the whole process.
unsafe impl Send for Module {}
// SAFETY: As above.
unsafe impl Sync for Module {}

impl Module {
    /// The DLL or program that this code is linked into. `FreeLibrary` no longer unloads it.
    pub fn pin_own() -> io::Result<Self> {
        let address = Self::pin_own as *const u16;
        // SAFETY: With this flag, the name is an address that is only compared.
        unsafe { Self::pin(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address) }
    }

    /// A module that is already loaded.
    pub fn pin_loaded(name: &str) -> io::Result<Self> {
        // SAFETY: The name ends in NUL.
        unsafe { Self::pin(0, to_wide(name).as_ptr()) }
    }

    unsafe fn pin(flags: u32, name: *const u16) -> io::Result<Self> {
        let (flags, mut handle) = (flags | GET_MODULE_HANDLE_EX_FLAG_PIN, ptr::null_mut());
        // SAFETY: The caller vouches for the name, and the other pointer is to a local.
        unsafe { GetModuleHandleExW(flags, name, &mut handle) };
        Self::or_last_error(handle)
    }

    /// Loads the DLL at an absolute path, or a system DLL by its bare name. The DLLs that it needs
    /// come from its own folder or the system's, and never from the working folder or `PATH`.
    ///
    /// # Safety
    ///
    /// This runs the DLL's initialisers.
    pub unsafe fn load(path: &Path) -> io::Result<Self> {
        let folders = match path.is_absolute() {
            true => LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32,
            false => LOAD_LIBRARY_SEARCH_SYSTEM32,
        };
        let path = to_wide(path);
        // SAFETY: The path ends in NUL, and the caller trusts the DLL.
        Self::or_last_error(unsafe { LoadLibraryExW(path.as_ptr(), ptr::null_mut(), folders) })
    }

    fn or_last_error(handle: HMODULE) -> io::Result<Self> {
        match handle.is_null() {
            true => Err(io::Error::last_os_error()),
            false => Ok(Self(handle)),
        }
    }

    pub fn handle(self) -> HMODULE {
        self.0
    }

    /// The module's file, as the loader opened it.
    pub fn path(self) -> io::Result<PathBuf> {
        // SAFETY: The module is loaded, and the buffer comes with its length.
        let path = from_wide_call(|text, len| unsafe { GetModuleFileNameW(self.0, text, len) });
        path.map(PathBuf::from)
    }

    pub fn export(self, name: &CStr) -> Option<*mut c_void> {
        // SAFETY: The module is loaded, and the name ends in NUL.
        let function = unsafe { GetProcAddress(self.0, name.as_ptr().cast()) };
        function.map(|function| function as *mut c_void)
    }
}

/// `System32`.
pub fn system_folder() -> io::Result<PathBuf> {
    // SAFETY: The buffer comes with its length.
    from_wide_call(|text, len| unsafe { GetSystemDirectoryW(text, len) }).map(PathBuf::from)
}
