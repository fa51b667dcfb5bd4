//! Linux: where libraries are.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::Library;

/// Names the folder in which HIP is installed.
pub const HIP_ROOT: &str = "ROCM_PATH";

/// Where HIP may be, best first. A bare name is for the dynamic loader to find.
pub fn hip_libraries() -> Vec<PathBuf> {
    let rocm_path = std::env::var_os(HIP_ROOT).map(PathBuf::from);
    // A relative path would load code from the current folder.
    let chosen = rocm_path.filter(|path| path.is_absolute());
    let folders = chosen.map(|root| root.join("lib")).into_iter();
    folders
        .chain([PathBuf::new(), PathBuf::from("/opt/rocm/lib")])
        .flat_map(|folder| ["libamdhip64.so.7", "libamdhip64.so.6"].map(|name| folder.join(name)))
        .collect()
}

/// # Safety
///
/// This runs the library's initialisers.
pub unsafe fn open_library(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: The caller trusts the library.
    unsafe { Library::new(path) }
}

/// The absolute path of this library, if possible as the dynamic loader opened it.
pub fn own_path() -> Option<PathBuf> {
    // SAFETY: `Dl_info` holds only pointers, which may be null.
    let mut info: libc::Dl_info = unsafe { std::mem::zeroed() };
    // SAFETY: `dladdr` only compares the address, and `info` is writable.
    let found = unsafe { libc::dladdr(own_path as *const c_void, &mut info) };
    if found == 0 || info.dli_fname.is_null() {
        return None;
    }
    // SAFETY: The name is a C string that lives as long as this library.
    let name = unsafe { CStr::from_ptr(info.dli_fname) };
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    match path.is_absolute() {
        true => Some(path.into()),
        // The program may have moved to another folder since.
        false => file_mapped_at(info.dli_fbase.addr()),
    }
}

fn file_mapped_at(start: usize) -> Option<PathBuf> {
    let (maps, start) = (
        std::fs::read("/proc/self/maps").ok()?,
        format!("{start:08x}-"),
    );
    let mut lines = maps.split(|&byte| byte == b'\n');
    let line = lines.find(|line| line.starts_with(start.as_bytes()))?;
    let path = &line[line.iter().position(|&byte| byte == b'/')?..];
    Some(OsStr::from_bytes(path).into())
}
