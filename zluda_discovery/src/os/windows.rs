//! Windows: where libraries are.

use std::env;
use std::path::{Path, PathBuf};

use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use zluda_win32::{Module, system_folder};

/// Names the folder in which HIP is installed.
pub const HIP_ROOT: &str = "HIP_PATH";

/// Where HIP may be, best first. The graphics driver puts the one that suits it in the system folder.
pub fn hip_libraries() -> Vec<PathBuf> {
    let sdk = env::var_os(HIP_ROOT).map(|root| Path::new(&root).join("bin"));
    let folders = system_folder().into_iter().chain(sdk);
    folders
        // A relative path would load code from the current folder.
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| ["amdhip64_7.dll", "amdhip64_6.dll"].map(|name| folder.join(name)))
        .collect()
}

/// # Safety
///
/// This runs the library's initialisers.
pub unsafe fn open_library(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // HIP will call us from its threads, and so `FreeLibrary` must leave us loaded.
    let _ = Module::pin_own();
    // SAFETY: The caller trusts the library. The flag has its own folder searched for what it needs.
    unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Into::into)
}

/// The file of this library, as the loader opened it.
pub fn own_path() -> Option<PathBuf> {
    Module::pin_own().and_then(Module::path).ok()
}
