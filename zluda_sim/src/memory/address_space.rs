//! The global address space, which all devices share: a table of regions.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    sync::{Arc, OnceLock},
};

use hip_sys::sim::{Object, ObjectKind};
use parking_lot::RwLock;

use super::{Buffer, Devices, Pages, SharedName, SharedPages, Watch};

/// Device addresses come from a range where the host maps nothing, so that a host which
/// dereferences one fails as it would with a discrete GPU.
pub(super) const DEVICE_ADDRESSES: Range<u64> = 0x2000_0000_0000..0x5000_0000_0000;
const PAGE: u64 = 4096;
/// How many freed allocations are remembered, to explain a fault.
const FREED_KEPT: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Device {
        ordinal: usize,
    },
    /// Another process's device memory.
    Imported {
        ordinal: usize,
    },
    /// Part of a reserved range. Where nothing is mapped, no device has any right.
    Virtual {
        ordinal: usize,
        readers: Devices,
        writers: Devices,
    },
    Pinned {
        fine_grained: bool,
    },
    Managed,
    Registered,
    /// A segment of a code object, or a launch's arguments.
    Runtime {
        writable: bool,
    },
}

pub struct Region {
    pub address: u64,
    pub len: u64,
    pub kind: Kind,
    /// Present once the program has asked for it.
    pub watch: OnceLock<Watch>,
    host: usize,
    storage: Storage,
}

/// What keeps a region's bytes alive.
enum Storage {
    Program,
    Heap { _buffer: Buffer },
    Reservation { _pages: Arc<Pages> },
    Shared(SharedPages),
}

impl Region {
    pub fn new(address: u64, storage: Buffer, kind: Kind) -> Self {
        let (host, len) = (storage.start().expose_provenance(), storage.len() as u64);
        Self {
            address,
            len,
            kind,
            host,
            storage: Storage::Heap { _buffer: storage },
            watch: OnceLock::new(),
        }
    }

    pub fn shared(address: u64, shared: SharedPages, kind: Kind) -> Self {
        let (host, len) = (
            shared.pages.start().expose_provenance(),
            shared.pages.len() as u64,
        );
        Self {
            address,
            len,
            kind,
            host,
            storage: Storage::Shared(shared),
            watch: OnceLock::new(),
        }
    }

    /// The `part` of a reservation that starts at `base`, and that the host keeps in `pages`.
    pub fn reserved(base: u64, pages: Arc<Pages>, part: Range<usize>, kind: Kind) -> Self {
        assert!(part.end <= pages.len());
        Self {
            address: base + part.start as u64,
            len: part.len() as u64,
            kind,
            host: pages.start().expose_provenance() + part.start,
            storage: Storage::Reservation { _pages: pages },
            watch: OnceLock::new(),
        }
    }

    pub fn shared_name(&self) -> Option<SharedName> {
        match &self.storage {
            Storage::Shared(shared) => Some(shared.name),
            _ => None,
        }
    }

    /// # Safety
    /// The `len` bytes at `host` must stay valid for as long as the region is accessed.
    pub unsafe fn registered(address: u64, host: *mut u8, len: u64) -> Self {
        let host = host.expose_provenance();
        Self {
            address,
            len,
            kind: Kind::Registered,
            host,
            storage: Storage::Program,
            watch: OnceLock::new(),
        }
    }

    pub fn host_address(&self) -> u64 {
        self.host as u64
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.len
    }

    /// Where the host keeps the `len` bytes at `address`, if all are in the region.
    pub fn locate(&self, address: u64, len: u64) -> Option<*mut u8> {
        let offset = address.checked_sub(self.address)?;
        (offset.checked_add(len)? <= self.len)
            .then(|| std::ptr::with_exposed_provenance_mut(self.host + offset as usize))
    }

    pub fn as_object(&self) -> Object {
        let whole = Object {
            address: self.address,
            bytes: self.len,
            kind: ObjectKind::Allocation,
        };
        (self.watch.get()).map_or(whole, |watch| watch.as_object(self.address))
    }

    pub fn is_writable(&self) -> bool {
        self.kind != Kind::Runtime { writable: false }
    }

