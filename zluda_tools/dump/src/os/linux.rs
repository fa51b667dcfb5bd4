//! Linux: the loader knows us as `libcuda.so.1`, through a link in the folder `dump`.

use std::cell::Cell;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use libloading::Library;

thread_local! {
    /// Zero until it is asked for, which takes a system call.
    static THREAD_ID: Cell<u32> = const { Cell::new(0) };
}

pub fn our_driver(tracer: &Path) -> Option<PathBuf> {
    Some(tracer.canonicalize().ok()?.with_file_name("libcuda.so.1"))
}

/// # Safety
///
/// This runs the library's initialisers.
pub unsafe fn open_driver(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: The caller trusts the library.
    unsafe { Library::new(path) }
}

/// As debuggers and `ps` show it.
pub fn thread_id() -> u32 {
    if THREAD_ID.get() == 0 {
        // SAFETY: This has no preconditions.
        THREAD_ID.set(unsafe { libc::gettid() }.cast_unsigned());
    }
    THREAD_ID.get()
}

/// Runs `handler` in the child of each later `fork`.
pub fn in_forked_child(handler: extern "C" fn()) {
    extern "C" fn forget_thread_id() {
        THREAD_ID.set(0);
    }

    // SAFETY: This library is never unloaded, so the handlers stay valid.
    unsafe {
        libc::pthread_atfork(None, None, Some(forget_thread_id));
        libc::pthread_atfork(None, None, Some(handler));
    }
}

/// Elsewhere a store to a mapped page can need new room on the disk, and be killed for want of it.
pub fn overwrites_in_place(file: &File) -> bool {
    const BCACHEFS: u32 = 0xca45_1a4e;
    const BTRFS: u32 = 0x9123_683e;
    const NILFS: u32 = 0x3434;
    const ZFS: u32 = 0x2fc1_2fc1;
    // SAFETY: `statfs` holds only integers, and the descriptor is open.
    unsafe {
        let mut system: libc::statfs = std::mem::zeroed();
        libc::fstatfs(file.as_raw_fd(), &mut system) == 0
            && ![BCACHEFS, BTRFS, NILFS, ZFS].contains(&(system.f_type as u32))
    }
}
