//! Windows: pages from `VirtualAlloc`, and views of sections.
//!
//! A view cannot replace a part of a reservation, short of placeholders, which Wine 8 lacks. So a
//! range is made of pieces, which are freed and made anew. For that moment their addresses are up
//! for grabs, and so we choose them far from where the system allocates.

use std::{
    collections::BTreeMap,
    ops::Range,
    os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle},
    ptr,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;
use windows_sys::Win32::{
    Foundation::{FALSE, HANDLE, INVALID_HANDLE_VALUE},
    System::Memory::*,
};
use zluda_win32::to_wide;

use crate::memory::address_space::DEVICE_ADDRESSES;

/// Above the devices' addresses. The system allocates from the two ends of its 128 TiB.
const REMOTE: Range<usize> = DEVICE_ADDRESSES.end as usize..0x7000_0000_0000;

/// Goes round and round, so what it gives may be in use.
fn next_remote_address(len: usize) -> usize {
    static USED: AtomicUsize = AtomicUsize::new(0);
    REMOTE.start + USED.fetch_add(len.min(REMOTE.len()), Relaxed) % REMOTE.len()
}

/// A range of the host's address space. Many threads may access it, so only through raw pointers.
pub struct Pages {
    range: Range<usize>,
    /// By their start.
    pieces: Mutex<BTreeMap<usize, Piece>>,
    /// What the pages are a view of, if they can be shown.
    section: Option<OwnedHandle>,
}

impl Pages {
    /// What all offsets and lengths are multiples of.
    pub const GRANULARITY: usize = 64 << 10;

    /// Addresses that nothing else will get, at `hint` if that is free. They cannot be accessed.
    pub fn inaccessible(hint: u64, len: usize) -> Option<Self> {
        let at = |start| Piece::new(start, len, Kind::Inaccessible);
        let remote = || at(next_remote_address(len));
        let hint =
            Some(hint as usize).filter(|&it| it != 0 && it.is_multiple_of(Self::GRANULARITY));
        let piece = hint.and_then(at).or_else(remote).or_else(|| at(0))?;
        Some(Self::of(piece, None))
    }

    /// Zeroed memory that [`show`](Self::show) can put at further addresses.
    pub fn showable(len: usize) -> Option<Self> {
        Self::viewing(create_section(len, None)?, len)
    }

    fn viewing(section: OwnedHandle, len: usize) -> Option<Self> {
        let view = Piece::view(0, len, &section)?;
        Some(Self::of(view, Some(section)))
    }

    fn of(piece: Piece, section: Option<OwnedHandle>) -> Self {
        Self {
            range: piece.range.clone(),
            pieces: Mutex::new([(piece.range.start, piece)].into()),
            section,
        }
    }

    pub fn start(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.range.start)
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Makes the first `len` bytes of `source` appear at `offset` too.
    pub fn show(&self, offset: usize, source: &Self, len: usize) -> Option<()> {
        let section = source.section.as_ref().filter(|_| len <= source.len())?;
        self.replace(offset, len, |start| Piece::view(start, len, section))
    }

    /// Undoes `show`. The pages stay accessible, so a kernel that still uses them harms nothing.
    pub fn hide(&self, offset: usize, len: usize) -> Option<()> {
        self.replace(offset, len, |start| Piece::new(start, len, Kind::Private))
    }

    /// No view may lie partly in the range.
    fn replace(
        &self,
        offset: usize,
        len: usize,
        make: impl FnOnce(usize) -> Option<Piece>,
    ) -> Option<()> {
        (offset.checked_add(len)? <= self.len()).then_some(())?;
        let start = self.range.start + offset;
        let end = start + len;

        let mut pieces = self.pieces.lock();
        let (&first, _) = pieces.range(..=start).next_back()?;
        let freed = pieces.extract_if(first..end, |_, _| true);
        let freed = Vec::from_iter(freed.map(|(_, piece)| (piece.range.clone(), piece.kind)));
        let mut add = |piece: Piece| drop(pieces.insert(piece.range.start, piece));
        for (range, kind) in freed {
            for rest in [range.start..start, end..range.end] {
                if !rest.is_empty() {
                    add(Piece::new(rest.start, rest.len(), kind)?);
                }
            }
        }
        make(start).map(add)
    }
}