    pub fn is_fine_grained(&self) -> bool {
        matches!(
            self.kind,
            Kind::Pinned { fine_grained: true } | Kind::Managed | Kind::Registered
        )
    }
}

#[derive(Default)]
pub struct AddressSpace(RwLock<Table>);

#[derive(Default)]
struct Table {
    regions: BTreeMap<u64, Arc<Region>>,
    /// How far into `DEVICE_ADDRESSES` reservations have come.
    cursor: u64,
    /// The latest last.
    freed: VecDeque<Object>,
}

impl AddressSpace {
    /// An address for the regions of one launch, which are in no table.
    pub const LAUNCH_ADDRESS: u64 = DEVICE_ADDRESSES.start - (1 << 32);

    pub fn is_device_address(address: u64) -> bool {
        DEVICE_ADDRESSES.contains(&address)
    }

    /// Finds room for `len` bytes, with an unused page after them. Addresses are reused only
    /// when all have been used, so that stale pointers fault.
    pub fn reserve(&self, len: u64) -> Option<u64> {
        let span = len.checked_add(PAGE)?.checked_next_multiple_of(PAGE)?;
        let table = &mut *self.0.write();
        let mut start = DEVICE_ADDRESSES.start + table.cursor;
        let mut wrapped = false;
        loop {
            let end = start.checked_add(span)?;
            let last = table.regions.range(..end).next_back();
            match last.map(|(_, region)| region.address + region.len + PAGE) {
                _ if end > DEVICE_ADDRESSES.end && wrapped => return None,
                _ if end > DEVICE_ADDRESSES.end => {
                    (start, wrapped) = (DEVICE_ADDRESSES.start, true)
                }
                Some(taken) if taken > start => start = taken.next_multiple_of(PAGE),
                _ => {
                    table.cursor = end - DEVICE_ADDRESSES.start;
                    return Some(start);
                }
            }
        }
    }

    pub fn insert(&self, region: Region) -> Arc<Region> {
        let region = Arc::new(region);
        self.0
            .write()
            .regions
            .insert(region.address, region.clone());
        region
    }

    /// Swaps the regions that start in `range` for `regions`, with no moment in between.
    pub fn replace(&self, range: Range<u64>, regions: impl IntoIterator<Item = Region>) {
        let table = &mut self.0.write().regions;
        table.extract_if(range, |_, _| true).for_each(drop);
        table.extend(
            regions
                .into_iter()
                .map(|region| (region.address, Arc::new(region))),
        );
    }

    pub fn remove(&self, address: u64) -> Option<Arc<Region>> {
        let table = &mut *self.0.write();
        let region = table.regions.remove(&address)?;
        if !matches!(region.kind, Kind::Runtime { .. }) {
            if table.freed.len() == FREED_KEPT {
                table.freed.pop_front();
            }
            table.freed.push_back(Object {
                kind: ObjectKind::FreedAllocation,
                ..region.as_object()
            });
        }
        Some(region)
    }

    /// What holds `address` or held it last, or else the nearest of the program's allocations.
    pub fn nearest(&self, address: u64) -> Option<Object> {
        let distance = |it: &Object| match address.checked_sub(it.address) {
            Some(offset) => offset.saturating_add(1).saturating_sub(it.bytes),
            None => it.address - address,
        };
        let table = self.0.read();
        let counts =
            |it: &&Arc<Region>| it.contains(address) || !matches!(it.kind, Kind::Runtime { .. });
        let below = table.regions.range(..=address).map(|it| it.1).rfind(counts);
        let above = table.regions.range(address..).map(|it| it.1).find(counts);
        let live = [below, above].into_iter().flatten();
        let freed = table.freed.iter().rev().filter(|it| distance(it) == 0);
        let candidates = live.map(|it| it.as_object()).chain(freed.copied());
        candidates.min_by_key(distance)
    }

    pub fn find(&self, address: u64) -> Option<Arc<Region>> {
        self.at_or_below(address)
            .filter(|region| region.contains(address))
    }

    pub fn at_or_below(&self, address: u64) -> Option<Arc<Region>> {
        let table = self.0.read();
        table
            .regions
            .range(..=address)
            .next_back()
            .map(|(_, region)| region.clone())
    }
}
