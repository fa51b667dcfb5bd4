//! Linux: pages from `mmap`, which are shared through memory files.

use std::{
    fs::File,
    os::{
        fd::{AsRawFd, FromRawFd, IntoRawFd},
        unix::fs::MetadataExt,
    },
    ptr,
};

use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_NONE, c_int};

const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;
const UNBACKED: c_int = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// A range of the host's address space. Many threads may access it, so only through raw pointers.
pub struct Pages {
    start: usize,
    len: usize,
}

impl Pages {
    /// What all offsets and lengths are multiples of.
    pub const GRANULARITY: usize = 4096;

    /// Addresses that nothing else will get, at `hint` if that is free. They cannot be accessed.
    pub fn inaccessible(hint: u64, len: usize) -> Option<Self> {
        Self::map(hint as usize, len, PROT_NONE, UNBACKED, -1)
    }

    /// Zeroed memory that [`show`](Self::show) can put at further addresses.
    pub fn showable(len: usize) -> Option<Self> {
        Self::map(
            0,
            len,
            READ_WRITE,
            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE,
            -1,
        )
    }

    fn map(hint: usize, len: usize, protection: c_int, flags: c_int, file: c_int) -> Option<Self> {
        let hint = ptr::without_provenance_mut(hint);
        // SAFETY: without `MAP_FIXED` no mapping is replaced.
        let start = unsafe { libc::mmap(hint, len, protection, flags, file, 0) };
        (start != libc::MAP_FAILED).then(|| Self {
            start: start.expose_provenance(),
            len,
        })
    }

    pub fn start(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.start)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes the first `len` bytes of `source` appear at `offset` too.
    pub fn show(&self, offset: usize, source: &Self, len: usize) -> Option<()> {
        let place = self.place(offset, len).filter(|_| len <= source.len)?;
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: only our own pages are replaced, and an old size of zero leaves the source alone.
        let shown = unsafe { libc::mremap(source.start().cast(), 0, len, flags, place) };
        (shown != libc::MAP_FAILED).then_some(())
    }

    /// Undoes `show`. The pages stay accessible, so a kernel that still uses them harms nothing.
    pub fn hide(&self, offset: usize, len: usize) -> Option<()> {
        let (place, flags) = (self.place(offset, len)?, UNBACKED | libc::MAP_FIXED);
        // SAFETY: only our own pages are replaced.
        let hidden = unsafe { libc::mmap(place, len, READ_WRITE, flags, -1, 0) };
        (hidden != libc::MAP_FAILED).then_some(())
    }

    fn place(&self, offset: usize, len: usize) -> Option<*mut libc::c_void> {
        (offset.checked_add(len)? <= self.len).then(|| self.start().wrapping_add(offset).cast())
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: mapped in `map`, and this is the last use.
        unsafe { libc::munmap(self.start().cast(), self.len) };
    }
}

/// Memory that another process of the same user can open by its name, while this value lives.
pub struct SharedPages {
    pub pages: Pages,
    pub name: SharedName,
    file: File,
}

/// The process, its descriptor, and the inode, which tells if the descriptor has been reused.
pub type SharedName = [u64; 3];

impl SharedPages {
    pub fn create(len: usize) -> Option<Self> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"zluda-sim".as_ptr(), libc::MFD_CLOEXEC) };
        // SAFETY: the descriptor is new, so it has no other owner.
        let file = (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor) })?;
        zluda_files::without_size_signal(|| file.set_len(len as u64)).ok()?;
        Self::map(file)
    }

    pub fn open([process, descriptor, inode]: SharedName) -> Option<Self> {
        let path = format!("/proc/{process}/fd/{descriptor}");
        let target = std::fs::read_link(&path).ok()?;
        target.to_str()?.contains("memfd:zluda-sim").then_some(())?;
        let file = File::options().read(true).write(true).open(path).ok()?;
        Self::map(file).filter(|shared| shared.name[2] == inode)
    }

    /// A new descriptor, which the caller owns.
    pub fn to_descriptor(&self) -> Option<c_int> {
        Some(self.file.try_clone().ok()?.into_raw_fd())
    }

    pub fn from_descriptor(descriptor: c_int) -> Option<Self> {
        let metadata = std::fs::metadata(format!("/proc/self/fd/{descriptor}")).ok()?;
        Self::open([std::process::id().into(), descriptor as u64, metadata.ino()])
    }

    fn map(file: File) -> Option<Self> {
        let (metadata, descriptor) = (file.metadata().ok()?, file.as_raw_fd());
        Some(Self {
            pages: Pages::map(
                0,
                metadata.len() as usize,
                READ_WRITE,
                MAP_SHARED,
                descriptor,
            )?,
            name: [std::process::id().into(), descriptor as u64, metadata.ino()],
            file,
        })
    }
}