/// What Windows allocates and frees as a whole.
struct Piece {
    range: Range<usize>,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Inaccessible,
    Private,
    View,
}

impl Piece {
    /// A `start` of zero stands for any address.
    fn new(start: usize, len: usize, kind: Kind) -> Option<Self> {
        let (state, protection) = match kind {
            Kind::Inaccessible => (MEM_RESERVE, PAGE_NOACCESS),
            Kind::Private => (MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE),
            Kind::View => return None,
        };
        // SAFETY: reserving fails where the addresses are in use.
        let start = unsafe { VirtualAlloc(ptr::without_provenance(start), len, state, protection) };
        Self::adopt(start.expose_provenance(), len, kind)
    }

    fn view(start: usize, len: usize, section: &OwnedHandle) -> Option<Self> {
        let (section, start) = (section.as_raw_handle(), ptr::without_provenance(start));
        // SAFETY: the handle is open, and mapping fails where the addresses are in use.
        let view = unsafe { MapViewOfFileEx(section, FILE_MAP_WRITE, 0, 0, len, start) };
        Self::adopt(view.Value.expose_provenance(), len, Kind::View)
    }

    fn adopt(start: usize, len: usize, kind: Kind) -> Option<Self> {
        (start != 0).then(|| Self {
            range: start..start + len,
            kind,
        })
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        let start = ptr::with_exposed_provenance_mut(self.range.start);
        // SAFETY: the piece was allocated in the way that its kind says, and this is the last use.
        unsafe {
            match self.kind {
                Kind::View => UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: start }),
                Kind::Inaccessible | Kind::Private => VirtualFree(start, 0, MEM_RELEASE),
            }
        };
    }
}

/// Memory that another process of the same user can open by its name, while this value lives.
pub struct SharedPages {
    pub pages: Pages,
    pub name: SharedName,
}

/// The process, a number that it uses only once, and the length.
pub type SharedName = [u64; 3];

impl SharedPages {
    /// Windows has no descriptors.
    pub fn to_descriptor(&self) -> Option<i32> {
        None
    }

    pub fn from_descriptor(_: i32) -> Option<Self> {
        None
    }

    pub fn create(len: usize) -> Option<Self> {
        static NUMBER: AtomicU64 = AtomicU64::new(0);
        let name = [
            std::process::id().into(),
            NUMBER.fetch_add(1, Relaxed),
            len as u64,
        ];
        let pages = Pages::viewing(create_section(len, Some(name))?, len)?;
        Some(Self { pages, name })
    }

    pub fn open(name @ [.., len]: SharedName) -> Option<Self> {
        // SAFETY: the name ends in NUL, and the handle is new.
        let section = unsafe {
            own(OpenFileMappingW(
                FILE_MAP_WRITE,
                FALSE,
                section_name(name).as_ptr(),
            ))
        };
        let pages = Pages::viewing(section?, len as usize)?;
        Some(Self { pages, name })
    }
}

/// A section of zeroed memory.
fn create_section(len: usize, name: Option<SharedName>) -> Option<OwnedHandle> {
    let name = name.map(section_name);
    // SAFETY: the name is null or ends in NUL, and the handle is new.
    unsafe {
        own(CreateFileMappingW(
            INVALID_HANDLE_VALUE,
            ptr::null(),
            PAGE_READWRITE,
            (len >> 32) as u32,
            len as u32,
            name.as_ref().map_or(ptr::null(), |name| name.as_ptr()),
        ))
    }
}

fn section_name([process, number, len]: SharedName) -> Vec<u16> {
    to_wide(format!(r"Local\zluda-sim-{process}-{number}-{len}"))
}

/// # Safety
///
/// `handle` must be null, or open with no other owner.
unsafe fn own(handle: HANDLE) -> Option<OwnedHandle> {
    // SAFETY: the caller vouches for the handle.
    unsafe { HandleOrNull::from_raw_handle(handle) }
        .try_into()
        .ok()
}
