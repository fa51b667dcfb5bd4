//! Puts our DLLs into a Windows process that has not yet run. Elsewhere this crate is empty.
//!
//! Detours adds them to the front of the program's import table, in the process's memory. The loader
//! looks for a DLL's name among the loaded ones before it searches any folder. So every later import
//! of `nvcuda.dll` gets ours, even those that are bound before any hook could be in place.

#![cfg(windows)]

use std::ffi::{CString, c_char};
use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::path::{Path, PathBuf};

use detours_sys2 as _;
use windows_sys::Win32::Foundation::{FALSE, HANDLE};
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;
use windows_sys::Win32::System::Threading::IsWow64Process;
use windows_sys::core::BOOL;
use zluda_win32::{from_wide_call, to_narrow, to_wide};

// detours-sys2 builds this, but does not declare it.
unsafe extern "system" {
    fn DetourUpdateProcessWithDll(process: HANDLE, dlls: *const *const c_char, count: u32) -> BOOL;
}

pub const DRIVER: &str = "nvcuda.dll";
/// NVIDIA's libraries, for which we have files of the same names.
pub const REPLACED: [&str; 2] = [DRIVER, "nvml.dll"];
/// In the order of their initialisation.
pub const INJECTED: [&str; 3] = ["zluda_redirect.dll", REPLACED[0], REPLACED[1]];

/// A folder of ours, and the `nvcuda.dll` to use with it.
pub struct Installation {
    pub folder: PathBuf,
    /// Whether that is the tracer, which lies in [`Self::TRACER_FOLDER`].
    pub is_tracing: bool,
}

impl Installation {
    pub const TRACER_FOLDER: &str = "dump";

    /// Where one of [`INJECTED`] is.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.path_from(&self.folder, file)
    }

    /// As [`Self::path_of`], with another spelling of the folder.
    fn path_from(&self, folder: &Path, file: &str) -> PathBuf {
        match self.is_tracing && file == DRIVER {
            true => folder.join(Self::TRACER_FOLDER).join(file),
            false => folder.join(file),
        }
    }
}

/// The launcher's exit code for a fault of the installation.
pub const INSTALLATION_FAULT: u8 = 125;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is a 32-bit program, and only 64-bit ones can use our driver")]
    Is32Bit,
    #[error(
        "{0} has letters that Windows cannot import a DLL by; \
         move the installation to a folder whose path is in ASCII"
    )]
    UnspellableFolder(PathBuf),
    #[error("our DLLs cannot be added to its process: {0}")]
    Refused(io::Error),
}

/// Has a suspended `process` load the installation's DLLs before any other.
pub fn inject(process: BorrowedHandle, installation: &Installation) -> Result<(), Error> {
    let process = process.as_raw_handle();
    let refused = || Error::Refused(io::Error::last_os_error());

    let mut is_32_bit = FALSE;
    // SAFETY: The handle is open, and the pointer is to a local.
    if unsafe { IsWow64Process(process, &mut is_32_bit) } == FALSE {
        return Err(refused());
    }
    if is_32_bit != FALSE {
        return Err(Error::Is32Bit);
    }

    let names = import_names(installation)
        .ok_or_else(|| Error::UnspellableFolder(installation.folder.clone()))?;
    let names = Vec::from_iter(names.iter().map(|name| name.as_ptr()));
    // SAFETY: The handle is open, and the array holds that many C strings.
    match unsafe { DetourUpdateProcessWithDll(process, names.as_ptr(), names.len() as u32) } {
        FALSE => Err(refused()),
        _ => Ok(()),
    }
}

/// An import table holds narrow text, which a process reads in its own code page. All of those agree
/// on ASCII, so that is the first choice.
fn import_names(installation: &Installation) -> Option<Vec<CString>> {
    let folder = installation.folder.as_path();
    let short = short_path(folder);
    let spellings = [Some(folder), short.as_deref()].into_iter().flatten();
    let in_ascii = spellings.clone().filter(|it| it.as_os_str().is_ascii());
    in_ascii.chain(spellings).find_map(|folder| {
        let narrow = |file| to_narrow(installation.path_from(folder, file).as_os_str());
        INJECTED.into_iter().map(narrow).collect()
    })
}

/// The path in 8.3 names, where its volume keeps them.
fn short_path(path: &Path) -> Option<PathBuf> {
    let path = to_wide(path);
    // SAFETY: The path ends in NUL, and the buffer comes with its length.
    let short = from_wide_call(|text, len| unsafe { GetShortPathNameW(path.as_ptr(), text, len) });
    short.ok().map(PathBuf::from)
}
